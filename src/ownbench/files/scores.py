"""A table of per-item scores, long or wide, as Outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.text import count, fold, listing, name_key, shorten
from ownbench.core.types import Candidate, Item, Status
from ownbench.files import roles
from ownbench.files.design import read_clusters, read_slices, read_weights
from ownbench.files.grid import is_unnamed
from ownbench.files.reader import read_table
from ownbench.files.records import ReadOptions
from ownbench.files.scale import find_scale
from ownbench.files.table import Table, vocabulary
from ownbench.files.values import DOLLARS, SCORES, SECONDS, Kind, NumberReader, looks_like

ROLES = (
    roles.ITEM,
    roles.CANDIDATE,
    roles.SCORE,
    roles.REPEAT,
    roles.STATUS,
    roles.CLUSTER,
    roles.WEIGHT,
    roles.COST,
    roles.LATENCY,
)
_DESCRIBES_ITEM = {
    name_key(name)
    for name in (
        *roles.SLICE_NAMES,
        *roles.ITEM.names,
        *roles.INPUT.names,
        *roles.REFERENCE.names,
        *("index", "row", "no", "#", "notes", "comment", "length", "tokens", "timestamp"),
        *("total", "sum", "average", "avg", "mean"),
    )
}
_ANSWER_TEXT = {"output", "extracted", "reason", "input", "reference"}
_FOOTERS = {"total", "totals", "sum", "average", "avg", "mean", "overall", "المجموع", "المتوسط"}
_FOOTERS |= {"accuracy", "grand total", "الاجمالي"}
_MISSING = STATUS_CODE[Status.MISSING]


@dataclass(frozen=True)
class ScoreOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    by: Sequence[str] = ()
    ignore: Sequence[str] = ()
    scale: tuple[float, float] | None = None


class _Cells(NamedTuple):
    """One entry per score in the file. `source` is its position among the table's rows."""

    names: list[str]
    source: NDArray[np.intp]
    candidate: NDArray[np.intp]
    score: NDArray[np.float64]
    cost: NDArray[np.float64]
    latency: NDArray[np.float64]


def read_scores(
    source: Any, options: ScoreOptions, read: ReadOptions | None = None
) -> tuple[Outcomes, list[str]]:
    """The outcomes, and warnings about how the file was read."""
    table = read_table(source, vocabulary(ROLES, options.columns), read)
    for name in options.ignore:
        del table.columns[table.named(name)]
    found = table.assign(ROLES, options.columns)
    long = "candidate" in found and ("score" in found or "candidate" in options.columns)
    ids = _item_ids(table, found, long)
    for name in options.by:
        table.taken.update({} if name == "none" else {table.named(name): "slice"})
    numeric = [name for name in table.columns if looks_like(table, name, SCORES)]
    numbers = NumberReader(table, [name for name in numeric if name != found.get("item")])
    cells = _long(table, found, numbers) if long else _wide(table, found, numbers)
    items, item_of_row = _items(table, found, ids, options.by, numbers)
    item = item_of_row[cells.source]
    repeat = _repeats(table, found.get("repeat"), cells, item, ids)
    scale = find_scale(
        cells.score, cells.candidate, cells.source, cells.names, table, options.scale
    )
    status = _statuses(table, found.get("status"), cells, scale[0])
    absent = np.ones((len(cells.names), len(items)), dtype=bool)
    absent[cells.candidate, item] = False
    no_candidate, no_item = np.nonzero(absent)

    def padded(column: NDArray[Any], filler: float) -> NDArray[Any]:
        return np.concatenate([column, np.full(len(no_item), filler, dtype=column.dtype)])

    outcomes = Outcomes(
        items=items,
        candidates=[Candidate(name) for name in cells.names],
        item=np.concatenate([item, no_item]),
        candidate=np.concatenate([cells.candidate, no_candidate]),
        repeat=padded(repeat, 0),
        status=padded(status, _MISSING),
        score=padded(cells.score, np.nan),
        cost=padded(cells.cost, np.nan),
        latency=padded(cells.latency, np.nan),
        scale=scale,
    )
    return outcomes, table.reading.notes


