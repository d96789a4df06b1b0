"""Per-item scores as they were measured, and as they would be if the gaps were filled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes, weights_of
from ownbench.stats.census import Census, Split, answer_variance
from ownbench.stats.corrected import p_value
from ownbench.stats.intervals import as_pair, complement, linearised, pooled_rate
from ownbench.stats.sample import ROUNDING, Bounds, Floats

ALPHA = 0.05

Fill = Literal["seen", "worst", "best"]
Scenario = Mapping[int, Fill]
"""How each candidate's unmeasured outcomes are filled. Those not named stay as seen."""

SEEN: Scenario = {}

Positions = NDArray[np.intp] | None


@dataclass(frozen=True)
class Standing:
    """Who beats whom. Candidates are positions in `Outcomes.candidates`."""

    means: list[float]
    p: Mapping[tuple[int, int], float]
    p_adjusted: Mapping[tuple[int, int], float]
    wins: frozenset[tuple[int, int]]


class Evidence:
    """Estimates and tests for a run that asked every candidate every item.

    `design` holds the keyword arguments that tell a `stats` function how the items were drawn. It
    is safe for the scores of any pair, and `design_of` is sharper for particular candidates.
    """

    level = 1 - ALPHA
    corrected = False
    at_any_look = False
    """Whether its tests hold however often one looks at them."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.uncorrected: Evidence = self
        self.size = len(outcomes.candidates)
        self.scale = outcomes.scale
        # What one item can score, which a subclass may widen.
        self.bounds = outcomes.scale
        self.weights, self.clusters = outcomes.weights(), outcomes.clusters()
        self.factors = outcomes.variance_factors()
        # Cost and latency are of all requests, whichever items the score applies to.
        self._traffic = self.weights if outcomes.parts is None else weights_of(outcomes.items)
        self._repeats, self._noise = _noise_in(outcomes, outcomes.score)
        self._cost_noise = _noise_in(outcomes, outcomes.cost)[1]
        self.design = self._design_with(np.sort(self._noise, axis=0)[-2:].sum(axis=0))
        self._luck = [outcomes.luck.get(candidate.name) for candidate in outcomes.candidates]
        self._costs = outcomes.per_item(outcomes.cost)
        gaps = np.isnan(outcomes.score) & outcomes.applies
        self.with_gaps = set(outcomes.candidate[gaps].tolist())
        self._scores = {
            "seen": outcomes.per_item(outcomes.score),
            "worst": outcomes.per_item(np.where(gaps, self.scale[0], outcomes.score)),
            "best": outcomes.per_item(np.where(gaps, self.scale[1], outcomes.score)),
        }
        self._tests: dict[tuple[int, Fill, int, Fill], tuple[float, float] | None] = {}

    def design_of(self, *candidates: int) -> dict[str, Any]:
        """Return the design for one candidate's scores, or for the gap between two."""
        return self._design_with(self._noise[list(candidates)].sum(axis=0))

    def noise(self, candidate: int, *, single: bool = False) -> Floats:
        """Return each item's variance from run to run: of its score, or of a `single` answer."""
        noise: Floats = self._noise[candidate]
        return noise * self._repeats[candidate] if single else noise

    def _design_with(self, noise: Floats) -> dict[str, Any]:
        census = None if self.factors is None else Census(self.factors, noise)
        return {"weights": self.weights, "clusters": self.clusters, "census": census}

    def _of_traffic(self, noise: Floats) -> dict[str, Any]:
        return self._design_with(noise) | {"weights": self._traffic}

    def scores(self, candidate: int, scenario: Scenario = SEEN) -> NDArray[np.float64]:
        row: NDArray[np.float64] = self._scores[self._fill(candidate, scenario)][candidate]
        return row

    def mean(self, candidate: int, scenario: Scenario = SEEN) -> float:
        """Return the mean score, or minus infinity if nothing was measured, to sort last."""
        mean = self._average(self.scores(candidate, scenario))
        return -np.inf if mean is None else mean

    def standing(self, scenario: Scenario = SEEN) -> Standing:
        """Test every pair, with Holm's correction, and return who beats whom."""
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

    def standing_for_choice(self, scenario: Scenario) -> Standing:
        """Return who beats whom, as far as the choice and its status rest on that."""
        return self.standing(scenario)

    def finished(self, *candidates: int) -> bool:
        """Whether these were asked every item."""
        return True

    def score(self, candidate: int) -> Estimate:
        return self.score_on(candidate, None)

    def score_on(self, candidate: int, positions: Positions) -> Estimate:
        """Return the candidate's score on some of the items, or on all."""
        return self.estimate(candidate, self.scores(candidate), self.scale, positions)

    def score_if(self, candidate: int, fill: Fill) -> Estimate:
        """Return the candidate's score as it would be with its unmeasured outcomes filled in."""
        return self.estimate(candidate, self.scores(candidate, {candidate: fill}), self.bounds)

    def gap(self, a: int, b: int, scenario: Scenario) -> float | None:
        return self._average(self.scores(a, scenario) - self.scores(b, scenario))

    def p_value(self, a: int, b: int, scenario: Scenario) -> float:
        first, second = self.scores(a, scenario), self.scores(b, scenario)
        return stats.paired_test(first, second, bounds=self.bounds, **self.design_of(a, b))

    def costs_differ(self, a: int, b: int) -> bool:
        """Whether two candidates' costs differ by more than chance, item by item."""
        design = self._of_traffic(self._cost_noise[a] + self._cost_noise[b])
        return stats.paired_test(self._costs[a], self._costs[b], bounds=None, **design) <= ALPHA

    def cost(self, candidate: int, bounds: Bounds | None) -> Estimate:
        """Estimate the cost of 1,000 requests, which `bounds` are for too."""
        design = self._of_traffic(self._cost_noise[candidate] * 1000**2)
        return self._interval(candidate, self._costs[candidate] * 1000, bounds, None, design)

    def estimate(
        self, candidate: int, values: Floats, bounds: Bounds | None, positions: Positions = None
    ) -> Estimate:
        """Estimate the mean of one of the candidate's per-item figures, over some items or all."""
        design = self._design_for(candidate, values)
        return self._interval(candidate, values, bounds, positions, design)

    def _design_for(self, candidate: int, values: Floats) -> Mapping[str, Any]:
        noise = self._noise[candidate]
        if noise.any() and not np.array_equal(values, self.scores(candidate), equal_nan=True):
            # The figure's own repeats are not at hand. They vary no more than the items do.
            known = values[~np.isnan(values)]
            noise = (known.var() if len(known) else 0.0) / np.maximum(self._repeats[candidate], 1)
        return self._design_with(noise)

    def _interval(
        self,
        candidate: int,
        values: Floats,
        bounds: Bounds | None,
        positions: Positions,
        design: Mapping[str, Any],
    ) -> Estimate:
        kept = slice(None) if positions is None else positions
        return stats.mean(values[kept], bounds=bounds, level=self.level, **part_of(design, kept))

    def quantile(
        self, candidate: int, values: Floats, items: NDArray[np.intp], q: float
    ) -> Estimate:
        """Estimate a quantile of single requests. Averaging repeats would hide the slow ones."""
        weights = (1 if self._traffic is None else self._traffic[items]) / np.bincount(items)[items]
        if self._traffic is not None and self.factors is not None:
            # The sampled items keep their share beside a census, however few of them were asked.
            drawn = self.factors[items] > 0
            if asked := weights[drawn].sum():
                weights[drawn] *= self._traffic[self.factors > 0].sum() / asked
        clusters = items if self.clusters is None else self.clusters[items]
        return stats.quantile(values, q, weights=weights, clusters=clusters, level=self.level)

    def difference(self, a: int, b: int) -> Estimate:
        first, second = self.scores(a), self.scores(b)
        design = self.design_of(a, b)
        return stats.difference(first, second, bounds=self.bounds, level=self.level, **design)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        own, other = self.scores(choice, scenario), self.scores(rival, scenario)
        bounds, design = self.bounds, self.design_of(choice, rival)
        return stats.loss_bound(own, other, rivals=among, bounds=bounds, level=self.level, **design)

    def shown_score(self, candidate: int) -> Estimate:
        """Return the score, with its interval reaching lower by the luck of its tries."""
        found, luck = self.score(candidate), self._luck[candidate]
        if luck is None or found.low is None:
            return found
        low = min(max(found.low - luck.amount, self.scale[0]), found.low)
        return replace(found, low=low, method=f"{found.method}, one of {luck.tries} tries")

    def shown_difference(self, a: int, b: int) -> Estimate:
        """Return a − b, with its interval widened by the luck of either one's earlier tries."""
        found, span = self.difference(a, b), self.scale[1] - self.scale[0]
        if found.low is None or found.high is None:
            return found
        low = min(max(found.low - self._earlier_luck(a), -span), found.low)
        high = max(min(found.high + self._earlier_luck(b), span), found.high)
        return replace(found, low=low, high=high)

    def most_lost(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        """Bound the loss, allowing for the luck of the choice's earlier tries."""
        return self.loss_bound(choice, rival, scenario, among) + self._earlier_luck(choice)

    def _earlier_luck(self, candidate: int) -> float:
        """Return the luck, or 0 if all tries are in this run, where Holm's correction covers it."""
        luck = self._luck[candidate]
        return luck.amount if luck and luck.elsewhere else 0.0

    def _p_beyond_luck(self, a: int, b: int, scenario: Scenario, gap: float) -> float:
        """Return the p-value of what is left of the leader's lead without its luck."""
        p, leader = self.p_value(a, b, scenario), a if gap > 0 else b
        if not (luck := self._earlier_luck(leader)):
            return p
        seen, lead = self.difference(leader, a + b - leader), abs(gap) - luck
        if lead <= 0 or seen.value is None or seen.low is None:
            return 1.0
        return max(p, p_value(replace(seen, value=lead, low=lead - (seen.value - seen.low))))

    def _fill(self, candidate: int, scenario: Scenario) -> Fill:
        return scenario.get(candidate, "seen") if candidate in self.with_gaps else "seen"

    def _test(self, a: int, b: int, scenario: Scenario) -> tuple[float, float] | None:
        """Return the p-value and the gap, or None if the two share no measured item."""
        key = (a, self._fill(a, scenario), b, self._fill(b, scenario))
        if key not in self._tests:
            gap = self.gap(a, b, scenario)
            self._tests[key] = (
                None if gap is None else (self._p_beyond_luck(a, b, scenario, gap), gap)
            )
        return self._tests[key]

    def _average(self, values: NDArray[np.float64]) -> float | None:
        known = ~np.isnan(values)
        if self.weights is not None:
            known &= self.weights > 0
        if not known.any():
            return None
        if self.factors is None:
            weights = None if self.weights is None else self.weights[known]
            mean = float(np.average(values[known], weights=weights))
        else:
            mean = Split.of(values, self.weights, None, Census(self.factors)).mean
        # Rounded, or the order of the rows would decide between equal scores.
        return round(mean, 11)


def part_of(design: Mapping[str, Any], kept: NDArray[np.intp] | slice) -> dict[str, Any]:
    """Return the design of some of the items."""
    return {name: None if column is None else column[kept] for name, column in design.items()}


def _noise_in(outcomes: Outcomes, column: Floats) -> tuple[Floats, Floats]:
    """Count each candidate's measured repeats by item, and estimate the variance of their mean.

    Only a census needs these. Elsewhere the spread between items holds that of their repeats.
    """
    shape = (len(outcomes.candidates), len(outcomes.items))
    if outcomes.variance_factors() is None:
        return np.zeros(shape), np.zeros(shape)
    known = ~np.isnan(column)
    cell = (outcomes.candidate * shape[1] + outcomes.item)[known]
    strays = column[known] - outcomes.per_item(column).ravel()[cell]
    strays[np.abs(strays) <= ROUNDING * np.abs(column[known])] = 0.0
    repeats, squares = (
        np.bincount(cell, each, shape[0] * shape[1]).reshape(shape).astype(np.float64)
        for each in (None, strays**2)
    )
    variances = np.array(list(map(answer_variance, squares, repeats)))
    return repeats, variances / np.maximum(repeats, 1)


# Evidence on an error rate that is pooled over the set, such as WER. The score is 1 − the rate.
#
# A pooled rate is a ratio of totals. Each item stands in the tests by its linearised value: the
# score, less the item's errors beyond those that its length leads one to expect, in lengths of an
# average item. The mean of these is the score, and their spread is the ratio's.


class PooledEvidence(Evidence):
    def __init__(self, outcomes: Outcomes) -> None:
        super().__init__(outcomes)
        assert outcomes.pooled is not None
        errors, self._sizes = outcomes.pooled.errors, outcomes.pooled.sizes
        self._errors = outcomes.per_item(errors)
        lost = np.maximum(self._sizes[outcomes.item], 1.0)
        for fill, filler in (("seen", np.nan), ("worst", lost), ("best", 0.0)):
            rows = outcomes.per_item(np.where(np.isnan(errors), filler, errors))
            rates = [linearised(row, self._sizes, self.weights) for row in rows]
            self._scores[fill] = 1 - np.array(rates)

    def rate(self, candidate: int, positions: Positions = None) -> Estimate:
        kept = slice(None) if positions is None else positions
        errors = np.full(len(self._sizes), np.nan)
        errors[kept] = self._errors[candidate, kept]
        values = linearised(errors, self._sizes, self.weights)
        design = part_of(self._design_for(candidate, values), kept)
        return pooled_rate(values[kept], self.level, **design)

    def score_on(self, candidate: int, positions: Positions) -> Estimate:
        return complement(self.rate(candidate, positions))

    def score_if(self, candidate: int, fill: Fill) -> Estimate:
        rates = 1 - self.scores(candidate, {candidate: fill})
        return complement(pooled_rate(rates, self.level, **self._design_for(candidate, rates)))

    def p_value(self, a: int, b: int, scenario: Scenario) -> float:
        first, second, design = self._pair(a, b, scenario)
        return stats.paired_test(first, second, **design)

    def difference(self, a: int, b: int) -> Estimate:
        first, second, design = self._pair(a, b, SEEN)
        return stats.difference(first, second, level=self.level, **design)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        first, second, design = self._pair(choice, rival, scenario)
        bound = stats.loss_bound(first, second, rivals=among, level=self.level, **design)
        if (highest := self.rate(choice).high) is None:
            return bound
        # However wildly a rival's errors vary, it cannot make fewer than none.
        return min(bound, highest + self.mean(choice) - self.mean(choice, scenario))

    def _pair(self, a: int, b: int, scenario: Scenario) -> tuple[Floats, Floats, dict[str, Any]]:
        first, second, bounds = as_pair(self.scores(a, scenario) - self.scores(b, scenario))
        return first, second, {**self.design_of(a, b), "bounds": bounds}
