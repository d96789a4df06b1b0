"""The one writer. A file appears whole or not at all, and text in it stays text."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.numbers import plain_number
from ownbench.files.columnar import parquet_bytes

Rows = Sequence[Mapping[str, Any]]
GUIDE_SHEET = "Guide"


class Guide(NamedTuple):
    """Makes a workbook a form: a list to pick from in one column, and instructions beside it."""

    column: str
    options: Sequence[str]
    instructions: str


_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SHEET_ROWS, _SHEET_CELL = 1_048_575, 32_767


def write_bytes(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device is written to, never replaced.
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"it cannot be written ({error.strerror}).", "Choose another path.", where=str(path)
        ) from None


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            "the ending does not say which format to write.",
            f"Use one of: {', '.join(_FORMATS)}.",
            where=str(path),
        )


def write_table(path: Path, rows: Rows, guide: Guide | None = None) -> None:
    """Write rows in the format that the path's ending names."""
    check_table_path(path)
    ending = path.suffix.lower()
    rows = rows if ending.startswith(".json") else _flat(rows)
    write_bytes(path, _workbook(rows, guide) if ending == ".xlsx" else _FORMATS[ending](rows))


def _defused(cell: Any) -> Any:
    """A spreadsheet runs a CSV cell that starts like a formula; an apostrophe stops it."""
    if isinstance(cell, str) and _FORMULA.match(cell) and plain_number(cell, ".") is None:
        return "'" + cell
    return cell


def undefused(text: str) -> str:
    """The text of a cell that went out through `_defused` and came back."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _flat(rows: Rows) -> Rows:
    """Lists and objects as JSON text, for formats whose cells hold one value of one type."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [
        {
            n: json.dumps(c, ensure_ascii=False) if isinstance(c := row.get(n), list | dict) else c
            for n in names
        }
        for row in rows
    ]


def _delimited(rows: Rows, delimiter: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows(map(_defused, row) for row in rows[:1])
    writer.writerows(map(_defused, row.values()) for row in rows)
    # Without the byte-order mark, Excel garbles Arabic.
    return text.getvalue().encode("utf-8-sig")


def _workbook(rows: Rows, guide: Guide | None = None) -> bytes:
    import xlsxwriter

    longest = max((len(c) for row in rows for c in row.values() if isinstance(c, str)), default=0)
    if len(rows) > _SHEET_ROWS or longest > _SHEET_CELL:
        raise InputError(
            f"a sheet holds {_SHEET_ROWS:,} rows and {_SHEET_CELL:,} characters in a cell, and "
            "this table needs more.",
            "Write it as .csv or .parquet.",
        )
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for index, cells in enumerate([*rows[:1], *(row.values() for row in rows)]):
            for column, cell in enumerate(cells):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(index, column, cell)
        if guide and rows:
            _add_guide(book, sheet, rows, guide)
    return data.getvalue()


def _add_guide(book: Any, sheet: Any, rows: Rows, guide: Guide) -> None:
    wrapped = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
    for column, name in enumerate(rows[0]):
        longest = max(len(str(row[name] or "")) for row in rows)
        sheet.set_column(
            column, column, 28 if name == guide.column else min(max(longest + 2, 10), 70), wrapped
        )
    help_ = book.add_worksheet(GUIDE_SHEET)
    help_.set_column(0, 0, 100, wrapped)
    help_.write_string(0, 0, guide.instructions[:_SHEET_CELL])
    for index, option in enumerate(guide.options, 2):
        help_.write_string(index, 0, option)
    if guide.options:
        column = list(rows[0]).index(guide.column)
        source = f"={GUIDE_SHEET}!$A$3:$A${len(guide.options) + 2}"
        sheet.data_validation(1, column, len(rows), column, {"validate": "list", "source": source})


def _json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode() + b"\n"


_FORMATS: dict[str, Callable[[Rows], bytes]] = {
    ".csv": lambda rows: _delimited(rows, ","),
    ".tsv": lambda rows: _delimited(rows, "\t"),
    ".json": _json,
    ".jsonl": lambda rows: b"".join(map(_json, rows)),
    ".xlsx": _workbook,
    ".parquet": parquet_bytes,
}
