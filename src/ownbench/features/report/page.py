"""The decision page: the verdict, five questions, and what stands behind them."""

from collections.abc import Iterator, Sequence
from functools import partial

from ownbench.comparing import cells
from ownbench.comparing.judged import view
from ownbench.comparing.preferences import TERMS
from ownbench.comparing.results import Comparison, Score
from ownbench.comparing.view import expenses
from ownbench.core import figures
from ownbench.core.background import Absentee, Background
from ownbench.core.errors import topic_of
from ownbench.core.estimate import Estimate
from ownbench.core.language import joined, say
from ownbench.core.text import count, listing
from ownbench.features.report import charts, common, rerun
from ownbench.features.report.common import measured, scored
from ownbench.features.report.sections import (
    audits,
    fairness,
    metrics,
    noise,
    origin,
    tested,
    traffic,
)
from ownbench.render import document as d
from ownbench.render.bars import axis_for, bar_of
from ownbench.render.document import Document, Tile, name
from ownbench.stats.sample import THIN

_LABELS = {
    "winner": say("A clear result"),
    "equivalent": say("As good as any, within your margin"),
    "provisional": say("Not settled yet"),
    "none": say("No recommendation"),
}

# How a file was read has a place of its own, and advice on starting a run comes too late.
_NO_CAVEATS = ("layout", "before a run")

_TRADE_OFFS = {
    "cost": ("cost_per_1000", say("US dollars per 1,000 requests")),
    "latency": ("latency_p95", say("p95 latency (seconds)")),
}


def label(result: Comparison) -> str:
    text = _LABELS[result.decision.status]
    if result.decision.choice and result.grader.unchecked:
        text += say(", by an unchecked {role}", role=result.grader.role)
    elif result.decision.choice and len(common.eligible(result)) == 1:
        text = text if result.decision.unproven else say("The only one that qualifies")
    return text if result.complete else say("{text} · incomplete", text=text)


def dated(result: Comparison) -> str:
    """Word the run's day. An import has none, since that is not the day of its answers."""
    return (
        say(" · {day}", day=common.day(result.run.started))
        if result.run and common.ran_here(result)
        else ""
    )


def tiles(result: Comparison) -> Iterator[Tile]:
    decision, scale = result.decision, result.outcomes.scale
    if not (chosen := next((s for s in result.scores if s.candidate == decision.choice), None)):
        return
    interval = cells.interval(chosen.score, scale)
    if not result.gaps_only:
        spread = interval and say("95% interval {interval}", interval=interval)
        yield Tile(view.heading(result), cells.score(chosen.score, scale), spread)
    if bounded := decision.by_grades != "winner" and decision.loss_bound is not None:
        loss, margin = (
            figures.points(x, scale) for x in (decision.loss_bound or 0, decision.margin)
        )
        yield Tile(say("Could be worse by"), loss, say("your margin is {margin}", margin=margin))
    if (result.gaps_only or not bounded) and (pair := noise.closest(result)):
        gap, times = pair.difference, result.outcomes.points_per_score
        low, high = (figures.number((end or 0) * times, scale) for end in (gap.low, gap.high))
        title = (
            say("Lead in wins minus losses")
            if result.outcomes.win_rates
            else say("Lead over the next")
        )
        lead = figures.points((gap.value or 0) * times, scale)
        yield Tile(title, lead, say("95% interval {low} to {high}", low=low, high=high))
    for title, estimate, words in (
        (say("Cost per 1,000 requests"), chosen.cost_per_1000, figures.dollars),
        (say("Response time (p95)"), chosen.latency_p95, figures.seconds),
    ):
        rough = estimate.low is not None and estimate.high is None
        spread = say("rough, from few requests") if rough else cells.measure_range(estimate, words)
        yield Tile(title, cells.measure(estimate, words), spread)


def caveats(result: Comparison, background: Background) -> Iterator[str]:
    """Yield the page's caveats, the gravest first."""
    if not result.complete:
        missing = sum(row.unmeasured for row in result.scores)
        yield say(
            "The result is incomplete: {outcomes} could not be measured.",
            outcomes=count(missing, "outcome"),
        )
    yield from audits.flags(result, background)
    yield from audits.disputed(background)
    yield from (text for text in result.warnings if topic_of(text) not in _NO_CAVEATS)
    yield from _selection(result, background)
    if result.stopping and result.stopping.saved:
        yield say("Candidates were stopped early, so their scores rest on fewer items.")
    if result.benchmark and result.benchmark.half == "open":
        yield say("This is the open half, on which a prompt or a model may have been tuned.")
    if doubt := traffic.caveat(result, background):
        yield doubt
    if not result.review and (unaudited := audits.caveat(result, background)):
        yield unaudited


