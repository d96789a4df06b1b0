"""Agreement between raters: Cohen's kappa, Krippendorff's alpha and the raw share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import scipy

from ownbench.core.estimate import Estimate
from ownbench.stats.intervals import mean
from ownbench.stats.sample import Codes, Floats

_LabelsByItem = Mapping[Hashable, Mapping[Hashable, Any]]
"""Each item's labels by rater, in the order in which they were given."""

_FALSE_ALARMS = 0.01
_LEAST_ODDS = 5

_RESAMPLES = 1000
_CELLS_AT_ONCE = 200_000
# Half a unit, as in Jeffreys's interval, covers only 93% with six conversations.
_ADDED_UNITS = 0.75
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
    clusters: Mapping[Any, Hashable] | None = None,
    resamples: int = _RESAMPLES,
) -> Agreement:
    """Measure agreement from (item, rater, label) triples.

    Items with one label are left out, and so are labels that only settle a dispute.

    With two raters kappa is Cohen's. With more it pools every pair that shares items, each with its
    own chance agreement (Conger's). On a `scale`, labels are numbers and a disagreement counts by
    its square: quadratic kappa and interval alpha. Intervals are seeded bootstraps over items,
    or over whole `clusters`, which gives the conversation or the like of each item that has one.
    """
    table = _Table.of(ratings, scale, cluster=clusters.get if clusters else None)
    if table is None:
        return Agreement(*[Estimate.undefined(_NO_OVERLAP)] * 3)
    alpha = f"krippendorff, {'interval' if scale else 'nominal'}"
    return Agreement(
        _bootstrapped(table.kappa, table, table.kappa_name, resamples),
        _bootstrapped(table.alpha, table, alpha, resamples),
        table.raw(),
    )


def kappa_of(
    ratings: Sequence[tuple[Hashable, Hashable, Any]],
    *,
    against: Hashable = None,
    scale: bool = False,
    cluster: Callable[[Any], Hashable] | None = None,
    resamples: int = _RESAMPLES,
) -> Estimate:
    """Estimate the raters' kappa, or that of `against`, such as a model, with the others, pooled.

    Items with the same `cluster(item)` are resampled together.
    """
    table = _Table.of(ratings, scale, against, cluster)
    if table is None:
        return Estimate.undefined(_NO_OVERLAP)
    return _bootstrapped(table.kappa, table, table.kappa_name, resamples)


def independent(
    ratings: Sequence[tuple[Any, Any, Any]], against: Hashable = None
) -> list[tuple[Any, Any, Any]]:
    """Return the ratings without those that settle a dispute. `against` is no party to any."""
    sheets: dict[Hashable, dict[Hashable, Any]] = {}
    for item, rater, label in ratings:
        if rater in sheets.setdefault(item, {}):
            raise ValueError("a rater must have one label for an item")
        sheets[item][rater] = label
    for given in sheets.values():
        given.pop(against, None)
    settling = _tie_breaks(sheets)
    return [rating for rating in ratings if (rating[0], rating[1]) not in settling]


def _units(items: Sequence[Any], cluster: Callable[[Any], Hashable] | None) -> Codes:
    """Return a code for each item's cluster. An item with none stands alone."""
    codes: dict[Hashable, int] = {}
    labels = [cluster(item) if cluster else None for item in items]
    keys = [place if label is None else (label,) for place, label in enumerate(labels)]
    return np.array([codes.setdefault(key, len(codes)) for key in keys], dtype=np.intp)


def _codes(values: Sequence[Hashable]) -> tuple[Codes, list[Any]]:
    """Code the values in sorted order, so that the order of rows does not move the bootstrap."""
    known = sorted(set(values), key=repr)
    code = {value: index for index, value in enumerate(known)}
    return np.array([code[value] for value in values], dtype=np.intp), known


