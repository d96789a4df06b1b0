"""The results browser runs in a process of its own, and answers one JSON line with another.

In a thread, reading a large run would hold the interpreter's lock against raters' clicks.
"""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from ownbench.core.errors import OwnbenchError
from ownbench.core.language import Language, say
from ownbench.render.translation import shown_data, shown_in, shown_text

_STOPPED = say("The results could not be read. Reload, or see the server's terminal.")


class Worker:
    """The browser's process. It starts at the first request, and again if it has stopped."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._command = [sys.executable, "-P", "-m", __name__, str(root.resolve())]
        self._process: subprocess.Popen[bytes] | None = None
        self._thread = ThreadPoolExecutor(1)

    async def ask(
        self, request: str, pairs: Sequence[tuple[str, str]], language: Language = "en"
    ) -> tuple[int, bytes]:
        """Put a request to the browser, and return an HTTP status and a JSON body."""
        line = json.dumps([request, pairs, language]).encode() + b"\n"
        return await asyncio.wrap_future(self._thread.submit(self._exchange, line, language))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.kill()
        self._thread.shutdown()
        self._stop()

    def _exchange(self, line: bytes, language: Language) -> tuple[int, bytes]:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
        assert self._process.stdin
        assert self._process.stdout
        with contextlib.suppress(OSError):
            self._process.stdin.write(line)
            self._process.stdin.flush()
            if (reply := self._process.stdout.readline()).endswith(b"\n"):
                return int(reply[:3]), reply[3:]
        self._stop()
        with shown_in(language):
            return 500, json.dumps({"error": shown_text(_STOPPED)}).encode()

    def _stop(self) -> None:
        if self._process:
            # Leaving the block closes the pipes and waits.
            with contextlib.suppress(OSError), self._process:
                self._process.kill()
        self._process = None


def _listen(lines: SimpleQueue[str]) -> None:
    """Queue each line of input, and exit at its end."""
    # The input closes when the server ends, however it does. Nothing here needs saving.
    with open(sys.stdin.fileno(), encoding="ascii", closefd=False) as requests:
        for line in requests:
            lines.put(line)
    os._exit(0)


def main(root: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, sys.stdout = sys.stdout, sys.stderr
    from ownbench.project.store.database import open_store
    from ownbench.web.browser.answers import Browser

    lines: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[lines], daemon=True).start()
    with open_store(root) as db:
        browser = Browser(db, root)
        while True:
            while lines.empty() and browser.prepare():
                pass
            request, pairs, language = json.loads(lines.get())
            try:
                status, body = 200, browser.answer(request, pairs)
            except OwnbenchError as error:
                status, body = 409, {"error": error.message}
            with contextlib.suppress(BrokenPipeError), shown_in(language):
                print(f"{status}{json.dumps(shown_data(body))}", file=replies, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
