"""The draw: in proportion to traffic, stratified, with each request's chance known exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ownbench.curation.similar import typo_twins

_REDRAWS = 5


@dataclass(frozen=True)
class Drawn:
    group: int
    frequency: float
    chance: float
    twins: Sequence[int]


def chances(sizes: NDArray[np.float64], n: int) -> NDArray[np.float64]:
    """Proportional to size and summing to n. What is too common for that is certain."""
    if n >= np.count_nonzero(sizes):
        return np.asarray(sizes > 0, dtype=np.float64)
    largest = np.sort(sizes)[::-1]
    rest = np.cumsum(largest[::-1])[::-1][:n]
    places = n - np.arange(n)
    certain = int(np.argmax(largest[:n] * places <= rest * (1 + 1e-12)))
    return np.asarray(np.minimum(sizes * places[certain] / rest[certain], 1.0))


def systematic(
    chance: NDArray[np.float64], order: NDArray[np.intp], start: float
) -> NDArray[np.intp]:
    """One step through the chances laid end to end gives each stratum its share to within one."""
    certain = chance[order] >= 1 - 1e-9
    rest = order[~certain & (chance[order] > 0)]
    ends = np.cumsum(chance[rest])
    steps = start + np.arange(round(float(ends[-1])) if len(rest) else 0)
    picked = rest[np.minimum(np.searchsorted(ends, steps, side="right"), len(rest) - 1)]
    return np.concatenate([order[certain], picked])


def draw(
    frequency: NDArray[np.float64],
    stratum: NDArray[np.intp],
    boost: NDArray[np.float64],
    n: int,
    seed: int,
    describe: Callable[[int], tuple[str, object]],
) -> list[Drawn]:
    """`boost` is each stratum's oversampling. `describe` gives a request's canonical form, and
    whatever else two requests must share to be merged."""
    rng = np.random.default_rng(seed)
    order = np.lexsort((rng.random(len(stratum)), rng.permutation(len(boost))[stratum]))
    start = float(rng.random())
    frequency = frequency.copy()
    twins: dict[int, list[int]] = {}
    # Comparing a million requests with each other is out of reach, and only near-duplicates that
    # meet in the sample do harm. Those are merged and the draw is made again.
    for attempt in range(_REDRAWS + 1):
        chance = chances(frequency * boost[stratum], n)
        picked = sorted(systematic(chance, order, start).tolist(), key=lambda g: (-frequency[g], g))
        forms, kinds = zip(*map(describe, picked), strict=True)
        merges = (
            []
            if attempt == _REDRAWS
            else typo_twins(forms, list(zip(kinds, stratum[picked].tolist(), strict=True)))
        )
        if not merges:
            break
        for kept, merged in ((picked[a], picked[b]) for a, b in merges):
            frequency[kept] += frequency[merged]
            frequency[merged] = 0
            twins.setdefault(kept, []).extend([merged, *twins.pop(merged, [])])
    rng.shuffle(picked)
    return [Drawn(g, float(frequency[g]), float(chance[g]), twins.get(g, ())) for g in picked]
