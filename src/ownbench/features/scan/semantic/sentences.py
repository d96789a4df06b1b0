"""The sentences of items and passages, and how alike two of them are."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from ownbench.core.text import UNSPACED, fold
from ownbench.core.types import Item
from ownbench.features.scan.semantic.embedding import Vectors

# Cutting text into sentences.

Span = tuple[int, int]
# A stop after a short capitalised word is an abbreviation or a label: 'Mr. Li', 'A. True'.
_END = regex.compile(
    r"(?<=[.](?<!\b\p{Lu}\p{Ll}{0,2}[.])[\"'”’)]?)\s+|(?<=[!?؟۔।][\"'”’)]?)\s+|(?<=[。！？])|\n"
)
_UNSPACED = regex.compile(UNSPACED)
_LETTER = regex.compile(r"[\p{L}\p{N}]")
# In characters of English; with it a sentence fits any embedder's window.
_LONGEST = 300
_DENSITY = 3


def length(text: str) -> int:
    """A text's length, in which a character of a script without spaces counts as three."""
    return len(text) + (0 if text.isascii() else (_DENSITY - 1) * len(_UNSPACED.findall(text)))


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for end in _END.finditer(text):
        yield from _pieces(text, start, end.start())
        start = end.end()
    yield from _pieces(text, start, len(text))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut text that has no punctuation between words, into pieces of a like length."""
    count = -(-length(text[start:end]) // _LONGEST)
    for left in range(count, 0, -1):
        cut = start + (end - start) // left
        if left > 1:
            space = text.rfind(" ", (start + cut) // 2, cut)
            cut = space if space > start else cut
        piece = text[start:cut]
        if _LETTER.search(piece):
            yield cut - len(piece.lstrip()), start + len(piece.rstrip())
        start = cut


# The numbers that a text states.

_THOUSANDS = re.compile(r"(?<=\d)[,،](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"\d+(?:[.,]\d\d?(?![.,]?\d)|\.\d+)?")
_WORD = re.compile(r"[一二两三四五六七八九十]|[a-z]+|[\u0621-\u064a]+")
_SPELLED = {
    0: "zero صفر",
    1: "one once first single واحد واحدة 一",
    2: "two twice double second pair اثنان اثنين اثنتان اثنتين مرتين 二 两",
    3: "three thrice triple third ثلاث ثلاثة 三",
    4: "four fourth quarter اربع اربعة 四",
    5: "five fifth خمس خمسة 五",
    6: "six sixth ست ستة 六",
    7: "seven seventh سبع سبعة 七",
    8: "eight eighth ثمان ثماني ثمانية 八",
    9: "nine ninth تسع تسعة 九",
    10: "ten tenth عشر عشرة 十",
    11: "eleven",
    12: "twelve dozen",
    13: "thirteen",
    14: "fourteen",
    15: "fifteen",
    16: "sixteen",
    17: "seventeen",
    18: "eighteen",
    19: "nineteen",
    20: "twenty عشرون عشرين",
    30: "thirty ثلاثون ثلاثين",
    40: "forty اربعون اربعين",
    50: "fifty خمسون خمسين",
    60: "sixty ستون ستين",
    70: "seventy سبعون سبعين",
    80: "eighty ثمانون ثمانين",
    90: "ninety تسعون تسعين",
    100: "hundred مئة مائة",
    1000: "thousand الف",
}
_VALUES = {word: float(value) for value, names in _SPELLED.items() for word in names.split()}


class Numbers(NamedTuple):
    """A text's numbers. One in words may be a turn of phrase, so it can only agree."""

    written: frozenset[float]
    mentioned: frozenset[float]


def numbers(text: str) -> Numbers:
    text = fold(text)
    digits = _NUMBER.findall(_THOUSANDS.sub("", text))
    written = frozenset(float(each.replace(",", ".")) for each in digits)
    return Numbers(written, written | {_VALUES[w] for w in _WORD.findall(text) if w in _VALUES})


