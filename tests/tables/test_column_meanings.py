"""Known names and shapes are taken and announced; anything else is a question."""

import json
from pathlib import Path

import pytest
from support.helpers import Notes, cli, jsonl, values, write

import ownbench
from ownbench import InputError
from ownbench.tables.items import ItemOptions, read_items


def score(rows, column="", **options):
    path = jsonl("f.jsonl", rows) if isinstance(rows, list) else write("f.csv", rows)
    return values(ownbench.run(path, {"m": f"file:{path}{column}"}, **options))["m"]


def capitals(output, reference=lambda text: text, name="output"):
    pairs = {"Capital of Peru?": "Lima", "Capital of Oman?": "Muscat"}
    return [{"question": q, "reference": reference(a), name: output(a)} for q, a in pairs.items()]


@pytest.mark.parametrize("reply", ["model_outputs", "response", "llama_raw_output", "cot"])
@pytest.mark.parametrize("extracted", ["pred", "predicted_answer"])
def test_an_extracted_answer_beside_the_reply_is_a_question(reply, extracted):
    rows = [row | {extracted: "Rome"} for row in capitals(str, name=reply)]
    with pytest.raises(InputError, match=f"(?s){reply}.*#COLUMN"):
        score(rows)
    assert score(rows, f"#{reply}") == 1


def test_the_graded_column_is_announced_with_those_passed_over():
    notes = Notes()
    rows = [row | {"extracted_answer": "Rome"} for row in capitals(str, name="generations")]
    assert score(rows, progress=notes) == 1
    assert "(output: generations; not graded: extracted_answer)" in notes


def test_right_answers_named_output_are_not_graded_against_themselves():
    rows = [{"instruction": q, "output": q * 2, "prediction": "no"} for q in "ab"]
    with pytest.raises(InputError, match="'output' or in 'prediction'"):
        score(rows, columns={"reference": "output"})


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: [text],
        lambda text: [[text]],
        lambda text: f'["{text}"]',
        lambda text: f"['{text}']",
        lambda text: [{"generated_text": text}],
        lambda text: [{"response": text, "modelIdentifier": "m"}],
        lambda text: [{"role": "assistant", "content": text}],
        lambda text: {"output": [text]},
        lambda text: [{"text": text}],
        lambda text: [{"index": 0, "text": text, "finish_reason": "stop"}],
        lambda text: str([{"generated_text": text}]),
        lambda text: str({"output": text}),
    ],
)
def test_a_wrapped_output_is_its_text(wrap):
    assert score(capitals(wrap), scorer="exact") == 1


@pytest.mark.parametrize("wrap", [lambda t: [t], lambda t: [[t]], lambda t: {"output": t, "n": 1}])
def test_an_output_stays_whole_where_that_is_the_answer(wrap):
    assert score(capitals(wrap, wrap), scorer="json") == 1
    assert score(capitals(str, wrap), scorer="json") == 0


@pytest.mark.parametrize(
    "name",
    "gold_answers ground_truths expectedOutputs correct_answers targets referenceResponse truth "
    "golden_answer الإجابات_الصحيحة".split(),
)
def test_names_of_the_right_answers_win_over_answer_and_category(name):
    rows = [{"question": "q", "answer": "a model's", "category": "c", name: ["x", "y"]}]
    assert read_items(rows, ItemOptions()).items[0].references == ("x", "y")


@pytest.mark.parametrize("form", [lambda own: own, str])
def test_an_empty_list_is_an_answer(form):
    lists = [(["Lima", "Rome"], ["Lima"]), (["Lima"], ["Lima"]), ([], []), ([], ["Oslo"])]
    rows = [{"input": f"q{n}", "expected": form(a), "output": b} for n, (a, b) in enumerate(lists)]
    assert score(rows) == 0.5


def test_an_empty_list_of_accepted_answers_is_a_question():
    rows = [{"input": str(own), "answers": own, "output": own} for own in (["a", "b"], [])]
    with pytest.raises(InputError, match="--scorer json"):
        score(rows)
    assert score(rows, scorer="json") == 1


@pytest.mark.parametrize("key", ["reference", "answer", "output"])
def test_a_wrapped_reference_is_its_value_but_for_the_users_own_scorer(key):
    rows = capitals(str, lambda text: {key: text})
    assert score(rows) == 1
    assert score(rows, scorer=lambda answer, reference: reference.startswith("{")) == 1


