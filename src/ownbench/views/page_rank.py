"""A ranking as one HTML page."""

from markupsafe import Markup

from ownbench.core.text import shorten
from ownbench.decision.ranking.results import Ranking
from ownbench.views import rank_cells
from ownbench.views.charts_rank import moves_plot, ratings_plot
from ownbench.views.page import render

_MOST_DRAWN, _MOST_GROUPS_DRAWN, _MOST_MOVES, _MOST_CHANCES = 60, 6, 15, 12


def render_page(result: Ranking) -> str:
    groups = rank_cells.groups(result.ratings)
    # The renderer has escaped the names inside its SVG.
    plots = [Markup(ratings_plot(rows[:_MOST_DRAWN])) for rows in groups[:_MOST_GROUPS_DRAWN]]
    moves = None
    if result.style:
        movers = {move.candidate for move in result.style.moved[:_MOST_MOVES]}
        if rows := [row for row in groups[0] if row.candidate in movers]:
            moves = Markup(moves_plot(rows, result.style))
    return render(
        "rank.html",
        ranking=result,
        rank_cells=rank_cells,
        shorten=shorten,
        plots=plots,
        most_drawn=_MOST_DRAWN,
        moves_plot=moves,
        leaders=result.ratings[:_MOST_CHANCES],
    )
