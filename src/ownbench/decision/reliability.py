"""How steady a candidate is when it is asked the same thing again."""

import numpy as np

from ownbench import stats
from ownbench.core.outcomes import Outcomes
from ownbench.decision.evidence import Evidence
from ownbench.decision.results import Reliability
from ownbench.stats.sample import ROUNDING, Floats

_USUAL_K = (1, 2, 3, 5, 10, 20, 50, 100)


def reliability_of(outcomes: Outcomes, evidence: Evidence, index: int) -> Reliability | None:
    """A try passes with full marks. An item with too few measured tries is left out."""
    own = outcomes.candidate == index
    size = len(outcomes.items)
    asked = np.bincount(outcomes.item[own], minlength=size)
    # The further repeats of a census say nothing of the other items.
    if (repeats := min(int(asked.max()), outcomes.repeats)) < 2:
        return None
    if _is_one_recording(outcomes, index):
        return None
    rows = own & ~np.isnan(outcomes.score)
    items, scores = outcomes.item[rows], outcomes.score[rows]
    tries = np.bincount(items, minlength=size)
    passed = np.bincount(items, scores >= outcomes.scale[1] - ROUNDING, size)
    strays = np.abs(scores - evidence.scores(index)[items]) > 1e-9
    flaky = np.where(tries > 1, np.bincount(items, strays, size) > 0, np.nan)

    def mean(values: Floats) -> stats.Estimate:
        return evidence.estimate(index, values, (0.0, 1.0))

    ks = [*(k for k in _USUAL_K if k < repeats), repeats]
    return Reliability(
        repeats=repeats,
        flakiness=mean(flaky),
        pass_at_k={str(k): mean(stats.pass_at_k(passed, tries, k)) for k in ks},
        pass_all_k={str(k): mean(stats.pass_all_k(passed, tries, k)) for k in ks},
    )


def _is_one_recording(outcomes: Outcomes, index: int) -> bool:
    """A file with one output for each item gives it for every repeat, which measures nothing."""
    if outcomes.answers is None or not str(outcomes.candidates[index].model).startswith("file:"):
        return False
    rows = np.flatnonzero(outcomes.candidate == index).tolist()
    seen = {(outcomes.item[row], outcomes.answers[row], outcomes.score[row] > 0) for row in rows}
    return len(seen) == len({item for item, _, _ in seen})
