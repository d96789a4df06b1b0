"""A ranking's charts."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from ownbench.core.text import inert, shorten
from ownbench.decision.ranking.results import Rating, Styled
from ownbench.views.bars import intervals
from ownbench.views.charts import COLOURS, svg


def _labels(rows: Sequence[Rating]) -> list[str]:
    """Names that are cut to the same text must stay separate rows."""
    labels = [inert(shorten(row.candidate, 34)) for row in rows]
    return [
        label if labels.count(label) == 1 else f"{place}. …{inert(row.candidate[-30:])}"
        for place, (row, label) in enumerate(zip(rows, labels, strict=True), 1)
    ]


def ratings_plot(rows: Sequence[Rating]) -> str:
    """An interval that is open on one side runs off past all the others."""
    ends = [x for row in rows for x in (row.rating.low, row.rating.value, row.rating.high) if x]
    beyond = (max(ends) - min(ends)) / 10
    leaders = sum(row.rank[0] == 1 for row in rows)
    values: list[dict[str, Any]] = [
        {
            "name": label,
            "role": "other" if row.rank[0] > 1 else "tied" if leaders > 1 else "choice",
            "score": row.rating.value,
            "low": min(ends) - beyond if row.rating.low is None else row.rating.low,
            "high": max(ends) + beyond if row.rating.high is None else row.rating.high,
        }
        for row, label in zip(rows, _labels(rows), strict=True)
    ]
    return intervals(values, "Rating with its 95% interval")


def moves_plot(rows: Sequence[Rating], style: Styled) -> str:
    controlled = {row.candidate: row.rating for row in style.ratings}
    values = [
        {"name": label, "raw": row.rating.value, "controlled": controlled[row.candidate].value}
        for row, label in zip(rows, _labels(rows), strict=True)
    ]
    base = alt.Chart({"values": values}).encode(
        y=alt.Y("name:N", sort=None, title=None, axis=alt.Axis(ticks=False, labelLimit=150))
    )
    scale, axis = alt.Scale(zero=False), alt.Axis(tickCount=8)
    raw = alt.X("raw:Q", title="Rating", scale=scale, axis=axis)
    layers = (
        base.mark_rule(color=COLOURS["other"], strokeWidth=2).encode(x=raw, x2="controlled:Q"),
        base.mark_point(color=COLOURS["other"], size=70, opacity=1).encode(x="raw:Q"),
        base.mark_point(color=COLOURS["tied"], size=110, opacity=1, filled=True).encode(
            x="controlled:Q"
        ),
    )
    return svg(alt.layer(*layers).properties(width=260, height=24 * len(values)))
