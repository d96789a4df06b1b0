"""One run, from its plan to its stored outcomes."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ownbench.core import figures
from ownbench.core.fingerprint import fingerprint
from ownbench.core.loops import run_blocking
from ownbench.core.plain import plain
from ownbench.core.provenance import operator
from ownbench.core.times import age_range
from ownbench.core.types import Benchmark, Item, Request, Response, Scorer
from ownbench.core.version import __version__
from ownbench.models.budget import Budget
from ownbench.models.gate import Gate
from ownbench.models.registry import split_model
from ownbench.running.collect import Collector
from ownbench.running.grading import Grader
from ownbench.running.judging import Judging
from ownbench.running.money import check_batch_budget
from ownbench.running.panel import Panel
from ownbench.running.plan import Plan, stored
from ownbench.running.progress import Progress
from ownbench.running.schedule import Referee, Schedule
from ownbench.store import benchmarks, events, responses, runs
from ownbench.store.database import Database, transaction
from ownbench.store.responses import Slot

# Under a day, so that a nightly --fresh run is fresh even if last night's had an error.
_RESUME_SECONDS = 12 * 3600
# A batch alone may take a day, and may be collected after a weekend.
_RESUME_BATCH_SECONDS = 7 * 24 * 3600
_STOPPING = {"rule": "until-decided", "version": 1}


@dataclass(frozen=True)
class RunSpec:
    """`context` is stored with the run for whoever reads it back: decision rules, warnings."""

    benchmark: Benchmark
    scorer: Scorer
    plans: list[Plan]
    repeats: int
    fresh: bool
    context: Mapping[str, Any]
    budget: float | None = None
    batch: bool = False
    referee: Referee | None = None
    panel: Panel | None = None

    @property
    def job(self) -> str:
        """The same for every try at the same requests, which share one budget."""
        slots = [(len(p.jobs), min(job.slot for job in p.jobs)) for p in self.plans]
        return fingerprint([sorted(slots), self.panel and self.panel.identity])

    @property
    def jurors(self) -> list[Plan]:
        """With no jobs yet, since those hold the answers."""
        return [juror.plan() for juror in self.panel.jurors] if self.panel else []

    def requests_of(self, plan: Plan) -> list[Request]:
        """For the gate. A judge will be shown every item."""
        if plan.role == "judge":
            return [Request(item, item.messages) for item in self.benchmark.items]
        return [job.request for job in plan.jobs]


def execute(db: Database, spec: RunSpec, progress: Progress) -> int:
    """Ask what is missing, grade what is ungraded, and return the run's id."""
    gate = Gate(db, benchmark=spec.benchmark.name)
    for plan in (*spec.plans, *spec.jurors):
        gate.admit(plan.candidate, plan.provider, spec.requests_of(plan))
    if spec.batch and spec.budget is not None:
        answered = {} if spec.fresh else stored(db, spec.plans)
        check_batch_budget(db, spec.plans, answered, spec.budget - runs.spent_before(db, spec.job))
    saved = benchmarks.save(db, spec.benchmark)
    record = _record(spec)
    with transaction(db):
        record["fresh"] = _go_fresh(db, spec, progress) if spec.fresh else None
        gate.run = run = runs.start(db, saved.id, record)
        _record_consultation(gate, spec)
    answers = stored(db, spec.plans)
    for plan in spec.plans:
        _announce_reuse(plan, answers, spec.fresh, progress)
    collector = Collector(gate, [*spec.plans, *spec.jurors], answers, progress)
    collector.batch, collector.fresh = spec.batch, spec.fresh
    try:
        if spec.budget is not None:
            spent = _spent_before(collector, spec.job, progress)
            collector.budget = Budget(spec.budget, spent, collector.journal.spend)
        links = _links(spec, collector, saved.item_ids, run, progress)
        if collector.budget and collector.budget.reached:
            runs.annotate(db, run, "budget_reached", True)
        runs.finish(db, run, links)
    finally:
        collector.claims.release()
    return run


