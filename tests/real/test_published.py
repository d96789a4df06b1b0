"""Figures that others have published, from ../shared/data."""

import csv
import gzip
import json

import pytest
from pytest import approx
from support.helpers import cli_json

import ownbench

SYSTEMS = {
    "6b_finetuning": 286,
    "6b_verification": 515,
    "175b_finetuning": 458,
    "175b_verification": 742,
}


def test_gsm8k_item_by_item(shared_data):
    folder = shared_data / "benchmarks/gsm8k"
    solutions = folder / "example_model_solutions.jsonl.gz"
    result = ownbench.run(
        folder / "test.jsonl", {s: f"file:{solutions}#{s}.solution" for s in SYSTEMS}
    )
    assert result.run.scorer["name"] == "number"
    scores = result.outcomes.per_item(result.outcomes.score)
    assert scores.sum(axis=1).tolist() == list(SYSTEMS.values())
    with gzip.open(solutions) as lines:
        assert scores.T.tolist() == [
            [row[s]["is_correct"] for s in SYSTEMS] for row in map(json.loads, lines)
        ]
    pair = next(p for p in result.pairs if (p.a, p.b) == ("6b_verification", "175b_finetuning"))
    assert pair.p == approx(0.00315, abs=5e-6)
    assert (result.decision.status, result.decision.choice) == ("winner", "175b_verification")


def test_mmlu_pro(shared_data):
    result = cli_json("compare", shared_data / "results/mmlu_pro/correct.csv")
    assert (result["items"], len(result["scores"]), len(result["pairs"])) == (12_032, 28, 378)
    scores = {row["candidate"]: row["score"]["value"] for row in result["scores"]}
    llama, qwen = "Meta-Llama-3-70B", "Qwen1.5-72B-Chat"
    assert (scores[llama], scores[qwen]) == approx((0.5201, 0.4715), abs=5e-5)
    pair = next(p for p in result["pairs"] if (p["a"], p["b"]) == (llama, qwen))
    assert pair["p"] == approx(5.42e-24, rel=1e-3, abs=0)
    assert (result["decision"]["status"], result["decision"]["choice"]) == (
        "winner",
        "gemini-1.5-pro-002",
    )


@pytest.mark.thorough
def test_a_race_finds_the_best_of_28_with_few_of_the_calls(shared_data):
    with (shared_data / "results/mmlu_pro/correct.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    calls = []

    def replay(column):
        def answer(text):
            calls.append(text)
            return rows[int(text)][column] or "0"

        return answer

    items = [{"id": row[0], "input": str(k), "reference": "1"} for k, row in enumerate(rows)]
    models = {name: replay(column) for column, name in enumerate(header) if column >= 3}
    result = ownbench.run(items, models, until_decided=True)
    print(f"\n{len(calls):,} calls, {len(calls) / result.stopping.full:.2%}")
    assert result.decision.choice == "gemini-1.5-pro-002"
    assert result.decision.status in ("winner", "equivalent")
    assert len(calls) == result.stopping.calls <= 0.013 * 28 * 12_032


def test_llmbar(shared_data):
    folder = shared_data / "judges/llmbar"
    found = ownbench.judge(folder / "verdicts.csv", where={"subset": "Natural"})
    positions = {each.judge: each.position for each in found.judges}
    best, plain = positions["GPT-4 / Vanilla"], positions["ChatGPT / Vanilla"]
    assert (best.right, best.consistent_pairs) == ([95, 96], 95)
    assert (plain.consistent.value, plain.first_position.value) == approx((0.71, 0.605))
    with (folder / "published_statistics.csv").open(newline="") as file:
        published = [row for row in csv.DictReader(file) if row["subset"] == "Natural"]
    assert {f"{row['judge']} / {row['prompt']}": _right(row) for row in published} == {
        name: position.right for name, position in positions.items()
    }


def _right(row):
    return [int(row[f"correct_{swapped}"].split()[0]) for swapped in (False, True)]


def test_pandalm_judges(shared_data):
    found = cli_json("judge", shared_data / "judges/pandalm/verdicts.csv")
    gpt, panda = found["judges"]
    assert (panda["kappa"]["value"], panda["ungraded"]) == (approx(0.4354, abs=5e-5), 0)
    assert (gpt["ungraded"], gpt["labelled"]) == (25, 974)


def test_alpacaeval_win_rates_and_length_control(shared_data):
    folder = shared_data / "battles/alpacaeval2-noncommercial"
    found = ownbench.judge(folder / "preferences.csv.gz")
    raw = {part.value: 100 * part.uncorrected.value for part in found.candidates}
    with (folder / "published_leaderboard.csv").open(newline="") as file:
        published = {row["model"]: float(row["win_rate"]) for row in csv.DictReader(file)}
    assert raw == approx(published, abs=0.002)
    verbose, concise = (f"gpt-3.5-turbo-1106_{style}" for style in ("verbose", "concise"))
    controlled = found.length.controlled
    assert 1 < controlled[verbose].value / controlled[concise].value < raw[verbose] / raw[concise]


def test_arabic_traffic_reads_the_same_from_windows(shared_data, tmp_path):
    with gzip.open(shared_data / "traffic/arbanking77/test.csv.gz", "rt", encoding="utf-8") as file:
        text = "".join(next(file) for _ in range(300)).encode("cp1256", "ignore").decode("cp1256")
    runs = []
    for encoding in ("utf-8", "cp1256"):
        (path := tmp_path / f"{encoding}.csv").write_bytes(text.encode(encoding))
        options = {"columns": {"reference": "intent_ar"}}
        runs.append(ownbench.run(path, lambda _: "وُصول البطاقة.", **options))
    assert runs[0].run.protocol == runs[1].run.protocol
    assert runs[0].scores[0].score == runs[1].scores[0].score
    assert runs[0].scores[0].score.value > 0
