"""People grade answers in a real browser, blind."""

import pytest
from playwright.sync_api import expect
from support.helpers import questions
from support.judges import flattering, saying
from support.rater import press

import ownbench

HOSTILE = "surely <img src=x onerror=alert(1)>"


def test_two_people_grade_blind_and_the_scores_are_corrected(sit, start):
    models = {"model-one": lambda text: "yes", "model-two": lambda text: HOSTILE}
    ownbench.run(questions(12), models, judges={"secret-judge": saying(flattering)})
    _, links = start("--grade")
    languages = [("en-GB", "Yes"), ("ar-AE", "نعم")]
    for link, (locale, word) in zip(links.values(), languages, strict=True):
        rater, received = sit(link, locale=locale), []
        page = rater.page
        page.on("response", received.append)
        rater.reload()
        expect(page.locator("#options button").first).to_contain_text(word)
        first = page.inner_text("#item")
        rater.press("n")
        rater.press("u")
        assert page.inner_text("#item") == first
        for _ in range(24):
            answer = page.inner_text(".review .text")
            assert answer in ("yes", HOSTILE)
            rater.press("y" if answer == "yes" else "n")
        expect(page.locator("#finished")).to_be_visible()
        sent = " ".join(response.text() for response in received if "/r/" in response.url)
        assert not [secret for secret in ("model-", "secret-judge", "Because") if secret in sent]
    found = ownbench.judge()
    assert (found.labelled, found.raw.value, found.ceiling.value) == (24, 0.5, 1)
    assert (found.comparison.decision.status, found.comparison.decision.choice) == (
        "winner",
        "model-one",
    )
    assert {viewer.who for viewer in ownbench.ledger().people} == set(links)


def test_a_wrong_answer_is_asked_nothing_more_under_3c3h(browser, start):
    judge = saying(lambda _: ["pass", "pass", "5", "5", "5", "5"])
    ownbench.run(questions(2), lambda text: "yes", scorer="3c3h", judges=judge)
    page = browser.new_page()
    page.goto(start("--grade", "--rater", "one")[1]["one"])
    page.wait_for_selector("#work:visible")
    for key in "n" + "yn5533":
        press(page, key)
    expect(page.locator("#finished")).to_be_visible()
    page.close()
    assert ownbench.judge().human.value == pytest.approx((0 + 4 / 6) / 2)
