"""`init` writes a config that fits the file, and that runs as it is written."""

import csv
import io
import json
from pathlib import Path

import pytest
from support.helpers import cli_json, jsonl, questions, write
from support.server import asked
from support.shell import pasted
from support.traffic import drawn, markers, requests

import ownbench
from ownbench import InputError, ReadOptions
from ownbench.project.config import Config, read_config

CONFIG = Path("ownbench.yaml")


def table(name, header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return write(name, text.getvalue())


def test_labels_go_in_the_prompt_and_the_config_runs(serve):
    server = serve("billing")
    rows = [[f"request {n}", ["billing", "returns"][n % 2], "ab"[n % 3 > 0]] for n in range(12)]
    file = table("data/tickets.csv", ["Message", "Expected", "Channel"], rows)
    started = ownbench.init(file, [server.spec, f"other={server.spec}"])
    assert (started.kind, started.items, started.scorer) == ("items", 12, "label")
    assert started.columns == {"input": "Message", "reference": "Expected"}
    assert (started.slices, started.candidates) == (["Channel"], ["mock", "other"])
    assert pasted(started.next) == 0
    assert "billing, returns\n\nRequest: request" in asked(server.bodies[0])
    assert [score.score.value for score in ownbench.compare().scores] == [0.5, 0.5]


def test_arabic_items_get_an_arabic_prompt(serve):
    server = serve("فواتير")
    rows = [[f"أين طلبي رقم {n}", ["فواتير", "توصيل"][n % 2]] for n in range(8)]
    started = ownbench.init(table("طلبات.csv", ["السؤال", "الجواب"], rows), server.spec)
    assert (started.next, pasted(started.next)) == ("ownbench run 'طلبات'", 0)
    prompt = asked(server.bodies[0])
    assert "توصيل, فواتير" in prompt
    assert not any(char.isascii() and char.isalpha() for char in prompt)


@pytest.mark.parametrize(
    ("row", "scorer", "sent"),
    [
        (
            lambda n: {"question": f"{n} + {n}?", "answer": 2 * n},
            "number",
            "as a number.\n\n0 + 0?",
        ),
        (lambda n: {"question": f"q{n}", "answer": n % 3}, "number", "0, 1, 2\n\nRequest: q0"),
        (lambda n: {"q": f"q{n}", "A": "x", "B": "y", "answer": "A"}, "choice", "A. x\nB. y"),
        (lambda n: {"input": f"q{n}", "expected": {"n": n}}, "json", "JSON"),
        (lambda n: {"q": "Who?", "Context": f"p{n}", "answer": f"w{n}"}, "fact", "p0\n\nWho?"),
        (lambda n: {"q": f"q{n}", "answer": f"a long reply of many words, {n}"}, "f1", "q0"),
    ],
)
def test_the_prompt_suits_the_references(row, scorer, sent):
    assert ownbench.init(jsonl("set.jsonl", map(row, range(8)))).scorer == scorer
    seen = []
    assert len(ownbench.run(None, lambda text: seen.append(text) or "1").outcomes.items) == 8
    assert any(sent in text for text in seen)


def test_users_text_stays_text():
    awkward = ["{{ 7*7 }}", "a\nb: [c", '# "d\\', "no", "\x1b[31m\u202e\x85e", "1.10"]
    header = ["in: {x}", "out #1", "null"]
    rows = [[f"q{n}", awkward[n % 6], "xy"[n % 2]] for n in range(12)]
    file = table("-a: 'b' #c.csv", header, rows)
    columns = {"input": header[0], "reference": header[1]}
    write("f.py", "def f(text): return '1.10'\n")
    started = ownbench.init(file, ["true=python:f.py:f"], columns=columns, separator="\t")
    config = read_config(CONFIG)
    (entry,) = config.benchmarks.values()
    assert (entry.data, entry.columns, entry.by) == (file.name, columns, ["null"])
    assert (entry.separator, list(config.candidates)) == ("\t", ["true"])
    assert all(char == "\n" or char.isprintable() for char in CONFIG.read_text("utf-8"))
    assert pasted(started.next) == 0


def test_paths_start_at_the_project_and_reading_options_are_kept():
    write("in/set.csv", "A title\nq|answer|output\none|x|x\ntwo|y|z\n")
    read = ReadOptions(delimiter="|", header_row=2)
    jsonl("in/said.jsonl", [{"input": "one", "output": "x"}, {"input": "two", "output": "z"}])
    started = ownbench.init("in/set.csv", "file:in/said.jsonl", read=read, project="new")
    assert (started.next, pasted(started.next)) == ("ownbench run set --project new", 0)
    assert ownbench.compare(project="new").scores[0].score.value == 0.5


CHAT = {"model": "m", "messages": [{"role": "user", "content": "hello"}]}


@pytest.mark.parametrize(
    ("row", "kind", "command"),
    [
        (lambda n: {"text": f"help {n}"}, "log", "sample"),
        (lambda n: {"date": "2026-01-13", "text": f"t{n}", "intent": "a"}, "log", "sample"),
        (lambda n: {"time": "2026-01-13", "text": f"t{n}", "resolved": n % 2}, "log", "sample"),
        (lambda n: CHAT, "log", "sample"),
        (lambda n: {"item": n // 2, "model": "ab"[n % 2], "score": n % 3 > 0}, "scores", "compare"),
        (lambda n: {"id": n, "small": n % 2, "large": 1}, "scores", "compare"),
        (lambda n: {"model_a": "x", "model_b": "y", "winner": "xy"[n % 2]}, "votes", "rank"),
        (lambda n: {"item": n // 2, "rater": "ab"[n % 2], "label": n < 6}, "labels", "agreement"),
        (lambda n: {"item": n, "judge": n % 2, "human": n % 2}, "verdicts", "judge"),
    ],
)
def test_other_files_are_sent_to_their_command(row, kind, command):
    started = ownbench.init(jsonl("data.jsonl", map(row, range(12))))
    assert (started.kind, started.next.split()[1:3]) == (kind, [command, "data.jsonl"])
    assert pasted(started.next) == 0


def test_a_log_with_replies_is_set_against_the_candidates(serve):
    rows = [{"prompt": f"t{n}", "response": "r", "category": "a"} for n in range(12)]
    started = ownbench.init(jsonl("data.jsonl", rows), [f"new={serve('other').spec}"])
    assert started.next == "ownbench run data.jsonl -m logged -m new --by language"
    assert "run data.jsonl -m logged -m new" in cli_json("status")["next"]
    assert pasted(started.next) == 0
    assert "ownbench review data" in cli_json("status")["next"]


def test_the_general_config_is_valid_also_with_its_examples_in_use():
    ownbench.init()
    assert read_config(CONFIG) == Config()
    lines = CONFIG.read_text().splitlines()
    examples = [line.replace("# ", "", 1) for line in lines[1:] if "may" not in line]
    config = read_config(write("other.yaml", "\n".join(examples)))
    assert (len(config.candidates), config.decision.require.p95_latency) == (3, 5)


def test_a_config_is_never_replaced_even_from_a_folder_inside(monkeypatch):
    write(CONFIG, "# mine\n")
    monkeypatch.chdir(write("inner/x", "").parent)
    with pytest.raises(InputError, match="never replaces"):
        ownbench.init()
    assert Path("..", CONFIG).read_text() == "# mine\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": "openai:m@https://me:secret@host/v1"}, "password or a key"),
        ({"models": "https://host/ask?api_key=secret"}, "password or a key"),
        ({"models": "openai:sk-0123456789"}, "would hold a key"),
        ({"models": "opnai:m"}, "Did you mean 'openai'"),
        ({"file": "-"}, "only point to a file"),
        ({"file": "missing.csv"}, "missing.csv"),
        ({"file": "blank.csv"}, "no right answer"),
        ({"file": "odd.csv"}, "--input"),
    ],
)
def test_bad_input_writes_nothing(arguments, message):
    write(".env", "SOME_API_KEY=sk-0123456789\n")
    write("blank.csv", "input,reference\na,b\nc,\n")
    write("odd.csv", "one,two\na,b\n")
    with pytest.raises(InputError, match=message):
        ownbench.init(**arguments)
    assert not CONFIG.exists()


def test_no_sealed_text_is_written_or_printed(capfd):
    rows = requests(20)
    drawn(rows)
    ownbench.seal()
    quoting = [{**item, "reference": rows[n % 20]["text"]} for n, item in enumerate(questions(80))]
    assert pasted(f"ownbench init {jsonl('set.jsonl', quoting)} --json") == 0
    out, err = capfd.readouterr()
    assert "{{ labels }}" in CONFIG.read_text()
    assert json.loads(out)["items"] == 80
    assert not markers(CONFIG.read_text() + out + err)


def test_a_numbered_spreadsheet_is_not_scores():
    rows = [[1001 + 7 * n, f"where is card {n}", "ab"[n % 2], 1 + n % 3] for n in range(6)]
    with pytest.raises(InputError, match=r"--input.*--reference"):
        ownbench.init(table("t.csv", ["Ticket #", "They wrote", "Goes to", "Priority"], rows))
    assert not CONFIG.exists()
    table("t.csv", ["Ticket #", "Customer message", "Goes to", "Priority"], rows)
    assert ownbench.init("t.csv").kind == "log"
    assert ownbench.init("t.csv", columns={"reference": "Goes to"}).kind == "items"
    with pytest.raises(InputError, match="never replaces"):
        ownbench.init("t.csv")
    CONFIG.unlink()
    table("t.csv", ["Ticket #", "Customer message", "Correct queue", "Priority"], rows)
    assert ownbench.status().next == "ownbench init t.csv"
    assert ownbench.run("t.csv", {"a": lambda _: "a"}).scores[0].score.value == 0.5
    columns = {"input": "Customer message", "reference": "Correct queue"}
    assert ownbench.init("t.csv").columns == columns


def test_a_label_has_its_commonest_spelling():
    rows = [[f"request {n}", key] for n, key in enumerate(["LOST ", *["lost", "pin"] * 3])]
    asked_, file = [], table("t.csv", ["input", "reference"], rows)
    ownbench.run(
        file, {"a": lambda text: asked_.append(text) or "pin"}, prompt="{{ labels }}: {{ input }}"
    )
    assert asked_[0].startswith("lost, pin: ")
