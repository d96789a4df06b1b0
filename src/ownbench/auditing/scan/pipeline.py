"""A whole corpus: handing out its pieces, and putting their results together."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from ownbench.auditing.scan.checkpoint import Checkpoint
from ownbench.auditing.scan.results import Match, Unreadable
from ownbench.auditing.scan.tally import Tally
from ownbench.auditing.scan.work import Scanned, Scanner
from ownbench.core.text import storable
from ownbench.files.corpus import Corpus, Piece
from ownbench.files.corpus_blocks import Fault
from ownbench.running.progress import Progress
from ownbench.running.workers import Results

Batch = list[tuple[int, Piece]]
Spread = Callable[[Scanner, Sequence[Batch]], Results[list[Scanned]]]

_FILES_AT_A_TIME = 200
_TASK = "Scanning (kB)"


class Swept(NamedTuple):
    """`read` says whether any text was found to look at."""

    matches: list[Match]
    counts: dict[str, int]
    unreadable: list[Unreadable]
    read: bool


class Sweep:
    def __init__(self, scanner: Scanner, corpus: Corpus, checkpoint: Checkpoint) -> None:
        self._scanner, self._corpus, self._checkpoint = scanner, corpus, checkpoint
        self._tally = Tally(scanner.settings.keep)
        self._lines: dict[int, int] = {}
        self._faults: dict[int, list[Fault]] = {}
        self._read = False

    def run(self, spread: Spread, batch_bytes: int, log: Progress) -> Swept:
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
        return Swept(list(self._matches(order)), counts, self._unreadable(), self._read)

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
        """A piece counts lines from its own start."""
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
