"""Whether two values of a field say the same: dates, amounts and numbers go by their value."""

import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ownbench.core.numbers import decimal_marks, plain_number, same_number
from ownbench.core.text import fold, fold_digits
from ownbench.scoring.reading.dates import Date, dates
from ownbench.scoring.reading.envelopes import Written
from ownbench.scoring.reading.phrases import comparable
from ownbench.tables.dates import SPREADSHEET_START

DateOrder = Literal["dmy", "mdy"] | None
DecimalMark = Literal[".", ","] | None

_LONGEST = 60
# Spreadsheets agree on the number of each day from March 1900 to the year 9999.
_FIRST_SERIAL, _LAST_SERIAL = 61, 2_958_465
_WEEKDAY = re.compile(r"\A(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri),? ")
_IN_FIGURES = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{4}")
_AMOUNT = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[^\d\s.,+-][^\d+-]*?)? ?"
    r"(?P<number>[-+]?(?:\d(?:[\d.,'’ ]*\d)?|\.\d+))(?:[.,]-)? ?(?P<after>\D*)"
)
# Each lists the codes that a sign or a word may stand for.
_CURRENCIES = {
    fold(mark).rstrip("."): frozenset(codes.split())
    for codes, marks in {
        "usd cad aud nzd sgd hkd mxn": "$/dollar/dollars/دولار",
        "usd": "us$/دولار أمريكي",
        "eur": "€/euro/euros/يورو",
        "gbp": "£",
        "jpy cny": "¥",
        "inr": "₹/rs",
        "sar": "sr/ر.س/ريال سعودي",
        "sar qar omr": "﷼/riyal/riyals/ريال/ريالا",
        "aed": "د.إ/درهم إماراتي",
        "aed mad": "dirham/dirhams/درهم/درهما",
        "egp": "ج.م/جنيه/جنيها/جنيه مصري",
        "jod kwd bhd iqd tnd dzd": "dinar/dinars/دينار/دينارا",
        "kwd": "د.ك",
    }.items()
    for mark in marks.split("/")
}
_CODES = {code for codes in _CURRENCIES.values() for code in codes}
_CODES |= set("chf sek nok dkk pln czk try rub brl zar krw ils pkr idr lbp".split())
_CURRENCIES |= {code: frozenset([code]) for code in _CODES}


class Match(IntEnum):
    """How well two values agree. They do so `IF_READ_SO` where the given one has two readings."""

    NO = 0
    IF_READ_SO = 1
    YES = 2


class Style(NamedTuple):
    """How dates and numbers are written, as far as that is known."""

    dates: DateOrder = None
    decimal: DecimalMark = None


