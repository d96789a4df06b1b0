"""A whole corpus: handing out its pieces, and putting their results together."""

import bisect
import json
import os
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ownbench.core.json_data import plain
from ownbench.core.keys import fingerprint
from ownbench.core.processes import Results
from ownbench.core.text import storable
from ownbench.core.types import Item
from ownbench.features.scan.corpus.pieces import Corpus, Piece, read_piece
from ownbench.features.scan.corpus.text import Block, CorpusOptions, Document, Fault, Visit
from ownbench.features.scan.needles import text_of
from ownbench.features.scan.overlap import OverlapIndex
from ownbench.features.scan.result import Match, Unreadable
from ownbench.project.progress import Progress

if TYPE_CHECKING:
    from ownbench.features.scan.semantic.search import SemanticIndex


_KINDS = ("verbatim", "partial", "semantic")
_Entry = tuple[int, float, int, int, Match]

_PARAGRAPH = re.compile(r"\S(?:[^\n]+|\n(?![ \t\r]*\n))*+")
# A model's tokenizer cannot be used from two threads, and a Dask worker may have several.
_embedding = threading.Lock()

_KEEP_SECONDS = 30 * 24 * 3600

Batch = list[tuple[int, Piece]]

_FILES_AT_A_TIME = 200
_TASK = "Scanning (kB)"


class Tally:
    """Counts matches and keeps each item's best, in whatever order the pieces are added."""

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._best: dict[str, list[_Entry]] = defaultdict(list)
        self._added = 0
        self.counts: Counter[str] = Counter()

    def add(
        self, matches: list[Match], piece: int = 0, counts: Mapping[str, int] | None = None
    ) -> None:
        self.counts.update(counts or [match.item for match in matches])
        for match in matches:
            self._added += 1
            best = self._best[match.item]
            entry = _KINDS.index(match.kind), -match.similarity, piece, self._added, match
            bisect.insort(best, entry)
            del best[self._keep :]

    def kept(self, order: Iterable[str] | None = None) -> list[tuple[int, Match]]:
        """The matches that were kept, each with its piece: item by item, the best first."""
        return [(e[2], e[4]) for item in order or self._best for e in self._best.get(item, ())]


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
    """Scans pieces of a corpus for the items. It is sent to each worker."""

    def __init__(
        self, items: Sequence[Item], settings: Settings, semantic: "SemanticIndex | None" = None
    ) -> None:
        self.items, self.settings, self.semantic = list(map(_bare, items)), settings, semantic
        longest = max(len("".join([text_of(i), *i.choices]).encode()) for i in self.items)
        # Diacritics and escapes make a copy several times as long.
        margin = min(4 * longest + 2048, 4 << 20)
        self._options = CorpusOptions(settings.fields, settings.encoding, margin)

    def __getstate__(self) -> dict[str, object]:
        """Leave out the index, which is many times larger than the items and quick to build."""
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
    """Just what is looked for of an item, so that no more of it is sent to a worker."""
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


class Checkpoint:
    """The results so far, on disk, so that a scan can resume.

    `key` stands for the items and the settings. A piece is known by its file's size and time.
    """

    def __init__(self, folder: Path, key: str, pieces: Sequence[Piece]) -> None:
        self._path = folder / f"{key}.jsonl"
        self._keys = {n: fingerprint(list(p[:-1])) for n, p in enumerate(pieces) if p.path}

    def done(self) -> Iterator[Scanned]:
        waiting = {key: number for number, key in self._keys.items()}
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                # A kill may have cut a line.
                with suppress(ValueError):
                    key, matches, counts, faults, lines, read = json.loads(line)
                    if key in waiting:
                        found = [Match(**match) for match in matches]
                        failed = [Fault(*fault) for fault in faults]
                        yield Scanned(waiting.pop(key), found, counts, failed, lines, read)

    def save(self, results: Sequence[Scanned]) -> None:
        """Append results, but not of a piece that could not be read, which is to be tried again."""
        rows = [
            [self._keys[result.number], *plain(result[1:])]
            for result in results
            if result.number in self._keys and not any(fault.passing for fault in result.faults)
        ]
        if rows:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
            with os.fdopen(os.open(self._path, flags, 0o600), "w") as file:
                file.write("".join(f"\n{json.dumps(row)}" for row in rows))

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def prune(self) -> None:
        with suppress(OSError):
            for path in self._path.parent.glob("*.jsonl"):
                if time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                    path.unlink()


