import pytest
from support.grading import judge

from ownbench import InputError

CITIES = ["Rome", "Paris", "Oslo", "New York"]


@pytest.mark.parametrize(
    "reply",
    [
        "B",
        "b.",
        "(B)",
        "**B**",
        "B) Paris",
        "B. Paris is the capital, unlike Rome.",
        "paris",
        "It is Paris.",
        "Not Rome, but Paris.",
        "A good guess would be Paris.",
        "I would pick B.",
        "Option A is wrong. The answer is B.",
        "A) Rome\nB) Paris\nC) Oslo\n\nAnswer: B",
        "Rome is in Italy and Oslo in Norway.\n\nB",
        "The answer is A. No, wait. The answer is (B).",
        r"\boxed{B}",
        "الجواب: ب",
        "ب",
        "الإجابة الصحيحة هي (ب)",
    ],
)
@pytest.mark.parametrize("gold", ["B", "Paris", "ب"])
def test_picks_the_second(gold, reply):
    assert judge("choice", gold, reply, choices=CITIES).score == 1


@pytest.mark.parametrize(
    "reply",
    [
        "A or B",
        "The answer is B or C.",
        "Paris or Rome",
        "B) Rome",
        "A) Rome\nB) Paris\nC) Oslo",
        "It is not B.",
        "Not Paris.",
        "Because I cannot tell.",
        "Parisian",
        "E",
    ],
)
def test_no_single_pick_is_no_answer(reply):
    assert judge("choice", "B", reply, choices=CITIES).status == "no_answer"


def test_the_article_a_is_no_letter():
    assert judge("choice", "A", "The answer is a city in Norway: Oslo", choices=CITIES).score == 0
    assert judge("choice", "A", "Answer: A because it is old", choices=CITIES).score == 1


def test_a_wrong_pick_is_recorded():
    judgment = judge("choice", "B", "أ", choices=CITIES)
    assert (judgment.score, judgment.extracted, judgment.reason) == (
        0,
        "A: Rome",
        "expected B: Paris",
    )


def test_letters_alone_when_the_choices_are_in_the_question():
    assert judge("choice", "C", "I think the answer is C.").score == 1
    assert judge("choice", "C", "I think the answer is D.").score == 0


def test_labels_are_the_choices_of_a_routing_task():
    others = ["card", "lost_card"]
    assert judge("choice", "card_arrival", "This is about card arrival.", others=others).score == 1
    assert (
        judge("choice", "card", "This is about card arrival.", others=["card_arrival"]).score == 0
    )
    assert judge("choice", "card_arrival", "card_arrival or lost_card", others=others).score == 0


def test_a_reference_that_could_be_text_or_index_is_refused():
    with pytest.raises(InputError, match="two different choices"):
        judge("choice", "1", "C", choices=["2", "0", "1"])
    assert judge("choice:text", "1", "C", choices=["2", "0", "1"]).score == 1
    assert judge("choice:index0", "1", "B", choices=["2", "0", "1"]).score == 1
    assert judge("choice:index1", "1", "A", choices=["2", "0", "1"]).score == 1


def test_a_reference_that_is_no_choice_is_refused():
    with pytest.raises(InputError, match="none of its 4 choices"):
        judge("choice", "F", "A", choices=CITIES)
