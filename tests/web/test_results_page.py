"""The owner at work in the results browser, in Chromium."""

import json
import re

from playwright.sync_api import expect
from support import logs
from support.helpers import jsonl
from support.judges import saying, strict
from support.pages import fits
from support.traffic import drawn, markers, members, oracle, requests

import ownbench
from ownbench import Candidate

HOSTILE = "<img src=x onerror=alert(1)> `</div>` &amp; \u202e\"'"
ARABIC = "iPhone الجديد لم يصل إلى البيت"


def test_a_file_is_browsed_by_keyboard_and_the_address_holds_the_state(start, visit):
    texts = [HOSTILE, ARABIC, "x" * 30_000, *(f"plain {k}" for k in range(57))]
    rows = [
        {"id": f"i{k}" if k else HOSTILE, "input": text, "reference": "yes", "kind": kind}
        for k, (text, kind) in enumerate(zip(texts, [HOSTILE, "b"] * 30, strict=True))
    ]
    models = {"sure": lambda text: "yes", "<img src=x>": lambda t: "yes" if "plain" in t else t}
    ownbench.run(rows, models, by=["kind"], scorer="exact")
    page = visit(start()[0].owner)
    expect(page.locator(".run .figure").nth(2)).to_have_text("95.0% 86.3 to 98.3")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    listed = page.locator(".items a")
    expect(listed).to_have_count(50)
    page.keyboard.press("n")
    expect(listed).to_have_count(10)
    page.click("#show-disagree")
    expect(listed).to_have_count(3)
    assert listed.nth(1).locator("bdi").get_attribute("dir") == "rtl"
    page.keyboard.press("/")
    page.keyboard.type("الي البيت")
    expect(listed).to_have_text([ARABIC])
    expect(page.locator("#search")).to_be_focused()
    page.reload()
    expect(listed).to_have_text([ARABIC])
    page.go_back()
    expect(listed).to_have_count(3)
    expect(page.locator("#search")).to_have_value("")
    page.select_option("[id='filter-slice.kind']", HOSTILE)
    expect(listed).to_have_count(2)
    assert page.locator(".items .mark").nth(1).get_attribute("aria-label") == "Wrong"

    listed.first.click()
    page.get_by_role("button", name="As written").press("Enter")
    expect(page.locator(".request .text")).to_have_text(HOSTILE)
    expect(page.locator(".answer .try > .text")).to_have_text(["yes", HOSTILE])
    expect(page.locator(".answer.wrong .why")).to_contain_text("expected 'yes'")
    page.keyboard.press("d")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".refusal")).to_have_text("Give a reason first.")
    page.keyboard.insert_text(HOSTILE)
    with page.expect_response(re.compile("/item")):
        page.clock.fast_forward(5000)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#disputed .text")).to_have_text(HOSTILE)
    expect(page.locator("#disputed")).to_contain_text("Correct the reference in your file")
    assert not page.locator("img").count()
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("Item i2")
    expect(page.locator(".request")).to_contain_text("10,000 characters")
    assert fits(page)
    page.keyboard.press("u")
    expect(page.locator("#item-3")).to_be_focused()
    expect(page.locator("#show-disputed .count")).to_have_text("1")

    page.keyboard.press("u")
    expect(page.locator(".run")).to_have_count(1)
    ownbench.run(rows[:2], models, judges=saying(strict))
    page.clock.fast_forward(5000)
    expect(page.locator(".run").first).to_contain_text("uncalibrated")
    expect(page.locator(".run").first).to_contain_text("Not comparable with run 1")
    page.click("#run-2")
    page.click("#item-2")
    expect(page.locator(".answer.wrong .why")).to_contain_text("The judge's reasoningBecause.")


