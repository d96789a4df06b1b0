"""Results as JSON data, and quick JSON for the wire and the store."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import Any, TypeVar

import pydantic_core

from ownbench.core.language import Phrase

Entry = TypeVar("Entry")


class Lazy(Sequence[Entry]):
    """A list that is worked out when it is first read, since most readers of a result never do."""

    def __init__(self, make: Callable[[], Iterable[Entry]]) -> None:
        self._make = make

    @cached_property
    def _entries(self) -> list[Entry]:
        return list(self._make())

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, place: Any) -> Any:
        return self._entries[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Lazy) and self._entries == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._entries,)


def plain(value: Any) -> Any:
    """Turn a result, and all that is in it, into dicts, lists and plain values."""
    if isinstance(value, Phrase):
        return str(value)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    return [plain(inner) for inner in value] if isinstance(value, list | tuple | Lazy) else value


def encoded(value: Any) -> bytes:
    """Return a value as compact JSON. What JSON has no type for becomes text."""
    try:
        return pydantic_core.to_json(value, serialize_unknown=True)
    except ValueError:
        # Half of a surrogate pair, which only an escape can carry, or very deep nesting.
        return json.dumps(value, separators=(",", ":"), default=str).encode()


def parsed(text: str) -> Any:
    """Parse JSON, or return None if the text is not JSON."""
    try:
        return pydantic_core.from_json(text)
    except (ValueError, TypeError):
        pass
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
