"""The answers that people are asked to grade, and what their grades come to."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint
from ownbench.core.language import say
from ownbench.core.text import fold, shorten
from ownbench.core.types import Item
from ownbench.core.verdicts import Floats, Mask, graded_first, mean_of
from ownbench.project.store.grades import Grade
from ownbench.scoring.judges.base import (
    PASS_FAIL,
    Case,
    ModelJudge,
    Question,
    Questionnaire,
    references_for,
)
from ownbench.scoring.judges.kinds import Correct
from ownbench.tables.values import SCORES

# A second person grades this share of the sample, to show how well people agree with each other.
_TWICE_SHARE, _TWICE_AT_LEAST = 0.2, 20
# Grades count in the correction up to where more than this share has been passed over.
_MOST_GAPS = 0.2


class RightOrWrong(Correct):
    """What people are asked in order to check a scorer in code.

    It is the question of a pass-or-fail judge, so that one grade serves both.
    """

    def questionnaires(self, case: Case) -> list[Questionnaire]:
        """One for the last turn, and for each earlier one that has a reference."""
        last = len(case.answers) - 1
        turns = [turn for turn in range(last) if references_for(case.item, turn)]
        return [self.questionnaire(case, turn) for turn in [*turns, last]]

    def questions(self, item: Item) -> Sequence[Question]:
        if item.references:
            return super().questions(replace(item, follow_ups=()))
        if self.own_rubric(item):
            return super().questions(item)
        return [Question("verdict", "Is the answer right, and all that was asked for?", PASS_FAIL)]


class GradeColumns(NamedTuple):
    """People's grades by row. `human` stands for them in the correction, and `skipped` marks
    the rows that it lacks, though people have graded later ones."""

    raters: dict[str, Floats]
    human: Floats
    skipped: Mask


class GradingQuestion(NamedTuple):
    id: str
    questionnaire: Questionnaire
    question: Question


@dataclass(frozen=True)
class SampledAnswer:
    """One answer in the sample. `place` is its item's; `case` is a score where a rule gives one."""

    row: int
    place: int
    candidate: int
    item: Item
    case: Case | float
    kind: ModelJudge

    @cached_property
    def _questionnaires(self) -> list[Questionnaire]:
        if not isinstance(self.case, Case):
            return []
        return self.kind.with_media(self.case, self.kind.for_people(self.case))

    @cached_property
    def asks(self) -> list[GradingQuestion]:
        # The letter keeps a spreadsheet from reading the id as a number.
        return [
            GradingQuestion(f"g{s.id_of(q)}", s, q)
            for s in self._questionnaires
            for q in s.questions
        ]

    def outcome(self, given: Mapping[str, str]) -> float | GradingQuestion | None:
        """From one person's grades: the score, their next question, or None if they skipped it."""
        assert isinstance(self.case, Case)
        try:
            verdicts = [
                _Answers(self.asks, questionnaire, given) for questionnaire in self._questionnaires
            ]
            return self.kind.human_score(self.case, verdicts)
        except _UnansweredError as open_:
            return None if open_.ask.id in given else open_.ask


class _UnansweredError(KeyError):
    def __init__(self, ask: GradingQuestion) -> None:
        self.ask = ask


class _Answers(dict[str, str]):
    """Raises at the first question that the score needs, so nobody is asked the others."""

    def __init__(
        self,
        asks: Sequence[GradingQuestion],
        questionnaire: Questionnaire,
        given: Mapping[str, str],
    ) -> None:
        self._asks = {ask.question.key: ask for ask in asks if ask.questionnaire is questionnaire}
        super().__init__({k: given[a.id] for k, a in self._asks.items() if given.get(a.id)})

    def __missing__(self, key: str) -> str:
        raise _UnansweredError(self._asks[key])


def sampled_positions(items: Sequence[Item], size: int) -> list[int]:
    """List the commonest requests, and then others in a random order.

    A larger sample keeps the items of a smaller one, and any first part of the others is random.
    """
    first = graded_first(items)
    common = sorted(np.flatnonzero(first).tolist(), key=lambda p: (-items[p].weight, items[p].id))
    others = sorted(
        np.flatnonzero(~first).tolist(), key=lambda p: fingerprint(["grade", items[p].id])
    )
    return [*common, *others][:size]


