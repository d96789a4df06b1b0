"""The correction under simulation. Run with -s to see the figures in docs/statistics.md."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from support.tables import table

from ownbench import stats
from ownbench.comparing.compare import compare_outcomes
from ownbench.comparing.judged.evidence import CorrectedEvidence
from ownbench.core.rules import Rules
from ownbench.core.verdicts import Opinions, Verdicts
from ownbench.running.stored.gradebook import sampled_positions
from ownbench.stats.length import length_controlled

N = 500


def judged(random, truth, lenient, harsh):
    return np.where(truth, random.random(N) >= harsh, random.random(N) < lenient).astype(float)


def results(random, skills, labels=100, shared=True, **design):
    """The judge errs on 5% either way, and flatters the first candidate by 10 points more."""
    size = 5 if design.get("clusters") is not None else 1
    truth = np.array([np.repeat(random.random(N // size) < skill, size) for skill in skills])
    extra = [0.1 / (1 - skills[0]), *[0] * (len(skills) - 1)]
    scores = [
        judged(random, own, 0.05 + more, 0.05) for own, more in zip(truth, extra, strict=True)
    ]
    drawn = [random.permutation(N) < labels for _ in skills]
    human = np.where([drawn[0]] * len(skills) if shared else drawn, truth, np.nan)
    outcomes = table(dict(zip("ABCDEF", scores, strict=False)), **design)
    asked = np.ones(human.size, dtype=bool)
    verdicts = Verdicts(
        outcomes, "binary", {"j": Opinions(outcomes.score)}, {}, asked, human.ravel()
    )
    evidence = CorrectedEvidence(verdicts)
    return compare_outcomes(outcomes, Rules(), "", evidence=evidence), outcomes, human


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("design", ["same items", "other items", "weighted", "clustered"])
def test_a_flattering_judge_is_corrected(design):
    random, trials = np.random.default_rng(0), 600 if design == "same items" else 250
    counts = np.zeros(8)
    for _ in range(trials):
        options = {
            "other items": {"shared": False},
            "weighted": {"weights": random.choice([1.0, 5.0], N)},
            "clustered": {"clusters": np.arange(N) // 5},
        }.get(design, {})
        result, outcomes, human = results(random, [0.7, 0.7], **options)
        own = next(row.score for row in result.scores if row.candidate == "A")
        (pair,), raw = result.pairs, outcomes.per_item(outcomes.score)
        sample = {"weights": outcomes.weights(), "clusters": outcomes.clusters()}
        alone, judge_only = stats.mean(human[0], **sample), stats.mean(raw[0], **sample)
        counts += [
            own.low <= 0.7 <= own.high,
            pair.difference.low <= 0 <= pair.difference.high,
            pair.winner is not None,
            judge_only.low <= 0.7 <= judge_only.high,
            stats.paired_test(*raw, **sample) <= 0.05,
            width(own) / width(alone),
            width(pair.difference) / width(stats.difference(*human, **sample)),
            own.value,
        ]
    covers, gap_covers, false, raw_covers, raw_false, wider, gap_wider, mean = counts / trials
    print(f"\n{design}: {(counts / trials).round(3)}")
    assert min(covers, gap_covers) >= 0.92
    assert (false <= 0.055, max(wider, gap_wider) <= 1, mean) == (
        True,
        True,
        pytest.approx(0.7, abs=0.01),
    )
    assert (raw_covers < 0.6, raw_false > 0.3) == (True, True)


def corrected(scores, human, outcomes=None):
    outcomes = outcomes or table(dict(zip("AB", scores, strict=True)))
    asked = np.ones(human.size, dtype=bool)
    judges = {"j": Opinions(outcomes.score)}
    return CorrectedEvidence(Verdicts(outcomes, "binary", judges, {}, asked, human.ravel()))


def test_equal_answers_cancel_in_a_gap():
    random, covered, widths = np.random.default_rng(7), 0, []
    for _ in range(400):
        truth = random.random((2, N)) < [[0.7], [0.5]]
        scores = np.array([judged(random, own, 0.1, 0.1) for own in truth])
        same = random.random(N) < 0.9
        truth[1, same], scores[1, same] = truth[0, same], scores[0, same]
        evidence = corrected(scores, np.where(np.arange(N) < 100, truth, np.nan))
        gap = evidence.difference(0, 1)
        covered += gap.low <= 0.02 <= gap.high
        widths.append(width(gap))
    print(f"\n90% equal answers: covered {covered / 400}, width {np.mean(widths):.3f}")
    assert (covered >= 0.92 * 400, np.mean(widths) < 0.085) == (True, True)


def test_the_commonest_requests_are_graded_first_and_count_exactly():
    random, covered, widths = np.random.default_rng(8), np.zeros(2), []
    weights = np.concatenate([[200, 60, 40], np.full(N - 3, 700 / (N - 3))])
    for _ in range(300):
        # The judge passes B's wrong answer to the commonest request.
        truth = random.random((2, N)) < 0.7
        truth[:, :3] = [[1, 1, 0], [0, 1, 0]]
        scores = np.array([judged(random, own, 0.05, 0.05) for own in truth])
        scores[:, 0] = 1
        outcomes = table(dict(zip("AB", scores, strict=True)), weights=weights)
        items = [replace(i, variance_factor=float(k > 2)) for k, i in enumerate(outcomes.items)]
        drawn = sampled_positions(items, 100)
        assert drawn[:3] == [0, 1, 2]
        human = np.where(np.isin(np.arange(N), drawn), truth, np.nan)
        evidence = corrected(scores, human, replace(outcomes, items=items))
        own, gap = evidence.score(1), evidence.difference(0, 1)
        covered += [own.low <= 0.06 + 0.49 <= own.high, gap.low <= 0.2 <= gap.high]
        widths.append(width(own))
    assert (min(covered) >= 0.92 * 300, np.mean(widths) < 0.12) == (True, True)
    human[1, 0] = np.nan
    assert width(corrected(scores, human, replace(outcomes, items=items)).score(1)) > 0.2


def test_a_true_gap_of_20_points_is_found_though_the_judge_flatters_the_worse():
    random = np.random.default_rng(1)
    found = sum(results(random, [0.5, 0.7])[0].pairs[0].winner == "B" for _ in range(300))
    print(f"\nfound {found / 300:.3f}")
    assert found >= 0.8 * 300


def test_six_equal_candidates_seldom_have_a_false_winner():
    random = np.random.default_rng(2)
    false = sum(any(p.winner for p in results(random, [0.7] * 6)[0].pairs) for _ in range(300))
    assert false <= 0.055 * 300


@pytest.mark.parametrize(
    ("skill", "lenient", "harsh"),
    [(0.7, 0.03, 0.03), (0.5, 0.06, 0), (0.9, 0.03, 0.03), (0.6, 0.2, 0), (0.7, 0.5, 0.5)],
)
def test_coverage_holds_with_30_labels(skill, lenient, harsh):
    random, covered, plain = np.random.default_rng(3), 0, 0
    for _ in range(1000):
        truth = random.random(N) < skill
        judge = judged(random, truth, lenient, harsh)
        found = stats.corrected_mean(judge, np.where(np.arange(N) < 30, truth, np.nan))
        covered += found.low <= skill <= found.high
        fix = truth[:30] - judge[:30]
        error = np.sqrt(fix.var() / 30 + judge[30:].var() / (N - 30))
        plain += abs(judge[30:].mean() + fix.mean() - skill) <= 1.96 * error
    print(f"\n30 labels, {skill, lenient, harsh}: {covered / 1000}, plain {plain / 1000}")
    assert covered >= 920
    assert plain < 920 or skill == 0.7


def test_ratings_are_covered_too():
    random, covered = np.random.default_rng(4), 0
    for _ in range(400):
        truth = random.binomial(9, random.beta(4, 1, N)) + 1.0
        judge = np.clip(truth + random.integers(-1, 3, N), 1, 10)
        found = stats.corrected_mean(
            judge, np.where(np.arange(N) < 40, truth, np.nan), bounds=(1, 10)
        )
        covered += found.low <= 8.2 <= found.high
    assert covered >= 0.92 * 400


def test_the_estimate_is_the_regression_estimator():
    random = np.random.default_rng(5)
    truth = random.random(N)
    judge = np.clip(truth + random.normal(0.1, 0.1, N), 0, 1)
    fit = sm.OLS(truth[:80], sm.add_constant(judge[:80])).fit()
    found = stats.corrected_mean(judge, np.where(np.arange(N) < 80, truth, np.nan))
    assert found.value == pytest.approx(fit.predict([1, judge.mean()])[0])
    assert stats.corrected_mean(judge, truth).value == pytest.approx(truth.mean())


def test_length_control_is_statsmodels_logistic_regression():
    random = np.random.default_rng(6)
    own, rival = random.lognormal(5, 0.6, (2, 900))
    candidate, clusters = np.arange(900) % 3, np.arange(900) // 3
    longer = np.tanh(np.log2((own + 1) / (rival + 1)))
    wins = (random.random(900) < 1 / (1 + np.exp(-longer - 0.5 * candidate))).astype(float)
    design = np.column_stack([np.eye(3)[candidate], longer])
    fit = sm.Logit(wins, design).fit(disp=0, cov_type="cluster", cov_kwds={"groups": clusters})
    found = length_controlled(wins, candidate, (own, rival), np.ones(900), clusters)
    expected = 1 / (1 + np.exp(-np.column_stack([fit.params, fit.conf_int()])[:3]))
    assert [[r.value, r.low, r.high] for r in found.win_rates] == pytest.approx(expected, abs=1e-3)
