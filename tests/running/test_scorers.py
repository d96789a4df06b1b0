"""Several scorers over the same answers, and limits on their metrics."""

import gzip
import json
import statistics

import pandas as pd
import pytest
from support.helpers import Notes, by_name, cli, cli_json, jsonl, values, write
from support.judges import saying, strict
from support.pages import Page
from support.server import asked

import ownbench
from ownbench import InputError, stats


def items(n):
    return [
        {"id": f"i{k}", "input": f"q{k}", "reference": f"word{k}", "topic": "ab"[k % 2]}
        for k in range(n)
    ]


def system(wrong_every, leaks_every=10**9):
    def answer(text):
        k = int(text[1:]) + 1
        said = f"word{k - 1}" if k % wrong_every else "nothing"
        return said if k % leaks_every else f"{said} from bob@example.com"

    return answer


def no_pii(output):
    return "@" not in output, "an address"


SCORERS = {"correct": "contains", "no_pii": no_pii}
LIMIT = {"require": {"no_pii": ">=0.99"}}


def figure(result, name):
    return next(each for each in result.measures if each.name == name)


def test_each_metric_has_its_interval_pairs_and_slices_in_every_view():
    jsonl("t.jsonl", items(200))
    write("checks.py", "def no_pii(output):\n    return '@' not in output\n")
    for name, own in {"a": system(20, 4), "b": system(4)}.items():
        jsonl(f"{name}.jsonl", [{"id": f"i{k}", "output": own(f"q{k}")} for k in range(200)])
    flags = "-m a=file:a.jsonl -m b=file:b.jsonl --by topic --outcomes o.csv"
    flags += " --scorer correct=contains --scorer python:checks.py:no_pii"
    done = cli("run", "t.jsonl", *flags.split())
    assert "correct (decides)" in done.stdout
    assert "By no_pii, b beats a" in done.stderr
    for found in (cli_json("compare"), cli_json("compare", "o.csv", "--by", "topic")):
        assert (found["metric"], found["decision"]["choice"]) == ("correct", "a")
        own = next(each for each in found["measures"] if each["name"] == "no_pii")
        clean = [k % 4 != 3 for k in range(200)]
        assert own["scores"]["a"]["low"] == pytest.approx(stats.mean(clean).low)
        assert own["pairs"][0]["p"] == pytest.approx(stats.paired_test(clean, [1] * 200))
        assert own["pairs"][0]["winner"] == "b"
        assert {s["value"]: s["scores"]["a"]["value"] for s in own["slices"]} == {"a": 1, "b": 0.5}
    assert cli_json("compare", "--metric", "no_pii")["decision"]["choice"] == "b"
    assert (
        "no_pii" in Page(ownbench.report(ownbench.compare(), "r.html").read_text()).text["metrics"]
    )
    assert "no_pii" in ownbench.report(ownbench.compare(), "r.md").read_text().replace("\\", "")


def test_adding_a_metric_buys_no_answer_and_no_earlier_grade(serve):
    model, verdicts = serve(lambda body: system(5)(asked(body))), saying(strict)
    judge = serve(lambda body: verdicts(asked(body)))
    grader = f"openai:judge@{judge.url}"
    ownbench.run(items(30), model.spec, scorer="judge", judges=grader)
    assert (model.calls, judge.calls) == (30, 30)
    scorers = {"has_it": "contains", "judged": "judge", "no_pii": no_pii}
    result = ownbench.run(items(30), model.spec, scorers=scorers, judges=grader)
    assert (model.calls, judge.calls) == (30, 30)
    assert [next(iter(each.scores.values())).value for each in result.measures] == [0.8, 0.8, 1]
    assert [each.grader_label for each in result.measures] == [None, "uncalibrated", None]


@pytest.mark.parametrize(
    ("n", "leaks_every", "meets", "status", "choice"),
    [
        (400, 10**9, "met", "winner", "best"),
        (380, 10**9, "unproven", "provisional", "best"),
        (600, 300, "unproven", "provisional", "best"),
        (600, 80, "probably failed", "provisional", "safe"),
        (600, 10, "failed", "winner", "safe"),
    ],
)
def test_a_limit_is_tested_with_its_uncertainty(n, leaks_every, meets, status, choice):
    models = {"best": system(50, leaks_every), "safe": system(3)}
    result = ownbench.run(items(n), models, scorers=SCORERS, decision=LIMIT)
    assert figure(result, "no_pii").meets["best"] == meets
    assert (result.decision.status, result.decision.choice) == (status, choice)
    assert status == "winner" or "no_pii" in result.decision.reason


