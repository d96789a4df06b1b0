"""Print one example of every key that stores hold, as JSON. test_keys.py pins them.

It makes a project of model-written data in the working folder, and calls no service. With
--slow it adds the providers that take seconds to import.
"""

import json
import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

# ruff: noqa: E402
from ownbench.core import version

# The version is a part of each grade's key, on purpose.
version.__version__ = "0.1.0"
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.foreign import SAMPLES
from support.reviews import rows_of

import ownbench
from ownbench import Candidate, Item, Message, Request
from ownbench.core.keys import fingerprint
from ownbench.core.types import Continuation
from ownbench.features.judge.api import calibrating
from ownbench.models.registry import SERVED, make_provider
from ownbench.project.store.benchmarks import item_data
from ownbench.running.plan import response_key
from ownbench.scoring.judges.base import Case
from ownbench.scoring.judges.kinds import JUDGES
from ownbench.scoring.judges.prompt import prompt
from ownbench.scoring.registry import BUILT_IN, make_scorer
from ownbench.web.annotation.grading import GradingPage
from ownbench.web.annotation.voting import voting_page

# Named in keys, and never called.
URL = "http://127.0.0.1:8000/v1"
TALK = (Message("system", "Be brief."), Message("user", "أين طلبي؟ Order 7, please!"))
ITEM = Item("i1", TALK, ("delivery",), rubric="Names the team.", fields={"checklist": ["Polite"]})
WHOLE_ITEM = replace(
    ITEM,
    choices=("billing", "delivery"),
    slices={"desk": "north"},
    cluster="c1",
    half="sealed",
    frequency=2.0,
    chance=0.5,
    follow_ups=("And then?",),
    earlier_references=("wait",),
    original=TALK[1:],
    variance_factor=0.25,
)
BOT = """\
import json
def careful(text): return "billing" if "card" in text else "delivery"
def hasty(text): return "billing"
def judge(text): return json.dumps({"reason": "Because.", "verdict": "pass"})
def same(output, reference): return output == reference
"""
CONFIG = """\
candidates:
  careful: {model: "python:bot.py:careful", controlled: true}
  hasty: {model: "python:bot.py:hasty", controlled: true}
  dear:
    model: "python:bot.py:careful"
    version: dear
    price: {request: 1}
    max_cost: 1
    controlled: true
judges:
  local: {model: "python:bot.py:judge", controlled: true}
benchmarks:
  tickets: {data: tickets.jsonl, prompt: "Route: {{ input }}", system: Be brief.}
  replies: {data: tickets.jsonl, scorer: judge}
"""
PAIR = ["careful", "hasty"]
NAMES = ("Éclair, the big one", "طلبي الأخير", "sent to a@example.com", "no. 12 with the kettle")


