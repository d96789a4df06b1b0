"""`ownbench plan`. All data is model-written or simulated."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.helpers import cli, cli_json, questions, write

import ownbench
from ownbench import InputError, stats

GAP = 0.06


def world(kind, rng, n, gap=GAP):
    """Two candidates' scores, and the design."""
    if kind == "graded":
        b = rng.uniform(0.3, 0.5, n)
        return b + gap + rng.uniform(-0.3, 0.3, n), b, {}
    if kind == "repeats":
        ease = rng.uniform(0.1, 0.8, (n, 1))
        return 1.0 * (rng.random((n, 3)) < ease + gap), 1.0 * (rng.random((n, 3)) < ease), {}
    if kind == "clusters":
        clusters, luck = np.arange(n) // 8, rng.random(n)
        shift = rng.uniform(-0.25, 0.25, n)[clusters]
        return 1.0 * (luck < 0.6 + gap + shift), 1.0 * (luck < 0.6), {"clusters": clusters}
    who = rng.choice(4, n, p=[0.07 + gap / 2, 0.07 - gap / 2, 0.7, 0.16])
    design = {"weights": rng.uniform(0.1, 2, n) ** 2} if kind == "weights" else {}
    return 1.0 * np.isin(who, (0, 2)), 1.0 * np.isin(who, (1, 2)), design


def frame(a, b, design=None):
    extra = {name[:-1]: column for name, column in (design or {}).items()}
    return pl.concat(
        pl.DataFrame({"item": range(len(a)), "candidate": name, "repeat": k, "score": one, **extra})
        for name, scores in (("a", a), ("b", b))
        for k, one in enumerate(np.reshape(scores, (len(a), -1)).T)
    )


def test_the_textbook_figures():
    found = cli_json("plan", "-n", 500, "--score", 80, "--gap", 2)
    assert round(found["margin"], 3) == 0.035
    ahead = {row["items"]: row["worse_ahead"]["unpaired"]["value"] for row in found["sizes"]}
    assert [round(ahead[n], 3) for n in (100, 500, 2000)] == [0.326, 0.199, 0.051]
    assert found["assumed"] == ["discordance"]
    assert round(ownbench.plan(items=500, gap=4, discordance=10).power.paired.value, 2) == 0.79


def test_with_nothing_given_it_says_what_it_assumes():
    done = cli("plan")
    assert "±3.5 points" in done.stdout
    assert done.stdout.count("assumed") == 4
    assert "Next: `ownbench run" in done.stderr
    write("ownbench.yaml", "decision: {margin: 0.05}")
    assert ownbench.plan().gap == 0.05


@pytest.mark.parametrize("kind", ["plain", "weights", "clusters", "graded", "repeats"])
def test_the_paired_test_reaches_the_promised_power(kind):
    rng = np.random.default_rng(1)
    # The pilot's own gap is not the one planned for.
    found = ownbench.plan(frame(*world(kind, rng, 4000, gap=0.01)), gap=GAP)
    worlds = (world(kind, rng, found.items_needed.paired.value) for _ in range(300))
    power = np.mean([stats.paired_test(a, b, **design) <= 0.05 for a, b, design in worlds])
    assert 0.75 <= power <= 0.9


@pytest.mark.parametrize("kind", ["plain", "weights", "clusters", "graded"])
def test_it_agrees_with_compare(kind):
    a, b, design = world(kind, np.random.default_rng(2), 1600)
    compared = ownbench.compare(frame(a, b, design))
    found = ownbench.plan(compared)
    assert 1 <= found.pilot.items_needed.value / stats.items_needed(a, b, **design) <= 1.2
    worse = compared.scores[1].score
    assert (found.score.low, found.score.high) == pytest.approx((worse.low, worse.high), abs=1e-3)


def test_a_small_pilot_gives_a_wide_range():
    a, b = [1] * 30 + [0] * 10, [1] * 27 + [0] * 11 + [1] * 2
    found = ownbench.plan(frame(a, b))
    assert found.discordance == stats.mean([1] * 5 + [0] * 35)
    needed = found.items_needed.paired
    assert needed.low < needed.value / 2 < needed.high / 4
    assert "differ on 5 items" in found.warnings[0]


