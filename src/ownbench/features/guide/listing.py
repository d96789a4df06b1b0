"""`ownbench list`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Catalog
from ownbench.core.types import LOGGED
from ownbench.models import registry as providers
from ownbench.project.folder import Folder, Project
from ownbench.render import document as d
from ownbench.scoring import registry as scorers
from ownbench.scoring.judges.kinds import JUDGES

KINDS = ("catalog", "scorers", "providers")

Rows = Sequence[Mapping[str, Any]]
_UNTRIED = (
    "It has not been run on the benchmark's real rows, only on rows made to its known columns."
)
_ORDER = ("Knowledge and reasoning", "Mathematics", "Code", "Instructions", "Arabic", "Suites")


@dataclass(frozen=True)
class Listing:
    """What was not asked for is empty. Scorers and providers have a `name` and an `about`."""

    catalog: Sequence[Mapping[str, Any]] = ()
    scorers: Sequence[Mapping[str, Any]] = ()
    providers: Sequence[Mapping[str, Any]] = ()


def available(what: str | None = None, *, project: Folder = None) -> Listing:
    """The public benchmarks with their cards, the scorers and the providers.

    Args:
        what: `catalog`, `scorers`, `providers`, or one benchmark's name. All if left out.
    """
    index = Catalog(Project.find(project).root)
    if what not in (None, *KINDS):
        return Listing([_card(index.get(str(what)).entry)])
    return Listing(
        [_card(entry) for entry in index.entries()] if what in (None, "catalog") else (),
        _scorers() if what in (None, "scorers") else (),
        _providers() if what in (None, "providers") else (),
    )


def _card(entry: Entry) -> dict[str, Any]:
    data = entry.data
    return {
        **entry.model_dump(include={"name", "version", "aliases", "group"}),
        **entry.card.model_dump(),
        "items": data.items,
        "hub": data.hub,
        "files": [pattern for split in data.split for pattern in data.files.get(split, ())],
        "protocol": entry.protocol.model_dump(exclude_none=True),
        "other_scorers": list(entry.other_scorers),
        "members": [member.run for member in entry.members],
    }


def _installed(group: str) -> list[dict[str, Any]]:
    return [
        {"name": point.name, "about": f"From {point.module}."}
        for point in entry_points(group=group)
    ]


def _scorers() -> list[dict[str, Any]]:
    kinds = {**scorers.BUILT_IN, **JUDGES}
    own = [
        {"name": name, "about": (kind.__doc__ or "").partition("\n")[0]}
        for name, kind in kinds.items()
    ]
    function = {"name": "python:FILE.py:FUNCTION", "about": "Your own function."}
    return [*own, function, *_installed(scorers.ENTRY_POINTS)]


def _providers() -> list[dict[str, Any]]:
    own = [{"name": name, "about": about} for name, about in providers.ABOUT.items()]
    logged = {"name": LOGGED, "about": "A log's own replies. It is written alone: -m logged."}
    return [*own, logged, *_installed(providers.ENTRY_POINTS)]


def _chance(card: Mapping[str, Any]) -> str:
    return "" if card["chance"] is None else f"{card['chance']:.1%}".replace(".0%", "%")


def overview(catalog: Rows, scorers: Rows, providers: Rows) -> d.Document:
    groups = sorted({card["group"] for card in catalog}, key=lambda g: (*_ORDER, g).index(g))
    tables = [_group(name, [card for card in catalog if card["group"] == name]) for name in groups]
    parts = [d.part(*tables)]
    if any(card["real_rows"] is False for card in catalog):
        parts.append(d.part(*d.notes("* not yet run on real rows.")))
    for title, rows in (("Scorer", scorers), ("Provider", providers)):
        names = [row["name"] for row in rows]
        if rows and catalog:
            parts.append(d.part(d.Paragraph(f"{title}s: {', '.join(names)}")))
        else:
            columns = {title: names, " ": [row["about"] for row in rows]}
            parts.append(d.part(d.table(columns, list(columns))))
    return d.Document(sections=parts)


def _group(name: str, cards: Rows) -> d.Table:
    columns = {
        name: [card["name"] + (" *" if card["real_rows"] is False else "") for card in cards],
        "Year": [str(card["released"] or "") for card in cards],
        "Items": [f"{card['items']:,}" if card["items"] else "" for card in cards],
        "Chance": list(map(_chance, cards)),
        " ": [card["about"] for card in cards],
    }
    return d.table(columns, [name, " "])


def card(card: Mapping[str, Any]) -> d.Document:
    known = {
        "Source": card["source"],
        "Released": card["released"],
        "Licence": card["licence"],
        "Origin": card["origin"],
        "Variety": card["variety"],
        "Items": card["items"] and f"{card['items']:,}",
        "Chance": _chance(card) or "differs by item, or does not apply",
        "Standard": card["standard"],
        "Benchmarks": ", ".join(card["members"]),
        "Hub": card["hub"],
        "Authors' files": " or ".join(card["files"]),
        "--scorer": ", ".join(card["other_scorers"]),
        "Also called": ", ".join(card["aliases"]),
        "Known flaws": "\n".join(f"- {flaw}" for flaw in card["flaws"]),
    }
    title = d.Heading(f"{card['name']}, version {card['version']}")
    facts = d.Facts([(name, str(value)) for name, value in known.items() if value])
    untried = d.notes(_UNTRIED if card["real_rows"] is False else "")
    return d.Document(sections=[d.part(title, d.Paragraph(card["about"]), facts, *untried)])
