"""Parquet, Arrow, and data that is already in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from ownbench.files import limits
from ownbench.files.records import Reading, Records

PARQUET = b"PAR1"
ARROW_FILE = b"ARROW1"
ARROW_STREAM = b"\xff\xff\xff\xff"
_BATCH_ROWS = 20_000


def read(stream: IO[bytes], start: bytes, reading: Reading) -> Records:
    import polars as pl

    number = 1
    try:
        for frame in _batches(stream, start, reading):
            # A 32-bit 0.1 would otherwise become 0.10000000149.
            exact = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
            yield from enumerate(exact.iter_rows(named=True), number)
            number += frame.height
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise reading.error(
            f"it is cut short or damaged ({str(error).splitlines()[0]}).", "Export it again."
        ) from None


def _batches(stream: IO[bytes], start: bytes, reading: Reading) -> Iterator[Any]:
    import polars as pl

    if start.startswith(PARQUET):
        scan = pl.scan_parquet(stream)
        # The footer gives the count, so a tiny file of a billion rows is never expanded.
        rows = scan.select(pl.len()).collect().item()
        check_rows(rows, reading)
        for offset in range(0, rows, _BATCH_ROWS):
            yield scan.slice(offset, _BATCH_ROWS).collect()
    else:
        data = stream.read()
        frame = pl.read_ipc(data) if start.startswith(ARROW_FILE) else pl.read_ipc_stream(data)
        check_rows(frame.height, reading)
        yield frame


def check_rows(rows: int, reading: Reading) -> None:
    if rows > limits.ROWS:
        raise reading.error(
            f"it has more than the limit of {limits.ROWS:,} rows.", "Pass a sample of it."
        )


def from_memory(data: Any, reading: Reading) -> Records:
    """A Polars or pandas frame, an Arrow table, a dict of columns, or an iterable of dicts."""
    for number, row in enumerate(_rows(data, reading), 1):
        if not isinstance(row, Mapping):
            raise reading.error("it is not a dict of column names and values.", row=number)
        yield number, {str(name): _plain(cell) for name, cell in row.items()}


def _rows(data: Any, reading: Reading) -> Iterable[Any]:
    rows: Iterable[Any]
    if hasattr(data, "iter_rows"):
        rows = data.iter_rows(named=True)
    elif hasattr(data, "to_pylist"):
        rows = data.to_pylist()
    elif hasattr(data, "reset_index"):
        if not data.columns.is_unique:
            raise reading.error("two columns have the same name.", "Rename one.")
        named_index = all(name and name not in data.columns for name in data.index.names)
        frame = (data.reset_index() if named_index else data).astype(object)
        rows = frame.where(frame.notna(), None).to_dict("records")
    elif isinstance(data, Mapping):
        if len({len(column) for column in data.values()}) > 1:
            raise reading.error("its columns differ in length.", "Fill the gaps with None.")
        rows = (dict(zip(data, cells, strict=True)) for cells in zip(*data.values(), strict=True))
    elif isinstance(data, Iterable):
        rows = data
    else:
        raise reading.error(
            f"a {type(data).__name__} is not a table.", "Pass a path, a frame or a list of dicts."
        )
    return rows


def _plain(cell: Any, depth: int = 0) -> Any:
    """pandas holds the lists of a Parquet file as NumPy arrays, at any depth."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if depth < limits.NESTING and isinstance(cell, tuple | list):
        return [_plain(inner, depth + 1) for inner in cell]
    if depth < limits.NESTING and isinstance(cell, dict):
        return {key: _plain(inner, depth + 1) for key, inner in cell.items()}
    return cell
