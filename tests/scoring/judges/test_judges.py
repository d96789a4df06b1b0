"""Judged runs."""

import json
import re

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from support.helpers import by_name, cli, cli_json, jsonl, questions, values, write
from support.judges import parts, saying, strict
from support.server import asked, completion, failure
from support.vendors import Batches, fits, reply_for

import ownbench
from ownbench import Candidate, InputError, Reply, Status

PRICE = {"input": 10, "output": 10}


def echo(text):
    return text


def yes(text):
    return "yes"


@pytest.fixture
def judge_at(serve):
    def start(decide):
        judge = saying(decide)
        return serve(lambda body: judge(asked(body)))

    return start


def test_every_view_of_a_judged_score_says_uncalibrated(judge_at):
    server = judge_at(strict)
    write("m.py", "def right(q): return 'yes, in other words'\ndef wrong(q): return 'no'\n")
    rows = [row | {"kind": "ab"[k % 2]} for k, row in enumerate(questions(40))]
    words = ["run", jsonl("t.jsonl", rows), "-m", "alpha=python:m.py:right"]
    words += ["-m", "beta=python:m.py:wrong", "--judge", server.spec]
    done = cli(*words, "--outcomes", "o.csv")
    assert all(s in done.stdout for s in ("Score (uncalibrated)", "By kind (uncalibrated)"))
    assert "ownbench judge t" in done.stderr
    result = cli_json(*words)
    assert [row["score"]["value"] for row in result["scores"]] == [1, 0]
    figures = [result["scores"][0]["score"], result["pairs"][0]["difference"]]
    figures.append(result["slices"][0]["scores"]["alpha"])
    assert all("uncalibrated" in estimate["method"] for estimate in figures)
    assert "uncalibrated" in result["decision"]["reason"]
    assert "uncalibrated" in cli("compare", "o.csv").stderr
    assert ownbench.report(ownbench.compare()).read_text().count("uncalibrated") >= 4
    assert (server.calls, "alpha" in str(server.bodies)) == (80, False)
    assert [e.role for e in ownbench.ledger().exposures] == ["candidate", "candidate", "judge"]


def test_faults_26_and_42_an_unreadable_verdict_is_tried_once_more_and_is_no_score(serve):
    replies = {"q0": "verdict: pass", "q1": "verdict: pass", "q2": "verdict: fail", "q3": "{oops"}
    server = serve(lambda body: replies[parts(asked(body))["answer"]])
    result = ownbench.run(questions(4), echo, judges=server.spec)
    (row,) = result.scores
    assert (row.statuses, server.calls, result.complete) == (
        {"scored": 3, "judge_error": 1},
        5,
        False,
    )
    assert (row.score.value, row.worst_case, row.best_case) == (pytest.approx(2 / 3), 0.5, 0.75)
    assert ownbench.preview(questions(4), echo, judges=server.spec, reuse=True).calls == 1
    replies["q3"] = "verdict: pass"
    again = ownbench.run(questions(4), echo, judges=server.spec)
    assert (again.scores[0].score.value, server.calls) == (0.75, 6)


def test_fault_27_a_failed_call_is_not_averaged_in(serve):
    replies = {"q0": "rating: 6", "q1": "rating: 10", "q2": failure(500)}
    server = serve(lambda body: replies[parts(asked(body))["answer"]])
    (row,) = ownbench.run(questions(3), echo, scorer="scale", judges=server.spec).scores
    assert (1 + 9 * row.score.value, row.score.n, row.unmeasured) == (pytest.approx(8), 2, 1)


def test_fault_28_missing_verdicts_do_not_pass():
    options = {"criteria": ["a", "b", "c", "d"]}
    judge = saying(lambda _: ["pass", "pass"])
    result = ownbench.run(questions(1), yes, scorer="rubric", scorer_options=options, judges=judge)
    assert result.scores[0].statuses == {"judge_error": 1}


def test_a_verdict_cut_off_by_the_token_limit_is_no_verdict(serve):
    server = serve(completion("verdict: pass", "length"))
    assert ownbench.run(questions(1), yes, judges=server.spec).scores[0].unmeasured == 1


def test_fault_30_refusals_stay_in_the_denominator(judge_at):
    def shy(text):
        return "yes" if text == "q0" else Reply("I cannot.", Status.REFUSED)

    def willing(text):
        return "yes" if text < "q8" else "no"

    server = judge_at(strict)
    result = ownbench.run(questions(10), {"a": shy, "b": willing}, judges=server.spec)
    assert (values(result), by_name(result)["a"].statuses["refused"]) == ({"a": 0.1, "b": 0.8}, 9)
    judge = saying(lambda shown: "pass" if "cannot" in shown["answer"] else "fail")
    options = {"rubric": "It declines.", "grade_refusals": True}
    result = ownbench.run(questions(10), shy, scorer_options=options, judges=judge)
    assert result.scores[0].score.value == 0.9


