"""Who has to be asked more in a race: just those who keep its verdict from being firm."""

import math
from collections.abc import Collection, Sequence
from functools import cache

from ownbench.comparing.choose import Chooser
from ownbench.comparing.compare import guess_doubts
from ownbench.comparing.evidence import SEEN, Scenario
from ownbench.comparing.figures import Metrics, with_required
from ownbench.comparing.grader import SURE, Grading
from ownbench.comparing.measures import expense_of
from ownbench.comparing.preferences import Preferences, surely_meets, unmet
from ownbench.comparing.raced import RacedEvidence
from ownbench.comparing.requirements import Held
from ownbench.comparing.results import Expense, Score
from ownbench.core.errors import InputError
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.core.rules import Requirements, Rules
from ownbench.core.types import Candidate

WITHOUT_A_RACE = "Leave out --until-decided; --limit and --budget keep a run small."

# Nothing bounds a request's cost, and a few dear ones can decide the mean. A limit on cost counts
# as met only once it would hold with rare requests at this many times the limit.
_DEAREST = 50
# A rival that is more margins behind than this is asked until it is beaten. That takes at most
# (4/3)² times the items that would bound the loss, and nobody would call such a rival tied.
_FAR_BEHIND = 3


def contenders(outcomes: Outcomes, failed: Collection[int], rules: Rules) -> list[int]:
    """Return the candidates to go on asking, or none once the race is decided.

    Nobody is out for good. If the pick changes, as when it turns out to miss a requirement, the
    rivals that had been left waiting are back. Every grade is taken at its word.
    """
    outcomes = with_required(outcomes, rules.require)
    evidence = RacedEvidence(outcomes)
    dearest = _DEAREST * (rules.require.cost or 0)
    expenses = [expense_of(outcomes, evidence, c, dearest) for c in range(evidence.size)]
    held = _held(outcomes, evidence, rules.require)
    entries = list(zip(outcomes.candidates, expenses, held, strict=True))
    sure = [_surely_eligible(*entry, rules.require) for entry in entries]
    left = [c for c in range(evidence.size) if sure[c] is not False and c not in failed]
    means = evidence.means()
    scores = [_score(entry[0], mean, entry[1]) for entry, mean in zip(entries, means, strict=True)]
    eligible = [
        c
        for c in left
        if not any(unmet(outcomes.candidates[c], scores[c], rules.require))
        and not any(limit.rules_out for limit in held[c])
    ]
    preferences = Preferences(
        rules.prefer, outcomes.candidates, scores, cache(evidence.costs_differ)
    )
    chooser = Chooser(evidence, outcomes, preferences, eligible, rules)
    if (found := chooser.pick(SEEN)) is None:
        return left
    pick, margin = found.choice, chooser.margin
    rivals = [c for c in left if c != pick]
    going = {c for c in rivals if not _is_settled(evidence, pick, c, margin, _FAR_BEHIND)}
    for doubt in guess_doubts(outcomes, SURE):
        turned = doubt.against(pick)
        assert isinstance(turned, RacedEvidence)
        # Where the guesses could overturn the lead, more items would not help.
        ahead = (c for c in rivals if (turned.gap(pick, c, SEEN) or 0.0) > 0)
        going |= {c for c in ahead if not _is_settled(turned, pick, c, margin, 1)}
    leader, considered = max(eligible, key=means.__getitem__), chooser.running(SEEN)
    for rival in (c for c in rivals if c not in considered and preferences.favours(c, pick)):
        # It would be the choice if it came within the margin, so a tie with it settles nothing.
        if means[rival] > means[leader] - margin or not evidence.beats(leader, rival):
            going |= {rival, leader}
    # Of a better rival that may miss a requirement, only its own answers can tell.
    if not sure[pick] or any(c in eligible or not evidence.beats(c, pick) for c in going):
        going.add(pick)
    return sorted(going)


def check_limits(outcomes: Outcomes, metrics: Collection[str]) -> None:
    """Refuse the metrics on which no bet can be made."""
    for name in (name for name in metrics if not outcomes.measures[name].bounded_by_item):
        cause = f"a race needs a bounded score for each item, and {name} has none."
        raise InputError(cause, WITHOUT_A_RACE)


def _score(candidate: Candidate, mean: float, expense: Expense) -> Score:
    """Return as much of a Score as requirements and preferences read. Intervals take time."""
    value = Estimate(mean if math.isfinite(mean) else None, None, None, 0, "")
    return Score(candidate.name, value, (1, 1), {}, mean, mean, *expense)


def _held(
    outcomes: Outcomes, evidence: RacedEvidence, require: Requirements
) -> Sequence[Sequence[Held]]:
    """Hold each candidate to the limits on those metrics that the run has."""

    def grading(view: Outcomes) -> Grading:
        return Grading(evidence if view.metric == outcomes.metric else RacedEvidence(view))

    metrics = Metrics(outcomes, require, grading)
    check_limits(outcomes, metrics.bounds)
    return [[limit for limit in own if limit.metric in metrics.bounds] for own in metrics.held]


def _surely_eligible(
    candidate: Candidate, expense: Expense, held: Sequence[Held], require: Requirements
) -> bool | None:
    """Whether a candidate meets all requirements. None while more items could tell either way."""
    states, terms = {limit.state for limit in held}, surely_meets(candidate, require, expense)
    if terms is False or "failed" in states:
        return False
    return terms if states <= {"met"} else None


def _is_settled(evidence: RacedEvidence, pick: int, rival: int, margin: float, near: int) -> bool:
    """Whether the pick beats a rival, or cannot lose more than the margin to one that is near.

    `near` is in margins. It has to hold however the calls that failed would have turned out.
    """
    is_near = (evidence.gap(pick, rival, SEEN) or 0.0) <= near * margin
    against: Scenario = {pick: "worst", rival: "best"}
    return all(
        evidence.beats(pick, rival, scenario)
        or (is_near and evidence.most_lost(pick, rival, scenario, 1) <= margin)
        for scenario in ([SEEN, against] if evidence.with_gaps else [SEEN])
    )
