"""Showing phrases in a reader's language."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from ownbench.core.language import Language, Phrase, translated
from ownbench.core.text import inert

ISOLATE = "\u2068{}\u2069"

_LANGUAGE: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def shown_in(language: Language) -> Iterator[None]:
    """Have pages, their charts and Markdown written in this language within the block."""
    token = _LANGUAGE.set(language)
    try:
        yield
    finally:
        _LANGUAGE.reset(token)


def in_arabic() -> bool:
    return _LANGUAGE.get() == "ar"


def arabic_pieces(text: str) -> Iterator[tuple[Literal["words", "apart", "code"], str]]:
    """Yield a text's Arabic words, its commands, and the rest, which keeps its own direction."""
    words, code = "", None
    for piece, apart in translated(text):
        for place, part in enumerate([piece] if apart else piece.split("`")):
            if place and code is None:
                yield "words", words
                words, code = "", part
            elif place and code is not None:
                yield "code", code
                words, code = part, None
            elif code is not None:
                code += part
            elif apart:
                yield "words", words
                yield "apart", part
                words = ""
            else:
                words += part
    yield "words", words if code is None else f"{words}`{code}"


def shown_text(text: str) -> str:
    """Return a text in the reader's language, with no controls but the isolates that it adds."""
    if not (in_arabic() and isinstance(text, Phrase)):
        return inert(text)
    forms = {"words": "{}", "apart": ISOLATE, "code": "`{}`"}
    return "".join(forms[kind].format(inert(piece)) for kind, piece in arabic_pieces(text))


def shown_data(value: Any) -> Any:
    """Return JSON data with each of its phrases as `shown_text` gives it."""
    if isinstance(value, Mapping):
        return {key: shown_data(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(shown_data, value))
    return shown_text(value) if in_arabic() and isinstance(value, Phrase) else value
