"""Evidence from a run that stopped asking candidates once they were beaten.

Half of each error rate goes to methods that hold under any stopping. The other half goes to the
usual, sharper ones, which are used only where every item was asked.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.comparing.evidence import SEEN, Evidence, Positions, Scenario, Standing
from ownbench.comparing.measures import expense_of
from ownbench.comparing.preferences import surely_meets
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.core.rules import Requirements
from ownbench.stats import sequential
from ownbench.stats.sample import Bounds, Floats

# Nothing bounds a request's cost, and a few dear ones can decide the mean. A limit on cost counts
# as met only once it would hold with rare requests at this many times the limit.
_DEAREST = 50


class RacedEvidence(Evidence):
    level = 0.975
    at_any_look = True

    def __init__(self, outcomes: Outcomes) -> None:
        super().__init__(outcomes)
        asked = ~np.isnan(outcomes.per_item(np.zeros(len(outcomes.item))))
        self.asked: list[int] = asked.sum(axis=1).tolist()
        self._finished = {c for c, n in enumerate(self.asked) if n == len(outcomes.items)}
        self._design = sequential.Design.of(len(outcomes.items), self.weights, self.clusters)
        self._touched = np.flatnonzero(asked.any(axis=0))

    @cached_property
    def _touched_design(self) -> sequential.Design:
        return self._design.at(self._touched)

    def finished(self, *candidates: int) -> bool:
        return self._finished.issuperset(candidates)

    def standing(self, scenario: Scenario = SEEN) -> Standing:
        """Return who beats whom, with each mean put on the footing of the longest run's items."""
        direct = super().standing(scenario)
        anchor = max(range(self.size), key=lambda c: (self.asked[c], direct.means[c]))
        longest = self.scores(anchor, scenario)
        gaps = (self._average(self.scores(c, scenario) - longest) for c in range(self.size))
        means = [
            own
            if gap is None or self.asked[c] == self.asked[anchor]
            else direct.means[anchor] + gap
            for c, (own, gap) in enumerate(zip(direct.means, gaps, strict=True))
        ]
        return replace(direct, means=means, wins=_closure(direct.wins, self.size))

    def p_value(self, a: int, b: int, scenario: Scenario) -> float:
        p = self._bet(a, b, scenario)
        if self.finished(a, b):
            p = min(p, super().p_value(a, b, scenario))
        return min(1.0, 2 * p)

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
        if census := design["census"]:
            kept = np.arange(len(values)) if positions is None else positions
            own = self._design.at(kept)
            return sequential.census_mean(values[kept], own, census[kept], bounds, self.level)
        if positions is None:
            return sequential.mean(values[self._touched], self._touched_design, bounds, self.level)
        return sequential.mean(values[positions], self._design.at(positions), bounds, self.level)

    def quantile(
        self, candidate: int, values: Floats, items: NDArray[np.intp], q: float
    ) -> Estimate:
        if self.finished(candidate):
            return _marked_valid(super().quantile(candidate, values, items, q))
        design = self._design.at(items)
        design = replace(design, stakes=design.stakes / np.bincount(items)[items])
        return sequential.quantile(values, q, design, self.level)

    def difference(self, a: int, b: int) -> Estimate:
        if self.finished(a, b):
            usual = super().difference(a, b)
            # A win that only the bets show gets their interval.
            if (usual.low or 0) * (usual.high or 0) > 0 or self._bet(a, b, SEEN) > 1 - self.level:
                return _marked_valid(usual)
        return self._gap(a, b, SEEN, self.level)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        if self.finished(choice, rival):
            return super().loss_bound(choice, rival, scenario, among)
        high = self._gap(rival, choice, scenario, 1 - (1 - self.level) / among).high
        return self.scale[1] - self.scale[0] if high is None else high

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


def contenders(outcomes: Outcomes, failed: Collection[int], require: Requirements) -> list[int]:
    """Return the candidates to go on asking, or none once the race is decided."""
    evidence = RacedEvidence(outcomes)
    dearest = _DEAREST * (require.cost or 0)
    eligible = [
        surely_meets(candidate, require, partial(expense_of, outcomes, evidence, index, dearest))
        for index, candidate in enumerate(outcomes.candidates)
    ]
    beaten: set[int] = set()
    qualified = [index for index, sure in enumerate(eligible) if sure]
    for winner in qualified if evidence.with_gaps else qualified[:1]:
        # A win has to hold however the calls that failed would have turned out.
        scenario: Scenario = {c: "worst" if c == winner else "best" for c in evidence.with_gaps}
        winners = [winner] if evidence.with_gaps else qualified
        beaten |= {b for a, b in evidence.standing(scenario).wins if a in winners}
    left = [
        index
        for index, sure in enumerate(eligible)
        if sure is not False and index not in beaten and index not in failed
    ]
    # The last one left goes on only until it is known to meet the requirements.
    return left if len(left) > 1 or (left and eligible[left[0]] is None) else []
