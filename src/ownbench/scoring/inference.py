"""The scorer that suits a set of references, and the reason to give for it."""

import re
from collections import Counter
from collections.abc import Sequence

from ownbench.core.text import normalise, words
from ownbench.core.types import Item
from ownbench.files.json_text import embedded
from ownbench.scoring.number import wording_around
from ownbench.scoring.picks import letter_position

_MOST_LABELS = 300
_SHORT_WORDS = 5


def infer_scorer(items: Sequence[Item]) -> tuple[str, str]:
    references = sorted({text for item in items for text in item.references})
    if all(item.choices for item in items):
        return "choice", "the items have choices"
    if all(isinstance(embedded(text), dict | list) for text in references):
        return "json", "the references are JSON"
    if _are_quantities(references):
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


def _are_quantities(references: Sequence[str]) -> bool:
    # In the code 007 and the version 3.10, the zeros matter.
    if any(re.fullmatch(r"0\d+", normalise(text)) for text in references):
        return False
    if any(re.fullmatch(r"\d+\.[1-9]0", text) and text[:-1] in references for text in references):
        return False
    # '5 March' and '12A' start with numbers, but their letters are a part of the answer.
    wordings = Counter(
        wording and wording.removesuffix("s") for wording in map(wording_around, references)
    )
    units = [wording for wording in wordings if wording]
    shared_unit = wordings[units[0]] if len(units) == 1 and wordings[units[0]] > 1 else 0
    return wordings[""] + shared_unit >= 0.9 * len(references)


def labels_of(items: Sequence[Item]) -> tuple[str, ...]:
    """The distinct references, if they recur as the labels of a routing task do."""
    labels = distinct_references(items)
    return labels if 2 <= len(labels) <= min(_MOST_LABELS, len(items) / 2) else ()


def distinct_references(items: Sequence[Item]) -> tuple[str, ...]:
    """Sorted, so that a prompt which lists them does not change with the order of the rows.

    Each has its commonest spelling.
    """
    uses = Counter(item.references[0] for item in items if item.references)
    texts = sorted(uses, key=lambda text: (-uses[text], text), reverse=True)
    return tuple(sorted({normalise(text): text for text in texts}.values()))
