"""`review`, by its sheets."""

import json
import re
from pathlib import Path

import openpyxl
import pytest
from support.helpers import by_name, cli, cli_json, jsonl, write
from support.judges import saying
from support.logs import log, number_in, right_reply, rows, served, system, truthfully
from support.reviews import by_sheets, fill, rows_of, write_rows
from support.traffic import members

import ownbench
from ownbench import InputError
from ownbench.core.sets import Label
from ownbench.features.labels.queue import Person, Queue
from ownbench.project.own.workbench import workbench


def ran(n=200, old=0.6, new=0.95, **options):
    return ownbench.run(log(n, old), {"logged": "logged", "new": system("new", new)}, **options)


def test_people_read_only_what_differs_and_stay_blind_until_it_is_settled():
    ran()
    said = cli("review", "-o", "next.csv", "-n", "4")
    sheet = fill("next.csv", truthfully)
    assert list(sheet[0]) == ["item", "input", "answer", "right", "note", "key"]
    assert len(sheet) == 8
    assert all(a["answer"] != b["answer"] for a, b in zip(sheet[::2], sheet[1::2], strict=True))
    midway = cli_json("review", "--import", "next.csv")
    assert (midway["imported"], midway["decision"], midway["review"]["read"]) == (8, None, 4)
    assert "logged" not in said.stdout + said.stderr + json.dumps(midway)
    sheet += by_sheets(truthfully, n=4)
    result = ownbench.compare()
    assert (result.decision.status, result.decision.choice) == ("winner", "new")
    assert result.review.read == len(sheet) // 2 < 40


def test_the_order_of_the_answers_says_nothing_of_whose_they_are():
    ran(old=0, new=1)
    ownbench.review(output="next.csv", n=200)
    assert 70 < sum(truthfully(row) == "yes" for row in rows_of("next.csv")[::2]) < 130


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Billing.", " billing", True),
        ("الفواتير", "الفَوَاتِير.", True),
        ("<think>Hm.</think>Yes", "yes", True),
        ("-5", "5", False),
        ("3.5", "35", False),
        ("3.5", "3,5", False),
        ("5%", "5", False),
        ("$5", "€5", False),
        ("C++", "C#", False),
        ("x > 1", "x < 1", False),
        ("1/2", "1-2", False),
        ("👍", "👎", False),
        ("if a:\n    b\nc", "if a:\n    b\n    c", False),
        ("Paris", "paris", False),
    ],
)
def test_answers_are_merged_only_where_no_reader_could_tell_them_apart(first, second, same):
    jsonl("log.jsonl", [{"prompt": "Correct the case of paris.", "response": first}])
    result = ownbench.run("log.jsonl", {"logged": "logged", "new": lambda _: second})
    assert result.review.differ.value == (not same)


def test_no_grade_is_asked_for_twice_when_another_model_comes():
    ran(400)
    first = by_sheets(truthfully)
    models = {"logged": "logged", "new": system("new", 0.95), "next": system("next", 0.3)}
    ownbench.run("log.jsonl", models)
    later = by_sheets(truthfully)
    assert later
    assert not {row["key"] for row in first} & {row["key"] for row in later}
    assert ownbench.compare().decision.choice == "new"
    # A model that says what another said needs no reading at all.
    twin = ownbench.run("log.jsonl", {"logged": "logged", "twin": system("new", 0.95)})
    assert (twin.decision.status, twin.decision.choice) == ("winner", "twin")


def test_where_the_loss_is_within_the_margin_the_cheaper_is_chosen(serve):
    new = served(serve, "new", 0.99)
    write("ownbench.yaml", f"candidates:\n  new: {{model: '{new.spec}', price: {{request: 1e-4}}}}")
    logged = jsonl("log.jsonl", (row | {"cost": 0.01} for row in rows(900, 0.99)))
    ownbench.run(logged, ["logged", "new"])
    assert len(by_sheets(truthfully)) < 60
    decision = ownbench.compare().decision
    assert (decision.status, decision.choice) == ("equivalent", "new")


def test_one_answer_can_be_better_where_neither_is_wrong():
    ran(old=0.2, new=1)
    by_sheets(lambda row: "better" if truthfully(row) == "yes" else "", n=5)
    result = ownbench.compare()
    assert (result.decision.status, result.decision.choice) == ("winner", "new")
    assert result.review.preferred == result.review.read