def test_28_candidates_fit_a_phone_in_arabic_and_a_seal_takes_effect_at_once(start, visit):
    drawn(rows := requests(8))
    models = [oracle(rows, f"a-model-with-a-long-name-{k}") for k in range(27)]
    ownbench.run("support", [*models, Candidate("نموذجنا", lambda text: text, controlled=True)])
    phone = {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark", "locale": "ar-AE"}
    page = visit(start()[0].owner, **phone)
    expect(page.locator(".headline")).to_contain_text("الاختيار المبدئي")
    assert (page.get_attribute("html", "dir"), fits(page)) == ("rtl", True)
    page.click("#run-1")
    expect(page.locator("td.tally").first).to_have_text("27/28")
    page.click("#rest summary")
    for box in ("#only-0", "#only-27"):
        page.check(box)
    expect(page.locator(".items thead .cell")).to_have_count(2)
    assert (markers(page.inner_text(".items")), fits(page)) == (markers(rows), True)

    ownbench.seal("support")
    page.clock.fast_forward(5000)
    sealed = page.locator(".items .tag.sealed")
    expect(sealed).to_have_count(len(members(half="sealed")))
    assert markers(page.content()) == markers(members(half="open"))
    page.click("#clear")
    expect(page.locator("td.tally")).to_have_count(8)
    sealed.first.click()
    expect(page.locator(".answer")).to_have_count(28)
    assert (markers(page.content()), fits(page)) == (set(), True)
    page.click("#dispute")
    page.fill("#reason", "كلهم أخطؤوا")
    page.click("#send")
    expect(page.locator("#disputed")).to_contain_text("ownbench serve support")
    page.click("#language")
    expect(page.locator("#disputed")).to_contain_text("It waits for the adjudicator")
    assert ownbench.status()[0].labels["disputed"] == 1

    keys = """async () => {
      const { WORDS } = await import("/static/browse-words.js");
      const paths = (own) => Object.entries(own).flatMap(([key, value]) =>
        typeof value === "object" ? paths(value).map((rest) => `${key}.${rest}`) : [key]);
      return JSON.stringify([paths(WORDS.en), paths(WORDS.ar)]);
    }"""
    english, arabic = json.loads(page.evaluate(keys))
    assert set(english) ^ set(arabic) == {"translated"}


def test_verdicts_caveats_and_refusals_follow_the_language_switch(start, visit):
    rows = [{"input": f"q{k}", "reference": "yes"} for k in range(20)]
    for prompt in ("Be brief. {{ input }}", "Be kind. {{ input }}"):
        ownbench.run(
            rows, {"a": lambda _: "yes", "b": lambda _: "no"}, prompt=prompt, scorer="exact"
        )
    link = start()[0].owner
    page = visit(link, viewport={"width": 390, "height": 800})
    expect(page.locator("#edits-2 .added")).to_contain_text("Be kind.")
    page.click("#run-2")
    expect(page.locator(".verdict")).to_contain_text("Choose a: it scored 100.0%")
    page.click("#language")
    expect(page.locator(".verdict")).to_contain_text("بفارق لا تفسّره الصدفة")
    expect(page.locator(".verdict")).to_contain_text("كتب هذه الترجمة نموذج")
    expect(page.locator("#caveats")).to_contain_text("لا تدقيق مسجّل")
    assert not re.search("[a-z]+ [a-z]+", page.inner_text(".verdict"))
    assert fits(page)

    page.click("#item-1")
    page.click("#dispute")
    page.fill("#reason", "خطأ")
    page.click("#send")
    page.press("#uphold", "Enter")
    expect(page.locator("#disputed")).to_contain_text("قُبل الاعتراض")
    page.press("#withdraw", "Enter")
    expect(page.locator("#disputed")).to_have_count(0)
    for address, words in ((f"{link}/run?run=9", "لا يوجد تشغيل"), (f"{link}x", "افتح الرابط")):
        reply = page.request.get(address, headers={"Accept-Language": "ar"})
        assert words in (reply.json()["error"] if reply.status == 409 else reply.text())


def test_a_fault_of_the_page_is_not_blamed_on_the_server(start, browser):
    ownbench.run([{"input": "q", "reference": "yes"}], {"sure": lambda text: "yes"})
    with browser.new_page() as page:
        page.route("**/history?*", lambda route: route.fulfill(json={}))
        page.goto(start()[0].owner)
        expect(page.locator("#problem")).to_contain_text("a fault in ownbench: TypeError")
        page.route("**/history?*", lambda route: route.abort())
        page.reload()
        expect(page.locator("#problem")).to_contain_text("cannot be reached")


def test_a_review_shows_unread_answers_as_such_and_detected_slices_in_arabic(start, visit):
    answers = ({"input": row["prompt"], "output": "desk 9"} for row in logs.rows(19))
    ownbench.run(
        logs.log(20), ["logged", f"new=file:{jsonl('new.jsonl', answers)}"], by=["language"]
    )
    page = visit(start()[0].owner + "?run=1")
    page.select_option("#filter-status", "error")
    expect(page.locator(".items a")).to_have_count(1)
    page.select_option("#filter-status", label="not read by people")
    expect(page.locator(".items a")).to_have_count(20)
    page.click("#language")
    language = page.locator("label", has=page.locator("[id='filter-slice.language']"))
    expect(language).to_contain_text("اللغة")
    language.locator("select").select_option(label="الإنجليزية")
    expect(page).to_have_url(re.compile("slice.language=English"))
    page.locator(".items a").first.click()
    expect(page.locator(".try").first).to_contain_text("لم يقرأها أحد")
    expect(page.locator("#view")).to_contain_text("اللغة: الإنجليزية")
