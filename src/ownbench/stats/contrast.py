"""Whether one group of items scores lower than another."""

import math

import numpy as np
import scipy
from numpy.typing import NDArray

from ownbench.stats.sample import ROUNDING, Floats, Sample

Mask = NDArray[np.bool_]

# Graded scores vary less than right and wrong do, but their rare low values are not seen coming.
_MOST_CREDIT = 4.0


class Contrasts:
    """Tests among one set of scores from 0 to 1, in which NaN is unmeasured.

    Each is Fisher's exact test on effective counts. Normal approximations fail just where they
    are needed: on small groups, near the ceiling, far out in the tail.
    """

    def __init__(
        self, values: Floats, weights: Floats | None, clusters: NDArray[np.intp] | None
    ) -> None:
        self._values, self._weights, self._clusters = values, weights, clusters
        whole = Sample.of(values, None, clusters)
        spread = float(whole.values.var()) if whole.n else 0.0
        self._credit, self._alike = 1.0, 0.0
        if spread > ROUNDING:
            self._credit = min(max(whole.mean * (1 - whole.mean) / spread, 1.0), _MOST_CREDIT)
            self._alike = _within_clusters(whole, spread)

    def lower(self, group: Mask, other: Mask) -> float | None:
        """The one-sided p-value for 'the group is no worse'. None if either side is empty."""
        a, b = self._sample(group), self._sample(other)
        if not a.n or not b.n:
            return None
        if a.mean >= b.mean:
            return 1.0
        n, rest = self._size(a), self._size(b)
        # Fractions of a failure are rounded in favour of 'no worse'.
        failed = math.floor(n * (1 - a.mean) + 1e-9)
        others = math.ceil(rest * (1 - b.mean) - 1e-9)
        return float(scipy.stats.hypergeom.sf(failed - 1, n + rest, failed + others, n))

    def _sample(self, mask: Mask) -> Sample:
        weights = None if self._weights is None else self._weights[mask]
        clusters = None if self._clusters is None else self._clusters[mask]
        return Sample.of(self._values[mask], weights, clusters)

    def _size(self, sample: Sample) -> int:
        """A small group's own spread may be low by luck, so the whole set's clustering caps it."""
        alone, together = float((sample.shares**2).sum()), 1 / sample.effective_units
        size = 1 / ((1 - self._alike) * alone + self._alike * together)
        if sample.units > 1 and np.ptp(sample.values) > ROUNDING:
            size = min(size, sample.effective_n)
        return max(round(size * self._credit), 1)


def _within_clusters(sample: Sample, spread: float) -> float:
    """The correlation between two items of one cluster."""
    if sample.clusters is None:
        return 0.0
    residuals, sizes = sample.values - sample.mean, np.bincount(sample.clusters)
    products = (sample.by_cluster(residuals) ** 2).sum() - (residuals**2).sum()
    return float(np.clip(products / (sizes * (sizes - 1)).sum() / spread, 0, 1))


def more_than_chance(hits: int, chances: Floats) -> float:
    """The chance of so many hits. A binomial with the mean chance bounds it (Hoeffding, 1956)."""
    if not hits:
        return 1.0
    return float(scipy.stats.binom.sf(hits - 1, len(chances), min(float(chances.mean()), 1.0)))
