"""What every format's parser is given, what it yields, and the limits that it keeps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ownbench.core.errors import Caveat, InputError

Record = tuple[int, dict[str, Any]]
Records = Iterator[Record]

MIB = 1 << 20

CELL_CHARACTERS = 16 * MIB
LINE_CHARACTERS = 64 * MIB
NESTING = 200
COLUMNS = 20_000
ROWS = 20_000_000
SHEET_CELLS = 50_000_000
# A large sheet may reach so many times as far as its filled rows and columns would, side by side.
SHEET_SPREAD, SHEET_GRACE_CELLS = 4, 1_000_000
# Formats whose cells are not counted may take so many times their size in memory.
SHEET_GROWTH, SHEET_GRACE_BYTES = 100, 192 * MIB
JSON_BYTES = 2048 * MIB
UNPACKED_BYTES = 16_384 * MIB
# Text seldom packs tighter than 30 to 1. Small files may pack as tightly as they like.
PACKING_RATIO = 500
PACKING_GRACE_BYTES = 64 * MIB


@dataclass(frozen=True)
class ReadOptions:
    """Settles what a file leaves ambiguous."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    media_from: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"'{self.decimal}' is no decimal mark.", "Pass . or ,")


@dataclass
class Reading:
    """One file being read: its name for messages, and what was noticed along the way."""

    name: str
    options: ReadOptions = ReadOptions()
    # Whether a cell is a column name that the caller looks for. This is how the header is found.
    is_known: Callable[[str], bool] = lambda _: False
    unit: str = "row"
    delimiter: str | None = None
    # The column names of a table that is known to be saved without them.
    header: tuple[str, ...] = ()
    # Whether a sheet's numbers and dates read as it shows them, as requests and answers must.
    as_shown: bool = False
    # Whether a message may quote a broken row. A log's text may be private or sealed.
    quotes_rows: bool = True
    notes: list[str] = field(default_factory=list)
    is_a_file: bool = True

    def where(self, row: int | None = None, column: str | None = None) -> str:
        parts = [self.name] if self.name else []
        if row:
            parts.append(f"{self.unit} {row}")
        if column:
            parts.append(f"column '{column}'")
        return ", ".join(parts)

    def error(
        self,
        cause: str,
        fix: str = "",
        row: int | None = None,
        column: str | None = None,
        *,
        kind: type[InputError] = InputError,
    ) -> InputError:
        return kind(cause, fix, where=self.where(row, column))

    def note(self, text: str, row: int | None = None) -> None:
        """Note something about what the file's values mean."""
        self.notes.append(f"{self.where(row)}: {text}")

    def note_layout(self, text: str, row: int | None = None) -> None:
        """Note something about how the file is laid out, which is no caveat to a result."""
        self.notes.append(Caveat(f"{self.where(row)}: {text}", "layout"))
