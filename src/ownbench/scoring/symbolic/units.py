"""A value apart from the unit, currency or percent sign that it is written with."""

import re
from typing import NamedTuple

import regex

from ownbench.scoring.symbolic.notation import ungrouped, without_text

PERCENT = "percent"

# Each entry lists the spellings of one unit, in the singular.
_SPELLINGS = {
    spelling: spellings.split()[0]
    for spellings in (
        "percent % بالمئة بالمائة,degree ° deg درجة درجات,radian rad,dollar usd دولار دولارا,"
        "euro,pound lb,cent,mm millimeter millimetre,cm centimeter centimetre سم,"
        "m meter metre م متر مترا امتار,km kilometer kilometre كم,in inch inche,ft foot feet,"
        "yd yard,mi mile,mg,g gram,kg kilogram كغ كجم,oz ounce,ml,l liter litre,"
        "s sec second ثانية,min minute دقيقة دقائق,h hr hour ساعة ساعات,am صباحا,pm مساء,"
        "mph,sq square 2,cu cubic 3"
    ).split(",")
    for spelling in spellings.split()
}
_CURRENCIES = {"\\$": "dollar", "€": "euro", "£": "pound"}
_MULTIPLIERS = {
    "hundred": 2,
    **dict.fromkeys(["thousand", "الف", "الاف"], 3),
    **dict.fromkeys(["million", "مليون", "ملايين"], 6),
    **dict.fromkeys(["billion", "مليار"], 9),
    "trillion": 12,
}
# With one of these words, what follows a value changes it or takes it back.
_NO_UNIT = re.compile(
    r"\b(?:or|and|not|no|if|least|most|more|less|fewer|than|below|under|over|above|plus|minus"
    r"|negative|factorial|pi|root|base|mod|dozens?|half|halves|thirds?|quarters?|wrong"
    r"|tens|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths?"
    r"|incorrect|maybe|perhaps|او|ليس|ونصف|الاقل|الاكثر)\b"
    r"|\A(?:squared|cubed|(?-i:[a-fi-kn-rt-z])\Z)",
    re.IGNORECASE,
)
_FILLERS = frozenset("unit total altogether each long".split())
# Outside \text, short words are products of variables unless they are well-known units.
_BARE_WORD = (
    r"(?<![\\a-zA-Z]|\\(?!pi|circ)[a-z]+ )(?:(?<= )(?!abcd|wxyz)\p{L}{4,}|[\p{Arabic}&&\p{L}]+"
    r"|[ckm]m|ft|kg|mph|lbs?|oz|deg|min|sq\.?|per|in|(?<= )[ap]\.?m\.?|(?<=m/)[hs])(?!\p{L})"
)
_SUFFIX = regex.compile(
    r"(?V1)(?:\\%|\^\\circ ?[CF]?|[ /]"
    rf"|(?:\\text ?\{{[^{{}}\d]*\}}|{_BARE_WORD})(?:\^\{{[23]\}})?)++\Z"
)


class Quantity(NamedTuple):
    value: str
    unit: tuple[str, ...]


def quantity(text: str) -> Quantity:
    """`text` is tidied. Where what follows the value may be no unit, it stays in the value."""
    words = [name for sign, name in _CURRENCIES.items() if sign in text]
    for sign in _CURRENCIES:
        text = text.replace(sign, "").strip()
    suffix = _SUFFIX.search(text)
    value = text[: suffix.start()] if suffix else text
    written = without_text(text[len(value) :])
    # In sin 30°, the degrees belong to the angle and not to the whole.
    is_angle = "circ" in written and re.search(r"\\(?:sin|cos|tan|cot|sec|csc)|\\circ", value)
    if not value or is_angle or _NO_UNIT.search(written) or value.endswith(("+", "-", "_", "^")):
        return Quantity(ungrouped(text), tuple(words))
    written = written.lower().replace("^\\circ", " ° ").replace(".", "").replace("per cent", "%")
    below = ""
    for word in re.findall(r"[^\W\d]+|[%°/23]", re.sub(r"\bsquared\b", "2", written)):
        if word in _MULTIPLIERS:
            value = rf"({value})\cdot 10^{{{_MULTIPLIERS[word]}}}"
        elif word in ("per", "/"):
            below = "/"
        else:
            words.append(below + (_SPELLINGS.get(word) or _singular(word)))
    unit = {word for word in words if word not in _FILLERS}
    # 'Square units' names no unit, and so agrees with any.
    return Quantity(ungrouped(value.strip()), () if unit <= {"sq", "cu"} else tuple(sorted(unit)))


def _singular(word: str) -> str:
    word = word.removesuffix("s") if len(word) > 2 else word
    return _SPELLINGS.get(word, word)
