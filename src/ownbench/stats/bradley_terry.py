"""Pairwise votes, and the Bradley-Terry model of them: P(a wins) = σ(θa − θb + β·x)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from ownbench.stats.sample import Floats, Mask

Codes = NDArray[Any]

_ROWS_AT_ONCE = 1 << 14


class Piece(NamedTuple):
    rows: slice
    # The index of (a, b) in a flat k × k matrix.
    pair: Codes
    y: Floats


@dataclass(frozen=True)
class Contests:
    """Votes among `k` numbered candidates. `y` is the share of each vote that went to `a`.

    A row stands for `count` independent votes, and each of those weighs `weight`.
    """

    k: int
    a: Codes
    b: Codes
    y: Floats
    count: Floats | None = None
    weight: Floats | None = None

    def pieces(self) -> Iterator["Piece"]:
        """Yield runs of rows that fit the processor's cache, which also bounds the memory."""
        for start in range(0, len(self.y), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            yield Piece(rows, self.a[rows].astype(np.intp) * self.k + self.b[rows], self.y[rows])

    @cached_property
    def mass(self) -> Floats | None:
        """What each row counts for in the likelihood."""
        if self.count is None or self.weight is None:
            return self.weight if self.count is None else self.count
        return self.count * self.weight

    @cached_property
    def variance_mass(self) -> Floats | None:
        """What each row counts for in the variance, where a weight is squared but not a count."""
        return self.count if self.weight is None else times(self.weight**2, self.count)

    def tally(self, mass: Floats | None) -> Floats:
        """Sum y, 1 − y and y (1 − y) by pair, with `a` down and `b` across."""
        sums = np.zeros((3, self.k**2))
        for rows, pair, y in self.pieces():
            won, lost = times(y, mass, rows), 1 - y
            for total, values in zip(sums, (won, times(lost, mass, rows), won * lost), strict=True):
                np.add.at(total, pair, values)
        return sums.reshape(3, self.k, self.k)

    @cached_property
    def counted(self) -> Floats:
        return self.tally(self.count)

    @cached_property
    def met(self) -> Floats:
        """How many votes each pair has had."""
        votes = self.counted[0] + self.counted[1]
        return np.asarray(votes + votes.T).round(6)

    @cached_property
    def wins(self) -> Floats:
        """How much each candidate won from each other. A tie is half a win."""
        won, lost, _ = self.counted if self.weight is None else self.tally(self.mass)
        return np.asarray(won + lost.T)

    def rows(self, kept: Codes) -> Self:
        count, weight = (None if x is None else x[kept] for x in (self.count, self.weight))
        return replace(
            self, a=self.a[kept], b=self.b[kept], y=self.y[kept], count=count, weight=weight
        )


def times(values: Floats, factor: Floats | None, rows: slice = slice(None)) -> Floats:
    return values if factor is None else values * factor[rows]


def laplacian(links: Floats) -> Floats:
    return np.asarray(np.diag(links.sum(axis=1)) - links)


class WinGraph(NamedTuple):
    """Who met whom, and which gaps the votes leave unbounded.

    `group` joins candidates that met, even through others. A tier joins those that also took wins
    from each other: between tiers, the likeliest gap is infinite.
    """

    group: Codes
    # The virtual ties that keep gaps between tiers finite.
    ties: Floats
    no_ceiling: Mask
    no_floor: Mask
    # Whether no chain of wins leads from the column to the row, which may then be any way ahead.
    unchecked: Mask

    @property
    def together(self) -> Mask:
        return np.asarray(self.group[:, None] == self.group)


def win_graph(wins: Floats) -> WinGraph:
    beat, met = wins > 0, wins + wins.T
    _, group = scipy.sparse.csgraph.connected_components(beat, connection="weak")
    _, tier = scipy.sparse.csgraph.connected_components(beat, connection="strong")
    across = met * np.not_equal.outer(tier, tier)
    # A tier gets about one tie in all, shared among the outsiders that it met.
    outside = np.bincount(tier, across.sum(axis=1))[tier]
    ties = np.divide(across, np.minimum.outer(outside, outside), where=across > 0, out=0 * across)
    unchecked = np.zeros_like(beat)
    if ties.any():
        # Among tiers, which are far fewer than candidates.
        above = np.zeros((tier.max() + 1,) * 2, dtype=bool)
        above[tuple(tier[side] for side in beat.nonzero())] = True
        steps = scipy.sparse.csgraph.shortest_path(above, "D", unweighted=True)
        unchecked = np.isinf(steps.T)[np.ix_(tier, tier)] & np.equal.outer(group, group)
    no_ceiling, no_floor = (_unbounded(way, group, tier) for way in (unchecked, unchecked.T))
    return WinGraph(group, ties, no_ceiling, no_floor, unchecked)


def _unbounded(unchecked: Mask, group: Codes, tier: Codes) -> Mask:
    """Mark who could be any distance above the rest of its group."""
    # A tier that holds most of its group is what the others are measured from.
    core = 2 * np.bincount(tier)[tier] > np.bincount(group)[group]
    yardstick = core | (np.bincount(group, core)[group] == 0)
    return np.asarray((unchecked & yardstick).any(axis=1))


# The fit, by Newton's method.


ELO = 400 / np.log(10)
_STEPS, _STYLE_STEPS = 500, 30
_LONGEST_STEP = 3.0
# The error that is left is about the square of the last step.
_DONE, _STYLE_DONE = 1e-6, 1e-4

# The residuals of a few votes may all be near zero by luck. The variance is never less than if
# about this many of the votes behind a figure had been as noisy as the model allows.
_NOISY_VOTES = 8
# With fewer clusters than this behind a candidate, their spread says almost nothing.
_TOO_FEW = 3
_CLUSTERS_AT_ONCE = 1 << 14


class UnboundedError(ArithmeticError):
    """The votes put no bound on the effect of a feature."""

    def __init__(self, feature: int) -> None:
        self.feature = feature


@dataclass(frozen=True)
class Fit:
    """The fitted strengths θ and effects of features β.

    `theta` averages 0 in each group. `bread` inverts the information of θ and then β.
    """

    votes: Contests
    features: Floats
    graph: WinGraph
    theta: Floats
    beta: Floats
    bread: Floats

    def pieces(self) -> Iterator[tuple[Piece, Floats, Floats]]:
        return _pieces(self.votes, self.features, np.concatenate([self.theta, self.beta]))


def _pieces(
    votes: Contests, features: Floats, at: Floats
) -> Iterator[tuple[Piece, Floats, Floats]]:
    """Yield each piece of the votes, with its features and the chances that `a` wins."""
    gaps = np.subtract.outer(at[: votes.k], at[: votes.k])
    for piece in votes.pieces():
        x = features[:, piece.rows]
        yield piece, x, logistic(gaps.take(piece.pair) + at[votes.k :] @ x)


def logistic(gap: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-gap, 500))))


