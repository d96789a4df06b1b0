"""The Bradley-Terry model, P(a wins) = σ(θa − θb + β·x), fitted by Newton's method."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ownbench.stats.contests import (
    Codes,
    Contests,
    Floats,
    Piece,
    WinGraph,
    laplacian,
    times,
    win_graph,
)

ELO = 400 / np.log(10)
_STEPS, _STYLE_STEPS = 500, 30
_LONGEST_STEP = 3.0
# The error that is left is about the square of the last step.
_DONE, _STYLE_DONE = 1e-6, 1e-4


class UnboundedError(ArithmeticError):
    """The votes put no bound on the effect of a feature."""

    def __init__(self, feature: int) -> None:
        self.feature = feature


@dataclass(frozen=True)
class Fit:
    """`theta` averages 0 in each group. `bread` inverts the information of θ and then β."""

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
    """Each piece of the votes, with its features and the chances that `a` wins."""
    gaps = np.subtract.outer(at[: votes.k], at[: votes.k])
    for piece in votes.pieces():
        x = features[:, piece.rows]
        yield piece, x, logistic(gaps.take(piece.pair) + at[votes.k :] @ x)


def logistic(gap: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-gap, 500))))


def win_chances(theta: Floats) -> Floats:
    return logistic(np.subtract.outer(theta, theta))


def fit(votes: Contests) -> Fit:
    """The maximum-likelihood fit. Only where it would be infinite are virtual ties added."""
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
    """Go on from a plain fit, with one row of `features` for each β. Each has unit spread."""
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


def _check_distinct(information: Floats, plain_bread: Floats) -> None:
    """A feature may only repeat who the candidates are, or the features before it."""
    k = len(plain_bread)
    own = information[k:, k:] - information[k:, :k] @ plain_bread @ information[:k, k:]
    for feature in range(len(own)):
        if own[feature, feature] <= 1e-8 * information[k + feature, k + feature]:
            raise UnboundedError(feature)
        own = own - np.outer(own[feature], own[feature]) / own[feature, feature]


def _pair_terms(theta: Floats, wins: Floats) -> tuple[Floats, Floats]:
    chance = win_chances(theta)
    gradient = (wins * chance.T - wins.T * chance).sum(axis=1)
    return gradient, laplacian((wins + wins.T) * chance * chance.T)


def _row_terms(votes: Contests, features: Floats, at: Floats) -> tuple[Floats, Floats]:
    k, information = votes.k, CrossProduct(votes.k, len(features))
    by_pair, by_feature = np.zeros(k * k), np.zeros(len(features))
    for (rows, pair, y), x, chance in _pieces(votes, features, at):
        residual = times(y - chance, votes.mass, rows)
        np.add.at(by_pair, pair, residual)
        by_feature += x @ residual
        information.add(pair, x, times(chance * (1 - chance), votes.mass, rows))
    return np.concatenate([_net(by_pair.reshape(k, k)), by_feature]), information.total()


def _net(sums: Floats) -> Floats:
    """From sums by pair, each candidate's sum as `a` less its sum as `b`."""
    return np.asarray(sums.sum(axis=-1) - sums.sum(axis=-2))


class CrossProduct:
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
    """The pseudo-inverse. Votes say nothing of a group's mean, so it is held at zero."""
    k = len(graph.group)
    means = np.zeros_like(information)
    means[:k, :k] = graph.together / graph.together.sum(axis=1)
    scale = np.trace(information[:k, :k]) / k or 1.0
    return np.asarray(np.linalg.inv(information + scale * means) - means / scale, dtype=np.float64)
