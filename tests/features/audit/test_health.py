"""Item health and the harness."""

import numpy as np
import pytest
from scipy.special import expit
from support.helpers import write

import ownbench


def found(result, check):
    (finding,) = (f for f in result.findings if f.check == check)
    return finding


def rows(*pairs):
    return [{"id": f"q{k}", "input": q, "reference": a} for k, (q, a) in enumerate(pairs)]


FILLER = [(f"What is {k} squared, in words?", f"square {k * k}x") for k in range(12)]


def test_duplicates_of_each_kind_and_conflicts():
    result = ownbench.audit(
        rows(
            ("Where is my parcel?", "delivery"),
            ("Where is my parcel?", "delivery"),
            ("أين البطاقة الجديدة؟", "cards"),
            ("اين البطاقه الجديده", "billing"),
            ("I was charged twice for the kettle", "billing"),
            ("I was chargd twice for the kettle", "billing"),
            ("Is Austria a member of the union?", "yes"),
            ("Is Australia a member of the union?", "no"),
            ("Close this: ( [", "] )"),
            ("Close this: [ (", ") ]"),
        )
    )
    assert result.duplicates == {
        "exact": [["q0", "q1"]],
        "normalised": [["q2", "q3"]],
        "near": [["q4", "q5"]],
    }
    assert found(result, "conflicting_references").items == ("q2", "q3")
    assert [suspect.reference for suspect in result.suspects] == ["cards", "billing"]


def test_rows_that_a_run_would_merge_or_refuse_are_reported():
    file = write("t.csv", "text,label\nhello there,a\nhello there,b\nbye now,a\nbye now,a\n")
    result = ownbench.audit(file)
    assert len(result.duplicates["exact"]) == 2
    assert found(result, "conflicting_references").items[1].endswith("@3")


def test_items_with_no_references_still_get_the_checks_that_need_none():
    result = ownbench.audit([{"input": "one two"}, {"input": "One two!"}, {"input": "three"}])
    assert found(result, "duplicates").status == "flagged"
    assert found(result, "harness_references").status == "skipped"


