"""Who is still worth paying for, in a run that goes on only until it is decided."""

from collections.abc import Collection
from functools import partial

from ownbench.core.outcomes import Outcomes
from ownbench.core.rules import Requirements
from ownbench.decision.evidence import Scenario
from ownbench.decision.measures import expense_of
from ownbench.decision.raced import RacedEvidence
from ownbench.decision.requirements import surely_meets

# Nothing bounds a request's cost, and a few dear ones can decide the mean. A limit on cost counts
# as met only once it would hold with rare requests at this many times the limit.
_DEAREST = 50


def contenders(outcomes: Outcomes, failed: Collection[int], require: Requirements) -> list[int]:
    """The candidates to go on asking. Empty once the race is decided."""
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
