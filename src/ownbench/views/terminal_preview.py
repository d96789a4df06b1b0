"""A dry run in the terminal."""

from rich.console import RenderableType

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.text import count
from ownbench.running.forecast import Preview
from ownbench.views import cells
from ownbench.views.terminal import spaced, table, text, with_notes


def preview(result: Preview) -> RenderableType:
    rows = result.candidates
    grid = table(
        {
            "Candidate": [row.candidate for row in rows],
            "Calls": [f"{row.calls:,}" for row in rows],
            "Reused": [f"{row.reused:,}" for row in rows],
            "Tokens in": [f"{row.input_tokens.value:,.0f}" for row in rows],
            "Tokens out": [f"{row.output_tokens.value:,.0f}" for row in rows],
            "Likely cost": [cells.measure(row.cost, figures.dollars) for row in rows],
            "At most": [_ceiling(row.cost) for row in rows],
        },
        left=["Candidate"],
    )
    total = f"{count(result.calls, 'call')} on {count(result.items, 'item')}"
    if result.cost.value is not None:
        total += f", for about {figures.dollars(result.cost.value)}"
    if result.cost.high:
        total += f" and at most {figures.dollars(result.cost.high)}"
    closing = text(f"A dry run: nothing was sent. It would make {total}.", "bold")
    return spaced([with_notes(grid, result.notes), closing])


def _ceiling(cost: Estimate) -> str:
    if cost.value is None:
        return cells.UNKNOWN
    return "no limit" if cost.high is None else figures.dollars(cost.high)
