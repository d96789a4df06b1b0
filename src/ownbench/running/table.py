"""Outcomes, built up row by row."""

import math
from array import array
from collections.abc import Sequence

import numpy as np

from ownbench.core.outcomes import STATUS_CODE, Answer, Outcomes
from ownbench.core.types import Candidate, Item, Judgment, Reply, Status
from ownbench.models.prices import cost_of


class Table:
    def __init__(self, items: Sequence[Item], candidates: Sequence[Candidate], raced: bool) -> None:
        self._items, self._candidates, self._raced = items, candidates, raced
        self._codes, self._figures = array("q"), array("d")

    def add(
        self, candidate: int, position: int, repeat: int, reply: Reply, judgment: Judgment | None
    ) -> None:
        status = judgment.status if judgment else Status.ERROR
        self._codes.extend((position, candidate, repeat, STATUS_CODE[status]))
        score = judgment.score if judgment else None
        cost = cost_of(reply, self._candidates[candidate].price) if judgment else None
        self._figures.extend([math.nan if x is None else x for x in (score, cost, reply.latency)])

    def outcomes(self, answers: Sequence[Answer] | None = None) -> Outcomes:
        item, candidate, repeat, status = np.array(self._codes, np.intp).reshape(-1, 4).T.copy()
        score, cost, latency = np.array(self._figures).reshape(-1, 3).T.copy()
        columns = (item, candidate, repeat, status, score, cost, latency)
        return Outcomes(self._items, self._candidates, *columns, answers, raced=self._raced)
