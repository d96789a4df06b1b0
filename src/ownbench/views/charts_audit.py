"""The charts of brittleness and calibration, and what their sections of the page need."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from ownbench.auditing.phrases import ALPHA
from ownbench.auditing.protocol.results import Brittleness, Confidence, Sensitivity
from ownbench.core.estimate import Estimate
from ownbench.core.text import inert
from ownbench.views import terminal_brittleness, terminal_confidence
from ownbench.views.vega import (
    COLOURS,
    INK,
    ROLE_COLOUR,
    ROLE_SHAPE,
    dots,
    field,
    layer,
    svg,
    ticks,
)

_MOST_DRAWN = 8
_SIZE = {"width": 320, "height": 240}
_PERCENT = {"domain": [0, 100]}
_DASHED: dict[str, Any] = {"color": INK, "strokeDash": [5, 4]}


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
    moved = {effect.cell for effect in own.effects if effect.p_adjusted <= ALPHA}
    rows = [
        {"name": inert(cell.name), "role": "tied" if cell.name in moved else "other"}
        | _percent(cell.scores[own.candidate])
        for cell in result.cells
        if own.candidate in cell.scores
    ]
    y = field("name", "nominal", sort=None, title=None, axis={"ticks": False, "labelLimit": 220})
    low = field("low", title="Score (%)", scale={"domain": ends, "zero": False}, axis=ticks(5))
    each = {"y": y, "color": ROLE_COLOUR}
    layers = (
        layer("rule", rows[:1], {"x": "value"}, **_DASHED),
        layer("rule", rows, each | {"x": low, "x2": "high"}, strokeWidth=2.5, strokeCap="round"),
        dots(rows, each | {"x": "value", "shape": ROLE_SHAPE}, size=80),
    )
    return svg(layers, width=260, height=20 * len(rows), padding=12)


def place_plot(own: Sensitivity) -> str:
    rows = [
        {"place": place.position, "due": 100 * place.expected, **_percent(place.picked)}
        | {"role": "tied" if place.p_adjusted <= ALPHA else "other"}
        for place in own.positions
    ]
    axis = {"labelAngle": 0, "ticks": False, "labelOverlap": True}
    x = field("place", "ordinal", title="Place", axis=axis)
    y = field("value", title="Picked (%)", axis=ticks(5))
    layers = (
        layer("bar", rows, {"x": x, "y": y, "color": ROLE_COLOUR}, opacity=0.7),
        layer("rule", rows, {"x": x, "y": "low", "y2": "high"}, color=INK, strokeWidth=1.5),
        layer("line", rows, {"x": x, "y": "due"}, strokeWidth=1, **_DASHED),
    )
    return svg(layers, width=320, height=160)


def reliability_plot(result: Confidence) -> str:
    rows = [{"sure": 100 * each.confidence, **_percent(each.accuracy)} for each in result.bins]
    x = field("sure", title="Confidence (%)", scale=_PERCENT, axis=ticks(5))
    y = field("value", title="Right (%)", scale=_PERCENT, axis=ticks(5))
    ideal, colour = [{"sure": end, "value": end} for end in (0, 100)], COLOURS["tied"]
    layers = (
        layer("line", ideal, {"x": x, "y": y}, strokeWidth=1, **_DASHED),
        layer("rule", rows, {"x": x, "y": "low", "y2": "high"}, color=colour, strokeWidth=1.5),
        dots(rows, {"x": x, "y": y}, color=colour, size=60),
    )
    return svg(layers, **_SIZE)


def risk_plot(result: Confidence) -> str:
    rows = [{"share": 100 * (p.coverage.value or 0), **_percent(p.risk)} for p in result.curve]
    x = field("share", title="Answered, the surest first (%)", scale=_PERCENT, axis=ticks(5))
    y = field("value", title="Wrong among them (%)", axis=ticks(5))
    # With few distinct confidences no threshold lies between the points, so nothing joins them.
    joined, colour = len(rows) > 10, COLOURS["tied"]
    spread, at = {"x": x, "y": field("low"), "y2": {"field": "high"}}, {"x": x, "y": y}
    layers = [layer("rule", [{"value": 100 * result.at_risk.risk}], {"y": y}, **_DASHED)]
    if joined:
        layers += [layer("area", rows, spread, color=colour, opacity=0.2)]
        layers += [layer("line", rows, at, color=colour, opacity=1)]
    else:
        layers += [layer("rule", rows, spread, color=colour), dots(rows, at, color=colour, size=60)]
    return svg(layers, **_SIZE)
