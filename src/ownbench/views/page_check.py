"""A check as a page."""

from markupsafe import Markup

from ownbench.core.text import inert, shorten
from ownbench.decision.regression.results import Check
from ownbench.views import bars, check_cells
from ownbench.views.page import render

_MOST_BARS = 40
_ROLES = {"failed": "choice", "passed": "other"}


def render_page(check: Check) -> str:
    return render("check.html", check=check, words=check_cells, chart=_changes(check))


def _changes(check: Check) -> Markup | None:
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
    title = "Change in points, with its 95% interval"
    return bars.intervals(rows, title, line=0, dashed=-factor * check.margin) if rows else None
