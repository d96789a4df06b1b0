"""Hard requirements. What is unknown cannot be shown to meet one."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.rules import Requirements
from ownbench.core.text import listing
from ownbench.core.types import Candidate
from ownbench.decision.results import Expense, Score


class _Ceiling(NamedTuple):
    what: str
    measured: Estimate
    limit: float
    words: Callable[[float], str]


def _ceilings(score: Score | Expense, require: Requirements) -> list[_Ceiling]:
    ceilings = [
        ("median latency", score.latency_p50, require.p50_latency, figures.seconds),
        ("p95 latency", score.latency_p95, require.p95_latency, figures.seconds),
        ("cost per 1,000 requests", score.cost_per_1000, require.cost, figures.dollars),
    ]
    return [_Ceiling(w, m, limit, f) for w, m, limit, f in ceilings if limit is not None]


def _unmet_terms(candidate: Candidate, require: Requirements) -> Iterator[str]:
    for what, own, allowed in (
        ("region", candidate.region, require.region),
        ("licence", candidate.licence, require.licence),
    ):
        if allowed and own is None:
            yield f"its {what} is not declared"
        elif allowed and own and own.casefold() not in map(str.casefold, allowed):
            yield f"its {what} is {own}, not {listing(allowed).replace(' and ', ' or ')}"
    for what, offered, least in (
        ("context length", candidate.context_length, require.context_length),
        ("rate limit", candidate.rate_limit, require.rate_limit),
    ):
        if least and offered is None:
            yield f"its {what} is not declared"
        elif least and offered and offered < least:
            yield f"its {what} is {offered:,.0f}, under {least:,.0f}"


def surely_meets(
    candidate: Candidate, require: Requirements, measure: Callable[[], Expense]
) -> bool | None:
    """None while a limit lies inside its interval."""
    if any(_unmet_terms(candidate, require)):
        return False
    if (require.p50_latency, require.p95_latency, require.cost) == (None, None, None):
        return True
    sides = []
    for _, measured, limit, _ in _ceilings(measure(), require):
        limit *= 1 + 1e-9
        # A figure that is known for some answers may yet be known for enough.
        if not measured.n or (measured.low or 0) > limit:
            return False
        sides.append(measured.high is not None and measured.high <= limit)
    return all(sides) or None


def unmet(candidate: Candidate, score: Score, require: Requirements) -> Iterator[str]:
    yield from _unmet_terms(candidate, require)
    for what, measured, limit, words in _ceilings(score, require):
        # A candidate whose every call failed may yet turn out to meet the limit.
        if measured.value is None and score.score.value is not None:
            yield f"its {what} is unknown"
        elif measured.value is not None and measured.value > limit * (1 + 1e-9):
            found = words(measured.value)
            how = "just" if found == words(limit) else f"{found},"
            yield f"its {what} is {how} over {words(limit)}"


def close_calls(score: Score, require: Requirements) -> Iterator[str]:
    """Limits that lie inside the interval, so that more items could put it on the other side."""
    for what, measured, limit, words in _ceilings(score, require):
        if measured.value is None or limit <= (measured.low or 0) or measured.value == 0:
            continue
        if measured.high is None or limit < measured.high:
            yield (
                f"{score.candidate}: its {what} of {words(measured.value)} is not measured closely "
                f"enough to be sure which side of the limit of {words(limit)} it is on."
            )
