"""What the safety net records: each scene is a project of model-written data, and its commands.

Scenes use the command line and the public Python names alone, so they outlive any redesign.
"""

import csv
import json
import os
import random
import re
import shutil
import urllib.request
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from unittest import mock

from net.recorder import Recorder, read
from pyrage import x25519
from support.foreign import copied
from support.helpers import ROOT, jsonl, write
from support.hub_rows import write_hub_copy
from support.judges import keys, parts
from support.server import Raw, completion, failure
from support.traffic import TEAMS, requests
from support.vendors import reply_for

import ownbench

RECORDED = Path(__file__).with_name("recorded")
# One call at a time, so that a budget or a kill stops at the same call. Prices settle ties, which
# latencies would otherwise.
CONFIG = """\
candidates:
  careful: {model: "openai:careful@URL", controlled: true, price: {input: 2, output: 8}, ONE}
  hasty: {model: "openai:hasty@URL", controlled: true, price: {input: 1, output: 2}, ONE}
  hosted: {model: "openai:hosted@URL", price: {input: 3, output: 9}, ONE}
  flaky: {model: "openai:flaky@URL", controlled: true, price: {input: 1, output: 1}, ONE}
  claude: {model: "anthropic:anthropic@URL", price: {input: 3, output: 15}, ONE}
  responses: {model: "openai-responses:openai-responses@URL", price: {input: 2, output: 9}, ONE}
  service:
    model: URL/ask
    http: {body: {model: service, messages: "{{ messages }}"}, output: text}
    price: {request: 0.001}
judges:
  local: {model: "openai:judge@URL", controlled: true, price: {input: 1, output: 1}, ONE}
""".replace("ONE", "concurrency: 1, retries: 0")
ROWS = [row | {"desk": "north" if k % 3 else "south"} for k, row in enumerate(requests(400))]
PAIR = "-m careful -m hasty"


def answer(body):
    """Reply as the model that is named. Each is wrong about every so many tickets."""
    model, text = body["model"], json.dumps(body.get("messages") or body["input"])
    if model == "judge":
        return completion(_verdict(body["messages"][-1]["content"]))
    number = int((re.findall(r"zq(\d+)zq", text) or [len(text) % len(ROWS)])[-1])
    if model == "flaky" and number % 5 < 3:
        faults = [failure(400), completion("bill", finish="length"), completion("")]
        return faults[number % 5]
    wrong = number % {"careful": 10, "hasty": 2}.get(model, 4) == 0
    said = TEAMS[TEAMS.index(ROWS[number % len(ROWS)]["team"]) - wrong]
    if "zq" not in text:
        said = f"Answer: {'ABC'[(number + wrong) % 3]}"
    return Raw(body={"text": said}) if model == "service" else reply_for(model, said)


def _verdict(prompt):
    shown = parts(prompt)
    if "answer" in shown:
        said = "pass" if shown["answer"] == shown.get("reference-answer") else "fail"
    else:
        said = "A" if shown["answer-a"] == shown.get("reference-answer") else "B"
    return json.dumps({"reason": "Because.", **dict.fromkeys(keys(prompt), said)})


def table(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def project(net, tickets=24):
    write("ownbench.yaml", CONFIG.replace("URL", net.server.url))
    rows = [{"input": r["text"], "reference": r["team"], "desk": r["desk"]} for r in ROWS]
    table("tickets.csv", rows[:tickets])


def team_in(text):
    return ROWS[int(re.search(r"zq(\d+)zq", text)[1])]["team"]


def fetch(url, body=None):
    data = body and json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=600) as response:
        return json.load(response)


def plain_run(net):
    net.varying.add("run")
    project(net)
    write("corpus.txt", "\n\n".join(f"Seen on a forum: {row['text']}." for row in ROWS[:4]))
    net.run(f"""
        status
        init tickets.csv -m openai:careful@URL --project new
        run tickets.csv {PAIR} --dry-run
        run tickets.csv {PAIR} --by desk --outcomes outcomes.csv
        run tickets.csv {PAIR} --by desk
        compare tickets --margin 0.3 --prefer cost --outcomes outcomes.jsonl
        report tickets -o page.md
        diff tickets
        check tickets --save --baseline baseline.json
        run tickets.csv -m careful=openai:hasty@URL --prompt 'Route: {{{{ input }}}}'
        check tickets --baseline baseline.json --floor 0.8 --junit junit.xml --markdown check.md
        audit --run 1 --suspects suspects.csv
        audit tickets.csv {PAIR} --brittleness --noise --limit 8
        probe tickets.csv -m careful --limit 8 --paraphraser hasty
        scan tickets.csv corpus.txt --clean clean.csv --workers 1
        plan tickets --run 1 --gap 5
        ledger
        status
        list gsm8k
    """)


