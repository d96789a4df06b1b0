"""How far a Bradley-Terry fit can be trusted: sandwich variances, clustered in up to two ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from ownbench.stats.bradley_terry import CrossProduct, Fit, win_chances
from ownbench.stats.contests import Codes, Floats, laplacian, times

# The residuals of a few votes may all be near zero by luck. The variance is never less than if
# about this many of the votes behind a figure had been as noisy as the model allows.
_NOISY_VOTES = 8
# With fewer clusters than this behind a candidate, their spread says almost nothing.
_TOO_FEW = 3
_CLUSTERS_AT_ONCE = 1 << 14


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
        return self._spread(np.diag, lambda clusters: clusters)

    def gaps(self, k: int) -> Spread:
        """Of the difference between each two candidates."""
        return self._spread(
            lambda covariance: gap_variances(covariance[:k, :k]),
            lambda clusters: np.minimum.outer(clusters[:k], clusters[:k]),
        )

    def against(self, index: int, field: Floats) -> float:
        """The error of one candidate's gap to the mean of others, whose weights are `field`."""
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
    """`clusters` holds one or two arrays that number each row's cluster from 0."""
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
    """With no features, a pair's squared residuals follow from its tally."""
    votes, chance = fit.votes, win_chances(fit.theta)
    won, lost, split = votes.counted if votes.weight is None else votes.tally(votes.variance_mass)
    squares = np.maximum(won * chance.T**2 + lost * chance**2 - split, 0)
    return laplacian(squares + squares.T)


def _row_meat(fit: Fit, *, expected: bool = False) -> Floats:
    meat = CrossProduct(fit.votes.k, len(fit.beta))
    for (rows, pair, y), x, chance in fit.pieces():
        squares = chance * (1 - chance) if expected else (y - chance) ** 2
        meat.add(pair, x, times(squares, fit.votes.variance_mass, rows))
    return meat.total()


def _one_sided(fit: Fit) -> Floats:
    """Where one side always won, residuals show no noise, so the model's own is added."""
    k, meat = fit.votes.k, np.zeros_like(fit.bread)
    if (ties := fit.graph.ties).any():
        chance, met = win_chances(fit.theta), fit.votes.wins + fit.votes.wins.T
        meat[:k, :k] = laplacian((ties > 0) * (met + ties) * chance * chance.T)
    return meat


def _by_cluster(fit: Fit, way: Codes, values: Floats, sign: int) -> "scipy.sparse.csr_array":
    """Sums with clusters down and candidates across. As `b`, a candidate's values take `sign`."""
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
    """Each parameter's effective clusters, and the share of its variance that residuals show.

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
    """How many parts of equal size would be as evenly spread."""
    return float(sizes.sum() ** 2 / (sizes.astype(np.float64) ** 2).sum())
