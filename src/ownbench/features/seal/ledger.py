"""`ownbench ledger`: which models and people saw which items."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import count, shorten
from ownbench.project.folder import Folder, Project
from ownbench.project.own.workbench import Workbench, existing_store
from ownbench.project.privacy import guarded
from ownbench.project.sealing.redaction import redact_name
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import events, runs, seals, sets
from ownbench.project.store.database import has_store
from ownbench.project.store.events import Event, Viewer
from ownbench.project.store.ledger import Exposure, exposures
from ownbench.render import document as d

_MOST_EVENTS = 25


@dataclass(frozen=True)
class Ledger:
    """What was sent, shown and done. `consulted` counts the runs scored on sealed items."""

    exposures: Sequence[Exposure] = ()
    people: Sequence[Viewer] = ()
    events: Sequence[Event] = ()
    consulted: int = 0


@guarded
def ledger(name: str | None = None, *, item: str | None = None, project: Folder = None) -> Ledger:
    """Who and what saw which items. A benchmark's items are followed through every file."""
    root = Project.find(project).root
    if not has_store(root) and not name:
        return Ledger()
    with existing_store(project) as db:
        own = sets.names(db)
        if item or name in own:
            bench = Workbench(db, name)
            # An item that was retired has still been seen.
            ever = {m.item.id: m for each in sets.every(db, bench.name) for m in each.members}
            members = list(ever.values())
            if item:
                members = [ever[item]] if item in ever else list(bench.pick([item]))
            sent = exposures(db, [member.item.text_fingerprint for member in members])
        elif name and name not in (ran := runs.benchmark_names(db)):
            raise InputError(f"there is no benchmark '{name}'.", did_you_mean(name, {*own, *ran}))
        else:
            sent = [exposure for exposure in exposures(db) if name in (None, exposure.benchmark)]
        sealed = seals.load(db)
        sent = [replace(each, item_ids=_safe_ids(each.item_ids, sealed)) for each in sent]
        stored = (event for event in events.listed(db, name) if event.kind != events.PROGRESS)
        happened = [_safe_event(event, sealed) for event in stored]
    consulted = sum(event.kind == "consulted" for event in happened)
    if item:
        happened = [
            replace(e, items=[item], sealed=[item] if item in e.sealed else [])
            for e in happened
            if item in e.items
        ]
    shown = defaultdict(list)
    for event in (event for event in happened if event.kind == "shown"):
        shown[event.benchmark, event.who].append(event)
    people = [
        Viewer(
            *key,
            sorted({i for e in seen for i in e.items}),
            sorted({i for e in seen for i in e.sealed}),
            seen[-1].time,
        )
        for key, seen in shown.items()
    ]
    return Ledger(sent, people, [event for event in happened if event.kind != "shown"], consulted)


def _safe_ids(ids: Sequence[str], sealed: Sealed) -> list[str]:
    return [redact_name(id_, sealed) for id_ in ids]


def _safe_event(event: Event, sealed: Sealed) -> Event:
    """An event without sealed text. A dispute's reason may give away an item sealed since."""
    detail = {key: value for key, value in event.detail.items() if key != "reasons"}
    items, secret = _safe_ids(event.items, sealed), _safe_ids(event.sealed, sealed)
    return replace(event, detail=detail, items=items, sealed=secret)


def ledger_view(
    exposures: Sequence[Exposure], people: Sequence[Viewer], events: Sequence[Event], consulted: int
) -> d.Document:
    conclusion = []
    blocks: list[d.Block] = [
        _sends(exposures) if exposures else d.Paragraph("Nothing has been sent to a model.")
    ]
    if people:
        columns = {
            "Benchmark": [row.benchmark for row in people],
            "Shown to": [row.who for row in people],
            "Items": [f"{len(row.items):,}" for row in people],
            "Sealed": [f"{len(row.sealed):,}" for row in people],
            "Last": [row.last[:10] for row in people],
        }
        blocks.append(d.table(columns, ["Benchmark", "Shown to"]))
    if recent := events[-_MOST_EVENTS:]:
        columns = {
            "When": [row.time[:16].replace("T", " ") for row in recent],
            "Benchmark": [row.benchmark for row in recent],
            "What": [
                shorten(f"{row.kind} {row.detail.get('reason') or row.detail.get('file') or ''}")
                for row in recent
            ],
            "Who": [shorten(row.who, 40) for row in recent],
            "Items": [f"{len(row.items):,}" if row.items else "" for row in recent],
            "Sealed": [f"{len(row.sealed):,}" if row.sealed else "" for row in recent],
        }
        blocks.append(d.table(columns, ["Benchmark", "What", "Who"]))
        if earlier := len(events) - len(recent):
            blocks += d.notes(f"{earlier:,} earlier events in --json.")
        conclusion = [d.Heading(f"Sealed items have been consulted in {count(consulted, 'run')}.")]
    return d.Document(conclusion=conclusion, sections=[d.part(*blocks)])


def _sends(exposures: Sequence[Exposure]) -> d.Table:
    columns = {
        "Benchmark": [row.benchmark for row in exposures],
        "Model": [
            row.candidate + ("" if row.role == "candidate" else f" ({row.role})")
            for row in exposures
        ],
        "Sent to": [row.destination for row in exposures],
        "Controlled": ["yes" if row.controlled else "no" for row in exposures],
        "Items": [f"{row.items:,}" for row in exposures],
        "Sealed": [f"{row.sealed:,}" for row in exposures],
        "Last": [row.last[:10] for row in exposures],
    }
    return d.table(columns, ["Benchmark", "Model", "Sent to"])