@pytest.mark.parametrize(
    "wrap", [lambda t: {"reference": t}, lambda t: {"text": [t], "answer_start": [3]}]
)
def test_a_wrapped_reference_is_opened_also_as_pandas_prints_it(wrap):
    assert score(capitals(str, lambda text: str(wrap(text))), scorer="exact") == 1


def test_a_wrapped_request_is_its_text_also_through_init():
    rows = [{"inputs": {"question": q}, "outputs": {"answer": q * 2}} for q in "ab"]
    started = ownbench.init(jsonl("set.jsonl", rows), columns={"reference": "outputs"})
    assert started.columns["input"] == "inputs.question"
    assert values(ownbench.run("set", {"m": lambda text: text[-1] * 2})) == {"m": 1}
    options = ItemOptions({"input": "inputs"}, needs_reference=False)
    assert read_items(rows, options).items[0].input == '{"question": "a"}'


def test_right_answers_and_outputs_alone_are_graded_but_never_asked():
    assert score("y_true,y_pred\ncat,cat\ncat,dog\ndog,dog\ndog,dog\n") == 0.75
    assert score("id,gold,pred\n1,cat,cat\n2,cat,dog\n") == 0.5
    with pytest.raises(InputError, match="--input"):
        ownbench.run("f.csv", {"m": lambda text: text})


def scores_file(name, columns, low=0.5):
    rows = [{"user_input": f"q{n}", **dict.fromkeys(columns, low + n / 100)} for n in range(6)]
    return jsonl(name, rows)


@pytest.mark.parametrize(
    "columns",
    [
        ["faithfulness", "answer_relevancy"],
        ["gpt_groundedness", "gpt_relevance"],
        ["Answer Relevancy", "my check"],
        ["rouge1", "rouge2"],
        ["recall@1", "recall@5"],
        ["adherence_score", "code_quality_score"],
        ["tone_ok", "on_brand", "policy_followed"],
        ["politeness", "actionability"],
        ["empathy_score", "upsell_score"],
        ["has_greeting", "is_signed"],
        ["اللباقة", "الإيجاز"],
    ],
)
def test_no_choice_is_made_among_metrics(columns):
    old, new = scores_file("old.jsonl", columns), scores_file("new.jsonl", columns, 0.7)
    for target in (old, [old, new]):
        with pytest.raises(InputError, match="--metric"):
            ownbench.compare(target)
    picked, notes = {"score": columns[0]}, Notes()
    assert values(ownbench.compare(old, columns=picked)) == pytest.approx({"old": 0.525})
    both = ownbench.compare([old, new], columns=picked, progress=notes)
    assert values(both) == pytest.approx({"old": 0.525, "new": 0.725})
    assert f"score: {columns[0]}" in notes


@pytest.mark.parametrize(
    ("columns", "warned"),
    [
        (["upsell", "greeting"], True),
        (["alpha_tone", "beta_tone"], True),
        (["polite_prompt", "concise_prompt"], False),
        (["gpt-4o", "brand"], False),
        (["v1", "v2"], False),
    ],
)
def test_columns_that_may_be_either_are_candidates_with_a_warning(columns, warned):
    result = ownbench.compare(scores_file("f.jsonl", columns))
    assert len(result.scores) == 2
    assert ("If they are metrics of one system" in " ".join(result.warnings)) is warned


def test_numbers_beside_one_systems_outputs_are_metrics_unless_the_user_says():
    path = write("f.csv", "question,response,tone,brand\na,x,1,0\nb,y,1,1\n")
    with pytest.raises(InputError, match="--candidate none"):
        ownbench.compare(path)
    assert values(ownbench.compare(path, columns={"candidate": "none"})) == {
        "tone": 1,
        "brand": 0.5,
    }


@pytest.mark.parametrize("known", ["ragas_faithfulness", "answer_relevancy_v2", "fluency (gpt-4o)"])
def test_an_unknown_name_beside_a_known_metric_is_a_question(known):
    with pytest.raises(InputError, match="--candidate none"):
        ownbench.compare(scores_file("f.jsonl", [known, "tone_fit"]))


def test_one_metric_of_several_candidates_is_compared():
    assert (
        len(ownbench.compare(scores_file("f.jsonl", ["dense_recall", "bm25_recall"])).scores) == 2
    )


