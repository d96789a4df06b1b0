"""What stored outcomes say: each item's score, the place that was picked, and how surely."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ownbench.core import logprobs
from ownbench.core.text import LATIN, fold, is_arabic, normalise, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import Benchmark, Item, Judgment, Message, Request, Status
from ownbench.project.store.runs import StoredOutcome
from ownbench.scoring.base import no_answer
from ownbench.stats.sample import Floats

_QUESTION = {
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
    """The probability that a reply states, or None unless it gives one figure that must be one."""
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
    """A figure with no unit as a probability. It is -1 from 1 to 10, where the scale is unclear."""
    value = _number(text)
    if value < 1 or (value == 1 and not text.isdigit()):
        return value
    return value / 100 if value > 10 else -1.0


def follow_up(request: Request, answer: str) -> Request:
    """The request that asks a candidate how sure it is of its `answer`."""
    question = Message("user", _QUESTION[is_arabic(request.item.input)])
    return replace(request, messages=(*request.messages, Message("assistant", answer), question))


class Stated:
    """A scorer whose score is the confidence that the reply states."""

    @property
    def identity(self) -> Mapping[str, Any]:
        return {"name": "stated-confidence", "version": 1}

    def judge(self, item: Item, answer: str) -> Judgment:
        value = read_confidence(answer)
        return no_answer("it states no confidence") if value is None else Judgment({"score": value})


def score_of(row: StoredOutcome) -> float:
    return math.nan if row.judgment is None or row.judgment.score is None else row.judgment.score


def item_scores(
    rows: Sequence[StoredOutcome], items: int, score: Callable[[StoredOutcome], float] = score_of
) -> Floats:
    """Each item's score, averaged over repeats, with NaN where nothing was measured."""
    scores = np.array([score(row) for row in rows])
    known = ~np.isnan(scores)
    places = np.array([row.link.position for row in rows], dtype=np.intp)[known]
    counts = np.bincount(places, minlength=items)
    return np.bincount(places, scores[known], items) / np.where(counts > 0, counts, np.nan)


def picked(row: StoredOutcome, item: Item, benchmark: Benchmark) -> int | None:
    """The place of the choice that the answer picked, or None unless it clearly picked one."""
    judgment = row.judgment
    if judgment is None or judgment.status is not Status.SCORED or not judgment.extracted:
        return None
    names = list(item.choices)
    if benchmark.scorer["name"] == "choice":
        names = list(map(shorten, names))
        if benchmark.scorer.get("letters", True):
            names = [f"{letter}: {name}" for letter, name in zip(LATIN, names, strict=False)]
    places = [at for at, name in enumerate(names) if name == judgment.extracted]
    return places[0] if len(places) == 1 else None


def by_logprobs(row: StoredOutcome, item: Item, benchmark: Benchmark) -> tuple[float, float]:
    """Whether the pick was right, and its share of the probability of all the choices."""
    if row.judgment is None or row.judgment.status is not Status.SCORED:
        return score_of(row), math.nan
    shares = logprobs.shares(logprobs.read(row.reply.text, len(item.choices)).logprobs)
    # Choices that tie are named together.
    named = f" | {row.judgment.extracted} | "
    picks = {c for c in item.choices if c == row.judgment.extracted}
    picks = picks or {c for c in item.choices if f" | {c} | " in named}
    share = sum(p for p, c in zip(shares, item.choices, strict=True) if c in picks) / len(picks)
    right = row.judgment.values[f"by_{benchmark.scorer.get('normalise', 'sum')}"]
    return float(right), min(share, 1.0)


def by_agreement(rows: Sequence[StoredOutcome]) -> tuple[float, float]:
    """The score of the commonest answer to one item, and the share of repeats that gave it.

    Of equally common answers the earliest counts. A failure to answer agrees with nothing.
    """
    if any(math.isnan(score_of(row)) for row in rows):
        return math.nan, math.nan
    given = [
        (normalise(row.judgment.extracted or visible(row.reply.text).text), score_of(row))
        for row in rows
        if row.judgment and row.judgment.status is Status.SCORED
    ]
    if not given:
        return 0.0, math.nan
    answer, votes = Counter(text for text, _ in given).most_common(1)[0]
    return sum(score for text, score in given if text == answer) / votes, votes / len(rows)


def by_statement(answer: StoredOutcome, asked: StoredOutcome | None) -> tuple[float, float]:
    """The answer's score, and the confidence in the reply to the question that followed it."""
    if asked is None:
        return score_of(answer), math.nan
    if math.isnan(score_of(asked)):
        return math.nan, math.nan
    said = visible(asked.reply.text).text
    # A model that only repeats its answer of 42 has not said that it is 42% sure.
    if normalise(said) == normalise(visible(answer.reply.text).text):
        return score_of(answer), math.nan
    # A bare figure may have been cut short by the token limit; one with its sign is whole.
    whole = asked.reply.status is Status.SCORED or "%" in fold(said)
    sure = read_confidence(said) if whole else None
    return score_of(answer), math.nan if sure is None else sure
