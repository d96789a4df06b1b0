"""A stored run read back as Outcomes. Every aggregate is derived here, on reading."""

from collections.abc import Sequence

import numpy as np

from ownbench.core.outcomes import STATUS_CODE, Answer, Outcomes
from ownbench.core.provenance import RunInfo, Usage
from ownbench.core.times import iso
from ownbench.core.types import Candidate, Status
from ownbench.models.prices import cost_of
from ownbench.store import benchmarks, runs
from ownbench.store.database import Database
from ownbench.store.runs import StoredOutcome, StoredRun


def load_run(
    db: Database, run: StoredRun, candidates: Sequence[Candidate]
) -> tuple[Outcomes, RunInfo]:
    """`candidates` are the run's own, perhaps with newer prices and terms."""
    benchmark, protocol = benchmarks.load(db, run.benchmark)
    rows = list(runs.outcomes(db, run.id))
    statuses = [row.judgment.status if row.judgment else Status.ERROR for row in rows]
    costs = [
        cost_of(row.response.reply, candidates[row.link.candidate].price) if row.judgment else None
        for row in rows
    ]
    outcomes = Outcomes(
        items=benchmark.items,
        candidates=candidates,
        item=np.array([row.link.position for row in rows], dtype=np.intp),
        candidate=np.array([row.link.candidate for row in rows], dtype=np.intp),
        repeat=np.array([row.link.repeat for row in rows], dtype=np.intp),
        status=np.array([STATUS_CODE[status] for status in statuses], dtype=np.intp),
        score=np.array([row.judgment and row.judgment.score for row in rows], dtype=np.float64),
        cost=np.array(costs, dtype=np.float64),
        latency=np.array([row.response.reply.latency for row in rows], dtype=np.float64),
        answers=[_answer(row) for row in rows],
    )
    usage = [
        _usage(candidate.name, destination, [row for row in rows if row.link.candidate == index])
        for index, (candidate, destination) in enumerate(
            zip(candidates, run.spec["destinations"], strict=True)
        )
    ]
    return outcomes, RunInfo(
        id=run.id,
        benchmark=benchmark.name,
        protocol=protocol,
        scorer=benchmark.scorer,
        prompt=benchmark.prompt,
        system=benchmark.system,
        repeats=run.spec["repeats"],
        started=iso(run.started),
        ownbench=run.spec["ownbench"],
        usage=usage,
    )


def _answer(row: StoredOutcome) -> Answer:
    reply = row.response.reply
    if row.judgment is None:
        return Answer("", None, reply.error)
    return Answer(reply.text, row.judgment.extracted, row.judgment.reason)


def _usage(name: str, destination: str, rows: Sequence[StoredOutcome]) -> Usage:
    reused = [row.response.created for row in rows if row.link.reused]
    replies = {row.response.id: row.response.reply for row in rows if row.judgment}.values()

    def total(counts: Sequence[int | None]) -> int | None:
        return None if not counts or None in counts else sum(filter(None, counts))

    versions = {reply.details.get("model") or reply.details.get("revision") for reply in replies}
    return Usage(
        candidate=name,
        destination=destination,
        asked=len(rows) - len(reused),
        reused=len(reused),
        oldest=iso(min(reused)) if reused else None,
        newest=iso(max(reused)) if reused else None,
        input_tokens=total([reply.input_tokens for reply in replies]),
        output_tokens=total([reply.output_tokens for reply in replies]),
        versions=sorted(str(version) for version in versions if version),
        batch_size=max((reply.details.get("batch", 1) for reply in replies), default=1),
    )
