"""A table of scores whose rows may also be variants, and have dates and a difficulty."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count, fold, name_key
from ownbench.files import roles
from ownbench.files.item_facts import DATE, DIFFICULTY, VARIANT, Facts, read_facts
from ownbench.files.mixing import check_protocol_column
from ownbench.files.reader import read_table, start_reading, stream
from ownbench.files.records import ReadOptions
from ownbench.files.scores import ROLES, ScoreOptions, scores_in
from ownbench.files.table import Role, Table, vocabulary
from ownbench.files.where import matching

_OWN = (DATE, DIFFICULTY, VARIANT)
_ORIGINAL = {"", "original", "orig", "0", "false", "no", "الاصل", "اصلي"}


class ProbeScores(NamedTuple):
    """`parents` has the original's id for each variant's id."""

    outcomes: Outcomes
    parents: Mapping[str, str]
    facts: Facts
    notes: list[str]


def holds_scores(source: Any, read: ReadOptions | None) -> bool | None:
    """Going by the names of the columns. None if it has requests, and so may well be items."""
    known = vocabulary((*ROLES, roles.INPUT, roles.REFERENCE), {})
    with closing(stream(source, start_reading(source, known, read))) as records:
        first: dict[str, Any] = next(records, (0, {}))[1]

    def has(role: Role) -> bool:
        return bool(set(map(name_key, first)) & set(map(name_key, role.names)))

    if has(roles.CANDIDATE) and has(roles.SCORE):
        return True
    if has(roles.REFERENCE) or has(roles.TURNS):
        return False
    return None if has(roles.INPUT) else True


def read_probe_scores(
    source: Any,
    variants: Any,
    options: ScoreOptions,
    where: Sequence[str],
    dated: bool,
    read: ReadOptions | None,
) -> ProbeScores:
    """`variants` is a second table like the first, with the scores on the variants."""
    known = vocabulary((*ROLES, *_OWN), options.columns)
    table = read_table(source, known, read)
    table.keep(matching(table, where))
    own = {role.name: options.columns[role.name] for role in _OWN if role.name in options.columns}
    rest = {role: column for role, column in options.columns.items() if role not in own}
    found = table.assign(_OWN, own)
    named = {role: rest[role] for role in ["item"] if role in rest}
    item = replace(table, taken=dict(table.taken)).assign([roles.ITEM], named).get("item")
    kinds = list(map(fold, table.labels(found["variant"]))) if "variant" in found else []
    kinds = ["" if kind in _ORIGINAL else kind for kind in kinds] or [""] * len(table.rows)
    if "" not in kinds:
        fix = "Mark the originals' rows `original`, or pass --variants-column none."
        raise table.reading.error(f"no row of '{found['variant']}' is an original.", fix)
    if item is None:
        if variants is not None or any(kinds):
            table.require({}, roles.ITEM, "the item that each score is for")
        item = _row_names(table)
    ids = table.labels(item)
    facts = read_facts(table, found, [i * (not k) for i, k in zip(ids, kinds, strict=True)], dated)
    for column in set(found.values()):
        del table.columns[column], table.taken[column]
    if variants is not None:
        kinds += _append(table, read_table(variants, known, read), item)
        ids = table.labels(item)
    pairs = list(zip(ids, kinds, strict=True))
    table.columns[item] = [f"{id_} ({kind})" if id_ and kind else id_ for id_, kind in pairs]
    parents = {f"{id_} ({kind})": id_ for id_, kind in pairs if kind}
    if strays := set(parents.values()) - {id_ for id_, kind in pairs if not kind}:
        table.reading.note(f"variants of {count(len(strays), 'item')} have no original here.")
    file = scores_in(table, replace(options, columns={**rest, "item": item}))
    names = [candidate.name for candidate in file.outcomes.candidates]
    # Variants that were run apart are other items, and so have another protocol by right.
    mixed = [] if parents else check_protocol_column(file.protocols, names, True)
    return ProbeScores(file.outcomes, parents, facts, [*mixed, *file.notes])


def _row_names(table: Table) -> str:
    """With no ids, a wide table's rows are its items."""
    if replace(table, taken=dict(table.taken)).assign([roles.CANDIDATE], {}):
        table.require({}, roles.ITEM, "the item that each score is for")
    table.columns["(row)"] = [f"row {row}" for row in table.rows]
    return "(row)"


def _append(table: Table, more: Table, item: str) -> list[str]:
    """Adds the rows of `more`, and returns their kinds. Columns that it lacks stay blank."""
    more.columns[item] = more.columns[more.named(item)]
    wanted = set(table.labels(item))
    more.keep([at for at, id_ in enumerate(more.labels(item)) if id_ in wanted])
    shared = (more.columns.keys() & table.columns.keys()) - {item}
    if not more.rows or not shared:
        fix = "Give it the same ids and the same columns as the scores on the originals."
        raise more.reading.error("it does not match the first file.", fix)
    table.columns.pop("protocol", None)
    for name, cells in table.columns.items():
        cells += more.columns.get(name, [None] * len(more.rows))
    table.rows += more.rows
    column = more.assign([VARIANT], {}).get("variant")
    return [
        f"variant {k}".strip() for k in (more.labels(column) if column else [""] * len(more.rows))
    ]
