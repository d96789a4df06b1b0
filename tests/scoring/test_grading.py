import pytest
from support.grading import judge
from support.helpers import write

from ownbench import InputError, Item
from ownbench.scoring.inference import infer_scorer


def test_fault_9_thinking_is_not_graded():
    assert judge("regex:^[^,]*$", [], "<think>well, hmm</think>Sure thing").score == 1
    assert judge("regex:^[^,]*$", [], "Sure, thing").score == 0
    unclosed = judge("number", "12", "<think>maybe 12")
    assert (unclosed.status, unclosed.score) == ("truncated", 0)
    assert judge("number", "4", "hmm 9</think>4").score == 1
    assert judge("contains", "9", "hmm 9</think>4").score == 0
    assert judge("number", "12", "<think>12</think>").status == "no_answer"
    assert judge("exact", "Oslo", "Oslo<thinking>or Rome?</thinking>").score == 1


@pytest.mark.parametrize("text", ["use <think> tags", '{"note": "it ends in </think>"}'])
def test_a_tag_that_is_talked_about_is_no_thinking(text):
    assert judge("exact", text, text).score == 1


def test_fault_10_stops_apply_after_thinking():
    output = "<think>a\n\nb</think>Oslo\n\nQ:"
    assert judge("exact", "Oslo", output, stops=["\n\n"]).score == 1
    assert judge("exact", "Oslo", output.replace("Oslo", "\n\nOslo"), stops=["\n\n"]).score == 1
    assert judge("exact", "Oslo", output, stops=["\n\n"], status="truncated").score == 1


@pytest.mark.parametrize("status", ["truncated", "refused"])
def test_a_candidates_own_failure_is_wrong_even_with_the_right_text(status):
    judgment = judge("exact", "Oslo", "Oslo", status=status)
    assert (judgment.status, judgment.score) == (status, 0)


def test_own_functions():
    assert judge(lambda a, b: a.startswith(b), ["x", "Os"], "Oslo").score == 1
    assert judge(lambda reference, output: len(reference) / len(output), "Os", "Oslo").score == 0.5
    assert judge(lambda output, references, item: item.id in references, ["1"], "x").score == 1
    detailed = judge(lambda output: {"score": 0, "reason": "rude", "words": 2}, [], "go away")
    assert (detailed.reason, detailed.values) == ("rude", {"score": 0, "words": 2})


def test_an_async_function_from_a_file_with_options():
    write("own.py", "async def short(output, most=1):\n    return len(output) <= most\n")
    assert judge({"name": "python:own.py:short", "most": 4}, [], "Oslo").score == 1
    assert judge("python:own.py:short", [], "Oslo").score == 0


@pytest.mark.parametrize(
    "result", ["1 / 0", "None", "7", "-1", "float('nan')", "'no'", "{}", "exit(0)"]
)
def test_a_broken_scorer_is_never_a_score(result):
    write("own.py", f"def grade(output, reference):\n    return {result}\n")
    judgment = judge("python:own.py:grade", "x", "x")
    assert (judgment.status, judgment.score) == ("judge_error", None)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("exakt", "Did you mean 'exact'"),
        ({"name": "number", "tolerence": 1}, "Did you mean 'tolerance'"),
        ("number:-1", "greater than or equal to 0"),
        ("exact:3", "takes no"),
        (lambda a, b, c: 1, "cannot be called"),
    ],
)
def test_a_bad_scorer_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        judge(spec, "1", "1")


@pytest.mark.parametrize(
    ("references", "scorer"),
    [
        (["12", "3.5", "$1,200", "٤٢"], "number"),
        (["So 2 + 2.\n#### 4"], "number"),
        (["3 days", "1 day", "12 days"], "number"),
        (["007", "012"], "fact"),
        (["3.1", "3.10", "3.9"], "fact"),
        (["5 March", "3 pm", "12A", "500 mg"], "fact"),
        (["A", "C", "ب"], "choice"),
        (['{"a": 1}', '{"a": 2}'], "json"),
        (["billing", "tech"] * 3, "label"),
        (["Oslo", "New York", "12"], "fact"),
        (["Your parcel left the depot this morning.", "We have refunded the fee in full."], "f1"),
    ],
)
def test_the_default_scorer(references, scorer):
    assert (
        infer_scorer([Item(str(i), references=(r,)) for i, r in enumerate(references)])[0] == scorer
    )
