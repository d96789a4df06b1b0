"""Cutting text of any script into sentences."""

from collections.abc import Iterator

import regex

from ownbench.core.text import UNSPACED

Span = tuple[int, int]

# A stop after a short capitalised word is an abbreviation or a label: 'Mr. Li', 'A. True'.
_END = regex.compile(
    r"(?<=[.](?<!\b\p{Lu}\p{Ll}{0,2}[.])[\"'”’)]?)\s+|(?<=[!?؟۔।][\"'”’)]?)\s+|(?<=[。！？])|\n"
)
_UNSPACED = regex.compile(UNSPACED)
_LETTER = regex.compile(r"[\p{L}\p{N}]")
# In characters of English; with it a sentence fits any embedder's window.
_LONGEST = 300
_DENSITY = 3


def length(text: str) -> int:
    """Characters, where one of a script without spaces counts as three of another."""
    return len(text) + (0 if text.isascii() else (_DENSITY - 1) * len(_UNSPACED.findall(text)))


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for end in _END.finditer(text):
        yield from _pieces(text, start, end.start())
        start = end.end()
    yield from _pieces(text, start, len(text))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """Text with no punctuation is cut between words, into pieces of a like length."""
    count = -(-length(text[start:end]) // _LONGEST)
    for left in range(count, 0, -1):
        cut = start + (end - start) // left
        if left > 1:
            space = text.rfind(" ", (start + cut) // 2, cut)
            cut = space if space > start else cut
        piece = text[start:cut]
        if _LETTER.search(piece):
            yield cut - len(piece.lstrip()), start + len(piece.rstrip())
        start = cut