def _links(
    spec: RunSpec, collector: Collector, item_ids: list[int], run: int, progress: Progress
) -> list[runs.Link]:
    db, answers = collector.journal.db, collector.answers
    grader = Grader(db, spec.scorer, item_ids, answers, progress)
    schedule = Schedule(spec.benchmark.items, spec.plans, collector, grader, set(answers))
    if spec.referee:
        return run_blocking(schedule.race(spec.referee))
    if spec.panel:
        judging = Judging(spec.panel, spec.benchmark, item_ids, collector)
        remote = any(plan.provider.remote for plan in spec.jurors)
        links = run_blocking(schedule.judge_all(judging, remote=remote))
        runs.annotate(db, run, "judge_usage", plain(judging.usage()))
        return links
    run_blocking(schedule.ask_all())
    return list(schedule.grade_all())


def _spent_before(collector: Collector, job: str, progress: Progress) -> float:
    """Tries at one job take turns, or each would spend the whole budget."""
    turn = [(job, -1)]
    if not collector.claims.take(turn):
        progress.note("Another process is spending this budget; waiting for it to end.")
        while not collector.claims.take(turn):
            time.sleep(0.2)
    if spent := runs.spent_before(collector.journal.db, job):
        progress.note(f"Earlier tries spent {figures.dollars(spent)} of the budget.")
    return spent


def _record(spec: RunSpec) -> dict[str, Any]:
    return {
        **spec.context,
        "candidates": [runs.candidate_data(plan.candidate) for plan in spec.plans],
        "destinations": [plan.provider.destination for plan in spec.plans],
        "judges": [runs.candidate_data(plan.candidate) for plan in spec.jurors],
        "baseline": spec.panel and spec.panel.baseline,
        "repeats": spec.repeats,
        "ownbench": __version__,
        "operator": plain(operator()),
        "code": {plan.candidate.name: _code(plan) for plan in spec.plans},
        "stopping": _STOPPING if spec.referee else None,
        "batch": spec.batch,
        "budget": spec.budget,
        "job": spec.job,
    }


def _code(plan: Plan) -> str | None:
    """An edited function is another variant, although its spec stays the same."""
    if split_model(plan.candidate)[0] != "python":
        return None
    return fingerprint(plan.provider.identity(Request(Item(""), ())))


def _keys(spec: RunSpec) -> list[str]:
    return sorted({job.slot[0] for plan in spec.plans for job in plan.jobs})


def _record_consultation(gate: Gate, spec: RunSpec) -> None:
    """Each look at sealed scores wears the half a little, even if every answer was stored."""
    owners = {seal.benchmark for job in spec.plans[0].jobs if (seal := gate.seal_of(job.request))}
    names = [plan.candidate.name for plan in spec.plans]
    for owner in sorted(owners):
        events.add(gate.db, owner, "consulted", ", ".join(names), run=gate.run)


def _go_fresh(db: Database, spec: RunSpec, progress: Progress) -> dict[str, Any]:
    """Set the stored answers aside, unless this very command did so lately and was cut short.

    The same command resumes, with --fresh too. Returns what the next run needs to tell.
    """
    keys = _keys(spec)
    requests = fingerprint(keys)
    previous = runs.latest(db, spec.benchmark.name)
    if previous and (previous.finished is None or runs.has_errors(db, previous.id)):
        fresh: dict[str, Any] = previous.spec["fresh"] or {}
        window = _RESUME_BATCH_SECONDS if previous.spec.get("batch") else _RESUME_SECONDS
        if fresh.get("requests") == requests and time.time() - fresh["since"] < window:
            progress.note(
                f"Run {previous.id} was --fresh too and is incomplete, so this one completes it. "
                "To start over, run once without --fresh first."
            )
            return fresh
    responses.supersede(db, keys)
    return {"requests": requests, "since": time.time()}


def _announce_reuse(
    plan: Plan, answers: Mapping[Slot, Response], fresh: bool, progress: Progress
) -> None:
    times = [answers[job.slot].created for job in plan.jobs if job.slot in answers]
    if times:
        progress.note(
            f"{plan.candidate.name}: reused {len(times):,} of {len(plan.jobs):,} answers, "
            f"{age_range(min(times), max(times), time.time())}."
            + ("" if fresh else " --fresh asks again.")
        )
