"""Finding numbers by their shape: IBANs, cards, phones, and any other long run of digits."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ownbench.core.masking.context import (
    Span,
    around,
    caseless,
    in_lower_case,
    is_mathematics,
    is_quantity,
    is_reference,
    words,
)

_IBAN = re.compile(r"(?=([A-Za-z]{2} ?\d\d(?:[ -]?[A-Za-z0-9]){11,30}))", re.ASCII)
# A pattern that starts with a digit is tried only at digits, and not at every character.
_IBAN_START = re.compile(r"\d(?:(?<=[A-Z]{2}\d)\d|(?:[ -]?[A-Za-z]){0,8}(?:[ -]?\d){6})", re.ASCII)
_CHECK_DIGITS = re.compile(
    r"\d(?:(?<=[A-Za-z]{2}\d)|(?<=[A-Za-z]{2} \d))\d(?:[ -]?[A-Za-z0-9]){11}", re.ASCII
)
_COUNTRY = re.compile(r"[A-Z][A-Z]\d\d", re.ASCII)
_MISTYPED_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z]{4})?(?: ?\d){12,28}\b", re.ASCII)
# Not the decimals of an amount or the middle of a date, but the second of '0501234567,0559876543'.
_DIGITS = re.compile(
    r"(?<![\d_+])(?:(?<!\d[.,/-])|(?<=\d{7}[,/]))[+(]{0,2}\d(?:[ ().-]{0,3}\d){6,}", re.ASCII
)
_SEVEN_DIGITS = re.compile(r"\d(?:[ ().-]{0,3}\d){6}", re.ASCII)
_GAP = re.compile(r" +(?=[\d(])")
_DATE = re.compile(r"\d{1,2}[ .-]\d{1,2}[ .-](?:19|20)\d\d\b|\d{4}[.-]\d{1,2}[.-]\d{1,2}")
_AMOUNT = re.compile(r"\+?\d{1,3}(?: \d{3})+\.\d\d|0\.\d+|000\d+")
_DECIMALS = re.compile(r"(?<!\d)0?\.\d|\.\d+[ -]+\d+\.")
_CARD_GROUPS = re.compile(r"[3-6]\d{3}(?:[ -]\d{4}){3}")
_WRITTEN_AS_CARD = re.compile(r"\(?(?:\d+|\d{4}(?:(?:[ .-]+\d{4}){2,3}[ .-]*\d*|[ -]\d{6}[ -]\d+))")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}")
_PHONE_WORDS = r"هاتفي?|جوالي?|موبايلي?|تلي?فوني?|واتس(?:اب)?|رقمي|نمرتي|اتصل"
_PHONE_WORD = in_lower_case(
    r"(?:\b(?:(?:tele)?phone|mobile|cell|tel|call|whatsapp|text me|reach me|my number|contact|ring"
    rf"|dial|fax|landline)|{_PHONE_WORDS}|تواصل(?:وا)?|اتصلوا|كلمو?ني)"
    r"(?:\W+(?:s|me|us|back|at|on|is|no|number|رقم|الرقم|هو|على|بي|معي))*\W*$"
)
_PHONE_WORD_AFTER = words(rf" (?:is my (?:phone|mobile|number)|(?:هذا |هو )?(?:{_PHONE_WORDS}))")

_LONG = re.compile(r"(?<![\d.])\d+(?:[ -]\d+)*(?!\d)|\d{3}\.\d{3}\.\d{3}-\d\d", re.ASCII)
_FEWEST_DIGITS, _MOST_GROUPS = 8, 6
_DAY = r"(?:0[1-9]|[12]\d|3[01])"
_HARMLESS_SHAPE = re.compile(
    r"10{7,}[79]|\d+0000|[1-9]\d{4}000|[01]+|9+"
    rf"|(?:19|20)\d\d(?:0[1-9]|1[0-2]){_DAY}(?:[ -]?[0-2]\d[0-5]\d(?:[0-5]\d)?)?"
    rf"|{_DAY}{_DAY}20\d\d|\d{{1,2}}(?: \d{{3}})+|\d{{3}}(?: \d{{3}})* 000|97[89][\d-]{{10,14}}"
)
_PART_OF_A_CODE = re.compile(r"(?:[A-Za-z_\\]|[A-Z\d]-|[A-Za-z\d]/|\d[,:٫٬])$")
_MORE_OF_A_CODE = re.compile(r"[A-Za-z_]|-[A-Za-z]|[.,:/٫٬]\d{1,6}(?!\d)|\.\d")
_SENTENCE_END = re.compile(r"[.?!؟]\s")
_IN_CODE = re.compile(r"(?:\w\(|\[|(?:[(\[]|= )-?[\d.]+, )(?:-?[\d.]+, ?)*-?$")

# No phone or card number is written with more characters.
_LONGEST = 80
_MOST_MISSES = 40


def find_long_numbers(text: str) -> Iterator[Span]:
    may_be_iban = _CHECK_DIGITS.search(text) and _IBAN_START.search(text)
    for found in _IBAN.finditer(text) if may_be_iban else ():
        if length := _iban_length(found[1]):
            yield Span(found.start(), found.start() + length, "IBAN")
    if not (first := _SEVEN_DIGITS.search(text)):
        return
    for found in _MISTYPED_IBAN.finditer(text) if _COUNTRY.search(text) else ():
        if not _iban_length(found[0]) and not is_reference(around(text, *found.span())[0]):
            yield Span(*found.span(), "NUMBER")
    # A run begins with up to two signs, or else with its seven digits.
    for run in _DIGITS.finditer(text, max(first.start() - 2, 0)):
        spans = list(_phones_and_cards(text, *run.span()))
        yield from spans
        if not spans:
            yield from _other_numbers(text, *run.span())


def _iban_length(candidate: str) -> int:
    """Return the length of the valid IBAN that starts a match, or 0. The match may run past it."""
    from stdnum import iban

    ends = [found.start() for found in re.finditer(r"[ -]|$", candidate) if found.start() >= 15]
    return next((end for end in ends if iban.is_valid(candidate[:end], check_country=False)), 0)


def _phones_and_cards(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield the phones and cards in a run of digits, which may go on, as with an expiry date."""
    is_table = bool(_DECIMALS.search(text, start, end)) or _is_list(text[start:end].split())
    # Deep in a table of figures, neighbours are not tried as the groups of one number.
    misses = 0
    while start < end:
        reach = min(end, start + _LONGEST)
        stops = [gap.start() for gap in _GAP.finditer(text, start + 1, reach)]
        if reach == end:
            stops.append(end)
        stop = stops[0] if stops else end
        misses += 1
        for candidate in reversed(stops[:1] if is_table and misses > _MOST_MISSES else stops):
            if span := _phone_or_card(text, start, candidate, is_table):
                yield span
                stop, misses = candidate, 0
                break
        start = stop
        while start < end and text[start] == " ":
            start += 1


