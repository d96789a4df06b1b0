"""Intervals for figures that are not means, such as F1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ownbench.core.estimate import Estimate
from ownbench.stats.intervals import proportion
from ownbench.stats.sample import Floats

_DRAWS = 2000


def from_totals(
    counts: Floats, clusters: NDArray[np.intp], figure: Callable[[Floats], float], n: int
) -> Estimate:
    """`figure`, from 0 to 1, of the column totals of `counts`, by resampling whole clusters."""
    _, codes = np.unique(clusters, return_inverse=True)
    units = np.zeros((codes.max() + 1, counts.shape[1]))
    np.add.at(units, codes, counts)
    value, size, random = figure(units.sum(axis=0)), len(units), np.random.default_rng(0)
    draws = [
        figure(np.bincount(random.integers(size, size=size), minlength=size).dot(units))
        for _ in range(_DRAWS)
    ]
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    if low == high:
        # With no errors, or nothing else, every resample is the same.
        floor = proportion(value, size)
        return Estimate(value, floor.low, floor.high, n, floor.method)
    return Estimate(value, low, high, n, "bootstrap")
