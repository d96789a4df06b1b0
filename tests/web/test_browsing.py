"""The results browser's answers: history, filters, search, sealing and disputes."""

import json
import pickle
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from support.foreign import promptfoo_log
from support.helpers import jsonl, questions, write
from support.hub_rows import write_hub_copy
from support.judges import parts
from support.logs import log, system
from support.pages import content
from support.takers import knows
from support.traffic import TEAMS, drawn, markers, members, oracle, requests

import ownbench
from ownbench import Candidate
from ownbench.core.errors import IncompleteError, InputError
from ownbench.features.labels.disputes import recorded
from ownbench.project.own.workbench import existing_store, workbench
from ownbench.project.store import runs
from ownbench.project.store.database import open_store
from ownbench.web.annotation.labelling import LabellingPage
from ownbench.web.browser import answers


@pytest.fixture
def ask():
    with ExitStack() as stack:
        browsers = []

        def answer(request, **params):
            if not browsers:
                browsers.append(answers.Browser(stack.enter_context(open_store(Path())), Path()))
            listed = {k: v if isinstance(v, list) else [v] for k, v in params.items()}
            pairs = [(key, str(each)) for key, values in listed.items() for each in values]
            return json.loads(json.dumps(browsers[0].answer(request, pairs), allow_nan=False))

        yield answer


def ids(ask, run=1, **params):
    return [item["id"] for item in ask("items", run=run, **params)["items"]]


def scripted(name, said):
    def answer(text):
        if (reply := said[int(text[1:])]) == "!":
            raise RuntimeError("the line is down")
        return {"y": "yes", "n": "no", "-": ""}[reply]

    return Candidate(name, answer, retries=0)


def three_candidates():
    rows = [row | {"side": "odd" if k % 2 else "even"} for k, row in enumerate(questions(6))]
    said = {"a": "yynn-y", "b": "yyynny", "c": "ynnn!!"}
    return ownbench.run(rows, [scripted(*pair) for pair in said.items()], by=["side"])


def test_filters_pick_the_right_items(ask):
    three_candidates()
    for params, expected in [
        ({}, "012345"),
        ({"show": "disagree"}, "12"),
        ({"show": "disagree", "only": ["a", "b"]}, "2"),
        ({"show": "failed"}, "3"),
        ({"show": "failed", "only": ["a", "b"]}, "34"),
        ({"wrong": "c"}, "123"),
        ({"right": "c"}, "0"),
        ({"wrong": "a", "right": "b"}, "2"),
        ({"status": "error"}, "45"),
        ({"status": "error", "of": "a"}, ""),
        ({"status": "no_answer", "of": "a"}, "4"),
        ({"slice.side": "odd", "wrong": "c"}, "13"),
        ({"sort": "lowest"}, "342105"),
        ({"sort": "split"}, "120345"),
    ]:
        assert ids(ask, **params) == [f"i{k}" for k in expected], params
    odd = ask("items", run=1, show="failed", **{"slice.side": "odd"})
    assert odd["counts"] == {"all": 3, "disagree": 1, "failed": 1, "disputed": 0}
    among = ask("item", run=1, item=3, wrong="c")["among"]
    assert among == {"place": 2, "total": 3, "page": 1, "previous": 2, "next": 4}
    assert ask("item", run=1, item=1, wrong="c")["among"] is None
    bad = [{"run": 9}, {"run": "1 OR 1"}, {"page": -1}, {"wrong": "d"}, {"slice.none": "x"}]
    for params in [*bad, {"show": "some"}, {"status": "fine"}, {"sort": "up"}]:
        with pytest.raises(InputError):
            ask("items", **{"run": 1} | params)
    with pytest.raises(InputError, match="no item 7"):
        ask("item", run=1, item=7)


