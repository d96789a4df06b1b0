"""What an item's references say, whichever way they name a choice."""

from collections.abc import Sequence
from dataclasses import replace

from ownbench.core.errors import InputError
from ownbench.core.types import Item
from ownbench.scoring.base import Context
from ownbench.scoring.choice import Choice, with_text_references


def with_text_keys(items: Sequence[Item], reference: object = None) -> list[Item]:
    """Each reference to a choice as that choice's text. `reference` is the scorer's option."""
    listed = [item for item in items if item.choices and item.references]
    if not listed:
        return list(items)
    try:
        declared = reference if reference in ("text", "letter", "index0", "index1") else None
        scorer = Choice.model_validate({"reference": declared})
        kind = (scorer if declared else scorer.prepare(Context(listed))).reference or "text"
    except InputError:
        # A scorer of the user's own may read them in a way of its own.
        return list(items)
    texts = (with_text_references(i, kind).references if i.choices else () for i in items)
    return [replace(i, references=t) if t else i for i, t in zip(items, texts, strict=True)]


def right_places(item: Item) -> list[int]:
    return [place for place, choice in enumerate(item.choices) if choice in item.references]
