"""Macro-F1, BLEU and chrF as the metric that decides."""

import csv
import random
import re

import pytest
import sacrebleu
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support
from support.helpers import cli_json, values
from support.pages import Page

import ownbench
from ownbench import InputError
from ownbench.comparing.cells import brief
from ownbench.core.estimate import Estimate


@pytest.fixture
def rare(shared_data):
    path = shared_data.parent / "faults/inputs/rare-classes.csv"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return path, {name: f"file:{path}#{name}" for name in ("majority", "balanced")}, rows


def test_macro_f1_picks_the_candidate_that_knows_the_rare_classes(rare):
    path, models, rows = rare
    flags = [f"--model={name}={spec}" for name, spec in models.items()]
    found = cli_json("run", path, *flags, "--metric", "macro_f1")
    scores = {row["candidate"]: row["score"]["value"] for row in found["scores"]}
    assert scores == pytest.approx({"majority": 0.3167, "balanced": 0.9107}, abs=5e-5)
    assert (found["decision"]["status"], found["decision"]["choice"]) == ("winner", "balanced")
    assert cli_json("compare", "--metric", "accuracy")["decision"]["leader"] == "majority"

    (breakdown,), truth = found["breakdowns"], [row["intent"] for row in rows]
    labels = [group["name"] for group in breakdown["groups"]]
    for name in models:
        said = [row[name] for row in rows]
        expected = precision_recall_fscore_support(truth, said, labels=labels, zero_division=0)
        for ratio, column in zip(("precision", "recall", "f1"), expected, strict=False):
            own = [group[ratio][name]["value"] or 0 for group in breakdown["groups"]]
            assert own == pytest.approx(list(column))
        cells = {(c["expected"], c["given"]): c["n"] for c in breakdown["confusion"][name]}
        matrix = [[cells.get((a, b), 0) for b in labels] for a in labels]
        assert matrix == confusion_matrix(truth, said, labels=labels).tolist()


def test_each_cell_of_the_reports_matrix_leads_to_its_items(rare):
    path, models, rows = rare
    html = ownbench.report(ownbench.run(path, models, metric="macro_f1"), "r.html").read_text()
    page, wrong = Page(html), next(row for row in rows if row["balanced"] != row["intent"])
    said = f"{wrong['intent']} taken for {wrong['balanced']}"
    anchor = re.search(
        f'{wrong["intent"]}[^\n]* taken for [^\n]*{wrong["balanced"]}.*\n.* id="(.*?)"', html
    )[1]
    assert said in page.text["main"]
    assert wrong["text"] in page.text[anchor]
    assert f'href="#{anchor}"' in html


def labelled(n=120, seed=0):
    rng = random.Random(seed)
    labels = rng.choices(["billing", "shipping", "fraud"], [6, 3, 1], k=n)
    items = [
        {"id": k, "input": f"q{k}", "reference": label, "weight": 1 + k % 3, "cluster": k // 4}
        for k, label in enumerate(labels)
    ]
    said = {
        name: [own if rng.random() < skill else rng.choice(labels) for own in labels]
        for name, skill in (("good", 0.9), ("poor", 0.4))
    }
    models = {name: lambda text, *, own=own: own[int(text[1:])] for name, own in said.items()}
    return items, models, said


def test_weights_count_and_the_outcomes_file_gives_the_same_verdict():
    items, models, said = labelled()
    result = ownbench.run(items, models, metric="macro_f1")
    truth, weights = ([item[key] for item in items] for key in ("reference", "weight"))
    assert values(result) == pytest.approx(
        {n: f1_score(truth, own, average="macro", sample_weight=weights) for n, own in said.items()}
    )
    for name in ("o.csv", "o.jsonl"):
        again = ownbench.compare(ownbench.write_outcomes(result, name))
        assert (again.metric, again.decision.status) == ("macro_f1", result.decision.status)
        for own, other in zip(again.scores, result.scores, strict=True):
            assert (own.score.low, own.score.high) == pytest.approx(
                (other.score.low, other.score.high)
            )
        assert again.pairs[0].p == pytest.approx(result.pairs[0].p)


def test_one_class_can_decide_or_have_a_limit():
    items, models, said = labelled(400)
    items = [{**item, "weight": 1} for item in items]
    result = ownbench.run(
        items, models, metric="recall:fraud", decision={"require": {"precision:billing": ">=0.85"}}
    )
    frauds = [k for k, item in enumerate(items) if item["reference"] == "fraud"]
    caught = sum(said["good"][k] == "fraud" for k in frauds) / len(frauds)
    assert values(result)["good"] == pytest.approx(caught)
    assert list(result.decision.ineligible) == ["poor"]
    with pytest.raises(InputError, match=r"no class or field 'fruad'.*fraud"):
        ownbench.compare(metric="f1:fruad")


def test_failed_calls_on_a_rare_class_leave_the_choice_open():
    items, models, _ = labelled()

    def shy(text):
        if items[int(text[1:])]["reference"] != "billing":
            raise ConnectionError
        return "billing"

    result = ownbench.run(items, {"good": models["good"], "shy": shy}, metric="macro_f1")
    assert result.decision.status == "none"
    row = next(row for row in result.scores if row.candidate == "shy")
    assert row.worst_case < 0.34 < row.best_case == 1


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_translations_score_as_sacrebleu_scores_the_set(metric):
    rng = random.Random(3)
    words = "وصل الطلب إلى البيت صباح اليوم the parcel came home early today , .".split()
    references = [" ".join(rng.choices(words, k=rng.randint(2, 25))) for _ in range(80)]

    def garbled(share):
        return [
            " ".join(w if rng.random() > share else "x" for w in text.split()[: rng.randint(3, 25)])
            for text in references
        ]

    said = {"close": garbled(0.1), "loose": ["", *garbled(0.5)[1:]]}
    items = [{"input": f"q{k}", "reference": text} for k, text in enumerate(references)]
    models = {name: lambda text, *, own=own: own[int(text[1:])] for name, own in said.items()}
    result = ownbench.run(items, models, scorer=metric)
    corpus = getattr(sacrebleu, f"corpus_{metric}")
    expected = {name: corpus(own, [references]).score / 100 for name, own in said.items()}
    assert values(result) == pytest.approx(expected)
    assert (result.decision.status, result.decision.choice) == ("winner", "close")
    assert values(ownbench.compare(ownbench.write_outcomes(result, "o.csv"))) == pytest.approx(
        expected
    )
    with pytest.raises(InputError, match="until-decided"):
        ownbench.run(items, models, scorer=metric, until_decided=True)


def test_an_interval_below_zero_has_no_dash_beside_its_minus():
    assert brief(Estimate(0.25, -1.13, 0.82, 4, "delta"), (0, 1)) == "25.0% (-113 to 82)"
