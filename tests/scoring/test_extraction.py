"""JSON, field by field."""

import json
import random

import pytest
from support.grading import judge
from support.helpers import cli_json, values, write

import ownbench
from ownbench import InputError


def score(wanted, given, others=(), **options):
    spec, others = {"name": "json", **options}, [json.dumps(each) for each in others]
    return judge(spec, json.dumps(wanted), json.dumps(given), others=others).score


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        (1200.5, "$1,200.50"),
        (1200.5, "١٢٠٠٫٥ ريال"),
        (1200.5, "1.200,50 €"),
        ("USD 12", "$12.00"),
        (-45, "(45.00)"),
        (7, "7"),
        ("2026-03-01", "1 March 2026"),
        ("2026-03-01", "Sunday, March 1, 2026"),
        ("2026-03-01", "١ مارس ٢٠٢٦"),
        ("2026-03-01", "2026-03-01T00:00:00"),
        ("2026-03-25", "25/03/2026"),
        ("ACME Ltd.", "acme ltd"),
        (None, ""),
        ([], None),
        ([{"a": 1}, {"a": 2}], [{"a": 2}, {"a": 1}]),
    ],
)
def test_the_same_value_in_another_form_is_right(wanted, given):
    assert score({"x": wanted}, {"x": given}) == 1


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        (1200.5, "1200.51"),
        (1200.5, "-1200.50"),
        ("$12", "€12"),
        ("12 kg", "12"),
        ("12 kg", "12 g"),
        ("007", "7"),
        ("A12", "12"),
        (1, True),
        (0, None),
        (False, None),
        (None, 0),
        ("2026-03-01", "2 March 2026"),
        ("2026-03-01", "1 March 2025"),
        ("2026-03-01T10:00:00", "2026-03-01T11:00:00"),
        ("03/04/2026", "04/03/2026"),
        (["a", "b"], ["b", "a"]),
        ([{"a": 1}], [{"a": 1}, {"a": 1}]),
        ([{"a": 1, "b": 2}, {"a": 3, "b": 4}], [{"a": 1, "b": 4}, {"a": 3, "b": 2}]),
    ],
)
def test_another_value_is_wrong(wanted, given):
    assert score({"x": wanted}, {"x": given}) == 0


def test_a_missing_key_is_null_and_an_invented_value_is_wrong():
    assert score({"a": 1, "po": None}, {"a": 1}) == 1
    assert score({"a": 1}, {"a": 1, "po": "P-1"}, [{"a": 2, "po": "P-2"}]) == 0
    assert score({"a": 1}, {"a": 1, "confidence": 0.9}) == 1


def test_options_settle_orders_readings_and_what_matters_most():
    assert score({"t": ["a", "b"]}, {"t": ["b", "a"]}, unordered="t") == 1
    assert score({"t": [{"a": 1}, {"a": 2}]}, {"t": [{"a": 2}, {"a": 1}]}, ordered="t") == 0
    assert score({"t": ["a", "b"]}, {"t": "b"}, any_of="*") == 1
    assert score({"v": "3.10"}, {"v": "3.1"}, as_text="v") == 0
    assert [score({"d": "2026-04-03"}, {"d": "03/04/2026"}, dates=d) for d in ("dmy", "mdy")] == [
        1,
        0,
    ]
    assert score({"a": 1, "b": 2}, {"a": 1, "b": 3}, weights={"b": 4}) == pytest.approx(0.2)
    with pytest.raises(InputError, match=r"no reference has the field 'totl'.*total"):
        score({"total": 1}, {}, weights={"totl": 2})


def test_the_references_show_which_mark_is_the_decimal_one():
    assert score({"p": "1.200"}, {"p": 1200}, [{"p": "12,50"}]) == 1
    assert score({"p": "1.200"}, {"p": 1200}, [{"p": "12.50"}]) == 0
    assert judge("json", '{"p": 1200}', '{"p": "1.200"}').values["guessed"]


def test_records_in_any_order_score_alike():
    rng = random.Random(0)
    for _ in range(50):
        lines = [{"sku": rng.choice("ABC"), "qty": rng.randint(1, 3)} for _ in range(6)]
        given = [{**line, "qty": rng.choice([line["qty"], 9])} for line in lines[1:]]
        shuffled = rng.sample(given, len(given))
        assert score({"l": lines}, {"l": rng.sample(lines, 6)}) == 1
        hits = [
            sum(
                c[0]
                for c in judge("json", json.dumps(lines), json.dumps(g)).values["counts"].values()
            )
            for g in (given, shuffled)
        ]
        assert hits[0] == hits[1] >= 5


