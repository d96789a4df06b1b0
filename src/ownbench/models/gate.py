"""The one gate before every outgoing call. Nothing else may call a provider's `generate`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ownbench.core.errors import SealedError
from ownbench.core.text import count
from ownbench.core.types import Candidate, Provider, Reply, Request
from ownbench.models import trust
from ownbench.models.faults import CallError, FatalError
from ownbench.store import ledger, seals
from ownbench.store.database import Database
from ownbench.store.seals import Seal


class Gate:
    def __init__(self, db: Database, benchmark: str) -> None:
        self.db = db
        self.run: int | None = None
        self._benchmark = benchmark
        self._sealed = seals.load(db)
        self._version = self._data_version()

    def seal_of(self, request: Request) -> Seal | None:
        """The sealed item that a request is, or whose text stands anywhere in it."""
        # Another process may have sealed something since this run began.
        if (version := self._data_version()) != self._version:
            self._sealed, self._version = seals.load(self.db), version
        if not self._sealed:
            return None
        return self._sealed.touching(request.item, *(text for _, text in request.messages))

    def admit(self, candidate: Candidate, provider: Provider, requests: Sequence[Request]) -> bool:
        """Check a whole run before a byte of it is sent. Returns whether any of it is sealed."""
        trust.check_declaration(candidate, provider.destination)
        found = {seal for request in requests if (seal := self.seal_of(request))}
        if found and not trust.is_trusted(candidate):
            raise _refusal(candidate, sorted(found))
        if found:
            trust.check_not_forwarded(candidate, provider.destination)
        return bool(found)

    def route(self, candidate: Candidate, provider: Provider, role: str = "candidate") -> "Route":
        trusted = trust.is_trusted(candidate)
        id_ = ledger.add_route(
            self.db, self.run, self._benchmark, role, candidate.name, provider.destination, trusted
        )
        return Route(self, id_, candidate, provider, trusted)

    def _data_version(self) -> int:
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])


@dataclass(frozen=True)
class Route:
    """A way through the gate to one provider."""

    gate: Gate
    id: int
    candidate: Candidate
    provider: Provider
    trusted: bool

    async def send(self, requests: Sequence[Request]) -> Sequence[Reply]:
        found = [self.gate.seal_of(request) for request in requests]
        if any(found) and not self.trusted:
            raise _refusal(self.candidate, [seal for seal in found if seal])
        # Recorded first: text that left just before a crash has still left.
        ledger.record(
            self.gate.db, self.id, [(r.item, bool(s)) for r, s in zip(requests, found, strict=True)]
        )
        try:
            replies = await self.provider.generate(requests)
        except CallError as fault:
            if any(found):
                fault.args = (_without_quotes(str(fault)),)
            raise
        if len(replies) != len(requests):
            raise FatalError(f"{len(replies)} replies came for {len(requests)} requests")
        return [
            replace(reply, error=_without_quotes(reply.error)) if seal and reply.error else reply
            for reply, seal in zip(replies, found, strict=True)
        ]


def _without_quotes(error: str) -> str:
    """Servers and exceptions quote the request. What they say follows the first colon."""
    kind, colon, _ = error.partition(": ")
    return f"{kind} (what it said is hidden, since the item is sealed)" if colon else error


def _refusal(candidate: Candidate, found: Sequence[Seal]) -> SealedError:
    name = found[0].benchmark
    return SealedError(
        f"{candidate.name} is not declared controlled, and would be sent the text of "
        f"{count(len(found), 'sealed item')} of '{name}' (such as '{found[0].item}').",
        f"Use the open half: `ownbench run {name}`. If it runs on your own machines, give it "
        "`controlled: true` in ownbench.yaml.",
    )
