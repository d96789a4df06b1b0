"""Per-item scores as they were measured, and as they would be if the gaps were filled."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.outcomes import Outcomes

ALPHA = 0.05

Fill = Literal["seen", "worst", "best"]
Scenario = Mapping[int, Fill]
"""How each candidate's unmeasured outcomes are filled. Those not named stay as seen."""

SEEN: Scenario = {}


@dataclass(frozen=True)
class Standing:
    """Who beats whom. Candidates are positions in `Outcomes.candidates`."""

    means: list[float]
    p: Mapping[tuple[int, int], float]
    p_adjusted: Mapping[tuple[int, int], float]
    wins: frozenset[tuple[int, int]]


class Evidence:
    def __init__(self, outcomes: Outcomes) -> None:
        self.size = len(outcomes.candidates)
        self.scale = outcomes.scale
        self.weights, self.clusters = outcomes.weights(), outcomes.clusters()
        self.design: dict[str, Any] = {"weights": self.weights, "clusters": self.clusters}
        gaps = np.isnan(outcomes.score)
        self.with_gaps = set(outcomes.candidate[gaps].tolist())
        self._scores = {
            "seen": outcomes.per_item(outcomes.score),
            "worst": outcomes.per_item(np.where(gaps, self.scale[0], outcomes.score)),
            "best": outcomes.per_item(np.where(gaps, self.scale[1], outcomes.score)),
        }
        self._tests: dict[tuple[int, Fill, int, Fill], tuple[float, float] | None] = {}

    def scores(self, candidate: int, scenario: Scenario = SEEN) -> NDArray[np.float64]:
        row: NDArray[np.float64] = self._scores[self._fill(candidate, scenario)][candidate]
        return row

    def mean(self, candidate: int, scenario: Scenario = SEEN) -> float:
        """Minus infinity for a candidate with nothing measured, so that it sorts last."""
        mean = self._average(self.scores(candidate, scenario))
        return -np.inf if mean is None else mean

    def standing(self, scenario: Scenario = SEEN) -> Standing:
        pairs = combinations(range(self.size), 2)
        tests = {(a, b): test for a, b in pairs if (test := self._test(a, b, scenario))}
        p = {pair: test[0] for pair, test in tests.items()}
        adjusted = dict(zip(p, stats.holm(list(p.values())), strict=True))
        wins = frozenset(
            (a, b) if gap > 0 else (b, a)
            for (a, b), (_, gap) in tests.items()
            if adjusted[a, b] <= ALPHA
        )
        return Standing([self.mean(c, scenario) for c in range(self.size)], p, adjusted, wins)

    def _fill(self, candidate: int, scenario: Scenario) -> Fill:
        return scenario.get(candidate, "seen") if candidate in self.with_gaps else "seen"

    def _test(self, a: int, b: int, scenario: Scenario) -> tuple[float, float] | None:
        """The p-value and the gap, or None if the two share no measured item."""
        key = (a, self._fill(a, scenario), b, self._fill(b, scenario))
        if key not in self._tests:
            first, second = self.scores(a, scenario), self.scores(b, scenario)
            gap = self._average(first - second)
            self._tests[key] = (
                None if gap is None else (stats.paired_test(first, second, **self.design), gap)
            )
        return self._tests[key]

    def _average(self, values: NDArray[np.float64]) -> float | None:
        known = ~np.isnan(values)
        if not known.any():
            return None
        weights = None if self.weights is None else self.weights[known]
        # Rounded, or the order of the rows would decide between equal scores.
        return round(float(np.average(values[known], weights=weights)), 11)
