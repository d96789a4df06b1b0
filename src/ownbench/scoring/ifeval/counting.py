"""Words, sentences and phrases, in any script, counted as IFEval counts them in English."""

import re
import unicodedata

import regex

from ownbench.core.text import fold_spelling

_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
# Unlike `re`, `regex` keeps vowel marks inside a word.
_WORD = regex.compile(rf"(?V1){_IDEOGRAPH}|[\p{{L}}\p{{N}}_][\w\p{{N}}--{_IDEOGRAPH}]*")
# A hyphen, slash or dot joins; the ending of a contraction is a word of its own.
_TOKEN = regex.compile(r"\w+(?:(?:[-/.]|'(?!(?i:[smdt]|re|ve|ll)\b))\w+)*")
_ARABIC_RUN = re.compile("[\u0600-\u06ff\ufb50-\ufdff\ufe70-\ufefc]+")

_STOP = re.compile(r"(?<![.!?؟۔।])([.!?؟۔।]++)(?:[\"'”’»)\]}]++(?![.!?])|(?=[\s*]|\Z))|[。！？]++")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"\s*+(\w*)")
_ENTRY = re.compile(r"(?:\A[*# ]+|\n[ \t*#]*)[A-Z]\Z")
_POSTSCRIPT = re.compile(r"(?:p\.)+s", re.IGNORECASE)
_ABBREVIATION = re.compile(
    r"mrs?|ms|dr|prof|st|jr|sr|vs|inc|corp|co|ltd|gen|gov|sen|rep|col|lt|ft|ave"
    r"|jan|feb|aug|sept?|oct|nov|dec|ph\.d|(?:[^\W\d]\.)+[^\W\d]|[^\W\d_]",
    re.IGNORECASE,
)
_OPENERS = frozenset(
    """
    The This That These Those There It He She They We You I In On At But And However If When
    While As So Yet For What How Why
    """.split()
)


def comparable(text: str) -> str:
    """Lower case, with Arabic's optional marks and spellings folded. All else stays as typed."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", text).lower()
    return _ARABIC_RUN.sub(lambda run: fold_spelling(run[0]), text)


def holds_word(text: str, word: str) -> bool:
    """Both are `comparable`. An Arabic word may carry the article, and what joins onto that."""
    joined = "(?:و|[وف]?(?:[بك]?ال|لل))?" if len(word) > 2 and _ARABIC_RUN.match(word) else ""
    body = regex.escape(word)
    if joined and word.startswith("ال"):
        joined, body = "[وف]?(?:[بك]?ال|لل)", regex.escape(word[2:])
    letter = rf"[\w--{_IDEOGRAPH}]"
    before = f"(?<!{letter})" if regex.match(f"(?V1){letter}", word) else ""
    after = f"(?!{letter})" if regex.match(f"(?V1){letter}", word[-1]) else ""
    return regex.search(f"(?V1){before}{joined}{body}{after}", text) is not None


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def count_capital_words(text: str) -> int:
    return sum(token.isupper() for token in _TOKEN.findall(text))


def count_sentences(text: str) -> int:
    """Only punctuation ends a sentence, so a heading or a line of verse runs on into the next.

    As in IFEval, whatever follows the last stop is a sentence, be it an emoji or a closing `**`.
    """
    sentences = start = 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, stop):
            sentences += 1
            start = stop.end()
    return sentences + bool(text[start:].strip())


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if not stop[1] or stop[1].strip("."):
        return True
    before = _LAST_WORD.findall(text[max(0, stop.start() - 12) : stop.start()])[0]
    after = next_word[1] if (next_word := _NEXT_WORD.match(text, stop.end())) else ""
    if _POSTSCRIPT.fullmatch(before) or _ENTRY.search(
        text, max(0, stop.start() - 12), stop.start()
    ):
        return True
    if len(before) == 1 and before.islower() and before != "v":
        # No initial, but a word or the letter of a list's entry.
        return not after.islower()
    if len(stop[1]) > 1 or _ABBREVIATION.fullmatch(before):
        return after in _OPENERS
    return not (before.isdigit() and after.islower())
