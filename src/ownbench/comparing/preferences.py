"""Hard requirements, and breaking a tie by what the team prefers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ownbench.comparing.results import Expense, Score
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.rules import Preference, Requirements
from ownbench.core.text import listing
from ownbench.core.types import LOGGED, Candidate

_CLOSED_LICENCES = {"proprietary", "commercial", "closed"}

TERMS = {
    "quality": say("quality"),
    "cost": say("cost"),
    "latency": say("latency"),
    "licence": say("licence"),
    "residency": say("residency"),
    "region": say("region"),
}
"""What a preference or a requirement may be about, in words."""

_PairTest = Callable[[int, int], bool]


@dataclass(frozen=True)
class _Measure:
    """A value for each candidate, lower being better. None is unknown."""

    what: str
    best: str
    values: Sequence[float | None]
    words: Sequence[str]
    # Whether the first one's lead over the second is large enough to count, and no noise.
    clear: _PairTest = lambda _a, _b: True

    def beats(self, a: int, b: int) -> bool:
        own, other = self.values[a], self.values[b]
        return own is not None and other is not None and own < other and self.clear(a, b)


# A preference, the candidates that it dropped, and those for which it is unknown.
_Step = tuple[_Measure, list[int], list[int]]


@dataclass(frozen=True)
class TieBreak:
    """The choice among the tied. `grounds` complete 'Choose X: ...'; `unknowns` are sentences."""

    choice: int
    grounds: list[str]
    unknowns: list[str]


class Preferences:
    def __init__(
        self,
        prefer: Sequence[Preference],
        candidates: Sequence[Candidate],
        scores: Sequence[Score],
        costs_differ: _PairTest,
    ) -> None:
        self._names = [candidate.name for candidate in candidates]
        self._logged = [candidate.model == LOGGED for candidate in candidates]
        # Nothing after quality could matter: the final step picks the highest score.
        before_quality = prefer[: prefer.index("quality")] if "quality" in prefer else prefer
        self._measures = [
            m for p in before_quality for m in _measures(p, candidates, scores, costs_differ)
        ]

    def break_tie(self, tied: Sequence[int], means: Sequence[float]) -> TieBreak:
        """Drop those known to be worse, one preference after another.

        An unknown value neither wins nor loses a step, but loses to a known one in the end.
        """
        left, steps = list(tied), []
        for measure in self._measures:
            known = [c for c in left if measure.values[c] is not None]
            if len(left) > 1 and known:
                dropped = [c for c in known if any(measure.beats(r, c) for r in known)]
                steps.append((measure, dropped, [c for c in left if c not in known]))
                left = [c for c in left if c not in dropped]

        def merit(candidate: int) -> tuple[list[bool], float]:
            # A log seldom says what its system costs, which is no reason to leave that system.
            known = [self._logged[candidate] or candidate not in each for _, _, each in steps]
            return known, means[candidate]

        # Names settle a dead heat, so that the order of the columns never does.
        choice = max(sorted(left, key=self._names.__getitem__), key=merit)
        grounds = [self._ground(m, choice, dropped) for m, dropped, _ in steps if dropped]
        if len(left) > 1:
            ahead = [c for c in left if means[c] > means[choice]]
            grounds.append(
                self._known(ahead, steps, choice)
                if ahead
                else self._last_ground(choice, left, means, bool(grounds))
            )
        unknowns = [
            say(
                "The {what} of {names} is unknown; knowing it could change the choice.",
                what=measure.what,
                names=listing([self._names[c] for c in unknown]),
            )
            for measure, _, unknown in steps
            if unknown
        ]
        return TieBreak(choice, grounds, unknowns)

    def favours(self, a: int, b: int) -> bool:
        """Say whether `a` would be taken before `b`, whichever of them scored higher."""
        means = [0.0] * len(self._names)
        means[b] = 1.0
        return a != b and self.break_tie([a, b], means).choice == a

    def _ground(self, measure: _Measure, choice: int, dropped: Sequence[int]) -> str:
        others = listing(
            [
                say("{words} for {names}", words=measure.words[c], names=self._names[c])
                for c in dropped
            ],
            4,
        )
        if not all(measure.beats(choice, c) for c in dropped):
            return say(
                "another of the tied has a better {what} than {others}",
                what=measure.what,
                others=others,
            )
        return say(
            "it {best} ({words} against {others})",
            best=measure.best,
            words=measure.words[choice],
            others=others,
        )

    def _known(self, ahead: Sequence[int], steps: Sequence[_Step], choice: int) -> str:
        """Say why the choice comes before rivals that scored higher."""
        what, unknown = next(
            (measure.what, [self._names[c] for c in ahead if c in unknown])
            for measure, _, unknown in steps
            if choice not in unknown and set(ahead) & set(unknown)
        )
        return say(
            "your preferences go by {what}, which is known for it and not for {unknown}",
            what=what,
            unknown=listing(unknown),
        )

    def _last_ground(self, choice: int, left: list[int], means: Sequence[float], more: bool) -> str:
        rivals = [means[c] for c in left if c != choice]
        if means[choice] > max(rivals):
            if more:
                return say("it scored highest of those left")
            return say("it scored highest of those in the running")
        return say("your preferences do not separate them, so its name decided")


def _measures(
    preference: Preference,
    candidates: Sequence[Candidate],
    scores: Sequence[Score],
    costs_differ: _PairTest,
) -> Iterator[_Measure]:
    if isinstance(preference, dict):
        for what, wanted in preference.items():
            order = [name.casefold() for name in wanted]
            own: list[str | None] = [getattr(candidate, what) for candidate in candidates]
            places = [
                None if t is None else [*order, t.casefold()].index(t.casefold()) for t in own
            ]
            term = TERMS[what]
            yield _Measure(
                term, say("has the preferred {term}", term=term), places, list(map(str, own))
            )
    elif preference == "cost":
        costs = [score.cost_per_1000.value for score in scores]
        words = [figures.dollars(cost or 0) for cost in costs]

        def cheaper(a: int, b: int) -> bool:
            """Whether `a` costs clearly less. At one price only length differs, perhaps by luck."""
            return (costs[b] or 0) > (costs[a] or 0) * 1.01 and (
                not _priced_alike(candidates[a], candidates[b]) or costs_differ(a, b)
            )

        yield _Measure(TERMS["cost"], say("costs less per 1,000 requests"), costs, words, cheaper)
    elif preference == "latency":
        times = [score.latency_p95.value for score in scores]
        words = [figures.seconds(time or 0) for time in times]
        yield _Measure(
            TERMS["latency"],
            say("is faster at p95"),
            times,
            words,
            lambda a, b: _faster(scores[a], scores[b]),
        )
    elif preference == "licence":
        own = [candidate.licence for candidate in candidates]
        closed = [None if t is None else t.casefold() in _CLOSED_LICENCES for t in own]
        yield _Measure(TERMS["licence"], say("has an open licence"), closed, list(map(str, own)))
    else:
        away = [not candidate.controlled for candidate in candidates]
        words = [say("not controlled") if outside else say("controlled") for outside in away]
        yield _Measure(TERMS["residency"], say("runs on your own machines"), away, words)


def _priced_alike(a: Candidate, b: Candidate) -> bool:
    return a.price == b.price and (a.price is not None or (bool(a.model) and a.model == b.model))


def _faster(a: Score, b: Score) -> bool:
    """Whether `a` is clearly faster at p95. Few requests cannot bound that, so medians count."""
    if not latency_matters(a.latency_p95, b.latency_p95):
        return False
    if a.latency_p50.high is None or b.latency_p50.low is None:
        return (b.latency_p50.value or 0) >= 2 * (a.latency_p95.value or 0)
    return _apart(a.latency_p95, b.latency_p95) or (
        latency_matters(a.latency_p50, b.latency_p50) and _apart(a.latency_p50, b.latency_p50)
    )


def latency_matters(fast: Estimate, slow: Estimate) -> bool:
    """Whether a lead in latency is large enough to count: 5%, and 10 ms."""
    time = fast.value or 0
    return (slow.value or 0) > max(time * 1.05, time + 0.01)


def _apart(fast: Estimate, slow: Estimate) -> bool:
    return fast.high is not None and slow.low is not None and fast.high < slow.low


class _Limit(NamedTuple):
    what: str
    measured: Estimate
    limit: float
    words: Callable[[float], str]


def _limits(score: Score | Expense, require: Requirements) -> list[_Limit]:
    limits = [
        (say("median latency"), score.latency_p50, require.p50_latency, figures.seconds),
        (say("p95 latency"), score.latency_p95, require.p95_latency, figures.seconds),
        (say("cost per 1,000 requests"), score.cost_per_1000, require.cost, figures.dollars),
    ]
    return [_Limit(w, m, limit, f) for w, m, limit, f in limits if limit is not None]


def _unmet_terms(candidate: Candidate, require: Requirements) -> Iterator[str]:
    for what, own, allowed in (
        (TERMS["region"], candidate.region, require.region),
        (TERMS["licence"], candidate.licence, require.licence),
    ):
        if allowed and own is None:
            yield say("its {what} is not declared", what=what)
        elif allowed and own and own.casefold() not in map(str.casefold, allowed):
            yield say(
                "its {what} is {own}, not {allowed}",
                what=what,
                own=own,
                allowed=listing(allowed, last="or"),
            )
    for what, offered, least in (
        (say("context length"), candidate.context_length, require.context_length),
        (say("rate limit"), candidate.rate_limit, require.rate_limit),
    ):
        if least and offered is None:
            yield say("its {what} is not declared", what=what)
        elif least and offered and offered < least:
            yield say(
                "its {what} is {offered:,.0f}, under {least:,.0f}",
                what=what,
                offered=offered,
                least=least,
            )


def surely_meets(candidate: Candidate, require: Requirements, expense: Expense) -> bool | None:
    """Whether a candidate meets the requirements. None while a limit lies inside its interval."""
    if any(_unmet_terms(candidate, require)):
        return False
    sides = []
    for _, measured, limit, _ in _limits(expense, require):
        limit *= 1 + 1e-9
        # A figure that is known for some answers may yet be known for enough.
        if not measured.n or (measured.low or 0) > limit:
            return False
        sides.append(measured.high is not None and measured.high <= limit)
    return all(sides) or None


def unmet(candidate: Candidate, score: Score, require: Requirements) -> Iterator[str]:
    """Yield a clause for each requirement that a candidate fails."""
    yield from _unmet_terms(candidate, require)
    for what, measured, limit, words in _limits(score, require):
        # A candidate whose every call failed may yet turn out to meet the limit.
        if measured.value is None and score.score.value is not None:
            yield say("its {what} is unknown", what=what)
        elif measured.value is not None and measured.value > limit * (1 + 1e-9):
            found = words(measured.value)
            if found == words(limit):
                yield say("its {what} is just over {found}", what=what, found=found)
            else:
                yield say(
                    "its {what} is {found}, over {limit}",
                    what=what,
                    found=found,
                    limit=words(limit),
                )


def close_calls(score: Score, require: Requirements) -> Iterator[str]:
    """Warn of limits that lie inside the interval, which more items could put on either side."""
    for what, measured, limit, words in _limits(score, require):
        if measured.value is None or limit <= (measured.low or 0) or measured.value == 0:
            continue
        if measured.high is None or limit < measured.high:
            yield (
                say(
                    "{candidate}: its {what} of {measured} is not measured closely enough to be "
                    "sure which side of the limit of {limit} it is on.",
                    candidate=score.candidate,
                    what=what,
                    measured=words(measured.value),
                    limit=words(limit),
                )
            )
