"""A judge's leanings: to the first answer, to the longer one, and to its own family."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.core.verdicts import Floats, Opinions, Verdicts, mean_of
from ownbench.decision.judge_results import Favour, Jury, Length, Position
from ownbench.stats.length import excess_per_doubling, length_controlled

Rows = NDArray[np.bool_]


def row_design(verdicts: Verdicts) -> tuple[Floats, NDArray[np.intp]]:
    """Each row's weight and cluster. An item's repeats share its weight."""
    outcomes = verdicts.outcomes
    weights, clusters = outcomes.weights(), outcomes.clusters()
    cell = outcomes.candidate * len(outcomes.items) + outcomes.item
    own = 1.0 if weights is None else weights[outcomes.item]
    units = outcomes.item if clusters is None else clusters[outcomes.item]
    return own / np.bincount(cell)[cell], units


def people(verdicts: Verdicts) -> Floats:
    return mean_of(list(verdicts.raters.values()), len(verdicts.asked))


def side(scores: Floats) -> Floats:
    """A preference as a win, a tie or a loss."""
    return np.asarray(0.5 + 0.5 * np.sign(scores - 0.5))


def position_of(verdicts: Verdicts, judge: Opinions, rows: Rows) -> Position | None:
    if judge.orders is None:
        return None
    first, second = (side(order[rows]) for order in judge.orders)
    clusters, human = row_design(verdicts)[1][rows], side(people(verdicts)[rows])
    same = np.where(np.isnan(first + second), np.nan, first == second)
    to_first = np.concatenate([first, 1 - second])
    return Position(
        pairs=int((~np.isnan(same)).sum()),
        consistent_pairs=int(np.nansum(same)),
        consistent=stats.mean(same, clusters=clusters),
        first_position=stats.mean(
            np.where(to_first == 0.5, np.nan, to_first), clusters=np.tile(clusters, 2)
        ),
        labelled=int((~np.isnan(human)).sum()),
        right=[int((order == human).sum()) for order in (first, second)],
    )


def length_of(verdicts: Verdicts, judge: Opinions) -> Length | None:
    if verdicts.lengths is None or verdicts.kind == "category":
        return None
    weights, clusters = row_design(verdicts)
    if verdicts.rival_lengths is None:
        excess = judge.scores - people(verdicts)
        rows = verdicts.asked & ~np.isnan(excess + verdicts.lengths)
        if not rows.any():
            return None
        effect = excess_per_doubling(
            excess[rows], verdicts.lengths[rows], verdicts.outcomes.candidate[rows], clusters[rows]
        )
        return None if effect.value is None else Length(effect, {})
    outcomes = verdicts.outcomes
    rows = verdicts.asked & ~np.isnan(judge.scores + verdicts.lengths + verdicts.rival_lengths)
    if not rows.any():
        return None
    present, codes = np.unique(outcomes.candidate[rows], return_inverse=True)
    lengths = verdicts.lengths[rows], verdicts.rival_lengths[rows]
    found = length_controlled(judge.scores[rows], codes, lengths, weights[rows], clusters[rows])
    if found is None:
        return None
    controlled = {}
    for index, rate in zip(present.tolist(), found.win_rates, strict=True):
        # An empty or cut-off answer loses at any length.
        own = (outcomes.candidate == index) & ~np.isnan(judge.scores)
        rest, total = own & ~rows, weights[own].sum()
        share, won = 1 - weights[rest].sum() / total, weights[rest] @ judge.scores[rest] / total
        value, low, high = (
            float(share * (x or 0) + won) for x in (rate.value, rate.low, rate.high)
        )
        name = outcomes.candidates[index].name
        controlled[name] = replace(rate, value=value, low=low, high=high)
    return Length(found.effect, controlled)


def self_preference(verdicts: Verdicts) -> Iterator[Favour]:
    outcomes = verdicts.outcomes
    single = {
        n: j for n, j in verdicts.judges.items() if n in verdicts.jurors or not verdicts.jurors
    }
    span = outcomes.scale[1] - outcomes.scale[0]
    for name, judge in single.items():
        own = [c for c, kin in enumerate(verdicts.families) if kin & judge.families]
        rest = [c for c in range(len(outcomes.candidates)) if c not in own]
        peers = [other.scores for other in single.values() if not other.families & judge.families]
        if not (own and rest and peers) or verdicts.kind == "category":
            continue
        excess = outcomes.per_item(judge.scores - mean_of(peers, len(judge.scores)))
        found = stats.difference(
            *(mean_of(list(excess[group]), len(outcomes.items)) for group in (own, rest)),
            weights=outcomes.weights(),
            clusters=outcomes.clusters(),
            bounds=(-span, span),
        )
        yield Favour(name, [outcomes.candidates[c].name for c in own], found)


def jury_of(verdicts: Verdicts) -> Jury | None:
    outcomes = verdicts.outcomes
    if not verdicts.jurors or len(outcomes.candidates) < 2:
        return None

    def means(judge: Opinions) -> dict[str, float]:
        # On the answers that the whole jury judged.
        scores = outcomes.per_item(np.where(np.isnan(outcomes.score), np.nan, judge.scores))
        found = (stats.mean(row, weights=outcomes.weights(), bounds=None).value for row in scores)
        return {c.name: round(m or 0.0, 9) for c, m in zip(outcomes.candidates, found, strict=True)}

    def ranked(judge: Opinions) -> list[list[str]]:
        own = means(judge)
        levels = sorted(set(own.values()), reverse=True)
        return [sorted(name for name in own if own[name] == level) for level in levels]

    ranking = ranked(verdicts.main)
    rankings = {name: ranked(verdicts.judges[name]) for name in verdicts.jurors}
    return Jury(ranking, rankings, any(own != ranking for own in rankings.values()))
