"""An item's request as a page gets it: its turns and passages, for static/conversation.js."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ownbench.core.messages import Message, as_shown
from ownbench.core.passages import Passage, passages_in
from ownbench.core.text import name_key
from ownbench.core.types import Item
from ownbench.render.rich_text import rich
from ownbench.scoring.judges.base import as_lines, column
from ownbench.scoring.judges.kinds import PASSAGES


def request_view(messages: Sequence[Message], passages: Iterable[Passage] = ()) -> dict[str, Any]:
    """Return the `messages` and `passages` of an item's view."""
    return {"messages": turns_view(messages), "passages": passages_view(passages)}


def turns_view(messages: Sequence[Message]) -> list[dict[str, Any]]:
    return [as_shown(message) | {"content": rich(message.content)} for message in messages]


def passages_view(passages: Iterable[Passage]) -> list[tuple[str | None, Any]]:
    return [(passage.id, rich(passage.text)) for passage in passages]


def passages_column(item: Item, names: str = PASSAGES) -> str | None:
    """Return the name of the item's column of passages, if it has one."""
    filled = {name_key(name): name for name, value in item.fields.items() if value}
    return next((filled[key] for key in map(name_key, names.split()) if key in filled), None)


def passages_of(item: Item, names: str = PASSAGES) -> list[Passage]:
    """Return the passages that come with an item, in the first of these columns that it has."""
    value = column(item, names)
    return list(map(_passage, value if isinstance(value, list) else [value] if value else []))


def _passage(entry: Any) -> Passage:
    """Whatever else a passage has besides its text, such as an id or a title, stands as its id."""
    try:
        text = passages_in([entry])[0].text
    except TypeError:
        text = ""
    if not text or not isinstance(entry, Mapping):
        return Passage(None, as_lines(entry))
    others = (as_lines(value) for value in entry.values() if value not in (text, None, ""))
    return Passage(" · ".join(others) or None, text)
