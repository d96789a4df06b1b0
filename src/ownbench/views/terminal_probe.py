"""A probe in the terminal."""

from rich.console import Group, RenderableType

from ownbench.auditing.probe.results import Probe
from ownbench.views import findings, probe_cells
from ownbench.views.terminal import spaced, table, text


def view(result: Probe) -> RenderableType:
    headline = text(probe_cells.headline(result), "bold")
    if not result.findings:
        return headline
    parts = [findings.view(probe_cells.in_full(result))]
    if len(probe_cells.checked(result)) > 1:
        columns = probe_cells.grid(result)
        parts.append(table(columns, left=list(columns)))
    closing = Group(headline, text(probe_cells.summary(result), "dim"), text(result.caveat))
    return spaced([*parts, closing])
