"""Leaderboards as people save them."""

import random

import polars as pl
import pytest
from support.helpers import by_name, values, write

import ownbench
from ownbench import InputError

WIDE = "model,law,code\nsmall,0.5,0.25\nكبير,0.755,0.5\n"
SAME = {
    "percent": "Model,law,code\nsmall,50,25\nكبير,75.5,50\n",
    "signs": "model,law,code\nsmall,50%,25%\nكبير,75.5%,50%\n",
    "european": "Scores\n\nmodel;law;code\nsmall;0,5;0,25\nكبير;0,755;0,5\n",
    "arabic": "النموذج,law,code\nsmall,٥٠,٢٥\nكبير,٧٥٫٥,٥٠\n",
    "unnamed": "who,law,code\nsmall,0.5,0.25\nكبير,0.755,0.5\n",
    "long": "task,model,acc\nlaw,small,50%\nLaw,كبير,75.5%\ncode,small,0.25\ncode,كبير,0.5\n",
    "transposed": "benchmark,small,كبير\nlaw,50,75.5\ncode,25,50\nAverage,37.5,62.75\n",
    "metadata": ",Rank,model,#Params (B),Hub ❤️,CO₂ cost (kg),law,code,Average ⬆️,Context,MoE\n"
    "0,2,small,0.5,3,0.2,50,25,37.5,8,true\n1,1,كبير,70,40,0.9,75.5,50,62.75,32,false\n",
}


def board(text, **options):
    return ownbench.board(write("b.csv", text), **options)


def said(result):
    return " ".join([*result.notes, *result.warnings])


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_board(form):
    result = board(SAME[form])
    assert values(result) == {"كبير": 0.6275, "small": 0.375}
    assert [own.name for own in result.benchmarks] == ["law", "code"]
    assert result.scores[0].cost.value is None


def test_a_data_frame_is_read_like_its_file():
    assert values(ownbench.board(pl.read_csv(WIDE.encode()))) == values(board(WIDE))


def test_long_and_wide_agree_in_any_order_of_rows():
    rng = random.Random(0)
    for _ in range(10):
        cells = {(m, b): rng.choice([rng.random(), 0.5, None]) for m in "abcde" for b in "xyz"}
        cells |= {("a", b): 0.25 for b in "xyz"} | {(m, "x"): rng.random() for m in "abcde"}
        long = [{"model": m, "benchmark": b, "score": s} for (m, b), s in cells.items()]
        wide = [{"model": m} | {b: cells[m, b] for b in "xyz"} for m in "abcde"]
        rng.shuffle(long)
        assert list(values(ownbench.board(long)).items()) == list(
            values(ownbench.board(wide)).items()
        )


def test_the_columns_used_and_left_out_are_named():
    result = board(SAME["metadata"])
    assert "columns law and code" in said(result)
    assert "#Params (B), Hub ❤️, CO₂ cost (kg) and Context" in said(result)
    assert result.reproduced[0].matched == 2
    asked = board(SAME["metadata"], benchmarks=["law", "context"])
    assert values(asked)["small"] == pytest.approx(0.29)


def test_numbers_that_do_not_look_like_scores_are_left_out_aloud():
    result = board(
        "model,law,code,heads,arena,wer\na,0.5,0.2,32,1200.5,0.1\nb,0.7,0.4,64,1300,0.3\n"
    )
    assert [own.name for own in result.benchmarks] == ["law", "code"]
    assert [text.split()[0] for text in result.warnings[:3]] == ["heads", "arena", "wer"]


def test_a_mean_under_another_name_is_not_counted_twice():
    rows = [(10, 20), (30, 70), (45, 25), (80, 61)]
    text = "".join(f"m{a},{(a + b) / 2},{a},{b}\n" for a, b in rows)
    assert [own.name for own in board(f"model,quality,x,y\n{text}").benchmarks] == ["x", "y"]


def test_scales_are_stated_or_doubted():
    text = "model,law,chat,wer,hard\na,50,9.1,10,0.5\nb,70,4.5,30,0.2\n"
    assert "above 10. It is read as percent; --scale 'chat=" in said(board(text))
    assert "above 1. It is read as shares; --scale 'hard=" in said(board(text))
    cells = by_name(board(text, scale={"chat": (1, 10), "wer": (100, 0), "hard": (0, 100)}))[
        "a"
    ].cells
    assert [own.score.value for own in cells.values()] == pytest.approx([0.5, 0.9, 0.9, 0.005])


def test_a_repeated_model_stands_once_for_each_entry():
    result = board("model,precision,law\na,fp16,60\na,int4,50\na,int4,40\nb,fp16,55\n")
    assert list(values(result)) == ["a (fp16)", "b", "a (int4, row 3)", "a (int4, row 4)"]
    assert [pick.candidate for pick in result.shortlist] == ["a (fp16)", "b"]
    long = board("model,benchmark,score,effort\na,x,60,high\na,x,40,low\nb,x,50,low\n")
    assert values(long) == {"a (high)": 0.6, "b": 0.5, "a (low)": 0.4}


