import os
import pty
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from support.helpers import OWNBENCH, cli, cli_json, jsonl, questions
from support.server import asked


def stopped_after_three(server, words, how):
    """Start a run, and stop it while its fourth call is in flight."""
    start, fourth, release = server.calls, threading.Event(), threading.Event()

    def answer(_):
        if server.calls == start + 4:
            fourth.set()
            release.wait(60)
        return "yes"

    server.answer = answer
    process = subprocess.Popen(
        [*OWNBENCH, *words],
        stderr=subprocess.PIPE,
        text=True,
        # A shell that ran the tests in the background has told its children to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert fourth.wait(60)
    process.send_signal(how)
    _, errors = process.communicate(timeout=60)
    release.set()
    return process.returncode, errors


@pytest.fixture
def server(serve):
    return serve("yes")


@pytest.fixture
def words(server):
    return ["run", str(jsonl("t.jsonl", questions(5))), "-m", server.spec, "--concurrency", "1"]


def test_fault_41_a_killed_run_resumes_with_only_what_is_missing(server, words):
    assert stopped_after_three(server, words, signal.SIGKILL)[0] == -signal.SIGKILL
    with Path(".ownbench/store.sqlite-wal").open("ab") as log:
        log.write(b"half of a last write")
    assert "has not finished" in cli("compare", status=3).stderr
    for _ in range(2):
        assert cli_json(*words)["scores"][0]["statuses"] == {"scored": 5}
        assert list(map(asked, server.bodies)) == ["q0", "q1", "q2", "q3", "q3", "q4"]


def test_ctrl_c_names_the_command_that_resumes(server, words):
    status, errors = stopped_after_three(server, words, signal.SIGINT)
    assert (status, "Traceback" in errors) == (3, False)
    assert f"To resume: ownbench {' '.join(words)}" in errors
    assert "reused 3 of 5" in cli(*words).stderr


def test_a_fresh_run_that_was_killed_does_not_start_over(server, words):
    cli(*words)
    stopped_after_three(server, [*words, "--fresh"], signal.SIGKILL)
    cli(*words, "--fresh")
    assert server.calls == 5 + 4 + 2


def test_two_processes_share_a_new_store(server):
    paths = [jsonl(f"t{n}.jsonl", questions(100 + n)) for n in range(2)]
    runs = [subprocess.Popen([*OWNBENCH, "run", path, "-m", server.spec]) for path in paths]
    assert [process.wait(120) for process in runs] == [0, 0]
    assert cli_json("compare", "t1")["scores"][0]["statuses"] == {"scored": 101}


def test_a_terminal_gets_a_progress_bar(words):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*OWNBENCH, *words], stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True
    )
    shown = os.read(ours, 65_536).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    assert "━" in shown
    assert "5/5" in shown
