"""Keys, tabs, failures and typed text on a rater's page, in Chromium."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support.judges import saying
from support.rater import Network
from support.traffic import label

import ownbench
from ownbench.project.own.workbench import workbench

TEAMS = ["billing", "delivery", "returns"]
MANY = ["shipping", "شحن عاجل", *(f"other {k}" for k in range(10))]
# The places of the letters on an Arabic keyboard. Those of S, G and U give س, ل and ع.
ARABIC_KEYS = {"ش": "KeyA", "ح": "KeyP", "ن": "KeyK", "ع": "KeyU", "ا": "KeyH", "ل": "KeyG"}
ARABIC_KEYS |= {"ج": "BracketLeft", "س": "KeyS", "ؤ": "KeyC", " ": "Space"}
ARABIC_KEYS |= {"١": "Digit1", "٢": "Digit2", "٠": "Digit0"}


def draw(n=3, **scheme):
    ownbench.sample([{"text": f"q{k}"} for k in range(n)], "support", scheme=scheme or None)


def stored():
    with workbench(None, None) as bench:
        texts = {member.item.id: member.item.input for member in bench.version.members}
        return [(texts[k.item], k.action, k.value, k.note) for k in bench.labelling.clicks]


def type_arabic(rater, text, *, alt=False):
    session = rater.page.context.new_cdp_session(rater.page)
    for letter in text:
        key = {"key": letter, "code": ARABIC_KEYS[letter], "modifiers": int(alt)}
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": letter, **key})
        session.send("Input.dispatchKeyEvent", {"type": "keyUp", **key})


def test_a_label_that_is_typed_after_a_note_fires_no_shortcut(start, sit):
    draw(4, options=MANY)
    rater = sit(start()[1]["rater-1"])
    seen = [rater.request]
    rater.keys("Alt+c", *"odd", "Enter")
    rater.press(*"shipping", "Enter")
    seen.append(rater.request)
    type_arabic(rater, "ؤ", alt=True)
    type_arabic(rater, "سلع")
    rater.keys("Escape")
    type_arabic(rater, "عاجل")
    rater.press("Enter")
    seen.append(rater.request)
    rater.page.click(".request")
    rater.press(*"shipping", "Enter")
    assert stored() == [
        (seen[0], "label", "shipping", "odd"),
        (seen[1], "label", "شحن عاجل", "سلع"),
        (seen[2], "label", "shipping", ""),
    ]


def test_a_word_that_is_typed_outside_the_note_fires_no_shortcut(start, sit):
    draw(options=TEAMS)
    rater = sit(start()[1]["rater-1"], locale="ar-AE")
    rater.page.keyboard.type("wrong guess 12")
    rater.sees("#notice", "لم تُحتسب")
    rater.look()
    type_arabic(rater, "٢")
    rater.look()
    assert [click[1:] for click in stored()] == [("label", "delivery", "")]


@pytest.mark.parametrize("top", [10, 20])
def test_ten_is_one_rating_in_any_digits(start, sit, top):
    draw(4, scale=(1, top))
    rater = sit(start()[1]["rater-1"])
    confirm = ["Enter"] if top > 10 else []
    rater.keys("1")
    rater.wait(60_000)
    rater.press("0", *confirm)
    type_arabic(rater, "١٠")
    rater.press(*confirm)
    rater.press("1", "Enter")
    assert [click[2] for click in stored()] == ["10", "10", "1"]


def test_a_held_key_and_a_double_click_answer_one_item(start, sit):
    draw(6, options=TEAMS)
    rater = sit(start()[1]["rater-1"])
    for _ in range(3):
        rater.page.keyboard.down("1")
        rater.look()
    rater.page.keyboard.up("1")
    box = rater.page.locator("#options button").last.bounding_box()
    rater.page.mouse.move(box["x"] + 9, box["y"] + 9)
    for clicks in (1, 2):
        rater.page.mouse.down(click_count=clicks)
        rater.page.mouse.up(click_count=clicks)
        rater.look()
    rater.sees("#notice", "Ignored")
    assert [click[2] for click in stored()] == ["billing", "returns"]


def test_a_quick_rater_is_not_held_up(start, sit):
    draw(5, options=TEAMS)
    rater = sit(start()[1]["rater-1"])
    for key in "12312":
        rater.keys(key)
        rater.arrived()
        rater.wait(330)
    assert (len(stored()), rater.page.inner_text("#notice")) == (5, "")


def test_a_long_answer_shows_what_is_new_and_is_not_graded_unseen(start, sit):
    items = [{"input": "A long request.\n" * 80, "reference": "yes"}]
    models = {name: (lambda text, name=name: "The same start.\n" * 80 + name) for name in "ab"}
    judge = saying(lambda _: ["pass", "pass", "5", "5", "5", "5"])
    ownbench.run(items, models, scorer="3c3h", judges=judge)
    rater = sit(start("--grade", "--rater", "one")[1]["one"])
    page, answer = rater.page, rater.page.locator(".review small")
    expect(answer).not_to_be_in_viewport()
    rater.keys("y")
    rater.sees("#notice", "had not been on your screen")
    expect(answer).to_be_in_viewport()
    rater.look()
    place = page.evaluate("scrollBy(0, 500), scrollY")
    rater.press("y")
    # The next criterion is on the same answer, which stays where it was.
    assert (page.evaluate("scrollY"), page.inner_text("#step")) == (place, "No. 2")
    for part in ("#question", "#saved", "#actions"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    rater.press("u")
    rater.press("n")
    expect(answer).to_be_in_viewport()
    assert ownbench.judge().labelled == 1


def test_a_skip_after_a_lost_reply_or_in_a_second_tab_cancels_no_label(start, sit):
    draw(options=TEAMS)
    link = start()[1]["rater-1"]
    rater = sit(link)
    first, network = rater.request, Network(rater.page)
    rater.keys("2")
    network.take().lose_reply()
    network.mend()
    rater.sees("#problem", "Not saved")
    rater.keys("u")
    rater.sees("#notice", "Try it again first")
    rater.look()
    rater.keys("s")
    rater.sees(".answered", "delivery")
    rater.look()
    rater.click("Keep that answer")
    second, tab = rater.request, sit(link, beside=rater)
    assert first != second == tab.request
    rater.press("3")
    tab.keys("s")
    tab.sees(".answered", "returns")
    assert stored() == [(first, "label", "delivery", ""), (second, "label", "returns", "")]
    tab.look()
    tab.keys("c", *"odd")
    tab.click("Keep that answer")
    assert stored()[-1] == (second, "label", "returns", "odd")


def test_actions_count_once_across_a_restart(start, sit):
    draw(options=TEAMS)
    server, links = start()
    rater = sit(links["rater-1"])
    rater.press("1")
    rater.press("2")
    network = Network(rater.page)
    for key, values in (("u", ["billing"]), ("3", ["billing", "returns"])):
        rater.keys(key)
        network.take().lose_reply()
        rater.sees("#problem", "Not saved")
        server.kill()
        server.wait()
        server, _ = start("--port", str(urlsplit(rater.link).port))
        rater.keys(key)
        again = network.take()
        again.reply(again.deliver())
        rater.look()
        assert [click[2] for click in stored()] == values


def test_a_written_answer_outlasts_a_reload_a_skip_an_undo_and_a_new_rubric(start, sit):
    draw(2)
    link = start()[1]["rater-1"]
    rater = sit(link)
    first, idle = rater.request, sit(link, beside=rater)

    def written(who):
        return who.request, who.page.input_value("#answer"), who.page.input_value("#note")

    rater.page.keyboard.insert_text("جواب\nطويل")
    rater.keys("Alt+c", *"hard", "Enter")
    rater.reload()
    assert written(rater) == (first, "جواب\nطويل", "hard")
    rater.press("Alt+s")
    idle.keys("Alt+s")
    idle.arrived()
    rater.press(*"other", "Control+Enter")
    assert written(rater) == (first, "جواب\nطويل", "")
    rater.sees(".history", "hard")
    rater.keys("Alt+c", *"sure")
    rater.press("Control+Enter")
    assert rater.page.evaluate("localStorage.length") == 0
    rater.press("Alt+u")
    assert written(rater) == (first, "جواب\nطويل", "sure")
    ownbench.define_labels("support", {"rubric": "Be brief."})
    rater.keys("Control+Enter")
    rater.sees("#problem", "rubric has changed")
    rater.page.close()
    later = sit(link, beside=rater)
    assert written(later) == (first, "جواب\nطويل", "sure")


def test_text_that_is_edited_while_a_save_is_overdue_is_kept(start, sit):
    draw(2)
    rater = sit(start()[1]["rater-1"])
    first, network = rater.request, Network(rater.page)
    rater.keys(*"half", "Control+Enter")
    stalled = network.take()
    rater.wait(1999)
    rater.sees("#problem", "Not saved")
    rater.keys(*"way")
    stalled.reply(stalled.deliver())
    network.mend()
    rater.click("Try again")
    assert stored() == [(first, "label", "halfway", "")]


def test_a_second_adjudicator_sees_the_first_ruling_and_replaces_it_only_on_purpose(start, sit):
    draw(2, options=TEAMS)
    label({"one": lambda n, _: "billing", "two": lambda n, _: TEAMS[n]})
    ownbench.import_labels(
        "support",
        [
            {"text": f"q{k}", "rater": "three", "action": "skip", "label": "", "note": "spam?"}
            for k in range(2)
        ],
    )
    _, links = start("--adjudicator", "Amal", "--adjudicator", "Omar")
    amal, omar = sit(links["Amal"]), sit(links["Omar"])
    amal.sees(".history", "spam?")
    amal.press("c", *"first", "Enter", "1")
    omar.keys("c", *"second", "Enter", "3")
    omar.sees(".answered", "Amal")
    omar.sees(".answered", "first")
    omar.look()
    omar.keys("3")
    omar.look()
    assert ownbench.agreement().disputes[0].ruling == "billing"
    omar.click("Replace it with")
    (dispute,) = ownbench.agreement().disputes
    assert (dispute.ruling, dispute.adjudicator, dispute.note) == ("returns", "Omar", "second")
    assert [vars(each) for each in dispute.overruled] == [
        {"ruling": "billing", "adjudicator": "Amal", "note": "first"}
    ]


def test_a_dispute_keeps_its_reason_and_a_late_copy_reopens_nothing(start, sit):
    rows = [{"text": f"q{k}", "team": TEAMS[k]} for k in range(2)]
    ownbench.sample(rows, "support", columns={"reference": "team"})
    ownbench.run("support", lambda text: "billing")
    server, links = start()
    judge = sit(links["adjudicator"])
    page = judge.page.context.new_page()
    page.goto(f"{server.owner}?run=1&item=1")
    page.click("#dispute")
    page.keyboard.insert_text("مرجع خاطئ")
    page.reload()
    expect(page.locator("#reason")).to_have_value("مرجع خاطئ")
    network = Network(page)
    page.click("#send")
    stalled = network.take()
    page.clock.run_for(1999)
    expect(page.locator(".refusal")).to_contain_text("Not saved")
    page.click("#send")
    again = network.take()
    again.reply(again.deliver())
    expect(page.locator("#disputed")).to_contain_text("مرجع خاطئ")
    expect(page.locator("#reason")).to_have_count(0)
    judge.reload()
    judge.press(*"returns", "Control+Enter")
    assert stalled.deliver()[0] == 200
    assert [click[1] for click in stored()] == ["dispute", "adjudicate"]


def test_every_word_is_in_both_languages(start, sit):
    draw(options=TEAMS)
    keys = """async () => {
      const { WORDS } = await import("/static/words.js");
      const paths = (own) => Object.entries(own).flatMap(([key, value]) =>
        typeof value === "object" ? paths(value).map((rest) => `${key}.${rest}`) : [key]);
      return JSON.stringify([paths(WORDS.en), paths({ ...WORDS.ar, titles: {} })]);
    }"""
    english, arabic = json.loads(sit(start()[1]["rater-1"]).page.evaluate(keys))
    assert set(english) == set(arabic)
