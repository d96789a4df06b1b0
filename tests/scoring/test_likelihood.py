"""Choosing by log-probability."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.grading import judge

from ownbench import InputError
from ownbench.core import logprobs

CHOICES = ("no", "certainly not", "نعم بكل تأكيد يا صديقي")
# Summed, the first is likeliest; by token, the second; by character, the third.
SPLIT = logprobs.write([-4.0, -6.0, -8.8], [1, 3, 4])


def graded(answer, right="no", choices=CHOICES, **options):
    answer = answer if isinstance(answer, str) else json.dumps(answer)
    return judge({"name": "likelihood", **options}, right, answer, choices=choices)


@pytest.mark.parametrize(("normalise", "chosen"), [("sum", 0), ("tokens", 1), ("chars", 2)])
def test_each_normalisation_has_its_own_choice(normalise, chosen):
    for choice in CHOICES:
        judgment = graded(SPLIT, choice, normalise=normalise)
        assert judgment.extracted == CHOICES[chosen]
        assert judgment.score == judgment.values[f"by_{normalise}"] == (choice == CHOICES[chosen])
        assert (judgment.reason is None) == (judgment.score == 1)
    assert graded(SPLIT, normalise=normalise).values["by_sum"] == 1


def test_characters_are_not_bytes_and_the_leading_space_is_none_of_them():
    assert graded([-4, -4], "abcd", ("abcd", "نعم"), normalise="chars").score == 1
    assert graded([-1, -2.9], "abc", ("a", "abc"), normalise="chars").score == 1
    assert graded([-9, -2], "abc", ("", "abc"), normalise="chars").score == 1


@pytest.mark.parametrize("normalise", ["sum", "chars", "tokens"])
def test_labels_are_not_divided_by_the_length_of_what_they_name(normalise):
    assert set(graded(SPLIT, normalise=normalise, labelled=True).values.values()) == {1}


def test_a_tie_shares_the_credit():
    assert [graded([-1, -1, -2], right).score for right in CHOICES] == [0.5, 0.5, 0]
    assert graded([-1, -1, -1], CHOICES[:2]).score == pytest.approx(2 / 3)
    assert "2 choices tie" in graded([-1, -1, -2]).reason
    assert graded([-1, -1, -2], "a", ("a", "a", "b")).score == 1


@pytest.mark.parametrize("shift", [0, -5000])
def test_mass_is_the_right_choices_share_however_unlikely_the_texts(shift):
    sums = [math.log(chance) + shift for chance in (0.1, 0.2, 0.5)]
    judgment = graded(sums, CHOICES[:2], mass=True)
    assert (judgment.score, judgment.values["by_sum"]) == (pytest.approx(0.375), 0)


@given(st.lists(st.sampled_from([-0.5, -1.0, -3.0, -700.0]), min_size=2, max_size=6), st.data())
def test_the_order_of_the_choices_decides_nothing(sums, data):
    pairs = [("x" * (n + 1), value) for n, value in enumerate(sums)]
    choices, shuffled = zip(*data.draw(st.permutations(pairs)), strict=True)
    for options in ({}, {"mass": True}, {"normalise": "chars"}):
        first = graded(sums, "x", [text for text, _ in pairs], **options)
        assert graded(shuffled, "x", choices, **options).values == first.values


def test_certainty_and_impossibility_are_figures():
    assert graded([0, -math.inf, -math.inf], mass=True).score == 1


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ([-1, -2], "2 log-probabilities came for 3"),
        ([-1, math.nan, -2], "not a number"),
        ([0.7, 0.2, 0.1], "above 0"),
        ([0, 0.0, -0.0], "nothing was scored"),
        ([-math.inf] * 3, "probability of 0"),
        ([-1, None, -2], "not a list"),
        ([False, -1, -2], "not a list"),
        ("The answer is no.", "not a list"),
        ({"logprobs": [-1, 0, -2], "tokens": [1, 0, 1]}, "no scored token"),
        ({"logprobs": [-1, -3, -2], "tokens": [1]}, "one count"),
    ],
)
def test_what_no_model_could_say_is_never_a_score(answer, why):
    judgment = graded(answer)
    assert (judgment.score, why in judgment.reason) == (None, True)


def test_token_counts_are_never_guessed():
    assert "by_tokens" not in graded([-1, -2, -3]).values
    assert graded([-1, -2, -3], normalise="tokens").score is None


@pytest.mark.parametrize(("right", "choices"), [("maybe", CHOICES), ("no", ())])
def test_items_that_cannot_be_scored_are_refused_before_any_call(right, choices):
    with pytest.raises(InputError, match="choices"):
        graded(SPLIT, right, choices)