class Gradebook:
    def __init__(self, drawn: Sequence[SampledAnswer], grades: Sequence[Grade]) -> None:
        self.drawn = drawn
        # In an order that says nothing of the candidates. Equal answers are graded once.
        distinct = {tuple(ask.id for ask in each.asks): each for each in drawn if each.asks}
        self.cases = sorted(distinct.values(), key=lambda each: (each.place, each.asks[0].id))
        self.asks = {ask.id: (each, ask) for each in self.cases for ask in each.asks}
        self.grades = [grade for grade in grades if grade.question in self.asks]
        self.given: dict[str, dict[str, str]] = defaultdict(dict)
        for grade in self.grades:
            self.given[grade.rater][grade.question] = grade.value
        places = 1 + max((each.place for each in drawn), default=0)
        self._twice = max(_TWICE_AT_LEAST, round(_TWICE_SHARE * places))

    def scores(self, each: SampledAnswer) -> dict[str, float]:
        found = ((rater, each.outcome(given)) for rater, given in self.given.items())
        return {rater: score for rater, score in found if isinstance(score, float)}

    def waiting(self, rater: str) -> Iterator[tuple[SampledAnswer, GradingQuestion, int]]:
        """What still needs this person, with how many more people it needs."""
        for each in self.cases:
            ask, done = each.outcome(self.given.get(rater, {})), len(self.scores(each))
            if (
                isinstance(ask, GradingQuestion)
                and (needed := 1 + (each.place < self._twice) - done) > 0
            ):
                yield each, ask, needed

    def graded(self) -> int:
        return sum(bool(self.scores(each)) for each in self.cases)

    def skipped(self, offers: Mapping[str, float]) -> int:
        """Count the answers left without a grade: skipped at any question, or passed over."""
        skips = {grade.question for grade in self.grades if not grade.value}
        passed = self.columns(1 + max((each.row for each in self.drawn), default=0), offers).skipped
        return sum(
            not self.scores(each) and (passed[each.row] or any(a.id in skips for a in each.asks))
            for each in self.cases
        )

    def columns(self, size: int, offers: Mapping[str, float]) -> GradeColumns:
        """Lay out people's grades by row. `offers` says when each question was first put."""
        raters: dict[str, Floats] = defaultdict(lambda: np.full(size, np.nan))
        for each in (each for each in self.drawn if each.asks):
            for rater, score in self.scores(each).items():
                raters[rater][each.row] = score
        mean, human = mean_of(list(raters.values()), size), np.full(size, np.nan)
        skipped = np.zeros(size, dtype=bool)
        for candidate in {each.candidate for each in self.drawn}:
            own = sorted((e for e in self.drawn if e.candidate == candidate), key=lambda e: e.place)
            for each in own[: _reached(self._passed(own, mean, offers), mean)]:
                human[each.row] = each.case if isinstance(each.case, float) else mean[each.row]
                skipped[each.row] = np.isnan(human[each.row])
        return GradeColumns(dict(sorted(raters.items())), human, skipped)

    def _passed(
        self, own: list[SampledAnswer], graded: Floats, offers: Mapping[str, float]
    ) -> list[SampledAnswer]:
        """Up to the first answer that people have not come to, as opposed to passed over.

        A new candidate inherits the grades of answers that it shares with an old one, and what
        is ungraded is then exactly where the two differ.
        """
        times = {grade.question: grade.created for grade in self.grades}
        latest, end = -math.inf, len(own)
        for index, each in reversed(list(enumerate(own))):
            first = each.asks[0].id if each.asks else None
            if first and np.isnan(graded[each.row]) and offers.get(first, math.inf) > latest:
                end = index
            latest = max(latest, times.get(first or "", -math.inf))
        return own[:end]


def _reached(own: Sequence[SampledAnswer], graded: Floats) -> int:
    """How far the grading has got without too many gaps. Failures need no grade."""
    asked = done = reached = 0
    for count, each in enumerate(own, 1):
        asked += bool(each.asks)
        done += (has_grade := not np.isnan(graded[each.row]))
        if done >= (1 - _MOST_GAPS) * asked and (
            has_grade or (reached == count - 1 and not each.asks)
        ):
            reached = count
    return reached


def checked_grade(question: Question, text: str, where: str = "") -> str:
    said = fold(text).removesuffix(".0")
    if question.options == PASS_FAIL and (word := {"1": 1, "0": 0, **SCORES.words}.get(said)) in (
        0,
        1,
    ):
        return "pass" if word else "fail"
    for option in (option for option in question.options if option.lower() == said):
        return option
    fix = say("Write one of: {options}.", options=", ".join(question.options))
    raise InputError(
        say("'{text}' is no answer to this question.", text=shorten(text)), fix, where=where
    )
