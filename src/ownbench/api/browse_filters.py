"""Which of a run's items a page of the results browser asks for."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ownbench.api.browse_sheet import Mask, Sheet, searchable
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.outcomes import STATUS_CODE, STATUSES
from ownbench.core.text import shorten
from ownbench.core.types import Status

_SLICE = "slice."
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_MOST_TERMS = 20
_EPSILON = 1e-9


class Query:
    """The parameters of an address."""

    def __init__(self, pairs: Sequence[Sequence[str]] = ()) -> None:
        self.pairs = [(key, value) for key, value in pairs if value]

    def every(self, key: str) -> list[str]:
        return [value for name, value in self.pairs if name == key]

    def text(self, key: str) -> str:
        return next(iter(self.every(key)), "")

    def number(self, key: str, default: int | None = None) -> int:
        if not (text := self.text(key)) and default is not None:
            return default
        if not re.fullmatch(r"[1-9][0-9]{0,11}", text):
            raise InputError(f"'{shorten(text)}' is no {key} number.", "Check the address.")
        return int(text)

    def choice(self, key: str, known: Sequence[str]) -> str:
        if text := self.text(key):
            _place(text, known, key)
        return text


def _place(name: str, known: Sequence[str], what: str) -> int:
    if name not in known:
        raise InputError(f"'{shorten(name)}' is no {what} here.", did_you_mean(name, known))
    return known.index(name)


class Selection:
    """`candidates` are those in view, the best first, and `positions` the items that pass."""

    def __init__(self, sheet: Sheet, query: Query, disputed: Collection[int]) -> None:
        self._sheet, self._query = sheet, query
        only = set(self._candidates("only"))
        self.candidates = [c for c in sheet.ranked if c in only or not only]
        self.terms = _terms(query.text("q"))
        scores = sheet.scores[self.candidates]
        best, worst = np.fmax.reduce(scores), np.fmin.reduce(scores)
        # A call that failed might have been the one right answer.
        unknown = self._with_status([Status.ERROR, Status.JUDGE_ERROR], self.candidates)
        groups = {
            "all": np.ones(len(sheet.items), bool),
            "disagree": best - worst > _EPSILON,
            "failed": (best <= sheet.outcomes.scale[0] + _EPSILON) & ~unknown,
            "disputed": np.isin(np.arange(len(sheet.items)), list(disputed)),
        }
        kept = np.logical_and.reduce(list(self._filters()))
        self.counts = {name: int(np.sum(kept & group)) for name, group in groups.items()}
        positions = np.flatnonzero(kept & groups[query.choice("show", list(groups)) or "all"])
        if order := query.choice("sort", ["lowest", "split"]):
            positions = positions[np.argsort(_key(scores[:, positions], order), kind="stable")]
        self.positions: NDArray[np.intp] = positions

    def _candidates(self, key: str) -> list[int]:
        return [_place(name, self._sheet.names, "candidate") for name in self._query.every(key)]

    def _filters(self) -> Iterator[Mask]:
        """An outcome that was not measured is neither right nor wrong."""
        sheet, query = self._sheet, self._query
        full = sheet.outcomes.scale[1] - _EPSILON
        yield sheet.holding(self.terms)
        yield from (sheet.scores[candidate] >= full for candidate in self._candidates("right"))
        yield from (sheet.scores[candidate] < full for candidate in self._candidates("wrong"))
        if status := query.choice("status", STATUSES):
            yield self._with_status([Status(status)], self._candidates("of") or self.candidates)
        for key, value in (pair for pair in query.pairs if pair[0].startswith(_SLICE)):
            _place(by := key.removeprefix(_SLICE), list(sheet.slices), "slice")
            yield sheet.in_slice(by, value)

    def _with_status(self, statuses: Sequence[Status], candidates: Sequence[int]) -> Mask:
        outcomes, found = self._sheet.outcomes, np.zeros(len(self._sheet.items), bool)
        rows = np.isin(outcomes.status, [STATUS_CODE[status] for status in statuses])
        found[outcomes.item[rows & np.isin(outcomes.candidate, candidates)]] = True
        return found


def _terms(search: str) -> tuple[str, ...]:
    found = (phrase.strip() or word for phrase, word in _TERM.findall(searchable(search)))
    if len(terms := tuple(dict.fromkeys(filter(None, found)))) > _MOST_TERMS:
        raise InputError(f"a search takes {_MOST_TERMS} words.", "Put a longer text in quotes.")
    return terms


def _key(scores: NDArray[np.float64], order: str) -> NDArray[np.float64]:
    """The mean, or minus the variance, over the candidates. Unmeasured items sort last."""
    known = np.ma.masked_invalid(scores)
    key = known.mean(axis=0) if order == "lowest" else -known.var(axis=0)
    return np.asarray(np.ma.filled(key, np.inf), np.float64).round(9)
