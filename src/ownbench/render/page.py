"""Pages: each is one HTML file that needs no network and runs no script."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
import regex
from markupsafe import Markup, escape

from ownbench.core.errors import InputError
from ownbench.core.text import inert
from ownbench.render import document as d
from ownbench.render import findings
from ownbench.render.document import SIGNS, Document, Line, Note, Span, plain, resolved, spans
from ownbench.render.shared_words import marked
from ownbench.render.translation import arabic_pieces, in_arabic, shown_in, shown_text
from ownbench.render.user_text import as_written, laid_out
from ownbench.tables.replacing import Kind, check_output, opening

_RTL = r"[\p{bc=R}\p{bc=AL}]"
# A run ends at English punctuation, or a list of Arabic names would be read backwards.
_RUN = rf"{_RTL}(?:[\p{{M}}\p{{N}} _.،\u200c\u200d-]*{_RTL})*\p{{M}}*"
_RUN += rf"(?: \({_RTL}[^()\n]*\))?"
_QUOTED = rf"(?<=(?<!\w)'){_RTL}[^'\n]*(?=')"
_SHORT = 20
_LONGEST_TEXT = 1500
_COMMAND = regex.compile(r"`([^`\n]+)`")
_ELEMENTS = {
    "name": "<bdi>{text}</bdi>",
    "code": "<code>{text}</code>",
    "tag": '<span class="tag {tone}">{text}</span>',
    "strong": '<strong class="{tone}">{text}</strong>',
    "link": '<a href="#{value}">{text}</a>',
    "key": '<span class="key-{value}">{text}</span>',
    "meter": '<span class="meter"><i style="width: {value}"></i></span>',
    "shade": '<span class="shade {tone}" style="--share: {value}">{text}</span>',
}


def has_rtl(text: str) -> bool:
    return not text.isascii() and bool(regex.search(_RTL, text))


@lru_cache(maxsize=4)
def _apart(names: tuple[str, ...]) -> regex.Pattern[str]:
    """Match right-to-left runs. A known name stays whole, with its digits and Latin letters."""
    known = sorted((inert(name) for name in names if has_rtl(name)), key=len, reverse=True)
    whole = [rf"{regex.escape(name)}(?! *{_RTL})" for name in known]
    return regex.compile(f"({'|'.join([*whole, _QUOTED, _RUN])})")


def directions(text: str, names: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Yield the pieces of a text, each with whether it must be isolated."""
    pieces = _apart(tuple(names)).split(text) if has_rtl(text) else [text]
    return ((piece, bool(place % 2)) for place, piece in enumerate(pieces) if piece)


def with_commands(line: Line, names: Sequence[str] = ()) -> Iterator[str | Span | Note]:
    """Yield a line's pieces in the reader's language, with what is between backticks as code."""
    for part in spans(line):
        if not isinstance(part, str):
            yield part
        elif in_arabic():
            yield from (Span(kind, text) for kind, text in arabic_pieces(part) if text)
        elif any("`" in name and name in part for name in names):
            yield part
        else:
            for place, piece in enumerate(_COMMAND.split(part)):
                yield Span("code", piece) if place % 2 else piece


def _bdi(text: str) -> Markup:
    """Isolate a name. A short one stays on one line, since its halves would be hard to rejoin."""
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
        for part in with_commands(line, names)
    )


def _element(span: Span | Note, names: Sequence[str]) -> Markup:
    if isinstance(span, Note):
        return Markup("<small>{}</small>").format(as_html(span.line, names))
    if span.kind == "apart":
        with shown_in("en"):
            return Markup("<bdi>{}</bdi>").format(as_html(span.text, names))
    if span.kind == "words":
        return escape(inert(span.text))
    if span.kind == "quote":
        return (laid_out if span.value == d.MARKDOWN else as_written)(shown_text(span.text))
    if span.kind == "name":
        text = escape(shown_text(span.text))
    else:
        text = isolated(span.text, names) if span.kind == "code" else as_html(span.text, names)
    element = Markup(_ELEMENTS[span.kind]).format(text=text, tone=span.tone, value=span.value)
    return Markup('<a href="#{}">{}</a>').format(span.to, element) if span.to else element


def excerpt(text: str) -> str:
    """Cut the middle out of a long text, since the answer is often last."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def _finalize(value: Any) -> Any:
    if not isinstance(value, str) or isinstance(value, Markup):
        return "" if value is None else value
    return shown_text(value)


_JINJA = jinja2.Environment(
    loader=jinja2.PackageLoader("ownbench.render"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_finalize,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.globals |= {"signs": SIGNS, "findings": findings, "marked": marked}
_JINJA.globals |= {"d": d, "in_arabic": in_arabic}
_JINJA.filters |= {
    "excerpt": excerpt,
    "line": as_html,
    "isolated": isolated,
    "plain": plain,
    "kind": lambda block: type(block).__name__,
    # The renderer has escaped the names inside its SVG.
    "drawn": lambda draw: Markup(draw()),
}


def as_page(document: Document) -> str:
    page = resolved(document, short=False)
    return _JINJA.get_template("page.html").render(page=page, names=page.names)


def as_fragment(document: Document) -> str:
    """Return a document's short form as HTML, for a notebook."""
    page = resolved(document, short=True)
    return _JINJA.get_template("fragment.html").render(page=page, names=page.names)


# Which files a page may replace.


MARKDOWN_ENDINGS = (".md", ".markdown")
MARKDOWN_MARK = "<!-- Written by ownbench report -->\n\n"
_HEAD = """content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">"""
_PAGE = Kind("page", "it exists and is not a page of ownbench's.", lambda p: _HEAD in opening(p))
_REPORT = Kind(
    "report", "it exists and is not a report.", lambda p: opening(p).startswith(MARKDOWN_MARK)
)


def check_page_path(path: Path, *, comparison: bool) -> None:
    if page_kind(path) is _REPORT and not comparison:
        fix = "Name an .html file. `ownbench check` and `ownbench diff` have --markdown."
        raise InputError("only a comparison's report comes as Markdown.", fix, where=str(path))
    check_output(path, page_kind(path))


def page_kind(path: Path) -> Kind:
    return _REPORT if path.suffix.lower() in MARKDOWN_ENDINGS else _PAGE
