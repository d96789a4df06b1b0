"""How far the labels and the judge can be trusted."""

import shlex
from collections.abc import Iterator

from ownbench.core.provenance import Ceiling
from ownbench.decision.results import Comparison
from ownbench.views import cells, judge_cells
from ownbench.views import document as d
from ownbench.views.bars import axis_for, bar_of
from ownbench.views.report import common

_KAPPA = "Kappa is agreement beyond chance: 0 is what guessing gives, and 1 is full agreement."


def section(result: Comparison) -> d.Section:
    own, judge = result.benchmark, result.judge
    facts = [
        ("Raters' kappa", _labels(result)),
        ("Human ceiling", _ceiling(result)),
        ("Judge's agreement" if result.grader.model else "Scorer's agreement", _judge(result)),
    ]
    blocks: list[d.Block] = [d.Facts(facts)]
    if own and own.ceiling:
        blocks += _against_people(result, own.ceiling)
    if judge:
        blocks += _judge_in_detail(result)
    if (own and own.kappa) or (judge and judge.raw.n):
        blocks.append(d.Paragraph(_KAPPA, soft=True))
    return d.Section("graders", "Can the grading be trusted?", blocks)


def _labels(result: Comparison) -> d.Line:
    if (own := result.benchmark) is None:
        return "Not measured. Nothing here shows that two people would agree on the right answers."
    kappa = d.strong(cells.coefficient(own.kappa)) if own.kappa else "Not measured"
    overridden = f" The check on it was overridden: {own.override}" * bool(own.override)
    return [kappa, f". {own.labels}{overridden}"]


def _ceiling(result: Comparison) -> str:
    own = result.benchmark
    if own and own.ceiling:
        return cells.ceiling(own.ceiling)
    if own and own.kappa:
        return "Not measured for these items and this kind of run."
    return "Not measured. It takes items that two people have labelled."


def _judge(result: Comparison) -> d.Line:
    if judge := result.judge:
        step = f" `ownbench judge {shlex.quote(result.name)}` draws answers for people to grade."
        return judge.summary + step * (not judge.corrected and result.run is not None)
    if result.grader.unchecked:
        return f"Not measured. {result.grader.caution}"
    if common.ran_here(result):
        return "ownbench asked no model to judge these answers."
    return "Unknown. If a model graded these answers, nothing here shows how well."


def _against_people(result: Comparison, ceiling: Ceiling) -> Iterator[d.Block]:
    human = ceiling.human
    rows = [
        d.Row(["The raters, with each other", cells.coefficient(human)], bar_of(human, "other"))
    ]
    for row in result.scores:
        kappa = ceiling.candidates[row.candidate]
        bar = bar_of(kappa, common.role(result, row.candidate))
        rows.append(d.Row([d.name(row.candidate), cells.coefficient(kappa)], bar))
    band = None if human.low is None or human.high is None else (human.low, human.high)
    axis = axis_for([row.bar for row in rows], "Kappa", dashed=human.value, band=band)
    columns = [d.Column("Who"), d.Column("Kappa with the raters", figures=True)]
    yield from common.folded(d.Table("ceiling", columns, rows, axis))


def _judge_in_detail(result: Comparison) -> Iterator[d.Block]:
    columns = judge_cells.beside_scores(result)
    if len(columns) > 1:
        rows = [d.Row([d.name(name), *rest]) for name, *rest in zip(*columns.values(), strict=True)]
        heads = [d.Column(title, figures=title != "Candidate") for title in columns]
        yield d.Table("judge", heads, rows)
    if notes := judge_cells.notes(result):
        yield d.Bullets(notes)
