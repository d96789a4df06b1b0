"""How much of a candidate's score is luck, where it is one of several variants that were tried.

Variants that these items cannot tell apart are taken to be equal, and what one of them scores
above their mean is then luck. A variant that is clearly better than the others owes them nothing.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ownbench import stats
from ownbench.comparing.evidence import Evidence
from ownbench.comparing.results import Score
from ownbench.core import figures
from ownbench.core.background import OtherTry
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.outcomes import Luck, Outcomes
from ownbench.core.text import count
from ownbench.stats.sample import critical_value

# The best and the worst of many equal variants lie far apart, so it takes this to tell two apart.
CLEARLY = 0.999
# A try counts if it was on at least this share of the sampled items.
SHARED = 1 / 3
# Less than this share of the scale would not show in any figure.
_LEAST = 0.0005


Gap = tuple[Estimate, bool]
"""A candidate's lead over another try, at the level `CLEARLY`, and whether that is of this run."""


def with_luck(outcomes: Outcomes, gaps: Mapping[str, Iterable[Gap]]) -> Outcomes:
    """Mark each candidate that did better than its model's other tries, as far as luck explains."""
    least = _LEAST * (outcomes.scale[1] - outcomes.scale[0])
    found = {name: _luck(own) for name, own in gaps.items()}
    return replace(
        outcomes, luck={n: own for n, own in found.items() if own and own.amount > least}
    )


def gaps_by_score(
    outcomes: Outcomes, others: Mapping[str, Sequence[OtherTry]]
) -> dict[str, list[Gap]]:
    """Set each candidate against the stored scores of its model's other tries."""
    if not any(others.values()):
        return {}
    evidence, found = Evidence(outcomes), defaultdict(list)
    for index, candidate in enumerate(outcomes.candidates):
        own, design = evidence.scores(index), evidence.design_of(index, index)
        sampled = ~np.isnan(own) & [not item.certain for item in outcomes.items]
        for other in others.get(candidate.name, ()):
            if other.in_this_run and not other.scores:
                # Those of a race that is under way are not stored yet.
                scores = evidence.scores(other.candidate)
            else:
                scores = np.array([other.scores.get(item.id, np.nan) for item in outcomes.items])
            if (sampled & ~np.isnan(scores)).sum() <= SHARED * sampled.sum():
                continue
            scores = np.clip(scores, *outcomes.scale)
            gap = stats.difference(own, scores, bounds=outcomes.scale, level=CLEARLY, **design)
            found[candidate.name].append((gap, other.in_this_run))
    return found


def _luck(gaps: Iterable[Gap]) -> Luck | None:
    leads, errors, elsewhere = [], [], False
    for gap, in_this_run in gaps:
        if gap.value is None or gap.low is None or gap.high is None or gap.low * gap.high > 0:
            continue
        leads.append(gap.value)
        errors.append((gap.high - gap.low) / 2 / critical_value(CLEARLY, math.inf))
        elsewhere |= not in_this_run
    if not leads:
        return None
    tries = len(leads) + 1
    # The best of k normal errors is seldom over √(2 ln k) of them, and a gap holds two errors.
    most = math.sqrt(math.log(tries) * float(np.mean(np.square(errors))))
    return Luck(tries, min(sum(leads) / tries, most), elsewhere)


def luck_warnings(outcomes: Outcomes, scores: Sequence[Score]) -> Iterator[str]:
    """Say what to expect of the first of `scores` that was lucky, and count the others."""
    lucky = [score for score in scores if score.expected is not None]
    if not lucky:
        return
    best, luck = lucky[0], outcomes.luck[lucky[0].candidate]
    text = say(
        "{candidate} is one of {tries:,} tries that these items cannot tell apart, so {points} of "
        "its score may be luck: expect about {score} in use. Its interval and the verdict allow "
        "for that.",
        candidate=best.candidate,
        tries=luck.tries,
        points=figures.points(luck.amount, outcomes.scale),
        score=figures.score(best.expected or 0.0, outcomes.scale),
    )
    if len(lucky) > 1:
        text += say(
            " So do the intervals of {candidates}.",
            candidates=count(len(lucky) - 1, "other such candidate"),
        )
    yield text
