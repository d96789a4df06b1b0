"""Items' dates and difficulty."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ownbench.core.text import count, fold, name_key, shorten
from ownbench.files.log_dates import Dates
from ownbench.files.table import Role, Table

DATE = Role(
    "date",
    "--column date=NAME",
    ("date التاريخ", "published published_at release_date contest_date", "created created_at time"),
)
DIFFICULTY = Role("difficulty", "--column difficulty=NAME", ("difficulty الصعوبة",))
VARIANT = Role("variant", "--variants-column", ("variant",))

_STEPS = (
    "trivial very_easy سهل_جدا",
    "easy low simple basic beginner introductory سهل سهلة",
    "medium moderate middle intermediate normal interview متوسط متوسطة",
    "hard high difficult advanced competition صعب صعبة",
    "very_hard extra_hard expert صعب_جدا",
)
_WORDS = {name_key(word): float(n) for n, step in enumerate(_STEPS) for word in step.split()}
_NUMBER = re.compile(r"(?:level |المستوي )?(-?\d+(?:[.,]\d+)?(?:e[-+]?\d\d?)?)")
_UNKNOWN = {"", "na", "n/a", "nan", "null", "none", "-", "?", "level ?", "unknown"}


class Facts(NamedTuple):
    """By item id, where known. `days` are ordinals, and a higher `difficulty` is harder."""

    days: Mapping[str, float]
    difficulty: Mapping[str, float]


def read_facts(table: Table, found: Mapping[str, str], ids: Sequence[str], dated: bool) -> Facts:
    """Rows whose id is blank are passed over. Dates are read only if they are needed."""

    def by_item(column: str, values: Sequence[float]) -> dict[str, float]:
        known: dict[str, float] = {}
        differing = set()
        for id_, value in zip(ids, values, strict=True):
            if id_ and not math.isnan(value) and known.setdefault(id_, value) != value:
                known[id_] = min(known[id_], value)
                differing.add(id_)
        if differing:
            table.reading.note(
                f"the rows of {count(len(differing), 'item')} differ in '{column}'. The earliest "
                "or lowest value is used."
            )
        return known

    days: dict[str, float] = {}
    if dated:
        column = table.require(found, DATE, "the items' dates")
        if not (days := by_item(column, _days(table, column))):
            raise table.reading.error(f"every date in '{column}' is blank.", "Fill them in.")
        if undated := len(set(ids) - {""} - days.keys()):
            table.reading.note(f"the cut-off check leaves out {count(undated, 'undated item')}.")
    named = found.get("difficulty")
    return Facts(days, by_item(named, _difficulty(table, named)) if named else {})


def _days(table: Table, column: str) -> list[float]:
    dates, read = Dates(), []
    for row, cell, text in zip(table.rows, table.columns[column], table.texts(column), strict=True):
        blank = fold(text) in _UNKNOWN
        read.append(None if blank else dates.read(cell.strip() if type(cell) is str else cell))
        if read[-1] is None and not blank:
            cause = f"'{shorten(text)}' is not a date."
            raise table.reading.error(cause, "Write it as 2023-09-01.", row, column)
    for row, days in zip(table.rows, read, strict=True):
        if days and days[0] != days[1] and dates.order is None:
            cause = "it is not clear whether the day or the month comes first."
            raise table.reading.error(cause, "Write dates as 2023-09-01.", row, column)
    return [days[dates.order or 0].toordinal() if days else math.nan for days in read]


def _difficulty(table: Table, column: str) -> list[float]:
    levels, kinds = {}, set()
    labels = table.labels(column)
    for label in dict.fromkeys(labels):
        if fold(label) in _UNKNOWN:
            levels[label] = math.nan
        elif number := _NUMBER.fullmatch(fold(label)):
            levels[label] = float(number[1].replace(",", "."))
            kinds.add("numbers")
        else:
            levels[label] = _WORDS.get(name_key(label), math.nan)
            kinds.add("other" if math.isnan(levels[label]) else "words")
    if len(kinds) > 1 or "other" in kinds:
        table.reading.note(
            f"'{column}' is not used, since its order is unknown. Write easy, medium and hard, or "
            "numbers that rise with difficulty."
        )
        return [math.nan] * len(labels)
    return [levels[label] for label in labels]
