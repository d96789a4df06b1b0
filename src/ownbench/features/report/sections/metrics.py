"""Every metric, where answers went wrong, and the figures by class or field."""

from collections.abc import Iterator, Sequence
from functools import partial

from ownbench.comparing import cells
from ownbench.comparing.groups import NO_CLASS, UNKNOWN, Matrix, classes_of
from ownbench.comparing.metrics import LOST_ANSWERING, LOST_FINDING
from ownbench.comparing.results import Breakdown, Comparison, Figure
from ownbench.core import figures
from ownbench.core.language import joined, say
from ownbench.core.text import count, shorten
from ownbench.features.report import common
from ownbench.features.report.common import featured, scored
from ownbench.render import document as d
from ownbench.render.bars import bar_of
from ownbench.stats.sample import Codes

_TONES: dict[str, d.Tone] = {"met": "good", "unproven": "wait"}
_RATIOS = {"f1": "F1", "precision": say("Precision"), "recall": say("Recall")}
_MOST_MATRICES, _ITEMS_A_CELL = 3, 8


def table(result: Comparison) -> Iterator[d.Block]:
    """Yield the metrics by candidate."""

    def cell(figure: Figure, name: str) -> d.Line:
        state, estimate = figure.meets.get(name), figure.scores[name]
        gaps = say("; {n:,} not measured", n=n) if (n := figure.unmeasured.get(name)) else ""
        mark = d.tag(cells.MEETS[state], _TONES.get(state, "bad")) if state else ""
        return [scored(estimate, figure.scale, gaps), mark]

    def of(names: Sequence[str]) -> d.Table:
        rows = [
            d.Row(
                [
                    [d.name(each.label), d.note(joined(cells.about_metric(each, result), "; "))],
                    *(cell(each, name) for name in names),
                ],
                chosen=result.has_several_metrics and each.name == result.metric,
            )
            for each in result.measures
        ]
        costs = {row.candidate: row.cost_per_solved for row in result.scores}
        if any(own and own.value is not None for own in costs.values()):
            each = (cells.measure(own, figures.dollars) if (own := costs[n]) else "" for n in names)
            rows.append(d.Row([say("Cost for each solved task"), *each]))
        return d.Table("", [d.Column(""), *common.heads(names)], rows, grid=True)

    if result.measures:
        yield from common.across(result, of)


def section(result: Comparison) -> d.Section:
    """Return the section for a result that has several metrics, which is otherwise empty."""
    blocks = [*table(result), *_pairs(result), *_losses(result)]
    return d.Section("metrics", say("Every metric"), blocks if result.has_several_metrics else [])


def _pairs(result: Comparison) -> Iterator[d.Block]:
    others = (each for each in result.measures if each.name != result.metric)
    rows = [
        d.Row(
            [
                [d.name(figure.name), d.note(say("{a} against {b}", a=pair.a, b=pair.b))],
                common.changed(pair.difference, figure.scale),
                d.strong(cells.outcome(pair)) if pair.winner else cells.outcome(pair),
                cells.p_value(pair.p_adjusted),
            ]
        )
        for figure in others
        if (pair := cells.rivals_on(figure, result))
    ]
    if rows:
        yield d.Heading(say("Item by item, against the best of the others"))
        titles = (
            d.Column(title, figures=True)
            for title in (say("Gap"), say("Result"), say("p, corrected"))
        )
        yield d.Table("metric-pairs", [d.Column(say("Metric")), *titles], rows)


def _losses(result: Comparison) -> Iterator[d.Block]:
    """Tell failures to find from failures to answer."""
    by_name = {figure.name: figure for figure in result.measures}
    if not {LOST_FINDING, LOST_ANSWERING} <= by_name.keys():
        return
    finding, answering = by_name[LOST_FINDING].scores, by_name[LOST_ANSWERING].scores
    metric, focus = result.outcomes.measures[LOST_FINDING].scorer, common.focus(result)
    yield d.Heading(say("Failures to find, and failures to answer"), "losses")
    if (missed := finding[focus].value) is not None and (had := answering[focus].value) is not None:
        first, second = (figures.points(x, figures.SHARE) for x in (missed, had))
        yield d.Paragraph(
            say(
                "By {metric}, {focus} lost {first} where it had missed a relevant passage, which "
                "better retrieval could win back, and {second} where it had them all, which is up "
                "to the prompt or the model.",
                metric=metric,
                focus=focus,
                first=first,
                second=second,
            )
        )
    rows = [
        (say("{name}: {what}", name=shorten(name, 30), what=what), bar_of(own[name], role, 100))
        for name in featured(result)
        for what, own, role in (
            (say("to find"), finding, "tied"),
            (say("to answer"), answering, "flagged"),
        )
    ]
    yield d.bars(rows, say("Points lost, with the 95% interval"), id="loss-bars")


def by_metric(result: Comparison) -> Iterator[d.Block]:
    """Yield the slices of each other scorer, and of each metric that has a limit, folded."""
    for figure in result.measures:
        shown = figure.limit or figure.name in result.scorers
        if shown and figure.name != result.metric and figure.slices:
            tables = list(common.slice_tables(result, figure.slices, figure.scale))
            yield d.Fold([say("The same for "), d.name(figure.name)], tables)


