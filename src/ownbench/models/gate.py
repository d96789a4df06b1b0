"""The one gate before every outgoing call. Nothing else may call a provider's `generate`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ownbench.core.types import Candidate, Provider, Reply, Request
from ownbench.models.faults import FatalError
from ownbench.store import ledger
from ownbench.store.database import Database


@dataclass(frozen=True)
class Route:
    """A way through the gate to one provider."""

    db: Database
    id: int
    provider: Provider

    async def send(self, requests: Sequence[Request]) -> Sequence[Reply]:
        # Recorded first: text that left just before a crash has still left.
        ledger.record(self.db, self.id, (request.item for request in requests))
        replies = await self.provider.generate(requests)
        if len(replies) != len(requests):
            raise FatalError(f"{len(replies)} replies came for {len(requests)} requests")
        return replies


@dataclass(frozen=True)
class Gate:
    db: Database
    run: int | None = None

    def route(self, candidate: Candidate, provider: Provider, role: str = "candidate") -> Route:
        id_ = ledger.add_route(
            self.db, self.run, role, candidate.name, provider.destination, candidate.controlled
        )
        return Route(self.db, id_, provider)