def test_a_limit_is_not_met_by_an_unchecked_judge_or_by_a_scorer_that_failed():
    def fragile(output):
        if output.endswith("7"):
            raise ValueError
        return True

    models, limit = {"best": system(1000), "poor": system(2)}, {"require": {"other": ">=0.95"}}
    for other, more in ((fragile, {}), ("judge", {"judges": [saying(lambda shown: "pass")]})):
        scorers = {"correct": "contains", "other": other}
        result = ownbench.run(items(300), models, scorers=scorers, decision=limit, **more)
        own = figure(result, "other")
        assert (own.scores["best"].value, own.meets["best"]) == (1, "unproven")
        assert result.decision.status == "provisional"


def test_a_function_gives_several_values_and_less_may_be_better():
    def style(output):
        polite = None if output == "nothing" else True
        return {"leaks": "@" in output, "words": len(output.split()), "polite": polite}

    models, limits = {"a": system(20, 4), "b": system(4)}, {"leaks": "<=5%", "words": "<3"}
    scorers = {"correct": "contains", "style": style}
    result = ownbench.run(items(200), models, scorers=scorers, decision={"require": limits})
    leaks = figure(result, "leaks")
    assert (leaks.falling, leaks.pairs[0].winner, result.decision.choice) == (True, "b", "b")
    assert figure(result, "words").scores["a"].value == 1.5
    assert (figure(result, "polite").scores["b"].value, result.complete) == (1, True)
    assert values(ownbench.compare(metric="1-leaks")) == {"a": 0.75, "b": 1}
    for metric, said in (("words", "has no scale"), ("leaks", "less of"), ("polit", "polite")):
        with pytest.raises(InputError, match=said):
            ownbench.compare(metric=metric)


def test_a_mistake_in_a_name_is_refused_before_any_call(serve):
    model = serve("word1")
    for options, said in [
        ({"scorers": ["exact", "exact"]}, "two scorers are called 'exact'"),
        ({"scorers": {"cost": "exact"}}, "cannot be the name"),
        ({"scorers": ["exact", "f1"], "metric": "exactt"}, "no metric 'exactt'"),
        ({"scorers": ["exact", "f1"], "decision": {"require": {"f2": ">=0.5"}}}, "no metric 'f2'"),
        ({"scorers": ["exact", "f1"], "decision": {"require": {"f1": ">=99"}}}, "0.99"),
        ({"scorers": ["exact", "f1"], "scorer_options": {"f2.k": 1}}, "for no scorer"),
    ]:
        with pytest.raises(InputError, match=said):
            ownbench.run(items(5), model.spec, **options)
    assert not model.calls


def test_an_items_own_checks_are_a_metric_of_the_items_that_have_some():
    rows = [
        row | ({"checks": "not-contains: @\nstarts-with: word"} if k < 40 else {})
        for k, row in enumerate(items(100))
    ]
    notes = Notes()
    result = ownbench.run(rows, {"a": system(1000, 4)}, scorer="contains", progress=notes)
    own = figure(result, "checks").scores["a"]
    assert (own.value, own.n, values(result)["a"]) == (0.75, 40, 1)
    assert "own checks" in notes
    alone = [{"input": row["input"], "checks": ["not-contains: @"]} for row in rows]
    assert values(ownbench.run(alone, {"a": system(1000, 4)})) == {"a": 0.75}


def test_a_matrix_crosses_models_prompts_and_settings(serve):
    def answer(body):
        careful = asked(body).startswith("Think") and body["model"] == "big"
        return system(10 if careful and body["temperature"] == 0 else 2)(asked(body).split()[-1])

    server = serve(answer)
    write("short.txt", "{{ input }}")
    write("careful.txt", "Think. {{ input }}")
    config = {
        "candidates": {n: {"model": f"openai:{n}@{server.url}"} for n in ("big", "small")},
        "matrix": {"prompt": ["short.txt", "careful.txt"], "temperature": [0, 1]},
    }
    write("ownbench.yaml", json.dumps(config))
    result = ownbench.run(items(60), scorer="exact")
    assert (len(result.scores), server.calls) == (8, 480)
    assert result.decision.choice == "big+careful+temperature-0"
    pair = min(result.pairs, key=lambda pair: pair.p)
    assert pair.p_adjusted == pytest.approx(28 * pair.p)


def test_the_best_of_a_matrix_of_equals_is_seldom_a_winner():
    write(
        "bot.py",
        """
import random
def bot(text, seed, fields):
    return "word" + text[1:] if random.Random(f"{seed}{text}").random() < 0.6 else "no"
""",
    )
    write(
        "ownbench.yaml",
        json.dumps({"matrix": {"model": ["python:bot.py:bot"], "seed": list(range(16))}}),
    )
    result = ownbench.run(items(80), scorer="exact")
    best = result.scores[0]
    assert result.decision.status == "provisional"
    assert best.score.low < 0.6 < best.score.value
    assert abs(best.expected - 0.6) < (best.score.value - 0.6) / 2


