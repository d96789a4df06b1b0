"""The items on which candidates disagree, and those that all of them fail."""

from collections.abc import Sequence

import numpy as np

from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.types import Status
from ownbench.core.verdicts import Floats, Mask

_EPSILON = 1e-9


def differing_and_failed(
    outcomes: Outcomes, scores: Floats, candidates: Sequence[int]
) -> tuple[Mask, Mask]:
    """Mark the items on which these candidates' scores differ, and those that they all fail.

    `scores` are by candidate and item, and the highest is the best.
    """
    own = scores[list(candidates)]
    best, worst = np.fmax.reduce(own), np.fmin.reduce(own)
    # A call that failed might have been the one right answer.
    unknown = np.isin(outcomes.status, [STATUS_CODE[Status.ERROR], STATUS_CODE[Status.JUDGE_ERROR]])
    failed = best <= outcomes.scale[0] + _EPSILON
    failed[outcomes.item[unknown & np.isin(outcomes.candidate, candidates)]] = False
    return best - worst > _EPSILON, failed
