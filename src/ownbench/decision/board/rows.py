"""Each candidate's row: its score or why it has none, its cells, its cost and its latency."""

from collections.abc import Sequence

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.score_table import Floats, ScoreTable
from ownbench.core.text import listing
from ownbench.decision.board.results import Row
from ownbench.decision.board.standing import Standing


def rows_of(standing: Standing, places: Sequence[tuple[int, int]]) -> list[Row]:
    grid, table = standing.grid, standing.grid.table
    used = standing.used.tolist()
    position = {row: at for at, row in enumerate(standing.rows.tolist())}
    values = grid.values(standing.method)[:, used]
    worst, best = ((np.nan_to_num(values, nan=end) @ standing.weights).tolist() for end in (0, 1))
    counted = grid.present[:, used].sum(1).tolist()
    others = sorted(
        set(range(len(table.candidates))) - position.keys(),
        key=lambda row: (-counted[row], -worst[row], table.candidates[row]),
    )
    costs, latencies = (_expenses(table, standing, which) for which in (0, 1))
    rows = []
    for row in [*position, *others]:
        at, cells = position.get(row), grid.cells[row]
        bounded = at is None and standing.method != "win-rate"
        lacking = [grid.names[b] for b in used if grid.names[b] not in cells]
        why = f"it has no score on {listing(lacking)}" if lacking else "it has no rival to beat"
        rows.append(
            Row(
                candidate=table.candidates[row],
                score=Estimate.undefined(why) if at is None else standing.estimates[at],
                rank=None if at is None else standing.ranks[at],
                place=None if at is None else int(standing.places[at]),
                places=None if at is None else places[at],
                cells=cells,
                missing=[name for name in grid.names if name not in cells],
                worst_case=worst[row] if bounded else None,
                best_case=best[row] if bounded else None,
                cost=costs[row],
                latency=latencies[row],
            )
        )
    return rows


def _expenses(table: ScoreTable, standing: Standing, which: int) -> list[Estimate]:
    """The weighted mean over the benchmarks that count. One that is dear may not be skipped."""
    what, used = ("cost", "latency")[which], standing.used
    matrix: Floats = (table.cost, table.latency)[which][:, used]
    unknown, partly = (
        Estimate.undefined(f"no {what} is known"),
        Estimate.undefined(f"the {what} is not known on every benchmark"),
    )
    means = (matrix @ standing.weights).tolist()
    found = []
    for row, mean in enumerate(means):
        if np.isnan(mean):
            found.append(unknown if np.isnan(matrix[row]).all() else partly)
        elif table.expenses:
            parts = [table.expenses[row, b][which] for b in used.tolist()]
            found.append(_combined(parts, standing.weights, mean))
        else:
            reason = "the file gives no interval"
            found.append(Estimate(float(f"{mean:.12g}"), None, None, 0, "as reported", reason))
    return found


def _combined(parts: Sequence[Estimate], weights: Floats, mean: float) -> Estimate:
    n, method = sum(part.n for part in parts), "mean over benchmarks, mover"
    ends = np.array([[p.value, p.low, p.high] for p in parts], dtype=np.float64)
    if np.isnan(ends).any():
        return Estimate(mean, None, None, n, method, "too few values to bound it")
    down, up = (float(np.linalg.norm((ends[:, k] - ends[:, 0]) * weights)) for k in (1, 2))
    return Estimate(mean, max(mean - down, 0.0), mean + up, n, method)
