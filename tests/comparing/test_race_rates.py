"""Races under simulation. --thorough -s gives the figures in docs/statistics.md."""

import numpy as np
import pytest
from support.helpers import by_name
from support.tables import raced

# So wide a margin lets short races stop for a tie.
ITEMS, MARGIN = 400, 0.1
FIRM = ("winner", "equivalent")


def drawn(rng, skills, design):
    """Return each candidate's scores, whose true mean is its skill, and the items' design."""
    clusters = np.arange(ITEMS) // (2 if design == "clustered" else 1)
    shape = (3 if design == "repeats" else 1, ITEMS)
    scores = {}
    for name, skill in zip("ABCDEF", skills, strict=False):
        chance = rng.beta(skill, 1 - skill, ITEMS)[clusters]
        scores[name] = rng.random(shape) < chance
    weights = rng.choice([1.0, 3.0], ITEMS) if design == "weighted" else None
    return scores, {"weights": weights, "clusters": clusters}


def cases(quick, *others):
    return [quick, *(pytest.param(*case, marks=pytest.mark.thorough) for case in others)]


@pytest.mark.parametrize(
    ("design", "size", "trials"),
    cases(
        ("plain", 2, 300),
        ("weighted", 2, 200),
        ("clustered", 2, 200),
        ("repeats", 2, 200),
        ("plain", 6, 150),
    ),
)
def test_a_race_among_equals_seldom_has_a_false_winner(design, size, trials, some_of):
    rng, trials, any_pair, named = np.random.default_rng(0), some_of(trials), 0, 0
    for _ in range(trials):
        scores, how = drawn(rng, [0.75] * size, design)
        # With no margin, the race goes on looking for a winner to the end.
        result = raced(scores, margin=0, **how)
        any_pair += any(pair.winner for pair in result.pairs)
        named += result.decision.status == "winner"
    print(
        f"\n{size} equals, {design}: any pair {any_pair / trials:.3f}, named {named / trials:.3f}"
    )
    assert named <= any_pair <= 0.05 * trials


@pytest.mark.thorough
def test_a_rival_that_is_all_but_as_good_as_the_best_is_seldom_the_winner():
    rng, trials, false = np.random.default_rng(1), 150, 0
    for _ in range(trials):
        decision = raced(drawn(rng, [0.755, 0.75, 0.75], "plain")[0], margin=0).decision
        false += decision.status == "winner" and decision.choice != "A"
    print(f"\nnear equals: a false winner in {false / trials:.3f}")
    assert false <= 0.05 * trials


@pytest.mark.parametrize(
    ("design", "trials"),
    cases(("plain", 200), ("weighted", 100), ("clustered", 100), ("repeats", 100)),
)
def test_cheaper_rivals_just_beyond_the_margin_are_seldom_a_firm_choice(design, trials, some_of):
    rng, trials, found = np.random.default_rng(2), some_of(trials), []
    skills = {"A": 0.85, **dict.fromkeys("BCD", 0.85 - MARGIN - 0.001)}
    for _ in range(trials):
        scores, how = drawn(rng, skills.values(), design)
        cost = {"A": 2.0, "B": 1.0, "C": 1.0, "D": 1.0}
        result = raced(scores, margin=MARGIN, cost=cost, **how)
        decision = result.decision
        loss, score = 0.85 - skills[decision.choice], by_name(result)[decision.choice].score
        covered = score.low <= skills[decision.choice] <= score.high
        found.append(
            (loss > MARGIN and decision.status in FIRM, loss > decision.loss_bound, covered)
        )
    wrong, beyond, covered = np.mean(found, axis=0)
    print(f"\n{design}: firm {wrong:.3f}, beyond its bound {beyond:.3f}, covered {covered:.3f}")
    assert wrong <= beyond <= 0.05
    assert covered >= 0.95


def test_a_race_that_stops_short_of_the_end_has_a_firm_verdict(some_of):
    rng, trials, stopped = np.random.default_rng(3), some_of(60), 0
    for _ in range(trials):
        scores, _ = drawn(rng, rng.uniform(0.75, 0.99, 4), "plain")
        cost = dict(zip(scores, rng.choice([1.0, 2.0, np.nan], 4), strict=True))
        result = raced(scores, margin=MARGIN, cost=cost)
        if sorted(result.stopping.items.values())[-2] < ITEMS:
            stopped += 1
            assert result.decision.status in FIRM
    assert stopped > trials / 3
