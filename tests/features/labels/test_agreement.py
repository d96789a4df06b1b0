import csv
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score
from support.helpers import INPUTS, cli, cli_json, jsonl, write
from support.traffic import TEAMS, drawn, label, requests, sometimes_wrong, truth

import ownbench
from ownbench import InputError, stats
from ownbench.project.own.labelling import reaches_gate
from ownbench.stats.raters import independent, kappa_of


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


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("against", [None, 2])
def test_kappa_from_counts_is_kappa_over_every_pair(scale, against):
    rng = np.random.default_rng(1)
    given = noisy(rng, 7, 40)
    given[rng.random(given.shape) < 0.2] = np.nan
    if against is not None:
        given = given[:, ~np.isnan(given[against])]

    def distances(x, y):
        return (x - y) ** 2 if scale else x != y

    seen = chance = 0
    for a, b in combinations(range(len(given)), 2):
        if against in (None, a, b):
            of_a, of_b = ~np.isnan(given[[a, b]])
            both = of_a & of_b
            seen += distances(given[a, both], given[b, both]).sum()
            chance += both.sum() * distances(given[a, of_a, None], given[b, of_b]).mean()
    found = kappa_of(triples(given), against=against, scale=scale, resamples=10)
    assert found.value == approx(1 - seen / chance, abs=1e-12)


def test_a_kappa_of_exactly_the_gate_passes_however_it_rounds():
    assert reaches_gate(np.nextafter(0.6, 0))
    assert not reaches_gate(0.5999)


@pytest.mark.parametrize(("n", "faithful"), [(30, 0.95), (60, 0.8), (200, 0.7)])
def test_the_interval_of_kappa_covers(n, faithful):
    rng = np.random.default_rng(n)
    found = [
        stats.agreement(triples(noisy(rng, 2, n, faithful)), resamples=200).kappa
        for _ in range(200)
    ]
    assert np.mean([kappa.low <= faithful**2 <= kappa.high for kappa in found]) >= 0.91


def conversations(rng, sizes, shares, faithful, shared=0.9):
    """Two raters with a kappa of `faithful` squared, whose labels and slips go by conversation."""
    talk = np.repeat(np.arange(len(sizes)), sizes)

    def by_talk(draw):
        return np.where(rng.random(len(talk)) < shared, draw(len(sizes))[talk], draw(len(talk)))

    def labels():
        return by_talk(lambda n: rng.choice(len(shares), n, p=shares))

    right = labels()
    given = [np.where(by_talk(rng.random) < faithful, right, labels()).tolist() for _ in "ab"]
    return triples(given), dict(enumerate(talk.tolist()))


@pytest.mark.parametrize(
    ("talks", "longest", "shares", "faithful", "scale"),
    [
        (20, 12, [0.85, 0.15], 0.85, False),
        (25, 8, [0.2] * 5, 0.95, True),
        pytest.param(6, 12, [0.5, 0.5], 0.6, False, marks=pytest.mark.thorough),
        pytest.param(12, 40, [0.1] * 10, 0.7, False, marks=pytest.mark.thorough),
        pytest.param(60, 20, [0.25] * 4, 0.8, False, marks=pytest.mark.thorough),
    ],
)
def test_intervals_cover_on_conversations(talks, longest, shares, faithful, scale, some_of):
    rng, found = np.random.default_rng(talks), []
    for _ in range(some_of(450)):
        ratings, clusters = conversations(rng, rng.integers(1, longest, talks), shares, faithful)
        found.append(stats.agreement(ratings, scale=scale, clusters=clusters, resamples=200))
    for estimates in list(zip(*found, strict=True))[:2]:
        known = [each for each in estimates if each.value is not None]
        covered = np.mean([each.low <= faithful**2 <= each.high for each in known])
        width = np.mean([each.high - each.low for each in known])
        spread = 3.92 * np.std([each.value for each in known])
        print(f"covered {covered:.3f}, {width / spread:.2f} times the real spread")
        assert (covered >= 0.92, width < 1.6 * spread) == (True, True)


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_a_files_conversations_reach_every_interval(layout):
    rng = np.random.default_rng(0)
    ratings, talk = conversations(rng, [10] * 30, [0.5, 0.5], 0.8, shared=1)
    rows = [
        {"item": i, "rater": r, "label": "xy"[k], "conversation_id": talk[i], "topic": "ab"[i % 2]}
        for i, r, k in ratings
    ]
    if layout == "wide":
        rows = [
            {key: a[key] for key in ("item", "conversation_id", "topic")}
            | {"rater1": a["label"], "rater2": b["label"]}
            for a, b in zip(rows[:300], rows[300:], strict=True)
        ]
    path = jsonl("l.jsonl", rows)

    def widths(**columns):
        report = ownbench.agreement(path, columns=columns)
        every = [report.kappa, report.alpha, report.raw, report.pairs[0].kappa]
        return np.array([each.high - each.low for each in (*every, report.slices[-1].kappa)])

    assert (widths() > 1.8 * widths(cluster="none")).all()
    jsonl(path, [{k.replace("conversation_id", "case_no"): v for k, v in r.items()} for r in rows])
    status = 0 if stats.agreement(ratings).kappa.value >= 0.6 else 1
    named = cli_json("agreement", path, "--cluster", "case_no", status=status)
    assert named["kappa"]["method"].endswith("clustered")


