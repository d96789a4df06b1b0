"""The charts of brittleness and calibration, and what their sections of the page need."""

from collections.abc import Sequence
from typing import Any

import altair as alt
from markupsafe import Markup

from ownbench.auditing.phrases import ALPHA
from ownbench.auditing.protocol.results import Brittleness, Confidence, Sensitivity
from ownbench.core.estimate import Estimate
from ownbench.core.text import inert
from ownbench.views import terminal_brittleness, terminal_confidence
from ownbench.views.charts import COLOURS, by_role, svg

_MOST_DRAWN = 8
_SIZE = {"width": 320, "height": 240}
_PERCENT = alt.Scale(domain=[0, 100])


def brittleness_section(result: Brittleness) -> dict[str, Any]:
    """What `brittleness_section.html` needs."""
    drawn = [own for own in result.candidates if own.best][:_MOST_DRAWN]
    # The renderer has escaped the names inside its SVG.
    return {
        "brittleness": result,
        "brittleness_tables": terminal_brittleness,
        "grid_plots": [(own.candidate, Markup(grid_plot(result, own))) for own in drawn],
        "place_plots": [(own.candidate, Markup(place_plot(own))) for own in drawn if own.positions],
    }


def confidence_section(results: Sequence[Confidence]) -> dict[str, Any]:
    """What `confidence_section.html` needs."""
    shown = terminal_confidence.measured(results)
    return {
        "confidences": shown,
        "confidence_tables": terminal_confidence,
        "confidence_plots": [
            (each, Markup(reliability_plot(each)), Markup(risk_plot(each)))
            for each in shown[:_MOST_DRAWN]
        ],
    }


def _percent(estimate: Estimate) -> dict[str, float]:
    ends = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return {name: 100 * (end or 0) for name, end in ends.items()}


def grid_plot(result: Brittleness, own: Sensitivity) -> str:
    """All candidates share one scale."""
    every = [_percent(score) for cell in result.cells for score in cell.scores.values()]
    ends = [min(each["low"] for each in every), max(each["high"] for each in every)]
    scale = alt.Scale(domain=ends, zero=False)
    moved = {effect.cell for effect in own.effects if effect.p_adjusted <= ALPHA}
    rows = [
        {"name": inert(cell.name), "role": "tied" if cell.name in moved else "other"}
        | _percent(cell.scores[own.candidate])
        for cell in result.cells
        if own.candidate in cell.scores
    ]
    role = by_role()
    base = alt.Chart({"values": rows}).encode(
        y=alt.Y("name:N", sort=None, title=None, axis=alt.Axis(ticks=False, labelLimit=220)),
        color=role["color"],
    )
    bars = base.mark_rule(strokeWidth=2.5, strokeCap="round").encode(
        x=alt.X("low:Q", title="Score (%)", scale=scale, axis=alt.Axis(tickCount=5)), x2="high:Q"
    )
    points = base.mark_point(filled=True, size=80, opacity=1)
    first = alt.Chart({"values": rows[:1]}).mark_rule(color=COLOURS["ink"], strokeDash=[5, 4])
    layers = first.encode(x="value:Q"), bars, points.encode(x="value:Q", shape=role["shape"])
    return svg(alt.layer(*layers).properties(width=260, height=20 * len(rows), padding=12))


def place_plot(own: Sensitivity) -> str:
    rows = [
        {"place": place.position, "due": 100 * place.expected, **_percent(place.picked)}
        | {"role": "tied" if place.p_adjusted <= ALPHA else "other"}
        for place in own.positions
    ]
    axis = alt.Axis(labelAngle=0, ticks=False, labelOverlap=True)
    base = alt.Chart({"values": rows}).encode(x=alt.X("place:O", title="Place", axis=axis))
    y = alt.Y("value:Q", title="Picked (%)", axis=alt.Axis(tickCount=5))
    layers = (
        base.mark_bar(opacity=0.7).encode(y=y, color=by_role()["color"]),
        base.mark_rule(color=COLOURS["ink"], strokeWidth=1.5).encode(y="low:Q", y2="high:Q"),
        base.mark_line(color=COLOURS["ink"], strokeDash=[5, 4], strokeWidth=1).encode(y="due:Q"),
    )
    return svg(alt.layer(*layers).properties(width=320, height=160))


def reliability_plot(result: Confidence) -> str:
    rows = [{"sure": 100 * each.confidence, **_percent(each.accuracy)} for each in result.bins]
    axis, colour = alt.Axis(tickCount=5), COLOURS["tied"]
    x = alt.X("sure:Q", title="Confidence (%)", scale=_PERCENT, axis=axis)
    y = alt.Y("value:Q", title="Right (%)", scale=_PERCENT, axis=axis)
    ideal = alt.Chart({"values": [{"sure": end, "value": end} for end in (0, 100)]})
    base = alt.Chart({"values": rows}).encode(x=x)
    layers = (
        ideal.mark_line(color=COLOURS["ink"], strokeDash=[5, 4], strokeWidth=1).encode(x=x, y=y),
        base.mark_rule(color=colour, strokeWidth=1.5).encode(y="low:Q", y2="high:Q"),
        base.mark_point(color=colour, filled=True, size=60, opacity=1).encode(y=y),
    )
    return svg(alt.layer(*layers).properties(**_SIZE))


def risk_plot(result: Confidence) -> str:
    rows = [{"share": 100 * (p.coverage.value or 0), **_percent(p.risk)} for p in result.curve]
    axis, colour = alt.Axis(tickCount=5), COLOURS["tied"]
    x = alt.X("share:Q", title="Answered, the surest first (%)", scale=_PERCENT, axis=axis)
    y = alt.Y("value:Q", title="Wrong among them (%)", axis=axis)
    base = alt.Chart({"values": rows}).encode(x=x)
    bearable = alt.Chart({"values": [{"value": 100 * result.at_risk.risk}]})
    # With few distinct confidences no threshold lies between the points, so nothing joins them.
    joined = len(rows) > 10
    spread = base.mark_area(color=colour, opacity=0.2) if joined else base.mark_rule(color=colour)
    marks = base.mark_line(color=colour) if joined else base.mark_circle(color=colour, size=60)
    layers = (
        bearable.mark_rule(color=COLOURS["ink"], strokeDash=[5, 4]).encode(y=y),
        spread.encode(y="low:Q", y2="high:Q"),
        marks.encode(y=y, opacity=alt.value(1)),
    )
    return svg(alt.layer(*layers).properties(**_SIZE))
