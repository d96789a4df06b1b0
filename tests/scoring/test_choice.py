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
        "Let's find the correct answer:\n\nA) Rome - no\nB) Paris - yes\n\nSo B.",
        "Answer: B.\nA tempting answer is C, but no.",
        "Answer: B\n\nWhy the other answer is wrong: A is in Italy",
        "The answer is (B).\n\nQuestion: Next?\nThe answer is (A).",
        "B\n\nExplanation:\nA) Rome is in Italy.\nC) Oslo is in Norway.",
        "**B. Paris**\n\nA. In Italy.\nC. In Norway.",
        "A: B",
        "A: Paris is the capital.",
        "ج: العاصمة هي Paris",
        "It's Paris, and 20 °C there.",
        "قال د. أحمد إنها Paris",
        "I'd go with 'B'",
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
        "I don't think it is B.",
        "**A) Paris**",
        "A) Paris\n\nIt is the capital.",
        "Answer: A) Paris, the capital.",
        "A) Rome B) Paris C) Oslo D) New York",
        "(A)/(B)",
        "الإجابة: (أ) و(ب)",
        "Paris, Rome or Oslo",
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


@pytest.mark.parametrize(
    ("gold", "other", "reply", "score"),
    [
        ("yes", "no", "Yes. No further action is needed.", 1),
        ("نعم", "لا", "نعم، لا شك في ذلك", 1),
        ("no", "yes", "I would say no.", 1),
        ("delivery", "billing", "It has not come, so delivery.", 1),
        ("no", "yes", "I have no idea.", 0),
        ("لا", "نعم", "لا أعرف", 0),
        ("صحيح", "خطأ", "هذا غير صحيح", 0),
        ("spam", "ham", "This is non-spam", 0),
        ("positive", "negative", "It is not very positive", 0),
        ("billing", "delivery", "This is not related to billing.", 0),
    ],
)
def test_labels_in_a_sentence(gold, other, reply, score):
    assert judge("choice", gold, reply, others=[other]).score == score


def test_a_reference_that_could_be_text_or_index_is_refused():
    with pytest.raises(InputError, match="two different choices"):
        judge("choice", "1", "C", choices=["2", "0", "1"])
    assert judge("choice:text", "1", "C", choices=["2", "0", "1"]).score == 1
    assert judge("choice:index0", "1", "B", choices=["2", "0", "1"]).score == 1
    assert judge("choice:index1", "1", "A", choices=["2", "0", "1"]).score == 1


def test_a_reference_that_is_no_choice_is_refused():
    with pytest.raises(InputError, match="none of its 4 choices"):
        judge("choice", "F", "A", choices=CITIES)


@pytest.mark.parametrize(("output", "score"), [("Oslo", 1), ("A", 1), ("Lima", 0), ("B", 0)])
def test_a_right_text_that_stands_twice_is_right(output, score):
    assert judge("choice", "A", output, choices=["Oslo", "Lima", "Oslo"]).score == score


def test_a_line_that_ends_in_a_denial_does_not_hide_the_next_lines_answer():
    output = "A seems likely at first, and C is incorrect\n\nAnswer: B"
    assert judge("choice", "B", output, choices=["Oslo", "Lima", "Rome"]).score == 1
