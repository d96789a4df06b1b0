"""A probe as a page."""

from markupsafe import Markup

from ownbench.auditing.probe.results import Probe
from ownbench.core.text import inert, shorten
from ownbench.views import bars, findings, probe_cells
from ownbench.views.page import render

_MOST_MODELS = 20
_TITLES = {
    "variants": "Originals against variants",
    "cutoff": "Before against after the cut-off",
    "difficulty": "Easy against hard items",
}


def render_page(result: Probe) -> str:
    drawn = {title: chart for check, title in _TITLES.items() if (chart := _chart(result, check))}
    return render("probe.html", result=result, cells=probe_cells, words=findings, charts=drawn)


def _chart(result: Probe, check: str) -> Markup | None:
    flagged = {f.candidate for f in result.findings if (f.check, f.status) == (check, "flagged")}
    names = sorted(result.candidates, key=lambda name: name not in flagged)[:_MOST_MODELS]
    rows = [
        {
            "name": inert(f"{place}. {shorten(name, 26)}, {level.label}"),
            "role": "choice" if name in flagged else "other",
            "score": 100 * level.score.value,
            "low": 100 * (level.score.low or 0),
            "high": 100 * (level.score.high or 0),
        }
        for place, name in enumerate(names, 1)
        for level in result.levels
        if (level.check, level.candidate) == (check, name) and level.score.value is not None
    ]
    return bars.intervals(rows, "Score (%) with its 95% interval") if rows else None