def win_chances(theta: Floats) -> Floats:
    return logistic(np.subtract.outer(theta, theta))


def fit(votes: Contests) -> Fit:
    """Fit by maximum likelihood. Virtual ties are added only where the fit would be infinite."""
    graph = win_graph(votes.wins)
    wins = votes.wins + graph.ties / 2
    met = wins + wins.T
    theta, longest, last = np.zeros(votes.k), _LONGEST_STEP, np.zeros(votes.k)
    for _ in range(_STEPS):
        gradient, information = _pair_terms(theta, wins)
        step = _inverse(information, graph) @ gradient
        size = np.abs(np.subtract.outer(step, step))[met > 0].max(initial=0)
        if size > longest and step @ last < 0:
            longest /= 2
        theta, last = theta + step * (longest / max(size, longest)), step
        if size < _DONE:
            break
    else:
        raise ArithmeticError("the ratings did not converge")
    bread = _inverse(_pair_terms(theta, wins)[1], graph)
    return Fit(votes, np.empty((0, len(votes.y))), graph, theta, np.empty(0), bread)


def fit_with(plain: Fit, features: Floats) -> Fit:
    """Refit a plain fit with one row of `features` for each β. Each row has unit spread."""
    votes, graph, k = plain.votes, plain.graph, plain.votes.k
    at, step = np.concatenate([plain.theta, np.zeros(len(features))]), np.ones(k + len(features))
    for number in range(_STYLE_STEPS):
        gradient, information = _row_terms(votes, features, at)
        tie_gradient, tie_information = _pair_terms(at[:k], graph.ties / 2)
        gradient[:k] += tie_gradient
        information[:k, :k] += tie_information
        if number == 0:
            _check_distinct(information, plain.bread)
        try:
            bread = _inverse(information, graph)
        except np.linalg.LinAlgError:
            break
        step = bread @ gradient
        size = np.abs(step).max()
        at = at + step * (_LONGEST_STEP / max(size, _LONGEST_STEP))
        if size < _STYLE_DONE:
            return Fit(votes, features, graph, at[:k], at[k:], bread)
    raise UnboundedError(int(np.abs(step[k:]).argmax()))


