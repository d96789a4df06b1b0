"""Gaps, tests and scores from a review. They hold whenever people stop reading."""

import math
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ownbench import stats
from ownbench.comparing.evidence import ALPHA, SEEN, Evidence, Fill, Scenario, Standing
from ownbench.comparing.reviewed.readings import UNMEASURED, Readings
from ownbench.core.estimate import Estimate
from ownbench.stats import sequential
from ownbench.stats.sample import Codes, Floats, Mask

AGREEING_READ = 20
"""So many of the items on which all agree must be read before a score is shown."""

# The census is measured and not sampled, but answers to it may vary. This many standard errors
# are allowed for that, which spends next to none of the error rate.
_ERRORS = 3.0
# The error rate of the bound on how often two candidates differ, which no gap can exceed.
_ALPHA_OF_DIFFERING = 0.001


class _Census(NamedTuple):
    """The census's part of a mean, its standard error, and the share of traffic that is left."""

    exact: float
    error: float
    rest: float


class _Gap(NamedTuple):
    """`rarity` is how much oftener the two differ in all that was drawn than in what was read."""

    census: _Census
    bets: sequential.GapBets
    items: int
    rarity: float

    @property
    def value(self) -> float:
        return self.census.exact + self.census.rest * self.bets.mean * self.rarity

    def lowest(self, alpha: float) -> float:
        exact, error, rest = self.census
        return max(-1.0, exact - _ERRORS * error + rest * self.bets.lowest(alpha))

    @property
    def p(self) -> float:
        """The one-sided p-value for 'it is at most 0'."""
        exact, error, rest = self.census
        needed = _ERRORS * error - exact
        return self.bets.p_at_most(needed / rest) if rest > 0 else float(needed >= 0)


