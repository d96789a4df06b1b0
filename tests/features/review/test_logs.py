"""`run` on a log that has no right answers."""

import json
from pathlib import Path

import openpyxl
import pytest
from support.helpers import Notes, by_name, cli, cli_json, jsonl, write
from support.judges import saying
from support.logs import log, number_in, right_reply, rows, served, system, truthfully
from support.reviews import by_sheets, rows_of, write_rows
from support.server import asked, completion
from support.traffic import markers, members

import ownbench
from ownbench import InputError
from ownbench.project.own.workbench import workbench
from ownbench.project.store.database import open_store
from ownbench.project.store.tried import tried


def test_a_run_with_nothing_to_score_against_says_what_to_do_next(serve):
    logged = [row | {"cost": 0.002} for row in rows(200)]
    new = served(serve, "new", 0.9)
    price = "price: {input: 10, output: 50}"
    write("ownbench.yaml", f"candidates:\n  new: {{model: '{new.spec}', {price}}}\n")
    said = cli("run", jsonl("log.jsonl", logged), "-m", "logged", "-m", "new")
    differ = sum(row["response"] != system("new", 0.9)(row["prompt"]) for row in logged) / 200
    text = " ".join((said.stdout + said.stderr).split())
    assert f"differ on {differ:.1%}" in text
    assert "ownbench review log" in text
    result = cli_json("compare")
    assert (result["decision"]["status"], result["decision"]["choice"]) == ("none", None)
    assert [row["score"]["value"] for row in result["scores"]] == [None, None]
    costs = {row["candidate"]: row["cost_per_1000"]["value"] for row in result["scores"]}
    assert costs == pytest.approx({"logged": 2, "new": 0.2})
    cli("run", "log.jsonl", "-m", "logged", "-m", "new")
    assert new.calls == 200


def as_chat(row):
    turns = [("user", row["prompt"]), ("assistant", row["response"])]
    return {"messages": [{"role": role, "content": text} for role, text in turns]}


def as_exchange(row):
    request = {"messages": [{"role": "user", "content": row["prompt"]}]}
    return {"request": request, "response": completion(row["response"]).body}


def as_workbook(logged):
    book = openpyxl.Workbook()
    for row in [["السؤال", "الرد"], *(list(row.values()) for row in logged)]:
        book.active.append(row)
    book.save("log.xlsx")
    return "log.xlsx"


@pytest.mark.parametrize(
    "saved",
    [
        lambda logged: jsonl("log.jsonl", map(as_chat, logged)),
        lambda logged: jsonl("log.jsonl", map(as_exchange, logged)),
        lambda logged: write("log.json", json.dumps(logged)),
        lambda logged: write_rows("log.csv", logged) or "log.csv",
        as_workbook,
    ],
)
def test_each_shape_of_log_gives_the_same(saved):
    logged, new = rows(30), system("new", 1)
    result = ownbench.run(saved(logged), {"logged": "logged", "new": new})
    wrong = sum(row["response"] != new(row["prompt"]) for row in logged)
    assert (result.review.left, result.review.differ.value) == (wrong, pytest.approx(wrong / 30))


def test_two_models_can_be_compared_on_requests_alone():
    jsonl("log.jsonl", ({"text": row["prompt"]} for row in rows(80)))
    ownbench.run("log.jsonl", [system("weak", 0.3), system("strong", 1)])
    by_sheets(truthfully)
    assert ownbench.compare().decision.choice == "strong"


def test_a_log_without_replies_cannot_stand_in_for_them(serve):
    jsonl("log.jsonl", ({"text": row["prompt"]} for row in rows(8)))
    new = served(serve, "new", 1)
    with pytest.raises(InputError, match="holds no replies"):
        ownbench.run("log.jsonl", ["logged", new.spec])
    assert new.calls == 0


