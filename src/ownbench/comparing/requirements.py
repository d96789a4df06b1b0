"""Limits on metrics, each tested with its uncertainty."""

import math
from typing import Literal, NamedTuple

from ownbench.comparing.evidence import Fill
from ownbench.comparing.grader import Grading
from ownbench.core import figures
from ownbench.core.errors import InputError
from ownbench.core.estimate import Estimate
from ownbench.core.figures import Scale
from ownbench.core.language import say
from ownbench.core.outcomes import Measure
from ownbench.core.rules import Bound
from ownbench.stats.intervals import complement

State = Literal["met", "unproven", "probably failed", "failed"]


class Held(NamedTuple):
    """A candidate held to one limit. `why` is a clause, and `next` the step that would settle it.

    The figure is on the right side of the limit if it is `met` or `unproven`.
    """

    metric: str
    state: State
    why: str = ""
    next: str = ""
    more_items: int | None = None

    @property
    def rules_out(self) -> bool:
        return self.state in ("probably failed", "failed")


def limit_in_words(bound: Bound, scale: Scale) -> str:
    limit = _limit(bound, scale)
    if bound.strict:
        return (
            say("over {limit}", limit=limit)
            if bound.at_least
            else say("under {limit}", limit=limit)
        )
    return (
        say("at least {limit}", limit=limit)
        if bound.at_least
        else say("at most {limit}", limit=limit)
    )


def limit_in_signs(bound: Bound, scale: Scale) -> str:
    signs = "><" if bound.strict else "≥≤"
    return f"{signs[not bound.at_least]} {_limit(bound, scale)}"


def _limit(bound: Bound, scale: Scale) -> str:
    return f"{bound.limit * 100:g}%" if scale == (0, 1) else f"{bound.limit:g}"


def check_scale(metric: str, bound: Bound, measure: Measure) -> None:
    low, high = measure.scale
    is_a_ceiling = measure.counted and not bound.at_least
    if not (measure.open_ended or measure.pooled or is_a_ceiling or low <= bound.limit <= high):
        fix = "Write 99% as 0.99." if high == 1 else "Write the limit on that scale."
        raise InputError(f"{metric} runs from {low:g} to {high:g}.", fix)


def not_measured(metric: str) -> Held:
    why = say("there is a limit on {metric}, which was not measured here", metric=metric)
    return Held(metric, "unproven", why, say("add its scorer and run again, or drop the limit"))


def hold(metric: str, bound: Bound, measure: Measure, grading: Grading, candidate: int) -> Held:
    """Hold a candidate to a limit, which is met only if all of its interval is.

    That must be so however the unmeasured outcomes fall, and by a grader that can be relied on.
    """
    evidence, grader, scale = grading.evidence, grading.grader, measure.scale
    is_rate = measure.falling and measure.pooled is not None

    def shown(estimate: Estimate) -> Estimate:
        return complement(estimate) if is_rate else estimate

    def could(fill: Fill) -> list[bool]:
        """Say, for each end of the interval, whether the limit holds there."""
        found = shown(evidence.score_if(candidate, fill))
        ends = (-math.inf if found.low is None else found.low, found.high)
        return [bound.holds(math.inf if end is None else end) for end in ends]

    seen, wanted = shown(evidence.shown_score(candidate)), limit_in_words(bound, scale)
    if seen.value is None:
        return Held(
            metric,
            "unproven",
            say("its {metric} was not measured", metric=metric),
            say("measure it"),
        )
    fills: tuple[Fill, ...] = ("worst", "best") if candidate in evidence.with_gaps else ()
    own = [end is not None and bound.holds(end) for end in (seen.low, seen.high)]
    every = [*own, *(holds for fill in fills for holds in could(fill))]
    found = figures.score(seen.value, scale)
    if seen.low is not None and seen.high is not None:
        low, high = (figures.number(end, scale) for end in (seen.low, seen.high))
        found += say(" (95% interval {low} to {high})", low=low, high=high)
    if not bound.holds(seen.value):
        by = say(", by an unchecked {role}", role=grader.role) if grader.unchecked else ""
        state: State = "probably failed" if any(every) or grader.unchecked else "failed"
        return Held(
            metric,
            state,
            say(
                "its {metric} is {found}{by}, and must be {wanted}",
                metric=metric,
                found=found,
                by=by,
                wanted=wanted,
            ),
        )
    if grader.unchecked:
        return Held(
            metric,
            "unproven",
            say("for {metric}, {doubt}", metric=metric, doubt=grader.doubt),
            grader.next,
        )
    if all(every):
        return Held(metric, "met")
    if all(own):
        why = say(
            "what was not measured decides whether its {metric} is {wanted}",
            metric=metric,
            wanted=wanted,
        )
        return Held(metric, "unproven", why, say("measure the rest"))
    why = say(
        "its {metric} of {found} does not show that it is {wanted}",
        metric=metric,
        found=found,
        wanted=wanted,
    )
    if bound.limit in scale and not measure.open_ended:
        return Held(metric, "unproven", why, say("no sample can, so require such as '>=0.99'"))
    more = None if evidence.corrected else _more_items(seen, bound, scale)
    step = say("more grades may") if evidence.corrected else say("more items may")
    return Held(
        metric,
        "unproven",
        why,
        say("about {more:,} more items would", more=more) if more else step,
        more,
    )


def _more_items(seen: Estimate, bound: Bound, scale: Scale) -> int | None:
    """Forecast the items that would bring the interval's nearer end to the limit.

    As in Wilson's interval, the variance at each point is in step with its distance to both ends
    of the scale.
    """
    end = seen.low if bound.at_least else seen.high
    if end is None or seen.value is None or math.isclose(seen.value, bound.limit):
        return None

    def size_for(point: float) -> float:
        room = (point - scale[0]) * (scale[1] - point)
        return room / ((seen.value or 0.0) - point) ** 2

    if math.isclose(seen.value, end) or size_for(end) <= 0:
        return None
    more = max(seen.n * (size_for(bound.limit) / size_for(end) - 1), 1.0)
    step = 10 ** max(len(str(int(more))) - 2, 0)
    return int(math.ceil(more / step) * step)
