"""A grid's scores, effects and picks by place. The page shows the same tables."""

from collections.abc import Sequence

from rich.console import RenderableType

from ownbench.auditing.phrases import ALPHA, gap, share
from ownbench.auditing.protocol.results import Brittleness, Cell
from ownbench.core import figures
from ownbench.core.text import count
from ownbench.views import cells
from ownbench.views.terminal import spaced, table, text, with_notes

Columns = dict[str, list[str]]

SCORES_KEY = "Scores with 95% intervals. ▶ wins beyond noise; › leads, within noise."
EFFECTS_KEY = (
    "Each factor's clearest change. * is beyond noise, corrected over all candidates and tests; "
    "an interval is for its pair alone. Flipped is the share of items whose score changed."
)
PLACES_KEY = "The share of picks by place, with the choices in random order. * is beyond noise."
_SIDE_BY_SIDE = 3


def heading(result: Brittleness) -> str:
    tried = sum(bool(cell.scores) for cell in result.cells)
    return f"{count(result.items, 'item')}, {count(tried, 'way')} of asking"


def scores(result: Brittleness, names: Sequence[str]) -> Columns:
    tried = [cell for cell in result.cells if cell.scores]
    spreads = {own.candidate: gap(own.spread, signed=False, unit="") for own in result.candidates}
    # The space keeps a candidate's name apart from a heading's.
    return {"Asked": [*(cell.name for cell in tried), "Spread, in points"]} | {
        f"{name} ": [*(_score(cell, name) for cell in tried), spreads[name]] for name in names
    }


def _score(cell: Cell, name: str) -> str:
    if (score := cell.scores.get(name)) is None:
        return "skipped"
    mark = "▶ " if cell.winner == name else "› " * (cell.leaders == [name])
    return f"{mark}{cells.brief(score)}"


def effects(result: Brittleness) -> Columns:
    rows = [(own.candidate, effect) for own in result.candidates for effect in own.effects]
    return {
        "Candidate": [name for name, _ in rows],
        "Change": [f"{e.against} → {e.cell}" for _, e in rows],
        "Points": [gap(e.difference, unit="") for _, e in rows],
        "Flipped": [cells.score(e.flipped, (0, 1)) for _, e in rows],
        "Corrected p": [_starred(figures.p_value(e.p_adjusted), e.p_adjusted) for _, e in rows],
    }


def places(result: Brittleness) -> Columns:
    rows = [(own.candidate, place) for own in result.candidates for place in own.positions]
    return {
        "Candidate": [name for name, _ in rows],
        "Place": [str(place.position) for _, place in rows],
        "Picked": [_starred(share(place.picked), place.p_adjusted) for _, place in rows],
        "Due": [f"{place.expected:.1%}" for _, place in rows],
    }


def _starred(words: str, p: float) -> str:
    return "* " * (p <= ALPHA) + words


def view(result: Brittleness) -> RenderableType:
    """Without the findings."""
    names = [own.candidate for own in result.candidates]
    parts: list[RenderableType] = [text("Brittleness", "bold") + text(f": {heading(result)}")]
    for start in range(0, len(names), _SIDE_BY_SIDE):
        grid = table(scores(result, names[start : start + _SIDE_BY_SIDE]), left=["Asked"])
        last = start + _SIDE_BY_SIDE >= len(names)
        parts.append(with_notes(grid, [SCORES_KEY, *result.notes] * last))
    for columns, key in ((effects(result), EFFECTS_KEY), (places(result), PLACES_KEY)):
        if columns["Candidate"]:
            parts.append(with_notes(table(columns, left=["Candidate", "Change"]), [key]))
    return spaced(parts)
