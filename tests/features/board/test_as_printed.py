"""Tables as vendors, papers and teams print them. All are model-written."""

import random

import numpy as np
import pytest
from support.helpers import by_name, cli, values, write

import ownbench
from ownbench import InputError

ROWS = "MMLU,80.5,70.5\nGPQA,50.5,40.5\n"
LONG = "A,mmlu,80.5\nB,mmlu,70.5\na,gpqa,50.5\nb,gpqa,40.5\n"
SAME = {
    "blank corner": f",A,B\n{ROWS}",
    "model in the corner": f"Model,A,B\n{ROWS}",
    "other heading": "Evaluation,A,B\nlaw,80.5,70.5\ncode,50.5,40.5\n",
    "rows of facts": f"Benchmark,A,B\nArchitecture,MoE,Dense\n# Params,671B,72B\nSize,70,8\n{ROWS}",
    "columns of facts": "Benchmark,Shots,A,B,Δ,Human\nMMLU,5,80.5,70.5,10,90\n"
    "GPQA,0,50.5,40.5,10,65\n",
    "marks": "model,x,y,z\n**A**,**80.5**,50.5%¹,TBD\nB,70.5 ± 0.4,40.5% (4-shot)†,?\n",
    "rows that are no models": "model,x,y\nA,80.5,50.5\nB,70.5,40.5\nAverage,75,45\nHuman,95,95\n",
    "long with facts": f"model,benchmark,score\n{LONG}A,tokens per second,55\nB,params,7\n",
    "long with a total": f"model,benchmark,score\n{LONG},Total,242\n",
    "long by metric": f"model,metric,value\n{LONG}",
    "two metrics": "model,task,metric,value\nA,x,acc,.655\nA,x,acc_stderr,.01\nB,x,acc,.555\n",
    "by category": "Category,#Items,A,B\nlaw,90,80.5,70.5\ncode,80,50.5,40.5\n",
    "by setting": "Benchmark,Setting,A,B\nx,0-shot,50.5,40.5\nx,CoT,80.5,70.5\n",
    "long with its own score": f"model,dataset,F1 (%)\n{LONG}",
    "metrics": "model,precision,recall\nA,80.5,50.5\nB,70.5,40.5\n",
    "scores, not flags": "model,contaminated,clean\nA,80.5,50.5\nB,70.5,40.5\n",
    "counts": "model,correct,total\nA,131,200\nB,555,1000\n",
    "group mean": "model,x,y,Knowledge avg\nA,80.5,50.5,65.5\nB,70.5,40.5,55.5\n",
    "ticks": "model,x,y,open,vision\nA,80.5,50.5,1,1\nB,70.5,40.5,0,1\n",
}
NO_BENCHMARKS = (
    "$/1M|tok/s|p95|Runtime|Context len|avg_len|Weight|Δ|x_upper|x_count|x_err|low|السرعة|"
    "زمن الاستجابة (ثانية)|طول السياق|معدل الخطأ|Refusal rate|Attack success rate|"
    "Hallucination (%)|drift (lower is better)"
).split("|")


def board(text, **options):
    return ownbench.board(write("b.csv", text), **{"method": "mean"} | options)


def names(result):
    return [own.name for own in result.benchmarks]


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_means(form):
    assert values(board(SAME[form])) == pytest.approx({"A": 0.655, "B": 0.555})


def test_what_is_no_benchmark_is_left_out_and_named():
    for name in NO_BENCHMARKS:
        result = board(f"model,x,{name}\na,80.5,12.5\nb,70.5,33.5\n")
        assert names(result) == ["x"], name
        assert name in " ".join([*result.notes, *result.warnings])


def test_benchmarks_that_only_look_like_metadata_count():
    wide = ["B", "MS MARCO", "SEED-Bench", "Error detection", "low", "medium", "AIME avg@32"]
    rows = "".join(f"m{k},{','.join(str(k + j * j + 0.5) for j in range(7))}\n" for k in (20, 30))
    assert names(board(f"model,{','.join(wide)}\n{rows}")) == wide
    long = "model,benchmark,score\na,search ranking,50\na,pricing questions desk,70\n"
    assert values(board(long)) == {"a": 0.6}


