"""The two tests of the gate. Neither passes or fails on outcomes that were not measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.decision.evidence import ALPHA, Evidence, Fill, part_of
from ownbench.decision.regression.results import Finding, Standing
from ownbench.decision.results import Comparison
from ownbench.stats.rates import as_pair, complement, linearised, rate_interval
from ownbench.stats.sample import ROUNDING, Floats

_MOST_WORSE = 10
_FILLS: tuple[Fill, ...] = ("seen", "worst", "best")
# The overall score's share of alpha where slices are tested too. Five items that fall and none
# that rises have a p-value of 1/32, which this still lets fail.
_OVERALL_SHARE = 2 / 3
# The upper end of this two-sided interval is a one-sided bound at 1 − alpha.
_LEVEL = 1 - 2 * ALPHA
# However small a slice is, it does not pass while it may have lost this much of the scale.
_MOST_TOLERATED = 0.5


class Scope(NamedTuple):
    """All items, if `label` is None, or a slice."""

    label: str | None
    positions: NDArray[np.intp]
    floor: float | None


@dataclass(frozen=True)
class _Case:
    """One candidate in one scope. `now` has its scores under each way to fill the gaps.

    `sizes` are the items' lengths, where the score is 1 − an error rate that is pooled over them.
    """

    candidate: str
    scope: Scope
    now: Mapping[Fill, Floats]
    design: Mapping[str, Any]
    sizes: Floats | None

    def mean(self, values: Floats, scale: figures.Scale) -> Estimate:
        if self.sizes is None:
            return stats.mean(values, bounds=scale, **self.design)
        student = stats.mean(self._pooled(1 - values), bounds=None, **self.design)
        return complement(rate_interval(student, 1 - ALPHA))

    def paired(self, fill: Fill, before: Floats, design: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments with which a paired method compares now, `a`, with before, `b`."""
        if self.sizes is None:
            return {"a": self.now[fill], "b": before, **design}
        now, then, bounds = as_pair(self._pooled(self.now[fill] - before))
        return {"a": now, "b": then, **design, "bounds": bounds}

    def _pooled(self, rates: Floats) -> Floats:
        assert self.sizes is not None
        return linearised(rates * np.maximum(self.sizes, 1.0), self.sizes, self.design["weights"])


