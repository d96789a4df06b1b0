"""A board's charts."""

from collections.abc import Sequence
from typing import Any

from ownbench.core.text import inert, shorten
from ownbench.decision.board.results import METHODS, Board, Health, Prediction, Row
from ownbench.views.bars import intervals
from ownbench.views.charts import scatter
from ownbench.views.vega import COLOURS, dots, field, layer, svg, ticks


def _points(result: Board, rows: Sequence[Row]) -> list[dict[str, Any]]:
    picks = {pick.candidate for pick in result.shortlist}
    labels = [inert(shorten(row.candidate, 38)) for row in rows]
    points = []
    for at, (row, label) in enumerate(zip(rows, labels, strict=True), 1):
        score = row.score
        value, low, high = (
            100 * ((score.value or 0) if x is None else x) for x in (None, score.low, score.high)
        )
        tied = row.rank is not None and row.rank[0] == 1
        points.append(
            {
                # Names that are cut to the same text must stay separate rows.
                "name": label
                if labels.count(label) == 1
                else f"{at}. …{inert(row.candidate[-32:])}",
                "role": "choice" if row.candidate in picks else "tied" if tied else "other",
                "score": value,
                "low": low,
                "high": high,
            }
        )
    return points


def _title(result: Board) -> str:
    return f"{METHODS[result.method].capitalize()} (%)"


def score_plot(result: Board, rows: Sequence[Row]) -> str | None:
    if not rows:
        return None
    ending = " with its 95% interval" if rows[0].rank else ""
    return intervals(_points(result, rows), _title(result) + ending)


def trade_off(result: Board, rows: Sequence[Row], measure: str, title: str) -> str | None:
    known = [row for row in rows if getattr(row, measure).value is not None]
    if len(known) < 2:
        return None
    xs = [getattr(row, measure).value for row in known]
    points = [point | {"x": x} for point, x in zip(_points(result, known), xs, strict=True)]
    log = min(xs) > 0 and max(xs) > 50 * min(xs)
    return scatter(points, inert(title), _title(result), log=log)


def against_plot(found: Prediction | None) -> str | None:
    if found is None or len(found.shared) < 2:
        return None
    points = []
    for own in found.shared[:200]:
        value = own.own.value or 0
        low, high = (value if x is None else x for x in (own.own.low, own.own.high))
        figures = {"x": own.board.value or 0, "score": value, "low": low, "high": high}
        scaled = {key: 100 * figure for key, figure in figures.items()}
        points.append({"name": inert(own.candidate), "role": "tied", **scaled})
    return scatter(points, "Score on the board (%)", f"Score on {inert(shorten(found.name))} (%)")


def frontier_plot(own: Health, span: tuple[str, str]) -> str:
    """The best score so far, on axes that all benchmarks share."""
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
