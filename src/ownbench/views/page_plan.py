"""A plan as a page, with margin and power against the number of items."""

from typing import Any

import altair as alt
from markupsafe import Markup

from ownbench.decision.plan_results import Planning
from ownbench.views import plan_cells
from ownbench.views.charts import COLOURS, svg
from ownbench.views.page import render

_SIZE = {"width": 360, "height": 240}


def render_page(result: Planning) -> str:
    charts = {"margin": Markup(_margin(result)), "power": Markup(_power(result))}
    return render("plan.html", result=result, plan_cells=plan_cells, charts=charts)


def _over_items(result: Planning, rows: list[dict[str, Any]]) -> Any:
    ends = [min(result.curve[0].items, result.items), result.curve[-1].items]
    ticks = [k * 10**e for e in range(14) for k in (1, 3) if ends[0] <= k * 10**e <= ends[1]]
    axis = alt.Axis(values=ticks, format="~s", labelOverlap=True)
    scale = alt.Scale(type="log", domain=ends, nice=False)
    return alt.Chart({"values": rows}).encode(
        x=alt.X("items:Q", title="Items", scale=scale, axis=axis)
    )


def _margin(result: Planning) -> str:
    factor = 100 if result.scale == (0, 1) else 1
    y = alt.Y("margin:Q", title="Margin (± points)", axis=alt.Axis(tickCount=5))
    curve, here = (
        _over_items(result, [{"items": n, "margin": factor * margin} for n, margin in points])
        for points in ([(p.items, p.margin) for p in result.curve], [(result.items, result.margin)])
    )
    line = curve.mark_line(color=COLOURS["choice"], strokeWidth=2.5).encode(y=y)
    dot = here.mark_point(color=COLOURS["ink"], filled=True, size=80, opacity=1).encode(y=y)
    return svg(alt.layer(line, dot).properties(**_SIZE))


def _power(result: Planning) -> str:
    rows = [
        {"items": point.items, "unpaired": point.unpaired, **point.paired.to_dict()}
        for point in result.curve
    ]
    base = _over_items(result, rows)
    axis = alt.Axis(format=".0%", tickCount=5)
    y = alt.Y("value:Q", title="Power", scale=alt.Scale(domain=[0, 1]), axis=axis)
    here = _over_items(result, [{"items": result.items, "value": result.power.paired.value}])
    aim = alt.Chart({"values": [{"value": result.target_power}]})
    layers = [
        base.mark_area(color=COLOURS["choice"], opacity=0.15).encode(
            y=alt.Y("low:Q", title="Power"), y2="high:Q"
        ),
        aim.mark_rule(color=COLOURS["ink"], strokeDash=[2, 3]).encode(y=y),
        base.mark_line(color=COLOURS["tied"], strokeWidth=2, strokeDash=[6, 4]).encode(
            y=alt.Y("unpaired:Q", title="Power")
        ),
        base.mark_line(color=COLOURS["choice"], strokeWidth=2.5).encode(y=y),
        here.mark_point(color=COLOURS["ink"], filled=True, size=80, opacity=1).encode(y=y),
    ]
    return svg(alt.layer(*layers).properties(**_SIZE))
