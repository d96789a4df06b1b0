"""Metrics of a whole set, such as macro-F1 and BLEU, which are no mean of the items' scores.

Each item adds counts to the totals of one or more groups, and the metric is the mean over the
groups of a formula of their totals. Its variance is the jackknife's, under the items' design.

Two things make that too narrow where groups are rare, and are allowed for. The figure is biased
when many groups are small, so the interval also covers the figure less its bias. And a class whose
few items all went one way shows no variance, so the two items that could move the metric most are
counted as if they might have gone the other way, much as Agresti and Coull add two failures.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import scipy

from ownbench.core.estimate import Estimate
from ownbench.stats.census import Census, Split
from ownbench.stats.intervals import mean
from ownbench.stats.sample import ROUNDING, Codes, Floats, Mask, critical_value

_UNSEEN = 2
# The jackknife finds only the first term of the bias, which is 2/3 of it at two items a class.
_WHOLE_BIAS = 1.5
_CHRF_BETA = 2


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=bottom > ROUNDING))


class Formula(NamedTuple):
    """How rows of totals become figures, and what an item's counts are at its best and worst.

    A group counts if its column `size` is above 0. A formula that is the first column over a
    `denominator` is a ratio.
    """

    value: Callable[[Floats], Floats]
    best: Callable[[Floats], Floats]
    worst: Callable[[Floats], Floats]
    size: int
    denominator: Callable[[Floats], Floats] | None = None


def _of_hits(given: float, wanted: float) -> Formula:
    """Make a formula over the columns hits, given and wanted: hits over a blend of the others."""

    def denominator(counts: Floats) -> Floats:
        return given * counts[:, 1] + wanted * counts[:, 2]

    return Formula(
        lambda totals: _ratio(totals[:, 0], denominator(totals)),
        lambda counts: counts[:, 2:] * [1, 1, 1],
        lambda counts: counts[:, 2:] * [0, 1, 1],
        2,
        denominator,
    )


def _bleu(totals: Floats) -> Floats:
    """sacreBLEU's formula, over the two lengths and the matched and given n-grams of 4 orders."""
    length, wanted, matched, given = totals[:, 0], totals[:, 1], totals[:, 2:6], totals[:, 6:]
    none = matched <= ROUNDING
    # Its default smoothing gives the k-th order that has no match 1 / 2^k of one.
    precisions = _ratio(np.where(none, 0.5 ** none.cumsum(axis=1), matched), given)
    brevity = np.exp(np.minimum(1 - _ratio(wanted, length), 0.0))
    return np.where(none.all(axis=1), 0.0, brevity * np.minimum(precisions, 1).prod(axis=1) ** 0.25)


def _bleu_at(right: float) -> Callable[[Floats], Floats]:
    def counts_of(counts: Floats) -> Floats:
        length = counts[:, 1:2]
        given = np.maximum(length - np.arange(4), 0.0)
        return np.hstack([length, length, right * given, given])

    return counts_of


def _chrf(totals: Floats) -> Floats:
    """sacreBLEU's formula, over the given, wanted and matched n-grams of each order."""
    given, wanted, matched = totals[:, 0::3], totals[:, 1::3], totals[:, 2::3]
    orders = ((given > ROUNDING) & (wanted > ROUNDING)).sum(axis=1)
    precision, recall = (_ratio(_ratio(matched, n).sum(axis=1), orders) for n in (given, wanted))
    factor = _CHRF_BETA**2
    return _ratio((1 + factor) * precision * recall, factor * precision + recall)


def _chrf_at(right: float) -> Callable[[Floats], Floats]:
    return lambda counts: np.kron(counts[:, 1::3], [1.0, 1.0, right]).astype(np.float64)


FORMULAS = {
    "f1": _of_hits(0.5, 0.5),
    "precision": _of_hits(1, 0),
    "recall": _of_hits(0, 1),
    "bleu": Formula(_bleu, _bleu_at(1), _bleu_at(0), 1),
    "chrf": Formula(_chrf, _chrf_at(1), _chrf_at(0), 1),
}