def test_a_judge_that_favours_the_worse_candidate_decides_nothing():
    judge = saying(lambda shown: 5 if "today" in shown["answer"] else 1)
    first = ran(300, old=0.4, judges=[judge])
    assert first.decision.status != "winner"
    by_sheets(truthfully)
    result = ownbench.compare()
    assert (result.decision.status, result.decision.choice) == ("winner", "new")
    assert result.review.helped_by


def test_scores_are_shown_once_a_few_agreeing_items_are_read():
    ran(400)
    by_sheets(truthfully)
    assert by_name(ownbench.compare())["new"].score.value is None
    by_sheets(truthfully, scores=True)
    for name, truth in (("logged", 0.6), ("new", 0.95)):
        score = by_name(ownbench.compare())[name].score
        assert score.low < truth < score.high < score.low + 0.5


def test_another_rubric_sets_grades_aside_and_loses_none():
    ran()
    by_sheets(truthfully)
    assert ownbench.review(output="a.csv", rubric="Polite, too.").review.read == 0
    assert ownbench.review(output="b.csv", rubric="").review.settled


def test_a_few_items_go_to_a_second_person_for_kappa():
    ran(400, old=0.7, new=0.7)
    ownbench.review(output="one.csv", n=40, raters=["one"])
    first = fill("one.csv", truthfully)
    ownbench.review(sheet="one.csv")
    ownbench.review(output="two.csv", n=15, raters=["two"])
    second = fill("two.csv", truthfully)
    review = ownbench.review(sheet="two.csv").review
    assert len({row["item"] for row in first} & {row["item"] for row in second}) == 10
    assert (review.people, review.kappa.value, review.kappa.n) == (["one", "two"], 1, 20)


def test_the_review_grows_into_a_benchmark_that_is_sealed_and_gates(serve):
    ours = served(serve, "ours", 1).spec
    write("ownbench.yaml", f"candidates:\n  ours: {{model: '{ours}', controlled: true}}")
    ownbench.run(log(60, 0.5), ["logged", "ours"])
    by_sheets(truthfully, everything=True)
    made = ownbench.review(into="desks")
    assert (made.items, made.to_label) == (60, 0)
    assert all(m.given == (right_reply(number_in(m.item.input)),) for m in members("desks"))
    cli("seal", "desks")
    good, bad = served(serve, "bot", 1), served(serve, "bot", 0.2)
    result = cli_json("run", "desks", "-m", "logged", "-m", good.named, "--scorer", "exact")
    assert result["decision"]["choice"] == "bot"
    cli("run", "desks", "-m", good.named, "--scorer", "exact")
    cli("check", "desks", "--save")
    cli("run", "desks", "-m", bad.named, "--scorer", "exact")
    cli("check", "desks", status=1)


def test_a_workbook_goes_out_and_comes_back_with_arabic_words():
    ran(old=0.2, new=1)
    cli("review", "-o", "next.xlsx", "-n", "30")
    book = openpyxl.load_workbook("next.xlsx")
    names, *lines = book.worksheets[0].iter_rows()
    for line in lines:
        cells = {name.value: cell for name, cell in zip(names, line, strict=True)}
        word = truthfully({name: cell.value for name, cell in cells.items()})
        cells["right"].value = {"yes": "نعم", "no": "لا"}[word]
    book.save("next.xlsx")
    assert cli_json("review", "--import", "next.xlsx")["decision"]["choice"] == "new"
    assert cli_json("review", "--import", "next.xlsx")["imported"] == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda sheet: sheet[3].update(right="maybe"), "'maybe' does not say"),
        (lambda sheet: sheet[3].update(key="a0123"), "no such answer"),
        (lambda sheet: sheet[0].update(answer=sheet[1]["answer"]), "sorted on its own"),
        (lambda sheet: sheet.append(sheet[0] | {"right": "skip"}), "grades this otherwise"),
        (lambda sheet: [row.update(right="") for row in sheet], "holds no grade"),
    ],
)
def test_a_bad_sheet_is_refused_whole(spoil, cause):
    ran()
    ownbench.review(output="next.csv", n=3)
    sheet = fill("next.csv", truthfully)
    spoil(sheet)
    write_rows("next.csv", sheet)
    with pytest.raises(InputError, match=cause):
        ownbench.review(sheet="next.csv")
    assert ownbench.compare().review.read == 0


