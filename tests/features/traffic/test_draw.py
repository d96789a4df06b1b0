from collections import Counter

import numpy as np
import pytest
from pytest import approx
from support.helpers import jsonl, write
from support.traffic import drawn, members, requests

import ownbench
from ownbench import InputError, stats
from ownbench.core.sets import Scheme, Version
from ownbench.features.traffic.draw import chances, draw_members, systematic
from ownbench.features.traffic.survey import LogSource, Recipe, surveyed
from ownbench.project.own.halves import common, split, weighted
from ownbench.project.sealing.sealed import Sealed


def test_each_request_is_drawn_with_the_chance_that_is_recorded():
    chance = chances(np.array([50.0, 9, 4, 2, 1, 1, 1, 0]), 4)
    assert chance == approx([1, 1, 8 / 9, 4 / 9, 2 / 9, 2 / 9, 2 / 9, 0])
    draws = [systematic(chance, np.arange(8), start) for start in np.arange(0.0005, 1, 0.001)]
    assert {len(set(picked)) for picked in draws} == {4}
    assert np.bincount(np.concatenate(draws), minlength=8) / 1000 == approx(chance, abs=0.002)


@pytest.mark.thorough
def test_an_oversampled_stratum_biases_nothing():
    rng = np.random.default_rng(0)
    rows = [
        {**row, "team": "rare" if k % 33 == 0 else row["team"]}
        for k, row in enumerate(requests(1500))
    ]
    right = {row["text"]: rng.random() < (0.2 if row["team"] == "rare" else 0.85) for row in rows}
    # A few requests are very common, as in real traffic.
    log = rows + [rows[k] for k in rng.zipf(1.3, 500) % 300]
    truth = np.mean([right[row["text"]] for row in log])
    estimates, plain = [], []
    recipe = Recipe(by=["team"], oversample={"rare": 10})
    with surveyed(LogSource(log), recipe) as survey:
        traffic = survey.traffic()
        samples = [draw_members(survey, 300, seed, Sealed()).members for seed in range(200)]
    for seed, sample in enumerate(samples):
        frequent = common(sample)
        both = [k for k, member in enumerate(sample) if member.item.id in frequent]
        sealed = split(sample, range(300), both, (), seed)
        version = Version("s", 1, 0, "", Scheme(), traffic, {}, tuple(sample))
        items, _ = weighted(version, [m for k, m in enumerate(sample) if k not in sealed])
        scores = [right[item.input] for item in items]
        census = stats.Census(np.array([item.variance_factor for item in items]))
        weights = [item.weight for item in items]
        estimates.append(stats.mean(scores, weights=weights, census=census))
        plain.append(np.mean(scores))
    found = [estimate.value for estimate in estimates]
    coverage = np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])
    print(
        f"\ntrue {truth:.4f}, weighted {np.mean(found):.4f}, plain {np.mean(plain):.4f}, "
        f"coverage {coverage}"
    )
    assert np.mean(found) == approx(truth, abs=3 * np.std(found) / np.sqrt(200))
    assert coverage >= 0.92
    assert np.mean(plain) < truth - 0.05


def test_the_sample_has_real_proportions_and_follows_its_seed():
    rows = requests(2000)
    result = drawn(rows, n=200)
    assert all(abs(s.sample - s.traffic) <= 1 / 200 for s in result.shares if s.by == "team")
    drawn(rows, "again", n=200)
    drawn(rows, "other", n=200, seed=1)
    first, again, other = (
        [m.item.id for m in members(name)] for name in ("support", "again", "other")
    )
    assert first == again != other


def test_duplicates_and_near_duplicates_collapse_with_their_count():
    texts = [
        "Where is my parcel now?",
        "where is my PARCEL now",
        "Hi, where is my parcel now please!!",
        "where is my parecl now",
    ]
    texts += [
        "أين بطاقتي الجديدة؟",
        "اين بطاقتي الجديده",
        "call 0501234567 today",
        "call 0559876543 today",
    ]
    texts += [
        "I can pay the bill",
        "I can't pay the bill",
        "cancel my order 17 now",
        "cancel my order 18 now",
        "wher is m",
        "???",
    ]
    ownbench.sample([{"text": text} for text in texts], "support")
    assert sorted(m.item.frequency for m in members()) == [1] * 6 + [2, 2, 4]
    assert {"wher is m", "???"} <= {m.item.input for m in members()}


