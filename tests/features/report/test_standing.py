"""The page says only what holds for its own run, and says what has happened since."""

from pathlib import Path

import pytest
from support.helpers import jsonl, questions, write
from support.pages import Page, caveats
from support.traffic import drawn, label, members, oracle, requests, truth

import ownbench
from ownbench import Candidate
from ownbench.core.findings import Finding
from ownbench.features.labels.disputes import dispute
from ownbench.project.store import audits, runs
from ownbench.project.store.database import open_store
from ownbench.web.browser.sheet import Rows

pytestmark = pytest.mark.usefixtures("no_charts")

PAIR = {"good": lambda _: "yes", "bad": lambda _: "no"}


def page(result):
    return " ".join(Page(ownbench.report(result).read_text("utf-8")).text["main"].split())


def test_an_audit_counts_for_the_results_that_it_read():
    def audited(result):
        said = "Done: " in page(result)
        assert (ownbench.status().runs[0].audits["audit"] != "not done") == said
        return said

    rows = questions(12)
    jsonl("q.jsonl", [rows[0] | {"reference": "maybe"}, *rows[1:]])
    first = ownbench.run("q.jsonl", PAIR)
    ownbench.audit()
    assert audited(ownbench.run("q.jsonl", PAIR))
    assert not audited(ownbench.run("q.jsonl", PAIR | {"third": PAIR["good"]}))
    jsonl("q.jsonl", rows)
    corrected = ownbench.run("q.jsonl", PAIR)
    assert not audited(corrected)
    assert "have not been audited" in caveats(corrected)
    assert "Every candidate fails" in page(first)
    assert "Every candidate fails" not in page(corrected)


def test_an_audit_of_a_table_lapses_with_an_edit():
    rows = "item,a,b\n" + "".join(f"i{k},1,{k % 2}\n" for k in range(12))
    ownbench.run(questions(2), PAIR)
    ownbench.audit(write("s.csv", rows))
    assert "Done: " in page(ownbench.compare("s.csv"))
    assert "was of other scores" in page(ownbench.compare(write("s.csv", rows.replace(",0", ",1"))))


def test_a_try_that_measured_nothing_is_no_variant():
    def run(function):
        return ownbench.run(questions(4), {"ours": f"python:bot.py:{function}", "bad": PAIR["bad"]})

    write("bot.py", "def typo(text): return 1 / 0\ndef one(text): return 'yes'\ntwo = one\n")
    run("typo")
    fixed = run("one")
    assert "not compared" not in caveats(fixed)
    assert "2 runs of 2 models on 1 benchmark, with 2 variants" in page(fixed)
    assert "not compared here: ours (python:bot.py:one)" in caveats(run("two"))


def test_the_sealed_half_tells_of_the_absent_the_disputed_and_the_released():
    rows = requests(200)
    drawn(rows, n=40, oversample={"team=billing": 3})
    label({"one": truth, "two": truth})
    ownbench.seal("support")
    ours = [oracle(rows), oracle(rows, "weak", lambda _: False)]
    hosted = Candidate("hosted", lambda _: "billing", region="us")
    ours = [Candidate(c.name, c.model, controlled=True, region="sa") for c in ours]
    rule = {"require": {"region": "sa"}}
    shown = ownbench.run("support", [*ours, hosted], decision=rule)
    score = next(row.score for row in shown.scores if row.candidate == "hosted")
    result = ownbench.run("support", ours, half="sealed", decision=rule)
    assert (
        "hosted is not compared here: it may not see sealed items. Your requirements rule it out: "
        "its region is us, not sa. On other items, those of the open half (run 1), it scored "
        f"{score.value:.1%} (95% interval {100 * score.low:.1f} to {100 * score.high:.1f}), and "
        f"{ours[0].name} 100.0%"
    ) in caveats(result)
    said = page(result)
    assert "with team=billing at 3 times the rate of the rest" in said
    assert "in proportion" not in said
    assert "only controlled candidates have seen" in said

    id_ = members(half="sealed")[0].item.id
    dispute("support", [id_], "It gives the answer away.", "huda")
    assert "1 reference with an open dispute" in caveats(result)
    assert f"Item {id_}, disputed by huda." in page(result)

    ownbench.refresh("support", requests(200, 1000), publish="old.csv")
    said = page(ownbench.compare(run=2))
    assert "had been published by" in said
    assert "only controlled candidates have seen" not in said


def test_a_dispute_reaches_the_page_the_suspects_and_its_row():
    rows = "".join(f"request {k},{'maybe' if k == 3 else 'yes'}\n" for k in range(12))
    write("t.csv", "Tickets,\ninput,reference\n" + rows)
    result = ownbench.run("t.csv", {name: lambda _: "yes" for name in "abc"})
    (suspect,) = ownbench.audit().suspects
    dispute("t", [suspect.item], "It is yes.", "huda")
    assert "disputed by huda: It is yes." in page(result)
    assert ownbench.audit().suspects[0].reason == f"{suspect.reason} Disputed by huda: It is yes."
    with open_store(Path()) as db:
        places = Rows(Path.cwd(), runs.latest(db))
    item = next(item for item in result.outcomes.items if item.id == suspect.item)
    assert places.place(item) == "t.csv, row 6"
    write("t.csv", "input,reference\n" + rows.replace("maybe", "yes"))
    assert places.place(item) == "t.csv, row 5"
    assert "dispute" not in caveats(ownbench.run("t.csv", PAIR))


def test_details_stay_off_the_first_screen_and_pictures_out_of_markdown():
    write("t.csv", "Tickets,\ninput,reference\na,yes\nb,yes\na,yes\n")
    result = ownbench.run("t.csv", PAIR)
    evidence = "It spreads by 8.0 points, corrected p <0.01. 'answer=text' moves it most."
    found = Finding(check="order", status="flagged", evidence=evidence)
    with open_store(Path()) as db:
        audits.add(db, "t", "probe", result.outcomes.items, [found])
    assert caveats(result).startswith(
        "A probe flagged order: It seems to know the order of the items."
    )
    for detail in ("taken as the header", "it repeats row 3", "answer=text"):
        assert detail in page(result)
        assert detail not in caveats(result)
    markdown = ownbench.report(result, "r.md").read_text("utf-8")
    assert "◆ is the choice" in page(result)
    assert not any(word in markdown for word in ("◆", " bar ", " bars "))
