"""The second guide, on public traffic. Its published labels stand in for the raters."""

import csv
import gzip
import random
import zlib
from pathlib import Path

import openpyxl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from support.guides import blocks, commands
from support.helpers import cli, cli_json, write
from support.judges import saying
from support.server import asked

from ownbench.core.likeness import canonical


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


def assistant(train, rows):
    """A classifier behind a chat API, which answers in a sentence."""
    words = TfidfVectorizer()
    model = ComplementNB().fit(words.fit_transform(r[0] for r in train), [r[1] for r in train])
    texts = [row[0] for row in rows]
    guesses = dict(zip(map(canonical, texts), model.predict(words.transform(texts)), strict=True))
    return lambda body: f"يسأل العميل عن «{guesses[canonical(asked(body).split(': ', 1)[1])]}»."


def right(answer, reference):
    return f"«{reference}»" in answer


@saying
def lenient(shown):
    """It passes one wrong answer in four."""
    slips = zlib.crc32(repr(shown).encode()) % 4 == 0
    return "pass" if slips or right(shown["answer"], shown["reference-answer"]) else "fail"


def fill_in(path, value):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    for number, row in enumerate(rows):
        cells = {title.value: cell for title, cell in zip(header, row, strict=True)}
        cells["label"].value = value(number, {title: cell.value for title, cell in cells.items()})
    book.save(path)


def do_the_sheet(path, gold):
    labels = sorted(set(gold.values()))

    def label(number, row):
        slips = path == "second.xlsx" and number % 10 == 0
        return labels[labels.index(gold[canonical(row["input"])]) - slips]

    def grade(_, row):
        assert row["Rubric"] == Path("rubric.txt").read_text()
        return "pass" if right(row["Answer"], row["Reference answer"]) else "fail"

    fill_in(path, grade if path.startswith("grades") else label)


@pytest.mark.parametrize(
    ("test", "train", "label", "replaced"),
    [
        ("arbanking77/test.csv.gz", "arbanking77/train_msa_palestinian.csv.gz", "intent_ar", {}),
        pytest.param(
            "banking77/test.csv",
            "banking77/train.csv",
            "category",
            {"--by variety": "--by intent", "variety=Tunisian": "card_arrival"},
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_from_traffic_to_a_decision_and_the_next_quarter(
    shared_data, serve, test, train, label, replaced
):
    rows = read(shared_data / "traffic" / test, label)
    gold = {canonical(text): intent for text, intent, _ in rows}
    save("log.csv", [["text", "intent", "variety"], *rows[::2]])
    save("next-quarter.csv", [["text", "intent", "variety"], *rows[1::2]])
    write("intents.txt", "\n".join(sorted(set(gold.values()))))
    write("rubric.txt", "اختر أقرب نية إلى طلب العميل.")
    examples = read(shared_data / "traffic" / train, label)
    hosted = serve(assistant(rows, rows))
    small, large = (serve(assistant(examples[:n], rows)) for n in (200, 6000))
    judge = serve(lambda body: lenient(asked(body)))
    addresses = {f"http://gpu-{k}:8000/v1": s.url for k, s in enumerate((small, large, judge), 1)}
    replaced = replaced | addresses | {"openai:gpt-5-mini": hosted.spec}
    write("ownbench.yaml", *blocks("own-benchmark.md", "yaml", replaced))

    verdicts = []
    for block in blocks("own-benchmark.md", "sh", replaced):
        for words in commands(block):
            if "import" in words or "--import" in words:
                do_the_sheet(words[-1], gold)
            cli(*words)
            if words[0] in ("run", "report"):
                verdicts.append(cli_json("compare"))

    on_open, by_the_judge, corrected = verdicts
    assert on_open["scores"][0]["candidate"] == "hosted"
    assert list(on_open["decision"]["ineligible"]) == ["hosted"]
    assert "uncalibrated" in by_the_judge["decision"]["reason"]
    assert (corrected["decision"]["status"], corrected["decision"]["choice"]) == ("winner", "large")
    benchmark = corrected["benchmark"]
    assert (benchmark["half"], corrected["items"]) == ("sealed", pytest.approx(250, abs=2))
    assert benchmark["kappa"]["value"] == pytest.approx(0.9, abs=0.01)
    # The judge flatters most the candidate that is most often wrong.
    flattered, fair = (verdict["scores"][-1]["score"] for verdict in (by_the_judge, corrected))
    assert fair["high"] < flattered["value"]
    assert hosted.calls == on_open["items"] == 500 - corrected["items"]
    (standing,) = cli_json("status")["benchmarks"]
    assert (standing["version"], standing["items"]) == (2, 500)
    assert standing["next"] == "ownbench serve bank"
