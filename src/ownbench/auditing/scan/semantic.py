"""Finding reworded and translated items.

Each sentence is embedded once. A run of sentences has their mean as its vector, so every run in a
document can be tried against every item at little further cost.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ownbench.auditing.scan import embedding, semantic_items
from ownbench.auditing.scan.documents import Document
from ownbench.auditing.scan.embedding import Vectors
from ownbench.auditing.scan.results import Match
from ownbench.auditing.scan.semantic_numbers import numbers
from ownbench.auditing.scan.semantic_passages import Span, length, sentences
from ownbench.auditing.scan.semantic_score import Stretch, nearest, similarity, stretch
from ownbench.core.errors import InputError
from ownbench.core.types import Item

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
THRESHOLD = 0.70

_SENTENCES_AT_ONCE = 4096
_BLOCK = 256
# A passage much shorter than an item cannot hold it, however alike their topics are.
_LEAST_LENGTH = 0.4


@dataclass(frozen=True)
class SemanticSettings:
    embedder: str = EMBEDDER
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise InputError(
                f"the threshold {self.threshold:g} is not above 0 and at most 1.",
                f"The default is {THRESHOLD}; a higher one finds less.",
            )


class _Sought(NamedTuple):
    """The stretches of item `owners[k]` run from `firsts[k]` up to `firsts[k + 1]`."""

    owners: list[int]
    firsts: list[int]
    stretches: list[Stretch]
    vectors: Vectors
    lengths: Vectors


class _Piece(NamedTuple):
    number: int
    document: Document
    spans: list[Span]

    @property
    def texts(self) -> list[str]:
        return [self.document.text[start:end] for start, end in self.spans]


class SemanticIndex:
    """A document's matches depend on it and the items alone. `unsearched` items are too short."""

    def __init__(self, items: Sequence[Item], settings: SemanticSettings | None = None) -> None:
        embedding.check_installed()
        self.settings = settings or SemanticSettings()
        self._ids = [item.id for item in items]
        self._texts = list(map(semantic_items.request, items))
        self._sentences = semantic_items.own_sentences(items)
        self.unsearched = [i for i, own in zip(self._ids, self._sentences, strict=True) if not own]
        longest = min(max(map(len, self._sentences), default=0), semantic_items.MOST_SENTENCES)
        # A rewording may split sentences.
        self._widest = longest + 2

    def prepare(self) -> Self:
        """Embed the items now, so that copies sent to workers need not each do it."""
        if any(self._sentences):
            _ = self._sought
        return self

    def matches(self, documents: Iterable[Document]) -> Iterator[Match]:
        """For each document, the best passage of each item that reaches the threshold."""
        if not any(self._sentences):
            return
        best: dict[int, Match] = {}
        current = 0
        for piece, vectors in self._embedded(documents):
            if piece.number != current:
                yield from (best[owner] for owner in sorted(best))
                best, current = {}, piece.number
            for owner, match in self._in(piece, vectors):
                if owner not in best or match.similarity > best[owner].similarity:
                    best[owner] = match
        yield from (best[owner] for owner in sorted(best))

    @cached_property
    def _sought(self) -> _Sought:
        everything = [sentence for own in self._sentences for sentence in own]
        vectors = embedding.embed(self.settings.embedder, everything)
        owners, firsts, stretches, start = [], [0], [], 0
        for owner, own in enumerate(self._sentences):
            rows, start = vectors[start : start + len(own)], start + len(own)
            if own:
                stretches += [stretch(own[s], rows[s]) for s in semantic_items.stretches(own)]
                owners.append(owner)
                firsts.append(len(stretches))
        means = np.stack([each.lengths @ each.vectors for each in stretches])
        lengths = np.array([each.lengths.sum() for each in stretches])
        return _Sought(owners, firsts, stretches, _unit(means), lengths)

    def _embedded(self, documents: Iterable[Document]) -> Iterator[tuple[_Piece, Vectors]]:
        for batch in _batches(self._pieces(documents)):
            texts = [text for piece in batch for text in piece.texts]
            ends = np.cumsum([len(piece.spans) for piece in batch])
            vectors = embedding.embed(self.settings.embedder, texts)
            yield from zip(batch, np.split(vectors, ends[:-1]), strict=True)

    def _pieces(self, documents: Iterable[Document]) -> Iterator[_Piece]:
        """Blocks overlap by the widest run, so that none is cut in two."""
        for number, document in enumerate(documents):
            if spans := list(sentences(document.text)):
                for start in range(0, max(len(spans) - self._widest, 1), _BLOCK):
                    yield _Piece(number, document, spans[start : start + _BLOCK + self._widest])

    def _in(self, piece: _Piece, vectors: Vectors) -> Iterator[tuple[int, Match]]:
        sought, texts, threshold = self._sought, piece.texts, self.settings.threshold
        for run, cosines in self._runs(texts, vectors):
            by_item = np.maximum.reduceat(cosines, sought.firsts[:-1])
            if not (candidates := nearest(by_item, threshold)):
                continue
            passage = piece.document.text[piece.spans[run.start][0] : piece.spans[run.stop - 1][1]]
            stated = numbers(passage)
            for k, crowd in candidates:
                first = sought.firsts[k]
                own = sought.stretches[first + int(cosines[first : sought.firsts[k + 1]].argmax())]
                score = round(similarity(own, vectors[run], stated, float(by_item[k]), crowd), 3)
                if score >= threshold:
                    yield sought.owners[k], self._match(k, own, piece.document, passage, score)

    def _runs(self, texts: list[str], vectors: Vectors) -> Iterator[tuple[slice, Vectors]]:
        """Every run of sentences, with its cosine to each stretch that it is long enough for."""
        sought = self._sought
        lengths = np.array(list(map(length, texts)), dtype=np.float32)
        weighted = vectors * lengths[:, None]
        singles = weighted @ sought.vectors.T
        sums, dots, totals = weighted, singles, lengths
        for width in range(1, min(self._widest, len(texts)) + 1):
            cosines = dots / np.linalg.norm(sums, axis=1, keepdims=True)
            cosines[totals[:, None] < _LEAST_LENGTH * sought.lengths] = 0
            yield from ((slice(start, start + width), row) for start, row in enumerate(cosines))
            sums, dots = sums[:-1] + weighted[width:], dots[:-1] + singles[width:]
            totals = totals[:-1] + lengths[width:]

    def _match(self, k: int, own: Stretch, document: Document, passage: str, score: float) -> Match:
        owner = self._sought.owners[k]
        whole = len(own.sentences) == len(self._sentences[owner])
        return Match(
            item=self._ids[owner],
            source=document.source,
            place=document.place,
            kind="semantic",
            similarity=score,
            text=self._texts[owner] if whole else f"… {' '.join(own.sentences)} …",
            passage=passage,
        )


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    batch: list[_Piece] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        if (size := size + len(piece.spans)) >= _SENTENCES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit
