"""Masking one text, or all the texts of one item together."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ownbench.core.masking.context import (
    Span,
    around,
    is_mathematics,
    is_ordinary,
    is_quantity,
    is_reference,
    plain,
    words,
)
from ownbench.core.masking.hints import KINDS, PLACEHOLDER, is_worth_a_look, placeholder_for
from ownbench.core.masking.keys import find_keys
from ownbench.core.masking.long_numbers import find_long_numbers
from ownbench.core.masking.named_numbers import NUMBER_NAME, find_named_numbers
from ownbench.core.masking.passwords import PASSWORD_NAME, find_passwords

_ASKING = words(
    r"(?:\b(?:what(?:'s| is| was| are)|provide|enter|send|share|give|tell me|confirm|type|read|need"
    r"|have|reply with|and (?=your|the))\b|أدخل|أرسل|ابعت|زود|عطني|اديني|اكتب|إدخال|إرسال|تزويد"
    r"|ممكن|ما ?ه[وي]|\b(?:وش|ايش|شو|ايه|كم)\b)[^.?!؟\n]{1,100}"
)
_ORDER = words(
    r"(?:order|invoice|ticket|tracking|booking|reference) (?:number|id)"
    r"|رقم (?:ال)?(?:طلب|فاتورة|تذكرة|شحنة|تتبع|حجز)"
)
_PHONE = words(r"phone|mobile|contact number|جوال|هاتف|موبايل")
_LONGEST_QUESTION = 300

_RANK = {kind: rank for rank, kind in enumerate(KINDS)}
# Arabic is often typed with no space before a Latin address, so the scripts are kept apart.
_LATIN, _ARABIC = r"A-Za-z0-9\u00c0-\u024f", r"\u0621-\u064a0-9"
_EMAIL = re.compile(
    "|".join(
        rf"(?<![{letters}._%+-])[{letters}._%+-]{{1,64}}@(?:[{letters}-]{{1,63}}\.)+[{ending}]{{2,}}"
        for letters, ending in ((_LATIN, "A-Za-z"), (_ARABIC, r"\u0621-\u064a"))
    )
)
_LONG_NUMBER = re.compile(r"\d{7,}")
# Some people's password, and everybody's word.
_TOO_COMMON = frozenset(
    "password secret admin guest root user test postgres mysql oracle example".split()
)
_MOST_PASSES, _MOST_REMEMBERED, _LONGEST_ANSWER = 12, 100, 60


def asked_for(turn: str) -> str:
    """Return the name of the secret or number that the end of a turn asks for, or ''."""
    asked = " ".join(found[0] for found in _ASKING.finditer(plain(turn[-_LONGEST_QUESTION:])))
    if code := next((n for n in NUMBER_NAME.finditer(asked) if n.lastgroup != "maybe_id"), None):
        return code[0]
    # An order's number is kept, so it comes last.
    found = PASSWORD_NAME.search(asked) or _PHONE.search(asked) or _ORDER.search(asked)
    return found[0] if found else ""


class Masker:
    """Masks the texts of one item. A value that one of them names is known in the others."""

    def __init__(self, found: Counter[str] | None = None) -> None:
        self._found = found
        self._secrets: dict[str, str] = {}
        self._references: set[str] = set()
        self._request = ""

    def conversation(self, messages: Sequence[tuple[str, str]]) -> list[str]:
        """Return the masked turns. The system message has no bearing on the others."""
        texts = [content for _, content in messages]
        turns = [at for at, (role, _) in enumerate(messages) if role != "system"]
        # The second round finds a value that is named only after it was first given.
        for _ in range(2):
            for previous, at in zip([None, *turns], turns, strict=False):
                answers = previous is not None and messages[previous][0] == "assistant"
                short = len(PLACEHOLDER.sub("", texts[at])) <= _LONGEST_ANSWER
                name = asked_for(texts[previous or 0]) if answers and short else ""
                texts[at] = self.text(texts[at], name)
                self._references |= _references(plain(f"{name}: {texts[at]}"))
            if not self._secrets:
                break
        self._request = texts[turns[-1]] if turns else ""
        return [
            self.text(text) if role == "system" else text
            for (role, _), text in zip(messages, texts, strict=True)
        ]

    def answer(self, text: str) -> str:
        """Mask a reply to the conversation. The result of a sum is no ID, however long."""
        if text in self._request:
            return text
        return self.text(text, "the result is" if is_mathematics(self._request) else "")

    def column(self, name: str, text: str) -> str:
        """Mask a cell. The name of its column may say what it holds."""
        # With a word before it, `code` is not taken for a one-time code.
        return self.text(text, f"column {name}")

    def text(self, text: str, name: str = "") -> str:
        """Mask one text, as if `name` and a colon stood before it."""
        lead = f"{name}: " if name else ""
        return self._masked(lead + text, len(lead))[0].removeprefix(lead)

    def with_lookalikes(self, text: str) -> str:
        """Mask a text, and then what only has the shape of something to mask."""
        text, harmless = self._masked(text)
        return _replace(text, harmless, lambda kind, _: f"[{kind}_0000]") if harmless else text

    def _masked(self, text: str, start: int = 0) -> tuple[str, list[Span]]:
        """Mask from `start` on, and return too the places that only look like something to mask."""
        # Masking one value can uncover the next, as in an address with a number stuck to it.
        for _ in range(_MOST_PASSES):
            if not (found := self._spans(text)):
                return text, []
            spans = [span for span in found if span.start >= start]
            secret = [span for span in spans if not span.harmless]
            if not secret:
                return text, spans
            text = _replace(text, secret, self._placeholder)
        # Only a chain that was built for it gets here, and would take a pass for each link.
        return self._placeholder("KEY", ""), []

    def _placeholder(self, kind: str, value: str) -> str:
        if self._found is not None:
            self._found[kind] += 1
        telling = len(value) >= 4 and not is_ordinary(value) and value.lower() not in _TOO_COMMON
        if telling and len(self._secrets) < _MOST_REMEMBERED:
            self._secrets.setdefault(value, kind)
        return placeholder_for(kind, value)

    def _spans(self, text: str) -> list[Span]:
        # A placeholder's own letters and digits must not be read as a name or a value.
        text = PLACEHOLDER.sub(_blanked, plain(text)) if "[" in text else plain(text)
        spans = list(self._repeated(text)) if self._secrets else []
        found = _find(text) if is_worth_a_look(text) else []
        # An order's number is still one where it stands again.
        references = self._references
        if found and len(_LONG_NUMBER.findall(text)) > 1:
            references = references | _references(text)
        for span in found:
            is_kept = text[span.start : span.end] in references
            if not is_kept or span.kind not in ("PHONE", "NUMBER"):
                spans.append(span)
            elif span.kind == "PHONE":
                spans.append(span._replace(harmless=True))
        return spans

    def _repeated(self, text: str) -> Iterator[Span]:
        """Yield the places where a value that was masked stands again, with no word to name it."""
        for value, kind in self._secrets.items():
            start = text.find(value)
            while start >= 0:
                end = start + len(value)
                before, after = around(text, start, end)
                joined = re.search(r"(?:[A-Za-z\d]|\d[.,:/-])$", before[-2:]) or re.match(
                    r"[A-Za-z\d]|[.,:/-]\d", after
                )
                if not joined and not (value.isdigit() and is_quantity(before, after)):
                    yield Span(start, end, kind)
                start = text.find(value, end)


def _blanked(placeholder: re.Match[str]) -> str:
    return "[" + "\0" * (len(placeholder[0]) - 2) + "]"


def _replace(text: str, spans: Iterable[Span], replacement: Callable[[str, str], str]) -> str:
    parts, position = [], 0
    for start, end, kind, _ in sorted(spans, key=lambda s: (s.start, -s.end, _RANK[s.kind])):
        if start >= position:
            parts += [text[position:start], replacement(kind, plain(text[start:end]))]
            position = end
    return "".join([*parts, text[position:]])


def _references(text: str) -> set[str]:
    """Return the long numbers that a text calls those of orders, tickets and the like."""
    numbers = _LONG_NUMBER.finditer(text)
    return {found[0] for found in numbers if is_reference(around(text, *found.span())[0])}


def _find(text: str) -> list[Span]:
    spans = [
        *find_keys(text),
        *find_passwords(text),
        *find_long_numbers(text),
        *find_named_numbers(text),
    ]
    if "@" in text:
        spans += _addresses(text, spans)
    if "\0" not in text:
        return spans
    return [span for span in spans if "\0" * 8 + "]" not in text[span.start : span.end + 1]]


def _addresses(text: str, others: list[Span]) -> list[Span]:
    """Return the places of e-mail addresses, but for the `password@host` of a URL."""
    key_ends = {span.end for span in others if span.kind == "KEY" and not span.harmless}
    return [
        Span(*found.span(), "EMAIL")
        for found in _EMAIL.finditer(text)
        if found.start() + found[0].index("@") not in key_ends
    ]
