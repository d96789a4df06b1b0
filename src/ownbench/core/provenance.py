"""How a set of outcomes came about."""

import getpass
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ownbench.core.estimate import Estimate


@dataclass(frozen=True)
class Usage:
    """Where one candidate's answers came from. Times are ISO 8601, of the reused answers.

    Tokens, `cost` and `seconds` are totals over all of its answers, whenever they were bought;
    `spent` is what this run paid, of which `wasted` went on calls that gave no answer. Beside it,
    `unknown_bills` calls failed in a way that may have been billed. `cut` counts the times that
    the budget cut an answer short. `params` are as they were really sent.
    """

    candidate: str
    destination: str
    asked: int
    reused: int
    oldest: str | None
    newest: str | None
    input_tokens: int | None
    output_tokens: int | None
    versions: Sequence[str]
    batch_size: int
    cached_tokens: int | None
    reasoning_tokens: int | None
    cost: float | None
    spent: float | None
    seconds: float | None
    batched: int
    params: Sequence[Mapping[str, Any]]
    dropped: Sequence[str]
    wasted: float = 0.0
    unknown_bills: int = 0
    cut: int = 0


@dataclass
class Losses:
    """A running count of the calls that gave no answer. `Usage` explains the fields."""

    wasted: float = 0.0
    unknown_bills: int = 0
    cut: int = 0


@dataclass(frozen=True)
class Origin:
    """Where a public benchmark's rows came from: a path, or the hub at a `revision`."""

    source: str
    revision: str | None = None
    split: str | None = None


@dataclass(frozen=True)
class Operator:
    """Who started a run, as the machine names them. Nothing verifies it."""

    user: str
    host: str
    platform: str


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def operator() -> Operator:
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    return Operator(user(), platform.node(), system)


@dataclass(frozen=True)
class RunInfo:
    """A run and its protocol.

    `protocol` fingerprints its items, template, scorer, stopping rule and `method`: the shots,
    the scoring mode and the like.
    """

    id: int
    benchmark: str
    protocol: str
    scorer: Mapping[str, Any]
    prompt: str | None
    system: str | None
    repeats: int
    started: str
    ownbench: str
    usage: Sequence[Usage]
    method: Mapping[str, Any] = field(default_factory=dict)
    data: Origin | None = None
    finished: str | None = None
    operator: Operator | None = None
    agent: Mapping[str, Any] = field(default_factory=dict)
    from_log: bool = False
    scorers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """If they have names, each scorer by its metric's. `scorer` is then the one that decides."""


@dataclass(frozen=True)
class Ceiling:
    """The human ceiling: the raters' kappa with each other, and each candidate's with them."""

    human: Estimate
    candidates: Mapping[str, Estimate]
    reached: Sequence[str]


@dataclass(frozen=True)
class Link:
    """A candidate's score on an earlier version, its `change` since on the shared items, and
    that earlier score `equated` to this version."""

    candidate: str
    version: int
    before: Estimate
    change: Estimate
    equated: Estimate


@dataclass(frozen=True)
class OwnInfo:
    """What a run on a team's own benchmark stood on. `standing` and `labels` are sentences."""

    version: int
    fingerprint: str | None
    half: str
    standing: str
    labels: str
    kappa: Estimate | None
    override: str | None
    consulted: int
    ceiling: Ceiling | None
    links: Sequence[Link]
