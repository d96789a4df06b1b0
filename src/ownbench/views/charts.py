"""Static SVG charts. They name no colours of their own: the page's style sheet supplies them."""

import math
import re
from collections.abc import Sequence
from typing import Any

import altair as alt
import vl_convert

from ownbench.core.text import inert, shorten
from ownbench.decision.results import Comparison, Score
from ownbench.views.inline import has_rtl
from ownbench.views.report import common

# Stand-ins for the renderer, swapped afterwards for the page's CSS variables.
COLOURS = {"choice": "#010101", "tied": "#020202", "other": "#030303", "ink": "#040404"}
COLOURS["rule"] = "#050505"
_ROLES = ["choice", "tied", "other"]
# With its axes this fits a phone unscaled.
_WIDTH, _HEIGHT = 280, 220
_MOST_NAMES = 7
_LETTER, _LINE = 6.2, 13


def by_role() -> dict[str, Any]:
    """Shape as well as colour, so that the choice stands out in print and without colour."""
    colours = alt.Scale(domain=_ROLES, range=[COLOURS[role] for role in _ROLES])
    shapes = alt.Scale(domain=_ROLES, range=["diamond", "circle", "square"])
    return {
        "color": alt.Color("role:N", scale=colours, legend=None),
        "shape": alt.Shape("role:N", scale=shapes, legend=None),
    }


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
    scale = alt.Scale(type="log" if log else "linear", domain=domain, nice=False, zero=False)
    axis = alt.Axis(tickCount=4, format="~g" if log else "~f", labelOverlap=True)
    if log:
        steps = (1, 3) if across[1] - across[0] < 3 else (1,)
        powers = range(math.floor(across[0]), math.ceil(across[1]))
        axis["values"] = [step * 10.0**power for power in powers for step in steps]
    base = alt.Chart({"values": _labelled(points, across, up, log)}).encode(
        x=alt.X("x:Q", title=x, scale=scale, axis=axis)
    )
    role, upright = by_role(), alt.Scale(domain=up, nice=False, zero=False)
    bars = base.mark_rule(strokeWidth=1.5, opacity=0.45).encode(
        y=alt.Y("low:Q", title=y, scale=upright, axis=alt.Axis(tickCount=5)),
        y2="high:Q",
        color=role["color"],
    )
    marks = base.mark_point(filled=True, size=100, opacity=1).encode(y="score:Q", **role)
    labels = [
        base.transform_filter(alt.datum.side == side)
        .mark_text(align="left" if side > 0 else "right", dx=9 * side, color=COLOURS["ink"])
        .encode(y="score:Q", text="label:N")
        for side in (1, -1)
    ]
    return svg(alt.layer(bars, marks, *labels).properties(width=_WIDTH, height=_HEIGHT))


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


def svg(chart: Any) -> str:
    ink, rule = COLOURS["ink"], COLOURS["rule"]
    styled = (
        chart.configure(background="transparent", font="Liberation Sans, Arial, sans-serif")
        .configure_view(stroke=None)
        .configure_axis(
            labelColor=ink,
            titleColor=ink,
            gridColor=rule,
            tickColor=rule,
            domain=False,
            labelFontSize=12,
            labelPadding=6,
            titleFontSize=12,
            titleFontWeight="normal",
            titlePadding=10,
        )
    )
    svg = vl_convert.vegalite_to_svg(styled.to_dict(), allowed_base_urls=[])
    names = {colour: name for name, colour in COLOURS.items()}
    return re.sub(
        r'\b(fill|stroke)="(#0\d0\d0\d)"',
        lambda found: f'{found[1]}="var(--{names.get(found[2], "ink")})"',
        svg,
    )
