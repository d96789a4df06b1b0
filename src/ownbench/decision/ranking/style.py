"""Ratings as they would be if answers were alike in length and formatting."""

from functools import reduce

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.text import count, listing
from ownbench.decision.ranking.ratings import Rated, points
from ownbench.decision.ranking.results import Effect, Move, Styled
from ownbench.stats.bradley_terry import Fit, UnboundedError, fit, fit_with
from ownbench.stats.contests import Floats, times
from ownbench.stats.sandwich import numbered


def control(raw: Rated, style: dict[str, Floats]) -> tuple[Styled | None, list[str]]:
    """The controlled board if the votes allow one, and warnings."""
    if not style:
        return None, []
    known = ~reduce(np.logical_or, map(np.isnan, style.values()))
    base, warnings = raw, []
    if not known.all():
        missing = f"{count(int((~known).sum()), 'vote')} of {len(known):,} lack an answer's style"
        plain = fit(raw.fit.votes.rows(known)) if known.any() else None
        if plain is None or (plain.graph.together != raw.fit.graph.together).any():
            return None, [f"No style control: {missing}, and the rest do not link every candidate."]
        clusters = {name: numbered(codes[known]) for name, codes in raw.clusters.items()}
        base, style = Rated(raw.names, plain, clusters), {n: v[known] for n, v in style.items()}
        warnings.append(f"{missing}. Style control, and who moved, rest on the others.")
    found, used, dropped = _fit(base.fit, style)
    if found is None:
        reasons = "; ".join(f"for {name}, {reason}" for name, reason in dropped.items())
        return None, [f"No style control: {reasons}."]
    if unclear := [name for name in style if name in dropped and style[name].any()]:
        warnings.append(f"Not controlled for {listing(unclear)}: {dropped[unclear[0]]}.")
    rated = Rated(raw.names, found, base.clusters)
    votes = round(found.votes.met.sum() / 2)
    effects = [
        _effect(rated, name, used.index(name), votes)
        if name in used
        else Effect(name, Estimate.undefined(dropped[name], votes))
        for name in style
    ]
    return Styled(rated.ratings, effects, _moves(base, rated), votes), warnings


def _fit(plain: Fit, style: dict[str, Floats]) -> tuple[Fit | None, list[str], dict[str, str]]:
    """Features whose effect the votes cannot bound are dropped, each with its reason."""
    dropped = {name: "the answers never differ" for name, x in style.items() if not x.any()}
    while used := [name for name in style if name not in dropped]:
        try:
            features = scaled([style[name] for name in used], plain.votes.count)
            return fit_with(plain, features), used, dropped
        except UnboundedError as error:
            dropped[used[error.feature]] = "the votes do not single out such an effect"
    return None, [], dropped


def scaled(contrasts: list[Floats], count: Floats | None) -> Floats:
    """To unit spread. Not centred: equal answers must stay at zero, whichever side each is on."""
    features = np.empty((len(contrasts), len(contrasts[0])))
    total = features.shape[1] if count is None else count.sum()
    for feature, x in zip(features, contrasts, strict=True):
        mean, square = times(x, count).sum() / total, times(x, count) @ x / total
        variance = square - mean**2
        np.divide(x, np.sqrt(variance if variance > 1e-9 * square else square), out=feature)
    return features


def _effect(rated: Rated, name: str, place: int, votes: int) -> Effect:
    at, value = len(rated.names) + place, float(rated.fit.beta[place])
    margin = float(rated.each.margin()[at])
    figures = value, value - margin, value + margin
    errors = rated.each.error[at], np.sqrt(rated.spread.model[at, at])
    value, low, high, error, plain = (round(float(x), 10) for x in (*figures, *errors))
    return Effect(name, Estimate(value, low, high, votes, rated.method), error, plain)


def _moves(raw: Rated, controlled: Rated) -> list[Move]:
    """The largest change first."""
    before, after = (
        {index: place for group in rated.groups for place, index in enumerate(group)}
        for rated in (raw, controlled)
    )
    moves = [
        Move(
            raw.names[i],
            points((controlled.estimates[i].value or 0) - (raw.estimates[i].value or 0)),
            before[i] - after[i],
        )
        for i in raw.order
    ]
    return sorted(moves, key=lambda move: -abs(move.points))