def chat(k, reply="Mail a@example.com"):
    turns = [
        {"role": "user", "content": f"question {k} from b@example.com"},
        {"role": "assistant", "content": reply},
    ]
    return {
        "messages": turns,
        "conversation_id": f"c{k // 2}",
        "timestamp": f"2026-0{1 + k % 6}-15T10:00:00Z",
    }


def test_a_logged_reply_is_a_suggestion_unless_the_user_says_so():
    log = jsonl("log.jsonl", map(chat, range(12)))
    result = ownbench.sample(log, "support", since="2026-03-01", until="2026-06-15")
    assert (result.items, result.to_label, result.masked) == (8, 8, {"e-mail address": 16})
    assert all(not m.given and m.suggestion.startswith("Mail [EMAIL_") for m in members())
    assert set(Counter(m.item.cluster for m in members()).values()) == {2}
    ownbench.sample(log, "trusting", columns={"reference": "reply"}, mask=False)
    assert members("trusting")[0].given == ("Mail a@example.com",)


def test_strata_by_detected_language():
    rows = [{"text": f"where is my order {k}"} for k in range(75)] + [
        {"text": f"أين طلبي رقم {k}"} for k in range(25)
    ]
    result = ownbench.sample(rows, "support", n=20, by=["language"])
    assert [(s.value, s.traffic, s.items) for s in result.shares if s.by == "language"] == [
        ("English", 0.75, 15),
        ("Arabic", 0.25, 5),
    ]


@pytest.mark.parametrize("beside", [False, True])
def test_a_field_is_learnt_from_tagged_rows(beside):
    rows = [
        {"text": f"{row['text']} about {row['team']}", "task": row["team"]} for row in requests(600)
    ]
    options = {"tags": rows[:150]} if beside else {"fill": ["task"]}
    log = [
        {"text": row["text"]} | ({} if beside else {"task": row["task"] * (k < 150)})
        for k, row in enumerate(rows)
    ]
    result = ownbench.sample(log, "support", n=100, by=["task"], **options)
    assert (result.filled[0].accuracy.n, result.filled[0].accuracy.value) == (150, 1)
    assert all(m.item.input.endswith(m.item.slices["task"]) for m in members())


def test_a_field_is_filled_by_asking_a_model_which_spends_the_items(serve):
    class Warnings(ownbench.Progress, list):
        def warn(self, message):
            self.append((message, server.calls))

    server, warnings = serve("It is urgent."), Warnings()
    drawn(requests(10), ask={"mood": ["urgent", "calm"]}, tagger=server.spec, progress=warnings)
    assert {m.item.slices["mood"] for m in members()} == {"urgent"}
    assert ("can never be sealed" in warnings[0][0], warnings[0][1]) == (True, 0)
    assert [(e.role, e.items) for e in ownbench.ledger().exposures] == [("tagger", 10)]
    with pytest.raises(InputError, match="nothing can be sealed"):
        ownbench.seal()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "a/b"}, "cannot name a benchmark"),
        ({"name": "taken"}, "ownbench refresh taken"),
        ({"by": ["taem"]}, "Did you mean 'team'"),
        ({"oversample": {"team=biling": 3}}, "Did you mean 'team=billing'"),
        ({"since": "July"}, "Write it as"),
        ({"n": 0}, "from 2 to"),
        ({"scheme": {"kind": "pairwise"}}, "--pair"),
    ],
)
def test_refusals(options, message):
    drawn(requests(20), "taken")
    with pytest.raises(InputError, match=message):
        drawn(requests(20), **options)
    assert [each.name for each in ownbench.status()] == ["taken"]


def test_a_file_as_windows_saves_it():
    write(
        "log.csv",
        "Export\r\n\r\nText;Team\r\nأين طلبي؟;توصيل\r\nأين مالي؟;فواتير\r\n".encode("cp1256"),
    )
    drawn("log.csv")
    assert sorted(m.given for m in members()) == [("توصيل",), ("فواتير",)]


def test_workers_count_a_log_as_one_process_does(monkeypatch):
    log = [
        {"text": f"{greeting}call me on 05512345{n % 90:02} about card {n % 70}"}
        for n in range(600)
        for greeting in ("", "Hello, ")
    ]

    def counted():
        with surveyed(LogSource(log), Recipe()) as survey:
            return [row.row for row in survey.census], list(survey.frequency)

    alone = counted()
    assert sorted(alone[1]) == [16] * 30 + [18] * 40
    monkeypatch.setattr("ownbench.features.traffic.survey._BATCH_ROWS", 7)
    monkeypatch.setattr("ownbench.features.traffic.survey.cores", lambda: 3)
    assert counted() == alone