def providers(net):
    project(net, 6)
    write("bot.py", "def first(text): return 'billing'\n")
    turns = [{"turns": [r["text"], f"Sure? {r['text']}"], "reference": r["team"]} for r in ROWS[:3]]
    jsonl("talks.jsonl", turns)
    every = "-m claude -m responses -m service -m python:bot.py:first --system 'Be brief.'"
    net.run(f"""
        run tickets.csv {every} --max-tokens 50
        run tickets.csv {every} --max-tokens 50 --dry-run
        run talks.jsonl -m careful --repeats 2 --temperature 1 --scorer exact
        demo -m openai:careful@URL
    """)


def judged(net):
    net.varying.add("protocol")
    project(net, 20)
    net.run(f"""
        run tickets.csv {PAIR} --scorer judge --judge local --outcomes outcomes.csv
        run tickets.csv {PAIR} --scorer judge --judge local
        judge tickets -n 12 --rater first -o sheet.csv
    """)
    sheet = read(Path("sheet.csv"))
    for number, row in enumerate(sheet):
        right = row["Answer"] == row["Reference answer"]
        row["label"] = "pass" if right != (number % 8 == 0) else "fail"
    table("sheet.csv", sheet)
    net.run("""
        judge tickets --import sheet.csv
        compare tickets
        labels export tickets --grades -o grades.csv
    """)
    with net.serving("serve tickets --vote --rater first") as (voter, owner):
        state = fetch(f"{voter['url']}/state")
        for choice in "aabab":
            click = {"round": state["round"], "item": state["item"]["id"], "action": "label"}
            state = fetch(f"{voter['url']}/click", click | {"value": choice})
        for route in ("history", "items?run=1"):
            net.keep(f"results browser, {route}", fetch(f"{owner['url']}/{route}"))
    net.run(f"""
        labels export tickets --votes -o votes.csv
        rank tickets
        run tickets.csv {PAIR} --scorer pairwise --judge local
    """)


def reviewed(net):
    project(net)
    logged = [{"prompt": row["text"], "response": row["team"], "cost": 0.001} for row in ROWS[:60]]
    table("log.csv", logged)
    net.run("""
        run log.csv -m logged -m hasty
        review -o sheet.csv -n 30
    """)
    sheet = read(Path("sheet.csv"))
    for row in sheet:
        row["right"] = "yes" if row["answer"] == team_in(row["input"]) else "no"
    table("sheet.csv", sheet)
    net.run("""
        review --import sheet.csv --rater first
        compare log
        report log -o page.md
        review --into kept
    """)


def raced(net):
    project(net, 200)
    net.run(f"""
        run tickets.csv {PAIR} --until-decided --outcomes outcomes.csv
        run tickets.csv {PAIR} --until-decided
    """)


def catalog(net):
    project(net)
    for name in ("mmlu", "boolq", "cb", "copa", "multirc", "record", "rte", "wic", "wsc"):
        write_hub_copy(name)
    net.run(f"""
        run mmlu --data hub/mmlu {PAIR} --limit 8 --shots 2 --shuffle
        run superglue --data hub {PAIR} --limit 4 --outcomes outcomes.csv
        run superglue --data hub {PAIR} --limit 4 --dry-run
        board
    """)


def imported(net):
    for name in ("lm_eval/pair", "inspect/big", "inspect/small", "helm/sums", "promptfoo"):
        copied(name)
    copied("swebench")
    net.run("""
        import lm_eval/pair
        import inspect/big inspect/small --into inspected
        import helm/sums --into helm
        import promptfoo/first.json.gz --into prompts
        compare inspected --outcomes outcomes.csv
        compare swebench
    """)


