"""The right answers of a table of items: their columns, promptfoo's assertions, and wrappers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ownbench.core.calls import calls_in
from ownbench.core.errors import NoReferencesError
from ownbench.core.keys import fingerprint
from ownbench.core.text import count, name_key, shorten
from ownbench.core.types import Item
from ownbench.tables import roles
from ownbench.tables.formats.grid import is_blank, is_unnamed
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.nested import unpacked
from ownbench.tables.table import Table, as_text
from ownbench.tables.values import as_list

_ROW = "(row)"
_SHEET_ERROR = re.compile(r"#(?:DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|N/A)")

PREFIX, SUFFIX, THRESHOLD = "__prefix", "__suffix", "__threshold"

_EXPECTED, _METADATA = "__expected", "__metadata:"
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def reference_columns(table: Table, found: Mapping[str, str]) -> list[str]:
    """Return the reference column and its numbered companions: `reference`, `reference_2`, ..."""
    first = found.get("reference")
    columns = [first] if first else []
    stems = [name_key(first).rstrip("1")] if first else map(name_key, roles.REFERENCE.names)
    for stem in stems:
        # answer_1 to answer_4 could as well be the choices of a question.
        if stem not in ("answer", "solution", "label", "category", "class"):
            numbered = re.compile(re.escape(stem) + r"\d{1,2}")
            columns += [name for name in table.free() if numbered.fullmatch(name_key(name))]
        if columns:
            break
    table.taken.update(dict.fromkeys(columns, "reference"))
    return columns


def number_rows(table: Table, found: dict[str, str]) -> None:
    """Give ids to a table that has only right answers and outputs, such as `gold` and `pred`.

    An id covers the right answer, so that a file in another order is not paired with this one.
    """
    gold = next(filter(roles.REFERENCE.has, table.columns), None)
    if gold and "id" not in found:
        cells = enumerate(table.texts(gold), 1)
        table.columns[_ROW] = [f"{number}-{fingerprint(text)[:6]}" for number, text in cells]
        found["id"], table.taken[_ROW] = _ROW, "id"


NO_CALL = re.compile(r"\s*(?:none|null|no[ _]calls?|-|\[\s*\]|لا شيء)?\s*", re.IGNORECASE)
"""How a cell says that no tool should be called."""


def read_calls(table: Table, column: str) -> list[tuple[str, ...]] | None:
    """Return each row's wanted calls as one reference, or None if the column holds none."""
    cells = [unpacked(cell) for cell in table.columns[column]]
    empty = [
        cell is None or (isinstance(cell, str) and bool(NO_CALL.fullmatch(cell))) for cell in cells
    ]
    if not (
        any(calls_in(cell) for cell in cells)
        or (
            all(c == [] or e for c, e in zip(cells, empty, strict=True))
            and not table.is_empty(column)
        )
    ):
        return None
    return [("[]" if none else as_text(cell),) for cell, none in zip(cells, empty, strict=True)]


def record_columns(table: Table) -> list[str]:
    """Return the columns that have no other job, and so may be the fields of a record."""
    return [name for name in table.free() if not (is_unnamed(name) or table.is_empty(name))]


def as_records(table: Table, columns: Sequence[str]) -> list[dict[str, Any]]:
    """Join some columns into one record for each row, as a sheet with a column for each field."""

    def value(cell: Any) -> Any:
        cell = unpacked(cell)
        return (
            cell
            if is_blank(cell) or type(cell) in (list, dict, bool, int, float)
            else as_text(cell)
        )

    def is_absent(cell: Any) -> bool:
        # A sheet's cell may hold a stray space, while JSON says just what it means.
        return is_blank(cell) and (not cell or table.reading.unit == "row")

    rows = zip(*(table.columns[name] for name in columns), strict=True)
    return [
        {name: value(cell) for name, cell in zip(columns, row, strict=True) if not is_absent(cell)}
        for row in rows
    ]


def join_fields(table: Table, columns: Sequence[str]) -> str:
    """Replace these columns by one of their records, and return its name."""
    records, name = as_records(table, columns), ", ".join(columns)
    for column in columns:
        del table.columns[column]
    table.columns[name] = records
    return name


