"""Static SVG charts. They name no colours of their own: the page's style sheet supplies them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import altair as alt
import vl_convert

from ownbench.core.estimate import Estimate
from ownbench.core.text import inert, shorten
from ownbench.decision.results import Comparison, Score

# Stand-ins for the renderer, swapped afterwards for the page's CSS variables.
COLOURS = {"choice": "#010101", "tied": "#020202", "other": "#030303", "ink": "#040404"}
COLOURS["rule"] = "#050505"
_ROLES = ["choice", "tied", "other"]
_MOST_LABELS = 12


def _rows(result: Comparison, scores: Sequence[Score]) -> list[dict[str, Any]]:
    decision = result.decision
    factor = 100 if result.outcomes.scale == (0, 1) else 1
    roles = {**dict.fromkeys(decision.tied_with, "tied"), decision.choice or "": "choice"}
    labels = [inert(shorten(row.candidate, 34)) for row in scores]
    return [
        {
            # Names that are cut to the same text must stay separate rows.
            "name": label
            if labels.count(label) == 1
            else f"{place}. …{inert(row.candidate[-30:])}",
            "role": roles.get(row.candidate, "other"),
            "score": factor * (row.score.value or 0),
            "low": factor * (row.score.low or 0),
            "high": factor * (row.score.high or 0),
        }
        for place, (row, label) in enumerate(zip(scores, labels, strict=True), 1)
    ]


def _score_title(result: Comparison) -> str:
    return "Score (%)" if result.outcomes.scale == (0, 1) else "Score"


def by_role() -> dict[str, Any]:
    """Shape as well as colour, so that the choice stands out in print and without colour."""
    colours = alt.Scale(domain=_ROLES, range=[COLOURS[role] for role in _ROLES])
    shapes = alt.Scale(domain=_ROLES, range=["diamond", "circle", "square"])
    return {
        "color": alt.Color("role:N", scale=colours, legend=None),
        "shape": alt.Shape("role:N", scale=shapes, legend=None),
    }


def interval_plot(result: Comparison) -> str | None:
    rows = _rows(result, [row for row in result.scores if row.score.value is not None])
    return intervals(rows, f"{_score_title(result)} with its 95% interval") if rows else None


def intervals(rows: list[dict[str, Any]], title: str, *behind: Any) -> str:
    role = by_role()
    base = alt.Chart({"values": rows}).encode(
        y=alt.Y("name:N", sort=None, title=None, axis=alt.Axis(ticks=False, labelLimit=260)),
        color=role["color"],
    )
    bars = base.mark_rule(strokeWidth=3, strokeCap="round").encode(
        x=alt.X("low:Q", title=title, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=8)),
        x2="high:Q",
    )
    points = base.mark_point(filled=True, size=130, opacity=1).encode(
        x="score:Q", shape=role["shape"]
    )
    step = 34 if len(rows) <= 8 else 22
    return svg(
        alt.layer(*behind, bars, points).properties(width=600, height=step * max(len(rows), 1))
    )


def ceiling_plot(result: Comparison) -> str | None:
    """Each candidate's kappa with the raters, against theirs with each other."""
    if result.benchmark is None or (found := result.benchmark.ceiling) is None:
        return None
    scores = [s for s in result.scores if found.candidates[s.candidate].value is not None]
    rows = _rows(result, scores)
    for row, score in zip(rows, scores, strict=True):
        kappa = found.candidates[score.candidate]
        row |= {"score": kappa.value, "low": kappa.low, "high": kappa.high}
    human = alt.Chart(
        {"values": [{"low": found.human.low, "high": found.human.high, "score": found.human.value}]}
    )
    band = human.mark_rect(color=COLOURS["rule"], opacity=0.6).encode(x="low:Q", x2="high:Q")
    line = human.mark_rule(color=COLOURS["ink"], strokeDash=[5, 4]).encode(x="score:Q")
    return intervals(rows, "Kappa with the raters, and its 95% interval", band, line)


def trade_off(result: Comparison, measure: Callable[[Score], Estimate], title: str) -> str | None:
    """Score against cost or latency. None if no candidate has both."""
    scores = [
        s for s in result.scores if s.score.value is not None and measure(s).value is not None
    ]
    if not scores:
        return None
    rows = _rows(result, scores)
    xs = [measure(score).value or 0 for score in scores]
    wide = min(xs) > 0 and max(xs) > 50 * min(xs)
    middle = (min(xs) * max(xs)) ** 0.5 if wide else max(xs) / 2
    for place, (row, x) in enumerate(zip(rows, xs, strict=True)):
        named = place < _MOST_LABELS or row["role"] == "choice"
        row |= {"x": x, "right": bool(x > middle), "label": shorten(row["name"], 24) * named}
    scale = alt.Scale(type="log") if wide else alt.Scale(domain=[0, max(xs) * 1.1 or 1])
    role = by_role()
    axis = alt.Axis(tickCount=4, format="~g", labelOverlap=True)
    base = alt.Chart({"values": rows}).encode(x=alt.X("x:Q", title=title, scale=scale, axis=axis))
    bars = base.mark_rule(strokeWidth=1.5, opacity=0.6).encode(
        y=alt.Y(
            "low:Q",
            title=_score_title(result),
            scale=alt.Scale(zero=False),
            axis=alt.Axis(tickCount=5),
        ),
        y2="high:Q",
        color=role["color"],
    )
    points = base.mark_point(filled=True, size=110, opacity=1).encode(y="score:Q", **role)
    labels = [
        base.transform_filter(alt.datum.right == right)
        .mark_text(
            align="right" if right else "left", dx=-10 if right else 10, color=COLOURS["ink"]
        )
        .encode(y="score:Q", text="label:N")
        for right in (False, True)
    ]
    return svg(alt.layer(bars, points, *labels).properties(width=340, height=240))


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
