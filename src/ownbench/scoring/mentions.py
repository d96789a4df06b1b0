"""Where a text names a choice, by its letter or its words, and does not deny it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ownbench.core import letters
from ownbench.core.text import fold
from ownbench.scoring.phrases import label_pattern
from ownbench.scoring.sameness import comparable

LETTER = f"[A-Za-z{''.join(map(fold, letters.ARABIC))}]"
YES_AND_NO = (("yes", "no"), ("true", "false"), ("نعم", "لا"))
_LONE_LETTER = re.compile(
    rf"(?:(?<![\w.+#°-])(?<!\w['/])|(?<=[\u3040-\u9fff]))({LETTER})"
    r"(?:(?![\w+#-]|[.']\w)|(?=[\u3040-\ud7af]))"
)
_NAMED = re.compile(
    r"(?:\b(?:options?|choices?|letter|pick|choose|select|go with|الخيار|الاختيار|اختار)\s*"
    r"|(?<![\w)])[(\[*'\"])\Z",
    re.IGNORECASE,
)
_STILL_A_LETTER = re.compile(r" (?:is|are|because|since|as|and|or|seems|looks|would be|ist|est)\b")
# A denial reaches a few words ahead, but not into the next clause.
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|cannot|never|nor|neither|(?<!none other )(?<!nothing other )than|instead of"
    r"|unlike|whether|unrelated to|rules? out|unlikely|(?<!no )doubt|except|anything but|no longer"
    r"|eliminate|nothing to do with|nicht|kein\w*|pas|مش|مو|بدلا (?:من|عن)|[وف]?(?:ليس|ليست|لم|لن)"
    r"|[وف]?لا(?= [يتنا]| علاق))|n't)"
    r"(?P<between>(?: (?!(?:but|so|and|sure|only|just|because|rather|therefore|doubt|بل|و?انما"
    r"|[وف]?لكن\w*|sondern|mais|until|الا|سوي)\b)[\w']+){0,4})[\s(*'\"`]*\Z"
    r"|(?:\bnon[- ]|\bغير |\b(?:no|without)(?: (?:\w+ )?(?:sign|evidence|indication|trace)s? of)? "
    r"|\b(?:hardly|far from|part(?:ial)?ly) (?:an? )?|\bولا |(?:\[ \]|[✗❌]) ?)[(*'\"`]*\Z",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"(?<=\w\w)\**+(?::| -)[* ]++(?:no|false)(?! ?\w)"
    r"|[)*'\"`]*+(?:\? no\b|(?:[:?]? | - |\. (?=\w+\W*$))"
    r"(?:(?:is|are|would be) (?:also |clearly )?(?:not(?! only| just)|wrong"
    r"|incorrect|ruled out)|(?:is|are|seems) unlikely|(?:is|are|does|would)n't|would not"
    r"|does not (?:fit|apply|match)|(?:can be )?ruled out"
    r"|incorrect|ist falsch|est fau(?:x|sse)|es incorrect[ao]|خطا|خاطئ|غير صحيح|[✗❌]))",
    re.IGNORECASE,
)
# As labels these count only at the end of a clause or set off: 'no idea' does not say 'no'.
_EVERYDAY_WORDS = {"no", "none", "other", "others", "لا", "اخري", "غير ذلك"}
_GOES_ON = re.compile(
    r" (?!(?:or|and|because|since|as|category|label|class|queue|here|it|he|she|they|that|this|the"
    r"|او|لان\w*)\b)\w",
    re.IGNORECASE,
)
_DETERMINER = re.compile(r"\b(?:each|any|some|among|مرة|جهة|ناحية) \Z", re.IGNORECASE)
_SCALE = re.compile(
    r"(?<=\d) ?(?:/|out of|of|من(?: اصل)?) ?(?:5|7|10|100)\b|\b[01] ?(?:-|to|الي) ?(?:[3-7]|10)\b",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"(?<![\w.,])\d{4,15}(?!\d)")


class Mention(NamedTuple):
    start: int
    end: int
    position: int
    as_option: bool = False
    """Whether it is a letter that is called an option, or set off as one."""


@lru_cache(maxsize=8192)
def choice_key(text: str) -> str:
    return comparable(text).replace("_", " ")


def denied(text: str, start: int, end: int, reach: int = 4) -> bool:
    """Whether the words around this stretch say that it is not the answer.

    `reach` is the most words that may stand between it and a 'not'.
    """
    before = _DENIED_BEFORE.search(text, max(0, start - 60), start)
    near = before and len((before["between"] or "").split()) <= reach
    return bool(near or _DENIED_AFTER.match(text, end))


def without_scale(text: str) -> str:
    """Blank out the 'out of 5' and the '1 to 5' around a rating."""
    return _SCALE.sub(lambda found: " " * len(found[0]), text)


def mentions(text: str, choices: Sequence[str], size: int) -> list[Mention]:
    """Return them in order. `text` is folded in spelling; `size` counts the letters in use."""
    spans = _in_words(text, choices)
    in_words = [each for span in spans if (each := _asserted(text, span, choices))]
    starts = [span.start for span in spans]

    def inside_a_choice(letter: Mention) -> bool:
        """The C of 'vitamin C' is no letter of its own."""
        at = bisect_right(starts, letter.start) - 1
        return at >= 0 and letter.end <= spans[at].end and spans[at].end - spans[at].start > 1

    def denied_with_its_text(letter: Mention) -> bool:
        """As B is in 'B) wool: incorrect'."""
        if (at := bisect_right(starts, letter.start)) == len(spans):
            return False
        own = spans[at].position == letter.position and spans[at].start - letter.end < 5
        return own and denied(text, letter.start, spans[at].end)

    by_letter = [
        letter
        for letter in _lone_letters(text, size)
        if not inside_a_choice(letter) and not denied_with_its_text(letter)
    ]
    # A letter that is called one outweighs words, but a stray one beside them settles nothing.
    if any(letter.as_option for letter in by_letter):
        own = {letter.position for letter in by_letter}
        in_words = [each for each in in_words if each.position in own]
    return sorted(in_words + by_letter)


@lru_cache(maxsize=8192)
def _forms(choice: str) -> list[tuple[str, str]]:
    """Each spelling of a choice, with a piece that any text which holds it must have."""
    key = choice_key(choice)
    forms = dict.fromkeys([key, _GROUPED.sub(lambda number: f"{int(number[0]):,}", key)])
    pieces = (max(re.split(r"[ -]", form), key=len).removeprefix("ال") for form in forms)
    return [(form, piece.rstrip("ةه")) for form, piece in zip(forms, pieces, strict=True) if form]


def _in_words(text: str, choices: Sequence[str]) -> list[Mention]:
    if choices and all(choice.isdecimal() and len(choice) < 3 for choice in choices):
        text = without_scale(text) if max(map(int, choices)) <= 10 else text
    lowered = text.casefold()
    found = [
        Mention(*match.span(), position)
        for position, choice in enumerate(choices)
        for form, piece in _forms(choice)
        if piece in lowered
        for match in label_pattern(form).finditer(text)
    ]
    # 'card' inside 'card arrival' is no mention of its own.
    kept: list[Mention] = []
    for each in sorted(found, key=lambda mention: (mention.start, -mention.end)):
        if not kept or each.end > kept[-1].end or each[:2] == kept[-1][:2]:
            kept.append(each)
    return kept


def _asserted(text: str, span: Mention, choices: Sequence[str]) -> Mention | None:
    key = choice_key(choices[span.position])
    if key in _EVERYDAY_WORDS and (
        _GOES_ON.match(text, span.end)
        or _DETERMINER.search(text, max(0, span.start - 8), span.start)
    ):
        return None
    if not denied(text, span.start, span.end):
        return span
    # "It isn't spam" picks the label 'not spam'.
    opposites = {f"{word}{key}" for word in ("not ", "not-", "non ", "non-", "no ", "غير ", "ليس ")}
    if key == "true" and len(choices) == 2 and text.endswith(("not ", "n't "), 0, span.start):
        opposites.add("false")
    position = next((n for n, each in enumerate(choices) if choice_key(each) in opposites), None)
    return None if position is None else span._replace(position=position)


def _lone_letters(text: str, size: int) -> Iterator[Mention]:
    """Each letter that is no word."""
    for lone in _LONE_LETTER.finditer(text) if size else ():
        letter, after = lone[1], text[lone.end() : lone.end() + 12]
        if (position := letters.POSITIONS[letter.casefold()]) >= size:
            continue
        named = bool(_NAMED.search(text, max(0, lone.start() - 12), lone.start()))
        if letter.isascii():
            # 'a', 'A' and 'I' are English words too.
            goes_on = bool(re.match(r" [^\W\d]", after) and not _STILL_A_LETTER.match(after))
            word = letter.islower() or (letter in "AI" and goes_on)
            # A quotation may open with one of them.
            called = text[lone.start() - 1 : lone.start()] == " " and letter != "a"
            named = named and (called or not (letter in "aAI" and goes_on))
        else:
            # Before a word, an Arabic letter is a preposition, 'and', or a title such as 'د.'.
            word = bool(re.match(r"\.? (?!او |لان|هو |هي |و\W)[^\W\d]", after))
        if (named or not word) and not denied(text, *lone.span()):
            yield Mention(*lone.span(), position, as_option=named)
