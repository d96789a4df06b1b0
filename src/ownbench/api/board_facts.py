"""Each benchmark's chance floor and item count: from flags, else the input, else the catalog."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Catalog
from ownbench.core.score_table import Column
from ownbench.core.text import fold, name_key
from ownbench.decision.board.grid import STATED

# What a column adds to a benchmark's name without making it another benchmark.
_TRIMMINGS = re.compile(
    r"(?<![^\W_])(?:(?:\d+|zero|few)[-_ ]?shots?|cot|acc(?:uracy)?(?:_norm)?|score|em|exact_match"
    r"|pass@1)(?![^\W_])|[%,↑]"
)


def _bare(name: str) -> str:
    text = _TRIMMINGS.sub(" ", fold(name)).replace("lvl", "level")
    return "-".join(re.findall(r"[^\W_]+|[+@]", text))


def entries_for(name: str, catalog: Catalog) -> list[Entry]:
    """The entry of that name, or else those that it may be short for, as 'arc' is."""
    if not (bare := _bare(name)):
        return []
    if found := catalog.find(bare):
        return [found.entry]
    return [catalog.get(own).entry for own in catalog.names() if own.startswith(f"{bare}-")]


def _suite_members(names: Sequence[str], catalog: Catalog) -> dict[str, Entry]:
    """If the names are those of a suite's members, it says which 'math' or 'arc' is meant."""
    for suite in (e for e in catalog.entries() if len(e.members) == len(names)):
        members = [member.run.partition(":")[0] for member in suite.members]
        fitting = {
            name: [m for m in members if name_key(m) == name_key(bare) or m.startswith(f"{bare}-")]
            for name in names
            if (bare := _bare(name))
        }
        if sorted(own[0] for own in fitting.values() if len(own) == 1) == sorted(members):
            return {name: catalog.get(own[0]).entry for name, own in fitting.items()}
    return {}


def _from_catalog(entries: Sequence[Entry]) -> dict[str, Any]:
    """Of several that a name may mean: the floor if they agree, and the smallest count."""
    facts: dict[str, Any] = {}
    if len({entry.card.chance for entry in entries}) == 1 and entries[0].card.chance is not None:
        facts |= {"chance": entries[0].card.chance, "chance_from": f"catalog: {entries[0].name}"}
    if entries and all(entry.data.items for entry in entries):
        least = min(entries, key=lambda entry: entry.data.items or 0)
        facts |= {"items": least.data.items, "items_from": f"catalog: {least.name}"}
    return facts


def with_facts(
    columns: Sequence[Column],
    catalog: Catalog,
    chance: Mapping[str, float],
    items: Mapping[str, int],
    private: Collection[str] = (),
) -> list[Column]:
    """`private` benchmarks are the team's own, whatever public one has the same name."""
    known = {c.name: [] if c.name in private else entries_for(c.name, catalog) for c in columns}
    members = _suite_members(list(known), catalog) if all(known.values()) else {}
    filled = []
    for column in columns:
        name = column.name
        facts = _from_catalog(known[name]) | _from_catalog([members[name]] if members else [])
        for fact, flagged in (("chance", chance), ("items", items)):
            if name in flagged:
                facts |= {fact: flagged[name], f"{fact}_from": STATED}
            elif getattr(column, fact) is not None:
                facts = {key: value for key, value in facts.items() if not key.startswith(fact)}
        filled.append(replace(column, **facts))
    return filled
