"""The items that tell candidates apart, and those that defeat them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ownbench.core.outcomes import STATUSES, Answer
from ownbench.core.types import Item, Status
from ownbench.decision.results import Comparison

MOST_CANDIDATES = 6


@dataclass(frozen=True)
class Entry:
    """One candidate on one item. With repeats, `score` is their mean and `answer` the worst."""

    candidate: str
    score: float | None
    status: Status
    answer: Answer | None


@dataclass(frozen=True)
class Example:
    item: Item
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Examples:
    total: int
    shown: Sequence[Example]


def featured(result: Comparison) -> list[str]:
    """The best few candidates, and the choice among them."""
    ranked = [row.candidate for row in result.scores]
    kept = sorted(ranked, key=lambda name: name != result.decision.choice)[:MOST_CANDIDATES]
    return [name for name in ranked if name in kept]


def examples(result: Comparison, most: int) -> tuple[Examples, Examples]:
    """Disagreements, those that the choice loses first; and items that nobody got right."""
    outcomes, names = result.outcomes, featured(result)
    position = {candidate.name: index for index, candidate in enumerate(outcomes.candidates)}
    indexes = [position[name] for name in names]
    scores = outcomes.per_item(outcomes.score)[indexes]
    best, worst = np.fmax.reduce(scores), np.fmin.reduce(scores)
    focus = scores[names.index(result.decision.choice or names[0])]
    differing = np.flatnonzero(best - worst > 1e-9)
    order = np.lexsort(((worst - best)[differing], np.nan_to_num(focus - best)[differing]))
    failed = np.flatnonzero(best <= outcomes.scale[0])

    def example(item: int) -> Example:
        rows = np.flatnonzero(outcomes.item == item)
        entries = []
        for name, index, mean in zip(names, indexes, scores[:, item].tolist(), strict=True):
            own = rows[outcomes.candidate[rows] == index]
            if not len(own):
                entries.append(Entry(name, None, Status.MISSING, Answer("", None, "not asked")))
                continue
            row = int(own[np.argsort(outcomes.score[own])[0]])
            answer = outcomes.answers[row] if outcomes.answers else None
            score = None if np.isnan(mean) else mean
            entries.append(Entry(name, score, STATUSES[outcomes.status[row]], answer))
        return Example(outcomes.items[item], entries)

    return (
        Examples(len(differing), [example(item) for item in differing[order][:most].tolist()]),
        Examples(len(failed), [example(item) for item in failed[: most // 4].tolist()]),
    )