def test_replies_that_are_json_are_asked_about_and_then_compared_by_value():
    jsonl("log.jsonl", [{"prompt": f"Order {k}", "response": '{"a": 1, "b": 2}'} for k in range(3)])
    models = {"logged": "logged", "new": lambda _: '{"b":2,"a":1}'}
    with pytest.raises(InputError, match="--column reply=response if the whole value is the text"):
        ownbench.run("log.jsonl", models)
    assert ownbench.run("log.jsonl", models, columns={"reply": "response"}).review.differ.value == 0


def test_personal_data_is_masked_before_it_is_sent_or_stored(serve):
    logged = [
        {
            "prompt": f"I am sara{k}@example.com, on zq{k}zq",
            "response": f"Sent to sara{k}@example.com",
        }
        for k in range(12)
    ]
    new = serve(lambda body: f"Sent to {asked(body).split()[2].rstrip(',')}")
    result = ownbench.run(jsonl("log.jsonl", logged), ["logged", new.spec])
    assert "example.com" not in str(new.bodies)
    assert not any(b"@example.com" in p.read_bytes() for p in Path(".ownbench").glob("*.*"))
    # The same reply is the same after masking, too.
    assert result.review.differ.value == 0
    ownbench.run("log.jsonl", ["logged", new.spec], mask=False)
    assert "sara3@example.com" in str(new.bodies)


def test_what_a_candidate_looks_up_is_masked_in_the_report_as_in_the_review():
    logged = [row | {"response": "Write to sara@example.com"} for row in rows(30)]
    live = {"logged": "logged", "live": lambda _: "Done. I wrote to sara@example.com"}
    ownbench.run(jsonl("log.jsonl", logged), live)
    by_sheets(lambda row: "yes" if "Done" in row["answer"] else "no")
    cli("compare", "--outcomes", "outcomes.csv")
    for name in ("page.html", "page.md"):
        cli("report", "-o", name)
    for name in ("page.html", "page.md", "outcomes.csv"):
        text = Path(name).read_text("utf-8")
        assert "I wrote to" in text
        assert "sara@" not in text.replace("\u2060", "")


def test_nothing_is_bought_just_to_fill_a_long_sheet(serve):
    new = served(serve, "new", 0.9)
    left = ownbench.run(log(3000), ["logged", new.named]).review.left
    assert (ownbench.review(output="next.csv", n=1000).written, new.calls) == (left, 500)


def test_a_large_log_is_drawn_from_fairly_and_only_as_far_as_is_needed(serve):
    # The old system was far worse in the log's first half.
    logged = [*rows(2000, 0.1), *rows(2000, 0.9, start=2000)]
    new = served(serve, "new", 1)
    result = ownbench.run(jsonl("log.jsonl", logged), ["logged", new.named])
    assert new.calls == 500
    assert result.review.differ.low < 0.5 < result.review.differ.high
    assert len({row["item"] for row in by_sheets(truthfully, n=5)}) <= 25
    assert (ownbench.compare().decision.status, new.calls) == ("winner", 500)


def test_the_review_draws_more_when_it_needs_more_and_buys_nothing_twice(serve):
    new = served(serve, "new", 1)
    ownbench.run(log(600, accuracy=0.8), ["logged", new.named], limit=10)
    read = by_sheets(truthfully, n=3)
    result = ownbench.compare()
    assert (result.review.settled, result.decision.choice) == (True, "new")
    assert 10 < new.calls == len(markers(new.bodies)) < 600
    assert len(read) == len({row["key"] for row in read})
    calls = new.calls
    assert ownbench.run("log.jsonl", ["logged", new.named]).review.settled
    assert calls <= new.calls == len(markers(new.bodies))


def test_no_more_is_drawn_from_a_log_that_has_changed(serve):
    new = served(serve, "new", 1)
    ownbench.run(log(300, accuracy=0.9), ["logged", new.named], limit=10)
    log(301, accuracy=0.9)
    with pytest.raises(InputError, match="has changed or moved"):
        by_sheets(truthfully)
    assert new.calls == 10


