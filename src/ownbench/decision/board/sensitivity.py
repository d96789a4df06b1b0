"""How the order changes under choices that were as reasonable as the ones made."""

from collections.abc import Iterator

import numpy as np

from ownbench.core.score_table import Floats
from ownbench.decision.board.results import METHODS, TOP, Variant
from ownbench.decision.board.standing import Standing, totals
from ownbench.stats import aggregate


def _alternatives(standing: Standing) -> Iterator[tuple[str, Floats]]:
    grid, weights = standing.grid, standing.weights
    for method, words in METHODS.items():
        if method != standing.method:
            yield words, totals(standing.block(grid.values(method)), weights, method)
    raw = standing.block(grid.raw)
    stretched = (raw - raw.min(0)) / np.where(np.ptp(raw, 0) > 0, np.ptp(raw, 0), 1)
    yield "min-max normalised mean", aggregate.weighted(stretched, weights)
    values = standing.block(grid.values(standing.method))
    values = aggregate.win_shares(values) if standing.method == "win-rate" else values
    if np.ptp(weights) > 0:
        yield "equal weights", aggregate.weighted(values, np.ones(len(weights)))
    for factor, change in ((0, "without {}"), (2, "twice the weight on {}")):
        for at, b in enumerate(standing.used):
            changed = weights.copy()
            changed[at] *= factor
            yield change.format(grid.names[b]), aggregate.weighted(values, changed)


def sensitivity(standing: Standing) -> tuple[list[Variant], list[tuple[int, int]]]:
    """Also each ranked candidate's best and worst place. The same candidates take part in all."""
    names = [standing.grid.table.candidates[row] for row in standing.rows]
    best = worst = own = standing.places
    variants = []
    for change, scores in (
        _alternatives(standing) if min(len(names), len(standing.used)) > 1 else ()
    ):
        places = aggregate.places(scores)
        best, worst = np.minimum(best, places), np.maximum(worst, places)
        top = np.argsort(places, kind="stable")[:TOP].tolist()
        leaders = [names[at] for at in top if places[at] == 1]
        moved = int((places != own)[:TOP].sum())
        variants.append(Variant(change, leaders, int(places[0]), moved, [names[at] for at in top]))
    return variants, list(zip(best.tolist(), worst.tolist(), strict=True))
