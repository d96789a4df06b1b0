"""The guide's own commands, on public traffic. Its published labels stand in for the raters."""

import csv
import gzip
import random
import re
import shlex
from pathlib import Path

import openpyxl
import pytest
from support.helpers import ROOT, cli, cli_json, write

from ownbench.core.likeness import canonical

MODELS = """
import csv
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

def trained(size):
    rows = list(csv.reader(open("train.csv", encoding="utf-8")))[:size]
    return make_pipeline(TfidfVectorizer(), LinearSVC()).fit(*zip(*rows))

MODELS = {}
def route(text, size):
    return (MODELS.get(size) or MODELS.setdefault(size, trained(size))).predict([text])[0]
"""


def read(path, label):
    with (
        gzip.open(path, "rt", encoding="utf-8")
        if path.suffix == ".gz"
        else path.open(encoding="utf-8") as file
    ):
        rows = [[row["text"], row[label], row.get("variety")] for row in csv.DictReader(file)]
    return random.Random(0).sample(rows, len(rows))


def save(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def fill_in(path, gold, slips):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    text, label = ([cell.value for cell in header].index(name) for name in ("input", "label"))
    labels = sorted(set(gold.values()))
    for number, row in enumerate(rows):
        right = gold[canonical(row[text].value)]
        row[label].value = labels[labels.index(right) - (slips and number % 10 == 0)]
    book.save(path)


@pytest.mark.parametrize(
    ("test", "train", "label", "replaced"),
    [
        ("arbanking77/test.csv.gz", "arbanking77/train_msa_palestinian.csv.gz", "intent_ar", {}),
        (
            "banking77/test.csv",
            "banking77/train.csv",
            "category",
            {"--by variety": "--by intent", "variety=Tunisian": "card_arrival"},
        ),
    ],
)
def test_the_guide(shared_data, test, train, label, replaced):
    rows = read(shared_data / "traffic" / test, label)
    gold = {canonical(text): intent for text, intent, _ in rows}
    save("log.csv", [["text", "intent", "variety"], *rows[::2]])
    save("next-quarter.csv", [["text", "intent", "variety"], *rows[1::2]])
    save("train.csv", [row[:2] for row in read(shared_data / "traffic" / train, label)[:4000]])
    write("intents.txt", "\n".join(sorted(set(gold.values()))))
    write("rubric.txt", "اختر أقرب نية إلى طلب العميل.")
    write("models.py", MODELS)
    candidates = {
        f"n{n}": {"model": "python:models.py:route", "params": {"size": n}, "controlled": "true"}
        for n in (300, 4000)
    }
    write("ownbench.yaml", str({"candidates": candidates}))

    guide = (ROOT / "docs/own-benchmark.md").read_text()
    for old, new in replaced.items():
        guide = guide.replace(old, new)
    for line in "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)).splitlines():
        _, *words = shlex.split(line)
        if words[:2] == ["labels", "import"]:
            fill_in(words[-1], gold, slips=words[-1] == "second.xlsx")
        cli(*words)

    result = cli_json("compare", "bank")
    assert (result["decision"]["status"], result["decision"]["choice"]) == ("winner", "n4000")
    assert (result["benchmark"]["half"], result["items"]) == ("sealed", pytest.approx(250, abs=2))
    assert result["benchmark"]["kappa"]["value"] == pytest.approx(0.9, abs=0.01)
    (standing,) = cli_json("status")["benchmarks"]
    assert (standing["version"], standing["items"], standing["next"]) == (
        2,
        500,
        "ownbench serve bank",
    )
