"""The one gate before every outgoing call. Nothing else may call a provider's `generate`."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ownbench.core.errors import SealedError
from ownbench.core.text import count
from ownbench.core.types import Candidate, Item, Provider, Reply, Request
from ownbench.models import trust
from ownbench.models.continuations import wholes
from ownbench.models.faults import CallError, FatalError
from ownbench.store import ledger, seals
from ownbench.store.database import Database
from ownbench.store.journal import Journal
from ownbench.store.seals import Seal, Undealt

Result = TypeVar("Result")


class Gate:
    def __init__(self, db: Database, benchmark: str) -> None:
        self.db = db
        self.run: int | None = None
        self._benchmark = benchmark
        self._sealed = seals.load(db)
        self._undealt: Mapping[str, Undealt] | None = None
        self._version = self._data_version()
        self._moment: object = None

    def refresh(self, moment: object) -> None:
        """Another process may have sealed something. Requests that leave together look once."""
        if moment != self._moment and (version := self._data_version()) != self._version:
            self._sealed, self._version = seals.load(self.db), version
        self._moment = moment

    def seal_of(self, request: Request) -> Seal | None:
        """The sealed item that a request is, or whose text stands anywhere in it."""
        if not self._sealed:
            return None
        texts = [text for _, text in request.messages]
        # Sealed text may begin in the prompt and end in a continuation.
        texts += wholes("".join(texts[-1:]), request.continuations)
        texts += [text for pair in request.continuations for text in pair]
        return self._sealed.touching(request.item, *texts)

    def check(self, candidate: Candidate, provider: Provider, requests: Sequence[Request]) -> bool:
        """Check a whole run, with no use of the network. Returns whether any of it is sealed."""
        trust.check_declaration(candidate, provider.destination)
        found = {seal for request in requests if (seal := self.seal_of(request))}
        if found and not trust.is_trusted(candidate):
            raise _refusal(candidate, sorted(found))
        if not trust.is_trusted(candidate):
            who = f"{candidate.name} is not declared controlled, and"
            self.check_dealt((request.item for request in requests), who)
        return bool(found)

    def check_dealt(self, items: Iterable[Item], who: str) -> None:
        """New items that leave before they are sealed would cost a benchmark its next sealed half.

        `who` is the subject of the refusal.
        """
        if self._undealt is None:
            self._undealt = seals.undealt(self.db, self._sealed)
        prints = {item.text_fingerprint for item in items} if self._undealt else set()
        if found := sorted({self._undealt[p] for p in prints & self._undealt.keys()}):
            name, _, last = found[0]
            raise SealedError(
                f"{who} would get {count(len(found), 'new item')} of '{name}', which could then "
                "never be sealed.",
                f"Run `ownbench seal {name}` first, or use the sealed version `{name}@{last}`.",
            )

    def admit(self, candidate: Candidate, provider: Provider, requests: Sequence[Request]) -> None:
        """Check a whole run before a byte of it is sent."""
        if self.check(candidate, provider, requests):
            trust.check_not_forwarded(candidate, provider.destination)

    def route(
        self, candidate: Candidate, provider: Provider, role: str, journal: Journal
    ) -> "Route":
        trusted = trust.is_trusted(candidate)
        id_ = ledger.add_route(
            self.db, self.run, self._benchmark, role, candidate.name, provider.destination, trusted
        )
        return Route(self, journal, id_, candidate, provider, trusted)

    def _data_version(self) -> int:
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])


@dataclass(frozen=True)
class Route:
    """A way through the gate to one provider."""

    gate: Gate
    journal: Journal
    id: int
    candidate: Candidate
    provider: Provider
    trusted: bool

    async def send(self, requests: Sequence[Request]) -> Sequence[Reply]:
        replies, sealed = await self._through(requests, lambda: self.provider.generate(requests))
        if len(replies) != len(requests):
            raise FatalError(f"{len(replies)} replies came for {len(requests)} requests")
        return list(map(self.discreet, requests, replies)) if sealed else replies

    async def upload(self, requests: Sequence[Request], call: Callable[[], Awaitable[str]]) -> str:
        """For requests that leave as a vendor's batch."""
        return (await self._through(requests, call))[0]

    def discreet(self, request: Request, reply: Reply) -> Reply:
        if reply.error and self.gate.seal_of(request):
            return replace(reply, error=_without_quotes(reply.error))
        return reply

    async def _through(
        self, requests: Sequence[Request], call: Callable[[], Awaitable[Result]]
    ) -> tuple[Result, bool]:
        self.gate.refresh((self.id, self.journal.commits))
        found = [self.gate.seal_of(request) for request in requests]
        if (sealed := any(found)) and not self.trusted:
            raise _refusal(self.candidate, [seal for seal in found if seal])
        # A provider's probe is a fixed text of ownbench's own, and no item.
        probe = getattr(self.provider, "probe", None)
        sent = [
            (r.item, bool(seal)) for r, seal in zip(requests, found, strict=True) if r is not probe
        ]
        # Recorded first: text that left just before a crash has still left.
        await self.journal.record(self.id, sent)
        try:
            return await call(), sealed
        except CallError as fault:
            if sealed:
                fault.args = (_without_quotes(str(fault)),)
            raise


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
