"""Answers, conversations and passages read well on every page. The texts are model-written."""

import pytest
from playwright.sync_api import expect
from support.judges import saying
from support.pages import fits

import ownbench

PHONE = {"width": 390, "height": 700}
ANSWER = """## خطوات استرداد المبلغ

يمكنك طلب الاسترداد خلال **14 يومًا**. اتصل على +971 4 123 4567 أو ٠٥٠ ١٢٣ ٤٥٦٧ في أي وقت.

1. افتح التطبيق واختر **طلباتي**.
2. Apple Pay (Wallet)
3. أرفق صورة الفاتورة ثم اضغط `Submit`.

| الطريقة | المدة | الرسوم | الحد الأقصى | ملاحظات |
|---|---|---|---|---|
| Visa Debit Card | 5 days | 0 | 20,000 | Mastercard too |
| تحويل بنكي | 3 أيام | 10 دراهم | 50,000 | داخل الدولة فقط |

> لا يشمل الاسترداد رسوم التوصيل.

```python
refund(order_id=7)
```

![x](/x.png) [هنا](https://example.com/a) <img src=x onerror=alert(1)>
"""
TALK = [
    {"role": "system", "content": "أنت مساعد خدمة العملاء. " * 30},
    {"role": "user", "content": "وصلني هاتف مكسور."},
    {"role": "assistant", "content": "نأسف لذلك. هل تريد **الاستبدال** أم الاسترداد؟"},
    {"role": "user", "content": "كيف أسترد المبلغ؟"},
]
PASSAGES = ["يحق للعميل الاسترداد خلال 14 يومًا.\n\nيلزم إرفاق الفاتورة.", "رسوم التوصيل لا تُرد."]
ROWS = [{"id": f"r{k}", "messages": TALK, "passages": [*PASSAGES, f"فرع {k}"]} for k in range(2)]
LEFTS = """(node, groups) => groups.map((group) => {
  const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT), range = new Range();
  while (!texts.nextNode().data.includes(group));
  const at = texts.currentNode.data.indexOf(group);
  range.setStart(texts.currentNode, at);
  range.setEnd(texts.currentNode, at + group.length);
  return range.getBoundingClientRect().left;
})"""


def run():
    models = {"one": lambda messages: ANSWER, "two": lambda messages: f"{ANSWER}\nشكرًا."}
    ownbench.run(ROWS, models, scorer="grounded", judges=saying(lambda _: "pass"))


def reads_well(page):
    expect(page.locator(".chat .turn")).to_have_count(4)
    assert page.inner_text(".chat .by-assistant strong") == "الاستبدال"
    assert page.locator(".numbered .number").all_inner_texts() == ["1", "2", "3"]
    answer = page.locator(".markdown:has(table)").first
    blocks = answer.evaluate("node => [...node.children].map((block) => block.dir)")
    assert blocks[:7] == ["rtl"] * 5 + ["ltr", "rtl"]
    for row in answer.locator("tr").all():
        lefts = [cell.bounding_box()["x"] for cell in row.locator("th, td").all()]
        assert lefts == sorted(lefts, reverse=True)
    for groups in (["+", "971", "123", "4567"], ["٠٥٠", "١٢٣", "٤٥٦٧"]):
        lefts = answer.evaluate(LEFTS, groups)
        assert lefts == sorted(lefts)
    assert ANSWER.splitlines()[-1] in answer.inner_text()
    assert not page.locator(".text :is(a, img)").count()
    assert fits(page)


@pytest.mark.parametrize(("flag", "locale"), [("--grade", "en-GB"), ("--vote", "ar-AE")])
def test_graders_and_voters_read_with_the_controls_in_view(start, sit, flag, locale):
    run()
    rater = sit(start(flag)[1]["rater-1"], viewport=PHONE, locale=locale)
    page = rater.page
    reads_well(page)
    for control in page.locator("#question, #options button, #actions button, #footer p").all():
        expect(control).to_be_in_viewport(ratio=1)
    page.locator(".scrolls").first.focus()
    rater.keys("ArrowLeft")
    assert page.inner_text("#notice") + page.inner_text("#saving") == ""
    rater.keys("w")
    rater.sees("#item", "| الطريقة | المدة |")


def test_the_owner_reads_the_same(start, visit):
    run()
    page = visit(start()[0].owner.split("?")[0] + "?run=1&item=1", viewport=PHONE)
    reads_well(page)
    page.click(".as-written")
    expect(page.locator(".answer").first).to_contain_text("**14 يومًا**")


def test_a_writer_has_the_field_and_the_controls_in_view(start, sit):
    ownbench.sample([{"text": f"{k} {ANSWER * 3}"} for k in "ab"], "support")
    page = sit(start()[1]["rater-1"], viewport=PHONE).page
    for control in page.locator("#question, #answer, #controls button, #footer p").all():
        expect(control).to_be_in_viewport(ratio=1)


def test_a_digit_never_means_yes(start, sit):
    items = [{"input": "Two and two?", "reference": "4"}]
    judge = saying(lambda _: ["pass", "pass", "5", "5", "5", "5"])
    ownbench.run(items, lambda text: "4", scorer="3c3h", judges=judge)
    rater = sit(start("--grade")[1]["rater-1"])
    assert rater.page.locator("#options kbd").all_inner_texts() == ["Y", "N"]
    rater.keys("1")
    rater.sees("#notice", "that key does nothing")


def test_graders_of_a_pair_see_each_turn_on_the_side_that_is_stored(start, sit):
    items = [{"id": f"t{k}", "turns": [f"First {k}", "Second"]} for k in range(4)]
    models = {"base": lambda messages: "poor", "new": lambda messages: "good"}
    ownbench.run(items, models, scorer="pairwise", judges=saying(lambda _: "tie"))
    rater = sit(start("--grade")[1]["rater-1"])
    for _ in items:
        sides = rater.page.locator(".side .text").all_inner_texts()
        assert (sides[:2], rater.request) == (sides[2:], "Second")
        rater.press("1" if sides[0] == "good" else "2")
    assert ownbench.judge().human.value == 1


def test_voters_see_what_each_side_retrieved_without_its_ids(start, sit):
    def system(name):
        return lambda text: {"answer": name, "retrieved": [{"id": "index-7", "text": f"by {name}"}]}

    ownbench.run([{"input": "q"}], {"a": system("ant"), "b": system("bee")}, scorer="votes")
    page = sit(start("--vote")[1]["rater-1"]).page
    sides = [side.locator(".text").all_text_contents() for side in page.locator(".side").all()]
    assert sorted(sides) == [["ant", "by ant"], ["bee", "by bee"]]
    assert "index-7" not in page.content()


def test_words_that_differ_are_marked(start, sit):
    run()
    page = sit(start("--vote")[1]["rater-1"]).page
    marked = """async () => {
      const { rendered } = await import("/static/markdown.js");
      const blocks = [{ tag: "p", children: ["one ", { tag: "em", children: ["two three"] }] }];
      return ["one two", { text: "", blocks }].map((text) =>
        rendered(text, { marked: (word) => word === "two" }).querySelector("mark").textContent);
    }"""
    assert page.evaluate(marked) == ["two", "two"]
