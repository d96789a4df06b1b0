"""Tests and intervals that hold however often one looks, and whenever one stops.

A gambler bets a fixed share of their wealth on each cluster, against the hypothesis. If that is
true the game is at best fair, so the chance of ever reaching 1/α times the stake is at most α
(Ville's inequality). Averaging over many shares finds the best one at little cost.
"""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ownbench.core.estimate import Estimate
from ownbench.stats.census import Census, Split
from ownbench.stats.sample import ROUNDING, Bounds, Codes, Floats, Mask, Sample, normal_critical

METHOD = "betting, valid under stopping"
# Squared, so that the small bets that suit small gaps and long runs are well covered.
_SHARES = ((np.arange(48) + 0.5) / 48) ** 2
_BISECTIONS = 30
_SMALLEST_P = 1e-12
# How far each kind of bet leans on a judge, and its part of the error rate. Most goes to bets that
# ignore the judge, so that a useless one costs little.
_LEANINGS, _PLAIN_PART = (0.5, 0.9), 2 / 3


@dataclass(frozen=True, eq=False)
class Design:
    """All the items that could be asked. `stakes` are weights over the heaviest cluster's."""

    stakes: Floats
    clusters: Codes

    @classmethod
    def of(cls, size: int, weights: ArrayLike | None, clusters: ArrayLike | None) -> Self:
        given = np.ones(size) if weights is None else np.asarray(weights, dtype=np.float64)
        labels = np.arange(size) if clusters is None else np.asarray(clusters)
        codes = np.unique(labels, return_inverse=True)[1]
        return cls(given / np.bincount(codes, given).max(), codes)

    def at(self, positions: Codes) -> Self:
        codes = np.unique(self.clusters[positions], return_inverse=True)[1]
        return replace(self, stakes=self.stakes[positions], clusters=codes)

    def totals(self, values: Floats) -> Floats:
        """Return each cluster's weighted sum of what was measured."""
        weighted = np.where(np.isnan(values), 0.0, values * self.stakes)
        return np.bincount(self.clusters, weighted).astype(np.float64)


def _log_wealth(gains: Floats, counts: Codes) -> float:
    """Return the log of the mean wealth. `gains` are at least −1: a bet loses only its stake."""
    logs = np.log1p(np.outer(_SHARES, gains)) @ counts
    return float(logs.max() + np.log(np.exp(logs - logs.max()).mean()))


def paired_test(a: Floats, b: Floats, design: Design, span: float = 1.0) -> float:
    """Return the two-sided p-value for 'a and b are equally good', on scores within `span`."""
    totals = design.totals((a - b) / span)
    gains, counts = np.unique(totals[np.abs(totals) > ROUNDING], return_counts=True)
    # Only the side that is ahead can have made a profit.
    wealth = _log_wealth(gains * np.sign(gains @ counts), counts)
    return float(min(1.0, 2 * np.exp(-wealth)))


def mean(values: Floats, design: Design, bounds: Bounds, level: float = 0.95) -> Estimate:
    """Estimate the mean. Its interval holds each value that no bet on more or less has refuted."""
    sample = Sample.of(values, design.stakes, design.clusters)
    if sample.n == 0:
        return Estimate.undefined("no item was measured")
    start, span = bounds[0], bounds[1] - bounds[0]
    shares = np.clip((values - start) / span, 0, 1)
    centre = (sample.mean - start) / span
    low = _lower(shares, design, centre, level)
    high = 1 - _lower(1 - shares, design, 1 - centre, level)
    ends = (start + span * low, start + span * high)
    return Estimate(sample.mean, *ends, sample.n, sample.describe(METHOD))