def _phone_or_card(text: str, start: int, end: int, in_table: bool) -> Span | None:
    number = text[start:end]
    digits = number if number.isdecimal() else re.sub(r"\D", "", number)
    if not 7 <= len(digits) <= 19 or _DATE.match(number) or _AMOUNT.fullmatch(number):
        return None
    before, after = around(text, start, end)
    # Digits stuck to letters are a code, unless the letters say what they are.
    stuck = before[-1:].isascii() and before[-1:].isalpha()
    if stuck and not before.lower().endswith(("card", "tel", "phone", "mobile", "no")):
        return None
    if number.lstrip("(").startswith(("+", "00")):
        harmless = number.startswith("00") and is_reference(before)
        return Span(start, end, "PHONE", harmless) if 8 <= len(digits) <= 17 else None
    is_list = in_table and not number.isdigit()
    if len(digits) >= 13 and digits[0] in "23456" and _luhn(digits):
        # Thirteen digits are a barcode, unless they are an old Visa card.
        is_barcode = len(digits) == 13 and digits[0] != "4"
        doubtful = is_barcode or not _WRITTEN_AS_CARD.fullmatch(number)
        return Span(start, end, "CARD", doubtful and (is_list or _is_explained(before, after)))
    if _CARD_GROUPS.fullmatch(number):
        return Span(start, end, "CARD", is_reference(before))
    if len(digits) > 13:
        return None
    if _PHONE_WORD.search(caseless(before)) or _PHONE_WORD_AFTER.match(after):
        return Span(start, end, "PHONE")
    if (digits[0] == "0" and 9 <= len(digits) <= 11) or _NORTH_AMERICAN.fullmatch(number):
        is_table = is_list and not number[:2].isdigit()
        is_binary = set(digits) <= {"0", "1"}
        return Span(start, end, "PHONE", is_table or is_binary or is_reference(before))
    if len(digits) >= 11 and _is_international(digits):
        is_decimal = number.count(".") == 1
        return Span(start, end, "PHONE", is_list or is_decimal or _is_explained(before, after))
    return None


