"""Work on this machine's other cores."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from types import ModuleType
from typing import Any, TypeVar

from ownbench.core.errors import IncompleteError

Task = TypeVar("Task")
Result = TypeVar("Result")
Kept = TypeVar("Kept")
Results = Generator[Result, None, None]

# Tasks for each worker, so that none waits for a caller that is busy with a result.
_AHEAD = 4

_work: Any = None


def on_cores(work: Callable[[Task], Result], tasks: Sequence[Task], most: int) -> Results[Result]:
    """Yield the tasks' results in any order. `work` is pickled once for each process."""
    if (workers := min(most, len(tasks))) < 2 or not _may_have_children():
        yield from map(work, tasks)
        return
    waiting = iter(tasks)
    running: set[Future[Result]] = set()
    with _pool(work, workers, "The same command resumes; --workers 1 needs less memory.") as submit:
        while True:
            running |= set(map(submit, islice(waiting, 2 * workers - len(running))))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


def alongside(
    work: Callable[[Task], Result], tasks: Iterable[tuple[Kept, Task]], workers: int
) -> Results[tuple[Kept, Result]]:
    """Yield each task's result in order, while `workers` other processes do the next few.

    What is paired with a task stays in this process, and is paired with its result.
    """
    if workers < 1 or not _may_have_children():
        yield from ((kept, work(task)) for kept, task in tasks)
        return
    running: deque[tuple[Kept, Future[Result]]] = deque()
    with _pool(work, workers, "Free some memory, and run the same command again.") as submit:
        for kept, task in tasks:
            running.append((kept, submit(task)))
            if len(running) > _AHEAD * workers:
                oldest, future = running.popleft()
                yield oldest, future.result()
        yield from ((kept, future.result()) for kept, future in running)


def _may_have_children() -> bool:
    """Whether this is no daemon, such as a worker of the user's own pool."""
    return not multiprocessing.current_process().daemon


@contextmanager
def _pool(
    work: Callable[[Task], Result], workers: int, if_killed: str
) -> Iterator[Callable[[Task], Future[Result]]]:
    """Yield a function that hands a task to a worker. An error ends the workers at once."""
    # A fork of a process with threads may hang.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, context, _start, (pickle.dumps(work),))

    def submit(task: Task) -> Future[Result]:
        with _no_main():
            return pool.submit(_do_in_process, task)

    try:
        yield submit
    except BrokenProcessPool:
        cause = "a worker process was killed, perhaps for want of memory."
        raise IncompleteError(cause, if_killed) from None
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _no_main() -> Iterator[None]:
    """Hide `__main__`, or each worker would run an unguarded user's script again."""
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


def _do_in_process(task: Any) -> Any:
    return _work(task)
