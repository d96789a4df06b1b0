"""Agreement between raters: Cohen's kappa, Krippendorff's alpha and the raw share."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core.estimate import Estimate
from ownbench.stats.intervals import mean
from ownbench.stats.sample import Floats

_RESAMPLES = 1000
_NO_OVERLAP = "no item has labels from two raters"
_ONE_LABEL = "only one label was ever used, so chance alone explains the agreement"


class Agreement(NamedTuple):
    kappa: Estimate
    alpha: Estimate
    raw: Estimate


def agreement(
    ratings: Sequence[tuple[Hashable, Hashable, Any]],
    *,
    scale: bool = False,
    resamples: int = _RESAMPLES,
) -> Agreement:
    """From (item, rater, label) triples. Items with one label are left out.

    With two raters kappa is Cohen's. With more it pools every pair that shares items, each with its
    own chance agreement (Conger's). On a `scale`, labels are numbers and a disagreement counts by
    its square: quadratic kappa and interval alpha. Intervals are seeded bootstraps over items.
    """
    table = _Table.of(ratings, scale)
    if table is None:
        return Agreement(*[Estimate.undefined(_NO_OVERLAP)] * 3)
    raw = table.raw()
    alpha = f"krippendorff, {'interval' if scale else 'nominal'}"
    return Agreement(
        _bootstrapped(table.kappa, table, raw, table.kappa_name, resamples),
        _bootstrapped(table.alpha, table, raw, alpha, resamples),
        raw,
    )


def kappa_of(
    ratings: Sequence[tuple[Hashable, Hashable, Any]],
    *,
    against: Hashable = None,
    scale: bool = False,
    cluster: Callable[[Any], Hashable] | None = None,
    resamples: int = _RESAMPLES,
) -> Estimate:
    """The raters' kappa, or that of `against`, such as a model, with each of the others, pooled.

    Items with the same `cluster(item)` are resampled together.
    """
    table = _Table.of(ratings, scale, against)
    if table is None:
        return Estimate.undefined(_NO_OVERLAP)
    units = _codes(list(map(cluster, table.names)))[0] if cluster else None
    return _bootstrapped(table.kappa, table, table.raw(), table.kappa_name, resamples, units)


def _codes(values: Sequence[Hashable]) -> tuple[NDArray[np.intp], list[Any]]:
    """Sorted, so that the order of the rows does not move the bootstrap."""
    known = sorted(set(values), key=repr)
    code = {value: index for index, value in enumerate(known)}
    return np.array([code[value] for value in values], dtype=np.intp), known


@dataclass(frozen=True)
class _Table:
    """One entry per label; `first` and `second` list each pair of entries on one item."""

    item: NDArray[np.intp]
    rater: NDArray[np.intp]
    label: NDArray[np.intp]
    first: NDArray[np.intp]
    second: NDArray[np.intp]
    numbers: Floats | None
    items: int
    raters: int
    labels: int
    names: Sequence[Any]

    @classmethod
    def of(
        cls,
        ratings: Sequence[tuple[Hashable, Hashable, Any]],
        scale: bool,
        against: Hashable = None,
    ) -> "_Table | None":
        by_item: dict[Hashable, dict[Hashable, Any]] = {}
        for item, rater, label in ratings:
            if rater in by_item.setdefault(item, {}):
                raise ValueError("a rater must have one label for an item")
            by_item[item][rater] = float(label) if scale else label
        rows, pairs = list[tuple[Hashable, Hashable, Any]](), list[tuple[int, int]]()
        for item, given in by_item.items():
            if len(given) > 1 and (against is None or against in given):
                places = combinations(enumerate(given, len(rows)), 2)
                pairs += [(i, j) for (i, a), (j, b) in places if against in (None, a, b)]
                rows += [(item, rater, label) for rater, label in given.items()]
        if not rows:
            return None
        (items, i), (raters, r), (labels, known) = map(_codes, zip(*rows, strict=True))
        first, second = np.array(pairs, dtype=np.intp).T
        numbers = np.array(known, dtype=np.float64) if scale else None
        return cls(items, raters, labels, first, second, numbers, len(i), len(r), len(known), i)

    @property
    def kappa_name(self) -> str:
        return "quadratic " * (self.numbers is not None) + "pooled " * (self.raters != 2) + "cohen"

    def raw(self) -> Estimate:
        same, item = self.label[self.first] == self.label[self.second], self.item[self.first]
        return mean(np.bincount(item, same) / np.bincount(item))

    def _distance(self) -> Floats:
        a, b = self.label[self.first], self.label[self.second]
        if self.numbers is None:
            return np.asarray(a != b, dtype=np.float64)
        return np.square(self.numbers[a] - self.numbers[b])

    def _expected(self, a: Floats, b: Floats) -> Floats:
        """The mean distance between labels drawn from each row of `a` and each row of `b`."""
        if self.numbers is None:
            return 1 - a @ b.T
        x = self.numbers
        return np.asarray((a @ x**2)[:, None] + (b @ x**2) - 2 * np.outer(a @ x, b @ x))

    def kappa(self, weights: Floats) -> tuple[float, float]:
        """The disagreement seen and that expected by chance, with items counted `weights` times."""
        cells = self.rater * self.labels + self.label
        used = np.bincount(cells, weights[self.item], self.raters * self.labels).reshape(
            self.raters, -1
        )
        shares = used / np.maximum(used.sum(axis=1, keepdims=True), 1)
        chance = self._expected(shares, shares)[self.rater[self.first], self.rater[self.second]]
        counts = weights[self.item[self.first]] / weights[self.item[self.first]].sum()
        return float((counts * self._distance()).sum()), float((counts * chance).sum())

    def alpha(self, weights: Floats) -> tuple[float, float]:
        used = np.bincount(self.label, weights[self.item], self.labels).astype(np.float64)
        total = used.sum()
        pair_item = self.item[self.first]
        counts = 2 * weights[pair_item] / (np.bincount(self.item)[pair_item] - 1)
        chance = self._expected(used[None] / total, used[None] / total)[0, 0] * total / (total - 1)
        return float((counts * self._distance()).sum() / total), float(chance)

    def typical_distance(self) -> float:
        """Between two labels that differ."""
        return 1.0 if self.numbers is None else float(np.diff(np.sort(self.numbers)).mean() ** 2)


def _bootstrapped(
    measure: Callable[[Floats], tuple[float, float]],
    table: _Table,
    raw: Estimate,
    method: str,
    resamples: int,
    units: NDArray[np.intp] | None = None,
) -> Estimate:
    n = table.items
    units = np.arange(n) if units is None else units
    size = int(units.max()) + 1
    seen, chance = measure(np.ones(n))
    if chance < 1e-12:
        return Estimate.undefined(_ONE_LABEL, n)
    rng = np.random.default_rng(0)
    draws = np.array(
        [
            measure(
                np.bincount(rng.integers(size, size=size), minlength=size)[units].astype(np.float64)
            )
            for _ in range(resamples)
        ]
    )
    values = 1 - draws[:, 0] / np.maximum(draws[:, 1], 1e-12)
    # A resample with one label has shown no agreement beyond chance.
    low, high = np.quantile(np.where(draws[:, 1] < 1e-12, 0.0, values), [0.025, 0.975])
    value = 1 - seen / chance
    # Resampling cannot invent disagreements that the sample happens to lack; Wilson's bound can.
    unseen = ((raw.value or 0) - (raw.low or 0)) * table.typical_distance() / chance
    few = (1 - (raw.value or 0)) * n < 15
    low = min(low, value - unseen if few else value)
    if high - low < 1e-9:
        # A rater who always gives one label has a kappa of 0 in every resample.
        low, high = value - unseen, min(1.0, value + ((raw.high or 0) - (raw.value or 0)) / chance)
    return Estimate(
        value, max(float(low), min(-1.0, value)), max(float(high), value), n, f"{method}, bootstrap"
    )
