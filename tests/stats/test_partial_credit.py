"""Partial credit under simulation. --thorough -s gives the figures in docs/statistics.md."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import decide

from ownbench import stats


@pytest.mark.parametrize(("n", "failures"), [(100, 0.02), (100, 0.04), (30, 0.1), (500, 0.005)])
def test_rare_total_failures_make_no_false_winner(n, failures, some_of):
    rng, trials, winners = np.random.default_rng(n), some_of(900), 0
    for _ in range(trials):
        ability = rng.uniform(0.75, 0.95, n)
        steady = ability * (1 - failures) + rng.normal(0, 0.01, n)
        brittle = np.where(rng.random(n) < failures, 0, ability)
        (pair,) = decide({"steady": steady, "brittle": brittle}).pairs
        winners += pair.winner is not None
        assert (pair.p <= 0.05) == (not pair.difference.low <= 0 <= pair.difference.high)
    print(f"\n{n} items, {failures:.1%} failures: a winner in {winners / trials:.3f}")
    assert winners <= 0.05 * trials


ROW = st.tuples(st.integers(0, 10), st.integers(3, 10), st.integers(1, 3), st.integers(0, 20))


@given(st.lists(ROW, min_size=1, max_size=40), st.booleans(), st.booleans(), st.integers(0, 3))
def test_the_test_and_the_interval_agree(rows, weighted, clustered, certain):
    a, b, weights, clusters = np.array(rows).T
    census = stats.Census((np.arange(len(a)) >= certain) * 1.0, 0.5 * (certain == 1))
    design = {
        "weights": weights if weighted else None,
        "clusters": clusters if clustered else None,
        "census": census if certain else None,
        "bounds": (0, 10),
    }
    gap, p = stats.difference(a, b, **design), stats.paired_test(a, b, **design)
    if p <= 0.05 or not gap.method.startswith("tango"):
        assert (p <= 0.05) == (not gap.low <= 0 <= gap.high)


@pytest.mark.parametrize(
    ("n", "spread", "gap", "most_lost"),
    [(100, 0.3, 0.08, 0.05), (100, 0.2, 0.055, 0.1), (100, 0.1, 0.028, 1), (500, 0.1, 0.0125, 0.1)],
)
def test_what_allowing_for_unseen_failures_costs_in_power(n, spread, gap, most_lost, some_of):
    rng, found = np.random.default_rng(0), []
    for _ in range(some_of(900)):
        gaps = np.clip(rng.normal(gap, spread, n), -1, 1)
        a, b = 0.5 + gaps / 2, 0.5 - gaps / 2
        found.append([stats.paired_test(a, b, bounds=bounds) <= 0.05 for bounds in (None, (0, 1))])
    flips, both = np.mean(found, axis=0)
    print(f"\n{n} items, gaps of {gap} ± {spread}: sign flips {flips:.2f}, both tests {both:.2f}")
    assert 0 <= flips - both <= most_lost
    assert both > 0.1
