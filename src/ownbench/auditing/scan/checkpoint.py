"""What a scan has done so far, as a line for each piece, so that a killed scan can resume."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ownbench.auditing.scan.results import Match
from ownbench.auditing.scan.work import Scanned
from ownbench.core.fingerprint import fingerprint
from ownbench.core.plain import plain
from ownbench.files.corpus import Piece
from ownbench.files.corpus_blocks import Fault

_KEEP_SECONDS = 30 * 24 * 3600


class Checkpoint:
    """`key` stands for the items and the settings. A piece is known by its file's size and time."""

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
        """A piece that could not be read is tried again."""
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
