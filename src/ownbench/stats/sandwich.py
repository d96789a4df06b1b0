"""How far a Bradley-Terry fit can be trusted: sandwich variances, clustered in up to two ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from ownbench.stats.bradley_terry import Fit, cross_product, win_chances
from ownbench.stats.contests import Codes, Floats, laplacian, times

# The residuals of a few votes may all be near zero by luck. The variance is never less than if
# about this many of the votes behind a figure had been as noisy as the model allows.
_NOISY_VOTES = 8
# With fewer clusters than this behind a candidate, their spread says almost nothing.
_TOO_FEW = 3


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
        # The usual sum can fall below its own parts, and even below zero.
        total = np.maximum(parts[0] + parts[1] - parts[2], np.maximum(parts[0], parts[1]))
        noise = parts[0] ** 2 / freedoms[0] + parts[1] ** 2 / freedoms[1]
        freedom = np.divide(total**2, noise, where=noise > 0, out=np.ones_like(total))
        return Spread(np.sqrt(total), np.maximum(freedom, np.minimum(freedoms[0], freedoms[1])))


def gap_variances(covariance: Floats) -> Floats:
    own = np.diag(covariance)
    return np.maximum(np.add.outer(own, own) - 2 * covariance, 0)


def sandwich(fit: Fit, clusters: Sequence[Codes] = ()) -> Sandwich:
    """`clusters` holds one or two arrays that number each row's cluster from 0."""
    votes, k, chance = fit.votes, fit.votes.k, fit.chances()
    residual = votes.y - chance
    squared = votes.count if votes.weight is None else times(votes.weight**2, votes.count)
    one_sided = _one_sided(fit)

    def covariance(meat: Floats) -> Floats:
        return fit.bread @ (meat + one_sided) @ fit.bread

    def of_rows(variance: Floats) -> Floats:
        return covariance(cross_product(k, votes.pair, fit.features, times(variance, squared)))

    model = fit.bread if votes.weight is None else of_rows(chance * (1 - chance))
    ways, clustered = list(clusters), []
    if len(ways) == 2:
        both = ways[0].astype(np.int64) * (int(ways[1].max()) + 1) + ways[1]
        ways.append(np.unique(both, return_inverse=True)[1])
    for way in ways:
        effective = np.maximum(_effective_clusters(fit, way), 2)
        # Residuals of G clusters are too small by (G − 1) / G, since the fit follows them.
        grown = np.sqrt(effective / (effective - 1))
        meat = _cluster_meat(fit, way, times(residual, votes.mass))
        clustered.append(_Clustered(covariance(meat) * np.outer(grown, grown), effective))
    return Sandwich(model, of_rows(residual**2), clustered)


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
    meat = np.empty_like(fit.bread)
    meat[:k, :k] = (scores.T @ scores).toarray()
    style = np.empty((len(fit.features), scores.shape[0]))
    for place, feature in enumerate(fit.features):
        style[place] = np.bincount(way, feature * residual)
        meat[:k, k + place] = meat[k + place, :k] = scores.T @ style[place]
    meat[k:, k:] = style @ style.T
    return meat


def _effective_clusters(fit: Fit, way: Codes) -> Floats:
    mass = times(np.ones(len(way)), fit.votes.mass)
    sizes = _by_cluster(fit, way, mass, 1)
    totals, squares = (np.bincount(sizes.indices, sizes.data**n, fit.votes.k) for n in (1, 2))
    own = np.divide(totals**2, squares, where=squares > 0, out=np.zeros(fit.votes.k))
    style = [effective_count(np.bincount(way, mass * feature**2)) for feature in fit.features]
    return np.concatenate([own, style])


def effective_count(sizes: Codes) -> float:
    """How many parts of equal size would be as evenly spread."""
    return float(sizes.sum() ** 2 / (sizes.astype(np.float64) ** 2).sum())
