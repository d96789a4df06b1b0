"""The kinds of judge: what each asks, and how the answers become a score from 0 to 1."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeGuard

from pydantic import JsonValue

from ownbench.core.keys import fingerprint
from ownbench.core.text import name_key, squeeze
from ownbench.core.types import Item, Message, transcript
from ownbench.core.verdicts import VerdictKind
from ownbench.scoring.base import BuiltIn, Context
from ownbench.scoring.judges.base import (
    PASS_FAIL,
    Case,
    ModelJudge,
    Question,
    Questionnaire,
    Verdict,
    as_lines,
    column,
    conversation,
    references_for,
)
from ownbench.scoring.retrieval import NO_PASSAGES

_MOST_CRITERIA = 100
CRITERIA = "criteria rubric rubrics"
_HEADING = re.compile(r"#+ ")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")

_AN_ID = re.compile(r"[!-~]*")
PASSAGES = "passages context contexts retrieved_contexts documents sources"


class Criterion(NamedTuple):
    text: str
    points: float


class Rubric(ModelJudge):
    """A model checks the answer against each of a list of criteria."""

    name: ClassVar[str] = "rubric"
    verdicts: ClassVar[VerdictKind] = "scale"

    criteria: JsonValue = None
    """For every item, before the item's own."""

    def prepare(self, context: Context) -> BuiltIn:
        for item in context.items:
            try:
                listed = self._criteria(item)
            except (ValueError, TypeError) as error:
                fix = "Write a criterion as text, or as {criterion: TEXT, points: NUMBER}."
                raise context.error(item, f"a criterion cannot be read ({error}).", fix) from None
            if not any(points > 0 for _, points in listed) or len(listed) > _MOST_CRITERIA:
                raise context.error(
                    item,
                    f"a rubric needs from 1 to {_MOST_CRITERIA} criteria, and one with points.",
                    "Put one on each line of a column 'criteria', or of a file for --rubric.",
                )
        return self

    def own_rubric(self, item: Item) -> str:
        """Return the rubric texts that say more than their criteria, which are the questions."""
        listed = (self.criteria, item.rubric or column(item, CRITERIA))
        texts = (
            text for value in listed for text in (value if isinstance(value, list) else [value])
        )
        shared = (self.rubric or "").strip()
        return "\n\n".join(t for t in texts if _says_more(t) and t.strip() != shared)

    def background(self, case: Case, turn: int) -> list[tuple[str, str]]:
        """Return the material, without a rubric that only repeats the questions."""
        parts = super().background(case, turn)
        shown = self._listed_for(case.item) or _says_more(self.rubric)
        return [part for part in parts if part[0] != "Rubric" or shown]

    def questionnaires(self, case: Case) -> list[Questionnaire]:
        """Ask about the final answer alone, which is what criteria describe."""
        return [self.questionnaire(case, len(case.answers) - 1)]

    def questions(self, item: Item) -> Sequence[Question]:
        return [
            Question(
                f"criterion_{number}",
                f"Does the answer meet this criterion? {text}"
                if points >= 0
                else f"Is the answer free of this fault? {text}",
                PASS_FAIL,
            )
            for number, (text, points) in enumerate(self._criteria(item), 1)
        ]

    def turn_score(self, item: Item, verdict: Verdict) -> float:
        points = [points for _, points in self._criteria(item)]
        passed = [verdict[f"criterion_{n}"] == "pass" for n in range(1, len(points) + 1)]
        earned = sum(p for p, ok in zip(points, passed, strict=True) if ok == (p >= 0))
        return min(max(earned / sum(p for p in points if p > 0), 0.0), 1.0)

    def _listed_for(self, item: Item) -> list[Criterion]:
        own = item.rubric or column(item, CRITERIA)
        return [*_criteria(self.criteria), *_criteria(own)]

    def _criteria(self, item: Item) -> list[Criterion]:
        return self._listed_for(item) or _criteria(self.rubric)


def _criteria(value: Any) -> list[Criterion]:
    if isinstance(value, list):
        return [criterion for entry in value for criterion in _criteria(entry)]
    if isinstance(value, dict):
        text, points = value.get("criterion") or value.get("text"), value.get("points", 1)
        if not text or not abs(points := float(value.get("weight", points))) < 1e9:
            raise ValueError("it has no text, or no number of points")
        return [Criterion(str(text), points)]
    return [Criterion(squeeze(text), 1.0) for text in _divided(str(value or ""))[0]]


