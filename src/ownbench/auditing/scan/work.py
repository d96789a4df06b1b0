"""Scanning some pieces of a corpus. The same code runs here, on other cores or on a cluster."""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ownbench.auditing.scan.documents import Document
from ownbench.auditing.scan.needles import text_of
from ownbench.auditing.scan.overlap import OverlapIndex
from ownbench.auditing.scan.results import Match
from ownbench.auditing.scan.tally import Tally
from ownbench.core.types import Item
from ownbench.files.corpus import Piece, read_piece
from ownbench.files.corpus_blocks import Block, CorpusOptions, Fault, Visit

if TYPE_CHECKING:
    from ownbench.auditing.scan.semantic import SemanticIndex

_PARAGRAPH = re.compile(r"\S(?:[^\n]+|\n(?![ \t\r]*\n))*+")
# A model's tokenizer cannot be used from two threads, and a Dask worker may have several.
_embedding = threading.Lock()


class Scanned(NamedTuple):
    """One piece's result. `read` says whether it held any text."""

    number: int
    matches: list[Match]
    counts: dict[str, int]
    faults: list[Fault]
    lines: int
    read: bool


@dataclass(frozen=True)
class Settings:
    """`keep` matches are kept for each item. A partial copy needs a share of `min_overlap`."""

    fields: tuple[str, ...] = ()
    encoding: str | None = None
    keep: int = 5
    min_overlap: float = 0.0


class Scanner:
    def __init__(
        self, items: Sequence[Item], settings: Settings, semantic: "SemanticIndex | None" = None
    ) -> None:
        self.items, self.settings, self.semantic = list(map(_bare, items)), settings, semantic
        longest = max(len("".join([text_of(i), *i.choices]).encode()) for i in self.items)
        # Diacritics and escapes make a copy several times as long.
        margin = min(4 * longest + 2048, 4 << 20)
        self._options = CorpusOptions(settings.fields, settings.encoding, margin)

    def __getstate__(self) -> dict[str, object]:
        """The index is many times larger than the items, and quick to build."""
        return {name: value for name, value in vars(self).items() if name != "index"}

    @cached_property
    def index(self) -> OverlapIndex:
        return OverlapIndex(self.items)

    def __call__(self, pieces: Sequence[tuple[int, Piece]]) -> list[Scanned]:
        return [self._scan(number, piece) for number, piece in pieces]

    def _scan(self, number: int, piece: Piece) -> Scanned:
        visit, tally, read = Visit(self._options), Tally(self.settings.keep), False
        for block in read_piece(piece, visit):
            read = read or any(text and not text.isspace() for text in block.texts)
            copies = [
                match
                for match in self.index.matches(block)
                if match.similarity >= self.settings.min_overlap
            ]
            tally.add([*copies, *self._reworded(block, copies)])
        # Each stripe of a file meets the same faults.
        faults = [f for f in visit.faults if piece.kind or not piece.start or not f.times]
        matches = [match for _, match in tally.kept()]
        return Scanned(number, matches, dict(tally.counts), faults, visit.lines, read)

    def _reworded(self, block: Block, copies: list[Match]) -> Iterator[Match]:
        if self.semantic is None:
            return
        parts = list(_parts(block))
        documents = [Document(block.source, str(k), text) for k, (_, text) in enumerate(parts)]
        with _embedding:
            matches = list(self.semantic.matches(documents))
        copied = {(copy.item, copy.place) for copy in copies}
        for match in matches:
            number, text = parts[int(match.place)]
            near = range(number, number + 1)
            if block.span:
                passage = match.passage or ""
                number += text.count("\n", 0, max(text.find(passage), 0))
                near = range(number, number + passage.count("\n") + 1)
            if all((match.item, f"{block.unit} {k}") not in copied for k in near):
                yield replace(match, place=f"{block.unit} {number}")


def _bare(item: Item) -> Item:
    """No more of an item is sent to a worker than is looked for."""
    return Item(
        item.id,
        tuple(turn for turn in item.messages if turn.role != "system"),
        item.references,
        choices=item.choices,
        follow_ups=item.follow_ups,
    )


def _parts(block: Block) -> Iterator[tuple[int, str]]:
    """Records, or the paragraphs of running text, each with its number."""
    if block.span is None:
        yield from zip(block.numbers, block.texts, strict=True)
        return
    (text,), (line,), (start, end), counted = block.texts, block.numbers, block.span, 0
    for found in _PARAGRAPH.finditer(text, start):
        if found.start() >= end:
            return
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        yield line, found[0]
