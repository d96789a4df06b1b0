"""Precision, recall and F1 for each class or field, and which classes are confused."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ownbench.comparing.evidence import Evidence
from ownbench.comparing.results import Breakdown, Cell, Group
from ownbench.comparing.whole_set import tally_of
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.outcomes import Counts, Groups, Outcomes
from ownbench.core.text import shorten
from ownbench.core.types import HIDDEN
from ownbench.stats.sample import Codes, Mask
from ownbench.stats.totals import FORMULAS, Tally, whole_set

MOST_GROUPS = 300
_MOST_IN_A_MATRIX = 16
NO_CLASS, UNKNOWN = -1, -2


class Classes(NamedTuple):
    """Each outcome's class and the one that its answer named, as places among `names`.

    Both are UNKNOWN for an outcome that was not measured or whose item is sealed.
    """

    names: list[str]
    expected: Codes
    given: Codes


class Matrix:
    """One candidate's confusion matrix, cut down to the classes of its commonest mistakes.

    `shown` are the codes of its rows. In the `columns`, NO_CLASS stands for any other class too.
    """

    def __init__(self, outcomes: Outcomes, classes: Classes, candidate: int) -> None:
        self._names = classes.names
        self._rows = np.flatnonzero(
            (outcomes.candidate == candidate) & (classes.expected != UNKNOWN)
        )
        self._expected, given = classes.expected[self._rows], classes.given[self._rows]
        pairs = Counter(zip(self._expected.tolist(), given.tolist(), strict=True))
        self._sizes = Counter(self._expected.tolist())
        mistaken = (own for pair, _ in pairs.most_common() if pair[0] != pair[1] for own in pair)
        every = [code for code in dict.fromkeys([*mistaken, *self._sizes]) if code != NO_CLASS]
        self.classes = len(every)
        self.shown = sorted(every[:_MOST_IN_A_MATRIX], key=classes.names.__getitem__)
        self._given = np.where(np.isin(given, self.shown), given, NO_CLASS)
        self.counts = Counter(zip(self._expected.tolist(), self._given.tolist(), strict=True))
        has_others = any(self.counts[own, NO_CLASS] for own in self.shown)
        self.columns = [*self.shown, NO_CLASS] if has_others else self.shown

    def name(self, code: int) -> str:
        if code == NO_CLASS:
            return say("other or none") if self.classes > len(self.shown) else say("none")
        return shorten(self._names[code], 60)

    def share(self, expected: int, given: int) -> float:
        return self.counts[expected, given] / max(self._sizes[expected], 1)

    def outcomes_in(self, expected: int, given: int) -> Codes:
        kept: Mask = (self._expected == expected) & (self._given == given)
        return self._rows[kept]


def breakdowns(outcomes: Outcomes) -> Iterator[Breakdown]:
    """Yield one for each scorer of classes or fields. After an early stop, no interval holds."""
    for name, measure in outcomes.measures.items():
        if measure.groups and not outcomes.raced and not _is_one_class(measure.groups):
            view = outcomes.by(name)
            groups = list(_groups(view, measure.groups.counts))
            yield Breakdown(name, measure.groups.kind, groups, _confusion(view, name))


def _is_one_class(groups: Groups) -> bool:
    return groups.kind == "class" and len(groups.counts.names) < 2


def _groups(outcomes: Outcomes, counts: Counts) -> Iterator[Group]:
    evidence, names = Evidence(outcomes), [each.name for each in outcomes.candidates]
    tallies = [tally_of(outcomes, counts, c) for c in range(len(names))]
    designs = [evidence.design_of(c) for c in range(len(names))]
    cells = outcomes.item[counts.row] * len(counts.names) + counts.group
    having = np.unique(cells[counts.amounts[:, 2] > 0]) % max(len(counts.names), 1)
    sizes = np.bincount(having, minlength=len(counts.names)).tolist()
    shown = [code for code, name in enumerate(counts.names) if sizes[code] and name != HIDDEN]
    for code in sorted(shown, key=lambda code: (-sizes[code], counts.names[code]))[:MOST_GROUPS]:
        own = [_of_group(tally, code) for tally in tallies]
        ratios = (
            dict(zip(names, map(_ratio, own, [ratio] * len(own), designs), strict=True))
            for ratio in ("precision", "recall", "f1")
        )
        yield Group(counts.names[code], sizes[code], *ratios)


def _of_group(tally: Tally, code: int) -> Tally:
    kept = tally.group == code
    return replace(tally, item=tally.item[kept], group=tally.group[kept], counts=tally.counts[kept])


def _ratio(tally: Tally, ratio: str, design: dict[str, Any]) -> Estimate:
    if ratio == "precision" and not tally.counts[:, 1].any():
        return Estimate.undefined("no answer gave it")
    return whole_set(replace(tally, formula=FORMULAS[ratio]), **design)


def classes_of(outcomes: Outcomes, scorer: str) -> Classes | None:
    """Return a scorer's classes, if every item has one and every answer names at most one."""
    measure, size = outcomes.measures[scorer], len(outcomes.item)
    if measure.groups is None or measure.groups.kind != "class" or _is_one_class(measure.groups):
        return None
    counts = measure.groups.counts
    is_open = np.array([item.input != HIDDEN for item in outcomes.items])
    named = np.array([name != HIDDEN for name in counts.names])
    found = []
    for column in (2, 1):
        has = counts.amounts[:, column] > 0
        if np.bincount(counts.row[has]).max(initial=0) > 1:
            return None
        codes = np.full(size, NO_CLASS)
        has &= named[counts.group]
        codes[counts.row[has]] = counts.group[has]
        found.append(codes)
    known = is_open[outcomes.item] & ~np.isnan(measure.score) & (found[0] != NO_CLASS)
    expected, given = (np.where(known, codes, UNKNOWN) for codes in found)
    return Classes(list(counts.names), expected, given)


def _confusion(outcomes: Outcomes, scorer: str) -> dict[str, list[Cell]]:
    if (classes := classes_of(outcomes, scorer)) is None:
        return {}
    found = {}
    for index, candidate in enumerate(outcomes.candidates):
        rows = (outcomes.candidate == index) & (classes.expected != UNKNOWN)
        pairs = Counter(
            zip(classes.expected[rows].tolist(), classes.given[rows].tolist(), strict=True)
        )
        cells = (
            Cell(classes.names[expected], None if given == NO_CLASS else classes.names[given], n)
            for (expected, given), n in pairs.items()
        )
        found[candidate.name] = sorted(cells, key=lambda c: (-c.n, c.expected, c.given or ""))
    return found
