"""What stored outcomes say: each item's score, the place that was picked, and how surely."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ownbench.auditing.protocol.stated import read_confidence
from ownbench.core import logprobs
from ownbench.core.letters import LATIN
from ownbench.core.text import fold, normalise, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import Benchmark, Item, Status
from ownbench.stats.sample import Floats
from ownbench.store.runs import StoredOutcome


def score_of(row: StoredOutcome) -> float:
    return math.nan if row.judgment is None or row.judgment.score is None else row.judgment.score


def item_scores(rows: Sequence[StoredOutcome], items: int) -> Floats:
    """Averaged over repeats, with NaN where nothing was measured."""
    scores = np.array([score_of(row) for row in rows])
    known = ~np.isnan(scores)
    places = np.array([row.link.position for row in rows], dtype=np.intp)[known]
    counts = np.bincount(places, minlength=items)
    return np.bincount(places, scores[known], items) / np.where(counts > 0, counts, np.nan)


def picked(row: StoredOutcome, item: Item, benchmark: Benchmark) -> int | None:
    """None unless one place was clearly picked."""
    judgment = row.judgment
    if judgment is None or judgment.status is not Status.SCORED or not judgment.extracted:
        return None
    names = list(item.choices)
    if benchmark.scorer["name"] == "choice":
        names = list(map(shorten, names))
        if benchmark.scorer.get("letters", True):
            names = [f"{letter}: {name}" for letter, name in zip(LATIN, names, strict=False)]
    places = [at for at, name in enumerate(names) if name == judgment.extracted]
    return places[0] if len(places) == 1 else None


def by_logprobs(row: StoredOutcome, item: Item, benchmark: Benchmark) -> tuple[float, float]:
    """Whether the pick was right, and its share of the probability of all the choices."""
    if row.judgment is None or row.judgment.status is not Status.SCORED:
        return score_of(row), math.nan
    shares = logprobs.shares(logprobs.read(row.reply.text, len(item.choices)).logprobs)
    # Choices that tie are named together.
    named = f" | {row.judgment.extracted} | "
    picks = {c for c in item.choices if c == row.judgment.extracted}
    picks = picks or {c for c in item.choices if f" | {c} | " in named}
    share = sum(p for p, c in zip(shares, item.choices, strict=True) if c in picks) / len(picks)
    right = row.judgment.values[f"by_{benchmark.scorer.get('normalise', 'sum')}"]
    return float(right), min(share, 1.0)


def by_agreement(rows: Sequence[StoredOutcome]) -> tuple[float, float]:
    """The score of the commonest answer to one item, and the share of repeats that gave it.

    Of equally common answers the earliest counts. A failure to answer agrees with nothing.
    """
    if any(math.isnan(score_of(row)) for row in rows):
        return math.nan, math.nan
    given = [
        (normalise(row.judgment.extracted or visible(row.reply.text).text), score_of(row))
        for row in rows
        if row.judgment and row.judgment.status is Status.SCORED
    ]
    if not given:
        return 0.0, math.nan
    answer, votes = Counter(text for text, _ in given).most_common(1)[0]
    return sum(score for text, score in given if text == answer) / votes, votes / len(rows)


def by_statement(answer: StoredOutcome, asked: StoredOutcome | None) -> tuple[float, float]:
    """The answer's score, and the confidence in the reply to the question that followed it."""
    if asked is None:
        return score_of(answer), math.nan
    if math.isnan(score_of(asked)):
        return math.nan, math.nan
    said = visible(asked.reply.text).text
    # A model that only repeats its answer of 42 has not said that it is 42% sure.
    if normalise(said) == normalise(visible(answer.reply.text).text):
        return score_of(answer), math.nan
    # A bare figure may have been cut short by the token limit; one with its sign is whole.
    whole = asked.reply.status is Status.SCORED or "%" in fold(said)
    sure = read_confidence(said) if whole else None
    return score_of(answer), math.nan if sure is None else sure
