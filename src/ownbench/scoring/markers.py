"""Where an output says that its final answer is."""

import re
from typing import NamedTuple

# On text whose Arabic spelling is folded. A word alone ("the answer depends") marks nothing,
# and "this answer is" only remarks on one.
_MARKER = re.compile(
    r"""
    (?<!\#)\#\#\#\#(?!\#)(?![ \t]*(?:\d+[.)]\ |[*_]*[^\W\d]{2}))
    | \\boxed\s*\{
    | <answer>
    | (?<!this\ )(?<!this\ final\ )
      \b(?:final[\s_])?answer\b["*_ \t]*(?:(?:is|would\ be|will\ be)\b[*_ \t]*:?|[:=]|(?=\r?\n))
    | \b(?:correct|right|best)\s+(?:option|choice)[*_ \t]*(?:is\b[*_ \t]*:?|:)
    | \b(?:no|wait),?\ actually,?\ it(?:'s|\ is)
    | (?<!هذ[ها]\ )(?:(?:الجواب|الاجاب[ةه])(?:\s+(?:النهائي|الصحيح)[ةه]?)?|الناتج\ النهائي)
      [*_ \t]*(?:(?:هو|هي)\b\s*:?|[:=])
    | (?:الجواب|الاجاب[ةه]|الناتج)\ (?:النهائي|الصحيح)[ةه]?[*_ \t]*(?=\r?\n)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SHORT_MARKER = re.compile(r"^A:", re.MULTILINE)
_NOT_ITS_OWN = re.compile(
    r"\b(?:wrong|incorrect|sample|example|previous|tempting|other|another|common)[ \t]+\Z",
    re.IGNORECASE,
)
_NEW_QUESTION = re.compile(r"^[*# ]*(?:Question|Q|Problem|السؤال)[ \d*]*:", re.MULTILINE)
_JSON_VALUE = re.compile(r'\s*(?:"([^"\\]*)"|([\w.-]+))\s*[,}]')
_LIST_ENTRY = re.compile(r"[\s*(-]*(?:(?:Step )?\d+|\w)[*]*[.):][*]* +\S")


class Marked(NamedTuple):
    """`line` is the first line after the marker, or a box's content; `rest` is all after it."""

    line: str
    rest: str
    boxed: bool


def _markers(text: str, short_marker: bool) -> list[re.Match[str]]:
    found = [
        marker
        for marker in _MARKER.finditer(text)
        if not _NOT_ITS_OWN.search(text[max(0, marker.start() - 12) : marker.start()])
    ]
    found += _SHORT_MARKER.finditer(text) if short_marker else []
    return sorted(found, key=lambda marker: marker.start())


def without_run_on(text: str, *, short_marker: bool = False) -> str:
    """A base model answers, then invents a next question and answers that too."""
    question = _NEW_QUESTION.search(text)
    if question and _markers(text[: question.start()], short_marker):
        return text[: question.start()]
    return text


def final_answer(text: str, *, short_marker: bool = False) -> Marked | None:
    """What follows the last marker. The last, since an output may recite an example first.

    `short_marker` also accepts a line that starts with 'A:', which among choices is a letter.
    """
    found = _markers(text, short_marker)
    if not found:
        return None
    rest = text[found[-1].end() :]
    if found[-1][0].endswith("{"):
        return Marked(_braced(rest).strip(), rest, boxed=True)
    rest = rest.split("</answer>")[0]
    lines = [line.strip() for line in rest.split("\n") if any(map(str.isalnum, line))]
    # 'Let us find the answer:' above a list of steps or options announces no answer.
    if not lines or sum(bool(_LIST_ENTRY.match(line)) for line in lines[:2]) == 2:
        return None
    return Marked(lines[0], rest, boxed=False)


def ends_in_marker(text: str) -> bool:
    found = _markers(text[-80:], short_marker=False)
    return bool(found) and not text[-80:][found[-1].end() :].strip()


def answer_line(text: str) -> str:
    """The line after the last marker, even one of signs alone. With no marker, all of the text."""
    text = without_run_on(text)
    if not (found := _markers(text, short_marker=False)):
        return _NEW_QUESTION.split(text)[0].strip() or text
    rest = text[found[-1].end() :]
    if found[-1][0].endswith("{"):
        return _braced(rest).strip()
    if '"' in found[-1][0] and (value := _JSON_VALUE.match(rest)):
        return value[1] or value[2] or ""
    lines = (line.strip() for line in rest.split("</answer>")[0].split("\n"))
    return next((line for line in lines if line.strip("*_:` ")), "")


def _braced(rest: str) -> str:
    depth = 1
    for brace in re.finditer("[{}]", rest):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return rest[: brace.start()]
    return rest
