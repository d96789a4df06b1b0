"""Each candidate's score, cost, latency, steadiness and other figures, overall and by slice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.comparing.evidence import Evidence, Standing
from ownbench.comparing.metrics import STEPS
from ownbench.comparing.results import Expense, Figure, Pair, Reliability, Score, Slice
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.outcomes import STATUSES, Outcomes
from ownbench.core.text import shorten, words
from ownbench.core.types import Item
from ownbench.stats.sample import ROUNDING, THIN, Floats

_USUAL_K = (1, 2, 3, 4, 5, 10, 20, 50, 100)

# A figure from fewer of the answers than this may leave out just the dear or the slow ones.
_KNOWN_SHARE = 0.9

Rows = NDArray[np.intp]


def _reliability(outcomes: Outcomes, evidence: Evidence, index: int) -> Reliability | None:
    """Measure how repeats agree. A try passes with full marks; items with too few are left out."""
    own = outcomes.candidate == index
    size = len(outcomes.items)
    asked = np.bincount(outcomes.item[own], minlength=size)
    # The further repeats of a census say nothing of the other items.
    if (repeats := min(int(asked.max()), outcomes.repeats)) < 2:
        return None
    if _is_one_recording(outcomes, index):
        return None
    rows = own & ~np.isnan(outcomes.score)
    items, scores = outcomes.item[rows], outcomes.score[rows]
    tries = np.bincount(items, minlength=size)
    passed = np.bincount(items, scores >= outcomes.scale[1] - ROUNDING, size)
    strays = np.abs(scores - evidence.scores(index)[items]) > 1e-9
    flaky = np.where(tries > 1, np.bincount(items, strays, size) > 0, np.nan)

    def mean(values: Floats) -> stats.Estimate:
        return evidence.estimate(index, values, (0.0, 1.0))

    ks = [*(k for k in _USUAL_K if k < repeats), repeats]
    return Reliability(
        repeats=repeats,
        flakiness=mean(flaky),
        pass_at_k={str(k): mean(stats.pass_at_k(passed, tries, k)) for k in ks},
        pass_all_k={str(k): mean(stats.pass_all_k(passed, tries, k)) for k in ks},
    )


def _is_one_recording(outcomes: Outcomes, index: int) -> bool:
    """Whether a file gives one output for all of an item's repeats, which measures nothing."""
    if outcomes.answers is None or not str(outcomes.candidates[index].model).startswith("file:"):
        return False
    rows = np.flatnonzero(outcomes.candidate == index).tolist()
    seen = {(outcomes.item[row], outcomes.answers[row], outcomes.score[row] > 0) for row in rows}
    return len(seen) == len({item for item, _, _ in seen})


def scores_of(outcomes: Outcomes, evidence: Evidence, standing: Standing) -> list[Score]:
    ranks = stats.rank_ranges(evidence.size, standing.wins)
    result = []
    for index, candidate in enumerate(outcomes.candidates):
        statuses = outcomes.status[(outcomes.candidate == index) & outcomes.applies]
        counts = np.bincount(statuses, minlength=len(STATUSES)).tolist()
        score, luck = evidence.shown_score(index), outcomes.luck.get(candidate.name)
        result.append(
            Score(
                candidate=candidate.name,
                score=score,
                rank=ranks[index],
                statuses={s.value: n for s, n in zip(STATUSES, counts, strict=True) if n},
                worst_case=evidence.mean(index, {index: "worst"}),
                best_case=evidence.mean(index, {index: "best"}),
                reliability=_reliability(outcomes, evidence.uncorrected, index),
                expected=score.value - luck.amount if luck and score.value is not None else None,
                cost_per_solved=_cost_per_solved(outcomes, evidence.uncorrected, index),
                **expense_of(outcomes, evidence, index)._asdict(),
            )
        )
    return result


def _cost_per_solved(outcomes: Outcomes, evidence: Evidence, index: int) -> Estimate | None:
    """Estimate the ratio, with an interval that holds those of both the cost and the share."""
    if STEPS not in outcomes.measures:
        return None
    cost = expense_of(outcomes, evidence, index).cost_per_1000
    solved = np.where(
        np.isnan(outcomes.score), np.nan, outcomes.score >= outcomes.scale[1] - ROUNDING
    )
    share = evidence.estimate(index, outcomes.per_item(solved)[index], (0.0, 1.0))
    if cost.value is None or not share.value:
        return Estimate.undefined(cost.reason or "no task was solved")
    low = None if cost.low is None else cost.low / 1000 / (share.high or 1.0)
    high = cost.high / 1000 / share.low if cost.high is not None and share.low else None
    why = "too few tasks were solved to bound it" if None in (low, high) else None
    return Estimate(cost.value / 1000 / share.value, low, high, share.n, "ratio of intervals", why)


