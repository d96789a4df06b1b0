"""Sentence chrF (Popović, 2015), with sacreBLEU's settings. Tests hold it to sacreBLEU's figures.

sacreBLEU itself would add 15 MB to the install, for XML that is never read here.
"""

import string
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

_CHARACTER_ORDER = 6
# Recall counts this many times as much as precision: beta is 2, and this its square.
_RECALL_WEIGHT = 4


def chrf(answer: str, reference: str, word_order: int = 0) -> float:
    """From 0 to 1. An order that either text is too short for is left out."""
    orders = zip(_grams(answer, word_order), _grams(reference, word_order), strict=True)
    counts = [((a & b).total(), a.total(), b.total()) for a, b in orders if a and b]
    if not any(shared for shared, _, _ in counts):
        return 0.0
    precision = fmean(shared / given for shared, given, _ in counts)
    recall = fmean(shared / wanted for shared, _, wanted in counts)
    return min((1 + _RECALL_WEIGHT) * precision * recall / (_RECALL_WEIGHT * precision + recall), 1)


def _grams(text: str, word_order: int) -> Iterator[Counter[Sequence[str]]]:
    words = tuple(part for word in text.split() for part in _without_sign(word))
    for units, most in (("".join(words), _CHARACTER_ORDER), (words, word_order)):
        for n in range(1, most + 1):
            yield Counter(units[at : at + n] for at in range(len(units) - n + 1))


def _without_sign(word: str) -> list[str]:
    """One ASCII sign is a word of its own: the last, or else the first."""
    at = -1 if word[-1] in string.punctuation else 1 if word[0] in string.punctuation else 0
    return [part for part in (word[:at], word[at:]) if part]
