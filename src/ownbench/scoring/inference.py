"""The scorer that suits a set of references, and the reason to give for it."""

import re
from collections.abc import Sequence

from ownbench.core.text import normalise, words
from ownbench.core.types import Item
from ownbench.files.json_text import embedded
from ownbench.scoring.number import reference_number
from ownbench.scoring.picks import letter_position

_MOST_LABELS = 300
_SHORT_WORDS = 5


def infer_scorer(items: Sequence[Item]) -> tuple[str, str]:
    references = sorted({text for item in items for text in item.references})
    if all(item.choices for item in items):
        return "choice", "the items have choices"
    if all(isinstance(embedded(text), dict | list) for text in references):
        return "json", "the references are JSON"
    # 007 is a code, in which the zeros matter.
    codes = any(re.match(r"0\d+$", normalise(text)) for text in references)
    numeric = sum(reference_number(text) is not None for text in references)
    if not codes and numeric >= 0.9 * len(references):
        return "number", "the references are numbers"
    if all(letter_position(text) in range(10) for text in references):
        return "choice", "the references are letters"
    if any(item.choices for item in items):
        return "choice", "items have choices"
    if labels_of(items):
        return "exact", "the references are a set of labels"
    if 2 * sum(len(words(text)) <= _SHORT_WORDS for text in references) >= len(references):
        return "exact", "the references are short"
    return "f1", "the references are long; it measures shared words, not truth"


def labels_of(items: Sequence[Item]) -> tuple[str, ...]:
    """The distinct references, if they recur as the labels of a routing task do."""
    labels = distinct_references(items)
    return labels if 2 <= len(labels) <= min(_MOST_LABELS, len(items) / 2) else ()


def distinct_references(items: Sequence[Item]) -> tuple[str, ...]:
    """Sorted, so that a prompt which lists them does not change with the order of the rows."""
    texts = sorted({item.references[0] for item in items if item.references}, reverse=True)
    return tuple(sorted({normalise(text): text for text in texts}.values()))
