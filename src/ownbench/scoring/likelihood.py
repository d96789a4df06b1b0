"""The `likelihood` scorer."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

from ownbench.core import logprobs
from ownbench.core.language import say
from ownbench.core.types import Item, Judgment, Status
from ownbench.scoring.base import BuiltIn, Context, expected, unmeasured

Normalise = Literal["sum", "chars", "tokens"]

_NO_COUNTS = (
    "the reply has no counts of tokens to divide by. Return them as "
    '{"logprobs": [...], "tokens": [...]}, or normalise by sum or chars'
)


class Likelihood(BuiltIn):
    """The model finds a right choice the likeliest. The answer holds a figure for each choice."""

    name: ClassVar[str] = "likelihood"
    main_option: ClassVar[str] = "normalise"
    measures: ClassVar[Mapping[str, str]] = {
        "by_sum": say("accuracy, summed"),
        "by_chars": say("accuracy, per character"),
        "by_tokens": say("accuracy, per token"),
    }

    normalise: Normalise = "sum"
    """What each choice's log-probability is divided by."""
    labelled: bool = False
    """What was scored is not the choices' own text, so their lengths mean nothing."""
    mass: bool = False
    """Score the right choices' share of the probability, and not whether one comes first."""

    def further(self) -> Mapping[str, str]:
        # Labels have one length, so the three ways to normalise would say the same.
        return {} if self.labelled or self.mass else self.measures

    def prepare(self, context: Context) -> "Likelihood":
        for item in context.items:
            if not item.choices:
                fix = "Give it some, or use another scorer."
                raise context.error(item, "there are no choices to compare.", fix)
            if not item.references or not set(item.references) <= set(item.choices):
                fix = "Write it exactly as the choice is written."
                raise context.error(item, "the reference is not one of the choices.", fix)
        return self

    def judge(self, item: Item, answer: str) -> Judgment:
        try:
            scales = self._scales(item, logprobs.read(answer, len(item.choices)))
        except ValueError as error:
            return unmeasured(str(error))
        if (values := scales.get(self.normalise)) is None:
            return unmeasured(_NO_COUNTS)
        right = [choice in item.references for choice in item.choices]
        measures = {f"by_{name}": _credit(scale, right) for name, scale in scales.items()}
        score = _mass(values, right) if self.mass else _credit(values, right)
        best = list(dict.fromkeys(item.choices[position] for position in _best(values)))
        reason = None if score == 1 else self._reason(item, score, len(best))
        return Judgment({"score": score, **measures}, Status.SCORED, " | ".join(best), reason)

    def _scales(self, item: Item, found: logprobs.Logprobs) -> dict[str, Sequence[float]]:
        sums = found.logprobs
        if self.labelled:
            return dict.fromkeys(["sum", "chars", "tokens"], sums)
        lengths = {"chars": [len(text) or 1 for text in item.choices], "tokens": found.tokens}
        return {"sum": sums} | {
            name: [value / size for value, size in zip(sums, sizes, strict=True)]
            for name, sizes in lengths.items()
            if sizes
        }

    def _reason(self, item: Item, score: float, tied: int) -> str:
        if self.mass:
            return f"the right choices have {score:.1%} of the probability"
        return (f"{tied} choices tie; " if tied > 1 else "") + expected(item.references)


def _best(values: Sequence[float]) -> list[int]:
    top = max(values)
    return [position for position, value in enumerate(values) if value == top]


def _credit(values: Sequence[float], right: Sequence[bool]) -> float:
    """The share of the likeliest choices that are right: a tie earns what a fair draw would."""
    best = _best(values)
    return sum(right[position] for position in best) / len(best)


def _mass(values: Sequence[float], right: Sequence[bool]) -> float:
    shares = zip(logprobs.shares(values), right, strict=True)
    return min(math.fsum(share for share, is_right in shares if is_right), 1.0)