@dataclass(frozen=True, eq=False)
class Tally:
    """One candidate's counts. Each row of `counts` is what an `item` adds to a `group`.

    No pair of an item and a group stands twice. Only the items that are `measured` count.
    """

    formula: Formula
    item: Codes
    group: Codes
    counts: Floats
    measured: Mask

    @classmethod
    def merged(
        cls, formula: Formula, item: Codes, group: Codes, counts: Floats, measured: Mask
    ) -> Self:
        """Add up the rows that are of one item and one group."""
        width = int(group.max(initial=0)) + 1
        cells, place = np.unique(item * width + group, return_inverse=True)
        return cls(formula, cells // width, cells % width, _sums(place, counts), measured)

    def within(self, kept: Mask) -> Self:
        return replace(self, measured=self.measured & kept)

    def at(self, positions: Codes) -> Self:
        """Keep only some items, numbered in that order."""
        place = np.full(len(self.measured), -1)
        place[positions] = np.arange(len(positions))
        kept = place[self.item] >= 0
        item, group, counts = place[self.item[kept]], self.group[kept], self.counts[kept]
        return replace(
            self, item=item, group=group, counts=counts, measured=self.measured[positions]
        )

    def with_false_alarms(self, items: Codes, weights: Floats | None) -> Self:
        """Let each of these items give one false value, in whichever group it does most harm."""
        if self.formula.denominator is None or not len(items) or not len(self.item):
            return self
        size = np.ones(len(self.measured)) if weights is None else weights
        totals, false = _sums(self.group, self.counts * size[self.item, None]), np.eye(3)[1]
        items, groups = items[np.argsort(-size[items])], []
        for weight in size[items].tolist():
            harm = self.formula.value(totals) - self.formula.value(totals + weight * false)
            groups.append(int(harm.argmax()))
            totals[groups[-1]] += weight * false
        return self.merged(
            self.formula,
            np.concatenate([self.item, items]),
            np.concatenate([self.group, groups]),
            np.vstack([self.counts, np.tile(false, (len(items), 1))]),
            self.measured,
        )


def _sums(codes: Codes, rows: Floats) -> Floats:
    return np.column_stack([np.bincount(codes, column) for column in rows.T]).astype(np.float64)


class Influence(NamedTuple):
    """A metric, and by item how much lower it would be without the item, or with it at its worst,
    and how much higher with it at its best. Each is NaN for an item that does not count."""

    value: float
    without: Floats
    down: Floats
    up: Floats


def influence(tally: Tally, weights: Floats | None = None) -> Influence | None:
    """Compute the metric and each item's influence on it. None if there is nothing to count."""
    formula, size = tally.formula, len(tally.measured)
    scale = np.ones(size) if weights is None else weights
    counted = tally.measured & (scale > 0)
    kept = counted[tally.item]
    if not kept.any():
        return None
    item, group = tally.item[kept], tally.group[kept]
    raw, weight = tally.counts[kept], (scale / scale[counted].mean())[item, None]
    counts = raw * weight
    totals = _sums(group, counts)
    least = ROUNDING * totals[:, formula.size].max()
    present = totals[:, formula.size] > least
    if not (groups := int(present.sum())):
        return None
    figures = formula.value(totals) * present
    value = float(figures.sum()) / groups

    def change_to(others: Floats) -> Floats:
        """Return how the metric changes if one item at a time has these counts instead."""
        changed = np.maximum(totals[group] - counts + others, 0.0)
        stays = changed[:, formula.size] > least
        total = figures.sum() + np.bincount(
            item, formula.value(changed) * stays - figures[group], size
        )
        left = groups - np.bincount(item, present[group] & ~stays, size).astype(np.float64)
        return np.where(counted, np.where(left > 0, _ratio(total, left) - value, 0.0), np.nan)

    return Influence(
        value,
        -change_to(np.zeros_like(counts)),
        np.maximum(-change_to(formula.worst(raw) * weight), 0.0),
        np.maximum(change_to(formula.best(raw) * weight), 0.0),
    )


def gap_between(a: Influence, b: Influence) -> Influence:
    """Return a − b. Both must count the same items."""
    down, up = np.maximum(a.down, b.up), np.maximum(a.up, b.down)
    return Influence(a.value - b.value, a.without - b.without, down, up)


def paired_gap(a: Tally, b: Tally, weights: Floats | None = None) -> Influence | None:
    """Return a − b on the items that both were measured on, or None if there are none."""
    own, other = influence(a.within(b.measured), weights), influence(b.within(a.measured), weights)
    return None if own is None or other is None else gap_between(own, other)


@dataclass(frozen=True)
class Spread:
    """A figure with all that its intervals and its test follow from.

    `below` and `above` are its variances toward either side. It is too low by about `shift`.
    """

    value: float
    shift: float
    below: float
    above: float
    freedom: float
    n: int
    method: str

    @classmethod
    def of(
        cls,
        found: Influence,
        weights: Floats | None = None,
        clusters: Codes | None = None,
        census: Census | None = None,
    ) -> Self:
        """`census.noise` is the variance of each item's own score from run to run."""
        counted = ~np.isnan(found.without)
        shares = np.where(counted, 1.0 if weights is None else weights, np.nan)
        shares /= np.nansum(shares)
        values = found.without / shares
        drawn = counted if census is None else counted & (census.factors > 0)
        if census is not None:
            swing = np.nan_to_num((found.down + found.up) / shares)
            census = Census(census.factors, census.noise * swing**2)
        split = Split.of(values, weights, clusters, census)
        seen = split.variance if split.rest.units > 1 else split.noise
        own = None if clusters is None else clusters[drawn]
        below, above = (
            seen + _unseen(moves[drawn], found.without[drawn], own)
            for moves in (found.down, found.up)
        )
        freedom = math.inf if split.rest.simple else split.freedom(known_spread=False)
        shift = _WHOLE_BIAS * float(found.without[drawn].sum())
        return cls(found.value, shift, below, above, freedom, split.n, split.describe("jackknife"))

    def estimate(self, level: float = 0.95, lowest: float = 0.0) -> Estimate:
        critical = critical_value(level, self.freedom)
        low = self.value + min(self.shift, 0.0) - critical * math.sqrt(self.below)
        high = self.value + max(self.shift, 0.0) + critical * math.sqrt(self.above)
        return Estimate(self.value, max(low, lowest), min(high, 1.0), self.n, self.method)

    @property
    def p(self) -> float:
        """The two-sided p-value for a true figure of 0: the level at which the interval has it."""
        sign, variance = (1, self.below) if self.value > 0 else (-1, self.above)
        lead = min(sign * self.value, sign * (self.value + self.shift))
        if lead <= ROUNDING:
            return 1.0
        if not variance:
            return 0.0
        return 2 * float(scipy.special.stdtr(self.freedom, -lead / math.sqrt(variance)))


def _unseen(moves: Floats, influences: Floats, clusters: Codes | None) -> float:
    """Return the variance of the items, or clusters, that could move the metric most."""

    def of_largest(sizes: Floats) -> float:
        return float((np.sort(sizes)[-_UNSEEN:] ** 2).sum())

    if clusters is None or not len(moves):
        return of_largest(moves)
    # A handful of failures cannot show whether failures come by the cluster.
    squares = influences**2
    varying = squares.sum() ** 2 / (squares**2).sum() if squares.max() > ROUNDING**2 else 0.0
    by_cluster = np.bincount(clusters, moves).astype(np.float64)
    return max(of_largest(moves), of_largest(by_cluster) / (1 + float(varying) / 2))


def whole_set(
    tally: Tally,
    weights: Floats | None = None,
    clusters: Codes | None = None,
    census: Census | None = None,
    level: float = 0.95,
) -> Estimate:
    """Estimate a metric of the whole set. A ratio in one group is a weighted share of hits."""
    if not tally.measured.any():
        return Estimate.undefined("no item was measured")
    kept = tally.measured[tally.item]
    one_group = len(np.unique(tally.group[kept])) == 1
    if one_group and (denominator := tally.formula.denominator) and census is None:
        counts, item = tally.counts[kept], tally.item[kept]
        if (sizes := denominator(counts)).any():
            return mean(
                _ratio(counts[:, 0], sizes),
                weights=sizes if weights is None else sizes * weights[item],
                clusters=None if clusters is None else clusters[item],
                level=level,
            )
    if (found := influence(tally, weights)) is None:
        return Estimate.undefined("no measured item has it", int(tally.measured.sum()))
    return Spread.of(found, weights, clusters, census).estimate(level)
