"""Scores and gaps as people type them: 0.8, 80 or 80%."""

import math
import re
from typing import NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.numbers import plain_number
from ownbench.core.text import fold, shorten

MOST_ITEMS = 10_000_000

_UNIT = re.compile(r"^[%٪] ?| ?(?:[%٪]|pp|pts?|points?)$")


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
