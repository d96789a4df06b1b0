"""Which of an output's numbers is its answer."""

import re
from fractions import Fraction
from itertools import pairwise

from ownbench.core.text import shorten
from ownbench.scoring.markers import Marked, final_answer, without_run_on
from ownbench.scoring.numerals import Numeral, numerals

_LEAD = re.compile(
    r"(?:[\s*_\"'$€£¥₹~≈(\[\\+]|[A-Z]{3}\b|[a-z] ?=|about|approximately|roughly|exactly|حوالي)*"
)
_STEP = re.compile(r"\d+[.)] +[^\W\d]")
_CLAUSE_END = re.compile(r"[.,;،] | \(|\b(?:since|because|as|لان)\b")
_EITHER = re.compile(r"[^\d\n.,]{0,12}?,?\s(?:or|او)\s(?:maybe |perhaps |possibly )?\W{0,3}|-")
# Directly after a marker these join two values too: '3, 5', '3 to 5', '2 hours 30 minutes'.
_JOINED = re.compile(r", ?| (?:and|to|و|الي) ?\$?| (?:hours?|minutes?|feet|ft|years?) (?:and )?")
_SYMBOLIC = re.compile(r"\\(?:sqrt|pi|[dt]?frac|log|ln|sin|cos|tan)|[√π]")
_NEGATION = re.compile(r"(?:\bnot|n't|\bليس|\binstead of|\brather than)\W{1,4}$", re.IGNORECASE)
_CONFIDENCE = re.compile(r" ?(?:sure|certain|confident)\b")
_ASIDE = re.compile(r"(?<=\S) \([^()\n]*\)(?=[\s.*]*$)")
_BOLD = re.compile(r"\*\*([$€£]?-?\d[^*\n]*)\*\*")


def final_number(text: str, point: str) -> Numeral | str:
    """The answer in cleaned text, or the reason why there is none."""
    text = without_run_on(text, short_marker=True)
    marked = final_answer(text, short_marker=True)
    if marked is None:
        return _concluding(text, point) or "the answer holds no number"
    if found := _stated(marked, point):
        return found
    if not marked.boxed and (found := _concluding(marked.rest, point)):
        return found
    if marked.boxed or len(marked.rest.split()) <= 3:
        return f"the final answer '{shorten(marked.line)}' is no number"
    return _concluding(text, point) or "the answer holds no number"


def _asserted(text: str, point: str) -> list[Numeral]:
    """The numbers, without those that are denied or that only say how sure the model is."""
    return [
        numeral
        for numeral in numerals(text, point)
        if not _NEGATION.search(text[max(0, numeral.start - 16) : numeral.start])
        and not (numeral.percent and _CONFIDENCE.match(text, numeral.end))
    ]


def _stated(marked: Marked, point: str) -> Numeral | str | None:
    """The number that directly follows the marker; if it starts a sum, the sum's result."""
    line = re.sub(r"^- (?=\d)", "-", marked.line) if marked.boxed else marked.line
    found = _asserted(line, point)
    if not found or not (marked.boxed or _LEAD.fullmatch(line[: found[0].start])):
        return None
    on_next_line = marked.rest.lstrip(" *").startswith("\n")
    if on_next_line and _STEP.match(line) and marked.rest.strip(" *\n") != line:
        return None
    clause_end = _CLAUSE_END.search(line, found[0].end)
    end = clause_end.start() if clause_end and not marked.boxed else len(line)
    start = max(line.rfind("=", 0, end), line.rfind("≈", 0, end)) + 1
    index = next((i for i, numeral in enumerate(found) if start <= numeral.start < end), 0)
    if _SYMBOLIC.search(line, start, end):
        return f"the final answer '{shorten(line)}' is not a plain number"
    return _unless_hedged(line, found, index, strict=True)


def _concluding(text: str, point: str) -> Numeral | str | None:
    """On the last line that has a number: the one in bold, or else the last."""
    for line in reversed(text.split("\n")):
        if not (found := _asserted(line, point)):
            continue
        bold = _BOLD.findall(line)
        if len(bold) == 1 and len(emphasised := _asserted(bold[0], point)) == 1:
            return emphasised[0]
        found = _asserted(_ASIDE.sub("", line), point) or found
        last = found[-1]
        if _SYMBOLIC.search(line, max(0, last.start - 6), last.end + 6):
            return f"'{shorten(line[max(0, last.start - 8) :])}' is not a plain number"
        between = re.search(r"\b(?:between|بين)\b", line[: last.start][-40:])
        return _unless_hedged(line, found, len(found) - 1, strict=bool(between))
    return None


def _unless_hedged(text: str, found: list[Numeral], index: int, *, strict: bool) -> Numeral | str:
    """'3 or 4' commits to neither; '1/2 or 0.5' is one answer."""
    near = found[max(0, index - 1) : index + 2]
    for first, second in pairwise(near):
        between = text[first.end : second.start]
        same = _as_share(first) == _as_share(second) or first.value == second.value
        if not same and (_EITHER.fullmatch(between) or (strict and _JOINED.fullmatch(between))):
            return f"the answer gives both {shorten(first.text)} and {shorten(second.text)}"
    return found[index]


def _as_share(numeral: Numeral) -> Fraction | str:
    value = numeral.value
    return value / 100 if numeral.percent and isinstance(value, Fraction) else value
