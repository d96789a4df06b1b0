"""Learn a field such as dialect or task type from a few hundred tagged rows.

Ridge regression on character and word n-grams. No setting is chosen from the user's rows, and each
row's held-out prediction has a closed form, so the accuracy shown is that of the whole procedure.
"""

import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
import regex
import scipy
from numpy.typing import NDArray

from ownbench.core.errors import InputError
from ownbench.core.text import count, fold_digits, normalise, squeeze, storable
from ownbench.stats import Estimate, mean

_FEWEST_ROWS = 20
_FEWEST_PER_LABEL = 3
MOST_ROWS = 5_000
_MOST_LABELS = 200

_MOST_CHARACTERS = 1_000
_CHUNK = 1_000
_HASH_BITS = 18
_BUCKETS = 1 << _HASH_BITS
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_WORD_WEIGHT = 0.6
_PENALTY = 0.3
_INTERCEPT = 0.1
_TOKEN = regex.compile(r"\w+|\S")

Matrix: TypeAlias = "scipy.sparse.csr_array"
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Tagger:
    """Tags texts with the user's own labels.

    `accuracy` and `recall` come from predicting each tagged text without it or any copy of it.
    `untagged` holds other rows of the same log, which show how common each n-gram is.
    """

    accuracy: Estimate
    recall: dict[str, Estimate]

    def __init__(
        self, texts: Sequence[str], labels: Sequence[str], untagged: Sequence[str] = ()
    ) -> None:
        if len(texts) != len(labels):
            raise ValueError("texts and labels must be equally long")
        texts, labels = _thinned(texts, labels)
        self._names = sorted(set(labels))
        folds = _folds(texts)
        _check(len(self._names), int(folds.max(initial=-1)) + 1)
        position = {name: index for index, name in enumerate(self._names)}
        truth = np.array([position[label] for label in labels], dtype=np.intp)

        self._rarity = _rarity([*texts, *untagged])
        rows = scipy.sparse.csr_array(
            scipy.sparse.vstack([self._features(part) for part in _chunks(texts)])
        )
        dual, held_out = _ridge(rows, truth, folds)
        # Only n-grams of tagged rows have weights, which keeps many labels affordable.
        self._known = np.unique(rows.indices)
        self._weights = rows[:, self._known].T @ dual.astype(np.float32)
        self._intercepts = _INTERCEPT * dual.sum(axis=0)

        right = held_out.argmax(axis=1) == truth
        self.accuracy = _share(right, folds)
        self.recall = {
            name: _share(right[truth == index], folds[truth == index])
            for name, index in position.items()
        }

    def tag(self, texts: Sequence[str]) -> list[str]:
        tags: list[str] = []
        for part in _chunks(texts):
            scores = self._features(part)[:, self._known] @ self._weights + self._intercepts
            tags += [self._names[index] for index in scores.argmax(axis=1).tolist()]
        return tags

    def _features(self, texts: Sequence[str]) -> Matrix:
        """Rows of about unit length, so that long texts do not outweigh short ones."""
        characters, words = _grams(texts)
        for grams, rarity, length in zip(
            (characters, words), self._rarity, (1.0, _WORD_WEIGHT), strict=True
        ):
            grams.data = rarity[grams.indices]
            norms = np.sqrt(grams.power(2).sum(axis=1))
            grams.data *= length / np.repeat(norms, np.diff(grams.indptr))
        return scipy.sparse.csr_array(scipy.sparse.hstack([characters, words]))


def _thinned(texts: Sequence[str], labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """At most MOST_ROWS rows, since memory grows with the square of their number."""
    kept = np.sort(np.random.default_rng(0).permutation(len(texts))[:MOST_ROWS]).tolist()
    return [texts[row] for row in kept], [labels[row] for row in kept]


def _check(labels: int, distinct_texts: int) -> None:
    if labels < 2:
        raise InputError(
            f"The tagged rows have {count(labels, 'label')}, and learning needs at least 2.",
            "Tag some rows of each kind.",
        )
    if labels > _MOST_LABELS:
        raise InputError(
            f"The tagged rows have {count(labels, 'label')}; at most {_MOST_LABELS} can be learnt.",
            "Check that the column holds categories, or merge the rare ones.",
        )
    needed = max(_FEWEST_ROWS, _FEWEST_PER_LABEL * labels)
    if distinct_texts < needed:
        raise InputError(
            f"The tagged rows hold {count(distinct_texts, 'different text')}, "
            f"and {labels} labels need at least {needed}.",
            "Tag more rows; a few hundred work well.",
        )


def _folds(texts: Sequence[str]) -> Indices:
    """One number for each text, shared by its copies."""
    seen: dict[str, int] = {}
    keys = (normalise(_clean(text)) for text in texts)
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.intp)


