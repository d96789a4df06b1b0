"""Scores of candidates on several benchmarks, whether they came from a file or from runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes

Floats = NDArray[np.float64]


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
    """Matrices are candidates × benchmarks, with scores from 0 to 1 and NaN for unknown.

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
