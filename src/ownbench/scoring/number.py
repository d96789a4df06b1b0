"""The `number` scorer."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar, Literal

from pydantic import Field

from ownbench.core.numbers import decimal_marks, same_number
from ownbench.core.text import count, fold_spelling, shorten
from ownbench.core.types import Item, Judgment
from ownbench.scoring.base import BuiltIn, Context, expected, no_answer, verdict
from ownbench.scoring.reading.dates import dates
from ownbench.scoring.reading.final_number import final_number, scale_asked
from ownbench.scoring.reading.markers import SHORT_MARKER, final_answer
from ownbench.scoring.reading.numerals import Numeral, clean, numerals
from ownbench.scoring.reading.phrases import comparable
from ownbench.scoring.reading.reply import read
from ownbench.tables.dates import serial_day

_FEW_STEPS = 11
_LONGEST_DATE = 60
_WEEKDAY = re.compile(r"\A(?:mon|tues|wednes|thurs|fri|satur|sun)day,?", re.IGNORECASE)
_AFTERNOON = re.compile(r"\b(?:afternoon|evening|p\.?m|مساء|الظهر)\b", re.IGNORECASE)
_UNIT = re.compile(r"[\s$€£¥₹%°.*]*(?:[^\W\d]+[\s./]*){0,3}(?:\^[23])?")

_WHOLE_NUMBER = re.compile("0|[1-9][0-9]{0,14}")


class Number(BuiltIn):
    """The final number of the answer equals the reference."""

    name: ClassVar[str] = "number"
    version: ClassVar[int] = 3
    main_option: ClassVar[str] = "tolerance"

    tolerance: float = Field(default=0.0, ge=0)
    """The absolute difference that is still right."""
    relative: float = Field(default=0.0, ge=0)
    """The same, as a share of the reference."""
    decimal: Literal[".", ","] = "."
    """The decimal mark in answers, for numbers such as 1,234 that could be read either way."""
    reference_decimal: Literal[".", ","] = "."
    """The same for references. It is ',' if some can only be read so and none otherwise."""
    rating: bool = False
    """Read '4/5' and '4 out of 5' as 4. It is set if the references are the steps of a scale."""

    def prepare(self, context: Context) -> "Number":
        texts = [text for item in context.items for text in item.references]
        scorer, marked = self, (text for text in texts if not text.isdecimal())
        if "reference_decimal" not in self.model_fields_set and set(decimal_marks(marked)) == {","}:
            scorer = self.model_copy(update={"reference_decimal": ","})
        steps = sorted(set(texts))
        recurring = 2 < len(steps) <= len(texts) / 2
        if "rating" not in self.model_fields_set and recurring and are_steps(steps):
            scorer = scorer.model_copy(update={"rating": True})
        odd = [
            (item, text)
            for item in context.items
            for text in item.references
            if not _WHOLE_NUMBER.fullmatch(text)
            and _reference_number(text, scorer.reference_decimal) is None
        ]
        if odd:
            context.warnings.append(
                f"{context.where(odd[0][0])}: '{shorten(odd[0][1])}' is not a number, so it must "
                f"be matched as exact text ({count(len(odd), 'such reference')})."
            )
        return scorer

    def judge(self, item: Item, answer: str) -> Judgment:
        if self._is_plain(item, answer):
            return verdict(answer in item.references, answer, expected(item.references))
        reading = read(answer, "number")
        wanted = [_reference_number(r, self.reference_decimal) for r in item.references]
        for reference, number in zip(item.references, wanted, strict=True):
            if number is None and comparable(reference) in map(
                comparable, [answer, reading.stated]
            ):
                return verdict(True, reading.stated, "")
            if _is_the_date(reading.stated, reference) or _is_the_serial(reading.stated, reference):
                return verdict(True, reading.stated, "")
        found = final_number(reading, self.decimal, item.input, rating=self.rating)
        # Where the reference is no number, the reply may have given it in a sentence.
        unsure = not any(wanted) and not reading.refusal
        if isinstance(found, str):
            return no_answer(found, guessed=unsure)
        given, question = found.numeral, fold_spelling(item.input)
        right = any(number and self._equal(given, number, question) for number in wanted)
        shown = expected([_after_marker(clean(reference)) for reference in item.references])
        extracted = shorten(f"{given.text} {given.unit or ''}")
        return verdict(right, extracted, shown, guessed=found.guessed or unsure)

    def _is_plain(self, item: Item, answer: str) -> bool:
        """Whether the answer and the references are whole numbers that need no reading."""
        if not all(map(_WHOLE_NUMBER.fullmatch, (answer, *item.references))):
            return False
        if answer in item.references:
            return True
        return not (self.tolerance or self.relative or scale_asked(fold_spelling(item.input)))

    def _equal(self, found: Numeral, wanted: Numeral, question: str) -> bool:
        if _is_a_time(found) or _is_a_time(wanted):
            return _same_time(found, wanted, question)
        if found.unit and wanted.unit and found.unit != wanted.unit:
            return False
        if isinstance(found.value, str) or isinstance(wanted.value, str):
            return found.value == wanted.value
        if found.factor != 1:
            meant = found._replace(value=found.value * found.factor, factor=1)
            if self._equal(meant, wanted, question):
                return True
        readings = [found.value]
        # 35% is right for a reference of 35 and for one of 0.35, and the other way round.
        if found.percent != wanted.percent:
            readings.append(found.value / 100 if found.percent else found.value * 100)
        # Asked for millions, 842 and 842 million are one answer.
        if scale := scale_asked(question):
            if not wanted.scaled:
                readings.append(found.value / scale)
            if not found.scaled:
                readings.append(found.value * scale)
        slack = max(Fraction(str(self.tolerance)), abs(wanted.value) * Fraction(str(self.relative)))
        target = wanted.value
        return any(abs(each - target) <= slack or same_number(each, target) for each in readings)


def _is_the_date(stated: str, reference: str) -> bool:
    """Whether both are one date and no more, however each is written. A weekday may lead."""
    if not re.search(r"\d{4}", reference) or len(stated) > _LONGEST_DATE:
        return False
    found = []
    for text in (fold_spelling(stated), fold_spelling(reference)):
        text = _WEEKDAY.sub("", text).strip(" .*")
        found += [date for date in dates(text) if (date.start, date.end) == (0, len(text))]
    return len(found) == 2 and found[0].gives(found[1])


def _is_the_serial(stated: str, reference: str) -> bool:
    """Whether the one date in an answer is the day that a spreadsheet writes as the reference."""
    if (day := serial_day(reference)) is None:
        return False
    found = list(dates(fold_spelling(stated)))
    return len(found) == 1 and found[0].gives(next(dates(day.isoformat())))


def _is_a_time(numeral: Numeral) -> bool:
    return numeral.unit in ("am", "pm") or (":" in numeral.text and numeral.text[-3] == ":")


def _same_time(found: Numeral, wanted: Numeral, question: str) -> bool:
    """Whether two times of day agree. '3:00 pm' is right for 3, for 15 and for 15:00."""
    units = {found.unit, wanted.unit}
    if len(units - {None}) > 1:
        return False
    first, second = (re.sub(r"(?::0)+\Z", "", str(each.value)) for each in (found, wanted))
    (hour, _, rest), (other, _, others) = first.partition(":"), second.partition(":")
    if first == second or rest != others or not (hour.isdecimal() and other.isdecimal()):
        return first == second
    early, late = sorted((int(hour), int(other)))
    afternoon = "pm" in units or ("am" not in units and _AFTERNOON.search(question))
    return bool(afternoon) and late == early + 12 and 12 < late < 24


def _after_marker(text: str) -> str:
    marked = final_answer(text, SHORT_MARKER)
    return marked.line if marked else text


def are_steps(labels: Sequence[str]) -> bool:
    """Whether these are the steps of a scale, such as ratings from 1 to 5."""
    steps = sorted(int(label) for label in labels if label.isdecimal() and len(label) < 3)
    whole = 0 < len(steps) == len(labels) <= _FEW_STEPS
    return whole and steps[0] <= 1 and steps[-1] - steps[0] == len(steps) - 1


def wording_around(reference: str) -> str | None:
    """The letters beside a reference's number, such as its unit. None if it is no number."""
    text, number = _after_marker(clean(reference)), _reference_number(reference)
    return number and re.sub(r"[\W_]", "", text[: number.start] + text[number.end :]).casefold()


@lru_cache(maxsize=4096)
def _reference_number(reference: str, point: str = ".") -> Numeral | None:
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