def test_an_item_says_why_each_answer_failed(ask):
    three_candidates()
    found = {own["candidate"]: own for own in ask("item", run=1, item=5)["candidates"]}
    assert {name: (own["mark"], own["score"], own["status"]) for name, own in found.items()} == {
        "a": ("wrong", "0.0%", "no_answer"),
        "b": ("wrong", "0.0%", "scored"),
        "c": ("unmeasured", None, "error"),
    }
    (wrong,), (failed,) = found["b"]["tries"], found["c"]["tries"]
    assert (wrong["output"], wrong["extracted"], wrong["reason"]) == ("no", "no", "expected 'yes'")
    assert "the line is down" in failed["reason"]


def test_a_jury_gives_each_reason_for_each_repeat(ask):
    def juror(name):
        def judge(prompt):
            verdict = "pass" if parts(prompt)["answer"] == "yes" else "fail"
            return json.dumps({"reason": f"{name} says {verdict}", "verdict": verdict})

        return Candidate(name, judge, version=name)

    replies = iter(["yes", "no"])
    model = Candidate("fickle", lambda text: next(replies), concurrency=1)
    ownbench.run(questions(1), model, judges=[juror("one"), juror("two")], repeats=2)
    item = ask("item", run=1, item=1)
    (own,) = item["candidates"]
    assert (item["judge"], own["mark"], own["score"]) == ("uncalibrated", "part", "50.0%")
    assert {t["output"]: [j["reason"] for j in t["jurors"]] for t in own["tries"]} == {
        "yes": ["one says pass", "two says pass"],
        "no": ["one says fail", "two says fail"],
    }


def test_search_folds_spelling_and_reads_every_text(ask):
    rows = [
        {"id": "card", "input": "أُريدُ إلغاءَ البطاقة رقم ٤٢", "reference": "فواتير"},
        {"id": "parcel", "input": "Where is my PARCEL? 100% (late)", "reference": "delivery"},
        {"id": "T-77", "input": "my late parcel", "reference": "returns"},
    ]
    ownbench.run(rows, {"bot": lambda text: "على الرحب" if "Where" in text else "returns"})
    for search, expected in {
        "اريد الغاء البطاقه 42": ["card"],
        "فـواتير": ["card"],
        "علي": ["parcel"],
        "late parcel": ["parcel", "T-77"],
        '"late parcel"': ["T-77"],
        "t-77": ["T-77"],
        "% (": ["parcel"],
        ".*": [],
        "parcel فواتير": [],
        '" ': ["card", "parcel", "T-77"],
    }.items():
        assert ids(ask, q=search) == expected, search
    found = ask("items", run=1, q="returns")["items"]
    assert [(item["id"], item["found_in"]) for item in found] == [
        ("card", ["bot"]),
        ("T-77", ["bot"]),
    ]


def test_pages_hold_every_item_once(ask):
    ownbench.run(questions(120), lambda text: "yes")
    assert [i for page in (1, 2, 3) for i in ids(ask, page=page)] == [f"i{k}" for k in range(120)]
    assert ask("items", run=1, page=99)["page"] == 3
    assert ask("item", run=1, item=51)["among"]["page"] == 2


def test_history_follows_the_store_and_the_rules(ask):
    result = three_candidates()
    assert ask("history")["runs"][0]["verdict"] is None
    verdict = ask("run", run=1)["verdict"]
    assert ask("history")["runs"][0]["verdict"] == verdict
    assert verdict["reason"] == result.decision.reason
    assert [row["span"] for row in verdict["scores"]] == [
        [row.score.low, row.score.value, row.score.high] for row in result.scores
    ]
    assert (verdict["scores"][0]["score"], verdict["scores"][0]["interval"]) == (
        "66.7%",
        ["30.0", "90.3"],
    )
    for _ in range(2):
        ownbench.run(questions(6), lambda text: "yes", scorer="contains")
    ownbench.import_results(promptfoo_log("log.json", ["one", "two"]), into="foreign")
    with open_store(Path()) as db:
        first = runs.latest(db, id_=1)
        runs.start(db, first.benchmark, first.record)
        audit = runs.start(db, first.benchmark, replace(first.record, purpose="audit"))
    listed = [(r["run"], r["kind"], r["finished"], r.get("unlike")) for r in ask("history")["runs"]]
    assert listed == [
        (5, "file", False, 3),
        (4, "import", True, None),
        (3, "file", True, None),
        (2, "file", True, 1),
        (1, "file", True, None),
    ]
    assert [r["run"] for r in ask("history", benchmark="foreign")["runs"]] == [4]
    with pytest.raises(IncompleteError):
        ask("run", run=5)
    with pytest.raises(InputError):
        ask("items", run=audit)
    assert not ask("run", run=3)["verdict"]["scores"][0]["ineligible"]
    write("ownbench.yaml", "decision: {require: {region: [in]}}")
    assert ask("run", run=3)["verdict"]["scores"][0]["ineligible"]