def is_empty(value: Any) -> bool:
    """Whether a value says nothing, as a missing key, null, '' and [] all do."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return value is None


def match(given: Any, wanted: Any, style: Style, *, as_text: bool = False) -> Match:
    """Compare two values. Lists are compared in order, and objects by the keys of `wanted`."""
    if is_empty(given) or is_empty(wanted):
        return _sure(is_empty(given) and is_empty(wanted))
    if isinstance(wanted, dict | list) or isinstance(given, dict | list):
        if isinstance(wanted, dict) and isinstance(given, dict):
            pairs = [(given.get(key), inner) for key, inner in wanted.items()]
        elif isinstance(wanted, list) and isinstance(given, list) and len(given) == len(wanted):
            pairs = list(zip(given, wanted, strict=True))
        else:
            return Match.NO
        return min(match(*pair, style, as_text=as_text) for pair in pairs)
    # In Python, True equals 1.
    if as_text or isinstance(given, bool) or isinstance(wanted, bool):
        return _sure(_text(given) == _text(wanted))
    return _by_value(given, wanted, style)


def _by_value(given: Any, wanted: Any, style: Style) -> Match:
    """Compare two texts or numbers as dates or amounts, if they are that."""
    if isinstance(given, str) and isinstance(wanted, str):
        if given == wanted:
            return Match.YES
        if (when := _moment(wanted)) and (other := _moment(given)):
            return _same_moment(other, when, style.dates)
    if amount := _amount(wanted, style.decimal):
        if own := _amount(given, style.decimal):
            return _same_amount(own, amount)
        if isinstance(given, str) and (other := _moment(given)):
            return _same_as_serial(other, amount, style.dates)
    return _sure(_text(given) == _text(wanted))


def _sure(same: bool) -> Match:
    return Match.YES if same else Match.NO


def _text(value: Any) -> str:
    return _comparable(value.digits if isinstance(value, Written) else str(value))


_comparable = lru_cache(maxsize=4096)(comparable)


@lru_cache(maxsize=4096)
def _moment(text: str) -> Date | datetime | None:
    """Read a text that is a date and nothing else, or a time in ISO 8601. Midnight is the day."""
    if len(text) > _LONGEST or not any(map(str.isdigit, text)):
        return None
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d", text):
        try:
            found = datetime.fromisoformat(text)
        except ValueError:
            return None
        at_midnight = found.time() == time()
        return Date(0, 0, found.year, found.month, found.day, False) if at_midnight else found
    bare = _WEEKDAY.sub("", fold(text)).rstrip(". ")
    return next((date for date in dates(bare) if (date.start, date.end) == (0, len(bare))), None)


def _same_moment(given: Date | datetime, wanted: Date | datetime, order: DateOrder) -> Match:
    if not (isinstance(given, Date) and isinstance(wanted, Date)):
        return _sure(given == wanted)

    def parts(date: Date, *, swapped: bool) -> tuple[int | None, ...]:
        swap = swapped and date.either_way
        return (date.year, date.day, date.month) if swap else (date.year, date.month, date.day)

    # Two dates in figures are taken to follow one convention.
    if order or given.either_way == wanted.either_way:
        return _sure(parts(given, swapped=order == "mdy") == parts(wanted, swapped=order == "mdy"))
    either = any(parts(given, swapped=s) == parts(wanted, swapped=s) for s in (False, True))
    return Match.IF_READ_SO if either else Match.NO


class _Amount(NamedTuple):
    """A number, and its other reading if it has two, as 1,200 does."""

    readings: tuple[Fraction, ...]
    unit: str = ""


def _amount(value: Any, decimal: DecimalMark = None) -> _Amount | None:
    if isinstance(value, str):
        return _written_amount(value, decimal) if len(value) <= _LONGEST else None
    if isinstance(value, Written):
        usual = len(value.digits) < 1000 and (1e-300 < abs(value) < 1e300)
        return _Amount((Fraction(value.digits),)) if usual else None if value else _amount(0)
    return _Amount((Fraction(value),)) if isinstance(value, int) else None


@lru_cache(maxsize=4096)
def _written_amount(text: str, decimal: DecimalMark) -> _Amount | None:
    text = fold_digits(text).strip()
    # Accounts put a negative amount in brackets.
    if bracketed := re.fullmatch(r"\((.*\d.*)\)", text):
        text = f"-{bracketed[1]}"
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    before, after = (fold(found[side] or "").rstrip(". ") for side in ("before", "after"))
    # In a code such as 007 or A12, every character counts.
    if re.match(r"0\d", found["number"]) or (before and before not in _CURRENCIES):
        return None
    if before and after and after not in _CURRENCIES:
        return None
    points = ",." if decimal == "," else ".,"
    # Only beside a currency may 1.200 or 1,200 follow another country's custom than the references.
    if decimal and not (before or after) and plain_number(found["number"], decimal):
        points = decimal
    numbers = (plain_number(found["sign"] + found["number"], point) for point in points)
    readings = tuple(dict.fromkeys(Fraction(number) for number in numbers if number))
    return _Amount(readings, after or before) if readings else None


def date_order(values: Iterable[Any]) -> DateOrder:
    """Return the order of day and month in the dates among these values, if they show just one."""
    found = (_IN_FIGURES.fullmatch(fold_digits(v).strip()) for v in values if isinstance(v, str))
    days = {tuple(int(part) > 12 for part in each.groups()) for each in found if each}
    day_first, month_first = (True, False) in days, (False, True) in days
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def decimal_mark(values: Iterable[Any]) -> DecimalMark:
    """Return the decimal mark of the amounts among these values, if they show exactly one."""
    texts = (value for value in values if isinstance(value, str) and _amount(value))
    found = (_AMOUNT.fullmatch(fold_digits(text).strip()) for text in texts)
    marks = list(decimal_marks(each["number"] for each in found if each))
    return "." if marks == ["."] else "," if marks == [","] else None


def _same_as_serial(given: Date | datetime, serial: _Amount, order: DateOrder) -> Match:
    """Compare a date with a spreadsheet's count of days, which a CSV may have in its place."""
    days = serial.readings[0]
    if serial.unit or not _FIRST_SERIAL <= days < _LAST_SERIAL:
        return Match.NO
    wanted = datetime.combine(SPREADSHEET_START, time()) + timedelta(seconds=round(days * 86_400))
    if wanted.time() != time():
        return _sure(given == wanted)
    return _same_moment(given, Date(0, 0, wanted.year, wanted.month, wanted.day, False), order)


def _same_amount(given: _Amount, wanted: _Amount) -> Match:
    if not _same_unit(given.unit, wanted.unit):
        return Match.NO
    if same_number(given.readings[0], wanted.readings[0]):
        return Match.YES
    # Two that can each be read in two ways are taken to follow one convention.
    one_is_clear = min(len(given.readings), len(wanted.readings)) == 1
    if one_is_clear and any(same_number(a, b) for a in given.readings for b in wanted.readings):
        return Match.IF_READ_SO
    return Match.NO


def _same_unit(first: str, second: str) -> bool:
    """Whether two units agree. A currency or a per cent sign may be left out, but not 'kg'."""
    if first == second:
        return True
    if not (first and second):
        return (first or second) in (*_CURRENCIES, "%")
    return bool(_CURRENCIES.get(first, frozenset()) & _CURRENCIES.get(second, frozenset()))
