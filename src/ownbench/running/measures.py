"""The figures that a scorer gives beside its score, gathered from a run's judgments."""

import math
from collections.abc import Mapping

import numpy as np

from ownbench.core.outcomes import Measure
from ownbench.core.types import Benchmark, Judgment, Status
from ownbench.scoring.registry import BUILT_IN


class Measures:
    def __init__(self, benchmark: Benchmark) -> None:
        self._items, self._kind = benchmark.items, BUILT_IN.get(benchmark.scorer["name"])
        # Labels have one length, so the three ways to normalise would say the same.
        idle = benchmark.scorer.get("labelled") or benchmark.scorer.get("mass")
        self._labels = self._kind.measures if self._kind and not idle else {}
        self._values: dict[str, list[float]] = {name: [] for name in self._labels}

    def add(self, judgment: Judgment | None) -> None:
        for name, values in self._values.items():
            if judgment is None or not judgment.status.measured:
                values.append(math.nan)
            elif judgment.status is Status.SCORED:
                values.append(judgment.values.get(name, math.nan))
            else:
                values.append(0.0)

    def gathered(self) -> Mapping[str, Measure]:
        if (kind := self._kind) is None:
            return {}
        return {
            name: Measure(
                label,
                np.array(self._values[name]),
                np.array([kind.parts(name, item) for item in self._items], dtype=np.float64),
            )
            for name, label in self._labels.items()
        }