def explained_by_candidates(plain: Fit, features: Floats) -> Floats:
    """Return the share of each feature's variation that follows from who the candidates are."""
    k, at = plain.votes.k, np.zeros(plain.votes.k + len(features))
    information = _row_terms(plain.votes, features, at)[1]
    across = information[:k, k:]
    explained = across * (_inverse(information[:k, :k], plain.graph) @ across)
    return np.asarray(explained.sum(axis=0) / information.diagonal()[k:])


def _check_distinct(information: Floats, plain_bread: Floats) -> None:
    """Raise if a feature only repeats who the candidates are, or the features before it."""
    k = len(plain_bread)
    own = information[k:, k:] - information[k:, :k] @ plain_bread @ information[:k, k:]
    for feature in range(len(own)):
        if own[feature, feature] <= 1e-8 * information[k + feature, k + feature]:
            raise UnboundedError(feature)
        own = own - np.outer(own[feature], own[feature]) / own[feature, feature]


def _pair_terms(theta: Floats, wins: Floats) -> tuple[Floats, Floats]:
    """Return the gradient and the information of θ, from each pair's wins."""
    chance = win_chances(theta)
    gradient = (wins * chance.T - wins.T * chance).sum(axis=1)
    return gradient, laplacian((wins + wins.T) * chance * chance.T)


def _row_terms(votes: Contests, features: Floats, at: Floats) -> tuple[Floats, Floats]:
    """Return the gradient and the information of θ and β, vote by vote."""
    k, information = votes.k, _CrossProduct(votes.k, len(features))
    by_pair, by_feature = np.zeros(k * k), np.zeros(len(features))
    for (rows, pair, y), x, chance in _pieces(votes, features, at):
        residual = times(y - chance, votes.mass, rows)
        np.add.at(by_pair, pair, residual)
        by_feature += x @ residual
        information.add(pair, x, times(chance * (1 - chance), votes.mass, rows))
    return np.concatenate([_net(by_pair.reshape(k, k)), by_feature]), information.total()


def _net(sums: Floats) -> Floats:
    """Turn sums by pair into each candidate's sum as `a` less its sum as `b`."""
    return np.asarray(sums.sum(axis=-1) - sums.sum(axis=-2))


class _CrossProduct:
    """Adds up X'WX, where a row of X is +1 for `a`, −1 for `b` and then the features."""

    def __init__(self, k: int, features: int) -> None:
        self._k, self._own = k, np.zeros((features, features))
        self._by_pair = np.zeros((1 + features, k * k))

    def add(self, pair: Codes, features: Floats, weights: Floats) -> None:
        weighted = features * weights
        for total, values in zip(self._by_pair, (weights, *weighted), strict=True):
            np.add.at(total, pair, values)
        self._own += weighted @ features.T

    def total(self) -> Floats:
        sums = self._by_pair.reshape(-1, self._k, self._k)
        mixed = _net(sums[1:])
        return np.block([[laplacian(sums[0] + sums[0].T), mixed.T], [mixed, self._own]])


def _inverse(information: Floats, graph: WinGraph) -> Floats:
    """Return the pseudo-inverse. Votes say nothing of a group's mean, so it is held at zero."""
    k = len(graph.group)
    means = np.zeros_like(information)
    means[:k, :k] = graph.together / graph.together.sum(axis=1)
    scale = np.trace(information[:k, :k]) / k or 1.0
    return np.asarray(np.linalg.inv(information + scale * means) - means / scale, dtype=np.float64)


