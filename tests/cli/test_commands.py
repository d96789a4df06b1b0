import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.helpers import ROOT, cli, cli_json, jsonl, questions, write
from support.server import asked, failure

ESTIMATE = {"value", "low", "high", "n", "method"}
SCORES = "item,a,b\n" + "".join(f"{n},1,{n % 2}\n" for n in range(30))


def test_the_main_job(serve):
    write("tickets.csv", "Request;Answer\r\n" + "".join(f"q{n};yes\r\n" for n in range(30)))
    write(
        "bot.py",
        "import os\nos.system('echo loading')\ndef half(text):\n    print(text)\n"
        "    return ['no', 'yes'][int(text[1:]) % 2]\n",
    )
    server = serve(lambda body: {"good": "Yes.", "bad": "no"}[body["model"]])
    command = [
        "run",
        "tickets.csv",
        "-m",
        "openai:good",
        "-m",
        "openai:bad",
        "-m",
        "old=python:bot.py:half",
    ]
    command += ["--base-url", server.url]

    first = cli(*command)
    assert "The winner is openai:good" in first.stdout
    assert "88.6 to 100.0" in first.stdout
    assert "Scorer: label" in first.stderr
    assert first.stderr.splitlines()[-1].startswith("Next: `ownbench report`")

    result = cli_json(*command)
    assert server.calls == 60
    assert [(s["candidate"], s["rank"], s["statuses"]) for s in result["scores"]] == [
        (name, [place, place], {"scored": 30})
        for place, name in enumerate(["openai:good", "old", "openai:bad"], 1)
    ]
    assert set(result["scores"][0]["score"]) == set(result["pairs"][0]["difference"]) == ESTIMATE
    assert set(result["pairs"][0]) == {"a", "b", "difference", "p", "p_adjusted", "winner"}
    assert {"status", "choice", "tied_with", "reason"} <= set(result["decision"])
    for target in ([], ["tickets"], ["tickets.csv"]):
        assert cli_json("compare", *target) == result
    cli("report")
    assert "The winner is openai:good" in Path("report.html").read_text()
    assert [row["items"] for row in cli_json("ledger")["exposures"]] == [30, 30, 30]


def test_failed_calls_exit_3_everywhere_until_they_are_made_good(serve):
    server = serve(lambda body: failure(400) if asked(body) == "q0" else "yes")
    command = ["run", jsonl("t.jsonl", questions(4)), "-m", server.spec]
    done = cli(*command, status=3)
    assert "worst to best case 75.0 to 100.0" in done.stdout
    assert cli_json("compare", status=3)["complete"] is False
    server.answer = lambda _: "yes"
    assert cli_json(*command)["complete"] is True


def test_a_plain_file_needs_no_project_and_a_blank_only_warns():
    done = cli("compare", "-", "--json", stdin=(SCORES + "30,,1\n").encode("utf-16"))
    assert json.loads(done.stdout)["decision"]["choice"] == "a"
    assert "Warning: Blank or absent scores" in done.stderr
    assert not list(Path().iterdir())