def listed_passages(cell: Any) -> Any:
    """Open a cell that lists passages or their ids. Ids alone may be parted by , ; or |."""
    value = None if is_blank(cell) else unpacked(cell)
    if value is None or isinstance(value, list | dict):
        return value or []
    text = as_text(value)
    ids = re.split(r"\s*[,;|،\n]\s*", text)
    return [text] if any(" " in id_ for id_ in ids) else list(filter(None, ids))


def lists_are_whole(table: Table, column: str) -> bool:
    """Say whether each list in a column is one answer, as an empty one among them shows."""
    cells = table.columns[column]
    empty = [row for row, cell in zip(table.rows, cells, strict=True) if embedded(cell) == []]
    if not empty:
        return False
    lists = [as_list(cell) for cell in cells if not is_blank(cell)]
    of_texts = all(own is not None and all(type(e) is str for e in own) for own in lists)
    # Under `answers`, a list usually holds the accepted spellings, and an empty one none.
    if of_texts and roles.REFERENCE.has(column) and name_key(column).endswith("s"):
        raise table.reading.error(
            "the list of right answers is empty. Is each whole list the answer?",
            "If so, pass --scorer json. If any one entry is right, fill it in or remove the row.",
            empty[0],
            column,
            kind=NoReferencesError,
        )
    table.reading.note(f"each whole list in '{column}' is the answer, since [] is one.")
    return True


def read_references(
    table: Table, columns: Sequence[str], separator: str | None, *, whole_lists: bool
) -> list[tuple[str, ...]]:
    """Return each row's accepted answers."""
    result = []
    for index, row in enumerate(table.rows):
        texts = []
        for column in columns:
            texts += _split(table.columns[column][index], separator, whole_lists)
        accepted = tuple(dict.fromkeys(texts))
        for text in filter(_SHEET_ERROR.fullmatch, accepted):
            fix = "Mend the formula or remove the row."
            raise table.reading.error(f"{text} is a spreadsheet error.", fix, row, columns[0])
        result.append(accepted)
    several = sum(len(accepted) > 1 for accepted in result)
    if several and len(columns) == 1 and not separator:
        table.reading.note(
            f"any one entry of a list counts as right ({count(several, 'row')}). If the whole "
            "list is the answer, use --scorer json."
        )
    return result


def _split(cell: Any, separator: str | None, whole_lists: bool) -> list[str]:
    entries = as_list(cell)
    if whole_lists and entries is not None:
        # pandas prints a list with single quotes, which is no JSON.
        return [as_text(entries if isinstance(embedded(cell), str) else cell)]
    # As text, [2, 3] is likelier an interval or a sequence than two right answers.
    if entries is None or (isinstance(cell, str) and not all(type(e) is str for e in entries)):
        entries = as_text(cell).split(separator) if separator else [cell]
    return list(filter(None, map(as_text, entries)))


def assertion_columns(table: Table, chosen: Mapping[str, str]) -> list[str]:
    """Return `__expected`, `__expected1` and so on, unless the user named another column."""
    columns = [name for name in table.columns if name.startswith(_EXPECTED)]
    named = chosen.get("reference")
    if not columns or (named and (named == "none" or table.named(named) not in columns)):
        return []
    return columns


def read_assertions(table: Table, columns: Sequence[str]) -> list[tuple[str, ...]]:
    """Return each row's assertions, with a `{{ column }}` replaced by the row's value."""

    def filled(column: str, index: int) -> str:
        def value(found: re.Match[str]) -> str:
            if found[1] not in table.columns:
                cause = f"{shorten(found[0])} names no column."
                fix = "Write the value itself."
                raise table.reading.error(cause, fix, table.rows[index], column)
            return as_text(table.columns[found[1]][index])

        return _VARIABLE.sub(value, as_text(table.columns[column][index]))

    return [
        tuple(filter(None, (filled(column, index) for column in columns)))
        for index in range(len(table.rows))
    ]


