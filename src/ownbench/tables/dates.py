"""The day, in UTC, of a time as logs write it."""

import email.utils
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from ownbench.core.text import fold_digits

# The day if the log writes days before months, and if it writes months first. Mostly the same.
Days = tuple[date, date]

_UNIX_START = date(1970, 1, 1).toordinal()
SPREADSHEET_START = date(1899, 12, 30)
# The days from 1982 to 2064, as a spreadsheet counts them.
_SERIALS = range(30_000, 60_000)
_SERIAL = re.compile(r"(\d{5})(?:[.,٫]\d+)?")
_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?|\d\.\d+[eE]\+?\d\d?")
_WRITTEN = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?!\d)(.*)")
_CLOCK = re.compile(
    r"(?:[T ,،:@]|at)*(\d{1,2})(:\d\d(?::\d\d)?)(?:[.,]\d+)? ?([AP]M|ص|م)? ?"
    r"(?:Z|UTC|GMT)? ?([-+]\d\d(?::?\d\d)?)?(?: UTC)?",
    re.IGNORECASE,
)

# Each month in English, and in Arabic as Egypt and the Gulf name it and as the Levant does.
_MONTH_NAMES = (
    "january|jan|يناير|كانون الثاني",
    "february|feb|فبراير|شباط",
    "march|mar|مارس|آذار|اذار",
    "april|apr|أبريل|إبريل|ابريل|نيسان",
    "may|مايو|أيار|ايار",
    "june|jun|يونيو|يونيه|حزيران",
    "july|jul|يوليو|يوليه|تموز",
    "august|aug|أغسطس|اغسطس|آب",
    "september|sept|sep|سبتمبر|أيلول|ايلول",
    "october|oct|أكتوبر|اكتوبر|تشرين الأول|تشرين الاول",
    "november|nov|نوفمبر|تشرين الثاني",
    "december|dec|ديسمبر|كانون الأول|كانون الاول",
)
_MONTHS = {name: str(n) for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split("|")}
_WEEKDAY, _GAP = r"(?:[^\W\d]+[.,،]? )?", "[-/ .,،]+"
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", f"(?P<month>{'|'.join(_MONTHS)})"
_YEAR = r"(?P<year>\d{4}|\d\d(?!:))"
_WITH_MONTH_NAME = [
    re.compile(rf"{_WEEKDAY}{_GAP.join(order)}(?!\d)(?P<clock>.*)", re.IGNORECASE)
    for order in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (r"(?P<year>\d{4})", _MONTH, _DAY))
]


class Dates:
    """Reads the times of one log, and learns from them whether days or months come first."""

    def __init__(self) -> None:
        self._orders: set[int] = set()

    @property
    def order(self) -> int | None:
        """Which of `Days` is meant. None while no row settles it, or if rows disagree."""
        return next(iter(self._orders)) if len(self._orders) == 1 else None

    def read(self, cell: Any) -> Days | None:
        try:
            if type(cell) is not str:
                day = _typed(cell)
            elif cell[4:5] == "-" and (day := _iso(cell)):
                pass
            else:
                return self._written(fold_digits(cell).strip())
        except (ValueError, OverflowError):
            return None
        return (day, day) if day else None

    def _written(self, text: str) -> Days | None:
        if _NUMBER.fullmatch(text):
            day = _epoch(float(text))
        elif serial := _SERIAL.fullmatch(text):
            day = _typed(int(serial[1]))
        elif not (found := _WRITTEN.fullmatch(text)):
            day = (
                _iso(text)
                or _with_month_name(text)
                or _utc(email.utils.parsedate_to_datetime(text))
            )
        elif len(found[1]) == 4:
            day = _day(found[1], found[2], found[3], _clock(found[4]))
        else:
            return self._either(found[1], found[2], found[3], _clock(found[4]))
        return (day, day) if day else None

    def _either(self, one: str, two: str, year: str, clock: str) -> Days | None:
        year = f"20{year}" if len(year) == 2 else year
        day_first, month_first = _day(year, two, one, clock), _day(year, one, two, clock)
        if day_first and month_first:
            return day_first, month_first
        if day := day_first or month_first:
            self._orders.add(0 if day_first else 1)
            return day, day
        return None


def _with_month_name(text: str) -> date | None:
    for pattern in _WITH_MONTH_NAME:
        found = pattern.fullmatch(" ".join(text.split()))
        if found and (not found["clock"] or _CLOCK.fullmatch(found["clock"])):
            year = found["year"] if len(found["year"]) == 4 else f"20{found['year']}"
            month = _MONTHS.get(found["month"].lower(), "")
            return _day(year, month, found["day"], _clock(found["clock"]))
    return None


def _utc(moment: datetime) -> date:
    return (moment.astimezone(UTC) if moment.tzinfo else moment).date()


def _iso(text: str) -> date | None:
    try:
        return _utc(datetime.fromisoformat(text))
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _day(year: str, month: str, day: str, clock: str) -> date | None:
    return _iso(f"{year}-{month:0>2}-{day:0>2}{clock}")


def _clock(text: str) -> str:
    """Return a time of day in ISO form, or '' if it has no zone and so cannot change the day."""
    if not text:
        return ""
    if not (found := _CLOCK.fullmatch(text)):
        raise ValueError("no time of day")
    hour, rest, half, zone = found.groups()
    if half:
        hour = str(int(hour) % 12 + 12 * (half.upper() in ("PM", "م")))
    return f"T{hour:0>2}{rest}{zone}" if zone else ""


def serial_day(text: str) -> date | None:
    """Return the day that a whole number may stand for, where a spreadsheet has lost its format."""
    return (
        _typed(int(text)) if len(text) == 5 and text.isdecimal() and int(text) in _SERIALS else None
    )


def _typed(cell: Any) -> date | None:
    if isinstance(cell, datetime):
        return _utc(cell)
    if isinstance(cell, int | float | Decimal):
        if int(cell) in _SERIALS:
            return SPREADSHEET_START + timedelta(days=int(cell))
        return _epoch(float(cell)) if cell > 99_999_999 else _iso(f"{cell:.0f}")
    return cell if isinstance(cell, date) else None


def _epoch(number: float) -> date | None:
    """Read seconds, or milli-, micro- or nanoseconds: whichever gives a year up to 2286."""
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 1e10:
            return date.fromordinal(_UNIX_START + int(number / unit // 86_400))
    return None
