"""The two tests of the gate. Neither passes or fails on outcomes that were not measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.decision.evidence import ALPHA, Evidence, Fill, part_of
from ownbench.decision.regression.results import Finding, Standing
from ownbench.decision.results import Comparison
from ownbench.stats.sample import ROUNDING, Floats

_MOST_WORSE = 10
_FILLS: tuple[Fill, ...] = ("seen", "worst", "best")


class Scope(NamedTuple):
    """All items, if `label` is None, or a slice."""

    label: str | None
    positions: NDArray[np.intp]
    floor: float | None


@dataclass(frozen=True)
class _Case:
    """One candidate in one scope. `now` has its scores under each way to fill the gaps."""

    candidate: str
    scope: Scope
    now: Mapping[Fill, Floats]
    design: Mapping[str, Any]

    def mean(self, values: Floats, scale: figures.Scale) -> Estimate:
        return stats.mean(values, bounds=scale, **self.design)


class Tests:
    def __init__(
        self, result: Comparison, scopes: Sequence[Scope], candidates: Sequence[str]
    ) -> None:
        self._result, self._scale = result, result.outcomes.scale
        self.margin = result.rules.margin * (self._scale[1] - self._scale[0])
        evidence, names = Evidence(result.outcomes), [c.name for c in result.outcomes.candidates]
        self._cases = [
            _Case(
                name,
                scope,
                {fill: evidence.scores(c, {c: fill})[scope.positions] for fill in _FILLS},
                part_of(evidence.design, scope.positions),
            )
            for c, name in enumerate(names)
            if name in candidates
            for scope in scopes
        ]

    def floors(self) -> list[Finding]:
        return [self._floor(c, c.scope.floor) for c in self._cases if c.scope.floor is not None]

    def _floor(self, case: _Case, floor: float) -> Finding:
        score, *ends = (case.mean(case.now[fill], self._scale) for fill in _FILLS)
        worst, best = (end.value or 0.0 for end in ends)
        if case.scope.label is None:
            # As it is shown, so corrected by people's grades or measured from chance.
            row = next(row for row in self._result.scores if row.candidate == case.candidate)
            score, worst, best = row.score, row.worst_case, row.best_case
        limit, slack = figures.score(floor, self._scale), 10 * ROUNDING
        close = score.low is not None and score.high is not None and score.low < floor < score.high
        noise = (
            " Its interval holds the floor, so other items could fall on the other side." * close
        )
        status: Standing
        if best < floor - slack:
            status, reason = "failed", f"It is under the floor of {limit}.{noise}"
        elif worst < floor - slack:
            status, reason = "incomplete", f"What was not measured decides if it reaches {limit}."
        else:
            status, reason = "passed", f"It reaches the floor of {limit}.{noise}"
        return Finding(case.candidate, case.scope.label, "floor", status, reason, score, floor)

    def drops(self, earlier: Mapping[str, Floats]) -> list[Finding]:
        """Corrected together, or a gate with many slices would often fail by chance."""
        cases = [case for case in self._cases if case.candidate in earlier]
        before = [earlier[case.candidate][case.scope.positions] for case in cases]
        adjusted = {
            fill: stats.holm(
                [
                    stats.paired_test(case.now[fill], then, bounds=self._scale, **case.design)
                    for case, then in zip(cases, before, strict=True)
                ]
            )
            for fill in _FILLS
        }
        return [
            self._drop(case, then, {fill: adjusted[fill][place] for fill in _FILLS})
            for place, (case, then) in enumerate(zip(cases, before, strict=True))
        ]

    def _drop(self, case: _Case, before: Floats, p: Mapping[Fill, float]) -> Finding:
        now, design = case.now["seen"], {"bounds": self._scale, **case.design}
        gaps = {fill: stats.difference(case.now[fill], before, **design) for fill in _FILLS}
        fell = {fill: p[fill] <= ALPHA and (gaps[fill].value or 0) < 0 for fill in _FILLS}
        bound, more = max(stats.loss_bound(now, before, **design), 0.0), None
        status: Standing
        if fell["best"]:
            loss = figures.points(-(gaps["seen"].value or 0), self._scale)
            status, reason = "failed", f"It dropped by {loss}, which is more than chance."
        elif fell["worst"] or fell["seen"] or not gaps["seen"].n:
            status, reason = "incomplete", "What was not measured decides whether it dropped."
        elif bound > self.margin:
            more = self._more_items(now, before, design)
            status, reason = "inconclusive", self._too_few(bound, gaps["seen"].n, more)
        elif stats.loss_bound(case.now["worst"], before, **design) > self.margin:
            status, reason = "incomplete", "What was not measured could hide a drop."
        else:
            margin = figures.points(self.margin, self._scale)
            status, reason = "passed", f"A drop of more than {margin} is ruled out."
        shared = np.where(np.isnan(now + before), np.nan, 0.0)
        return Finding(
            case.candidate,
            case.scope.label,
            "drop",
            status,
            reason,
            case.mean(now + shared, self._scale),
            before=case.mean(before + shared, self._scale),
            difference=gaps["seen"],
            p_adjusted=p["seen"] if gaps["seen"].n else None,
            loss_bound=bound,
            more_items=more,
            worse=self._worse(case, now - before),
        )

    def _more_items(self, now: Floats, before: Floats, design: Mapping[str, Any]) -> int | None:
        needed = stats.items_needed(now, before, margin=self.margin, **design)
        have = int(np.count_nonzero(~np.isnan(now + before)))
        return needed - have if needed and needed > have else None

    def _too_few(self, bound: float, items: int, more: int | None) -> str:
        could, margin = (figures.points(x, self._scale) for x in (bound, self.margin))
        return (
            f"{items:,} items are too few to rule out a drop of {margin}: it "
            f"could be {could}."
            + f" About {more or 0:,} more would, if they are like these."
            * bool(more)
        )

    def _worse(self, case: _Case, gaps: Floats) -> list[str]:
        order = np.argsort(gaps, kind="stable")[:_MOST_WORSE]
        items = self._result.outcomes.items
        return [items[case.scope.positions[k]].id for k in order if gaps[k] < -ROUNDING]
