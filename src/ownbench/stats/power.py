"""How many items it takes to settle a comparison."""

import math

import scipy
from numpy.typing import ArrayLike

from ownbench.stats.census import Census
from ownbench.stats.paired import differences
from ownbench.stats.sample import Bounds


def items_needed(
    a: ArrayLike,
    b: ArrayLike,
    *,
    margin: float = 0.0,
    comparisons: int = 1,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    census: Census | None = None,
    bounds: Bounds = (0.0, 1.0),
    level: float = 0.95,
    power: float = 0.8,
) -> int | None:
    """The items in all that would show a − b > −margin, if new items are like these.

    With no margin that is a win for `a`. None if the gap seen does not point that way, or if
    there is a single cluster to go by.
    """
    split = differences(a, b, weights, clusters, bounds, census)
    sample = split.rest
    if sample.units < 2 or (room := split.mean + margin) <= 1e-9:
        return None
    critical = float(scipy.special.ndtri(1 - (1 - level) / comparisons / 2))
    spread = split.variance * sample.n
    # Under the hypothesis to be ruled out, the rest has this gap and differs at least this much.
    span = bounds[1] - bounds[0]
    items_per_draw = split.factor * sample.n / sample.effective_n
    gap = min(abs(margin + split.exact) / split.share, span)
    least = split.share**2 * items_per_draw * gap * (span - gap)
    null_spread = max(spread if margin else spread + items_per_draw * room**2, least)
    luck = float(scipy.special.ndtri(power)) * math.sqrt(spread)
    root = (critical * math.sqrt(null_spread) + luck) / room
    # However steady the gaps, they must outweigh `critical`² total failures that were not seen.
    unseen = critical**2 * items_per_draw * split.share * (span - gap)
    root = max(root, (luck + math.sqrt(luck**2 + 4 * room * unseen)) / (2 * room))
    return split.certain + math.ceil(root**2)
