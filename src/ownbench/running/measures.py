"""The figures that a scorer gives beside its score, gathered from a run's judgments."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ownbench.core.grounds import GUESSED, STRAY
from ownbench.core.outcomes import Measure, Pooled
from ownbench.core.text import normalise
from ownbench.core.types import Benchmark, Judgment, Status
from ownbench.scoring.error_rates import ErrorRate
from ownbench.scoring.registry import BUILT_IN

# A word keeps to a label if this share of its uses are on that label's items.
_KEEPS_TO = 0.8


class Measures:
    def __init__(self, benchmark: Benchmark) -> None:
        self._items, self._kind = benchmark.items, BUILT_IN.get(benchmark.scorer["name"])
        # Labels have one length, so the three ways to normalise would say the same.
        idle = benchmark.scorer.get("labelled") or benchmark.scorer.get("mass")
        self._labels = self._kind.measures if self._kind and not idle else {}
        self._values: dict[str, list[float]] = {name: [] for name in self._labels}
        self._rate = self._kind if self._kind and issubclass(self._kind, ErrorRate) else None
        self._sizes = [self._rate.size(item) for item in self._items] if self._rate else []
        self._errors: list[float] = []
        self._guessed: list[bool] = []
        self._strays: dict[str, list[tuple[int, tuple[str, ...]]]] = defaultdict(list)

    def add(self, position: int, judgment: Judgment | None) -> None:
        self._guessed.append(bool(self._kind and judgment and judgment.values.get(GUESSED)))
        if self._kind and judgment and judgment.values.get(STRAY):
            said = normalise(judgment.extracted or "")
            self._strays[said].append((len(self._guessed) - 1, self._items[position].references))
        if self._rate and judgment and judgment.status.measured:
            self._errors.append(self._rate.errors(judgment, self._sizes[position]))
        elif self._rate:
            self._errors.append(math.nan)
        for name, values in self._values.items():
            if judgment is None or not judgment.status.measured:
                values.append(math.nan)
            elif judgment.status is Status.SCORED:
                values.append(judgment.values.get(name, math.nan))
            else:
                values.append(0.0)

    def pooled(self) -> Pooled | None:
        if self._rate is None:
            return None
        return Pooled(self._rate.name, np.array(self._errors), np.array(self._sizes))

    def guessed(self) -> NDArray[np.bool_] | None:
        """Mark the grades that rest on a guess.

        A stray word that keeps to the items of one label, as 'USA' to 'United States', may be
        another name for it, so to call it wrong is a guess too.
        """
        guessed = np.array(self._guessed, dtype=bool)
        if len({item.references for item in self._items}) > 1:
            for uses in self._strays.values():
                commonest = max(Counter(references for _, references in uses).values())
                if commonest >= max(2, _KEEPS_TO * len(uses)):
                    guessed[[row for row, _ in uses]] = True
        return guessed if guessed.any() else None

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
