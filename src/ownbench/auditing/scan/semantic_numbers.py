"""Whether two texts state the same numbers, which rewording and translation leave alone."""

import re
from typing import NamedTuple

from ownbench.core.text import fold

_THOUSANDS = re.compile(r"(?<=\d)[,،](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"\d+(?:[.,]\d\d?(?![.,]?\d)|\.\d+)?")
_WORD = re.compile(r"[一二两三四五六七八九十]|[a-z]+|[\u0621-\u064a]+")
_SPELLED = {
    0: "zero صفر",
    1: "one once first single واحد واحدة 一",
    2: "two twice double second pair اثنان اثنين اثنتان اثنتين مرتين 二 两",
    3: "three thrice triple third ثلاث ثلاثة 三",
    4: "four fourth quarter اربع اربعة 四",
    5: "five fifth خمس خمسة 五",
    6: "six sixth ست ستة 六",
    7: "seven seventh سبع سبعة 七",
    8: "eight eighth ثمان ثماني ثمانية 八",
    9: "nine ninth تسع تسعة 九",
    10: "ten tenth عشر عشرة 十",
    11: "eleven",
    12: "twelve dozen",
    13: "thirteen",
    14: "fourteen",
    15: "fifteen",
    16: "sixteen",
    17: "seventeen",
    18: "eighteen",
    19: "nineteen",
    20: "twenty عشرون عشرين",
    30: "thirty ثلاثون ثلاثين",
    40: "forty اربعون اربعين",
    50: "fifty خمسون خمسين",
    60: "sixty ستون ستين",
    70: "seventy سبعون سبعين",
    80: "eighty ثمانون ثمانين",
    90: "ninety تسعون تسعين",
    100: "hundred مئة مائة",
    1000: "thousand الف",
}
_VALUES = {word: float(value) for value, names in _SPELLED.items() for word in names.split()}


class Numbers(NamedTuple):
    """A number in words may be a turn of phrase, so it can agree but never disagree."""

    written: frozenset[float]
    mentioned: frozenset[float]


def numbers(text: str) -> Numbers:
    text = fold(text)
    digits = _NUMBER.findall(_THOUSANDS.sub("", text))
    written = frozenset(float(each.replace(",", ".")) for each in digits)
    return Numbers(written, written | {_VALUES[w] for w in _WORD.findall(text) if w in _VALUES})


def agreement(item: Numbers, passage: Numbers) -> tuple[float, float]:
    """The shares of the item's numbers that the passage has and lacks. Few numbers say little.

    Further numbers in the passage may be a solution, and count only where they replace the item's.
    """
    shared = len((item.written & passage.mentioned) | (passage.written & item.mentioned))
    missing = len(item.written - passage.mentioned)
    against = missing + min(missing, len(passage.written - item.mentioned)) / 2
    total = shared + against + 1
    return shared / total, against / total
