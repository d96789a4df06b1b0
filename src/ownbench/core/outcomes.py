"""The one table that every analysis reads, whether it came from a run or from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core.passages import Passage
from ownbench.core.types import Candidate, Item, Message, Status

STATUSES = tuple(Status)
STATUS_CODE = {status: code for code, status in enumerate(STATUSES)}
_BY_ROW = ("candidate", "repeat", "status", "score", "cost", "latency")


class Answer(NamedTuple):
    """The text behind one outcome."""

    output: str
    extracted: str | None
    reason: str | None
    retrieved: tuple[Passage, ...] | None = None
    trajectory: tuple[Message, ...] | None = None


class Pooled(NamedTuple):
    """An error rate of the whole set: each outcome's `errors` over each item's `size`."""

    name: str
    errors: NDArray[np.float64]
    sizes: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Counts:
    """What the outcomes add to the totals of a metric of the whole set, such as macro-F1.

    Each row of `amounts` is what one outcome, `row`, adds to one `group`: a class or a field, which
    is among `names`. The `formula` is one of `stats.totals.FORMULAS`, and says what the columns
    are. An outcome that was not measured has the amounts of a blank answer.
    """

    formula: str
    row: NDArray[np.intp]
    group: NDArray[np.intp]
    amounts: NDArray[np.float64]
    names: Sequence[str] = ("",)

    @classmethod
    def joined(cls, parts: Sequence["Counts"]) -> "Counts":
        """Join the counts of different outcomes. Groups of one name are one."""
        codes: dict[str, int] = {}
        groups = [
            np.array([codes.setdefault(name, len(codes)) for name in part.names], np.intp)[
                part.group
            ]
            for part in parts
        ]
        rows, amounts = (
            np.concatenate([p.row for p in parts]),
            np.vstack([p.amounts for p in parts]),
        )
        return cls(parts[0].formula, rows, np.concatenate(groups), amounts, list(codes))

    def by_row(self, size: int, *, named: bool) -> list[dict[str, list[float]]]:
        """Return the amounts of each of `size` outcomes by group: by its name, or its number."""
        found: list[dict[str, list[float]]] = [{} for _ in range(size)]
        rows = zip(self.row.tolist(), self.group.tolist(), self.amounts.tolist(), strict=True)
        for row, group, amounts in rows:
            key = self.names[group] if named else str(group)
            before = found[row].get(key, [0] * len(amounts))
            totals = (a + b for a, b in zip(before, amounts, strict=True))
            found[row][key] = [int(x) if x == int(x) else round(x, 6) for x in totals]
        return found

    def of_group(self, group: int) -> "Counts":
        kept = self.group == group
        only = np.zeros(int(kept.sum()), np.intp)
        return Counts(self.formula, self.row[kept], only, self.amounts[kept], [self.names[group]])

    def in_one_group(self) -> "Counts":
        return replace(self, group=np.zeros_like(self.group), names=("",))

    def of_rows(self, rows: NDArray[np.intp], size: int) -> "Counts":
        """Keep some of `size` outcomes, numbered in the order of `rows`."""
        place = np.full(size, -1)
        place[rows] = np.arange(len(rows))
        kept = place[self.row] >= 0
        return replace(
            self, row=place[self.row[kept]], group=self.group[kept], amounts=self.amounts[kept]
        )


class Groups(NamedTuple):
    """A scorer's hits, given values and wanted values, in each `kind` of group: class or field."""

    kind: Literal["class", "field"]
    counts: Counts


