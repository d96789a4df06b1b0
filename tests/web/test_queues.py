"""Work reaches the person who is to do it, and can be done by keyboard on a phone."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.helpers import questions
from support.judges import saying
from support.pages import fits
from support.rater import Network
from support.traffic import label

import ownbench

PHONE = {"width": 390, "height": 700}


def draw(n, reply="", **scheme):
    rows = [{"text": f"q{k}"} | ({"response": reply} if reply else {}) for k in range(n)]
    ownbench.sample(rows, "support", scheme=scheme or None)


def exported(**options):
    Path("sheet.json").unlink(missing_ok=True)
    ownbench.export_labels("support", "sheet.json", **options)
    return json.loads(Path("sheet.json").read_text())


def test_whoever_checks_an_answer_can_correct_it(start, sit):
    draw(1)
    label({"rater-1": lambda *_: "It is **four**"})
    links = start()[1]
    checker = sit(links["rater-2"], viewport=PHONE)
    checker.keys("e", *" or so", "Alt+x")
    expect(checker.page.locator("#answer")).to_be_hidden()
    checker.keys("e")
    assert not checker.page.get_by_role("button", name="Accept").count()
    checker.press(*" days", "Control+Enter")
    judge = sit(links["adjudicator"])
    assert judge.page.locator(".review .text").all_inner_texts() == [
        "It is four",
        "It is four days",
    ]
    judge.page.get_by_role("button", name="Start from it").last.click()
    judge.press("Control+Enter")
    assert exported()[-1]["label"] == "It is **four** days"


def test_each_flag_reaches_the_adjudicator_and_a_ruling_answers_it(start, sit):
    draw(1, options=["a", "b"])
    links = start()[1]
    for name in ("rater-1", "rater-2"):
        sit(links[name]).press("c", *f"by {name}", "Enter", "g")
        (standing,) = ownbench.status()
        assert (len(standing.flagged), standing.why) == (
            1,
            "The adjudicator has 1 item to rule on.",
        )
        judge = sit(links["adjudicator"])
        assert judge.page.locator(".flagged .text").all_inner_texts() == [f"by {name}"]
        judge.press("1")
        expect(judge.page.locator("#finished")).to_be_visible()
        assert not ownbench.status()[0].flagged


def test_a_flag_is_ruled_on_by_sheet_too():
    draw(2, options=["a", "b"])
    ownbench.import_labels(None, [exported(rater="r")[0] | {"note": "unclear"}])
    (row,) = exported(disputes=True)
    assert row["opinions"] == "r (flag): unclear"
    ownbench.import_labels(None, [row | {"label": "b"}])
    assert ownbench.status()[0].labels == {"adjudicated": 1, "unlabelled": 1}
    assert not ownbench.agreement().disputes


def test_a_larger_sample_comes_to_a_waiting_grader(start, sit):
    ownbench.run(questions(3), lambda text: "yes", judges=saying(lambda _: "pass"))
    ownbench.judge(n=1)
    rater = sit(start("--grade")[1]["rater-1"])
    rater.press("y")
    expect(rater.page.locator("#finished")).to_be_visible()
    ownbench.judge(n=3)
    rater.wait(5000)
    rater.sees("#count", "1 done, 2 left")


def test_labels_do_not_change_unannounced_once_sealed(start, sit):
    draw(8, options=["a", "b"])
    label(dict.fromkeys(["rater-1", "rater-2"], lambda n, _: "ab"[n % 2]))
    rater = sit(start()[1]["rater-1"])
    ownbench.seal()
    network = Network(rater.page)
    rater.keys("u")
    assert network.take().deliver()[0] == 409
    rater.reload()
    expect(rater.page.locator("#sealed")).to_be_visible()
    expect(rater.page.get_by_role("button", name="Undo")).to_be_disabled()
    assert ownbench.status()[0].labels == {"agreed": 8}

    done = label(dict.fromkeys(["rater-1", "rater-2"], lambda n, _: "ab"[n % 2 or n == 0]))
    assert "This version is sealed" in done.notes[0]
    assert "changed 1 reference" in ownbench.status()[0].why
    warnings = ownbench.run("support", lambda text: "a").warnings
    assert any("1 item changed after sealing" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("reply", "shown"), [("It ships today.", True), ("4", False), ("Urgency: 4/5", False)]
)
def test_a_scale_shows_the_reply_unless_that_is_a_rating(start, sit, reply, shown):
    draw(2, reply, scale=(1, 5))
    page = sit(start()[1]["rater-1"]).page
    assert page.locator(".review .text").all_inner_texts() == ([reply] if shown else [])
    rows = exported(rater="r")
    assert (reply in rows[0].values()) == shown
    ownbench.import_labels(None, [row | {"label": "2"} for row in rows])
    assert {row["label"] for row in exported()} == {"2"}


def test_77_options_leave_the_controls_in_view_and_each_is_in_reach(start, sit):
    draw(3, options=[f"card_payment_fee_charged_{k}" for k in range(77)])
    rater = sit(start()[1]["rater-1"], viewport=PHONE)
    for control in rater.page.locator("#question, #filter, #note, #actions :visible").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert fits(rater.page)
    rater.press("ArrowDown", "Enter")
    rater.sees("#saved", "charged_0")
    rater.keys(*["ArrowDown"] * 80)
    expect(rater.page.locator("#options button").last).to_be_in_viewport(ratio=0.9)
    rater.keys(*"zz")
    rater.sees("#no-match", "No label matches")