def test_of_differing_reports_the_best_does_not_count():
    result = board("model,benchmark,score,source\na,x,90,vendor\na,x,40,us\nb,x,50,us\n")
    assert values(result) == {"b": 0.5, "a": 0.4}
    assert by_name(result)["a"].cells["x"].reported == [0.4, 0.9]
    assert "lower median" in said(result)
    assert "protocols may differ" in said(result)


def test_facts_come_from_flags_then_the_file_then_the_catalog():
    text = (
        "model,benchmark,score,n,chance\na,MMLU (5-shot),0.7,100,0.4\na,ARC,0.7,,\na,ours,0.7,,\n"
    )

    def facts(**options):
        return [(own.chance, own.items) for own in board(text, **options).benchmarks]

    assert facts() == [(0.4, 100), (0.25, 1172), (None, None)]
    flags = {"chance": {"arc": 0.2}, "items": {"mmlu 5-shot": 50}}
    assert facts(**flags) == [(0.4, 50), (0.2, 1172), (None, None)]
    assert "ARC (as arc-challenge)" in said(board(text))
    assert "No chance floor is known for ours" in said(board(text))


def test_a_standard_error_gives_the_interval():
    score = board("model,x,x_stderr\na,50,1\nb,40,1\n").scores[0].score
    assert (score.low, score.high) == pytest.approx((0.4804, 0.5196), abs=1e-4)


def test_a_normalised_column_is_used_and_gives_the_floor():
    text = "model,MMLU Raw,MMLU\na,0.6,50\nb,0.36,20\nc,0.1,0\n"
    result = board(text)
    assert (result.benchmarks[0].chance, result.reproduced[0].matched) == (0.2, 3)
    assert values(board(text, method="mean")) == {"a": 0.6, "b": 0.36, "c": 0.1}
    assert values(board(text, chance={"mmlu": 0.5}))["a"] == pytest.approx(0.2)
    altered = board(text.replace("50", "58"))
    assert (values(altered)["a"], altered.reproduced[0].method) == (0.58, None)


def test_an_average_that_does_not_follow_is_reported():
    (check,) = board("model,x,y,average\na,50,70,60\nb,20,40,39\n").reproduced
    assert (check.method, check.matched, check.largest_gap) == (None, 1, pytest.approx(0.09))


@pytest.mark.parametrize("day", ["2024-03", "March 2024", '"Mar 1, 2024"', "1-Mar-2024", "45352"])
def test_dates_as_tables_have_them(day):
    assert board(f"model,x,date\na,50,{day}\n").benchmarks[0].frontier[0].date == "2024-03-01"


def test_dates_that_could_be_read_two_ways_give_no_frontier():
    text = "model,x,date\na,50,01/02/2024\nb,60,03/01/2024\n"
    assert not board(text).benchmarks[0].frontier
    settled = board(text + "c,55,25/03/2024\n").benchmarks[0].frontier
    assert [own.date for own in settled] == ["2024-01-03"]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("model,x\na,50\nb,60\nc,70\nd,850\n", {}, "row 5, column 'x': the score 850"),
        ("model,x,y\na,.5,.1\nb,.6,.2\nc,.7,.3\nd,.2,7.5\n", {}, "7.5 on y is outside 0 to 1"),
        ("model,x\na,50\nb,60\nc,good\n", {}, "'good' is not a score"),
        ("model,x\na,50\n,60\n", {}, "row 3, column 'model': it is blank"),
        ("model,notes\na,fine\n", {}, "no column holds scores"),
        ("item,model,score\n1,a,1\n2,a,0\n", {}, "ownbench compare"),
        ("model,benchmark,score,n\na,x,0.5,0\n", {}, "no number of items"),
        ("model,benchmark,score,chance\na,x,.5,.2\nb,x,.5,.3\n", {}, "chance scores 0.2 and 0.3"),
        (WIDE, {"weights": {"lwa": 1}}, "Did you mean 'law'"),
        (WIDE, {"weights": {"law": 0, "code": 0}}, "every weight is 0"),
        (WIDE, {"weights": {"law": float("nan")}}, "a weight is 0 or more"),
        (WIDE, {"chance": {"law": 25}}, "share below 1"),
        (WIDE, {"items": {"law": 2.5}}, "whole number"),
        (WIDE, {"method": "best"}, "no method"),
        (WIDE, {"scale": (1, 1)}, "two different ends"),
    ],
)
def test_bad_input_names_its_cause(text, options, words):
    with pytest.raises(InputError, match=words):
        board(text, **options)


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("model,mmlu,gsm8k,sparsity\na,70.5,80.5,0.1\nb,60.5,70.5,0.9\n", (0, 1)),
        ("model,law,code,sparsity\na,70.5,80.5,0.1\nb,60.5,70.5,0.9\n", (0, 1)),
        ("model,mmlu,gsm8k,sparsity\na,0.705,0.805,10.5\nb,0.605,0.705,90.5\n", (0, 100)),
    ],
)
def test_an_unknown_column_on_another_scale_counts_only_if_named(text, scale):
    result = board(text)
    assert result.scores[0].candidate == "a"
    assert "sparsity" not in [own.name for own in result.benchmarks]
    assert "sparsity is left out" in said(result)
    assert board(text, scale={"sparsity": scale}).scores[0].candidate == "b"
