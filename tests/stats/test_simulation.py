"""Error rates by seeded simulation. Run with -s to see the figures in docs/statistics.md."""

import numpy as np
import pytest
from scipy.stats import binom

from ownbench import stats

SIZES = (20, 50, 100, 200, 500)
ACCURACIES = (0.5, 0.65, 0.8, 0.9, 0.95)
TRIALS = 1500


def covered(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def test_plain_coverage_exactly():
    rates = []
    for n in SIZES:
        estimates = [stats.mean([1] * k + [0] * (n - k)) for k in range(n + 1)]
        for p in ACCURACIES:
            rates.append(
                sum(binom.pmf(k, n, p) for k, e in enumerate(estimates) if e.low <= p <= e.high)
            )
    print(f"\nplain: {min(rates):.3f} to {max(rates):.3f}")
    assert min(rates) >= 0.92


def uneven_weights(rng, n, p):
    return stats.mean(rng.random(n) < p, weights=rng.lognormal(0, 1, n))


def oversampled_hard_stratum(rng, n, p):
    rare = np.arange(n) < n // 2
    chance = np.where(rare, p - 0.3, p + 0.03)
    return stats.mean(rng.random(n) < chance, weights=np.where(rare, 1, 10))


def _clustered(rng, clusters, p, correlation, weights=None):
    spread = 1 / correlation - 1
    chance = rng.beta(p * spread, (1 - p) * spread, len(clusters))[clusters]
    return stats.mean(rng.random(len(clusters)) < chance, clusters=clusters, weights=weights)


def clusters_of_five(rng, n, p):
    return _clustered(rng, np.arange(n) // 5, p, 0.3)


def uneven_tight_clusters(rng, n, p):
    return _clustered(rng, np.repeat(np.arange(n), rng.geometric(0.2, n))[:n], p, 0.5)


def weighted_clusters(rng, n, p):
    clusters = np.arange(n) // 4
    return _clustered(rng, clusters, p, 0.3, rng.lognormal(0, 0.7, n)[clusters])


def three_repeats(rng, n, p):
    return stats.mean(rng.random((n, 3)) < rng.beta(p, 1 - p, (n, 1)))


def skewed_partial_credit(rng, n, p):
    return stats.mean(rng.beta(2 * p, 2 * (1 - p), n))


@pytest.mark.parametrize(
    "draw",
    [
        uneven_weights,
        oversampled_hard_stratum,
        clusters_of_five,
        uneven_tight_clusters,
        weighted_clusters,
        three_repeats,
        skewed_partial_credit,
    ],
)
def test_coverage(draw):
    rng = np.random.default_rng(0)
    rates = {
        (n, p): covered([draw(rng, n, p) for _ in range(TRIALS)], p)
        for n in (20, 100, 500)
        for p in (0.5, 0.8, 0.95)
    }
    print(f"\n{draw.__name__}: {min(rates.values()):.3f} to {max(rates.values()):.3f}")
    assert min(rates.values()) >= 0.92, rates
    # An interval from 0 to 1 would cover too.
    assert rates[500, 0.5] <= 0.975


def test_ignoring_clusters_would_fail():
    rng = np.random.default_rng(0)
    draws = [rng.random(500) < np.repeat(rng.beta(0.8, 0.2, 100), 5) for _ in range(500)]
    assert covered(map(stats.mean, draws), 0.8) < 0.85


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("n", [20, 100, 500])
def test_coverage_of_differences(n, clustered):
    rng = np.random.default_rng(n)
    clusters = np.arange(n) // (5 if clustered else 1)

    def draw():
        chance = rng.beta(1.6, 0.4, (2, n))[:, clusters] * [[1], [0.9]]
        return stats.difference(*(rng.random((2, n)) < chance), clusters=clusters)

    assert covered([draw() for _ in range(1000)], 0.08) >= 0.92


@pytest.mark.parametrize(("n", "q"), [(20, 0.5), (80, 0.95), (500, 0.5), (500, 0.95)])
def test_coverage_of_quantiles(n, q):
    rng = np.random.default_rng(n)
    estimates = [stats.quantile(rng.exponential(size=n), q) for _ in range(TRIALS)]
    assert covered(estimates, -np.log(1 - q)) >= 0.93


@pytest.mark.parametrize(("only_a", "only_b", "margin"), [(0.07, 0.03, 0), (0.05, 0.05, 0.03)])
def test_the_items_needed_give_the_promised_power(only_a, only_b, margin):
    shares = [only_a, only_b, 1 - only_a - only_b]
    pilot = np.repeat([0, 1, 2], np.round(np.multiply(shares, 200)).astype(int))
    n = stats.items_needed(pilot != 1, pilot != 0, margin=margin)
    rng = np.random.default_rng(0)

    def settled():
        kinds = rng.choice(3, n, p=shares)
        a, b = kinds != 1, kinds != 0
        return stats.loss_bound(a, b) <= margin if margin else stats.paired_test(a, b) <= 0.05

    assert 0.72 <= np.mean([settled() for _ in range(600)]) <= 0.88
