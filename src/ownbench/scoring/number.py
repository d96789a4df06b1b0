"""The `number` scorer."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar, Literal

from pydantic import Field

from ownbench.core.numbers import decimal_marks
from ownbench.core.text import count, normalise, shorten
from ownbench.core.types import Item, Judgment
from ownbench.scoring.base import BuiltIn, Context, expected, no_answer, verdict
from ownbench.scoring.markers import final_answer
from ownbench.scoring.numerals import Numeral, clean, numerals

# Floats that went through a spreadsheet differ in their last digits.
_FLOAT_NOISE = Fraction(1, 10**12)
_ALTERNATIVE = re.compile(r"[^\d\n.,]{0,12}?,?\s(?:or|او)\s(?:maybe |perhaps |possibly )?[\W]{0,3}")
_OPERATOR = re.compile(r"[\s)*]*(?:[^\W\d]+\s*)?[-+*x×/÷^][\s($*]*")
_NEGATION = re.compile(r"(?:\bnot|n't|\bليس|\binstead of|\brather than)\W{1,4}$", re.IGNORECASE)
_ASIDE = re.compile(r"(?<=\S) \([^()\n]*\)(?=[\s.*]*$)")
_BOLD = re.compile(r"\*\*([$€£]?-?\d[^*\n]*)\*\*")
_UNIT = re.compile(r"[\s$€£¥₹%°.*]*(?:[^\W\d]+[\s./]*){0,3}(?:\^[23])?")


class Number(BuiltIn):
    """The final number of the answer equals the reference."""

    name: ClassVar[str] = "number"
    main_option: ClassVar[str] = "tolerance"

    tolerance: float = Field(default=0.0, ge=0)
    """The absolute difference that is still right."""
    relative: float = Field(default=0.0, ge=0)
    """The same, as a share of the reference."""
    decimal: Literal[".", ","] = "."
    """The decimal mark in answers, for numbers such as 1,234 that could be read either way."""
    reference_decimal: Literal[".", ","] = "."
    """The same for references. It is ',' if some can only be read so and none otherwise."""

    def prepare(self, context: Context) -> "Number":
        texts = [text for item in context.items for text in item.references]
        scorer = self
        if "reference_decimal" not in self.model_fields_set and set(decimal_marks(texts)) == {","}:
            scorer = self.model_copy(update={"reference_decimal": ","})
        odd = [
            (item, text)
            for item in context.items
            for text in item.references
            if reference_number(text, scorer.reference_decimal) is None
        ]
        if odd:
            context.warnings.append(
                f"{context.where(odd[0][0])}: '{shorten(odd[0][1])}' is not a number, so it must "
                f"be matched as exact text ({count(len(odd), 'such reference')})."
            )
        return scorer

    def judge(self, item: Item, answer: str) -> Judgment:
        text = clean(answer)
        marked = final_answer(text, short_marker=True)
        wanted = [reference_number(r, self.reference_decimal) for r in item.references]
        for reference, number in zip(item.references, wanted, strict=True):
            if number is None and normalise(reference) in map(normalise, [answer, marked or ""]):
                return verdict(True, marked or answer, "")
        found = _final_number(text, marked, self.decimal)
        if isinstance(found, str):
            return no_answer(found)
        right = any(number and self._equal(found, number) for number in wanted)
        shown = [n.text if n else text for n, text in zip(wanted, item.references, strict=True)]
        return verdict(right, shorten(found.text), expected(shown))

    def _equal(self, found: Numeral, wanted: Numeral) -> bool:
        if isinstance(found.value, str) or isinstance(wanted.value, str):
            return found.value == wanted.value
        readings = [found.value]
        # 35% is right for a reference of 35 and for one of 0.35, and the other way round.
        if found.percent != wanted.percent:
            readings.append(found.value / 100 if found.percent else found.value * 100)
        noise = _FLOAT_NOISE if wanted.value.denominator > 1 else 0
        slack = max(
            Fraction(str(self.tolerance)),
            abs(wanted.value) * max(Fraction(str(self.relative)), noise),
        )
        return any(abs(reading - wanted.value) <= slack for reading in readings)


@lru_cache(maxsize=4096)
def reference_number(reference: str, point: str = ".") -> Numeral | None:
    """The number that a reference is, perhaps with a unit, or that a worked solution ends in."""
    text = clean(reference)
    text = final_answer(text, short_marker=True) or text
    found = list(numerals(text, point))
    if len(found) != 1:
        return None
    before, after = text[: found[0].start], text[found[0].end :]
    lead = re.fullmatch(r"[\s$€£¥₹*+]*(?:[A-Z]{3}|Rs\.?)?\s*", before)
    # 2x and 2π are expressions; 2 kg is a quantity.
    factor = re.fullmatch(r"[a-fi-kn-rt-zπ]", after)
    return found[0] if lead and len(after) < 40 and _UNIT.fullmatch(after) and not factor else None


def _final_number(text: str, marked: str | None, point: str) -> Numeral | str:
    """The number that the output gives as its answer, or the reason why there is none."""
    if marked and (found := _asserted(marked, point)):
        return _unless_hedged(marked, found, _result_of_first(marked, found))
    if (
        marked
        and len(marked.split()) <= 3
        and text.rstrip(" .*}$\n").endswith(marked.rstrip(" .*"))
    ):
        return f"the final answer '{shorten(marked)}' holds no number"
    last_line = text.strip().rpartition("\n")[2]
    bold = _BOLD.findall(last_line)
    if len(bold) == 1 and len(found := _asserted(bold[0], point)) == 1:
        return found[0]
    without_aside = _ASIDE.sub("", last_line)
    for part in (without_aside, text):
        if found := _asserted(part, point):
            return _unless_hedged(part, found, len(found) - 1)
    return "the answer holds no number"


def _asserted(text: str, point: str) -> list[Numeral]:
    """The numbers, without those that are named only to be denied."""
    return [
        numeral
        for numeral in numerals(text, point)
        if not _NEGATION.search(text[max(0, numeral.start - 16) : numeral.start])
    ]


def _result_of_first(text: str, found: list[Numeral]) -> int:
    """The first number, or if it starts a sum such as 7 × 8 = 56, the sum's result."""
    result = 0
    for index in range(1, len(found)):
        between = text[found[index - 1].end : found[index].start]
        if re.fullmatch(r"[\s)*]*(?:[^\W\d]+\s*)?[=≈][\s$€£*]*", between):
            result = index
        elif not _OPERATOR.fullmatch(between):
            break
    return result


def _unless_hedged(text: str, found: list[Numeral], index: int) -> Numeral | str:
    """'3 or 4' commits to neither; '1/2 or 0.5' is one answer."""
    for first, second in zip(
        found[max(0, index - 1) : index + 1], found[max(1, index) :], strict=False
    ):
        same = _as_share(first) == _as_share(second) or first.value == second.value
        if not same and _ALTERNATIVE.fullmatch(text[first.end : second.start]):
            return f"the answer offers both {shorten(first.text)} and {shorten(second.text)}"
    return found[index]


def _as_share(numeral: Numeral) -> Fraction | str:
    value = numeral.value
    return value / 100 if numeral.percent and isinstance(value, Fraction) else value
