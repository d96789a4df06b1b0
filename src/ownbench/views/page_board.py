"""A board as a page."""

from markupsafe import Markup

from ownbench.decision.board.results import Board
from ownbench.views import board_cells, charts_board
from ownbench.views.page import render

_MOST_ROWS, _MOST_FRONTIERS = 20, 18


def render_page(result: Board) -> str:
    rows = board_cells.shown(result, _MOST_ROWS)
    drawn = {
        "scores": charts_board.score_plot(result, rows),
        "cost": charts_board.trade_off(result, rows, "cost", result.cost_unit or "Cost"),
        "latency": charts_board.trade_off(result, rows, "latency", "Latency (seconds)"),
        "against": charts_board.against_plot(result.against),
    }
    dated = [own for own in result.benchmarks if own.frontier][:_MOST_FRONTIERS]
    dates = sorted(record.date for own in dated for record in own.frontier)
    span = (dates[0], dates[-1]) if dates else ("", "")
    # The renderer has escaped the names inside its SVG.
    return render(
        "board.html",
        board=result,
        words=board_cells,
        rows=rows,
        charts={name: svg and Markup(svg) for name, svg in drawn.items()},
        frontiers=[
            (own, Markup(charts_board.frontier_plot(own, span)))
            for own in dated
            if span[0] < span[1]
        ],
    )
