"""A board as a document."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ownbench.comparing.cells import measure
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, inert, listing, shorten
from ownbench.features.board.result import (
    FROM_CATALOG,
    METHODS,
    ROUGHLY_IMPLIED,
    TOP,
    Board,
    Health,
    Prediction,
    Row,
)
from ownbench.features.board.trust import RULE
from ownbench.render import document as d
from ownbench.render.bars import Bar, labels
from ownbench.render.charts import COLOURS, dots, field, layer, scatter, svg, ticks
from ownbench.render.document import UNKNOWN

_UNRANKED = (
    "A missing score may be a bad one that went unreported. The range is what nothing and full "
    "marks there would give."
)
_CHANGES = (
    "The same candidates under other normalisations and weights, and with each benchmark left out."
)
_MOST_ROWS, _MOST_BENCHMARKS, _MOST_FRONTIERS, _MOST_POINTS = 20, 30, 18, 200
_MOST_UNRANKED, _MOST_VARIANTS, _MOST_WRONG, _MOST_NAMES = 10, 30, 10, 30
_SHORT_UNRANKED, _SHORT_VARIANTS, _SHORT_WRONG, _SHORT_RECORDS, _SHORT_ACROSS = 5, 15, 5, 4, 6


def view(result: Board) -> d.Document:
    against = result.against
    notes = [*result.notes, *(check.reason for check in result.reproduced)]
    return d.Document(
        title=f"{result.name}: {_summary(result)}",
        subject=[d.name(result.name), f": {_summary(result)}"],
        conclusion=[_verdict(result)],
        caveats=result.warnings,
        sections=[
            d.Section("scores", "Scores", list(_scores(result))),
            d.Section("profiles", "Profiles", list(_profiles(result))),
            d.Section("unranked", "Not ranked", list(_unranked(result))),
            *([d.Section("own", f"Against {against.name}", _against(against))] if against else []),
            d.Section("sensitivity", "Would another choice change the order?", _changes(result)),
            d.Section("saturation", "Saturation", [_saturation(result)]),
            d.Section("frontiers", "The frontier over time", list(_frontiers(result))),
            d.Section("notes", "How this was worked out", [d.Bullets(notes)]),
        ],
        names=[row.candidate for row in result.scores],
    )


def _summary(result: Board) -> str:
    total, ranked = len(result.scores), len(result.ranked)
    shares = {round(own.weight, 9) for own in _counted(result)}
    return (
        count(total, "candidate")
        + (f" ({ranked:,} ranked)" if ranked < total else "")
        + f", {count(len(result.benchmarks), 'benchmark')}, by "
        + ("weighted " if len(shares) > 1 else "")
        + METHODS[result.method]
    )


def _verdict(result: Board) -> d.Verdict:
    ranked, picks = result.ranked, result.shortlist
    status = "none" if len(ranked) < 2 else "winner" if ranked[0].rank == (1, 1) else "provisional"
    headline = f"A shortlist of {len(picks)}" if picks else "No shortlist"
    listed = d.Bullets([[d.strong(pick.candidate), f": {pick.reason}."] for pick in picks])
    # In a terminal, the command names the next step itself.
    step = d.Abridged(
        [
            listed,
            *d.notes("A board only shortlists. To choose, run these on your own set:"),
            d.Listing(result.next, "sh", "next"),
        ],
        [d.Paragraph("Shortlist, to run on your own set:" if picks else ""), listed],
    )
    return d.Verdict(status, "Board", headline, result.reason, [step])


def _shown(result: Board, most: int) -> list[Row]:
    """Return the top rows, and those of the shortlist wherever they stand."""
    picks = _picks(result)
    return [row for at, row in enumerate(result.ranked) if at < most or row.candidate in picks]


def _picks(result: Board) -> set[str]:
    return {pick.candidate for pick in result.shortlist}


def _counted(result: Board) -> list[Health]:
    return [own for own in result.benchmarks if own.weight]


def _scores(result: Board) -> Iterator[d.Block]:
    if not (rows := _shown(result, _MOST_ROWS)):
        return
    if rows[0].rank:
        ranks = "A rank is a range where the items cannot put candidates in order."
    else:
        ranks = f"There are no rank ranges: {rows[0].score.reason}."
    yield _score_chart(result, rows)
    yield d.Abridged(
        [*_score_table(result, rows), *d.notes(ranks)], _score_table(result, _shown(result, TOP))
    )
    yield d.Charts(list(_trade_offs(result, rows)))


def _score_table(result: Board, rows: Sequence[Row]) -> list[d.Block]:
    columns: dict[str, Sequence[d.Line]] = {
        "Rank": [_span(row.rank) for row in rows],
        "Candidate": [
            [d.name(row.candidate), d.tag("flagged", "bad") if row.flagged else ""] for row in rows
        ],
        "Score": [_percent(row.score.value) for row in rows],
        "95% interval": [_interval(row.score) for row in rows],
        "Other ways": [_span(row.places) if result.sensitivity else "" for row in rows],
        "Cost": [
            measure(row.cost, figures.dollars if row.cost.n else "{:,.6g}".format) for row in rows
        ],
        "Latency": [measure(row.latency, figures.seconds) for row in rows],
    }
    notes = d.notes(
        "Other ways: its places under the changes listed below." if result.sensitivity else "",
        _cost_note(result),
        _rest(len(rows), len(result.ranked), "ranked candidate"),
    )
    picks = _picks(result)
    return [d.table(columns, ["Candidate"], chosen=[r.candidate in picks for r in rows]), *notes]


def _cost_note(result: Board) -> str:
    if result.cost_unit is None or all(row.cost.value is None for row in result.scores):
        return ""
    from_runs = any(own.run for own in result.benchmarks)
    return f"Cost is in {result.cost_unit}." if from_runs else f"Cost is '{result.cost_unit}'."


def _profiles(result: Board) -> Iterator[d.Block]:
    if not result.ranked:
        return
    full, full_note = _profile(result, _shown(result, _MOST_ROWS), short=False)
    short, short_note = _profile(result, _shown(result, TOP), short=True)
    yield d.Abridged(
        [full, *d.notes(f"{full_note} A bar runs from chance to full marks.")],
        [*d.split(short, _SHORT_ACROSS), *d.notes(short_note)],
    )
    yield from map(d.Paragraph, result.contrasts)


def _profile(result: Board, rows: Sequence[Row], *, short: bool) -> tuple[d.Table, str]:
    """Return the rows' scores on each benchmark, and the note that explains them."""

    def cell(row: Row, name: str) -> d.Line:
        if (own := row.cells.get(name)) is None:
            return "missing"
        score = _percent(own.score.value) + ("*" if own.reported else "")
        if short:
            return score
        ends = "" if own.score.low is None else _interval(own.score)
        return [score, d.meter(own.normalised.value or 0), d.note(ends)]

    columns: dict[str, Sequence[d.Line]] = {"Profile": [row.candidate for row in rows]}
    for at, own in enumerate(_counted(result)[:_MOST_BENCHMARKS], 1):
        cut = own.name if len(own.name) <= 20 else f"{own.name[:9]}…{own.name[-10:]}"
        title = cut if short else _name(own)
        columns[title + " " * at] = [cell(row, own.name) for row in rows]
    note = "Raw scores in percent."
    if any(row.cells[own.name].reported for row in rows for own in _counted(result)):
        note += " * is the lower median of several reports."
    return d.table(columns, ["Profile"]), note


