"""Run with `pytest -s` to print the figures in docs/sampling.md."""

import os
import subprocess
import sys
import time

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

from ownbench.core.errors import InputError
from ownbench.features.traffic import tagger
from ownbench.features.traffic.tagger import Tagger


def trials(name, texts, labels, seeds):
    """Tag 500 random rows; return the true accuracies on the rest, and the shown ones."""
    texts, labels = np.array(list(texts), dtype=object), np.array(list(labels))
    true, shown, recalls = [], [], []
    for seed in range(seeds):
        tagged, rest = np.split(np.random.default_rng(seed).permutation(len(texts)), [500])
        start = time.perf_counter()
        model = Tagger(list(texts[tagged]), labels[tagged].tolist(), list(texts[rest[:5000]]))
        learnt = time.perf_counter()
        right = np.array(model.tag(list(texts[rest]))) == labels[rest]
        each = (time.perf_counter() - learnt) / len(rest) * 1e6
        true.append(right.mean())
        shown.append(model.accuracy)
        recalls.append([right[labels[rest] == label].mean() for label in np.unique(labels)])
    print(
        f"\n{name}: true {np.mean(true):.3f} ({min(true):.3f} to {max(true):.3f}),",
        f"shown {np.mean([one.value for one in shown]):.3f},",
        f"{learnt - start:.1f} s to learn, {each:.0f} µs a row; recall",
        dict(zip(np.unique(labels).tolist(), np.mean(recalls, 0).round(2).tolist(), strict=True)),
    )
    return true, shown


def test_arbanking77_varieties_from_500_rows(shared_data):
    rows = pl.read_csv(shared_data / "traffic/arbanking77/test.csv.gz")
    true, shown = trials("arbanking77", rows["text"], rows["variety"], seeds=8)
    assert np.mean(true) >= 0.85
    assert np.mean([one.value for one in shown]) == pytest.approx(np.mean(true), abs=0.02)
    assert sum(one.low <= value <= one.high for one, value in zip(shown, true, strict=True)) >= 7


def test_clinc150_domains(shared_data):
    rows = pl.read_csv(shared_data / "traffic/clinc150/queries.csv.gz")
    true, shown = trials("clinc150", rows["text"], rows["domain"], seeds=3)
    assert np.mean(true) >= 0.77
    assert np.mean([one.value for one in shown]) == pytest.approx(np.mean(true), abs=0.04)


def test_a_hard_task_is_shown_as_hard(shared_data):
    rows = pl.read_csv(shared_data / "arabic/sib200_arabic.csv.gz")
    standard = rows.filter(pl.col("variety") == "MSA")["text"].to_list()
    rows = rows.filter((pl.col("variety") != "Najdi") | ~pl.col("text").is_in(standard))
    true, shown = trials("sib200", rows["text"], rows["variety"], seeds=3)
    assert np.mean(true) >= 0.33
    assert np.mean([one.value for one in shown]) == pytest.approx(np.mean(true), abs=0.05)


def test_held_out_scores_equal_refitting_without_the_fold():
    random = np.random.default_rng(0)
    rows, truth, folds = random.random((40, 9)), np.arange(40) % 3, random.integers(0, 15, 40)
    _, held_out = tagger._ridge(sparse.csr_array(rows), truth, folds)
    kernel = rows @ rows.T + tagger._INTERCEPT
    for fold in set(folds):
        out = folds == fold
        oracle = KernelRidge(alpha=tagger._PENALTY, kernel="precomputed")
        oracle.fit(kernel[~out][:, ~out], np.eye(3)[truth[~out]])
        assert held_out[out] == pytest.approx(oracle.predict(kernel[out][:, ~out]))


def test_copies_do_not_make_random_labels_look_learnable():
    shown = []
    for random in map(np.random.default_rng, range(10)):
        texts = ["".join(random.choice(list("abcdefgh "), 30)) for _ in range(150)]
        labels = random.choice(["a", "b"], 150).tolist()
        copied = [*texts, *texts, *(f"{text.upper()}!" for text in texts)]
        shown.append(Tagger(copied, labels * 3).accuracy)
    assert np.mean([one.value for one in shown]) == pytest.approx(0.5, abs=0.05)
    # As wide as for 150 rows, not 450.
    assert min(one.high - one.low for one in shown) > 0.14


def two_topics():
    texts = [f"{start}{number}" for start in ("我的卡丢了", "转账没有到") for number in range(15)]
    return texts, ["卡"] * 15 + ["转账"] * 15


def test_a_script_without_spaces_and_a_label_seen_once():
    texts, labels = two_topics()
    model = Tagger([*texts, "hello"], [*labels, "rare"])
    assert model.tag(["卡丢了怎么办", "转账到了吗"]) == ["卡", "转账"]
    assert {name: one.value for name, one in model.recall.items()} == {
        "卡": 1,
        "转账": 1,
        "rare": 0,
    }


def test_odd_texts_get_the_same_tag_alone_and_in_a_batch():
    model = Tagger(*two_topics())
    odd = ["", "转", " ", "\ud800", "\x00", "卡" * 100_000, "👍"]
    assert model.tag(odd) == [model.tag([text])[0] for text in odd]
    assert model.tag([]) == []


def test_rows_beyond_the_limit_are_sampled(monkeypatch):
    monkeypatch.setattr(tagger, "MOST_ROWS", 24)
    assert Tagger(*two_topics()).accuracy.n == 24


def test_every_process_learns_the_same():
    code = (
        "from ownbench.features.traffic.tagger import Tagger;"
        "model = Tagger([f'{n**5} w{n % 7}' for n in range(60)], list('abc' * 20));"
        "print(model.accuracy, model.tag([f'{n**3} w{n}' for n in range(200)]))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize(
    ("rows", "distinct", "labels", "cause"),
    [
        (0, 1, 1, "0 labels"),
        (50, 50, 1, "1 label,"),
        (10, 10, 2, "at least 20"),
        (100, 4, 2, "4 different texts"),
        (50, 50, 25, "at least 75"),
        (900, 900, 300, "at most 200"),
    ],
)
def test_refusals_give_a_fix_and_quote_no_text(rows, distinct, labels, cause):
    texts = [f"secret {row % distinct}" for row in range(rows)]
    with pytest.raises(InputError, match=cause) as raised:
        Tagger(texts, [f"secret {row % labels}" for row in range(rows)])
    assert raised.value.fix
    assert "secret" not in str(raised.value)