def test_a_rubric_has_the_benchmarks_criteria_and_the_items_own():
    own = [{"criterion": "cites", "points": 3}, {"criterion": "is rude", "points": -2}]
    items = [{"input": "a", "criteria": own}, {"input": "b", "criteria": "- one\n- two\n- three"}]
    prompts = []

    def judge(prompt):
        prompts.append(prompt)
        return saying(lambda _: ["pass", "pass", "fail", "fail"])(prompt)

    result = ownbench.run(items, yes, scorer_options={"criteria": ["is polite"]}, judges=judge)
    assert result.outcomes.score.tolist() == [(1 + 3 - 2) / 4, 2 / 4]
    assert "criterion_3: Is the answer free of this fault? is rude" in prompts[0]
    with pytest.raises(InputError, match="a rubric needs"):
        ownbench.run([{"input": "a"}], yes, scorer="rubric", judges=judge)


def test_groundedness_shows_the_passages_and_not_the_reference(serve):
    items = [{"input": "q", "reference": "yes", "context": ["It rains.", "إنها تمطر"]}]
    judge = saying(lambda s: "pass" if "تمطر" in s["passages"] and len(s) == 3 else "fail")
    assert ownbench.run(items, yes, scorer="grounded", judges=judge).scores[0].score.value == 1
    with pytest.raises(InputError, match="no passages"):
        ownbench.run(questions(1), serve("yes").spec, scorer="grounded", judges=judge)
    # A function might have returned them.
    result = ownbench.run(questions(1), yes, scorer="grounded", judges=judge)
    assert result.scores[0].score.value is None


def test_3c3h_gates_on_correctness_and_weighs_a_follow_up_half():
    def decide(shown):
        if "conversation" in shown:
            return ["pass", "fail", "3", "3", "3", "3"]
        return ["fail" if shown["request"] == "wrong" else "pass", "pass", "5", "5", "5", "5"]

    items = [
        {"input": "wrong", "reference": "x", "follow_up": ""},
        {"input": "right", "reference": "x", "follow_up": ""},
        {"input": "first", "reference": ["x", "x"], "follow_up": "and then?"},
    ]
    result = ownbench.run(items, yes, scorer="3c3h", judges=saying(decide))
    assert result.outcomes.score.tolist() == pytest.approx([0, 1, (2 * 1 + 0.5) / 3])


def test_each_turn_is_answered_stored_and_rated(serve, judge_at):
    def answer(body):
        if asked(body) == "second" and broken:
            return failure(400, "too long")
        return completion(f"<think>hm</think>{len(body['messages'])} turns")

    broken, model = True, serve(answer)
    judge = judge_at(lambda shown: "10" if shown["answer"] == "1 turns" else "1")
    items = [{"question_id": 1, "turns": ["first", "second"]}]
    options = {
        "models": {"m": {"model": model.spec, "price": {"request": 1}}},
        "judges": judge.spec,
    }
    assert [row.calls for row in ownbench.preview(items, **options).candidates] == [2, 2]
    assert not ownbench.run(items, **options).complete
    broken = False
    result = ownbench.run(items, **options)
    assert (result.scores[0].score.value, model.calls, judge.calls) == (0.5, 3, 2)
    assert [turn["content"] for turn in model.bodies[-1]["messages"]] == [
        "first",
        "1 turns",
        "second",
    ]
    assert (result.run.usage[0].input_tokens, result.run.usage[0].cost) == (20, 2)
    ownbench.run(items, **options, fresh=True)
    assert model.calls == 5


