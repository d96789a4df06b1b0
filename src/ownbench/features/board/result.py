"""What `board` found. The field names are the keys of `--json`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ownbench.core.estimate import Estimate
from ownbench.core.json_data import plain
from ownbench.core.outcomes import Outcomes
from ownbench.render.document import Viewable

Method = Literal["normalised", "mean", "win-rate"]
Verdict = Literal["saturated", "nearly saturated", "open", "too hard", "too few items"]

METHODS: Mapping[Method, str] = {
    "normalised": "chance-normalised mean",
    "mean": "plain mean",
    "win-rate": "mean win rate",
}
TOP = 10
# Values of `chance_from` and `items_from`. The catalog's is followed by its entry's name.
STATED, FROM_CATALOG = "flag", "catalog: "
IMPLIED, ROUGHLY_IMPLIED = "normalised column", "normalised column, roughly"

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Cell:
    """One score. `reported` lists a file's scores for it, where it gives several that differ."""

    score: Estimate
    normalised: Estimate
    reported: Sequence[float] = ()

    def to_dict(self) -> dict[str, Any]:
        shown = {"score": self.score.to_dict(), "normalised": self.normalised.to_dict()}
        return {**shown, "reported": list(self.reported)}


@dataclass(frozen=True)
class Row:
    """One candidate. `place` is its position by score alone, and `places` the best and the worst
    of that under the board's `sensitivity`.

    `rank` is None where the score has no interval. A candidate that lacks a benchmark which counts
    has no score: `worst_case` and `best_case` are what nothing and full marks there would give.
    """

    candidate: str
    score: Estimate
    rank: tuple[int, int] | None
    place: int | None
    places: tuple[int, int] | None
    cells: Mapping[str, Cell]
    missing: Sequence[str]
    worst_case: float | None
    best_case: float | None
    cost: Estimate
    latency: Estimate
    flagged: bool = False


@dataclass(frozen=True)
class Record:
    """A score that was the best so far on its date."""

    date: str
    candidate: str
    score: float


@dataclass(frozen=True)
class Health:
    """One benchmark. `tied` counts the leader and all who are not shown to be behind it."""

    name: str
    weight: float
    chance: float | None
    chance_from: str | None
    items: int | None
    items_from: str | None
    judge: str | None
    run: int | None
    candidates: int
    leader: str
    best: Estimate
    headroom: Estimate
    tied: int | None
    verdict: Verdict
    saturated: bool
    reason: str
    frontier: Sequence[Record]


@dataclass(frozen=True)
class Variant:
    """The board after one `change`. `order` is its top, and `leader_place` is where the board's
    own leader lands. `moved` counts the board's top rows whose place changes."""

    change: str
    leaders: Sequence[str]
    leader_place: int
    moved: int
    order: Sequence[str]


@dataclass(frozen=True)
class Pick:
    candidate: str
    reason: str


@dataclass(frozen=True)
class Reproduction:
    """One of the file's own figures, worked out again. `method` is None if nothing gives it."""

    name: str
    method: str | None
    rows: int
    matched: int
    largest_gap: float
    reason: str


@dataclass(frozen=True)
class Match:
    """A candidate of the team's own set, and its row on the board."""

    candidate: str
    listed_as: str
    own: Estimate
    board: Estimate


@dataclass(frozen=True)
class Prediction:
    """How well the board predicts the order on a team's own set.

    Of the `separated` pairs, which the own set tells apart, the board orders `right` alike.
    Both are None if the own scores have no intervals. `unmatched` gives each one's reason.
    """

    name: str
    correlation: Estimate
    separated: int | None
    right: int | None
    wrong: Sequence[tuple[str, str]]
    shared: Sequence[Match]
    unmatched: Mapping[str, str]
    reason: str


@dataclass(frozen=True)
class Board(Viewable):
    """Candidates over several benchmarks, from the highest score, with the unranked last.

    `notes` say how the input was read and what was assumed; `next` is the command to try.
    """

    name: str
    method: Method
    reason: str
    scores: Sequence[Row] = field(repr=False)
    benchmarks: Sequence[Health] = field(repr=False)
    contrasts: Sequence[str] = field(repr=False)
    sensitivity: Sequence[Variant] = field(repr=False)
    shortlist: Sequence[Pick]
    reproduced: Sequence[Reproduction] = field(repr=False)
    against: Prediction | None = field(repr=False)
    cost_unit: str | None = field(repr=False)
    complete: bool = field(repr=False)
    notes: Sequence[str] = field(repr=False)
    warnings: Sequence[str] = field(repr=False)
    next: str = field(default="", repr=False)

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.scores if row.place is not None]

    def to_dict(self) -> dict[str, Any]:
        return {f.name: plain(getattr(self, f.name)) for f in fields(self)}


@dataclass(frozen=True)
class Column:
    """One benchmark. `chance_from` and `items_from` say where each figure came from.

    A column of a run has each candidate's `estimates` by row, the rows that are `tied` with its
    leader, and, if plain paired tests are valid on them, its `outcomes`.
    """

    name: str
    chance: float | None = None
    chance_from: str | None = None
    items: int | None = None
    items_from: str | None = None
    judge: str | None = None
    run: int | None = None
    estimates: Mapping[int, Estimate] = field(default_factory=dict)
    tied: Sequence[int] | None = None
    outcomes: Outcomes | None = None


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A board's input: matrices of candidates × benchmarks, from 0 to 1, with NaN for unknown.

    `models` are the candidates' names without what tells one model's entries apart. `normalised`
    and `average` are the file's own, `days` are ordinals, and `reported` holds the scores of each
    cell that the file gives differently more than once.
    """

    name: str
    candidates: Sequence[str]
    models: Sequence[str]
    columns: Sequence[Column]
    raw: Floats
    items: Floats
    stderr: Floats
    normalised: Floats
    days: Floats
    cost: Floats
    latency: Floats
    average: Floats | None = None
    cost_unit: str | None = None
    reported: Mapping[tuple[int, int], Sequence[float]] = field(default_factory=dict)
    expenses: Mapping[tuple[int, int], tuple[Estimate, Estimate]] = field(default_factory=dict)
    """Of runs, each cell's cost and latency with their intervals."""
    flagged: Collection[int] = ()
    """The candidates that the file marks as flagged or contaminated."""
    complete: bool = True
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
