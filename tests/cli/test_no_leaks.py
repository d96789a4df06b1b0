"""A marker in every item, every command, and recording servers. New commands must join in."""

import csv
import inspect
import io
import json
import os
import shlex
import traceback
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from support.foreign import promptfoo_log
from support.helpers import cli, write
from support.server import asked, failure
from support.traffic import TEAMS, drawn, label, markers, members, oracle, requests
from typer.main import get_command

import ownbench
from ownbench import InputError
from ownbench.cli.main import app
from ownbench.project.privacy import guarded
from ownbench.project.store.database import open_store
from ownbench.web.browser.answers import Browser

# Raters see sealed items by design; the owner's routes are read below. The demo has its own data.
EXEMPT = {"serve", "demo"}

COMMANDS = """
0 labels define support --options billing,delivery,returns,other
0 seal support
0 run support -m hosted -m ours --prompt '{{ labels }}: {{ input }}' --outcomes out/open.csv
4 run support -m ours -m hosted --half sealed
4 run support -m hosted --half sealed --batch
4 run support -m hosted --half sealed --dry-run
4 run support -m service --half sealed
0 run support -m ours --half sealed --dry-run --json
3 run support -m ours -m picky --half sealed --until-decided --json
3 run support -m ours -m picky --half sealed --outcomes out/sealed.xlsx
3 compare support --json -o out/sealed.html
0 audit --json -o out/audit.html --suspects out/suspects.csv
0 audit log.csv --reference team --json -o out/audit-log.html
2 audit ragged.csv
4 audit support --half sealed -m hosted --brittleness
4 run support -m ours --half sealed --judge hosted
0 run support -m ours --half sealed --judge judge --outcomes out/judged.csv
4 judge -o out/grades.csv
0 judge support --json
0 report -o out/judged.html
0 report -o out/judged.md
4 run log.csv --reference team -m hosted
4 run log.csv --reference team -m ours --scorer python:bot.py:quoting
0 run log.csv --reference team -m ours --scorer QUOTING --outcomes out/log.jsonl
0 report -o out/log.html
0 check --save --baseline out/base.json
1 check --baseline out/base.json --floor 0.5 --json --markdown out/pr.md --junit out/junit.xml
4 run log.csv --reference team -m ours --scorer label --scorer python:bot.py:quoting
4 run log.csv --reference team -m ours --scorer label --scorer judge --judge hosted
0 run log.csv --reference team -m finder SEVERAL --metric macro_f1 --outcomes out/several.csv
0 report -o out/several.html
0 check --save --baseline out/several.json
0 diff --json --markdown out/diff.md
0 diff --metric quoting --json -o out/several-diff.html
0 report --run 1 -o out/before-sealing.html --outcomes out/before-sealing.csv
2 run ragged.csv --reference team -m ours
2 compare ragged.csv
2 plan ragged.csv
0 plan support --json -o out/plan.html
2 claim ragged.csv
0 claim --score 80 -m ours --on support --json -o out/claim.html
3 compare foreign.json --json -o out/foreign.html --outcomes out/foreign.csv
0 list
0 status
2 init log.csv --reference team
0 import foreign.json --json
3 report foreign -o out/imported.html --outcomes out/imported.csv
2 rank log.csv --column model_a=team --column model_b=team --column winner=text
2 rank ragged.csv
0 rank votes.csv --by prompt --json -o out/rank.html
2 board log.csv
2 board ragged.csv
3 board --json -o out/board.html
0 sample log.csv --into again --reference team --ask mood=calm,cross --tagger hosted --json
0 run again -m hosted
0 export again -o out/again.csv
0 export support -o out/export.jsonl
0 export support@1 -o out/first.xlsx
0 labels export support -o out/labels.csv
0 labels export support -o out/labels.xlsx
2 labels export support --disputes -o out/disputes.csv
2 labels export support --grades -o out/grades.csv
0 labels export support --rater one -o out/one.xlsx
0 labels import support out/labels.csv
2 labels export support --votes -o out/votes.csv
1 agreement support --json
0 scan support log.csv ragged.csv foreign.json --json -o out/scan.html
0 scan support votes.csv --half sealed
0 scan log.csv ragged.csv --clean out/clean.csv
0 scan log.csv votes.csv --confirm hosted -o out/scan-log.html
2 scan ragged.csv log.csv
4 scan support log.csv --scheduler HOSTED
4 probe support -m hosted --half sealed
4 probe support -m ours --half sealed --paraphraser hosted --dry-run
4 probe support -m ours --half sealed --reference-model hosted
0 probe support -m ours --half sealed --paraphraser ours --json -o out/probe.html
0 probe support --half sealed --variants varied.csv --write-variants out/variants.csv
2 probe ragged.csv -m ours
0 drift support log.csv
3 report --run 4 -o out/audited.md
0 retire support RETIRED --reason spam
0 release support RELEASED
0 refresh support log.csv --json
0 run support -m hosted
0 ledger --json
0 status --json --calendar out/due.ics
0 run replied.csv -m logged -m hosted --outcomes out/replied.csv
0 review -o out/review.csv --json
0 review -o out/review.xlsx --all -n 100
0 run log.csv --reference team -m ours -m finder
4 review -o out/review-sealed.csv --all -n 100
2 review --import ragged.csv
0 backup out/copy.age
0 restore out/copy.age --project restored
"""


