"""What an audit of the protocol and of confidence found. Nothing here quotes an item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ownbench.core.estimate import Estimate
from ownbench.core.findings import Finding


@dataclass(frozen=True)
class Cell:
    """One way of asking. `scores` are by candidate, and so are the reasons in `skipped`.

    `leaders` share the highest score. The `winner` beats every other candidate beyond noise.
    """

    name: str
    scores: Mapping[str, Estimate]
    skipped: Mapping[str, str]
    leaders: Sequence[str] = ()
    winner: str | None = None


@dataclass(frozen=True)
class Effect:
    """The clearest change that one factor made: the score in `cell` less that in `against`."""

    factor: str
    cell: str
    against: str
    difference: Estimate
    p: float
    p_adjusted: float
    flipped: Estimate
    """The share of items whose score changed, either way."""


@dataclass(frozen=True)
class Place:
    """How often the choice in one `position`, from 1, was picked when the order was random."""

    position: int
    picked: Estimate
    expected: float
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Sensitivity:
    """One candidate. `spread` is its best cell less its worst, and noise alone makes some."""

    candidate: str
    spread: Estimate
    best: str | None
    worst: str | None
    brittle: bool
    effects: Sequence[Effect]
    positions: Sequence[Place]


@dataclass(frozen=True)
class Reversal:
    """`a` beats `b` by `ahead` in one cell, and loses by `behind` in another."""

    a: str
    b: str
    ahead_in: str
    ahead: Estimate
    behind_in: str
    behind: Estimate
    p_adjusted: float


@dataclass(frozen=True)
class Brittleness:
    """`ranking` is `reversed` if a leader loses beyond noise to one that it beats elsewhere."""

    name: str
    items: int
    cells: Sequence[Cell]
    candidates: Sequence[Sensitivity]
    ranking: Literal["stable", "swapped", "reversed"] | None
    reversals: Sequence[Reversal]
    findings: Sequence[Finding] = field(repr=False)
    notes: Sequence[str] = ()
    complete: bool = True


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    confidence: float
    accuracy: Estimate


@dataclass(frozen=True)
class Point:
    """Answering only at a confidence of `threshold` or more."""

    threshold: float
    coverage: Estimate
    risk: Estimate


@dataclass(frozen=True)
class Coverage:
    """The most that can be answered at `risk`. At `safe_threshold` the interval is within it."""

    risk: float
    coverage: Estimate
    threshold: float | None
    safe_threshold: float | None


@dataclass(frozen=True)
class Confidence:
    """One candidate's confidence from one `source`, on the answers that have one.

    `missing` counts the graded answers with no readable confidence, and `unmeasured` the failed
    calls. `overconfidence` is the mean confidence less the accuracy. `ece_if_calibrated` is the
    ECE that sampling noise alone would give.
    """

    candidate: str
    source: str
    accuracy: Estimate
    confidence: Estimate
    overconfidence: Estimate
    ece: Estimate
    ece_if_calibrated: float | None
    brier: Estimate
    aurc: Estimate
    bins: Sequence[Bin] = field(repr=False)
    curve: Sequence[Point] = field(repr=False)
    at_risk: Coverage
    missing: int
    unmeasured: int
    notes: Sequence[str]
    findings: Sequence[Finding] = field(repr=False)
    complete: bool = True