class Tests:
    def __init__(
        self, result: Comparison, scopes: Sequence[Scope], candidates: Sequence[str]
    ) -> None:
        self._result, self._scale = result, result.outcomes.scale
        outcomes = replace(result.outcomes, score=result.outcomes.uncapped())
        self.margin = result.decision.margin / outcomes.points_per_score
        evidence, names = Evidence(outcomes), [c.name for c in outcomes.candidates]
        self._single_noise = {name: evidence.noise(c, single=True) for c, name in enumerate(names)}
        self._weights = np.array([item.weight for item in result.outcomes.items])
        self._cases = [
            _Case(
                name,
                scope,
                {fill: evidence.scores(c, {c: fill})[scope.positions] for fill in _FILLS},
                part_of(evidence.design_of(c), scope.positions),
                outcomes.pooled.sizes[scope.positions] if outcomes.pooled else None,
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

    def drops(self, earlier: Mapping[str, Floats], noise: Mapping[str, Floats]) -> list[Finding]:
        """Test each case for a drop from its `earlier` scores, whose variances are `noise`.

        The tests are one-sided, and corrected together so that many slices raise no false alarm.
        """
        cases = [case for case in self._cases if case.candidate in earlier]
        before = [earlier[case.candidate][case.scope.positions] for case in cases]
        designs = [self._paired_design(case, noise) for case in cases]
        adjusted = {fill: _adjusted(cases, before, designs, fill) for fill in _FILLS}
        return [
            self._drop(case, before[k], designs[k], {fill: adjusted[fill][k] for fill in _FILLS})
            for k, case in enumerate(cases)
        ]

    def _paired_design(self, case: _Case, noise: Mapping[str, Floats]) -> dict[str, Any]:
        """A baseline that does not say how much it varies counts as one answer to each item."""
        design = {"bounds": self._scale, **case.design}
        if census := design["census"]:
            then = noise.get(case.candidate, self._single_noise[case.candidate])
            design["census"] = replace(census, noise=census.noise + then[case.scope.positions])
        return design

    def _tolerated(self, scope: Scope) -> float:
        """The drop to rule out. On a slice it is the one that would cost the whole its margin."""
        share = float(self._weights[scope.positions].sum() / self._weights.sum())
        most = _MOST_TOLERATED * (self._scale[1] - self._scale[0])
        return (
            self.margin if scope.label is None else max(min(self.margin / share, most), self.margin)
        )

    def _drop(
        self, case: _Case, before: Floats, design: Mapping[str, Any], p: Mapping[Fill, float]
    ) -> Finding:
        now, tolerated = case.now["seen"], self._tolerated(case.scope)
        seen = case.paired("seen", before, design)
        gap = stats.difference(**seen)
        fell = {fill: p[fill] <= ALPHA for fill in _FILLS}
        bound, more = max(_loss_bound(**seen), 0.0), None
        status: Standing
        if fell["best"]:
            loss = figures.points(-(gap.value or 0), self._scale)
            status, reason = "failed", f"It dropped by {loss}, which is more than chance."
        elif fell["worst"] or fell["seen"] or not gap.n:
            status, reason = "incomplete", "What was not measured decides whether it dropped."
        elif bound > tolerated and _held_its_own(case, before):
            # Or one tiny slice would keep an unchanged system from ever passing.
            status, reason = "passed", "None of its items got worse."
        elif bound > tolerated:
            more = _more_items(seen, tolerated, gap.n)
            status, reason = "inconclusive", self._too_few(tolerated, bound, gap.n, more)
        elif _loss_bound(**case.paired("worst", before, design)) > tolerated:
            status, reason = "incomplete", "What was not measured could hide a drop."
        else:
            most = figures.points(max(bound, self.margin), self._scale)
            status, reason = "passed", f"A drop of more than {most} is ruled out."
        shared = np.where(np.isnan(now + before), np.nan, 0.0)
        return Finding(
            case.candidate,
            case.scope.label,
            "drop",
            status,
            reason,
            case.mean(now + shared, self._scale),
            before=case.mean(before + shared, self._scale),
            difference=gap,
            p_adjusted=p["seen"] if gap.n else None,
            loss_bound=bound,
            more_items=more,
            worse=self._worse(case, now - before),
        )

    def _too_few(self, tolerated: float, bound: float, items: int, more: int | None) -> str:
        could, margin = (figures.points(x, self._scale) for x in (bound, tolerated))
        text = f"{items:,} items are too few to rule out a drop of {margin}: it could be {could}."
        return f"{text} About {more:,} more would, if they are like these." if more else text

    def _worse(self, case: _Case, gaps: Floats) -> list[str]:
        order = np.argsort(gaps, kind="stable")[:_MOST_WORSE]
        items = self._result.outcomes.items
        return [items[case.scope.positions[k]].id for k in order if gaps[k] < -ROUNDING]


def _adjusted(
    cases: Sequence[_Case],
    before: Sequence[Floats],
    designs: Sequence[Mapping[str, Any]],
    fill: Fill,
) -> list[float]:
    """Return each case's one-sided p-value for a drop, after Holm's weighted correction.

    The overall scores have their own share of alpha, however many slices there are. A case in
    which no score changed cannot fail, and so takes none.
    """
    p, changed = np.ones(len(cases)), np.zeros(len(cases), dtype=bool)
    for k, (case, then, design) in enumerate(zip(cases, before, designs, strict=True)):
        changed[k] = (np.abs(case.now[fill] - then) > ROUNDING).any()
        pair = case.paired(fill, then, design)
        if (stats.difference(**pair).value or 0) < 0:
            p[k] = stats.paired_test(**pair) / 2
    overall = np.array([case.scope.label is None for case in cases], dtype=bool)
    shares = np.zeros(len(cases))
    for group, share in ((overall, _OVERALL_SHARE), (~overall, 1 - _OVERALL_SHARE)):
        shares[group & changed] = share / max((group & changed).sum(), 1)
    p[changed] = stats.holm(p[changed], shares[changed])
    return [float(each) for each in p]


def _held_its_own(case: _Case, before: Floats) -> bool:
    """Whether this is a slice in which no item got worse, or could have unmeasured."""
    return case.scope.label is not None and not (case.now["worst"] < before - ROUNDING).any()


def _loss_bound(a: Floats, b: Floats, **design: Any) -> float:
    return stats.loss_bound(a, b, level=_LEVEL, **design)


def _more_items(pair: Mapping[str, Any], margin: float, have: int) -> int | None:
    needed = stats.items_needed(margin=margin, level=_LEVEL, **pair)
    return needed - have if needed and needed > have else None