def name_metadata(table: Table) -> None:
    """Rename `__metadata:topic` to `topic`. Call it once roles are given, since it has none."""
    for column in table.free():
        name = column.removeprefix(_METADATA).removesuffix("[]")
        if column.startswith(_METADATA) and name and name not in table.columns:
            table.columns[name] = table.columns.pop(column)


def with_affixes(prompt: str | None, items: Sequence[Item]) -> str | None:
    """Put each test's `__prefix` before the prompt, and its `__suffix` after it."""
    before, after = (any(item.fields.get(name) for item in items) for name in (PREFIX, SUFFIX))
    if not (before or after):
        return prompt
    # Cells are read without their outer spaces, so one is put back.
    prompt = prompt or "{{ input }}"
    if before and PREFIX not in prompt:
        prompt = "{% if __prefix %}{{ __prefix }} {% endif %}" + prompt
    if after and SUFFIX not in prompt:
        prompt += "{% if __suffix %} {{ __suffix }}{% endif %}"
    return prompt


def _sole_key(table: Table, column: str) -> str | None:
    """Return the one key that every filled cell of a column has, if each is such an object."""
    key = None
    for cell in table.columns[column]:
        if is_blank(cell):
            continue
        value = unpacked(cell)
        if not isinstance(value, dict) or len(value) != 1 or key not in (None, *value):
            return None
        (key,) = value
    return key


def open_requests(table: Table, found: dict[str, str], chosen: Mapping[str, str]) -> None:
    """Point the input role into cells such as {"question": "..."}.

    A user who names the column itself gets its objects, which their own service may need.
    """
    column = found.get("input")
    if column is None or (key := _sole_key(table, column)) is None:
        return
    if name_key(key) != name_key(column) and ("input" in chosen or not roles.INPUT.has(key)):
        return
    if any(isinstance(cell, str) for cell in _values(table, column)):
        table.taken[column] = "wrapper"
        found["input"] = table.named(f"{column}.{key}")
        table.taken[found["input"]] = "input"


def open_references(table: Table, column: str, *, json_wanted: bool) -> None:
    """Replace cells such as {"expectedOutput": "Lima"} by their values, and say so."""
    if (key := _sole_key(table, column)) is None:
        return
    values = _values(table, column)
    own_name = name_key(key) == name_key(column)
    if json_wanted:
        wrapped = own_name and all(isinstance(embedded(v), dict | list | None) for v in values)
    else:
        # {"category": "billing"} or {"answers": ["a", "b"]} may be the very JSON that is asked for.
        known = roles.REFERENCE.has(key) or roles.RECORDED_OUTPUT.has(key)
        plain = not any(isinstance(value, list | dict) for value in values)
        wrapped = own_name or (known and plain and not roles.REFERENCE.is_last_resort(key))
    if wrapped:
        table.columns[column] = values
        table.reading.note(f"the right answers are the values of '{key}' inside '{column}'.")


def _values(table: Table, column: str) -> list[Any]:
    cells = table.columns[column]
    return [None if is_blank(cell) else next(iter(unpacked(cell).values())) for cell in cells]


def wrapped_output(cell: Any, column: str) -> str | None:
    """Return the text inside a list of one, or inside an object that has its column's name."""
    value, opened = as_list(cell) or unpacked(cell), False
    while isinstance(value, list | dict):
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        elif isinstance(value, dict) and (key := _output_key(value, column, in_list=opened)):
            value = value[key]
        else:
            return None
        opened = True
    return as_text(value) if opened and value is not None else None


def _output_key(value: Mapping[str, Any], column: str, *, in_list: bool) -> str | None:
    if len(value) == 1 and name_key(key := next(iter(value))) == name_key(column):
        return key
    # The entries that a transformers pipeline, Bedrock's evaluations and chat APIs list.
    known = {
        "generated_text": {"generated_text"},
        "response": {"response", "modelIdentifier"},
        "content": {"role", "content"},
        "text": {"type", "text", "index", "finish_reason", "logprobs"},
    }
    keys = (key for key, others in known.items() if key in value and value.keys() <= others)
    return next(keys, None) if in_list else None
