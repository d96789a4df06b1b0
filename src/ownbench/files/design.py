"""What a table says about its items beyond their text: weights, clusters and slices."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from ownbench.core.text import fold
from ownbench.files.grid import is_unnamed
from ownbench.files.table import Table
from ownbench.files.values import WEIGHTS, NumberReader

MOST_SLICES = 30
_LONGEST_SLICE_NAME = 60


def read_weights(table: Table, column: str | None, numbers: NumberReader) -> list[float]:
    if column is None or table.is_empty(column):
        return [1.0] * len(table.rows)
    weights: list[float] = numbers.read(column, WEIGHTS).tolist()
    for row, weight in zip(table.rows, weights, strict=True):
        if not 0 < weight < 1e100:
            raise table.reading.error(
                "a weight must be a number above 0.",
                "Fill it in, remove the row, or pass --weight none to ignore the column.",
                row,
                column,
            )
    return weights


def read_variance_factors(table: Table, found: Mapping[str, str]) -> list[float]:
    """Read the column in which an exported sample marks its census. A blank is an ordinary item.

    The column says what the weights stand for, so it is ignored where they are.
    """
    column = found.get("variance_factor")
    if column is None or "weight" not in found or table.is_empty(column):
        return [1.0] * len(table.rows)
    read = NumberReader(table, [column]).read(column, WEIGHTS).tolist()
    factors = [1.0 if math.isnan(factor) else factor for factor in read]
    for row, factor in zip(table.rows, factors, strict=True):
        if not 0 <= factor < 1e100:
            fix = "Write 0 for a request that was certain to be drawn, and 1 for any other."
            raise table.reading.error("a variance factor must be 0 or more.", fix, row, column)
    return factors


def read_clusters(table: Table, column: str | None) -> list[str | None]:
    if column is None:
        return [None] * len(table.rows)
    return [label or None for label in table.labels(column)]


def slice_labels(table: Table, column: str) -> list[str]:
    """Labels that differ only in case or Arabic spelling get their commonest spelling."""
    labels = table.labels(column)
    usual: dict[str, str] = {"": "(blank)"}
    spelling = {
        label: usual.setdefault(fold(label), label) for label, _ in Counter(labels).most_common()
    }
    return [spelling[label] for label in labels]


def read_slices(
    table: Table, asked: Sequence[str], spare: Sequence[str], items: int
) -> Mapping[str, list[str]]:
    """The columns asked for; if none were, the spare ones that sort items into a few groups."""
    if asked:
        names = [table.named(name) for name in asked if name != "none"]
        return {name: slice_labels(table, name) for name in names}
    found = {}
    for name in spare:
        if not is_unnamed(name):
            labels = slice_labels(table, name)
            groups = set(labels)
            if 2 <= len(groups) <= min(MOST_SLICES, items / 2) and all(
                len(group) <= _LONGEST_SLICE_NAME for group in groups
            ):
                found[name] = labels
    return found
