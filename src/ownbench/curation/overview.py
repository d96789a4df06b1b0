"""What `status` found. The field names are the keys of `--json`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ownbench.core.steps import Step
from ownbench.curation.standing import Standing

State = Literal["complete", "incomplete", "unfinished", "budget reached", "batch pending"]


@dataclass(frozen=True)
class LatestRun:
    """The run that a benchmark's verdict rests on. `verdict` is None until it is complete.

    `audits` says of `audit`, `scan` and `probe`: not done, clear or flagged.
    """

    name: str
    run: int
    started: str
    state: State
    verdict: str | None
    choice: str | None
    audits: Mapping[str, str]
    next: str
    why: str


@dataclass(frozen=True)
class Overview(Sequence[Standing]):
    """As a sequence it holds `benchmarks`, the project's own. `also` are steps that can wait."""

    benchmarks: Sequence[Standing]
    runs: Sequence[LatestRun]
    next: str
    why: str
    also: Sequence[Step]

    def __getitem__(self, index: Any) -> Any:
        return self.benchmarks[index]

    def __len__(self) -> int:
        return len(self.benchmarks)