def _selection(result: Comparison, background: Background) -> Iterator[str]:
    tried, own = background.tried, result.benchmark
    if tried.later:
        yield say(
            "This is not the latest run of {name}; that is run {later}.",
            name=result.name,
            later=tried.later[-1],
        )
    if own and own.half == "sealed" and own.consulted > 1:
        yield (
            say(
                "The sealed half has been looked at {consulted} times. Each look that steers a "
                "change makes its scores a little too kind.",
                consulted=own.consulted,
            )
        )
    if several := [
        say("{n} of {name}", n=n, name=name) for name, n in tried.variants.items() if n > 1
    ]:
        yield (
            say(
                "Several variants were tried on this benchmark: {several}. The best of several "
                "tries tends to score higher than it will in use.",
                several=listing(several, 3),
            )
        )
    yield from (_absentee(result, each) for each in background.absentees)
    told = {each.name for each in background.absentees}
    if absent := [name for name in tried.absent if name not in told]:
        yield say(
            "Also run on {name}, but not compared here: {absent}.",
            name=result.name,
            absent=listing(absent),
        )


def _absentee(result: Comparison, each: Absentee) -> str:
    def scored(estimate: Estimate) -> str:
        scale = result.outcomes.scale
        interval = cells.interval(estimate, scale)
        return cells.score(estimate, scale) + (
            say(" (95% interval {interval})", interval=interval) if interval else ""
        )

    why = say("it was left out of this run") if each.trusted else say("it may not see sealed items")
    rules = (
        say(" Your requirements rule it out: {unmet}.", unmet=joined(each.unmet, "; "))
        if each.unmet
        else ""
    )
    beside = (
        say(", and {choice} {scored}", choice=result.decision.choice, scored=scored(each.beside))
        if each.beside
        else ""
    )
    judged = say("; judge: {judged}", judged=each.judged) if each.judged else ""
    return say(
        "{name} is not compared here: {why}.{rules} On other items, those of the open half (run "
        "{run}{judged}), it scored {scored}{beside}.",
        name=each.name,
        why=why,
        rules=rules,
        run=each.run,
        judged=judged,
        scored=scored(each.score),
        beside=beside,
    )


def overview(result: Comparison) -> d.Section:
    decision = result.decision
    drawn = say("Each bar draws a score's interval.")
    if decision.choice:
        drawn += (
            say(" ◆ is the choice, and ● is tied with it.")
            if decision.tied_with
            else say(" ◆ is the choice.")
        )
    key = [say("Under each score is its 95% interval.")]
    key.append(say("A rank is a range where the items cannot put candidates in order."))
    if any(row.latency_p95.value is not None for row in result.scores):
        key.append(say("p50 and p95 are the times within which half and 95% of answers come."))
    if result.gaps_only:
        key[0], drawn = cells.GAPS_ONLY, ""
    legend = d.Paragraph(joined(key), soft=True, legend=drawn)
    blocks = [*common.folded(_table(result)), legend, *_trade_offs(result)]
    judged = (
        say(" ({role}: {grader_label})", role=result.grader.role, grader_label=result.grader_label)
        if result.grader_label
        else ""
    )
    return d.Section("overview", say("The candidates{judged}", judged=judged), blocks)


def _table(result: Comparison) -> d.Table:
    scale = result.outcomes.scale
    scores = result.scores
    columns: dict[str, Sequence[d.Line]] = {
        view.heading(result): [scored(row.score, scale) for row in scores],
        say("Rank"): list(map(cells.rank, scores)),
    }
    if result.gaps_only:
        del columns[view.heading(result)]
    elif len({row.score.n for row in scores} | {len(result.outcomes.items)}) > 1:
        columns[say("Items")] = [f"{row.score.n:,}" for row in scores]
    for each in expenses(result):
        columns[each.title] = [measured(each.of(row), each.words) for row in scores]
    rows = [
        d.Row(
            [_candidate(result, row), *(column[at] for column in columns.values())],
            bar_of(row.score, common.role(result, row.candidate), common.factor(result)),
            row.candidate == result.decision.choice,
        )
        for at, row in enumerate(scores)
    ]
    axis = axis_for(
        [row.bar for row in rows], say("Score (%)") if scale == (0, 1) else say("Score")
    )
    heads = [d.Column(say("Candidate")), *(d.Column(title, figures=True) for title in columns)]
    return d.Table("scores", heads, rows, None if result.gaps_only else axis)