def sealed(net):
    project(net)
    table("log.csv", ROWS[:40])
    table("later.csv", ROWS[40:80])
    net.run("""
        sample log.csv --into support --input text --by desk -n 30
        labels define support --options billing,delivery,returns
        labels export support -o sheet.xlsx
    """)
    sheet = read(Path("sheet.xlsx"))
    labels = []
    for number, row in enumerate(sheet):
        team = team_in(row["input"])
        slip = TEAMS[TEAMS.index(team) - (number % 15 == 0)]
        labels += [{"item": row["item"], "rater": "first", "label": team}]
        labels += [{"item": row["item"], "rater": "second", "label": slip}]
    table("labels.csv", labels)
    rulings = [row | {"rater": "third", "action": "adjudicate"} for row in labels[::30]]
    table("rulings.csv", rulings)
    net.run(f"""
        labels import support labels.csv
        agreement support
        seal support
        labels export support --disputes -o disputes.csv
        labels import support rulings.csv
        seal support
        run support {PAIR}
        run support -m hosted --half sealed
        run support {PAIR} --half sealed --outcomes sealed.csv
        export support -o open.jsonl
    """)
    # A passphrase takes seconds to derive a key from.
    key = x25519.Identity.generate()
    write("key.txt", f"{key}\n")
    net.words_for["RECIPIENT"] = str(key.to_public())
    first = read(Path("open.jsonl"))[0]["id"]
    net.run(f"""
        claim --score 95 -m careful --on support
        ledger --item-id {first}
        retire support {first} --reason spam
        release support -n 2
        drift support later.csv
        refresh support later.csv -n 10
        status --calendar due.ics
        backup copy.age --recipient RECIPIENT
        restore copy.age --identity key.txt --project restored
        status --project restored
    """)


def incomplete(net):
    project(net, 15)
    line = "run tickets.csv -m careful -m flaky"
    net.run(f"{line} --outcomes outcomes.csv")
    net.server.answer = lambda body: answer(body | {"model": "careful"})
    net.run(line)


def interrupted(net):
    project(net, 12)
    calls = count(1)

    def answer_until_killed(body):
        if next(calls) == 6:
            net.kill()
        return answer(body)

    net.server.answer = answer_until_killed
    net.run("""
        run tickets.csv -m careful
        status
        compare tickets
        run tickets.csv -m careful
    """)


def pending_batch(net):
    project(net, 8)
    net.batches.ready = False

    def route_until_polled(method, path, raw):
        if method == "GET" and "/batch_" in path and not net.batches.ready:
            net.kill()
        return net.batches.route(method, path, raw)

    net.server.other = route_until_polled
    net.run("run tickets.csv -m hosted --batch")
    net.batches.ready = True
    net.run("""
        run tickets.csv -m hosted --batch
        run tickets.csv -m hosted -m claude --batch
    """)


def spent_budget(net):
    project(net, 12)
    net.server.answer = lambda body: completion(team_in(str(body)), usage=(30, 100))
    line = "run tickets.csv -m hosted --max-tokens 100 --budget"
    net.run(f"""
        {line} 0.005
        {line} 0.005 --dry-run
        {line} 0.005
        {line} 0.02
    """)


def files_alone(net):
    """The analyses that need no project."""
    draw, skill = random.Random(0), {"small": 0.5, "medium": 0.65, "large": 0.8}
    scores = [
        {"item": f"q{k}", "candidate": name, "score": int(draw.random() < p), "topic": "ab"[k % 2]}
        for k in range(60)
        for name, p in skill.items()
    ]
    table("scores.csv", scores)
    votes = []
    for _ in range(150):
        a, b = draw.sample(list(skill), 2)
        winner = "model_a" if draw.random() < 0.5 + skill[a] - skill[b] else "model_b"
        votes.append({"model_a": a, "model_b": b, "winner": draw.choice([winner] * 5 + ["tie"])})
    table("votes.csv", votes)
    board = [
        {"benchmark": task, "model": name, "score": round(90 * p + 9 * draw.random()), "items": 500}
        for task in ("mmlu", "gsm8k", "ifeval")
        for name, p in skill.items()
    ]
    table("board.csv", board)
    verdicts = [
        {
            "item": k,
            "judge": int(k % 4 > 0),
            "human": int(k % 4 > 0 and k % 9 > 0) if k < 40 else "",
        }
        for k in range(80)
    ]
    table("verdicts.csv", verdicts)
    net.run("""
        compare scores.csv --by topic
        audit scores.csv
        rank votes.csv
        board board.csv --benchmark-weight gsm8k=2
        judge verdicts.csv
        plan -n 500 --score 80 --gap 2
        claim --score 82 --rival-score 80 -n 500
        compare missing.csv
    """)


