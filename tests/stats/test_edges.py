import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ownbench import stats


def test_nothing_measured_is_undefined_with_a_reason():
    for estimate in (stats.mean([]), stats.mean([None]), stats.difference([1, None], [None, 1])):
        assert (estimate.value, estimate.low, estimate.n) == (None, None, 0)
        assert estimate.reason


def test_repeats_are_averaged_within_an_item_first():
    estimate = stats.mean([[1, 1, 1], [0, None, None]])
    assert (estimate.value, estimate.n) == (0.5, 2)
    once = [1] * 15 + [0] * 5
    assert stats.mean([[score] * 10 for score in once]) == stats.mean(once)


@pytest.mark.parametrize("value", [0.0, 0.3, 1.0])
@pytest.mark.parametrize(
    "design", [{}, {"weights": range(1, 21)}, {"clusters": np.arange(20) // 4}]
)
def test_equal_scores_get_an_interval_with_width(value, design):
    for estimate in (
        stats.mean([value] * 20, **design),
        stats.difference([value] * 20, [value] * 20, **design),
    ):
        assert estimate.high - estimate.low > 0.1


def test_copies_in_one_cluster_add_no_certainty():
    a, b = [1] * 8 + [0] * 12, [1] * 4 + [0] * 16
    copies = {"clusters": np.repeat(np.arange(20), 10)}
    assert stats.paired_test(np.repeat(a, 10), np.repeat(b, 10), **copies) == stats.paired_test(
        a, b
    )
    assert stats.mean(np.repeat(a, 10), **copies).low <= stats.mean(a).low


def test_one_cluster_says_nothing():
    estimate = stats.mean([1, 1, 0], clusters=["x"] * 3)
    assert (estimate.low, estimate.high) == (0, 1)
    assert stats.paired_test([1] * 50, [0] * 50, clusters=[0] * 50) == 1


def test_too_few_values_leave_p95_unbounded_above():
    assert stats.quantile(range(30), 0.95).high is None
    assert stats.quantile(range(300), 0.95).high is not None


def test_rank_ranges():
    assert stats.rank_ranges(4, [(0, 2), (0, 3), (1, 3)]) == [(1, 2), (1, 3), (2, 4), (3, 4)]


@pytest.mark.parametrize(
    "call",
    [
        lambda: stats.mean([0, 7]),
        lambda: stats.mean([np.inf]),
        lambda: stats.mean([0, 1], weights=[1, -1]),
        lambda: stats.mean([0, 1], clusters=[1]),
        lambda: stats.difference([0, 1], [1]),
        lambda: stats.holm([np.nan]),
    ],
)
def test_misuse_is_refused(call):
    with pytest.raises(ValueError, match=r"must|outside"):
        call()


ROWS = st.lists(
    st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0.01, 100), st.integers(0, 9)),
    min_size=1,
    max_size=30,
)


@given(ROWS)
def test_intervals_hold_their_value_and_are_symmetric_in_the_candidates(rows):
    a, b, weights, clusters = zip(*rows, strict=True)
    design = {"weights": weights, "clusters": clusters}
    score = stats.mean(a, **design)
    assert 0 <= score.low <= score.value <= score.high <= 1
    forth, back = stats.difference(a, b, **design), stats.difference(b, a, **design)
    assert -1 <= forth.low <= forth.value <= forth.high <= 1
    assert (forth.low, forth.high) == approx((-back.high, -back.low), abs=1e-5)
    assert stats.paired_test(a, b, **design) == approx(stats.paired_test(b, a, **design))