def test_a_raters_own_sessions_are_no_conversations():
    rows = [
        {"item": i, "rater": r, "label": "xy"[i % 2], "session_id": r}
        for i in range(9)
        for r in "ab"
    ]
    report = ownbench.agreement(jsonl("l.jsonl", rows))
    assert ("clustered" in report.kappa.method, "two values" in report.warnings[0]) == (False, True)
    with pytest.raises(InputError, match="one cluster"):
        ownbench.agreement("l.jsonl", columns={"cluster": "session_id"})


def test_a_benchmarks_conversations_reach_its_agreement_and_its_summary():
    rows = [row | {"conversation_id": f"c{k // 4}"} for k, row in enumerate(requests(40))]
    drawn(rows, columns={}, scheme={"options": TEAMS})
    label({"first": truth, "second": sometimes_wrong(10)})
    kappa = ownbench.agreement("support").kappa
    assert kappa.method.endswith("clustered")
    assert ownbench.status().benchmarks[0].kappa == kappa


def test_a_third_rater_who_only_settles_disputes_is_left_out():
    report = cli_json("agreement", INPUTS / "tie-breaker-rater.csv")
    with (INPUTS / "tie-breaker-rater.csv").open() as file:
        first, second = list(zip(*list(csv.reader(file))[1:], strict=True))[1:3]
    assert report["kappa"]["value"] == approx(cohen_kappa_score(first, second))
    assert [report[name]["value"] for name in ("kappa", "alpha")] == approx([0.7, 0.7], abs=0.01)
    assert "annotator3" in report["warnings"][-1]


def settled(rng, n, team, settlers, checked=0.0):
    """Pairs from the `team` label, and a third settles their disputes and checks some others."""
    firsts, thirds = [], []
    for item, labels in enumerate(noisy(rng, 3, n, 0.85).T.tolist()):
        pair = rng.choice(team, 2, replace=False).tolist()
        firsts += zip([item] * 2, pair, labels[:2], strict=True)
        if labels[0] != labels[1] or rng.random() < checked:
            thirds.append((item, rng.choice([r for r in settlers if r not in pair]), labels[2]))
    return firsts, thirds


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    ("n", "team", "settlers", "checked"),
    [(12, "ab", "s", 0), (200, "ab", "s", 0.2), (200, "abcd", "st", 0), (200, "abc", "abc", 0)],
    ids=["few items", "spot checks too", "two seniors", "each other's"],
)
def test_whoever_settles_disputes_and_in_whatever_order(n, team, settlers, checked, scale):
    rng = np.random.default_rng(1)
    firsts, thirds = settled(rng, n, list(team), settlers, checked)
    mixed = [(firsts + thirds)[k] for k in rng.permutation(len(firsts + thirds))]
    right = stats.agreement(firsts, scale=scale, resamples=2)
    for ratings in (firsts + thirds, mixed):
        found = stats.agreement(ratings, scale=scale, resamples=2)
        assert (found.raw.value, found.raw.n) == (approx(right.raw.value), n)
        assert found.kappa.value == approx(right.kappa.value, abs=0.02)
    assert thirds


def test_a_judge_is_set_against_the_independent_labels_only():
    firsts, thirds = settled(np.random.default_rng(2), 100, ["a", "b"], "s")
    judge = [(item, "judge", label) for item, rater, label in firsts if rater == "a"]
    assert kappa_of(firsts + thirds + judge, against="judge") == kappa_of(
        firsts + judge, against="judge"
    )


def test_a_bad_rater_and_gaps_at_random_are_not_taken_for_settling():
    rng, left_out = np.random.default_rng(3), []
    for n in [30, 300] * 50:
        bad, gaps = noisy(rng, 3, n, 0.9), noisy(rng, 5, n, rng.uniform(0.5, 0.95))
        bad[2] = np.where(rng.random(n) < 0.4, rng.integers(1, 6, n), np.nan)
        gaps[rng.random(gaps.shape) < 0.45] = np.nan
        left_out += [independent(given) != given for given in map(triples, (bad, gaps))]
    assert np.mean(left_out) <= 0.03


def test_nq301s_third_annotator(shared_data):
    report = ownbench.agreement(shared_data / "answers/nq301/NQ301_human.tsv")
    assert report.pairs[0].kappa.value == approx(0.735, abs=5e-4)
    # On seven more items the third stood in for the second, and those labels count.
    assert (report.kappa.value, report.kappa.n) == (approx(0.735, abs=2e-3), 1490)


