"""From an Arabic log to a verdict and its report, in Chromium. The requests are model-written."""

import json
import os
import random
import re
import subprocess

import pytest
from playwright.sync_api import expect
from support.helpers import OWNBENCH, cli, cli_json, jsonl
from support.pages import fits
from support.reviews import by_sheets
from support.server import asked

import ownbench

CITIES = ["الرياض", "جدة", "الدمام", "أبها"]
PHONE = {"viewport": {"width": 390, "height": 844}}


def reply(number, *, right):
    """The right reply says two days for an even order, and five for an odd one."""
    days = "يومين" if (number % 2 == 0) == right else "خمسة أيام"
    return (
        f"يصل **الطلب {number}** خلال {days}.\n\n"
        "- تابع الشحنة من التطبيق\n- أو اكتب `TRACK` في المحادثة"
    )


def order_in(text):
    return int(re.search(r"\d+", text)[0])


def run_a_log(serve, *flags):
    rng = random.Random(1)
    turns = (
        [
            ("user", f"متى يصل طلبي رقم {number} إلى {rng.choice(CITIES)}؟"),
            ("assistant", reply(number, right=rng.random() < 0.55)),
        ]
        for number in range(100, 400)
    )
    chats = ({"messages": [{"role": r, "content": text} for r, text in own]} for own in turns)
    new = serve(lambda body: reply(n := order_in(asked(body)), right=n % 25 != 0))
    cli("run", jsonl("سجل.jsonl", chats), "-m", "logged", "-m", f"rival={new.spec}", *flags)
    return new


@pytest.fixture
def review():
    """Starts `ownbench review`, and gives its process and each person's link."""
    processes = []

    def start(*words, port=0):
        command = [*OWNBENCH, "review", "--port", str(port), "--json", *words]
        env = os.environ | {"BROWSER": "true"}
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, env=env))
        links = json.loads(processes[-1].stdout.readline())["links"]
        return processes[-1], [link["url"] for link in links]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def key_for(person):
    text = person.page.locator(".judged.asked").inner_text()
    is_right = ("يومين" in text) == (order_in(person.request) % 2 == 0)
    return "y" if is_right else "n"


def read_to_the_end(person):
    pressed = 0
    while not person.page.locator("a.report").is_visible():
        if person.page.locator("#work").is_visible():
            assert not re.search("logged|rival", person.page.content())
            person.press(key_for(person))
            pressed += 1
        else:
            # More is being drawn, and the page asks again as its clock moves.
            person.page.wait_for_timeout(100)
            person.wait(1000)
    return pressed


def test_from_an_arabic_log_to_its_report_with_a_killed_server(serve, review, sit, capfd):
    new = run_a_log(serve, "--limit", "10")
    process, [link] = review()
    person = sit(link, locale="ar", **PHONE)
    assert person.page.evaluate("document.dir") == "rtl"
    assert set(person.page.locator(".judged mark").all_inner_texts()) == {"يومين", "خمسة", "أيام"}
    assert person.page.locator(".judged li").count() == 4
    assert fits(person.page)
    for _ in range(3):
        person.press(key_for(person))

    process.kill()
    process.wait()
    with person.page.expect_event("requestfailed"):
        person.keys(key_for(person))
    assert cli_json("compare")["review"]["answers"] == 3
    assert review(port=re.search(r":(\d+)/", link)[1])[1] == [link]
    person.sees("#problem", "لم")
    person.page.click("#retry")
    person.look()

    pressed = 4 + read_to_the_end(person)
    result = cli_json("compare")
    assert result["review"]["answers"] == pressed < 80
    assert (result["decision"]["status"], result["decision"]["choice"]) == ("winner", "rival")
    assert 10 < new.calls < 300
    person.sees("#finished", "بحسب تصحيح البشر")
    assert capfd.readouterr().err.count("Nothing more needs reading") == 1
    person.page.click("a.report")
    expect(person.page.locator("html")).to_have_attribute("lang", "ar")
    person.sees("main", "بحسب تصحيح البشر")
    assert fits(person.page)


def test_a_key_can_compare_and_be_taken_back(serve, review, sit):
    run_a_log(serve)
    person = sit(review()[1][0])
    first = person.request
    person.press("2")
    assert person.request != first
    assert cli_json("compare")["review"]["preferred"] == 1
    person.click("Undo")
    assert person.request == first
    assert cli_json("compare")["review"]["read"] == 0


def test_the_report_waits_until_it_can_sway_nobody(serve, review, sit):
    run_a_log(serve)
    one, two = (sit(link) for link in review("--rater", "one", "--rater", "two")[1])
    assert one.request != two.request
    early = one.page.request.get(f"{one.link}/report")
    assert not early.ok
    assert "rival" not in early.text()


def test_scores_take_no_comparison_which_would_bring_the_same_item_back(serve, review, sit):
    run_a_log(serve)
    person = sit(review("--scores")[1][0])
    assert person.page.locator(".judged").count() == 2
    assert person.page.locator("#work kbd").all_inner_texts() == ["Y", "N"]


def test_the_report_lays_an_arabic_answer_out_as_the_review_does(browser):
    text = (
        "**الرسوم** <img src=x>\n\n1. افتح التطبيق\n2. App Store ثم اطلب 800 123 456\n\n"
        "| البند | درهم |\n|---|---|\n| Visa | 5 |"
    )
    logged = ({"prompt": f"ما رسوم الطلب {n}؟", "response": "لا أعرف"} for n in range(30))
    ownbench.run(jsonl("log.jsonl", logged), {"logged": "logged", "b": lambda _: text}, mask=False)
    by_sheets(lambda row: "yes" if "Visa" in row["answer"] else "no")
    with browser.new_page(**PHONE) as page:
        page.goto(ownbench.report(ownbench.compare(), "page.html").resolve().as_uri())
        answer = page.locator(".markdown").first
        assert answer.locator("strong").inner_text() == "الرسوم"
        assert "<img src=x>" in answer.inner_text()
        sides = "(nodes) => nodes.map((node) => getComputedStyle(node).direction)"
        assert answer.locator("li, tr").evaluate_all(sides) == ["rtl"] * 4
        assert answer.locator("bdo[dir=ltr]").inner_text() == "800 123 456"
        head, cell = (answer.locator(tag).first.bounding_box() for tag in ("th", "td"))
        assert head["x"] == cell["x"]
        assert fits(page)
