"""Which choice an output picks."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ownbench.core import letters
from ownbench.core.text import fold, normalise
from ownbench.scoring.markers import final_answer
from ownbench.scoring.phrases import phrase_pattern

_POSITION = {
    fold(letter): position
    for alphabet in (letters.LATIN, letters.ARABIC)
    for position, letter in enumerate(alphabet)
}
_LETTER = f"[A-Za-z{''.join(map(fold, letters.ARABIC))}]"
LABELLED = re.compile(
    rf"[\s*_(\[]*({_LETTER})[*_]*(?:[)\]:]|\.(?!\w)|\s+-\s)[\s*_.]*(.*)", re.DOTALL
)
_LONE_LETTER = re.compile(rf"(?<![\w'./+#-])({_LETTER})(?![\w'+#-]|\.\w)")
_NAMED = re.compile(r"(?:option|choice|letter|الخيار|الاختيار|[(\[*])\s*$", re.IGNORECASE)
_STILL_A_LETTER = re.compile(r" (?:is|because|since|as|and|or|seems|looks|would be)\b")
_DENIED_BEFORE = re.compile(
    r"(?:\bnot|n't|\bnor|\bneither|\brather than|\binstead of|\b[وف]?(?:ليس|ليست))"
    r"(?: (?:an?|the|about|be|option|choice|الخيار))*[\s(*'\"]*$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r"[)*'\"]* (?:is (?:not|wrong|incorrect)|isn't|خطا|خاطئ)", re.IGNORECASE)


def letter_position(text: str) -> int | None:
    return _POSITION.get(normalise(text).strip("()[] *."))


def _spaced(text: str) -> str:
    return text.replace("_", " ")


@lru_cache(maxsize=8192)
def choice_key(text: str) -> str:
    return _spaced(normalise(text))


def by_text(text: str, choices: Sequence[str]) -> set[int]:
    """Choices may differ only in case or diacritics, so a match to the letter comes first."""
    exact = {position for position, choice in enumerate(choices) if choice == text}
    key = _spaced(normalise(text))
    return exact or {
        position for position, choice in enumerate(choices) if choice_key(choice) == key
    }


def picked(text: str, choices: Sequence[str], lettered: bool) -> set[int]:
    """The choices that an output commits to. More than one is no answer."""
    size = (len(choices) or len(letters.LATIN)) if lettered else 0
    lines = [line for line in text.split("\n") if line.strip()]
    marked = final_answer(text)
    if found := _stated(text, choices, size, whole_only=True):
        return found
    if marked and (found := _stated(marked, choices, size) or _mentioned(marked, choices, size)):
        return found
    # An output may give its pick on a line of its own, before or after its reasons.
    labelled = sum(bool(LABELLED.match(line)) for line in lines)
    if lines and (found := _stated(lines[-1], choices, size, whole_only=True)) and labelled < 2:
        return found | _stated(lines[0], choices, size, whole_only=True)
    if lines and labelled < 2 and (found := _stated(lines[0], choices, size)):
        return found
    return _mentioned(text, choices, size)


def _stated(text: str, choices: Sequence[str], size: int, *, whole_only: bool = False) -> set[int]:
    """The pick, if the text is just a letter or a choice, or starts as 'B) ...' does."""
    bare = letter_position(text) if len(text) < 12 else None
    if bare is not None and bare < size:
        return {bare}
    if found := by_text(text.strip(), choices):
        return found
    labelled = None if whole_only else LABELLED.match(text)
    if not labelled or (position := _POSITION[labelled[1].casefold()]) >= size:
        return set()
    if _DENIED_AFTER.match(text, labelled.end(1)):
        return set()
    if re.match(r"(?:or|and|او|و|,|/)\s", labelled[2]):
        return {position} | _lone_letters(labelled[2], size)
    # 'B) Paris', where Paris is C, contradicts itself.
    named = by_text(labelled[2], choices)
    return {position} if position in named else {position} | named


def _mentioned(text: str, choices: Sequence[str], size: int) -> set[int]:
    folded = _spaced(fold(text))
    spans = [
        (found.span(), position)
        for position, choice in enumerate(choices)
        if choice_key(choice) in folded or choice_key(choice).startswith("ال")
        for found in phrase_pattern(choice_key(choice)).finditer(folded)
    ][:500]
    in_words = {
        position
        for (start, end), position in spans
        # 'card' inside 'card arrival' is no mention of its own.
        if not any(s <= start and end <= e and e - s > end - start for (s, e), _ in spans)
        and not _denied(folded, start, end)
    }
    by_letter = _lone_letters(text, size)
    # The C of 'vitamin C' belongs to the choice's text.
    inside = {letter for position in in_words for letter in _lone_letters(choices[position], size)}
    return (by_letter - inside) or in_words


def _lone_letters(text: str, size: int) -> set[int]:
    found = set()
    for lone in _LONE_LETTER.finditer(text):
        letter, after = lone[1], text[lone.end() : lone.end() + 12]
        named = _NAMED.search(text[max(0, lone.start() - 12) : lone.start()])
        # 'a', 'A' and 'I' are English words too, and 'و' is Arabic's 'and'.
        word = letter in "AIو" and re.match(r" [^\W\d]", after) and not _STILL_A_LETTER.match(after)
        if (named or not (word or letter.islower())) and not _denied(text, *lone.span()):
            found.add(_POSITION[letter.casefold()])
    return {position for position in found if position < size}


def _denied(text: str, start: int, end: int) -> bool:
    return bool(
        _DENIED_BEFORE.search(text[max(0, start - 40) : start]) or _DENIED_AFTER.match(text, end)
    )