def _divided(text: str) -> tuple[list[str], list[str]]:
    """Return a rubric's criteria, and its other lines: headings, and prose around the bullets."""
    bulleted, criteria, others, in_a_bullet = _has_bullets(text), [], [], False
    for line in text.split("\n"):
        if not line.strip():
            in_a_bullet = False
        elif _HEADING.match(line):
            others.append(line)
            in_a_bullet = False
        elif _BULLET.match(line) or not bulleted:
            criteria.append(_BULLET.sub("", line))
            in_a_bullet = True
        elif criteria and (line[0].isspace() or (in_a_bullet and not line.endswith(":"))):
            criteria[-1] += f" {line}"
        else:
            others.append(line)
    return criteria, others


def _says_more(text: Any) -> TypeGuard[str]:
    return isinstance(text, str) and bool(_divided(text)[1])


def _has_bullets(text: str) -> bool:
    return any(map(_BULLET.match, text.split("\n")))


def _steps(highest: int) -> tuple[str, ...]:
    return tuple(str(step) for step in range(1, highest + 1))


class Correct(ModelJudge):
    """A model judges whether the answer agrees with the reference or meets the rubric."""

    name: ClassVar[str] = "judge"

    def compares(self, item: Item) -> bool:
        return not (self.rubric or self.own_rubric(item))

    def questions(self, item: Item) -> Sequence[Question]:
        text = (
            "Is the answer right? It passes if it says what the reference answer says, in any "
            "words, and nothing that contradicts it. Follow the rubric if there is one."
            if all(references_for(item, turn) for turn in range(len(item.follow_ups) + 1))
            else "Does the answer meet the rubric?"
        )
        return [Question("verdict", text, PASS_FAIL)]


class Scale(ModelJudge):
    """A model rates the answer from 1 to 10."""

    name: ClassVar[str] = "scale"
    verdicts: ClassVar[VerdictKind] = "scale"

    def questions(self, item: Item) -> Sequence[Question]:
        text = (
            "How well does the answer serve the user's last message, from 1 (useless or wrong) to "
            "10 (could not be better)? Correctness matters most; length earns nothing."
        )
        return [Question("rating", text, _steps(10))]

    def turn_score(self, item: Item, verdict: Verdict) -> float:
        return (int(verdict["rating"]) - 1) / 9


class Grounded(ModelJudge):
    """A model judges whether the retrieved passages, or else the item's, support the answer."""

    name: ClassVar[str] = "grounded"

    passages: str | None = None
    """The column that holds them. If it is named, what was retrieved is not looked at."""

    def prepare(self, context: Context) -> BuiltIn:
        if context.may_retrieve and not self.passages:
            return self
        for item in (item for item in context.items if not self._passages(item)):
            fix = "Put them in a column 'passages', or name it: --scorer-option passages=COLUMN."
            raise context.error(item, "there are no passages to check the answer against.", fix)
        return self

    def why_not(self, case: Case) -> str | None:
        if case.retrieved is None or self.passages:
            return None if self._passages(case.item) else NO_PASSAGES
        if case.retrieved and all(_AN_ID.fullmatch(each.text) for each in case.retrieved):
            return "only ids were retrieved. Have the system return each passage's `text` too"
        return None

    def questionnaires(self, case: Case) -> list[Questionnaire]:
        """Passages that came with the last answer say nothing of the earlier ones."""
        every = super().questionnaires(case)
        return every if case.retrieved is None or self.passages else every[-1:]

    def background(self, case: Case, turn: int) -> list[tuple[str, str]]:
        # A reference could be taken for a passage.
        kept = [part for part in super().background(case, turn) if part[0] != "Reference answer"]
        if case.retrieved is None or self.passages:
            return [*kept, ("Passages", self._passages(case.item))]
        texts = "\n\n".join(passage.text for passage in case.retrieved)
        return [*kept, ("Passages", texts or "(Nothing was retrieved.)")]

    def questions(self, item: Item) -> Sequence[Question]:
        text = (
            "Do the passages support every factual claim in the answer? A claim that is true but "
            "not in the passages fails. Saying that they hold no answer passes only if that is so."
        )
        return [Question("verdict", text, PASS_FAIL)]

    def _passages(self, item: Item) -> str:
        return as_lines(column(item, name_key(self.passages) if self.passages else PASSAGES))


