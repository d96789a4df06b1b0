"""Taking tidied LaTeX apart at its commas, signs and brackets."""

import re
from typing import NamedTuple

import regex

from ownbench.scoring.symbolic.notation import AND, OR

_DEPTH = r"(?P<open>\\begin(?![a-z])|\\?[{(\[])|(?P<close>\\end(?![a-z])|\\?[})\]])"
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")
_MATRIX = re.compile(
    r"(?P<factor>[^&]*?)[(\[]? ?\\begin\{(?:[pb]?matrix|array\} ?\{[lcr]+)\}"
    r"(?P<cells>(?:(?!\\begin).)*)\\end\{\w+\} ?[)\]]?"
)
_VARIABLE = r"(?:\p{L}|\\(?!pi|infty)[a-zA-Z]+)(?:_(?:\w|\{[^{}]*\}))?"
_NAME = regex.compile(
    rf"{_VARIABLE}(?:\^\{{-1\}}|')?(?:\([\w,]*\))?|\((?:{_VARIABLE},)+{_VARIABLE}\)"
    r"|[A-Z]{2,3}|m?\\angle[A-Z]{1,3}|\p{L}{4,}|\{\p{L}\}"
)
_PLUS_MINUS = re.compile(r"\\(pm|mp)(?![a-zA-Z])")


class Bracketed(NamedTuple):
    """A tuple, an interval or a vector: `brackets` are its first and last character."""

    brackets: str
    entries: list[str]


def split(text: str, separator: str) -> list[str]:
    """The parts between matches of a pattern that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"(?P<separator>{separator})|{_DEPTH}|\\.", text):
        depth += {"open": 1, "close": -1}.get(found.lastgroup or "", 0)
        if found.lastgroup == "separator" and depth == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def command(*names: str) -> str:
    return f"(?:{'|'.join(map(re.escape, names))})(?![a-zA-Z])"


def _is_one_group(text: str) -> bool:
    """Whether the first bracket is closed only by the last."""
    depth = 0
    for found in re.finditer(_DEPTH, text):
        depth += 1 if found.lastgroup == "open" else -1
        if depth == 0:
            return found.end() == len(text)
    return False


def without_thousands(text: str) -> str:
    return _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)


def is_set(text: str) -> bool:
    return text.startswith("\\{") and text.endswith("\\}") and _is_one_group(text)


def listed(text: str, *, thousands: bool = True) -> list[str]:
    """The entries of a list or a set, with both readings of each ±. A lone value is one entry."""
    *named, last = sides(text)
    if is_set(last) and all(map(is_name, named)):
        text, thousands = last[2:-2], False
    # In (2,100) a comma divides, so only those outside brackets can be a number's.
    comma = r"(?<!\d),|,(?!\d{3}(?!\d))" if thousands and _THOUSANDS.search(text) else ","
    entries = split(text, f"{comma}|;|{command(OR, AND)}")
    return [reading for entry in entries for reading in _signed(entry)]


def _signed(entry: str) -> list[str]:
    if not _PLUS_MINUS.search(entry) or len(split(entry.strip("\\{}"), ",")) > 1:
        return [entry]
    return [
        _PLUS_MINUS.sub(lambda found: signs[found[1] == "mp"], entry)  # noqa: B023
        for signs in ("+-", "-+")
    ]


def bracketed(text: str) -> Bracketed | None:
    if text.startswith(("(", "[")) and text.endswith((")", "]")) and _is_one_group(text):
        inside = text[1:-1]
        entries = split(inside, ",|;")
        # Where commas that divide have a space after them, the others are thousands marks.
        if ", " in inside and len(spaced := split(without_thousands(inside), ",|;")) > 1:
            entries = spaced
        if len(entries) > 1:
            return Bracketed(text[0] + text[-1], entries)
    return None


def matrix(text: str) -> list[list[str]] | None:
    """The rows, with a factor in front multiplied in."""
    found = _MATRIX.fullmatch(text)
    if not found or len(split(found["factor"], r"=|,|(?<=.)[-+]")) > 1:
        return None
    factor = found["factor"].strip().removesuffix(r"\cdot")
    factor = {"-": "-1"}.get(factor, factor)
    rows = [split(row, "&") for row in split(found["cells"], r"\\\\") if row]
    return [[rf"({factor})\cdot ({cell})" if factor else cell for cell in row] for row in rows]


def sides(text: str) -> list[str]:
    """The sides of an equation, or the variable and the set that it is in."""
    exact, *rounded = split(text, command(r"\approx"))
    if rounded:
        # In '√2 ≈ 1.41' the answer is √2; in 'x ≈ 1.41' there is only the rounded one.
        text = f"{exact}={rounded[0]}" if is_name(exact) else exact or rounded[0]
    return split(text, "(?<![<>!])=|" + command(r"\in"))


def is_name(text: str) -> bool:
    """Whether it only names a value, as x, a_1, f(x), (x,y) and AB do."""
    return bool(_NAME.fullmatch(re.sub(r"\\text ?\{([^{}]*)\}", r"\1", text).replace(" ", "")))
