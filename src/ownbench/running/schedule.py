"""The order in which a run is asked and graded: all at once, within a budget, or as a race."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from ownbench.core.outcomes import Outcomes
from ownbench.core.types import Item
from ownbench.models.registry import split_model
from ownbench.running.collect import Collector
from ownbench.running.grading import Graded, Grader
from ownbench.running.judging import Judging
from ownbench.running.plan import Plan, rounds
from ownbench.running.table import Table
from ownbench.running.turns import converse
from ownbench.store import responses
from ownbench.store.responses import Slot
from ownbench.store.runs import Link

Referee = Callable[[Outcomes, Collection[int]], Sequence[int]]
"""From the outcomes so far and the candidates that cannot go on, to those that should."""


@dataclass(frozen=True)
class Schedule:
    items: Sequence[Item]
    plans: Sequence[Plan]
    collector: Collector
    grader: Grader
    reused: set[Slot]

    async def ask_all(self) -> None:
        async with self.collector:
            for plans in self._parts():
                await converse(self.collector, plans, more=self.collector.budget is not None)

    def grade_all(self) -> Iterator[Link]:
        for index, plan in enumerate(self.plans):
            yield from (self._link(index, graded) for graded in self.grader.grade(plan))

    async def judge_all(self, judging: Judging, *, remote: bool) -> list[Link]:
        """Part by part, so that no money is spent on answers that nobody could then judge.

        `remote` is whether a judge is on a server.
        """
        links: list[Link] = []
        parts, budgeted = list(self._parts()), self.collector.budget is not None
        if remote:
            parts[:1] = self._with_trial(parts[0])
        async with self.collector as collector:
            for plans in parts:
                collector.share = len(plans[0].jobs) / len(self.plans[0].jobs)
                await converse(collector, plans, more=budgeted or plans is not parts[-1])
                links += [self._link(*graded) for graded in await judging.judge(plans)]
                if not (collector.budget and collector.budget.reached):
                    collector.halt_if_a_judge_stopped()
        return links

    def _with_trial(self, plans: Sequence[Plan]) -> list[Sequence[Plan]]:
        """One item goes first, since only a call shows that a judge's key or name is wrong.

        Not where that would hold several models in memory, or wait for a batch of its own.
        """
        # An item that failed before could stop its candidate again, ahead of all the others.
        tried = self.reused | responses.failures(self.collector.journal.db).keys()
        paid = (job for plan in plans if plan.provider.remote for job in plan.jobs)
        first = next((job.position for job in paid if job.slot not in tried), None)
        rest = list(dict.fromkeys(j.position for j in plans[0].jobs if j.position != first))
        loaded = sum(split_model(plan.candidate)[0] == "hf" for plan in plans)
        if first is None or not rest or loaded > 1 or self.collector.batch:
            return [plans]
        return [[plan.at(part) for plan in self.plans] for part in ([first], rest)]

    def _parts(self) -> Iterator[Sequence[Plan]]:
        if self.collector.budget is None:
            yield self.plans
            return
        # If the money runs out, all will have answered the same random sample.
        parts = rounds(self.items)
        if self.collector.batch:
            parts = [[position for part in parts for position in part]]
        yield from ([plan.at(part) for plan in self.plans] for part in parts)

    async def race(self, referee: Referee) -> list[Link]:
        parts, links = rounds(self.items), []
        table = Table(self.items, [plan.candidate for plan in self.plans], raced=True)
        done = dict.fromkeys(range(len(self.plans)), 0)
        running: Sequence[int] = list(done)
        async with self.collector as collector:
            while behind := [c for c in running if done[c] < len(parts)]:
                # One that is back in the race catches up with the others.
                goal = min(min(done[c] for c in behind) + 1, len(parts))
                shares = {c: self.plans[c].at(parts[goal - 1]) for c in behind if done[c] < goal}
                await converse(collector, list(shares.values()), more=True)
                for index, share in shares.items():
                    done[index] = goal
                    for graded in self.grader.grade(share):
                        links.append(link := self._link(index, graded))
                        table.add(*link[:3], graded.response.reply, graded.judgment)
                if collector.budget and collector.budget.reached:
                    break
                failed = [c for c in done if collector.stopped(self.plans[c])]
                running = referee(table.outcomes(), failed)
        return links

    def _link(self, candidate: int, graded: Graded) -> Link:
        job = graded.job
        reused = job.slot in self.reused or job.slot in self.collector.claims.borrowed
        return Link(
            candidate, job.position, job.slot[1], graded.response.id, graded.judgment_id, reused
        )
