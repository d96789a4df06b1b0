"""Comparisons straight from arrays, with no file between."""

import numpy as np

from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.rules import Rules
from ownbench.core.types import Candidate, Item, Status
from ownbench.decision.compare import compare_outcomes


def right(k, n):
    return np.arange(n) < k


def decide(scores, *, cost=None, latency=None, facts=None, weights=None, clusters=None, **rules):
    """`scores` maps names to per-item scores; `cost` and `latency` map some of them to values."""
    names = list(scores)
    matrix = np.array([scores[name] for name in names], dtype=float)
    k, n = matrix.shape

    def column(per_name):
        return (
            np.concatenate([np.broadcast_to((per_name or {}).get(c, np.nan), n) for c in names])
            * 1.0
        )

    items = [
        Item(
            str(i),
            frequency=1.0 if weights is None else weights[i],
            cluster=None if clusters is None else str(clusters[i]),
        )
        for i in range(n)
    ]
    outcomes = Outcomes(
        items=items,
        candidates=[Candidate(name, **(facts or {}).get(name, {})) for name in names],
        item=np.tile(np.arange(n), k),
        candidate=np.repeat(np.arange(k), n),
        repeat=np.zeros(k * n, dtype=int),
        status=np.where(
            np.isnan(matrix.ravel()), STATUS_CODE[Status.ERROR], STATUS_CODE[Status.SCORED]
        ),
        score=matrix.ravel(),
        cost=column(cost),
        latency=column(latency),
    )
    return compare_outcomes(outcomes, Rules.model_validate(rules), "test")
