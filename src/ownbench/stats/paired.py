"""Two candidates compared item by item, on the items that both were measured on."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ownbench.core.estimate import Estimate
from ownbench.stats.census import Census, Split
from ownbench.stats.intervals import bounded_mean
from ownbench.stats.sample import ROUNDING, Bounds, Floats, check_bounds, per_item

# Grids with many divisors, so that means of up to 12 repeats fall on them exactly.
_GRIDS = (55440, 2520, 120)
_MOST_WORK = 6_000_000

# Between these numbers of standard errors, a p-value falls from 1 to the least that a float holds.
_NEAREST, _FARTHEST = 0.01, 40.0


def differences(
    a: ArrayLike,
    b: ArrayLike,
    weights: ArrayLike | None,
    clusters: ArrayLike | None,
    bounds: Bounds | None = None,
    census: Census | None = None,
) -> Split:
    """Return each item's a − b, with the design."""
    first, second = per_item(a), per_item(b)
    if first.shape != second.shape:
        raise ValueError("paired scores must cover the same items in the same order")
    if bounds is not None:
        check_bounds(first, bounds)
        check_bounds(second, bounds)
    gaps = first - second
    # Gaps of exactly 0 are left alone: setting a scattered half of the items is slow.
    gaps[(np.abs(gaps) <= ROUNDING * np.abs(first)) & (gaps != 0)] = 0.0
    return Split.of(gaps, weights, clusters, census)


def mcnemar(only_a: int, only_b: int) -> float:
    """Return the exact two-sided p-value, from the counts of items that only one side got right."""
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
    census: Census | None = None,
    bounds: Bounds | None = (0.0, 1.0),
) -> float:
    """Return the two-sided p-value for 'a and b have the same mean'.

    On plain right/wrong scores this is exactly McNemar's test. Otherwise two tests must agree:
    the sign-flip test on each cluster's weighted difference, and the score test that `difference`
    inverts, which allows for total failures that the items happened not to show.

    `bounds` is the scale, and is stretched to hold the values. Pass None for open-ended values.
    """
    split = differences(a, b, weights, clusters, census=census)
    if split.n == 0 or split.mean == 0:
        return 1.0
    if bounds is None:
        return max(_flip_test(split), _student_test(split)) if split.certain else _flip_test(split)
    seen = np.concatenate([per_item(a), per_item(b), bounds])
    span = float(np.nanmax(seen) - np.nanmin(seen))
    if _is_mcnemar(split, span):
        return _flip_test(split)
    return max(_flip_test(split), _score_test(split, span))


def _flip_test(split: Split) -> float:
    """Test the rest by flipping signs. It has no say if the census itself favours the leader."""
    if split.exact * split.mean > 0:
        return 0.0
    sample = split.rest
    totals: Floats = sample.by_cluster(sample.shares * sample.values)
    gross = sample.by_cluster(sample.shares * np.abs(sample.values))
    totals = totals.compress(np.abs(totals) > ROUNDING * gross)
    if len(totals) == 0 or np.ptp(np.abs(totals)) == 0:
        return mcnemar(int((totals > 0).sum()), int((totals < 0).sum()))
    return _sign_flip(totals)


def _student_test(split: Split) -> float:
    if split.share and split.rest.units < 2:
        return 1.0
    if split.variance == 0:
        return 0.0
    freedom = split.freedom(known_spread=False)
    return 2 * float(scipy.special.stdtr(freedom, -abs(split.mean) / split.variance**0.5))


def _score_test(split: Split, span: float) -> float:
    """Return one minus the level at which the interval of the difference reaches 0."""
    known_spread = _is_binary(split, span) and split.rest.simple

    def clearance(critical: float) -> float:
        low, high = split.interval((-span, span), critical, known_spread=known_spread)
        return low if split.mean > 0 else -high

    if clearance(_NEAREST) <= 0:
        return 1.0
    critical = _FARTHEST
    if clearance(_FARTHEST) < 0:
        critical = scipy.optimize.brentq(clearance, _NEAREST, _FARTHEST, xtol=1e-9)
    return 2 * float(scipy.special.stdtr(split.freedom(known_spread=known_spread), -critical))


def difference(
    a: ArrayLike,
    b: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    census: Census | None = None,
    bounds: Bounds = (0.0, 1.0),
    level: float = 0.95,
) -> Estimate:
    """Estimate the mean of a − b. The interval holds 0 just when `paired_test` finds no gap.

    On plain right/wrong scores it is Tango's, which can miss 0 a little before the exact test does.
    """
    split = differences(a, b, weights, clusters, bounds, census)
    if split.n == 0:
        return Estimate.undefined("no item was measured for both")
    span = bounds[1] - bounds[0]
    found = _mean_gap(split, span, level)
    low, high = found.low or 0.0, found.high or 0.0
    if low * high > 0 and not _is_mcnemar(split, span) and _flip_test(split) > 1 - level:
        return replace(found, low=min(low, 0.0), high=max(high, 0.0))
    return found