def test_a_table_with_a_row_for_each_metric():
    rows = [
        {"item": k, "model": model, "metric": metric, "score": float(k % every > 0)}
        for k in range(60)
        for model, everys in {"a": (10, 2), "b": (2, 10)}.items()
        for metric, every in zip(("relevance", "faithfulness"), everys, strict=True)
    ]
    with pytest.raises(InputError, match="Which one is to decide"):
        ownbench.compare(rows)
    result = ownbench.compare(rows, metric="faithfulness")
    assert (values(result), figure(result, "relevance").scores["a"].value) == (
        {"a": 0.5, "b": 0.9},
        0.9,
    )


def test_mt_rag_runs_to_a_verdict_and_people_check_an_automatic_metric(shared_data):
    (path,) = (shared_data / "rag/mtrag").glob("*.json.gz")
    with gzip.open(path) as file:
        evaluations = json.load(file)["evaluations"]
    ratings = [
        statistics.median(int(r["value"]) for r in each["annotations"]["faithfulness"].values())
        for each in evaluations
        if each["model_id"] == "gpt-4o"
    ]
    limit = {"require": {"completeness": ">=0.7"}}
    result = ownbench.compare(path, metric="faithfulness", decision=limit)
    assert by_name(result)["gpt-4o"].score.value == pytest.approx(
        (statistics.mean(ratings) - 1) / 3
    )
    assert (result.decision.status, result.decision.choice) == ("winner", "reference")
    assert set(figure(result, "completeness").meets.values()) == {"met"}
    assert len(result.measures) == 12
    assert ownbench.compare(path, metric="rb_llm").decision.status == "provisional"
    checked = cli("judge", path, "--judge", "rl_f", "--human", "faithfulness").stdout
    assert "Kappa with people: 0.65" in checked


def test_a_complement_or_an_upper_limit_turns_the_metric_everywhere():
    scorers = {"correct": "contains", "leak": lambda output: "@" in output}
    for leaks_every in (3, 10**9):
        ownbench.run(items(90), {"a": system(50, leaks_every)}, scorers=scorers, metric="1-leak")
    assert ownbench.check(baseline=1).passed
    assert {m.direction for m in ownbench.diff().changes[0].measures} == {"better", "same"}

    models = {"mute": lambda text: "" if int(text[1:]) % 2 else "word", "ok": system(3)}
    result = ownbench.run(
        items(90), models, scorers=scorers, decision={"require": {"leak": "<=0.1"}}
    )
    assert list(result.decision.ineligible) == ["mute"]


def test_a_functions_other_values_are_guarded_and_a_count_may_be_limited():
    def both(output):
        return {"right": "word" in output, "safe": "@" not in output, "emails": output.count("@")}

    limit = {"require": {"emails": "<=2"}}
    clean = ownbench.run(items(90), {"a": system(50)}, scorer=both, decision=limit)
    assert figure(clean, "emails").meets == {"a": "met"}
    twice = {"a": lambda text: system(50, 2)(text).replace("@", "@@")}
    ownbench.run(items(90), twice, scorer=both, decision=limit)
    failed = [
        each.metric for each in ownbench.check(baseline=1).findings if each.status == "failed"
    ]
    assert failed == ["safe"]


def test_peoples_grades_of_what_is_right_leave_a_rule_of_your_own_alone():
    ownbench.run(jsonl("t.jsonl", items(40)), {"a": system(2), "b": system(3, 2)}, scorers=SCORERS)
    assert "rule of your own" in cli("judge", "--metric", "no_pii", "-o", "s.csv", status=2).stderr
    cli("judge", "--metric", "correct", "-o", "s.csv")
    sheet = pd.read_csv("s.csv", dtype=str)
    sheet.assign(label="fail", rater="one").to_csv("s.csv", index=False)
    cli("judge", "--metric", "correct", "--import", "s.csv")
    result = ownbench.compare()
    assert result.judge.corrected
    assert {n: e.value for n, e in figure(result, "no_pii").scores.items()} == {"a": 1, "b": 0.5}


def test_a_judges_total_is_said_to_be_a_guess(serve):
    jsonl("q.jsonl", ({"input": f"Say {k}.", "reference": str(k)} for k in range(5)))
    judge = serve(lambda _: '{"reason": "So.", "verdict": "pass"}')
    said = cli("run", "q.jsonl", "-m", f"new={serve('1').spec}", "--judge", judge.spec).stderr
    assert "new: 5 to go." in said
    assert ": roughly 5 to go." in said
