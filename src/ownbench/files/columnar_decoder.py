"""Decodes Parquet or Arrow from standard input into pickled batches on standard output.

It is a process of its own because damaged data can make the decoder abort, which nothing catches.
"""

import pickle
import sys
from collections.abc import Iterator
from typing import IO, Any

from arro3.io import read_ipc, read_ipc_stream, read_parquet

from ownbench.files import limits

_BATCH_ROWS = 2_000
_SMALL_BYTES = 16 * limits.MIB


def _messages(data: IO[bytes]) -> Iterator[Any]:
    """Each is a count of rows, or names, columns and the places of those with 32-bit floats."""
    small = data.seek(0, 2) <= _SMALL_BYTES
    rows = 0
    # Counted first, so that a tiny file of a billion rows is never expanded.
    for batch in _batches(data) if small else ():
        if (rows := rows + batch.num_rows) > limits.ROWS:
            yield rows
    for batch in _batches(data):
        for first in range(0, batch.num_rows, _BATCH_ROWS):
            columns = batch.slice(first, min(_BATCH_ROWS, batch.num_rows - first)).columns
            narrow = [k for k, column in enumerate(columns) if column.type == column.type.float32()]
            yield batch.column_names, list(map(_cells, columns)), narrow


def _batches(data: IO[bytes]) -> Any:
    data.seek(0)
    start = data.read(6)
    data.seek(0)
    if start.startswith(b"PAR1"):
        return read_parquet(data, batch_size=_BATCH_ROWS)
    return read_ipc(data) if start == b"ARROW1" else read_ipc_stream(data)


def _cells(column: Any) -> list[Any]:
    cells: list[Any] = column.to_pylist()
    return list(map(_with_dicts, cells)) if "Map" in str(column.type) else cells


def _with_dicts(cell: Any) -> Any:
    """A map comes as a list of pairs."""
    if isinstance(cell, list) and cell and isinstance(cell[0], tuple):
        cell = dict(cell)
    if isinstance(cell, dict):
        return {key: _with_dicts(inner) for key, inner in cell.items()}
    return list(map(_with_dicts, cell)) if isinstance(cell, list) else cell


if __name__ == "__main__":
    for message in _messages(sys.stdin.buffer):
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.flush()
