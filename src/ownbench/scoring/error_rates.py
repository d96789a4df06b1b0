"""The scorers for transcripts: `wer` and `cer`.

A set's rate is its total errors over its total length, so each judgment keeps what that takes.
"""

import re
from typing import ClassVar

from ownbench.core.text import count, normalise, shorten, words
from ownbench.core.types import Item, Judgment, Status
from ownbench.scoring.base import BuiltIn
from ownbench.scoring.reading.envelopes import transcript_in
from ownbench.scoring.reading.numerals import in_digits

# These stand inside a word and do not end it: "it's" is one word, as transcribers count.
_WITHIN_WORDS = re.compile(r"['\u2019()\[\]]")


class ErrorRate(BuiltIn):
    """Counts the edits that turn the answer into the nearest reference. A blank one is silence."""

    version: ClassVar[int] = 3
    grades_empty: ClassVar[bool] = True
    unit: ClassVar[str]

    @classmethod
    def size(cls, item: Item) -> float:
        """Return the reference's length, or the mean of several, whichever candidate is graded."""
        sizes = [len(cls.units(reference)) for reference in item.references]
        return sum(sizes) / len(sizes) if sizes else 0.0

    @classmethod
    def errors(cls, judgment: Judgment, size: float) -> float:
        """Read the errors back from a judgment. A failed answer has lost every word."""
        rate = judgment.values[cls.name] if judgment.status is Status.SCORED else 1.0
        return round(float(rate) * max(size, 1.0), 6)

    @classmethod
    def units(cls, text: str) -> list[str]:
        raise NotImplementedError

    def _errors(self, *texts: str) -> int:
        """Count the edits. Whether a number is spelt out cannot be heard, so it is no error."""
        plain = _edits(*map(self.units, texts))
        if not (plain and any(re.search(r"\d", text) for text in texts)):
            return plain
        return min(plain, _edits(*(self.units(in_digits(normalise(text))) for text in texts)))

    def judge(self, item: Item, answer: str) -> Judgment:
        answer = transcript_in(answer)
        size = self.size(item)
        errors = min(self._errors(text, answer) for text in item.references or [""])
        rate = errors / max(size, 1.0)
        reason = (
            f"{count(errors, 'error')} for {count(round(size), self.unit)} of the reference"
            if rate
            else None
        )
        values = {"score": max(0.0, 1.0 - rate), self.name: rate}
        return Judgment(values, Status.SCORED, shorten(answer, 200), reason)


class Wer(ErrorRate):
    """1 − the word error rate of the whole set, so that higher is better as everywhere else."""

    name: ClassVar[str] = "wer"
    unit: ClassVar[str] = "word"

    @classmethod
    def units(cls, text: str) -> list[str]:
        return words(_WITHIN_WORDS.sub("", text))


class Cer(ErrorRate):
    """1 − the character error rate of the whole set."""

    name: ClassVar[str] = "cer"
    unit: ClassVar[str] = "character"

    @classmethod
    def units(cls, text: str) -> list[str]:
        # jiwer splits at spaces, so each character goes to it as its number.
        return [str(ord(character)) for character in normalise(text)]


def _edits(wanted: list[str], given: list[str]) -> int:
    import jiwer

    found = jiwer.process_words(" ".join(wanted), " ".join(given))
    return int(found.substitutions + found.deletions + found.insertions)
