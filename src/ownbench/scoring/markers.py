"""Where an output says that its final answer is."""

import re

# On text whose Arabic spelling is folded. A word alone ("the answer depends") marks nothing.
_MARKER = re.compile(
    r"""
    (?:^|(?<=[^\#]))\#\#\#\#(?!\#)(?![ \t]*(?:\d+[.)]\ |[*_]*[^\W\d]{2}))
    | \\boxed\s*\{
    | <answer>
    | \b(?:final\s+)?answer\b[*_ \t]*(?:(?:is|would\ be|will\ be)\b[*_ \t]*:?|[:=]|(?=\n))
    | \b(?:correct|right|best)\s+(?:option|choice)[*_ \t]*(?:is\b[*_ \t]*:?|:)
    | (?:الجواب|الاجابة|الاجابه|الناتج)(?:\s+(?:النهائي|الصحيح)[ةه]?)?
      [*_ \t]*(?:(?:هو|هي)\b\s*:?|[:=])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SHORT_MARKER = re.compile(r"^A:", re.MULTILINE)
_WRONG_ANSWER = re.compile(r"\b(?:wrong|incorrect|sample|example|previous)\s+$", re.IGNORECASE)


def final_answer(text: str, *, short_marker: bool = False) -> str | None:
    """The line after the last marker. The last, since an output may recite an example first.

    `short_marker` also accepts a line that starts with 'A:', which among choices is a letter.
    """
    found = [
        marker
        for marker in _MARKER.finditer(text)
        if not _WRONG_ANSWER.search(text[max(0, marker.start() - 12) : marker.start()])
    ]
    found += _SHORT_MARKER.finditer(text) if short_marker else []
    if not found:
        return None
    last = max(found, key=lambda marker: marker.start())
    rest = text[last.end() :]
    if last[0].endswith("{"):
        return _braced(rest)
    lines = rest.split("</answer>")[0].split("\n")
    return next((line.strip() for line in lines if any(map(str.isalnum, line))), None)


def _braced(rest: str) -> str:
    depth = 1
    for brace in re.finditer("[{}]", rest):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return rest[: brace.start()]
    return rest
