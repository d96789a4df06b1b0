"""The language and script of a request, and whether it switches between languages.

Script and function words settle most requests. A statistical model is asked about the rest.
"""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import regex

from ownbench.curation.language_model import UNKNOWN, ask_model
from ownbench.curation.language_tables import (
    BRANDS,
    ENGLISH,
    ENGLISH_TOO,
    FRENCH_TOO,
    FUNCTION_WORDS,
    NOT_ENGLISH,
    OWNER,
    PERSIAN,
    SCRIPTS,
    UNSPACED,
)


class Detected(NamedTuple):
    language: str
    script: str
    code_switched: str


_MOST_CHARACTERS = 1_000
_NOTHING = Detected(UNKNOWN, "none", "no")
_PLAIN_ENGLISH = Detected("English", "Latin", "no")

_FRENCH_SHAPE = re.compile(r"^(?:[cdjn]|qu)'[aeiouéh]|[éèêç]|..(?:tions?|ement|eurs?|iques?|aux)$")

# 2, 3, 5, 7 and 9 stand for Arabic letters that the Latin alphabet lacks.
_ARABIZI_SHAPE = re.compile(r"(?=.{3})[a-z']*(?:[23579][a-z']+){1,3}|[a-z']*[aeiou][379]")
_NOT_ARABIZI = re.compile(
    r"\d(?:st|nd|rd|th|[ap]m|[kmgt]b|[kmc][gm]|fa|ds?|g|k|x|s|hrs?|ft|lbs?|oz|ml|mph"
    r"|(?:sec|min|hour|day|week|month|year|time|star|euro|dollar|pound)s?|usd|eur|gbp|sar|aed)"
    r"|[a-z]2[a-z]|[a-z]{3,}2[a-z]{3,}|(?=.{5})[a-f\d]+|(?:i?phone|note|page|core|file|table)\d"
)

_MAY_HOLD_NOISE = re.compile(r"[@\[<{`/_]|\.[A-Za-z]")
# Each branch starts at a sign or at the start of a token, so the search stays linear.
_NOISE = re.compile(
    r"```.*?(?:```|$)|`[^`\n]*`|\[[A-Z][A-Z_]*(?:_\w+)?\]|</?[A-Za-z][^<>\n]{0,60}>|\{\{?\w+\}\}?"
    r"|(?<![A-Za-z0-9_.+-])(?:https?://\S+|www\.\S+|[A-Za-z0-9_.+-]*@[A-Za-z0-9_.-]+"
    r"|[A-Za-z0-9.-]+\.(?:com|org|net|gov|edu|io|co|pdf|png|jpg|csv)(?![A-Za-z])[!-~]*"
    r"|[A-Za-z0-9]+_[A-Za-z0-9_]+)",
    re.DOTALL,
)
_ASCII_GAPS = bytes(code if chr(code).isalnum() or code == 39 else 32 for code in range(256))
_DIGIT = re.compile(r"[0-9]")
_LATIN_WORD = regex.compile(r"[\p{Latin}0-9][\p{Latin}\p{M}0-9']*")

_ARABIC_LETTER = re.compile("[\u0621-\u063a\u0641-\u064a]")
_BEYOND_ARABIC = re.compile("[^\x00-@\\[-`{-\xbf\u0600-\u0670\u2000-\u206f]")
# Not پ چ گ ڤ: Iraqi, Gulf and Maghrebi writers use those too.
_BORROWED_LETTER = re.compile("[یکژےٹڈڑںہۆێڵەټډړږښګڼېۍ]")
_ARABIC_ONLY = re.compile(r"ة\b|إ")

_RUN = regex.compile(
    "(?V1)"
    + "".join(rf"(?P<{name}>[\p{{{name}}}&&\p{{L}}][\p{{{name}}}\p{{M}}ـー]*)|" for name in SCRIPTS)
    + r"(?P<other>[\p{L}--\p{Script=Common}]+)"
)

_SURE = 0.5
_VERY_SURE = 0.8


def detect(text: str) -> Detected:
    """Judge a request by its first 1,000 characters, leaving out links, code and placeholders."""
    text = text[:_MOST_CHARACTERS]
    if _MAY_HOLD_NOISE.search(text):
        text = _NOISE.sub(" ", text)
    if text.isascii():
        return _latin(text, text.lower().encode().translate(_ASCII_GAPS).decode().split())
    if not _BEYOND_ARABIC.search(text) and _ARABIC_LETTER.search(text):
        return Detected(_arabic(text), "Arabic", "no")
    return _any_script(unicodedata.normalize("NFKC", text).replace("’", "'"))


def _any_script(text: str) -> Detected:
    runs: dict[str, list[str]] = {}
    for found in _RUN.finditer(text):
        runs.setdefault(found.lastgroup or "other", []).append(found[0])
    if runs.keys() <= {"Latin"}:
        return _latin(text, _LATIN_WORD.findall(text.lower()))
    sizes = _sizes(runs)
    latin_size = sizes.pop("Latin", 0)
    (script, size), *others = sizes.most_common()
    language = SCRIPTS.get(script, UNKNOWN) or _shared_script(script, " ".join(runs[script]))
    if language == "Chinese" and runs.keys() & {"Hiragana", "Katakana"}:
        language = "Japanese"
    latin_words = _LATIN_WORD.findall(text)
    if _is_phrase(latin_words):
        if latin_size > size:
            latin = _latin(" ".join(latin_words), [word.lower() for word in latin_words])
            # A symbol such as π, or a single foreign letter, is not a second language.
            if sum(map(len, runs[script])) < 2:
                return latin
            language = language if latin.language == UNKNOWN else latin.language
        return Detected(language, "mixed", "yes")
    if others and others[0][1] >= 2:
        return Detected(language, "mixed", "yes")
    return Detected(language, "Japanese" if language == "Japanese" else script, "no")


