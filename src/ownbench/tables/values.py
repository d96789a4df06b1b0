"""Cells as people type them: numbers, lists, shares, and the totals below a table."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core.errors import InputError
from ownbench.core.numbers import decimal_marks, plain_number
from ownbench.core.text import fold, listing, shorten
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.nested import unpacked
from ownbench.tables.table import Table, as_text
from ownbench.tables.words import BLANKS, GRADES

_NOTHING = BLANKS | {"--", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED}),?\s*)+\]")

MOST_ITEMS = 10_000_000

_UNIT = re.compile(r"^[%٪] ?| ?(?:[%٪]|pp|pts?|points?)$")

_TOTAL = r"(?:grand |sub)?totals?|المجموع|الاجمالي"
TOTALS = re.compile(rf"(?:{_TOTAL}):?")
SUMMARIES = re.compile(
    rf"(?:{_TOTAL}|sum|average|avg|mean|median|overall|accuracy|pass rate|count|min|max|std|"
    r"st ?dev|standard deviation|المتوسط)(?: (?:score|correct|accuracy|dev|all))?[:. %]*"
)


@dataclass(frozen=True)
class Kind:
    """What a column measures: the words it accepts, and its units as divisors."""

    what: str
    units: Mapping[str, float]
    words: Mapping[str, float] = field(default_factory=dict)
    negative: bool = False
    fix: str = "Correct it, or leave the cell blank if it was not measured."


SCORES = Kind(
    "a score (a number, a percentage, or TRUE, FALSE, yes, no, pass or fail)",
    {"%": 100},
    GRADES,
    negative=True,
)
WEIGHTS = Kind(
    "a weight", {"%": 100}, fix="Correct it, or pass --weight none to ignore the column."
)
DOLLARS = Kind("a cost in US dollars", {"$": 1, "usd": 1, "us$": 1})
SECONDS = Kind("a time in seconds or ms", {"s": 1, "sec": 1, "seconds": 1, "ms": 1000})

_MILLISECONDS = re.compile(
    r"(?:^|[\W_]|latency|time|duration)(?:ms|msecs?|millis)(?:$|[\W_])|millisec"
    r"|م(?:ي?ل|لل)[يى] ?ثاني",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"(us\$|usd|\$|%|) ?(.*?) ?(%|\$|usd|ms|sec|seconds|s|)", re.DOTALL)


def in_milliseconds(heading: str) -> bool:
    return bool(_MILLISECONDS.search(re.sub(r"(?<=[a-z])(?=M)", " ", heading)))


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def _split(text: str) -> tuple[str, str]:
    """Return a cell's digits and its unit."""
    found = _WITH_UNIT.fullmatch(text) if len(text) < 400 else None
    return (found[2], found[1] + found[3]) if found else ("", "")


def _text(cell: Any) -> str:
    return fold(as_text(cell))


