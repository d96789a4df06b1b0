"""Evidence on a metric of the whole set, such as macro-F1 or BLEU."""

from functools import cache

import numpy as np

from ownbench.comparing.evidence import SEEN, Evidence, Fill, Positions, Scenario
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Counts, Outcomes
from ownbench.stats.totals import (
    FORMULAS,
    Influence,
    Spread,
    Tally,
    gap_between,
    influence,
    paired_gap,
    whole_set,
)


def tally_of(outcomes: Outcomes, counts: Counts, candidate: int, fill: Fill = "seen") -> Tally:
    """Average a candidate's counts over its repeats, with what was not measured filled in."""
    formula, own = FORMULAS[counts.formula], outcomes.candidate == candidate
    gaps = own & np.isnan(outcomes.score) & outcomes.applies
    counted = own & (~np.isnan(outcomes.score) | (gaps & (fill != "seen")))
    repeats = np.bincount(outcomes.item[counted], minlength=len(outcomes.items))
    kept = counted[counts.row]
    rows, amounts = counts.row[kept], counts.amounts[kept]
    if fill != "seen":
        filled = formula.best(amounts) if fill == "best" else formula.worst(amounts)
        amounts = np.where(gaps[rows, None], filled, amounts)
    item = outcomes.item[rows]
    amounts = amounts / repeats[item, None]
    tally = Tally.merged(formula, item, counts.group[kept], amounts, repeats > 0)
    if fill != "worst":
        return tally
    return tally.with_false_alarms(np.unique(outcomes.item[gaps]), outcomes.weights())


class SetEvidence(Evidence):
    def __init__(self, outcomes: Outcomes) -> None:
        super().__init__(outcomes)
        counts = outcomes.counts
        assert counts is not None
        self._items = len(outcomes.items)
        self._tallies = cache(lambda candidate, fill: tally_of(outcomes, counts, candidate, fill))
        self._influence = cache(lambda *key: influence(self._tallies(*key), self.weights))

    def tally(self, candidate: int, scenario: Scenario = SEEN) -> Tally:
        return self._tallies(candidate, self._fill(candidate, scenario))

    def mean(self, candidate: int, scenario: Scenario = SEEN) -> float:
        found = self._influence(candidate, self._fill(candidate, scenario))
        return -np.inf if found is None else round(found.value, 11)

    def score_on(self, candidate: int, positions: Positions) -> Estimate:
        tally = self.tally(candidate)
        if positions is not None:
            tally = tally.within(np.isin(np.arange(self._items), positions))
        return whole_set(tally, level=self.level, **self.design_of(candidate))

    def score_if(self, candidate: int, fill: Fill) -> Estimate:
        tally = self.tally(candidate, {candidate: fill})
        return whole_set(tally, level=self.level, **self.design_of(candidate))

    def gap(self, a: int, b: int, scenario: Scenario) -> float | None:
        found = self._gap(a, b, scenario)
        return None if found is None else round(found.value, 11)

    def p_value(self, a: int, b: int, scenario: Scenario) -> float:
        spread = self._spread(a, b, scenario)
        return 1.0 if spread is None else spread.p

    def difference(self, a: int, b: int) -> Estimate:
        if (spread := self._spread(a, b, SEEN)) is None:
            return Estimate.undefined("no item was measured for both")
        return spread.estimate(self.level, lowest=-1.0)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        if (spread := self._spread(rival, choice, scenario)) is None:
            return 1.0
        high = spread.estimate(1 - (1 - self.level) / among, lowest=-1.0).high
        return 1.0 if high is None else high

    def _gap(self, a: int, b: int, scenario: Scenario) -> Influence | None:
        """Return a − b, on the items that both were measured on."""
        first, second = self.tally(a, scenario), self.tally(b, scenario)
        if not np.array_equal(first.measured, second.measured):
            return paired_gap(first, second, self.weights)
        own, other = (self._influence(c, self._fill(c, scenario)) for c in (a, b))
        return None if own is None or other is None else gap_between(own, other)

    def _spread(self, a: int, b: int, scenario: Scenario) -> Spread | None:
        found = self._gap(a, b, scenario)
        return None if found is None else Spread.of(found, **self.design_of(a, b))
