"""A check as a page."""

import altair as alt
from markupsafe import Markup

from ownbench.core.text import inert, shorten
from ownbench.decision.regression.results import Check
from ownbench.views import charts, check_cells
from ownbench.views.page import render

_MOST_BARS = 40
_ROLES = {"failed": "choice", "passed": "other"}


def render_page(check: Check) -> str:
    chart = _changes(check)
    return render("check.html", check=check, words=check_cells, chart=chart and Markup(chart))


def _changes(check: Check) -> str | None:
    factor = 100 if check.scale == (0, 1) else 1
    rows = [
        {
            "name": inert(
                f"{place}. {shorten(f.candidate, 22)}, {shorten(f.slice or 'all items', 22)}"
            ),
            "role": _ROLES.get(f.status, "tied"),
            "score": factor * gap.value,
            "low": factor * (gap.low or 0),
            "high": factor * (gap.high or 0),
        }
        for place, f in enumerate(check_cells.ordered(check)[:_MOST_BARS], 1)
        if (gap := f.difference) is not None and gap.value is not None
    ]
    lines = [
        alt.Chart({"values": [{"at": at}]})
        .mark_rule(color=charts.COLOURS["ink"], strokeDash=dash)
        .encode(x="at:Q")
        for at, dash in ((0, [1, 0]), (-factor * check.margin, [4, 4]))
    ]
    return (
        charts.intervals(rows, "Change in points, with its 95% interval", *lines) if rows else None
    )
