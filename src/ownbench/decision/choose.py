"""The decision: who is eligible, who is tied for best, who is chosen, and how firmly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from ownbench import stats
from ownbench.core.rules import Rules
from ownbench.core.types import Candidate
from ownbench.decision.evidence import SEEN, Evidence, Scenario, Standing
from ownbench.decision.preferences import Preferences, TieBreak
from ownbench.decision.requirements import unmet
from ownbench.decision.results import DecisionStatus, Score

Obstacle = Literal["ineligible", "unmeasured", "alone", "all wrong"]


@dataclass(frozen=True)
class Finding:
    """All that the sentences of a decision are made from. Candidates are positions."""

    status: DecisionStatus
    eligible: list[int]
    ineligible: dict[int, list[str]]
    leader: int | None
    tie_break: TieBreak | None = None
    tied_with: Sequence[int] = ()
    # A candidate that the preferences favour over the choice, and the rival that beats it.
    passed_over: tuple[int, int] | None = None
    loss_bound: float | None = None
    more_items: int | None = None
    # Whether the status is lower than the measured outcomes alone would give.
    weakened: bool = False
    obstacle: Obstacle | None = None


def choose(
    evidence: Evidence, candidates: Sequence[Candidate], scores: Sequence[Score], rules: Rules
) -> Finding:
    faults = [list(unmet(c, s, rules.require)) for c, s in zip(candidates, scores, strict=True)]
    ineligible = {index: reasons for index, reasons in enumerate(faults) if reasons}
    eligible = [index for index in range(len(candidates)) if index not in ineligible]
    standing = evidence.standing()
    measured = [index for index in eligible if scores[index].score.value is not None]
    by_name = sorted(measured, key=lambda index: candidates[index].name)
    leader = max(by_name, key=standing.means.__getitem__, default=None)
    preferences = Preferences(rules.prefer, candidates, scores, cache(evidence.costs_differ))
    chooser = _Chooser(evidence, preferences, eligible, rules)
    tie_break = chooser.pick(standing)
    obstacle = chooser.obstacle(standing, measured, tie_break)
    if obstacle or tie_break is None:
        return Finding("none", eligible, ineligible, leader, obstacle=obstacle)
    choice = tie_break.choice
    seen = chooser.loss_bounds(choice, SEEN)
    # The status has to hold however the unmeasured outcomes fall.
    worst = chooser.loss_bounds(choice, chooser.against(choice))
    status = chooser.status([*seen.values(), *worst.values()])
    unbeaten = [rival for rival in chooser.unbeaten(standing) if rival != choice]
    open_ = [rival for rival, bound in seen.items() if bound > chooser.margin]
    return Finding(
        status,
        eligible,
        ineligible,
        choice if standing.means[choice] == max(standing.means[c] for c in eligible) else leader,
        tie_break,
        tied_with=unbeaten or [rival for rival in seen if (choice, rival) not in standing.wins],
        passed_over=chooser.passed_over(choice, standing),
        loss_bound=max([0.0, *seen.values(), *worst.values()]),
        more_items=chooser.more_items(choice, open_) if open_ else None,
        weakened=status != chooser.status(list(seen.values())),
    )


class _Chooser:
    def __init__(
        self, evidence: Evidence, preferences: Preferences, eligible: list[int], rules: Rules
    ) -> None:
        self._evidence = evidence
        self._preferences = preferences
        self._eligible = eligible
        self.margin = rules.margin * (evidence.scale[1] - evidence.scale[0])

    def unbeaten(self, standing: Standing) -> list[int]:
        """Only a candidate that meets the requirements can put another out."""
        eligible = self._eligible
        return [c for c in eligible if not any((r, c) in standing.wins for r in eligible)]

    def pick(self, standing: Standing) -> TieBreak | None:
        tied = self.unbeaten(standing)
        return self._preferences.break_tie(tied, standing.means) if tied else None

    def passed_over(self, choice: int, standing: Standing) -> tuple[int, int] | None:
        others = [c for c in self._eligible if standing.means[c] > standing.means[choice]]
        favourite = self._preferences.break_tie([choice, *others], standing.means).choice
        beaten_by = [r for r in self._eligible if (r, favourite) in standing.wins]
        return (favourite, max(beaten_by, key=standing.means.__getitem__)) if beaten_by else None

    def obstacle(
        self, standing: Standing, measured: list[int], pick: TieBreak | None
    ) -> Obstacle | None:
        """Why no choice can be named, if none can."""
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

    def against(self, choice: int) -> Scenario:
        return {c: "worst" if c == choice else "best" for c in self._eligible}

    def _in_doubt(self, choice: int) -> bool:
        """Whether the unmeasured outcomes, falling one way or another, would change the choice."""
        if not self._evidence.with_gaps & set(self._eligible):
            return False
        scenarios = [self.against(choice)]
        for rival in (rival for rival in self._eligible if rival != choice):
            scenarios.append({c: "best" if c == rival else "worst" for c in self._eligible})
        picks = (self.pick(self._evidence.standing(scenario)) for scenario in scenarios)
        return any(pick is None or pick.choice != choice for pick in picks)

    def loss_bounds(self, choice: int, scenario: Scenario) -> dict[int, float]:
        """How much worse the choice could be than each rival that it does not safely beat."""
        evidence = self._evidence
        wins = evidence.standing(scenario).wins
        rivals = [rival for rival in self._eligible if rival != choice]

        def is_safe(rival: int) -> bool:
            """A win that ended a race already allows for failures that were not seen."""
            raced = not evidence.finished(choice, rival)
            return raced or evidence.loss_bound(choice, rival, scenario, 1) <= self.margin

        # On partial credit, being a little better on every item seen passes the test, though a
        # few unseen total failures would outweigh it. Such a win is not yet safe.
        return {
            rival: evidence.loss_bound(choice, rival, scenario, len(rivals))
            for rival in rivals
            if (choice, rival) not in wins or not is_safe(rival)
        }

    def status(self, loss_bounds: list[float]) -> DecisionStatus:
        if not loss_bounds:
            return "winner"
        return "equivalent" if max(loss_bounds) <= self.margin else "provisional"

    def more_items(self, choice: int, open_rivals: list[int]) -> int | None:
        """Until every open rival is bounded within the margin, or one of them wins."""
        evidence = self._evidence
        if evidence.corrected or not evidence.finished(choice, *open_rivals):
            return None
        pairs = math.comb(evidence.size, 2)

        def needed(a: int, b: int, margin: float, comparisons: int) -> float:
            items = stats.items_needed(
                evidence.scores(a),
                evidence.scores(b),
                margin=margin,
                comparisons=comparisons,
                bounds=evidence.bounds,
                **evidence.design,
            )
            return math.inf if items is None else items

        rivals = len(self._eligible) - 1
        to_hold = max(needed(choice, rival, self.margin, rivals) for rival in open_rivals)
        to_fall = min(needed(rival, choice, 0.0, pairs) for rival in open_rivals)
        if math.isinf(total := min(to_hold, to_fall)):
            return None
        have = len(evidence.scores(choice))
        more = max(total - have, have / 10, 10)
        # Two digits: the figure is a forecast from a gap that is itself uncertain.
        step = 10 ** (len(str(int(more))) - 2)
        return int(math.ceil(more / step) * step)
