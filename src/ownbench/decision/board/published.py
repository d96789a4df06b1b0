"""A file's own normalised columns and average, worked out again from its raw scores."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ownbench.core.score_table import Floats, ScoreTable
from ownbench.decision.board.grid import STATED, Grid
from ownbench.decision.board.results import METHODS, Method, Reproduction
from ownbench.decision.board.standing import totals
from ownbench.stats.aggregate import above_chance

IMPLIED, ROUGHLY = "normalised column", "normalised column, roughly"
_MOST_DIGITS = 8


def _rounding(values: Floats) -> float:
    """The most by which a figure is off for having been rounded. At most that of whole percents."""
    for digits in range(2, _MOST_DIGITS):
        if np.allclose(values, np.round(values, digits), rtol=0, atol=1e-12):
            return 0.5 * 10.0**-digits + 1e-12
    return 10.0**-_MOST_DIGITS


def with_implied_floors(table: ScoreTable) -> tuple[ScoreTable, list[Reproduction]]:
    """Where a benchmark has both columns, its chance floor follows from them."""
    columns, checks = list(table.columns), []
    for b, column in enumerate(table.columns):
        both = ~np.isnan(table.raw[:, b] + table.normalised[:, b])
        raw, given = table.raw[both, b], table.normalised[both, b]
        if not (telling := (given > 0) & (given < 1)).any():
            continue
        middle = float(np.clip(np.median((raw - given)[telling] / (1 - given[telling])), 0, 0.99))
        allowed = _rounding(raw) / (1 - middle) + _rounding(given)
        # The plainest floor that fits is the one that was meant.
        floors = [round(middle, digits) for digits in (1, 2, 3, 12)]
        gaps = {
            f: np.abs(np.maximum(above_chance(raw, np.array(f)), 0) - given)
            for f in floors
            if f < 1
        }
        floor = next((f for f, own in gaps.items() if own.max() <= allowed), floors[-1])
        matched, gap = int((gaps[floor] <= allowed).sum()), float(gaps[floor].max())
        exact = matched == len(raw)
        reason = (
            f"The normalised {column.name} follows from the raw score and a chance floor of "
            f"{floor:.4g} in all {len(raw):,} rows."
            if exact
            else f"No one chance floor gives the normalised {column.name}: {floor:.2f} is off by "
            f"up to {gap * 100:.2g} points, as when subtasks are normalised apart."
        )
        if column.chance_from != STATED:
            source = IMPLIED if exact else ROUGHLY
            chance = floor if exact else round(floor, 3)
            columns[b] = replace(column, chance=chance, chance_from=source)
            reason += "" if exact else " The file's own figures are used."
        method = "normalised" if exact else None
        checks.append(Reproduction(column.name, method, len(raw), matched, gap, reason))
    return replace(table, columns=columns), checks


def check_average(grid: Grid, method: Method) -> Iterator[Reproduction]:
    """Which method, with equal weights, gives the average that the file publishes."""
    if (average := grid.table.average) is None:
        return
    whole = grid.present.all(1)
    known = ~np.isnan(average[whole])
    if not known.any():
        return
    given, even = average[whole][known], np.full(len(grid.names), 1 / len(grid.names))
    allowed = _rounding(given) + _rounding(grid.raw[whole])
    ways = [way for way in dict.fromkeys([method, *METHODS]) if way != "win-rate" or len(known) > 1]
    gaps = {way: np.abs(totals(grid.values(way)[whole], even, way)[known] - given) for way in ways}
    best = max(gaps, key=lambda way: ((gaps[way] <= allowed).sum(), -gaps[way].max().round(9)))
    matched, gap = int((gaps[best] <= allowed).sum()), float(gaps[best].max())
    words = f"the {METHODS[best]} (--method {best})"
    if matched == len(given):
        within = f"within {gap * 100:.2g} points" if gap > 1e-9 else "exactly"
        reason = f"The file's average is {words}: all {matched:,} rows are reproduced {within}."
    else:
        reason = (
            f"The file's average is not reproduced. The nearest is {words}, which gives "
            f"{matched:,} of {len(given):,} rows and is off by up to {gap * 100:.3g} points."
        )
    found = best if matched == len(given) else None
    yield Reproduction("average", found, len(given), matched, gap, reason)