def breakdowns(result: Comparison) -> Iterator[d.Section]:
    for place, breakdown in enumerate(result.breakdowns):
        whose = say(" ({scorer})", scorer=breakdown.scorer) if len(result.scorers) > 1 else ""
        blocks = [*_groups(result, breakdown), *_matrices(result, breakdown, f"cell-{place}")]
        title = say("By class") if breakdown.by == "class" else say("By field")
        yield d.Section(f"by-{breakdown.by}-{place}", title + whose, blocks)


def _groups(result: Comparison, breakdown: Breakdown) -> Iterator[d.Block]:
    if not breakdown.groups:
        return
    focus = common.focus(result)
    groups = sorted(breakdown.groups, key=lambda group: group.f1[focus].value or 0.0)

    def of(ratio: str, names: Sequence[str]) -> d.Table:
        rows = [
            d.Row(
                [
                    d.name(shorten(group.name, 80)),
                    f"{group.n:,}",
                    *(scored(getattr(group, ratio)[name], figures.SHARE) for name in names),
                ]
            )
            for group in groups
        ]
        titles = [d.Column(_RATIOS[ratio]), d.Column(say("Items"), figures=True)]
        return d.Table("", [*titles, *common.heads(names)], rows, grid=True)

    what = say("named a class") if breakdown.by == "class" else say("gave a value")
    yield d.Paragraph(
        say(
            "Precision is how often it was right when it {what}, and recall how many of the true "
            "ones it got. F1 balances the two. Those where {focus} is weakest come first.",
            what=what,
            focus=focus,
        ),
        soft=True,
    )
    for block in common.across(result, partial(of, "f1")):
        yield from common.folded(block) if isinstance(block, d.Table) else [block]
    for ratio in ("precision", "recall"):
        yield d.Fold(_RATIOS[ratio], list(common.across(result, partial(of, ratio))))


def _matrices(result: Comparison, breakdown: Breakdown, anchor: str) -> Iterator[d.Block]:
    outcomes, focus = result.outcomes, common.focus(result)
    classes = classes_of(outcomes, breakdown.scorer)
    if classes is None or (classes.expected == UNKNOWN).all():
        return
    yield d.Heading(say("Which classes are confused"), f"{anchor}-confusion")
    names = [candidate.name for candidate in outcomes.candidates]
    for name in sorted(featured(result), key=lambda name: name != focus)[:_MOST_MATRICES]:
        index = names.index(name)
        blocks = list(_matrix(result, Matrix(outcomes, classes, index), f"{anchor}-{index}"))
        yield d.Fold(d.name(name), blocks, open=name == focus)


def _matrix(result: Comparison, matrix: Matrix, anchor: str) -> Iterator[d.Block]:
    shown, columns, counts, name = matrix.shown, matrix.columns, matrix.counts, matrix.name

    def cell(expected: int, said: int) -> d.Line:
        if not (n := counts[expected, said]):
            return ""
        lean = (0.25 + 1.5 * matrix.share(expected, said)) * (1 if expected == said else -1)
        return d.shade(f"{n:,}", lean, to=f"{anchor}-{expected}-{said}")

    numbers = {code: str(place) for place, code in enumerate(shown, 1)} | {NO_CLASS: name(NO_CLASS)}
    heads = [d.Column(d.name(numbers[code]), figures=True) for code in columns]
    lines = [
        d.Row(
            [
                [say("{numbers}. ", numbers=numbers[own]), d.name(name(own))],
                *(cell(own, said) for said in columns),
            ]
        )
        for own in shown
    ]
    some = say(
        " These are the {n} of {classes:,} classes in the commonest mistakes.",
        n=len(shown),
        classes=matrix.classes,
    )
    yield d.Paragraph(
        say(
            "Each row is a right answer, and each column what was given. A number leads to its "
            "items."
        )
        + (some if matrix.classes > len(shown) else ""),
        soft=True,
    )
    yield d.Table("", [d.Column(say("Right answer")), *heads], lines, grid=True, matrix=True)
    folds = [
        d.Fold(
            [d.name(name(own)), say(" taken for "), d.name(name(said))]
            if own != said
            else [d.name(name(own)), say(", right")],
            list(_items(result, matrix.outcomes_in(own, said))),
            count(counts[own, said], "answer"),
            example=True,
            id=f"{anchor}-{own}-{said}",
        )
        for own in shown
        for said in columns
        if counts[own, said]
    ]
    yield d.Fold(say("The items of each cell"), folds, example=True, id=f"{anchor}-items")


def _items(result: Comparison, rows: Codes) -> Iterator[d.Block]:
    outcomes = result.outcomes
    items = [outcomes.items[at] for at in dict.fromkeys(outcomes.item[rows].tolist())]
    lines: list[d.Line] = [
        [d.name(shorten(item.input or item.id, 200)), d.note(d.name(shorten(item.id, 60)))]
        for item in items[:_ITEMS_A_CELL]
    ]
    yield d.Bullets(lines)
    if more := len(items[_ITEMS_A_CELL:]):
        yield from d.notes(say("{more:,} more in `ownbench serve`.", more=more))
