"""Large tables through Polars, for as long as it would read them as the one reader does."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import numpy as np

from ownbench.files import columnar, limits
from ownbench.files.reader import is_path
from ownbench.files.records import Reading, ReadOptions
from ownbench.files.source import open_bytes, peek

_FEWEST_ROWS, _MOST_ROWS = 5_000, 100_000
_BLOCK_BYTES = 8 * limits.MIB


class UncleanError(Exception):
    """Polars might read this differently."""


def without_gaps(frame: Any) -> Any:
    """The one reader leaves out empty rows."""
    import polars as pl

    # Most tables have a column that is never blank, and the search ends there.
    rest = frame
    for name, dtype in sorted(frame.schema.items(), key=lambda column: column[1] == pl.String):
        column = rest[name]
        blank = column.is_null()
        if dtype == pl.String:
            blank |= column.str.strip_chars() == ""
        if not blank.any():
            return frame
        rest = rest.filter(blank)
    raise UncleanError


def _need(clean: object) -> None:
    if not clean:
        raise UncleanError


def clean_frames(source: Any, reading: Reading, names: list[str]) -> Iterator[tuple[Any, Any]]:
    """Frames, each with its rows' numbers."""
    import polars as pl

    _need(reading.options == ReadOptions())
    if not is_path(source):
        _need(hasattr(source, "columns"))
        yield from _slices(partial(_in_memory, source, names))
        return
    _need(os.path.isfile(source))  # noqa: PTH113
    with open_bytes(os.fspath(source), reading) as data:
        start = peek(data, 8).removeprefix(b"\xef\xbb\xbf")
        if start.startswith(columnar.PARQUET):
            scan = pl.scan_parquet(data)
            yield from _slices(lambda start, size: scan.slice(start, size).collect())
        elif start.startswith(b"{") and reading.unit == "line":
            yield from _blocks(data, 1, _json_lines, quoted=False)
        else:
            mark = reading.delimiter or ""
            _need(mark in (",", ";", "\t"))
            header = data.readline(limits.MIB).removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")
            cells = header.replace(b'"', b"").split(mark.encode())
            # pandas gives its index no name.
            _need(len(cells) == len(names))
            _need(all(cell in (n.encode(), b"") for cell, n in zip(cells, names, strict=True)))
            yield from _blocks(data, 2, partial(_csv, names=names, mark=mark), quoted=True)


def _in_memory(source: Any, names: list[str], start: int, size: int) -> Any:
    import polars as pl

    try:
        frame = pl.DataFrame(getattr(source, "iloc", source)[start : start + size])
    except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
        raise UncleanError from None
    _need(frame.columns == names)
    return frame


def _slices(cut: Callable[[int, int], Any]) -> Iterator[tuple[Any, Any]]:
    done, size = 0, _FEWEST_ROWS
    while (frame := cut(done, size)).height:
        yield np.arange(done + 1, done + frame.height + 1), frame
        done += frame.height
        # Rows that hold whole conversations come a few at a time.
        fitting = 8 * _BLOCK_BYTES * frame.height // (frame.estimated_size() + 1)
        size = min(_MOST_ROWS, max(_FEWEST_ROWS, fitting))


def _blocks(
    data: IO[bytes], line: int, parse: Callable[[bytes], tuple[Any, Any]], *, quoted: bool
) -> Iterator[tuple[Any, Any]]:
    """`parse` gives a block's frame, and how many lines each of its rows takes."""
    while block := data.read(_BLOCK_BYTES) + data.readline(limits.MIB):
        more, quotes = [block], block.count(b'"') * quoted
        while quotes % 2:
            more.append(data.readline(limits.MIB))
            quotes += more[-1].count(b'"')
            _need(more[-1] and len(more) < 10_000)
        block = b"".join(more)
        _need(block.endswith(b"\n") or not data.read(1))
        _need(b"\0" not in block and block.count(b"\r") == block.count(b"\r\n"))
        frame, lines = parse(block)
        _need(lines.sum() == block.count(b"\n") + (not block.endswith(b"\n")))
        yield line + lines.cumsum() - lines, frame
        line += int(lines.sum())


def _json_lines(block: bytes) -> tuple[Any, Any]:
    import polars as pl

    frame = pl.read_ndjson(block, infer_schema_length=None)
    return frame, np.ones(frame.height, dtype=np.int64)


def _csv(block: bytes, names: list[str], mark: str) -> tuple[Any, Any]:
    import polars as pl

    # In a file of tabs, a quote may be just text.
    _need(mark != "\t" or b'"' not in block)
    frame = pl.read_csv(block, separator=mark, has_header=False, infer_schema=False)
    _need(frame.width == len(names))
    frame.columns = names
    marks, lines = block.count(mark.encode()), np.ones(frame.height, dtype=np.int64)
    if b'"' in block:
        inside = frame.select(
            marks=pl.sum_horizontal(pl.all().str.count_matches(mark, literal=True)),
            breaks=pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)),
            spaced=pl.any_horizontal(pl.all().str.contains('^ +"')),
        )
        _need(not inside["spaced"].any())
        marks, lines = marks - int(inside["marks"].sum()), lines + inside["breaks"].to_numpy()
    # Polars fills short rows without a word, and takes a repeated header for data.
    _need(marks == frame.height * (len(names) - 1))
    _need(not (frame[names[-1]] == names[-1]).any())
    return frame, lines
