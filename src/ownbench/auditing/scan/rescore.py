"""Scores with and without the items that a scan found."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.auditing.scan.results import Rescored
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.findings import Finding
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count
from ownbench.stats.intervals import unpaired_difference

Mask = NDArray[np.bool_]
_ALPHA = 0.05
Scoring = Callable[[int, Mask, float], Estimate]
"""Gives a candidate's score on some of the items, with an interval at the given level."""


def rescored(
    outcomes: Outcomes, removed: Mask, score: Scoring
) -> Iterator[tuple[Rescored, Finding]]:
    """Set each candidate's score on the items that were found against that on the others."""
    weights, size = outcomes.weights(), len(outcomes.candidates)
    # Bonferroni's level, so that twenty clean candidates do not yield one suspect.
    usual, strict = 1 - _ALPHA, 1 - _ALPHA / size
    table = outcomes.per_item(outcomes.score)
    for index, candidate in enumerate(outcomes.candidates):
        after, matched = score(index, ~removed, usual), score(index, removed, usual)
        gap = unpaired_difference(matched, after)
        mass = ~np.isnan(table[index]) * (1.0 if weights is None else weights)
        if outcomes.pooled:
            mass *= outcomes.pooled.sizes
        row = Rescored(
            candidate.name,
            before=score(index, np.ones_like(removed), usual),
            after=after,
            change=_change(gap, float(mass[removed].sum() / (mass.sum() or 1))),
            removed=int(removed.sum()),
            matched=matched,
            gap=gap,
        )
        wide = unpaired_difference(score(index, removed, strict), score(index, ~removed, strict))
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
        cause = row.after.reason if row.after.value is None else row.matched.reason
        evidence = f"The found items cannot be compared with the others: {cause}."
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
