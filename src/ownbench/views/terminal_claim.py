"""Claims in the terminal."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.table import Table

from ownbench.decision.claim_results import Assessment, Claim
from ownbench.views import claim_cells
from ownbench.views.terminal import facts, spaced, table, text, with_notes

_COLOURS = {"winner": "green", "provisional": "yellow", "none": "red"}
_MOST_IN_FULL = 5


def view(result: Claim) -> RenderableType:
    claims = result.claims
    in_full = claims if len(claims) <= _MOST_IN_FULL else []
    parts = [part for found in in_full for part in _one(found)]
    if len(claims) > 1:
        grid = table(claim_cells.overview(claims), left=claim_cells.WORDS)
        rest = "Each claim's doubts and questions are on the page (-o FILE.html) and in --json."
        parts.append(with_notes(grid, [] if in_full else [rest]))
    return spaced(parts)


def _one(found: Assessment) -> Iterator[RenderableType]:
    yield text(claim_cells.title(found), "bold")
    yield table(claim_cells.scores(found), left=["Model"])
    if told := claim_cells.disclosed(found):
        yield facts(told)
    style = f"bold {_COLOURS[claim_cells.tone(found)]}"
    headline = text(claim_cells.HEADLINES[found.status], style)
    yield Group(headline, text(found.reason), _bullets(claim_cells.notes(found)))
    if found.benchmark and (card := claim_cells.card(found.benchmark)):
        yield Group(text(f"About {found.benchmark.name}", "bold"), facts(card))
    if found.undisclosed:
        asks = _bullets(question.ask for question in found.undisclosed)
        yield Group(text("Not disclosed, so ask the vendor", "bold"), asks)
    if own := found.own:
        heading = text(claim_cells.own_heading(own), "bold")
        yield Group(heading, text(own.reason), _bullets(own.warnings))
    if found.command:
        yield text(f"No run on your own set has both. To make one: `{found.command}`")


def _bullets(lines: Iterable[str]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row("-", text(line))
    return grid
