"""What has to be asked, in what order, and what the store has already."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from ownbench.core.fingerprint import fingerprint
from ownbench.core.types import Benchmark, Candidate, Item, Message, Provider, Request, Response
from ownbench.running.prompts import render
from ownbench.store import responses
from ownbench.store.database import Database
from ownbench.store.responses import Slot

_FIRST_ROUND = 16
_GROWTH = 0.1


class Job(NamedTuple):
    position: int
    slot: Slot
    request: Request


@dataclass(frozen=True)
class Plan:
    """One candidate's share of a run."""

    candidate: Candidate
    provider: Provider
    jobs: list[Job]
    role: str = "candidate"

    @property
    def label(self) -> str:
        """One model may be a candidate and a judge under one name."""
        name = self.candidate.name
        return name if self.role == "candidate" else f"{name} ({self.role})"

    def at(self, positions: Sequence[int]) -> Self:
        """Of a whole plan, the part with these items, in their order."""
        starts = range(0, len(self.jobs), self.jobs[-1].position + 1)
        return replace(self, jobs=[self.jobs[start + p] for start in starts for p in positions])


def plan(benchmark: Benchmark, candidate: Candidate, provider: Provider, repeats: int) -> Plan:
    seen: dict[int, Message] = {}
    rendered = [render(benchmark, candidate, item, seen) for item in benchmark.items]
    delivery, jobs = benchmark.delivery, []
    # Repeat by repeat, so that a run cut short has seen as many items as it could.
    for repeat in range(repeats):
        for position, item in enumerate(benchmark.items):
            request = Request(
                item,
                rendered[position],
                repeat,
                continuations=delivery.continuations.get(item.id, ()),
                plain=delivery.plain,
                repeats=repeats,
            )
            key = response_key(candidate, provider, request)
            jobs.append(Job(position, (key, repeat), request))
    return Plan(candidate, provider, jobs)


def response_key(candidate: Candidate, provider: Provider, request: Request) -> str:
    """Covers all that shapes a reply, and nothing else: a new name or price buys no calls."""
    parts = [provider.identity(request), dict(candidate.params), candidate.version]
    parts += [request.continuations, request.plain] if request.continuations else []
    return fingerprint([*parts, request.messages, *request.item.follow_ups])


def stored(db: Database, plans: Sequence[Plan]) -> dict[Slot, Response]:
    found: dict[Slot, Response] = {}
    for each in plans:
        found |= responses.find_all(db, {job.slot for job in each.jobs})
    return found


def rounds(items: Sequence[Item]) -> list[list[int]]:
    """Positions in a seeded random order, whole clusters at a time, in rounds that grow.

    Files are often sorted, so only this makes the items asked so far a sample of them all.
    """
    clusters = defaultdict(list)
    for position, item in enumerate(items):
        clusters[("item", item.id) if item.cluster is None else item.cluster].append(position)
    order = [clusters[name] for name in sorted(clusters, key=fingerprint)]
    result, done = [], 0
    while done < len(order):
        size = max(_FIRST_ROUND, int(done * _GROWTH))
        result.append([position for cluster in order[done : done + size] for position in cluster])
        done += size
    return result
