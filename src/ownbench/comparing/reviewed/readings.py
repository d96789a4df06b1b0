"""Which answers are the same, what people have said of them, and in what order they are read.

Where two candidates give the same answer, their gap is 0 whatever the truth. So the items are gone
through in a random order, and people read only those on which answers differ. Any first part of
that order is a fair sample.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core.types import Item
from ownbench.stats.sample import Codes, Floats, Mask

FAILED = -1
"""The code of a candidate's own failure, such as an empty answer. It is wrong, unread."""
UNMEASURED = -2
"""The code of a call that failed, whose answer could have been right or wrong."""

# Beside a judge, people first read one cluster in this many, and the judge speaks for the others.
_ONE_IN = 4

Two = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Lineup:
    """A run's answers side by side. A slot is one try at an item, by every candidate.

    `codes[candidate, slot]` is the same for answers that are the same, and differs between items
    that differ. `item` is each slot's position in `items`. `clusters` lists the sampled items'
    positions in their random order; those of the census are in none. `forecasts` are a judge's or a
    scorer's scores, laid out as `codes` are. If the log `has_more`, further items can be drawn.
    `unasked` marks the later slots that were drawn without a candidate, whose codes are UNMEASURED.
    """

    items: Sequence[Item]
    clusters: Sequence[Sequence[int]]
    item: Codes
    codes: NDArray[np.intp]
    forecasts: Floats | None = None
    has_more: bool = False
    unasked: Mask | None = None

    def asked_of(self, candidates: Collection[int]) -> Mask:
        """Mark the slots that all of these candidates were asked."""
        if self.unasked is None:
            return np.ones(len(self.item), bool)
        return np.asarray(~self.unasked[sorted(candidates)].any(axis=0))

    @cached_property
    def pairs(self) -> list[Two]:
        return list(combinations(range(len(self.codes)), 2))

    @cached_property
    def order(self) -> list[int]:
        """The clusters in the order in which they are read."""
        every = list(range(len(self.clusters)))
        if self.forecasts is None:
            return every
        # More items would join the first pass, so the second must wait until there are none.
        return every[::_ONE_IN] + ([] if self.has_more else [k for k in every if k % _ONE_IN])

    @cached_property
    def cluster(self) -> Codes:
        """Each slot's cluster, or -1 in the census."""
        of_item = np.full(len(self.items), -1)
        for number, positions in enumerate(self.clusters):
            of_item[list(positions)] = number
        return of_item[self.item]

    @cached_property
    def turn(self) -> Codes:
        """How many clusters are read before each slot's. The census comes first, at -1."""
        turns = np.full(len(self.clusters) + 1, len(self.order))
        turns[self.order], turns[-1] = np.arange(len(self.order)), -1
        return turns[self.cluster]

    @cached_property
    def weight(self) -> Floats:
        """Each slot's share of the traffic."""
        weights = np.array([item.weight for item in self.items])[self.item]
        weights /= np.bincount(self.item)[self.item]
        shares: Floats = weights / weights.sum()
        return shares

    @cached_property
    def heaviest(self) -> float:
        return float(self.by_cluster(np.ones(len(self.item))).max(initial=0)) or 1.0

    @cached_property
    def reading_order(self) -> Codes:
        """The slots, as people come to them. The commonest requests are the first."""
        first = np.where(self.cluster < 0, -self.weight * np.bincount(self.item)[self.item], 0)
        slots = np.lexsort((self.item, first, self.turn))
        return slots[self.turn[slots] < len(self.order)]

    def by_cluster(self, values: Floats) -> Floats:
        """Return each cluster's weighted sum of a value of the slots."""
        sums = np.bincount(self.cluster + 1, values * self.weight, len(self.clusters) + 1)
        return sums[1:].astype(np.float64)

    def differ(self, candidates: Collection[int]) -> Mask:
        """Mark the slots in which two of these candidates gave different answers."""
        codes = self.codes[sorted(candidates)]
        lowest = np.where(codes == UNMEASURED, codes.max(axis=0), codes).min(axis=0)
        return np.asarray(lowest != codes.max(axis=0))

    def surprises(self, a: int, b: int) -> Floats:
        """Set the judge's gap on each cluster of the first pass against that on its neighbours."""
        if self.forecasts is None:
            return np.zeros(0)
        gaps = np.nan_to_num(self.forecasts[a] - self.forecasts[b]) * self.differ((a, b))
        totals = self.by_cluster(gaps)
        totals = totals[: self.cluster[~self.asked_of((a, b))].min(initial=len(totals))]
        blocks = totals[: len(totals) - len(totals) % _ONE_IN].reshape(-1, _ONE_IN)
        surprises: Floats = blocks[:, 0] - blocks.mean(axis=1)
        return surprises


