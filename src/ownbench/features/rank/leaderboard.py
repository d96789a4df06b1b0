"""A whole leaderboard from votes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, listing
from ownbench.features.rank.result import (
    Category,
    Effect,
    Move,
    NextPair,
    Ranking,
    Rating,
    Sampling,
    Selection,
    Styled,
    Votes,
)
from ownbench.stats.bradley_terry import (
    ELO,
    Codes,
    Contests,
    Fit,
    Sandwich,
    Spread,
    UnboundedError,
    effective_count,
    explained_by_candidates,
    fit,
    fit_with,
    logistic,
    numbered,
    sandwich,
    times,
)
from ownbench.stats.rating_ranks import best_of, proved_wins, telling_pairs
from ownbench.stats.sample import Floats

_MEAN = 1000
_FEWEST_CLUSTERS, _FEWEST_EFFECTIVE = 5, 2.5
_FEW_CLUSTERS = 20

_UNEVEN_RATIO = 3
# A pair with a vote or two must not weigh as much as one with thousands.
_FULL_PAIR = 50
_MOST_VARIANTS = 1_000_000

# Beyond this share, equal answers lie two standard deviations from those that were voted on, and
# a rating at equal style would be an extrapolation.
_GIVES_AWAY = 0.8

_NEXT_PAIRS = 10
_MOST_CATEGORIES = 200


def points(value: float) -> float:
    """Round a rating past any meaning, so that the order of sums does not show."""
    return round(float(value), 6) + 0.0


def _usable_clusters(
    clusters: dict[str, Codes], mass: Floats | None, *, chosen: bool
) -> tuple[dict[str, Codes], list[str]]:
    """The ways of clustering that can be estimated, numbered from 0, and warnings."""
    usable, warnings = {}, []
    for name, labels in clusters.items():
        distinct, codes = np.unique(labels, return_inverse=True)
        if len(distinct) == len(codes) and mass is None:
            continue
        effective = effective_count(np.bincount(codes, mass))
        amount = f"'{name}' has {count(len(distinct), 'value')}"
        if effective < 0.7 * len(distinct):
            amount += f" (uneven, and worth {effective:.0f})"
        too_few = len(distinct) < _FEWEST_CLUSTERS or effective < _FEWEST_EFFECTIVE
        if len(distinct) == 1 or (too_few and not chosen):
            warnings.append(f"{amount}: too few to cluster by. Others might give other ratings.")
            continue
        usable[name] = codes.astype(np.int32)
        if effective < _FEW_CLUSTERS:
            warnings.append(
                f"{amount}, so intervals and ranks must be wide to hold for others like them. To "
                "rate on just these, pass --cluster with another column, or --cluster none."
            )
    return usable, warnings


@dataclass(frozen=True)
class Rated:
    """A fit, with the names and clusters that turn it into figures."""

    names: Sequence[str]
    fit: Fit
    clusters: dict[str, Codes]

    @cached_property
    def spread(self) -> Sandwich:
        return sandwich(self.fit, list(self.clusters.values()))

    @cached_property
    def each(self) -> Spread:
        return self.spread.each()

    @cached_property
    def gap_margins(self) -> Floats:
        return self.spread.gaps(len(self.names)).margin()

    @cached_property
    def method(self) -> str:
        by = f", clustered by {' and '.join(self.clusters)}" if self.clusters else ""
        return f"Bradley-Terry, sandwich{by}"

    @cached_property
    def groups(self) -> list[list[int]]:
        """The groups that votes link: the largest first, and in each the best candidate first."""
        group, theta = self.fit.graph.group, self.fit.theta
        order = sorted(range(len(theta)), key=lambda i: (-points(ELO * theta[i]), self.names[i]))
        found: dict[int, list[int]] = {}
        for index in order:
            found.setdefault(group[index], []).append(index)
        return sorted(found.values(), key=len, reverse=True)

    @property
    def order(self) -> list[int]:
        return [index for group in self.groups for index in group]

    @cached_property
    def estimates(self) -> list[Estimate]:
        graph, votes = self.fit.graph, self.fit.votes.met.sum(axis=1)
        margins, apart, found = ELO * self.each.margin(), len(self.groups) > 1, []
        for i, rating in enumerate(_MEAN + ELO * self.fit.theta):
            reasons = ["the votes put no ceiling on it"] if graph.no_ceiling[i] else []
            if graph.no_floor[i]:
                reasons.append("the votes put no floor under it")
            if apart:
                reasons.append("it compares only within its group")
            low = None if graph.no_floor[i] else points(rating - margins[i])
            high = None if graph.no_ceiling[i] else points(rating + margins[i])
            reason = "; ".join(reasons) or None
            found.append(Estimate(points(rating), low, high, round(votes[i]), self.method, reason))
        return found

    @cached_property
    def ratings(self) -> list[Rating]:
        wins, theta, rows = proved_wins(self.fit, self.spread), self.fit.theta, []
        best, worst = 1 + wins.sum(axis=0), len(theta) - wins.sum(axis=1)
        for number, group in enumerate(self.groups, 1):
            strengths = np.exp(theta[group] - theta[group].max())
            for i, strength in zip(group, strengths / strengths.sum(), strict=True):
                rank, share = (int(best[i]), int(worst[i])), float(f"{strength:.10g}")
                rows.append(Rating(self.names[i], self.estimates[i], rank, share, number))
        return rows

    def win_chances(self) -> list[list[Estimate]]:
        ordered = np.ix_(self.order, self.order)
        gaps = self.fit.theta[:, None] - self.fit.theta
        graph, margins = self.fit.graph, self.gap_margins
        # Across tiers the gap may be any size.
        low = np.where(graph.unchecked.T, 0, logistic(gaps - margins))
        high = np.where(graph.unchecked, 1, logistic(gaps + margins))
        figures = (x[ordered].round(6).tolist() for x in (logistic(gaps), low, high))
        met, together = self.fit.votes.met[ordered].round().astype(int), graph.together[ordered]
        apart = Estimate.undefined("no votes link their groups")
        return [
            [
                Estimate(value, least, most, n, "Bradley-Terry") if linked else apart
                for value, least, most, n, linked in zip(*row, strict=True)
            ]
            for row in zip(*figures, met.tolist(), together.tolist(), strict=True)
        ]

    def warnings(self) -> Iterator[str]:
        if len(self.groups) > 1:
            named = [listing([self.names[i] for i in group], 3) for group in self.groups[:4]]
            more = "; …" if len(self.groups) > 4 else ""
            yield (
                f"The candidates fall into {len(self.groups)} groups that never met "
                f"({'; '.join(named)}{more}), so there is no joint ranking. "
                "Ratings compare only within a group. Collect votes across them."
            )
        if not self.fit.graph.ties.any():
            return
        wins, graph = self.fit.votes.wins, self.fit.graph
        unbeaten, winless = wins.sum(axis=0) == 0, wins.sum(axis=1) == 0
        adrift = graph.no_ceiling & graph.no_floor & ~unbeaten & ~winless
        kinds = {
            "Unbeaten": unbeaten,
            "Never won": winless,
            "Never beaten by the main field": graph.no_ceiling & ~graph.no_floor & ~unbeaten,
            "Never beat the main field": graph.no_floor & ~graph.no_ceiling & ~winless,
            "Linked to the rest only by one-sided votes": adrift,
        }
        facts = [
            f"{kind}: {listing([self.names[i] for i in self.order if among[i]])}."
            for kind, among in kinds.items()
            if among.any()
        ]
        yield (
            f"{' '.join(facts)} The votes do not say how large those gaps are. One virtual tie "
            "keeps each rating finite, and its interval is open on that side."
        )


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
    """Fit with style. Return the fit, the features used, and why the others were dropped."""
    dropped = {name: "the answers never differ" for name, x in style.items() if not x.any()}
    if varying := [name for name in style if name not in dropped]:
        features = scaled([style[name] for name in varying], plain.votes.count)
        for name, share in zip(varying, explained_by_candidates(plain, features), strict=True):
            if share > _GIVES_AWAY:
                dropped[name] = (
                    "it gives the candidate away, so the votes cannot tell the two apart"
                )
    while used := [name for name in style if name not in dropped]:
        try:
            features = scaled([style[name] for name in used], plain.votes.count)
            return fit_with(plain, features), used, dropped
        except UnboundedError as error:
            dropped[used[error.feature]] = "the votes do not single out such an effect"
    return None, [], dropped


def scaled(contrasts: list[Floats], count: Floats | None) -> Floats:
    """Scale features to unit spread, uncentred: equal answers stay at zero on either side."""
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
    """How each candidate moves under style control, the largest change first."""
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


def reweighted(votes: Contests) -> Contests:
    """Weigh the votes so that every pair that met counts the same, unless it has very few."""
    least = min(_FULL_PAIR, float(np.median(votes.met[votes.met > 0])))
    weight = times(1 / np.maximum(votes.met, least)[votes.a, votes.b], votes.weight)
    return replace(votes, weight=weight / np.average(weight, weights=votes.count))


def _uneven(counts: Floats) -> bool:
    """Whether some count is far from the usual one, and by more than chance would put it."""
    usual = np.median(counts)
    far = (counts > _UNEVEN_RATIO * usual) | (counts < usual / _UNEVEN_RATIO)
    # The square root of a Poisson count has a standard deviation of a half.
    return bool((far & (np.abs(np.sqrt(counts) - np.sqrt(usual)) > 2.5)).any())


def _sampling(rated: Rated, reweight: bool) -> tuple[Sampling, list[str]]:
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


def _selection(rated: Rated, name: str, variants: int) -> Selection:
    """Estimate what publishing the best of `variants` tries added to a candidate's rating."""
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


