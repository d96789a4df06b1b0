"""A table in memory, and how its columns are found by role."""

import datetime
import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import fold, fold_digits, listing, name_key, shorten, squeeze, tidy
from ownbench.tables.formats.grid import is_blank
from ownbench.tables.formats.number_formats import shown
from ownbench.tables.formats.workbook import Formatted, stored
from ownbench.tables.nested import inside, routes
from ownbench.tables.records import Reading

_WHOLE_NUMBER = re.compile(r"(?:0|[1-9]\d*)\.0")

BASELINE_MARK = "ownbench_baseline"


@dataclass(frozen=True)
class Role:
    """A job that a column can have. Names in an earlier tier win over those in a later one.

    `parse` gives each row's value from the table and its columns by role. See `Table.read`.
    `error` is raised if its column is required and missing, or if several could be it.
    """

    name: str
    flag: str
    tiers: tuple[str, ...]
    parse: "Callable[[Table, Mapping[str, str]], Sequence[Any]] | None" = None
    error: type[InputError] = InputError

    @property
    def names(self) -> list[str]:
        return [name for tier in self.tiers for name in tier.split()]

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.names))

    def has(self, column: str) -> bool:
        return name_key(column) in self._keys

    def is_last_resort(self, column: str) -> bool:
        return name_key(column) in map(name_key, self.tiers[-1].split())


def column_role(name: str, *tiers: str) -> Role:
    """Make a role with no flag of its own."""
    return Role(name, f"--column {name}=NAME", tiers)


def vocabulary(roles: Iterable[Role], chosen: Mapping[str, str]) -> list[str]:
    return [*(name for role in roles for name in role.names), *chosen.values()]


def as_text(cell: Any) -> str:
    """Return a cell as its text, the same whether the format had types or not."""
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, Formatted) and (text := shown(cell, cell.code)):
        return tidy(text)
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        # Fifteen digits are what a spreadsheet shows: 0.1 + 0.2 is 0.3.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
    if isinstance(cell, list | dict):
        return tidy(json.dumps(cell, ensure_ascii=False, default=as_text))
    if isinstance(cell, datetime.time) and not (cell.second or cell.microsecond):
        return f"{cell.hour}:{cell.minute:02}"
    return tidy(cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell))


def unrounded(cell: Any) -> tuple[str, ...]:
    """Return a sheet's stored number, if its format rounds it or shows its sign as brackets."""
    if (number := stored(cell)) is cell:
        return ()
    text, exact = as_text(cell), as_text(number)
    digits, exact_digits = (re.sub(r"\D", "", each).strip("0") for each in (text, exact))
    is_lossy = digits != exact_digits or (number < 0 and "-" not in text)
    return (exact,) if is_lossy and re.search(r"\d", text) else ()


def as_label(cell: Any) -> str:
    """Return a cell as an id or a name. 12.0 is what pandas makes of 12; 007 stays 007."""
    if type(cell) is int:
        return str(cell)
    text = squeeze(as_text(cell))
    if text.isdigit():
        return fold_digits(text)
    return text[:-2] if _WHOLE_NUMBER.fullmatch(text) else text


