"""Stated confidence. It is asked for in a turn of its own, so the answer stays as it was."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ownbench.core.text import fold, is_arabic
from ownbench.core.types import Item, Judgment, Message, Request
from ownbench.scoring.base import no_answer

QUESTION = {
    False: "How likely is it that your answer is right? Reply with only a percentage, "
    "from 0% to 100%.",
    True: "ما احتمال أن تكون إجابتك صحيحة؟ أجب بنسبة مئوية فقط، من 0% إلى 100%.",
}

_NUMBER = r"(?<![\w.,])(\d{1,3}(?:[.,]\d{1,17})?|\.\d{1,17})(?![.,]?\d)"
_UNIT = r"(?:%|per ?cent\b|(?:بال|في ?ال)م(?:ا?ئ|ي)[ةه])"
_SCALE = re.compile(r"(?<![\d.])0 ?%? ?(?:-|to|and|الي|و) ?(?:100 ?%?|1(?![\d.]\d|\d))")
_RANGE = re.compile(rf"{_NUMBER} ?%? ?(?:-|to|الي) ?{_NUMBER} ?{_UNIT}")
_PERCENT = re.compile(rf"{_NUMBER} ?{_UNIT}|(?<![\d ])% ?{_NUMBER}|(?<=\D )%{_NUMBER}")
_FRACTION = re.compile(rf"{_NUMBER} ?(?:/|out of|من) ?(10|100)(?![.,]?\d)")
_NAMED = re.compile(
    rf"(?:confidence|probability|likelihood|ثقتي|الثقة|الاحتمال)(?: is| of| level| هي| هو)?"
    rf"[\"'*:= ]*{_NUMBER}(?!\w)"
)
_ALONE = re.compile(rf"[\"'*`(\[ ]*{_NUMBER}[\"'*`)\]. ]*")
_NEGATIVE = re.compile(r"(?<![\d%])(?<![\d%] )-\d|\b(?:not|ليس|لست)\b\D{0,12}\d")


def read_confidence(reply: str) -> float | None:
    """None unless the reply gives one figure that can only be a probability."""
    text = _SCALE.sub(" ", fold(reply[-2000:]).replace("،", ","))
    if _NEGATIVE.search(text):
        return None
    text = _RANGE.sub(lambda f: f"{(_number(f[1]) + _number(f[2])) / 2:g}%", text)
    values = {_number("".join(found)) / 100 for found in _PERCENT.findall(text)}
    values = values or {_number(part) / int(whole) for part, whole in _FRACTION.findall(text)}
    if not values:
        alone = _ALONE.fullmatch(text)
        values = {_bare(found) for found in ([alone[1]] if alone else _NAMED.findall(text))}
    return value if len(values) == 1 and 0 <= (value := values.pop()) <= 1 else None


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _bare(text: str) -> float:
    """A bare 1 to 10 could be a percentage, a certainty or a mark out of ten."""
    value = _number(text)
    if value < 1 or (value == 1 and not text.isdigit()):
        return value
    return value / 100 if value > 10 else -1.0


def follow_up(request: Request, answer: str) -> Request:
    question = Message("user", QUESTION[is_arabic(request.item.input)])
    return replace(request, messages=(*request.messages, Message("assistant", answer), question))


class Stated:
    """Its score is the confidence that was read."""

    @property
    def identity(self) -> Mapping[str, Any]:
        return {"name": "stated-confidence", "version": 1}

    def judge(self, item: Item, answer: str) -> Judgment:
        value = read_confidence(answer)
        return no_answer("it states no confidence") if value is None else Judgment({"score": value})
