"""Buying answers through a vendor's batch API, in steps that a restart can pick up."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from ownbench.core.loops import together
from ownbench.core.text import count
from ownbench.core.types import Provider, Reply, Request, Status
from ownbench.models.caller import Caller
from ownbench.models.faults import (
    AdaptedError,
    CallError,
    EmptyError,
    NotFoundError,
    TransientError,
)
from ownbench.models.prices import BATCH_SHARE
from ownbench.models.retries import Attempts
from ownbench.running.plan import Job
from ownbench.running.progress import Progress
from ownbench.store import batches
from ownbench.store.batches import Batch
from ownbench.store.database import Database, transaction
from ownbench.store.journal import Journal
from ownbench.store.responses import Slot

if TYPE_CHECKING:
    from ownbench.models.wire.batch_apis import BatchApi, State
    from ownbench.models.wire.endpoint import Answer

Result = TypeVar("Result")

# Well under both vendors' limits, so that the results of one batch fit in memory.
MOST_REQUESTS = 10_000
MOST_BYTES = 90 << 20
# Vendors keep results for about a month.
_KEPT_SECONDS = 30 * 86_400
FIRST_POLL, LONGEST_POLL = 0.5, 60.0


class Batcher:
    """`ordering` lets one batch be created at a time, so that a lost one can be told apart."""

    def __init__(
        self,
        caller: Caller,
        journal: Journal,
        progress: Progress,
        ordering: asyncio.Lock,
        fresh: bool,
    ) -> None:
        self._route, self._retries, self._account = caller.route, caller.retries, caller.account
        self._api: BatchApi = getattr(caller.route.provider, "batches")  # noqa: B009
        self._name = caller.label
        self._journal, self._db = journal, journal.db
        self._progress = progress
        self._ordering, self._fresh = ordering, fresh
        self._requests: dict[Slot, Request] = {}

    @staticmethod
    def ordered(db: Database, provider: Provider) -> set[Slot]:
        if getattr(provider, "batches", None) is None:
            return set()
        return {slot for batch in batches.pending(db, provider.destination) for slot in batch.slots}

    async def run(self, jobs: Sequence[Job], *, buy: bool) -> None:
        """Collect the batches that hold any of these jobs and, if `buy`, order the rest."""
        self._requests = {job.slot: job.request for job in jobs}
        try:
            waiting = await self._recovered()
            held = {slot for batch in waiting for slot in batch.slots}
            rest = await self._affordable([job for job in jobs if buy and job.slot not in held])
            with self._set_aside(rest):
                waiting += [await self._order(part) for part in self._parts(rest)]
                await together(map(self._collect, waiting))
        except CallError as fault:
            self._retries.stop(str(fault))

    @contextmanager
    def _set_aside(self, jobs: Sequence[Job]) -> Iterator[None]:
        if self._account is None:
            yield
            return
        budget = self._account.budget
        reserved = budget.reserve(self._ceiling(jobs))
        try:
            yield
        except CallError:
            if self.ordered(self._db, self._route.provider):
                budget.reached = "a batch that may yet be billed has to be collected first."
            raise
        finally:
            budget.settle(reserved, 0.0)

    async def _recovered(self) -> list[Batch]:
        found = []
        for batch in batches.pending(self._db, self._route.provider.destination):
            if self._requests.keys().isdisjoint(batch.slots):
                continue
            if batch.remote or (batch := await self._identified(batch)).remote:
                self._progress.note(f"{self._name}: waiting for the earlier batch {batch.remote}.")
                found.append(batch)
            else:
                batches.close(self._db, batch.token)
        return found

    async def _identified(self, batch: Batch) -> Batch:
        """With the vendor's id, if it was created though its reply never came."""
        remote = await self._patiently(lambda: self._api.find(batch, batches.remote_ids(self._db)))
        if remote:
            batches.confirm(self._db, batch.token, remote)
        return replace(batch, remote=remote)

    async def _affordable(self, jobs: list[Job]) -> list[Job]:
        """All or none: a batch cannot be stopped part-way, and each further one may take a day."""
        while (
            self._account and jobs and (needed := self._ceiling(jobs)) > self._account.budget.left
        ):
            await self._account.budget.wait(needed)
        return jobs

    def _ceiling(self, jobs: Sequence[Job]) -> float:
        assert self._account is not None
        return BATCH_SHARE * sum(self._account.amount([job.request]) for job in jobs)

    def _parts(self, jobs: Sequence[Job]) -> list[list[Job]]:
        parts: list[list[Job]] = []
        size = 0
        for job in jobs:
            body = self._api.exchange.body(job.request, self._api.exchange.params)
            own = len(json.dumps(body)) + 200
            if not parts or len(parts[-1]) == MOST_REQUESTS or size + own > MOST_BYTES:
                parts.append([])
                size = 0
            parts[-1].append(job)
            size += own
        return parts

    async def _order(self, jobs: Sequence[Job]) -> Batch:
        params = self._api.exchange.params
        async with self._ordering:
            destination = self._route.provider.destination
            batch = batches.add(self._db, destination, [job.slot for job in jobs], params)
            batch = await self._create(batch, {_custom_id(j.slot): j.request for j in jobs})
        self._progress.note(
            f"{self._name}: ordered {count(len(jobs), 'answer')} as the batch {batch.remote}. It "
            "may take a day. Ctrl-C is safe: the same command collects it."
        )
        return batch

    async def _create(self, batch: Batch, requests: Mapping[str, Request]) -> Batch:
        attempts = Attempts()
        while True:
            try:
                remote = await self._route.upload(
                    list(requests.values()), lambda: self._api.create(batch, requests)
                )
            except TransientError as fault:
                await self._pause(fault, attempts)
                if (found := await self._identified(batch)).remote:
                    return found
            except CallError:
                batches.close(self._db, batch.token)
                raise
            else:
                self._retries.answered()
                batches.confirm(self._db, batch.token, remote)
                return replace(batch, remote=remote)

    async def _collect(self, batch: Batch) -> None:
        try:
            state, shown = await self._ended(batch)
            results = await self._patiently(lambda: self._api.results(state))
        except NotFoundError:
            if not self._fresh and time.time() - batch.created < _KEPT_SECONDS:
                raise CallError(
                    f"the vendor does not know the batch {batch.remote}. Use the key that ordered "
                    "it, or give it up with --fresh."
                ) from None
            replies, shown = [], 0
        else:
            replies = list(self._replies(batch, results, state.note))
        self._save(batch, replies)
        ours = sum(slot in self._requests for slot, _ in replies)
        self._progress.advance(self._name, max(ours - shown, 0))

    async def _ended(self, batch: Batch) -> tuple["State", int]:
        wait, shown = FIRST_POLL, 0
        while not (
            state := await self._patiently(lambda: self._api.state(str(batch.remote)))
        ).ended:
            self._progress.advance(self._name, max(state.done - shown, 0))
            shown = max(state.done, shown)
            await asyncio.sleep(wait)
            wait = min(wait * 1.5, LONGEST_POLL)
        return state, shown

    def _replies(
        self, batch: Batch, results: Mapping[str, "Answer"], note: str
    ) -> Iterator[tuple[Slot, Reply]]:
        if results and not any(_custom_id(slot) in results for slot in batch.slots):
            # Somebody else's batch was taken for ours, so ours was never created.
            return
        for slot in batch.slots:
            request = self._requests.get(slot)
            reply = Reply(status=Status.ERROR, error=note)
            if answer := results.get(_custom_id(slot)):
                try:
                    reply = self._read(answer, request, batch.params)
                except AdaptedError:
                    continue
            if request is not None:
                yield slot, self._route.discreet(request, reply)
            elif reply.status.measured:
                yield slot, reply

    def _read(self, answer: "Answer", request: Request | None, sent: Mapping[str, Any]) -> Reply:
        try:
            reply = self._api.exchange.reply(answer, request, sent, timed=False)
        except AdaptedError:
            raise
        except EmptyError as fault:
            reply = fault.reply
        except CallError as fault:
            return Reply(status=Status.ERROR, error=str(fault))
        return replace(reply, details={**reply.details, "batched": True})

    def _save(self, batch: Batch, replies: list[tuple[Slot, Reply]]) -> None:
        """The answers and the batch's end are one commit."""
        self._journal.flush()
        with transaction(self._db):
            if not batches.close(self._db, batch.token):
                replies = []
            for slot, reply in replies:
                self._journal.save(slot, reply)
            if self._account:
                self._account.charge_batch([reply for _, reply in replies])
            saved = self._journal.write()
        self._journal.committed(saved)

    async def _patiently(self, call: Callable[[], Awaitable[Result]]) -> Result:
        attempts = Attempts()
        while True:
            try:
                result = await call()
            except TransientError as fault:
                await self._pause(fault, attempts)
            else:
                self._retries.answered()
                return result

    async def _pause(self, fault: TransientError, attempts: Attempts) -> None:
        if (wait := self._retries.wait(fault, attempts)) is None:
            raise fault
        await asyncio.sleep(wait)


def _custom_id(slot: Slot) -> str:
    return f"{slot[0]}-{slot[1]}"
