"""The choices of multiple-choice items: a list in one cell, or one to a column."""

import re
from typing import Any

from ownbench.core.text import name_key
from ownbench.files.json_text import embedded
from ownbench.files.lists import as_list
from ownbench.files.table import Table, as_text

_CHOICE_COLUMN = re.compile(r"(?:choice|option|الخيار)([a-zابجدهو]|\d{1,2})|([a-jابجدهو])")


def read_choices(table: Table, column: str | None) -> list[tuple[str, ...]]:
    if column is None:
        columns = _choice_columns(table)
        lists = [[table.columns[name][row] for name in columns] for row in range(len(table.rows))]
    else:
        lists = [_choice_list(cell) for cell in table.columns[column]]
    result = []
    for row, entries in zip(table.rows, lists, strict=True):
        choices = list(map(as_text, entries))
        while choices and not choices[-1]:
            choices.pop()
        if len(choices) == 1 or len(choices) > 26 or "" in choices:
            raise table.reading.error(
                "it needs from 2 to 26 choices with no gap among them.",
                'Write them as ["first", "second"], as first | second, or one to a column.',
                row,
            )
        result.append(tuple(choices))
    return result


def _choice_list(cell: Any) -> list[Any]:
    value = embedded(cell)
    if isinstance(value, dict):
        texts = value.get("text")
        return texts if isinstance(texts, list) else [value[key] for key in sorted(value)]
    text = as_text(cell)
    return as_list(cell) or list(text.split("\n" if "\n" in text else "|"))


def _choice_columns(table: Table) -> list[str]:
    """Columns named A, B, C or choice_1, choice_2, in the order of their names."""
    places = {}
    for name in table.free():
        if found := _CHOICE_COLUMN.fullmatch(name_key(name)):
            mark = found[1] or found[2]
            places[name] = int(mark) if mark.isdigit() else ord(mark)
    marks = set(places.values())
    if not any(start <= marks for start in ({1, 2}, set(b"ab"), {ord("ا"), ord("ب")})):
        return []
    table.taken.update(dict.fromkeys(places, "choices"))
    return sorted(places, key=places.__getitem__)
