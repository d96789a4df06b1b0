"""From a basis to a plan: what each number of items can show."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.decision.evidence import ALPHA
from ownbench.decision.plan_basis import Basis
from ownbench.decision.plan_results import Both, Pilot, Planning, Point, Size
from ownbench.stats.designs import Design

SMALLEST_GAP = 1e-4
_USUAL_SIZES = (100, 200, 500, 1000, 2000, 5000)
_POINTS = 40

Figure = Callable[[Design], float | None]


class Planner:
    """`gap` is a share of the scale. Results are in the scale's own units."""

    def __init__(self, basis: Basis, gap: float, power: float, candidates: int) -> None:
        self._basis, self._gap, self._power, self._candidates = basis, gap, power, candidates
        # Holm's correction is this strict with the first pair, and no stricter with any.
        self._alpha = ALPHA / math.comb(candidates, 2)
        self._span = basis.scale[1] - basis.scale[0]

    def plan(self, items: int, assumed: Sequence[str], warnings: Sequence[str]) -> Planning:
        sizes = {n: self._size(n) for n in sorted({*_USUAL_SIZES, items})}
        needed = self._needed(self._gap)
        marks = [items, needed.paired.value or items, needed.unpaired.value or items]
        steps = np.geomspace(max(min(marks) / 5, 2), max(*marks, 10) * 3, _POINTS)
        return Planning(
            **vars(sizes[items]),
            gap=self._gap * self._span,
            target_power=self._power,
            candidates=self._candidates,
            discordance=self._basis.discordance,
            items_needed=needed,
            scale=self._basis.scale,
            assumed=assumed,
            pilot=self._basis.pilot and self._with_own_gap(self._basis.pilot),
            sizes=list(sizes.values()),
            warnings=[*warnings, *self._basis.warnings],
            curve=[self._point(n) for n in sorted({round(step) for step in steps.tolist()})],
        )

    def _needed(self, gap: float) -> Both:
        pilot = self._basis.pilot
        return self._both(
            lambda d: d.items(gap, self._alpha, self._power), pilot.items if pilot else 0
        )

    def _with_own_gap(self, pilot: Pilot) -> Pilot:
        if pilot.difference.value is None:
            return pilot
        if (seen := abs(pilot.difference.value) / self._span) < SMALLEST_GAP:
            return replace(pilot, items_needed=Estimate.undefined("the two are level"))
        return replace(pilot, items_needed=self._needed(seen).paired)

    def _size(self, n: int) -> Size:
        def smallest(design: Design) -> float | None:
            gap = design.smallest_gap(n, self._alpha, self._power)
            return gap and gap * self._span

        score, margin = self._score(n)
        return Size(
            n,
            score,
            margin,
            self._both(lambda d: d.power(n, self._gap, self._alpha), n),
            self._both(smallest, n, "too few items to show any gap"),
            self._both(lambda d: d.upset(n, self._gap)[0], n),
            self._both(lambda d: d.upset(n, self._gap)[1], n, "only for plain right and wrong"),
        )

    def _point(self, n: int) -> Point:
        power = self._both(lambda d: d.power(n, self._gap, self._alpha), n)
        return Point(n, self._score(n)[1], power.paired, power.unpaired.value or 0.0)

    def _score(self, n: int) -> tuple[Estimate, float]:
        found, floor = self._basis.score(n), self._basis.scale[0]
        value, low, high = (
            floor + self._span * (x or 0.0) for x in (found.value, found.low, found.high)
        )
        return replace(found, value=value, low=low, high=high), (high - low) / 2

    def _both(self, figure: Figure, n: int, why_not: str = "") -> Both:
        paired, unpaired = self._basis.paired, [self._basis.unpaired]
        return Both(_across(paired, figure, n, why_not), _across(unpaired, figure, n, why_not))


def _across(designs: Sequence[Design], figure: Figure, n: int, why_not: str) -> Estimate:
    """The first design's figure, ranging over those of the others."""
    found = [figure(design) for design in dict.fromkeys(designs)]
    if found[0] is None:
        return Estimate.undefined(why_not, n)
    known = [value for value in found if value is not None]
    if len(known) < len(found):
        return Estimate(found[0], min(known), None, n, designs[0].method, why_not)
    return Estimate(found[0], min(known), max(known), n, designs[0].method)
