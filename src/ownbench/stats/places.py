"""Whether one place is picked more or less often than its due."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ownbench.stats.sample import ROUNDING, Floats, Sample


def place_test(
    picked: Floats, due: Floats, *, weights: ArrayLike | None, clusters: ArrayLike | None
) -> float:
    """The two-sided p-value that each item's share of picks has the mean `due`.

    The variance is taken about the due and not about the mean seen, so that a place that is never
    picked in a few items is no surprise. With one pick an item it is at least the binomial one.
    """
    sample = Sample.of(picked - due, weights, clusters)
    if sample.units < 2 or abs(sample.mean) <= ROUNDING:
        return 1.0
    fair = Sample.of(np.where(np.isnan(picked), np.nan, due), weights, clusters)
    # Several picks of one item vary less than a single one, which is the worst case.
    seen = float((sample.by_cluster(sample.shares * sample.values) ** 2).sum())
    single = float((fair.shares**2 * fair.values * (1 - fair.values)).sum())
    several = bool(((picked > 0) & (picked < 1)).any())
    variance = seen if several else max(seen, single)
    step = 0.0 if several else float(sample.shares.min()) / 2
    z = max(abs(sample.mean) - step, 0.0) / math.sqrt(variance)
    tail = float(scipy.special.stdtr(max(sample.effective_units - 1, 1), -z))
    return min(1.0, 2 * min(tail, _chernoff(sample, fair.mean)))


def _chernoff(sample: Sample, due: float) -> float:
    """A bound that holds for any shares, and tells where a few items all go to one place."""
    seen = min(max(due + sample.mean, 0.0), 1.0)
    surprise = float(scipy.special.rel_entr([seen, 1 - seen], [due, 1 - due]).sum())
    return math.exp(-surprise / float(sample.cluster_shares.max()))
