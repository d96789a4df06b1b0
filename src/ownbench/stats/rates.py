"""A rate that is a ratio of totals, such as errors per word. It may pass 1."""

import math
from dataclasses import replace

import numpy as np
import scipy

from ownbench.core.estimate import Estimate
from ownbench.stats.sample import Bounds, Floats, critical_value


def linearised(errors: Floats, sizes: Floats, weights: Floats | None) -> Floats:
    """Return values whose mean is the pooled rate, and whose mean has that rate's variance.

    They are NaN where the errors are, and everywhere if the measured items have no length.
    """
    known = ~np.isnan(errors)
    shares = np.where(known, 1.0 if weights is None else weights, 0.0)
    if not (length := float(shares @ sizes)):
        return np.full(len(errors), np.nan)
    rate = float(shares @ np.nan_to_num(errors)) / length
    return np.asarray(rate + (errors - rate * sizes) * shares.sum() / length)


def rate_interval(student: Estimate, level: float) -> Estimate:
    """Reshape Student's interval of a rate into a gamma interval (Fay and Feuer, 1997).

    Errors are counts with a long tail, so the interval reaches further up than down. Its upper
    end allows for one more item that is wholly wrong, and so a rate of 0 has a width too.
    """
    if student.value is None or student.low is None or student.high is None:
        return student
    rate, unseen, tail = max(student.value, 0.0), 1 / student.n, (1 - level) / 2
    variance = ((student.high - student.low) / 2 / critical_value(level, math.inf)) ** 2

    def quantile(mean: float, spread: float, share: float) -> float:
        if not (mean and spread):
            return mean
        return float(scipy.special.gammaincinv(mean**2 / spread, share)) * spread / mean

    low = min(quantile(rate, variance, tail), rate)
    high = quantile(rate + unseen, variance + unseen**2, 1 - tail)
    method = ", ".join(["pooled", "gamma", *student.method.split(", ")[1:]])
    return replace(student, value=rate, low=low, high=high, method=method)


def complement(rate: Estimate) -> Estimate:
    """Return 1 − the rate, with its interval."""
    value, low, high = (None if x is None else 1 - x for x in (rate.value, rate.high, rate.low))
    return replace(rate, value=value, low=low, high=high)


def as_pair(gaps: Floats) -> tuple[Floats, Floats, Bounds]:
    """Turn unbounded gaps into two bounded scores that differ by them, for the paired methods.

    The bounds allow for an unseen gap as large as the largest seen, and at least for an average
    item that one side gets wholly wrong.
    """
    reach = float(np.nanmax(np.abs(gaps), initial=1.0))
    return (reach + gaps) / 2, (reach - gaps) / 2, (0.0, reach)
