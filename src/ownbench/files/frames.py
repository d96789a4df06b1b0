"""Data that is already in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

from ownbench.files import limits
from ownbench.files.records import Reading, Records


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