def test_a_sheet_with_grades_in_it_is_not_replaced_until_they_are_taken_in():
    ran()
    ownbench.review(output="next.csv", n=2)
    sheet = fill("next.csv", truthfully)
    with pytest.raises(InputError, match="would be lost"):
        ownbench.review(output="next.csv")
    assert rows_of("next.csv") == sheet
    assert ownbench.review(sheet="next.csv", output="next.csv", n=2).written == 2


def test_an_answer_stays_text_in_a_spreadsheet():
    jsonl("log.jsonl", [{"prompt": "Add zq1zq", "response": "=1+1"}])
    ownbench.run("log.jsonl", {"logged": "logged", "new": lambda _: "@SUM(A1)"})
    ownbench.review(output="next.csv")
    assert not any(row["answer"].startswith(("=", "@")) for row in fill("next.csv", truthfully))
    assert ownbench.review(sheet="next.csv").imported == 2


def test_there_must_be_two_candidates_to_review():
    assert "run LOG -m logged" in cli("review", status=2).stderr
    ownbench.run([{"input": "a", "reference": "b"}], system("new", 1))
    assert "one candidate" in cli("review", status=2).stderr


def test_the_page_offers_only_the_audits_that_a_log_allows():
    ran()
    by_sheets(truthfully)
    page = ownbench.report(ownbench.compare(), "page.md").read_text("utf-8")
    assert "ownbench audit --run" in page
    assert "--brittleness" not in page
    assert "ownbench report" in cli("audit").stderr
    assert "review --into" in cli("audit", "--brittleness", status=2).stderr


def test_status_names_no_leader_until_the_reading_is_over():
    ran()
    ownbench.review(output="next.csv", n=4)
    fill("next.csv", truthfully)
    ownbench.review(sheet="next.csv")
    assert ownbench.compare().decision.choice == "new"
    assert not re.search(r"\b(new|logged)\b", cli("status").stdout + json.dumps(cli_json("status")))
    by_sheets(truthfully)
    assert "winner: new" in cli("status").stdout


def test_a_gap_that_nobody_has_read_is_unknown_and_names_no_choice():
    ran(400)
    by_sheets(truthfully)
    models = {"logged": "logged", "new": system("new", 0.95), "next": system("next", 0.3)}
    result = ownbench.run("log.jsonl", models)
    known = [{pair.a, pair.b} for pair in result.pairs if pair.difference.value is not None]
    assert {"logged", "new"} in known
    assert {"new", "next"} not in known
    assert (result.decision.status, result.decision.choice) == ("none", None)
    assert "yet to read where" in result.decision.reason
    page = ownbench.report(result, "page.md").read_text("utf-8")
    assert "**Unknown.** People have yet to read where" in page


def test_a_choice_that_is_no_worse_does_not_make_its_rival_as_good():
    ran(600, old=0.95, new=0.83)
    by_sheets(truthfully, n=1)
    result = ownbench.compare()
    assert (result.decision.status, result.decision.choice) == ("equivalent", "logged")
    behind = 100 * result.pairs[0].difference.high
    assert f"not show new to be as good: it could be {behind:.1f} points" in result.decision.reason


def test_the_commands_that_are_suggested_lead_by_sheets_to_the_scores():
    ran(400)
    by_sheets(truthfully)
    said = cli("review", "--import", "next.csv")
    for _ in range(12):
        if not (step := re.search("`ownbench (review [^`]+)`", " ".join(said.stderr.split()))):
            break
        assert "next.csv" in step[1]
        if "--import" in step[1]:
            fill("next.csv", truthfully)
        said = cli(*step[1].split())
    assert step is None
    assert by_name(ownbench.compare())["new"].score.value is not None


def items_in(path):
    return {row["item"] for row in rows_of(path)}


