"""Several metrics, the confusion matrix and what changed, in Chromium."""

from playwright.sync_api import expect
from support.judges import saying
from support.pages import fits

import ownbench

HOSTILE = "<img src=x onerror=alert(1)> `</div>`"
LABELS = ["billing", "shipping", "fraud"]
ITEMS = [
    {"id": f"i{k}", "input": f"q{k}", "reference": LABELS[k % 3], "relevant": [f"p{k}"]}
    for k in range(60)
]
SCORERS = {"correct": "label", "found": "recall", "leaks": lambda output: ("@" in output, HOSTILE)}


def run(wrong, system):
    def bot(text):
        k = int(text[1:])
        answer = "billing" if k in wrong else LABELS[k % 3] + (" a@b" if k == 59 else "")
        return {"answer": answer, "retrieved": [{"id": f"p{k - k % 2}", "text": HOSTILE}]}

    limit = {"require": {"leaks": "<=0.2"}}
    ownbench.run(ITEMS, [bot], scorers=SCORERS, system=system, decision=limit)


def test_metrics_filter_the_items_and_cells_lead_to_theirs(start, visit):
    run(range(6), "Sort it.")
    page = visit(start()[0].owner + "?run=1", viewport={"width": 360, "height": 740})
    expect(page.locator(".metrics tr", has_text="leaks").first).to_contain_text("must be ≤ 20%")
    expect(page.locator("#show-failed .count")).to_have_text("4")
    page.click(".metrics a:has(:text-is('found'))")
    expect(page.locator("#show-failed .count")).to_have_text("30")
    page.select_option("#filter-metric", "leaks")
    expect(page.locator("#show-failed .count")).to_have_text("1")
    page.click("#clear")
    page.click("#matrix summary")
    page.locator(".matrix tr", has_text="fraud").locator("a.wrong").click()
    expect(page.locator(".items a")).to_have_text(["q2", "q5"])
    assert fits(page)
    page.locator(".items a").last.click()
    expect(page.locator(".grades dt")).to_have_text(["✗ found", "✓ leaks"])
    page.click(".passages summary")
    page.get_by_role("button", name="As written").click()
    expect(page.locator(".passages .text")).to_have_text(HOSTILE)


def test_a_judge_among_the_metrics_is_marked(start, visit):
    def bot(text):
        return {"answer": "billing", "retrieved": [{"id": "p0", "text": "It is billing."}]}

    scorers, judge = {"correct": "label", "grounded": "grounded"}, saying(lambda shown: "pass")
    ownbench.run(ITEMS, [bot], scorers=scorers, judges=[judge])
    page = visit(start()[0].owner + "?run=1")
    expect(page.locator(".metrics tr", has_text="grounded").first).to_contain_text("uncalibrated")


def test_what_changed(start, visit):
    run([1], "Sort it.")
    run(range(2, 45), HOSTILE)
    page = visit(start()[0].owner + "?run=2", viewport={"width": 360, "height": 740})
    page.click("#changes")
    expect(page.locator(".verdict h2")).to_contain_text("Run 2 is worse than run 1")
    expect(page.locator(".edit").first.locator(".text")).to_have_text(["Sort it.", HOSTILE])
    expect(page.locator(".change")).to_have_count(20)
    page.keyboard.press("n")
    expect(page.locator(".change")).to_have_count(9)
    page.click("#show-fixed")
    expect(page.locator(".change .answer > .text")).to_have_text(["billing", "shipping"])
    page.click("#language")
    expect(page.locator("h1")).to_have_text("ما الذي تغيّر")
    assert fits(page)
    page.click(".change a")
    expect(page.locator(".request .text")).to_have_text("q1")
