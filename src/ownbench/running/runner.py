"""One run, from its plan to its stored outcomes."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ownbench.core.fingerprint import fingerprint
from ownbench.core.loops import run_blocking
from ownbench.core.thinking import stop_sequences
from ownbench.core.times import age_range
from ownbench.core.types import Benchmark, Response, Scorer
from ownbench.core.version import __version__
from ownbench.models.gate import Gate
from ownbench.running.collect import Collector
from ownbench.running.plan import Plan, Slot, stored
from ownbench.running.progress import Progress
from ownbench.scoring.grading import grade
from ownbench.store import benchmarks, events, judgments, responses, runs
from ownbench.store.database import Database, transaction

# Under a day, so that a nightly --fresh run is fresh even if last night's had an error.
_RESUME_SECONDS = 12 * 3600


@dataclass(frozen=True)
class RunSpec:
    """`context` is stored with the run for whoever reads it back: decision rules, warnings."""

    benchmark: Benchmark
    scorer: Scorer
    plans: list[Plan]
    repeats: int
    fresh: bool
    context: Mapping[str, Any]


def execute(db: Database, spec: RunSpec, progress: Progress) -> int:
    """Ask what is missing, grade what is ungraded, and return the run's id."""
    gate = Gate(db, benchmark=spec.benchmark.name)
    for plan in spec.plans:
        gate.admit(plan.candidate, plan.provider, [job.request for job in plan.jobs])
    saved = benchmarks.save(db, spec.benchmark)
    record = {
        **spec.context,
        "candidates": [runs.candidate_data(plan.candidate) for plan in spec.plans],
        "destinations": [plan.provider.destination for plan in spec.plans],
        "repeats": spec.repeats,
        "ownbench": __version__,
    }
    with transaction(db):
        record["fresh"] = _go_fresh(db, spec, progress) if spec.fresh else None
        gate.run = run = runs.start(db, saved.id, record)
        _record_consultation(gate, spec)
    answers = stored(db, spec.plans)
    reused = set(answers)
    for plan in spec.plans:
        _announce_reuse(plan, answers, spec.fresh, progress)
    run_blocking(Collector(gate, answers, progress).collect(spec.plans))
    runs.finish(db, run, list(_grade_all(db, spec, saved.item_ids, answers, reused)))
    return run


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
    keys = sorted({job.key for plan in spec.plans for job in plan.jobs})
    requests = fingerprint(keys)
    previous = runs.latest(db, spec.benchmark.name)
    if previous and (previous.finished is None or runs.has_errors(db, previous.id)):
        fresh: dict[str, Any] = previous.spec["fresh"] or {}
        if fresh.get("requests") == requests and time.time() - fresh["since"] < _RESUME_SECONDS:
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


def _grade_all(
    db: Database,
    spec: RunSpec,
    item_ids: Sequence[int],
    answers: Mapping[Slot, Response],
    reused: set[Slot],
) -> Iterator[runs.Link]:
    identity = spec.scorer.identity
    author = f"{identity['name']}@{fingerprint([identity, __version__])}"
    for index, plan in enumerate(spec.plans):
        stops = stop_sequences(plan.candidate.params)
        for job in plan.jobs:
            response, item = answers[job.slot], item_ids[job.position]
            judgment = None
            if response.reply.status.measured:
                judgment = judgments.find(db, item, response.id, author)
                if judgment is None:
                    made = grade(spec.scorer, job.request.item, response.reply, stops)
                    made = replace(made, author=author, responses=(response.id,))
                    judgment = judgments.save(db, item, made)
            yield runs.Link(
                index, job.position, job.request.repeat, response.id, judgment, job.slot in reused
            )
