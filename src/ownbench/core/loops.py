"""Running a coroutine from ordinary code, also in a notebook, where a loop is already running."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_blocking(work: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_own_thread(work)
    return asyncio.run(work)


def _in_own_thread(work: Coroutine[Any, Any, Result]) -> Result:
    started: Future[asyncio.Task[Result]] = Future()

    async def main() -> Result:
        task = asyncio.ensure_future(work)
        started.set_result(task)
        return await task

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(asyncio.run, main())
        try:
            return outcome.result()
        except KeyboardInterrupt:
            # The interrupt reaches only this thread; without this the calls would go on.
            if not outcome.done():
                task = started.result()
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