@dataclass(frozen=True)
class _Table:
    """One entry per label. Sums over the pairs of labels on an item follow from counts.

    `units` has a code for each item, which those of one cluster share. If `against` is a rater's
    code, only the pairs with that rater count.
    """

    item: Codes
    rater: Codes
    label: Codes
    numbers: Floats | None
    items: int
    raters: int
    labels: int
    units: Codes
    against: int | None

    @classmethod
    def of(
        cls,
        ratings: Sequence[tuple[Hashable, Hashable, Any]],
        scale: bool,
        against: Hashable = None,
        cluster: Callable[[Any], Hashable] | None = None,
    ) -> "_Table | None":
        if scale:
            ratings = [(item, rater, float(label)) for item, rater, label in ratings]
        by_item: dict[Hashable, dict[Hashable, Any]] = {}
        for item, rater, label in independent(ratings, against):
            by_item.setdefault(item, {})[rater] = label
        rows = [
            (item, rater, label)
            for item, given in by_item.items()
            if len(given) > 1 and (against is None or against in given)
            for rater, label in given.items()
        ]
        if not rows:
            return None
        (items, i), (raters, r), (labels, known) = map(_codes, zip(*rows, strict=True))
        # Counted from the lowest, so that large numbers lose no digits when squared.
        numbers = np.array(known, dtype=np.float64) - min(known) if scale else None
        sizes, own = (len(i), len(r), len(known)), None if against is None else r.index(against)
        return cls(items, raters, labels, numbers, *sizes, _units(i, cluster), own)

    @property
    def kappa_name(self) -> str:
        name = "cohen" if self.raters == 2 else "pooled cohen"
        return name if self.numbers is None else f"quadratic {name}"

    @property
    def clusters(self) -> Codes | None:
        return self.units if self.units.max() + 1 < self.items else None

    @cached_property
    def _sizes(self) -> Codes:
        """The number of labels on each item."""
        return np.bincount(self.item)

    @cached_property
    def _pairs(self) -> Codes:
        """The number of pairs on each item."""
        return self._sizes * (self._sizes - 1) // 2 if self.against is None else self._sizes - 1

    @cached_property
    def _anchor(self) -> Codes:
        """For each entry, one label of its item: that of `against`, or else any."""
        chosen = slice(None) if self.against is None else self.rater == self.against
        anchors = np.empty(self.items, dtype=np.intp)
        anchors[self.item[chosen]] = self.label[chosen]
        return anchors[self.item]

    @cached_property
    def _tallies(self) -> tuple[Codes, Codes, Codes]:
        """Each item and label that occur together, and how often they do."""
        cells, counts = np.unique(self.item * self.labels + self.label, return_counts=True)
        return cells // self.labels, cells % self.labels, counts

    @cached_property
    def _equal(self) -> Floats:
        """The number of pairs of equal labels on each item."""
        if self.against is not None:
            return np.asarray(np.bincount(self.item, self.label == self._anchor) - 1.0)
        item, _, counts = self._tallies
        return np.bincount(item, counts * (counts - 1)) / 2

    @cached_property
    def _distances(self) -> Floats:
        """The sum of the distances within the pairs on each item."""
        if self.numbers is None:
            return self._pairs - self._equal
        gaps = self.numbers[self.label] - self.numbers[self._anchor]
        squares = np.bincount(self.item, gaps**2).astype(np.float64)
        if self.against is not None:
            return squares
        return np.asarray(self._sizes * squares - np.bincount(self.item, gaps) ** 2)

    @cached_property
    def _given(self) -> "scipy.sparse.csc_array":
        """A row for each rater and label, with a 1 for each item to which the rater gave it."""
        places = self.rater * self.labels + self.label, self.item
        shape = self.raters * self.labels, self.items
        return scipy.sparse.csc_array((np.ones(len(self.item)), places), shape)

    @cached_property
    def _panels(self) -> tuple[Codes, "scipy.sparse.csr_array"]:
        """Each item's panel, or set of raters, and a row for each panel with a 1 for a member."""
        in_order = self.rater[np.lexsort((self.rater, self.item))]
        own = np.split(in_order, np.cumsum(self._sizes)[:-1])
        codes, panels = _codes([tuple(raters.tolist()) for raters in own])
        members, ends = np.concatenate(panels), np.cumsum([0, *map(len, panels)])
        shape = len(panels), self.raters
        return codes, scipy.sparse.csr_array((np.ones(len(members)), members, ends), shape)

    def raw(self) -> Estimate:
        return mean(self._equal / self._pairs, clusters=self.clusters)

    def _expected(self, a: Floats, b: Floats) -> Floats:
        """Return the sum of distances between the labels counted in `a` and in `b`.

        Each ends in a row for each label and a column for each resample.
        """
        in_a, in_b, x = a.sum(axis=-2), b.sum(axis=-2), self.numbers
        if x is None:
            return np.asarray(in_a * in_b - (a * b).sum(axis=-2))
        return np.asarray((x**2 @ a) * in_b + in_a * (x**2 @ b) - 2 * (x @ a) * (x @ b))

    def kappa(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return the disagreement seen and that by chance, for each column of items' `weights`."""
        used = (self._given @ weights).reshape(self.raters, self.labels, -1)
        shares = used / np.maximum(used.sum(axis=1, keepdims=True), 1)
        panel, members = self._panels
        together = (members @ shares.reshape(self.raters, -1)).reshape(-1, *shares.shape[1:])
        if self.against is None:
            # Every member with every member, less each with itself, holds each pair twice.
            alone = members @ self._expected(shares, shares)
            chance = (self._expected(together, together) - alone) / 2
        else:
            chance = self._expected(shares[self.against], together - shares[self.against])
        pairs = self._pairs @ weights
        return self._distances @ weights / pairs, (weights * chance[panel]).sum(axis=0) / pairs

    def alpha(self, weights: Floats) -> tuple[Floats, Floats]:
        item, label, counts = self._tallies
        given = scipy.sparse.csr_array((counts, (label, item)), (self.labels, self.items))
        used = np.asarray(given @ weights)
        total = used.sum(axis=0)
        seen = (2 * self._distances / (self._sizes - 1)) @ weights
        return seen / total, self._expected(used, used) / (total * (total - 1))

    def even_chance(self) -> float:
        """Return the disagreement by chance if every label were as common as the others."""
        even = np.full((self.labels, 1), 1 / self.labels)
        return float(self._expected(even, even)[0])


def _bootstrapped(
    measure: Callable[[Floats], tuple[Floats, Floats]], table: _Table, method: str, resamples: int
) -> Estimate:
    """Estimate one less the disagreement seen over that by chance, with a percentile interval.

    Resampling cannot invent what a sample happens to lack: any disagreement, or agreement on a rare
    label. So each resample gains a part of one more unit, on which the raters disagree for the
    lower end and agree for the upper. For a plain share, a whole one gives Clopper and Pearson's
    interval.
    """
    seen, chance = (float(each[0]) for each in measure(np.ones((table.items, 1))))
    if chance < 1e-12:
        return Estimate.undefined(_ONE_LABEL, table.items)
    rng, sizes = np.random.default_rng(0), np.bincount(table.units)
    counts = (
        np.bincount(rng.integers(len(sizes), size=len(sizes)), minlength=len(sizes))
        for _ in range(resamples)
    )
    at_once = max(_CELLS_AT_ONCE // (max(table.items, table.raters) * table.labels), 1)
    parts = []
    while some := list(islice(counts, at_once)):
        parts.append(np.column_stack(measure(np.array(some, dtype=np.float64).T[table.units])))
    draws = np.concatenate(parts)
    # The share of the items that the unit of a random item holds.
    unit = np.square(sizes / table.items).sum()
    added = rng.gamma(_ADDED_UNITS, unit, resamples) * table.even_chance()
    apart = added / (1 - 1 / table.labels)
    low = float(np.quantile(1 - (draws[:, 0] + apart) / (draws[:, 1] + added), 0.025))
    high = float(np.quantile(1 - draws[:, 0] / (draws[:, 1] + added), 0.975))
    value = 1 - seen / chance
    if len(sizes) == 1:
        low, high = -1.0, 1.0
    method += ", bootstrap" if table.clusters is None else ", bootstrap, clustered"
    low = min(max(low, -1.0), value)
    return Estimate(value, low, max(high, value), table.items, method)


# Labels that were asked for because other raters disagreed.
#
# Such a label is no independent opinion. Counted as one, it makes the disputed items weigh three
# times as much in kappa, and turns a third of their disagreement into agreement in alpha. So both
# are computed without it.


def _tie_breaks(sheets: _LabelsByItem) -> set[tuple[Hashable, Hashable]]:
    """Return the (item, rater) of each label that settled a dispute. Each item keeps two labels."""
    shared = {item: given for item, given in sheets.items() if len(given) > 1}
    if len({len(given) for given in shared.values()}) < 2:
        return set()
    settlers = _settlers(shared)
    found = set()
    for item, given in shared.items():
        extra = [rater for rater in reversed(list(given)) if rater in settlers]
        found |= {(item, rater) for rater in extra[: len(given) - 2]}
    return found or _taken_in_turn(shared)


def _discord(labels: Iterable[Any]) -> float:
    """Return the share of pairs of these labels that differ."""
    counts = Counter(labels).values()
    pairs = sum(counts) * (sum(counts) - 1)
    return 1 - sum(count * (count - 1) for count in counts) / pairs if pairs else 0.0


def _discord_without(labels: Collection[Any]) -> dict[Any, float]:
    """Return, for each label, the discord among the others once one rater of it is left out."""
    counts = Counter(labels)
    pairs = (len(labels) - 1) * (len(labels) - 2)
    equal = sum(count * (count - 1) for count in counts.values())
    return {
        label: 1 - (equal - 2 * (count - 1)) / pairs if pairs else 0.0
        for label, count in counts.items()
    }


def _settlers(sheets: _LabelsByItem) -> set[Hashable]:
    """Return the raters who add a label mostly where the others disagree.

    Their own labels play no part in this, so a rater who is merely bad is never taken for one.
    """
    discord = {item: _discord(given.values()) for item, given in sheets.items()}
    without = {item: _discord_without(given.values()) for item, given in sheets.items()}
    all_discord, all_labels = sum(discord.values()), sum(map(len, sheets.values()))
    labelled = defaultdict(list)
    for item, given in sheets.items():
        for rater in given:
            labelled[rater].append(item)
    found = set()
    for rater, items in labelled.items():
        labels, rest = sum(len(sheets[item]) for item in items), len(sheets) - len(items)
        if not rest or labels / len(items) < (all_labels - labels) / rest + 0.5:
            continue
        here = sum(without[item][sheets[item][rater]] for item in items)
        elsewhere = all_discord - sum(discord[item] for item in items)
        if _drawn_to_disputes(here, len(items), elsewhere, rest, len(labelled)):
            found.add(rater)
    return found


def _taken_in_turn(sheets: _LabelsByItem) -> set[tuple[Hashable, Hashable]]:
    """Return the tie-breaks of a team that labels in pairs, and settles each other's disputes."""
    pairs = [given for given in sheets.values() if len(given) == 2]
    more = {item: given for item, given in sheets.items() if len(given) > 2}
    team = {rater for given in pairs for rater in given}
    if not pairs or 2 * sum(given.keys() <= team for given in more.values()) <= len(more):
        return set()
    here = sum(len(set(given.values())) > 1 for given in more.values())
    # More labels have more chances to differ, even if the items were picked at random.
    chances = sum(len(given) - 1 for given in more.values()) / len(more)
    elsewhere = min(chances * sum(_discord(given.values()) for given in pairs), len(pairs))
    if not _drawn_to_disputes(here, len(more), elsewhere, len(pairs), 1):
        return set()
    found = set()
    for item, given in more.items():
        # A file may have lost the order, but it was a pair that disagreed who came first.
        first, *others = given
        second = next((rater for rater in others if given[rater] != given[first]), others[0])
        found |= {(item, rater) for rater in others if rater != second}
    return found


def _drawn_to_disputes(here: float, n: int, elsewhere: float, rest: int, tests: int) -> bool:
    """Whether `here` disputes in `n` items are far more than `elsewhere` in the `rest`."""
    if here == n and elsewhere < 1e-9:
        return True
    if here * (rest - elsewhere) <= _LEAST_ODDS * elsewhere * (n - here) or not here:
        return False
    # The binomial chance that so many of all disputes fall on these items.
    chance = scipy.special.betainc(here, max(elsewhere, 0) + 1, n / (n + rest))
    return bool(chance < _FALSE_ALARMS / tests)
