"""Measured values with their sampling design: how much information they really hold."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Bounds = tuple[float, float]

# Fewer independent items than this are too few to go by.
THIN = 30
# Averages of repeats that are equal on paper can differ in their last bits.
ROUNDING = 1e-12
_FULL_TILT = 1 - 1e-12


def per_item(values: ArrayLike) -> Floats:
    """Return one value per item. Repeats are averaged first, so that n counts items."""
    array = np.asarray(values, dtype=np.float64)
    if np.isinf(array).any():
        raise ValueError("values must be finite; use NaN for what was not measured")
    if array.ndim == 1:
        return array
    if array.ndim != 2:
        raise ValueError("values must be one per item, or an items × repeats matrix")
    counts = (~np.isnan(array)).sum(axis=1)
    means: Floats = np.nansum(array, axis=1) / np.where(counts > 0, counts, np.nan)
    return means


def check_bounds(values: Floats, bounds: Bounds) -> None:
    low, high = bounds
    if not low < high:
        raise ValueError(f"bounds {bounds} must be (lowest, highest)")
    slack = ROUNDING * (high - low)
    if (values < low - slack).any() or (values > high + slack).any():
        raise ValueError(f"values lie outside the bounds {bounds}; pass the scale as `bounds`")


def normal_critical(alpha: float = 0.05) -> float:
    """Return how many standard errors a normal value exceeds, either way, with chance `alpha`."""
    # Importing scipy.special would add a third of a second to every plain run.
    return -NormalDist().inv_cdf(alpha / 2)


def critical_value(level: float, freedom: float) -> float:
    """Return Student's two-sided critical value, which is the normal one at infinite freedom."""
    if not 0 < level < 1:
        raise ValueError("level must lie between 0 and 1")
    if math.isinf(freedom):
        return normal_critical(1 - level)
    return float(scipy.special.stdtrit(freedom, (1 + level) / 2))


def aligned(column: ArrayLike, size: int, name: str) -> NDArray[np.generic]:
    array = np.asarray(column)
    if array.shape != (size,):
        raise ValueError(f"{name} must have one entry for each of the {size} items")
    return array


