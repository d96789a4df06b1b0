"""A plan in the terminal."""

from rich.console import Group, RenderableType

from ownbench.core.text import count
from ownbench.decision.plan_results import Planning
from ownbench.views import plan_cells
from ownbench.views.terminal import facts, spaced, table, text, with_notes


def view(result: Planning) -> RenderableType:
    # A word to a line, so that eight columns fit a narrow terminal.
    columns = {"\n".join(k.split()): v for k, v in plan_cells.by_size(result).items()}
    here = [
        text(f"On {count(result.items, 'item')}", "bold"),
        *map(text, plan_cells.findings(result)),
    ]
    needs = map(text, filter(None, [plan_cells.needs(result), plan_cells.seen(result)]))
    return spaced(
        [
            facts(plan_cells.inputs(result)),
            Group(*here),
            with_notes(table(columns), [plan_cells.KEY]),
            Group(text(plan_cells.headline(result), "bold"), *needs),
        ]
    )
