"""Figures beside the score: a scorer's own, and those that a benchmark's authors report."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Measure, Outcomes
from ownbench.core.text import shorten, words
from ownbench.core.types import Item
from ownbench.decision.evidence import Evidence
from ownbench.decision.pooled import PooledEvidence
from ownbench.decision.results import Figure
from ownbench.stats.bootstrap import from_totals
from ownbench.stats.sample import Floats

Rows = NDArray[np.intp]


def figures_of(outcomes: Outcomes, method: Mapping[str, Any]) -> Iterator[Figure]:
    # After an early stop, ordinary intervals do not hold.
    if outcomes.raced:
        return
    names = [candidate.name for candidate in outcomes.candidates]
    if pooled := outcomes.pooled:
        rates = map(PooledEvidence(outcomes).rate, range(len(names)))
        yield Figure(pooled.name, pooled.name.upper(), dict(zip(names, rates, strict=True)))
    for name, measure in outcomes.measures.items():
        yield Figure(name, measure.label, dict(zip(names, _means(outcomes, measure), strict=True)))
    for name in method.get("measures", ()):
        # A sample has only some of each question's answers.
        if name == "whole_question" and method.get("sampled_from"):
            continue
        label, work = _REPORTED[name]
        rows = [
            np.flatnonzero((outcomes.candidate == c) & ~np.isnan(outcomes.score))
            for c in range(len(names))
        ]
        none = Estimate.undefined("no item was measured")
        estimates = [work(outcomes, own) if len(own) else none for own in rows]
        yield Figure(name, label, dict(zip(names, estimates, strict=True)))


def _means(outcomes: Outcomes, measure: Measure) -> list[Estimate]:
    weights = measure.parts * [item.weight for item in outcomes.items]
    evidence = Evidence(replace(outcomes, score=measure.values))
    designs = (evidence.design_of(c) for c in range(evidence.size))
    return [
        stats.mean(evidence.scores(c), weights=weights, clusters=d["clusters"], census=d["census"])
        for c, d in enumerate(designs)
    ]


def _picks(outcomes: Outcomes, rows: Rows) -> Iterator[tuple[Item, str | None]]:
    """The choice that each answer named. None where it named none, or several."""
    assert outcomes.answers is not None
    for row in rows.tolist():
        item, said = outcomes.items[outcomes.item[row]], outcomes.answers[row].extracted or ""
        forms = (said, said.partition(": ")[2])
        named = (c for form in forms for c in item.choices if form in (c, shorten(c)))
        yield item, next(named, None)


def _units(outcomes: Outcomes, rows: Rows) -> Rows:
    clusters = outcomes.clusters()
    return outcomes.item[rows] if clusters is None else clusters[outcomes.item[rows]]


def _f1(outcomes: Outcomes, rows: Rows, only: str | None = None) -> Estimate:
    """The mean over the classes that occur, or the F1 of one."""
    pairs = [(item.references[0], pick) for item, pick in _picks(outcomes, rows)]
    classes = [only] if only else sorted({label for pair in pairs for label in pair if label})
    counts = [[(a == b == c, (a == c) + (b == c)) for c in classes] for a, b in pairs]

    def figure(totals: Floats) -> float:
        hits, named = totals.reshape(-1, 2).T
        return float(np.mean(2 * hits[named > 0] / named[named > 0])) if named.any() else 1.0

    table = np.array(counts, dtype=np.float64).reshape(len(pairs), -1)
    return from_totals(table, _units(outcomes, rows), figure, len(set(outcomes.item[rows])))


def _grouped_mean(groups: Mapping[Any, list[float]], units: Mapping[Any, int]) -> Estimate:
    values = [float(np.mean(own)) for own in groups.values()]
    return stats.mean(values, clusters=[units[key] for key in groups])


def _whole_question(outcomes: Outcomes, rows: Rows) -> Estimate:
    worst: dict[tuple[str, int], float] = {}
    units = {}
    for row, unit in zip(rows.tolist(), _units(outcomes, rows).tolist(), strict=True):
        item = outcomes.items[outcomes.item[row]]
        key = (question := item.fields.get("question", item.id), int(outcomes.repeat[row]))
        worst[key], units[question] = min(worst.get(key, 1.0), outcomes.score[row]), unit
    groups: dict[str, list[float]] = {}
    for (question, _), score in worst.items():
        groups.setdefault(question, []).append(score)
    return _grouped_mean(groups, units)


def _word_f1(outcomes: Outcomes, rows: Rows) -> Estimate:
    groups: dict[str, list[float]] = {}
    units = {}
    for (item, pick), unit in zip(_picks(outcomes, rows), _units(outcomes, rows), strict=True):
        overlap = max(_overlap(pick or "", reference) for reference in item.references)
        groups.setdefault(item.id, []).append(overlap)
        units[item.id] = int(unit)
    return _grouped_mean(groups, units)


def _overlap(first: str, second: str) -> float:
    a, b = (Counter(words(text, strip_articles=True)) for text in (first, second))
    return 2 * (a & b).total() / size if (size := a.total() + b.total()) else float(first == second)


_REPORTED: dict[str, tuple[str, Callable[[Outcomes, Rows], Estimate]]] = {
    "macro_f1": ("F1, mean over the classes", _f1),
    "yes_f1": ("F1 of the right answers", lambda outcomes, rows: _f1(outcomes, rows, "yes")),
    "whole_question": ("questions with every answer right", _whole_question),
    "word_f1": ("F1 of shared words", _word_f1),
}
