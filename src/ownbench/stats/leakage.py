"""One-sided tests for signs that items were seen in training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ownbench.core.estimate import Estimate
from ownbench.stats.intervals import mean
from ownbench.stats.paired import paired_test
from ownbench.stats.sample import ROUNDING, Floats, Sample

Codes = NDArray[np.intp]


class Design(NamedTuple):
    weights: Floats | None = None
    clusters: Codes | None = None

    def mean(self, values: Floats, bounds: tuple[float, float] | None = (0.0, 1.0)) -> Estimate:
        return mean(values, weights=self.weights, clusters=self.clusters, bounds=bounds)


class Tested(NamedTuple):
    """`p` is for 'the true value is no more than 0'."""

    estimate: Estimate
    p: float


def above_zero(gaps: Floats, design: Design, reach: float | None = None) -> Tested:
    """The sign-flip test on paired gaps. `reach` is the largest size that a gap could have."""
    gaps = np.where(np.abs(gaps) <= ROUNDING, 0.0, gaps)
    estimate = design.mean(gaps, (-reach, reach) if reach else None)
    if estimate.value is None or estimate.value <= 0:
        return Tested(estimate, 1.0)
    zeros = np.zeros(len(gaps))
    both_sides = paired_test(gaps, zeros, weights=design.weights, clusters=design.clusters)
    return Tested(estimate, both_sides / 2)


def above_rate(hits: Floats, rate: float, design: Design) -> Tested:
    """The binomial test, on as many items as the design is worth."""
    sample = Sample.of(hits, design.weights, design.clusters)
    if not sample.n or sample.mean <= rate:
        return Tested(design.mean(hits), 1.0)
    n = sample.effective_n
    p = scipy.special.betainc(sample.mean * n, n - sample.mean * n + 1, rate)
    return Tested(design.mean(hits), float(p))


def first_is_highest(rows: Sequence[Sequence[float]]) -> Tested:
    """Whether the first value of each row outranks the rest, which are its shuffles.

    If the values of a row are exchangeable, the first one's rank is uniform, so the sum of the
    ranks has an exact distribution. The estimate is the share of shuffles that it beats.
    """
    chances, total, shares = np.ones(1), 0, []
    for row in rows:
        ranks = np.rint(2 * scipy.stats.rankdata(row) - 2).astype(np.intp)
        chances = np.convolve(chances, np.bincount(ranks) / len(row))
        total += int(ranks[0])
        shares.append(ranks[0] / (2 * len(row) - 2))
    return Tested(mean(shares), min(1.0, float(chances[total:].sum())))


def group_gap(
    values: Floats, group: Floats, design: Design, strata: Codes | None = None, margin: float = 0.0
) -> Tested:
    """The mean where `group` is 1 less the mean where it is 0, within strata, against `margin`.

    This is weighted least squares. Its variance is the larger of the cluster-robust one and the
    pooled one, since a small group that happens to score all alike would seem to be certain.
    """
    keep = ~np.isnan(values) & ~np.isnan(group)
    weights = np.ones(len(values)) if design.weights is None else design.weights
    keep &= weights > 0
    y, x, w = values[keep], group[keep], weights[keep]
    level = np.unique(np.zeros(len(y)) if strata is None else strata[keep], return_inverse=True)[1]

    def centred(column: Floats) -> Floats:
        return column - (np.bincount(level, w * column) / np.bincount(level, w))[level]

    if not len(y) or (spread := float((w * centred(x) ** 2).sum())) <= ROUNDING * w.sum():
        return Tested(Estimate.undefined("no like items stand in both groups", len(y)), 1.0)
    x, y = centred(x), centred(y)
    pull = w * x / spread
    gap = float(pull @ y)
    residuals = y - gap * x
    units = np.arange(len(y)) if design.clusters is None else design.clusters[keep]
    leverage = np.bincount(units, pull * x)
    robust = (np.bincount(units, pull * residuals) ** 2 / np.maximum(1 - leverage, 0.01) ** 2).sum()
    pooled = (pull**2).sum() * (residuals**2).sum() / max(len(y) - level.max() - 2, 1)
    sizes = np.bincount(units, pull**2)
    freedom = float(sizes.sum() ** 2 / (sizes**2).sum()) - 1
    if freedom < 2:
        why = "too few independent items"
        return Tested(Estimate(gap, None, None, len(y), "least squares", why), 1.0)
    # With no scatter at all, the data still cannot resolve less than a single item's pull.
    error = max(float(np.sqrt(max(robust, pooled))), float(np.abs(pull).max()) / 4)
    half = float(scipy.special.stdtrit(freedom, 0.975)) * error
    method = "least squares" + ", clustered" * (design.clusters is not None)
    p = float(scipy.special.stdtr(freedom, (margin - gap) / error))
    return Tested(Estimate(gap, gap - half, gap + half, len(y), method), p)


def room(own: float, other: float) -> float:
    """How many times as many points a model at `own` loses as one at `other`, on harder items.

    Scores near 0 or 1 have little room to move. This is the ratio of the logistic curve's slopes.
    """
    own, other = np.clip([own, other], 0.05, 0.95)
    return float(own * (1 - own) / (other * (1 - other)))