def _sizes(runs: dict[str, list[str]]) -> Counter[str]:
    """About how many words each script has. Kana count with Han, as one way of writing."""
    sizes = Counter(
        {
            script: (sum(map(len, found)) + 1) // 2 if script in UNSPACED else len(found)
            for script, found in runs.items()
        }
    )
    if "Han" in sizes or "Hiragana" in sizes:
        kana = sizes.pop("Hiragana", 0) + sizes.pop("Katakana", 0)
        sizes["Han" if "Han" in sizes else "Hiragana"] += kana
    return sizes


def _is_phrase(words: list[str]) -> bool:
    """Whether Latin words in another script's text are more than names, acronyms and one loan."""
    words = [word for word in words if word.replace("'", "").isalpha()]
    words = [word for word in words if word.lower() not in BRANDS]
    if sum(word.lower() in OWNER for word in words) >= 2:
        return True
    ordinary = sum(word.islower() and len(word) > 2 for word in words)
    return ordinary >= 1 and sum(not word.isupper() or word == "I" for word in words) >= 2


def _shared_script(script: str, text: str) -> str:
    if script == "Arabic":
        return _arabic(text)
    language, confidence = ask_model(script, text)
    return language if confidence >= _SURE else UNKNOWN


def _arabic(text: str) -> str:
    if not _BORROWED_LETTER.search(text) and len(PERSIAN.intersection(text.split())) < 2:
        return "Arabic" if len(text.strip()) > 1 else UNKNOWN
    if _ARABIC_ONLY.search(text) and set(_BORROWED_LETTER.findall(text)) <= set("یک"):
        # Arabic typed on a Persian keyboard.
        return "Arabic"
    language, confidence = ask_model("Arabic", text)
    return language if confidence >= _SURE else UNKNOWN


def _latin(text: str, words: list[str]) -> Detected:
    """`words` are those of `text`, in lower case."""
    distinct = set(words)
    spelt = _with_digit_letters(text) if _DIGIT.search(text) else set()
    english = len(distinct & ENGLISH)
    plain = english and not spelt and distinct.isdisjoint(NOT_ENGLISH)
    if plain and 5 * (english + len(distinct & ENGLISH_TOO)) >= min(len(distinct), 40):
        return _PLAIN_ENGLISH
    if not any(map(str.islower, distinct)):
        return _NOTHING
    votes = Counter(OWNER[word] for word in sorted(distinct - spelt) if word in OWNER)
    votes["Arabizi"] += len(spelt)
    if _is_arabizi(text, votes, len(distinct)):
        return Detected("Arabizi", "Latin", "yes" if _borrows(distinct, votes) else "no")
    del votes["Arabizi"]
    language = _latin_language(text, distinct, votes)
    return Detected(language, "Latin", "yes" if _switches(language, votes) else "no")


def _with_digit_letters(text: str) -> set[str]:
    """Words such as 3andi and mar7aba. Capitals after the first letter suggest a reference code."""
    words = text.encode("ascii", "replace").translate(_ASCII_GAPS).decode().split()
    found = {word.lower() for word in words if not word.isalpha() and word[1:].islower()}
    return {w for w in found if _ARABIZI_SHAPE.fullmatch(w) and not _NOT_ARABIZI.fullmatch(w)}


def _is_arabizi(text: str, votes: Counter[str], words: int) -> bool:
    signs = votes["Arabizi"]
    if not signs:
        return False
    # Enough signs outweigh French or English around them, since Arabizi is so often mixed.
    if signs >= 3 and 10 * signs >= words:
        return True
    language, confidence = ask_model("Latin", text)
    if language in (UNKNOWN, "English", "French") or confidence < _VERY_SURE:
        rivals = votes.total() - signs
        return 10 * signs >= words if signs > 1 else not rivals and confidence < _SURE
    return False


def _borrows(words: set[str], votes: Counter[str]) -> bool:
    """Whether Arabizi has French or English in it."""
    if votes["French"] or votes["English"]:
        return True
    return len(words & FRENCH_TOO) >= 2 or any(map(_FRENCH_SHAPE.search, words))


def _latin_language(text: str, words: set[str], votes: Counter[str]) -> str:
    english = votes["English"]
    if english >= 2 and english >= 2 * (votes.total() - english) and 8 * english >= len(words):
        return "English"
    if words <= BRANDS:
        return UNKNOWN
    language, confidence = ask_model("Latin", text)
    supported = votes[language] or (language == "English" and words & ENGLISH_TOO)
    # Plain letters give the model less to go on than accents do.
    sure = _VERY_SURE if text.isascii() else _SURE
    if supported or (confidence >= sure and len(words) > 1):
        return language
    if votes and len(votes) == 1 and votes.total() >= min(2, len(words)):
        return next(iter(votes))
    return UNKNOWN


def _switches(language: str, votes: Counter[str]) -> bool:
    """Only switches to or from English count: other neighbours share too many words."""
    if votes["English"] < 2:
        return False
    if language in ("English", UNKNOWN):
        return any(number >= 2 for name, number in votes.items() if name != "English")
    return votes[language] >= 2 or language not in FUNCTION_WORDS
