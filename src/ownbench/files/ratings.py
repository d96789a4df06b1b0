"""A table of labels by several raters, long or wide."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ownbench.core.numbers import plain_number
from ownbench.core.text import listing, name_key, normalise, shorten
from ownbench.files import roles
from ownbench.files.design import read_clusters, read_slices
from ownbench.files.grid import is_unnamed
from ownbench.files.json_text import embedded
from ownbench.files.lists import as_list
from ownbench.files.reader import read_table
from ownbench.files.records import ReadOptions
from ownbench.files.table import Table, vocabulary

_CLUSTER = replace(
    roles.CLUSTER, tiers=(*roles.CLUSTER.tiers, "conversation conv_id thread dialogue")
)
_ROLES = (roles.ITEM, roles.RATER, roles.LABEL, _CLUSTER)
_BETWEEN_TICKS = re.compile("[,;|،؛]")
_RATER_COLUMN = re.compile(
    r"(?:annotator|rater|rating|label+er|label|coder|reviewer|judge|worker|المقيم)\w{1,12}|\w{1,20}label"
)
_NOT_INDEPENDENT = re.compile(
    "final|gold|consensus|majority|adjudicat|resolved|truth|reference|average|mean$|note|comment|"
    "reason|confidence|time$|date$|النهائي"
)
_NO_NUMBER = {"n/a", "na", "-", "?", "null", "none", "skip", "skipped"}
_NO_LABEL = {"", "nan", "#n/a"}
_NO_RATER = {
    name_key(n)
    for n in (*roles.SLICE_NAMES, *roles.INPUT.names, *roles.ITEM.names, "note", "notes", "comment")
}


@dataclass(frozen=True)
class RatingsFile:
    name: str
    ratings: list[tuple[str, str, str]]
    slices: dict[str, dict[str, str]]
    clusters: dict[str, str | None]
    numeric: bool
    warnings: list[str]


def read_ratings(
    source: Any,
    columns: Mapping[str, str],
    raters: Sequence[str],
    by: Sequence[str],
    read: ReadOptions | None,
) -> RatingsFile:
    table = read_table(source, [*vocabulary(_ROLES, columns), *raters], read)
    table.taken.update({table.named(name): "rater" for name in raters})
    rater = {k: v for k, v in columns.items() if k == "rater"}
    cluster = {k: v for k, v in columns.items() if k == "cluster"}
    chosen = {k: v for k, v in columns.items() if k not in ("rater", "cluster")}
    found = table.assign([roles.RATER], rater)
    if "rater" in found:
        found |= table.assign([roles.ITEM, roles.LABEL], chosen)
    found |= table.assign([_CLUSTER], cluster)
    table.taken.update({table.named(name): "slice" for name in by if name != "none"})
    if "rater" in found and not raters:
        ids, cells = _long(table, found)
    else:
        ids = list(map(str, table.rows))
        names = [table.named(name) for name in raters] or _rater_columns(table)
        cells = [
            (ids[row], name, label)
            for name in names
            for row, label in enumerate(table.labels(name))
        ]
    ratings, numeric = _one_spelling([cell for cell in cells if cell[2].lower() not in _NO_LABEL])
    if not numeric:
        ratings = _in_one_order(ratings, table)
    clusters = _clusters(table, found.get("cluster"), ids, named=bool(cluster))
    spare = [name for name in table.free() if name_key(name) not in ("action", "role", "note")]
    slices: dict[str, dict[str, str]] = {item: {} for item in ids}
    for name, values in read_slices(table, by, spare, len(slices)).items():
        per_item = dict(zip(ids, values, strict=True))
        if by or all(per_item[item] == value for item, value in zip(ids, values, strict=True)):
            for item, value in per_item.items():
                slices[item][name] = value
    return RatingsFile(table.reading.name, ratings, slices, clusters, numeric, table.reading.notes)


def _clusters(
    table: Table, column: str | None, ids: Sequence[str], *, named: bool
) -> dict[str, str | None]:
    """Each item's conversation. A column that differs within an item is about the raters' work."""
    found: dict[str, str | None] = {}
    for row, id_, cluster in zip(table.rows, ids, read_clusters(table, column), strict=True):
        if cluster is not None and found.setdefault(id_, cluster) != cluster:
            cause = f"the item '{shorten(id_)}' has two values in '{column}'"
            if named:
                raise table.reading.error(f"{cause}.", "Give each item one cluster.", row, column)
            table.reading.note(f"{cause}, so that column is not taken for conversations.")
            return {}
    return found


def _long(table: Table, found: Mapping[str, str]) -> tuple[list[str], list[tuple[str, str, str]]]:
    item = table.require(found, roles.ITEM, "the item that each label is for")
    labels = table.labels(table.require(found, roles.LABEL, "the labels"))
    ids = table.filled(item, table.labels(item), "Name the item.")
    actions = table.labels("action") if "action" in table.columns else [""] * len(ids)
    first: dict[tuple[str, str], int] = {}
    cells = []
    for row, id_, rater, label, action in zip(
        table.rows, ids, table.labels(found["rater"]), labels, actions, strict=True
    ):
        # A ruling or a flag in ownbench's own export is no independent label.
        if not label or action in ("adjudicate", "accept", "reject", "flag", "skip"):
            continue
        if not rater:
            raise table.reading.error("it is blank.", "Name the rater.", row, found["rater"])
        if first.setdefault((id_, normalise(rater)), row) != row:
            raise table.reading.error(
                f"{shorten(rater)} has labelled '{shorten(id_)}' on {table.reading.unit} "
                f"{first[id_, normalise(rater)]} too.",
                "Keep one label for each item and rater.",
                row,
            )
        cells.append((id_, rater, label))
    spelled = {normalise(rater): rater for _, rater, _ in reversed(cells)}
    return ids, [(id_, spelled[normalise(rater)], label) for id_, rater, label in cells]


def _rater_columns(table: Table) -> list[str]:
    spare = [n for n in table.free() if not is_unnamed(n) and name_key(n) not in _NO_RATER]
    spare = [name for name in spare if not _NOT_INDEPENDENT.search(name_key(name))]
    names = [name for name in spare if _RATER_COLUMN.fullmatch(name_key(name))]
    if len(names) < 2:
        # Columns named after people are raters if they draw on the same labels.
        used = {name: set(map(normalise, table.labels(name))) - {""} for name in spare}
        names = [
            a
            for a in spare
            if any(2 * len(used[a] & used[b]) >= len(used[a]) > 0 for b in spare if b != a)
        ]
    if len(names) < 2:
        raise table.reading.error(
            "no two columns hold raters' labels. The columns are: "
            f"{listing(list(table.columns), 15)}.",
            "Use the columns item, rater and label, or name the raters' columns with --raters.",
        )
    table.reading.note(
        f"each row is an item, labelled in {listing(names, 10)}. Pass --raters to change that."
    )
    table.taken.update(dict.fromkeys(names, "rater"))
    return names


def _one_spelling(cells: list[tuple[str, str, str]]) -> tuple[list[tuple[str, str, str]], bool]:
    """'Yes' and 'yes ' are one label, as are 3 and 3,0. Also returns whether all are numbers."""
    # Among numbers these mark a gap; among words they may be a category.
    rest = [cell for cell in cells if cell[2].lower() not in _NO_NUMBER]
    if rest and all(
        plain_number(label, ".") or plain_number(label, ",") for label in {c[2] for c in rest}
    ):
        cells = rest
    labels = list(dict.fromkeys(label for _, _, label in cells))
    numbers = {label: plain_number(label, ".") or plain_number(label, ",") for label in labels}
    numeric = (
        bool(labels) and all(numbers.values()) and not any(re.match(r"0\d", t) for t in labels)
    )
    usual: dict[str, str] = {}
    spelling = {
        label: f"{float(numbers[label] or 0):.12g}"
        if numeric
        else usual.setdefault(normalise(label), label)
        for label in labels
    }
    return [(item, rater, spelling[label]) for item, rater, label in cells], numeric


def _in_one_order(ratings: list[tuple[str, str, str]], table: Table) -> list[tuple[str, str, str]]:
    """Spell alike the labels that hold the same ticks, in whatever order."""
    ticks = {label: _ticks(label) for label in dict.fromkeys(label for _, _, label in ratings)}
    # Labels that all hold the same options are rankings of them, where the order is the answer.
    if len(set(ticks.values())) in (1, len(ticks)):
        return ratings
    table.reading.note("labels that hold the same ticks in another order are taken as one.")
    usual: dict[frozenset[str], str] = {}
    return [(item, rater, usual.setdefault(ticks[label], label)) for item, rater, label in ratings]


def _ticks(label: str) -> frozenset[str]:
    """The options in a list, in Label Studio's `{"choices": [...]}`, or between separators."""
    value = embedded(label)
    if isinstance(value, dict) and [type(inner) for inner in value.values()] == [list]:
        (value,) = value.values()
    if isinstance(value, dict):
        return frozenset([json.dumps(value, sort_keys=True)])
    parts = value if isinstance(value, list) else as_list(label)
    if parts is None:
        bare = label[1:-1] if label[:1] + label[-1:] in ("()", "{}", "[]") else label
        parts = _BETWEEN_TICKS.split(bare)
    return frozenset(normalise(str(part)) for part in parts) - {""}
