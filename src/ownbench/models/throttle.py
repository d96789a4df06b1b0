"""How many requests one candidate has in flight, and how fast they leave."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence

from ownbench.core.types import Reply, Request
from ownbench.models.tokens import likely_tokens


class Permits:
    """A limit that falls by one for each request that finds the server busy, and climbs back.

    Halving, as TCP does, would take a server that fails now and then for one that is full.
    """

    def __init__(self, start: int, most: int) -> None:
        self.limit = float(start)
        self._most = max(most, start)
        self._held = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._retrying: deque[asyncio.Future[None]] = deque()

    @property
    def exceeded(self) -> bool:
        return self._held > self.limit

    @property
    def wanted_back(self) -> bool:
        """Whether a holder should hand its permit in rather than go on to the next item."""
        return self.exceeded or bool(self._retrying)

    async def acquire(self, *, first: bool = False) -> None:
        """`first` goes ahead of new items, so that retries are not left to the end."""
        if self._held + 1 <= self.limit:
            self._held += 1
            return
        turn = asyncio.get_running_loop().create_future()
        (self._retrying if first else self._waiting).append(turn)
        await turn

    def release(self) -> None:
        self._held -= 1
        self._hand_out()

    def succeeded(self) -> None:
        if self.limit < self._most:
            self.limit = min(self.limit + 1 / self.limit, self._most)
            self._hand_out()

    def _hand_out(self) -> None:
        while self._held + 1 <= self.limit and (queue := self._retrying or self._waiting):
            if not (turn := queue.popleft()).done():
                self._held += 1
                turn.set_result(None)

    def overloaded(self) -> None:
        self.limit = max(self.limit - 1, 1.0)


class Pace:
    """Spreads requests evenly, since vendors enforce a minute's limit over shorter spans too."""

    def __init__(self, requests: float | None, tokens: float | None, max_output: int) -> None:
        self._per_request = 60 / requests if requests else 0.0
        self._per_token = 60 / tokens if tokens else 0.0
        self._max_output = max_output
        self._free_at = 0.0
        self._line = asyncio.Lock()
        self._used = self._replies = 0

    async def wait(self, requests: Sequence[Request]) -> int:
        """Returns the tokens that were allowed for. Vendors count max_tokens, used or not."""
        async with self._line:
            while (early := self._free_at - time.monotonic()) > 0:
                await asyncio.sleep(early)
            usual = self._used // max(self._replies, 1)
            tokens = sum(max(likely_tokens(r.messages) + self._max_output, usual) for r in requests)
            gap = max(self._per_request * len(requests), self._per_token * tokens)
            self._free_at = time.monotonic() + gap
        return tokens

    def correct(self, allowed: int, replies: Sequence[Reply]) -> None:
        used = sum((reply.input_tokens or 0) + (reply.output_tokens or 0) for reply in replies)
        self._used += used
        self._replies += len(replies)
        self._free_at += self._per_token * max(used - allowed, 0)
