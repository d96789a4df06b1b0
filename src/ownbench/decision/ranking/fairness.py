"""Two ways in which a board favours some candidates: more votes, and more tries."""

from dataclasses import replace

import numpy as np

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.estimate import Estimate
from ownbench.core.text import count
from ownbench.decision.ranking.ratings import Rated, points
from ownbench.decision.ranking.results import Sampling, Selection
from ownbench.stats.bradley_terry import ELO
from ownbench.stats.contests import Contests, Floats, times
from ownbench.stats.rating_ranks import best_of

_UNEVEN_RATIO = 3
# A pair with a vote or two must not weigh as much as one with thousands.
_FULL_PAIR = 50
_MOST_VARIANTS = 1_000_000


def reweighted(votes: Contests) -> Contests:
    """Every pair that met weighs the same, apart from those with very few votes."""
    least = min(_FULL_PAIR, float(np.median(votes.met[votes.met > 0])))
    weight = times(1 / np.maximum(votes.met, least)[votes.a, votes.b], votes.weight)
    return replace(votes, weight=weight / np.average(weight, weights=votes.count))


def _uneven(counts: Floats) -> bool:
    """Whether some count is far from the usual one, and by more than chance would put it."""
    usual = np.median(counts)
    far = (counts > _UNEVEN_RATIO * usual) | (counts < usual / _UNEVEN_RATIO)
    # The square root of a Poisson count has a standard deviation of a half.
    return bool((far & (np.abs(np.sqrt(counts) - np.sqrt(usual)) > 2.5)).any())


def sampling(rated: Rated, reweight: bool) -> tuple[Sampling, list[str]]:
    met, names = rated.fit.votes.met, rated.names
    own, pairs = met.sum(axis=1), met[np.triu(met) > 0]
    uneven, k = _uneven(own) or _uneven(pairs), len(names)
    fewest, most = round(pairs.min()), round(pairs.max())
    found = Sampling(len(pairs), k * (k - 1) // 2, fewest, most, uneven, reweight)
    busiest, rarest = (pick(rated.order, key=lambda i: own[i]) for pick in (max, min))
    if k > 2 and np.isclose(own[busiest], pairs.sum()):
        return found, [
            f"Every vote involves {names[busiest]}. The others never met, so their order rests "
            "on how each did against it."
        ]
    if not uneven or reweight:
        return found, []
    return found, [
        f"Sampling is uneven: pairs have from {fewest:,} to {count(most, 'vote')}, and candidates "
        f"from {own[rarest]:,.0f} ({names[rarest]}) to {own[busiest]:,.0f} ({names[busiest]}). "
        "--reweight gives each pair the same weight."
    ]


def selection(rated: Rated, name: str, variants: int) -> Selection:
    if name not in rated.names:
        raise InputError(f"'{name}' has no votes.", did_you_mean(name, rated.names))
    if not isinstance(variants, int | np.integer) or not 1 <= variants <= _MOST_VARIANTS:
        raise InputError(
            f"'{variants}' is no number of variants.",
            f"Give a whole number from 1 to {_MOST_VARIANTS:,}, as in --variants-tried NAME=27.",
        )
    index, luck = rated.names.index(name), best_of(variants)
    group = next(group for group in rated.groups if index in group)
    # Only luck in its own votes can be selected, not that of a newcomer who shakes the mean.
    others = [other for other in group if other != index]
    field = rated.fit.votes.met.sum(axis=1) * np.isin(np.arange(len(rated.names)), others)
    widened = luck * ELO * rated.spread.against(index, field)
    # Ratings keep their mean, so part of a wider gap shows as the others' loss.
    inflation, rating = widened * len(others) / len(group), rated.estimates[index]
    value, low, high = (
        None if x is None else points(x - inflation)
        for x in (rating.value, rating.low, rating.high)
    )
    adjusted = replace(rating, value=value, low=low, high=high)
    rival, lead, explained = None, Estimate.undefined("it is last, so it has no lead"), None
    for below in group[group.index(index) + 1 :][:1]:
        gap = points(ELO * (rated.fit.theta[index] - rated.fit.theta[below]))
        margin, n = ELO * rated.gap_margins[index, below], round(rated.fit.votes.met[index, below])
        rival = rated.names[below]
        lead = Estimate(gap, points(gap - margin), points(gap + margin), n, rated.method)
        explained = points(min(1, widened / gap)) if gap > 0 else None
    return Selection(
        name, int(variants), round(luck, 6), points(inflation), adjusted, rival, lead, explained
    )