def expense_of(outcomes: Outcomes, evidence: Evidence, index: int, dearest: float = 0.0) -> Expense:
    """Estimate cost and latency. `dearest` is a cost per 1,000 that unasked requests may reach."""
    rows = np.flatnonzero(outcomes.candidate == index)
    no_cost = _why_unknown(outcomes, rows, outcomes.cost, "cost")
    no_latency = _why_unknown(outcomes, rows, outcomes.latency, "latency")
    times, items = outcomes.latency[rows], outcomes.item[rows]
    return Expense(
        no_cost or _cost(outcomes, evidence, index, dearest),
        no_latency or evidence.quantile(index, times, items, 0.5),
        no_latency or evidence.quantile(index, times, items, 0.95),
    )


def _why_unknown(
    outcomes: Outcomes, rows: NDArray[np.intp], column: NDArray[np.float64], what: str
) -> Estimate | None:
    known = int((~np.isnan(column[rows])).sum())
    measured = int((~np.isnan(outcomes.score[rows])).sum())
    if not known:
        return Estimate.undefined(f"no {what} is known")
    if known < _KNOWN_SHARE * measured:
        return Estimate.undefined(f"the {what} is known for only {known} of {measured}", known)
    return None


def _cost(outcomes: Outcomes, evidence: Evidence, index: int, dearest: float) -> Estimate:
    own = np.where(outcomes.candidate == index, outcomes.cost, np.nan)
    per_item = outcomes.per_item(own)[index] * 1000
    least, most = float(np.nanmin(per_item)), float(np.nanmax(per_item))
    price = outcomes.candidates[index].price
    flat = price is not None and not (price.input or price.output)
    if not (flat or evidence.finished(index)) and (top := max(2 * most, dearest)):
        return evidence.cost(index, (0.0, top))
    if most - least <= 1e-9 * most:
        return evidence.cost(index, None)
    # Costs are skewed, so Student's interval is too short above. Allow for unseen requests that
    # lie as far again beyond the dearest one.
    return evidence.cost(index, (least / 2, 2 * most - least))


def pairs_of(outcomes: Outcomes, evidence: Evidence, standing: Standing) -> list[Pair]:
    names = [candidate.name for candidate in outcomes.candidates]
    return [
        Pair(
            names[a],
            names[b],
            evidence.shown_difference(a, b),
            standing.p.get((a, b)),
            standing.p_adjusted.get((a, b)),
            next((names[w] for w, loser in ((a, b), (b, a)) if (w, loser) in standing.wins), None),
        )
        for a in range(evidence.size)
        for b in range(a + 1, evidence.size)
    ]


def slice_members(outcomes: Outcomes) -> dict[str, dict[str, list[int]]]:
    """Return the items' positions by column and value, for the columns with several values."""
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, item in enumerate(outcomes.items):
        for by, value in item.slices.items():
            members[by][value].append(position)
    return {by: groups for by, groups in members.items() if len(groups) > 1}


def slices_of(outcomes: Outcomes, evidence: Evidence) -> list[Slice]:
    return [
        _slice(by, value, np.array(positions), outcomes, evidence)
        for by, groups in slice_members(outcomes).items()
        for value, positions in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    ]


def _slice(
    by: str, value: str, positions: NDArray[np.intp], outcomes: Outcomes, evidence: Evidence
) -> Slice:
    scores = {
        candidate.name: evidence.score_on(index, positions)
        for index, candidate in enumerate(outcomes.candidates)
    }
    if outcomes.raced:
        positions = np.intersect1d(positions, outcomes.item)
    if outcomes.parts is not None:
        positions = positions[outcomes.parts[positions] > 0]
    clusters = evidence.clusters
    independent = len(positions if clusters is None else np.unique(clusters[positions]))
    return Slice(by, value, len(positions), independent < THIN, scores)


def published_figures(outcomes: Outcomes, method: Mapping[str, Any]) -> Iterator[Figure]:
    """Yield the further figures that a public benchmark is known by, and no scorer gives."""
    # After an early stop, ordinary intervals do not hold.
    if outcomes.raced:
        return
    names = [candidate.name for candidate in outcomes.candidates]
    for name in (name for name in method.get("measures", ()) if name in _REPORTED):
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


def _picks(outcomes: Outcomes, rows: Rows) -> Iterator[tuple[Item, str | None]]:
    """Yield each answer's item and the choice that it named: None if it named none, or several."""
    assert outcomes.answers is not None
    for row in rows.tolist():
        item, said = outcomes.items[outcomes.item[row]], outcomes.answers[row].extracted or ""
        forms = (said, said.partition(": ")[2])
        named = (c for form in forms for c in item.choices if form in (c, shorten(c)))
        yield item, next(named, None)


def _units(outcomes: Outcomes, rows: Rows) -> Rows:
    clusters = outcomes.clusters()
    return outcomes.item[rows] if clusters is None else clusters[outcomes.item[rows]]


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
    "whole_question": (say("questions with every answer right"), _whole_question),
    "word_f1": (say("F1 of shared words"), _word_f1),
}
