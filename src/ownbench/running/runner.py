"""One run, from its plan to its stored outcomes."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ownbench.core.concurrency import run_blocking
from ownbench.core.figures import age_range
from ownbench.core.json_data import plain
from ownbench.core.keys import fingerprint
from ownbench.core.provenance import operator
from ownbench.core.rules import Rules
from ownbench.core.types import Benchmark, Candidate, Item, Request, Response, Scorer
from ownbench.core.version import __version__
from ownbench.models.gate import Gate, Recipient
from ownbench.models.registry import split_model
from ownbench.models.trust import is_trusted
from ownbench.project.progress import Progress
from ownbench.project.store import benchmarks, events, responses, runs
from ownbench.project.store.database import Database, root_of, transaction
from ownbench.project.store.responses import Slot
from ownbench.project.store.run_record import OtherScorer, RunRecord
from ownbench.project.store.runs import Link
from ownbench.running import buying_again, reuse
from ownbench.running.agents.loop import act
from ownbench.running.agents.setup import Agent
from ownbench.running.collect import Collector, converse
from ownbench.running.grading import Graded, Grader
from ownbench.running.judges.judging import Judging
from ownbench.running.judges.panel import Panel
from ownbench.running.kept_labels import KeptLabels
from ownbench.running.money import Allowance, check_batch_budget
from ownbench.running.plan import Plan, rounds
from ownbench.running.race import RULE, Race, Scoreboard
from ownbench.running.reuse import Attempt
from ownbench.running.stored.other_tries import OtherTries
from ownbench.scoring.custom import FunctionScorer
from ownbench.scoring.registry import metric_name


@dataclass(frozen=True)
class Schedule:
    items: Sequence[Item]
    plans: Sequence[Plan]
    collector: Collector
    reused: set[Slot]
    agent: Agent | None = None

    async def _ask(self, plans: Sequence[Plan], *, more: bool) -> None:
        if self.agent:
            await act(self.collector, plans, self.agent, more=more)
        else:
            await converse(self.collector, plans, more=more)

    async def ask_all(self) -> None:
        async with self.collector:
            for plans in self._parts():
                await self._ask(plans, more=self.collector.budget is not None)

    def grade_all(self, grader: Grader) -> list[Link]:
        plans = enumerate(self.plans)
        return [self._link(index, graded) for index, plan in plans for graded in grader.grade(plan)]

    async def judge_all(self, judgings: Sequence[Judging], *, remote: bool) -> list[list[Link]]:
        """Ask and judge part by part, so as to buy no answers that nobody could then judge.

        `remote` is whether a judge is on a server.
        """
        links: list[list[Link]] = [[] for _ in judgings]
        parts, budgeted = list(self._parts()), self.collector.budget is not None
        if remote:
            parts[:1] = self._with_trial(parts[0])
        async with self.collector as collector:
            for plans in parts:
                collector.share = _jobs_in(plans) / _jobs_in(self.plans)
                await self._ask(plans, more=budgeted or plans is not parts[-1])
                for judging, own in zip(judgings, links, strict=True):
                    own += [self._link(*graded) for graded in await judging.judge(plans)]
                if not (collector.budget and collector.budget.reached):
                    collector.halt_if_a_judge_stopped()
        return links

    def _with_trial(self, plans: Sequence[Plan]) -> list[Sequence[Plan]]:
        """Split off one item to go first: only a call shows a judge's wrong key or name.

        Not where that would hold several models in memory, or wait for a batch of its own.
        """
        # An item that failed before could stop its candidate again, ahead of all the others.
        tried = self.reused | responses.failures(self.collector.journal.db).keys()
        paid = (job for plan in plans if plan.provider.remote for job in plan.jobs)
        first = next((job.position for job in paid if job.slot not in tried), None)
        positions = (job.position for plan in plans for job in plan.jobs)
        rest = list(dict.fromkeys(position for position in positions if position != first))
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

    async def race(
        self,
        race: Race,
        board: Scoreboard,
        graders: Sequence[Grader | Judging],
        jurors: Sequence[Plan],
    ) -> list[list[Link]]:
        """Ask and grade round by round, until nobody is left in the race."""
        links: list[list[Link]] = [[] for _ in graders]
        async with self.collector as collector:
            for positions, asked in race:
                shares = [plan.at(positions) for plan in self.plans]
                collector.share = len(shares[0].jobs) / len(self.plans[0].jobs)
                await self._ask([shares[c] for c in asked], more=True)
                grades = [await _graded(grader, shares, asked) for grader in graders]
                for answer in zip(*grades, strict=True):
                    board.add(answer[0][0], [graded for _, graded in answer])
                    for own, each in zip(links, answer, strict=True):
                        own.append(self._link(*each))
                out_of_money = collector.budget and collector.budget.reached
                if out_of_money or any(map(collector.stopped, jurors)):
                    break
                failed = [c for c, plan in enumerate(self.plans) if collector.stopped(plan)]
                race.look(board.outcomes(), failed)
        return links

    def _link(self, candidate: int, graded: Graded) -> Link:
        job = graded.job
        reused = job.slot in self.reused or job.slot in self.collector.claims.borrowed
        return Link(
            candidate, job.position, job.slot[1], graded.response.id, graded.judgment_id, reused
        )


def _jobs_in(plans: Sequence[Plan]) -> int:
    return sum(len(plan.jobs) for plan in plans)


async def _graded(
    grader: Grader | Judging, plans: Sequence[Plan], only: Sequence[int]
) -> list[tuple[int, Graded]]:
    """Return the grades of some candidates' answers, each after the position of its candidate."""
    if isinstance(grader, Judging):
        return await grader.judge(plans, only)
    return [(index, graded) for index in only for graded in grader.grade(plans[index])]


