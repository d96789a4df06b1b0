"""Items from before a model's training cut-off against those from after it."""

from datetime import date

import numpy as np

from ownbench.auditing.probe.results import FEWEST, Trial, gap, percent
from ownbench.auditing.probe.scores import Scores, average, where
from ownbench.core.findings import Strength
from ownbench.core.text import count, listing
from ownbench.stats.leakage import Codes, group_gap, room
from ownbench.stats.sample import Floats

_MOST_STRATA = 10


def check(scores: Scores, name: str, cutoff: date | None) -> Trial:
    if cutoff is None or scores.days is None:
        step = "Give --cutoff DATE, or MODEL=DATE, and items with a column `date`."
        return Trial("cutoff", name, "No training cut-off is given.", step)
    own, design = scores.original[name], scores.design
    before = where(~np.isnan(scores.days), (scores.days < cutoff.toordinal()).astype(float))
    sides = [design.mean(where(before == side, own)) for side in (1, 0)]
    if min(side.n for side in sides) < FEWEST:
        said = f"It has {count(sides[0].n, 'item')} from before {cutoff} and {sides[1].n:,} since."
        return Trial("cutoff", name, said, f"Give at least {FEWEST} items on each side.")
    strata = _strata(scores.difficulty)
    estimate, p = group_gap(own, before, design, strata)
    if estimate.low is None:
        said = f"Items before and after {cutoff} cannot be compared: {estimate.reason}."
        return Trial("cutoff", name, said, "Give more items, of like difficulty on both sides.")
    said = (
        f"{percent(sides[0])} on {count(sides[0].n, 'item')} from before {cutoff} and "
        f"{percent(sides[1])} on {sides[1].n:,} since: {gap(estimate)}"
        f"{'' if strata is None else ' at equal difficulty'}."
    )
    step = f"Compare models on the items from {cutoff} on."
    ceiling: Strength = "weak" if strata is None else "moderate"
    if others := _covering(scores, name, before):
        theirs = average([scores.original[other] for other in others])
        estimate, in_points = group_gap(own - theirs, before, design, strata)
        factor = room(scores.level(own), scores.level(theirs))
        p = max(p, in_points, group_gap(own - factor * theirs, before, design, strata).p)
        who = listing(others) if len(others) < 3 else count(len(others), "other model")
        said += f" Beyond the drop of {who}: {gap(estimate)}."
        ceiling = "strong"
    else:
        said += " No other model shows whether the later items are just harder."
        step += " A --reference-model with an earlier cut-off would firm this up."
    levels = list(zip(("before", "after"), sides, strict=True))
    return Trial("cutoff", name, said, step, p, estimate, ceiling, levels=levels)


def _covering(scores: Scores, name: str, before: Floats) -> list[str]:
    """A model with scores on one side only would pass its own skill off as a drop."""
    sides = [(before == side) & ~np.isnan(scores.original[name]) for side in (0, 1)]
    return [
        other
        for other in scores.others(name)
        if all(np.isnan(scores.original[other][side]).mean() <= 0.1 for side in sides)
    ]


def _strata(difficulty: Floats | None) -> Codes | None:
    """Items of unknown difficulty form a stratum of their own."""
    if difficulty is None:
        return None
    known = difficulty[~np.isnan(difficulty)]
    edges = np.unique(known)
    if len(edges) > _MOST_STRATA:
        edges = np.quantile(known, np.linspace(0, 1, _MOST_STRATA, endpoint=False))
    return np.where(np.isnan(difficulty), 0, np.searchsorted(edges, difficulty, side="right"))
