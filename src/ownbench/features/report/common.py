"""What several parts of the page need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby

from ownbench.comparing import cells
from ownbench.comparing.results import Comparison, Slice, from_logs
from ownbench.core.estimate import Estimate
from ownbench.core.figures import Scale
from ownbench.core.language import say
from ownbench.core.types import LOGGED
from ownbench.features.report.slice_names import slice_name, slice_value
from ownbench.render.document import Column, Fold, Line, Row, Table, name, note, tag
from ownbench.render.page import excerpt

_ROWS_IN_VIEW = 10
_MOST_CANDIDATES = 6
_MONTHS = (
    say("January"),
    say("February"),
    say("March"),
    say("April"),
    say("May"),
    say("June"),
    say("July"),
    say("August"),
    say("September"),
    say("October"),
    say("November"),
    say("December"),
)


def day(time: str) -> str:
    date = datetime.fromisoformat(time)
    return say("{day} {month} {year}", day=date.day, month=_MONTHS[date.month - 1], year=date.year)


def moment(time: str) -> str:
    return say("{day} at {time} UTC", day=day(time), time=time[11:16])


def scored(estimate: Estimate, scale: Scale, more: str = "") -> Line:
    return [cells.score(estimate, scale), note(cells.interval(estimate, scale) + more)]


def changed(estimate: Estimate, scale: Scale) -> Line:
    return [cells.change(estimate, scale), note(cells.interval(estimate, scale, signed=True))]


def measured(estimate: Estimate, words: Callable[[float], str]) -> Line:
    return [cells.measure(estimate, words), note(cells.measure_range(estimate, words))]


def folded(table: Table) -> list[Table | Fold]:
    """Fold away all of a long table but its first rows and the choice."""
    if len(table.rows) <= _ROWS_IN_VIEW + 2:
        return [table]
    first = [row for at, row in enumerate(table.rows) if at < _ROWS_IN_VIEW or row.chosen]
    rest = [row for row in table.rows[_ROWS_IN_VIEW:] if not row.chosen]
    more = replace(table, id=table.id and f"more-{table.id}", rows=rest)
    return [replace(table, rows=first), Fold(say("{n:,} more", n=len(rest)), [more])]


def focus(result: Comparison) -> str:
    return result.decision.choice or result.scores[0].candidate


def featured(result: Comparison) -> list[str]:
    return cells.top(result, _MOST_CANDIDATES)


def across(result: Comparison, table: Callable[[Sequence[str]], Table]) -> Iterator[Table | Fold]:
    """Give a column to each candidate, in as many tables as it takes to fit a sheet of paper."""
    first = featured(result)
    yield table(first)
    if rest := [row.candidate for row in result.scores if row.candidate not in first]:
        starts = range(0, len(rest), _MOST_CANDIDATES)
        tables = [table(rest[at : at + _MOST_CANDIDATES]) for at in starts]
        yield Fold(say("The other {n}", n=len(rest)), tables)


def heads(names: Sequence[str]) -> list[Column]:
    return [Column(name(each), figures=True) for each in names]


def slice_tables(
    result: Comparison, slices: Sequence[Slice], scale: Scale
) -> Iterator[Table | Fold]:
    def table(parts: Sequence[Slice], names: Sequence[str]) -> Table:
        rows = [
            Row(
                [
                    [
                        name(excerpt(slice_value(part.by, part.value))),
                        tag(say("thin"), "wait") if part.thin else "",
                    ],
                    f"{part.n:,}",
                    *(cell(part.scores[each]) for each in names),
                ]
            )
            for part in parts
        ]
        titles = [
            Column([say("By "), name(slice_name(parts[0].by))]),
            Column(say("Items"), figures=True),
        ]
        return Table("", [*titles, *heads(names)], rows, grid=True)

    def cell(estimate: Estimate) -> Line:
        return scored(estimate, scale, cells.sliced(estimate, result))

    for _, parts in groupby(slices, lambda part: part.by):
        yield from across(result, partial(table, list(parts)))


def role(result: Comparison, candidate: str) -> str:
    if candidate == result.decision.choice:
        return "choice"
    return "tied" if candidate in result.decision.tied_with else "other"


def factor(result: Comparison) -> int:
    return 100 if result.outcomes.scale == (0, 1) else 1


def eligible(result: Comparison) -> list[str]:
    """Name the candidates that meet the requirements, from the highest score."""
    return [s.candidate for s in result.scores if s.candidate not in result.decision.ineligible]


def ran_here(result: Comparison) -> bool:
    return result.run is not None and not from_logs(result)


def recorded(result: Comparison) -> list[str]:
    """Name the candidates whose answers were read from a file."""
    candidates = result.outcomes.candidates
    return [c.name for c in candidates if c.model == LOGGED or str(c.model).startswith("file:")]
