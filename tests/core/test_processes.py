import multiprocessing
import os
import subprocess
import sys

import pytest
from support.helpers import write

from ownbench.core.errors import IncompleteError
from ownbench.core.processes import alongside


@pytest.mark.parametrize("workers", [0, 3])
def test_results_come_in_order_with_what_was_kept(workers):
    tasks = [(f"row {n}", -n) for n in range(50)]
    assert list(alongside(abs, tasks, workers)) == [(f"row {n}", n) for n in range(50)]


def test_only_a_few_tasks_are_read_ahead_and_closing_ends_the_workers():
    before = set(multiprocessing.active_children())
    tasks = ((n, n) for n in range(1000))
    results = alongside(abs, tasks, 2)
    assert next(results) == (0, 0)
    assert set(multiprocessing.active_children()) - before
    results.close()
    assert next(tasks)[0] < 20
    assert set(multiprocessing.active_children()) <= before


def test_a_killed_worker_is_an_error_with_a_fix():
    with pytest.raises(IncompleteError, match="worker process was killed"):
        list(alongside(os._exit, [(None, 1)], 1))


def test_a_script_is_not_run_again_and_a_daemon_does_the_work_itself():
    script = write(
        "script.py",
        "import multiprocessing\n"
        "from ownbench.core.processes import alongside\n"
        "print(list(alongside(abs, [(1, -1)], 1)))\n"
        "multiprocessing.current_process().daemon = True\n"
        "print(list(alongside(abs, [(2, -2)], 1)))\n",
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["[(1, 1)]", "[(2, 2)]"]
