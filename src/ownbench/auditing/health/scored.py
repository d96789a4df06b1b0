"""A run's outcomes as the checks read them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.stats.sample import Floats


@dataclass(frozen=True, eq=False)
class Scored:
    """`scores` are candidates × items, from 0 to 1, for the candidates with any measured."""

    outcomes: Outcomes

    @cached_property
    def _all(self) -> Floats:
        low, high = self.outcomes.scale
        return np.clip((self.outcomes.per_item(self.outcomes.score) - low) / (high - low), 0, 1)

    @cached_property
    def measured(self) -> list[int]:
        return np.flatnonzero(~np.isnan(self._all).all(axis=1)).tolist()

    @cached_property
    def scores(self) -> Floats:
        return self._all[self.measured]

    @cached_property
    def names(self) -> list[str]:
        return [self.outcomes.candidates[position].name for position in self.measured]

    @cached_property
    def weights(self) -> Floats | None:
        return self.outcomes.weights()

    @cached_property
    def clusters(self) -> NDArray[np.intp] | None:
        return self.outcomes.clusters()

    @cached_property
    def pooled(self) -> Floats:
        """The mean of all. An item that one of them lacks would seem easier or harder for it."""
        return np.asarray(self.scores.mean(axis=0))

    def series(self) -> list[tuple[str | None, Floats]]:
        """What is tested: the mean of the candidates, named None, and each one."""
        each: list[tuple[str | None, Floats]] = list(zip(self.names, self.scores, strict=True))
        return each if len(each) == 1 else [(None, self.pooled), *each]

    def share(self, values: Floats) -> Estimate:
        return stats.mean(values, weights=self.weights, clusters=self.clusters)

    def score(self, values: Floats, among: NDArray[np.bool_]) -> Estimate:
        """On the outcomes' own scale."""
        low, high = self.outcomes.scale
        kept = np.where(among, low + values * (high - low), np.nan)
        return stats.mean(kept, weights=self.weights, clusters=self.clusters, bounds=(low, high))
