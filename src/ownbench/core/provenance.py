"""How a set of outcomes came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    """Where one candidate's answers came from. Times are ISO 8601, of the reused answers."""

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


@dataclass(frozen=True)
class RunInfo:
    """A run and its protocol. `protocol` fingerprints the items, the template and the scorer."""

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
