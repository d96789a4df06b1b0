"""What a project knows around one comparison: other runs, audits, traffic, how to repeat it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.core.estimate import Estimate
from ownbench.core.findings import Finding


@dataclass(frozen=True)
class Source:
    """Where a comparison was read. For files, `arguments` are the flags of `compare`."""

    project: Path
    files: Sequence[str] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TriedBenchmark:
    """A benchmark's runs. `aside` counts those of probes and audits, which are not among `runs`."""

    name: str
    runs: int
    unfinished: int
    aside: int
    protocols: int
    sealed_looks: int | None
    candidates: Sequence[str]
    first: str
    last: str


@dataclass(frozen=True)
class TriedModel:
    """A model's runs. `variants` counts its distinct prompts, parameters and code, by benchmark."""

    model: str
    names: Sequence[str]
    runs: int
    variants: Mapping[str, int]


@dataclass(frozen=True)
class Tried:
    """All that a project has run.

    `variants` and `absent` concern the comparison's benchmark: each candidate's count, and the
    names that were run on it but are not compared. `later` are its runs since.
    """

    benchmarks: Sequence[TriedBenchmark] = ()
    models: Sequence[TriedModel] = ()
    variants: Mapping[str, int] = field(default_factory=dict)
    absent: Sequence[str] = ()
    later: Sequence[int] = ()


class OtherTry(NamedTuple):
    """Something that was tried in a candidate's place, with its scores by item id."""

    scores: Mapping[str, float]
    in_this_run: bool
    run: int
    candidate: int
    """Its place among that run's candidates."""


class Audited(NamedTuple):
    """One scan, probe or audit. If it was not of what the page shows, `elsewhere` says of what."""

    benchmark: str
    command: str
    time: str
    elsewhere: str | None
    findings: Sequence[Finding]

    @property
    def covers(self) -> bool:
        return self.elsewhere is None


class Dispute(NamedTuple):
    """A doubt about a reference that the scores use. A sealed item's has no `reason`."""

    item: str
    who: str
    reason: str | None
    ruled: bool
    upheld: bool = False


class Absentee(NamedTuple):
    """A candidate of the open half that the sealed one lacks.

    `beside` is the score of the page's choice in the same `run`, and `unmet` the rules it fails.
    """

    name: str
    run: int
    score: Estimate
    beside: Estimate | None
    judged: str | None
    trusted: bool
    unmet: Sequence[str]


class Share(NamedTuple):
    """One kind of request: its part of the traffic, of the items, and of the score."""

    by: str
    value: str
    traffic: float
    items: float
    weight: float


class DriftCheck(NamedTuple):
    """One comparison of a newer log with the sampled traffic, and what had `moved`."""

    time: str
    source: str
    moved: Sequence[str]


@dataclass(frozen=True)
class Sampling:
    """How an own benchmark was drawn. `age` is in days, and `latest` its newest version.

    `oversampled` has each stratum's rate of drawing against the rest, where that is not 1.
    """

    source: str
    requests: float
    first: str | None
    last: str | None
    drawn: str
    age: int
    due: str
    overdue: bool
    by: Sequence[str]
    oversampled: Mapping[str, float]
    shares: Sequence[Share]
    drift: DriftCheck | None
    latest: int


@dataclass(frozen=True)
class Rerun:
    """The command and the config that repeat a comparison.

    `needs` are files to have beside the config, and `gaps` what it could not record.
    """

    command: Sequence[str]
    config: Mapping[str, Any] = field(default_factory=dict)
    needs: Sequence[str] = ()
    gaps: Sequence[str] = ()


@dataclass(frozen=True)
class Background:
    """All that a project knows around one comparison.

    `target` names the items to `scan` and `probe`. Only a public benchmark has `flaws`.
    """

    tried: Tried = Tried()
    audits: Sequence[Audited] = ()
    disputes: Sequence[Dispute] = ()
    absentees: Sequence[Absentee] = ()
    sampling: Sampling | None = None
    rerun: Rerun | None = None
    target: Sequence[str] = ()
    flaws: Sequence[str] | None = None
    limit: int | None = None
    has_store: bool = False
