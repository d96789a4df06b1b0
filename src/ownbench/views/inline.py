"""Lines of text as HTML, with right-to-left text kept apart from the English around it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex
from markupsafe import Markup, escape

from ownbench.core.text import inert
from ownbench.views.document import Line, Note, Span, spans

_RTL = r"[\p{bc=R}\p{bc=AL}]"
# A run ends at English punctuation, or a list of Arabic names would be read backwards.
_RUN = rf"{_RTL}(?:[\p{{M}}\p{{N}} _.،\u200c\u200d-]*{_RTL})*\p{{M}}*"
_RUN += rf"(?: \({_RTL}[^()\n]*\))?"
_QUOTED = rf"(?<=(?<!\w)'){_RTL}[^'\n]*(?=')"
_SHORT = 20
_COMMAND = regex.compile(r"`(ownbench [^`]*)`")
_ELEMENTS = {
    "name": "<bdi>{text}</bdi>",
    "quote": '<span class="text" dir="auto">{text}</span>',
    "code": "<code>{text}</code>",
    "tag": '<span class="tag {tone}">{text}</span>',
    "strong": '<strong class="{tone}">{text}</strong>',
}


def has_rtl(text: str) -> bool:
    return not text.isascii() and bool(regex.search(_RTL, text))


@lru_cache(maxsize=4)
def _apart(names: tuple[str, ...]) -> regex.Pattern[str]:
    """A known name stays whole, with its digits and Latin letters."""
    known = sorted((inert(name) for name in names if has_rtl(name)), key=len, reverse=True)
    whole = [rf"{regex.escape(name)}(?! *{_RTL})" for name in known]
    return regex.compile(f"({'|'.join([*whole, _QUOTED, _RUN])})")


def directions(text: str, names: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """The pieces of a text, each with whether it must be isolated."""
    pieces = _apart(tuple(names)).split(text) if has_rtl(text) else [text]
    return ((piece, bool(place % 2)) for place, piece in enumerate(pieces) if piece)


def with_commands(line: Line) -> Iterator[str | Span | Note]:
    """Messages are written for the terminal, where commands stand between backticks."""
    for part in spans(line):
        if not isinstance(part, str):
            yield part
            continue
        for place, piece in enumerate(_COMMAND.split(part)):
            yield Span("code", piece) if place % 2 else piece


def _bdi(text: str) -> Markup:
    """A short name that is broken over two lines of English is hard to put together again."""
    return Markup('<bdi class="whole">{}</bdi>' if len(text) <= _SHORT else "<bdi>{}</bdi>").format(
        text
    )


def isolated(text: str, names: Sequence[str] = ()) -> Markup:
    return Markup().join(
        _bdi(piece) if apart else piece for piece, apart in directions(inert(text), names)
    )


def as_html(line: Line, names: Sequence[str] = ()) -> Markup:
    return Markup().join(
        isolated(part, names) if isinstance(part, str) else _element(part, names)
        for part in with_commands(line)
    )


def _element(span: Span | Note, names: Sequence[str]) -> Markup:
    if isinstance(span, Note):
        return Markup("<small>{}</small>").format(as_html(span.line, names))
    if span.kind in ("name", "quote"):
        text = escape(inert(span.text))
    else:
        text = isolated(span.text, names) if span.kind == "code" else as_html(span.text, names)
    return Markup(_ELEMENTS[span.kind]).format(text=text, tone=span.tone)
