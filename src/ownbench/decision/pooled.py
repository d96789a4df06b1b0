"""Evidence on an error rate that is pooled over the set, such as WER. The score is 1 − the rate.

A pooled rate is a ratio of totals. Each item stands in the tests by its linearised value: the
score, less the item's errors beyond those that its length leads one to expect, in lengths of an
average item. The mean of these is the score, and their spread is the ratio's.
"""

from typing import Any

import numpy as np

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.decision.evidence import SEEN, Evidence, Positions, Scenario
from ownbench.stats.rates import as_pair, complement, linearised, rate_interval
from ownbench.stats.sample import Floats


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
        return rate_interval(self.estimate(candidate, values, None, positions), self.level)

    def score_on(self, candidate: int, positions: Positions) -> Estimate:
        return complement(self.rate(candidate, positions))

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