def exam(place, longer=False):
    return [
        {
            "input": f"Question {k}",
            "choices": [
                f"{k}{c}" + "x" * ((k // 4 + at) % 4 + 9 * (longer and at == place(k)))
                for at, c in enumerate("pqrs")
            ],
            "answer": "ABCD"[place(k)],
        }
        for k in range(80)
    ]


def test_position_and_length_give_the_answer_away():
    even = ownbench.audit(exam(lambda k: k % 4))
    assert not [f for f in even.findings if f.status == "flagged"]
    skewed = ownbench.audit(exam(lambda k: 2 if k % 2 else k % 4))
    assert found(skewed, "answer_position").status == "flagged"
    assert found(skewed, "constant_answer").estimate.value == 0.75
    assert "choice C" in found(skewed, "constant_answer").evidence
    long = ownbench.audit(exam(lambda k: k % 4, longer=True))
    assert found(long, "longest_choice").status == "flagged"
    assert found(long, "answer_position").status == "clear"


@pytest.mark.parametrize(
    ("request_", "answer", "leaks"),
    [
        ("What is 6 times 7? Answer: 42", "42", True),
        ("ما عاصمة مصر؟ الإجابة: القاهرة", "القاهرة", True),
        ("Which city, known as Paris, is the capital of France?", "Paris", True),
        ("Is the capital of France Paris or Lyon?", "Paris", False),
        ("Is ice cold? Answer: yes or no", "yes", False),
        ("What is 42 times 1?", "42", False),
        ("What is 6 times 7? Answer: 420", "42", False),
        ("Ann lives in Paris. " + "She walks a lot. " * 12 + "Where is she?", "Paris", False),
    ],
)
def test_leaks(request_, answer, leaks):
    result = ownbench.audit(rows((request_, answer), *FILLER), scorer="exact")
    assert found(result, "leaked_answers").items == ("q0",) * leaks


def test_label_lists_and_extraction_are_no_leaks_but_a_shown_column_is():
    teams = ["billing", "delivery"] * 6
    routed = rows(
        *((f"My {t} problem {k}. Label: billing, delivery, other", t) for k, t in enumerate(teams))
    )
    spans = rows(*((f"Name the city: I flew to Town{k}ville", f"Town{k}ville") for k in range(12)))
    for items in (routed, spans):
        assert found(ownbench.audit(items), "leaked_answers").status == "clear"
    hinted = [row | {"hint": row["reference"]} for row in rows(*FILLER)]
    assert found(ownbench.audit(hinted), "leaked_answers").status == "clear"
    shown = ownbench.audit(hinted, prompt="{{ input }} ({{ hint }})")
    assert len(found(shown, "leaked_answers").items) == 12


def test_a_broken_scorer_fails_the_harness():
    items = rows(("a?", "Paris"), ("b?", "rome"), ("c?", "7"))
    assert ownbench.audit(items, scorer=lambda output, reference: output == reference).passed
    cased = ownbench.audit(items, scorer=lambda output, reference: output.lower() == reference)
    assert (cased.passed, found(cased, "harness_references").items) == (False, ("q0",))
    lax = ownbench.audit(items, scorer=lambda output, reference: output in reference)
    assert (lax.passed, found(lax, "harness_empty").items) == (False, ("q0", "q1", "q2"))
    crash = ownbench.audit(items, scorer=lambda output, reference: int(output) == int(reference))
    assert "broke on 2" in found(crash, "harness_references").evidence
    assert found(crash, "harness_empty").status == "clear"


@pytest.mark.parametrize(
    "protocol", [{"cot": True}, {"answer": "text"}, {"shuffle": True}, {"mode": "logprob"}]
)
def test_references_pass_in_each_protocols_form(protocol):
    result = ownbench.audit(exam(lambda k: k % 4)[:12], protocol=protocol)
    assert found(result, "harness_references").estimate.value == 1
    assert result.passed


def test_canonical_solutions_and_empty_tests(program):
    program("bwrap")
    start = 'def add(a, b):\n    """Add."""\n'
    problems = [
        {"id": name, "input": start, "prompt": start, "canonical_solution": body, "test": test}
        for name, body, test in [
            ("sound", "    return a + b", "assert add(1, 2) == 3"),
            ("wrong", "    return a - b", "assert add(1, 2) == 3"),
            ("vacuous", "    return a + b", "assert add"),
        ]
    ]
    result = ownbench.audit(problems, scorer="code", scorer_options={"sandbox": "bubblewrap"})
    assert found(result, "harness_references").items == ("wrong",)
    assert found(result, "harness_empty").items == ("vacuous",)


def test_a_judge_is_not_called():
    result = ownbench.audit(rows(*FILLER), scorer="judge", scorer_options={"rubric": "Right?"})
    assert "ownbench judge" in found(result, "harness_references").next


@pytest.mark.parametrize(("candidates", "enrichment"), [(3, 5), (28, 15)])
def test_inverted_items_are_the_suspects(candidates, enrichment):
    rng = np.random.default_rng(candidates)
    odds = np.linspace(-1, 3, candidates) - rng.normal(0, 1.2, (1000, 1))
    right = rng.random(odds.shape) < expit(1.3 * odds)
    right[:20] = ~right[:20]
    table = [{"id": k} | {f"m{c}": int(x) for c, x in enumerate(r)} for k, r in enumerate(right)]
    result = ownbench.audit(table)
    hits = [int(suspect.item) < 20 for suspect in result.suspects]
    assert np.mean(hits) >= enrichment * 0.02
    assert [s.odds for s in result.suspects] == sorted(s.odds for s in result.suspects)[::-1]
    assert (found(result, "wrong_keys").status == "flagged") == (candidates == 28)


@pytest.mark.parametrize(("candidates", "status"), [("ab", "clear"), ("abc", "flagged")])
def test_a_mistake_that_two_candidates_share_does_not_flag_the_keys(candidates, status):
    def model(name):
        def answer(text):
            k = int(text.split()[1])
            if k % 10 == 0:
                return f"desk {100 + k}"
            return f"desk {name}{k}" if k % 3 == 0 else f"desk {k % 7}"

        return answer

    items = rows(*((f"Ticket {k}", f"desk {k % 7}") for k in range(300)))
    ownbench.run(items, {name: model(name) for name in candidates}, scorer="exact")
    finding = found(ownbench.audit(), "wrong_keys")
    assert (finding.status, len(finding.items)) == (status, 30)
    assert ("too few to tell" in finding.evidence) == (status == "clear")
    assert "may be sound" in finding.next
