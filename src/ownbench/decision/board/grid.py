"""Every cell's raw score, normalised score and precision."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.score_table import Column, Floats, ScoreTable
from ownbench.decision.board.results import Cell, Method
from ownbench.stats import aggregate

NO_ITEMS = "the number of items is not known"
STATED = "flag"


class Grid:
    """`n` is each cell's effective number of items, or NaN."""

    def __init__(self, table: ScoreTable) -> None:
        self.table, self.names = table, [column.name for column in table.columns]
        self.chance = np.array([column.chance or 0.0 for column in table.columns])
        implied = self.chance + table.normalised * (1 - self.chance)
        self.raw: Floats = np.where(np.isnan(table.raw), implied, table.raw)
        self.present = ~np.isnan(self.raw)
        computed = np.maximum(aggregate.above_chance(self.raw, self.chance), 0)
        overruled = np.array([column.chance_from == STATED for column in table.columns])
        self._own = ~np.isnan(table.normalised) & ~(overruled & ~np.isnan(table.raw))
        self.normalised: Floats = np.where(self._own, table.normalised, computed)
        self.items = np.column_stack(
            [_items(column, table.items[:, b]) for b, column in enumerate(table.columns)]
        )
        spread = self.raw * (1 - self.raw)
        self._by_error = (table.stderr > 0) & (spread > 0)
        self.n: Floats = np.divide(
            spread, table.stderr**2, out=self.items.copy(), where=self._by_error
        )
        for b, column in enumerate(table.columns):
            for row, estimate in column.estimates.items():
                self.n[row, b] = aggregate.effective_items(estimate)
        self.cells: list[dict[str, Cell]] = [{} for _ in table.candidates]
        for b, name in enumerate(self.names):
            for row, cell in self._cells(b):
                self.cells[row][name] = cell

    def values(self, method: Method) -> Floats:
        return self.normalised if method == "normalised" else self.raw

    def _cells(self, b: int) -> Iterator[tuple[int, Cell]]:
        raw, normalised, floor = self.raw[:, b], self.normalised[:, b], self.chance[b]
        low, high = aggregate.wilson(raw, self.n[:, b], aggregate.critical())
        # A file that normalises by subtask lies a little above what one floor gives.
        shift = normalised - np.maximum(aggregate.above_chance(raw, floor), 0)
        ends = [np.clip(aggregate.above_chance(end, floor) + shift, 0, 1) for end in (low, high)]
        figures = np.column_stack([raw, low, high, normalised, *ends]).tolist()
        items = np.nan_to_num(self.items[:, b]).astype(int).tolist()
        estimates = self.table.columns[b].estimates
        for row in np.flatnonzero(self.present[:, b]).tolist():
            own = figures[row]
            if np.isnan(own[1]):
                score = Estimate(own[0], None, None, 0, "as reported", NO_ITEMS)
                scaled = Estimate(own[3], None, None, 0, "as reported", NO_ITEMS)
            else:
                method = "wilson, from the standard error" if self._by_error[row, b] else "wilson"
                score = Estimate(own[0], own[1], own[2], items[row], method)
                scaled = Estimate(own[3], own[4], own[5], items[row], method)
            if row in estimates:
                score, scaled = estimates[row], replace(scaled, method=estimates[row].method)
            yield row, Cell(score, scaled, self.table.reported.get((row, b), ()))


def _items(column: Column, stated: Floats) -> Floats:
    if column.items_from == STATED:
        return np.full(len(stated), float(column.items or np.nan))
    return np.where(np.isnan(stated), column.items or np.nan, stated)
