"""The scorer that suits a set of references, and the reason to give for it."""

import re
from collections import Counter
from collections.abc import Sequence

from ownbench.core.calls import calls_in_text
from ownbench.core.messages import media_in
from ownbench.core.text import normalise, words
from ownbench.core.types import Item
from ownbench.scoring.base import field_of
from ownbench.scoring.facts import is_literal
from ownbench.scoring.number import wording_around
from ownbench.scoring.reading.picks import entries_of, letter_position
from ownbench.scoring.tools.scorers import have_expected_calls, name_their_tools
from ownbench.scoring.turns import each_turn
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.items import ItemFile

_FEW_LABELS, _MOST_LABELS = 12, 300
_SHORT_WORDS = 5
_LABEL_WORDS = 12
_MOST_UNIQUE, _MOST_UNIQUE_CODES = 0.3, 0.9
_FEW_STRAYS, _MOST_STRAYS = 5, 0.7
_CODE = re.compile(r"[^\s_]++(?:_[^\s_]++)++")


def scorer_for(file: ItemFile) -> tuple[str, str]:
    """Return the name of the scorer for a file's items, and why."""
    if file.assertions:
        return "assertions", "the __expected columns hold promptfoo's assertions"
    if kind := scorer_of_calls(file.items, acts=False):
        return kind, "the items say which tools should be called"
    return infer_scorer(file.items)


def scorer_of_calls(items: Sequence[Item], *, acts: bool, only_models: bool = False) -> str | None:
    """Name the scorer for items whose right answer is calls.

    `acts` says that the tools are run, and `only_models` that no candidate could run them itself.
    """
    acts |= any(field_of(item.fields, "tool_results") for item in items if item.fields)
    references = [text for item in items for text in item.references]
    if not references and have_expected_calls(items):
        return "trajectory" if acts or not any(item.tools for item in items) else "tool_calls"
    # A model's turn ends with its call. By its text, the one that skips the call would win.
    if (
        only_models
        and not acts
        and all(item.tools for item in items)
        and have_expected_calls(items)
    ):
        return "tool_calls"
    if not (references and (acts or any(item.tools for item in items))):
        return None
    if any(map(calls_in_text, references)) or set(references) == {"[]"} or name_their_tools(items):
        return "trajectory" if acts else "tool_calls"
    return None


def infer_scorer(items: Sequence[Item]) -> tuple[str, str]:
    """Return the scorer's name, and why."""
    items = each_turn(items)
    references = sorted({text for item in items for text in item.references})
    if all(item.choices for item in items):
        return "choice", "the items have choices"
    if all(isinstance(embedded(text), dict | list) for text in references):
        return "json", "the references are JSON"
    if all(not item.input and _kinds_of_media(item) == {"audio"} for item in items):
        return "wer", "the items are clips with their transcripts"
    if _are_quantities(references):
        return "number", "the references are numbers"
    if all(
        letter_position(entry) in range(10) for text in references for entry in entries_of(text)
    ):
        return "choice", "the references are letters"
    if any(item.choices for item in items):
        return "choice", "items have choices"
    if _are_classes(items):
        return "label", "the references are a set of labels"
    short = sum(len(words(text)) <= _SHORT_WORDS or is_literal(text) for text in references)
    if 2 * short >= len(references):
        return "fact", "the references are short"
    return "f1", "the references are long; it measures shared words, not truth"


def _kinds_of_media(item: Item) -> set[str]:
    return {media.kind for media in media_in(item.messages)}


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


def _are_classes(items: Sequence[Item]) -> bool:
    """Whether the references are a closed set of labels."""
    # Facts recur too, where a question is put in two or three ways or one answer is common.
    asked = {(item.messages or item.id, item.references): item for item in items}
    # With one request for all, the prompt tells the items apart by another column.
    if len({item.messages for item in items}) > 1:
        items = list(asked.values())
    items = [item for item in items if item.references]
    if len(only := distinct_references(items)) == 1 < len(items):
        # Every item of a guard's test may be 'unsafe'.
        return 0 < len(words(only[0])) <= _SHORT_WORDS
    labels = distinct_references(items)
    if not 2 <= len(labels) <= _MOST_LABELS or not all(map(words, labels)):
        return False
    uses = Counter(normalise(item.references[0]) for item in items).values()
    # Nobody writes a fact as card_arrival, so a small sample of many intents need hardly recur.
    if 2 * sum(bool(_CODE.fullmatch(label)) for label in labels) > len(labels):
        return len(labels) <= _MOST_UNIQUE_CODES * len(items)
    # The share of items whose reference stands once estimates how often a new one is unknown.
    once = sum(n == 1 for n in uses)
    closed = once <= _MOST_UNIQUE * len(items) and bool(labels_of(items))
    # Many a 'yes', 'no' or 'unanswerable' makes no labels of the facts between them.
    if once > _FEW_STRAYS and once > _MOST_STRAYS * len(labels):
        return False
    short = 2 * sum(len(words(label)) <= _LABEL_WORDS for label in labels) >= len(labels)
    return closed and short and (len(labels) <= _FEW_LABELS or max(uses) > 3)


def labels_of(items: Sequence[Item]) -> tuple[str, ...]:
    """The distinct references, if they recur as the labels of a routing task do."""
    labels = distinct_references(items)
    return labels if 2 <= len(labels) <= min(_MOST_LABELS, len(items) / 2) else ()


def distinct_references(items: Sequence[Item]) -> tuple[str, ...]:
    """Return the items' distinct first references, each in its commonest spelling.

    They are sorted, so that a prompt which lists them does not change with the order of the rows.
    """
    uses = Counter(item.references[0] for item in items if item.references)
    texts = sorted(uses, key=lambda text: (-uses[text], text), reverse=True)
    return tuple(sorted({normalise(text): text for text in texts}.values()))
