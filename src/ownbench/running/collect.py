"""Asking the candidates, and saving each reply the moment it arrives."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlsplit

from ownbench.core.concurrency import task_group, together
from ownbench.core.keys import fingerprint
from ownbench.core.provenance import Losses
from ownbench.core.thinking import stop_sequences, visible
from ownbench.core.types import Message, Reply, Response, Status
from ownbench.models.budget import Budget
from ownbench.models.caller import Caller
from ownbench.models.faults import FatalError, Fault, failed_reply, fault_in
from ownbench.models.gate import Gate
from ownbench.models.trust import is_vendor
from ownbench.project.progress import Progress, Roughly
from ownbench.project.store import responses
from ownbench.project.store.journal import Claims, Journal
from ownbench.project.store.responses import Slot
from ownbench.running.batching import Batcher
from ownbench.running.plan import Job, Plan
from ownbench.running.reuse import Attempt
from ownbench.running.stored.history import total, total_reported

_CLAIM_AT_LEAST = 64
_MANY = 30
# So many stored answers are enough to show a budget what a candidate's calls cost.
_EXAMPLES = 1000
_POLL_SECONDS = 0.1


class Collector:
    """Fills `answers` with a response, or an error, for each job that it is given.

    `plans` are the candidates' whole shares; `collect` may be given parts of them.
    """

    def __init__(
        self,
        gate: Gate,
        plans: Sequence[Plan],
        answers: dict[Slot, Response],
        progress: Progress,
    ) -> None:
        self.answers = answers
        self.journal = Journal(gate.db, answers)
        self.claims = Claims(self.journal)
        self.budget: Budget | None = None
        self.batch = False
        self.attempt = Attempt()
        self.share = 1.0
        """The share of the items that is being asked, from which a judge's total is guessed."""
        self._halted: str | None = None
        self.gate = gate
        self._plans = {plan.label: plan for plan in plans}
        self._progress = progress
        self._callers: dict[str, Caller] = {}
        self._open: set[str] = set()
        self._ordering = asyncio.Lock()
        self._cuts = responses.cuts(gate.db)
        self._sharing = 1

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                await self.journal.ready()
        finally:
            await self._close_all()

    async def _close_all(self) -> None:
        try:
            self.journal.close()
        finally:
            for name in list(self._open):
                await self._close(name)

    async def collect(self, plans: Sequence[Plan], *, more: bool = False) -> None:
        """Get the plans' answers. With `more`, parts will follow, so models stay loaded."""
        self._sharing = sum(plan.provider.remote for plan in plans)
        if self.budget:
            # What an earlier run ordered is paid for first, or the budget would be spent twice.
            await together(self._ask(plan, only_ordered=True) for plan in plans)
        # Candidates that share a machine take turns, so that none is timed under another's load.
        lanes = defaultdict(list)
        for plan in plans:
            lanes[self._lane(plan)].append(plan)
        await self._in_turn(lanes.pop(None, []), more)
        await together(self._in_turn(lane, more) for lane in lanes.values())

    def losses(self) -> dict[str, Losses]:
        """Return the losses by the label of each plan that has been asked."""
        return {label: caller.losses for label, caller in self._callers.items()}

    def stopped(self, plan: Plan) -> bool:
        caller = self._callers.get(plan.label)
        return caller is not None and caller.retries.stopped is not None

    def halt_if_a_judge_stopped(self) -> None:
        """Stop buying answers once nobody could grade them."""
        for label, caller in self._callers.items():
            if self._plans[label].role == "judge" and (why := caller.retries.stopped):
                name = self._plans[label].candidate.name
                self._halted = f"not asked, since the judge {name} cannot be used: {why}"

    def _orders_batches(self, plan: Plan) -> bool:
        return self.batch and plan.provider.batches is not None

    def _lane(self, plan: Plan) -> object:
        provider = plan.provider
        if not provider.remote:
            return None
        if self._orders_batches(plan):
            return plan.label
        if not provider.destination.startswith("http"):
            return provider.destination
        # A vendor's models have machines and rate limits of their own.
        model = plan.candidate.model if is_vendor(provider.destination) else None
        return urlsplit(provider.destination).netloc, model

    async def _in_turn(self, plans: Sequence[Plan], more: bool) -> None:
        for plan in plans:
            await self._ask(plan)
            if not more:
                await self._close(plan.label)

    def _missing(self, jobs: Sequence[Job]) -> list[Job]:
        return list({job.slot: job for job in jobs if job.slot not in self.answers}.values())

    async def _ask(self, plan: Plan, *, only_ordered: bool = False) -> None:
        waiting = self._missing(plan.jobs)
        if only_ordered:
            ordered = Batcher.ordered(self.gate.db, plan.provider)
            waiting = [job for job in waiting if job.slot in ordered]
        if not waiting:
            return
        # A blocking wait for the store would keep other candidates' replies from arriving.
        await self.journal.ready()
        caller = await self._caller(plan)
        while waiting and not caller.retries.stopped:
            await self._pass(plan, caller, waiting, buy=not only_ordered)
            await self.journal.ready()
            reopened = self._reopen_cut(caller, waiting)
            if (waiting := self._missing(waiting)) and not reopened:
                if not (self.batch or caller.retries.stopped):
                    caller.note_once("claims", "waiting for another process to ask the rest.")
                await caller.retries.sleep(_POLL_SECONDS)
            if only_ordered:
                return
        await self.journal.ready()
        if waiting:
            unasked = failed_reply(caller.retries.stopped, caller.retries.stopped_by)
            self.journal.leave_unasked([job.slot for job in waiting], unasked)
        # Lets go of the claims on what failed, for others to try.
        self.claims.take([])

    def _reopen_cut(self, caller: Caller, jobs: Sequence[Job]) -> bool:
        """Have the answers that a cap cut short asked again. Returns whether there are any."""
        if caller.retries.stopped:
            return False
        cut = [j.slot for j in jobs if j.slot in self.answers and self.answers[j.slot].reply.cut_at]
        for slot in cut:
            self._cuts[slot] = self.answers.pop(slot).reply.cut_at
        return bool(cut)

    async def _caller(self, plan: Plan) -> Caller:
        candidate, provider = plan.candidate, plan.provider
        if (caller := self._callers.get(plan.label)) is None:
            route = self.gate.route(candidate, provider, plan.role, self.journal)
            jobs = self._plans[plan.label].jobs or plan.jobs
            missing = self._missing(jobs)
            has_answered = any(job.slot in self.answers for job in jobs)
            caller = Caller(route, self.budget, plan.label, has_answered, self._progress.note)
            self._callers[plan.label] = caller
            if caller.account:
                known = (
                    (j.request, self.answers[j.slot].reply) for j in jobs if j.slot in self.answers
                )
                caller.account.learn(islice(known, _EXAMPLES))
            total = sum(
                1 if plan.role == "judge" else 1 + len(job.request.item.follow_ups)
                for job in missing
            )
            total = Roughly(round(total / self.share)) if plan.role == "judge" else total
            self._progress.start(plan.label, total)
            self._open.add(plan.label)
            provider.progress = self._progress
            try:
                await provider.open()
            except FatalError as fault:
                caller.retries.stop(str(fault), fault_in(fault))
        # Going on with the cheap candidates alone would compare nothing.
        if caller.account and caller.account.budget.reached:
            caller.retries.stop(caller.account.budget.reached, Fault.BUDGET)
        if self._halted and plan.role != "judge":
            caller.retries.stop(self._halted)
        return caller

    async def _close(self, name: str) -> None:
        if name in self._open:
            self._open.remove(name)
            await self._plans[name].provider.close()

    async def _pass(self, plan: Plan, caller: Caller, jobs: list[Job], buy: bool) -> None:
        """Go once through the jobs. What a vendor's batch holds is never asked again."""
        ordered = Batcher.ordered(self.gate.db, plan.provider)
        buy = buy and self._orders_batches(plan)
        if buy:
            await self._try_params(plan, caller, [job for job in jobs if job.slot not in ordered])
            jobs = [] if caller.retries.stopped else self._missing(jobs)
        batched = jobs if buy else [job for job in jobs if job.slot in ordered]
        if batched:
            fresh = self.attempt.every is not None
            batcher = Batcher(caller, self.journal, self._progress, self._ordering, fresh)
            await batcher.run(self._claimed(caller, batched), self._cuts, self._sharing, buy=buy)
        if not buy:
            await self._dispatch(plan, caller, [job for job in jobs if job.slot not in ordered])

    async def _try_params(self, plan: Plan, caller: Caller, jobs: list[Job]) -> None:
        """Ask one request live, since a batch would show only one refused param in each day."""
        api = plan.provider.batches
        if api is None or len(jobs) < 2 or not api.exchange.in_doubt:
            return
        for job in self._claimed(caller, jobs[:1]):
            await caller.permits.acquire()
            (reply,) = await caller.ask([job.request], self._cuts.get(job.slot, 0))
            caller.permits.release()
            # After a failure it goes into the batch with the rest.
            if reply.status.measured or reply.cut_at:
                # One call says nothing of the candidate's latency.
                self.journal.save(job.slot, replace(reply, latency=None))
                self._progress.advance(caller.label, int(not reply.cut_at))
        api.exchange.in_doubt = False
        await self.journal.ready()

    def _claimed(self, caller: Caller, jobs: Sequence[Job]) -> list[Job]:
        # The next pass takes these up, once the store is free.
        if self.journal.locked_out or not self.journal.try_flush():
            return []
        ours = self.claims.take([job.slot for job in jobs])
        if borrowed := sum(job.slot in self.answers for job in jobs):
            self._progress.advance(caller.label, borrowed)
        return [job for job in jobs if job.slot in ours]

    async def _dispatch(self, plan: Plan, caller: Caller, jobs: list[Job]) -> None:
        """Start a worker whenever a permit is free, as when another waits to try again."""
        calls = self._calls(plan, caller, jobs)
        async with task_group() as group:
            while True:
                await caller.permits.acquire()
                if caller.retries.stopped or not (first := next(calls, None)):
                    caller.permits.release()
                    break
                group.create_task(self._work(caller, first, calls))

    def _calls(self, plan: Plan, caller: Caller, jobs: list[Job]) -> Iterator[list[Job]]:
        """Yield each call's jobs, claimed a few at a time so that processes can share them."""
        size = plan.provider.batch_size
        if size > 1:
            # Prompts of like length waste the least padding.
            jobs = sorted(jobs, key=_batch_order)
        elif len(jobs) > _MANY:
            # Keys are hashes. In their order each commit touches one page of the index, and a
            # stretch of the file that a server chokes on cannot pass for its being down.
            jobs = sorted(jobs, key=lambda job: job.slot[::-1])
        # What failed before goes last, or it could stop the candidate again on every run.
        if failed := responses.failures(self.gate.db):
            jobs = sorted(jobs, key=lambda job: failed.get(job.slot, 0))
        step = size * max(_CLAIM_AT_LEAST // size, 4 * plan.provider.concurrency)
        for start in range(0, len(jobs), step):
            ours = self._claimed(caller, jobs[start : start + step])
            yield from (ours[first : first + size] for first in range(0, len(ours), size))

    async def _work(self, caller: Caller, first: list[Job], rest: Iterator[list[Job]]) -> None:
        for jobs in chain([first], rest):
            cut_at = self._cuts.get(jobs[0].slot, 0)
            if len(jobs) > 1:
                await self._ask_together(caller, jobs, cut_at)
            else:
                (reply,) = await caller.ask([jobs[0].request], cut_at)
                self.journal.save(jobs[0].slot, reply)
                self._progress.advance(caller.label, int(not reply.cut_at))
            if caller.retries.stopped or caller.permits.wanted_back:
                break
        caller.permits.release()

    async def _ask_together(self, caller: Caller, jobs: list[Job], cut_at: int) -> None:
        """Make one call of several requests, and save what ends early without waiting for more."""
        unsaved = dict(enumerate(jobs))

        def save(index: int, reply: Reply) -> None:
            if job := unsaved.pop(index, None):
                self.journal.save(job.slot, reply)
                self._progress.advance(caller.label, int(not reply.cut_at))

        caller.route.provider.deliver = save
        try:
            for index, reply in enumerate(await caller.ask([job.request for job in jobs], cut_at)):
                save(index, reply)
        finally:
            # After an interruption the journal closes, while the model's thread may still deliver.
            unsaved.clear()
            caller.route.provider.deliver = None


def _batch_order(job: Job) -> tuple[int, str, int]:
    """Return a sort key that joins prompts with the same examples, which share a prefix."""
    request = job.request
    opening = request.messages[0].content if request.plain or request.messages[2:] else ""
    return request.repeat, opening, sum(len(message.content) for message in request.messages)


@dataclass
class _Conversation:
    job: Job
    stops: Sequence[str]
    replies: list[Reply] = field(default_factory=list)

    @property
    def said(self) -> list[str]:
        return [visible(reply.text, self.stops).text for reply in self.replies]

    @property
    def ended(self) -> bool:
        """Whether the conversation is over. A turn that fails ends it, as that failure."""
        last = self.replies[-1]
        answer = visible(last.text, self.stops)
        whole = last.status is Status.SCORED or (last.status is Status.TRUNCATED and answer.stopped)
        done = len(self.replies) > len(self.job.request.item.follow_ups)
        return done or answer.still_thinking or not (whole and answer.text)

    def next_job(self) -> Job:
        request, (key, repeat) = self.job.request, self.job.slot
        messages = list(request.messages)
        for answer, follow_up in zip(self.said, request.item.follow_ups, strict=False):
            messages += [Message("assistant", answer), Message("user", follow_up)]
        # It begins with the conversation's key, so that --fresh sets the turns aside too.
        slot = (f"{key}-{fingerprint(self.said)[:16]}", repeat)
        return Job(self.job.position, slot, replace(request, messages=tuple(messages)))

    def whole(self) -> Reply:
        """Join the turns in one reply, with their total tokens and cost and slowest latency."""
        last, times = self.replies[-1], [r.latency for r in self.replies if r.latency is not None]
        totals: dict[str, Any] = {
            name: total([getattr(reply, name) for reply in self.replies])
            for name in ("input_tokens", "output_tokens", "cost")
        }
        totals["cached_tokens"] = total_reported([reply.cached_tokens for reply in self.replies])
        details = {**last.details, "earlier": self.said[:-1]}
        if thought := total_reported([r.details.get("reasoning_tokens") for r in self.replies]):
            details["reasoning_tokens"] = thought
        return replace(last, latency=max(times, default=None), details=details, **totals)


async def converse(collector: Collector, plans: Sequence[Plan], *, more: bool) -> None:
    """Collect answers as `collector.collect` does, for items that may have follow-ups."""
    if not any(job.request.item.follow_ups for job in plans[0].jobs):
        await collector.collect(plans, more=more)
        return
    if not more and len(plans) > 1 and any(not plan.provider.remote for plan in plans):
        # One model is in memory at a time.
        for plan in plans:
            await converse(collector, [plan], more=False)
        return
    talks = [_talks(collector, plan) for plan in plans]
    while any(talks):
        turns = [[talk.next_job() for talk in own] for own in talks]
        shares = [replace(plan, jobs=jobs) for plan, jobs in zip(plans, turns, strict=True)]
        await collector.collect(shares, more=True)
        for own, jobs in zip(talks, turns, strict=True):
            for talk, job in zip(own, jobs, strict=True):
                talk.replies.append(collector.answers[job.slot].reply)
                if talk.ended:
                    collector.journal.save(talk.job.slot, talk.whole())
            own[:] = [talk for talk in own if not talk.ended]
        await collector.journal.ready()
    await collector.collect(plans, more=more)


def _talks(collector: Collector, plan: Plan) -> list[_Conversation]:
    stops = stop_sequences(plan.candidate.params)
    jobs = {job.slot: job for job in plan.jobs if job.request.item.follow_ups}
    return [
        _Conversation(job, stops) for slot, job in jobs.items() if slot not in collector.answers
    ]
