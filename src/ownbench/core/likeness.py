"""When two requests are the same request.

`request_key` is strict, and decides what counts as one request. `request_form` is coarse, and is
what the ledger knows a text by. Stores hold its fingerprints, so it must not change.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

import regex

from ownbench.core.masking.hints import is_harmless_word
from ownbench.core.masking.personal import anonymous, masked_turns
from ownbench.core.text import UNSPACED, fold

_ASCII_WORD = re.compile(r"[a-z0-9]+|(?<=\d)[-+*/.](?=\d)|(?<= )[-+*/](?= \d)|[=<>^%]")
_WORD = regex.compile(
    rf"(?V1){UNSPACED}|[\w--{UNSPACED}--_]+|(?<=\d)[-+*/.](?=\d)|(?<= )[-+*/](?= \d)|[=<>^%×÷]"
)
COURTESIES = set("please pls plz thanks hi hello hey kindly شكرا مرحبا رجاء لوسمحت".split())
# Three of a kind are rare, so it is quicker to ask only then whether they are letters.
_STRETCHED = re.compile(r"(.)\1\1(?<=[^\W\d])\1*")

# Every sign counts but a sentence's own punctuation. That too counts where it is part of a number
# or a formula: -5, .5, 1,5, 3:15, 5!, 5', !x, a != b, f'(x), A-.
_PUNCTUATION = re.compile(
    r"(?:[.,;:?]|(?<!\d)!)[.,;:?!]*(?=[\s\"')]|$)|(?<=[^\W\d])[-,_](?=[^\W\d])|[،؛؟۔…«»`。、，！？]"
    r"|(?<!\d)\"|(?<!\S)'|(?<=[^\W\d])'(?![('])"
)
_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d])'(?=[^\W\d])")
_ONLY_WORDS = re.compile("[a-z0-9ء-ي ]*")
_PLAIN_WORD = re.compile("[A-Za-zء-ي]+(?:'[a-z]+)?[.,?!،؟]?")
_LONGEST_WORD, _MOST_WORDS = 30, 100_000
_ASCII_TOKEN = re.compile(r"[a-z0-9]+|\S")
_TOKEN = regex.compile(rf"(?V1){UNSPACED}|[\w--{UNSPACED}--_]+|\S")
# 10 mW is not 10 MW.
_UNIT = re.compile(r"\d ?([a-z][A-Z]|[A-Z][a-z])\b")
# A courtesy in quotes or within a sentence may be the subject: how do you say thanks?
_SAID_IN_PASSING = re.compile(
    rf"^(?:(?:{'|'.join(sorted(COURTESIES))})\b[ ,.!،]*)+"
    r"|(?<=[,.!?،؟]) ?(?:thanks|شكرا)[ .!]*$"
    r"|(?<![\w\"«])(?:please|pls|plz|kindly|رجاء|لوسمحت)(?![\w\"»])"
)
# Henry VIII, XXXL, AAA and #ffff00 are not stretched.
_STRETCHED_WORD = re.compile(r"\b(?![ivxlcdms]+\b|(\w)\1+\b|\w*\d)\w*([^\W\d])\2\2\w*")


def request_key(messages: Sequence[tuple[str, str]]) -> str:
    """Return a text that two conversations share only if they ask the same thing.

    It drops case, spacing, punctuation, Arabic spelling, stretched letters, courtesies and personal
    details. It keeps numbers and signs, so that C++ is not C and $100 is not €100.
    """
    if len(messages) == 1 and messages[0][0] != "system":
        return _key(messages[0][1])
    return " \n ".join(map(_key, masked_turns(messages)))


def request_keys(conversations: Iterable[Sequence[tuple[str, str]]]) -> list[str]:
    return list(map(request_key, conversations))


def _key(text: str) -> str:
    if key := _key_by_words(text):
        return key
    masked = anonymous(text)
    return (masked != text and _key_by_words(masked)) or _text_key(masked)


def _key_by_words(text: str) -> str:
    """Return the key of a text of plain words, which soon are all known, or '' for any other."""
    words = text.split()
    keys = list(takewhile(bool, map(_WORD_KEYS.__getitem__, words)))
    return " ".join(keys) if len(keys) == len(words) else ""


class _WordKeys(dict[str, str]):
    """The keys of the words seen so far. Only plain ones are kept, since others may be huge."""

    def __missing__(self, word: str) -> str:
        if len(word) > _LONGEST_WORD or not _PLAIN_WORD.fullmatch(word):
            return ""
        if len(self) >= _MOST_WORDS:
            self.clear()
        key = self[word] = _word_key(word)
        return key


_WORD_KEYS = _WordKeys()


def _word_key(word: str) -> str:
    """Return a word's key, or '' if that may depend on the words around it."""
    if not is_harmless_word(word):
        return ""
    key = _text_key(word)
    return key if key.isalpha() and key not in COURTESIES else ""


def _text_key(text: str) -> str:
    folded = fold(text).replace("ة", "ه")
    found = _tokens(folded)
    if not COURTESIES.isdisjoint(found):
        rest = _tokens(_SAID_IN_PASSING.sub(" ", folded))
        found = rest if len(rest) >= 3 else found
    key = " ".join(found or folded.split())
    if _STRETCHED.search(key):
        key = _STRETCHED_WORD.sub(lambda word: _STRETCHED.sub(r"\1\1", word[0]), key)
    return " ".join([key, *_UNIT.findall(text)])


def _tokens(folded: str) -> list[str]:
    # Many requests have no sign but at their end, and splitting is far quicker than a pattern.
    if _ONLY_WORDS.fullmatch(bare := folded.rstrip(".?")):
        return bare.split()
    if "'" in folded:
        folded = _INNER_APOSTROPHE.sub("", folded)
    rest = _PUNCTUATION.sub(" ", folded)
    if _ONLY_WORDS.fullmatch(rest):
        return rest.split()
    return _ASCII_TOKEN.findall(rest) if rest.isascii() else _TOKEN.findall(rest)


def canonical(text: str) -> str:
    """Return a text's words without case, punctuation, spelling, courtesies or personal details."""
    text = anonymous(text)
    if text.isascii():
        folded = text.lower().replace("'", "")
        found = _ASCII_WORD.findall(folded)
    else:
        folded = fold(text).replace("'", "").replace("ة", "ه")
        found = _WORD.findall(folded)
    if not COURTESIES.isdisjoint(found):
        rest = [word for word in found if word not in COURTESIES]
        found = rest if len(rest) >= 3 else found
    # Text of signs alone, such as '???' or an emoji, stays itself.
    return _STRETCHED.sub(lambda run: run[1] * 2, " ".join(found or folded.split()))


# As many as a sample has at most. Sealing works them out before it takes the store's lock.
@lru_cache(maxsize=20_000)
def request_form(messages: tuple[tuple[str, str], ...]) -> str:
    """Return a conversation's canonical form, without the system message, which is the team's."""
    return " ".join(map(canonical, masked_turns(messages)))
