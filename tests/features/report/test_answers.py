"""The page claims no more than the data support, and holds nothing back."""

import time
from pathlib import Path

import numpy as np
import pytest
from support.foreign import promptfoo_log
from support.helpers import cli, jsonl, questions, write
from support.judges import saying, strict
from support.pages import Page, answers, caveats, content
from support.tables import decide, raced, right
from support.traffic import drawn, label, members, oracle, requests, truth

import ownbench
from ownbench import Candidate
from ownbench.core.findings import Finding
from ownbench.core.types import Item
from ownbench.project.store import audits
from ownbench.project.store.database import open_store

pytestmark = pytest.mark.usefixtures("no_charts")

PAIR = {"good": lambda _: "yes", "bad": lambda _: "no"}
EU = {"require": {"region": "eu"}}


def text(result, id_):
    return " ".join(Page(ownbench.report(result).read_text("utf-8")).text[id_].split())


@pytest.mark.parametrize(
    ("scores", "options", "status", "said"),
    [
        ((90, 40), {}, "winner", "Yes. a beats every rival by more"),
        ((90, 89), {"margin": 0.2}, "equivalent", "No, and it need not be. a and b are tied"),
        (
            (90, 87),
            {"margin": 0.0},
            "provisional",
            "Not yet. These results cannot tell a and b apart",
        ),
        (
            (40, 90),
            EU | {"facts": {"a": {"region": "eu"}}},
            "winner",
            "It does not decide. a alone",
        ),
        ((90, 40), EU, "none", "It does not decide. No candidate can be chosen. In 1 of 1 pair"),
        ((90,), {}, "none", "No gap."),
    ],
)
def test_the_gap_for_each_status(scores, options, status, said):
    result = decide(dict(zip("ab", (right(k, 100) for k in scores), strict=False)), **options)
    assert result.decision.status == status
    assert answers(result)["noise"].startswith(said)
    assert (content(result).conclusion[0].label == "A clear result") == said.startswith("Yes")


def test_the_lead_is_over_the_best_rival_that_qualifies():
    facts = {name: {"region": "eu"} for name in "ca"}
    scores = {"c": right(30, 100), "b": right(99, 100), "a": right(80, 100)}
    assert content(decide(scores, facts=facts, **EU)).conclusion[0].tiles[1].value == "50 points"


def test_a_table_of_scores_leaves_most_unknown():
    rows = "".join(f"{k},a,1,p\n{k},b,0,OTHER\n" for k in range(20))
    write("s.csv", "item,candidate,score,protocol\n" + rows.replace("OTHER", "p"))
    result = ownbench.compare("s.csv")
    words = [answer.split(".")[0] for answer in answers(result).values()]
    assert words == ["Partly known", "Yes", "Unknown", "Unknown", "Unknown"]
    assert "is not known" in text(result, "tried")
    assert text(result, "audit-list").count("No record") == 5
    assert not Path(".ownbench").exists()
    write("s.csv", "item,candidate,score,protocol\n" + rows)
    assert answers(ownbench.compare("s.csv", mix_protocols=True))["same-way"].startswith("No.")


def test_a_run_says_who_and_whether_all_were_asked_alike(monkeypatch):
    monkeypatch.setenv("LOGNAME", "huda")
    with monkeypatch.context() as then:
        then.setattr(time, "time", lambda: 1_700_000_000.0)
        said = answers(ownbench.run(questions(12), PAIR))
    assert said["who"] == "The account huda ran it on 14 November 2023 at 22:13 UTC."
    assert said["same-way"].startswith("Yes.")
    assert said["traffic"].startswith("Unknown.")

    own = Candidate("own", PAIR["bad"], prompt="Well? {{ input }}")
    said = answers(ownbench.run(questions(12), {**PAIR, "own": own}, reuse=True))
    assert said["same-way"].startswith("Partly. All had the same task and grading. Their prompts")
    assert "the oldest from 14 November 2023" in said["who"]

    jsonl("old.jsonl", [{"id": f"i{k}", "output": "yes"} for k in range(12)])
    said = answers(ownbench.run(questions(12), {**PAIR, "old": "file:old.jsonl"}))
    assert (said["same-way"][:8], said["who"][:13]) == ("Unknown.", "Partly known.")


