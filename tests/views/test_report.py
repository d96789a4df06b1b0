"""The report in a real browser."""

import numpy as np
import pytest
from support.helpers import questions
from support.tables import decide

import ownbench
from ownbench import Candidate, Reply

HOSTILE = '</script></svg></style><img src=x onerror="document.title=1">'
HOSTILE += "<script>document.title=1</script>{{ 7*7 }}"


@pytest.fixture
def show(browser):
    # Without its content policy, so that the escaping is what is tested.
    page = browser.new_page(viewport={"width": 390, "height": 800}, bypass_csp=True)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.is_navigation_request() or faults.append(request.url)
    )

    def open_(result):
        page.goto(ownbench.report(result).resolve().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        return page

    yield open_
    page.close()
    assert not faults


def test_every_part_is_there_with_the_verdict_on_top(show):
    items = [
        {**q, "dialect": "خليجي" if n < 35 else "مصري"} for n, q in enumerate(questions(40, "نعم"))
    ]
    items[3]["input"] = "q3 أين طلبي؟"
    page = show(
        ownbench.run(
            items,
            {
                "large": lambda text: Reply("نعم", cost=0.01, latency=4),
                "small": lambda text: Reply(
                    "لا" if "طلبي" in text else "نعم", cost=0.001, latency=1
                ),
            },
        )
    )
    assert page.inner_text("h1") == "The provisional choice is small"
    assert page.locator("#verdict").bounding_box()["y"] < 150
    for chart in ("intervals", "cost", "latency"):
        assert {"large", "small"} <= set(page.locator(f"#{chart} svg text").all_text_contents())
    marks = page.locator("#intervals .mark-symbol path")
    colours = marks.evaluate_all("marks => marks.map(mark => getComputedStyle(mark).fill)")
    assert colours == ["rgb(53, 102, 176)", "rgb(11, 110, 92)"]
    assert ["thin" in row for row in page.locator(".slices tbody th").all_inner_texts()] == [
        False,
        True,
    ]
    (disagreement,) = page.locator("details").all_inner_texts()
    assert "أين طلبي؟" in disagreement
    assert "expected 'نعم'" in disagreement


def test_no_text_becomes_markup(show):
    items = [
        {"id": f"{n}{HOSTILE}", "input": f"{n}{HOSTILE}", "reference": HOSTILE, HOSTILE: HOSTILE}
        for n in range(3)
    ]
    candidates = [
        Candidate(
            HOSTILE, lambda _: HOSTILE, system=f"{{% raw %}}{HOSTILE}{{% endraw %}}", region=HOSTILE
        ),
        Candidate('<img src=x>"', lambda _: "\x1b\u202e" + HOSTILE * 99),
    ]
    page = show(ownbench.run(items, candidates, scorer="exact", by=[HOSTILE]))
    assert page.locator("script, img, a, iframe").count() == 0
    assert page.title() != "1"
    assert HOSTILE in page.locator("details td .text").first.inner_text()
    assert "\u202e" not in page.content()


def test_many_candidates_with_long_names(show):
    rng = np.random.default_rng(0)
    scores = {
        f"an-organisation/a-very-long-model-name-{n}": rng.random(50) < 0.7 for n in range(28)
    }
    page = show(decide(scores))
    assert page.locator("#intervals .mark-symbol path").count() == 28
    assert len(set(page.locator("#intervals .role-axis-label text").all_text_contents())) > 28
    assert page.locator("#pairs tbody tr").count() == 27


def test_nothing_measured(show):
    page = show(ownbench.run(questions(2), {"a": lambda _: 1 / 0, "b": lambda _: 1 / 0}))
    assert page.inner_text("h1") == "No choice can be named"
    assert "ZeroDivisionError" in page.inner_text(".caveats")