def _unranked(result: Board) -> Iterator[d.Block]:
    every = [row for row in result.scores if row.place is None]

    def first(most: int) -> list[d.Block]:
        rows = every[:most]
        columns = {
            "Candidate": [row.candidate for row in rows],
            "Lacks": [_lacks(row, result) for row in rows],
            "Could score": list(map(_could_be, rows)),
        }
        notes = d.notes(_UNRANKED, _rest(most, len(every), "unranked candidate"))
        return [d.table(columns, ["Candidate", "Lacks"]), *notes]

    if every:
        yield d.Abridged(first(_MOST_UNRANKED), first(_SHORT_UNRANKED))


def _lacks(row: Row, result: Board) -> str:
    return listing([own.name for own in _counted(result) if own.name in row.missing], 4)


def _could_be(row: Row) -> str:
    return (
        UNKNOWN
        if row.worst_case is None
        else f"{_percent(row.worst_case)} to {_percent(row.best_case)}"
    )


def _against(found: Prediction) -> list[d.Block]:
    unmatched = [f"{shorten(name)} is left out: {why}." for name, why in found.unmatched.items()]
    wrong = [f"{a} beats {b} on {found.name}, but not on the board." for a, b in found.wrong]

    def first(most_shared: int, most_wrong: int, most_unmatched: int) -> list[d.Block]:
        shared = found.shared[:most_shared]
        columns = {
            "Yours": [own.candidate for own in shared],
            "On the board": [own.listed_as for own in shared],
            "Own score": [_percent(own.own.value) for own in shared],
            "Board score": [_percent(own.board.value) for own in shared],
        }
        more = _rest(most_unmatched, len(unmatched), "unmatched name")
        notes = d.notes(*wrong[:most_wrong], *unmatched[:most_unmatched], more)
        return [d.table(columns, ["Yours", "On the board"]), *notes]

    caption = "If the board were a good guide, the points would rise to the right."
    figure = d.Figure(partial(_draw_against, found), caption, "against")
    return [
        d.Abridged(first(_MOST_NAMES, _MOST_WRONG, _MOST_NAMES), first(2 * TOP, _SHORT_WRONG, TOP)),
        d.Paragraph(found.reason),
        d.Charts([figure] if len(found.shared) > 1 else []),
    ]