def test_incomplete_and_stopped_runs():
    broken = ownbench.run(questions(8), {**PAIR, "down": lambda _: 1 / 0})
    assert content(broken).conclusion[0].label == "No recommendation · incomplete"
    assert caveats(broken).startswith("The result is incomplete: 8 outcomes")
    assert answers(broken)["noise"].startswith("Unknown.")
    assert "outcomes are missing for down" in answers(broken)["same-way"]
    rng = np.random.default_rng(0)
    race = raced({name: rng.random(600) < p for name, p in (("a", 0.9), ("b", 0.88), ("c", 0.2))})
    assert "stopped early" in caveats(race)
    assert "asked fewer items" in answers(race)["same-way"]


def test_an_unchecked_judge_qualifies_the_verdict():
    result = ownbench.run(questions(12), PAIR, judges=saying(strict))
    assert content(result).conclusion[0].label == "Not settled yet, by an unchecked judge"
    assert answers(result)["noise"].endswith("by a judge that people have not checked.")
    assert "no person has checked its grades" in text(result, "graders")


def test_public_benchmarks_and_imported_logs():
    jsonl("g.jsonl", [{"question": f"{k} + 1?", "answer": f"#### {k + 1}"} for k in range(4)])
    public = ownbench.run("gsm8k", PAIR, data="g.jsonl", protocol={"shots": 0})
    assert answers(public)["traffic"].startswith("It is not your traffic.")
    assert "known flaws" in text(public, "tested")
    assert "ownbench scan gsm8k --data g.jsonl CORPUS" in text(public, "audits")

    promptfoo_log("log.json", ["one", "two"])
    ownbench.import_results("log.json")
    for result in (ownbench.compare(), ownbench.compare("log.json")):
        said = answers(result)
        assert "another tool" in said["tested"]
        assert not any(answer.startswith("Yes") for answer in said.values())
        assert "no protocol by which to ask" in text(result, "rerun")


def test_an_own_benchmark_ages_and_drifts(monkeypatch):
    rows = requests(300)
    drawn(rows, n=60)
    label({"one": truth, "two": truth})
    ownbench.seal("support")
    models = [oracle(rows), oracle(rows, "half", lambda text: len(text) % 2)]
    result = ownbench.run("support", models, half="sealed")
    assert answers(result)["traffic"] == (
        "Close to that log. The items were drawn today from a log of 300 requests, and stand for "
        "its mix. No newer traffic has been checked."
    )
    share = f"{sum(row['team'] == 'billing' for row in rows) / 300:.1%}"
    items = [member.item.slices["team"] for member in members(half="open")]
    assert f"billing {share} {items.count('billing') / len(items):.1%} {share}" in text(
        ownbench.run("support", models), "shares"
    )
    # The teams are the references, so the sealed half's are not shown.
    assert "billing" not in text(result, "shares")
    assert "Raters' kappa1.000" in text(result, "graders")
    assert "looked at" not in caveats(result)

    ownbench.run("support", models[:1], half="sealed")
    ownbench.drift("support", requests(300, 1000))
    assert "found no shift" in answers(result)["traffic"]
    assert "looked at 2 times" in caveats(ownbench.compare())
    ownbench.drift("support", requests(300, 2000, shares=(1, 1, 8)))
    assert answers(result)["traffic"].startswith("It has drifted.")
    assert "team=returns" in caveats(result)

    long_ago = time.time() - 200 * 86_400
    with monkeypatch.context() as then:
        then.setattr(time, "time", lambda: long_ago)
        drawn(old := requests(30, 5000), "old")
    said = answers(ownbench.run("old", oracle(old)))["traffic"]
    assert said.startswith("Partly. The items were drawn 200 days ago")
    assert "was due for a refresh" in said


