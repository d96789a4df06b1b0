"""People at work in a real browser."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.rater import press, ready
from support.traffic import members

import ownbench
from ownbench.features.labels.disputes import dispute

HOSTILE = "<img src=x onerror=alert(1)> &amp; </div>"


@pytest.fixture
def visit(browser):
    pages, faults = [], []

    def open_(link, **options):
        page = browser.new_page(**options)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(link)
        ready(page)
        pages.append(page)
        return page

    yield open_
    for page in pages:
        page.close()
    assert [fault for fault in faults if "ERR_CONNECTION_REFUSED" not in str(fault)] == []


def test_the_adjudicator_sees_a_disputed_reference_and_the_reason(start, visit):
    rows = [
        {"text": "Where is my parcel?", "team": "billing"},
        {"text": "Late", "team": "delivery"},
    ]
    ownbench.sample(rows, "support", n=2, columns={"reference": "team"})
    (item,) = (member.item.id for member in members() if member.given == ("billing",))
    dispute("support", [item], HOSTILE, "audit")
    page = visit(start()[1]["adjudicator"])
    assert page.locator(".review .text").all_inner_texts() == ["billing", HOSTILE]
    assert "Disputed by audit" in page.inner_text("body")


def request(page):
    return page.inner_text(".request .text")


@pytest.mark.parametrize(
    ("texts", "options", "locale", "direction"),
    [
        (
            ["Where is my parcel?", "I was charged twice", HOSTILE],
            ["delivery", "billing"],
            "en-GB",
            "ltr",
        ),
        (
            ["أين طلبي؟", "خصمتم المبلغ مرتين", "iPhone الجديد لم يصل بعد"],
            ["توصيل", "فواتير"],
            "ar-AE",
            "rtl",
        ),
    ],
)
def test_two_raters_label_disagree_and_adjudicate(start, visit, texts, options, locale, direction):
    ownbench.sample(
        [{"text": text} for text in texts],
        "support",
        scheme={"options": options, "rubric": texts[1]},
    )
    _, links = start("--rater", "الأول", "--rater", "second", "--adjudicator", "third")
    for name, keys in (("الأول", "121"), ("second", "122")):
        page = visit(links[name], locale=locale)
        assert (page.get_attribute("html", "dir"), page.inner_text("#rubric")) == (
            direction,
            texts[1],
        )
        for _ in texts:
            assert page.get_attribute(".request .text div", "dir") == direction
            press(page, keys[texts.index(request(page))])
        expect(page.locator("#finished")).to_be_visible()
    assert ownbench.status()[0].labels == {"agreed": 2, "disputed": 1}

    page = visit(links["third"], locale=locale)
    assert request(page) == texts[2]
    assert page.locator("img").count() == 0
    assert page.locator(".review .text").all_inner_texts() == options
    page.fill("#note", "see the rubric")
    page.click(f"#options button:has-text('{options[0]}')")
    expect(page.locator("#finished")).to_be_visible()
    (dispute,) = ownbench.agreement().disputes
    assert (dispute.ruling, dispute.adjudicator, dispute.note) == (
        options[0],
        "third",
        "see the rubric",
    )
    ownbench.seal(override="three items are too few for a kappa")
    assert {m.item.input: m.item.references[0] for m in members()} == dict(
        zip(texts, [*options, options[0]], strict=True)
    )


def test_undo_skip_flag_and_a_server_that_goes_away(start, visit):
    ownbench.sample(
        [{"text": f"request {k}"} for k in range(4)], "support", scheme={"scale": (1, 5)}
    )
    process, links = start()
    page = visit(links["rater-1"])
    first = request(page)
    press(page, "5")
    press(page, "u")
    assert (request(page), page.inner_text("#count")) == (first, "0 done, 4 left")
    for key in "3sg":
        press(page, key)
    assert page.inner_text("#count") == "2 done, 2 left"
    (standing,) = ownbench.status()
    assert (standing.labels, len(standing.flagged)) == ({"single": 1, "unlabelled": 3}, 1)
    last = request(page)
    process.kill()
    process.wait()
    page.keyboard.press("1")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    assert request(page) == last
    assert ownbench.retire(None, flagged=True, reason="flagged").open == 3


def test_many_options_are_filtered_by_typing(start, visit):
    options = [f"label_{k}" for k in range(30)] + ["إلغاء البطاقة"]
    ownbench.sample([{"text": "one"}, {"text": "two"}], "support", scheme={"options": options})
    page = visit(start()[1]["rater-1"])
    page.keyboard.press("Enter")
    for typed in ("الغاء", "label 2"):
        page.keyboard.insert_text(typed)
        press(page, "Enter")
    ownbench.export_labels("support", "labels.json")
    assert [row["label"] for row in json.loads(Path("labels.json").read_text())] == [
        options[-1],
        "label_2",
    ]


def test_one_writes_an_answer_and_another_checks_it(start, visit):
    ownbench.sample([{"text": f"question {k}", "response": "logged"} for k in range(2)], "support")
    _, links = start()
    writer = visit(links["rater-1"])
    for _ in range(2):
        writer.click("text=Start from it")
        writer.keyboard.type(" us")
        press(writer, "Control+Enter")
    checker = visit(links["rater-2"])
    assert checker.inner_text(".review .text") == "logged us"
    press(checker, "y")
    press(checker, "n")
    assert ownbench.status()[0].labels == {"agreed": 1, "disputed": 1}


def test_a_pair_is_shown_side_by_side(start, visit):
    rows = [{"text": f"question {k}", "old": "short", "new": "long"} for k in range(2)]
    ownbench.sample(rows, "support", pair=["old", "new"])
    page = visit(start()[1]["rater-1"])
    assert page.locator(".pair .text").all_inner_texts() == ["short", "long"]
    press(page, "3")
    assert ownbench.status()[0].labels["single"] == 1