def test_a_suite_leads_to_its_benchmarks(ask):
    (card,) = ownbench.available("open-llm-v1").catalog
    for member in card["members"]:
        write_hub_copy(member.partition(":")[0])
    ownbench.run("open-llm-v1", [knows], data="hub", limit=2)
    suite, *rest = ask("history")["runs"]
    found = ask("run", run=suite["run"])["verdict"]["members"]
    assert (suite["kind"], {part["kind"] for part in rest}) == ("suite", {"public"})
    assert [own["run"] for own in found] == [part["run"] for part in reversed(rest)]
    item = ask("item", run=1, item=1)
    assert [text for text, right in item["choices"] if right] == item["references"]
    assert ask("dispute", run=1, item=1, reason="two are right") == {"queued": False}
    with pytest.raises(InputError, match="one of its benchmarks"):
        ask("items", run=suite["run"])


def test_a_candidate_that_a_race_stopped_is_not_wrong_on_the_rest(ask):
    models = {"good": lambda text: "yes", "poor": lambda text: "no"}
    result = ownbench.run(questions(100), models, until_decided=True)
    asked = result.stopping.items["poor"]
    assert ask("items", run=1, wrong="poor")["total"] == asked < 100
    last = ask("items", run=1, sort="lowest", page=2)["items"][-1]
    assert last["marks"][1] == {"mark": "unmeasured", "score": None, "status": None}


def everything(ask):
    said = []
    for run in ask("history")["runs"]:
        said += [ask("run", run=run["run"]), listed := ask("items", run=run["run"])]
        said += [ask("item", run=run["run"], item=item["item"]) for item in listed["items"]]
    return [*said, ask("history"), ownbench.ledger()]


def test_text_sealed_while_serving_leaves_by_no_route(ask):
    rows = requests(12)
    texts = [row["text"] for row in rows]
    drawn(rows)

    def parrot(text):
        if texts.index(text) % 3 == 0:
            raise RuntimeError(f"cannot read {text}")
        return f"{text} is like {texts[texts.index(text) - 1]}"

    model = Candidate("parrot", parrot, controlled=True, retries=0)
    ownbench.run("support", model)
    plain = [
        {"id": row["text"], "input": row["text"], "reference": row["team"], "copy": row["text"]}
        | {"rubric": texts[k - 5], "note": "plain"}
        for k, row in enumerate(rows)
    ]
    ownbench.run(plain, model, scorer="exact", by=["copy"])
    ownbench.import_results(promptfoo_log("log.json", texts), into="foreign")
    for run in (1, 2):
        for item in ask("items", run=run)["items"]:
            reason = f"{item['request']} or {texts[item['item'] - 3]}"
            ask("dispute", run=run, item=item["item"], reason=reason)
    assert markers(everything(ask)) == markers(rows)
    assert all(len(ids(ask, q=marker)) >= 1 for marker in markers(rows))

    ownbench.seal("support")
    secret = markers(members(half="sealed"))
    assert len(secret) >= 4
    assert markers(everything(ask)) == markers(rows) - secret
    for marker in secret:
        assert [ids(ask, run, q=marker) for run in (1, 2, 3)] == [[], [], []]
    result = ownbench.compare(run=1)
    assert not secret & markers(pickle.dumps(result.outcomes.answers))

    hidden = [item for item in ask("items", run=1)["items"] if item["sealed"]]
    assert {item["id"] for item in hidden} == {m.item.id for m in members(half="sealed")}
    assert ids(ask, q=hidden[0]["id"]) == [hidden[0]["id"]]
    # The sample was drawn by team, which is the reference too.
    for team in TEAMS:
        shown = [ask("item", run=1, item=item["item"]) for item in hidden]
        assert team not in json.dumps([hidden, shown])
        for params in ({"q": team}, {"slice.team": team}):
            assert not {item["id"] for item in hidden} & set(ids(ask, **params))

    ownbench.run("support", model, half="sealed")
    assert ask("run", run=4)["verdict"]["sealed"] == len(hidden)
    ownbench.release("support", everything=True)
    assert markers(ask("items", run=4)) >= secret


