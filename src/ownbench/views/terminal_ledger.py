"""Who and what saw which items, in the terminal."""

from collections.abc import Sequence

from rich.console import RenderableType

from ownbench.core.text import count, shorten
from ownbench.store.events import Event, Viewer
from ownbench.store.ledger import Exposure
from ownbench.views.terminal import spaced, table, text, with_notes

_MOST_EVENTS = 25


def ledger(
    exposures: Sequence[Exposure], people: Sequence[Viewer], events: Sequence[Event], consulted: int
) -> RenderableType:
    parts: list[RenderableType] = [
        _sends(exposures) if exposures else text("Nothing has been sent to a model.")
    ]
    if people:
        columns = {
            "Benchmark": [row.benchmark for row in people],
            "Shown to": [row.who for row in people],
            "Items": [f"{len(row.items):,}" for row in people],
            "Sealed": [f"{len(row.sealed):,}" for row in people],
            "Last": [row.last[:10] for row in people],
        }
        parts.append(table(columns, left=["Benchmark", "Shown to"]))
    if recent := events[-_MOST_EVENTS:]:
        columns = {
            "When": [row.time[:16].replace("T", " ") for row in recent],
            "Benchmark": [row.benchmark for row in recent],
            "What": [
                shorten(f"{row.kind} {row.detail.get('reason') or row.detail.get('file') or ''}")
                for row in recent
            ],
            "Who": [shorten(row.who, 40) for row in recent],
            "Items": [f"{len(row.items):,}" * bool(row.items) for row in recent],
            "Sealed": [f"{len(row.sealed):,}" * bool(row.sealed) for row in recent],
        }
        earlier = [f"{len(events) - len(recent):,} earlier events in --json."] * (
            len(events) > len(recent)
        )
        parts.append(with_notes(table(columns, left=["Benchmark", "What", "Who"]), earlier))
        parts.append(
            text(f"Sealed items have been consulted in {count(consulted, 'run')}.", "bold")
        )
    return spaced(parts)


def _sends(exposures: Sequence[Exposure]) -> RenderableType:
    columns = {
        "Benchmark": [row.benchmark for row in exposures],
        "Model": [
            row.candidate + f" ({row.role})" * (row.role != "candidate") for row in exposures
        ],
        "Sent to": [row.destination for row in exposures],
        "Controlled": ["yes" if row.controlled else "no" for row in exposures],
        "Items": [f"{row.items:,}" for row in exposures],
        "Sealed": [f"{row.sealed:,}" for row in exposures],
        "Last": [row.last[:10] for row in exposures],
    }
    return table(columns, left=["Benchmark", "Model", "Sent to"])
