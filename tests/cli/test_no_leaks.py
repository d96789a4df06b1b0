"""A marker in every item, every command, and recording servers. New commands must join in."""

import csv
import io
import json
import shlex
import zipfile
from pathlib import Path

from support.foreign import promptfoo_log
from support.helpers import cli, write
from support.server import asked, failure
from support.traffic import markers, members, requests
from typer.main import get_command

from ownbench.cli.main import app

# Labelling shows sealed items by design; tests/web checks what it sends. The demo has its own data.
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
0 run log.csv --reference team -m ours --scorer python:bot.py:quoting --outcomes out/log.jsonl
0 report -o out/log.html
0 check --save --baseline out/base.json
1 check --baseline out/base.json --floor 0.5 --json --markdown out/pr.md --junit out/junit.xml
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
0 backup out/copy.age
0 restore out/copy.age --project restored
"""


def contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_sealed_text_reaches_the_controlled_server_and_nothing_else(serve, monkeypatch):
    hosted, ours = serve(asked), serve(asked)
    picky = serve(lambda body: failure(400, f"I cannot read '{asked(body)}'"))
    judge = serve(lambda body: json.dumps({"reason": asked(body), "verdict": "fail"}))
    rows = [
        [f"{row['text']} from a{k}@example.com", row["team"]] for k, row in enumerate(requests(40))
    ]
    log = io.StringIO()
    csv.writer(log).writerows([["text", "team"], *rows])
    write("log.csv", log.getvalue())
    write("bot.py", "def quoting(output, item): return {'score': 0, 'reason': item.input}\n")
    write(
        "ownbench.yaml",
        f"candidates:\n  hosted: {hosted.spec}\n"
        f"  service: {hosted.url}\n"
        f"  ours: {{model: '{ours.spec}', controlled: true}}\n"
        f"  picky: {{model: '{picky.spec}', controlled: true}}\n"
        f"judges:\n  judge: {{model: '{judge.spec}', controlled: true}}\n",
    )
    monkeypatch.setenv("OWNBENCH_PASSPHRASE", "a long phrase")
    cli("sample", "log.csv", "--into", "support", "--reference", "team")
    cli("run", "support", "-m", "ours")
    cli("seal")
    retired, released, *rest = (member.item for member in members(half="sealed"))
    secret = markers([item.input for item in (retired, *rest)])
    write("ragged.csv", f"text,team\nfine,billing\n{rest[0].input},with a comma,billing\n")
    votes = "".join(f'x,y,tie,"{text}"\n' for text, _ in rows)
    write("votes.csv", f"model_a,model_b,winner,prompt\n{votes}")
    write("varied.csv", f'item,input\n{rest[0].id},"Again: {rest[0].input[::-1]}"\n')
    promptfoo_log("foreign.json", [text for text, _ in rows], prompt=f"As in '{rest[0].input}'")

    used = set()
    for line in (
        COMMANDS.replace("RETIRED", retired.id)
        .replace("HOSTED", f"127.0.0.1:{hosted.server_port}")
        .replace("RELEASED", released.id)
        .strip()
        .splitlines()
    ):
        status, *words = shlex.split(line)
        done = cli(*words, status=int(status))
        used.add(" ".join(words[: 1 + (words[0] == "labels")]))
        assert not markers(done.stdout + done.stderr) & secret, line

    assert len(secret) == 19
    assert secret <= markers(ours.bodies)
    assert markers(hosted.bodies) == markers(rows) - secret
    for path in Path("out").iterdir():
        assert not markers(contents(path)) & secret, path
    assert markers(contents(Path("out/first.xlsx"))), "the search must be able to find markers"
    commands = get_command(app).commands
    every = {*commands, *(f"labels {name}" for name in commands["labels"].commands)} - {"labels"}
    assert used | EXEMPT == every

    cli("labels", "export", "support@1", "--include-sealed", "-o", "all.csv")
    assert secret <= markers(contents(Path("all.csv")))
    assert "label sheet all.csv" in cli("ledger").stdout
