"""Keep what a release stores, for every later one to open.

python tests/release/freeze.py

It makes a small project that fills every table, from model-written data, and packs it as
projects/VERSION.zip with the figures that this release reads from it. Once its version is
released, a packed project never changes.
"""

import json
import os
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.agents import clerk
from support.foreign import edit, promptfoo_log
from support.frozen import FOLDER, PASSPHRASE, READINGS, figures, stored_rows
from support.guides import blocks, commands
from support.helpers import cli_json, jsonl, write
from support.judges import saying, strict
from support.logs import number_in
from support.media import picture
from support.reviews import by_sheets
from support.server import ChatServer, asked, completion
from support.traffic import TEAMS, drawn, label, members, requests, sometimes_wrong, truth
from support.vendors import Batches

import ownbench
from ownbench.features.judge.api import calibrating
from ownbench.web.annotation.grading import GradingPage
from ownbench.web.annotation.voting import voting_page

NEWER_READINGS = ("compare traffic", "compare pictures", "compare tasks")
ROWS = requests(40)
for row in ROWS[::4]:
    row["text"] += " أين طلبي؟"
CONFIG = """\
candidates:
  careful: {model: "openai:careful@URL", controlled: true, region: sa, price: {input: 2, output: 8}}
  hasty: {model: "openai:hasty@URL", controlled: true, region: sa, price: {input: 1, output: 2}}
judges:
  local: {model: "openai:judge@URL", controlled: true}
benchmarks:
  tickets: {data: tickets.jsonl, prompt: "Route: {{ input }}"}
  replies: {data: tickets.jsonl, scorer: judge}
decision:
  require: {region: [sa]}
"""


def answer(body):
    if body["model"] == "judge":
        return saying(strict)(asked(body))
    number = number_in(asked(body))
    team = requests(1, number)[0]["team"] if number >= len(ROWS) else ROWS[number]["team"]
    wrong = number % (10 if body["model"] == "careful" else 2) == 0
    return TEAMS[TEAMS.index(team) - wrong]


def own_benchmark():
    drawn(ROWS, columns={}, scheme={"options": TEAMS})
    label({"first": truth, "second": sometimes_wrong(10)})
    ruled = [
        {"item": m.item.id, "label": truth(0, m), "action": "adjudicate"} for m in members()[::10]
    ]
    ownbench.import_labels("support", ruled, rater="adjudicator")
    ownbench.seal("support")
    ownbench.run("support")
    ownbench.run("support", half="sealed")
    ownbench.retire("support", [members(half="open")[0].item.id], reason="spam")
    ownbench.audit("support")


def judged_and_voted():
    ownbench.run("replies")
    with calibrating("replies", None) as judged:
        desk = GradingPage(judged, ["first"], new_links=False)
        click_through(desk, lambda step: "fail" if step % 3 == 0 else "pass")
    ownbench.judge("replies")
    with voting_page("replies", None, ["first"], new_links=False) as desk:
        click_through(desk, lambda step: "aab"[step % 3])


def click_through(desk, choose):
    person, step = next(iter(desk.people.values())), 0
    state = desk.state(person)
    while state["item"]:
        state = desk.click(person, state["round"], state["item"]["id"], "label", choose(step), "")
        step += 1


def reviewed():
    jsonl(
        "traffic.jsonl",
        [{"prompt": row["text"], "response": TEAMS[0]} for row in requests(60, 300)],
    )
    ownbench.run("traffic.jsonl", ["logged", "careful", "hasty"])

    def is_right(row):
        number = number_in(row["input"])
        return "yes" if row["answer"] == requests(1, number)[0]["team"] else "no"

    by_sheets(is_right)
    ownbench.review(into="grown")


def whole_systems():
    """Pictures are kept beside the store, and an agent's steps in it."""
    rows = [
        row | {"image": str(picture(f"{k}.png", note=str(k)))}
        for k, row in enumerate(requests(4, 400))
    ]
    jsonl(
        "pictures.jsonl",
        [{"input": r["text"], "image": r["image"], "reference": r["team"]} for r in rows],
    )
    ownbench.run("pictures.jsonl", ["careful", "hasty"], scorer="exact")
    ownbench.sample("pictures.jsonl", "seen")
    for name, code in zip(["shop.py", "checks.py"], blocks("agents.md", "python"), strict=True):
        write(name, code)
    write(
        "tasks.jsonl",
        "".join(blocks("agents.md", "json")[0].replace("A1", f"A{k}") for k in range(4)),
    )
    agent = ChatServer(clerk)
    (words,) = commands(blocks("agents.md", "sh", {"http://gpu-1:8000/v1": agent.url})[0])
    cli_json(*words)
    agent.shutdown()


def without_errors(log):
    log["results"]["results"] = [row for row in log["results"]["results"] if not row.get("error")]


def other_project():
    """A run on its file links the two projects, and the first try stops at its budget."""
    rows = requests(12, 200)
    Path("other").mkdir()
    jsonl("other/theirs.jsonl", [{"input": row["text"], "reference": row["team"]} for row in rows])
    ownbench.sample("other/theirs.jsonl", "theirs", project="other")
    assert ownbench.run("other/theirs.jsonl", ["careful"], budget=0.0001).budget_reached
    ownbench.run("other/theirs.jsonl", budget=1)
    with closing(sqlite3.connect(".ownbench/store.sqlite")) as db, db:
        db.execute("DELETE FROM linked_projects WHERE path != 'other'")


def build():
    server = ChatServer(answer)
    Batches(server, lambda body: completion(answer(body)))
    write("ownbench.yaml", CONFIG.replace("URL", server.url))
    tickets = [requests(1, k)[0] for k in range(100, 130)]
    jsonl("tickets.jsonl", [{"input": row["text"], "reference": row["team"]} for row in tickets])
    jsonl("log.jsonl", ROWS)
    own_benchmark()
    judged_and_voted()
    promptfoo_log("foreign.json", ["one", "two", "three"])
    edit("foreign.json", without_errors)
    ownbench.import_results(["foreign.json"])
    other_project()
    reviewed()
    whole_systems()
    ownbench.run("tickets", batch=True)
    ownbench.check("tickets", save=True)
    ownbench.backup("copy.age", passphrase=PASSPHRASE)
    server.shutdown()


def pack(target):
    with closing(sqlite3.connect(".ownbench/store.sqlite")) as db:
        db.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM")
    kept = {path: path.read_bytes() for path in sorted(Path().rglob("*")) if path.is_file()}
    rows = stored_rows(Path(".ownbench/store.sqlite"))
    # Claims last only as long as their process.
    del rows["claims"]
    assert all(rows.values()), rows
    read = {line: figures(cli_json(*line.split())) for line in (*READINGS, *NEWER_READINGS)}
    kept[Path("expected.json")] = json.dumps({"rows": rows, "figures": read}, indent=1).encode()
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
        for path, content in kept.items():
            archive.writestr(path.as_posix(), content)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "maintainer"
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        build()
        pack(FOLDER / f"{ownbench.__version__}.zip")
