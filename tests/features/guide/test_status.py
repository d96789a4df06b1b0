"""`status` is followed from start to end, and each command that it names is run as it stands."""

import csv
import json
from pathlib import Path

import pytest
from support.foreign import promptfoo_log
from support.helpers import cli, jsonl, questions, write
from support.judges import saying, strict
from support.server import asked, failure
from support.shell import pasted
from support.traffic import TEAMS, drawn, label, members, oracle, requests, sometimes_wrong, truth

import ownbench
from ownbench.features.labels.disputes import dispute

ROWS = requests(40)
BOTS = f"""
KNOWN = { {row["text"]: row["team"] for row in ROWS} }
def good(text): return KNOWN[text]
def poor(text): return "billing"
"""
OURS = """
candidates:
  good: {model: "python:bots.py:good", controlled: true}
  poor: {model: "python:bots.py:poor", controlled: true}
"""


def follow(expected, status=0, **options):
    found = ownbench.status(**options)
    assert found.next == expected, found.why
    assert pasted(found.next) == status
    return found


def tickets(name="tickets.jsonl"):
    write("bots.py", BOTS)
    return jsonl(name, [{"text": row["text"], "label": row["team"]} for row in ROWS])


def test_an_empty_folder_stays_empty_until_init():
    assert ownbench.status().next == "ownbench init"
    assert not any(Path().iterdir())
    follow("ownbench init")
    assert ownbench.status().next == "ownbench run FILE -m MODEL -m MODEL"
    tickets()
    assert ownbench.status().next == "ownbench run tickets.jsonl -m MODEL -m MODEL"
    with pytest.raises(ownbench.InputError, match="no benchmark 'x'"):
        ownbench.status("x")


def test_from_a_file_to_the_report(capfd):
    file = tickets("my tickets.jsonl")
    assert ownbench.status().next == "ownbench init 'my tickets.jsonl'"
    ownbench.init(file, ["python:bots.py:good", "python:bots.py:poor"])
    follow("ownbench run my-tickets")
    assert follow("ownbench audit my-tickets").runs[0].audits["audit"] == "not done"
    found = ownbench.status()
    assert found.next == "ownbench report my-tickets"
    assert (found.runs[0].verdict, found.runs[0].choice) == ("winner", "good")
    assert found.runs[0].audits == {"audit": "clear", "scan": "not done", "probe": "not done"}
    assert [pasted(step.command) for step in found.also] == [0]

    file.write_text("".join(file.read_text().splitlines(keepends=True)[1:]))
    assert "has changed" in follow("ownbench run my-tickets").why

    capfd.readouterr()
    assert pasted("ownbench status --json") == 0
    assert json.loads(capfd.readouterr().out).keys() == {
        "benchmarks",
        "runs",
        "next",
        "why",
        "also",
    }


def test_a_provisional_verdict_on_a_sample_asks_more_items_until_there_are_none():
    tickets()
    line = "ownbench run tickets.jsonl -m a=python:bots.py:good -m b=python:bots.py:poor"
    assert pasted(f"{line} --limit 4 --fresh --json") == 0
    found = ownbench.status()
    assert found.runs[0].verdict == "provisional"
    assert [step.command for step in found.also] == [
        "ownbench report tickets",
        "ownbench plan tickets",
    ]
    assert pasted(found.also[1].command) == 0
    for _ in range(5):
        if (step := ownbench.status().next).startswith(f"{line} --limit"):
            assert pasted(step) == 0
    assert (step, ownbench.status().runs[0].verdict) == ("ownbench audit tickets", "winner")


def test_a_public_benchmark():
    write(
        "mmlu/anatomy_test.csv", "".join(f"Bone {n}?,w,x,y,z,{'ABCD'[n % 4]}\n" for n in range(8))
    )
    write("f.py", "def f(text): return 'A'\n")
    assert pasted("ownbench run mmlu:anatomy --data mmlu --shots 0 -m python:f.py:f") == 0
    follow("ownbench audit mmlu:anatomy")
    assert ownbench.status().next == "ownbench report mmlu:anatomy"


def test_an_import():
    promptfoo_log("log.json", [row["text"] for row in ROWS])
    follow("ownbench init log.json")
    follow("ownbench import log.json")
    follow("ownbench audit log")
    assert ownbench.status().next == "ownbench report log"


def test_a_failed_run_is_resumed_from_another_folder_with_its_own_flags(serve, monkeypatch):
    server = serve(lambda body: failure(400) if asked(body).endswith("q3") else "yes")
    jsonl("work/q.jsonl", questions(5))
    line = f"ownbench run q.jsonl -m {server.spec} --prompt 'Say\t$x: {{{{ input }}}}' --retries 0"
    assert pasted(f"cd work && {line}") == 3
    server.answer, before = lambda body: "yes", server.calls
    found = follow(f"cd {Path('work').resolve()} && {line}", project="work")
    assert (found.runs[0].state, found.runs[0].verdict) == ("incomplete", None)
    assert server.calls == before + 1
    follow("ownbench audit q --project work", project="work")


def test_a_budget_is_raised_until_the_run_completes(serve):
    server = serve("yes")
    jsonl("q.jsonl", questions(6))
    write("ownbench.yaml", f"candidates:\n  m: {{model: '{server.spec}', price: {{request: 1}}}}\n")
    assert pasted("ownbench run q.jsonl --budget 2 --max-tokens 5") == 3
    assert ownbench.compare().budget_reached
    found = follow("ownbench run q.jsonl --max-tokens 5 --budget 4", status=3)
    assert found.runs[0].state == "budget reached"
    follow("ownbench run q.jsonl --max-tokens 5 --budget 8")
    assert (server.calls, ownbench.compare().budget_reached) == (6, False)