def agreement(item: Numbers, passage: Numbers) -> tuple[float, float]:
    """The shares of the item's numbers that the passage has and lacks. Few numbers say little.

    Further numbers in the passage may be a solution, and count only where they replace the item's.
    """
    shared = len((item.written & passage.mentioned) | (passage.written & item.mentioned))
    missing = len(item.written - passage.mentioned)
    against = missing + min(missing, len(passage.written - item.mentioned)) / 2
    total = shared + against + 1
    return shared / total, against / total


# How alike an item and a passage are.

_ALIGNMENT = 0.5
_SHARED_NUMBERS, _MISSING_NUMBERS = 0.05, 0.25
_CROWD = 0.5
_NEIGHBOURS = 10
# Unrelated texts reach the lower cosine. The upper keeps a copy above the threshold in any crowd.
_USUAL, _DENSEST = 0.4, 0.75
_MOST_CANDIDATES = 100


class Stretch(NamedTuple):
    """An item or a part of it, with a vector and a length for each sentence."""

    sentences: Sequence[str]
    vectors: Vectors
    lengths: Vectors
    numbers: Numbers

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def stretch(sentences: Sequence[str], vectors: Vectors) -> Stretch:
    lengths = np.array(list(map(length, sentences)), dtype=np.float32)
    return Stretch(sentences, vectors, lengths, numbers("\n".join(sentences)))


def nearest(cosines: Vectors, threshold: float) -> list[tuple[int, float]]:
    """The items that may reach the threshold, each with its `crowding`."""
    near = np.flatnonzero(cosines >= threshold)
    order = near[np.argsort(-cosines[near], kind="stable")[:_MOST_CANDIDATES]]
    found = []
    for item in order.tolist():
        if cosines[item] - (cost := crowding(cosines, item)) < threshold:
            break
        found.append((item, cost))
    return found


def crowding(cosines: Vectors, item: int | NDArray[np.intp]) -> float:
    """The penalty for a passage near many other items, which is merely in their style."""
    others = np.delete(cosines, item)
    above = np.sort(others[others > _USUAL])[-_NEIGHBOURS:] - _USUAL
    return _CROWD * min(float(above.sum()) / _NEIGHBOURS, _DENSEST - _USUAL)


def similarity(
    own: Stretch, passage: Vectors, stated: Numbers, cosine: float, cost: float
) -> float:
    """The cosine of the wholes and of each sentence with its best partner, moved by the rest.

    `passage` has a vector for each sentence, scaled by its length.
    """
    partners = (own.vectors @ _joined(passage).T).max(axis=1)
    aligned = float(own.lengths @ partners / own.lengths.sum())
    shared, missing = agreement(own.numbers, stated)
    meaning = (1 - _ALIGNMENT) * cosine + _ALIGNMENT * aligned
    return min(1.0, meaning + _SHARED_NUMBERS * shared - _MISSING_NUMBERS * missing - cost)


def _joined(passage: Vectors) -> Vectors:
    """Each sentence, and each with the next: rewording and wrapped lines cut sentences in two."""
    both = np.concatenate([passage, passage[:-1] + passage[1:]])
    unit: Vectors = both / np.linalg.norm(both, axis=1, keepdims=True)
    return unit


# What is looked for of each item.

MOST_SENTENCES = 24
# Lengths are in characters of English.
_SHORTEST = 15
_LONG = 450
_PARTS = (150, 300)
_PROSE = 50
_CODE = re.compile(r">>>|(?:def|class|import|return|assert) |[\w.]+(?:\(| = )|.*[{};]$")
# A sentence in this many items, and in this share of them, is their template.
_TEMPLATE_ITEMS, _TEMPLATE_SHARE = 5, 0.05