def test_a_mark_never_changes_a_number():
    rng = random.Random(0)
    scores = [round(rng.uniform(11, 99), rng.choice([0, 1, 2])) for _ in range(60)]
    marks = ["*", "²", "¹²", "†‡", " [3]", " (0-shot CoT)", "±1.25", " +/- 2", "ᵃ"]
    rows = "".join(f"m{k},{score:g}{rng.choice(marks)}\n" for k, score in enumerate(scores))
    result = board(f"model,x\n{rows}")
    assert values(result) == pytest.approx({f"m{k}": s / 100 for k, s in enumerate(scores)})
    assert "another protocol" in result.warnings[0]
    with pytest.raises(InputError, match="is not a score"):
        board("model,x\na,50\nb,60\nc,24 (80%)\n")
    assert "'y' is left out" in board("model,x,y\na,50,24/30\nb,60,3/30\n").warnings[0]


def test_cost_and_latency_are_found_among_the_benchmarks():
    row = board(f"Benchmark,A,B\n{ROWS}Price ($/1M),$3,$0.5\nLatency (ms),1200,300\n").scores[0]
    assert (row.cost.value, row.latency.value, list(row.cells)) == (3, 1.2, ["MMLU", "GPQA"])


def test_a_heading_gives_the_scale_and_the_count():
    text = "model,x (n=200),hard (%),MT-Bench,tone (1-5),y,n_y\na,80,0.9,5.5,4,50,40\n"
    cells = board(text).scores[0].cells.values()
    assert [own.score.value for own in cells] == pytest.approx([0.8, 0.009, 0.5, 0.75, 0.5])
    assert [own.score.n for own in cells][::4] == [200, 40]
    assert values(board("model,x (%)\na,0.8\n")) == {"a": 0.8}


def test_a_stated_scale_and_direction_are_kept():
    text = "model,wer\na,10%\nb,20%\n"
    assert values(board(text, scale={"wer": (50, 0)})) == pytest.approx({"a": 0.8, "b": 0.6})
    assert "Higher counts as better" in board(text, benchmarks=["wer"]).warnings[0]
    assert values(board("model,x,y\na,50%,10\n", scale=(1, 10))) == {"a": 0.75}


def test_figures_in_another_unit_are_not_taken_on_trust():
    assert "too narrow" in board("model,x,x_stderr\na,80,0.01\n").warnings[0]
    assert not board("model,x,x_stderr\na,70,1\n").warnings
    assert board("model,x,latency (min)\na,80,2\n").scores[0].latency.value is None


def test_flagged_entries_are_marked_unless_most_are():
    def text(flag):
        return "model,x,flagged\n" + "".join(f"m{k},{90 - k}.5,{flag(k)}\n" for k in range(20))

    result = board(text(lambda k: int(k == 0)))
    assert [row.candidate for row in result.scores if row.flagged] == ["m0"]
    assert "flagged" in result.shortlist[0].reason
    assert cli("board", "b.csv").stdout.count("m0 (flagged)") == 2
    result = board(text(lambda k: k != 1))
    assert not any(row.flagged for row in result.scores)
    assert "wrong way round, and is not used. If it is, the flagged are m1." in result.warnings[0]


def test_each_method_matches_its_formula_on_a_vendor_table():
    raw = np.random.default_rng(0).integers(2, 9, (5, 3)) / 10
    chance, weights = np.array([0.25, 0.5, 0]), np.array([1, 2, 0.5])
    others = (raw[:, None] > raw).sum(1) + ((raw[:, None] == raw).sum(1) - 1) / 2
    expected = {
        "mean": raw,
        "normalised": np.maximum((raw - chance) / (1 - chance), 0),
        "win-rate": others / 4,
    }
    text = "Benchmark,chance,A,B,C,D,E\n" + "".join(
        f"{name},{floor},{','.join(f'{x:.0%}*' for x in own)}\n"
        for name, floor, own in zip("xyz", chance, raw.T, strict=True)
    )
    for method, cells in expected.items():
        found = by_name(board(text, method=method, weights={"y": 2, "z": 0.5}))
        assert [found[name].score.value for name in "ABCDE"] == pytest.approx(cells @ weights / 3.5)


EIGHT = "".join(f"m{k},{50 - k}.5,{40 - k}.5,{30 + 4 * k}\n" for k in range(8))