def test_each_turn_is_judged_against_its_own_reference():
    def counting(messages):
        return str(len(messages) // 4 + 1)

    items = [{"turns": ["a", "b", "c"], "reference": ["1", "1", "2"]}]
    assert ownbench.run(items, counting, judges=saying(strict)).scores[0].score.value == 1
    assert ownbench.run(items, lambda text: "1", scorer="exact").scores[0].score.value == 2 / 3
    with pytest.raises(InputError, match="no right answer for each turn"):
        ownbench.run([items[0] | {"reference": "1"}], counting, judges=saying(strict))


def test_a_rubric_in_prose_is_not_cut_into_criteria():
    asked_for = []

    def judge(prompt):
        asked_for.append(re.findall(r"criterion\? (.*) One of", prompt))
        return saying(lambda _: ["pass"] * 9)(prompt)

    for rubric in (
        "It is right and does\nnot ramble.",
        "## Rules\nAll of:\n- is\n  right\n- is short",
    ):
        ownbench.run(questions(1), yes, scorer_options={"rubric": rubric}, judges=judge)
    assert asked_for == [[], ["is right", "is short"]]


def test_two_that_fail_on_the_same_items_tie():
    models = dict.fromkeys("xy", lambda text: "yes" * (text < "q5"))
    result = ownbench.run(questions(80), models, scorer="pairwise", judges=saying(lambda _: "tie"))
    assert values(result) == {"x": 0.5, "y": 0.5}


def test_a_file_holds_an_answer_for_each_turn():
    path = jsonl("o.jsonl", [{"id": 1, "output": ["a", "b"]}, {"id": 2, "output": "a"}])
    items = [{"id": n, "turns": [f"first {n}", "second"]} for n in (1, 2)]
    judge = saying(lambda shown: {"a": "10", "b": "1"}[shown["answer"]])
    (row,) = ownbench.run(items, f"file:{path}", judges=judge).scores
    assert (row.score.value, row.statuses) == (0.5, {"scored": 1, "error": 1})


def test_pairs_are_asked_in_both_orders_and_a_flip_is_a_tie(judge_at):
    def decide(shown):
        if int(shown["request"][1:]) < 30:
            return "A"
        return "A" if shown["answer-a"] == "yes" else "B"

    server = judge_at(decide)
    result = ownbench.run(
        questions(50), {"old": echo, "new": yes}, scorer="pairwise", judges=server.spec
    )
    position = result.judge.position
    assert (values(result), server.calls) == ({"new": 0.7, "old": 0.5}, 100)
    assert (position.consistent.value, position.first_position.value) == (0.4, 0.8)
    assert (result.decision.choice, by_name(result)["old"].score.high) == ("new", 0.5)
    assert "picks the first answer 80.0%" in str(result.warnings)


def test_length_control_takes_away_a_win_that_only_length_bought():
    def padded(text):
        return "word " * (5 + int(text[1:]) * 7 % 40)

    def decide(shown):
        a, b = len(shown["answer-a"]), len(shown["answer-b"])
        luck = 0.3 + 0.4 * (int(shown["request"][1:]) % 11) / 10
        wordy_first = shown["answer-a"].startswith("word")
        return "A" if a / (a + b) > (luck if wordy_first else 1 - luck) else "B"

    models = {"plain": lambda text: "text " * 12, "padded": padded}
    result = ownbench.run(questions(300), models, scorer="pairwise", judges=saying(decide))
    controlled = result.judge.length.controlled["padded"]
    assert values(result)["padded"] > 0.7
    assert controlled.low < 0.5 < controlled.high
    assert result.judge.length.effect.low > 0
    assert "At equal length" in cli("compare").stdout


def test_a_baseline_that_fails_loses_and_one_that_errs_is_unmeasured():
    def base(text):
        return {"q0": "", "q1": "fine"}[text]

    result = ownbench.run(
        questions(3), {"base": base, "b": yes}, scorer="pairwise", judges=saying(lambda _: "tie")
    )
    assert by_name(result)["b"].statuses == {"scored": 2, "judge_error": 1}
    assert (values(result), "no whole answer 1 times" in str(result.warnings)) == (
        {"b": 0.75, "base": 0.5},
        True,
    )


@pytest.mark.parametrize(
    ("candidate", "judge"),
    [
        ("openai:gpt-5-mini", "openrouter:openai/o3"),
        ("anthropic:claude-haiku-4-5", "openrouter:anthropic/claude-opus-4.5"),
        ("openai:ft:my-tune", "openai:gpt-5"),
        ({"model": "python:m.py:f", "vendor": "Google"}, "ollama:gemma3"),
        ("vllm:house-model", "vllm:house-model"),
    ],
)
def test_a_judge_from_a_candidates_family_is_refused(candidate, judge):
    write("m.py", "def f(text): return text\n")
    with pytest.raises(InputError, match="same vendor or family"):
        ownbench.preview(questions(1), {"c": candidate}, judges=judge)
    assert (
        ownbench.preview(questions(1), {"c": candidate}, judges="openrouter:qwen/qwen3").calls == 2
    )


def test_a_jury_says_whether_it_changed_the_ranking_and_shows_self_preference():
    def juror(name, decide, vendor):
        return Candidate(name, saying(decide), vendor=vendor)

    def loyal(shown):
        return "pass" if "ours" in shown["answer"] else strict(shown)

    def model(name, right, vendor):
        return Candidate(
            name, lambda q: f"{'yes' if int(q[1:]) < right else 'no'} {name}", vendor=vendor
        )

    models = [model("ours", 20, "openai"), model("theirs", 30, "mistral")]
    jury = [
        juror("j1", loyal, "openai"),
        juror("j2", strict, "google"),
        juror("j3", strict, "meta"),
    ]
    options = {"judges": jury, "scorer_options": {"allow_own_family": True}}
    result = ownbench.run(questions(40), models, **options)
    (favour,) = result.judge.self_preference
    assert values(result) == {"theirs": 0.75, "ours": 0.5}
    assert (result.judge.jury.changed, result.judge.jury.rankings["j1"]) == (
        True,
        [["ours"], ["theirs"]],
    )
    assert (favour.judge, favour.candidates, favour.excess.value) == ("j1", ["ours"], 0.5)
    page = ownbench.report(ownbench.compare()).read_text()
    assert all(
        s in page for s in ("By override", "The jury changed the ranking", "Self-preference")
    )
    assert not ownbench.run(questions(40), models, judges=jury[1:]).judge.jury.changed


def test_a_family_that_only_the_reply_reveals_is_pointed_out(serve):
    model = serve(completion("yes", model="gpt-5-mini-2025"))
    judge = serve(completion("verdict: pass", model="gpt-4.1"))
    result = ownbench.run(questions(2), model.spec, judges=judge.spec)
    assert "is of the same family" in str(result.warnings)


@pytest.mark.parametrize(
    ("provider", "kind", "field"),
    [
        ("openai", CompletionCreateParamsNonStreaming, "response_format"),
        ("openai-responses", ResponseCreateParamsNonStreaming, "text"),
        ("anthropic", MessageCreateParamsNonStreaming, "output_config"),
    ],
)
def test_structured_output_fits_the_vendors_types_and_is_dropped_if_refused(
    serve, provider, kind, field
):
    verdict = reply_for(provider, '{"reason": "", "verdict": "pass"}')
    server = serve(
        lambda body: failure(400, f"{field}.format is not supported") if field in body else verdict
    )
    judge = {"j": {"model": f"{provider}:m@{server.url}", "params": {"temperature": None}}}
    result = ownbench.run(questions(3), yes, judges=judge, settings={"concurrency": 1})
    assert (result.scores[0].score.value, server.calls) == (1, 4)
    assert fits(kind, server.bodies[0])
    assert '"enum": ["pass", "fail"]' in json.dumps(server.bodies[0][field])
    assert "structured_output" not in server.bodies[1]


def test_judging_is_previewed_priced_and_held_to_the_budget(serve):
    model, judge = serve("yes"), serve(completion("verdict: pass", usage=(90, 10)))
    models = {"m": {"model": model.spec, "price": PRICE, "params": {"max_tokens": 5}}}
    judges = {"j": {"model": judge.spec, "price": PRICE, "params": {"max_tokens": 10}}}
    assert ownbench.preview(questions(300), models, judges=judges).calls == 600
    result = ownbench.run(questions(300), models, judges=judges, budget=0.1)
    assert 60 < judge.calls <= model.calls <= judge.calls + 16
    assert judge.calls * 0.001 + model.calls * 0.00012 <= 0.1
    assert result.judge.usage[0]["spent"] == pytest.approx(judge.calls * 0.001)
    assert result.scores[0].cost_per_1000.value in (None, pytest.approx(0.12))
    assert (
        ownbench.preview(questions(300), models, judges=judges).calls
        == 600 - judge.calls - model.calls
    )


def test_a_judge_can_be_asked_through_a_batch(serve):
    server = serve("verdict: pass")
    vendor = Batches(server, lambda _: completion("verdict: pass"))
    result = ownbench.run(questions(5), yes, judges=server.spec, batch=True)
    # The live call shows whether the model takes a judge's temperature.
    assert (result.scores[0].score.value, len(vendor.requests), server.calls) == (1, 4, 1)


def test_judges_in_the_config_are_not_candidates(judge_at):
    write("m.py", "def f(text): return 'yes'\n")
    jsonl("t.jsonl", questions(3))
    config = {
        "candidates": {"m": "python:m.py:f"},
        "judges": {"big": judge_at(strict).spec},
        "benchmarks": {"t": {"data": "t.jsonl", "scorer": "judge"}},
    }
    write("ownbench.yaml", str(config))
    result = ownbench.run()
    assert (values(result), result.judge.judges) == ({"m": 1}, ["big"])


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"scorer": "scale"}, "needs a model to judge"),
        ({"scorer": "exact", "judges": echo}, "asks no judge"),
        (
            {"scorer": "pairwise", "judges": echo, "scorer_options": {"baseline": "c"}},
            "not a candidate",
        ),
        ({"judges": echo, "scorer_options": {"method": "logprob"}}, "only hf: models can"),
    ],
)
def test_what_a_judge_cannot_do_is_refused(options, error):
    with pytest.raises(InputError, match=error):
        ownbench.run(questions(2), {"a": yes, "b": lambda text: "no"}, **options)