@dataclass
class Table:
    """Cells by column, with each row's number in the file. `taken` maps column to role."""

    reading: Reading
    rows: list[int]
    columns: dict[str, list[Any]]
    taken: dict[str, str] = field(default_factory=dict)

    def free(self) -> list[str]:
        return [name for name in self.columns if name not in self.taken]

    def is_empty(self, column: str) -> bool:
        return all(map(is_blank, self.columns[column]))

    def texts(self, column: str) -> list[str]:
        return [as_text(cell) for cell in self.columns[column]]

    def labels(self, column: str) -> list[str]:
        seen: dict[str, str] = {}
        return [
            (seen.get(cell) or seen.setdefault(cell, as_label(cell)))
            if type(cell) is str
            else as_label(cell)
            for cell in self.columns[column]
        ]

    def filled(self, column: str, values: list[str], fix: str) -> list[str]:
        """Return `values`, having checked that none is blank."""
        if "" in values:
            raise self.reading.error("it is blank.", fix, self.rows[values.index("")], column)
        return values

    def keep(self, positions: Sequence[int]) -> None:
        """Drop all rows but those at these positions."""
        self.rows = [self.rows[at] for at in positions]
        self.columns = {name: [own[at] for at in positions] for name, own in self.columns.items()}

    def named(self, name: str) -> str:
        """Return the column that a user means by `name`, which may be a path such as `a.b`."""
        if name in self.columns:
            return name
        matches = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(matches) == 1:
            return matches[0]
        for outer, inner in () if matches else routes(tuple(self.columns), name):
            cells = inside(self.columns[outer], inner)
            if any(cell is not None for cell in cells):
                self.columns[name] = cells
                return name
        raise self.reading.error(f"there is no column '{name}'.", did_you_mean(name, self.columns))

    def assign(self, roles: Sequence[Role], chosen: Mapping[str, str]) -> dict[str, str]:
        """Find each role's column. The user's choices come first; 'none' leaves a role empty."""
        by_name = {role.name: role for role in roles}
        found = {}
        for role, column in chosen.items():
            if role not in by_name:
                raise self.reading.error(f"'{role}' is no role.", did_you_mean(role, by_name))
            if column != "none":
                found[role] = self.named(column)
                self.taken[found[role]] = role
        for role in (name for name in by_name if name not in chosen):
            if (match := self._find(by_name[role])) is not None:
                found[role] = match
                self.taken[match] = role
        return found

    def would_assign(self, roles: Sequence[Role], chosen: Mapping[str, str]) -> dict[str, str]:
        """Find columns as `assign` does, but leave them free. Other roles' choices are ignored."""
        own = {role.name: chosen[role.name] for role in roles if role.name in chosen}
        return replace(self, taken=dict(self.taken)).assign(roles, own)

    def called(self, role: Role, tiers: slice = slice(None)) -> list[str]:
        """Return the columns, free or not, that have one of a role's names. The best is first."""
        keys = [name_key(name) for tier in role.tiers[tiers] for name in tier.split()]
        ranks = {name: keys.index(key) for name in self.columns if (key := name_key(name)) in keys}
        return sorted(ranks, key=ranks.__getitem__)

    def read(self, found: Mapping[str, str], role: Role) -> Sequence[Any]:
        """Return each row's value for a role that was found: parsed, or else as a label."""
        return role.parse(self, found) if role.parse else self.labels(found[role.name])

    def require(self, found: Mapping[str, str], role: Role, what: str, otherwise: str = "") -> str:
        if role.name not in found:
            raise self.reading.error(
                f"no column holds {what}. The columns are: {self._quoted(list(self.columns), 15)}.",
                f"Name one '{role.name}', or point to it with {role.flag}.{otherwise}",
                kind=role.error,
            )
        return found[role.name]

    def _find(self, role: Role) -> str | None:
        for tier in role.tiers:
            keys = {name_key(name) for name in tier.split()}
            matches = [name for name in self.free() if name_key(name) in keys]
            matches = [name for name in matches if not self.is_empty(name)] or matches[:1]
            if any(self.columns[name] != self.columns[matches[0]] for name in matches[1:]):
                raise self.reading.error(
                    f"{self._quoted(matches, 5)} could each be the {role.name} column.",
                    f"Say which with {role.flag}.",
                    kind=role.error,
                )
            if matches:
                return matches[0]
        return None

    @staticmethod
    def _quoted(names: list[str], most: int) -> str:
        return listing([f"'{name[:40]}'" for name in names], most)


def matching(table: Table, conditions: Sequence[str]) -> list[int]:
    """Return the positions of rows that meet every condition, or for one column any value."""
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


def is_baseline(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        # Without zero bytes, also if an editor saved it as UTF-16.
        return f'"{BASELINE_MARK}"'.encode() in file.read(4096).replace(b"\0", b"")


def refuse_baseline(source: object) -> None:
    """Refuse a baseline where a table is wanted. Its header would be read as one row."""
    if isinstance(source, str | os.PathLike) and is_baseline(Path(source)):
        raise InputError(
            "it is a baseline that `ownbench check --save` wrote, and no table.",
            "Pass it to `ownbench check --baseline`.",
            where=os.fspath(source),
        )
