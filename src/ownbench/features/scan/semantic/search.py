"""Finding reworded and translated items.

Each sentence is embedded once. A run of sentences has their mean as its vector, so every run in a
document can be tried against every item at little further cost. The runs that come near are then
embedded whole, which reads each sentence in its context, and scored again.

Where the embedder has a quick form, that screens the corpus first, with every bar a little lower.
What passes is embedded again by the model itself, whose vectors alone decide a match.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
# The embedder's quick form moves 99 scores in 100 by under the first, and a few in dialects by up
# to the second. Only the last bar needs the second, since few matches come near the others.
_MARGIN, _LAST_MARGIN = 0.02, 0.06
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


class _Piece(NamedTuple):
    number: int
    document: Document
    spans: list[Span]
    first: int
    """The sentences before this one are only context; the piece before has their runs."""

    @property
    def texts(self) -> list[str]:
        return [self.document.text[start:end] for start, end in self.spans]


class _Lead(NamedTuple):
    """A run of a piece that comes near a stretch of entry `k`. `vectors` are of its sentences."""

    piece: _Piece
    among: EmbeddedItems
    k: int
    stretch: Stretch
    passage: str
    vectors: Vectors
    doubt: float
    score: float
    read: list[str]
    """The sentences that its score rests on."""


# A piece's place in its batch, whether a question is sought alone, and the entry that is sought.
_Target = tuple[int, bool, int]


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

    def _embed_new(self, texts: Sequence[str], known: dict[str, Vectors]) -> Vectors:
        """Return the texts' vectors, embedding only those not `known` and adding them to it."""
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, embedding.embed(self.settings.embedder, new), strict=True))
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
        known: dict[str, Vectors] = {}
        if not (leads := self._best_leads(batch, known)):
            return
        name, bar = self.settings.embedder, self.settings.threshold
        wholes = self._embed_new([lead.passage for lead in leads], known)
        owns = self._embed_own([lead.stretch.text for lead in leads])
        scored = zip(leads, map(self._score, leads, wholes, owns), strict=True)
        found = [(lead, score) for lead, score in scored if score >= bar]
        alone = [lead for lead, _ in found if lead.among is not self._embedded]
        texts = [text for lead in alone for text in (lead.stretch.text, lead.passage)]
        tokens = embedding.embed_tokens(name, texts) if texts else {}
        for lead, score in found:
            lost = 0.0
            if lead.among is not self._embedded:
                lost = questions.uncovered(lead.stretch.text, lead.passage, tokens)
            if (left := round(score - lost, 3)) >= bar:
                yield lead.piece.number, self._match(lead, left)

    def _best_leads(self, batch: list[_Piece], known: dict[str, Vectors]) -> list[_Lead]:
        """Return each target's best lead by the model's own vectors, which are added to `known`."""
        pieces, texts = dict(enumerate(batch)), [text for piece in batch for text in piece.texts]
        if not embedding.has_quick_form(self.settings.embedder):
            self._embed_new(texts, known)
            return [own[0] for own in self._leads(pieces, known, 0).values()]
        quick = self._embed_quickly(texts)
        if not (passed := self._screen(self._leads(pieces, quick, _MARGIN), quick)):
            return []
        self._embed_new([t for own in passed.values() for lead in own for t in lead.read], known)
        near = self._leads({at: pieces[at] for at, _, _ in passed}, quick | known, 0)
        return [own[0] for target, own in near.items() if target in passed]

    def _embed_quickly(self, texts: Sequence[str]) -> dict[str, Vectors]:
        if not texts:
            return {}
        return dict(zip(texts, embedding.embed_quickly(self.settings.embedder, texts), strict=True))

    def _screen(
        self, near: dict[_Target, list[_Lead]], quick: dict[str, Vectors]
    ) -> dict[_Target, list[_Lead]]:
        """Keep the targets that one of their leads may match, by the quick vectors."""
        bar, least = self.settings.threshold, self.settings.threshold - _LAST_MARGIN
        # A lead that already reaches the threshold seldom fails, so it is not worth a second look.
        unsure = {target: own for target, own in near.items() if own[0].score < bar}
        texts = [t for own in unsure.values() for e in own for t in (e.passage, e.stretch.text)]
        wholes = quick | self._embed_quickly([text for text in texts if text not in quick])
        return {
            target: own
            for target, own in near.items()
            if target not in unsure
            or any(
                self._score(lead, wholes[lead.passage], wholes[lead.stretch.text]) >= least
                for lead in own
            )
        }

    def _leads(
        self, pieces: Mapping[int, _Piece], vectors: Mapping[str, Vectors], margin: float
    ) -> dict[_Target, list[_Lead]]:
        """Return each target's best lead, and after it those within `margin` of it."""
        found: dict[_Target, list[_Lead]] = defaultdict(list)
        for at, piece in pieces.items():
            units = np.stack([vectors[text] for text in piece.texts])
            for among, passages in filter(None, [(self._embedded, None), self._asked]):
                for lead in self._near_runs(piece, units, among, passages, margin):
                    own = found[at, bool(passages), lead.k]
                    ranked = sorted([*own, lead], key=lambda each: -each.score)
                    own[:] = [each for each in ranked if each.score >= ranked[0].score - margin]
        return found

    def _near_runs(
        self,
        piece: _Piece,
        units: Vectors,
        among: EmbeddedItems,
        passages: list[questions.Passage] | None,
        margin: float,
    ) -> Iterator[_Lead]:
        """The runs near an entry, by the means of the sentences. Questions have `passages`."""
        least, texts = self.settings.threshold - _SLACK - margin, piece.texts
        lengths = np.array(list(map(length, texts)), dtype=np.float32)
        vectors = units * lengths[:, None]
        beside = questions.CONTEXT if passages else 0
        for run, cosines in self._runs(vectors, lengths, among, least):
            by_item = among.by_item(cosines)
            if run.start < piece.first or not (near := nearest(by_item, least)):
                continue
            passage = piece.document.text[piece.spans[run.start][0] : piece.spans[run.stop - 1][1]]
            stated, first = numbers(passage), near[0][0]
            read = texts[max(run.start - beside, 0) : run.stop + beside]
            for k, cost in near:
                # Questions on one passage are alike, so a run counts for the nearest only.
                behind = passages and by_item[k] < by_item[first] - margin
                if behind and among.wholes[k] @ among.wholes[first] < _VARIANT:
                    continue
                for own in among.best_stretches(cosines, k, margin):
                    doubt = 0.0
                    if passages:
                        doubt = questions.doubt(own.sentences, passages[k], texts, units, run)
                    score = similarity(own, vectors[run], stated, float(by_item[k]), cost + doubt)
                    if score > least:
                        yield _Lead(piece, among, k, own, passage, vectors[run], doubt, score, read)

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

    def _match(self, lead: _Lead, score: float) -> Match:
        owner, own = lead.among.owners[lead.k], lead.stretch
        whole = lead.among is self._embedded and len(own.sentences) == len(self._sentences[owner])
        return Match(
            item=self._ids[owner],
            source=lead.piece.document.source,
            place=lead.piece.document.place,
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
