"""Which choice an output picks."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ownbench.core import letters
from ownbench.core.text import fold, fold_spelling, normalise
from ownbench.scoring.markers import ends_in_marker, final_answer, without_run_on
from ownbench.scoring.phrases import phrase_pattern

_LETTER = f"[A-Za-z{''.join(map(fold, letters.ARABIC))}]"
LABELLED = re.compile(
    rf"[\s*_(\[]*({_LETTER})[*_]*(?:[)\]:]|\.(?!\w)|\s+-\s)[\s*_.]*(.*)", re.DOTALL
)
_LONE_LETTER = re.compile(rf"(?<![\w.+#°-])(?<!\w['/])({_LETTER})(?![\w+#-]|[.']\w)")
_NAMED = re.compile(
    r"(?:\b(?:option|choice|letter|pick|choose|select|go with|الخيار|الاختيار|اختار)"
    r"|[(\[*'\"])\s*$",
    re.IGNORECASE,
)
_STILL_A_LETTER = re.compile(r" (?:is|because|since|as|and|or|seems|looks|would be)\b")
_SENTENCE_END = re.compile(r"\s*[.,;!،؛\n]")
# A denial reaches a few words ahead, but not into the next clause.
_DENIED_BEFORE = re.compile(
    r"(?:\bnot|n't|\bnor|\bneither|\brather than|\binstead of|\bunlike|\b[وف]?(?:ليس|ليست))"
    r"(?: (?!(?:but|so|and|sure|only|because|rather|therefore|بل|لكن|ولكن)\b)[\w']+){0,3}"
    r"[\s(*'\"]*$"
    r"|(?:\bnon[- ]|\bغير )$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r"[)*'\"]* (?:is (?:not|wrong|incorrect)|isn't|خطا|خاطئ)", re.IGNORECASE)
# As labels these count only at the end of a clause: 'I have no idea' does not say 'no'.
_EVERYDAY_WORDS = {"no", "none", "لا"}


def letter_position(text: str) -> int | None:
    return letters.POSITIONS.get(normalise(text).strip("()[] *."))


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


def verbatim(text: str, choices: Sequence[str]) -> set[int]:
    """The choice that the text is, or ends on after a marker, to the letter.

    Choices may differ in a diacritic alone, and may hold markers and line breaks of their own.
    """
    text = text.strip()
    for form in (text, text.removesuffix("."), text.removeprefix("- ")):
        if found := {position for position, choice in enumerate(choices) if choice == form}:
            return found
    for strip in ("", "."):
        ended = text.removesuffix(".") if not strip else text.rstrip(".")
        found = {
            position
            for position, choice in enumerate(choices)
            if ended.endswith(bare := choice.rstrip(strip))
            and ends_in_marker(fold_spelling(ended[: len(ended) - len(bare)]))
        }
        if found:
            return found
    return set()


def picked(text: str, choices: Sequence[str], lettered: bool) -> set[int]:
    """The choices that an output commits to. More than one is no answer."""
    size = (len(choices) or len(letters.LATIN)) if lettered else 0
    if found := _bare(text, choices, size):
        return found
    text = without_run_on(text)
    marked = final_answer(text)
    if marked and (
        found := _opening(marked.line, choices, size) or _mentioned(marked.line, choices, size)
    ):
        return found
    lines = [line for line in text.split("\n") if line.strip()] or [""]
    labels = [letter_position(label[1]) for line in lines[:2] if (label := LABELLED.match(line))]
    # The pick may stand before its reasons or after them, but a recital of the options is none.
    first = set() if labels == [0, 1] else _opening(lines[0], choices, size)
    last = _bare(lines[-1], choices, size)
    return first | last or _concluded(lines[-1], choices, size) or _mentioned(text, choices, size)


def _bare(text: str, choices: Sequence[str], size: int) -> set[int]:
    """The pick, if the text is just a letter or a choice."""
    position = letter_position(text) if len(text) < 12 else None
    if position is not None and position < size:
        return {position}
    return by_text(text.strip(), choices)


def _concluded(line: str, choices: Sequence[str], size: int) -> set[int]:
    conclusion = re.match(r"(?:So|Thus|Therefore|Hence|اذن|لذلك)\b", line)
    return _mentioned(line, choices, size) if conclusion else set()


def _opening(line: str, choices: Sequence[str], size: int) -> set[int]:
    """The pick, if the line is one or starts with one: 'B) ...', 'Yes, ...'."""
    if found := _bare(line, choices, size):
        return found
    labelled = LABELLED.match(line)
    if not labelled or (position := letters.POSITIONS[labelled[1].casefold()]) >= size:
        first, *later = (part.strip(" *") for part in _SENTENCE_END.split(line)[:2])
        return set() if later and _mentioned_first(later[0], choices) else by_text(first, choices)
    rest = labelled[2]
    if _DENIED_AFTER.match(line, labelled.end(1)):
        return set()
    # 'A:' and 'ج:' are also how an answer is introduced.
    if re.match(r"\s*[Aج]:", line) and (found := _mentioned(rest, choices, size)):
        return {position} if position in found else found
    if re.match(
        rf"(?:(?:or|and|او)\s|[و,/] ?\W?{_LETTER}\b)|.*\s\(?{_LETTER}\) .*\s\(?{_LETTER}\) ", rest
    ):
        return {position} | _lone_letters(rest.lstrip("و/"), size)
    # 'B) Paris', where Paris is C, contradicts itself.
    named = by_text(rest, choices) or by_text(_SENTENCE_END.split(rest)[0].strip(" *"), choices)
    return {position} if position in named else {position} | named


def _mentioned_first(clause: str, choices: Sequence[str]) -> bool:
    """Whether a clause goes on with a list of labels: 'billing, delivery or returns'."""
    return bool(by_text(re.split(r" (?:or|and|او) ", clause.removeprefix("or "))[0], choices))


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
        and not (folded[start:end] in _EVERYDAY_WORDS and re.match(r" (?!or |او )\w", folded[end:]))
    }
    by_letter = _lone_letters(text, size)
    # The C of 'vitamin C' belongs to the choice's text.
    inside = {letter for position in in_words for letter in _lone_letters(choices[position], size)}
    by_letter -= inside
    if _lone_letters(text, size, named_only=True) or not in_words or by_letter <= in_words:
        return by_letter or in_words
    # A stray letter beside another choice's text settles nothing.
    return by_letter | in_words


def _lone_letters(text: str, size: int, *, named_only: bool = False) -> set[int]:
    found = set()
    for lone in _LONE_LETTER.finditer(text):
        letter, after = lone[1], text[lone.end() : lone.end() + 12]
        named = _NAMED.search(text[max(0, lone.start() - 12) : lone.start()])
        if letter.isascii():
            # 'a', 'A' and 'I' are English words too.
            goes_on = re.match(r" [^\W\d]", after) and not _STILL_A_LETTER.match(after)
            word = letter.islower() or (letter in "AI" and bool(goes_on))
        else:
            # Before a word, an Arabic letter is a preposition, 'and', or a title such as 'د.'.
            word = bool(re.match(r"\.? (?!او |لان)[^\W\d]", after))
        if (named or not (word or named_only)) and not _denied(text, *lone.span()):
            found.add(letters.POSITIONS[letter.casefold()])
    return {position for position in found if position < size}


def _denied(text: str, start: int, end: int) -> bool:
    return bool(
        _DENIED_BEFORE.search(text[max(0, start - 40) : start]) or _DENIED_AFTER.match(text, end)
    )
