"""What the results browser says of a whole run."""

from typing import Any

from ownbench.core import figures
from ownbench.core.fingerprint import fingerprint
from ownbench.core.times import iso
from ownbench.decision.results import Comparison, Score
from ownbench.store import benchmarks
from ownbench.store.database import Database
from ownbench.store.runs import StoredRun
from ownbench.views import cells

Json = dict[str, Any]


def kind_of(run: StoredRun) -> str:
    marks = {"members": "suite", "imports": "import", "set": "own", "data": "public"}
    return next((kind for key, kind in marks.items() if run.spec.get(key)), "file")


def protocol_of(db: Database, run: StoredRun) -> str:
    protocol, stopping = benchmarks.protocol_of(db, run.benchmark), run.spec.get("stopping")
    return (fingerprint([protocol, stopping]) if stopping else protocol)[:12]


def entry(db: Database, name: str, run: StoredRun) -> Json:
    """What is known without reading the outcomes."""
    own = run.spec.get("set") or {}
    return {
        "run": run.id,
        "benchmark": name,
        "started": iso(run.started),
        "finished": run.finished is not None,
        "kind": kind_of(run),
        "tool": run.spec.get("tool"),
        "half": own.get("half"),
        "version": own.get("version"),
        "protocol": protocol_of(db, run),
        "candidates": [candidate["name"] for candidate in run.spec["candidates"]],
    }


def verdict(result: Comparison) -> Json:
    decision, outcomes = result.decision, result.outcomes
    assert result.run is not None
    own = [result.benchmark.standing, cells.own_facts(result.benchmark)] if result.benchmark else []
    judged = [result.judge.summary] if result.judge else []
    return {
        "status": decision.status,
        "choice": decision.choice,
        "leader": decision.leader,
        "tied_with": decision.tied_with,
        "more_items": decision.more_items,
        "reason": decision.reason,
        "items": len(outcomes.items),
        "repeats": result.run.repeats,
        "scorer": result.run.scorer["name"],
        "judge": result.grader_label,
        "grader": result.grader.role,
        "doubt": _doubt(result),
        "scores": [_score(row, result) for row in result.scores],
        "warnings": result.warnings,
        "notes": [*own, *judged, *filter(None, [cells.stopping(result)]), *result.differences],
        "members": [{"run": each.id, "benchmark": each.benchmark} for each in result.members],
    }


def _doubt(result: Comparison) -> str | None:
    """Name what in the grading holds the verdict back, for the page to say in Arabic."""
    if result.grader.blind:
        return "words"
    if result.grader.unchecked:
        return result.grader.role
    return "grades" if result.needs_people else None


def _score(row: Score, result: Comparison) -> Json:
    """`span` is the interval's ends and the value, as shares of the scale."""
    scale = low, high = result.outcomes.scale
    ends = [x for x in (row.score.low, row.score.value, row.score.high) if x is not None]
    bounded = len(ends) == 3
    return {
        "candidate": row.candidate,
        "score": None if row.score.value is None else cells.score(row.score, scale),
        "interval": [figures.number(end, scale) for end in ends[::2]] if bounded else None,
        "span": [min(max((x - low) / (high - low), 0), 1) for x in ends] if bounded else None,
        "n": row.score.n,
        "rank": cells.rank(row),
        "statuses": row.statuses,
        "extremes": [figures.number(end, scale) for end in (row.worst_case, row.best_case)]
        if row.unmeasured and row.score.value is not None
        else None,
        "ineligible": result.decision.ineligible.get(row.candidate, ()),
    }
