"""From rows of cells, as in a CSV file or a sheet, to records under the right header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ownbench.core.text import count, name_key, shorten, squeeze
from ownbench.files import limits
from ownbench.files.records import Reading, Records

Row = tuple[int, Sequence[Any]]

LOOK_AHEAD = 60
_UNNAMED = "column "
# These name a column of scores, and fill one too.
_ALSO_SCORES = {"pass", "passed", "correct", "صحيح"}
_NUMERIC = re.compile(r"[-+]?[\d.,]+%?")


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_unnamed(column: str) -> bool:
    """Whether a column had no header, like the index that pandas writes."""
    return bool(re.fullmatch(rf"{_UNNAMED}\d+|Unnamed: \d+|__index_level_\d+__", column))


def filled_rows(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row[1])))


def known_names(cells: Sequence[Any], reading: Reading) -> int:
    short = {cell for cell in cells if isinstance(cell, str) and len(cell) < 100}
    known = {name_key(cell) for cell in short if reading.is_known(cell)}
    return len(known) if known - _ALSO_SCORES else 0


def find_header(head: Sequence[Row], reading: Reading) -> int:
    """The position of the header among the first rows, below any titles and export details."""
    if (wanted := reading.options.header_row) is not None:
        for position, (number, _) in enumerate(head):
            if number == wanted:
                return position
        raise reading.error(f"row {wanted} is empty or too far down.", "Check --header-row.")
    filled = [[str(cell).strip() for cell in cells if not is_blank(cell)] for _, cells in head]
    usual = Counter(map(len, reversed(filled))).most_common(1)[0][0]
    best, most = None, 0
    for position, cells in enumerate(filled):
        wide = len(cells) >= usual or (len(cells) == usual - 1 and is_blank(head[position][1][0]))
        known = known_names(cells, reading)
        if best is not None and most and any(map(_NUMERIC.fullmatch, cells)):
            break
        if best is None:
            better = wide or known > 1
        else:
            # One known word in the row right below a full header is just a cell of data.
            above = filled[position - 1]
            set_apart = head[position][0] > head[position - 1][0] + 1 or len(set(above)) < len(
                cells
            )
            better = known > most and (known > 1 or (wide and set_apart))
        if better:
            best, most = position, known
        # Group names above the real header repeat; a header's names do not.
        if better and wide and known > 1 and len(set(cells)) == len(cells):
            break
    return best or 0


def records(rows: Iterator[Row], reading: Reading, *, delimited: bool) -> Records:
    """`delimited` rows may be ragged; a sheet's cannot."""
    rows = filled_rows(rows)
    head = list(islice(rows, max(LOOK_AHEAD, reading.options.header_row or 0)))
    if not head:
        return
    headless = reading.header and not any(known_names(cells, reading) > 1 for _, cells in head)
    if headless:
        head.insert(0, (0, list(reading.header)))
    position = 0 if headless else find_header(head, reading)
    number, header = head[position]
    if position and reading.options.header_row is None:
        reading.note(f"taken as the header; {count(position, 'row')} above it skipped.", number)
    names = _names(header, number, reading)
    if delimited:
        while is_blank(header[len(names) - 1]):
            names.pop()
    body = head[position + 1 :]
    widths = {len(names), len(header), *(max(len(cells), len(names)) for _, cells in body[:1])}
    for number, cells in chain(body, rows):
        if cells == header:
            reading.note("the header stands here again and was skipped.", number)
        elif len(cells) in widths and all(map(is_blank, cells[len(names) :])):
            yield number, dict(zip(names, cells, strict=False))
        elif [str(cell).strip() for cell in cells] != ["```"]:
            raise reading.error(
                f"it has {count(len(cells), 'cell')} but the header has {len(names)} "
                f"(it starts '{shorten(str(cells[0]), 30)}').",
                "Put quotes around cells that hold the separator or a line break, and give "
                "every row a cell for each column.",
                number,
            )


def _names(header: Sequence[Any], number: int, reading: Reading) -> list[str]:
    if len(header) > limits.COLUMNS:
        raise reading.error(
            f"it has more than the limit of {limits.COLUMNS:,} columns.",
            "Check that the rows end in line breaks.",
            number,
        )
    names = [
        f"{_UNNAMED}{index}" if is_blank(cell) else squeeze(str(cell))
        for index, cell in enumerate(header, 1)
    ]
    for name, times in Counter(names).items():
        if times > 1:
            raise reading.error(
                f"{times} columns are named '{shorten(name)}'.",
                "Rename or remove the extra ones. If this row is not the header, pass "
                "--header-row.",
                number,
            )
    return names