@dataclass(frozen=True)
class Marks:
    """What people have said, by the answers' codes.

    `right` is the share of them who marked an answer right. `better` is 1 where the answer with
    the lower code is better, −1 where the other is, and 0 for a tie.
    """

    right: Mapping[int, float] = field(default_factory=dict)
    better: Mapping[Two, float] = field(default_factory=dict)
    skipped: Collection[int] = ()


class Gaps(NamedTuple):
    """One candidate's score less another's, by slot: the least and the most that it can be.

    `unread` marks the slots that wait for people. `reach` counts the clusters before the first, or
    before the first that one of the two was not asked.
    """

    low: Floats
    high: Floats
    unread: Mask
    reach: int

    def reversed(self) -> "Gaps":
        return self._replace(low=-self.high, high=-self.low)


class Wanted(NamedTuple):
    """An item, the codes of its answers that are to be shown, and of those that need a grade."""

    position: int
    shown: list[int]
    unread: list[int]


class Readings:
    """A lineup with people's marks."""

    def __init__(self, lineup: Lineup, marks: Marks) -> None:
        self.lineup, self.marks = lineup, marks
        # The two codes below 0 index the end.
        size = int(lineup.codes.max(initial=0)) + 3
        right, unread = np.full(size, np.nan), np.ones(size, bool)
        right[list(marks.right)], right[FAILED] = list(marks.right.values()), 0.0
        unread[[*marks.right, *marks.skipped, FAILED, UNMEASURED]] = False
        self.scores: Floats = right[lineup.codes]
        """Each answer's grade, or NaN."""
        self.ungraded: Mask = unread[lineup.codes]
        self._gaps: dict[Two, Gaps] = {}

    def gaps(self, a: int, b: int) -> Gaps:
        if a > b:
            return self.gaps(b, a).reversed()
        if (a, b) not in self._gaps:
            self._gaps[a, b] = self._worked_out(a, b)
        return self._gaps[a, b]

    def _worked_out(self, a: int, b: int) -> Gaps:
        lineup, first, second = self.lineup, self.scores[a], self.scores[b]
        failed = (lineup.codes[[a, b]] == UNMEASURED).any(axis=0)
        differ = lineup.differ((a, b))
        low = (np.nan_to_num(first, nan=0) - np.nan_to_num(second, nan=1)) * (differ | failed)
        high = (np.nan_to_num(first, nan=1) - np.nan_to_num(second, nan=0)) * (differ | failed)
        unread = differ & (self.ungraded[a] | self.ungraded[b])
        for slot in np.flatnonzero(differ).tolist() if self.marks.better else ():
            own, other = lineup.codes[[a, b], slot].tolist()
            said = self.marks.better.get((min(own, other), max(own, other)))
            if said is not None:
                low[slot] = high[slot] = said if own < other else -said
                unread[slot] = False
        waiting = lineup.turn[(unread | ~lineup.asked_of((a, b))) & (lineup.cluster >= 0)]
        return Gaps(low, high, unread, int(waiting.min(initial=len(lineup.order))))

    def is_unread(self, a: int, b: int) -> bool:
        """Whether these two differ, and people have yet to come to any item on which they do."""
        _, _, unread, reach = self.gaps(a, b)
        read = self.lineup.differ((a, b)) & ~unread & (self.lineup.turn < reach)
        return bool(unread.any() and not read.any())

    def wanted(self, pairs: Sequence[Two]) -> Iterator[Wanted]:
        """Yield the items that people must read to compare these pairs, in order."""
        waiting = np.zeros_like(self.ungraded)
        for a, b in pairs:
            waiting[[a, b]] |= self.gaps(a, b).unread
        return self._listed(waiting, self.lineup.reading_order)

    def without_a_grade(self, slots: Codes) -> Iterator[Wanted]:
        """Yield the items of these slots that have an answer which is marked neither way."""
        return self._listed(np.broadcast_to(self.ungraded.any(axis=0), self.ungraded.shape), slots)

    def _listed(self, waiting: Mask, slots: Codes) -> Iterator[Wanted]:
        lineup, unread = self.lineup, waiting & self.ungraded
        for position in dict.fromkeys(
            lineup.item[slots[np.asarray(waiting.any(axis=0))[slots]]].tolist()
        ):
            own = np.flatnonzero(lineup.item == position)
            shown, needed = (lineup.codes[:, own][each[:, own]] for each in (waiting, unread))
            yield Wanted(position, _answers(shown), _answers(needed))


def _answers(codes: Iterable[int]) -> list[int]:
    return sorted({int(code) for code in codes if code >= 0})