BOT = """
def quoting(output, item):
    return {"score": float(output == "other"), "reason": str(item), item.input[:40]: 1}

def finder(text):
    return {"answer": "other", "retrieved": [{"id": text, "text": text}], "echo": text}
"""


def contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


class Project:
    """A sealed benchmark, with recording servers and files that quote it."""

    def __init__(self, serve, rows, *flags):
        self.hosted, self.ours = serve(asked), serve(asked)
        picky = serve(lambda body: failure(400, f"I cannot read {asked(body)[:30]}"))
        judge = serve(lambda body: json.dumps({"reason": asked(body), "verdict": "fail"}))
        write("log.csv", as_csv(rows[0].keys(), *(row.values() for row in rows)))
        write("bot.py", BOT)
        write(
            "ownbench.yaml",
            f"candidates:\n  hosted: {self.hosted.spec}\n"
            f"  service: {self.hosted.url}\n"
            f"  ours: {{model: '{self.ours.spec}', controlled: true}}\n"
            f"  picky: {{model: '{picky.spec}', controlled: true}}\n"
            "  finder: {model: 'python:bot.py:finder', controlled: true}\n"
            f"judges:\n  judge: {{model: '{judge.spec}', controlled: true}}\n",
        )
        os.environ["OWNBENCH_PASSPHRASE"] = "a long phrase"
        cli("sample", "log.csv", "--into", "support", "--reference", "team", *flags)
        cli("run", "support", "-m", "ours")
        cli("seal")
        self.retired, self.released, *rest = (member.item for member in members(half="sealed"))
        self.first = first = rest[0]
        self.secret = markers([self.retired, *rest])
        write("ragged.csv", f"text,team\nfine,billing\n{first.input},with a comma,billing\n")
        texts = [row["text"] for row in rows]
        write(
            "replied.csv", as_csv(["prompt", "response"], *([text, text[::-1]] for text in texts))
        )
        votes = (["x", "y", "tie", text] for text in texts)
        write("votes.csv", as_csv(["model_a", "model_b", "winner", "prompt"], *votes))
        write("varied.csv", as_csv(["item", "input"], [first.id, f"Again: {first.input[::-1]}"]))
        promptfoo_log("foreign.json", texts, prompt=f"As in '{first.input}'")

    def commands(self):
        """Yield each command's exit status and its words."""
        lines = (
            COMMANDS.replace("RETIRED", self.retired.id)
            .replace("RELEASED", self.released.id)
            .replace("HOSTED", f"127.0.0.1:{self.hosted.server_port}")
            .replace("SEVERAL", "--scorer label --scorer judge --scorer QUOTING")
            .replace("QUOTING", "python:bot.py:quoting --scorer-option controlled=true")
        )
        for status, *words in map(shlex.split, lines.strip().splitlines()):
            yield int(status), words

    def run(self, words, status=None):
        done = cli(*words, status=status)
        assert not markers(done.stdout + done.stderr) & self.secret, words
        return done

    def check_files_and_routes(self):
        for path in Path("out").iterdir():
            assert not markers(contents(path)) & self.secret, path
        assert markers(contents(Path("out/first.xlsx"))), "the search must be able to find markers"
        assert not markers(self.hosted.bodies) & self.secret
        with open_store(Path()) as db:
            browser = Browser(db, Path())
            said = [history := browser.answer("history")]
            for run in ([("run", str(each["run"]))] for each in history["runs"]):
                said += [browser.answer("run", run), listed := browser.answer("items", run)]
                items = ([*run, ("item", str(each["item"]))] for each in listed["items"])
                said += [browser.answer("item", item) for item in items]
                with suppress(InputError):
                    since = [("since", str(browser.answer("run", run)["since"]))]
                    said.append(browser.answer("diff", run + since))
        assert markers(said)
        assert not markers(said) & self.secret


