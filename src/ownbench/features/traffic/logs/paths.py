"""Values in log records by name or dotted path."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ownbench.tables.formats.json_text import embedded
from ownbench.tables.nested import MISSING, find, routes

# How exports write a value that is not set.
_UNSET: tuple[Any, ...] = (None, "", "{}", "[]", {}, [])
_MOST_LAYOUTS = 1024

# Several paths lead into the same cell of a row.
_parsed = lru_cache(maxsize=8)(embedded)


def opened(cell: Any) -> Any:
    """A cell with its JSON parsed. Parquet maps, which are lists of pairs, become objects."""
    value = _parsed(cell) if type(cell) is str else cell
    if type(value) is list and value and all(map(_is_pair, value)):
        return {str(pair["key"]): pair["value"] for pair in value}
    return value


def _is_pair(entry: Any) -> bool:
    return type(entry) is dict and "key" in entry and "value" in entry


def value_at(cell: Any, path: str) -> Any:
    """Return the value at a dotted path, or None."""
    found = find(cell, path, opened)
    return None if found is MISSING else found


class Picker:
    """Takes from each record, for every slot, the first of the slot's paths that is filled."""

    def __init__(self, paths: Mapping[str, Sequence[str]]) -> None:
        self._paths = paths
        self._plans: dict[tuple[str, ...], list[tuple[str, str, str]]] = {}
        # The slots that some record had, filled or not.
        self.found: set[str] = set()

    def pick(self, record: dict[str, Any]) -> dict[str, Any]:
        keys = tuple(record)
        if (plan := self._plans.get(keys)) is None:
            plan = self._plan(keys)
        cells = {}
        for slot, key, rest in plan:
            if slot not in cells:
                cell = record[key]
                if rest:
                    if (cell := find(cell, rest, opened)) is MISSING:
                        continue
                    self.found.add(slot)
                # An empty list of wanted calls says that none is wanted.
                if cell not in _UNSET or (slot == "expected_calls" and cell == []):
                    cells[slot] = cell
        return cells

    def sources(self, record: dict[str, Any]) -> dict[str, str]:
        """Return the path from which `pick` fills each slot, as the record spells it."""
        found: dict[str, str] = {}
        for slot, key, rest in self._plans.get(tuple(record)) or self._plan(tuple(record)):
            if (value_at(record[key], rest) if rest else record[key]) not in _UNSET:
                found.setdefault(slot, f"{key}.{rest}" if rest else key)
        return found

    def _plan(self, keys: tuple[str, ...]) -> list[tuple[str, str, str]]:
        """Match the paths to one layout of keys, so that it is not done for each record."""
        if len(self._plans) >= _MOST_LAYOUTS:
            self._plans.clear()
        plan = self._plans[keys] = [
            (slot, key, rest)
            for slot, paths in self._paths.items()
            for path in paths
            for key, rest in routes(keys, path)
        ]
        self.found.update(slot for slot, _, rest in plan if not rest)
        return plan


def names_in(records: Iterable[dict[str, Any]]) -> list[str]:
    """Columns, then paths into them, for hints. A file with no header has requests for names."""
    names = dict.fromkeys(name for record in records for name in _names(record, "", 3))
    short = [name for name in names if len(name) <= 60 and len(name.split()) <= 2]
    return sorted(short, key=lambda name: name.count("."))


def _names(record: dict[str, Any], prefix: str, depth: int) -> Iterator[str]:
    for key, cell in record.items():
        yield f"{prefix}{key}"
        if depth > 1 and type(inner := opened(cell)) is dict:
            yield from _names(inner, f"{prefix}{key}.", depth - 1)
