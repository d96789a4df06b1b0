"""The fenced blocks of a Markdown answer."""

import re
from typing import NamedTuple

# After other words on its line, a fence opens a block only if it names a language.
_OPENING = re.compile(
    r"(?P<indent>[ \t]*+)(?:[^`]*+(?=`{3,}+\w))?(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<info>[^`]*)"
)


class Block(NamedTuple):
    language: str
    text: str


def fenced(answer: str) -> list[Block]:
    """Each block without the indentation of its fence. The last may be left open."""
    blocks = []
    lines = iter(answer.split("\n"))
    for line in lines:
        if not (opening := _OPENING.fullmatch(line)):
            continue
        indent, mark = opening["indent"], opening["mark"]
        inside = []
        for text in lines:
            # A fence that is indented further is in a docstring, or is context in a diff.
            if (bare := text.removeprefix(indent)).startswith(mark) and not bare.strip(
                mark + " \t\r"
            ):
                break
            inside.append(bare)
        else:
            inside = _without_stray_fence(inside, mark)
        language = re.split(r"[^\w+#-]", opening["info"].lower(), maxsplit=1)[0]
        blocks.append(Block(language, "\n".join(inside)))
    return blocks


def _without_stray_fence(lines: list[str], mark: str) -> list[str]:
    """A block that seems open may be closed at the end of a line of code."""
    for number in reversed(range(len(lines))):
        line = lines[number].rstrip()
        if line.endswith(mark) and line[:1] not in "+-" and line != f" {mark}":
            return [*lines[:number], line.removesuffix(mark)]
    return lines