class Spread(NamedTuple):
    """Standard errors, and the degrees of freedom of their t distributions."""

    error: Floats
    freedom: Floats

    def margin(self, alpha: float = 0.05) -> Floats:
        # Rounded down to a few distinct values, since there may be a million pairs.
        freedom = np.exp(np.floor(np.log(np.minimum(self.freedom, 1e7)) * 200) / 200)
        distinct, place = np.unique(freedom, return_inverse=True)
        return np.asarray(self.error * -scipy.special.stdtrit(distinct, alpha / 2)[place])


class _Clustered(NamedTuple):
    covariance: Floats
    # For each parameter, how many clusters of equal size would tell as much.
    clusters: Floats


@dataclass(frozen=True)
class Sandwich:
    """Covariances of θ and β: if the model were exact, with independent votes, and by cluster.

    With two ways of clustering, a third entry is for their intersection.
    """

    model: Floats
    independent: Floats
    clustered: Sequence[_Clustered]

    def each(self) -> Spread:
        """Return the spread of each parameter."""
        return self._spread(np.diag, lambda clusters: clusters)

    def gaps(self, k: int) -> Spread:
        """Return the spread of the difference between each two candidates."""
        return self._spread(
            lambda covariance: gap_variances(covariance[:k, :k]),
            lambda clusters: np.minimum.outer(clusters[:k], clusters[:k]),
        )

    def against(self, index: int, field: Floats) -> float:
        """Return the error of one candidate's gap to the mean of others, weighted by `field`."""
        contrast = np.zeros(len(self.model))
        contrast[: len(field)], contrast[index] = -field / field.sum(), 1
        found = self._spread(lambda c: np.array([contrast @ c @ contrast]), lambda n: n[[index]])
        return float(found.error[0])

    def _spread(
        self, variances: Callable[[Floats], Floats], counts: Callable[[Floats], Floats]
    ) -> Spread:
        model, independent = np.maximum(variances(self.model), 0), variances(self.independent)
        # A variance of v is what 4 / v votes between equals would give.
        floor = model**2 * _NOISY_VOTES / (model * _NOISY_VOTES + 4)
        if not self.clustered:
            return Spread(np.sqrt(np.maximum(independent, floor)), np.full_like(model, np.inf))
        parts, freedoms = [], []
        for covariance, clusters in self.clustered:
            least = np.where(counts(clusters) < _TOO_FEW, np.maximum(independent, floor), floor)
            parts.append(np.maximum(variances(covariance), least))
            freedoms.append(counts(clusters) - 1)
        if len(parts) == 1:
            return Spread(np.sqrt(parts[0]), freedoms[0])
        # The usual sum can fall below both of its parts, and even below zero.
        total = np.maximum(parts[0] + parts[1] - parts[2], np.minimum(parts[0], parts[1]))
        noise = parts[0] ** 2 / freedoms[0] + parts[1] ** 2 / freedoms[1]
        freedom = np.divide(total**2, noise, where=noise > 0, out=np.ones_like(total))
        return Spread(np.sqrt(total), np.maximum(freedom, np.minimum(freedoms[0], freedoms[1])))


def gap_variances(covariance: Floats) -> Floats:
    own = np.diag(covariance)
    return np.maximum(np.add.outer(own, own) - 2 * covariance, 0)


def sandwich(fit: Fit, clusters: Sequence[Codes] = ()) -> Sandwich:
    """Estimate the covariances. `clusters` has up to two arrays of rows' cluster numbers from 0."""
    votes, k, one_sided = fit.votes, fit.votes.k, _one_sided(fit)

    def covariance(meat: Floats) -> Floats:
        return fit.bread @ (meat + one_sided) @ fit.bread

    independent = covariance(_row_meat(fit) if len(fit.beta) else _pair_meat(fit))
    model = fit.bread if votes.weight is None else covariance(_row_meat(fit, expected=True))
    ways, clustered, residual = list(clusters), [], np.empty(0)
    if ways:
        residual = np.concatenate([piece.y - chance for piece, _, chance in fit.pieces()])
    if len(ways) == 2:
        ways.append(numbered(ways[0].astype(np.int64) * (int(ways[1].max()) + 1) + ways[1]))
    for way in ways:
        found = covariance(_cluster_meat(fit, way, times(residual, votes.mass)))
        inflation = np.median(np.diag(found)[:k] / np.maximum(np.diag(independent)[:k], 1e-300))
        effective, shortfall = _cluster_sizes(fit, way, float(inflation))
        clustered.append(_Clustered(found / np.sqrt(np.outer(shortfall, shortfall)), effective))
    return Sandwich(model, independent, clustered)


