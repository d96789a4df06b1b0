"""An audit as a page."""

from typing import Any

from markupsafe import Markup

from ownbench.auditing.results import Audit
from ownbench.core.text import inert, shorten
from ownbench.stats.intervals import unpaired_difference
from ownbench.views import audit_cells, bars, charts_audit, findings
from ownbench.views.page import render

_MOST_ROWS, _WIDTH, _MOST_BARS = 100, 400, 15


def render_page(audit: Audit) -> str:
    sections: dict[str, Any] = {}
    if audit.brittleness:
        sections |= charts_audit.brittleness_section(audit.brittleness)
    if audit.confidence:
        sections |= charts_audit.confidence_section(audit.confidence)
    return render(
        "audit.html",
        audit=audit,
        words=audit_cells,
        finding_words=findings,
        grids=audit_cells.grids(audit, _MOST_ROWS, _WIDTH),
        chart=_slices(audit),
        **sections,
    )


def _slices(audit: Audit) -> Markup | None:
    factor = 100 if audit.scale == (0, 1) else 1
    rows = [
        {
            "name": inert(
                f"{place}. {shorten(row.value, 24)}, {shorten(row.candidate or 'all', 18)}"
            ),
            "role": "choice",
            "score": factor * gap.value,
            "low": factor * gap.low,
            "high": factor * gap.high,
        }
        for place, row in enumerate(audit_cells.weak_slices(audit)[:_MOST_BARS], 1)
        for gap in [unpaired_difference(row.score, row.rest)]
        if gap.value is not None and gap.low is not None and gap.high is not None
    ]
    title = "Points against the rest, with the 95% interval"
    return bars.intervals(rows, title, line=0) if rows else None
