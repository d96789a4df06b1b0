"""The whole decision under simulation. --thorough -s gives the figures in docs/statistics.md."""

import numpy as np
import pytest
from support.tables import decide


@pytest.mark.parametrize("design", ["plain", "weighted", "clustered"])
def test_six_equal_candidates_seldom_have_a_false_winner(design, some_of):
    rng = np.random.default_rng(0)
    n, trials = 250, some_of(1000 if design == "plain" else 500)
    clusters = np.arange(n) // (5 if design == "clustered" else 1)
    any_pair = named = uncorrected = 0
    for _ in range(trials):
        chance = rng.beta(3, 1, (6, n))[:, clusters]
        weights = rng.choice([1.0, 5.0], n) if design == "weighted" else None
        scores = dict(zip("ABCDEF", rng.random((6, n)) < chance, strict=True))
        result = decide(scores, weights=weights, clusters=clusters)
        any_pair += any(pair.winner for pair in result.pairs)
        named += result.decision.status == "winner"
        uncorrected += any(pair.p <= 0.05 for pair in result.pairs)
    print(
        f"\n{design}: any pair {any_pair / trials:.3f}, named {named / trials:.3f}, "
        f"uncorrected {uncorrected / trials:.3f}"
    )
    assert named <= any_pair <= 0.05 * trials
    assert uncorrected > 0.15 * trials


def independent(rng, n):
    return rng.random(n) < 0.85, rng.random(n) < 0.77


def worse_only_where_they_differ(rng, n):
    luck = rng.random(n)
    return luck < 0.95, luck < 0.87


def rare_total_failures(rng, n):
    good = rng.uniform(0.7, 0.9, n)
    return good, np.where(rng.random(n) < 0.1, 0, good + rng.normal(0, 0.01, n))


def a_little_better_but_for_total_failures(rng, n):
    good = rng.uniform(0.78, 0.88, n)
    return good, np.where(rng.random(n) < 0.128, 0, good + 0.03)


@pytest.mark.parametrize(
    "draw",
    [
        a_little_better_but_for_total_failures,
        independent,
        worse_only_where_they_differ,
        rare_total_failures,
    ],
)
def test_a_cheaper_candidate_8_points_worse_is_seldom_endorsed(draw, some_of):
    rng = np.random.default_rng(0)
    rates = {}
    for n in (1, 3, 10, 20, 50, 100, 200, 500, 2000):
        trials = some_of(400 if n < 500 else 100)
        endorsed = 0
        for _ in range(trials):
            good, bad = draw(rng, n)
            decision = decide({"good": good, "bad": bad}, cost={"good": 2, "bad": 1}).decision
            endorsed += decision.choice == "bad" and decision.status in ("winner", "equivalent")
        rates[n] = endorsed / trials
    print(f"\n{draw.__name__}: at most {max(rates.values()):.3f}")
    assert max(rates.values()) <= 0.05, rates


def test_the_loss_bound_holds_for_whichever_candidate_is_picked():
    rng = np.random.default_rng(0)
    truth = dict(zip("ABCDE", [0.80, 0.77, 0.77, 0.77, 0.77], strict=True))
    missed = 0
    for _ in range(500):
        decision = decide({name: rng.random(300) < p for name, p in truth.items()}).decision
        missed += 0.80 - truth[decision.choice] > decision.loss_bound
    assert missed <= 25


def test_equal_candidates_become_equivalent_with_enough_items():
    rng = np.random.default_rng(0)
    statuses = [
        decide(
            {name: rng.random(6000) < 0.85 for name in "AB"}, cost={"A": 1, "B": 2}
        ).decision.status
        for _ in range(20)
    ]
    assert statuses.count("equivalent") >= 17


@pytest.mark.parametrize("n", [20, 50, 200])
def test_the_interval_of_a_skewed_cost(n):
    rng = np.random.default_rng(n)
    draws = (decide({"A": np.ones(n)}, cost={"A": rng.lognormal(0, 1.2, n)}) for _ in range(600))
    costs = [result.scores[0].cost_per_1000 for result in draws]
    assert np.mean([cost.low <= 1000 * np.exp(0.72) <= cost.high for cost in costs]) >= 0.92
