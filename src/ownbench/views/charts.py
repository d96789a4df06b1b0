"""Scores against cost, latency or other scores."""

import math
from collections.abc import Sequence
from typing import Any

from ownbench.core.text import inert, shorten
from ownbench.decision.results import Comparison, Score
from ownbench.views.inline import has_rtl
from ownbench.views.report import common
from ownbench.views.vega import INK, ROLE_COLOUR, ROLE_SHAPE, dots, field, layer, svg, ticks

# With its axes this fits a phone unscaled.
_WIDTH, _HEIGHT = 280, 220
_MOST_NAMES = 7
_LETTER, _LINE = 6.2, 13


def trade_off(result: Comparison, scores: Sequence[Score], measure: str, title: str) -> str:
    """Score against cost or latency."""
    factor = common.factor(result)
    points = [
        {
            "name": row.candidate,
            "role": common.role(result, row.candidate),
            "x": getattr(row, measure).value,
            **{end: factor * (getattr(row.score, end) or 0) for end in ("low", "high")},
            "score": factor * (row.score.value or 0),
        }
        for row in scores
    ]
    xs = [point["x"] for point in points]
    log = min(xs) > 0 and max(xs) > 50 * min(xs)
    return scatter(points, title, "Score (%)" if factor == 100 else "Score", log=log, zero=True)


def scatter(
    points: Sequence[dict[str, Any]], x: str, y: str, *, log: bool = False, zero: bool = False
) -> str:
    """Each point has a `name`, a `role`, an `x`, and a `score` with its `low` and `high`."""
    across = _domain([math.log10(p["x"]) if log else p["x"] for p in points], zero and not log)
    up = _domain([point[end] for point in points for end in ("low", "high")], zero=False)
    domain = [10**end for end in across] if log else across
    scale = {"type": "log" if log else "linear", "domain": domain, "nice": False, "zero": False}
    axis = ticks(4, format="~g" if log else "~f", labelOverlap=True)
    if log:
        steps = (1, 3) if across[1] - across[0] < 3 else (1,)
        powers = range(math.floor(across[0]), math.ceil(across[1]))
        axis["values"] = [step * 10.0**power for power in powers for step in steps]
    rows = _labelled(points, across, up, log)
    at = {"x": field("x", title=x, scale=scale, axis=axis), "y": field("score")}
    low = field("low", title=y, scale={"domain": up, "nice": False, "zero": False}, axis=ticks(5))
    spread = at | {"y": low, "y2": {"field": "high"}, "color": ROLE_COLOUR}
    layers = [
        layer("rule", rows, spread, strokeWidth=1.5, opacity=0.45),
        dots(rows, at | {"color": ROLE_COLOUR, "shape": ROLE_SHAPE}, size=100),
    ]
    for side, align in ((1, "left"), (-1, "right")):
        own, named = (
            [row for row in rows if row["side"] == side],
            at | {"text": field("label", "nominal")},
        )
        layers.append(layer("text", own, named, align=align, dx=9 * side, color=INK))
    return svg(layers, width=_WIDTH, height=_HEIGHT)


def _domain(values: Sequence[float], zero: bool) -> list[float]:
    low, high = 0 if zero else min(values), max(values)
    margin = (high - low) * 0.05 or 1
    return [low if zero else low - margin, high + margin]


def _labelled(
    points: Sequence[dict[str, Any]], across: Sequence[float], up: Sequence[float], log: bool
) -> list[dict[str, Any]]:
    """The choice first, then in order. A name that would cover another, or a mark, is left out."""

    def place(point: dict[str, Any]) -> tuple[float, float]:
        x = math.log10(point["x"]) if log else point["x"]
        return (
            _WIDTH * (x - across[0]) / (across[1] - across[0]),
            _HEIGHT * (point["score"] - up[0]) / (up[1] - up[0]),
        )

    marks = [(x - 4, x + 4, y) for x, y in map(place, points)]
    names: list[tuple[float, float, float]] = []
    rows: list[dict[str, Any]] = []
    for point in sorted(points, key=lambda point: point["role"] != "choice"):
        (x, y), label, side = place(point), inert(shorten(point["name"], 22)), 0
        # The first name is the choice's, which is drawn even in a crowd.
        taken = [*names, *marks] if rows else []
        for way in (1, -1):
            left, right = sorted((x + 9 * way, x + way * (9 + _LETTER * len(label))))
            free = all(b < left or a > right or abs(y - at) > _LINE for a, b, at in taken)
            if (
                not side
                and free
                and len(names) < _MOST_NAMES
                and left >= 0
                and right <= _WIDTH + 12
            ):
                side = way
                names.append((left, right, y))
        # SVG text runs left to right, whatever its letters, unless it is isolated.
        label = f"\u2068{label}\u2069" if has_rtl(label) else label
        rows.append(point | {"name": "", "label": label, "side": side})
    return rows
