"""The score interval for the mean of bounded values.

A mean is in the interval if the data lie within the critical number of standard errors of it,
where the error is that of the likeliest distribution *with that mean*. The distribution may put
mass on the ends of the scale even if no value was seen there, so skewed or equal values never get
a narrow interval. On 0/1 values this is Wilson's interval; on differences of them, Tango's.
"""

import math

import numpy as np
import scipy

from ownbench.stats.sample import Bounds, Floats, Sample

_FULL_TILT = 1 - 1e-12


def score_interval(
    sample: Sample, bounds: Bounds, critical: float, effective_n: float | None = None
) -> Bounds:
    low, high = bounds
    span = high - low
    values, index = np.unique(sample.values, return_inverse=True)
    shares = np.bincount(index, sample.shares).astype(np.float64)
    scaled = np.clip((values - low) / span, 0, 1)
    k = critical**2 / (effective_n or sample.effective_n)
    return (
        min(low + span * _lower_end(scaled, shares, k), sample.mean),
        max(high - span * _lower_end(1 - scaled, shares, k), sample.mean),
    )


def _lower_end(values: Floats, shares: Floats, k: float) -> float:
    """The lowest m with (mean − m)² ≤ k · variance(m), for values from 0 to 1."""
    mean = float((shares * values).sum())
    if mean <= 0:
        return 0.0
    positive = values[values > 0]
    if len(positive) == 1:
        return wilson_lower(mean, float(positive[0]), k)

    def moments(tilt: float) -> tuple[float, float]:
        # Maximum likelihood under a lower mean reweights each value by 1 / (value + constant).
        tilted = shares / (tilt * values + (1 - tilt))
        tilted *= values / tilted.sum()
        return float(tilted.sum()), float((tilted * values).sum())

    def excess(tilt: float) -> float:
        first, second = moments(tilt)
        return (mean - first) ** 2 - k * (second - first**2)

    if excess(0.0) < 0 < excess(_FULL_TILT):
        return moments(scipy.optimize.brentq(excess, 0.0, _FULL_TILT, xtol=1e-14))[0]
    # Reweighting what was seen is not enough: the rest of the mass goes to an unseen 0.
    first, second = moments(_FULL_TILT)
    return wilson_lower(mean, second / first, k)


def wilson_lower(mean: float, top: float, k: float) -> float:
    """The lower root of (mean − m)² = k · m · (top − m)."""
    spread = math.sqrt(max(k * mean * (top - mean), 0.0) + (k * top / 2) ** 2)
    return max((mean + k * top / 2 - spread) / (1 + k), 0.0)