def test_drawing_more_keeps_to_the_budget(serve):
    new = served(serve, "new", 1)
    price = "price: {request: 0.01}"
    write("ownbench.yaml", f"candidates:\n  new: {{model: '{new.spec}', {price}}}\n")
    ownbench.run(log(600, accuracy=0.95), ["logged", "new"], limit=10, budget=0.305)
    with pytest.raises(InputError, match="budget is spent"):
        by_sheets(truthfully)
    assert 10 < new.calls <= 30
    by_sheets(truthfully, budget=10)
    assert ownbench.compare().review.settled


def test_the_commonest_requests_count_as_often_as_they_were_asked():
    """The old system is better on most requests, and the new one on most of the traffic."""
    logged = rows(300, accuracy=1) + [{"prompt": "Again, zq1000zq", "response": "no"}] * 700

    def new(text):
        return right_reply(1000) if number_in(text) == 1000 else system("new", 0.5)(text)

    ownbench.run(jsonl("log.jsonl", logged), {"logged": "logged", "new": new})
    assert "zq1000zq" in by_sheets(truthfully, n=2)[0]["input"]
    result = ownbench.compare()
    assert (result.decision.status, result.decision.choice) == ("winner", "new")


def test_a_conversation_counts_once():
    def read(conversation):
        logged = [row | {"session_id": conversation(k)} for k, row in enumerate(rows(60, 0))]
        ownbench.run(jsonl("log.jsonl", logged), {"logged": "logged", "new": system("new", 1)})
        by_sheets(truthfully)
        return ownbench.compare().decision.status

    assert read(lambda k: f"s{k % 3}") == "provisional"
    assert read(lambda k: f"s{k}") == "winner"


def test_a_request_that_a_benchmark_has_sealed_is_left_out(serve):
    logged = rows(40)
    labelled = [{"input": row["prompt"], "reference": "a"} for row in logged[:20]]
    ownbench.sample(labelled, "kept", n=20, columns={"reference": "reference"})
    ownbench.seal("kept", override="An example.")
    sealed, new = markers([m.item.input for m in members("kept", "sealed")]), served(serve, "n", 1)
    result = ownbench.run(jsonl("log.jsonl", logged), ["logged", new.spec])
    assert sealed
    assert not sealed & markers(new.bodies)
    assert any("has sealed" in text for text in result.warnings)


def test_requests_that_got_no_reply_are_left_out_aloud():
    logged = [*rows(10), *(row | {"response": ""} for row in rows(4, start=10))]
    result = ownbench.run(jsonl("log.jsonl", logged), {"logged": "logged", "a": system("a", 1)})
    assert any("Left out 4 requests with no reply" in text for text in result.warnings)


def test_a_model_is_given_the_passages_that_the_logged_system_had(serve):
    passage = "Tickets go to the desk whose number is what is left when theirs is divided by seven."
    new, notes = served(serve, "new", 1), Notes()
    logged = [row | {"context": passage} for row in rows(6, 0)]
    ownbench.run(jsonl("log.jsonl", logged), ["logged", new.spec], progress=notes)
    assert asked(new.bodies[0]).startswith(passage)
    ownbench.review(output="next.csv")
    assert rows_of("next.csv")[0]["context"] == passage


def test_calls_are_compared_by_name_and_arguments(serve):
    tools = [{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}]

    def call(arguments):
        own = {"name": "find", "arguments": json.dumps(arguments)}
        return [{"id": "c1", "type": "function", "function": own}]

    logged = [
        {
            "messages": [
                {"role": "user", "content": f"Find zq{k}zq"},
                {"role": "assistant", "content": None, "tool_calls": call({"a": k, "b": 1})},
            ],
            "tools": tools,
        }
        for k in range(6)
    ]

    def answer(body):
        k = number_in(asked(body))
        return completion(None, "tool_calls", tool_calls=call({"b": 1 + (k == 2), "a": k}))

    result = ownbench.run(jsonl("log.jsonl", logged), ["logged", serve(answer).spec])
    assert result.review.left == 1
    ownbench.review(output="next.csv")
    assert all("find" in row["answer"] and "zq2zq" in row["input"] for row in rows_of("next.csv"))


