"""A review's verdict holds however people go about it, and takes little reading."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from support.reviews import codes_of, contest, doubled, played

from ownbench.comparing.reviewed.readings import UNMEASURED, Marks


def equals(rng, candidates, n, *, clusters=None):
    """Candidates that are right as often as each other. Those that are wrong may agree."""
    draws = rng.random((candidates, n))
    if clusters is not None:
        # Whoever is good at a conversation is good at all of it.
        draws = draws[:, clusters]
    right = draws < 0.7
    return np.where(right, 0, rng.integers(1, 3, right.shape)), right


def read_to_the_end(game, right, marks=None):
    """Yield the evidence after every few items, for a reviewer who may stop at any of them."""
    truth = dict(zip(game.lineup.codes.flat, 1.0 * right.ravel(), strict=True))
    marks = {} if marks is None else marks
    every = game.given(Marks(marks)).readings.wanted(game.lineup.pairs)
    for number, wanted in enumerate(list(every), 1):
        marks |= {code: truth[code] for code in wanted.unread}
        if number % (2 if number < 30 else 10) == 0:
            yield game.given(Marks(marks)).evidence


def plain(rng):
    answers, right = equals(rng, 2, 600)
    return read_to_the_end(contest(answers), right)


def weighted(rng):
    answers, right = equals(rng, 2, 600)
    game = contest(answers, weights=rng.integers(1, 5, 600) ** 2)
    return read_to_the_end(game, right)


def in_conversations(rng):
    clusters = np.sort(rng.integers(0, 120, 600))
    answers, right = equals(rng, 2, 600, clusters=clusters)
    return read_to_the_end(contest(answers, clusters=clusters), right)


def with_a_biased_judge(rng):
    answers, right = equals(rng, 2, 600)
    judged = np.where(rng.random(right.shape) < 0.1, ~right, right).astype(float)
    judged[0, rng.random(600) < 0.8] = 1.0
    return read_to_the_end(contest(answers, forecasts=judged), right)


def with_a_latecomer(rng):
    answers, right = equals(rng, 3, 500)
    marks = {}
    yield from read_to_the_end(contest(answers[:2]), right[:2], marks)
    yield from read_to_the_end(contest(answers), right, marks)


@pytest.mark.parametrize(
    "review", [plain, weighted, in_conversations, with_a_biased_judge, with_a_latecomer]
)
def test_among_equals_a_winner_is_seldom_named(review, some_of):
    trials = some_of(450)
    reviews = (review(np.random.default_rng(seed)) for seed in range(trials))
    false = sum(any(evidence.standing().wins for evidence in looks) for looks in reviews)
    print(f"{false / trials:.1%} false winners")
    assert false <= 0.05 * trials


def apart(rng, n, gap, differ=0.3):
    """Two candidates, the first better by `gap`. Where they differ, just one is right."""
    draws = rng.random(n)
    right = np.array([draws > (differ - gap) / 2, (draws <= (differ - gap) / 2) | (draws > differ)])
    return np.where(right, 0, 1), right


def test_a_loss_just_beyond_the_margin_is_seldom_said_to_be_within_it(some_of):
    def wrongly(seed):
        answers, right = apart(np.random.default_rng(seed), 1500, gap=0.031)
        last = played(contest(answers), right, at_a_time=15)
        return last.settled and last.finding.tie_break.choice == 1

    trials = some_of(450)
    assert sum(map(wrongly, range(trials))) <= 0.05 * trials


def test_the_intervals_hold_the_truth_where_the_reading_stopped(some_of):
    held = []
    for seed in range(some_of(300)):
        rng = np.random.default_rng(seed)
        answers, right = apart(rng, 800, gap=0.1)
        # Where they agree, both are wrong three times in ten.
        right = right & ~(right.all(axis=0) & (rng.random(800) < 0.3))
        game, marks = contest(answers), {}
        last = played(game, right, at_a_time=10, marks=marks)
        assert last.evidence.score(0).value is None
        truth = dict(zip(codes_of(answers).flat, right.flat, strict=True))
        for wanted in last.readings.without_a_grade(last.evidence.for_scores()):
            marks |= {code: float(truth[code]) for code in wanted.unread}
        evidence = game.given(Marks(marks)).evidence
        found = [evidence.difference(0, 1), evidence.score(0), evidence.score(1)]
        held.append([e.low <= x <= e.high for e, x in zip(found, (0.1, 0.69, 0.59), strict=True)])
    assert np.mean(held, axis=0).min() >= 0.95


def test_a_wide_lead_is_read_until_it_wins_and_never_exceeds_how_often_they_differ():
    # By chance, the first items all differ.
    differ = (np.arange(500) < 12) | (np.arange(500) % 3 == 0)
    right = np.array([np.ones(500, bool), ~differ])
    last = played(contest(np.where(right, 0, 1)), right)
    gap = last.evidence.difference(0, 1)
    assert (last.finding.status, last.summary().read < 12) == ("winner", True)
    assert 0 < gap.low < gap.value == pytest.approx(differ.mean())
    assert gap.high < 0.5


def test_weights_decide_who_is_better():
    heavy = np.random.default_rng(0).random(1500) < 0.2
    right = np.array([heavy, ~heavy])
    answers = np.where(right, 0, 1)
    assert played(contest(answers), right, at_a_time=20).finding.tie_break.choice == 1
    last = played(contest(answers, weights=np.where(heavy, 12, 1)), right, at_a_time=20)
    assert (last.settled, last.finding.tie_break.choice) == (True, 0)


def test_a_good_judge_saves_reading_and_a_useless_one_costs_little(some_of):
    def read(seed, errs):
        rng = np.random.default_rng(seed)
        answers, right = apart(rng, 6000, gap=0.05)
        answers[1] += 2
        judged = None if errs is None else (right ^ (rng.random(right.shape) < errs)).astype(float)
        game = contest(answers, forecasts=judged, has_more=True)
        return played(game, right, at_a_time=40).summary().read

    alone, good, useless = (
        np.mean([read(seed, errs) for seed in range(some_of(120))]) for errs in (None, 0.03, 0.5)
    )
    print(f"Items read: {alone:.0f} alone, {good:.0f} and {useless:.0f} with the judges.")
    assert good < 0.85 * alone
    assert useless < 1.5 * alone


def test_what_is_skipped_or_never_came_cannot_make_a_winner():
    answers, right = equals(np.random.default_rng(1), 2, 800)
    codes, second_wins = codes_of(answers), right[1] & ~right[0]
    marks = dict(
        zip(codes[:, ~second_wins].flat, 1.0 * right[:, ~second_wins].ravel(), strict=True)
    )
    skipping = contest(answers).given(Marks(marks, skipped=set(codes[:, second_wins].flat)))
    answers[1, second_wins] = UNMEASURED
    failing = contest(answers).given(Marks(marks))
    for position in (skipping, failing):
        assert position.evidence.difference(0, 1).low > 0.1
        assert (position.settled, position.finding.status) == (False, "provisional")


def test_grades_beyond_an_unread_item_do_not_count():
    """Whoever reads only what they like has drawn no sample."""
    answers, right = equals(np.random.default_rng(2), 2, 800)
    liked = right[0] & ~right[1]
    marks = dict(zip(codes_of(answers)[:, liked].flat, 1.0 * right[:, liked].ravel(), strict=True))
    assert not contest(answers).given(Marks(marks)).settled


def test_a_beaten_candidate_is_read_no_further():
    rng = np.random.default_rng(3)
    right = rng.random((3, 600)) < [[0.8], [0.8], [0.2]]
    answers, marks = np.where(right, 0, [[1], [2], [3]]), {}
    played(contest(answers), right, at_a_time=5, marks=marks)
    assert 0 < sum(code % 16 == 3 for code in marks) < 30 < sum(code % 16 == 1 for code in marks)


@pytest.mark.parametrize(
    ("rates", "census", "judge"),
    [
        ((0.7, 0.7, 0.55), 10, False),
        pytest.param((0.7, 0.7, 0.35), 0, False, marks=pytest.mark.thorough),
        pytest.param((0.7, 0.7, 0.7, 0.5), 0, False, marks=pytest.mark.thorough),
        pytest.param((0.7, 0.7, 0.35), 0, True, marks=pytest.mark.thorough),
    ],
)
def test_a_review_that_stops_asking_the_beaten_keeps_its_error_rates(rates, census, judge, some_of):
    trials, spared, false, wrong, held = some_of(240), 0, 0, 0, []
    for seed in range(trials):
        rng, marks = np.random.default_rng(seed), {}
        right = rng.random((len(rates), 800)) < np.array(rates)[:, None]
        right[:, :census] = True
        truth = 0.3 + 0.7 * np.array(rates) if census else rates
        answers = np.where(right, 0, rng.integers(1, 3, right.shape))
        judged = None
        if judge:
            # It flatters the first candidate.
            judged = 1.0 * (right ^ (rng.random(right.shape) < 0.1))
            judged[0, rng.random(800) < 0.8] = 1.0
        looks = list(doubled(answers, right, 100, marks=marks, census=census, judged=judged))
        last, lineup = looks[-1], looks[-1].contest.lineup
        spared += lineup.unasked.any()
        wins = {win for look in looks for win in look.evidence.standing().wins}
        false += any(truth[a] <= truth[b] for a, b in wins)
        wrong += last.finding.status == "winner" or truth[last.finding.tie_break.choice] < truth[0]
        grades = dict(zip(codes_of(answers).flat, 1.0 * right.ravel(), strict=True))
        for wanted in last.readings.without_a_grade(last.evidence.for_scores()):
            marks |= {code: grades[code] for code in wanted.unread}
        evidence, weakest = last.contest.given(Marks(marks)).evidence, len(rates) - 1
        found = [evidence.difference(0, weakest), evidence.score(0), evidence.score(weakest)]
        known = (truth[0] - truth[-1], truth[0], truth[-1])
        held.append([e.low <= x <= e.high for e, x in zip(found, known, strict=True)])
    print(f"Of {trials}: {spared} spared, {false} false wins, {wrong} wrong verdicts.")
    print(f"The intervals held {np.mean(held, axis=0).round(3)}.")
    assert spared > 0.7 * trials
    assert max(false, wrong) <= 0.05 * trials
    assert np.mean(held, axis=0).min() >= 0.95


def test_a_spared_candidate_is_asked_again_when_the_leader_falls():
    # The first beats the third on the first draw, and then falls behind the second.
    item = np.arange(800)
    right = np.array([item < 100, item >= 100, item >= 100])
    right[1, :100], right[2, :100] = item[:100] % 25 > 0, item[:100] % 8 > 0
    right[0, 100:] = item[100:] % 2
    first, *later = doubled(np.where(right, 0, [[1], [2], [3]]), right, 100, marks={})
    assert (first.evidence.standing().wins, first.contenders) == ({(0, 2)}, {0, 1})
    assert [(look.lacks_answers, look.settled) for look in later] == [(True, False), (False, True)]
    # The third has come to be as good as the second, which only its further answers show.
    assert [look.finding.status for look in later] == ["provisional", "equivalent"]
    assert not later[-1].contest.lineup.unasked.any()


def test_a_review_ends_where_the_choice_beats_only_the_one_that_beat_the_spared():
    item = np.arange(200)
    right = np.array([(item % 14 != 1) | (item >= 40), item < 40, item % 3 > 0])
    answers, unasked = np.where(right, 0, [[1], [2], [3]]), item >= [[200], [200], [40]]
    marks = Marks(dict(zip(codes_of(answers).flat, 1.0 * right.ravel(), strict=True)))
    last = contest(answers, unasked=unasked, has_more=True).given(marks)
    assert last.evidence.standing().wins == {(0, 1), (1, 2)}
    assert (last.finding.status, last.settled) == ("equivalent", True)


def test_a_few_dozen_items_settle_a_wide_gap_in_mmlu_pro(shared_data, request):
    table = pd.read_csv(shared_data / "results/mmlu_pro/letters.csv.gz", keep_default_na=False)
    key, *letters = (
        np.array([ord(letter) - ord("A") if letter else -1 for letter in table[name]])
        for name in table.columns[1:6]
    )
    thorough = request.config.getoption("thorough")
    for pair in map(np.array, combinations(letters, 2)):
        gap, read = abs(np.diff((pair == key).mean(axis=1))[0]), []
        for seed in range(100 if thorough else 15):
            order = np.random.default_rng(seed).permutation(len(key))[: None if thorough else 4000]
            answers = pair[:, order]
            last = played(contest(answers), answers == key[order], at_a_time=5 if gap > 0.1 else 20)
            read.append(last.summary().read)
        print(f"A gap of {gap:.1%} took {np.median(read)} items.")
        assert np.median(read) <= (80 if gap >= 0.1 else 450)


def test_the_choice_is_that_of_people_in_nq301(shared_data, some_of):
    table = pd.read_json(shared_data / "answers/nq301/answers.jsonl.gz", lines=True)
    said, graded = (
        table.pivot(index="id", columns="candidate", values=v) for v in ("output", "human")
    )
    near = []
    for pair in map(list, combinations(graded.columns, 2)):
        both = graded[pair].dropna()
        right, texts = both.to_numpy(bool).T, said.loc[both.index, pair].to_numpy(str).T
        answers = np.array([np.zeros(len(both), int), texts[0] != texts[1]])
        for _ in range(some_of(6)):
            order = np.random.default_rng(len(near)).permutation(len(both))
            last = played(contest(answers[:, order]), right[:, order], at_a_time=10)
            scores = right.mean(axis=1)
            near.append(scores.max() - scores[last.finding.tie_break.choice] <= 0.03)
    print(f"{np.mean(near):.1%} of the choices are within the margin.")
    assert np.mean(near) >= 0.9
