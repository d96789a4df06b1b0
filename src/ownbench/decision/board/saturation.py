"""Whether a benchmark can still tell the best models apart."""

from dataclasses import replace
from datetime import date

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.text import count
from ownbench.decision.board.grid import Grid
from ownbench.decision.board.results import Health, Record, Verdict
from ownbench.stats import aggregate

SATURATED, NEARLY, TOO_HARD = 0.9, 0.8, 0.05
_WIDEST = 0.3
RULE = (
    f"A benchmark is saturated once its best score has covered {SATURATED:.0%} of the way from "
    f"chance to full marks, nearly so from {NEARLY:.0%}, and too hard below {TOO_HARD:.0%}."
)


def verdict_of(covered: float, width: float) -> Verdict:
    """`width` is that of the interval around `covered`."""
    covered = round(covered, 9)
    if width > _WIDEST and not TOO_HARD <= covered < NEARLY:
        return "too few items"
    if covered >= NEARLY:
        return "saturated" if covered >= SATURATED else "nearly saturated"
    return "open" if covered >= TOO_HARD else "too hard"


def health(grid: Grid, b: int, weight: float) -> Health:
    column, names = grid.table.columns[b], grid.table.candidates
    rows = np.flatnonzero(grid.present[:, b])
    raw, n = grid.raw[rows, b], grid.n[rows, b]
    leader = min(rows[raw == raw.max()].tolist(), key=names.__getitem__)
    best = grid.cells[leader][column.name].score
    covered = max(float(aggregate.above_chance(raw.max(), grid.chance[b])), 0.0)
    tied = None if column.tied is None else len(column.tied)
    if tied is None and not np.isnan(n).any():
        tied = int(aggregate.could_lead(raw, n).sum())
    width = ((best.high or 0) - (best.low or 0)) / (1 - grid.chance[b])
    frontier, verdict = _frontier(grid, b), verdict_of(covered, width)
    start = "chance" if column.chance is not None else "0"
    # Rounded down, so that the figure never reaches a threshold that the verdict did not.
    way = int(round(covered * 100, 7))
    reason = [f"The best score has covered {way}% of the way from {start} to full marks."]
    least = covered if best.low is None else (best.low - grid.chance[b]) / (1 - grid.chance[b])
    if verdict == "saturated" and least < NEARLY:
        reason.append("On so few items that may be luck.")
    if tied is None:
        reason.append("Ties cannot be counted without the number of items.")
    elif len(rows) > 1:
        reason.append(
            f"{tied:,} of {len(rows):,} are tied for the lead." if tied > 1 else "One leads alone."
        )
    if frontier and frontier[-1].score == raw.max():
        stood = (
            np.nanmax(grid.table.days[rows, b]) - date.fromisoformat(frontier[-1].date).toordinal()
        )
        if months := int(stood / 30.44):
            reason.append(f"No later entry has beaten it in {count(months, 'month')}.")
    return Health(
        name=column.name,
        weight=weight,
        chance=column.chance,
        chance_from=column.chance_from,
        items=column.items,
        items_from=column.items_from,
        judge=column.judge,
        run=column.run,
        candidates=len(rows),
        leader=names[leader],
        best=best,
        headroom=_rest(best),
        tied=tied,
        verdict=verdict,
        saturated=verdict == "saturated",
        reason=" ".join(reason),
        frontier=frontier,
    )


def _rest(best: Estimate) -> Estimate:
    value, low, high = (
        None if x is None else round(1 - x, 12) for x in (best.value, best.high, best.low)
    )
    return replace(best, value=value, low=low, high=high)


def _frontier(grid: Grid, b: int) -> list[Record]:
    days, raw = grid.table.days[:, b], grid.raw[:, b]
    rows = np.flatnonzero(~np.isnan(days + raw)).tolist()
    names, records = grid.table.candidates, list[Record]()
    for row in sorted(rows, key=lambda row: (days[row], -raw[row], names[row])):
        if not records or raw[row] > records[-1].score:
            day = date.fromordinal(int(days[row])).isoformat()
            records.append(Record(day, names[row], float(raw[row])))
    return records