@dataclass(frozen=True, eq=False)
class Sample:
    """The measured items only. `shares` are weights that sum to 1."""

    values: Floats
    shares: Floats
    clusters: NDArray[np.intp] | None
    weighted: bool

    @classmethod
    def of(cls, values: Floats, weights: ArrayLike | None, clusters: ArrayLike | None) -> Self:
        keep = ~np.isnan(values)
        if weights is None:
            shares = np.ones(np.count_nonzero(keep))
        else:
            given = aligned(weights, len(values), "weights").astype(np.float64)
            if not (np.isfinite(given) & (given >= 0)).all():
                raise ValueError("weights must be finite and not negative")
            keep &= given > 0
            shares = given[keep]
        codes = None
        if clusters is not None:
            kept = aligned(clusters, len(values), "clusters")[keep]
            labels, codes = np.unique(kept, return_inverse=True)
            codes = codes if len(labels) < len(kept) else None
        weighted = weights is not None and len(shares) > 0 and bool(np.ptp(shares) > 0)
        return cls(values[keep], shares / (shares.sum() or 1.0), codes, weighted)

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def simple(self) -> bool:
        return not self.weighted and self.clusters is None

    @cached_property
    def mean(self) -> float:
        mean = (self.shares * self.values).sum() if self.weighted else self.values.mean()
        return float(np.clip(mean, self.values.min(), self.values.max()))

    def quantiles(self, *shares: float) -> list[float]:
        """Return, for each share, the smallest value that so much of the weight does not exceed."""
        order = np.argsort(self.values)
        places = np.searchsorted(np.cumsum(self.shares[order]), np.subtract(shares, ROUNDING))
        return [float(self.values[order[min(place, self.n - 1)]]) for place in places]

    def by_cluster(self, column: Floats) -> Floats:
        if self.clusters is None:
            return column
        return np.bincount(self.clusters, column).astype(np.float64)

    @cached_property
    def cluster_shares(self) -> Floats:
        return self.by_cluster(self.shares)

    @property
    def units(self) -> int:
        """The number of independent draws."""
        return len(self.cluster_shares)

    @cached_property
    def effective_units(self) -> float:
        """Kish's count: how many equal clusters would hold as much as these unequal ones."""
        return float(1 / (self.cluster_shares**2).sum())

    @cached_property
    def _residuals(self) -> Floats:
        return self.by_cluster(self.shares * (self.values - self.mean))

    @cached_property
    def variance(self) -> float:
        """The design's variance of the mean, corrected for leverage (CR2). Needs two units."""
        return float((self._residuals**2 / np.maximum(1 - self.cluster_shares, ROUNDING)).sum())

    @cached_property
    def effective_n(self) -> float:
        """How many independent, equally weighted items would be as informative."""
        if self.simple:
            return float(self.n)
        if np.ptp(self.values) <= ROUNDING:
            return self.effective_units
        squares = (self.values - self.mean) ** 2
        # A handful of failures cannot show whether failures come by the cluster, so the credit
        # for several items per cluster grows with the number of items that vary.
        varying = float(squares.sum() ** 2 / (squares**2).sum())
        ceiling = min(float(1 / (self.shares**2).sum()), self.effective_units * (1 + varying / 2))
        if self.variance == 0:
            return ceiling
        return min(ceiling, float((self.shares * squares).sum()) / self.variance)

    def critical(self, level: float, *, known_spread: bool = False) -> float:
        """Return the two-sided critical value: normal if the mean fixes the spread, else t."""
        return critical_value(level, math.inf if known_spread else self.freedom)

    @cached_property
    def freedom(self) -> float:
        """Clusters − 1, or Satterthwaite's lower count where a few clusters hold the variance."""
        freedom = self.effective_units - 1
        if self.clusters is not None and np.ptp(self.values) > ROUNDING and self.variance > 0:
            squares = self._residuals**2 / (self._residuals**2).sum()
            unevenness = float((squares**2).sum()) - 1 / self.units
            # The part of the variance that items would have anyway follows from the mean.
            clustering = 1 - self.units / self.n
            freedom = min(freedom, max(2 / max(unevenness * clustering**2, ROUNDING), 5.0))
        return max(freedom, 1.0)

    def describe(self, method: str) -> str:
        if self.weighted:
            method += ", weighted"
        return method if self.clusters is None else f"{method}, clustered"


# The score interval for the mean of bounded values.
#
# A mean is in the interval if the data lie within the critical number of standard errors of it,
# where the error is that of the likeliest distribution *with that mean*. The distribution may put
# mass on the ends of the scale even if no value was seen there, so skewed or equal values never get
# a narrow interval. On 0/1 values this is Wilson's interval; on differences of them, Tango's.


def score_interval(
    sample: Sample, bounds: Bounds, critical: float, effective_n: float | None = None
) -> Bounds:
    low, high = bounds
    span = high - low
    values = np.unique(sample.values)
    shares = np.bincount(np.searchsorted(values, sample.values), sample.shares).astype(np.float64)
    scaled = np.clip((values - low) / span, 0, 1)
    k = critical**2 / (effective_n or sample.effective_n)
    return (
        min(low + span * _lower_end(scaled, shares, k), sample.mean),
        max(high - span * _lower_end(1 - scaled, shares, k), sample.mean),
    )


def _lower_end(values: Floats, shares: Floats, k: float) -> float:
    """Return the lowest m with (mean − m)² ≤ k · variance(m), for values from 0 to 1."""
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
    """Return the lower root of (mean − m)² = k · m · (top − m)."""
    spread = math.sqrt(max(k * mean * (top - mean), 0.0) + (k * top / 2) ** 2)
    return max((mean + k * top / 2 - spread) / (1 + k), 0.0)