@pytest.mark.parametrize("design", [{}, {"clusters": np.arange(60) // 3}])
def test_candidates_that_never_differed_still_need_items(design):
    found = ownbench.plan(frame([1, 0, 1] * 20, [1, 0, 1] * 20, design))
    assert 200 < found.items_needed.paired.value < found.items_needed.paired.high
    assert found.pilot.items_needed.value is None


def test_one_candidate_whose_scores_never_varied_still_needs_items():
    alone = frame([0.5] * 20, [0.5] * 20).filter(pl.col("candidate") == "a")
    assert ownbench.plan(alone).items_needed.paired.value > 100


def test_a_run_is_a_pilot_and_its_pair_can_be_chosen():
    def right_on(n):
        return lambda text: "yes" if int(text[1:]) < n else "no"

    ownbench.run(questions(50), {"low": right_on(10), "top": right_on(40), "mid": right_on(35)})
    found = ownbench.plan("data")
    assert (found.pilot.a, found.pilot.b, found.candidates) == ("top", "mid", 3)
    assert found.discordance.value == pytest.approx(0.1)
    assert (
        found.items_needed.paired.value
        > ownbench.plan("data", candidates=2).items_needed.paired.value
    )
    assert ownbench.plan(run=1, pair=["LOW"]).discordance.value == pytest.approx(0.6)
    with pytest.raises(InputError, match="Did you mean 'mid'"):
        ownbench.plan("data", pair=["midd"])


def test_other_scales_are_planned_in_their_own_units():
    a, b, _ = world("graded", np.random.default_rng(3), 100)
    unit = ownbench.plan(frame(a, b), gap=0.05)
    stars = ownbench.plan(frame(1 + 4 * a, 1 + 4 * b), scale=(1, 5), gap=0.05)
    assert stars.items_needed == unit.items_needed
    assert (stars.gap, stars.margin) == pytest.approx((0.2, 4 * unit.margin))
    assert "read as 0.20 points" in stars.warnings[0]


@pytest.mark.parametrize("kind", ["plain", "graded"])
def test_one_candidate_is_enough_for_a_margin(kind):
    a, b, _ = world(kind, np.random.default_rng(4), 100)
    found = ownbench.plan(frame(a, b).filter(pl.col("candidate") == "a"), items=400)
    own = stats.mean(a)
    assert found.margin == pytest.approx((own.high - own.low) / 4, rel=0.35)
    assert "discordance" in found.assumed


@pytest.mark.parametrize(
    ("gap", "read", "echoed"),
    [
        *((gap, 0.02, False) for gap in (0.02, 2, "2%", "٢٪", "0,02", "2 points")),
        ("0.5%", 0.005, False),
        (1, 0.01, True),
        (0.5, 0.5, True),
    ],
)
def test_one_rule_reads_gaps(gap, read, echoed):
    found = ownbench.plan(gap=gap, discordance=max(read, 0.1))
    assert (found.gap, bool(found.warnings)) == (read, echoed)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"gap": 5, "discordance": 4}, "between the gap, 5%"),
        ({"score": 95, "gap": 2, "discordance": 20}, "and 8%"),
        ({"score": 80, "gap": 0.5}, "write 0.5%"),
        ({"score": 1}, "1% or 100%"),
        ({"score": "nan"}, "not a share"),
        ({"score": 120}, "not a share"),
        ({"gap": 0}, "so small"),
        ({"power": "100%"}, "99.99%"),
        ({"items": 0}, "whole number"),
        ({"candidates": 1}, "from 2"),
        ({"pair": ["a"]}, "for a pilot"),
        ({"pilot": "x.csv", "score": 80}, "--column score="),
    ],
)
def test_impossible_inputs_are_errors(given, words):
    with pytest.raises(InputError, match=words):
        ownbench.plan(**given)


def test_five_items_resolve_nothing():
    found = ownbench.plan(items=5, score="100%")
    assert found.smallest_gap.paired.value is None
    assert found.power.paired.value == 0


def test_the_page_has_both_charts_and_names_stay_text():
    a, b, design = world("clusters", np.random.default_rng(5), 160)
    named = pl.col("candidate").replace({"a": "<b>نموذج"})
    frame(a, b, design).with_columns(named).write_csv("pilot.csv")
    done = cli("plan", "pilot.csv", "-o", "plan.html")
    page = Path("plan.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert "&lt;b&gt;نموذج" in page
    assert "with 20 clusters" in done.stdout


def test_a_run_may_be_named_by_a_results_run_wherever_its_number_is_taken():
    models = {"a": lambda text: "yes", "b": lambda text: "yes" if len(text) < 3 else "no"}
    first, second = (ownbench.run(questions(n), models) for n in (20, 30))
    assert ownbench.plan(run=first.run).to_dict() == ownbench.plan(run=1).to_dict()
    assert ownbench.plan(run=first.run).to_dict() != ownbench.plan(run=second.run).to_dict()
    assert ownbench.compare(run=first.run).scores[0].score.n == 20
    assert ownbench.diff(first.run, second.run).changes == ownbench.diff(1, 2).changes
    for call in (ownbench.plan, ownbench.compare, ownbench.audit, ownbench.judge):
        for wrong in (first, [1], True, 1.5, 10**30):
            with pytest.raises(InputError, match="no run's number"):
                call(run=wrong)
