"""Bounded retries around one candidate's route."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import replace

from ownbench.core.types import Reply, Request, Status
from ownbench.models.faults import (
    CallError,
    FatalError,
    TimedOutError,
    TransientError,
    UnreachableError,
)
from ownbench.models.gate import Route

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
# After this many items in a row have used up their retries, the server is down and waiting on
# each item would take hours. Items then get one attempt each until one succeeds.
_PATIENCE = 16


class Caller:
    def __init__(self, route: Route, retries: int) -> None:
        self._route = route
        self._retries = retries
        self._failures_in_a_row = 0
        self.stopped: str | None = None
        """Why no more should be asked of this candidate."""

    async def ask(self, requests: Sequence[Request]) -> Sequence[Reply]:
        """Replies in the order of the requests. A failure is a reply with the status ERROR."""
        timed_out: float | None = None
        attempt = 0
        while True:
            try:
                replies = await self._route.send(requests)
            except CallError as fault:
                if isinstance(fault, TimedOutError):
                    timed_out = fault.seconds
                wait = self._wait(fault, attempt)
                if wait is None:
                    return [self._give_up(fault, timed_out)] * len(requests)
                await asyncio.sleep(wait)
                attempt += 1
                continue
            self._failures_in_a_row = 0
            if timed_out is None:
                return replies
            return [replace(reply, latency=max(reply.latency or 0, timed_out)) for reply in replies]

    def _wait(self, fault: CallError, attempt: int) -> float | None:
        """Seconds until the next attempt, or None if there is to be none."""
        if not isinstance(fault, TransientError) or self.stopped or attempt >= self._retries:
            return None
        if fault.wait is not None:
            return min(fault.wait, LONGEST_WAIT)
        if self._failures_in_a_row >= _PATIENCE:
            return None
        return min(FIRST_WAIT * 2.0**attempt, LONGEST_WAIT) * random.uniform(0.5, 1)

    def _give_up(self, fault: CallError, timed_out: float | None) -> Reply:
        self._failures_in_a_row += isinstance(fault, TransientError)
        if isinstance(fault, FatalError | UnreachableError):
            self.stopped = self.stopped or str(fault)
        return Reply(status=Status.ERROR, error=str(fault), latency=timed_out)