def test_sheets_that_are_out_at_once_share_the_work():
    ran(400, old=0.7, new=0.7)
    cli("review", "-o", "a.csv", "-n", "6")
    first = items_in("a.csv")
    assert "Left out the 6 items in a.csv" in cli("review", "-o", "b.csv", "-n", "6").stderr
    assert len(first | items_in("b.csv")) == 12
    # A lost sheet is written again, but one file name may serve several people.
    ownbench.review(output="a.csv", n=6)
    assert items_in("a.csv") == first
    ownbench.review(output="a.csv", n=6, raters=["omar"])
    assert len(first | items_in("a.csv") | items_in("b.csv")) == 18
    fill("b.csv", truthfully)
    assert "a.csv has not come back" in cli("review", "--import", "b.csv").stderr


def test_what_a_sheet_comes_back_without_is_given_out_again():
    ran(400, old=0.7, new=0.7)
    ownbench.review(output="a.csv", n=6)
    done = rows_of("a.csv")[0]["item"]
    fill("a.csv", lambda row: truthfully(row) if row["item"] == done else "")
    ownbench.review(sheet="a.csv", output="b.csv", n=5)
    assert items_in("b.csv") == items_in("a.csv") - {done}


def test_no_sheet_is_written_and_nothing_is_bought_while_all_is_out(serve):
    new = served(serve, "new", 0.7)
    ownbench.run(log(900), ["logged", new.named], limit=100)
    assert ownbench.review(output="a.csv", n=1000).written > 20
    with pytest.raises(InputError, match=r"all that needs reading now is out in a\.csv"):
        ownbench.review(output="b.csv")
    assert new.calls == 100


def test_the_share_that_is_done_never_falls_and_starts_anew_with_another_model():
    ran(500, old=0.8, new=0.8)
    shown, guessed = [], []
    for _ in range(15):
        ownbench.review(output="next.csv", n=3)
        fill("next.csv", truthfully)
        shown.append(ownbench.review(sheet="next.csv").review.progress)
        guessed.append(ownbench.compare().review.progress)
    assert guessed != sorted(guessed)
    assert shown == sorted(shown)
    assert 0 < shown[4] < shown[-1] < 1
    assert not ownbench.ledger().events
    models = {"logged": "logged", "new": system("new", 0.8), "next": system("next", 0.8)}
    ownbench.run("log.jsonl", models)
    anew = ownbench.review(output="next.csv").review.progress
    assert anew == ownbench.compare().review.progress != shown[-1]


def test_raters_come_first_to_the_items_that_the_review_gave_no_reference():
    ran(old=0.5)
    by_sheets(truthfully)
    made = ownbench.review(into="desks")
    lacking = {member.item.id for member in members("desks") if not member.given}
    why = ownbench.status("desks").why
    assert f"label {len(lacking)} more items" in why
    assert f"also counts {made.items - len(lacking)} items with a reference" in why
    queue, amal = Queue(), Person("amal", adjudicates=False)
    with workbench("desks", None) as bench:
        labelling, order = bench.labelling, []
        assert set(queue.waiting(labelling, amal)[: len(lacking)]) == lacking
        while item := queue.next_item(labelling, amal):
            labelling.sheets[item].add(Label(item, "amal", "label", "desk 1"))
            order.append(item)
    assert (set(order[: len(lacking)]), len(order)) == (lacking, made.items)


def test_the_arabic_page_names_the_slices_that_were_detected_in_arabic():
    ran(by=["language"])
    by_sheets(truthfully)
    cli("report", "--language", "ar", "-o", "page.md")
    page = Path("page.md").read_text("utf-8")
    assert all(word in page for word in ("اللغة", "الإنجليزية", "نظام الكتابة", "اللاتينية"))
    assert not re.search(r"language|English|Latin|code.?_switched", page.partition("```")[0])


def test_the_arabic_page_names_the_speakers_and_cuts_a_long_conversation():
    roles = ["system", *["user", "assistant"] * 5, "user"]
    turns = [{"role": role, "content": f"turn {k}."} for k, role in enumerate(roles)]
    models = {"a": lambda messages: "yes", "b": lambda messages: "no"}
    ownbench.run([{"messages": turns, "reference": "yes"}], models)
    cli("report", "--language", "ar", "-o", "page.md")
    page = Path("page.md").read_text("utf-8")
    assert all(word in page for word in ("المستخدم", "المساعد", "turn 2.", "turn 9."))
    assert not re.search("system:|user:|assistant:|turn 5", page)
