"""The catalog in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType

from ownbench.views.terminal import facts, spaced, table, text, with_notes

Rows = Sequence[Mapping[str, Any]]
_UNTRIED = (
    "It has not been run on the benchmark's real rows, only on rows made to its known columns."
)
_ORDER = ("Knowledge and reasoning", "Mathematics", "Code", "Instructions", "Arabic", "Suites")


def _chance(card: Mapping[str, Any]) -> str:
    return "" if card["chance"] is None else f"{card['chance']:.1%}".replace(".0%", "%")


def overview(catalog: Rows, scorers: Rows, providers: Rows) -> RenderableType:
    groups = sorted({card["group"] for card in catalog}, key=lambda g: (*_ORDER, g).index(g))
    parts = [_group(name, [card for card in catalog if card["group"] == name]) for name in groups]
    if any(card["real_rows"] is False for card in catalog):
        parts.append(text("* not yet run on real rows.", "dim"))
    for title, rows in (("Scorer", scorers), ("Provider", providers)):
        if rows and catalog:
            parts.append(text(f"{title}s: {', '.join(row['name'] for row in rows)}"))
        elif rows:
            columns = {title: [row["name"] for row in rows], " ": [row["about"] for row in rows]}
            parts.append(table(columns, left=list(columns)))
    return spaced(parts)


def _group(name: str, cards: Rows) -> RenderableType:
    columns = {
        name: [card["name"] + " *" * (card["real_rows"] is False) for card in cards],
        "Year": [str(card["released"] or "") for card in cards],
        "Items": [f"{card['items']:,}" if card["items"] else "" for card in cards],
        "Chance": list(map(_chance, cards)),
        " ": [card["about"] for card in cards],
    }
    return table(columns, left=[name, " "])


def card(card: Mapping[str, Any]) -> RenderableType:
    known = {
        "Source": card["source"],
        "Released": card["released"],
        "Licence": card["licence"],
        "Origin": card["origin"],
        "Variety": card["variety"],
        "Items": card["items"] and f"{card['items']:,}",
        "Chance": _chance(card) or "not one figure",
        "Standard": card["standard"],
        "Benchmarks": ", ".join(card["members"]),
        "Hub": card["hub"],
        "Authors' files": " or ".join(card["files"]),
        "--scorer": ", ".join(card["other_scorers"]),
        "Also called": ", ".join(card["aliases"]),
        "Known flaws": "\n".join(f"- {flaw}" for flaw in card["flaws"]),
    }
    grid = facts({name: str(value) for name, value in known.items() if value})
    title = Group(text(f"{card['name']}, version {card['version']}", "bold"), text(card["about"]))
    return spaced([title, with_notes(grid, [_UNTRIED] * (card["real_rows"] is False))])
