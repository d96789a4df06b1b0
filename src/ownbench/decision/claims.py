"""A claim on its own terms: is the gap beyond noise, and was the contest fair?"""

import math
from dataclasses import replace

from ownbench.core import figures
from ownbench.core.claims import Stated
from ownbench.core.estimate import Estimate
from ownbench.core.text import listing
from ownbench.decision import disclosure
from ownbench.decision.claim_results import (
    Assessment,
    Attempts,
    Case,
    ClaimStatus,
    Known,
    Selection,
)
from ownbench.decision.evidence import ALPHA
from ownbench.decision.planning import SMALLEST_GAP
from ownbench.stats import reported
from ownbench.stats.chances import fewest
from ownbench.stats.designs import Unpaired
from ownbench.stats.intervals import proportion, unpaired_difference
from ownbench.stats.rating_ranks import best_of

_UNIT = (0.0, 1.0)
_NO_ITEMS = "the number of items was not disclosed"
_NO_RIVAL = "no rival's score was given"


def assess(stated: Stated, known: Known | None) -> Assessment:
    whole = known.items if known else None
    items = stated.items or whole
    score = _estimate(stated.score, items)
    rival = _estimate(stated.rival_score, stated.rival_items or items)
    difference = _difference(score, rival)
    best = worst = None
    if rival.value is not None and items == rival.n and not (known and known.graded):
        best, worst = (
            Case(*case) for case in reported.overlaps(stated.score, rival.value, rival.n)
        )
    unequal = disclosure.inequalities(stated)
    selection = _selection(stated, score, rival)
    status = _status(stated, difference, selection, bool(unequal))
    fewest_items, items_needed = _sizes(stated)
    found = Assessment(
        stated=stated,
        status=status,
        reason="",
        score=score,
        rival_score=rival,
        difference=difference,
        beyond_noise=_excludes_zero(difference),
        paired_best=best,
        paired_worst=worst,
        fewest_items=fewest_items,
        items_needed=items_needed,
        attempts=_attempts(stated, score, rival),
        selection=selection,
        doubts=list(disclosure.doubts(stated, (score, rival), known)),
        undisclosed=list(disclosure.questions(stated, whole, bool(unequal))),
        benchmark=known,
    )
    return replace(found, reason=_reason(found, unequal))


def _estimate(score: float | None, items: int | None) -> Estimate:
    if score is None:
        return Estimate.undefined(_NO_RIVAL)
    return (
        proportion(score, items) if items else Estimate(score, None, None, 0, "stated", _NO_ITEMS)
    )


def _difference(score: Estimate, rival: Estimate) -> Estimate:
    if rival.value is None:
        return rival
    found = unpaired_difference(score, rival)
    return replace(found, reason=_NO_ITEMS) if found.reason else found


def _excludes_zero(gap: Estimate) -> bool | None:
    return None if gap.low is None or gap.high is None else not gap.low <= 0 <= gap.high


def _sizes(stated: Stated) -> tuple[int | None, int | None]:
    if stated.rival_score is None:
        return None, None
    worse, better = sorted([stated.score, stated.rival_score])
    if better - worse < SMALLEST_GAP - 1e-12:
        return None, None
    least = fewest(lambda n: bool(_excludes_zero(reported.gap_between(better, n, worse, n))))
    return least, max(least, Unpaired(worse).items(better - worse, ALPHA, 0.8))


def _selection(stated: Stated, score: Estimate, rival: Estimate) -> Selection | None:
    if (variants := stated.variants or 1) == 1 or not score.n:
        return None
    gain = best_of(variants) * math.sqrt(stated.score * (1 - stated.score) / score.n)
    if rival.value is None or not rival.n:
        return Selection(gain, Estimate.undefined(rival.reason or _NO_RIVAL))
    gap = reported.gap_between(stated.score, score.n, rival.value, rival.n, 1 - ALPHA / variants)
    return Selection(gain, replace(gap, method=f"{gap.method}, bonferroni"))


def _attempts(stated: Stated, score: Estimate, rival: Estimate) -> Attempts | None:
    """A rival whose attempts are not known is taken to have had one."""
    if (attempts := stated.attempts or 1) == 1:
        return None

    def moved(found: Estimate, had: int, given: int) -> Estimate:
        value, low, high = (
            None if x is None else reported.with_attempts(x, had, given)
            for x in (found.value, found.low, found.high)
        )
        return replace(found, value=value, low=low, high=high, method="independent attempts")

    had = stated.rival_attempts or (attempts if stated.same_protocol else 1)
    if rival.value is None or had >= attempts:
        none = Estimate.undefined(rival.reason or "the rival had as many attempts")
        return Attempts(moved(score, attempts, 1), none, False)
    at_most = moved(rival, had, attempts)
    explains = rival.value < stated.score <= (at_most.value or 0.0)
    return Attempts(moved(score, attempts, 1), at_most, explains)


def _status(
    stated: Stated, difference: Estimate, selection: Selection | None, unequal: bool
) -> ClaimStatus:
    if difference.value is None:
        return "alone"
    if unequal:
        return "unequal"
    if (beyond := _excludes_zero(difference)) is None:
        return "untestable"
    if not beyond:
        return "tie"
    if difference.value < 0:
        return "behind"
    if selection and not _excludes_zero(selection.difference):
        return "selected"
    return "ahead" if disclosure.run_alike(stated) else "unconfirmed"


def _reason(found: Assessment, unequal: list[str]) -> str:
    model, rival = disclosure.names(found.stated)
    if found.status == "alone":
        if found.score.low is None:
            return "With no rival and no number of items, there is nothing to test."
        ends = interval(found.score, signed=False)
        return f"On {found.score.n:,} items, the score stands for anything from {ends}%."
    gap = figures.points(abs(found.difference.value or 0), _UNIT)
    noise = f"The gap of {gap} is {'beyond' if found.beyond_noise else 'within'} noise"
    if found.beyond_noise is not None:
        noise += f" (95% interval {interval(found.difference)})"
    unchecked = "This takes the vendor's figures at their word."
    return {
        "unequal": f"The two were run in different ways: {listing(unequal)}. The gap of {gap} says "
        "nothing of which is better." + " It is within noise too." * (found.beyond_noise is False),
        "untestable": f"The gap of {gap} cannot be tested without the number of items.",
        "tie": f"{noise}. That does not show that the two are equal.",
        "behind": f"{noise}, and in favour of {rival}.",
        "selected": f"{noise} for one variant, but not for the best of {found.stated.variants}.",
        "unconfirmed": f"{noise}, but it is no win until {rival} is known to have been run as "
        f"{model} was.",
        "ahead": f"{noise}, and both are said to have been run the same way. {unchecked}",
    }[found.status]


def interval(estimate: Estimate, scale: figures.Scale = _UNIT, *, signed: bool = True) -> str:
    ends = (estimate.low, estimate.high)
    return " to ".join("?" if x is None else figures.number(x, scale, signed=signed) for x in ends)
