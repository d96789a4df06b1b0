"""The first screen: the choice, its figures, and what to beware of."""

from collections.abc import Iterator

from ownbench.core import figures
from ownbench.core.background import Absentee, Background
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, listing
from ownbench.decision.results import Comparison
from ownbench.views import cells, judge_cells
from ownbench.views.document import Tile
from ownbench.views.report import audits, common, noise, traffic

_LABELS = {
    "winner": "A clear result",
    "equivalent": "As good as any, within your margin",
    "provisional": "Not settled yet",
    "none": "No recommendation",
}


def label(result: Comparison) -> str:
    text = _LABELS[result.decision.status]
    if result.decision.choice and result.grader.unchecked:
        text += f", by an unchecked {result.grader.role}"
    elif result.decision.choice and len(common.eligible(result)) == 1:
        text = "The only one that qualifies"
    return text + " · incomplete" * (not result.complete)


def dated(result: Comparison) -> str:
    """The day of an import is not the day of its answers."""
    return f" · {common.day(result.run.started)}" if result.run and common.ran_here(result) else ""


def tiles(result: Comparison) -> Iterator[Tile]:
    decision, scale = result.decision, result.outcomes.scale
    if not (chosen := next((s for s in result.scores if s.candidate == decision.choice), None)):
        return
    interval = cells.interval(chosen.score, scale)
    yield Tile(
        judge_cells.heading(result),
        cells.score(chosen.score, scale),
        interval and f"95% interval {interval}",
    )
    if decision.by_grades != "winner" and decision.loss_bound is not None:
        loss, margin = (figures.points(x, scale) for x in (decision.loss_bound, decision.margin))
        yield Tile("Could be worse by", loss, f"your margin is {margin}")
    elif pair := noise.closest(result):
        gap, times = pair.difference, result.outcomes.points_per_score
        low, high = (figures.number((end or 0) * times, scale) for end in (gap.low, gap.high))
        title = "Lead in wins minus losses" if result.outcomes.win_rates else "Lead over the next"
        lead = figures.points((gap.value or 0) * times, scale)
        yield Tile(title, lead, f"95% interval {low} to {high}")
    for title, estimate, words in (
        ("Cost per 1,000 requests", chosen.cost_per_1000, figures.dollars),
        ("Response time (p95)", chosen.latency_p95, figures.seconds),
    ):
        rough = estimate.low is not None and estimate.high is None
        spread = "rough, from few requests" if rough else cells.measure_range(estimate, words)
        yield Tile(title, cells.measure(estimate, words), spread)


def caveats(result: Comparison, background: Background) -> Iterator[str]:
    """The gravest first."""
    if not result.complete:
        missing = sum(row.unmeasured for row in result.scores)
        yield f"The result is incomplete: {count(missing, 'outcome')} could not be measured."
    yield from audits.flags(result, background)
    yield from audits.disputed(background)
    yield from (text for text in result.warnings if not common.is_about_reading(text))
    yield from _selection(result, background)
    if result.stopping and result.stopping.saved:
        yield "Beaten candidates were stopped early, so their scores rest on fewer items."
    if result.benchmark and result.benchmark.half == "open":
        yield "This is the open half, on which a prompt or a model may have been tuned."
    if doubt := traffic.caveat(result, background):
        yield doubt
    if unaudited := audits.caveat(result, background):
        yield unaudited


def _selection(result: Comparison, background: Background) -> Iterator[str]:
    tried, own = background.tried, result.benchmark
    if tried.later:
        yield f"This is not the latest run of {result.name}; that is run {tried.later[-1]}."
    if own and own.half == "sealed" and own.consulted > 1:
        yield (
            f"The sealed half has been looked at {own.consulted} times. Each look that steers a "
            "change makes its scores a little too kind."
        )
    if several := [f"{n} of {name}" for name, n in tried.variants.items() if n > 1]:
        yield (
            f"Several variants were tried on this benchmark: {listing(several, 3)}. The best of "
            "several tries tends to score higher than it will in use."
        )
    yield from (_absentee(result, each) for each in background.absentees)
    told = {each.name for each in background.absentees}
    if absent := [name for name in tried.absent if name not in told]:
        yield f"Also run on {result.name}, but not compared here: {listing(absent)}."


def _absentee(result: Comparison, each: Absentee) -> str:
    def scored(estimate: Estimate) -> str:
        scale = result.outcomes.scale
        interval = cells.interval(estimate, scale)
        return cells.score(estimate, scale) + f" (95% interval {interval})" * bool(interval)

    why = "it was left out of this run" if each.trusted else "it may not see sealed items"
    rules = f" Your requirements rule it out: {'; '.join(each.unmet)}." * bool(each.unmet)
    beside = f", and {result.decision.choice} {scored(each.beside)}" if each.beside else ""
    judged = f"; judge: {each.judged}" if each.judged else ""
    return (
        f"{each.name} is not compared here: {why}.{rules} On other items, those of the open half "
        f"(run {each.run}{judged}), it scored {scored(each.score)}{beside}."
    )
