"""Finding reworded and translated items.

Each sentence is embedded once. A run of sentences has their mean as its vector, so every run in a
document can be tried against every item at little further cost. The runs that come near are then
embedded whole, which reads each sentence in its context, and scored again.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple, Self

import numpy as np

from ownbench.core.errors import InputError
from ownbench.core.types import Item
from ownbench.features.scan.corpus.text import Document
from ownbench.features.scan.result import Match
from ownbench.features.scan.semantic import embedding, questions
from ownbench.features.scan.semantic import sentences as semantic_sentences
from ownbench.features.scan.semantic.embedding import Vectors
from ownbench.features.scan.semantic.sentences import (
    EmbeddedItems,
    Span,
    Stretch,
    crowding,
    length,
    nearest,
    numbers,
    sentences,
    similarity,
)

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
THRESHOLD = 0.68

_SENTENCES_AT_ONCE = 4096
_BLOCK = 256
_LINE = 70
# How far below the threshold the first, rough score of a real match may fall.
_SLACK = 0.1
# Items this close are variants of one item, which must not hide each other.
_VARIANT = 0.9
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


class _Lead(NamedTuple):
    """A passage that comes near a stretch of entry `k`. `vectors` are of its sentences."""

    among: EmbeddedItems
    k: int
    stretch: Stretch
    passage: str
    vectors: Vectors
    doubt: float
    score: float


class _Piece(NamedTuple):
    number: int
    document: Document
    spans: list[Span]
    first: int
    """The sentences before this one are only context; the piece before has their runs."""

    @property
    def texts(self) -> list[str]:
        return [self.document.text[start:end] for start, end in self.spans]


class SemanticIndex:
    """Finds rewordings of the items in documents.

    A document's matches depend on it and the items alone. `unsearched` items are too short.
    """

    def __init__(self, items: Sequence[Item], settings: SemanticSettings | None = None) -> None:
        embedding.check_installed()
        self.settings = settings or SemanticSettings()
        self._ids = [item.id for item in items]
        self._texts = list(map(semantic_sentences.request, items))
        self._sentences = semantic_sentences.own_sentences(items)
        self.unsearched = [i for i, own in zip(self._ids, self._sentences, strict=True) if not own]
        self._questions = questions.questions(self._texts, self._sentences)
        self._known: dict[str, Vectors] = {}
        # A rewording may split sentences, and so do wrapped lines.
        lines = (len(own) + sum(map(length, own)) // _LINE for own in self._sentences)
        self._widest = min(max(lines, default=0), semantic_sentences.MOST_SENTENCES) + 2

    def prepare(self) -> Self:
        """Embed the items now, so that copies sent to workers need not each do it."""
        if any(self._sentences):
            _ = self._embedded, self._asked
        return self

    def matches(self, documents: Iterable[Document]) -> Iterator[Match]:
        """For each document, the best passage of each item that reaches the threshold."""
        if not any(self._sentences):
            return
        found = (each for batch in _batches(self._pieces(documents)) for each in self._in(batch))
        for _, own in groupby(found, key=itemgetter(0)):
            ranked = sorted((match for _, match in own), key=lambda m: (m.item, -m.similarity))
            yield from (next(same) for _, same in groupby(ranked, key=attrgetter("item")))

    @cached_property
    def _embedded(self) -> EmbeddedItems:
        return semantic_sentences.embed_items(self._sentences, self._embed_own)

    @cached_property
    def _asked(self) -> questions.EmbeddedQuestions | None:
        return questions.embed_questions(self._questions, self._embed_own)

    def _embed_own(self, texts: Sequence[str]) -> Vectors:
        return self._embed_new(texts, self._known)

    def _embed(self, texts: Sequence[str]) -> Vectors:
        return embedding.embed(self.settings.embedder, texts)

    def _embed_new(self, texts: Sequence[str], known: dict[str, Vectors]) -> Vectors:
        """Return the texts' vectors, embedding only those not `known` and adding them to it."""
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, self._embed(new), strict=True))
        return np.stack([known[text] for text in texts])

    def _pieces(self, documents: Iterable[Document]) -> Iterator[_Piece]:
        """Cut documents into blocks that overlap by the widest run, so that none is cut in two."""
        for number, document in enumerate(documents):
            if spans := list(sentences(document.text)):
                for start in range(0, max(len(spans) - self._widest, 1), _BLOCK):
                    first = min(start, questions.CONTEXT)
                    own = spans[start - first : start + _BLOCK + self._widest]
                    yield _Piece(number, document, own, first)

    def _in(self, batch: list[_Piece]) -> Iterator[tuple[int, Match]]:
        ends = np.cumsum([len(piece.spans) for piece in batch])
        known: dict[str, Vectors] = {}
        texts = [text for piece in batch for text in piece.texts]
        rows = np.split(self._embed_new(texts, known), ends[:-1])
        leads = [
            (piece, lead)
            for piece, vectors in zip(batch, rows, strict=True)
            for lead in self._leads(piece, vectors)
        ]
        if not leads:
            return
        wholes = self._embed_new([lead.passage for _, lead in leads], known)
        owns = self._embed_own([lead.stretch.text for _, lead in leads])
        for (piece, lead), whole, own in zip(leads, wholes, owns, strict=True):
            if (score := self._score(lead, whole, own)) >= self.settings.threshold:
                yield piece.number, self._match(lead, piece.document, score)

    def _leads(self, piece: _Piece, vectors: Vectors) -> list[_Lead]:
        """The best run for each item, and for each question that is also sought alone."""
        leads = self._best_runs(piece, vectors, self._embedded, None)
        if self._asked:
            leads += self._best_runs(piece, vectors, *self._asked)
        return leads

    def _best_runs(
        self,
        piece: _Piece,
        units: Vectors,
        among: EmbeddedItems,
        passages: list[questions.Passage] | None,
    ) -> list[_Lead]:
        """Each entry's best run, by the means of the sentences. Questions have `passages`."""
        least, texts = self.settings.threshold - _SLACK, piece.texts
        best: dict[int, _Lead] = {}
        lengths = np.array(list(map(length, texts)), dtype=np.float32)
        vectors = units * lengths[:, None]
        for run, cosines in self._runs(vectors, lengths, among, least):
            by_item = among.by_item(cosines)
            if run.start < piece.first or not (near := nearest(by_item, least)):
                continue
            passage = piece.document.text[piece.spans[run.start][0] : piece.spans[run.stop - 1][1]]
            stated = numbers(passage)
            for k, cost in near:
                own, doubt = among.stretches[among.best_stretch(cosines, k)], 0.0
                if passages:
                    # Questions on one passage are alike, so a run counts for the nearest only.
                    if among.wholes[k] @ among.wholes[near[0][0]] < _VARIANT:
                        continue
                    doubt = questions.doubt(own.sentences, passages[k], texts, units, run)
                score = similarity(own, vectors[run], stated, float(by_item[k]), cost + doubt)
                if score > (best[k].score if k in best else least):
                    best[k] = _Lead(among, k, own, passage, vectors[run], doubt, score)
        return list(best.values())

    def _score(self, lead: _Lead, whole: Vectors, own: Vectors) -> float:
        wholes = lead.among.wholes
        variants = np.flatnonzero(wholes @ wholes[lead.k] >= _VARIANT)
        cost, stated = crowding(wholes @ whole, variants) + lead.doubt, numbers(lead.passage)
        return round(similarity(lead.stretch, lead.vectors, stated, float(own @ whole), cost), 3)

    def _runs(
        self, weighted: Vectors, lengths: Vectors, among: EmbeddedItems, least: float
    ) -> Iterator[tuple[slice, Vectors]]:
        """Each run that reaches `least`, with its cosine to each stretch it is long enough for."""
        singles = weighted @ among.means.T
        sums, dots, totals = weighted, singles, lengths
        for width in range(1, min(self._widest, len(lengths)) + 1):
            cosines = dots / np.linalg.norm(sums, axis=1, keepdims=True)
            cosines[totals[:, None] < _LEAST_LENGTH * among.lengths] = 0
            for start in np.flatnonzero(cosines.max(axis=1) >= least).tolist():
                yield slice(start, start + width), cosines[start]
            sums, dots = sums[:-1] + weighted[width:], dots[:-1] + singles[width:]
            totals = totals[:-1] + lengths[width:]

    def _match(self, lead: _Lead, document: Document, score: float) -> Match:
        owner, own = lead.among.owners[lead.k], lead.stretch
        whole = lead.among is self._embedded and len(own.sentences) == len(self._sentences[owner])
        return Match(
            item=self._ids[owner],
            source=document.source,
            place=document.place,
            kind="semantic",
            similarity=score,
            text=self._texts[owner] if whole else f"… {own.text} …",
            passage=lead.passage,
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