@dataclass(frozen=True, eq=False)
class Measure:
    """One metric of the outcomes. The fields that `Outcomes` has too mean the same here.

    A scorer's own score is a `main` measure, and the others are its further values. A measure is
    `listed` if it is shown without being asked for.
    """

    label: str
    scorer: str
    score: NDArray[np.float64]
    status: NDArray[np.intp]
    answers: Sequence[Answer] | None = None
    scale: tuple[float, float] = (0.0, 1.0)
    parts: NDArray[np.float64] | None = None
    pooled: Pooled | None = None
    counts: Counts | None = None
    guessed: NDArray[np.bool_] | None = None
    win_rates: bool = False
    judged_by: tuple[str, ...] = ()
    main: bool = False
    listed: bool = True
    falling: bool = False
    """Whether less is better. Of an error rate, `score` is still 1 − the rate."""
    open_ended: bool = False
    """Whether the values have no scale, as a length has none. Then `scale` only holds them."""
    own: bool = False
    """Whether it is a further value of the user's own function, and so matters to them."""
    counted: bool = False
    """Whether such a value is a whole number, which may yet turn out to have no scale."""
    groups: Groups | None = None
    missed: NDArray[np.float64] | None = None
    """Of a metric of retrieval, 1 where a relevant passage was not retrieved."""
    warnings: Sequence[str] = ()

    @property
    def bounded_by_item(self) -> bool:
        """Whether it is a mean of scores on a known scale, which is what a race can bet on."""
        return not (self.counts or self.pooled or self.open_ended)


_OF_A_MEASURE = "score status answers scale parts pooled counts guessed win_rates judged_by".split()