def test_a_run_that_was_stopped(serve, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    line = f"ownbench run q.jsonl -m {serve('yes').spec}"
    jsonl("q.jsonl", questions(3))
    monkeypatch.setattr("ownbench.running.runner._links", stop)
    assert pasted(line) == 3
    found = ownbench.status()
    assert (found.runs[0].state, found.next) == ("unfinished", line)


def test_a_command_that_holds_a_key_is_not_kept(serve):
    jsonl("q.jsonl", questions(2))
    server = serve(failure(400))
    assert pasted(f"ownbench run q.jsonl -m {server.spec} --param api_key=sk-12345678") == 3
    found = ownbench.status()
    assert found.next == "ownbench run FILE -m MODEL"
    assert "was not kept" in found.why


def test_a_judge_is_calibrated_and_lapses(serve):
    judge = serve(lambda body: saying(strict)(asked(body)))
    jsonl("q.jsonl", questions(40))
    write("bot.py", "def bot(text): return 'yes' if int(text[1:]) % 2 else 'no'\n")
    line = f"ownbench run q.jsonl -m python:bot.py:bot --judge {judge.spec}"
    assert pasted(line) == 0
    assert "nobody has checked" in follow("ownbench judge q").why
    assert ownbench.status().next == "ownbench serve q --grade"

    ownbench.judge(export="sheet.csv", rater="one")
    rows = list(csv.DictReader(Path("sheet.csv").read_text("utf-8-sig").splitlines()))
    graded = [row | {"label": "pass" if row["Answer"] == "yes" else "fail"} for row in rows]
    ownbench.judge(grades=graded, rater="one")
    assert ownbench.status().next == "ownbench audit q"

    assert pasted(f"{line} --judge-prompt 'Be strict.'") == 0
    assert "has changed since people checked it" in follow("ownbench judge q").why
    assert ownbench.status().next == "ownbench audit q"


def test_an_own_benchmark_from_the_log_to_the_refresh():
    write("bots.py", BOTS)
    jsonl("support.jsonl", ROWS)
    follow("ownbench init support.jsonl")
    follow("ownbench sample support.jsonl --into support --by language")
    write("ownbench.yaml", OURS)
    known = {row["text"]: row["team"] for row in ROWS}

    def right(_, member):
        return known[member.item.input]

    assert "label 40 more items" in ownbench.status().why
    ownbench.define_labels("support", {"options": TEAMS})
    label({"one": right, "two": lambda n, member: "delivery" if n % 2 else "returns"})
    follow("ownbench agreement support", status=1)
    ownbench.define_labels("support", {"rubric": "Go by who can fix it."})
    label({"one": right, "two": right})
    follow("ownbench seal support")
    follow("ownbench run support")
    follow("ownbench run support --half sealed")
    follow("ownbench audit support")
    # The page's charts take seconds, and Markdown has none.
    assert pasted(f"{ownbench.status().next} -o report.md") == 0

    dispute("support", [members()[0].item.id], "It looks wrong.")
    found = ownbench.status()
    assert (found.next, found.why) == (
        "ownbench serve support",
        "The adjudicator has 1 item to rule on.",
    )


def test_raters_differences_wait_for_the_adjudicator_and_a_used_up_half_for_a_refresh():
    drawn(ROWS, columns={}, scheme={"options": TEAMS})
    label({"one": truth, "two": sometimes_wrong(20)})
    assert ownbench.status().why == "The adjudicator has 2 items to rule on."
    drawn(requests(40, start=100), "other")
    follow("ownbench seal other")
    ownbench.release("other", everything=True)
    found = ownbench.status()
    assert found.next == "ownbench refresh other LOG"
    assert [step.command for step in found.also] == ["ownbench serve support"]


def test_references_that_the_audit_doubts_go_to_the_adjudicator():
    rows = requests(64)
    drawn([row | {"team": "other"} if n % 8 == 0 else row for n, row in enumerate(rows)])
    ownbench.seal()
    ownbench.run("support", [oracle(rows, name) for name in "abc"], half="sealed")
    follow("ownbench audit support")
    found = ownbench.status()
    assert found.next == "ownbench report support"
    (step,) = (step for step in found.also if step.command.endswith("--dispute"))
    assert pasted(step.command) == 0
    assert ownbench.status().next == "ownbench serve support"


def test_a_failed_harness_comes_before_the_report():
    jsonl("q.jsonl", questions(20))
    write("f.py", "def bot(text): return 'yes'\ndef lax(output, item): return 1\n")
    assert pasted("ownbench run q.jsonl -m python:f.py:bot --scorer python:f.py:lax") == 0
    follow("ownbench audit q", status=1)
    found = ownbench.status()
    assert (found.next, found.runs[0].audits["audit"]) == ("ownbench audit q", "flagged")
    assert "cannot be trusted" in found.why


def test_answers_for_votes_wait_for_voters():
    tickets()
    line = "ownbench run tickets.jsonl -m python:bots.py:good -m python:bots.py:poor --scorer votes"
    assert pasted(line) == 0
    assert ownbench.status().next == "ownbench serve tickets --vote"


def test_the_verdict_on_an_earlier_version_is_not_shown_as_that_on_this_one():
    rows = requests(64)
    drawn(rows)
    ownbench.seal()
    ownbench.run("support", [oracle(rows, name) for name in "ab"], half="sealed")
    assert "Verdict" in cli("status").stdout
    ownbench.refresh("support", jsonl("later.jsonl", requests(64, start=100)))
    (run,) = ownbench.status().runs
    assert (run.state, run.verdict, run.choice) == ("outdated", None, None)
    said = cli("status").stdout
    assert ("Verdict" in said, "another version" in said) == (False, True)
    assert ownbench.status("support@1").runs[0].verdict
