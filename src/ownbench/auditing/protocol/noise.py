"""Harmless noise in a request. Whatever could bear on the right answer is left as it is."""

import random
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ownbench.core.fingerprint import fingerprint
from ownbench.core.text import fold, words
from ownbench.core.types import Item, Message

# Code, formulas, quotations, and lines that list a choice, are indented or look like code.
_KEPT = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$|\\\[.*?\\\]|\\\(.*?\\\)"
    r"|\"[^\"]*\"|“[^“”]*”|«[^«»]*»|‘[^‘’]*’|(?<!\w)'[^\n]{0,200}?'(?!\w)"
    r"|(?:^|(?<=\s))(?:\([^\W_]\)|[^\W_]\)|[A-Eأبجد][.:])\s[^\n]*",
    re.DOTALL,
)
_KEPT_LINE = re.compile(
    r"^(?:[ \t]|[-*•|#]|\w[.):] |(?:def|class|import|from|return|SELECT|FROM|WHERE) )[^\n]*"
    r"|^(?=[^\n]*(?:[{}=<>\\|\t]|\w[(\[]|;$))[^\n]*",
    re.MULTILINE,
)
# A whole token of letters, with at most punctuation after it: no address, id or hyphenated name.
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[.,;:!?،؛؟]?(?:\s|\Z))")
_ARABIC = re.compile("[\u0621-\u064a]+")
_LATIN = re.compile("[A-Za-zÀ-ÖØ-öø-ÿĀ-ſ]+")
_MEANINGFUL = frozenset(
    words(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy "
        "eighty ninety hundred hundreds thousand thousands million millions billion billions "
        "trillion dozen dozens half twice double triple thrice quarter quarters first second third "
        "thirds fourth fifth fifths sixth seventh eighth ninth tenth percent plus minus times "
        "no not never none neither nor cannot without except least most true false"
    )
)
_ARABIC_MEANINGFUL = re.compile(
    r"[وفبلك]{0,2}(?:ال)?(?:صفر|واحد|احد|اثن|ثلاث|اربع|خمس|ست|سبع|ثمان|تسع|عشر|مائ|مئ|الف|الاف|"
    r"مليون|ملايين|مليار|نصف|ثلث|ربع|ضعف|اول|ثاني|ثالث|رابع|خامس|سادس|سابع|ثامن|تاسع|عاشر|ليس|"
    r"غير|بدون|مرتين|مرتان)\w{0,4}"
)
_RATES = {"typos": 0.15, "case": 0.3, "spacing": 0.25, "arabic": 0.7}
_BARE_ALEF = str.maketrans("أإآ", "ااا")


def _typo(word: str, draw: random.Random) -> str:
    """Swapping the letters of an Arabic root makes another word, so there one is doubled."""
    if len(word) < 5 or not (
        _ARABIC.fullmatch(word) or (_LATIN.fullmatch(word) and word.islower())
    ):
        return word
    at = draw.randrange(1, len(word) - 2)
    if len(word) < 7 or _ARABIC.fullmatch(word) or word[at] == word[at + 1]:
        return word[: at + 1] + word[at:]
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _case(word: str, _: random.Random) -> str:
    """Short words are left, since us and US, or mm and MM, differ. So are names."""
    upper = word.upper()
    return upper if len(word) > 3 and word.islower() and upper.lower() == word else word


def _spacing(word: str, _: random.Random) -> str:
    return f" {word}"


def _arabic(word: str, _: random.Random) -> str:
    """As people type in haste. Short words are left, since على and علي differ."""
    if len(word) < 4 or not _ARABIC.fullmatch(word):
        return word
    plain = word.translate(_BARE_ALEF)
    return plain[:-1] + {"ة": "ه", "ى": "ي"}.get(plain[-1], plain[-1])


KINDS: dict[str, Callable[[str, random.Random], str]] = {
    "typos": _typo,
    "case": _case,
    "spacing": _spacing,
    "arabic": _arabic,
}


def noisy_text(text: str, kind: str, keep: frozenset[str], draw: random.Random) -> str:
    """At least one word changes, if any may. `keep` holds folded words."""
    guarded = bytearray(len(text))
    for found in (*_KEPT.finditer(text), *_KEPT_LINE.finditer(text)):
        guarded[found.start() : found.end()] = b"\1" * len(found[0])
    changes = {}
    for found in _WORD.finditer(text):
        start, word = found.start(), found[0]
        if guarded[start] or _matters(fold(word), keep):
            continue
        if kind == "spacing" and text[start - 1 : start] != " ":
            continue
        if (changed := KINDS[kind](word, draw)) != word:
            changes[start] = changed
    if not changes:
        return text
    chosen = {at for at in changes if draw.random() < _RATES[kind]} or {draw.choice([*changes])}
    return _WORD.sub(lambda f: changes[f.start()] if f.start() in chosen else f[0], text)


def _matters(word: str, keep: frozenset[str]) -> bool:
    if word in keep or word in _MEANINGFUL or _ARABIC_MEANINGFUL.fullmatch(word):
        return True
    # An answer's word may stand in the request with an article or a conjunction.
    return not word.isascii() and any(word[cut:] in keep for cut in (1, 2, 3))


def noisy(item: Item, kind: str, seed: int, labels: Iterable[str] = ()) -> Item:
    """Only the turn to be answered changes."""
    if not item.messages:
        return item
    answers = (*item.references, *item.earlier_references, *item.choices, *labels)
    keep = frozenset(word for text in answers for word in words(text))
    draw = random.Random(fingerprint([seed, kind, item.input]))
    last = Message(item.messages[-1].role, noisy_text(item.input, kind, keep, draw))
    original = item.original or item.messages
    return replace(item, messages=(*item.messages[:-1], last), original=original)