def test_sealed_text_reaches_the_controlled_server_and_nothing_else(serve):
    rows = requests(40)
    rows = [{**row, "text": f"{row['text']} from a{k}@example.com"} for k, row in enumerate(rows)]
    project, used = Project(serve, rows), set()
    for status, words in project.commands():
        project.run(words, status)
        used.add(" ".join(words[: 1 + (words[0] == "labels")]))

    assert len(project.secret) == 19
    assert project.secret <= markers(project.ours.bodies)
    assert markers(project.hosted.bodies) == markers(rows) - project.secret
    project.check_files_and_routes()
    commands = get_command(app).commands
    every = {*commands, *(f"labels {name}" for name in commands["labels"].commands)} - {"labels"}
    assert used | EXEMPT == every

    cli("labels", "export", "support@1", "--include-sealed", "-o", "all.csv")
    assert project.secret <= markers(contents(Path("all.csv")))
    assert "label sheet all.csv" in cli("ledger").stdout


def test_sealed_references_and_slices_are_shown_nowhere(serve):
    rows = [
        {"text": row["text"], "team": f"zq{1000 + k}zq", "desk": f"desk zq{2000 + k}zq"}
        for k, row in enumerate(requests(40))
    ]
    project = Project(serve, rows, "--by", "team", "--by", "desk")
    assert len(project.secret) == 3 * 19
    statuses = Counter()
    for _, words in project.commands():
        # These references are no options to pick from, and the file has no list of them.
        if words[:2] != ["labels", "define"]:
            words = [word.replace("{{ labels }}", "Sort") for word in words]
            statuses[project.run(words).returncode] += 1
    for command in ("compare support", "report -o out/by.html", "audit", "agreement support"):
        project.run([*command.split(), "--by", "desk", "--json"])
    assert statuses[0] > 35
    project.check_files_and_routes()


READERS = """
run FILE -m ours
run FILE -m file:FILE
run support -m file:FILE
compare FILE
check FILE --floor 0.5
judge FILE
judge support --import FILE
import FILE
init FILE --project new
sample FILE --into other --by when --since 2026-01-01
drift support FILE
labels import support FILE
agreement FILE
board FILE
rank FILE
claim FILE
plan FILE
audit FILE
probe FILE
probe support -m ours --variants FILE --dry-run
scan FILE log.csv
"""


@pytest.mark.parametrize(
    "kind", ["cells", "json", pytest.param("header", marks=pytest.mark.thorough)]
)
def test_no_error_quotes_a_sealed_item(serve, kind):
    rows = [{**row, "team": f"zq{1000 + k}zq"} for k, row in enumerate(requests(12))]
    project = Project(serve, rows)
    text, (reference,) = project.first.input, project.first.references
    columns = "item id model candidate rater model_a model_b winner score label weight when judge"
    columns = [*columns.split(), "input", "reference", "output", "benchmark"]
    name, content = {
        "cells": (
            "bad.csv",
            as_csv(columns, *([cell] * len(columns) for cell in [text, reference] * 2)),
        ),
        "header": ("bad.csv", as_csv([text, reference], [1, 2], [3, 4, 5])),
        "json": ("bad.jsonl", json.dumps({"input": {text: [reference]}, text: 1}) + f'\n{{"{text}'),
    }[kind]
    write(name, content)
    lines = READERS.replace("FILE", name).strip().splitlines()
    errors = [project.run(line.split()).returncode for line in lines].count(2)
    assert errors > len(lines) / 2


def test_every_public_function_is_under_the_seals():
    functions = {n: f for n in ownbench.__all__ if inspect.isfunction(f := getattr(ownbench, n))}
    guard = guarded(lambda: None).__code__
    # These read no item, and must work beside a damaged store.
    assert {n for n, f in functions.items() if f.__code__ is not guard} == {
        "available",
        "backup",
        "restore",
    }


