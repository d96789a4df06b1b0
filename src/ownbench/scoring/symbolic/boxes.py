"""The `\\boxed{}` answers in LaTeX text."""

import re
from typing import NamedTuple

_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?![a-zA-Z])\s*")
# An escaped brace is text, as in a set; '\\\\' is a line break, and escapes nothing.
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
# TeX takes one token where braces are missing, but whoever writes '\\boxed 12' means all of it.
_BARE = re.compile(r"-?\d+(?:\.\d+)?|\\[a-zA-Z]+|[a-zA-Z](?![a-zA-Z])")


class Box(NamedTuple):
    """`content` is None if the box is never closed."""

    content: str | None
    start: int
    end: int


def group_end(text: str, start: int) -> int | None:
    """The place after the brace that closes the one at `start`."""
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.end()
    return None


def boxes(text: str) -> list[Box]:
    """The outermost boxes in order, without empty ones such as a recited instruction's."""
    found: list[Box] = []
    place = 0
    while box := _BOX.search(text, place):
        place = box.end()
        if text.startswith("{", place):
            if (end := group_end(text, place)) is None:
                return [*found, Box(None, box.start(), len(text))]
            content, place = text[place + 1 : end - 1].strip(), end
        elif bare := _BARE.match(text, place):
            content, place = bare[0], bare.end()
        else:
            continue
        if content:
            found.append(Box(content, box.start(), place))
    return found


def last_boxed(text: str) -> str | None:
    """What the last box holds. None if there is none, or it is never closed."""
    found = boxes(text)
    return found[-1].content if found else None