class Scoring(NamedTuple):
    """A scorer under the name of its metric, with its judges if it asks any."""

    name: str
    scorer: Scorer
    panel: Panel | None = None

    @property
    def identity(self) -> Mapping[str, Any]:
        return (self.panel or self.scorer).identity

    @property
    def judges(self) -> list[Candidate]:
        return [juror.candidate for juror in self.panel.jurors] if self.panel else []


@dataclass(frozen=True)
class RunSpec:
    """A run that is ready to start. `record` has what the other fields do not tell."""

    benchmark: Benchmark
    scorer: Scorer
    plans: list[Plan]
    repeats: int
    attempt: Attempt
    record: RunRecord
    allowance: Allowance
    batch: bool = False
    race: Rules | None = None
    """The rules by which a race is decided, if this is one."""
    panel: Panel | None = None
    kept_labels: KeptLabels | None = None
    others: Sequence[Scoring] = ()
    """The scorers after the first."""
    agent: Agent | None = None

    @property
    def scorings(self) -> list[Scoring]:
        return [Scoring(self.record.scorer_name, self.scorer, self.panel), *self.others]

    @property
    def panels(self) -> list[Panel]:
        return [each.panel for each in self.scorings if each.panel]

    @property
    def jurors(self) -> list[Plan]:
        """The judges' plans, with no jobs yet, since those hold the answers."""
        return juror_plans_of(self.panels)

    @property
    def callers(self) -> list[Plan]:
        """The plans of all that may be called: candidates, judges and a simulated user."""
        return [*self.plans, *self.jurors, *(self.agent.callers if self.agent else ())]

    @property
    def recipients(self) -> list[Recipient]:
        """The scorers and the tools that are the team's own code."""
        scorers = [found for each in self.scorings if (found := recipient_of(each.scorer))]
        return [*scorers, *(self.agent.recipients if self.agent else ())]

    @property
    def uncontrolled(self) -> list[str]:
        """The names of all that will be given the items, and is not declared controlled."""
        models = (plan.candidate for plan in self.callers)
        names = [model.name for model in models if not is_trusted(model)]
        return names + [
            f"the {own.role} {own.name}" for own in self.recipients if not own.controlled
        ]

    def repurchases(self, db: Database, others: Sequence[Plan] = ()) -> list[str]:
        """Return notes on what is stored and is about to be bought again, also by `others`."""
        benchmark, purpose = self.benchmark, self.record.purpose
        notes = buying_again.on_request(db, self.attempt, [*self.plans, *others], benchmark.name)
        notes += buying_again.after_changes(db, benchmark, self.plans, purpose)
        if self.panels and notes:
            notes.append("Answers that come out differently are then judged anew.")
        for each in (each for each in self.scorings if each.panel):
            assert each.panel is not None
            own = replace(benchmark, scorer=each.identity)
            notes += buying_again.by_judges(
                db, own, self.plans, each.panel, self.attempt, purpose, each.name
            )
        return notes

    def requests_of(self, plan: Plan) -> list[Request]:
        """Return the requests that the gate checks. A judge will be shown every item."""
        if plan.role in ("judge", "user"):
            return [Request(item, item.messages) for item in self.benchmark.items]
        return [job.request for job in plan.jobs]


