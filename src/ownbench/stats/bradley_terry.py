"""The Bradley-Terry model, P(a wins) = σ(θa − θb + β·x), fitted by Newton's method."""

from dataclasses import dataclass

import numpy as np

from ownbench.stats.contests import Codes, Contests, Floats, WinGraph, laplacian, times, win_graph

ELO = 400 / np.log(10)
_STEPS, _STYLE_STEPS = 500, 30
_LONGEST_STEP = 3.0
# The error that is left is about the square of the last step.
_DONE = 1e-6
_ROWS_AT_ONCE = 1 << 17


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

    def chances(self) -> Floats:
        """For each row, the chance that `a` wins."""
        if not len(self.beta):
            return win_chances(self.theta).take(self.votes.pair)
        gaps = np.subtract.outer(self.theta, self.theta).ravel()
        return logistic(gaps[self.votes.pair] + self.beta @ self.features)


def logistic(gap: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(gap, -500, 500)))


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
        if size < _DONE:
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
    k = votes.k
    gaps = np.subtract.outer(at[:k], at[:k]).ravel()
    gradient, information = np.zeros(len(at)), np.zeros((len(at), len(at)))
    # Pieces stay in the processor's cache, and bound the memory.
    size = max(_ROWS_AT_ONCE, 2 * k * k)
    for start in range(0, len(votes.y), size):
        rows = slice(start, start + size)
        pair, x = votes.pair[rows], features[:, rows]
        mass = None if votes.mass is None else votes.mass[rows]
        chance = logistic(gaps[pair] + at[k:] @ x)
        residual = times(votes.y[rows] - chance, mass)
        gradient += np.concatenate([_net(k, pair, residual), x @ residual])
        information += cross_product(k, pair, x, times(chance * (1 - chance), mass))
    return gradient, information


def _net(k: int, pair: Codes, values: Floats) -> Floats:
    """Each candidate's sum as `a`, less its sum as `b`."""
    sums = np.bincount(pair, values, k * k).reshape(k, k)
    return np.asarray(sums.sum(axis=1) - sums.sum(axis=0), dtype=np.float64)


def cross_product(k: int, pair: Codes, features: Floats, weights: Floats) -> Floats:
    """X'WX, where a row of X is +1 for `a`, −1 for `b` and then the features."""
    links = np.bincount(pair, weights, k * k).reshape(k, k)
    product = np.empty((k + len(features),) * 2)
    product[:k, :k] = laplacian(np.asarray(links + links.T, dtype=np.float64))
    for place, feature in enumerate(features, k):
        weighted = feature * weights
        product[place] = product[:, place] = np.concatenate(
            [_net(k, pair, weighted), features @ weighted]
        )
    return product


def _inverse(information: Floats, graph: WinGraph) -> Floats:
    """The pseudo-inverse. Votes say nothing of a group's mean, so it is held at zero."""
    k = len(graph.group)
    means = np.zeros_like(information)
    means[:k, :k] = graph.together / graph.together.sum(axis=1)
    scale = np.trace(information[:k, :k]) / k or 1.0
    return np.asarray(np.linalg.inv(information + scale * means) - means / scale, dtype=np.float64)