def test_rules_come_from_the_config_the_run_and_the_flags_in_that_order():
    for name, latency, cost in (("fast", 1, 0.02), ("cheap", 5, 0.01)):
        jsonl(
            f"p/{name}.jsonl",
            [{**q, "output": "yes", "latency": latency, "cost": cost} for q in questions(9)],
        )
    jsonl("p/t.jsonl", questions(9))
    write(
        "p/ownbench.yaml",
        "candidates:\n  fast: {model: 'file:fast.jsonl', region: us}\n"
        "  cheap: {model: 'file:cheap.jsonl', region: in}\n"
        "benchmarks: {support: {data: t.jsonl}}\ndecision: {prefer: [latency]}\n",
    )

    def choice(*words):
        return cli_json(*words, "--project", "p")["decision"]["choice"]

    assert choice("run", "support") == "fast"
    assert choice("run", "--prefer", "cost,latency") == choice("compare") == "cheap"
    assert choice("compare", "--require", "region=us,eu") == "fast"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compare"], "nothing has been run here yet"),
        (["compare", "s.csv", "--margin", "3"], "Write 3 points as 0.03"),
        (["compare", "s.csv", "--require", "speed=1"], "is not a setting"),
        (["compare", "s.csv", "--by", "topic"], "there is no column 'topic'"),
        (["compare", "s.csv", "--scale", "5:1"], "lowest score first"),
        (["compare", "s.csv", "--outcomes", "s.csv"], "it is the file being read"),
        (["report", "s.csv", "-o", "s.csv"], "it exists and is not a page"),
        (["run", "t.csv", "-m", "file:s.csv", "--outcomes", "s.csv"], "holds other data"),
        (["run", "s.csv"], "there are no candidates"),
        (["run", "s.csv", "-m", "file:s.csv", "--concurrency", "0"], "concurrency"),
        (["run", "--nonsense"], "has no flag"),
    ],
)
def test_bad_usage_exits_2_and_loses_nothing(words, message):
    write("s.csv", SCORES)
    done = cli(*words, status=2)
    assert (message in done.stderr, done.stdout) == (True, "")
    assert Path("s.csv").read_text() == SCORES


def test_a_models_text_cannot_steer_the_terminal(serve):
    hostile = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e[bold red]x[/nope] :smile:"
    server = serve(failure(400, hostile))
    items = [{**q, "topic": hostile * (n % 2)} for n, q in enumerate(questions(4))]
    command = ["run", jsonl("t.jsonl", items), "-m", f"\x1b[2J[nope]={server.spec}"]
    for done in (
        cli(*command, status=3),
        cli(*command, "--json", status=3),
        cli("run", hostile, "-m", "a:b", status=2),
    ):
        assert not set(done.stdout + done.stderr) & set("\x1b\x07\x9b\u202e")
        assert "[bold red]x[/nope] :smile:" in done.stderr


def test_arabic_survives_an_ascii_locale():
    write("s.csv", SCORES.replace("item,a", "item,نموذج"))
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "The winner is نموذج" in cli("compare", "s.csv", env=env).stdout


def imported(*words):
    command = [sys.executable, "-X", "importtime", "-m", "ownbench", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    modules = imported("run", "--help")
    assert "typer" in modules
    assert not modules & {
        "numpy",
        "scipy",
        "polars",
        "pyarrow",
        "sacrebleu",
        "chardet",
        "aiohttp",
        "vl_convert",
        "jinja2",
        "rich",
    }


def test_the_demo_on_an_endpoint_needs_no_torch(serve):
    server = serve("It is positive, I think.")
    assert "torch" not in imported("demo", "-m", server.spec)
    assert server.calls == 346
    assert "positive or negative" in server.bodies[0]["messages"][0]["content"]
    assert "The winner is keywords" in Path("ownbench-demo/report.html").read_text()


def test_the_demo_rehearses_a_review_and_leaves_it_to_the_user(serve):
    with (ROOT / "src/ownbench/features/guide/demo_files/feedback.csv").open(encoding="utf-8") as f:
        labels = {row["input"]: row["reference"] for row in csv.DictReader(f)}

    def wordy(body):
        text = body["messages"][0]["content"].splitlines()[0].removeprefix("Review: ")
        return f"This review is {labels[text]}."

    assert "(winner: wordy)" in cli("demo", "-m", f"wordy={serve(wordy).spec}").stderr
    review = cli_json("review", "-o", "next.csv", "--project", "ownbench-demo")["review"]
    assert (review["read"], review["people"]) == (0, [])
    assert "how the customer feels" in review["rubric"]


def test_the_demo_leaves_a_users_project_alone():
    write("mine/feedback.csv", "mine")
    assert "files of your own" in cli("demo", "mine", status=2).stderr
    assert [path.name for path in Path("mine").iterdir()] == ["feedback.csv"]
