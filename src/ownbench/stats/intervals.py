"""Intervals for one candidate's mean and quantiles."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from ownbench.core.estimate import Estimate
from ownbench.stats.census import Census, Split
from ownbench.stats.sample import ROUNDING, Bounds, Sample, check_bounds, critical_value, per_item
from ownbench.stats.score_interval import wilson_lower

_ONE_UNIT = "one independent item cannot show how much items vary"


def mean(
    values: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    census: Census | None = None,
    bounds: Bounds | None = (0.0, 1.0),
    level: float = 0.95,
) -> Estimate:
    """The mean score. `bounds` is the scale; pass None for open-ended values such as cost."""
    scores = per_item(values)
    split = Split.of(scores, weights, clusters, census)
    if split.n == 0:
        return Estimate.undefined("no item was measured")
    if bounds is None:
        return _student(split, level)
    check_bounds(split.rest.values if census is None else scores, bounds)
    binary = bool(np.isin(split.rest.values, bounds).all())
    return bounded_mean(split, bounds, level, "wilson" if binary else None)


def bounded_mean(split: Split, bounds: Bounds, level: float, classic: str | None) -> Estimate:
    """`classic` names the textbook interval that the score interval equals on these values."""
    known_spread = classic is not None and split.rest.simple
    critical = critical_value(level, split.freedom(known_spread=known_spread))
    low, high = split.interval(bounds, critical, known_spread=known_spread)
    lone = split.rest.units == 1 and not known_spread and not split.certain
    value = min(max(split.mean, low), high)
    method = split.describe(classic or "score")
    return Estimate(value, low, high, split.n, method, _ONE_UNIT if lone else None)


def _student(split: Split, level: float) -> Estimate:
    method = split.describe("t")
    if split.share and split.rest.units < 2:
        return Estimate(split.mean, None, None, split.n, method, _ONE_UNIT)
    half = critical_value(level, split.freedom(known_spread=False)) * math.sqrt(split.variance)
    return Estimate(split.mean, split.mean - half, split.mean + half, split.n, method)


def quantile(
    values: ArrayLike,
    q: float,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    level: float = 0.95,
) -> Estimate:
    """The smallest value that a share `q` of the values do not exceed, with Woodruff's interval.

    An end of the interval is None where there are too few values to bound it.
    """
    if not 0 < q < 1:
        raise ValueError("q must lie between 0 and 1")
    if np.ndim(values) != 1:
        raise ValueError("values must be a flat list; give repeats of an item one cluster")
    sample = Sample.of(per_item(values), weights, clusters)
    if sample.n == 0:
        return Estimate.undefined("no item was measured")
    order = np.argsort(sample.values)
    ordered, below = sample.values[order], np.cumsum(sample.shares[order])

    def at(share: float) -> float:
        return float(ordered[min(int(np.searchsorted(below, share - ROUNDING)), sample.n - 1)])

    value = at(q)
    under = replace(sample, values=(sample.values <= value).astype(np.float64))
    n = under.effective_n
    k = sample.critical(level, known_spread=sample.simple) ** 2 / n
    # Half an item on each side, because order statistics move in whole steps.
    half = math.sqrt(k * q * (1 - q)) + 0.5 / n
    tail = (1 - level) / 2
    low = at(min(q - half, wilson_lower(q, 1.0, k))) if (1 - q) ** n <= tail else None
    high = at(q + half) if q**n <= tail else None
    reason = "too few values to bound it" if low is None or high is None else None
    return Estimate(value, low, high, sample.n, sample.describe("order statistics"), reason)


def proportion(share: float, n: int, level: float = 0.95) -> Estimate:
    """Wilson's interval from a share and its count."""
    k = NormalDist().inv_cdf((1 + level) / 2) ** 2 / n
    low, high = wilson_lower(share, 1.0, k), 1 - wilson_lower(1 - share, 1.0, k)
    return Estimate(share, low, high, n, "wilson")


def unpaired_difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b on separate items, from their own intervals (Newcombe's method)."""
    if a.value is None or b.value is None:
        return Estimate.undefined("one side was not measured")
    gap, n = a.value - b.value, a.n + b.n
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Estimate(gap, None, None, n, "newcombe", "one side has no interval")
    below = math.hypot(a.value - a.low, b.high - b.value)
    above = math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(gap, gap - below, gap + above, n, "newcombe")