def write_rows(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def response_keys():
    Path("weights").mkdir()
    Path("weights/config.json").write_text('{"model_type": "gpt2"}')
    os.utime("weights/config.json", ns=(0, 0))
    write_rows("outputs.jsonl", [{"id": "i1", "output": "delivery"}])
    candidates = {kind: Candidate("c", f"{kind}:m", URL) for kind in SERVED if kind != "litellm"}
    for kind in ("openai", "anthropic", "gemini", "openrouter"):
        candidates[f"{kind} at its maker"] = Candidate("c", f"{kind}:m")
    candidates |= {
        "with parameters": Candidate("c", "openai:m", URL, params={"top_p": 0.5}, version="2"),
        "http": Candidate("c", URL, http={"body": {"chat": "{{ messages }}"}, "output": "text"}),
        "python": Candidate("c", "python:bot.py:careful"),
        "file": Candidate("c", "file:outputs.jsonl"),
    }
    if "--slow" in sys.argv:
        candidates["litellm"] = Candidate("c", "litellm:openai/m", URL)
        candidates["hf"] = Candidate("c", "hf:weights")
    for name, candidate in candidates.items():
        provider = make_provider(candidate, Path())
        yield f"response, {name}", response_key(candidate, provider, Request(ITEM, TALK))
    candidate = candidates["vllm"]
    provider = make_provider(candidate, Path())
    scored = Request(ITEM, TALK, continuations=(Continuation(" A", "So:"),), plain=True)
    yield "response, continuations", response_key(candidate, provider, scored)
    yield "response, follow-ups", response_key(candidate, provider, Request(WHOLE_ITEM, TALK))


def item_keys():
    yield "item's body", json.loads(json.dumps(item_data(WHOLE_ITEM)))
    yield "item", fingerprint(item_data(ITEM))
    yield "item's text", ITEM.text_fingerprint


def scorer_keys():
    for spec in (*BUILT_IN, "rouge:2", "python:bot.py:same", *JUDGES):
        yield f"scorer, {spec}", make_scorer(spec, Path()).identity
    case = Case(ITEM, TALK, ["delivery"], ["billing"])
    for name in JUDGES:
        judge = make_scorer(name, Path())
        questionnaires = judge.for_people(case)
        yield f"grade, {name}", [s.id_of(q) for s in questionnaires for q in s.questions]
        said = [
            turn.content
            for questionnaire in judge.questionnaires(case)
            for turn in prompt(questionnaire, "")
        ]
        yield f"judge's prompt, {name}", fingerprint(said)


def stored(query):
    with closing(sqlite3.connect(".ownbench/store.sqlite")) as db:
        return [" ".join(map(str, row)) for row in db.execute(query)]


def last_run(name):
    """Yield the keys that the newest run stored."""
    last = "(SELECT max(id) FROM runs)"
    of_run = f"WHERE id = (SELECT benchmark FROM runs WHERE id = {last})"
    yield f"{name}, protocol", stored(f"SELECT fingerprint FROM benchmarks {of_run}")[0]
    linked = f"outcomes o ON o.run = {last}"
    keys = stored(f"SELECT key FROM responses r JOIN {linked} AND response = r.id ORDER BY key")
    yield f"{name}, responses", fingerprint(keys)
    authors = stored(f"SELECT DISTINCT author FROM judgments j JOIN {linked} AND judgment = j.id")
    yield f"{name}, author of grades", " ".join(sorted(authors))


def click_once(desk, choice):
    person = next(iter(desk.people.values()))
    state = desk.state(person)
    desk.click(person, state["round"], state["item"]["id"], "label", choice, "")


def run_keys():
    rows = [
        {"input": f"My {thing} is {fault}.", "reference": team}
        for thing, team in (("card", "billing"), ("parcel", "delivery"))
        for fault in ("late", "lost somewhere abroad", "not what I asked for", "bent in the middle")
    ]
    write_rows("tickets.jsonl", rows)
    ownbench.run("tickets", PAIR, scorer="exact")
    yield from last_run("file")
    ownbench.check("tickets", save=True, baseline="baseline.json")
    saved = json.loads(Path("baseline.json").read_text())
    yield "baseline, scorer", saved["scorer"]
    yield "baseline, task", saved["task"]
    yield "baseline, items", fingerprint(saved["items"])

    ownbench.run("tickets", ["dear"], scorer="exact", budget=2.5)
    yield "budget", " ".join(stored("SELECT DISTINCT budget FROM spending"))
    yield "attempt", stored("SELECT json_extract(spec, '$.attempt.key') FROM runs")[-1]

    write_rows("talks.jsonl", [{"turns": ["My card?", "And my parcel?"], "reference": "delivery"}])
    ownbench.run("talks.jsonl", PAIR, scorer="exact")
    yield (
        "later turns",
        fingerprint(stored("SELECT key FROM responses WHERE key LIKE '%-%' ORDER BY 1")),
    )

    quiz = [{**row, "choices": ["billing", "delivery"]} for row in rows]
    write_rows("quiz.jsonl", quiz)
    ownbench.run("quiz.jsonl", PAIR, protocol={"shots": 2, "shuffle": True})
    yield from last_run("choices")

    ownbench.run("replies", PAIR)
    yield from last_run("judged")
    with calibrating("replies", None) as judged:
        click_once(GradingPage(judged, ["first"], new_links=False), "pass")
    yield "grade, stored", stored("SELECT question FROM grades")[0]
    yield "calibration", stored("SELECT judge FROM calibrations")[0]
    with voting_page("replies", None, ["first"], new_links=False) as desk:
        click_once(desk, "a")
    # A side's second value is a row's number, which depends on the order of the answers.
    first = json.loads(stored("SELECT pairings FROM ballots ORDER BY rowid")[0])[-1]
    yield "ballot", [*first[:2], *([name, *rest] for name, _, *rest in first[2:])]

    logged = [{"prompt": f"Where is parcel {n}?", "response": "On its way."} for n in range(3)]
    write_rows("traffic.jsonl", logged)
    ownbench.run("traffic.jsonl", ["logged", PAIR[0]])
    yield from last_run("logged")
    ownbench.review(output="sheet.csv", rubric="Right if it helps.")
    yield "answers to review", fingerprint([row["key"] for row in rows_of("sheet.csv")])

    ownbench.sample("tickets.jsonl", "support", n=8, columns={"reference": "reference"})
    ownbench.seal("support", override="An example.")
    yield "version", stored("SELECT json_extract(meta, '$.fingerprint') FROM versions")[0]

    ownbench.import_results([SAMPLES / "inspect/big-as-json/log.json.gz"])
    yield "imported log", stored("SELECT DISTINCT key FROM responses WHERE key LIKE 'imp%'")[0]
    yield "imported items", fingerprint(stored("SELECT key FROM imported ORDER BY key"))


def sealed_keys():
    logged = [{"input": f"Where is parcel {name}?", "reference": "delivery"} for name in NAMES]
    ownbench.sample(logged, "private", n=len(logged), columns={"reference": "reference"})
    ownbench.seal("private")
    yield (
        "sealed forms",
        stored("SELECT passage, item FROM sealed WHERE name = 'private' ORDER BY 1"),
    )
    yield "ledger", stored("SELECT item, text_fingerprint FROM sends ORDER BY item")[0]


if __name__ == "__main__":
    Path("bot.py").write_text(BOT)
    Path("ownbench.yaml").write_text(CONFIG)
    groups = (response_keys, item_keys, scorer_keys, run_keys, sealed_keys)
    print(json.dumps({name: key for group in groups for name, key in group()}, indent=1))
