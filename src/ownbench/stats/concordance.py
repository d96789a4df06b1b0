"""How far two orders of the same candidates agree."""

import math

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.stats.aggregate import critical, places
from ownbench.stats.sample import Floats


def spearman(a: Floats, b: Floats) -> Estimate:
    """With Bonett and Wright's interval, which takes the candidates as a sample of their kind."""
    n = len(a)
    if n < 3:
        return Estimate.undefined("it takes at least three shared models", n)
    if np.ptp(a) == 0 or np.ptp(b) == 0:
        return Estimate.undefined("on one side every model has the same score", n)
    first, second = (places(-own) - places(own) for own in (a, b))
    rho = round(float(np.corrcoef(first, second)[0, 1]), 12)
    if n == 3:
        return Estimate(rho, -1.0, 1.0, n, "spearman", "three models cannot bound it")
    # A perfect order would give an interval of no width, so it counts as half a swap short.
    most = 1 - 6 / (n * (n**2 - 1))
    held = min(max(rho, -most), most)
    half = critical() * math.sqrt((1 + held**2 / 2) / (n - 3))
    low, high = (math.tanh(math.atanh(held) + side * half) for side in (-1, 1))
    return Estimate(rho, min(low, rho), max(high, rho), n, "spearman")
