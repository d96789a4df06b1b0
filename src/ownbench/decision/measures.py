"""Each candidate's score, cost and latency, overall and by slice."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import STATUSES, Outcomes
from ownbench.decision.evidence import Evidence, Standing
from ownbench.decision.results import Pair, Score, Slice
from ownbench.stats.sample import THIN

# A figure from fewer of the answers than this may leave out just the dear or the slow ones.
_KNOWN_SHARE = 0.9


def scores_of(outcomes: Outcomes, evidence: Evidence, standing: Standing) -> list[Score]:
    ranks = stats.rank_ranges(evidence.size, standing.wins)
    costs = outcomes.per_item(outcomes.cost) * 1000
    result = []
    for index, candidate in enumerate(outcomes.candidates):
        rows = np.flatnonzero(outcomes.candidate == index)
        counts = np.bincount(outcomes.status[rows], minlength=len(STATUSES)).tolist()
        no_cost = _why_unknown(outcomes, rows, outcomes.cost, "cost")
        no_latency = _why_unknown(outcomes, rows, outcomes.latency, "latency")
        result.append(
            Score(
                candidate=candidate.name,
                score=stats.mean(evidence.scores(index), bounds=evidence.scale, **evidence.design),
                rank=ranks[index],
                statuses={s.value: n for s, n in zip(STATUSES, counts, strict=True) if n},
                worst_case=evidence.mean(index, {index: "worst"}),
                best_case=evidence.mean(index, {index: "best"}),
                cost_per_1000=no_cost or _cost(costs[index], evidence),
                latency_p50=no_latency or _latency(outcomes, rows, evidence, 0.5),
                latency_p95=no_latency or _latency(outcomes, rows, evidence, 0.95),
            )
        )
    return result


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


def _cost(per_item: NDArray[np.float64], evidence: Evidence) -> Estimate:
    least, most = float(np.nanmin(per_item)), float(np.nanmax(per_item))
    if most - least <= 1e-9 * most:
        return stats.mean(per_item, bounds=None, **evidence.design)
    # Costs are skewed, so Student's interval is too short above. Allow for unseen requests that
    # lie as far again beyond the dearest one.
    return stats.mean(per_item, bounds=(least / 2, 2 * most - least), **evidence.design)


def _latency(outcomes: Outcomes, rows: NDArray[np.intp], evidence: Evidence, q: float) -> Estimate:
    """Over single requests, since averaging an item's repeats would hide the slow ones."""
    items = outcomes.item[rows]
    weights = (1 if evidence.weights is None else evidence.weights[items]) / np.bincount(items)[
        items
    ]
    clusters = items if evidence.clusters is None else evidence.clusters[items]
    return stats.quantile(outcomes.latency[rows], q, weights=weights, clusters=clusters)


def pairs_of(outcomes: Outcomes, evidence: Evidence, standing: Standing) -> list[Pair]:
    names = [candidate.name for candidate in outcomes.candidates]
    return [
        Pair(
            names[a],
            names[b],
            stats.difference(
                evidence.scores(a), evidence.scores(b), bounds=evidence.scale, **evidence.design
            ),
            standing.p.get((a, b)),
            standing.p_adjusted.get((a, b)),
            next((names[w] for w, loser in ((a, b), (b, a)) if (w, loser) in standing.wins), None),
        )
        for a in range(evidence.size)
        for b in range(a + 1, evidence.size)
    ]


def slices_of(outcomes: Outcomes, evidence: Evidence) -> list[Slice]:
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, item in enumerate(outcomes.items):
        for by, value in item.slices.items():
            members[by][value].append(position)
    return [
        _slice(by, value, np.array(positions), outcomes, evidence)
        for by, groups in members.items()
        if len(groups) > 1
        for value, positions in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    ]


def _slice(
    by: str, value: str, positions: NDArray[np.intp], outcomes: Outcomes, evidence: Evidence
) -> Slice:
    design = {k: None if v is None else v[positions] for k, v in evidence.design.items()}
    scores = {
        candidate.name: stats.mean(
            evidence.scores(index)[positions],
            bounds=evidence.scale,
            weights=design["weights"],
            clusters=design["clusters"],
        )
        for index, candidate in enumerate(outcomes.candidates)
    }
    independent = len(positions if design["clusters"] is None else np.unique(design["clusters"]))
    return Slice(by, value, len(positions), independent < THIN, scores)
