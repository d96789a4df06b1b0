"""A benchmark's latest run, scored again without the items that a scan found. Makes no calls."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ownbench.api.candidates import with_current_terms
from ownbench.api.own_runs import deciding_run
from ownbench.api.project import Project
from ownbench.auditing.scan.rescore import Mask, rescored, without
from ownbench.auditing.scan.results import Rescored
from ownbench.core.findings import Finding
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count
from ownbench.core.types import Item
from ownbench.decision.compare import compare_outcomes
from ownbench.decision.results import Decision
from ownbench.running.history import load_run
from ownbench.store import benchmarks, runs
from ownbench.store.database import Database, open_store, store_path
from ownbench.store.runs import StoredRun

_CHECK = "decision_without_found_items"
_STATUS = {
    "winner": "{} wins",
    "equivalent": "{} is equivalent to the best",
    "provisional": "{} is the provisional choice",
    "none": "no choice can be named",
}
Key = tuple[str, frozenset[str]]


class Rescoring(NamedTuple):
    rescored: list[Rescored]
    findings: list[Finding]


def rescore(name: str, items: Sequence[Item], found: Collection[str], home: Project) -> Rescoring:
    """`items` are all that were looked for, and `found` the ids of those to leave out."""
    if not found:
        return Rescoring([], [])
    ids = set(found)
    gone = {_key(item) for item in items if item.id in ids}
    if store_path(home.root).exists():
        with open_store(home.root) as db:
            if run := _run_of(db, name, set(map(_key, items))):
                return _rescore(db, run, gone, home)
    return _skipped(
        "These items have no finished run here to score again.",
        "After `ownbench run`, scan again to see the scores without them.",
    )


def _key(item: Item) -> Key:
    """Ids may be row numbers, which name other items in another version of the file."""
    return item.text_fingerprint, frozenset(item.choices)


def _run_of(db: Database, name: str, scanned: set[Key]) -> StoredRun | None:
    """The run that `compare` shows, unless it is on a half that was not scanned."""
    finished = runs.finished(db, name)
    for run in [deciding_run(db, name, finished[0]), *finished] if finished else []:
        own = benchmarks.load(db, run.benchmark).items
        if not run.spec.get("members") and not scanned.isdisjoint(map(_key, own)):
            return run
    return None


def _rescore(db: Database, run: StoredRun, gone: set[Key], home: Project) -> Rescoring:
    if run.spec.get("stopping"):
        return _skipped(
            f"Run {run.id} stopped early by a rule that saw the found items.",
            "Run it without --until-decided, which reuses the stored answers, and scan again.",
        )
    outcomes, _ = load_run(db, run, [with_current_terms(c, home) for c in run.candidates])
    removed = np.array([_key(item) in gone for item in outcomes.items])
    if not removed.any():
        evidence = f"Run {run.id} used none of the items that were found."
        return Rescoring([], [Finding(check=_CHECK, status="clear", evidence=evidence)])
    pairs = list(rescored(outcomes, removed))
    rows = [replace(row, run=run.id, scale=outcomes.scale) for row, _ in pairs]
    return Rescoring(
        list(map(_as_judged, rows)) if run.judges else rows,
        [*(finding for _, finding in pairs), _decision(outcomes, removed, run, home)],
    )


def _as_judged(row: Rescored) -> Rescored:
    """People's grades were drawn from all the items, so they correct neither part."""
    figures = {name: getattr(row, name) for name in ("before", "after", "change", "matched", "gap")}
    marked = {n: replace(e, method=f"{e.method}; judge: uncalibrated") for n, e in figures.items()}
    return replace(row, **marked)


def _decision(outcomes: Outcomes, removed: Mask, run: StoredRun, home: Project) -> Finding:
    if removed.all():
        evidence = f"Every item of run {run.id} was found, so nothing is left to decide on."
        step = "Decide on fresh items."
        return Finding(
            check=_CHECK, status="flagged", strength="strong", evidence=evidence, next=step
        )
    rules = home.rules(run.spec["decision"])
    before, after = (
        compare_outcomes(each, rules, "").decision
        for each in (outcomes, without(outcomes, removed))
    )
    judged = " by the judge's uncalibrated scores" * bool(run.judges)
    opening = f"In run {run.id}{judged}, {_said(before)}"
    fewer = f"without the {count(int(removed.sum()), 'item')} found"
    if (before.status, before.choice) == (after.status, after.choice):
        return Finding(check=_CHECK, status="clear", evidence=f"{opening}, also {fewer}.")
    return Finding(
        check=_CHECK,
        status="flagged",
        strength="strong" if before.choice != after.choice else "moderate",
        evidence=f"{opening}; {fewer}, {_said(after)}.",
        next="Go by the decision without them.",
    )


def _said(decision: Decision) -> str:
    return _STATUS[decision.status].format(decision.choice)


def _skipped(evidence: str, step: str) -> Rescoring:
    return Rescoring([], [Finding(check=_CHECK, status="skipped", evidence=evidence, next=step)])