def test_azures_results_are_scores_also_once_they_have_been_run():
    rows = [
        {"inputs.query": q, "inputs.response": "x", "inputs.ground_truth": "x"}
        | {"outputs.relevance.relevance": 4, "outputs.fluency.fluency": 3}
        for q in "ab"
    ]
    path = write("azure.json", json.dumps({"rows": rows, "metrics": {"fluency": 3}}))
    with pytest.raises(InputError, match="look like metrics"):
        ownbench.compare(path)
    assert values(ownbench.run(path, {"m": "file:azure.json"})) == {"m": 1}
    picked = {"score": "outputs.fluency.fluency"}
    assert values(ownbench.compare(path, columns=picked)) == {"azure": 3}


def test_a_check_holds_each_metric_to_its_floor():
    path = scores_file("f.jsonl", ["faithfulness", "answer_relevancy"])
    assert not ownbench.check(path, floor=0.99).passed


def test_a_baseline_is_no_table():
    write("s.csv", "item,a\n1,1\n2,0\n")
    cli("check", "s.csv", "--save", "--baseline", "base.json")
    for call in (ownbench.compare, ownbench.init, lambda path: ownbench.run(path, [str.upper])):
        with pytest.raises(InputError, match="it is a baseline"):
            call("base.json")


@pytest.mark.parametrize(
    "content",
    ['{"small": 0.8, "large": 0.9}', ",win_rate,error\nclaude-2,17,1\ngpt-4,23,1\n"],
)
def test_totals_are_not_per_item_scores(content):
    with pytest.raises(InputError, match="ownbench board"):
        ownbench.compare(write("totals.txt", content))


def test_labels_of_texts_are_not_scores():
    tweets = [
        {"sarcasm": n < 2, "sentiment": ["good", "bad"][n % 2], "tweet": f"one more tweet {n}"}
        for n in range(6)
    ]
    started = ownbench.init(jsonl("tweets.jsonl", tweets))
    assert (started.kind, started.columns["reference"]) == ("items", "sentiment")
    assert "If that is in sarcasm" in started.warnings[0]
    with pytest.raises(InputError, match="--score sarcasm"):
        ownbench.compare("tweets.jsonl")
    Path("ownbench.yaml").unlink()
    rows = [{"post": f"one more post {n}", "toxic": n % 2, "insult": n // 4} for n in range(6)]
    with pytest.raises(InputError, match=r"(?s)labels, or candidates' scores.*--reference"):
        ownbench.init(jsonl("posts.jsonl", rows))


@pytest.mark.parametrize(
    ("name", "cells", "is_slice"),
    [
        ("created_at", ["2026-01-05T10:00:00Z", "2026-01-06T11:00:00Z"], False),
        ("when", ["5/1/2026 10:00", "6/1/2026 11:00"], False),
        ("logged", [1767600000, 1767700000], False),
        ("faithfulness", [0, 1], False),
        ("my check", [0.25, 0.5], False),
        ("latency_ms", [200, 300], False),
        ("parse_error", ["", "no JSON"], False),
        ("is_correct", [True, False], False),
        ("output", ["I think so", "No idea"], False),
        ("old_response", ["I think so", "No idea"], False),
        ("gpt-4o", ["I think so", "No idea"], False),
        ("ours", ["cards", "loans"], False),
        ("month", ["2026-01", "2026-02"], True),
        ("year", [2025, 2026], True),
        ("answer_type", ["short", "long"], True),
        ("meta_topic", ["law", "tax"], True),
        ("quality", ["clean", "noisy"], True),
        ("urgent", [True, False], True),
    ],
)
def test_only_what_describes_the_items_becomes_a_slice(name, cells, is_slice):
    rows = [
        {"input": f"q{n}", "reference": ["loans", "cards"][n // 4], name: cells[n % 2]}
        for n in range(8)
    ]
    assert (name in read_items(rows, ItemOptions()).items[0].slices) == is_slice
    assert name in read_items(rows, ItemOptions(by=[name])).items[0].slices


def test_a_column_that_a_candidate_reads_is_no_slice():
    rows = [{"input": f"q{n}", "reference": f"a{n}", "ours": "xy"[n % 2]} for n in range(8)]
    path = jsonl("f.jsonl", rows)
    assert not ownbench.run(path, [f"file:{path}#ours"]).slices
    assert not ownbench.init(path, [f"file:{path}#ours"]).slices


def test_a_quality_beside_several_systems_is_a_question():
    path = scores_file("f.jsonl", ["gpt-4o", "claude", "is_hard"])
    with pytest.raises(InputError, match="--ignore is_hard"):
        ownbench.compare(path)
    assert len(ownbench.compare(path, columns={"candidate": "none"}).scores) == 3