class Luck(NamedTuple):
    """How much of a score may be owed to its being one of `tries` variants.

    `elsewhere` is whether some were in other runs, which no correction for the pairs covers.
    """

    tries: int
    amount: float
    elsewhere: bool


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One row per item, candidate and repeat, held as columns. NaN stands for unknown.

    `item` and `candidate` index `items` and `candidates`; `status` indexes `STATUSES`. Every
    candidate has at least one row for every item, unless they were `raced`: each then has rows
    for the items that it was asked before it was stopped. So has one that a review had beaten when
    it drew more of a log.
    """

    items: Sequence[Item]
    candidates: Sequence[Candidate]
    item: NDArray[np.intp]
    candidate: NDArray[np.intp]
    repeat: NDArray[np.intp]
    status: NDArray[np.intp]
    score: NDArray[np.float64]
    cost: NDArray[np.float64]
    latency: NDArray[np.float64]
    answers: Sequence[Answer] | None = None
    scale: tuple[float, float] = (0.0, 1.0)
    raced: bool = False
    measures: Mapping[str, Measure] = field(default_factory=dict)
    """Every metric by its name, the scorers' own first."""
    metric: str = ""
    """The one of them that `score` is."""
    parts: NDArray[np.float64] | None = None
    """What each item counts for, where the score is a share of their parts. At 0 it does not
    apply to the item."""
    counts: Counts | None = None
    """Where the score is a metric of the whole set. `score` then only says how each item went."""
    protocols: tuple[str, ...] = ()
    """The protocols that a table's own column names."""
    pooled: Pooled | None = None
    guessed: NDArray[np.bool_] | None = None
    """The outcomes in whose reply the scorer had to guess what the answer is."""
    win_rates: bool = False
    judged_by: tuple[str, ...] = ()
    """The graders that a table's own column says stood in for people."""
    luck: Mapping[str, Luck] = field(default_factory=dict)
    """By name, for the candidates that did better than other variants of their model."""

    @property
    def points_per_score(self) -> float:
        """The lead per unit of score. Wins minus losses is twice the gap in win rates."""
        return 2.0 if self.win_rates else 1.0

    @cached_property
    def repeats(self) -> int:
        """How often each item was asked. Those of a census may have been asked more often."""
        certain = np.array([item.certain for item in self.items], dtype=bool)[self.item]
        return int(self.repeat[~certain].max(initial=0)) + 1

    @property
    def applies(self) -> NDArray[np.bool_]:
        """Mark the outcomes to whose item the score applies."""
        return np.ones(len(self.item), bool) if self.parts is None else self.parts[self.item] > 0

    def by(self, metric: str) -> "Outcomes":
        """Return the same outcomes with one of their measures as the score."""
        if metric == self.metric:
            return self
        own = {name: getattr(self.measures[metric], name) for name in _OF_A_MEASURE}
        return replace(self, metric=metric, luck={}, **own)

    def as_measure(self, label: str, scorer: str, **more: Any) -> Measure:
        """Return the score as a measure."""
        own = {name: getattr(self, name) for name in _OF_A_MEASURE}
        return Measure(label, scorer, **own | more)

    def per_item(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Average a column over repeats into a candidates × items matrix."""
        shape = (len(self.candidates), len(self.items))
        known = ~np.isnan(values)
        cell = (self.candidate * shape[1] + self.item)[known]
        totals = np.bincount(cell, values[known], shape[0] * shape[1])
        counts = np.bincount(cell, minlength=shape[0] * shape[1])
        means = np.full(len(totals), np.nan)
        np.divide(totals, counts, out=means, where=counts > 0)
        return means.reshape(shape)

    def uncapped(self) -> NDArray[np.float64]:
        """Return each outcome's score, below 0 where an item has more errors than length."""
        if self.pooled is None:
            return self.score
        return 1 - self.pooled.errors / np.maximum(self.pooled.sizes[self.item], 1.0)

    def of_items(self, kept: NDArray[np.bool_]) -> "Outcomes":
        """Return the outcomes of some items, without their answers."""
        own = self._of_items(kept)

        def measure(name: str, whole: Measure) -> Measure:
            part = self.by(name)._of_items(kept)
            changes = {field: getattr(part, field) for field in _OF_A_MEASURE}
            return replace(whole, groups=None, missed=None, **changes)

        return replace(own, measures={name: measure(name, m) for name, m in self.measures.items()})

    def _of_items(self, kept: NDArray[np.bool_]) -> "Outcomes":
        rows, pooled, counts = np.flatnonzero(kept[self.item]), self.pooled, self.counts
        columns: dict[str, Any] = {name: getattr(self, name)[rows] for name in _BY_ROW}
        return replace(
            self,
            items=[item for item, stays in zip(self.items, kept, strict=True) if stays],
            item=(np.cumsum(kept) - 1)[self.item[rows]],
            answers=None,
            measures={},
            parts=None if self.parts is None else self.parts[kept],
            counts=counts.of_rows(rows, len(self.item)) if counts else None,
            pooled=Pooled(pooled.name, pooled.errors[rows], pooled.sizes[kept]) if pooled else None,
            guessed=None if self.guessed is None else self.guessed[rows],
            **columns,
        )

    def weights(self) -> NDArray[np.float64] | None:
        """Return each item's weight in the score, or None if all weigh the same."""
        weights = weights_of(self.items)
        if self.parts is None:
            return weights
        return self.parts if weights is None else self.parts * weights

    def clusters(self) -> NDArray[np.intp] | None:
        return clusters_of(self.items)

    def variance_factors(self) -> NDArray[np.float64] | None:
        """Return each item's variance factor, which is 0 in the census, or None if all are 1."""
        factors = np.array([item.variance_factor for item in self.items])
        return factors if (factors != 1).any() else None


def weights_of(items: Sequence[Item]) -> NDArray[np.float64] | None:
    """Return each item's weight, or None if all weigh the same."""
    weights = np.array([item.weight for item in items])
    return weights if len(items) and np.ptp(weights) > 0 else None


def clusters_of(items: Sequence[Item]) -> NDArray[np.intp] | None:
    """Return each item's cluster code, or None if all stand alone, as one with no cluster does."""
    codes: dict[str | int, int] = {}
    labels = [i if item.cluster is None else item.cluster for i, item in enumerate(items)]
    coded = np.array([codes.setdefault(label, len(codes)) for label in labels], dtype=np.intp)
    return coded if len(codes) < len(labels) else None