class ReviewedEvidence(Evidence):
    """Evidence on gaps. Only their differences give its `mean`s a meaning."""

    at_any_look = True

    def __init__(self, plain: Evidence, readings: Readings) -> None:
        # There is one of these for each grade, so it takes over what `plain` has worked out.
        vars(self).update(vars(plain))
        self._luck = [None] * self.size
        self.readings, self._lineup = readings, readings.lineup
        self.scale = self.bounds = (0.0, 1.0)
        # What was skipped or failed holds back the status. It does not keep a choice unnamed, as
        # people can always read on.
        self.with_gaps = set()
        self._gap = cache(self._worked_out)
        self._lowest = cache(lambda a, b, fill, alpha: self._gap(a, b, fill).lowest(alpha))

    def finished(self, *candidates: int) -> bool:
        return False

    def _worked_out(self, a: int, b: int, fill: Fill) -> _Gap:
        """Return a − b, with what is not known at its worst for `a`, its best, or left out."""
        lineup, (low, high, _, reach) = self._lineup, self.readings.gaps(a, b)
        counted = (low == high) | (fill != "seen")
        values = np.where(counted, high if fill == "best" else low, 0.0)
        read = lineup.order[:reach]
        totals, weights = (lineup.by_cluster(x)[read] for x in (values, counted.astype(float)))
        parts = (totals, weights, lineup.surprises(a, b)[:reach])
        bets = sequential.GapBets(*(part / lineup.heaviest for part in parts))
        items = len(np.unique(lineup.item[counted & (lineup.turn < reach)]))
        in_doubt = self._in_doubt(a, b) if fill != "seen" else lineup.differ((a, b))
        known = np.where(self._in_doubt(a, b) & ~in_doubt, 0.0, lineup.asked_of((a, b)))
        drawn = lineup.by_cluster(in_doubt.astype(float)).sum() / (
            lineup.by_cluster(known).sum() or 1
        )
        seen = lineup.by_cluster((in_doubt & counted).astype(float))[read].sum()
        rarity = float(drawn * weights.sum() / seen) if seen else 1.0
        return _Gap(self._census(values, span=2.0), bets, items, rarity)

    def _in_doubt(self, a: int, b: int) -> Mask:
        """Mark the slots whose gap may not be 0: the answers differ, or a call failed."""
        failed = (self._lineup.codes[[a, b]] == UNMEASURED).any(axis=0)
        return np.asarray(self._lineup.differ((a, b)) | (failed & self._lineup.asked_of((a, b))))

    def _widest(self, a: int, b: int) -> float:
        """Bound the size of a gap by how often the two differ, which takes no reading."""
        lineup, in_doubt = self._lineup, self._in_doubt(a, b).astype(float)
        totals = lineup.by_cluster(in_doubt) / lineup.heaviest
        weights = lineup.by_cluster(lineup.asked_of((a, b)).astype(float)) / lineup.heaviest
        most = -sequential.GapBets(-totals, weights, np.zeros(0)).lowest(_ALPHA_OF_DIFFERING)
        exact, error, rest = self._census(in_doubt, span=1.0)
        return exact + _ERRORS * error + rest * most

    def _census(self, values: Floats, span: float) -> _Census:
        lineup = self._lineup
        own = lineup.cluster < 0
        error = self._unseen * span / 2
        if not own.any():
            return _Census(0.0, error, 1.0)
        items = np.unique(lineup.item[own], return_inverse=True)[1]
        tries, shares = np.bincount(items), np.bincount(items, lineup.weight[own])
        means = np.bincount(items, values[own]) / tries
        squares = np.bincount(items, (values[own] - means[items]) ** 2)
        # A few tries that happen to agree do not show that a request is answered steadily.
        pooled = squares.sum() / max(int((tries - 1).sum()), 1)
        variances = np.maximum(squares / np.maximum(tries - 1, 1), pooled) / tries
        error = math.sqrt(error**2 + shares**2 @ variances)
        return _Census(float(shares @ means), error, float(lineup.weight[~own].sum()))

    @cached_property
    def _unseen(self) -> float:
        """The error from common requests that only the other half of a benchmark holds."""
        lineup = self._lineup
        factors = np.array([item.variance_factor for item in lineup.items])[lineup.item]
        return math.sqrt(lineup.weight**2 @ np.maximum(factors - 1, 0))

    def _under(self, a: int, b: int, scenario: Scenario) -> Fill:
        own, other = scenario.get(a, "seen"), scenario.get(b, "seen")
        low, high, _, reach = self.readings.gaps(a, b)
        unknown = own != other and (low != high)[self._lineup.turn < reach].any()
        return own if unknown else "seen"

    @cached_property
    def _anchor(self) -> int:
        """The candidate that has been compared with the others on the most items."""
        every = range(self.size)
        return max(
            every, key=lambda a: sum(self.readings.gaps(a, b).reach for b in every if b != a)
        )

    def gap(self, a: int, b: int, scenario: Scenario) -> float:
        return self._gap(a, b, self._under(a, b, scenario)).value

    def mean(self, candidate: int, scenario: Scenario = SEEN) -> float:
        lead = 0.0 if candidate == self._anchor else self.gap(candidate, self._anchor, scenario)
        # Above the scale's floor, which would say that nothing was right.
        return round(2 + lead, 11)

    def p_value(self, a: int, b: int, scenario: Scenario) -> float:
        ahead, behind = (a, b) if self.gap(a, b, scenario) > 0 else (b, a)
        return min(1.0, 2 * self._gap(ahead, behind, self._under(ahead, behind, scenario)).p)

    def standing(self, scenario: Scenario = SEEN) -> Standing:
        p = {pair: self.p_value(*pair, scenario) for pair in combinations(range(self.size), 2)}
        adjusted = dict(zip(p, stats.holm(list(p.values())), strict=True))
        clear = (pair for pair, each in adjusted.items() if each <= ALPHA)
        wins = frozenset(pair if self.gap(*pair, scenario) > 0 else pair[::-1] for pair in clear)
        return Standing([self.mean(c, scenario) for c in range(self.size)], p, adjusted, wins)

    def difference(self, a: int, b: int) -> Estimate:
        gap = self._gap(a, b, "seen")
        if not gap.items:
            return Estimate.undefined("nothing has been read yet")
        low, high = self._lowest(a, b, "seen", ALPHA / 2), -self._lowest(b, a, "seen", ALPHA / 2)
        widest = self._widest(a, b)
        low, high = max(low, min(-widest, high)), min(high, max(widest, low))
        return Estimate(min(max(gap.value, low), high), low, high, gap.items, sequential.METHOD)

    def loss_bound(self, choice: int, rival: int, scenario: Scenario, among: int) -> float:
        return -self._lowest(choice, rival, self._under(choice, rival, scenario), ALPHA / among)

    def for_scores(self) -> Codes:
        """Return the slots that scores rest on, as people come to them.

        They are the census, the differing items as far as all pairs have been compared, and the
        first few on which all agree.
        """
        lineup = self._lineup
        reach = min(self.readings.gaps(*pair).reach for pair in lineup.pairs)
        ends = (max(reach, self._after(self._differ)), self._after(self._agree))
        slots = lineup.reading_order
        wanted = (lineup.turn < np.where(self._differ, *ends)) & (self._differ | self._agree)
        return slots[wanted[slots]]

    def _after(self, kind: Mask) -> int:
        """Count the clusters that it takes to come to enough with an item of this kind."""
        turns = np.unique(self._lineup.turn[kind & (self._lineup.cluster >= 0)])
        everything = len(self._lineup.order)
        return everything if len(turns) <= AGREEING_READ else min(turns[AGREEING_READ], everything)

    @cached_property
    def _differ(self) -> Mask:
        # Where a candidate was not asked, to differ would mean something else.
        every = range(self.size)
        return self._lineup.differ(every) & self._lineup.asked_of(every)

    @cached_property
    def _agree(self) -> Mask:
        return ~self._differ & self._lineup.asked_of(range(self.size))

    def score(self, candidate: int, fill: Fill = "seen") -> Estimate:
        """Join the scores on the census, on the items that differ, and on those that agree."""
        lineup, unread = self._lineup, self.readings.ungraded[candidate]
        unknown = {"seen": np.nan, "worst": 0.0, "best": 1.0}[fill]
        values = np.nan_to_num(self.readings.scores[candidate], nan=unknown)
        sampled, parts = lineup.cluster >= 0, []
        for kind in (self._differ & sampled, self._agree & sampled):
            reach = lineup.turn[kind & unread].min(initial=len(lineup.order))
            if reach < self._after(kind) or unread[~sampled].any():
                return Estimate.undefined("people have yet to read a few of the items that agree")
            if kind.any():
                parts.append((kind, self._score_on(values, kind & (lineup.turn < reach))))
        if np.isnan(values[~sampled]).any() or any(part.value is None for _, part in parts):
            return Estimate.undefined("answers that it needs were skipped, or never came")
        return self._joined(self._census(np.nan_to_num(values), span=1.0), parts)

    def _score_on(self, values: Floats, slots: Mask) -> Estimate:
        lineup = self._lineup
        if not slots.any():
            return Estimate.undefined("no item was read")
        design = sequential.Design.of(int(slots.sum()), lineup.weight[slots], lineup.cluster[slots])
        return sequential.mean(values[slots], design, self.scale, self.level)

    def _joined(self, census: _Census, parts: list[tuple[Mask, Estimate]]) -> Estimate:
        """Add up the parts, and their distances to each end as errors that are independent."""
        lineup = self._lineup
        asked = (self._differ | self._agree) & (lineup.cluster >= 0)
        growth = census.rest / (lineup.weight[asked].sum() or 1)
        shares = growth * np.array([lineup.weight[kind].sum() for kind, _ in parts])
        ends = np.array([[p.low, p.value, p.high] for _, p in parts], float).reshape(-1, 3)
        low, middle, high = ends.T
        value, spread = census.exact + shares @ middle, (_ERRORS * census.error) ** 2
        if len(parts) == 2:
            # How many items differ is itself an estimate.
            strays = growth * lineup.by_cluster((parts[0][0] - shares[0] / census.rest) * asked)
            spread += (2 * (middle[0] - middle[1])) ** 2 * (strays @ strays)
        below, above = (math.sqrt(spread + shares**2 @ (end - middle) ** 2) for end in (low, high))
        n = sum(part.n for _, part in parts) + len(np.unique(lineup.item[lineup.cluster < 0]))
        method = f"by agreeing and differing items, {sequential.METHOD}"
        return Estimate(float(value), max(value - below, 0.0), min(value + above, 1.0), n, method)
