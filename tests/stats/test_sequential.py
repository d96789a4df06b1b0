import numpy as np
import pytest
from scipy import integrate

from ownbench.stats import sequential
from ownbench.stats.sequential import Design

LOOKS = [*range(16, 160, 16), *range(160, 601, 40)]


def designs(kind, random, n=600):
    weights = random.lognormal(0, 0.7, n) if kind == "weighted" else None
    clusters = np.arange(n) // 4 if kind == "clustered" else None
    return Design.of(n, weights, clusters)


def draw(kind, random, chance, n=600):
    size = 4 if kind == "clustered" else 1
    return np.repeat(random.random(n // size) < chance, size).astype(float)


def up_to(values, n):
    return np.where(np.arange(len(values)) < n, values, np.nan)


@pytest.mark.parametrize(("wins", "losses"), [(12, 2), (60, 25), (1100, 900), (0, 20)])
def test_the_wealth_is_the_mixture_that_quadrature_gives(wins, losses):
    a = np.array([1.0] * wins + [0.0] * losses + [1.0] * 30)
    b = np.array([0.0] * wins + [1.0] * losses + [1.0] * 30)
    more, fewer = max(wins, losses), min(wins, losses)
    wealth, _ = integrate.quad(
        lambda u: np.exp(more * np.log1p(u * u) + fewer * np.log1p(-u * u)), 0, 1
    )
    p = sequential.paired_test(a, b, Design.of(len(a), None, None))
    assert p == pytest.approx(2 / wealth, rel=0.02)


@pytest.mark.parametrize("kind", ["plain", "weighted", "clustered"])
def test_looking_again_and_again_keeps_the_error_rate(kind):
    random, false = np.random.default_rng(1), 0
    for _ in range(400):
        design, a, b = designs(kind, random), draw(kind, random, 0.7), draw(kind, random, 0.7)
        false += min(sequential.paired_test(up_to(a, n), b, design) for n in LOOKS) <= 0.05
    assert false <= 0.05 * 400


def test_small_steady_gains_do_not_outvote_rare_total_failures():
    random, false = np.random.default_rng(2), 0
    design, b = Design.of(600, None, None), np.full(600, 0.95)
    for _ in range(300):
        a = (random.random(600) < 0.95).astype(float)
        false += min(sequential.paired_test(up_to(a, n), b, design) for n in LOOKS) <= 0.05
    assert false <= 0.05 * 300


@pytest.mark.parametrize("kind", ["plain", "weighted", "clustered"])
def test_intervals_hold_at_the_worst_moment_to_stop(kind):
    random, missed = np.random.default_rng(3), 0
    for _ in range(200):
        design, values = designs(kind, random), draw(kind, random, 0.9)
        worst = max(LOOKS, key=lambda n: abs(values[:n].mean() - 0.9) * n**0.5)
        found = sequential.mean(up_to(values, worst), design, (0, 1))
        missed += not found.low <= 0.9 <= found.high
    assert missed <= 0.05 * 200


def test_intervals_are_not_needlessly_wide():
    values = (np.arange(1000) % 10 < 7).astype(float)
    found = sequential.mean(values, Design.of(1000, None, None), (0, 1))
    usual = 2 * 1.96 * (0.21 / 1000) ** 0.5
    assert usual < found.high - found.low < 1.9 * usual


def test_quantiles_are_bounded_only_with_enough_values():
    values, design = np.random.default_rng(4).permutation(1000) / 1000, Design.of(1000, None, None)
    found = sequential.quantile(values, 0.95, design)
    assert 0.91 < found.low < found.value == 0.949 < found.high < 0.98
    assert sequential.quantile(up_to(values, 40), 0.95, design).high is None
