"""Every metric beside the deciding one: its scores, pairs and slices, and the limit on it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from ownbench.comparing.evidence import ALPHA, SEEN, Evidence
from ownbench.comparing.grader import Grading
from ownbench.comparing.measures import pairs_of, slices_of
from ownbench.comparing.metrics import as_falling, with_losses, with_metric
from ownbench.comparing.requirements import Held, check_scale, hold, not_measured
from ownbench.comparing.results import Figure, Pair, Slice
from ownbench.core import figures
from ownbench.core.errors import InputError
from ownbench.core.estimate import Estimate, mapped
from ownbench.core.json_data import Lazy
from ownbench.core.language import say
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.rules import Bound, Requirements
from ownbench.core.text import count, listing, shorten
from ownbench.core.types import Status
from ownbench.stats.intervals import complement

GradingOf = Callable[[Outcomes], Grading]
"""From outcomes whose score is one of their measures to the evidence on it, and its grader."""


def with_required(outcomes: Outcomes, require: Requirements) -> Outcomes:
    """List the metrics that have limits, as far as the outcomes have them."""
    outcomes = with_losses(outcomes)
    for wanted, bound in require.bounds.items():
        with suppress(InputError):
            outcomes, name = with_metric(outcomes, wanted)
            if not (bound.at_least or outcomes.measures[name].pooled):
                falling = as_falling(outcomes.measures[name])
                outcomes = replace(outcomes, measures={**outcomes.measures, name: falling})
    return outcomes


class Metrics:
    """The listed measures of some outcomes, and how each candidate stands to the limits."""

    def __init__(self, outcomes: Outcomes, require: Requirements, grading_of: GradingOf) -> None:
        self._outcomes = outcomes
        self._grading = cache(lambda name: grading_of(outcomes.by(name)))
        self._names = [candidate.name for candidate in outcomes.candidates]
        self.bounds: dict[str, Bound] = {}
        absent = []
        for wanted, bound in require.bounds.items():
            try:
                self.bounds[with_metric(outcomes, wanted)[1]] = bound
            except InputError:
                absent.append(not_measured(wanted))
        self._check()
        self.held: list[list[Held]] = [
            [*(self._hold(name, candidate) for name in self.bounds), *absent]
            for candidate in range(len(self._names))
        ]

    def _check(self) -> None:
        outcomes = self._outcomes
        for name, bound in self.bounds.items():
            check_scale(name, bound, outcomes.measures[name])
        deciding = outcomes.measures.get(outcomes.metric)
        if deciding and not deciding.pooled and self._falls(outcomes.metric):
            raise InputError(
                f"less of '{outcomes.metric}' is better, and the highest score would be chosen.",
                f"Decide by another metric, or by --metric 1-{outcomes.metric}.",
            )

    def _falls(self, name: str) -> bool:
        """Whether less is better, as an upper limit shows."""
        bound = self.bounds.get(name)
        return self._outcomes.measures[name].falling or bool(bound and not bound.at_least)

    def _hold(self, name: str, candidate: int) -> Held:
        if name != self._outcomes.metric and not self._holds(name):
            why = say("the run stopped early, so it shows nothing of {name}", name=name)
            return Held(name, "unproven", why, say("run it without --until-decided"))
        measure = self._outcomes.measures[name]
        return hold(name, self.bounds[name], measure, self._grading(name), candidate)

    def _holds(self, name: str) -> bool:
        """Whether a metric has intervals. After an early stop, the ordinary ones do not hold."""
        return self._outcomes.measures[name].bounded_by_item or not self._outcomes.raced

    def _listed(self) -> list[str]:
        measures = self._outcomes.measures
        return [name for name, measure in measures.items() if measure.listed and self._holds(name)]

    def figures(self) -> Iterator[Figure]:
        return map(self._figure, self._listed())

    def _figure(self, name: str) -> Figure:
        outcomes, (evidence, grader, judge) = self._outcomes.by(name), self._grading(name)
        measure, falls = outcomes.measures[name], self._falls(name)
        is_rate = measure.falling and measure.pooled is not None

        def shown(scores: Mapping[str, Estimate]) -> Mapping[str, Estimate]:
            return {own: complement(each) for own, each in scores.items()} if is_rate else scores

        def pairs() -> Iterator[Pair]:
            for pair in pairs_of(outcomes, evidence, evidence.standing()):
                if is_rate:
                    gap = mapped(pair.difference, lambda x: 0.0 - x, falling=True)
                    yield replace(pair, difference=gap)
                elif grader.blind:
                    yield replace(pair, winner=None)
                elif falls and pair.winner:
                    yield replace(pair, winner=pair.b if pair.winner == pair.a else pair.a)
                else:
                    yield pair

        def slices() -> Iterator[Slice]:
            parts = slices_of(outcomes, evidence.uncorrected)
            return (replace(part, scores=shown(part.scores)) for part in parts)

        bound, place = self.bounds.get(name), {own: c for c, own in enumerate(self._names)}
        gaps = np.isnan(outcomes.score) & outcomes.applies
        unmeasured = np.bincount(outcomes.candidate[gaps], minlength=len(place)).tolist()
        return Figure(
            name,
            measure.label,
            shown({own: evidence.shown_score(c) for own, c in place.items()}),
            pairs=Lazy(pairs),
            slices=Lazy(slices),
            scale=measure.scale,
            falling=falls,
            unmeasured={own: unmeasured[c] for own, c in place.items() if unmeasured[c]},
            limit=bound,
            meets={
                own: held.state
                for own, c in place.items()
                for held in self.held[c]
                if held.metric == name
            },
            grader=grader,
            judge=None if name == self._outcomes.metric else judge,
        )

    def warnings(self, choice: str | None) -> Iterator[str]:
        """Yield what the other metrics give cause to warn of."""
        deciding = self._outcomes.measures.get(self._outcomes.metric)
        for name, measure in self._outcomes.measures.items():
            yield from measure.warnings
            if measure.main and deciding and measure.scorer != deciding.scorer:
                yield from self._ungraded(name)
        for name in self._listed() if choice else ():
            measure = self._outcomes.measures[name]
            matters = measure.main or measure.counts is not None
            matters |= measure.own and not measure.open_ended
            if matters and name != self._outcomes.metric and not measure.pooled:
                yield from self._upset(name, self._names.index(choice or ""))

    def _ungraded(self, name: str) -> Iterator[str]:
        outcomes = self._outcomes.by(name)
        failed = [STATUS_CODE[Status.JUDGE_ERROR], STATUS_CODE[Status.MISSING]]
        rows = np.flatnonzero(np.isin(outcomes.status, failed) & outcomes.applies)
        if not len(rows):
            return
        whose = [self._names[c] for c in np.unique(outcomes.candidate[rows]).tolist()]
        reason = outcomes.answers[int(rows[0])].reason if outcomes.answers else None
        why = say(" The first cause: {reason}", reason=shorten(reason, 500)) if reason else ""
        yield say(
            "{name} has no grade for {answers} of {whose}.{why}",
            name=name,
            answers=count(len(rows), "answer"),
            whose=listing(whose, 4),
            why=why,
        )

    def _upset(self, name: str, choice: int) -> Iterator[str]:
        """Warn if the eligible candidate that is best by another metric beats the choice by it."""
        evidence = self._grading(name).evidence
        eligible = [c for c, held in enumerate(self.held) if not any(h.rules_out for h in held)]
        sign = -1 if self._falls(name) else 1
        best = max(eligible, key=lambda candidate: sign * evidence.mean(candidate))
        gap = sign * (evidence.gap(best, choice, SEEN) or 0.0) if best != choice else 0.0
        if gap <= 0 or not _is_clear(evidence, best, choice):
            return
        metric = f"1-{name}" if sign < 0 else name
        lead = figures.points(gap, self._outcomes.measures[name].scale)
        yield (
            say(
                "By {name}, {best} beats {choice}, by {lead}. If that matters more, pass --metric "
                "{metric}.",
                name=name,
                best=self._names[best],
                choice=self._names[choice],
                lead=lead,
                metric=metric,
            )
        )


def _is_clear(evidence: Evidence, a: int, b: int) -> bool:
    pairs = evidence.size * (evidence.size - 1) / 2
    return evidence.p_value(a, b, SEEN) * pairs <= ALPHA