def test_a_slice_that_gives_the_reference_away_is_hidden():
    names = dict(zip(TEAMS, ["Finance", "Logistics", "Warehouse"], strict=True))
    rows = [
        row | {"category": row["team"], "desk": names[row["team"]], "channel": "ab"[k % 2]}
        for k, row in enumerate(requests(90))
    ]
    drawn(rows, by=["category", "desk", "channel"])
    label({"one": truth_of(rows), "two": truth_of(rows)})
    ownbench.seal()
    result = ownbench.run("support", oracle(rows), half="sealed")
    written = ownbench.write_outcomes(result, "out.csv").read_text().replace("[sealed]", "")
    written += ownbench.report(result).read_text() + json.dumps(result.to_dict())
    assert not [word for word in (*TEAMS, *names.values()) if word in written]
    kept = {part.by for part in result.slices if part.value != "[sealed]"}
    assert kept & {"category", "desk", "channel"} == {"channel"}
    shown = ownbench.run("support", oracle(rows))
    assert {part.value for part in shown.slices} >= {*TEAMS, *names.values()}

    ownbench.export_labels("support", "labels.csv")
    secret = {member.item.id for member in members(half="sealed")}
    labels = list(csv.DictReader(Path("labels.csv").read_text("utf-8-sig").splitlines()))
    assert {row["label"] for row in labels if row["item"] in secret} == {"[sealed]"}


def test_a_slice_with_few_items_for_each_reference_is_hidden_too():
    rows = [
        row | {"team": f"t{k % 25}", "desk": f"مكتب {k % 25}"} for k, row in enumerate(requests(60))
    ]
    drawn(rows * 3, by=["desk"])
    ownbench.seal()
    for limit in (None, 3):
        result = ownbench.run("support", oracle(rows), half="sealed", limit=limit)
        assert {item.slices["desk"] for item in result.outcomes.items} == {"[sealed]"}


def test_a_sealed_word_or_number_garbles_nothing_else():
    words = ["English", "Latin", "no", *map(str, range(10))]
    drawn([*requests(20), *({"text": word, "team": "billing"} for word in words)])
    ownbench.seal()
    assert {member.item.input for member in members(half="sealed")} & set("0123456789")
    rows = [
        {"id": word, "input": f"Is it {word}?", "reference": "x", "kind": word} for word in words
    ]
    result = ownbench.run(rows, lambda text: "x", by=["kind"])
    shown = [(item.id, item.input, item.slices["kind"]) for item in result.outcomes.items]
    assert shown == [(row["id"], row["input"], row["kind"]) for row in rows]


def test_a_sealed_reference_is_hidden_where_another_file_quotes_it():
    rows = [
        row | {"team": f"Refund zq{900 + k}zq approved on appeal"}
        for k, row in enumerate(requests(12))
    ]
    drawn(rows, by=[])
    ownbench.seal()
    other = [{"input": f"Why '{row['team']}'?", "reference": "x"} for row in rows]
    result = ownbench.run(other, lambda text: text)
    written = ownbench.write_outcomes(result, "out.csv").read_text()
    assert markers(written) == markers([member.given for member in members(half="open")])


def truth_of(rows):
    teams = {row["text"]: row["team"] for row in rows}
    return lambda _, member: teams[member.item.input]


def test_any_exception_is_redacted(monkeypatch):
    drawn(rows := requests(12))
    ownbench.seal()
    secret = members(half="sealed")[0].item.input

    def broken(*_):
        raise KeyError(secret)

    monkeypatch.setattr("ownbench.running.work.compare_stored", broken)
    with pytest.raises(RuntimeError, match=r"KeyError: \[sealed\]") as raised:
        ownbench.run("support", oracle(rows))
    assert not markers(traceback.format_exception(raised.value))


def test_a_result_from_before_the_seal_is_written_without_sealed_text():
    drawn(rows := requests(12))
    result = ownbench.run("support", [oracle(rows), oracle(rows, "poor", lambda _: False)])
    ownbench.seal()
    paths = [ownbench.write_outcomes(result, "out.csv"), ownbench.report(result)]
    assert markers([path.read_text() for path in paths]) == markers(members(half="open"))
