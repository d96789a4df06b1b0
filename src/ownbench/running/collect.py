"""Asking the candidates, and saving each reply the moment it arrives."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ownbench.core.types import Reply, Response, Status
from ownbench.models.caller import Caller
from ownbench.models.faults import FatalError
from ownbench.models.gate import Gate
from ownbench.running.plan import Job, Plan, Slot
from ownbench.running.progress import Progress
from ownbench.store import responses
from ownbench.store.database import transaction


@dataclass(frozen=True)
class Collector:
    """Fills `answers` until it has a response, or an error, for every job."""

    gate: Gate
    answers: dict[Slot, Response]
    progress: Progress
    role: str = "candidate"

    async def collect(self, plans: Sequence[Plan]) -> None:
        # Candidates that share a machine take turns, so that none is timed under another's load.
        lanes = defaultdict(list)
        for plan in plans:
            if plan.provider.remote:
                lanes[plan.provider.destination].append(plan)
        await self._in_turn([plan for plan in plans if not plan.provider.remote])
        await _together(map(self._in_turn, lanes.values()))

    async def _in_turn(self, plans: Sequence[Plan]) -> None:
        for plan in plans:
            waiting = {job.slot: job for job in plan.jobs if job.slot not in self.answers}
            if waiting:
                await self._ask(plan, list(waiting.values()))

    async def _ask(self, plan: Plan, jobs: list[Job]) -> None:
        candidate, provider = plan.candidate, plan.provider
        caller = Caller(self.gate.route(candidate, provider, self.role), candidate.retries)
        self.progress.start(candidate.name, len(jobs))
        batches = _batches(jobs, provider.batch_size)
        try:
            await provider.open()
            workers = min(provider.concurrency, len(jobs))
            await _together(self._work(candidate.name, caller, batches) for _ in range(workers))
        except FatalError as fault:
            caller.stopped = str(fault)
        finally:
            await provider.close()
        if unasked := [job for job in jobs if job.slot not in self.answers]:
            self._save(unasked, [Reply(status=Status.ERROR, error=caller.stopped)] * len(unasked))

    async def _work(self, name: str, caller: Caller, batches: Iterator[list[Job]]) -> None:
        while not caller.stopped and (batch := next(batches, None)):
            self._save(batch, await caller.ask([job.request for job in batch]))
            self.progress.advance(name, len(batch))
            # A provider that never waits would otherwise keep Ctrl-C from being noticed.
            await asyncio.sleep(0)

    def _save(self, jobs: Sequence[Job], replies: Sequence[Reply]) -> None:
        with transaction(self.gate.db):
            for job, reply in zip(jobs, replies, strict=True):
                self.answers[job.slot] = responses.save(self.gate.db, *job.slot, reply)


def _batches(jobs: list[Job], size: int) -> Iterator[list[Job]]:
    if size > 1:
        # Prompts of like length waste the least padding.
        jobs = sorted(
            jobs,
            key=lambda job: (job.request.repeat, sum(len(m.content) for m in job.request.messages)),
        )
    return (jobs[start : start + size] for start in range(0, len(jobs), size))


async def _together(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run all, stop all if one fails, and raise its own error rather than a group."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in work:
                group.create_task(coroutine)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
