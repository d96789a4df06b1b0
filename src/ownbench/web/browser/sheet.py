"""One run's outcomes, arranged to be filtered and searched, with sealed text taken out."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ownbench.comparing.groups import UNKNOWN, Classes, Matrix, classes_of
from ownbench.comparing.overlap import differing_and_failed
from ownbench.comparing.results import Comparison
from ownbench.core.errors import InputError, OwnbenchError, did_you_mean
from ownbench.core.language import say
from ownbench.core.outcomes import STATUSES, Answer
from ownbench.core.text import fold, shorten
from ownbench.core.types import HIDDEN, Item, Status
from ownbench.project.sealing.redaction import is_hidden
from ownbench.project.store.runs import StoredRun
from ownbench.tables.items import ItemFile, ItemOptions, read_items
from ownbench.tables.records import ReadOptions

Mask = NDArray[np.bool_]
Scores = TypeVar("Scores", float, NDArray[np.float64])

_SLICE = "slice."
_UNREAD = "unread"
SHOWN_STATUSES = [*map(str, STATUSES), _UNREAD]
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_EPSILON = 1e-9


def searchable(text: str) -> str:
    folded = fold(text)
    return folded if folded.isascii() else folded.replace("ة", "ه")


class Sheet:
    """A run's items and outcomes, indexed by position.

    `stored` reads the items as they were run. `ids` and `keys` are theirs, and never shown.
    `outcomes` and `scores` are by one metric, and the highest of the `scores` is always the best.
    """

    def __init__(self, result: Comparison, stored: Callable[[], Sequence[Item]]) -> None:
        self.result, outcomes = result, result.outcomes
        self._go_by(outcomes.metric)
        self._by_metric = {result.metric: self}
        self.sealed: Mask = np.array(list(map(is_hidden, outcomes.items)))
        whole = stored() if self.sealed.any() else outcomes.items
        self.ids, self.keys = [item.id for item in whole], [item.references for item in whole]
        self.items = [item if is_hidden(item) else _opened(item) for item in outcomes.items]
        self._texts: list[str] = []
        self.names = [candidate.name for candidate in outcomes.candidates]
        self.ranked = [self.names.index(row.candidate) for row in result.scores]
        self._order = np.lexsort((outcomes.repeat, outcomes.candidate, outcomes.item))
        self._starts = np.searchsorted(outcomes.item[self._order], np.arange(len(self.items) + 1))
        self._found: tuple[tuple[str, ...], Mask] = (), np.ones(len(self.items), bool)

    def _go_by(self, metric: str) -> None:
        result = self.result
        self.outcomes = outcomes = result.outcomes.by(metric)
        figure = next((each for each in result.measures if each.name == metric), None)
        graded = figure if figure and metric != result.metric else result
        self.judge = graded.judge.raw_label if graded.judge and graded.grader.model else None
        self._falls = bool(figure and figure.falling and not outcomes.pooled)
        self.scores = self.turned(outcomes.per_item(outcomes.score))
        self.statuses = self._statuses()

    def _statuses(self) -> NDArray[np.str_]:
        """Name each outcome's status. In a review, an answer with no grade is unread."""
        outcomes, result = self.outcomes, self.result
        names = np.array(SHOWN_STATUSES)[outcomes.status]
        if result.review and outcomes.metric == result.metric:
            names[names == Status.MISSING.value] = _UNREAD
        return names

    def turned(self, scores: Scores) -> Scores:
        """Turn scores over if less is better, or turn them back."""
        return sum(self.outcomes.scale) - scores if self._falls else scores

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics by which one answer is right or wrong, the deciding one first."""
        result, measures = self.result, self.result.outcomes.measures
        listed = (each.name for each in result.measures if each.name in measures)
        own = (name for name in listed if not measures[name].open_ended)
        # A metric of the whole set says no more of one item than its scorer does.
        graded = (name for name in own if measures[name].main or not measures[name].counts)
        return list(dict.fromkeys([result.metric, *graded]))

    def by(self, metric: str) -> "Sheet":
        """Return the same sheet by another of its metrics. They share the index for searches."""
        if metric not in self._by_metric:
            _place(metric, self.metrics, "metric")
            self._by_metric[metric] = copy(self)
            self._by_metric[metric]._go_by(metric)
        return self._by_metric[metric]

    @cached_property
    def _classes(self) -> Classes | None:
        outcomes = self.result.outcomes
        found = (classes_of(outcomes, name) for name in outcomes.measures if not outcomes.raced)
        return next((own for own in found if own and (own.expected != UNKNOWN).any()), None)

    def matrix(self, query: "Query") -> tuple[str, Matrix] | None:
        """Return the confusion matrix of the candidate in a query, or else of the choice."""
        if self._classes is None:
            return None
        name = query.choice("confused", self.names) or self.result.decision.choice
        name = name or self.names[self.ranked[0]]
        return name, Matrix(self.outcomes, self._classes, self.names.index(name))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {id_: position for position, id_ in enumerate(self.ids)}

    def rows(self, position: int) -> list[int]:
        """An item's outcomes, by candidate and then by repeat."""
        rows: list[int] = self._order[self._starts[position] : self._starts[position + 1]].tolist()
        return rows

    def answer(self, row: int) -> Answer | None:
        """Return a row's answer, or None if it is to a sealed item or quotes one."""
        answers = self.outcomes.answers or self.result.outcomes.answers
        assert answers is not None
        answer = answers[row]
        return None if answer.output == HIDDEN or self.sealed[self.outcomes.item[row]] else answer

    @cached_property
    def slices(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for (by, value), n in Counter(
            p for item in self.items for p in item.slices.items()
        ).items():
            found.setdefault(by, Counter())[value] = n
        return found

    def in_slice(self, by: str, value: str) -> Mask:
        return np.array([item.slices.get(by) == value for item in self.items])

    def holding(self, terms: tuple[str, ...]) -> Mask:
        """The items in whose id, request, references or answers every term stands."""
        if not terms:
            return np.ones(len(self.items), bool)
        if terms != self._found[0]:
            self.index(len(self.items))
            texts, kept = self._texts, list(range(len(self.items)))
            for term in terms:
                kept = [position for position in kept if term in texts[position]]
            self._found = terms, np.isin(np.arange(len(self.items)), kept)
        return self._found[1]

    def index(self, most: int) -> bool:
        """Make some more items searchable. False if none were left."""
        todo = range(len(self._texts), len(self.items))[:most]
        # Folding leaves no line break, so a phrase cannot run from one text into the next.
        self._texts += ["\n".join(map(searchable, set(self._parts(p)))) for p in todo]
        return bool(todo)

    def _parts(self, position: int) -> Iterator[str]:
        item = self.items[position]
        yield item.id
        if item.half != "sealed":
            yield from (turn.content for turn in item.messages if turn.role != "system")
            yield from (*item.follow_ups, *item.choices, *item.references)
            for answer in filter(None, map(self.answer, self.rows(position))):
                yield answer.output
                yield from (turn.text for turn in answer.trajectory or () if turn.role != "system")


def _opened(item: Item) -> Item:
    """Mark a visible item as open: it may have been released since the run."""
    return item if item.half == "open" else replace(item, half="open")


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
            raise InputError(
                say("'{text}' is no {key} number.", text=shorten(text), key=key),
                say("Check the address."),
            )
        return int(text)

    def choice(self, key: str, known: Sequence[str]) -> str:
        if text := self.text(key):
            _place(text, known, key)
        return text


def _place(name: str, known: Sequence[str], what: str) -> int:
    if name not in known:
        raise InputError(
            say("'{name}' is no {what} here.", name=shorten(name), what=what),
            did_you_mean(name, known),
        )
    return known.index(name)


class Selection:
    """What a query shows: `candidates`, the best first, and the `positions` of items that pass."""

    def __init__(self, sheet: Sheet, query: Query, disputed: Collection[int]) -> None:
        self._sheet, self._query = sheet, query
        only = set(self._candidates("only"))
        self.candidates = [c for c in sheet.ranked if c in only or not only]
        self.terms = _terms(query.text("q"))
        scores = sheet.scores[self.candidates]
        differing, failed = differing_and_failed(sheet.outcomes, sheet.scores, self.candidates)
        groups = {
            "all": np.ones(len(sheet.items), bool),
            "disagree": differing,
            "failed": failed,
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
        """Yield a mask for each filter. An unmeasured outcome is neither right nor wrong."""
        sheet, query = self._sheet, self._query
        full = sheet.outcomes.scale[1] - _EPSILON
        yield sheet.holding(self.terms)
        yield from (sheet.scores[candidate] >= full for candidate in self._candidates("right"))
        yield from (sheet.scores[candidate] < full for candidate in self._candidates("wrong"))
        if status := query.choice("status", SHOWN_STATUSES):
            yield self._with_status(status, self._candidates("of") or self.candidates)
        if query.text("cell") and (found := sheet.matrix(query)):
            matrix = found[1]
            cells = {f"{own}_{said}": (own, said) for own, said in matrix.counts}
            rows = matrix.outcomes_in(*cells[query.choice("cell", list(cells))])
            yield np.isin(np.arange(len(sheet.items)), sheet.outcomes.item[rows])
        for key, value in (pair for pair in query.pairs if pair[0].startswith(_SLICE)):
            _place(by := key.removeprefix(_SLICE), list(sheet.slices), "slice")
            yield sheet.in_slice(by, value)

    def _with_status(self, status: str, candidates: Sequence[int]) -> Mask:
        outcomes, found = self._sheet.outcomes, np.zeros(len(self._sheet.items), bool)
        rows = self._sheet.statuses == status
        found[outcomes.item[rows & np.isin(outcomes.candidate, candidates)]] = True
        return found


def _terms(search: str) -> tuple[str, ...]:
    found = (phrase.strip() or word for phrase, word in _TERM.findall(searchable(search)))
    return tuple(dict.fromkeys(filter(None, found)))


def _key(scores: NDArray[np.float64], order: str) -> NDArray[np.float64]:
    """The mean, or minus the variance, over the candidates. Unmeasured items sort last."""
    known = np.ma.masked_invalid(scores)
    key = known.mean(axis=0) if order == "lowest" else -known.var(axis=0)
    return np.asarray(np.ma.filled(key, np.inf), np.float64).round(9)


class Rows:
    """Finds items in a run's data file, which is read on first need and again after a change."""

    def __init__(self, root: Path, run: StoredRun) -> None:
        recipe = run.record.recipe or {"unsaved": True, "benchmark": {}}
        self._entry = recipe["benchmark"]
        own_file = "data" in self._entry and not (recipe["unsaved"] or run.record.data)
        self._path = root / self._entry["data"] if own_file else None
        self._stamp: object = None
        self._file: ItemFile | None = None

    def place(self, item: Item) -> str | None:
        """Name the item's row, as 'tickets.xlsx, row 17', if the file still has it beyond doubt."""
        if not (file := self._read()):
            return None
        same = [each for each in file.items if each.messages == item.messages]
        # An id that was made from the request may rest on other columns too.
        found = [each for each in same if item.id in (each.id, each.id.rpartition("@")[0])]
        found = found or [each for each in same if each.fields == item.fields]
        places = "; ".join(file.places[each.id] for each in found[:5])
        return places.replace(str(self._path), self._entry["data"]) or None

    def _read(self) -> ItemFile | None:
        if not (self._path and self._path.is_file()):
            return None
        if (stamp := self._path.stat().st_mtime_ns) != self._stamp:
            columns = self._entry.get("columns", {})
            options = ItemOptions(columns, needs_reference=False, keep_faults=True)
            self._stamp = stamp
            try:
                read = ReadOptions(**self._entry.get("read", {}))
                self._file = read_items(self._path, options, read)
            except OwnbenchError:
                self._file = None
        return self._file