class EmbeddedItems(NamedTuple):
    """The embedded items.

    The stretches of item `owners[k]` run from `firsts[k]` up to `firsts[k + 1]`.
    Each has the mean of its sentences' vectors and a length. `wholes` are by item.
    """

    owners: list[int]
    firsts: NDArray[np.intp]
    stretches: list[Stretch]
    means: Vectors
    wholes: Vectors
    lengths: Vectors

    def by_item(self, cosines: Vectors) -> Vectors:
        if len(self.owners) == len(self.stretches):
            return cosines
        return np.maximum.reduceat(cosines, self.firsts[:-1])

    def best_stretches(self, cosines: Vectors, k: int, margin: float) -> list[Stretch]:
        """Return the nearest stretch of entry `k`, and those less than `margin` behind it."""
        own = cosines[self.firsts[k] : self.firsts[k + 1]]
        near = {int(own.argmax()), *np.flatnonzero(own > own.max() - margin).tolist()}
        return [self.stretches[self.firsts[k] + at] for at in sorted(near)]


def embed_items(
    items: Sequence[Sequence[str]], embed: Callable[[list[str]], Vectors]
) -> EmbeddedItems:
    """Embed the items, each given as its own sentences."""
    vectors = embed([sentence for own in items for sentence in own])
    owners, firsts, found, start = [], [0], [], 0
    for owner, own in enumerate(items):
        rows, start = vectors[start : start + len(own)], start + len(own)
        if own:
            found += [stretch(own[part], rows[part]) for part in stretches(own)]
            owners.append(owner)
            firsts.append(len(found))
    sums = np.stack([each.lengths @ each.vectors for each in found])
    return EmbeddedItems(
        owners,
        np.array(firsts),
        found,
        means=sums / np.linalg.norm(sums, axis=1, keepdims=True),
        wholes=embed([found[first].text for first in firsts[:-1]]),
        lengths=np.array([each.lengths.sum() for each in found]),
    )


def request(item: Item) -> str:
    turns = [turn.content for turn in item.messages if turn.role == "user"]
    return "\n".join([*turns, *item.follow_ups])


def own_sentences(items: Sequence[Item]) -> list[list[str]]:
    """Each item's sentences, with its choices if it says too little; empty if still too short."""
    texts = list(map(request, items))
    split = list(map(_split, texts))
    seen = Counter(form for own in split for form in set(map(fold, own)))
    most = max(_TEMPLATE_ITEMS, _TEMPLATE_SHARE * len(items))
    asked = Counter(map(fold, texts))
    result = []
    for item, text, whole in zip(items, texts, split, strict=True):
        own = [sentence for sentence in whole if seen[fold(sentence)] < most]
        if asked[fold(text)] > 1 or _total(own) < _SHORTEST:
            own += _split("\n".join(item.choices))
        if _total(own) < _SHORTEST and not item.choices:
            own = whole
        result.append(own if _total(own) >= _SHORTEST else [])
    return result


def stretches(own: Sequence[str]) -> list[slice]:
    """The whole, and of a long item a short and a longer part from each sentence on."""
    found = {(0, min(len(own), MOST_SENTENCES)): None}
    if _total(own) > _LONG or len(own) > MOST_SENTENCES:
        ends = [0, *accumulate(map(length, own))]
        for start, size in product(range(len(own)), _PARTS):
            if (stop := bisect_left(ends, ends[start] + size)) <= len(own):
                found[start, min(stop, start + MOST_SENTENCES)] = None
    if prose := _prose(own):
        found[prose] = None
    return [slice(*bounds) for bounds in found]


def is_program(own: Sequence[str]) -> bool:
    return sum(bool(_CODE.match(sentence)) for sentence in own) >= 2


def _prose(own: Sequence[str]) -> tuple[int, int] | None:
    """Of a program, the longest run of words. They outlast new names, examples and languages."""
    if not is_program(own):
        return None
    code = [at for at, sentence in enumerate(own) if _CODE.match(sentence)]
    runs = [(before + 1, after) for before, after in pairwise([-1, *code, len(own)])]
    start, stop = max(runs, key=lambda run: _total(own[slice(*run)]))
    return (start, min(stop, start + MOST_SENTENCES)) if _total(own[start:stop]) >= _PROSE else None


def _split(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def _total(own: Sequence[str]) -> int:
    return sum(map(length, own))
