"""Masking e-mail addresses, phone, card and IBAN numbers and keys. Names are not found."""

import re
from collections import Counter
from collections.abc import Callable

from ownbench.core.fingerprint import fingerprint

KINDS = {
    "EMAIL": "e-mail address",
    "KEY": "key",
    "IBAN": "IBAN",
    "CARD": "card number",
    "PHONE": "phone number",
}
PLACEHOLDER = re.compile(rf"\[({'|'.join(KINDS)})_[0-9a-f]{{4}}\]")

# One character for one, so that places in the copy are places in the original.
_PLAIN = str.maketrans(
    "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹０１２３４５６７８９\u00a0\u202f\u200e\u200f–‑＠＋",
    "0123456789" * 3 + "    --@+",
)
_NOT_PLAIN = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_SECRET_WORD = r"key|token|secret|password|passcode|كلمة (?:السر|المرور)"
# Whatever is masked holds a digit, an at sign, or a key's prefix.
_WORTH_A_LOOK = re.compile(r"[0-9@_-]|AIza|A[KS]IA|eyJ")
# Arabic is often typed with no space before a Latin address, so the scripts are kept apart.
_LATIN, _ARABIC = r"A-Za-z0-9\u00c0-\u024f", r"\u0621-\u064a0-9"
_EMAIL = re.compile(
    "|".join(
        rf"(?<![{letters}._%+-])[{letters}._%+-]{{1,64}}@(?:[{letters}-]{{1,63}}\.)+[{ending}]{{2,}}"
        for letters, ending in ((_LATIN, "A-Za-z"), (_ARABIC, r"\u0621-\u064a"))
    )
)
_KEY = re.compile(
    r"\b(?:[srp]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|gsk_|AIza)[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+"
    rf"|(?i:(?<![a-z])(?:bearer|(?:api)?(?:{_SECRET_WORD}))[\"']?(?: is:? | هي | ?[:=] ?| )[\"']?)"
    r"(?P<value>(?=[!-~]*\d)[^\s\"',\[]{5,}[^\s\"',.\[])",
    re.ASCII,
)
# Whatever _KEY matches holds one of these, in lower case. Looking for them is far quicker.
_KEY_HINTS = "_ k- glpat- xox aiza akia asia eyj bearer key token secret pass كلمة".split()
_IBAN = re.compile(r"(?=([A-Za-z]{2} ?\d\d(?:[ -]?[A-Za-z0-9]){11,30}))", re.ASCII)
_IBAN_START = re.compile(r"\d(?:[ -]?[A-Za-z]){0,8}(?:[ -]?\d){6}|[A-Z]{2}\d\d", re.ASCII)
# Not the decimals of an amount or the middle of a date, but the second of '0501234567,0559876543'.
_DIGITS = re.compile(
    r"(?<![\d_+])(?:(?<!\d[.,/-])|(?<=\d{7}[,/]))[+(]{0,2}\d(?:[ ().-]{0,3}\d){6,}", re.ASCII
)
_SEVEN_DIGITS = re.compile(r"\d(?:[ ().-]{0,3}\d){6}", re.ASCII)
_DATE = re.compile(r"\d{1,2}[ .-]\d{1,2}[ .-](?:19|20)\d\d\b|\d{4}[.-]\d{1,2}[.-]\d{1,2}")
_AMOUNT = re.compile(r"\+?\d{1,3}(?: \d{3})+\.\d\d|0\.\d+|000\d+")
_CARD_GROUPS = re.compile(r"[3-6]\d{3}(?:[ -]\d{4}){3}")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}")
_PHONE_WORDS = r"هاتفي?|جوالي?|موبايلي?|تلي?فوني?|واتس(?:اب)?|رقمي|نمرتي|اتصل"
_PHONE_WORD = re.compile(
    rf"(?:\b(?:(?:tele)?phone|mobile|cell|tel|call|whatsapp|text me|reach me|my number)"
    rf"|{_PHONE_WORDS})"
    r"(?:\W+(?:me|us|at|on|is|no|number|رقم|هو|على|بي))*\W*$",
    re.IGNORECASE,
)
_PHONE_WORD_AFTER = re.compile(
    rf" (?:is my (?:phone|mobile|number)|(?:هذا |هو )?(?:{_PHONE_WORDS}))"
)

Span = tuple[int, int, str]