def numbered(labels: Codes) -> Codes:
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def _pair_meat(fit: Fit) -> Floats:
    """Sum the squared residuals from each pair's tally, which is enough with no features."""
    votes, chance = fit.votes, win_chances(fit.theta)
    won, lost, split = votes.counted if votes.weight is None else votes.tally(votes.variance_mass)
    squares = np.maximum(won * chance.T**2 + lost * chance**2 - split, 0)
    return laplacian(squares + squares.T)


def _row_meat(fit: Fit, *, expected: bool = False) -> Floats:
    meat = _CrossProduct(fit.votes.k, len(fit.beta))
    for (rows, pair, y), x, chance in fit.pieces():
        squares = chance * (1 - chance) if expected else (y - chance) ** 2
        meat.add(pair, x, times(squares, fit.votes.variance_mass, rows))
    return meat.total()


def _one_sided(fit: Fit) -> Floats:
    """Return the model's own noise where one side always won, since residuals show none there."""
    k, meat = fit.votes.k, np.zeros_like(fit.bread)
    if (ties := fit.graph.ties).any():
        chance, met = win_chances(fit.theta), fit.votes.wins + fit.votes.wins.T
        meat[:k, :k] = laplacian((ties > 0) * (met + ties) * chance * chance.T)
    return meat


def _by_cluster(fit: Fit, way: Codes, values: Floats, sign: int) -> "scipy.sparse.csr_array":
    """Sum with clusters down and candidates across. As `b`, a candidate's values take `sign`."""
    votes, shape = fit.votes, (int(way.max()) + 1, fit.votes.k)
    as_a = scipy.sparse.csr_array((values, (way, votes.a)), shape=shape)
    return as_a + scipy.sparse.csr_array((sign * values, (way, votes.b)), shape=shape)


def _cluster_meat(fit: Fit, way: Codes, residual: Floats) -> Floats:
    k, scores = fit.votes.k, _by_cluster(fit, way, residual, -1)
    meat = np.zeros_like(fit.bread)
    for start in range(0, scores.shape[0], _CLUSTERS_AT_ONCE):
        some = scores[start : start + _CLUSTERS_AT_ONCE]
        meat[:k, :k] += (some.T @ some).toarray()
    style = np.empty((len(fit.features), scores.shape[0]))
    for place, feature in enumerate(fit.features):
        style[place] = np.bincount(way, feature * residual)
        meat[:k, k + place] = meat[k + place, :k] = scores.T @ style[place]
    meat[k:, k:] = style @ style.T
    return meat


def _cluster_sizes(fit: Fit, way: Codes, inflation: float) -> tuple[Floats, Floats]:
    """Return each parameter's effective clusters, and the share of its variance in the residuals.

    The fit follows its clusters, so G equal ones show (G − 1) / G. It follows a large one most,
    and the more that clustering inflates the variance, the more of it lies in the large ones.
    """
    k, mass = fit.votes.k, times(np.ones(len(way)), fit.votes.mass)
    sizes = _by_cluster(fit, way, mass, 1)
    who, size = sizes.indices.astype(np.intp), sizes.data
    total, squares, cubes = (np.bincount(who, x, k) for x in (size, size**2, size**2 * size))
    between = 1 - 1 / max(inflation, 1)
    usual = squares / total**2
    shown = 1 + usual - 2 * ((1 - between) * usual + between * cubes / squares / total)
    style = np.array([effective_count(np.bincount(way, mass * x**2)) for x in fit.features])
    effective, shown = np.concatenate([1 / usual, style]), np.concatenate([shown, 1 - 1 / style])
    return np.maximum(effective, 2), np.maximum(shown, 0.25)


def effective_count(sizes: Codes) -> float:
    """Return how many parts of equal size would be as evenly spread."""
    return float(sizes.sum() ** 2 / (sizes.astype(np.float64) ** 2).sum())
