"""Parquet and Arrow files."""

import io
import json
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

import numpy as np

from ownbench.files.frames import check_rows
from ownbench.files.records import Reading, Records

PARQUET = b"PAR1"
SIGNATURES = (PARQUET, b"ARROW1", b"\xff\xff\xff\xff")
_DECODER = (sys.executable, "-P", "-m", "ownbench.files.columnar_decoder")


def read(stream: IO[bytes], reading: Reading) -> Records:
    number = 1
    for message in _decoded(stream, reading):
        if isinstance(message, int):
            check_rows(message, reading)
        names, columns, narrow = message
        if len(set(names)) < len(names):
            raise reading.error("two columns have the same name.", "Rename one.")
        for place in narrow:
            # A 32-bit 0.1 would otherwise become 0.10000000149.
            columns[place] = [cell and float(str(np.float32(cell))) for cell in columns[place]]
        for cells in zip(*columns, strict=True):
            yield number, dict(zip(names, cells, strict=True))
            number += 1


def _decoded(stream: IO[bytes], reading: Reading) -> Iterator[Any]:
    with ExitStack() as stack:
        if not isinstance(getattr(stream, "raw", None), io.FileIO):
            stream.seek(0)
            shutil.copyfileobj(stream, copy := stack.enter_context(tempfile.TemporaryFile()))
            stream = copy
        stream.flush()
        decoder = stack.enter_context(Popen(_DECODER, stdin=stream, stdout=PIPE, stderr=DEVNULL))
        stack.callback(decoder.kill)
        assert decoder.stdout is not None
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(decoder.stdout)
        if decoder.wait():
            raise reading.error("it is cut short or damaged.", "Export it again.")


def parquet_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    from arro3.core import Schema
    from arro3.io import infer_json_schema, read_json, write_parquet

    lines = "\n".join(json.dumps(row, allow_nan=False) for row in rows).encode()
    inferred = infer_json_schema(io.BytesIO(lines))
    schema = Schema([inferred.field(name) for name in {name: 0 for row in rows for name in row}])
    data = io.BytesIO()
    write_parquet(read_json(io.BytesIO(lines), schema), data, compression="zstd(3)")
    return data.getvalue()
