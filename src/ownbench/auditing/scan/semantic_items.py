"""What is looked for of each item: all its own sentences, and for a long one, parts of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.auditing.scan.embedding import Vectors
from ownbench.auditing.scan.semantic_passages import length, sentences
from ownbench.auditing.scan.semantic_score import Stretch, stretch
from ownbench.core.text import fold
from ownbench.core.types import Item

MOST_SENTENCES = 24
# Lengths are in characters of English.
_SHORTEST = 15
_LONG = 600
_PART = 240
# A sentence in this many items, and in this share of them, is their template.
_TEMPLATE_ITEMS, _TEMPLATE_SHARE = 5, 0.05


class Sought(NamedTuple):
    """The stretches of item `owners[k]` run from `firsts[k]` up to `firsts[k + 1]`.

    Each has the mean of its sentences' vectors, its vector as a whole text, and its length.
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

    def best_stretch(self, cosines: Vectors, k: int) -> int:
        return int(self.firsts[k] + cosines[self.firsts[k] : self.firsts[k + 1]].argmax())


def sought(items: Sequence[Sequence[str]], embed: Callable[[list[str]], Vectors]) -> Sought:
    """`items` are each item's own sentences."""
    vectors = embed([sentence for own in items for sentence in own])
    owners, firsts, found, start = [], [0], [], 0
    for owner, own in enumerate(items):
        rows, start = vectors[start : start + len(own)], start + len(own)
        if own:
            found += [stretch(own[part], rows[part]) for part in stretches(own)]
            owners.append(owner)
            firsts.append(len(found))
    sums = np.stack([each.lengths @ each.vectors for each in found])
    return Sought(
        owners,
        np.array(firsts),
        found,
        means=sums / np.linalg.norm(sums, axis=1, keepdims=True),
        wholes=embed([" ".join(each.sentences) for each in found]),
        lengths=np.array([each.lengths.sum() for each in found]),
    )


def request(item: Item) -> str:
    turns = [content for role, content in item.messages if role == "user"]
    return "\n".join([*turns, *item.follow_ups])


def own_sentences(items: Sequence[Item]) -> list[list[str]]:
    """Empty for an item too short to look for. Choices count where the question says too little."""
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


def stretches(own: Sequence[str]) -> Iterator[slice]:
    """The whole, and of a long item a part from every second sentence, so that parts overlap."""
    if 0 < len(own) <= MOST_SENTENCES:
        yield slice(0, len(own))
    if _total(own) <= _LONG and len(own) <= MOST_SENTENCES:
        return
    for start in range(0, len(own), 2):
        stop = start + 1
        while stop < min(len(own), start + MOST_SENTENCES) and _total(own[start:stop]) < _PART:
            stop += 1
        if stop - start == MOST_SENTENCES or 2 * _total(own[start:stop]) >= _PART:
            yield slice(start, stop)


def _split(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def _total(own: Sequence[str]) -> int:
    return sum(map(length, own))
