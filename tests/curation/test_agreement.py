import krippendorff
import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score
from support.helpers import cli, cli_json, write

import ownbench
from ownbench import InputError, stats


def triples(matrix):
    return [(i, r, k) for r, row in enumerate(matrix) for i, k in enumerate(row) if k == k]


def noisy(rng, raters, n, faithful=0.7):
    truth = rng.integers(1, 6, n)
    return (
        np.where(rng.random((raters, n)) < faithful, truth, rng.integers(1, 6, (raters, n))) * 1.0
    )


@pytest.mark.parametrize("scale", [False, True])
def test_against_scikit_learn_and_krippendorff(scale):
    rng = np.random.default_rng(0)
    two, four = noisy(rng, 2, 200), noisy(rng, 4, 200)
    four[rng.random(four.shape) < 0.35] = np.nan
    oracle = cohen_kappa_score(*two, weights="quadratic" if scale else None)
    assert stats.agreement(triples(two), scale=scale).kappa.value == approx(oracle)
    oracle = krippendorff.alpha(four, level_of_measurement="interval" if scale else "nominal")
    assert stats.agreement(triples(four), scale=scale).alpha.value == approx(oracle)


@pytest.mark.parametrize(("n", "faithful"), [(30, 0.95), (60, 0.8), (200, 0.7)])
def test_the_interval_of_kappa_covers(n, faithful):
    rng = np.random.default_rng(n)
    found = [
        stats.agreement(triples(noisy(rng, 2, n, faithful)), resamples=200).kappa
        for _ in range(200)
    ]
    assert np.mean([kappa.low <= faithful**2 <= kappa.high for kappa in found]) >= 0.91


def long(pairs):
    rows = (
        f"{n},{rater},{label}"
        for n, pair in enumerate(pairs)
        for rater, label in zip("ab", pair, strict=True)
    )
    return write("labels.csv", "\n".join(["item,rater,label", *rows]))


def test_fault_31_one_label_is_undefined_and_does_not_pass():
    report = cli_json("agreement", long([("ok", "ok")] * 7), status=1)
    assert (report["kappa"]["value"], report["raw"]["value"], report["passed"]) == (None, 1, False)
    assert "only one label" in report["kappa"]["reason"]
    report = ownbench.agreement(long([("ok", "ok")] * 8 + [("ok", "bad"), ("bad", "ok")]))
    assert (report.raw.value, report.kappa.value) == approx((0.8, -0.111), abs=5e-4)
    assert [(c.labels, c.count) for c in report.confusions] == [(("bad", "ok"), 2)]


def test_perfect_agreement_passes_with_an_interval_that_has_width():
    path = long([("Yes", "yes "), ("no", "No")] * 5)
    assert "which meets 0.6" in cli("agreement", path).stdout
    kappa = ownbench.agreement(path).kappa
    assert (kappa.value, kappa.low < 0.6) == (1, True)


def test_a_wide_file_with_raters_names_slices_and_gaps():
    rows = [f"{n},t{n % 2},{'xy'[n % 3 > 0]},{'xy'[n % 3 > 0] if n else ''}" for n in range(12)]
    report = ownbench.agreement(write("w.csv", "\n".join(["id,topic,first,second", *rows])))
    assert (report.raters, report.kappa.value, report.kappa.n) == (["first", "second"], 1, 11)
    assert [(part.value, part.raw.n, part.thin) for part in report.slices] == [
        ("t0", 5, True),
        ("t1", 6, True),
    ]


def test_two_labels_by_one_rater_are_refused():
    with pytest.raises(InputError, match="row 3: A has labelled '1' on row 2"):
        ownbench.agreement(write("l.csv", "item,rater,label\n1,a,x\n1,A,y\n"))


def test_pandalm(shared_data):
    report = ownbench.agreement(shared_data / "labels/pandalm/items.jsonl")
    assert [pair.kappa.value for pair in report.pairs] == approx([0.8520, 0.8789, 0.8617], abs=5e-5)
    assert report.passed


def test_hanna(shared_data):
    report = cli_json(
        "agreement", shared_data / "labels/hanna/ratings.csv", "--by", "criterion", status=1
    )
    published = {
        "relevance": 0.138,
        "coherence": -0.055,
        "empathy": 0.116,
        "surprise": 0.051,
        "engagement": 0.180,
        "complexity": 0.278,
    }
    assert {part["value"]: part["alpha"]["value"] for part in report["slices"]} == approx(
        published, abs=5e-4
    )


def test_a_final_label_a_note_and_a_gap_are_no_ratings():
    rows = [f"{n},{n % 5},{'N/A' if n == 0 else n % 5},{n % 2},{n % 2}" for n in range(20)]
    report = ownbench.agreement(
        write("w.csv", "\n".join(["id,rater1,rater2,rater1_notes,final_label", *rows]))
    )
    assert (report.raters, report.kind, report.kappa.value, report.kappa.n) == (
        ["rater1", "rater2"],
        "scale",
        1,
        19,
    )