def test_reformatted_invoices_beat_wrong_totals(shared_data):
    folder = shared_data.parent / "faults/inputs"
    models = [f"-m{n}=file:{folder}/invoices-{n}.jsonl" for n in ("wrong-totals", "reformatted")]
    found = cli_json("run", folder / "invoices.jsonl", *models)
    scores = {row["candidate"]: row["score"]["value"] for row in found["scores"]}
    assert scores == {"reformatted": 1, "wrong-totals": 0}
    assert found["decision"]["status"] == "winner"
    fields = {g["name"]: g["f1"]["wrong-totals"]["value"] for g in found["breakdowns"][0]["groups"]}
    assert fields == {"date": 1, "lines.qty": 1, "lines.sku": 1, "total": 0, "vendor": 1}


def test_the_product_benchmarks_published_figures(shared_data):
    folder = shared_data / "extraction/products"
    published = json.loads((folder / "metrics.json").read_text())
    models = [f"-m{name}=file:{folder}/output/{name}.json" for name in published]
    flags = "--input url --reference price,sku,availability --scorer-option any_of=*".split()
    found = cli_json("run", folder / "ground-truth.json", *models, *flags)
    groups = {group["name"]: group for group in found["breakdowns"][0]["groups"]}
    assert set(groups) == {"price", "sku", "availability"}
    for name, figures in published.items():
        for field, group in groups.items():
            for ratio in ("precision", "recall", "f1"):
                assert group[ratio][name]["value"] == pytest.approx(figures[field][ratio])


def test_a_sheet_may_have_a_column_for_each_field():
    rows = "".join(f"{k},invoice {k},Shop {k},{k}.50\n" for k in range(1, 31))
    write("i.csv", f"id,text,vendor,total\n{rows}")
    write("o.csv", "id,vendor,total\n" + "".join(f"{k},shop {k},{k}.5\n" for k in range(1, 31)))
    models = {"sheet": "file:o.csv", "vague": lambda text: {"vendor": f"Shop {text.split()[1]}"}}
    result = ownbench.run("i.csv", models, columns={"reference": "vendor,total"}, metric="micro_f1")
    assert values(result) == pytest.approx({"sheet": 1, "vague": 2 / 3})


def test_the_references_show_the_order_of_day_and_month():
    for other, right in (("25/03/2026", "2026-04-03"), ("03/25/2026", "2026-03-04")):
        for given in ("2026-04-03", "2026-03-04"):
            assert score({"d": "03/04/2026"}, {"d": given}, [{"d": other}]) == (given == right)
    assert score({"p": "1.2"}, {"p": "1,200"}, [{"p": "3.50"}]) == 0


def test_a_heading_need_not_be_spelt_as_the_key():
    found = judge("json", '{"Due Date": "x"}', '{"due_date": "x"}')
    assert (found.score, found.values["guessed"]) == (1, 1)


@pytest.mark.parametrize(
    ("serial", "right", "wrong"),
    [
        (45731, "2025-03-15", "2025-03-16"),
        ("45731", "15 March 2025", "March 2025"),
        (45731.0, "15/03/2025", "15/03/2024"),
        (21916, "1960-01-01", "1960-01-02"),
        (45731.3958333333, "2025-03-15T09:30:00", "2025-03-15T09:31:00"),
    ],
)
def test_a_spreadsheets_number_of_a_day_is_that_date(serial, right, wrong):
    assert [score({"x": serial}, {"x": said}) for said in (right, wrong, serial)] == [1, 0, 1]
    assert score({"x": serial}, {"x": right}, as_text=["x"]) == 0


def test_date_serials_in_a_csv_are_dates_and_amounts_are_not():
    path = write("invoices.csv", "input,date,total\nfirst,45731,12\nsecond,$45731,12\n")
    model = {"m": lambda text: '{"date": "2025-03-15", "total": 12}'}
    result = ownbench.run(path, model, scorer="json", columns={"reference": "date,total"})
    assert result.outcomes.score.tolist() == [1, 0]