def leaderboard(
    name: str,
    votes: Votes,
    *,
    reweight: bool = False,
    variants: Mapping[str, int] | None = None,
    chosen_clusters: bool = False,
) -> Ranking:
    """Rate the candidates, overall, by category and with style control."""
    rated, cautions = rate(votes, reweight=reweight, chosen_clusters=chosen_clusters)
    selection = [_selection(rated, *entry) for entry in (variants or {}).items()]
    categories = list(_categories(votes, reweight, chosen_clusters))
    style, style_warnings = control(rated, votes.style)
    sampling, sampling_warnings = _sampling(rated, reweight)
    return Ranking(
        name=name,
        votes=_total(rated),
        ratings=rated.ratings,
        summary=_summary(rated.ratings, style),
        groups=len(rated.groups),
        clustered_by=list(rated.clusters),
        win_chances=rated.win_chances(),
        style=style,
        categories=categories,
        sampling=sampling,
        selection=selection,
        next_pairs=_pairs_to_ask(votes.candidates, rated.fit, _NEXT_PAIRS),
        warnings=[*votes.notes, *cautions, *style_warnings, *sampling_warnings],
        notes=[votes.read_as] if votes.read_as else [],
    )


def contests(votes: Votes) -> Contests:
    weight = votes.weight
    if weight is not None:
        weight = weight / np.average(weight, weights=votes.count)
    return Contests(len(votes.candidates), votes.a, votes.b, votes.y, votes.count, weight)


