"""The rows that `--where` picks."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import fold, shorten
from ownbench.files.table import Table


def matching(table: Table, conditions: Sequence[str]) -> list[int]:
    """Positions of the rows that meet every condition. Values for one column are alternatives."""
    wanted: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for condition in conditions:
        if not (parts := re.fullmatch(r"([^=]*[^=!<>])(!?)==?(.*)", condition, re.DOTALL)):
            fix = "Write --where COLUMN=VALUE, or COLUMN!=VALUE."
            raise InputError(f"'{shorten(condition)}' is not a condition.", fix)
        wanted[table.named(parts[1].strip()), not parts[2]].add(fold(parts[3]))
    kept = list(range(len(table.rows)))
    for (column, equal), values in wanted.items():
        labels = list(map(fold, table.labels(column)))
        for value in sorted(values.difference(labels)):
            # Only short values are offered: a column may hold the items' text.
            short = sorted({label for label in labels if len(label) < 20 and " " not in label})
            cause = f"no row has '{shorten(value)}' in '{column}'."
            raise table.reading.error(cause, did_you_mean(value, short))
        kept = [at for at in kept if (labels[at] in values) == equal]
    if not kept:
        raise table.reading.error("no row meets all of --where.", "Leave out a condition.")
    return kept