def _item_ids(table: Table, found: dict[str, str], long: bool) -> list[str]:
    if "item" not in found and not long:
        # In a wide table the rows are the items, so their names are a convenience.
        first = next(iter(table.columns))
        if first in table.taken or not (is_unnamed(first) or _names_rows(table, first)):
            return [str(row) for row in table.rows]
        found["item"] = first
        table.taken[first] = "item"
    column = table.require(found, roles.ITEM, "the item that each score is for")
    ids = table.labels(column)
    while len(ids) > 1 and fold(ids[-1]).rstrip(":") in _FOOTERS and ids.count(ids[-1]) == 1:
        table.reading.note(f"'{ids.pop()}' is a summary and was skipped.", table.rows.pop())
        for cells in table.columns.values():
            cells.pop()
    return table.filled(column, ids, "Name the item, or remove the row if it is a summary.")


def _names_rows(table: Table, column: str) -> bool:
    """Whether every row has its own text, or its own whole number counting up."""
    labels = table.labels(column)
    if len(set(labels)) < len(labels):
        return False
    if len(labels) > 2 and all(label.isdecimal() for label in labels):
        return labels == sorted(labels, key=lambda label: (len(label), label))
    return not looks_like(table, column, SCORES)


def _optional(numbers: NumberReader, column: str | None, kind: Kind, rows: int) -> NDArray[Any]:
    return np.full(rows, np.nan) if column is None else numbers.read(column, kind)


def _long(table: Table, found: Mapping[str, str], numbers: NumberReader) -> _Cells:
    score = table.require(found, roles.SCORE, "the scores")
    labels = table.filled(found["candidate"], table.labels(found["candidate"]), "Name it.")
    codes = {name: code for code, name in enumerate(dict.fromkeys(labels))}
    spelled: dict[str, str] = {}
    for name in codes:
        if (other := spelled.setdefault(name.casefold(), name)) != name:
            raise table.reading.error(
                f"'{name}' and '{other}' differ only in case.",
                "Spell one candidate one way, or give two candidates clearly different names.",
                table.rows[labels.index(name)],
            )
    rows = len(labels)
    return _Cells(
        list(codes),
        np.arange(rows),
        np.array([codes[label] for label in labels], dtype=np.intp),
        numbers.read(score, SCORES),
        _optional(numbers, found.get("cost"), DOLLARS, rows),
        _optional(numbers, found.get("latency"), SECONDS, rows),
    )


def _wide(table: Table, found: Mapping[str, str], numbers: NumberReader) -> _Cells:
    if "candidate" in found:
        table.require(found, roles.SCORE, "the scores")
    if "score" in found:
        table.require(found, roles.CANDIDATE, "the candidate that each score is for")
    for role in ("cost", "latency"):
        if role in found:
            table.reading.note(
                f"'{found[role]}' names no candidate and was ignored. Name such columns "
                f"CANDIDATE_{role}."
            )
    cost, latency = _suffixed(table, roles.COST.names), _suffixed(table, roles.LATENCY.names)
    columns = _suffixed(table, ["score", "correct"]) or _score_columns(table)
    by_key = {name_key(name): name for name in columns}
    for name, column in (cost | latency).items():
        if name_key(name) not in by_key:
            table.reading.note(f"'{column}' matches no candidate's column and was ignored.")
    rows = len(table.rows)

    def stacked(per_name: Mapping[str, str], kind: Kind) -> NDArray[np.float64]:
        keyed = {name_key(name): column for name, column in per_name.items()}
        return np.concatenate(
            [_optional(numbers, keyed.get(name_key(name)), kind, rows) for name in columns]
        )

    return _Cells(
        list(columns),
        np.tile(np.arange(rows), len(columns)),
        np.repeat(np.arange(len(columns)), rows),
        np.concatenate([numbers.read(column, SCORES) for column in columns.values()]),
        stacked(cost, DOLLARS),
        stacked(latency, SECONDS),
    )


def _suffixed(table: Table, suffixes: Sequence[str]) -> dict[str, str]:
    """Columns such as 'gpt latency', by the candidate that they name."""
    found = {}
    for column in table.free():
        spaced = column.lower().replace("_", " ").replace(".", " ")
        for suffix in sorted(suffixes, key=len, reverse=True):
            if spaced.endswith(" " + suffix.replace("_", " ")):
                found[column[: -len(suffix) - 1]] = column
                table.taken[column] = suffix
                break
    return found