def rate(
    votes: Votes, *, reweight: bool = False, chosen_clusters: bool = False
) -> tuple[Rated, list[str]]:
    """The raw board, and warnings."""
    played = reweighted(contests(votes)) if reweight else contests(votes)
    clusters, warnings = _usable_clusters(votes.clusters, played.mass, chosen=chosen_clusters)
    try:
        rated = Rated(votes.candidates, fit(played), clusters)
    except (ArithmeticError, np.linalg.LinAlgError):
        raise InputError(
            "the ratings cannot be computed, since some votes weigh next to nothing.",
            "Look for extreme weights or counts, and round preferences to six places.",
        ) from None
    return rated, [*rated.warnings(), *warnings]


def _pairs_to_ask(names: Sequence[str], found: Fit, most: int) -> list[NextPair]:
    met = found.votes.met
    return [NextPair(names[a], names[b], round(met[a, b])) for a, b in telling_pairs(found, most)]


def _total(rated: Rated) -> int:
    return round(float(rated.fit.votes.met.sum()) / 2)


def _categories(votes: Votes, reweight: bool, chosen_clusters: bool) -> Iterator[Category]:
    for column, (values, codes) in votes.slices.items():
        present = np.flatnonzero(np.bincount(codes))
        if len(present) > _MOST_CATEGORIES:
            raise InputError(
                f"'{column}' has {len(present):,} values, and the limit is {_MOST_CATEGORIES}.",
                "Pass --by a column of categories.",
            )
        parts = []
        for code in present:
            part = votes.rows(np.flatnonzero(codes == code))
            # A board for one prompt or one voter is meant to hold for that one alone.
            part.clusters.pop(column, None)
            rated, warnings = rate(part, reweight=reweight, chosen_clusters=chosen_clusters)
            style, more = control(rated, part.style)
            value = values[code] or "(blank)"
            parts.append(
                Category(column, value, _total(rated), rated.ratings, style, warnings + more)
            )
        yield from sorted(parts, key=lambda part: (-part.votes, part.value))


def _standing(ratings: Sequence[Rating]) -> str:
    first, *others = ratings
    if not (rivals := [row.candidate for row in others if row.rank[0] == 1]):
        return f"{first.candidate} is first, beyond noise."
    if len(level := [r.candidate for r in ratings if r.rating.value == first.rating.value]) > 1:
        more = len(rivals) + 1 - len(level)
        rest = f", and {count(more, 'other')} could be first too" if more > 0 else ""
        return f"{listing(level, 4)} share the highest rating{rest}."
    who = listing(rivals) if len(rivals) <= 4 else f"any of {count(len(rivals), 'other')}"
    return f"{first.candidate} has the highest rating, but {who} could be first too."


def _summary(ratings: Sequence[Rating], style: Styled | None) -> str:
    if (groups := ratings[-1].group) > 1:
        return f"No joint ranking: the candidates fall into {groups} groups that never met."
    if style is None:
        return _standing(ratings)
    if _standing(style.ratings) == _standing(ratings):
        return f"{_standing(ratings)} Style control does not change that."
    return f"{_standing(ratings)} With style control, {_standing(style.ratings)}"
