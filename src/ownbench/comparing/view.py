"""A comparison as a document for the terminal. Its page is made in `features/report`."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from ownbench.comparing import cells
from ownbench.comparing.cells import protocol
from ownbench.comparing.judged import view as judged
from ownbench.comparing.results import Comparison, Figure, Score
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.text import count, shorten
from ownbench.render import document as d
from ownbench.stats.sample import THIN

_REST = "The rest is in `ownbench report` and --json."
_MOST_PAIRS = 10
_MOST_SLICE_ROWS = 20
_MOST_SLICE_CANDIDATES = 4


class Measure(NamedTuple):
    """A column of the table of scores, in every view. It is left out where nothing is known."""

    title: str
    short_title: str
    of: Callable[[Score], Estimate]
    words: Callable[[float], str]


MEASURES = (
    Measure(say("Cost per 1,000"), "Cost/1,000", lambda row: row.cost_per_1000, figures.dollars),
    Measure("p50", "p50", lambda row: row.latency_p50, figures.seconds),
    Measure("p95", "p95", lambda row: row.latency_p95, figures.seconds),
)


def expenses(result: Comparison) -> list[Measure]:
    """Return the columns of cost and latency that are known for some candidate."""
    return [m for m in MEASURES if any(m.of(row).value is not None for row in result.scores)]


def view(result: Comparison) -> d.Document:
    subject: list[d.Line] = [d.name(result.name), f": {cells.summary(result)}"]
    if words := protocol(result.run):
        subject.append(f"\nProtocol: {words}")
    subject += [d.note(f"  {run.benchmark}: {protocol(run)}") for run in result.members]
    parts = [
        scores,
        _measures,
        _groups,
        _judge,
        _repeats,
        pairs,
        _other_pairs,
        _slices,
        _links,
        _own,
    ]
    asides = d.part(*d.notes(*result.differences, cells.spending(result)))
    return d.Document(
        subject=subject,
        conclusion=[verdict(result)],
        sections=[*(d.part(*blocks(result)) for blocks in parts), asides],
    )


def _measures(result: Comparison) -> Iterator[d.Block]:
    if not result.measures:
        return

    def titled(figure: Figure) -> str:
        about = "; ".join(cells.about_metric(figure, result))
        return f"{figure.label} ({about})" if about else figure.label

    def cell(figure: Figure, name: str) -> str:
        said = cells.brief(figure.scores[name], figure.scale)
        return f"{said} {cells.MEETS[figure.meets[name]]}" if figure.meets else said

    columns = {cells.measures_heading(result): list(map(titled, result.measures))}
    for name in cells.top(result, _MOST_SLICE_CANDIDATES):
        columns[f"{name} "] = [cell(figure, name) for figure in result.measures]
    yield d.table(columns, list(columns))
    if len(result.scores) > _MOST_SLICE_CANDIDATES:
        yield from d.notes(_REST)


def _groups(result: Comparison) -> Iterator[d.Block]:
    """Show each field's F1, and each class's where classes are a part of the verdict."""
    measures = result.outcomes.measures
    used = [result.metric, *(figure.name for figure in result.measures if figure.limit)]
    by_class = any(name in measures and measures[name].counts for name in used)
    by_field = any(own.groups and own.groups.kind == "field" for own in measures.values())
    for breakdown in result.breakdowns if by_class or by_field else ():
        focus = result.decision.choice or result.scores[0].candidate
        groups = sorted(breakdown.groups, key=lambda group: group.f1[focus].value or 0.0)
        shown, heading = groups[:_MOST_SLICE_ROWS], f"F1 by {breakdown.by}"
        columns = {
            heading: [shorten(group.name, 40) for group in shown],
            "Items": [f"{group.n:,}" for group in shown],
            **{
                f"{name} ": [cells.brief(g.f1[name]) for g in shown]
                for name in cells.top(result, _MOST_SLICE_CANDIDATES)
            },
        }
        yield d.table(columns, [title for title in columns if title != "Items"])
        if len(groups) > len(shown):
            yield from d.notes(f"These are the weakest of {len(groups):,}. {_REST}")


def _other_pairs(result: Comparison) -> Iterator[d.Block]:
    others = [figure for figure in result.measures if figure.name != result.metric]
    if not result.has_several_metrics:
        return
    rows = [(figure, pair) for figure in others if (pair := cells.rivals_on(figure, result))]
    columns = {
        "By other metrics": [f"{figure.name}: {pair.a} vs {pair.b}" for figure, pair in rows],
        "Gap": [cells.gap(pair, figure.scale) for figure, pair in rows],
        "95% interval": [cells.interval(p.difference, f.scale, signed=True) for f, p in rows],
        "p (Holm)": [cells.p_value(pair.p_adjusted) for _, pair in rows],
        "Result": [cells.outcome(pair) for _, pair in rows],
    }
    yield d.table(columns, ["By other metrics"])


def verdict(result: Comparison) -> d.Verdict:
    decision = result.decision
    more = [cells.stopping(result), result.benchmark.standing if result.benchmark else ""]
    headline = cells.headline(decision)
    return d.Verdict(decision.status, "", headline, decision.reason, list(map(d.Paragraph, more)))


def scores(result: Comparison) -> Iterator[d.Block]:
    rows, scale, decision = result.scores, result.outcomes.scale, result.decision
    marks = {**dict.fromkeys(decision.ineligible, "✗"), decision.choice or "": "▶"}
    columns = {
        " ": [marks.get(row.candidate, "") for row in rows],
        "Rank": [cells.rank(row) for row in rows],
        "Candidate": [row.candidate for row in rows],
        judged.heading(result): [cells.score(row.score, scale) for row in rows],
        "95% interval": [cells.interval(row.score, scale) for row in rows],
        "Items": [f"{row.score.n:,}" if result.stopping else "" for row in rows],
    }
    if result.gaps_only:
        del columns[judged.heading(result)]
        columns["Rank"] = columns["Rank"] if decision.choice else [""] * len(rows)
    for each in MEASURES:
        columns[each.short_title] = [cells.measure(each.of(row), each.words) for row in rows]
    if any(row.cost_per_solved for row in rows):
        solved = (row.cost_per_solved or Estimate.undefined("") for row in rows)
        columns["Cost/solved"] = [cells.measure(each, figures.dollars) for each in solved]
    yield d.table(columns, ["Candidate"])
    notes = [_failures(row, scale) for row in rows if cells.failures(row)]
    if len(notes) > 8:
        notes[6:] = [f"... and {len(notes) - 6} more candidates, in `ownbench report`"]
    unpriced = any(candidate.price is None for candidate in result.outcomes.candidates)
    logged = result.run is None and result.outcomes.answers is not None
    if unpriced and not logged and all(row.cost_per_1000.value is None for row in rows):
        source = "a price in ownbench.yaml" if result.run else "a cost column"
        notes.append(f"Cost is unknown; give each candidate {source}.")
    if result.gaps_only and decision.choice:
        notes.append(cells.GAPS_ONLY)
    yield from d.notes(*notes)


def _failures(row: Score, scale: figures.Scale) -> str:
    said, extremes = f"{row.candidate}: {cells.failures(row)}", cells.extremes(row, scale)
    return f"{said} (worst to best case {extremes})" if extremes else said


def _judge(result: Comparison) -> Iterator[d.Block]:
    if result.judge is None:
        return
    if len(columns := judged.beside_scores(result)) > 1:
        yield d.table(columns, ["Candidate"])
    yield from d.notes(*judged.notes(result))


def _repeats(result: Comparison) -> Iterator[d.Block]:
    if not (rows := cells.repeated(result)):
        return
    title = f"On repeats{judged.raw_mark(result)}"
    columns = {title: [row[0] for row in rows], "k": [str(row[1]) for row in rows]}
    for place, name in enumerate(["Flaky", "pass@k", "pass^k"]):
        columns[name] = [cells.brief(row[2][place]) for row in rows]
    yield d.table(columns, [title])
    yield from d.notes(cells.REPEATS)


def pairs(result: Comparison) -> Iterator[d.Block]:
    shown, scale = cells.pairs_to_show(result, _MOST_PAIRS)[:_MOST_PAIRS], result.outcomes.scale
    if not shown:
        return
    columns = {
        "Item by item": [f"{pair.a} vs {pair.b}" for pair in shown],
        "Gap": [cells.gap(pair, scale) for pair in shown],
        "95% interval": [cells.interval(pair.difference, scale, signed=True) for pair in shown],
        "p (Holm)": [cells.p_value(pair.p_adjusted) for pair in shown],
        "Result": [cells.outcome(pair, result) for pair in shown],
    }
    yield d.table(columns, ["Item by item"])
    if any(map(cells.looks_otherwise, shown)):
        yield from d.notes(cells.UNCORRECTED)
    if result.outcomes.win_rates:
        yield from d.notes(cells.WIN_RATES)
    if rest := len(result.pairs) - len(shown):
        yield from d.notes(f"{count(rest, 'more pair')} in --json.")


def _slices(result: Comparison) -> Iterator[d.Block]:
    scale, top = result.outcomes.scale, cells.top(result, _MOST_SLICE_CANDIDATES)
    for by, group in groupby(result.slices, key=lambda part: part.by):
        every = list(group)
        parts = every[:_MOST_SLICE_ROWS]
        heading = f"By {by}{judged.raw_mark(result)}"
        columns = {
            heading: [shorten(part.value, 40) + (" *" if part.thin else "") for part in parts],
            "Items": [f"{part.n:,}" for part in parts],
        }
        for name in top:
            estimates = [part.scores[name] for part in parts]
            columns[f"{name} "] = [
                f"{cells.brief(e, scale)}{cells.sliced(e, result)}" for e in estimates
            ]
        yield d.table(columns, [title for title in columns if title != "Items"])
        if result.stopping or any(part.thin for part in parts):
            yield from d.notes(f"* thin: under {THIN} independent items.")
        if blank := sum(by not in item.slices for item in result.outcomes.items):
            yield from d.notes(f"Not listed: {count(blank, 'item')} with no {by}.")
        if len(every) > len(parts) or len(result.scores) > len(top):
            yield from d.notes(_REST)


def _links(result: Comparison) -> Iterator[d.Block]:
    links, scale = result.benchmark.links if result.benchmark else (), result.outcomes.scale
    columns = {
        "Since": [f"{link.candidate}, version {link.version}" for link in links],
        "Score then": [cells.score(link.before, scale) for link in links],
        "Shared": [f"{link.change.n:,}" for link in links],
        "Change on them": [
            f"{cells.change(k.change, scale)} ({cells.interval(k.change, scale, signed=True)})"
            for k in links
        ],
        "Then, linked": [cells.brief(k.equated, scale) for k in links],
    }
    yield d.table(columns, ["Since"])


def _own(result: Comparison) -> Iterator[d.Block]:
    if own := result.benchmark:
        yield d.Paragraph(cells.own_facts(own))
        if own.ceiling:
            yield d.Paragraph(cells.ceiling(own.ceiling))