def _score_columns(table: Table) -> dict[str, str]:
    spare = [name for name in table.free() if not is_unnamed(name)]
    numeric = [name for name in spare if looks_like(table, name, SCORES)]
    columns = [name for name in numeric if name_key(name) not in _DESCRIBES_ITEM]
    if not any(not table.is_empty(name) for name in columns):
        raise table.reading.error(
            f"no column holds scores. The columns are: {listing(list(table.columns), 15)}.",
            "Use the columns item, candidate and score, or one column of scores per candidate. "
            "To ask models for answers, use `ownbench run`.",
        )
    if skipped := [name for name in numeric if name not in columns and not table.is_empty(name)]:
        table.reading.note(f"not taken as candidates, going by their names: {listing(skipped)}.")
    table.taken.update(dict.fromkeys(columns, "score"))
    return {name: name for name in columns}


def _items(
    table: Table, found: Mapping[str, str], ids: list[str], by: Sequence[str], numbers: NumberReader
) -> tuple[list[Item], NDArray[np.intp]]:
    first: dict[str, int] = {}
    first_row = [first.setdefault(id_, row) for row, id_ in enumerate(ids)]

    def differing(values: Sequence[object]) -> int | None:
        return next((row for row, at in enumerate(first_row) if values[row] != values[at]), None)

    weights = read_weights(table, found.get("weight"), numbers)
    clusters = read_clusters(table, found.get("cluster"))
    spare = [name for name in table.free() if name_key(name) not in _ANSWER_TEXT]
    slices = dict(read_slices(table, by, spare, len(first)))
    if not by:
        slices = {name: labels for name, labels in slices.items() if differing(labels) is None}
    per_item: dict[str, Sequence[object]] = {"weight": weights, "cluster": clusters, **slices}
    for name, values in per_item.items():
        if (row := differing(values)) is not None:
            raise table.reading.error(
                f"item '{shorten(ids[row])}' has another {name} on {table.reading.unit} "
                f"{table.rows[first_row[row]]}.",
                f"Give an item the same {name} on all its rows.",
                table.rows[row],
            )
    items = [
        Item(
            id_,
            slices={name: labels[row] for name, labels in slices.items()},
            cluster=clusters[row],
            frequency=weights[row],
        )
        for id_, row in first.items()
    ]
    return items, np.unique(first_row, return_inverse=True)[1]


def _repeats(
    table: Table, column: str | None, cells: _Cells, item: NDArray[np.intp], ids: list[str]
) -> NDArray[np.intp]:
    """Each score's repeat, having checked that no score is given twice."""
    labels = table.labels(column) if column else [""] * len(table.rows)
    repeat: NDArray[np.intp] = np.unique(labels, return_inverse=True)[1][cells.source]
    key = (item * len(cells.names) + cells.candidate) * (repeat.max() + 1) + repeat
    _, first, index = np.unique(key, return_index=True, return_inverse=True)
    again = np.flatnonzero(first[index] != np.arange(len(key)))
    if len(again):
        row, earlier = cells.source[again[0]], cells.source[first[index[again[0]]]]
        raise table.reading.error(
            f"item '{shorten(ids[row])}' already has a score for "
            f"'{cells.names[cells.candidate[again[0]]]}' on {table.reading.unit} "
            f"{table.rows[earlier]} ({count(len(again), 'duplicate')} in all).",
            "Remove one, or number them in a column named 'repeat' if the item was asked twice.",
            table.rows[row],
        )
    return repeat


def _statuses(table: Table, column: str | None, cells: _Cells, lowest: float) -> NDArray[np.intp]:
    """A status column, as `--outcomes` writes it, overrides the scores beside it."""
    status = np.where(np.isnan(cells.score), _MISSING, STATUS_CODE[Status.SCORED])
    if column is None or len(cells.source) > len(table.rows):
        return status
    named = np.array([label.lower().replace(" ", "_") for label in table.labels(column)])
    for known in Status:
        if known is not Status.SCORED:
            status[named == known.value] = STATUS_CODE[known]
            cells.score[named == known.value] = lowest if known.measured else np.nan
    return status