def _changes(result: Board) -> list[d.Block]:
    """Show all variants of the aggregate, or where there are many those that change the most."""

    def telling(most: int, *, short: bool) -> list[d.Block]:
        worst = sorted(result.sensitivity, key=lambda own: (-own.leader_place, -own.moved))[:most]
        variants = [own for own in result.sensitivity if own in worst]
        columns: dict[str, Sequence[d.Line]] = {"Change": [own.change for own in variants]}
        if short:
            columns["First"] = [listing(list(own.leaders), 2) for own in variants]
        else:
            columns["The first three"] = [[", ".join(own.order[:3])] for own in variants]
        words, top = list(columns), min(TOP, len(result.ranked))
        columns["Leader's place"] = [
            d.strong(f"{own.leader_place:,}", "bad") if own.leader_place > 1 else "1"
            for own in variants
        ]
        columns["Top rows moved"] = [f"{own.moved} of {top}" for own in variants]
        return [d.table(columns, words), *d.notes(_rest(most, len(result.sensitivity), "change"))]

    if not result.sensitivity:
        return []
    full = [*d.notes(_CHANGES), *telling(_MOST_VARIANTS, short=False)]
    return [d.Abridged(full, telling(_SHORT_VARIANTS, short=True))]


def _saturation(result: Board) -> d.Abridged:
    return d.Abridged(
        _health(result, result.benchmarks, short=False),
        _health(result, result.benchmarks[:_MOST_BENCHMARKS], short=True),
    )


def _health(result: Board, shown: Sequence[Health], *, short: bool) -> list[d.Block]:
    def headroom(own: Health) -> d.Line:
        if short or own.headroom.low is None:
            return _percent(own.headroom.value)
        return [_percent(own.headroom.value), d.note(_interval(own.headroom))]

    def verdict(own: Health) -> d.Line:
        tone: d.Tone = "bad" if own.saturated else "good" if own.verdict == "open" else "wait"
        return [d.strong(own.verdict, tone), "" if short else d.note(own.reason)]

    chances, items = ([_fact(own, which) for own in shown] for which in ("chance", "items"))
    columns: dict[str, Sequence[d.Line]] = {
        "Benchmark": list(map(_name, shown)),
        "Weight": [f"{own.weight:.0%}" if short else f"{own.weight:.1%}" for own in shown],
        "Chance": chances,
        "Items": items,
        "Headroom": list(map(headroom, shown)),
        "Tied at top": list(map(_tied, shown)),
        "Verdict": list(map(verdict, shown)),
    }
    assumed = any(entry.startswith("~") for entry in chances + items)
    notes = d.notes(
        f"{RULE} ~ is assumed." if assumed else RULE,
        _rest(len(shown), len(result.benchmarks), "benchmark"),
    )
    return [d.table(columns, ["Benchmark", "Verdict"]), *notes]


def _name(own: Health) -> str:
    return own.name + (f" (judge: {own.judge})" if own.judge else "")


def _fact(own: Health, which: str) -> str:
    """Word a benchmark's `chance` or `items`, with ~ before what is assumed."""
    value, source = getattr(own, which), getattr(own, f"{which}_from")
    if value is None:
        return UNKNOWN
    words = f"{value:,}" if which == "items" else _percent(value)
    return f"~{words}" if source.startswith(FROM_CATALOG) or source == ROUGHLY_IMPLIED else words


def _tied(own: Health) -> str:
    return UNKNOWN if own.tied is None else f"{own.tied:,} of {own.candidates:,}"