def test_gaps_are_never_taken_for_scores():
    ownbench.run(log(80, 0.3), {"logged": "logged", "new": system("new", 1)})
    by_sheets(truthfully)
    assert by_name(ownbench.compare())["new"].score.value is None
    for words in (
        ["check", "--floor", "0.5"],
        ["claim", "--score", "90", "-m", "new", "--on", "log"],
    ):
        assert "no score for each item" in cli(*words, status=2).stderr


@pytest.mark.parametrize("cost", ["0.002", "0,002", "$0.002"])
def test_the_logs_own_cost_is_read(cost):
    lines = [f"{row['prompt']};{row['response']};{cost}" for row in rows(20)]
    write("log.csv", "\n".join(["prompt;response;cost", *lines]))
    result = ownbench.run("log.csv", ["logged", system("new", 0.9)])
    assert by_name(result)["logged"].cost_per_1000.value == pytest.approx(2)


def test_a_judge_is_not_told_what_a_candidate_looks_up():
    shown = []
    live = {"logged": "logged", "live": lambda _: "Done. I wrote to sara@example.com"}
    judge = saying(lambda case: shown.append(case["answer"]) or 3)
    ownbench.run(log(10), live, judges=[judge])
    assert sum("I wrote to" in answer for answer in shown) == 10
    assert "sara@" not in str(shown)


def test_canned_replies_do_not_become_a_list_of_labels():
    canned = ["Hello.\n\n- Your order is on its way.", "Hello.\n\n- Your refund is on its way."]
    logged = [row | {"response": canned[k % 2]} for k, row in enumerate(rows(20))]
    ownbench.run(jsonl("log.jsonl", logged), {"logged": "logged", "new": lambda _: "No."})
    by_sheets(lambda row: "yes" if "Hello" in row["answer"] else "no", everything=True)
    ownbench.review(into="canned")
    with workbench("canned", None) as bench:
        assert not bench.version.scheme.options


@pytest.mark.parametrize(
    ("column", "cell", "seconds"),
    [
        ("latency_ms", "850", 0.85),
        ("Latency (ms)", "1250", 1.25),
        ("latency_s", "2", 2),
        ("latency", "0.85", 0.85),
        ("latency", "0,85", 0.85),
        ("latency", "850 ms", 0.85),
        ("latency", "850.5", None),
        ("latency", "40", None),
        ("latency", "slow", None),
    ],
)
def test_the_logs_own_latency_is_read_unless_its_unit_is_in_doubt(column, cell, seconds):
    lines = [f"{row['prompt']};{row['response']};{cell}" for row in rows(20)]
    write("log.csv", "\n".join([f"prompt;response;{column}", *lines]))
    result = ownbench.run("log.csv", ["logged", system("new", 0.9)])
    assert by_name(result)["logged"].latency_p50.value == pytest.approx(seconds)
    assert any("latency is not read" in text for text in result.warnings) == (seconds is None)


def test_a_column_of_latencies_can_be_named_or_left_out():
    jsonl("log.jsonl", (row | {"took_ms": 300, "latency_ms": 900} for row in rows(20)))
    for named, seconds in (("took_ms", 0.3), ("none", None), ("absent", None)):
        result = ownbench.run("log.jsonl", ["logged", system("a", 1)], columns={"latency": named})
        assert by_name(result)["logged"].latency_p50.value == seconds
        assert any("no 'absent'" in text for text in result.warnings) == (named == "absent")


def test_a_dry_run_counts_no_call_for_the_log_and_goes_by_the_length_of_its_replies(serve):
    jsonl("log.jsonl", (row | {"response": "word " * 400} for row in rows(20)))
    found = ownbench.preview("log.jsonl", ["logged", served(serve, "new", 1).named])
    assert found.calls == 20
    assert found.candidates[1].output_tokens.value == pytest.approx(20 * 500, rel=0.05)
    assert "references" not in " ".join(found.notes)


