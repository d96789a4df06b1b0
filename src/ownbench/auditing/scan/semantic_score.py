"""How alike an item and a passage are. A cosine alone takes a shared style for a shared item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ownbench.auditing.scan.embedding import Vectors
from ownbench.auditing.scan.semantic_numbers import Numbers, agreement, numbers
from ownbench.auditing.scan.semantic_passages import length

_ALIGNMENT = 0.5
_SHARED_NUMBERS, _MISSING_NUMBERS = 0.1, 0.2
_CROWD = 0.25
_NEIGHBOURS = 10
# Unrelated texts reach the lower cosine. Above the upper, the neighbours are variants of one
# item, which must not hide each other.
_USUAL, _VARIANTS = 0.4, 0.75
_MOST_CANDIDATES = 100


class Stretch(NamedTuple):
    """An item or a part of it, with a vector and a length for each sentence."""

    sentences: Sequence[str]
    vectors: Vectors
    lengths: Vectors
    numbers: Numbers


def stretch(sentences: Sequence[str], vectors: Vectors) -> Stretch:
    lengths = np.array(list(map(length, sentences)), dtype=np.float32)
    return Stretch(sentences, vectors, lengths, numbers("\n".join(sentences)))


def nearest(cosines: Vectors, threshold: float) -> list[tuple[int, float]]:
    """The items that may reach the threshold, each with the cost of the passage's other neighbours.

    A passage that is near many items is in their style, and needs more to count as any one.
    """
    least = threshold - _SHARED_NUMBERS
    if cosines.max() < least:
        return []
    near = np.flatnonzero(cosines > _USUAL)
    order = near[np.argsort(-cosines[near], kind="stable")[:_MOST_CANDIDATES]]
    above = cosines[order[: _NEIGHBOURS + 1]] - _USUAL
    others = np.full(len(order), above[:_NEIGHBOURS].sum())
    others[: len(above)] = above.sum() - above
    costs = _CROWD * np.minimum(others / _NEIGHBOURS, _VARIANTS - _USUAL)
    kept = cosines[order] - costs >= least
    return list(zip(order[kept].tolist(), costs[kept].tolist(), strict=True))


def similarity(
    own: Stretch, passage: Vectors, stated: Numbers, cosine: float, cost: float
) -> float:
    """The cosine of the wholes and of each sentence with its best partner, moved by the rest."""
    partners = (own.vectors @ passage.T).max(axis=1)
    aligned = float(own.lengths @ partners / own.lengths.sum())
    shared, missing = agreement(own.numbers, stated)
    meaning = (1 - _ALIGNMENT) * cosine + _ALIGNMENT * aligned
    return min(1.0, meaning + _SHARED_NUMBERS * shared - _MISSING_NUMBERS * missing - cost)
