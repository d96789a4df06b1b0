"""`ownbench list`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

from ownbench.api.project import Folder, Project
from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Catalog
from ownbench.models import registry as providers
from ownbench.scoring import registry as scorers
from ownbench.scoring.judges.kinds import JUDGES

KINDS = ("catalog", "scorers", "providers")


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
    return [*own, *_installed(providers.ENTRY_POINTS)]
