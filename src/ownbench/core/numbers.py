"""Numbers as people type them: decimal commas, thousands marks, any script's digits."""

import re
from collections.abc import Iterable

from ownbench.core.text import fold_digits

_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_SHAPES = {
    point: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d+)"
        rf"(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d{{1,4}})?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}


def plain_number(text: str, point: str) -> str | None:
    """`text` as Python writes it, read with `point` as the decimal mark; None if no number."""
    text = _SPACED_THOUSANDS.sub("", fold_digits(text).strip())
    if not _SHAPES[point].fullmatch(text):
        return None
    return text.replace("," if point == "." else ".", "").replace(",", ".")


def decimal_marks(texts: Iterable[str]) -> dict[str, str]:
    """The decimal marks that some text can only be read with, each with one such text."""
    found: dict[str, str] = {}
    for text in texts:
        readable = [point for point in ".," if plain_number(text, point) is not None]
        if len(readable) == 1:
            found.setdefault(readable[0], text)
    return found
