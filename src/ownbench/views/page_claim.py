"""Claims as a page, each with its claimed intervals above the team's own."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from ownbench.core.estimate import Estimate
from ownbench.core.text import inert, shorten
from ownbench.decision.claim_results import Assessment, Claim
from ownbench.views import claim_cells
from ownbench.views.bars import intervals
from ownbench.views.page import render

_MOST_CHARTS = 30


def render_page(result: Claim) -> str:
    charts = [_chart(found) for found in result.claims[:_MOST_CHARTS]]
    return render("claim.html", result=result, claim_cells=claim_cells, charts=charts)


def _chart(found: Assessment) -> Markup | None:
    rows = _rows(claim_cells.rows(found), "Claimed", "tied", (0.0, 1.0))
    title = "Score (%) with its 95% interval"
    if own := found.own:
        rows += _rows(claim_cells.own_rows(own), "Your set", "choice", own.scale)
        title = title if own.scale == (0, 1) else "Score (% of its scale) with its 95% interval"
    return intervals(rows, title) if rows else None


def _rows(
    scores: Sequence[tuple[str, Estimate]], where: str, role: str, scale: tuple[float, float]
) -> list[dict[str, Any]]:
    """A score with no interval is left out, since a lone dot would look exact."""
    labels = [inert(shorten(name, 28)) for name, _ in scores]
    if len(set(labels)) < len(labels):
        labels = ["the model", "the rival"]

    def percent(value: float | None) -> float:
        return 100 * ((value or 0.0) - scale[0]) / (scale[1] - scale[0])

    return [
        {"name": f"{where}: {label}", "role": role, "score": percent(score.value)}
        | {"low": percent(score.low), "high": percent(score.high)}
        for label, (_, score) in zip(labels, scores, strict=True)
        if score.low is not None
    ]
