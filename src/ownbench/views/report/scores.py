"""The scores: all candidates at a glance, then by slice, measure, repeat and version."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.decision.results import Comparison, Score, Slice
from ownbench.stats.sample import THIN
from ownbench.views import cells, judge_cells
from ownbench.views import document as d
from ownbench.views.bars import axis_for, bar_of
from ownbench.views.disagreements import MOST_CANDIDATES, featured
from ownbench.views.report import common
from ownbench.views.report.common import measured, scored

_TRADE_OFFS = {
    "cost": ("cost_per_1000", "US dollars per 1,000 requests"),
    "latency": ("latency_p95", "p95 latency (seconds)"),
}


def overview(result: Comparison) -> d.Section:
    decision = result.decision
    drawn = "Each bar draws a score's interval."
    if decision.choice:
        drawn += f" ◆ is the choice{', and ● is tied with it' * bool(decision.tied_with)}."
    key = ["Under each score is its 95% interval."]
    key.append("A rank is a range where the items cannot put candidates in order.")
    if _known(result, "latency_p95"):
        key.append("p50 and p95 are the times within which half and 95% of answers come.")
    legend = d.Paragraph(" ".join(key), soft=True, legend=drawn)
    blocks = [*common.folded(_table(result)), legend, *_trade_offs(result)]
    judged = f" ({result.grader.role}: {result.grader_label})" if result.grader_label else ""
    return d.Section("overview", f"The candidates{judged}", blocks)


def _known(result: Comparison, measure: str) -> bool:
    return any(getattr(row, measure).value is not None for row in result.scores)


def _table(result: Comparison) -> d.Table:
    scale = result.outcomes.scale
    columns: dict[str, Callable[[Score], d.Line]] = {
        judge_cells.heading(result): lambda row: scored(row.score, scale),
        "Rank": cells.rank,
    }
    if len({row.score.n for row in result.scores} | {len(result.outcomes.items)}) > 1:
        columns["Items"] = lambda row: f"{row.score.n:,}"
    if _known(result, "cost_per_1000"):
        columns["Cost per 1,000"] = lambda row: measured(row.cost_per_1000, figures.dollars)
    if _known(result, "latency_p95"):
        columns["p50"] = lambda row: measured(row.latency_p50, figures.seconds)
        columns["p95"] = lambda row: measured(row.latency_p95, figures.seconds)
    rows = [
        d.Row(
            [_candidate(result, row), *(cell(row) for cell in columns.values())],
            bar_of(row.score, common.role(result, row.candidate), common.factor(result)),
            row.candidate == result.decision.choice,
        )
        for row in result.scores
    ]
    axis = axis_for([row.bar for row in rows], "Score (%)" if scale == (0, 1) else "Score")
    heads = [d.Column("Candidate"), *(d.Column(title, figures=True) for title in columns)]
    return d.Table("scores", heads, rows, axis)


def _candidate(result: Comparison, row: Score) -> d.Line:
    parts: list[d.Line] = [d.name(row.candidate)]
    if row.candidate == result.decision.choice:
        parts.append(d.tag("choice", "good"))
    if reasons := result.decision.ineligible.get(row.candidate):
        parts += [d.tag("ruled out", "bad"), d.note("; ".join(reasons))]
    extremes = cells.extremes(row, result.outcomes.scale)
    return [
        *parts,
        d.note(cells.failures(row) + f"; worst to best case {extremes}" * bool(extremes)),
    ]


def _trade_offs(result: Comparison) -> Iterator[d.Block]:
    drawn: dict[str, Callable[[], str]] = {}
    unknown = []
    for what, (measure, title) in _TRADE_OFFS.items():
        lacking = [s.candidate for s in result.scores if getattr(s, measure).value is None]
        points = [
            s for s in result.scores if s.candidate not in lacking and s.score.value is not None
        ]
        if len({getattr(row, measure).value for row in points}) > 1:
            drawn[what] = partial(_draw, result, points, measure, title)
        if lacking:
            whose = "any candidate" if len(lacking) == len(result.scores) else ", ".join(lacking)
            unknown.append(f"The {what} is not known for {whose}.")
    if drawn:
        yield d.Charts(drawn, "Higher and further left is better.")
    if unknown:
        yield d.Paragraph(" ".join(unknown), soft=True)


def _draw(result: Comparison, scores: Sequence[Score], measure: str, title: str) -> str:
    # The chart library takes a second to load, and Markdown has no use for it.
    from ownbench.views.charts import trade_off

    return trade_off(result, scores, measure, title)


def detail(result: Comparison) -> d.Section:
    blocks = [*_measures(result), *_slices(result), *_repeats(result), *_links(result)]
    return d.Section("detail", "Scores in detail", blocks)


def _across(
    result: Comparison, table: Callable[[Sequence[str]], d.Table]
) -> Iterator[d.Table | d.Fold]:
    """A column for each candidate, in as many tables as it takes to fit a sheet of paper."""
    first = featured(result)
    yield table(first)
    if rest := [row.candidate for row in result.scores if row.candidate not in first]:
        starts = range(0, len(rest), MOST_CANDIDATES)
        tables = [table(rest[at : at + MOST_CANDIDATES]) for at in starts]
        yield d.Fold(f"The other {len(rest)}", tables)


def _heads(names: Sequence[str]) -> list[d.Column]:
    return [d.Column(d.name(name), figures=True) for name in names]


def _measures(result: Comparison) -> Iterator[d.Block]:
    def table(names: Sequence[str]) -> d.Table:
        rows = [
            d.Row([d.name(each.label), *(scored(each.scores[name], (0, 1)) for name in names)])
            for each in result.measures
        ]
        return d.Table("", [d.Column(""), *_heads(names)], rows, grid=True)

    if result.measures:
        yield d.Heading(cells.measures_heading(result), "measures")
        yield from _across(result, table)


def _slices(result: Comparison) -> Iterator[d.Block]:
    if not result.slices:
        return
    yield d.Heading(f"By kind of request{judge_cells.raw_mark(result)}", "slices")
    if any(part.thin for part in result.slices):
        thin = f"A thin slice has fewer than {THIN} independent items: read it as a hint."
        yield d.Paragraph(thin, soft=True)
    for _, parts in groupby(result.slices, lambda part: part.by):
        yield from _across(result, partial(_slice_table, result, list(parts)))


def _slice_table(result: Comparison, parts: Sequence[Slice], names: Sequence[str]) -> d.Table:
    def cell(estimate: Estimate) -> d.Line:
        return scored(estimate, result.outcomes.scale, cells.sliced(estimate, result))

    rows = [
        d.Row(
            [
                [d.name(common.excerpt(part.value)), [d.tag("thin", "wait")] * part.thin],
                f"{part.n:,}",
                *(cell(part.scores[name]) for name in names),
            ]
        )
        for part in parts
    ]
    heads = [d.Column(["By ", d.name(parts[0].by)]), d.Column("Items", figures=True)]
    return d.Table("", [*heads, *_heads(names)], rows, grid=True)


def _figures(*titles: str) -> list[d.Column]:
    return [d.Column("Candidate"), *(d.Column(title, figures=True) for title in titles)]


def _repeats(result: Comparison) -> Iterator[d.Block]:
    if not (repeated := cells.repeated(result)):
        return
    yield d.Heading(f"Does it answer the same way twice?{judge_cells.raw_mark(result)}")
    yield d.Paragraph(cells.REPEATS, soft=True)
    rows = [
        d.Row([d.name(name), str(k), *(scored(estimate, (0, 1)) for estimate in estimates)])
        for name, k, estimates in repeated
    ]
    yield from common.folded(d.Table("repeats", _figures("k", "Flaky", "pass@k", "pass^k"), rows))


def _links(result: Comparison) -> Iterator[d.Block]:
    if not result.benchmark or not result.benchmark.links:
        return
    scale = result.outcomes.scale
    yield d.Heading("Against earlier versions")
    shared = "Scores on different versions are compared only through the items that they share."
    yield d.Paragraph(shared, soft=True)
    rows = [
        d.Row(
            [
                d.name(link.candidate),
                str(link.version),
                scored(link.before, scale),
                str(link.change.n),
                common.changed(link.change, scale),
                scored(link.equated, scale),
            ]
        )
        for link in result.benchmark.links
    ]
    titles = "Version", "Score then", "Shared items", "Change on them", "Then, on this version"
    yield d.Table("links", _figures(*titles), rows)