def recipient_of(scorer: Scorer | None) -> Recipient | None:
    """Return a recipient for a scorer that is the team's own code, which may call anything."""
    if not isinstance(scorer, FunctionScorer):
        return None
    name = scorer.identity["name"]
    declare = (
        "If its code calls nothing outside your machines, pass `--scorer-option controlled=true`, "
        "or give it `controlled: true` in ownbench.yaml."
    )
    return Recipient(name, "scorer", name, scorer.controlled, declare)


def juror_plans_of(panels: Sequence[Panel]) -> list[Plan]:
    """Return a plan for each judge, though it may sit on several panels."""
    plans = (juror.plan() for panel in panels for juror in panel.jurors)
    return list({plan.label: plan for plan in plans}.values())


def job_of(plans: Sequence[Plan], panel: Panel | None, *others: Panel) -> str:
    """Return a key that is the same for every try at the same requests."""
    slots = [(len(plan.jobs), min(job.slot for job in plan.jobs)) for plan in plans]
    return fingerprint([sorted(slots), panel and panel.identity, *(p.identity for p in others)])


def execute(db: Database, spec: RunSpec, progress: Progress) -> int:
    """Ask what is missing, grade what is ungraded, and return the run's id."""
    gate = Gate(db, benchmark=spec.benchmark.name)
    for scorer in spec.recipients:
        gate.check_recipient(scorer, spec.benchmark.items)
    for plan in spec.callers:
        gate.admit(plan.candidate, plan.provider, spec.requests_of(plan))
    attempt, allowance = spec.attempt, spec.allowance
    answers = attempt.stored(db, spec.plans)
    if spec.batch and allowance.limit is not None:
        check_batch_budget(db, spec.plans, answers, allowance.limit - allowance.spent(db))
    # An audit or a probe has said this for all of its runs, which differ by design.
    repurchases = [] if spec.record.purpose else spec.repurchases(db)
    saved = benchmarks.save(db, spec.benchmark)
    record = _record(spec, gate)
    with transaction(db):
        attempt.set_aside(db, spec.plans)
        reusing = (plan for plan in spec.plans if attempt.uses_earlier(db, plan, answers))
        record = replace(record, reused=[plan.candidate.name for plan in reusing])
        gate.run = run = runs.start(db, saved.id, record)
        _record_consultation(gate, spec)
    for scorer in spec.recipients:
        gate.hand_over(scorer, spec.benchmark.items)
    _hand_over_examples(gate, spec)
    for note in (*attempt.notes([*spec.plans, *spec.jurors]), *repurchases):
        progress.note(note)
    # What an audit's runs reuse of each other is no news.
    if spec.record.purpose != "audit":
        for plan in spec.plans:
            _announce_reuse(plan, answers, attempt, progress)
    collector = Collector(gate, spec.callers, answers, progress)
    collector.batch, collector.attempt = spec.batch, attempt
    try:
        allowance.open(collector, progress)
        links = _links(spec, collector, saved.item_ids, run, progress)
        if collector.budget and collector.budget.reached:
            runs.annotate(db, run, "budget_reached", True)
        runs.annotate(db, run, "losses", plain(collector.losses()))
        runs.finish(db, run, *links)
    finally:
        collector.claims.release()
    return run