def readable_share(table: Table, column: str, kind: Kind) -> float | None:
    """Estimate the share of filled cells that read as `kind`. None if none is filled."""
    cells = [cell for cell in table.columns[column] if cell not in ("", None)]
    texts = [_text(cell) for cell in cells[:: max(1, len(cells) // 300)]]
    filled = [text for text in texts if text not in _NOTHING]
    readable = sum(
        text in kind.words or any(plain_number(_split(text)[0], point) for point in ".,")
        for text in filled
    )
    return readable / len(filled) if filled else None


class NumberReader:
    """Reads columns of one table with one decimal mark, decided from all of them together."""

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        self._table = table
        texts = {cell for name in columns for cell in table.columns[name] if type(cell) is str}
        self._marks = decimal_marks(_split(_text(text))[0] for text in sorted(texts))
        self.percent: set[str] = set()

    def on(self, part: Table) -> "NumberReader":
        """Return a reader of some of the table's cells, with the decimal mark of the whole."""
        reader = NumberReader(part, ())
        reader._marks = self._marks
        return reader

    def read(self, column: str, kind: Kind, owner: str = "") -> NDArray[np.float64]:
        """Return the column's numbers, with NaN for blanks.

        `owner` is a candidate's name at one end of the heading. The ms of 'ms-phi' is no unit.
        """
        heading = column[len(owner) :] if column.startswith(owner) else column.removesuffix(owner)
        milli = kind is SECONDS and in_milliseconds(heading)
        known: dict[str, float] = {}
        bare: dict[int, float] = {}
        numbers = []
        for index, cell in enumerate(self._table.columns[column]):
            number = known.get(cell) if type(cell) is str else None
            if number is None:
                number, unit = self._parse(cell, kind, column, index)
                if not unit:
                    bare[index] = number
                elif unit == "%":
                    self.percent.add(column)
                number /= kind.units[unit] if unit else 1000 if milli else 1
                if type(cell) is str:
                    known[cell] = number
            numbers.append(number)
        if column in self.percent:
            for index in (index for index, number in bare.items() if number > 1):
                raise self._error(column, index, "stands among percentages.", "Add its % sign.")
        return np.array(numbers, dtype=np.float64)

    def _parse(self, cell: Any, kind: Kind, column: str, index: int) -> tuple[float, str]:
        unit = ""
        if _is_number(cell):
            number = float(Decimal(cell))
        elif (text := _text(cell)) in _NOTHING:
            return math.nan, ""
        elif text in kind.words:
            return kind.words[text], ""
        else:
            digits, unit = _split(text)
            plain = self._plain(digits, column, index)
            number = float(plain) if plain and (not unit or unit in kind.units) else math.inf
        if math.isinf(number) or (number < 0 and not kind.negative):
            raise self._error(column, index, f"is not {kind.what}.", kind.fix)
        return number, unit

    def _plain(self, digits: str, column: str, index: int) -> str | None:
        reading = self._table.reading
        if reading.options.decimal:
            return plain_number(digits, reading.options.decimal)
        with_point, with_comma = plain_number(digits, "."), plain_number(digits, ",")
        if with_point is None or with_comma is None or with_point == with_comma:
            return with_point or with_comma
        if len(self._marks) == 1:
            return with_point if "." in self._marks else with_comma
        # 1.210 ms is likelier a European thousand than a request that took no time.
        european = reading.delimiter == ";" or (
            in_milliseconds(column) and reading.delimiter != ","
        )
        if "." in digits and not self._marks and not european:
            return with_point
        raise self._error(
            column,
            index,
            f"could be {with_point} or {with_comma}.",
            "Say which mark is the decimal one: --decimal . or --decimal ,",
        )

    def _error(self, column: str, index: int, cause: str, fix: str) -> InputError:
        table = self._table
        shown = shorten(as_text(table.columns[column][index]), 40)
        return table.reading.error(f"'{shown}' {cause}", fix, table.rows[index], column)


def as_list(cell: Any) -> list[Any] | None:
    """Return a list cell's entries, also if saved as JSON or as pandas writes lists to CSV."""
    value = embedded(cell)
    if isinstance(value, str) and "'answer_start'" in value:
        value = unpacked(value)
    if isinstance(value, dict) and "answer_start" in value:
        # The layout of SQuAD and of the many sets that copy it.
        value = value.get("text")
    if isinstance(value, str) and _PRINTED_LIST.fullmatch(value):
        try:
            value = [ast.literal_eval(entry) for entry in re.findall(_QUOTED, value)]
        except (ValueError, SyntaxError):
            return None
    if not isinstance(value, list) or any(isinstance(entry, list | dict) for entry in value):
        return None
    return value


class Typed(NamedTuple):
    """A number, and whether a sign or word marks it as a percentage."""

    number: float
    marked: bool

    @property
    def share(self) -> float:
        """As for `--margin`, a bare number below 1 is a share. The rest are percentages."""
        return round(self.number / 100, 14) if self.marked or self.number >= 1 else self.number


def typed(given: float | str, flag: str) -> Typed:
    text = fold(str(given))
    digits = _UNIT.sub("", text)
    # No share reaches a thousand, so a comma can only be a decimal mark.
    plain = plain_number(digits.replace(",", "."), ".") if len(digits) < 50 else None
    found = Typed(float(plain) if plain else math.nan, digits != text)
    if not 0 <= found.number <= 100:
        cause = f"{flag} '{shorten(str(given), 40)}' is not a share from 0 to 100%."
        raise InputError(cause, "Write it as 0.8, 80 or 80%.")
    return found


def share(given: float | str, flag: str) -> float:
    """For a figure that could well be either 1% or 100%."""
    if (found := typed(given, flag)) == (1, False):
        raise InputError(f"{flag} 1 could be 1% or 100%.", "Write it with a % sign.")
    return found.share


def whole(given: float, flag: str, least: int = 1, most: int = MOST_ITEMS) -> int:
    if isinstance(given, bool | str) or not least <= given <= most or given != int(given):
        fix = f"Give a whole number from {least} to {most:,}."
        raise InputError(f"{flag} cannot be {shorten(str(given), 40)}.", fix)
    return int(given)


def drop_summary_rows(table: Table, words: re.Pattern[str], per_label: int = 1) -> None:
    """Drop last rows that one of `words` names, if it stands on at most `per_label` rows."""
    columns = list(table.columns.values())[:3]

    def label(row: int) -> str | None:
        texts = (fold(as_text(cells[row])[:40]) for cells in columns)
        return next(filter(words.fullmatch, texts), None)

    labels: list[str] = []
    while len(labels) < len(table.rows) - 1 and (found := label(-1 - len(labels))):
        labels.append(found)
    keep = len(table.rows) - len(labels)
    # A topic that happens to be called 'accuracy' has more rows than a summary does.
    if not labels or max(map(labels.count, labels)) > per_label:
        return
    if any(label(row) in labels for row in range(keep)):
        return
    names = listing([f"'{name}'" for name in dict.fromkeys(reversed(labels))])
    table.reading.note_layout(f"skipped from here on as a summary: {names}.", table.rows[keep])
    for cells in (table.rows, *table.columns.values()):
        del cells[keep:]