def test_ticks_in_another_order_are_the_same_label():
    assert cli_json("agreement", INPUTS / "multi-label-order.csv")["kappa"]["value"] == 1


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        (["Price", "Speed"], ["speed", "Price"], ["Price"]),
        ("['Price', 'Speed']", '["Speed","Price"]', "['Speed']"),
        ("{'Price', 'Speed'}", "{'Speed', 'Price'}", "{'Speed', 'Care'}"),
        ("Price, Speed", "Speed,Price", "Price, Speed, Care"),
        ("Price|Speed", "Speed; Price", "Care"),
        ("السعر، السرعة", "السرعة، السعر", "السعر"),
        ("Price", {"choices": ["Price"]}, {"choices": ["Price", "Speed"]}),
        ([1, 3], [3, 1], [1, 2]),
        ({"taxonomy": [["a", "b"], ["c"]]}, {"taxonomy": [["c"], ["a", "b"]]}, [["b", "a"], ["c"]]),
    ],
)
def test_every_way_to_write_ticks(one, same, other):
    pairs = [(one, same), (other, other), (same, one), (one, other)]
    rows = [
        {"item": item, "rater": rater, "label": given}
        for item, pair in enumerate(pairs)
        for rater, given in zip("ab", pair, strict=True)
    ]
    assert ownbench.agreement(jsonl("l.jsonl", rows)).raw.value == 0.75


def test_the_order_of_a_ranking_counts():
    assert ownbench.agreement(long([("a;b", "b;a"), ("a;b", "a;b")])).raw.value == 0.5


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


def table(header, row):
    return write("t.csv", "\n".join([header, *(row(n) for n in range(24))]))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,rater1,rater2,model_label,rater_count", lambda n: f"{n},{n % 3},{n % 3},{n % 2},2"),
        ("prompt_id,Walid,David", lambda n: f"{n // 8},{n % 3},{n % 3}"),
        ("id,rater1,rater2", lambda n: f"{n},{n % 2},{('FALSE', 'yes')[n % 2]}"),
        ("id,Ana,Bo", lambda n: f"{n},{'xy'[n % 2]},{'xy'[n % 2] if n % 5 else 'NA'}"),
        ("id,rater1,rater2", lambda n: f"{n},{n % 5},{n % 5}" if n < 23 else "Total,46,40"),
        ("id,item_id,rater,label", lambda n: f"{n},{n // 2},r{n % 2},{n // 2 % 3}"),
        ("task,worker,scores", lambda n: f"{n // 2},r{n % 2},{n // 2 % 3}"),
    ],
)
def test_raters_who_agree_are_found_among_other_cells(header, row):
    report = ownbench.agreement(table(header, row))
    assert (len(report.raters), report.kappa.value) == (2, 1)


@pytest.mark.parametrize(
    ("header", "row", "flag", "answer"),
    [
        (
            "a,b,prediction",
            lambda n: f"{n % 3},{n % 3},{n % 2}",
            "--raters",
            {"raters": ["a", "b"]},
        ),
        ("a,b,gpt-4o", lambda n: f"{n % 3},{n % 3},{n % 2}", "--raters", {"raters": ["a", "b"]}),
        (
            "label_1,label_2,annotator_1,annotator_2",
            lambda n: f"{n % 3},{n % 3},p,q",
            "--raters",
            {"raters": ["label_1", "label_2"]},
        ),
        (
            "rater1_tone,rater2_tone,rater1_fluency,rater2_fluency",
            lambda n: f"{n % 3},{n % 3},{n % 2},{n % 2}",
            "--raters",
            {"raters": ["rater1_tone", "rater2_tone"]},
        ),
        (
            "item,rater,criterion,score",
            lambda n: f"{n // 4},r{n % 2},c{n // 2 % 2},{n // 2 % 3}",
            "--by",
            {"by": ["criterion"]},
        ),
        (
            "item,rater,label,rating",
            lambda n: f"{n // 2},r{n % 2},{n // 2 % 3},{n % 3}",
            "--label",
            {"columns": {"label": "label"}},
        ),
        ("a,b", lambda n: f"{n % 5 + 1},{n % 5 + 1}" if n else "99,99", "'99'", {"kind": "scale"}),
        ("a,b", lambda n: f"{n % 5},{n % 5}" if n else "hm,hm", "'hm'", {"kind": "category"}),
    ],
)
def test_one_answer_settles_a_doubtful_table(header, row, flag, answer):
    with pytest.raises(InputError) as asked:
        ownbench.agreement(table(header, row))
    assert flag in str(asked.value)
    assert ownbench.agreement("t.csv", **answer).kappa.value == 1


def test_counts_of_votes_are_not_taken_for_raters():
    with pytest.raises(InputError, match="which of spam and ham"):
        ownbench.agreement(table("id,spam,ham", lambda n: f"{n},{n % 4},{3 - n % 4}"))


def test_a_title_above_a_wide_table_moves_no_interval():
    def row(n):
        return f"{n},{n % 3},{n % 3 if n % 4 else 0}"

    plain = ownbench.agreement(table("id,rater1,rater2", row)).kappa
    assert ownbench.agreement(table("Our labels\n\nid,rater1,rater2", row)).kappa == plain
