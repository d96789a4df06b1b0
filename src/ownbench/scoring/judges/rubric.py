"""The `rubric` judge, and the reading of its criteria."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, TypeGuard

from pydantic import JsonValue

from ownbench.core.text import squeeze
from ownbench.core.types import Item
from ownbench.core.verdicts import VerdictKind
from ownbench.scoring.base import BuiltIn, Context
from ownbench.scoring.judges.base import (
    PASS_FAIL,
    Case,
    ModelJudge,
    Question,
    Sitting,
    Verdict,
    column,
)

MOST_CRITERIA = 100
CRITERIA = "criteria rubric rubrics"
_HEADING = re.compile(r"#+ ")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")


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
            if not any(points > 0 for _, points in listed) or len(listed) > MOST_CRITERIA:
                raise context.error(
                    item,
                    f"a rubric needs from 1 to {MOST_CRITERIA} criteria, and one with points.",
                    "Put one on each line of a column 'criteria', or of a file for --rubric.",
                )
        return self

    def own_rubric(self, item: Item) -> str:
        """The texts that say more than their criteria, which are the questions."""
        listed = (self.criteria, item.rubric or column(item, CRITERIA))
        texts = (
            text for value in listed for text in (value if isinstance(value, list) else [value])
        )
        shared = (self.rubric or "").strip()
        return "\n\n".join(t for t in texts if _says_more(t) and t.strip() != shared)

    def background(self, case: Case, turn: int) -> list[tuple[str, str]]:
        """A rubric that is nothing but the questions is not repeated."""
        parts = super().background(case, turn)
        shown = self._listed_for(case.item) or _says_more(self.rubric)
        return [part for part in parts if part[0] != "Rubric" or shown]

    def sittings(self, case: Case) -> list[Sitting]:
        """Criteria describe the final answer."""
        return [self.sitting(case, len(case.answers) - 1)]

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
    bulleted, criteria, others, in_a_bullet = has_bullets(text), [], [], False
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


def has_bullets(text: str) -> bool:
    return any(map(_BULLET.match, text.split("\n")))
