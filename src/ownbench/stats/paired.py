"""Two candidates compared item by item, on the items that both were measured on."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ownbench.core.estimate import Estimate
from ownbench.stats.intervals import bounded_mean
from ownbench.stats.sample import ROUNDING, Bounds, Sample, check_bounds, per_item
from ownbench.stats.sign_flip import sign_flip


def differences(
    a: ArrayLike,
    b: ArrayLike,
    weights: ArrayLike | None,
    clusters: ArrayLike | None,
    bounds: Bounds | None = None,
) -> Sample:
    first, second = per_item(a), per_item(b)
    if first.shape != second.shape:
        raise ValueError("paired scores must cover the same items in the same order")
    if bounds is not None:
        check_bounds(first, bounds)
        check_bounds(second, bounds)
    gaps = first - second
    gaps[np.abs(gaps) <= ROUNDING * np.abs(first)] = 0.0
    return Sample.of(gaps, weights, clusters)


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value, from the counts of items that only one side got right."""
    if only_a < 0 or only_b < 0:
        raise ValueError("counts must not be negative")
    if only_a == only_b:
        return 1.0
    return min(1.0, 2 * float(scipy.special.bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def paired_test(
    a: ArrayLike,
    b: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
) -> float:
    """The two-sided p-value for 'a and b are equally good'.

    This is the sign-flip test on each cluster's weighted difference, which on plain right/wrong
    scores is exactly McNemar's test.
    """
    sample = differences(a, b, weights, clusters)
    totals = sample.by_cluster(sample.shares * sample.values)
    gross = sample.by_cluster(sample.shares * np.abs(sample.values))
    totals = totals[np.abs(totals) > ROUNDING * gross]
    if len(totals) == 0 or np.ptp(np.abs(totals)) == 0:
        return mcnemar(int((totals > 0).sum()), int((totals < 0).sum()))
    return sign_flip(totals)


def difference(
    a: ArrayLike,
    b: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    bounds: Bounds = (0.0, 1.0),
    level: float = 0.95,
) -> Estimate:
    """The mean of a − b."""
    sample = differences(a, b, weights, clusters, bounds)
    if sample.n == 0:
        return Estimate.undefined("no item was measured for both")
    span = bounds[1] - bounds[0]
    # Like the test, the interval takes the sizes of the gaps seen as typical, unless there are
    # too few of them to tell.
    sizes = np.abs(sample.values)
    reach = max(float(sizes.max()), span / (1 + int(np.count_nonzero(sizes))))
    return _mean_gap(sample, span if sample.units < 2 else reach, span, level)


def loss_bound(
    choice: ArrayLike,
    rival: ArrayLike,
    *,
    rivals: int = 1,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    bounds: Bounds = (0.0, 1.0),
    level: float = 0.95,
) -> float:
    """The most by which `choice` could be worse than `rival`, one of `rivals` in all.

    The largest of these bounds covers the loss against the truly best candidate, however the
    choice was made. It allows for rare total failures that the items happened not to show.
    """
    sample = differences(rival, choice, weights, clusters, bounds)
    span = bounds[1] - bounds[0]
    if sample.n == 0:
        return span
    high = _mean_gap(sample, span, span, 1 - (1 - level) / rivals).high
    return span if high is None else high


def _mean_gap(sample: Sample, reach: float, span: float, level: float) -> Estimate:
    sizes = np.abs(sample.values)
    binary = bool(((sizes == 0) | (sizes == span)).all())
    return bounded_mean(sample, (-reach, reach), level, "tango" if binary else None)
