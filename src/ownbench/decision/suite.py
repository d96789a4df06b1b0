"""Several benchmarks as one score: a weighted mean of items, each measured from its chance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.core.types import Item, chance_of
from ownbench.decision.evidence import Evidence, Scenario
from ownbench.decision.results import Figure
from ownbench.stats.sample import Floats


class Part(NamedTuple):
    """One benchmark's outcomes and how they count. The catalog's `Member` explains the fields."""

    name: str
    outcomes: Outcomes
    by_subset: bool
    chance: float | str
    averaged_with: str | None


class _Group(NamedTuple):
    """Items that share a chance floor, and are clamped at it together."""

    positions: NDArray[np.intp]
    chance: float


class Suite:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._groups: list[_Group] = []
        self._spans: dict[str, NDArray[np.intp]] = {}
        items: list[Item] = []
        columns: list[list[NDArray[np.generic]]] = []
        for part in parts:
            own, start = part.outcomes, len(items)
            shares, score = _counted(part)
            for positions in _subsets(part):
                shares[positions] /= shares[positions].sum()
                self._groups.append(_Group(positions + start, _floor(part, positions)))
            items += map(_renamed, own.items, [part.name] * len(shares), shares / shares.sum())
            self._spans[part.name] = np.arange(start, len(items))
            kept = [own.candidate, own.repeat, own.status, score, own.cost, own.latency]
            columns.append([own.item + start, *kept])
        answers = [answer for part in parts for answer in part.outcomes.answers or ()]
        joined: list[Any] = list(map(np.concatenate, zip(*columns, strict=True)))
        merged = Outcomes(items, parts[0].outcomes.candidates, *joined)
        self.outcomes = replace(merged, answers=answers)
        self.evidence = _AboveChance(self.outcomes, self._groups)

    def figures(self) -> Iterator[Figure]:
        """What each benchmark adds to the mean."""
        names = [candidate.name for candidate in self.outcomes.candidates]
        for name, span in self._spans.items():
            scores = {own: self.evidence.over(c, span) for c, own in enumerate(names)}
            yield Figure(name, name, scores)


def _counted(part: Part) -> tuple[Floats, Floats]:
    """Each item's share and each outcome's score."""
    own = part.outcomes
    even = np.full(len(own.items), 1 / len(own.items))
    if part.averaged_with is None:
        return even, own.score
    measure = own.measures[part.averaged_with]
    other = measure.parts / measure.parts.sum()
    mixed = (even[own.item] * own.score + other[own.item] * measure.values) / (even + other)[
        own.item
    ]
    return even + other, mixed


def _subsets(part: Part) -> list[NDArray[np.intp]]:
    items = part.outcomes.items
    labels = [next(iter(item.slices.values()), "") if part.by_subset else "" for item in items]
    return [np.flatnonzero(np.equal(labels, label)) for label in dict.fromkeys(labels)]


def _floor(part: Part, positions: NDArray[np.intp]) -> float:
    if isinstance(part.chance, str):
        return chance_of([part.outcomes.items[position] for position in positions])
    return part.chance


def _renamed(item: Item, name: str, share: float) -> Item:
    return replace(
        item,
        id=f"{name}/{item.id}",
        cluster=item.cluster and f"{name}/{item.cluster}",
        slices={"benchmark": name},
        frequency=float(share),
        chance=1.0,
    )


class _AboveChance(Evidence):
    """Scores from 0 at chance to 1. A wrong answer then counts for less than 0.

    A group below chance is lifted to 0 as a whole, so that its noise still shows in the tests.
    """

    def __init__(self, outcomes: Outcomes, groups: Sequence[_Group]) -> None:
        super().__init__(outcomes)
        self.uncorrected = Evidence(outcomes)
        weights = np.array([item.weight for item in outcomes.items])
        for matrix in self._scores.values():
            for positions, chance in groups:
                for row in matrix:
                    row[positions] = _lifted(
                        (row[positions] - chance) / (1 - chance), weights[positions]
                    )
        seen = np.concatenate([m[~np.isnan(m)] for m in self._scores.values()])
        lowest = min(-chance / (1 - chance) for _, chance in groups)
        self._reach = (lowest, max(1.0, float(seen.max())))

    def over(self, candidate: int, positions: NDArray[np.intp] | None) -> Estimate:
        found = self.estimate(candidate, self.scores(candidate), self._reach, positions)
        value, low, high = (
            x and min(max(x, 0.0), 1.0) for x in (found.value, found.low, found.high)
        )
        return replace(found, value=value, low=low, high=high)

    def score(self, candidate: int) -> Estimate:
        return self.over(candidate, None)

    def difference(self, a: int, b: int) -> Estimate:
        first, second = self.scores(a), self.scores(b)
        found = stats.difference(first, second, bounds=self._reach, **self.design)
        low, high = (x and min(max(x, -1.0), 1.0) for x in (found.low, found.high))
        return replace(found, low=low, high=high)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        own, other = self.scores(choice, scenario), self.scores(rival, scenario)
        return min(stats.loss_bound(own, other, rivals=among, bounds=self._reach, **self.design), 1)


def _lifted(values: Floats, weights: Floats) -> Floats:
    known = ~np.isnan(values)
    if not known.any():
        return values
    return values - min(float(np.average(values[known], weights=weights[known])), 0.0)