def test_text_sealed_during_a_load_is_hidden_from_that_very_answer(ask, monkeypatch):
    drawn(rows := requests(12))
    ownbench.run("support", oracle(rows))

    def slow(**arguments):
        result = ownbench.compare(**arguments)
        ownbench.seal("support")
        return result

    monkeypatch.setattr(answers, "compare", slow)
    assert markers(ask("items", run=1)) == markers(members(half="open")) != markers(rows)


def test_a_dispute_reaches_the_adjudicator_and_ends_in_a_new_score(ask):
    rows = requests(12)
    asked = []
    model = oracle(rows, right=lambda text: asked.append(text) or True)
    drawn([row | {"team": "returns"} for row in rows], by=[], scheme={"options": TEAMS})
    ownbench.seal("support")
    before = ownbench.run("support", model).scores[0].score
    item = ask("items", run=1, show="failed")["items"][0]
    (right,) = (row["team"] for row in rows if row["text"] == item["request"])
    with pytest.raises(InputError, match="reason"):
        ask("dispute", run=1, item=item["item"], reason=" ")
    assert ask("dispute", run=1, item=item["item"], reason="a slip") == {"queued": True}
    assert ids(ask, show="disputed") == [item["id"]]

    def standing(run):
        (found,) = ask("items", run=run, show="disputed")["items"]
        return ask("item", run=run, item=found["item"])["dispute"]

    assert standing(1)["state"] == "waiting"
    with workbench("support", None) as bench:
        desk = LabellingPage(bench, [], [], new_links=False)
        (judge,) = (person for person in desk.people.values() if person.adjudicates)
        assert desk.state(judge)["item"]["dispute"]["reason"] == "a slip"
        desk.click(judge, 1, item["id"], "adjudicate", right, "")
    assert [standing(1)[key] for key in ("state", "ruling", "to_seal")] == ["outdated", right, True]
    ownbench.seal("support")
    assert not standing(1)["to_seal"]
    calls = len(asked)
    after = ownbench.run("support", model, reuse=True).scores[0].score
    assert (after.value, len(asked)) == (pytest.approx(before.value + 1 / before.n), calls)
    assert (standing(1)["state"], standing(2)["state"]) == ("outdated", "settled")


def test_a_files_dispute_is_listed_until_the_row_is_corrected(ask):
    rows = questions(3)
    ownbench.run(jsonl("quiz.jsonl", rows), lambda text: "no")
    assert ask("dispute", run=1, item=2, reason="it is no") == {"queued": False}
    found = ask("item", run=1, item=2)["dispute"]
    assert (found["state"], found["reason"]) == ("recorded", "it is no")
    ownbench.audit("quiz", suspects="suspects.csv")
    assert "it is no" in Path("suspects.csv").read_text()
    rows[1]["reference"] = "no"
    ownbench.run(jsonl("quiz.jsonl", rows), lambda text: "no")
    states = [ask("item", run=run, item=2)["dispute"]["state"] for run in (1, 2)]
    assert (states, ids(ask, 2, show="failed")) == (["recorded", "corrected"], ["i0", "i2"])
    with existing_store(None) as db:
        assert recorded(db, "quiz") == {}
    ask("dispute", run=2, item=2, reason="it was yes after all")
    assert ask("item", run=2, item=2)["dispute"]["state"] == "recorded"


