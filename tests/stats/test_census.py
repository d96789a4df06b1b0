"""A census beside a sample: the arithmetic."""

import numpy as np
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from ownbench import stats

# Two requests are 60% of the traffic, and 100 drawn ones stand for the rest.
WEIGHTS = np.array([100.0, 50, *[1] * 100])
FACTORS = np.array([0.0, 0, *[1] * 100])
DESIGN = {"weights": WEIGHTS, "census": stats.Census(FACTORS)}


def scores(first, second, right=80):
    return np.array([first, second, *(np.arange(100) < right)], dtype=float)


def test_a_score_is_the_census_plus_the_share_of_the_rest():
    found = stats.mean(scores(1, 0), **DESIGN)
    low, high = proportion_confint(80, 100, method="wilson")
    assert (found.value, found.low, found.high) == approx(0.4 + 0.4 * np.array([0.8, low, high]))
    assert (found.n, found.method) == (102, "wilson, census")


def test_one_common_request_settles_a_comparison():
    good, cheap = scores(1, 1), scores(0, 1)
    gap = stats.difference(good, cheap, **DESIGN)
    assert (gap.value, gap.low, gap.high) == approx((0.4, 0.4, 0.4), abs=0.02)
    assert stats.paired_test(good, cheap, **DESIGN) < 1e-9
    assert stats.loss_bound(good, cheap, **DESIGN) == approx(-gap.low)


def test_where_the_census_is_level_the_rest_gets_at_least_the_exact_test():
    assert stats.paired_test(scores(1, 1), scores(1, 1, 76), **DESIGN) == stats.mcnemar(4, 0)


def test_the_rest_keeps_its_share_when_some_of_it_was_not_measured():
    values = scores(1, 1, 0)
    values[52:] = np.nan
    assert stats.mean(values, **DESIGN).value == approx(0.6)
    values[2:] = np.nan
    found = stats.mean(values, **DESIGN)
    assert (found.low, found.high) == approx((0.6, 1))


def test_answers_that_vary_add_their_variance():
    noisy = stats.Census(FACTORS, np.array([0.01, 0.04, *[9] * 100]))
    found = stats.mean(scores(0.5, 0.5, 0), weights=WEIGHTS, census=noisy, bounds=None)
    error = np.hypot(0.4 * 0.1, 0.2 * 0.2)
    assert found.high - found.value == approx(1.984 * error, rel=1e-3)


def test_a_census_alone_is_exact():
    found = stats.mean([1, 0], weights=[3, 1], census=stats.Census(np.zeros(2)))
    assert (found.value, found.low, found.high) == (0.75, 0.75, 0.75)
