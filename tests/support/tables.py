"""Comparisons straight from arrays, with no file between."""

from dataclasses import replace

import numpy as np

from ownbench.comparing.compare import compare_outcomes
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.rules import Rules
from ownbench.core.types import Candidate, Item, Status
from ownbench.running.race import Race

COLUMNS = ("item", "candidate", "repeat", "status", "score", "cost", "latency")


def right(k, n):
    return np.arange(n) < k


def table(
    scores, *, cost=None, latency=None, facts=None, weights=None, clusters=None, factors=None
):
    """`scores` maps names to per-item scores; `cost` and `latency` map some of them to values.

    Scores may have a row for each repeat.
    """
    names = list(scores)
    matrix = np.array([np.atleast_2d(scores[name]) for name in names], dtype=float)
    k, repeats, n = matrix.shape

    def column(per_name):
        own = [np.broadcast_to((per_name or {}).get(c, np.nan), (repeats, n)) for c in names]
        return np.array(own, dtype=float).ravel()

    items = [
        Item(
            str(i),
            frequency=1.0 if weights is None else weights[i],
            cluster=None if clusters is None else str(clusters[i]),
            variance_factor=1.0 if factors is None else factors[i],
        )
        for i in range(n)
    ]
    return Outcomes(
        items=items,
        candidates=[Candidate(name, **(facts or {}).get(name, {})) for name in names],
        item=np.tile(np.arange(n), k * repeats),
        candidate=np.repeat(np.arange(k), repeats * n),
        repeat=np.tile(np.repeat(np.arange(repeats), n), k),
        status=np.where(
            np.isnan(matrix.ravel()), STATUS_CODE[Status.ERROR], STATUS_CODE[Status.SCORED]
        ),
        score=matrix.ravel(),
        cost=column(cost),
        latency=column(latency),
    )


def decide(scores, **options):
    rules = {name: options.pop(name) for name in Rules.model_fields if name in options}
    return compare_outcomes(table(scores, **options), Rules.model_validate(rules), "test")


def raced(scores, **options):
    """Replays the scores through the real order of rounds and the real referee."""
    given = {name: options.pop(name) for name in Rules.model_fields if name in options}
    whole, rules = table(scores, **options), Rules.model_validate(given)
    asked = np.zeros((len(whole.candidates), len(whole.items)), dtype=bool)
    race = Race(whole.items, len(whole.candidates), rules)
    for positions, candidates in race:
        asked[np.ix_(candidates, positions)] = True
        rows = asked[whole.candidate, whole.item]
        outcomes = replace(whole, raced=True, **{n: getattr(whole, n)[rows] for n in COLUMNS})
        race.look(outcomes)
    return compare_outcomes(outcomes, rules, "test")
