"""What has to be asked, and what the store has already."""

from dataclasses import dataclass
from typing import NamedTuple

from ownbench.core.fingerprint import fingerprint
from ownbench.core.types import Benchmark, Candidate, Provider, Request, Response
from ownbench.running.prompts import render
from ownbench.store import responses
from ownbench.store.database import Database

Slot = tuple[str, int]
"""A response's key and its repeat."""


class Job(NamedTuple):
    position: int
    key: str
    request: Request

    @property
    def slot(self) -> Slot:
        return self.key, self.request.repeat


@dataclass(frozen=True)
class Plan:
    """One candidate's share of a run."""

    candidate: Candidate
    provider: Provider
    jobs: list[Job]


def plan(benchmark: Benchmark, candidate: Candidate, provider: Provider, repeats: int) -> Plan:
    rendered = [render(benchmark, candidate, item) for item in benchmark.items]
    jobs = []
    # Repeat by repeat, so that a run cut short has seen as many items as it could.
    for repeat in range(repeats):
        for position, item in enumerate(benchmark.items):
            request = Request(item, rendered[position], repeat)
            jobs.append(Job(position, response_key(candidate, provider, request), request))
    return Plan(candidate, provider, jobs)


def response_key(candidate: Candidate, provider: Provider, request: Request) -> str:
    """Covers all that shapes a reply, and nothing else: a new name or price buys no calls."""
    return fingerprint(
        [provider.identity(request), dict(candidate.params), candidate.version, request.messages]
    )


def stored(db: Database, plans: list[Plan]) -> dict[Slot, Response]:
    slots = {job.slot for plan in plans for job in plan.jobs}
    return {slot: found for slot in slots if (found := responses.find(db, *slot))}
