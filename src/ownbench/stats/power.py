"""How many items it takes to settle a comparison."""

import math

import scipy
from numpy.typing import ArrayLike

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
    bounds: Bounds = (0.0, 1.0),
    level: float = 0.95,
    power: float = 0.8,
) -> int | None:
    """The items in all that would show a − b > −margin, if new items are like these.

    With no margin that is a win for `a`. None if the gap seen does not point that way, or if
    there is a single cluster to go by.
    """
    sample = differences(a, b, weights, clusters, bounds)
    if sample.units < 2 or (room := sample.mean + margin) <= 1e-9:
        return None
    critical = float(scipy.special.ndtri(1 - (1 - level) / comparisons / 2))
    spread = sample.variance * sample.n
    # Under the hypothesis to be ruled out, scores differ at least this much.
    span = bounds[1] - bounds[0]
    items_per_draw = sample.n / sample.effective_n
    least = items_per_draw * (margin * (span - margin) if margin else room**2)
    null_spread = max(spread if margin else spread + least, least)
    root = critical * math.sqrt(null_spread) + float(scipy.special.ndtri(power)) * math.sqrt(spread)
    return math.ceil((root / room) ** 2)
