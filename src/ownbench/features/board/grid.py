"""Every cell's score and precision, and the order of the candidates that have them all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.text import listing
from ownbench.features.board.result import METHODS, STATED, Cell, Column, Floats, Method, ScoreTable
from ownbench.stats import aggregate

_NO_ITEMS = "the number of items is not known"

# Beyond this, the tests of every pair would take minutes.
_MOST_PAIRED = 40


class Grid:
    """A table's cells with their intervals. `n` is each one's effective number of items, or NaN."""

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
                score = Estimate(own[0], None, None, 0, "as reported", _NO_ITEMS)
                scaled = Estimate(own[3], None, None, 0, "as reported", _NO_ITEMS)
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


def totals(values: Floats, weights: Floats, method: Method) -> Floats:
    """Each candidate's aggregate over the benchmarks, by `method`."""
    return aggregate.weighted(
        aggregate.win_shares(values) if method == "win-rate" else values, weights
    )


def common_core(present: NDArray[np.bool_]) -> list[int]:
    """Benchmarks that many candidates have all of: greedily, the block with the most cells."""
    best, most = [int(present.sum(0).argmax())], 0
    for first in np.argsort(-present.sum(0), kind="stable")[:20].tolist():
        chosen, rows = [first], present[:, first]
        while len(chosen) < present.shape[1]:
            shared = present[rows].sum(0)
            shared[chosen] = -1
            chosen = [*chosen, int(shared.argmax())]
            rows = rows & present[:, chosen[-1]]
            if (count := int(rows.sum())) < 2:
                break
            if count * len(chosen) > most:
                best, most = chosen, count * len(chosen)
    return sorted(best)


class Standing:
    """The order of the candidates that have every benchmark that counts.

    `rows` are the ranked candidates, best first; `scores`, `places` and `ranks` follow them.
    `used` are the benchmarks that count, and `weights` their shares.
    """

    def __init__(self, grid: Grid, weights: Floats, method: Method) -> None:
        self.grid, self.method = grid, method
        self.used = np.flatnonzero(weights)
        self.weights = weights[self.used] / weights.sum()
        rows = np.flatnonzero(grid.present[:, self.used].all(1))
        rows = rows[:0] if method == "win-rate" and len(rows) < 2 else rows
        self.rows = np.array(
            sorted(rows.tolist(), key=lambda row: grid.table.candidates[row]), np.intp
        )
        self.paired = False
        self.scores = np.empty(0)
        if len(rows):
            scores = totals(self.block(grid.values(method)), self.weights, method)
            order = np.argsort(-scores, kind="stable")
            self.rows, self.scores = self.rows[order], scores[order]
        self.places = aggregate.places(self.scores)
        self.ranks: list[tuple[int, int] | None] = [None] * len(rows)
        self.estimates = self._estimates() if len(rows) else []

    def block(self, matrix: Floats) -> Floats:
        return matrix[np.ix_(self.rows, self.used)]

    def _estimates(self) -> list[Estimate]:
        grid, method = self.grid, METHODS[self.method]
        columns = [grid.table.columns[b] for b in self.used.tolist()]
        judges = dict.fromkeys(f"; judge: {c.judge}" for c in columns if c.judge)
        raw, n = self.block(grid.raw), self.block(grid.n)
        if unknown := [grid.names[b] for b in self.used[np.isnan(n).any(0)]]:
            reason = f"the number of items is not known for {listing(unknown)}"
            return [Estimate(s, None, None, 0, method, reason) for s in self.scores.tolist()]
        if self.method == "win-rate":
            ranges, how = aggregate.win_rate_ranges(raw, n, self.weights), "simultaneous bounds"
        else:
            values, chance = self.block(grid.values(self.method)), self._floors()
            ranges, how = aggregate.mean_ranges(raw, n, values, chance, self.weights), "mover"
            self.paired = len(raw) <= _MOST_PAIRED and all(c.outcomes for c in columns)
        self.ranks = list(
            self._paired_ranks()
            if self.paired
            else zip(ranges.best.tolist(), ranges.worst.tolist(), strict=True)
        )
        items = np.nan_to_num(self.block(grid.items)).sum(1).astype(int).tolist()
        figures = zip(
            self.scores.tolist(), ranges.low.tolist(), ranges.high.tolist(), items, strict=True
        )
        label = f"{method}, {how}{''.join(judges)}"
        return [Estimate(s, min(low, s), max(high, s), k, label) for s, low, high, k in figures]

    def _floors(self) -> Floats:
        floors: Floats = self.grid.chance[self.used]
        return floors if self.method == "normalised" else np.zeros(len(floors))

    def _paired_ranks(self) -> list[tuple[int, int]]:
        """Rank ranges from paired tests over all benchmarks, items weighted as in the mean."""
        table, scores, shares, groups = self.grid.table, [], [], []
        start = 0
        for b, weight, floor in zip(self.used.tolist(), self.weights, self._floors(), strict=True):
            outcomes = table.columns[b].outcomes
            assert outcomes is not None
            position = {own.name: at for at, own in enumerate(outcomes.candidates)}
            own = outcomes.per_item(outcomes.score)[
                [position[table.candidates[r]] for r in self.rows]
            ]
            own = (own - outcomes.scale[0]) / (outcomes.scale[1] - outcomes.scale[0])
            lift = np.maximum(floor - self.grid.raw[self.rows, b], 0)
            scores.append((own + lift[:, None]) / (1 - floor))
            share = np.array([item.weight for item in outcomes.items])
            shares.append(weight * share / share.sum())
            clusters = outcomes.clusters()
            groups.append(start + (np.arange(len(share)) if clusters is None else clusters))
            start += len(share)
        matrix, weights, labels = np.hstack(scores), np.hstack(shares), np.hstack(groups)
        pairs = list(combinations(range(len(self.rows)), 2))
        p = [
            stats.paired_test(matrix[a], matrix[b], weights=weights, clusters=labels)
            for a, b in pairs
        ]
        wins = [
            (a, b)
            for (a, b), adjusted in zip(pairs, stats.holm(p), strict=True)
            if adjusted <= aggregate.ALPHA and np.nansum((matrix[a] - matrix[b]) * weights) > 0
        ]
        return stats.rank_ranges(len(self.rows), wins)
