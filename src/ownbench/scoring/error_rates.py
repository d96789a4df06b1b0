"""The scorers for transcripts: `wer` and `cer`."""

from typing import ClassVar

from ownbench.core.text import normalise, shorten, words
from ownbench.core.types import Item, Judgment, Status
from ownbench.scoring.base import BuiltIn


class ErrorRate(BuiltIn):
    """Counts the edits that turn the answer into the nearest reference."""

    def judge(self, item: Item, answer: str) -> Judgment:
        rate = min(self.rate(answer, reference) for reference in item.references)
        reason = f"{self.name} {rate:.2f}" if rate else None
        values = {"score": max(0.0, 1.0 - rate), self.name: rate}
        return Judgment(values, Status.SCORED, shorten(answer, 200), reason)

    def rate(self, answer: str, reference: str) -> float:
        raise NotImplementedError


class Wer(ErrorRate):
    """1 − the word error rate, and at least 0, so that higher is better as everywhere else."""

    name: ClassVar[str] = "wer"

    def rate(self, answer: str, reference: str) -> float:
        import jiwer

        wanted, given = (" ".join(words(text) or [normalise(text)]) for text in (reference, answer))
        return float(jiwer.wer(wanted, given))


class Cer(ErrorRate):
    """1 − the character error rate, and at least 0."""

    name: ClassVar[str] = "cer"

    def rate(self, answer: str, reference: str) -> float:
        import jiwer

        return float(jiwer.cer(normalise(reference), normalise(answer)))
