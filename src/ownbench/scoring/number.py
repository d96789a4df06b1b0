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
from ownbench.scoring.final_number import final_number
from ownbench.scoring.markers import final_answer
from ownbench.scoring.numerals import Numeral, clean, numerals

# Floats that went through a spreadsheet differ in their last digits.
_FLOAT_NOISE = Fraction(1, 10**12)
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
        stated = _after_marker(text)
        wanted = [reference_number(r, self.reference_decimal) for r in item.references]
        for reference, number in zip(item.references, wanted, strict=True):
            if number is None and normalise(reference) in map(normalise, [answer, stated]):
                return verdict(True, stated, "")
        found = final_number(text, self.decimal)
        if isinstance(found, str):
            return no_answer(found)
        right = any(number and self._equal(found, number) for number in wanted)
        shown = [_after_marker(clean(reference)) for reference in item.references]
        return verdict(right, shorten(f"{found.text} {found.unit or ''}"), expected(shown))

    def _equal(self, found: Numeral, wanted: Numeral) -> bool:
        if found.unit and wanted.unit and found.unit != wanted.unit:
            return False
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


def _after_marker(text: str) -> str:
    marked = final_answer(text, short_marker=True)
    return marked.line if marked else text


def wording_around(reference: str) -> str | None:
    """The letters beside a reference's number, such as its unit. None if it is no number."""
    text, number = _after_marker(clean(reference)), reference_number(reference)
    return number and re.sub(r"[\W_]", "", text[: number.start] + text[number.end :]).casefold()


@lru_cache(maxsize=4096)
def reference_number(reference: str, point: str = ".") -> Numeral | None:
    """The number that a reference is, perhaps with a unit, or that a worked solution ends in."""
    text = _after_marker(clean(reference))
    found = list(numerals(text, point))
    if len(found) != 1:
        return None
    before, after = text[: found[0].start], text[found[0].end :]
    lead = re.fullmatch(r"[\s$€£¥₹*+]*(?:[A-Z]{3}|Rs\.?)?\s*", before)
    # 2x and 2π are expressions; 2 kg is a quantity.
    factor = re.fullmatch(r"[a-fi-kn-rt-zπ]", after)
    return found[0] if lead and len(after) < 40 and _UNIT.fullmatch(after) and not factor else None