def test_every_try_is_disclosed():
    jsonl("q.jsonl", questions(12))
    models = {"bot": "python:bot.py:answer", "bad": PAIR["bad"]}
    write("bot.py", "def answer(text): return 'no'")
    first = ownbench.run("q.jsonl", models | {"dropped": PAIR["good"]})
    ownbench.run("q.jsonl", models, prompt="Well? {{ input }}")
    ownbench.run("q.jsonl", models, scorer="contains")
    write("bot.py", "def answer(text): return 'yes'")
    ownbench.run(questions(3), {"elsewhere": PAIR["good"]})
    last = ownbench.run("q.jsonl", models)
    assert "3 of bot and 2 of bad" in caveats(last)
    assert "not compared here: dropped" in caveats(last)
    assert "latest run" not in caveats(last)
    assert "that is run 5" in caveats(first)
    listed = text(last, "tried")
    assert "5 runs of 4 models on 2 benchmarks, with 7 variants" in listed
    assert "4 3 data elsewhere" in listed


def test_audits_that_were_and_were_not_done():
    rows = [
        {**q, "input": " ".join(f"w{k}x{n}" for n in range(12))}
        for k, q in enumerate(questions(12))
    ]
    jsonl("q.jsonl", rows)
    result = ownbench.run("q.jsonl", PAIR)
    assert "No audit of these items" in caveats(result)
    assert text(result, "audit-list").count("Not done") == 5

    for name, corpus in (("leak.txt", rows[0]["input"]), ("clean.txt", "other words")):
        ownbench.scan("q.jsonl", [write(name, corpus)], workers=1)
    assert caveats(result).startswith(
        "A scan flagged corpus overlap: Items were found in the corpus. It concerns 1 item."
    )
    assert "No audit" not in caveats(result)
    assert text(result, "audit-list").count("Not done") == 4
    assert "on these items" in text(result, "audit-list")
    write("bot.py", "def answer(text): return 'yes'")
    cli("run", "q.jsonl", "-m", "python:bot.py:answer", "-o", "run.md")
    assert Path("run.md").read_bytes() == ownbench.report(output="library.md").read_bytes()


@pytest.mark.parametrize(
    ("history", "flagged"),
    [
        ("flagged", True),
        ("flagged clear", False),
        ("flagged skipped", True),
        ("flagged clear-elsewhere", True),
        ("clear flagged-elsewhere", True),
        ("flagged-elsewhere clear", False),
    ],
)
def test_only_the_same_check_on_the_same_items_clears_a_flag(history, flagged):
    result = ownbench.run(questions(4), PAIR)
    with open_store(Path()) as db:
        for status, _, elsewhere in (each.partition("-") for each in history.split()):
            items = [Item("other")] if elsewhere else result.outcomes.items
            found = [Finding(check="order", status=status, evidence="Why.", candidate="good")]
            found.append(Finding(check="order", status="flagged", evidence="No.", candidate="gone"))
            audits.add(db, result.name, "probe", items, found)
    assert ("A probe flagged order, good" in caveats(result)) == flagged
    assert "gone" not in caveats(result)
    assert "for 1 of 2 candidates" in text(result, "audit-list")
    assert ("Flagged earlier" in text(result, "audits")) != flagged


def test_a_choice_made_for_a_known_cost_says_so():
    models = {
        "new": lambda text: ownbench.Reply("no" if text == "q0" else "yes", cost=0.001),
        "old": lambda text: "yes",
    }
    result = ownbench.run(questions(60), models, decision={"prefer": ["cost"]})
    assert result.decision.choice == "new"
    assert "go by cost, which is known for it and not for old." in result.decision.reason
