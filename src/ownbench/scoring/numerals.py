"""Finding the numbers in a text, each as a whole and with its sign."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from ownbench.core.numbers import plain_number
from ownbench.core.text import fold_spelling

_MULTIPLIERS = {
    **dict.fromkeys(["thousand", "الف", "الاف"], 10**3),
    **dict.fromkeys(["million", "مليون", "ملايين"], 10**6),
    **dict.fromkeys(["billion", "مليار", "مليارات"], 10**9),
    "trillion": 10**12,
}
_THIN_THOUSANDS = re.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f'’]|\\[,; ])(?=\d{3}(?!\d))")
_LATEX_FRACTION = re.compile(r"(\d?)\s?\\[dt]?frac\s*\{\s*(-?[\d.]+)\s*\}\s*\{\s*([\d.]+)\s*\}")
_LATEX_WORDS = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\s*\{([^{}]*)\}")
_DIGITS = r"(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
_NUMERAL = re.compile(
    rf"""
    (?P<sign>(?<![\w)\]%-])-(?:[$€£¥₹]\ ?)?|\b(?:minus|negative|سالب)\ )?
    (?:
        (?P<clock>\d{{1,3}}(?::\d\d){{1,2}}(?![\d.,]?\d))
      | (?P<date>\d{{1,4}}/\d{{1,2}}/\d{{1,4}}|\d{{4}}-\d\d-\d\d|\d+:\d+)
      | (?:(?P<whole>\d+)\ (?=\d{{1,3}}/\d))?(?P<top>{_DIGITS})\ ?/\ ?(?P<bottom>{_DIGITS})
      | (?P<digits>{_DIGITS})
        (?: (?:e|\ ?[x×*·]\ ?10\ ?\^\ ?[{{(]?)(?P<exponent>[+-]?\d+)[}})]?
          | \^[{{(]?(?P<power>-?\d+)[}})]? )?
    )
    (?P<percent>\ ?(?:%|per\ ?cent\b|بالم[ائ]+ة))?
    (?:\ (?P<multiplier>{"|".join(_MULTIPLIERS)})\b)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CURRENCY_CODE = re.compile(r"\b(?:USD|EUR|GBP|SAR|AED|EGP|JOD|KWD|QAR|INR|Rs)$")
_MOST_DIGITS = 1000


class Numeral(NamedTuple):
    """`value` is text for what is written in digits but is no quantity, such as 7:30."""

    value: Fraction | str
    percent: bool
    text: str
    start: int
    end: int


def clean(text: str) -> str:
    """Plain digits and signs, without the LaTeX that wraps them."""
    text = fold_spelling(_THIN_THOUSANDS.sub("", text))
    if "\\" in text or "{" in text:
        text = _LATEX_WORDS.sub(r" \1", text)
        text = _LATEX_FRACTION.sub(_plain_fraction, text)
        for latex, plain in (("{,}", ","), ("\\$", "$"), ("\\%", "%"), ("\\times", "×")):
            text = text.replace(latex, plain)
    return text


def _plain_fraction(found: re.Match[str]) -> str:
    space = " " if found[1] or found[0][0].isspace() else ""
    return f"{found[1]}{space}{found[2]}/{found[3]}"


def numerals(text: str, point: str = ".") -> Iterator[Numeral]:
    """The numbers in cleaned text. `point` is the decimal mark where either would fit."""
    for found in _NUMERAL.finditer(text):
        before = text[max(0, found.start() - 4) : found.start()]
        # The 2 of H2O, m2 and cm^2 is no number of its own.
        in_word = re.search(r"[A-Za-z]$|\^[{(]?$", before) and not _CURRENCY_CODE.search(before)
        if not in_word:
            value = _value(found, point)
            if isinstance(value, Fraction):
                value *= _MULTIPLIERS.get((found["multiplier"] or "").lower(), 1)
                value *= -1 if found["sign"] else 1
            yield Numeral(value, bool(found["percent"]), found[0], *found.span())


def _value(found: re.Match[str], point: str) -> Fraction | str:
    if found["clock"]:
        return ":".join(str(int(part)) for part in found["clock"].split(":"))
    if found["date"] or len(found[0]) > _MOST_DIGITS:
        return found[0]
    number = _decimal(found["top"] or found["digits"], point)
    if number is None:
        return found[0]
    if found["top"]:
        bottom = _decimal(found["bottom"], point)
        return int(found["whole"] or 0) + number / bottom if bottom else found[0]
    power = int(found["exponent"] or found["power"] or 0)
    if abs(power) > _MOST_DIGITS or (found["power"] and (not number or len(found[0]) > 20)):
        return found[0]
    return number**power if found["power"] else number * Fraction(10) ** power


def _decimal(digits: str, point: str) -> Fraction | None:
    plain = plain_number(digits, point) or plain_number(digits, "," if point == "." else ".")
    return None if plain is None else Fraction(plain)