def _candidate(result: Comparison, row: Score) -> d.Line:
    parts: list[d.Line] = [d.name(row.candidate)]
    if row.candidate == result.decision.choice:
        parts.append(d.tag(say("choice"), "good"))
    if reasons := result.decision.ineligible.get(row.candidate):
        parts += [d.tag(say("ruled out"), "bad"), d.note(joined(reasons, "; "))]
    extremes = cells.extremes(row, result.outcomes.scale)
    return [
        *parts,
        d.note(
            cells.failures(row)
            + (say("; worst to best case {extremes}", extremes=extremes) if extremes else "")
        ),
    ]


def _trade_offs(result: Comparison) -> Iterator[d.Block]:
    drawn = []
    unknown = []
    for what, (measure, title) in _TRADE_OFFS.items():
        lacking = [s.candidate for s in result.scores if getattr(s, measure).value is None]
        points = [
            s for s in result.scores if s.candidate not in lacking and s.score.value is not None
        ]
        if len({getattr(row, measure).value for row in points}) > 1:
            draw = partial(charts.trade_off, result, points, measure, title)
            drawn.append(d.Figure(draw, say("Higher and further left is better."), what))
        if lacking:
            whose = (
                say("any candidate")
                if len(lacking) == len(result.scores)
                else joined(lacking, ", ")
            )
            unknown.append(
                say("The {what} is not known for {whose}.", what=TERMS[what], whose=whose)
            )
    yield d.Charts(drawn)
    yield d.Paragraph(joined(unknown), soft=True)


def detail(result: Comparison) -> d.Section:
    measures: list[d.Block] = []
    if result.measures and not result.has_several_metrics:
        measures = [d.Heading(cells.measures_heading(result), "measures"), *metrics.table(result)]
    blocks = [*measures, *_slices(result), *_repeats(result), *_links(result)]
    return d.Section("detail", say("Scores in detail"), blocks)


def _slices(result: Comparison) -> Iterator[d.Block]:
    if not result.slices:
        return
    yield d.Heading(say("By kind of request{mark}", mark=view.raw_mark(result)), "slices")
    if any(part.thin for part in result.slices):
        thin = say(
            "A thin slice has fewer than {thin} independent items: read it as a hint.", thin=THIN
        )
        yield d.Paragraph(thin, soft=True)
    yield from common.slice_tables(result, result.slices, result.outcomes.scale)
    yield from metrics.by_metric(result)


def _figures(*titles: str) -> list[d.Column]:
    return [d.Column(say("Candidate")), *(d.Column(title, figures=True) for title in titles)]


def _repeats(result: Comparison) -> Iterator[d.Block]:
    if not (repeated := cells.repeated(result)):
        return
    yield d.Heading(say("Does it answer the same way twice?{mark}", mark=view.raw_mark(result)))
    yield d.Paragraph(cells.REPEATS, soft=True)
    rows = [
        d.Row([d.name(name), str(k), *(scored(estimate, (0, 1)) for estimate in estimates)])
        for name, k, estimates in repeated
    ]
    yield from common.folded(
        d.Table("repeats", _figures("k", say("Flaky"), "pass@k", "pass^k"), rows)
    )


def _links(result: Comparison) -> Iterator[d.Block]:
    if not result.benchmark or not result.benchmark.links:
        return
    scale = result.outcomes.scale
    yield d.Heading(say("Against earlier versions"))
    shared = say(
        "Scores on different versions are compared only through the items that they share."
    )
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
    titles = (
        say("Version"),
        say("Score then"),
        say("Shared items"),
        say("Change on them"),
        say("Then, on this version"),
    )
    yield d.Table("links", _figures(*titles), rows)


def document(result: Comparison, background: Background) -> Document:
    sections = [
        overview(result),
        metrics.section(result),
        tested.section(result, background),
        noise.section(result),
        fairness.section(result),
        origin.who_section(result),
        traffic.section(result, background),
        origin.tried_section(result, background),
        origin.graders_section(result),
        audits.section(result, background),
        detail(result),
        *metrics.breakdowns(result),
        *charts.sections(result),
        rerun.section(result, background),
    ]
    names = [result.name, *(row.candidate for row in result.scores)]
    names += result.judge.judges if result.judge else ()
    names += (n for each in background.tried.benchmarks for n in (each.name, *each.candidates))
    decision = result.decision
    headline = cells.headline(decision)
    verdict = d.Verdict(
        decision.status, label(result), headline, decision.reason, tiles=list(tiles(result))
    )
    return Document(
        title=say("{name}: {headline}", name=result.name, headline=headline),
        subject=[name(result.name), " · ", cells.summary(result), dated(result)],
        conclusion=[verdict],
        caveats=list(caveats(result, background)),
        sections=sections,
        names=list(dict.fromkeys(names)),
    )
