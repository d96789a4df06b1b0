"""A ranking's charts."""

from collections.abc import Sequence
from typing import Any

from ownbench.core.text import inert, shorten
from ownbench.decision.ranking.results import Rating, Styled
from ownbench.views.bars import intervals
from ownbench.views.vega import COLOURS, dots, field, layer, svg, ticks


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
    y = field("name", "nominal", sort=None, title=None, axis={"ticks": False, "labelLimit": 150})
    raw, grey = field("raw", title="Rating", scale={"zero": False}, axis=ticks(8)), COLOURS["other"]
    layers = (
        layer("rule", values, {"x": raw, "x2": "controlled", "y": y}, color=grey, strokeWidth=2),
        layer("point", values, {"x": "raw", "y": y}, color=grey, size=70, opacity=1),
        dots(values, {"x": "controlled", "y": y}, color=COLOURS["tied"], size=110),
    )
    return svg(layers, width=260, height=24 * len(values))
