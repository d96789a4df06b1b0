"""`ownbench run --dry-run`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ownbench.core.estimate import Estimate
from ownbench.core.text import listing
from ownbench.core.types import Reply, Response
from ownbench.models.gate import gate_of
from ownbench.models.logged import LoggedProvider
from ownbench.project.folder import Project
from ownbench.project.store.database import store_or_empty
from ownbench.project.store.responses import Slot
from ownbench.running.batching import Batcher
from ownbench.running.candidates import Models
from ownbench.running.cluster import check_cluster
from ownbench.running.forecast import FROM_STORED, FROM_THE_LOG, Forecast, Preview, forecast
from ownbench.running.judges.judging import answers_to_judge, juror_plans
from ownbench.running.options import Options
from ownbench.running.own_halves import exposure_warnings
from ownbench.running.plan import Job, Plan, stored
from ownbench.running.prepare import PreparedRun, prepare, repurchases
from ownbench.running.runner import RunSpec
from ownbench.running.suites import start_suite
from ownbench.running.targets import PublicBenchmark
from ownbench.scoring.judges.base import column
from ownbench.scoring.judges.kinds import PASSAGES


def preview_suite(
    suite: PublicBenchmark, models: Models, options: Options, home: Project
) -> Preview:
    work, members = start_suite(suite, models, options, home)
    items, forecasts, notes = 0, [], []
    for member, own in members:
        ready = prepare(member.run, models, own, home)
        benchmark, run = ready.spec.benchmark, forecast_run(ready, own.scheduler)
        items += len(benchmark.items)
        forecasts += [
            replace(each, candidate=f"{each.candidate} on {benchmark.name}")
            for each in run.forecasts
        ]
        notes += run.notes
    return work.preview(suite.name, items, forecasts, notes)


class RunForecast(NamedTuple):
    forecasts: list[Forecast]
    notes: list[str]


def forecast_run(
    ready: PreparedRun, scheduler: str | None = None, counted: set[Slot] | None = None
) -> RunForecast:
    """Forecast one run's calls. `Work.preview` holds them against the budget.

    `counted` holds the requests that an earlier run will have asked, and gains this one's.
    """
    spec, counted = ready.spec, set() if counted is None else counted
    if scheduler:
        check_cluster(scheduler, "scorer", spec.benchmark.items, ready.home)
    answers, ordered = _in_store(ready)
    # Answers that are asked again still tell how long the new ones will be.
    usable = spec.attempt.usable(spec.plans, answers)
    counted |= ordered | usable.keys()
    log = next((p.provider for p in spec.plans if isinstance(p.provider, LoggedProvider)), None)
    forecasts = [forecast(plan, answers, counted, spec.batch, log) for plan in spec.plans]
    forecasts += _judging(ready, usable, counted)
    notes = spec.attempt.notes([*spec.plans, *spec.jurors])
    if spec.agent:
        notes.append(
            f"These figures are for the first step of each task, which may take up to "
            f"{spec.agent.limits.max_steps}, and leave out a simulated user. --budget covers all."
        )
        forecasts = [replace(own, cost=_open_ended(own.cost)) for own in forecasts]
    # An audit or a probe says this once for all of its runs, which differ by design.
    if not spec.record.purpose:
        notes += repurchases(ready)
    return RunForecast(forecasts, [*notes, *_notes(spec, forecasts, len(ordered))])


def _open_ended(cost: Estimate) -> Estimate:
    return replace(cost, high=None, reason="an agent takes further steps") if cost.value else cost


def unknown_prices(forecasts: Sequence[Forecast]) -> Iterator[str]:
    if unknown := [each.candidate for each in forecasts if each.cost.value is None]:
        yield f"The price of {listing(unknown)} is unknown; give it in ownbench.yaml."


def _in_store(ready: PreparedRun) -> tuple[dict[Slot, Response], set[Slot]]:
    """Return the stored answers, and what batches hold. The gate may refuse here."""
    spec = ready.spec
    with gate_of(ready.home.root, spec.benchmark.name) as gate:
        db = gate.db
        for scorer in spec.recipients:
            gate.check_recipient(scorer, spec.benchmark.items)
        for plan in spec.callers:
            gate.check(plan.candidate, plan.provider, spec.requests_of(plan))
        for warning in exposure_warnings(db, spec.benchmark.items, spec.uncontrolled):
            ready.log.warn(warning)
        ordered = {slot for plan in spec.plans for slot in Batcher.ordered(db, plan.provider)}
        ordered &= {job.slot for plan in spec.plans for job in plan.jobs}
        return stored(db, spec.plans), ordered


def _judging(
    ready: PreparedRun, answers: dict[Slot, Response], counted: set[Slot]
) -> list[Forecast]:
    """Forecast the judges' calls.

    An answer that is yet to come is stood in for by the reference, so there is no ceiling.
    """
    if not (spec := ready.spec).panels:
        return []
    known = {slot: response.reply for slot, response in answers.items()}
    guessed = {
        job.slot: _stand_in(job) for p in spec.plans for job in p.jobs if job.slot not in known
    }
    plans: dict[str, Plan] = {}
    with store_or_empty(ready.home.root) as db:
        for panel in spec.panels:
            every = answers_to_judge(panel, spec.benchmark, spec.plans, known | guessed)
            requests = [request for answer in every for request in answer.requests]
            answers = spec.attempt.stored(db, juror_plans(panel, requests))
            for request in (r for r in requests if all(job.slot in answers for job in r.jobs)):
                request.read(answers)
                if request.unreadable:
                    request.remind()
            for plan in juror_plans(panel, requests):
                earlier = plans[plan.label].jobs if plan.label in plans else []
                plans[plan.label] = replace(plan, jobs=[*earlier, *plan.jobs])
        answers = spec.attempt.stored(db, list(plans.values()))
    counted = counted | answers.keys()
    forecasts = [forecast(plan, answers, counted, spec.batch) for plan in plans.values()]
    why = "the answers that it will read are not known yet"
    return [
        replace(each, cost=replace(each.cost, high=None, reason=why))
        if guessed and each.cost.high
        else each
        for each in forecasts
    ]


def _stand_in(job: Job) -> Reply:
    item = job.request.item
    text = f"{job.slot} {next(iter(item.references), item.input)}"
    details: dict[str, object] = {"earlier": [text] * len(item.follow_ups)}
    if not column(item, PASSAGES):
        details["retrieved"] = [text]
    return Reply(text, details=details)


def _notes(spec: RunSpec, forecasts: Sequence[Forecast], ordered: int) -> Iterator[str]:
    if ordered:
        yield f"{ordered:,} of the reused answers are in batches that the run will wait for."
    paid = [each for each in forecasts if each.calls and each.cost.high != 0]
    # An audit's runs have different candidates, so it names them all at once.
    if spec.record.purpose != "audit":
        yield from unknown_prices(forecasts)
    if any(each.output_tokens.method != FROM_STORED for each in paid):
        by_log = any(each.output_tokens.method == FROM_THE_LOG for each in paid)
        like = "the log's replies" if by_log else "the references"
        yield (
            f"Answers are taken to be as short as {like}. A model that reasons or explains "
            "costs far more: run with --limit 20 first, and the preview will go by those answers."
        )
    for each in (each for each in paid if each.cost.value is not None and each.cost.high is None):
        yield f"{each.candidate} has no ceiling: {each.cost.reason}."
    if spec.race:
        yield "These are the calls of a full run. --until-decided makes as many or fewer."
    for plan, each in zip([*spec.plans, *spec.jurors], forecasts, strict=True):
        if each.calls and (missing := plan.provider.unready):
            yield f"{each.candidate}: {missing}"
