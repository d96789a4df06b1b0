"""A scan as a page."""

from ownbench.auditing.scan.results import Scan
from ownbench.views import findings, scan_cells
from ownbench.views.page import render

_MOST_ITEMS = 500
_OPEN_ITEMS = 20


def render_page(scan: Scan) -> str:
    groups = scan_cells.ordered(scan)
    return render(
        "scan.html",
        scan=scan,
        words=scan_cells,
        finding_words=findings,
        groups=groups[:_MOST_ITEMS],
        left_out=len(groups[_MOST_ITEMS:]),
        opened=_OPEN_ITEMS,
    )