def test_the_browser_has_the_reports_caveats_and_counts(ask):
    said = dict.fromkeys("abcdef", "yynn-y") | {"g": "nynyn!"}
    ownbench.run(questions(6), [scripted(*pair) for pair in said.items()])
    for _ in range(2):
        page = content(ownbench.compare())
        assert ask("run", run=1)["verdict"]["warnings"] == page.caveats
        assert len(page.caveats) > 3
        ask("dispute", run=1, item=3, reason="It is no.")
    assert "These scores use 1 reference with an open dispute." in page.caveats
    first = {section.id: section.blocks[0].line for section in page.sections[-3:-1]}
    counts = ask("items", run=1)["counts"]
    assert (counts["disagree"], counts["failed"]) == (2, 2)
    assert first["disagreements"].startswith("They score differently on 2 items.")
    assert first["all-wrong"].startswith("2 items.")


def test_cost_and_latency_stand_beside_the_scores(ask):
    ownbench.run(questions(6), {"a": lambda _: ownbench.Reply("yes", cost=0.002, latency=1.5)})
    verdict = ask("run", run=1)["verdict"]
    assert verdict["expenses"] == ["Cost per 1,000", "p50", "p95"]
    assert [value for value, _ in verdict["scores"][0]["expenses"]] == ["$2.00", "1.5 s", "1.5 s"]


def test_a_dispute_on_a_file_is_upheld_or_withdrawn(ask):
    def standing():
        found = ask("item", run=1, item=4)["dispute"]
        warnings = ask("run", run=1)["verdict"]["warnings"]
        return found and found["state"], [text for text in warnings if "scores use" in text]

    three_candidates()
    with pytest.raises(InputError, match="no dispute"):
        ask("settle", run=1, item=4, uphold=True)
    ask("dispute", run=1, item=4, reason="It is no.")
    ask("settle", run=1, item=4, uphold=True)
    wrong = "These scores use 1 reference found to be wrong and not yet corrected."
    assert standing() == ("upheld", [wrong])
    for _ in range(2):
        ask("settle", run=1, item=4, uphold=False)
        assert standing() == (None, [])
    ask("dispute", run=1, item=4, reason="It is no.")
    assert standing()[0] == "recorded"


def test_a_whole_request_can_be_searched_for(ask):
    text = " ".join(f"word{k}" for k in range(80))
    ownbench.run([*questions(3), {"id": "long", "input": text, "reference": "yes"}], {"a": str})
    assert ids(ask, q=text) == ["long"]


def test_the_history_says_what_was_changed(ask):
    for prompt, n in (("Be brief. {{ input }}", 4), ("Be kind. {{ input }}", 4), (None, 5)):
        ownbench.run(questions(n), {"a": str}, prompt=prompt, scorer="exact")
    assert ask("history")["runs"][0]["edits"] is None
    for run in (1, 2, 3):
        ask("run", run=run)
    third, second, first = ask("history")["runs"]
    assert second["edits"] == [
        {"what": "prompt", "values": ["Be brief. {{ input }}", "Be kind. {{ input }}"]}
    ]
    assert third["edits"][-1] == {"what": "items", "values": ["4", "5"]}
    assert "edits" not in first


def test_a_larger_draw_of_a_log_is_comparable_and_a_review_offers_no_changes_by_item(ask):
    models = ["logged", system("new", 1)]
    for options in ({"limit": 20}, {"limit": 40}, {"limit": 40, "system": "Be brief."}):
        ownbench.run(log(100), models, **options)
    assert [run.get("unlike") for run in ask("history")["runs"]] == [2, None, None]
    assert ask("run", run=2)["since"] is None