def _share(right: NDArray[np.bool_], folds: Indices) -> Estimate:
    has_copies = len(np.unique(folds)) < len(folds)
    return mean(right.astype(np.float64), clusters=folds if has_copies else None)


def _chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))


def _clean(text: str) -> str:
    # Arabic spelling is left alone: how people write hamza and vowel marks tells dialects apart.
    text = unicodedata.normalize("NFC", storable(text[:_MOST_CHARACTERS]))
    return squeeze(fold_digits(text).casefold())


def _grams(texts: Sequence[str]) -> tuple[Matrix, Matrix]:
    """Which character 1- to 4-grams, and which words and word pairs, each text holds."""
    cleaned = [f" {_clean(text)} " for text in texts]
    characters = np.frombuffer("".join(cleaned).encode("utf-32-le"), dtype="<u4")
    tokens = [_TOKEN.findall(text) for text in cleaned]
    # Not hash(), which differs from one process to the next.
    words = np.fromiter(map(zlib.crc32, map(str.encode, chain.from_iterable(tokens))), np.uint32)
    return (
        _hashed(characters, [len(text) for text in cleaned], longest=4),
        _hashed(words, [len(row) for row in tokens], longest=2),
    )


def _hashed(symbols: NDArray[np.uint32], lengths: list[int], longest: int) -> Matrix:
    """Mark each text's n-grams. `symbols` has all the texts end to end, of these `lengths`."""
    rows = np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)
    hashes = np.ones(len(symbols) + 1, dtype=np.uint64)
    found = []
    for extra in range(longest):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29)) ^ symbols[extra:]) * _MIXER
        starts = rows[: len(hashes)]
        buckets = (hashes >> np.uint64(64 - _HASH_BITS)).astype(np.int64)
        found.append((starts * _BUCKETS + buckets)[starts == rows[extra:]])
    cells = np.sort(np.concatenate(found))
    cells = cells[np.diff(cells, prepend=-1) > 0]
    ends = np.searchsorted(cells, np.arange(len(lengths) + 1) * _BUCKETS).astype(np.int32)
    columns = (cells & (_BUCKETS - 1)).astype(np.int32)
    ones = np.ones(len(cells), dtype=np.float32)
    return scipy.sparse.csr_array((ones, columns, ends), shape=(len(lengths), _BUCKETS))


def _rarity(texts: Sequence[str]) -> NDArray[np.float32]:
    """The root of IDF. Full IDF mutes the common words that mark a dialect."""
    holders = np.zeros((2, _BUCKETS))
    for part in _chunks(texts):
        holders += [np.bincount(grams.indices, minlength=_BUCKETS) for grams in _grams(part)]
    return np.asarray(np.sqrt(1 + np.log((1 + len(texts)) / (1 + holders))), dtype=np.float32)


def _ridge(rows: Matrix, truth: Indices, folds: Indices) -> tuple[Floats, Floats]:
    """Dual coefficients, and each row's scores from the model fitted without its fold."""
    size = len(truth)
    targets = np.eye(truth.max() + 1)[truth]
    kernel = np.empty((size, size), order="F")
    columns = rows.T.tocsr()
    for start in range(0, size, _CHUNK):
        kernel[start : start + _CHUNK] = (rows[start : start + _CHUNK] @ columns).toarray()
    kernel += _INTERCEPT
    kernel[np.diag_indices(size)] += _PENALTY
    inverse = np.asarray(scipy.linalg.inv(kernel, overwrite_a=True, check_finite=False), np.float64)
    dual = inverse @ targets

    members = defaultdict(list)
    for row, fold in enumerate(folds.tolist()):
        members[fold].append(row)
    held_out = targets.copy()
    for copies in members.values():
        held_out[copies] -= np.linalg.solve(inverse[np.ix_(copies, copies)], dual[copies])
    return dual, held_out
