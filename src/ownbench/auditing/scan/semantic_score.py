"""How alike an item and a passage are. A cosine alone takes a shared style for a shared item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.auditing.scan.embedding import Vectors
from ownbench.auditing.scan.semantic_numbers import Numbers, agreement, numbers
from ownbench.auditing.scan.semantic_passages import length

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
    """A passage near many other items is in their style, and needs more to count as this one."""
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
