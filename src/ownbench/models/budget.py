"""Keeping a run's spending under a limit, by setting money aside before each call."""

import asyncio
from collections.abc import Callable, Sequence

from ownbench.core import figures
from ownbench.core.types import Reply, Request
from ownbench.models.faults import FatalError
from ownbench.models.prices import BATCH_SHARE
from ownbench.models.tariff import Tariff

# Where nothing limits an answer, the next may be this many times as dear as the dearest so far.
_HEADROOM = 2.0
# Until a first answer shows what they are like, it is taken to be this long.
_FIRST_GUESS = 256
RAISE = "Raise --budget"


class Budget:
    """All candidates draw on one budget. `record` is told of each amount that is spent."""

    def __init__(self, limit: float, spent: float, record: Callable[[float], None]) -> None:
        self.limit = limit
        self.spent = spent
        self.reached: str | None = None
        """Why nothing more may be bought."""
        self._record = record
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @property
    def left(self) -> float:
        """What is neither spent nor set aside, with a little room for rounding."""
        return self.limit * (1 + 1e-12) - self.spent - sum(self._reserved)

    def reserve(self, amount: float) -> float:
        self._reserved.append(amount)
        return amount

    async def wait(self, needed: float) -> None:
        """For a call in flight to hand back what it did not need. Raises if there is none."""
        if not self._reserved:
            self.reached = (
                f"the next call could cost {figures.dollars(needed)} and pass the budget of "
                f"{figures.dollars(self.limit)} ({figures.dollars(self.spent)} is spent). {RAISE}, "
                "or lower --max-tokens."
            )
            raise FatalError(self.reached)
        self._settled.clear()
        await self._settled.wait()

    def settle(self, reserved: float | None, paid: float) -> None:
        if reserved is not None:
            self._reserved.remove(reserved)
        self.spent += paid
        self._record(paid)
        self._settled.set()


class Account:
    """One candidate's calls against the budget."""

    def __init__(self, budget: Budget, tariff: Tariff) -> None:
        self.budget = budget
        self.tariff = tariff
        self._dearest = 0.0
        self._seen = 0
        self._in_flight = 0

    def charge_batch(self, replies: Sequence[Reply]) -> None:
        costs = [self.tariff.paid(reply) or 0.0 for reply in replies]
        self._seen += len(costs)
        self._dearest = max(self._dearest, max(costs, default=0.0) / BATCH_SHARE)
        self.budget.settle(None, sum(costs))

    def amount(self, requests: Sequence[Request]) -> float:
        """A server that counts more than the ceiling allows for is believed."""
        ceiling = sum(map(self.tariff.ceiling, requests))
        if self.tariff.bounded:
            return max(ceiling, self._dearest)
        guess = 0.0 if self._seen else self.tariff.of(0, _FIRST_GUESS) or 0.0
        return ceiling + max(_HEADROOM * self._dearest, guess)

    async def reserve(self, requests: Sequence[Request]) -> float:
        """Calls start one at a time and double, so that a surprise is paid for only once."""
        while (amount := self.amount(requests)) > self.budget.left or self._in_flight > self._seen:
            await self.budget.wait(amount)
        self._in_flight += 1
        return self.budget.reserve(amount)

    def settle(
        self, reserved: float, requests: Sequence[Request], replies: Sequence[Reply] | None
    ) -> None:
        """`replies` is None where the call may have been billed but its bill is unknown."""
        paid = reserved if replies is None else sum(map(self._cost, requests, replies))
        if replies:
            self._seen += 1
            self._dearest = max(self._dearest, paid)
        self._in_flight -= 1
        self.budget.settle(reserved, paid)

    def _cost(self, request: Request, reply: Reply) -> float:
        """A reply that does not say what it used is charged the most that it could have."""
        if (paid := self.tariff.paid(reply)) is not None:
            return paid
        written = len(f"{reply.text}{reply.details.get('reasoning', '')}".encode(errors="replace"))
        output = self.tariff.max_output or written
        return self.tariff.of(self.tariff.most_input(request), output) or 0.0
