"""The same work in this process, on every core, or on a cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from types import ModuleType
from typing import Any, TypeVar

from ownbench.core.errors import IncompleteError

Task = TypeVar("Task")
Result = TypeVar("Result")
Results = Generator[Result, None, None]

_work: Any = None


def on_cores(work: Callable[[Task], Result], tasks: Sequence[Task], most: int) -> Results[Result]:
    """Results in any order. `work` is pickled once for each process."""
    if (workers := min(most, len(tasks))) < 2:
        yield from map(work, tasks)
        return
    # A fork of a process with threads may hang.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, context, _start, (pickle.dumps(work),))
    waiting = iter(tasks)
    running: set[Future[Any]] = set()
    try:
        while True:
            with _no_main():
                more = islice(waiting, 2 * workers - len(running))
                running |= {pool.submit(_do, task) for task in more}
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool:
        raise IncompleteError(
            "a worker process was killed, perhaps for want of memory.",
            "The same command resumes; --workers 1 needs less memory.",
        ) from None
    finally:
        for process in set(multiprocessing.active_children()) - others if running else ():
            process.terminate()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _no_main() -> Iterator[None]:
    """Or each worker would run the user's script again, unless that guards itself."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start(work: bytes) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = pickle.loads(work)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(task: Any) -> Any:
    return _work(task)
