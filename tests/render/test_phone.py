"""On a phone, no column of a command's page lies off the screen."""

from pathlib import Path

import pytest
from support.helpers import cli, write

NAMES = [f"some-vendor/a_model_with_a_long_name_{size}b-instruct" for size in (7, 13, 70)]
CUT_OFF = """() => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  return [...document.querySelectorAll("html, .scroll, figure")]
    .filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.innerText);
}"""


@pytest.mark.parametrize(
    "command",
    [
        "board board.csv",
        "scan items.csv corpus.txt",
        "claim claims.csv",
        "rank votes.csv",
        "audit marks.csv",
    ],
)
def test_nothing_has_to_be_scrolled_sideways(browser, command):
    asked = "Which of the ships that left the harbour on day {0} came back with {0} crates of tea?"
    marks = (f"i{k},{name},{int(k < 40)},topic {k // 40}\n" for name in NAMES for k in range(80))
    write("marks.csv", "item,candidate,score,category\n" + "".join(marks))
    write("items.csv", "input,reference\n" + "".join(f"{asked.format(n)},x\n" for n in range(9)))
    write("corpus.txt", "\n".join(map(asked.format, range(5))))
    scores = (f"{name},6{n},7{n},5{n},8{n}\n" for n, name in enumerate(NAMES))
    write("board.csv", "model,mmlu,gsm8k,arc,hellaswag\n" + "".join(scores))
    claims = (f"{name},86,{NAMES[0]},80,500\n" for name in NAMES[1:])
    write("claims.csv", "model,score,rival,rival_score,n\n" + "".join(claims))
    votes = (f"{NAMES[n % 3]},{NAMES[n % 3 - 1]},model_{'aabab'[n % 5]}\n" for n in range(60))
    write("votes.csv", "model_a,model_b,winner\n" + "".join(votes))
    cli(*command.split(), "-o", "page.html", status=None)
    with browser.new_page(viewport={"width": 390, "height": 700}) as page:
        page.goto(Path("page.html").resolve().as_uri())
        assert page.locator("td, .passages").count()
        assert page.evaluate(CUT_OFF) == []
