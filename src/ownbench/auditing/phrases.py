"""Estimates as the findings say them."""

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.findings import Strength

ALPHA = 0.05
UNIT = (0.0, 1.0)


def strength(p: float) -> Strength:
    return "strong" if p <= 0.001 else "moderate" if p <= 0.01 else "weak"


def _ends(estimate: Estimate, scale: figures.Scale, signed: bool) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    low, high = (figures.number(end, scale, signed=signed) for end in (estimate.low, estimate.high))
    return f" ({low} to {high})"


def share(estimate: Estimate, scale: figures.Scale = UNIT) -> str:
    if estimate.value is None:
        return "not measured"
    return figures.score(estimate.value, scale) + _ends(estimate, scale, False)


def gap(estimate: Estimate, *, signed: bool = True, unit: str = " points") -> str:
    if estimate.value is None:
        return "not measured"
    value = figures.number(estimate.value, UNIT, signed=signed)
    return value + unit + _ends(estimate, UNIT, signed)
