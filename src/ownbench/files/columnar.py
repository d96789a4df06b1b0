"""Parquet and Arrow files."""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np

from ownbench.files import limits
from ownbench.files.frames import check_rows
from ownbench.files.records import Reading, Records
from ownbench.files.source import size_of

PARQUET = b"PAR1"
SIGNATURES = (PARQUET, b"ARROW1", b"\xff\xff\xff\xff")
_BATCH_ROWS = 2_000
_SMALL_BYTES = 16 * limits.MIB
_REWRITE = """
import sys
from arro3 import io
read = io.read_ipc if sys.argv[1] == "file" else io.read_ipc_stream
io.write_ipc_stream(read(sys.stdin.buffer.read()), sys.argv[2], compression=None)
"""


def read(stream: IO[bytes], start: bytes, reading: Reading) -> Records:
    number = 1
    for names, columns in _columns(stream, start, reading):
        for cells in zip(*columns, strict=True):
            yield number, dict(zip(names, cells, strict=True))
            number += 1


def _columns(
    stream: IO[bytes], start: bytes, reading: Reading
) -> Iterator[tuple[list[str], list[list[Any]]]]:
    batches = _parquet(stream, reading) if start.startswith(PARQUET) else _arrow(stream, start)
    while True:
        try:
            if (batch := next(batches, None)) is None:
                return
            names, columns = batch.column_names, list(map(_cells, batch.columns))
        except BaseException as error:
            # The decoder raises plain Exceptions, and a panic is not even one of those.
            ours = type(error).__module__.startswith("ownbench")
            if ours or not (isinstance(error, Exception) or "Panic" in type(error).__name__):
                raise
            said = str(error).partition("\n")[0][:200]
            raise reading.error(
                f"it is cut short or damaged ({said}).", "Export it again."
            ) from None
        if len(set(names)) < len(names):
            raise reading.error("two columns have the same name.", "Rename one.")
        yield names, columns


def _parquet(stream: IO[bytes], reading: Reading) -> Iterator[Any]:
    from arro3.io import read_parquet

    if size_of(stream) > _SMALL_BYTES:
        yield from read_parquet(stream, batch_size=_BATCH_ROWS)
        return
    # Counted first, so that a tiny file of a billion rows is never expanded.
    stream.seek(0)
    data, rows = stream.read(), 0
    for batch in read_parquet(io.BytesIO(data), batch_size=_BATCH_ROWS):
        check_rows(rows := rows + batch.num_rows, reading)
    yield from read_parquet(io.BytesIO(data), batch_size=_BATCH_ROWS)


def _arrow(stream: IO[bytes], start: bytes) -> Iterator[Any]:
    """A damaged length makes the decoder abort its process, so another process goes first."""
    from arro3.io import read_ipc_stream

    with tempfile.TemporaryDirectory() as folder:
        kind, clean = "file" if start.startswith(b"ARROW1") else "stream", f"{folder}/clean"
        command = [sys.executable, "-P", "-c", _REWRITE, kind, clean]
        if subprocess.run(command, input=stream.read(), capture_output=True).returncode:
            raise ValueError("it is no valid Arrow data")
        for batch in read_ipc_stream(clean):
            for first in range(0, batch.num_rows, _BATCH_ROWS):
                yield batch.slice(first, min(_BATCH_ROWS, batch.num_rows - first))


def _cells(column: Any) -> list[Any]:
    cells: list[Any] = column.to_pylist()
    if column.type == column.type.float32():
        # A 32-bit 0.1 would otherwise become 0.10000000149.
        return [cell and float(str(np.float32(cell))) for cell in cells]
    return list(map(_with_dicts, cells)) if "Map" in str(column.type) else cells


def _with_dicts(cell: Any) -> Any:
    """A map comes as a list of pairs."""
    if isinstance(cell, list) and cell and isinstance(cell[0], tuple):
        cell = dict(cell)
    if isinstance(cell, dict):
        return {key: _with_dicts(inner) for key, inner in cell.items()}
    return list(map(_with_dicts, cell)) if isinstance(cell, list) else cell


def parquet_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    from arro3.core import Schema
    from arro3.io import infer_json_schema, read_json, write_parquet

    lines = "\n".join(json.dumps(row, allow_nan=False) for row in rows).encode()
    inferred = infer_json_schema(io.BytesIO(lines))
    schema = Schema([inferred.field(name) for name in {name: 0 for row in rows for name in row}])
    data = io.BytesIO()
    write_parquet(read_json(io.BytesIO(lines), schema), data, compression="zstd(3)")
    return data.getvalue()
