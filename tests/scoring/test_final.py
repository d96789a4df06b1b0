import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownbench import Item
from ownbench.scoring.choice import Choice
from ownbench.scoring.final import Final


@pytest.mark.parametrize(
    ("reference", "answer", "right"),
    [
        ("(B)", "Not (A). So the answer is (B).", True),
        ("(B)", "**Answer:** B) 12/25/1937", True),
        ("(B)", "The answer is (B) or (C).", False),
        ("(A)", "The answer is a cat.", False),
        ("(A)", "The answer is (A).\n\nQ: Next?\nA: So the answer is (C).", True),
        ("(C)", "The answer is (A).\n\nQ: Next?\nA: So the answer is (C).", False),
        ("Yes", "yes, since it returns to the start.", True),
        ("Yes", "Yes, no.", False),
        ("valid", "The answer is invalid.", False),
        ("8", "The answer is 8 instruments.", True),
        ("8", "The answer is 8 or 9.", False),
        ("-11520", "So the answer is $-11,520$.", True),
        ("8", "The answer is 8 million.", False),
        ("8", "The answer is 8 or more.", False),
        ("8", r"The answer is \(8.0\).", True),
        ("1,200", "The answer is 1200.", True),
        ("E", "The answer is e.g. a cat.", False),
        ("B", "The answer is (B).", True),
        ("(B)", "The answer is B. or C", False),
        ("(B)", "The answer is (B) because (A) is too early.", True),
        ("50", "The answer is -50.", False),
        ("] ] >", "So the answer is `]]>`.", True),
        ("] ] >", "So the answer is ] >.", False),
        ("barn damp delmarva", "Final answer:\nbarn, damp, delmarva", True),
        ("barn damp", "The answer is damp barn.", False),
        ("القاهرة", "لنفكر. الإجابة هي القاهرة.", True),
    ],
)
def test_the_stated_answer_is_compared(reference, answer, right):
    assert Final().judge(Item("i", references=(reference,)), answer).score == right


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_is_graded(answer):
    assert Final().judge(Item("i", references=("a rare reference",)), answer).score == 0


@pytest.mark.parametrize("form", ["{}", "{}.", "- {}", "Hmm.\nThe answer is {}.", "الإجابة هي {}"])
@pytest.mark.parametrize("choices", [("B", "A", "AB"), ("كتبَ", "كتبُ", "كتبِ"), ("Co", "CO", "co")])
def test_with_no_letters_shown_a_choice_is_its_exact_text(form, choices):
    for reference in choices:
        item, scorer = Item("i", references=(reference,), choices=choices), Choice(letters=False)
        scores = [scorer.judge(item, form.format(choice)).score for choice in choices]
        assert scores == [choice == reference for choice in choices]


@pytest.mark.parametrize(
    ("reference", "answer", "right"),
    [
        ("(ب)", "الإجابة هي ب", 1),
        ("ب", "الإجابة هي (ب) الرياض", 1),
        ("(أ)", "الإجابة هي الخيار أ.", 1),
        ("(ب)", "الإجابة هي (ب) أو (ج)", 0),
        ("(ب)", "الإجابة هي باريس", 0),
        ("Oslo", '{"answer": "Oslo", "why": "it is"}', 1),
        ("Oslo", '{"answer": "Oslo or Lima"}', 0),
        ("42", '{"final_answer": 42}', 1),
    ],
)
def test_arabic_letters_and_json_state_an_answer_too(reference, answer, right):
    assert Final().judge(Item("i", references=(reference,)), answer).score == right
