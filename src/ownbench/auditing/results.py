"""What `audit` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ownbench.auditing.protocol.results import Brittleness, Confidence
from ownbench.core.estimate import Estimate
from ownbench.core.findings import Finding
from ownbench.running.forecast import Preview


@dataclass(frozen=True)
class WeakSlice:
    """A slice against the rest. `candidate` is None for the mean of all candidates."""

    by: str
    value: str
    candidate: str | None
    score: Estimate
    rest: Estimate
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Step:
    """The candidates' mean score in one band of input length, or at one turn."""

    by: str
    band: str
    score: Estimate


@dataclass(frozen=True)
class Severe:
    """One candidate's share of errors, and its place: plainly, and weighted by severity."""

    candidate: str
    errors: Estimate
    weighted: Estimate
    place: int
    weighted_place: int


@dataclass(frozen=True)
class Suspect:
    """An item whose reference may be wrong. `reason` quotes no text.

    `odds` is how many times likelier its outcomes are under a wrong key. `proposed` is the answer
    that the candidates agree on. The texts are None where unknown, and hidden where sealed.
    """

    item: str
    reason: str
    odds: float | None = None
    input: str | None = None
    reference: str | None = None
    proposed: str | None = None


@dataclass(frozen=True)
class Example:
    """One of the first few items of a flagged check."""

    check: str
    item: str
    input: str
    reference: str


@dataclass(frozen=True, kw_only=True)
class Audit:
    """`passed` is False only if the harness failed. `disputed` are the ids newly sent."""

    name: str
    run: int | None
    items: int
    candidates: Sequence[str]
    passed: bool
    findings: Sequence[Finding]
    scale: tuple[float, float] = (0.0, 1.0)
    slices: Sequence[WeakSlice] = ()
    decay: Sequence[Step] = ()
    severity: Sequence[Severe] = ()
    suspects: Sequence[Suspect] = field(default=(), repr=False)
    duplicates: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict, repr=False)
    examples: Sequence[Example] = field(default=(), repr=False)
    brittleness: Brittleness | None = None
    confidence: Sequence[Confidence] = ()
    preview: Preview | None = None
    """What the calls would cost, after a dry run."""
    complete: bool = True
    budget_reached: bool = False
    own: bool = False
    disputed: Sequence[str] = ()
    warnings: Sequence[str] = ()
