"""Per-item scores, arranged for the checks that need nothing else."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ownbench.core.outcomes import Outcomes, clusters_of, weights_of
from ownbench.core.types import Item
from ownbench.stats.leakage import Design
from ownbench.stats.sample import Floats, per_item


@dataclass(frozen=True)
class Scores:
    """Each model's scores from 0 to 1, by item. NaN is unmeasured.

    `varied` has the mean over each item's variants. `days` are ordinals, and a higher
    `difficulty` is harder.
    """

    ids: Sequence[str]
    original: Mapping[str, Floats]
    references: Sequence[str] = ()
    design: Design = field(default_factory=Design)
    varied: Mapping[str, Floats] | None = None
    days: Floats | None = None
    difficulty: Floats | None = None

    @classmethod
    def of(cls, outcomes: Outcomes, references: Sequence[str], parents: Mapping[str, str]) -> Self:
        """`parents` has the original's id for each variant's id."""
        low, high = outcomes.scale
        matrix = (outcomes.per_item(outcomes.score) - low) / (high - low)
        names = [candidate.name for candidate in outcomes.candidates]
        own = [at for at, item in enumerate(outcomes.items) if item.id not in parents]
        items, children = [outcomes.items[at] for at in own], defaultdict(list)
        for at, item in enumerate(outcomes.items):
            if item.id in parents:
                children[parents[item.id]].append(at)
        varied = None
        if parents:
            means = np.array([per_item(matrix[:, children[item.id]]) for item in items]).T
            varied = dict(zip(names, means, strict=True))
        original = dict(zip(names, matrix[:, own], strict=True))
        return cls([item.id for item in items], original, references, design_of(items), varied)

    def described(self, days: Mapping[str, float], difficulty: Mapping[str, float]) -> Self:
        def column(known: Mapping[str, float]) -> Floats | None:
            return np.array([known.get(id_, np.nan) for id_ in self.ids]) if known else None

        return replace(self, days=column(days), difficulty=column(difficulty))

    def others(self, name: str) -> list[str]:
        """The reference models; failing those, every other model that has half of its items."""
        own = ~np.isnan(self.original[name])
        return [
            other
            for other in self.references or self.original
            if other != name and 2 * (~np.isnan(self.original[other][own])).sum() >= own.sum() > 0
        ]

    def level(self, values: Floats) -> float:
        return self.design.mean(values).value or 0.0


def design_of(items: Sequence[Item]) -> Design:
    return Design(weights_of(items), clusters_of(items))


def average(rows: Sequence[Floats]) -> Floats:
    """By item, over the models that were measured on it."""
    return per_item(np.array(rows).T)


def where(mask: np.ndarray, values: Floats) -> Floats:
    return np.where(mask, values, np.nan)