@pytest.mark.parametrize(
    ("text", "question", "answer", "best"),
    [
        (f"model,x,y,puzzles\n{EIGHT}", "'puzzles' may be counts", {"scale": (0, 100)}, "m7"),
        (f"model,x,y,heads\n{EIGHT}", "'heads' may be counts", {"ignore": ["heads"]}, "m0"),
        (
            "model,Live Overall Acc,AST Summary,simple AST,hard AST\n"
            "a,90,90,50,40\nb,10,10,60,50\n",
            "'Live Overall Acc' and 'AST Summary' may sum up",
            {"ignore": ["Live Overall Acc", "AST Summary"]},
            "b",
        ),
        ("model,win rate,x\na,20,50\nb,40,45\n", "may sum up", {"benchmarks": ["win rate"]}, "b"),
        (
            "model,x,ranking\na,50.5,20.5\nb,45.5,40.5\n",
            "'ranking' may describe the model",
            {"scale": {"ranking": (0, 100)}},
            "b",
        ),
        ("model,tone,help\na,4.5,4\nb,3,2\n", "percent or a rating", {"scale": (1, 5)}, "a"),
        ("model,x\na,80.5\nb,0.85\nc,60\n", "perhaps for 85%", {"scale": (0, 100)}, "a"),
        (
            "model,Avg. WER,Hz,calls WER,talks WER\na,15,500,20,10\nb,5,300,6,4\n",
            "pass --scale 100:0",
            {"scale": (100, 0)},
            "b",
        ),
        (
            "model,benchmark,language,score\na,x,en,90\na,x,ar,50\nb,x,en,61\nb,x,ar,60\n",
            "subset='language'",
            {"columns": {"subset": "language"}},
            "a",
        ),
        (
            "Model,gpt-4o,claude\nlaw,80,70\ncode,50,40\n",
            "benchmark='Model'",
            {"columns": {"benchmark": "Model"}},
            "gpt-4o",
        ),
        (
            "Maker,Checkpoint,x\nAcme,big,80\nAcme,small,50\n",
            "--column candidate=NAME",
            {"columns": {"candidate": "Checkpoint"}},
            "big",
        ),
    ],
)
def test_one_answer_settles_a_doubtful_table(text, question, answer, best):
    with pytest.raises(InputError) as asked:
        board(text)
    assert question in str(asked.value)
    assert board(text, **answer).scores[0].candidate == best


@pytest.mark.parametrize(
    "text",
    [
        "model,score,rating_q025,rating_q975,avg_tokens\nA,65.5,50,70,662\nB,55.5,54,80,567\n",
        ",win_rate,standard_error,n_wins,n_total\nA,65.5,1.5,527,805\nB,55.5,1.5,447,805\n",
        "model,overall,arena\nA,65.5,1200\nB,55.5,1300\n",
        "model,task,metric,value\nA,x,acc,.655\nB,x,acc,.555\nA,y,wer,.1\nB,y,wer,.9\n",
        "model,x,Ranking\nA,65.5,1\nB,55.5,2\nMedian,60.5,3\nRandom baseline,25,4\n",
    ],
)
def test_the_one_score_is_found_among_other_figures(text):
    assert values(board(text)) == pytest.approx({"A": 0.655, "B": 0.555})


def test_a_lone_standard_error_belongs_to_the_lone_score():
    score = board("model,win_rate,standard_error\na,50,1\nb,40,1\n").scores[0].score
    assert (score.low, score.high) == pytest.approx((0.4804, 0.5196), abs=1e-4)


def test_headings_that_name_models_turn_the_table():
    result = board("Use case,gpt-4o,claude\nlaw,80,70\ncode,50,40\n")
    assert values(result) == pytest.approx({"gpt-4o": 0.65, "claude": 0.55})


@pytest.mark.parametrize("sign", ["", "%"])
def test_the_files_average_is_checked_on_the_scale_that_was_given(sign):
    text = "model,average,x,y\na,15_,20_,10_\nb,25_,36_,14_\n".replace("_", sign)
    assert board(text, scale=(100, 0)).reproduced[0].matched == 2


def beside_known(heading, cells, decimals=".5"):
    rows = (f"m{k},{60 - k}{decimals},{50 - k}{decimals},{own}\n" for k, own in enumerate(cells))
    return f"model,MMLU,GSM8K,{heading}\n{''.join(rows)}"


@pytest.mark.parametrize(
    "heading", ["parameters", "year", "yr", "Release", "Training data (T)", "Embedding (M)", "dim"]
)
def test_a_fact_about_the_model_is_no_benchmark(heading):
    result = board(beside_known(heading, [7.5, 24, 70]))
    assert [own.name for own in result.benchmarks] == ["MMLU", "GSM8K"]


def test_whole_numbers_under_an_unknown_name_never_count_silently_beside_known_benchmarks():
    with pytest.raises(InputError, match="'Heads' may be counts"):
        board(beside_known("Heads", [16, 32, 64]))
    whole = beside_known("Heads", [16, 32, 64], "")
    assert "pass --ignore 'Heads'" in " ".join(board(whole).warnings)
    assert "--ignore" not in " ".join(board(whole, scale={"Heads": (0, 100)}).warnings)