def _other_numbers(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield each long number as an ID or an account, unless it is plainly something else."""
    for found in _LONG.finditer(text, start, end):
        if _is_identifier(found[0]):
            places = [found.span()]
        else:
            parts = re.compile(r"\S+").finditer(text, *found.span())
            places = [part.span() for part in parts if _is_identifier(part[0])]
        for place in places:
            before, after = around(text, *place)
            joined = _PART_OF_A_CODE.search(before) and not re.search(r"\d{7}[,/]$", before)
            if joined or _MORE_OF_A_CODE.match(after) or _IN_CODE.search(before):
                continue
            if not _is_explained(before, after):
                yield Span(*place, "NUMBER")


def _is_identifier(number: str) -> bool:
    """Whether digits are long enough, and are no round amount, date, range or list."""
    groups = re.split(r"[ .-]", number)
    length = sum(map(len, groups))
    if length < _FEWEST_DIGITS or _HARMLESS_SHAPE.fullmatch(number) or _DATE.match(number):
        return False
    if len(groups) == 1:
        is_limit_of_a_type = length <= 20 and any(
            n.bit_count() == 1 for n in (int(number), int(number) + 1)
        )
        return not is_limit_of_a_type
    if " " in number and max(map(len, number.split())) >= _FEWEST_DIGITS:
        return False
    return length > _FEWEST_DIGITS and len(groups) <= _MOST_GROUPS and not _is_list(groups)


def _is_list(groups: list[str]) -> bool:
    """Whether groups of digits are numbers of their own: small, round, years or even steps."""
    if len(groups) < 2 or not all(group.isdecimal() and len(group) < 8 for group in groups):
        return False
    numbers = list(map(int, groups))
    return (
        max(numbers) < 100
        or all(number % 10 == 0 for number in numbers)
        or all(1900 <= number < 2100 for number in numbers)
        or (len(numbers) > 2 and len({b - a for a, b in pairwise(numbers)}) == 1)
    )


def _is_explained(before: str, after: str) -> bool:
    """Whether the words around a number make it a reference, a quantity or mathematics."""
    sentence = f"{_SENTENCE_END.split(before)[-1]}0{_SENTENCE_END.split(after)[0]}"
    return is_reference(before) or is_quantity(before, after) or is_mathematics(sentence)


def _luhn(digits: str) -> bool:
    from stdnum import luhn

    return bool(luhn.is_valid(digits))


def _is_international(digits: str) -> bool:
    """Whether digits are a phone number with its country code but no plus sign: 9665xxxxxxxx."""
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse("+" + digits))
    except phonenumbers.NumberParseException:
        return False
