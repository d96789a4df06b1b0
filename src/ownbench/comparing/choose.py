"""The decision: who is eligible, who is in the running, who is chosen, and how firmly."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import numpy as np

from ownbench.comparing.evidence import ALPHA, SEEN, Evidence, Scenario, Standing
from ownbench.comparing.grader import Doubt, Grader
from ownbench.comparing.preferences import Preferences, TieBreak, unmet
from ownbench.comparing.requirements import Held
from ownbench.comparing.results import DecisionStatus, Score
from ownbench.core.outcomes import Outcomes
from ownbench.core.rules import Rules
from ownbench.stats.length import gap_at_equal_length, is_longer
from ownbench.stats.power import growth_to_settle
from ownbench.stats.sample import Floats, critical_value

Obstacle = Literal["ineligible", "unmeasured", "alone", "all wrong", "shared words", "length"]

# An open choice is followed by more items and another look, so one look may not spend all 5%.
_ALPHA_PER_LOOK = 0.02
# Scores that differ by just the margin on paper can differ by a little less in floating point.
_ROUNDING = 1e-9
_MOST_SIMULATED = 12
_FIRMNESS = {"provisional": 0, "equivalent": 1, "winner": 2}


@dataclass(frozen=True)
class Finding:
    """All that the sentences of a decision are made from. Candidates are positions."""

    status: DecisionStatus
    eligible: list[int]
    ineligible: dict[int, list[str]]
    leader: int | None
    tie_break: TieBreak | None = None
    tied_with: Sequence[int] = ()
    # A rival that is surely better than the choice, though by less than the margin.
    beaten_by: int | None = None
    # A candidate that the preferences favour over the choice, and the rival that puts it out.
    passed_over: tuple[int, int] | None = None
    loss_bound: float | None = None
    more_items: int | None = None
    # Whether the status is lower than the measured outcomes alone would give.
    weakened: bool = False
    obstacle: Obstacle | None = None
    # The status if every grade is taken at its word.
    by_grades: DecisionStatus = "none"
    doubt: Doubt | None = None
    # The candidate that an unchecked judge put first, and a rival whose answers are shorter.
    longer: tuple[int, int] | None = None
    # The limits that the choice is not shown to meet.
    unproven: Sequence[Held] = ()
    # Rivals that could overturn it, each with the limits that it is not shown to miss.
    may_qualify: Mapping[int, Sequence[Held]] = field(default_factory=dict)


def choose(
    evidence: Evidence,
    outcomes: Outcomes,
    scores: Sequence[Score],
    rules: Rules,
    grader: Grader,
    doubts: Sequence[Doubt] = (),
    lengths: Floats | None = None,
    held: Sequence[Sequence[Held]] = (),
) -> Finding:
    """Choose by the grades, then lower the status to what their grader and the limits can bear.

    `lengths` has those of each candidate's answers by item, if the grader may be swayed by them.
    `held` has how each candidate stands to the limits on metrics.
    """
    candidates = outcomes.candidates
    held = held or [[] for _ in candidates]
    terms = [list(unmet(c, s, rules.require)) for c, s in zip(candidates, scores, strict=True)]
    missed = [[limit for limit in own if limit.rules_out] for own in held]
    faults = [
        [*own, *(limit.why for limit in limits)] for own, limits in zip(terms, missed, strict=True)
    ]
    ineligible = {index: reasons for index, reasons in enumerate(faults) if reasons}
    eligible = [index for index in range(len(candidates)) if index not in ineligible]
    if grader.blind:
        return Finding("none", eligible, ineligible, None, obstacle="shared words")
    preferences = Preferences(rules.prefer, candidates, scores, cache(evidence.costs_differ))
    chooser = Chooser(evidence, outcomes, preferences, eligible, rules)
    finding = replace(chooser.finding(scores), ineligible=ineligible)
    if finding.tie_break is None:
        return finding
    choice = finding.tie_break.choice
    if grader.unchecked:
        rival = None if lengths is None else chooser.shorter_rival(choice, lengths)
        if rival is not None:
            longer = choice, rival
            return Finding("none", eligible, ineligible, None, obstacle="length", longer=longer)
        finding = replace(finding, status="provisional")
    for doubt in doubts if finding.status != "provisional" else ():
        turned = Chooser(doubt.against(choice), outcomes, preferences, eligible, rules)
        if _FIRMNESS[turned.status_of(choice)] < _FIRMNESS[finding.status]:
            finding = replace(finding, status="provisional", doubt=doubt)
            break
    may_qualify = {
        rival: limits
        for rival, limits in enumerate(missed)
        if limits and not terms[rival] and all(each.state != "failed" for each in limits)
        if Chooser(evidence, outcomes, preferences, [choice, rival], rules).status_of(choice)
        == "provisional"
    }
    return _held_back(finding, [own for own in held[choice] if own.state != "met"], may_qualify)


def _held_back(
    finding: Finding, unproven: Sequence[Held], may_qualify: Mapping[int, Sequence[Held]]
) -> Finding:
    if not (unproven or may_qualify):
        return finding
    forecasts = [finding.more_items, *(limit.more_items for limit in unproven)]
    return replace(
        finding,
        status="provisional",
        unproven=unproven,
        may_qualify=may_qualify,
        more_items=max(filter(None, forecasts), default=None),
    )


class Chooser:
    """Makes the choice, taking every grade at its word."""

    def __init__(
        self,
        evidence: Evidence,
        outcomes: Outcomes,
        preferences: Preferences,
        eligible: list[int],
        rules: Rules,
    ) -> None:
        self._evidence = evidence
        self._names = [candidate.name for candidate in outcomes.candidates]
        self._preferences = preferences
        self._eligible = eligible
        span = evidence.scale[1] - evidence.scale[0]
        self.margin = rules.margin * span / outcomes.points_per_score
        self._alpha = ALPHA if evidence.at_any_look else _ALPHA_PER_LOOK

    def finding(self, scores: Sequence[Score]) -> Finding:
        # Who is said to be tied or beaten follows the table of pairs, which spends all 5%.
        eligible, standing = self._eligible, self._evidence.standing()
        measured = [index for index in eligible if scores[index].score.value is not None]
        by_name = sorted(measured, key=self._names.__getitem__)
        leader = max(by_name, key=standing.means.__getitem__, default=None)
        tie_break = self.pick(SEEN)
        obstacle = self._obstacle(standing, measured, tie_break)
        if obstacle or tie_break is None:
            return Finding("none", eligible, {}, leader, obstacle=obstacle)
        choice = tie_break.choice
        seen = self._loss_bounds(choice, SEEN)
        # The status has to hold however the unmeasured outcomes fall.
        bounds = [*seen.values(), *self._loss_bounds(choice, self._against(choice)).values()]
        status = self._status(bounds)
        better = self._beating(choice, standing)
        level = [r for r in seen if r not in better and (choice, r) not in standing.wins]
        unbeaten = [rival for rival in level if not self._beating(rival, standing)]
        highest = max(standing.means[c] for c in eligible)
        as_seen = self._status(list(seen.values()))
        is_open = as_seen == "provisional"
        return Finding(
            status,
            eligible,
            {},
            choice if standing.means[choice] == highest else leader,
            tie_break,
            tied_with=unbeaten or level,
            beaten_by=max(better, key=standing.means.__getitem__, default=None),
            passed_over=self._passed_over(choice, standing),
            loss_bound=max([0.0, *bounds]),
            more_items=self._more_items(choice, list(seen), standing) if is_open else None,
            weakened=status != as_seen,
            by_grades=status,
        )

    def status_of(self, choice: int) -> DecisionStatus:
        scenarios = SEEN, self._against(choice)
        return self._status([b for s in scenarios for b in self._loss_bounds(choice, s).values()])

    def shorter_rival(self, choice: int, lengths: Floats) -> int | None:
        """Find a rival with shorter answers that the choice is not seen to match at equal length.

        Where its answers are longer on nearly every item, nothing shows that it would.
        """
        evidence, means = self._evidence, self._standing(SEEN).means
        for rival in sorted(self._eligible, key=lambda c: (-means[c], self._names[c])):
            if not is_longer(lengths[choice], lengths[rival]):
                continue
            gaps = evidence.scores(choice) - evidence.scores(rival)
            gap = gap_at_equal_length(gaps, lengths[choice], lengths[rival], evidence.weights)
            # One that was chosen for its price need only stay within the margin.
            favoured = self._preferences.favours(choice, rival)
            if gap is None or gap < (-self.margin if favoured else 0.0):
                return rival
        return None

    def _standing(self, scenario: Scenario) -> Standing:
        standing = self._evidence.standing_for_choice(scenario)
        if self._alpha == ALPHA:
            return standing
        p = standing.p_adjusted
        wins = {(a, b) for a, b in standing.wins if p[min(a, b), max(a, b)] <= self._alpha}
        return replace(standing, wins=frozenset(wins))

    def _beating(self, candidate: int, standing: Standing) -> list[int]:
        """List the rivals that beat a candidate. Only an eligible one can put another out."""
        return [rival for rival in self._eligible if (rival, candidate) in standing.wins]

    def running(self, scenario: Scenario) -> list[int]:
        """List the candidates among which the preferences may choose.

        Each is less than the margin behind the best: at just the margin, no number of items
        would show that its loss does not matter. One that is beaten stays only if that is shown.
        """
        standing, rivals = self._standing(scenario), len(self._eligible) - 1
        unbeaten = [c for c in self._eligible if not self._beating(c, standing)]
        best = max((standing.means[c] for c in unbeaten), default=math.inf)
        lowest = min(best, best - self.margin + _ROUNDING)
        return [
            candidate
            for candidate in self._eligible
            if standing.means[candidate] >= lowest
            and all(
                self._evidence.most_lost(candidate, rival, scenario, rivals) <= self.margin
                for rival in self._beating(candidate, standing)
            )
        ]

    def pick(self, scenario: Scenario) -> TieBreak | None:
        """Return the one that the preferences take of those in the running, if there are any."""
        running = self.running(scenario)
        if not running:
            return None
        return self._preferences.break_tie(running, self._standing(scenario).means)

    def _passed_over(self, choice: int, standing: Standing) -> tuple[int, int] | None:
        """Find who the preferences would take if they could take any that is not far behind."""
        means = standing.means
        others = [
            c
            for c in self._eligible
            if c != choice and (means[c] > means[choice] or not self._beating(c, standing))
        ]
        favourite = self._preferences.break_tie([choice, *others], means).choice
        if favourite in self.running(SEEN):
            return None
        ahead = self._beating(favourite, standing) or self._eligible
        return favourite, max(ahead, key=means.__getitem__)

    def _obstacle(
        self, standing: Standing, measured: list[int], pick: TieBreak | None
    ) -> Obstacle | None:
        """Say why no choice can be named, if none can."""
        evidence = self._evidence
        if not self._eligible:
            return "ineligible"
        if len(measured) < len(self._eligible) or pick is None or self._in_doubt(pick.choice):
            return "unmeasured"
        if evidence.size == 1:
            return "alone"
        if all(standing.means[index] <= evidence.scale[0] for index in measured):
            return "all wrong"
        return None

    def _against(self, choice: int) -> Scenario:
        """Return the scenario in which all that was not measured falls against the choice."""
        return {c: "worst" if c == choice else "best" for c in self._eligible}

    def _in_doubt(self, choice: int) -> bool:
        """Whether the unmeasured outcomes, falling one way or another, would change the choice."""
        if not self._evidence.with_gaps & set(self._eligible):
            return False
        scenarios = [self._against(choice)]
        for rival in (rival for rival in self._eligible if rival != choice):
            scenarios.append({c: "best" if c == rival else "worst" for c in self._eligible})
        return any(pick is None or pick.choice != choice for pick in map(self.pick, scenarios))

    def _loss_bounds(self, choice: int, scenario: Scenario) -> dict[int, float]:
        """Bound how much worse the choice could be than each rival that it does not safely beat."""
        evidence = self._evidence
        wins = self._standing(scenario).wins
        rivals = [rival for rival in self._eligible if rival != choice]

        def is_safe(rival: int) -> bool:
            """Whether a win holds against unseen failures, as one that ended a race does."""
            raced = not evidence.finished(choice, rival)
            return raced or evidence.most_lost(choice, rival, scenario, 1) <= self.margin

        # On partial credit, being a little better on every item seen passes the test, though a
        # few unseen total failures would outweigh it. Such a win is not yet safe.
        return {
            rival: evidence.most_lost(choice, rival, scenario, len(rivals))
            for rival in rivals
            if (choice, rival) not in wins or not is_safe(rival)
        }

    def _status(self, loss_bounds: list[float]) -> DecisionStatus:
        if not loss_bounds:
            return "winner"
        return "equivalent" if max(loss_bounds) <= self.margin else "provisional"

    def _more_items(self, choice: int, rivals: list[int], standing: Standing) -> int | None:
        """Forecast how many more items would make the status firm, for whichever is then chosen."""
        evidence = self._evidence
        if evidence.corrected or not evidence.finished(choice, *rivals):
            return None
        nearest = sorted(rivals, key=lambda c: (-standing.means[c], self._names[c]))
        contenders = [choice, *nearest[: _MOST_SIMULATED - 1]]
        errors = np.zeros((len(contenders), len(contenders)))
        for a, b in zip(*np.triu_indices(len(contenders), 1), strict=True):
            gap = evidence.difference(contenders[a], contenders[b])
            if gap.low is None or gap.high is None or gap.reason:
                return None
            errors[a, b] = errors[b, a] = (gap.high - gap.low) / 2
        times = growth_to_settle(
            np.array([standing.means[c] for c in contenders]),
            errors / critical_value(evidence.level, math.inf),
            np.array([[self._preferences.favours(a, b) for b in contenders] for a in contenders]),
            margin=self.margin,
            to_win=self._alpha / math.comb(evidence.size, 2),
            to_bound=(1 - evidence.level) / (len(self._eligible) - 1),
        )
        if times is None:
            return None
        more = max((times - 1) * len(evidence.scores(choice)), 10)
        # Two digits: the figure is a forecast from a gap that is itself uncertain.
        step = 10 ** (len(str(int(more))) - 2)
        return int(math.ceil(more / step) * step)