# Files that ownbench once misread. These hold their own outputs.
WITH_OUTPUTS = """
    choice-clear-pick-lost.jsonl choice-other-languages.jsonl choice-pass-on-refusal.jsonl
    choice-select-all.jsonl exact-brackets.jsonl f1-punctuation.jsonl final-json-escapes.jsonl
    harmony-thinking.jsonl json-answer-field.jsonl json-long-decimals.jsonl list-as-answer.jsonl
    number-clock.jsonl number-pass-on-no-answer.jsonl number-scale-word.jsonl
    number-trailing-source.jsonl output-in-a-list.jsonl pred-column.jsonl promptfoo-assertions.csv
    wer-mean.jsonl wer-silence.jsonl wrapped-reference.csv
""".split()
WITH_COLUMNS = {
    "exact-wrong-winner.jsonl": ("right", "wrong"),
    "f1-wrong-winner.jsonl": ("right", "wrong"),
    "wer-loops.csv": ("loops", "steady"),
}
WITHOUT_OUTPUTS = ("plural-reference-column.jsonl", "tool-turns.jsonl", "tools.jsonl")


def graded(name, candidates):
    """Return a run's result and its table of outcomes. This saves starting a process for each."""
    result = ownbench.run(name, candidates, scorer="wer" if name.startswith("wer-") else None)
    ownbench.write_outcomes(result, "outcomes.csv")
    return {"json": result.to_dict(), "outcomes": read(Path("outcomes.csv"))}


def inputs(net):
    for path in ROOT.glob("tests/**/inputs/*"):
        if path.is_file():
            shutil.copy(path, path.name)
    for name in WITH_OUTPUTS:
        net.call(name, partial(graded, name, [f"file:{name}"]))
    for name, columns in WITH_COLUMNS.items():
        net.call(name, partial(graded, name, [f"{c}=file:{name}#{c}" for c in columns]))
    for name in WITHOUT_OUTPUTS:
        net.call(name, partial(graded, name, [f"openai:careful@{net.server.url}"]))
    for name in ("invoices-reformatted.jsonl", "invoices-wrong-totals.jsonl"):
        net.call(name, partial(graded, "invoices.jsonl", [f"file:{name}"]))
    rare = "-m file:rare-classes.csv#majority -m file:rare-classes.csv#balanced"
    net.run(f"""
        run rare-classes.csv {rare} --reference intent
        run aragen --data aragen.json -m openai:m@URL --judge openai:judge@URL --dry-run
        init pipes-in-cells.csv --input article --reference topics_truth --project pipes
        init labels-taken-for-scores.csv --project labels
        init short-rows.csv --project short
        compare metrics-as-candidates.csv
        agreement multi-label-order.csv
        agreement tie-breaker-rater.csv
        rank preference-zero.jsonl
    """)


def sampled(path):
    """Return what sampling a log says, and the items that it gives."""
    result = ownbench.sample(path, path.stem, columns={"reference": "reply"})
    ownbench.export(path.stem, items := Path(f"{path.stem}.items.jsonl"))
    return {"result": asdict(result), "items": read(items)}


def logs(net):
    for path in sorted(Path(__file__).with_name("logs").iterdir()):
        net.call(path.name, partial(sampled, Path(shutil.copy(path, path.name))))


SCENES = {
    scene.__name__: scene
    for scene in (
        plain_run,
        providers,
        judged,
        reviewed,
        raced,
        catalog,
        imported,
        sealed,
        incomplete,
        interrupted,
        pending_batch,
        spent_budget,
        files_alone,
        inputs,
        logs,
    )
}


def play(name):
    """Play a scene in the working folder, and return its steps."""
    with closing(Recorder(answer)) as net, mock.patch.dict(os.environ, net.environment):
        SCENES[name](net)
    return net.steps
