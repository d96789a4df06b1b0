"""A scorer's judgments of a run as Measures: its score, and all else that they hold."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.comparing.metrics import (
    STEPS,
    is_about_classes,
    of_groups,
    with_losses,
    with_measures,
)
from ownbench.core.language import say
from ownbench.core.outcomes import STATUS_CODE, Answer, Counts, Groups, Measure, Outcomes, Pooled
from ownbench.core.text import count, normalise
from ownbench.core.types import (
    COUNTS,
    GUESSED,
    JUDGED,
    MISSED,
    NOT_APPLICABLE,
    STRAY,
    Benchmark,
    Candidate,
    Item,
    Judgment,
    Status,
)
from ownbench.scoring.base import BuiltIn
from ownbench.scoring.classes import CLASSIFIERS, classifier
from ownbench.scoring.custom import FIRST_VALUE
from ownbench.scoring.error_rates import ErrorRate
from ownbench.scoring.extraction.scorer import ONE_OF_A_LIST, TWO_READINGS, Json
from ownbench.scoring.judges.kinds import JUDGES
from ownbench.scoring.registry import BUILT_IN, built_in
from ownbench.scoring.retrieval import Retrieval
from ownbench.stats.sample import Codes, Floats

# A word keeps to a label if this share of its uses are on that label's items.
_KEEPS_TO = 0.8
_MOST_VALUES, _MOST_CLASSES = 50, 2000
_SCORED, _MISSING = STATUS_CODE[Status.SCORED], STATUS_CODE[Status.MISSING]
_FAILED = Judgment(status=Status.ERROR)


class Graded:
    """One scorer's judgment of each outcome, whose item is at `positions`. A failed call has none.

    `identity` is the scorer's, as it is stored.
    """

    def __init__(
        self,
        name: str,
        identity: Mapping[str, Any],
        items: Sequence[Item],
        positions: Codes,
        judgments: Sequence[Judgment | None],
        answers: Sequence[Answer],
    ) -> None:
        self._name, self._identity, self._items, self._answers = name, identity, items, answers
        self._positions, self._judgments = positions, [each or _FAILED for each in judgments]
        self._kind = None if "tool" in identity else BUILT_IN.get(identity["name"])
        self._status = np.array([STATUS_CODE[each.status] for each in self._judgments], np.intp)
        self._measured = np.isin(self._status, [STATUS_CODE[s] for s in Status if s.measured])
        self._keys = dict.fromkeys(key for each in self._judgments for key in each.values)

    def measures(self, wanted: Collection[str], *, inferred: bool) -> dict[str, Measure]:
        """Return the scorer's own score under '', and then its further values by their keys.

        Metrics of classes are there for a scorer of labels, and for another if they are `wanted`.
        """
        # The guesses of a scorer that the user named are a part of their definition of right.
        guessed = self._guessed() if inferred else None
        main = replace(self._main(), guessed=guessed, groups=self._groups(wanted))
        found, like = {"": main}, replace(main, main=False, groups=None, missed=None, warnings=())
        if main.pooled:
            found[main.pooled.name] = replace(like, label=main.pooled.name.upper(), falling=True)
        found |= self._values(replace(like, pooled=None, counts=None))
        return found | of_groups(main, listed=self._lists_groups)

    def _warnings(self) -> Iterator[str]:
        if self._kind is Json and (lone := int(self._marked(ONE_OF_A_LIST).sum())):
            yield (
                say(
                    "In {answers} a field has one of the values that its reference lists, which "
                    "counts as wrong. If the lists are of accepted values, pass --scorer-option "
                    "'any_of=*', or name their fields.",
                    answers=count(lone, "answer"),
                )
            )

        if self._kind is Json and (either := int(self._marked(TWO_READINGS).sum())):
            yield (
                say(
                    "In {answers} a value counts as right by one of two readings, or under a key "
                    "that is spelt otherwise. To settle a date or an amount, pass --scorer-option "
                    "dates=dmy or decimal=. and their like.",
                    answers=count(either, "answer"),
                )
            )

    def _main(self) -> Measure:
        first = next(
            (j.values[FIRST_VALUE] for j in self._judgments if FIRST_VALUE in j.values), ""
        )
        return Measure(
            f"{self._name} (its first value, {first})" if first else self._name,
            self._name,
            self._column("score"),
            self._status,
            self._answers,
            parts=self._applying(),
            pooled=self._pooled(),
            counts=self._counts(),
            win_rates=self._identity["name"] == "pairwise",
            main=True,
            missed=self._missed(),
            warnings=list(self._warnings()),
        )

    def _column(self, key: str) -> Floats:
        """Return a value of each judgment. A candidate's own failure has 0."""
        values = [each.values.get(key) for each in self._judgments]
        column = np.array([v if isinstance(v, int | float) else math.nan for v in values], float)
        return np.where(self._status == _SCORED, column, np.where(self._measured, 0.0, math.nan))

    def _marked(self, key: str) -> NDArray[np.bool_]:
        if key not in self._keys:
            return np.zeros(len(self._judgments), bool)
        return np.array([bool(each.values.get(key)) for each in self._judgments])

    def _items_with(self, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(self._positions[rows], minlength=len(self._items)) > 0

    def _applying(self) -> Floats | None:
        """Return 0 for each item that the scorer has no score for, whoever answers it."""
        skipped = self._items_with(self._marked(NOT_APPLICABLE))
        skipped &= ~self._items_with(self._status == _SCORED)
        return (~skipped).astype(float) if skipped.any() else None

    def _missed(self) -> Floats | None:
        if not (self._kind and issubclass(self._kind, Retrieval)):
            return None
        return np.where(self._status == _SCORED, self._column(MISSED), math.nan)

    def _pooled(self) -> Pooled | None:
        if not (self._kind and issubclass(rate := self._kind, ErrorRate)):
            return None
        sizes = list(map(rate.size, self._items))
        errors = [
            rate.errors(judgment, sizes[position]) if judgment.status.measured else math.nan
            for position, judgment in zip(self._positions.tolist(), self._judgments, strict=True)
        ]
        return Pooled(rate.name, np.array(errors), np.array(sizes))

    def _guessed(self) -> NDArray[np.bool_] | None:
        """Mark the grades that rest on a guess.

        A stray word that keeps to the items of one label, as 'USA' to 'United States', may be
        another name for it, so to call it wrong is a guess too.
        """
        if self._kind is None:
            return None
        guessed, strays = self._marked(GUESSED), defaultdict(list)
        for row in np.flatnonzero(self._marked(STRAY)).tolist():
            strays[normalise(self._judgments[row].extracted or "")].append(row)
        if strays and len({item.references for item in self._items}) > 1:
            for rows in strays.values():
                uses = Counter(self._items[self._positions[row]].references for row in rows)
                if max(uses.values()) >= max(2, _KEEPS_TO * len(rows)):
                    guessed[rows] = True
        return guessed if guessed.any() else None

    def _values(self, like: Measure) -> Iterator[tuple[str, Measure]]:
        """Yield the values that a built-in scorer declares, or all the numbers of any other."""
        if kind := self._kind:
            for key, label in self._scorer.further().items():
                parts = np.array([kind.parts(key, item) for item in self._items])
                own = None if (parts == 1).all() else parts
                yield key, replace(like, label=label, score=self._column(key), parts=own)
        elif self._identity["name"] not in JUDGES:
            keys = [key for key in self._keys if key not in ("score", NOT_APPLICABLE)]
            found = ((key, self._open_value(key, like)) for key in keys[:_MOST_VALUES])
            yield from ((key, measure) for key, measure in found if measure)

    def _open_value(self, key: str, like: Measure) -> Measure | None:
        """Make a measure of a value that may be on any scale, and may be left out."""
        column, scored = self._column(key), self._status == _SCORED
        for row in np.flatnonzero(self._marked(NOT_APPLICABLE)).tolist():
            # The scorer had no score here, but may have had this value.
            value, scored[row] = self._judgments[row].values.get(key), True
            column[row] = value if isinstance(value, int | float) else math.nan
        has = scored & ~np.isnan(column)
        if not has.any():
            return None
        low, high = float(column[has].min()), float(column[has].max())
        open_ended = low < 0 or high > 1
        # A length of 0 for an answer that failed would be made up.
        column = np.where(has | (not open_ended), column, math.nan)
        status = np.where(np.isnan(column) & (self._measured | scored), _MISSING, self._status)
        skipped = self._items_with(scored) & ~self._items_with(has)
        return replace(
            like,
            label=key,
            score=column,
            status=np.where(has, _SCORED, status),
            scale=(min(low, 0.0), max(high, 2.0)) if open_ended else (0.0, 1.0),
            parts=(~skipped).astype(float) if skipped.any() else None,
            open_ended=open_ended,
            own="tool" not in self._identity,
            counted=all(type(each.values.get(key, 0)) is int for each in self._judgments),
            judged_by=(f"{key} (uncalibrated)",) if key in self._judged else (),
        )

    @cached_property
    def _judged(self) -> set[str]:
        """The values that a model gave, in another tool's log."""
        if "tool" not in self._identity or JUDGED not in self._keys:
            return set()
        return {name for each in self._judgments for name in each.values.get(JUDGED, ())}

    @cached_property
    def _scorer(self) -> BuiltIn:
        return built_in(self._identity)

    def _stored_counts(self) -> Iterator[Any]:
        """Yield each outcome's counts. One that has none counts as a blank answer."""
        blank = lru_cache(None)(lambda position: self._scorer.blank_counts(self._items[position]))
        for position, judgment in zip(self._positions.tolist(), self._judgments, strict=True):
            yield judgment.values[COUNTS] if COUNTS in judgment.values else blank(position)

    @property
    def _keeps_counts(self) -> bool:
        """Whether this version of the scorer did. Version 0.1 graded each answer alone."""
        return self._kind is not None and self._identity.get("version") == self._kind.version

    def _counts(self) -> Counts | None:
        if not (self._kind and self._kind.formula and self._keeps_counts):
            return None
        rows = np.arange(len(self._judgments))
        amounts = np.array(list(self._stored_counts()), float)
        return Counts(self._kind.formula, rows, np.zeros_like(rows), amounts)

    @property
    def _lists_groups(self) -> bool:
        """Whether the scorer is plainly one of classes or of fields."""
        return self._kind is Json or (bool(self._identity.get("labels")) and self._keeps_counts)

    def _groups(self, wanted: Collection[str]) -> Groups | None:
        if self._kind is Json and self._keeps_counts and self._identity.get("known_fields"):
            return Groups("field", _by_group(self._stored_counts()))
        asked = self._lists_groups or any(map(is_about_classes, wanted))
        if not (asked and self._kind and self._kind.name in CLASSIFIERS):
            return None
        references = {item.references for item in self._items}
        if () in references or len(references) > _MOST_CLASSES:
            return None
        classes = classifier(self._scorer, self._items)

        @lru_cache(None)
        def amounts(wanted: frozenset[str], given: frozenset[str]) -> Mapping[str, Sequence[int]]:
            return {
                c: (c in wanted & given, c in given, c in wanted) for c in sorted(wanted | given)
            }

        pairs = zip(self._positions.tolist(), self._judgments, strict=True)
        return Groups("class", _by_group(amounts(*classes(self._items[p], j)) for p, j in pairs))


def with_steps(outcomes: Outcomes) -> Outcomes:
    """Add the measure of how many steps agents took, if any answer has more than its own call."""
    paths = [answer.trajectory for answer in outcomes.answers or ()]
    if STEPS in outcomes.measures or not any(own and len(own) > 1 for own in paths):
        return outcomes
    steps = np.array(
        [sum(t.role == "assistant" for t in own) if own else math.nan for own in paths]
    )
    status = np.where(np.isnan(steps), _MISSING, _SCORED)
    scale = (0.0, max(float(np.nanmax(steps)), 2.0))
    own = Measure(say("Steps"), STEPS, steps, status, scale=scale, falling=True, open_ended=True)
    return replace(outcomes, measures={**outcomes.measures, STEPS: own})


def unanswered(
    benchmark: Benchmark, scorers: Mapping[str, Mapping[str, Any]], wanted: Collection[str]
) -> Outcomes:
    """Return a candidate's outcomes before any call, to show which metrics a run will have."""
    items, rows = benchmark.items, np.arange(len(benchmark.items))
    zeros, unknown = np.zeros_like(rows), np.full(len(rows), math.nan)
    blank = Outcomes(items, [Candidate("")], rows, zeros, zeros, zeros, unknown, unknown, unknown)
    graded = (Graded(*each, items, rows, [None] * len(rows), []) for each in scorers.items())
    return with_losses(
        with_measures(blank, [own.measures(wanted, inferred=False) for own in graded])
    )


def _by_group(outcomes: Iterator[Mapping[str, Sequence[int]]]) -> Counts:
    """Lay out each outcome's hits, given values and wanted values, by the name of their group."""
    codes: dict[str, int] = {}
    entries = [
        (row, codes.setdefault(name, len(codes)), *own)
        for row, groups in enumerate(outcomes)
        for name, own in groups.items()
    ]
    table = np.array(entries, np.intp).reshape(-1, 5)
    return Counts("f1", table[:, 0], table[:, 1], table[:, 2:].astype(float), list(codes))
