"""The order of the candidates that have every benchmark which counts."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.score_table import Floats
from ownbench.core.text import listing
from ownbench.decision.board.grid import Grid
from ownbench.decision.board.results import METHODS, Method
from ownbench.stats import aggregate

# Beyond this, the tests of every pair would take minutes.
_MOST_PAIRED = 40


def totals(values: Floats, weights: Floats, method: Method) -> Floats:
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
    """`rows` are the ranked candidates, best first; `scores`, `places` and `ranks` follow them.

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
        """Item by item over all the benchmarks, each item weighted by its part in the mean."""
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