def loss_bound(
    choice: ArrayLike,
    rival: ArrayLike,
    *,
    rivals: int = 1,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    census: Census | None = None,
    bounds: Bounds = (0.0, 1.0),
    level: float = 0.95,
) -> float:
    """Return the most by which `choice` could be worse than `rival`, one of `rivals` in all.

    The largest of these bounds covers the loss against the truly best candidate, however the
    choice was made. It allows for rare total failures that the items happened not to show.
    """
    split = differences(rival, choice, weights, clusters, bounds, census)
    span = bounds[1] - bounds[0]
    if split.n == 0:
        return span
    high = _mean_gap(split, span, 1 - (1 - level) / rivals).high
    return span if high is None else high


def _mean_gap(split: Split, span: float, level: float) -> Estimate:
    return bounded_mean(split, (-span, span), level, "tango" if _is_binary(split, span) else None)


def _is_binary(split: Split, span: float) -> bool:
    sizes = np.abs(split.rest.values)
    return bool(((sizes == 0) | (sizes == span)).all())


def _is_mcnemar(split: Split, span: float) -> bool:
    return split.plain and split.rest.simple and _is_binary(split, span)


# The sign-flip test, computed rather than simulated.
#
# Random flips cannot resolve the tiny p-values that a correction over hundreds of pairs needs, and
# their result depends on the order of the rows. The distribution is therefore convolved exactly, or
# for large samples approximated at its saddlepoint.


def _sign_flip(differences: Floats) -> float:
    """Return the two-sided chance of a sum this far from 0 if each sign were a coin toss."""
    largest = np.abs(differences).max(initial=0.0)
    if largest == 0:
        return 1.0
    grids = [_on_grid(differences / largest, grid) for grid in _GRIDS]
    for steps in grids:
        if len(steps) * int(np.abs(steps).sum()) <= _MOST_WORK:
            # Rounding treats both signs alike, so the test on rounded values is still exact.
            return _convolved(steps)
    return _saddlepoint(grids[0])


def _on_grid(scaled: Floats, grid: int) -> NDArray[np.int64]:
    steps = np.rint(scaled * grid).astype(np.int64)
    steps = steps[steps != 0]
    reduced: NDArray[np.int64] = steps // np.gcd.reduce(steps)
    return reduced


def _convolved(steps: NDArray[np.int64]) -> float:
    rarer_side = int(min(steps[steps > 0].sum(), -steps[steps < 0].sum()))
    chances = np.zeros(rarer_side + 1)
    chances[0] = 1.0
    for size in np.abs(steps).tolist():
        if size <= rarer_side:
            chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _saddlepoint(steps: NDArray[np.int64]) -> float:
    """Lugannani and Rice's tail formula, with a continuity correction of one step."""
    sizes = np.abs(steps).astype(np.float64)
    deviation = math.sqrt(float((sizes**2).sum()))
    sizes /= deviation
    total = (abs(int(steps.sum())) - 1) / deviation
    if total < 0.05:
        return min(1.0, 2 * float(scipy.special.ndtr(-total)))

    def slope(t: float) -> float:
        return float((sizes * np.tanh(t * sizes)).sum()) - total

    upper = total
    while slope(upper) < 0:
        upper *= 2
    t = scipy.optimize.brentq(slope, 0.0, upper)
    cumulant = float((np.logaddexp(t * sizes, -t * sizes) - math.log(2)).sum())
    curvature = float((sizes**2 * (1 - np.tanh(t * sizes) ** 2)).sum())
    w = math.sqrt(2 * (t * total - cumulant))
    u = deviation * math.sinh(t / deviation) * math.sqrt(curvature)
    return min(1.0, 2 * float(scipy.special.ndtr(-(w + math.log(u / w) / w))))


# Many comparisons at once.


def holm(p_values: ArrayLike, shares: ArrayLike | None = None) -> list[float]:
    """Return Holm's adjusted p-values, which bound the chance of any false finding among them.

    `shares` divide the error rate among the tests, if not evenly.
    """
    p = np.asarray(p_values, dtype=np.float64)
    if p.ndim != 1 or not ((p >= 0) & (p <= 1)).all():
        raise ValueError("p-values must be a flat list of numbers from 0 to 1")
    own = np.ones(len(p)) if shares is None else np.asarray(shares, dtype=np.float64)
    if own.shape != p.shape or not (own > 0).all():
        raise ValueError("each p-value needs a share above 0")
    order = np.argsort(p / own)
    left = np.cumsum(own[order][::-1])[::-1]
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * left / own[order])
    return [min(1.0, float(value)) for value in adjusted]


def rank_ranges(candidates: int, wins: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return each candidate's best and worst possible rank, from proved (winner, loser) pairs."""
    best, worst = [1] * candidates, [candidates] * candidates
    for winner, loser in set(wins):
        best[loser] += 1
        worst[winner] -= 1
    return list(zip(best, worst, strict=True))