def _links(
    spec: RunSpec, collector: Collector, item_ids: list[int], run: int, progress: Progress
) -> list[list[Link]]:
    """Get the answers, and return each scorer's grades of them."""
    db, answers, scorings = collector.journal.db, collector.answers, spec.scorings
    schedule = Schedule(spec.benchmark.items, spec.plans, collector, set(answers), spec.agent)

    def grader(scorer: Scorer) -> Grader:
        # The team's own scorer may have changed unseen, just as its candidates may.
        too_old = spec.attempt.grades if isinstance(scorer, FunctionScorer) else None
        return Grader(db, scorer, item_ids, answers, progress, too_old or 0, spec.kept_labels)

    judgings = {
        place: Judging(each.panel, spec.benchmark, item_ids, collector, spec.kept_labels)
        for place, each in enumerate(scorings)
        if each.panel
    }
    judged = {}
    if spec.race:
        graders = [judgings.get(n) or grader(each.scorer) for n, each in enumerate(scorings)]
        race, board = _race(db, run, spec, spec.race)
        judged = dict(enumerate(run_blocking(schedule.race(race, board, graders, spec.jurors))))
    elif judgings:
        remote = any(plan.provider.remote for plan in spec.jurors)
        links = run_blocking(schedule.judge_all(list(judgings.values()), remote=remote))
        judged = dict(zip(judgings, links, strict=True))
    else:
        run_blocking(schedule.ask_all())
    losses = collector.losses()
    for place, judging in judgings.items():
        key = f"other_scorers[{place - 1}].judge_usage" if place else "judge_usage"
        runs.annotate(db, run, key, plain(judging.usage(losses)))
    return [
        judged[place] if place in judged else schedule.grade_all(grader(each.scorer))
        for place, each in enumerate(scorings)
    ]


def _race(db: Database, run: int, spec: RunSpec, rules: Rules) -> tuple[Race, Scoreboard]:
    benchmark, candidates = spec.benchmark, [plan.candidate for plan in spec.plans]
    baselines = {panel.baseline for panel in spec.panels if panel.baseline is not None}
    scorers = {own.name or metric_name(benchmark.scorer): own.identity for own in spec.scorings}
    tries = OtherTries(db, benchmark.name, run, scorers)
    return (
        Race(benchmark.items, len(candidates), rules, baselines),
        Scoreboard(benchmark.items, candidates, scorers, spec.record, rules.require.bounds, tries),
    )


def _record(spec: RunSpec, gate: Gate) -> RunRecord:
    return replace(
        spec.record,
        candidates=[plan.candidate for plan in spec.plans],
        destinations=[plan.provider.destination for plan in spec.plans],
        judges=spec.scorings[0].judges,
        baseline=spec.panel.baseline if spec.panel else None,
        repeats=spec.repeats,
        stopping=RULE if spec.race else None,
        batch=spec.batch,
        budget=spec.allowance.limit,
        other_scorers=[
            OtherScorer(
                own.name, own.identity, own.judges, own.panel.baseline if own.panel else None
            )
            for own in spec.others
        ],
        scorer_controlled=min((own.controlled for own in spec.recipients), default=None),
        own_words=gate.admitted_sealed,
        ownbench=__version__,
        operator=operator(),
        code={plan.candidate.name: reuse.code_of(plan) for plan in spec.plans},
        sources=reuse.record(root_of(gate.db), spec.plans),
        attempt=spec.attempt.record(),
    )


def _hand_over_examples(gate: Gate, spec: RunSpec) -> None:
    """Pass the worked examples through the gate, for each candidate that is not trusted."""
    # Worked examples leave inside other items' prompts, so their own calls do not record them.
    asked = {item.id for item in spec.benchmark.items}
    shots = (shot.item for own in spec.benchmark.delivery.shots.values() for shot in own)
    examples = list({item.input: item for item in shots if item.id not in asked}.values())
    for plan in spec.plans if examples else ():
        if not is_trusted(plan.candidate):
            name, destination = plan.candidate.name, plan.provider.destination
            gate.hand_over(Recipient(name, "examples", destination, controlled=False), examples)


def _record_consultation(gate: Gate, spec: RunSpec) -> None:
    """Record a look at sealed scores: each wears the half, even if every answer was stored."""
    owners = {seal.benchmark for job in spec.plans[0].jobs if (seal := gate.seal_of(job.request))}
    names = [plan.candidate.name for plan in spec.plans]
    for owner in sorted(owners):
        events.add(gate.db, owner, "consulted", ", ".join(names), run=gate.run)


def _announce_reuse(
    plan: Plan, answers: Mapping[Slot, Response], attempt: Attempt, progress: Progress
) -> None:
    times = [answers[job.slot].created for job in plan.jobs if job.slot in answers]
    if times:
        progress.note(
            f"{plan.candidate.name}: reused {len(times):,} of {len(plan.jobs):,} answers, "
            f"{age_range(min(times), max(times), time.time())}."
            + ("" if attempt.asks_again(plan) else " --fresh asks again.")
        )