@dataclass(frozen=True, eq=False)
class GapBets:
    """Bets on the weighted mean of gaps from −1 to 1, in the clusters that have been read so far.

    `totals` are the clusters' sums of gap times weight, and `weights` those of the weights, in
    units of the heaviest cluster that could be read. `surprises` are for the first few: how much
    more a judge's total is than its mean over that cluster and some others, which nobody has read.
    A surprise is 0 on average whatever the judge is like, so taking it off keeps the game fair.
    """

    totals: Floats
    weights: Floats
    surprises: Floats

    def reversed(self) -> Self:
        """Return the bets on the opposite gap."""
        return replace(self, totals=-self.totals, surprises=-self.surprises)

    @cached_property
    def _kinds(self) -> list[tuple[Floats, Codes]]:
        """The distinct clusters and their counts: of all, and of those with a surprise."""
        judged = len(self.surprises)
        every = np.column_stack([self.totals, self.weights])
        return [_distinct(every), _distinct(np.column_stack([every[:judged], self.surprises]))]

    def p_at_most(self, gap: float) -> float:
        """Return the one-sided p-value for 'the mean is at most this gap'."""
        if abs(gap) >= 1 or not len(self.totals):
            return float(gap >= -1)
        (plain, counts), (judged, times) = self._kinds
        wealth = _log_wealth(plain @ [1, -gap] / (1 + gap), counts)
        if len(judged):
            helped = [
                _log_wealth(judged @ [1, -gap, -lean] / (1 + gap + 2 * lean), times)
                for lean in _LEANINGS
            ]
            average = np.logaddexp.reduce(helped) - math.log(len(helped))
            wealth = max(wealth + math.log(_PLAIN_PART), average + math.log(1 - _PLAIN_PART))
        return math.exp(min(0.0, -wealth))

    @cached_property
    def mean(self) -> float:
        """The estimate, with as much of the surprises taken off as they explain."""
        if not (weight := float(self.weights.sum())):
            return 0.0
        total, surprises = float(self.totals.sum()), self.surprises
        if spread := float(surprises @ surprises):
            own = (self.totals - total / weight * self.weights)[: len(surprises)]
            total -= float(np.clip(own @ surprises / spread, 0, 1) * surprises.sum())
        return float(np.clip(total / weight, -1, 1))

    def lowest(self, alpha: float) -> float:
        """Return a lower bound on the mean, which fails at some look with a chance of `alpha`."""
        low, high = -1.0, self.mean
        for _ in range(_BISECTIONS * 2 // 3):
            middle = (low + high) / 2
            low, high = (middle, high) if self.p_at_most(middle) <= alpha else (low, middle)
        return low


def _distinct(rows: Floats) -> tuple[Floats, Codes]:
    """Return the distinct rows and their counts. `np.unique` with an axis is far slower."""
    rows = rows[np.lexsort(rows.T)]
    starts = np.flatnonzero(np.diff(rows, axis=0, prepend=np.inf).any(axis=1))
    return rows[starts], np.diff(starts, append=len(rows))


def _beside_census(
    values: Floats, design: Design, census: Census, span: float
) -> tuple[Split, Codes, Design, float]:
    """Return the split, the positions and the design of the rest, and the error that bets miss.

    That standard error is of the census's answers, and of traffic that no item stands for.
    """
    split = Split.of(values, design.stakes, design.clusters, census)
    rest = np.flatnonzero(census.factors > 0)
    # With the common requests out of the way, the heaviest stake is far smaller.
    own = Design.of(len(rest), design.stakes[rest], design.clusters[rest]) if len(rest) else design
    shares = design.stakes / design.stakes.sum()
    unseen = float(shares**2 @ np.maximum(census.factors - 1, 0)) * (span / 2) ** 2
    return split, rest, own, math.sqrt(split.noise + unseen)


def _allowance(error: float, alpha: float) -> tuple[float, float]:
    """Share `alpha` out: return how far the error may reach, and the level left to the bets."""
    if not error:
        return 0.0, 1 - alpha
    return error * normal_critical(alpha / 2), 1 - alpha / 2


def census_mean(
    values: Floats, design: Design, census: Census, bounds: Bounds, level: float = 0.95
) -> Estimate:
    """Estimate the mean, where the census was asked first and the bets are on the rest."""
    split, rest, own, error = _beside_census(values, design, census, bounds[1] - bounds[0])
    if split.n == 0:
        return Estimate.undefined("no item was measured")
    reach, left = _allowance(error, 1 - level)
    low, high = bounds
    if split.rest.n:
        found = mean(values[rest], own, bounds, left)
        low, high = found.low or 0.0, found.high or 0.0
    low, high = max(split.whole(low) - reach, bounds[0]), min(split.whole(high) + reach, bounds[1])
    return Estimate(min(max(split.mean, low), high), low, high, split.n, split.describe(METHOD))


def census_test(a: Floats, b: Floats, design: Design, census: Census, span: float = 1.0) -> float:
    """Return the p-value of a − b: one minus the level at which its `census_mean` leaves out 0."""
    split, rest, own, error = _beside_census(a - b, design, census, 2 * span)
    if split.n == 0 or split.mean == 0:
        return 1.0
    side = math.copysign(1, split.mean)
    shares = (side * (a - b)[rest] / span + 1) / 2

    def refuted(alpha: float) -> bool:
        reach, left = _allowance(error, alpha)
        needed = (reach - side * split.exact) / span
        if not split.rest.n or abs(needed) >= split.share:
            return needed < -split.share
        return _refuter(shares, own, left)((needed / split.share + 1) / 2)

    if not refuted(1.0):
        return 1.0
    low, high = _SMALLEST_P, 1.0
    for _ in range(_BISECTIONS // 2):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if refuted(middle) else (middle, high)
    return high


def quantile(values: Floats, q: float, design: Design, level: float = 0.95) -> Estimate:
    """Estimate a quantile from bounds on the share of values at or below each value seen."""
    known = ~np.isnan(values)
    sample = Sample.of(values, design.stakes, design.clusters)
    if sample.n == 0:
        return Estimate.undefined("no item was measured")
    [value], ordered = sample.quantiles(q), np.sort(sample.values)

    def exceeds(marked: Mask, share: float) -> bool:
        return _refuter(np.where(known, marked, np.nan), design, level)(share)

    high = _first(ordered, lambda limit: exceeds(values <= limit, q))
    low = _first(ordered[::-1], lambda limit: exceeds(values >= limit, 1 - q))
    reason = "too few values to bound it" if low is None or high is None else None
    return Estimate(value, low, high, sample.n, sample.describe(METHOD), reason)


def _refuter(shares: Floats, design: Design, level: float) -> Callable[[float], bool]:
    """Return a test of whether 'the mean is at most this' is refuted, for values from 0 to 1."""
    both = design.totals(shares) + 1j * design.totals(shares * 0 + 1)
    kinds, counts = np.unique(both, return_counts=True)
    needed = np.log(2 / (1 - level))
    return lambda mean: bool(_log_wealth(kinds.real / mean - kinds.imag, counts) >= needed)


def _lower(shares: Floats, design: Design, centre: float, level: float) -> float:
    refuted, low, high = _refuter(shares, design, level), 0.0, centre
    for _ in range(_BISECTIONS if centre > ROUNDING else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if refuted(middle) else (low, middle)
    return low


def _first(ordered: Floats, holds: Callable[[float], bool]) -> float | None:
    """Return the first value for which something holds that then holds for all after it."""
    index = bisect.bisect_left(range(len(ordered)), True, key=lambda i: holds(float(ordered[i])))
    return float(ordered[index]) if index < len(ordered) else None
