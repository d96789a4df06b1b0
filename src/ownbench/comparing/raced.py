"""Evidence from a run that stopped asking candidates once they no longer mattered.

A part of each error rate goes to bets, which hold under any stopping. The rest goes to the usual,
sharper methods, which are used only where every item was asked.

A verdict on K candidates can be wrong only if one of the K − 1 others is wrongly shown to beat the
best, or to be within the margin of it. So it is corrected for that many bets, not for all pairs.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.comparing.evidence import ALPHA, SEEN, Evidence, Positions, Scenario, Standing
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.stats import sequential
from ownbench.stats.sample import Bounds, Floats

# Even a tie is settled by about this many clusters. A longer race seldom comes to its end, so
# less of the error rate is kept for that.
_LONG_RACE = 3000


class RacedEvidence(Evidence):
    at_any_look = True

    def __init__(self, outcomes: Outcomes) -> None:
        super().__init__(outcomes)
        asked = np.zeros((self.size, len(outcomes.items)), dtype=bool)
        asked[outcomes.candidate, outcomes.item] = True
        self.asked: list[int] = asked.sum(axis=1).tolist()
        self._finished = {c for c, n in enumerate(self.asked) if n == len(outcomes.items)}
        self._design = sequential.Design.of(len(outcomes.items), self.weights, self.clusters)
        self._touched = np.flatnonzero(asked.any(axis=0))
        # Not by the items that the metric applies to, since a race finds those as it goes.
        length = sequential.Design.of(
            len(outcomes.items), self._traffic, self.clusters
        ).stakes.sum()
        at_the_end = ALPHA / 2 * min(1.0, _LONG_RACE / float(length))
        self.level, self._bet_level = 1 - at_the_end, 1 - (ALPHA - at_the_end)

    @cached_property
    def _touched_design(self) -> sequential.Design:
        return self._design.at(self._touched)

    def finished(self, *candidates: int) -> bool:
        return self._finished.issuperset(candidates)

    def means(self, scenario: Scenario = SEEN) -> list[float]:
        """Return each mean, put on the footing of the longest run's items."""
        direct = [self.mean(c, scenario) for c in range(self.size)]
        anchor = max(range(self.size), key=lambda c: (self.asked[c], direct[c]))
        gaps = (self.gap(c, anchor, scenario) for c in range(self.size))
        return [
            own if gap is None or self.asked[c] == self.asked[anchor] else direct[anchor] + gap
            for c, (own, gap) in enumerate(zip(direct, gaps, strict=True))
        ]

    def standing(self, scenario: Scenario = SEEN) -> Standing:
        direct = super().standing(scenario)
        return replace(direct, means=self.means(scenario), wins=_closure(direct.wins, self.size))

    def beats(self, a: int, b: int, scenario: Scenario = SEEN) -> bool:
        """Whether `a` is better, as surely as a verdict needs."""
        if (test := self._test(min(a, b), max(a, b), scenario)) is None:
            return False
        p, gap = test
        return (gap if a < b else -gap) > 0 and self._for_a_verdict(p) <= ALPHA

    def _for_a_verdict(self, p: float) -> float:
        """Correct a two-sided p for K one-sided bets. The last is for a rival just as good."""
        return min(1.0, p / 2 * self.size)

    def standing_for_choice(self, scenario: Scenario) -> Standing:
        wins = (pair for pair in permutations(range(self.size), 2) if self.beats(*pair, scenario))
        return Standing(self.means(scenario), {}, {}, frozenset(wins))

    def with_winner(self, standing: Standing, winner: int, rivals: Collection[int]) -> Standing:
        """Add a winner's wins to the table of pairs. They hold together, as its verdict does."""
        adjusted = dict(standing.p_adjusted)
        for pair in ((min(winner, rival), max(winner, rival)) for rival in rivals):
            adjusted[pair] = min(adjusted[pair], self._for_a_verdict(standing.p[pair]))
        wins = standing.wins | {(winner, rival) for rival in rivals}
        return replace(standing, p_adjusted=adjusted, wins=wins)

    def p_value(self, a: int, b: int, scenario: Scenario) -> float:
        p = self._bet(a, b, scenario) * ALPHA / (1 - self._bet_level)
        if self.finished(a, b):
            p = min(p, super().p_value(a, b, scenario) * ALPHA / (1 - self.level))
        return min(1.0, p)

    def _interval(
        self,
        candidate: int,
        values: Floats,
        bounds: Bounds | None,
        positions: Positions,
        design: Mapping[str, Any],
    ) -> Estimate:
        if self.finished(candidate) or bounds is None:
            return _marked_valid(super()._interval(candidate, values, bounds, positions, design))
        level = self._bet_level
        if census := design["census"]:
            kept = np.arange(len(values)) if positions is None else positions
            own = self._design.at(kept)
            return sequential.census_mean(values[kept], own, census[kept], bounds, level)
        if positions is None:
            return sequential.mean(values[self._touched], self._touched_design, bounds, level)
        return sequential.mean(values[positions], self._design.at(positions), bounds, level)

    def quantile(
        self, candidate: int, values: Floats, items: NDArray[np.intp], q: float
    ) -> Estimate:
        if self.finished(candidate):
            return _marked_valid(super().quantile(candidate, values, items, q))
        design = self._design.at(items)
        design = replace(design, stakes=design.stakes / np.bincount(items)[items])
        return sequential.quantile(values, q, design, self._bet_level)

    def difference(self, a: int, b: int) -> Estimate:
        if self.finished(a, b):
            usual = super().difference(a, b)
            # A win that only the bets show gets their interval.
            is_clear = (usual.low or 0) * (usual.high or 0) > 0
            if is_clear or self._bet(a, b, SEEN) > 1 - self._bet_level:
                return _marked_valid(usual)
        return self._gap(a, b, SEEN, self._bet_level)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        """Bound the loss as one of all the rivals: any may have been eligible at some look."""
        among = self.size - 1
        # Only one end of the interval is used, so it has the error rate of both.
        high = self._gap(rival, choice, scenario, 1 - 2 * (1 - self._bet_level) / among).high
        bound = self.scale[1] - self.scale[0] if high is None else high
        if self.finished(choice, rival):
            return min(bound, super().loss_bound(choice, rival, scenario, among))
        return bound

    def _gap(self, a: int, b: int, scenario: Scenario, level: float) -> Estimate:
        gaps = self.scores(a, scenario) - self.scores(b, scenario)
        span = self.scale[1] - self.scale[0]
        if census := self.design_of(a, b)["census"]:
            return sequential.census_mean(gaps, self._design, census, (-span, span), level)
        return sequential.mean(gaps[self._touched], self._touched_design, (-span, span), level)

    def _bet(self, a: int, b: int, scenario: Scenario) -> float:
        first, second = self.scores(a, scenario), self.scores(b, scenario)
        span, touched = self.scale[1] - self.scale[0], self._touched
        if census := self.design_of(a, b)["census"]:
            return sequential.census_test(first, second, self._design, census, span)
        return sequential.paired_test(first[touched], second[touched], self._touched_design, span)


def _marked_valid(estimate: Estimate) -> Estimate:
    if estimate.value is None:
        return estimate
    return replace(estimate, method=f"{estimate.method}, valid under stopping")


def _closure(wins: Collection[tuple[int, int]], size: int) -> frozenset[tuple[int, int]]:
    """Add the wins that follow: who beats B beats those whom B put out, though they left early."""
    beats = np.zeros((size, size), dtype=bool)
    for pair in wins:
        beats[pair] = True
    for middle in range(size):
        beats |= np.outer(beats[:, middle], beats[middle])
    # In a circle of wins one of them is false, and none can be relied on.
    return frozenset((int(a), int(b)) for a, b in np.argwhere(beats & ~beats.T))