def _frontiers(result: Board) -> Iterator[d.Block]:
    if not (dated := [own for own in result.benchmarks if own.frontier][:_MOST_BENCHMARKS]):
        return
    steps = [[f"{_percent(r.score)} ({r.date[:7]})" for r in own.frontier] for own in dated]
    columns = {
        "Frontier": [own.name for own in dated],
        "Latest records": [" → ".join(own[-_SHORT_RECORDS:]) for own in steps],
    }
    yield d.table(columns, list(columns))
    dates = sorted(record.date for own in dated[:_MOST_FRONTIERS] for record in own.frontier)
    if dates[0] < dates[-1]:
        drawn = [
            d.Figure(
                partial(_draw_frontier, own, (dates[0], dates[-1])),
                [d.name(own.name), f": {own.verdict}"],
            )
            for own in dated[:_MOST_FRONTIERS]
        ]
        key = d.notes("The best score in the file so far, in percent. A dashed line is chance.")
        yield d.Abridged([*key, d.Charts(drawn)])


def _percent(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value * 100:.1f}"


def _interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return UNKNOWN
    return f"{_percent(estimate.low)} to {_percent(estimate.high)}"


def _span(ends: tuple[int, int] | None) -> str:
    if ends is None:
        return UNKNOWN
    return f"{ends[0]:,}" if ends[0] == ends[1] else f"{ends[0]:,}–{ends[1]:,}"


def _rest(size: int, total: int, what: str) -> str:
    return f"{size:,} of {count(total, what)}; --json has them all." if size < total else ""


def _points(result: Board, rows: Sequence[Row]) -> list[tuple[str, Bar]]:
    """Name a bar for each row. A score with no interval is a point."""
    picks, points = _picks(result), []
    for row, label in zip(rows, labels([row.candidate for row in rows], 38), strict=True):
        could_lead = row.rank is not None and row.rank[0] == 1
        role = "choice" if row.candidate in picks else "tied" if could_lead else "other"
        points.append((label, _bar(row.score, role)))
    return points


def _bar(score: Estimate, role: str) -> Bar:
    value = score.value or 0
    low, high = (value if end is None else end for end in (score.low, score.high))
    return Bar(100 * value, 100 * low, 100 * high, role)


def _point(name: str, bar: Bar, x: float) -> dict[str, Any]:
    spread = {"score": bar.value, "low": bar.low, "high": bar.high}
    return {"name": inert(name), "role": bar.role, "x": x, **spread}


def _title(result: Board) -> str:
    return f"{METHODS[result.method].capitalize()} (%)"


def _score_chart(result: Board, rows: Sequence[Row]) -> d.Charts:
    title = _title(result)
    caption: list[d.Line] = [d.key("choice"), " on the shortlist"]
    if rows[0].rank:
        title += " with its 95% interval"
        caption += [", ", d.key("tied"), " could also be first"]
    return d.bars(_points(result, rows), title, caption, id="intervals")


def _trade_offs(result: Board, rows: Sequence[Row]) -> Iterator[d.Figure]:
    for what, title in (("cost", result.cost_unit or "Cost"), ("latency", "Latency (seconds)")):
        known = [row for row in rows if getattr(row, what).value is not None]
        if len(known) < 2:
            continue
        xs = [getattr(row, what).value for row in known]
        points = [_point(*named, x) for named, x in zip(_points(result, known), xs, strict=True)]
        log = min(xs) > 0 and max(xs) > 50 * min(xs)
        draw = partial(scatter, points, inert(title), _title(result), log=log)
        yield d.Figure(draw, f"Score against {what}: up and to the left is better.", what)


def _draw_against(found: Prediction) -> str:
    points = [
        _point(own.candidate, _bar(own.own, "tied"), 100 * (own.board.value or 0))
        for own in found.shared[:_MOST_POINTS]
    ]
    return scatter(points, "Score on the board (%)", f"Score on {inert(shorten(found.name))} (%)")


def _draw_frontier(own: Health, span: tuple[str, str]) -> str:
    """Draw the best score so far, on axes that all benchmarks share."""
    records = [{"date": r.date, "score": 100 * r.score} for r in own.frontier]
    colour = COLOURS["choice" if own.saturated else "tied"]
    axis = ticks(4, format="%b %Y", labelOverlap=True, labelSeparation=8, grid=False)
    x = field("date", "temporal", title=None, scale={"type": "utc", "domain": span}, axis=axis)
    y = field("score", title=None, scale={"domain": [0, 100]}, axis=ticks(4))
    held = [*records, records[-1] | {"date": span[1]}]
    layers = [
        layer("line", held, {"x": x, "y": y}, interpolate="step-after", color=colour),
        dots(records, {"x": x, "y": y}, color=colour),
    ]
    if own.chance:
        floor = [{"score": 100 * own.chance}]
        layers.append(layer("rule", floor, {"y": y}, strokeDash=[4, 4], color=COLOURS["other"]))
    return svg(layers, width=230, height=130)
