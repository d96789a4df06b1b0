"""A board in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from ownbench.core.text import listing, shorten
from ownbench.decision.board.results import TOP, Board, Prediction
from ownbench.views import board_cells as cells
from ownbench.views.terminal import spaced, table, text, with_notes

_MOST_UNRANKED, _MOST_VARIANTS, _MOST_BENCHMARKS, _ACROSS = 5, 15, 30, 6
_MOST_RECORDS = 4


def view(result: Board) -> RenderableType:
    heading = Text.assemble(text(result.name, "bold"), text(f": {cells.summary(result)}"))
    notes = [*result.notes, *(check.reason for check in result.reproduced)]
    return spaced(
        [
            Group(heading, *(text(note, "dim") for note in notes)),
            *_scores(result),
            *_profiles(result),
            *_unranked(result),
            _saturation(result),
            *_frontiers(result),
            *_sensitivity(result),
            *([_against(result.against)] if result.against else []),
            Group(text(result.reason, "bold"), *_shortlist(result)),
        ]
    )


def _notes(*notes: str) -> list[str]:
    return [note for note in notes if note]


def _scores(result: Board) -> Iterator[RenderableType]:
    if not (rows := cells.shown(result, TOP)):
        return
    columns = {
        "Rank": [cells.span(row.rank) for row in rows],
        "Candidate": list(map(cells.label, rows)),
        "Score": [cells.percent(row.score.value) for row in rows],
        "95% interval": [cells.interval(row.score) for row in rows],
        "Other ways": [cells.span(row.places) * bool(result.sensitivity) for row in rows],
        "Cost": list(map(cells.cost, rows)),
        "Latency": list(map(cells.latency, rows)),
    }
    notes = _notes(
        "Other ways: its places under the changes listed below." * bool(result.sensitivity),
        cells.cost_note(result),
        cells.rest(len(rows), len(result.ranked), "ranked candidate"),
    )
    yield with_notes(table(columns, left=["Candidate"]), notes)


def _profiles(result: Board) -> Iterator[RenderableType]:
    rows, counted = cells.shown(result, TOP), cells.counted(result)[:_MOST_BENCHMARKS]
    for start in range(0, len(counted) if rows else 0, _ACROSS):
        columns = {"Profile": [row.candidate for row in rows]}
        for at, own in enumerate(counted[start : start + _ACROSS], 1):
            heading = own.name if len(own.name) <= 20 else f"{own.name[:9]}…{own.name[-10:]}"
            columns[heading + " " * at] = [cells.cell(row, own.name) for row in rows]
        grid = table(columns, left=["Profile"])
        if start + _ACROSS < len(counted):
            yield grid
        else:
            yield Group(
                with_notes(grid, [cells.profile_note(rows, result)]), *map(text, result.contrasts)
            )


def _unranked(result: Board) -> Iterator[RenderableType]:
    if rows := (every := cells.unranked(result))[:_MOST_UNRANKED]:
        columns = {
            "Not ranked": [row.candidate for row in rows],
            "Lacks": [cells.lacks(row, result) for row in rows],
            "Could score": list(map(cells.could_be, rows)),
        }
        notes = _notes(cells.UNRANKED, cells.rest(len(rows), len(every), "unranked candidate"))
        yield with_notes(table(columns, left=["Not ranked", "Lacks"]), notes)


def _saturation(result: Board) -> RenderableType:
    shown = result.benchmarks[:_MOST_BENCHMARKS]
    columns: dict[str, list[str]] = {
        "Benchmark": list(map(cells.name, shown)),
        "Weight": [f"{own.weight:.0%}" for own in shown],
        "Chance": [cells.fact(own, "chance") for own in shown],
        "Items": [cells.fact(own, "items") for own in shown],
        "Headroom": [cells.percent(own.headroom.value) for own in shown],
        "Tied at top": list(map(cells.tied, shown)),
        "Verdict": [own.verdict for own in shown],
    }
    assumed = any("~" in entry for entry in columns["Chance"] + columns["Items"])
    notes = _notes(
        cells.RULE + " ~ is assumed." * assumed,
        cells.rest(len(shown), len(result.benchmarks), "benchmark"),
    )
    return with_notes(table(columns, left=["Benchmark", "Verdict"]), notes)


def _frontiers(result: Board) -> Iterator[RenderableType]:
    if dated := [own for own in result.benchmarks if own.frontier][:_MOST_BENCHMARKS]:
        columns = {
            "Frontier": [own.name for own in dated],
            "Latest records": [cells.records(own, _MOST_RECORDS) for own in dated],
        }
        yield table(columns, left=list(columns))


def _sensitivity(result: Board) -> Iterator[RenderableType]:
    if variants := cells.telling(result, _MOST_VARIANTS):
        columns = {
            "Change": [own.change for own in variants],
            "First": [listing(list(own.leaders), 2) for own in variants],
            "Leader's place": [f"{own.leader_place:,}" for own in variants],
            "Top rows moved": [cells.moved(own, result) for own in variants],
        }
        notes = _notes(cells.rest(len(variants), len(result.sensitivity), "change"))
        yield with_notes(table(columns, left=["Change", "First"]), notes)


def _against(found: Prediction) -> RenderableType:
    shared = found.shared[: 2 * TOP]
    columns = {
        "Yours": [own.candidate for own in shared],
        "On the board": [own.listed_as for own in shared],
        "Own score": [cells.percent(own.own.value) for own in shared],
        "Board score": [cells.percent(own.board.value) for own in shared],
    }
    notes = [f"{a} beats {b} on {found.name}, but not on the board." for a, b in found.wrong[:5]]
    unmatched = [f"{shorten(name)} is left out: {why}." for name, why in found.unmatched.items()]
    notes += [*unmatched[:TOP], *_notes(cells.rest(TOP, len(unmatched), "unmatched name"))]
    grid = [table(columns, left=["Yours", "On the board"])] if shared else []
    return Group(*grid, *(text(note, "dim") for note in notes), text(found.reason))


def _shortlist(result: Board) -> Iterator[RenderableType]:
    if result.shortlist:
        yield text("Shortlist, to run on your own set:")
        yield from (text(f"  {pick.candidate}: {pick.reason}.") for pick in result.shortlist)
