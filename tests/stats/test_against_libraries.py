"""Each method against an independent implementation or a published figure."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize
from scipy import stats as scipy_stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from ownbench import stats
from ownbench.stats.sample import Sample


def paired(both, only_a, only_b, neither):
    a = [1] * both + [1] * only_a + [0] * only_b + [0] * neither
    b = [1] * both + [0] * only_a + [1] * only_b + [0] * neither
    return a, b


@pytest.mark.parametrize(("k", "n"), [(400, 500), (12, 12), (0, 7), (1, 1), (19, 20), (3, 12032)])
def test_binary_scores_get_wilsons_interval(k, n):
    estimate = stats.mean([1] * k + [0] * (n - k))
    assert (estimate.low, estimate.high) == approx(
        proportion_confint(k, n, method="wilson"), abs=1e-12
    )
    assert (estimate.value, estimate.n, estimate.method) == (k / n, n, "wilson")


def test_fault_34_paired_data_gets_a_paired_test():
    assert stats.paired_test(*paired(68, 12, 2, 18)) == approx(0.0129, abs=5e-5)


@pytest.mark.parametrize(("b", "c"), [(12, 2), (0, 0), (5, 5), (0, 9), (209, 152), (1972, 1387)])
def test_mcnemar(b, c):
    oracle = mcnemar([[30, b], [c, 30]], exact=True).pvalue
    assert stats.paired_test(*paired(30, b, c, 30)) == approx(oracle, rel=1e-9)


def test_holm():
    p = np.random.default_rng(0).beta(0.3, 2, 40)
    assert stats.holm(p) == approx(multipletests(p, method="holm")[1])
    assert stats.holm([]) == []


@pytest.mark.parametrize(("b", "c", "n"), [(12, 2, 100), (0, 0, 50), (4, 0, 200), (9, 1, 10)])
def test_binary_differences_get_tangos_interval(b, c, n):
    def z(delta):
        linear = -b - c + (2 * n - b + c) * delta
        q = (np.sqrt(linear**2 + 8 * n * c * delta * (1 - delta)) - linear) / (4 * n)
        return (b - c - n * delta) / np.sqrt(n * (2 * q + delta * (1 - delta)))

    centre, critical = (b - c) / n, scipy_stats.norm.ppf(0.975)
    low = optimize.brentq(lambda d: z(d) - critical, -1 + 1e-9, centre - 1e-9)
    high = optimize.brentq(lambda d: z(d) + critical, centre + 1e-9, 1 - 1e-9)
    estimate = stats.difference(*paired(n - b - c, b, c, 0))
    assert (estimate.value, estimate.low, estimate.high) == approx((centre, low, high), abs=1e-7)


def test_clustered_variance_is_the_cluster_robust_one():
    rng = np.random.default_rng(1)
    clusters = np.arange(1000) // 5
    scores = (rng.random(1000) < rng.beta(2, 1, 200)[clusters]) * 1.0
    fit = sm.OLS(scores, np.ones(1000)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    assert Sample.of(scores, None, clusters).variance == approx(fit.bse[0] ** 2)
    estimate = stats.mean(scores, clusters=clusters)
    assert (estimate.low, estimate.high) == approx(fit.conf_int()[0], abs=0.004)


def test_weighted_variance_is_the_sandwich():
    rng = np.random.default_rng(2)
    scores, weights = rng.random(300), rng.lognormal(0, 1, 300)
    fit = sm.WLS(scores, np.ones(300), weights=weights).fit(cov_type="HC2")
    sample = Sample.of(scores, weights, None)
    assert (sample.mean, sample.variance) == approx((fit.params[0], fit.bse[0] ** 2))


def test_open_ended_values_get_students_interval():
    costs = np.random.default_rng(3).lognormal(0, 1, 40)
    estimate = stats.mean(costs, bounds=None)
    assert (estimate.low, estimate.high) == approx(DescrStatsW(costs).tconfint_mean())


def test_continuous_differences_are_near_the_paired_t_interval():
    rng = np.random.default_rng(4)
    a = rng.uniform(0, 1, 400)
    b = rng.uniform(0.1, 1, 400)
    estimate = stats.difference(b, a)
    low, high = DescrStatsW(b - a).tconfint_mean()
    assert (estimate.low, estimate.high) == approx((low, high), abs=0.004)


@pytest.mark.parametrize("lattice", [False, True])
def test_sign_flip_is_the_exact_permutation_test(lattice):
    rng = np.random.default_rng(5)
    a, b = (rng.integers(0, 4, (2, 13)) / 3) if lattice else rng.random((2, 13))
    oracle = scipy_stats.permutation_test(
        [a - b], np.sum, permutation_type="samples", n_resamples=np.inf
    )
    assert stats.paired_test(a, b, bounds=None) == approx(
        oracle.pvalue, abs=1e-3 * (not lattice) + 1e-12
    )


@pytest.mark.parametrize("n", [150, 600, 3000])
def test_sign_flip_on_large_samples_matches_random_flips(n):
    rng = np.random.default_rng(n)
    gaps = rng.normal(0, 0.2, n)
    gaps += 2.1 * 0.2 / np.sqrt(n) - gaps.mean()
    sums = np.concatenate([rng.choice([-1, 1], (2000, n)) @ gaps for _ in range(15)])
    assert stats.paired_test(gaps, np.zeros(n), bounds=None) == approx(
        np.mean(abs(sums) >= gaps.sum()), abs=0.004
    )


def test_sign_flip_resolves_the_tiny_p_values_that_holm_needs():
    gaps = np.random.default_rng(6).uniform(0.1, 1, 40)
    assert stats.paired_test(gaps, np.zeros(40), bounds=None) == approx(2 / 2**40)


def test_the_saddlepoint_on_a_lattice_matches_the_exact_distribution():
    ones, twos = (2600, 2400), (1030, 970)
    gaps = np.repeat([0.5, -0.5, 1, -1], [*ones, *twos])
    heads = np.arange(2001)
    # The sum in halves is (2 · Binomial(5000) − 5000) + 2 · (2 · Binomial(2000) − 2000).
    needed = (320 + 5000 - 2 * (2 * heads - 2000)) / 2
    tail = scipy_stats.binom.pmf(heads, 2000, 0.5) @ scipy_stats.binom.sf(needed - 1, 5000, 0.5)
    assert stats.paired_test(gaps, 0 * gaps, bounds=None) == approx(2 * tail, rel=1e-3)


@pytest.mark.parametrize("q", [0.5, 0.95])
def test_quantiles(q):
    rng = np.random.default_rng(7)
    times, weights = rng.exponential(size=200), rng.integers(1, 5, 200)
    assert stats.quantile(times, q).value == np.quantile(times, q, method="inverted_cdf")
    assert stats.quantile(times, q, weights=weights).value == np.quantile(
        np.repeat(times, weights), q, method="inverted_cdf"
    )
