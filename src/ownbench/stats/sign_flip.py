"""The sign-flip test, computed rather than simulated.

Random flips cannot resolve the tiny p-values that a correction over hundreds of pairs needs, and
their result depends on the order of the rows. The distribution is therefore convolved exactly, or
for large samples approximated at its saddlepoint.
"""

import math

import numpy as np
import scipy
from numpy.typing import NDArray

from ownbench.stats.sample import Floats

# Grids with many divisors, so that means of up to 12 repeats fall on them exactly.
_GRIDS = (55440, 2520, 120)
_MOST_WORK = 6_000_000


def sign_flip(differences: Floats) -> float:
    """The two-sided chance of a sum this far from 0 if each sign were a coin toss."""
    largest = np.abs(differences).max(initial=0.0)
    if largest == 0:
        return 1.0
    grids = [_on_grid(differences / largest, grid) for grid in _GRIDS]
    for steps in grids:
        if len(steps) * int(np.abs(steps).sum()) <= _MOST_WORK:
            # Rounding treats both signs alike, so the test on rounded values is still exact.
            return _convolved(steps)
    return _saddlepoint(grids[0])


def _on_grid(scaled: Floats, grid: int) -> NDArray[np.int64]:
    steps = np.rint(scaled * grid).astype(np.int64)
    steps = steps[steps != 0]
    reduced: NDArray[np.int64] = steps // np.gcd.reduce(steps)
    return reduced


def _convolved(steps: NDArray[np.int64]) -> float:
    rarer_side = int(min(steps[steps > 0].sum(), -steps[steps < 0].sum()))
    chances = np.zeros(rarer_side + 1)
    chances[0] = 1.0
    for size in np.abs(steps).tolist():
        if size <= rarer_side:
            chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _saddlepoint(steps: NDArray[np.int64]) -> float:
    """Lugannani and Rice's tail formula, with a continuity correction of one step."""
    sizes = np.abs(steps).astype(np.float64)
    deviation = math.sqrt(float((sizes**2).sum()))
    sizes /= deviation
    total = (abs(int(steps.sum())) - 1) / deviation
    if total < 0.05:
        return min(1.0, 2 * float(scipy.special.ndtr(-total)))

    def slope(t: float) -> float:
        return float((sizes * np.tanh(t * sizes)).sum()) - total

    upper = total
    while slope(upper) < 0:
        upper *= 2
    t = scipy.optimize.brentq(slope, 0.0, upper)
    cumulant = float((np.logaddexp(t * sizes, -t * sizes) - math.log(2)).sum())
    curvature = float((sizes**2 * (1 - np.tanh(t * sizes) ** 2)).sum())
    w = math.sqrt(2 * (t * total - cumulant))
    u = deviation * math.sinh(t / deviation) * math.sqrt(curvature)
    return min(1.0, 2 * float(scipy.special.ndtr(-(w + math.log(u / w) / w))))
