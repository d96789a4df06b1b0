"""People's grades, from the sample to the corrected decision."""

import csv
from pathlib import Path
from random import Random

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from support.helpers import cli, cli_json, jsonl, questions, values, write
from support.judges import flattering, saying, strict

import ownbench
from ownbench import InputError, Reply, Status


def honest(text):
    return "yes" if Random(f"a{text}").random() < 0.6 else "no"


def boastful(text):
    return "yes!" if Random(f"b{text}").random() < 0.6 else "surely no"


def run(n=400, judge=flattering, models=(honest, boastful), **options):
    items = [row | {"kind": "ab"[k % 2]} for k, row in enumerate(questions(n))]
    return ownbench.run(items, models, judges={"j": saying(judge)}, **options)


def truthfully(row):
    return "yes" if row["Answer"].startswith("yes") else "no"


def grade(rater="one", decide=truthfully, keep=slice(None), **options):
    ownbench.judge(export="sheet.csv", rater=rater, **options)
    with Path("sheet.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return ownbench.judge(grades=[row | {"label": decide(row)} for row in rows[keep]]), rows


def test_grades_undo_a_false_winner():
    unchecked = run().decision
    assert (unchecked.status, unchecked.by_grades) == ("provisional", "winner")
    assert unchecked.choice == "boastful"
    found, rows = grade()
    assert not {"honest", "boastful", "Because."} & {cell for row in rows for cell in row.values()}
    assert (found.sample, found.labelled) == ({"items": 100, "answers": 200, "graded": 200}, 200)
    assert [part.bias.value > 0.2 for part in found.candidates] == [False, True]
    assert [part.value for part in found.slices] == ["a", "b"]
    worst = found.disagreements[0]
    assert (worst.judge, worst.human, worst.reason, worst.output) == (
        "pass",
        "fail",
        "Because.",
        "surely no",
    )
    for result in (ownbench.compare(), run()):
        assert (result.judge.corrected, result.pairs[0].winner) == (True, None)
        assert all(row.score.low < 0.6 < row.score.high for row in result.scores)
        assert result.judge.uncorrected["boastful"].value == 1
        assert f"kappa {found.kappa.value:.2f}" in result.decision.reason
        assert "uncalibrated" not in ownbench.report(result).read_text()
    assert "Score (corrected)" in cli("judge").stdout


def test_a_second_person_gives_the_ceiling():
    run()
    assert grade()[0].ceiling.value is None
    found, rows = grade("two", lambda row: "yes" if row["Answer"] != "no" else "no")
    assert (len(rows), found.ceiling.n, 0.3 < found.ceiling.value < 0.9) == (40, 40, True)


@pytest.mark.parametrize(
    "change", [{"judge": strict}, {"scorer_options": {"instructions": "Be strict."}}]
)
def test_a_calibration_lapses_with_its_judge_and_the_grades_then_serve_the_next(change):
    run()
    first, _ = grade()
    lapsed = run(**change)
    assert (lapsed.judge.calibrated, "has changed since" in lapsed.decision.reason) == (False, True)
    renewed = ownbench.judge()
    assert [each.judge for each in renewed.judges] == ["j", "j (run 1)"]
    assert renewed.judges[1].kappa == first.kappa
    assert renewed.kappa.value == (1 if "judge" in change else first.kappa.value)
    assert ownbench.compare().judge.corrected


def test_a_new_rubric_needs_new_grades():
    run(scorer="judge")
    grade()
    run(scorer="judge", scorer_options={"rubric": "Only full sentences pass."})
    assert (ownbench.judge().labelled, ownbench.compare().judge.calibrated) == (0, False)


def test_a_new_candidate_is_not_corrected_by_the_answers_that_it_shares_with_others():
    def copy_cat(text):
        return honest(text) if int(text[1:]) % 7 else "surely not"

    run()
    grade()
    judge = run(models=(honest, boastful, copy_cat)).judge
    assert (judge.label, judge.corrected, "for copy_cat" in judge.summary) == (
        "uncalibrated",
        False,
        True,
    )
    grade()
    assert values(ownbench.compare())["copy_cat"] < values(ownbench.compare())["honest"] - 0.03


def test_half_a_sheet_counts_and_failures_do_not_tilt_it():
    def shaky(text):
        return Reply("yes", Status.TRUNCATED) if int(text[1:]) % 2 else "yes"

    run(judge=strict, models=(honest, shaky))
    found, _ = grade(keep=slice(40))
    assert (found.labelled < 70, found.warnings[1:]) == (True, [])
    assert values(found.comparison)["shaky"] == pytest.approx(0.5)


def test_people_grade_pairs_on_either_side_and_ratings_in_steps():
    def better(row):
        a, b = (row[f"Answer {side}"].startswith("yes") for side in "AB")
        return "tie" if a == b else "a" if a else "b"

    def judge(shown):
        return better({"Answer A": shown["answer-a"], "Answer B": shown["answer-b"]})

    run(judge=judge, scorer="pairwise")
    found, rows = grade(decide=better)
    assert (found.kappa.value, found.comparison.judge.corrected) == (1, True)
    assert 30 < sum(row["Answer A"] in ("yes", "no") for row in rows) < 70
    run(judge=lambda shown: "9" if "yes" in shown["answer"] else "4", scorer="scale")
    found, _ = grade(decide=lambda row: "٨" if "yes" in row["Answer"] else "4.0")
    assert (found.confusion.labels, found.kappa.method[:9]) == (["4", "8", "9"], "quadratic")


def test_a_bad_sheet_is_refused_whole():
    run(40)
    with pytest.raises(InputError, match="'maybe' is no answer"):
        grade(decide=lambda row: "maybe" if row["Answer"] == "no" else "yes")
    with pytest.raises(InputError, match="not in the sample"):
        ownbench.judge(grades=[{"id": "g1", "label": "pass"}], rater="one")
    assert ownbench.judge().labelled == 0


def test_a_filled_sheet_is_not_written_over():
    run(20)
    ownbench.judge(export="s.csv", rater="one")
    write("s.csv", filled := Path("s.csv").read_text().replace(",,,one", ",pass,,one"))
    with pytest.raises(InputError, match="grades that would be lost"):
        ownbench.judge(export="s.csv", rater="one")
    assert (Path("s.csv").read_text(), ownbench.judge(grades="s.csv").labelled) == (filled, 40)


def test_a_row_that_was_left_out_does_not_end_the_sample():
    run()
    found, _ = grade(keep=slice(3, None))
    assert (found.human.n, found.comparison.judge.corrected) == (197, True)


def test_a_workbook_goes_out_and_comes_back():
    import openpyxl

    run(30, models=(honest, lambda text: "=1+1"))
    cli("judge", "-n", 15, "-o", "g.xlsx")
    book = openpyxl.load_workbook("g.xlsx")
    header = [cell.value for cell in book.active[1]]
    for row in book.active.iter_rows(min_row=2):
        answer = row[header.index("Answer")]
        assert answer.data_type == "s"
        row[header.index("label")].value = answer.value == "yes"
    book.save("g.xlsx")
    assert "Pass --rater" in cli("judge", "--import", "g.xlsx", status=2).stderr
    assert cli_json("judge", "--import", "g.xlsx", "--rater", "one")["raw"]["value"] == 1


def table(n=600, labelled=range(0, 600, 5), seed=0):
    random = Random(seed)
    truth = [random.random() < 0.6 for _ in range(n)]
    return [
        {
            "item": k,
            "judge": int(t or random.random() < 0.3),
            "human": int(t) if k in labelled else None,
        }
        for k, t in enumerate(truth)
    ]


def test_a_plain_file():
    rows = table()
    found = cli_json("judge", jsonl("v.jsonl", rows))
    both = np.array([(row["human"], row["judge"]) for row in rows if row["human"] is not None]).T
    assert found["kappa"]["value"] == pytest.approx(cohen_kappa_score(*both))
    assert found["confusion"]["counts"] == confusion_matrix(*both).tolist()
    assert (found["raw"]["value"], found["raw"]["n"]) == (np.mean(both[0] == both[1]), 120)
    assert (
        found["corrected"]["low"] < 0.6 < found["corrected"]["high"] < found["uncorrected"]["value"]
    )
    assert (found["warnings"], found["decision"]) == ([], None)


def test_words_for_verdicts_give_the_same_result():
    rows, words = table(), {0: "Fail", 1: " PASS", None: "n/a"}
    truth = {0: "FALSE", 1: "TRUE", None: ""}
    lines = [f"{r['item']};{words[r['judge']]};{truth[r['human']]}" for r in rows]
    path = write("v.csv", "\ufeffID;LLM verdict;Human label\r\n" + "\r\n".join(lines))
    assert ownbench.judge(path).corrected == ownbench.judge(rows).corrected


def test_a_file_with_candidates_gets_a_corrected_decision():
    rows = [
        row
        | {
            "candidate": name,
            "judge": row["judge"] if name == "b" else int(row["judge"] or row["item"] % 2),
        }
        for name in "ab"
        for row in table()
    ]
    found = ownbench.judge(rows)
    assert (
        found.comparison.judge.uncorrected["a"].low > found.comparison.judge.uncorrected["b"].high
    )
    assert (found.comparison.pairs[0].winner, found.to_dict()["decision"]["status"]) == (
        None,
        "provisional",
    )


@pytest.mark.parametrize(
    ("chosen", "sign"),
    [
        (lambda row: row["item"] < 100, "their place in the file"),
        (lambda row: not row["judge"] or row["item"] % 19 == 0, "the judge's scores"),
        (lambda row: row["item"] % 6 == 0, "language"),
    ],
)
def test_labelled_rows_that_are_no_random_sample_are_pointed_out(chosen, sign):
    rows = [row | {"language": ["ar", "en"][row["item"] % 2]} for row in table(labelled=range(600))]
    found = ownbench.judge([row if chosen(row) else row | {"human": None} for row in rows])
    assert f"differ from the rest in {sign}." in found.warnings[-1]


def test_random_samples_seldom_raise_that_alarm():
    samples = (table(300, set(Random(seed).sample(range(300), 40)), seed) for seed in range(40))
    assert sum("random sample" in str(ownbench.judge(rows).warnings) for rows in samples) <= 1


def test_faults_26_and_27_in_a_file():
    found = ownbench.judge([{"judge": verdict} for verdict in ("pass", "pass", "fail", "zzz")])
    assert (found.ungraded, found.worst_case, found.best_case) == (1, 0.5, 0.75)
    assert (found.kappa.value, found.corrected.value) == (None, None)
    found = ownbench.judge([{"judge": rating} for rating in (6, 10, -1)])
    assert (found.uncorrected.value, found.uncorrected.n) == (8, 2)


def test_answers_that_the_judge_failed_on_stay_in_the_correction():
    rows = [row | {"candidate": name} for name in "ab" for row in table(labelled=range(0, 600, 3))]
    truth = table(labelled=range(600))
    for row in rows[600:]:
        row["judge"] = row["judge"] if truth[row["item"]]["human"] else "garbage"
    found = ownbench.judge(rows)
    assert found.corrected.low < 0.6 < found.corrected.high
    assert (found.comparison.pairs[0].winner, found.comparison.judge.corrected) == (None, True)


def test_candidates_graded_at_different_rates_count_alike():
    rows = [{"item": k, "candidate": "a", "judge": 1, "human": 1} for k in range(300)]
    rows += [
        {"item": k, "candidate": "b", "judge": 1, "human": None if k % 10 else 0}
        for k in range(300)
    ]
    found = ownbench.judge(rows)
    assert (found.corrected.value, found.human.value) == pytest.approx((0.5, 0.5))


@pytest.mark.parametrize(
    "extra",
    [
        lambda row: {"human_reviewed": row["human"] is not None},
        lambda row: {"annotator": row["item"] % 3 + 1},
        lambda row: {"ground_truth": f"text {row['item']}", "human_minutes": row["item"] % 7},
        lambda row: {"judge2": "pass", "llm_answer": f"text {row['item']}", "llm": "gpt"},
        lambda row: {"judge": "gpt-4o", "score": row["judge"]},
        lambda row: {"judge": row["judge"] or -1},
        lambda row: {"judge": ["bad", "good"][row["judge"]]},
    ],
)
def test_other_columns_and_spellings_change_no_figure(extra):
    plain, found = ownbench.judge(table()), ownbench.judge([row | extra(row) for row in table()])
    assert found.corrected == plain.corrected
    assert found.kappa.value == pytest.approx(plain.kappa.value, abs=0.01)


@pytest.mark.parametrize("stray", [2, "both", 0.5, 11])
def test_one_stray_cell_does_not_change_the_kind(stray):
    found = ownbench.judge([*table(), {"item": "x", "judge": stray, "human": None}])
    assert (found.kind, found.ungraded) == ("binary", 1)
    with pytest.raises(InputError, match="is not a binary grade"):
        ownbench.judge([*table(), {"item": "x", "judge": 1, "human": stray}])


def test_one_row_for_each_person():
    rows = [
        {"item": k, "judge": k % 2, "rater": who, "human": k % 2} for k in range(30) for who in "xy"
    ]
    found = ownbench.judge(rows)
    assert (found.rows, found.kappa.value, found.ceiling.value) == (30, 1, 1)


@pytest.mark.parametrize(
    ("judge", "human", "mean"), [("{}/5", "{}", 3), ("{}0%", "{}0", 30), ("{},0", "{}", 3)]
)
def test_ratings_as_people_write_them(judge, human, mean):
    found = ownbench.judge(
        [{"judge": judge.format(k % 5 + 1), "human": human.format(k % 5 + 1)} for k in range(50)]
    )
    assert (found.kappa.value, found.corrected.value) == (1, pytest.approx(mean))


def test_a_candidate_that_is_flattered_and_long_shows_no_length_effect():
    rows = [
        {"item": k, "candidate": name, "judge": int(name == "b"), "human": 0, "length": size + k}
        for name, size in (("a", 100), ("b", 900))
        for k in range(100)
    ]
    assert ownbench.judge(rows).length.effect.value == pytest.approx(0)


def test_categories_have_a_kappa_and_no_mean():
    rows = [{"judge": j, "human": h} for j, h in ["xx", "xy", "yy", "zz", "zx"] * 4]
    found = ownbench.judge([*rows, {"judge": "ERROR", "human": "x"}])
    assert (found.kind, found.ungraded, found.corrected.value) == ("category", 1, None)
    assert found.kappa.value == pytest.approx(
        cohen_kappa_score(*zip(*map(dict.values, rows), strict=True))
    )


@pytest.mark.parametrize(
    ("rows", "options", "error"),
    [
        ([{"item": 1, "grade": 1}], {}, "no column holds a judge's verdicts"),
        ([{"judge": 3, "human": 9}], {"scale": (1, 5)}, "'9' is not a scale grade"),
        (
            [{"judge": "pass", "human": "pass"}] * 30 + [{"judge": "fail", "human": "psas"}],
            {},
            "'psas' is not",
        ),
        ([{"judge": "fine", "human": "poor"}] * 5, {}, "share no label"),
        ([{"judge": k % 10 + 1, "human": k % 5 + 1} for k in range(40)], {}, "Put both on one"),
        ([{"judge": "AB"[k % 2], "swapped": k < 9} for k in range(20)], {}, "no.? hold a second"),
        ([{"judge": 1, "human": 1}], {"where": {"judge": "7"}}, "no row has '7'"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(rows, options, error):
    with pytest.raises(InputError, match=error):
        ownbench.judge(rows, **options)


def test_claims_and_checks_go_by_the_corrected_scores():
    run()
    claim = ["claim", "-m", "boastful", "--rival", "honest", "--score", "90", "--rival-score", "60"]
    assert "uncalibrated" in cli(*claim, "-n", "500").stdout
    assert ownbench.check(floor=0.9, candidates=["boastful"], save=True).passed
    found, _ = grade()
    assert f"kappa {found.kappa.value:.2f}" in cli(*claim, "-n", "500").stdout
    drop, floor = ownbench.check(floor=0.9, candidates=["boastful"]).findings
    assert (drop.status, floor.status, floor.score.value < 0.75) == ("passed", "failed", True)
    assert "judge" in cli("plan", "data").stderr


def test_the_report_says_how_to_take_the_grades_along():
    run(n=40)
    grade()
    said = ownbench.report(output="r.md").read_text("utf-8")
    assert "`ownbench restore` carry them to another folder" in said


def test_grades_from_a_full_run_do_not_correct_a_race():
    run()
    grade()
    result = run(until_decided=True)
    assert (result.judge.corrected, result.decision.status) == (False, "provisional")
    assert "people's grades correct no scores in a race" in result.decision.reason
