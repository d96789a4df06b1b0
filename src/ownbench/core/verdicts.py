"""Judges' and people's scores side by side, whether they came from a run or from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ownbench.core.language import say
from ownbench.core.outcomes import Outcomes
from ownbench.core.types import Item

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
VerdictKind = Literal["binary", "scale", "pairwise", "category"]
# The share of the traffic from which one request's grade should not be left to the draw.
_COMMON = 0.01


@dataclass(frozen=True, eq=False)
class Opinions:
    """One judge's score for each row of the outcomes; NaN where it gave none.

    `orders` are a pairwise judge's two scores: with the candidate first, and with it second.
    """

    scores: Floats
    reasons: Sequence[str] | None = None
    orders: tuple[Floats, Floats] | None = None
    families: frozenset[str] = frozenset()
    asked: NDArray[np.bool_] | None = None
    """The rows that were put to it, if those are not all that were put to any judge."""


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Judges' and people's grades of the same outcomes.

    The outcomes' scores are those of the first of `judges`, which may be a jury of the rest.

    `asked` marks the rows that were put to the judges; the others have their score by rule.
    `human` holds what stands for people in the correction: their mean, on a random sample.
    """

    outcomes: Outcomes
    kind: VerdictKind
    judges: Mapping[str, Opinions]
    raters: Mapping[str, Floats]
    asked: NDArray[np.bool_]
    human: Floats
    jurors: Sequence[str] = ()
    labels: Sequence[str] = ()
    """The names of a category's codes."""
    lengths: Floats | None = None
    rival_lengths: Floats | None = None
    families: Sequence[frozenset[str]] = field(default_factory=list)
    """The model families of each candidate."""
    baseline: int | None = None
    skipped: Mask | None = None
    """The rows of the sample that people came to and left without a grade."""
    by_scorer: bool = False
    """Whether the judge is a scorer in code or another tool's metric, and people pass or fail."""

    @property
    def main(self) -> Opinions:
        return next(iter(self.judges.values()))

    @property
    def role(self) -> str:
        return say("scorer") if self.by_scorer else say("judge")

    def of_items(self, kept: Mask) -> "Verdicts":
        """Return the verdicts on some items. People's sample is a random one of these too."""
        rows = kept[self.outcomes.item]

        def cut(column: Any) -> Any:
            return None if column is None else column[rows]

        def opinions(judge: Opinions) -> Opinions:
            orders = (cut(judge.orders[0]), cut(judge.orders[1])) if judge.orders else None
            return Opinions(cut(judge.scores), None, orders, judge.families, cut(judge.asked))

        by_row = ("asked", "human", "lengths", "rival_lengths", "skipped")
        return replace(
            self,
            outcomes=self.outcomes.of_items(kept),
            judges={name: opinions(judge) for name, judge in self.judges.items()},
            raters={name: cut(grades) for name, grades in self.raters.items()},
            **{name: cut(getattr(self, name)) for name in by_row},
        )

    def predictions(self, judge: Opinions) -> Floats:
        """Return a judge's scores for the correction, with its mean wherever it failed to give one.

        Any guess will do and leaving an answer out would not: a judge may fail on just the bad
        answers, and people's sample covers those too.
        """
        asked = self.asked if judge.asked is None else self.asked & judge.asked
        known = judge.scores[~np.isnan(judge.scores)]
        guess = known.mean() if len(known) else self.outcomes.scale[0]
        return np.where(asked & np.isnan(judge.scores), guess, judge.scores)


def graded_first(items: Sequence[Item]) -> Mask:
    """Mark the requests that are so common that people grade them all, before a random sample."""
    weights = np.array([item.weight for item in items])
    certain = np.array([item.certain for item in items], dtype=bool)
    return np.asarray(certain & (weights >= _COMMON * weights.sum()))


def mean_of(columns: Sequence[Floats], size: int) -> Floats:
    """Return the mean of columns of `size` rows, row by row, leaving out what is NaN."""
    stacked = np.array([np.full(size, np.nan), *columns])
    counts = (~np.isnan(stacked)).sum(axis=0)
    return np.asarray(np.nansum(stacked, axis=0) / np.where(counts > 0, counts, np.nan))


@dataclass(frozen=True)
class Note:
    """A rater's note, and the `action` that it came with, such as a skip. Sealed items hide it."""

    item: str
    rater: str
    action: str
    note: str
