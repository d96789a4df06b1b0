"""Each candidate's score, cost and latency, overall and by slice."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import STATUSES, Outcomes
from ownbench.decision.evidence import Evidence, Standing
from ownbench.decision.reliability import reliability_of
from ownbench.decision.results import Expense, Pair, Score, Slice
from ownbench.stats.sample import THIN

# A figure from fewer of the answers than this may leave out just the dear or the slow ones.
_KNOWN_SHARE = 0.9


def scores_of(outcomes: Outcomes, evidence: Evidence, standing: Standing) -> list[Score]:
    ranks = stats.rank_ranges(evidence.size, standing.wins)
    result = []
    for index, candidate in enumerate(outcomes.candidates):
        statuses = outcomes.status[outcomes.candidate == index]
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
                reliability=reliability_of(outcomes, evidence.uncorrected, index),
                expected=score.value - luck.amount if luck and score.value is not None else None,
                **expense_of(outcomes, evidence, index)._asdict(),
            )
        )
    return result


def expense_of(outcomes: Outcomes, evidence: Evidence, index: int, dearest: float = 0.0) -> Expense:
    """`dearest` is a cost per 1,000 that requests which were not asked may reach."""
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
    """The items' positions by column and value, for the columns with several values."""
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
    clusters = evidence.clusters
    independent = len(positions if clusters is None else np.unique(clusters[positions]))
    return Slice(by, value, len(positions), independent < THIN, scores)
