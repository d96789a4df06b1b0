import csv
import random

import numpy as np
import pytest
from support.votes import games, ratings_of, rows_of, simulated

import ownbench
from ownbench import InputError

CYCLE = [("ant", "bee", 60, 40), ("bee", "cat", 70, 30), ("cat", "ant", 20, 80)]


def test_published_strengths(shared_data):
    folder = shared_data / "battles" / "llmfao"
    with (folder / "published_scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["algorithm"] == "bradley_terry"]
    found = ownbench.rank(folder / "crowd-comparisons.csv")
    assert {row.candidate: row.strength for row in found.ratings} == pytest.approx(
        {row["item"]: float(row["score"]) for row in rows}, abs=1e-9
    )
    assert found.clustered_by == ["prompt", "worker"]
    assert found.sampling.uneven


def test_the_elo_scale():
    found = ownbench.rank(games(("x", "y", 1000, 100)))
    assert ratings_of(found) == {"x": 1200, "y": 800}
    assert [row.rank for row in found.ratings] == [(1, 1), (2, 2)]
    chance, back = found.win_chances[0][1], found.win_chances[1][0]
    assert (chance.value, chance.n) == (pytest.approx(10 / 11), 1100)
    assert (chance.low, chance.high) == pytest.approx((0.8906, 0.9247), abs=1e-4)
    assert back.low == pytest.approx(1 - chance.high)
    assert found.summary == "x is first, beyond noise."


def test_an_unbeaten_candidate_is_first_with_a_finite_rating():
    found = ownbench.rank(games(("A", "B", 4, 0)))
    first, second = found.ratings
    assert first.candidate == "A"
    assert first.rating.value - second.rating.value == pytest.approx(400 * np.log10(9))
    assert "Unbeaten: A. Never won: B." in found.warnings[0]
    # Four heads in a row prove nothing, and no size of gap is ruled out.
    assert first.rank == (1, 2)
    assert (first.rating.high, second.rating.low, found.win_chances[0][1].high) == (None, None, 1)
    assert first.rating.low < 1000
    assert ownbench.rank(games(("A", "B", 20, 0))).ratings[0].rank == (1, 1)


def test_in_a_chain_of_unbeaten_candidates_no_gap_has_a_ceiling():
    found = ownbench.rank(games(("A", "B", 30, 0), ("B", "C", 30, 0), ("C", "D", 30, 0)))
    open_sides = [(row.rating.low is None, row.rating.high is None) for row in found.ratings]
    assert open_sides == [(False, True), (True, True), (True, True), (True, False)]
    middle = found.win_chances[1][2]
    assert (middle.high, middle.low > 0.5) == (1, True)
    assert "one-sided votes: B and C." in found.warnings[0]


def test_equal_ratings_name_no_leader():
    assert ownbench.rank(games(("A", "B", 4, 4))).summary == "A and B share the highest rating."


def test_an_unbeaten_newcomer_leaves_the_others_gaps_alone():
    before = ratings_of(ownbench.rank(games(*CYCLE)))
    found = ownbench.rank(games(*CYCLE, ("new", "ant", 3, 0)))
    after = ratings_of(found)
    assert after["ant"] - after["cat"] == pytest.approx(before["ant"] - before["cat"])
    open_ended = [r.candidate for r in found.ratings if None in (r.rating.low, r.rating.high)]
    assert open_ended == ["new"]


@pytest.mark.parametrize("link", [{"winner": "tie"}, {"winner": "model_a"}])
def test_one_vote_between_two_fields_proves_nothing(link):
    rows = games(("a", "b", 500, 500), ("c", "d", 500, 500))
    found = ownbench.rank([*rows, {"model_a": "a", "model_b": "c", **link}])
    assert {row.rank for row in found.ratings} == {(1, 4)}


def test_ties_alone_do_not_give_certainty():
    rating = ownbench.rank([{"a": "x", "b": "y", "winner": "tie"}] * 30).ratings[0].rating
    assert rating.high - rating.low > 30


def test_groups_that_never_met_get_no_joint_ranking():
    found = ownbench.rank(games(("A", "B", 90, 10), ("C", "D", 6, 4)))
    assert [(row.candidate, row.group, row.rank) for row in found.ratings] == [
        ("A", 1, (1, 3)),
        ("B", 1, (2, 4)),
        ("C", 2, (1, 4)),
        ("D", 2, (1, 4)),
    ]
    assert found.summary.startswith("No joint ranking")
    assert "never met" in found.warnings[0]
    assert found.win_chances[0][2].value is None
    assert {found.next_pairs[0].a, found.next_pairs[0].b} & {"A", "B"} in ({"A"}, {"B"})


@pytest.mark.parametrize("more", [[], [("cat", "dog", 5, 0)], [("dog", "eel", 9, 5)]])
def test_names_order_and_sides_do_not_matter(more):
    renamed = {"ant": "zed", "bee": "yak", "cat": "xen", "dog": "ذئب", "eel": "vole"}
    rows = games(*[(renamed[b], renamed[a], lost, won) for a, b, won, lost in CYCLE + more])
    random.Random(0).shuffle(rows)
    one, other = ownbench.rank(games(*CYCLE, *more)), ownbench.rank(rows)
    assert [(renamed[row.candidate], row.rating, row.rank) for row in one.ratings] == [
        (row.candidate, row.rating, row.rank) for row in other.ratings
    ]


def test_any_small_set_of_votes_gives_a_sound_board():
    rng = np.random.default_rng(0)
    for _ in range(60):
        n = int(rng.integers(1, 40))
        design = {"prompts": (int(rng.integers(9)), 0.2), "voters": (int(rng.integers(9)), 0.2)}
        rows = rows_of(simulated(rng, rng.normal(0, 3, rng.integers(2, 9)), n, 0.3, **design))
        for row in rows:
            row |= dict(
                zip(
                    ["len_a", "len_b", "bold_a", "bold_b"],
                    rng.poisson([9, 9, 0.1, 0.1]),
                    strict=True,
                )
            )
        found = ownbench.rank(rows, reweight=bool(n % 2))
        for board in filter(None, [found, found.style]):
            for row in board.ratings:
                rating = row.rating
                assert (rating.low or -np.inf) < rating.value < (rating.high or np.inf)
                assert 1 <= row.rank[0] <= row.rank[1] <= len(found.ratings)


def test_a_long_ladder_converges():
    found = ownbench.rank(games(*[(f"m{i}", f"m{i + 1}", 100, 1) for i in range(30)]))
    assert np.diff(list(ratings_of(found).values())) == pytest.approx([-800] * 30)


def test_reweighting_undoes_uneven_sampling():
    even = ownbench.rank(games(*CYCLE))
    rows = games(("ant", "bee", 1200, 800), *CYCLE[1:])
    raw, weighted = ownbench.rank(rows), ownbench.rank(rows, reweight=True)
    assert (even.sampling.uneven, raw.sampling.uneven) == (False, True)
    assert "--reweight" in raw.warnings[0]
    assert ratings_of(weighted) == pytest.approx(ratings_of(even))
    assert ratings_of(raw) != pytest.approx(ratings_of(even), abs=1)
    assert not weighted.warnings


def test_selection_among_private_variants():
    rows = games(("x", "y", 700, 300))
    (found,) = ownbench.rank(rows, variants={"x": 27}).selection
    error = 400 / np.log(10) / np.sqrt(1000 * 0.7 * 0.3)
    assert (found.rival, found.lead.value) == ("y", pytest.approx(400 * np.log10(7 / 3)))
    assert found.explained == pytest.approx(1.998 * error / found.lead.value, rel=1e-3)
    assert found.inflation == pytest.approx(1.998 * error / 2, rel=1e-3)
    assert ownbench.rank(rows, variants={"y": 5}).selection[0].explained is None
    for variants, words in [({"xx": 2}, "Did you mean 'x'"), ({"x": 0}, "whole number")]:
        with pytest.raises(InputError, match=words):
            ownbench.rank(rows, variants=variants)


def test_a_newcomers_noise_is_no_part_of_selection():
    before, after = (
        ownbench.rank(games(*CYCLE, *more), variants={"ant": 27}).selection[0].inflation
        for more in ([], [("new", "cat", 1, 1)])
    )
    assert after == pytest.approx(before * (3 / 4) / (2 / 3), rel=0.02)


def test_each_category_is_rated_on_its_own_votes():
    code, chat = games(*CYCLE), games(("ant", "cat", 10, 40))
    rows = [row | {"topic": t} for t, part in [("code", code), ("دردشة", chat)] for row in part]
    first, second = ownbench.rank(rows, by="topic").categories
    assert (first.value, first.ratings) == ("code", ownbench.rank(code).ratings)
    assert (second.value, second.votes, second.ratings[0].candidate) == ("دردشة", 50, "cat")


def test_a_few_voters_are_taken_as_given():
    rows = [row | {"voter": f"v{i % 3}"} for i, row in enumerate(games(*CYCLE))]
    found = ownbench.rank(rows)
    assert (found.clustered_by, "too few" in found.warnings[0]) == ([], True)
    assert ownbench.rank(rows, cluster="voter").clustered_by == ["voter"]


def test_next_pairs_are_close_and_uncertain():
    rows = games(("top", "a", 90, 10), ("top", "b", 89, 11), ("top", "c", 500, 500))
    first = ownbench.rank(rows).next_pairs[0]
    assert {first.a, first.b} == {"a", "b"}


@pytest.mark.parametrize(("spread", "controlled"), [(0.1, False), (1.0, True)])
def test_a_length_that_gives_the_candidate_away_is_not_controlled_for(spread, controlled):
    draw = random.Random(0)

    def vote():
        long, short = (round(size * draw.lognormvariate(0, spread)) + 1 for size in (900, 300))
        winner = "a" if draw.random() < 0.6 else "b"
        return {"a": "x", "b": "y", "winner": winner, "length_a": long, "length_b": short}

    found = ownbench.rank([vote() for _ in range(200)])
    assert (found.style is not None) == controlled
    assert ("gives the candidate away" in " ".join(found.warnings)) != controlled
