"""The decision page: the verdict, five questions, and what stands behind them."""

from ownbench.core.background import Background
from ownbench.decision.results import Comparison
from ownbench.views import cells
from ownbench.views.document import Document, name
from ownbench.views.report import (
    audits,
    examples,
    fairness,
    graders,
    noise,
    opening,
    rerun,
    scores,
    tested,
    traffic,
    tried,
    who,
)


def document(result: Comparison, background: Background) -> Document:
    sections = [
        scores.overview(result),
        tested.section(result, background),
        noise.section(result),
        fairness.section(result),
        who.section(result),
        traffic.section(result, background),
        tried.section(result, background),
        graders.section(result),
        audits.section(result, background),
        scores.detail(result),
        *examples.sections(result),
        rerun.section(result, background),
    ]
    names = [result.name, *(row.candidate for row in result.scores)]
    names += result.judge.judges if result.judge else ()
    names += (n for each in background.tried.benchmarks for n in (each.name, *each.candidates))
    return Document(
        title=f"{result.name}: {cells.headline(result.decision)}",
        subject=[name(result.name), " · ", cells.summary(result), opening.dated(result)],
        status=result.decision.status,
        label=opening.label(result),
        headline=cells.headline(result.decision),
        reason=result.decision.reason,
        tiles=list(opening.tiles(result)),
        caveats=list(opening.caveats(result, background)),
        sections=[section for section in sections if section.blocks or section.answer],
        names=list(dict.fromkeys(names)),
    )
