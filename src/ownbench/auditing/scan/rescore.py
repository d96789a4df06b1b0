"""Scores with and without the items that a scan found."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.auditing.scan.results import Rescored
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.findings import Finding
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count
from ownbench.stats.intervals import unpaired_difference

Mask = NDArray[np.bool_]
_ALPHA = 0.05
_COLUMNS = ("candidate", "repeat", "status", "score", "cost", "latency")


def without(outcomes: Outcomes, removed: Mask) -> Outcomes:
    rows = ~removed[outcomes.item]
    columns: dict[str, Any] = {name: getattr(outcomes, name)[rows] for name in _COLUMNS}
    return replace(
        outcomes,
        items=[item for item, gone in zip(outcomes.items, removed, strict=True) if not gone],
        item=(np.cumsum(~removed) - 1)[outcomes.item[rows]],
        answers=None,
        measures={},
        **columns,
    )


def rescored(outcomes: Outcomes, removed: Mask) -> Iterator[tuple[Rescored, Finding]]:
    weights, clusters = outcomes.weights(), outcomes.clusters()

    def mean(scores: NDArray[np.float64], kept: Mask, level: float = 1 - _ALPHA) -> Estimate:
        if not kept.any():
            return Estimate.undefined("every item of the run was found")
        return stats.mean(
            scores[kept],
            weights=None if weights is None else weights[kept],
            clusters=None if clusters is None else clusters[kept],
            bounds=outcomes.scale,
            level=level,
        )

    table = outcomes.per_item(outcomes.score)
    for candidate, scores in zip(outcomes.candidates, table, strict=True):
        after, matched = mean(scores, ~removed), mean(scores, removed)
        gap = unpaired_difference(matched, after)
        mass = ~np.isnan(scores) * (1.0 if weights is None else weights)
        row = Rescored(
            candidate.name,
            before=mean(scores, np.ones_like(removed)),
            after=after,
            change=_change(gap, float(mass[removed].sum() / (mass.sum() or 1))),
            removed=int(removed.sum()),
            matched=matched,
            gap=gap,
        )
        # Bonferroni's level, so that twenty clean candidates do not yield one suspect.
        level = 1 - _ALPHA / len(table)
        wide = unpaired_difference(mean(scores, removed, level), mean(scores, ~removed, level))
        yield row, _finding(row, gap, (wide.low or 0) > 0, outcomes.scale)


def _change(gap: Estimate, share: float) -> Estimate:
    """Leaving out a share of the weight moves the mean by that share of the gap, reversed."""
    if gap.value is None:
        return gap
    value, low, high = (
        None if x is None else 0.0 - share * x for x in (gap.value, gap.high, gap.low)
    )
    method = f"{gap.method}, times the share left out"
    return replace(gap, value=value, low=low, high=high, method=method)


def _finding(row: Rescored, gap: Estimate, higher: bool, scale: figures.Scale) -> Finding:
    about: dict[str, Any] = {"check": "score_on_found_items", "candidate": row.candidate}
    if gap.value is None or row.matched.value is None or row.after.value is None:
        evidence = "It has no measured items on one side to compare."
        return Finding(**about, status="skipped", evidence=evidence)
    evidence = (
        f"It scores {figures.score(row.matched.value, scale)} on {count(row.matched.n, 'item')} "
        f"found in the corpus and {figures.score(row.after.value, scale)} on the other "
        f"{row.after.n:,}"
    )
    if not higher:
        evidence += ", which does not show an advantage."
        return Finding(**about, status="clear", evidence=evidence, estimate=gap)
    return Finding(
        **about,
        status="flagged",
        strength="moderate",
        evidence=f"{evidence}, more than chance explains. The found items may also be easier.",
        next="Go by the score without them; `ownbench probe` tests the model itself.",
        estimate=gap,
    )
