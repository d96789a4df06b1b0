"""The `final` scorer."""

import re
from typing import ClassVar

from ownbench.core.text import fold_spelling, normalise, shorten
from ownbench.core.types import Item, Judgment
from ownbench.scoring.base import BuiltIn, expected, verdict
from ownbench.scoring.markers import stated_answer

_LETTER = re.compile(r"\(([a-z])\)")
# 'B', '(B) text' or 'B. text', but not '(B) or (C)'.
_PICK = re.compile(r"(?:option )?\(?([a-z])(?:[).:](?!.*\([a-z]\)).*)?")
_WRAPPED = re.compile(r"\\text\{(.*)\}|\$(.*)\$|`+(.*?)`+")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
_VERDICTS = {"yes", "no", "true", "false", "valid", "invalid", "نعم", "لا"}


class Final(BuiltIn):
    """What follows the last 'The answer is', or else the whole answer, is a reference."""

    name: ClassVar[str] = "final"

    def judge(self, item: Item, answer: str) -> Judgment:
        given = normalise(stated_answer(fold_spelling(answer)).replace("**", ""))
        if wrapped := _WRAPPED.fullmatch(given):
            given = normalise("".join(filter(None, wrapped.groups())))
        right = any(_says(given, normalise(reference)) for reference in item.references)
        return verdict(right, shorten(given, 200), expected(item.references))


def _says(given: str, wanted: str) -> bool:
    if given == wanted:
        return True
    if letter := _LETTER.fullmatch(wanted):
        return bool((pick := _PICK.fullmatch(given)) and pick[1] == letter[1])
    if wanted in _VERDICTS:
        first, *rest = re.split(r"\s*[,.;،]\s*", given)
        return first == wanted and not _VERDICTS.intersection(rest)
    if _NUMBER.fullmatch(wanted):
        # '8 apples' and '1,200', but not '8 or 9'.
        number = re.fullmatch(rf"({_NUMBER.pattern})(?: [^\W\d]+){{0,2}}", given)
        return bool(number and re.sub(r",(?=\d{3}\b)", "", number[1]) == wanted)
    if not any(map(str.isalnum, wanted)):
        return given.replace(" ", "") == wanted.replace(" ", "")
    return given.replace(", ", " ") == wanted
