"""Ways to pick the right choice without reading the question."""

from collections.abc import Sequence

import numpy as np

from ownbench.auditing.health.answers import right_places
from ownbench.auditing.health.verdicts import one_per_cluster, skipped
from ownbench.auditing.phrases import share
from ownbench.core.findings import Finding
from ownbench.core.letters import LATIN
from ownbench.core.text import count
from ownbench.core.types import Item
from ownbench.scoring.picks import letter_position
from ownbench.stats.contrast import more_than_chance
from ownbench.stats.intervals import proportion
from ownbench.stats.sample import Floats

# In a large set, a skew can be certain and still be worth too little to matter.
_SLIGHT = 0.05


def _test(check: str, what: str, hits: int, chances: Floats, tries: int, step: str) -> Finding:
    estimate, fair = proportion(hits / len(chances), len(chances)), float(chances.mean())
    return Finding(
        check=check,
        status="clear",
        evidence=f"{what} is right on {share(estimate)} of {count(len(chances), 'item')}, where "
        f"{fair:.1%} would be even.",
        next=step,
        strength="weak" if hits / len(chances) - fair < _SLIGHT else None,
        estimate=estimate,
        p=min(more_than_chance(hits, chances) * tries, 1.0),
    )


def _with_own_choices(items: Sequence[Item]) -> list[Item]:
    """Where all items share their choices, as yes and no, a skew is just the labels' mix."""
    listed = [items[i] for i in one_per_cluster(items) if right_places(items[i])]
    return listed if len({item.choices for item in listed}) > 1 else []


def _lettered(items: Sequence[Item]) -> list[tuple[list[int], int]]:
    """Items whose choices stand in their text, with a letter for a reference."""
    places = [[letter_position(r) for r in items[i].references] for i in one_per_cluster(items)]
    if any(item.choices for item in items) or not all(p and p[0] in range(10) for p in places):
        return []
    size = max(2, *((own[0] or 0) + 1 for own in places))
    return [([own[0] or 0], size) for own in places]


def position_skew(items: Sequence[Item]) -> Finding:
    keys = [(right_places(item), len(item.choices)) for item in _with_own_choices(items)]
    if not (keys := keys or _lettered(items)):
        return skipped("answer_position", "The items have no choices of their own.")
    places = min(max(size for _, size in keys), len(LATIN))
    tests = (
        _test(
            "answer_position",
            f"Choice {LATIN[place]}",
            sum(place in right for right, _ in keys),
            np.array([len(right) / size * (place < size) for right, size in keys]),
            places,
            "Run with --shuffle, so that a taste for one letter earns nothing.",
        )
        for place in range(places)
    )
    return min(tests, key=lambda f: (f.p, -((f.estimate and f.estimate.value) or 0)))


def longest_choice(items: Sequence[Item]) -> Finding:
    listed = _with_own_choices(items)
    hits, chances = 0, []
    for item in listed if len({frozenset(item.choices) for item in listed}) > 1 else ():
        sizes, right = list(map(len, item.choices)), right_places(item)
        if sizes.count(max(sizes)) == 1:
            hits += sizes.index(max(sizes)) in right
            chances.append(len(right) / len(sizes))
    if listed and not chances:
        return skipped("longest_choice", "The choices are a fixed set, or all of one length.")
    if not chances:
        return skipped("longest_choice", "The items have no choices of their own.")
    step = "Write wrong choices as long and as careful as the right one."
    return _test("longest_choice", "The longest choice", hits, np.array(chances), 1, step)