@pytest.mark.parametrize("judged", [False, True])
def test_a_beaten_candidate_is_not_asked_more_and_stays_in_the_verdict(serve, judged):
    weak, new = served(serve, "weak", 0.3), served(serve, "new", 0.97)
    verdict = json.dumps({"reason": "So.", "rating": 3})
    judges = [serve(lambda _: verdict).spec] if judged else []
    ownbench.run(log(1500, 0.9), [weak.named, "logged", new.named], limit=120, judges=judges)
    by_sheets(truthfully, n=10)
    result = ownbench.compare()
    assert weak.calls == 120 < new.calls
    assert (result.review.settled, result.decision.choice, result.complete) == (True, "new", True)
    assert not result.warnings
    gap = next(pair for pair in result.pairs if (pair.a, pair.b) == ("weak", "new"))
    assert gap.p_adjusted < 0.05
    assert gap.difference.low < -0.67 < gap.difference.high
    assert gap.difference.value == pytest.approx(-0.67, abs=0.15)
    assert result.review.differ.low < 1 - 0.3 * 0.9 * 0.97 < result.review.differ.high
    by_sheets(truthfully, scores=True)
    for name, truth in (("weak", 0.3), ("logged", 0.9), ("new", 0.97)):
        score = by_name(ownbench.compare())[name].score
        assert score.low < truth < score.high
        assert score.value == pytest.approx(truth, abs=0.15)
    for words in (["report"], ["status"], ["audit"], ["compare", "--outcomes", "outcomes.csv"]):
        cli(*words)
    assert "3 candidates on up to" in Path("report.html").read_text("utf-8")
    assert ownbench.review(into="desks").items > 120


def test_a_review_that_was_stopped_while_it_drew_more_goes_on(serve):
    class Stopping(Notes):
        def start(self, task, total):
            raise KeyboardInterrupt

    new = served(serve, "new", 1)
    ownbench.run(log(600, accuracy=0.8), ["logged", new.named], limit=10)
    with pytest.raises(KeyboardInterrupt):
        ownbench.review(output="next.csv", progress=Stopping())
    by_sheets(truthfully)
    assert ownbench.compare().decision.choice == "new"
    assert 10 < new.calls == len(markers(new.bodies))


def test_a_candidate_that_matters_again_is_asked_what_it_was_spared(serve):
    weak, new = served(serve, "weak", 0.3), served(serve, "new", 0.95)
    ownbench.run(log(200, 0.95), ["logged", new.named, weak.named], limit=100)
    by_sheets(truthfully, n=10)
    assert (weak.calls, new.calls) == (100, 200)
    # Under the new rubric every answer is right, so nobody is beaten.
    by_sheets(lambda _: "yes", n=100, rubric="Any reply will do.")
    assert (weak.calls, new.calls) == (200, 200)


def test_to_draw_more_of_a_log_is_no_change_of_protocol(serve):
    new = served(serve, "new", 1)
    for options in ({"limit": 20}, {"limit": 40}, {"limit": 40, "system": "Be brief."}):
        ownbench.run(log(100), ["logged", new.named], **options)
    with open_store(Path.cwd()) as db:
        assert tried(db, ["log"], 3).benchmarks[0].protocols == 2


def test_common_requests_keep_their_share_in_the_latency_of_a_spared_candidate(serve):
    # The one common request is fast, and is 40% of the traffic.
    logged = [row | {"latency_s": 9} for row in rows(240, 0.2)]
    logged += [row | {"latency_s": 1} for row in rows(1, 0.2, start=240)] * 160
    recorded = (
        {"input": row["prompt"], "output": row["response"], "latency": row["latency_s"]}
        for row in logged[:241]
    )
    one, two = served(serve, "one", 0.9), served(serve, "two", 0.9)
    models = ["logged", one.named, two.named, f"old=file:{jsonl('old.jsonl', recorded)}"]
    ownbench.run(jsonl("log.jsonl", logged), models, limit=60)
    by_sheets(truthfully, n=60)
    spared, whole = (by_name(ownbench.compare())[name].latency_p50 for name in ("old", "logged"))
    assert spared.n == 60 < whole.n / 2
    assert spared.value == whole.value == 9