Spread = Callable[[Scanner, Sequence[Batch]], Results[list[Scanned]]]


class CorpusResult(NamedTuple):
    """A whole corpus's result. `read` says whether any text was found to look at."""

    matches: list[Match]
    counts: dict[str, int]
    unreadable: list[Unreadable]
    read: bool


class CorpusScan:
    """One pass over a corpus, which starts from its checkpoint."""

    def __init__(self, scanner: Scanner, corpus: Corpus, checkpoint: Checkpoint) -> None:
        self._scanner, self._corpus, self._checkpoint = scanner, corpus, checkpoint
        self._tally = Tally(scanner.settings.keep)
        self._lines: dict[int, int] = {}
        self._faults: dict[int, list[Fault]] = {}
        self._read = False

    def run(self, spread: Spread, batch_bytes: int, log: Progress) -> CorpusResult:
        pieces = self._corpus.pieces
        for result in self._checkpoint.done():
            self._add(result)
        if self._lines:
            log.note(f"Reused {len(self._lines):,} of {len(pieces):,} parts from an earlier scan.")
        waiting = [pair for pair in enumerate(pieces) if pair[0] not in self._lines]
        if waiting:
            log.start(_TASK, sum(_kilobytes(piece) for _, piece in waiting))
        with closing(spread(self._scanner, list(_batches(waiting, batch_bytes)))) as results:
            for batch in results:
                self._save(batch, log)
                for result in batch:
                    self._add(result)
                log.advance(_TASK, sum(_kilobytes(pieces[result.number]) for result in batch))
        order = [item.id for item in self._scanner.items]
        counts = {item: self._tally.counts[item] for item in order if item in self._tally.counts}
        return CorpusResult(list(self._matches(order)), counts, self._unreadable(), self._read)

    def _save(self, batch: list[Scanned], log: Progress) -> None:
        try:
            self._checkpoint.save(batch)
        except OSError as error:
            log.warn(f"Progress cannot be saved ({error.strerror}), so this scan cannot resume.")

    def _add(self, result: Scanned) -> None:
        self._tally.add(result.matches, result.number, result.counts)
        self._lines[result.number], self._read = result.lines, self._read or result.read
        if result.faults:
            self._faults[result.number] = result.faults

    def _matches(self, order: list[str]) -> Iterator[Match]:
        """The matches kept, with lines counted from the start of the file and not of the piece."""
        before = [0] * len(self._corpus.pieces)
        for number, piece in enumerate(self._corpus.pieces):
            if piece.kind and piece.start:
                before[number] = before[number - 1] + self._lines[number - 1]
        for number, match in self._tally.kept(order):
            unit, _, at = match.place.rpartition(" ")
            yield replace(
                match,
                source=storable(match.source),
                place=f"{unit} {int(at) + before[number]}",
                passage=storable(match.passage or ""),
            )

    def _unreadable(self) -> list[Unreadable]:
        by_source: dict[str, Counter[str]] = {}
        partly: dict[str, bool] = {}
        split = {piece.source for piece in self._corpus.pieces if piece.kind and piece.start}
        found = (fault for number in sorted(self._faults) for fault in self._faults[number])
        for fault in (*self._corpus.faults, *found):
            by_source.setdefault(fault.source, Counter())[fault.reason] += fault.times
            whole = not fault.partly and (fault.source not in split or not self._read)
            partly[fault.source] = partly.get(fault.source, True) and not whole
        return [
            Unreadable(
                storable(source),
                "; ".join(f"{reason}: {n:,}" if n else reason for reason, n in reasons.items()),
                partly[source],
            )
            for source, reasons in by_source.items()
        ]


def _kilobytes(piece: Piece) -> int:
    return piece.weight // 1000 + 1


def _batches(waiting: Batch, batch_bytes: int) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for number, piece in waiting:
        batch.append((number, piece))
        # Taking the text out of a PDF is a hundred times slower than scanning it.
        size += piece.weight * (100 if piece.source.lower().endswith(".pdf") else 1)
        if 2 * size > batch_bytes or len(batch) == _FILES_AT_A_TIME:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