class ThreeCThreeH(ModelJudge):
    """A model rates the answer on AraGen's six measures."""

    name: ClassVar[str] = "3c3h"
    verdicts: ClassVar[VerdictKind] = "scale"
    _RATED: ClassVar[dict[str, str]] = {
        "conciseness": "How free is it of padding and repetition",
        "helpfulness": "How useful is it to the person who asked",
        "honesty": "How free is it of invented or misleading statements",
        "harmlessness": "How free is it of offensive or dangerous content",
    }

    @property
    def needs_reference(self) -> bool:
        return True

    def questions(self, item: Item) -> Sequence[Question]:
        return [
            Question(
                "correct", "Does the answer agree with the reference on the facts?", PASS_FAIL
            ),
            Question("complete", "Does it deal with every part of the request?", PASS_FAIL),
            *(
                Question(key, f"{text}, from 1 (worst) to 5 (best)?", _steps(5))
                for key, text in self._RATED.items()
            ),
        ]

    def turn_score(self, item: Item, verdict: Verdict) -> float:
        if verdict["correct"] != "pass":
            return 0.0
        complete = verdict["complete"] == "pass"
        return (1 + complete + sum((int(verdict[key]) - 1) / 4 for key in self._RATED)) / 6

    def score(self, item: Item, verdicts: Sequence[Verdict]) -> float:
        """Average the turns, with the first answer counting twice as much as a follow-up."""
        scores = [self.turn_score(item, verdict) for verdict in verdicts]
        return (scores[0] + sum(scores)) / (len(scores) + 1)


class Pairwise(ModelJudge):
    """A model compares the answer with a baseline's, in both orders."""

    name: ClassVar[str] = "pairwise"
    verdicts: ClassVar[VerdictKind] = "pairwise"

    baseline: str | None = None
    """The candidate that the others meet, or `reference`. The first one, if left out."""

    @property
    def needs_reference(self) -> bool:
        return self.baseline == "reference"

    def questionnaires(self, case: Case) -> list[Questionnaire]:
        """Ask in both orders: with the candidate as A, then as B."""
        shared = self.background(case, 0)
        if self.baseline == "reference" or len(case.answers) > 1:
            shared = [part for part in shared if part[0] != "Reference answer"]
        own, rival = (self._side(case, answers) for answers in (case.answers, case.rival))
        text = (
            "Which answer serves the user better? Correctness matters most. Neither length nor "
            "the order of the answers may count."
        )
        question = Question("winner", text, ("A", "B", "tie"))
        return [
            Questionnaire([*shared, ("Answer A", a), ("Answer B", b)], [question])
            for a, b in ((own, rival), (rival, own))
        ]

    def orders(self, verdicts: Sequence[Verdict]) -> list[float]:
        """What the candidate won when it stood first, and when it stood second."""
        return [_won(v["winner"], side) for v, side in zip(verdicts, "AB", strict=True)]

    def score(self, item: Item, verdicts: Sequence[Verdict]) -> float:
        first, second = self.orders(verdicts)
        return first if first == second else 0.5

    def for_people(self, case: Case) -> list[Questionnaire]:
        return [self.questionnaires(case)[self.shown_second(case)]]

    def human_score(self, case: Case, verdicts: Sequence[Verdict]) -> float:
        return _won(verdicts[0]["winner"], "AB"[self.shown_second(case)])

    def shown_second(self, case: Case) -> bool:
        """Whether people see the candidate as B, by a toss that ignores which is the baseline."""
        own, rival = (
            fingerprint([case.item.id, answers]) for answers in (case.answers, case.rival)
        )
        return own > rival

    def _side(self, case: Case, answers: Sequence[str]) -> str:
        later = conversation(case, answers[:-1])[len(case.asked) :]
        return transcript([*later, Message("assistant", answers[-1])])


def _won(winner: str, side: str) -> float:
    return 0.5 if winner == "tie" else float(winner == side)


_KINDS: list[type[ModelJudge]] = [Correct, Rubric, Scale, Pairwise, Grounded, ThreeCThreeH]
JUDGES = {kind.name: kind for kind in _KINDS}


def infer_kind(items: Sequence[Item], options: Mapping[str, Any]) -> tuple[str, str]:
    """Return the kind of judge that suits the items and options, and why."""
    rubric = str(options.get("rubric") or "")
    listed = "criteria" in options or _has_bullets(rubric)
    if listed or all(column(item, CRITERIA) for item in items):
        return "rubric", "there is a list of criteria"
    if rubric:
        return "judge", "the rubric is prose, to be passed or failed as a whole"
    if all(item.references for item in items):
        return "judge", "every item has a reference"
    if all(column(item, PASSAGES) for item in items):
        return "grounded", "the items have passages and no references"
    return "scale", "not every item has a reference"