def mask(text: str, found: Counter[str] | None = None) -> str:
    """Replace each with a placeholder that is the same wherever the same value stands."""

    def placeholder(kind: str, value: str) -> str:
        if found is not None:
            found[kind] += 1
        plain = value.lower() if kind in ("EMAIL", "KEY") else re.sub(r"\W", "", value).upper()
        # Four hex digits tell values apart, and are too few to give one away.
        return f"[{kind}_{fingerprint(plain[-9:] if kind == 'PHONE' else plain)[:4]}]"

    # Masking one value can uncover the next, as in an address with a number stuck to it.
    while (masked := _replace(text, placeholder)) != text:
        text = masked
    return text


def anonymous(text: str) -> str:
    """The same text for a request before masking, after it, and from another customer."""
    text = mask(text)
    return PLACEHOLDER.sub(r" \1 ", text) if "[" in text else text


def _replace(text: str, replacement: Callable[[str, str], str]) -> str:
    plain = text.translate(_PLAIN) if not text.isascii() and _NOT_PLAIN.search(text) else text
    if not (_WORTH_A_LOOK.search(plain) and (spans := _spans(plain))):
        return text
    parts, position = [], 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            parts += [text[position:start], replacement(kind, plain[start:end])]
            position = end
    return "".join([*parts, text[position:]])


def _spans(text: str) -> list[Span]:
    spans = [(*found.span(), "EMAIL") for found in _EMAIL.finditer(text)] if "@" in text else []
    for found in _KEY.finditer(text) if any(map(text.lower().__contains__, _KEY_HINTS)) else ():
        spans.append((*found.span("value" if found["value"] else 0), "KEY"))
    for found in _IBAN.finditer(text) if _IBAN_START.search(text) else ():
        if length := _iban_length(found[1]):
            spans.append((found.start(), found.start() + length, "IBAN"))
    for found in _DIGITS.finditer(text) if _SEVEN_DIGITS.search(text) else ():
        spans += _numbers(text, *found.span())
    return spans


def _iban_length(candidate: str) -> int:
    """The match may run on into the next words, so each possible end is tried."""
    from stdnum import iban

    ends = [found.start() for found in re.finditer(r"[ -]|$", candidate) if found.start() >= 15]
    return next((end for end in ends if iban.is_valid(candidate[:end], check_country=False)), 0)


def _numbers(text: str, start: int, end: int) -> list[Span]:
    """A run of digits may be one number, or one followed by others such as an expiry date."""
    spans = []
    breaks = [start + gap.start() for gap in re.finditer(r" +(?=[\d(])", text[start:end])][:40]
    while start < end:
        for stop in [end, *(at for at in reversed(breaks) if at > start)]:
            if kind := _kind(
                text[start:stop], text[max(0, start - 40) : start], text[stop : stop + 20]
            ):
                spans.append((start, stop, kind))
                break
        start = stop
        while start < end and text[start] == " ":
            start += 1
    return spans


def _kind(number: str, before: str, after: str) -> str | None:
    digits = re.sub(r"\D", "", number)
    if not 7 <= len(digits) <= 19 or _DATE.match(number) or _AMOUNT.fullmatch(number):
        return None
    # Digits stuck to letters are a code, unless the letters say what they are.
    if re.search(r"[A-Za-z]$", before) and not re.search(r"(?i:card|tel|phone|mobile|no)$", before):
        return None
    if number.lstrip("(").startswith(("+", "00")):
        return "PHONE" if 8 <= len(digits) <= 17 else None
    if _CARD_GROUPS.fullmatch(number) or (
        len(digits) >= 13 and digits[0] in "23456" and _luhn(digits)
    ):
        return "CARD"
    national = digits[0] == "0" and 9 <= len(digits) <= 11
    named = len(digits) <= 13 and (_PHONE_WORD.search(before) or _PHONE_WORD_AFTER.match(after))
    if national or named or _NORTH_AMERICAN.fullmatch(number):
        return "PHONE"
    return "PHONE" if 11 <= len(digits) <= 13 and _is_international(digits) else None


def _luhn(digits: str) -> bool:
    from stdnum import luhn

    return bool(luhn.is_valid(digits))


def _is_international(digits: str) -> bool:
    """A number with its country code but no plus sign, as in 9665xxxxxxxx."""
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse("+" + digits))
    except phonenumbers.NumberParseException:
        return False
