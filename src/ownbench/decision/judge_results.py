"""What is known of a judge. The field names are the keys of `--json`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ownbench.core.estimate import Estimate


@dataclass(frozen=True)
class Position:
    """`right` counts the verdicts that agree with people's, in the first order and the swapped."""

    pairs: int
    consistent_pairs: int
    consistent: Estimate
    first_position: Estimate
    labelled: int
    right: Sequence[int]


@dataclass(frozen=True)
class Length:
    """`effect` is what doubling an answer's length adds: to its chance of winning, or else to
    the judge's score beyond people's. `controlled` are win rates at equal length."""

    effect: Estimate
    controlled: Mapping[str, Estimate]


@dataclass(frozen=True)
class Part:
    """The judge on one slice or one candidate. `bias` is its score less the people's."""

    by: str
    value: str
    kappa: Estimate
    raw: Estimate
    uncorrected: Estimate
    bias: Estimate
    position: Position | None


@dataclass(frozen=True)
class Confusion:
    """`counts[i][j]`: people said `labels[i]` and the judge `labels[j]`."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True)
class JudgeReport:
    """One judge against people. The cases count what it left ungraded as worst or best."""

    judge: str
    rows: int
    ungraded: int
    labelled: int
    kappa: Estimate
    raw: Estimate
    uncorrected: Estimate
    corrected: Estimate
    human: Estimate
    worst_case: float | None
    best_case: float | None
    confusion: Confusion
    candidates: Sequence[Part]
    slices: Sequence[Part]
    position: Position | None
    length: Length | None


@dataclass(frozen=True)
class Disagreement:
    item: str
    candidate: str
    judge: str
    human: str
    reason: str | None
    input: str | None
    output: str | None


@dataclass(frozen=True)
class Favour:
    """How much more a judge gives its own family, against the rest, than the other judges do."""

    judge: str
    candidates: Sequence[str]
    excess: Estimate


@dataclass(frozen=True)
class Jury:
    """A ranking lists groups of equal candidates, from the best. `rankings` are the jurors' own."""

    ranking: Sequence[Sequence[str]]
    rankings: Mapping[str, Sequence[Sequence[str]]]
    changed: bool


@dataclass(frozen=True)
class JudgeInfo:
    """What stands beside every judged score. `label` is its short form, `summary` a sentence."""

    judges: Sequence[str]
    calibrated: bool
    corrected: bool
    label: str
    summary: str
    kappa: Estimate
    raw: Estimate
    uncorrected: Mapping[str, Estimate]
    position: Position | None
    length: Length | None
    jury: Jury | None
    self_preference: Sequence[Favour]
    usage: Sequence[Mapping[str, Any]] = ()
    role: str = "judge"
    """`scorer`, where people have checked a scorer in code."""
    skipped: Mapping[str, float] = field(default_factory=dict)
    """For each candidate, the share of its sample that people came to and did not grade."""

    @property
    def raw_label(self) -> str:
        """For figures that people's grades do not correct."""
        return self.label.replace(", corrected", ", uncorrected")
