"""A judge against people: agreement, bias, and what the people would have scored."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ownbench import stats
from ownbench.core.estimate import Estimate
from ownbench.core.text import shorten
from ownbench.core.verdicts import Floats, Opinions, Verdicts, graded_first
from ownbench.decision.biases import Rows, length_of, people, position_of, row_design, side
from ownbench.decision.corrected import FEWEST_LABELS
from ownbench.decision.judge_results import Confusion, Disagreement, JudgeReport, Part
from ownbench.decision.measures import slice_members
from ownbench.stats.corrected import Common, Fit, pooled
from ownbench.stats.raters import kappa_of

_JUDGE = " judge"
_NO_LABELS = "uncalibrated: no answer has both the judge's grade and a person's"
_NO_MEAN = Estimate.undefined("categories have no mean")
_MOST_LEVELS = 11
_PART_RESAMPLES = 200


def agreement_of(
    verdicts: Verdicts, judge: Opinions, rows: Rows, resamples: int = 1000
) -> tuple[Estimate, Estimate]:
    """Kappa and raw agreement with each person who graded, as people are set against each other."""
    said, clusters = _comparable(verdicts, judge.scores), row_design(verdicts)[1]
    rows = rows & verdicts.asked & ~np.isnan(said + people(verdicts))
    if not rows.any():
        return Estimate.undefined(_NO_LABELS), Estimate.undefined(_NO_LABELS)
    ratings = [(row, _JUDGE, said[row]) for row in np.flatnonzero(rows).tolist()]
    ratings += _ratings(verdicts, rows)
    kappa = kappa_of(
        ratings,
        against=_JUDGE,
        scale=verdicts.kind == "scale",
        cluster=clusters.item,
        resamples=resamples,
    )
    given = np.array([_comparable(verdicts, own)[rows] for own in verdicts.raters.values()])
    same = (given == said[rows]).sum(axis=0) / (~np.isnan(given)).sum(axis=0)
    return kappa, stats.mean(same, clusters=clusters[rows])


def ceiling_of(verdicts: Verdicts) -> Estimate:
    ratings, clusters = _ratings(verdicts, verdicts.asked), row_design(verdicts)[1]
    return kappa_of(ratings, scale=verdicts.kind == "scale", cluster=clusters.item)


def report_on(verdicts: Verdicts, name: str) -> JudgeReport:
    judge, outcomes = verdicts.judges[name], verdicts.outcomes
    asked = verdicts.asked if judge.asked is None else verdicts.asked & judge.asked
    counted = (asked | ~np.isnan(judge.scores)) & (outcomes.candidate != verdicts.baseline)
    weights, scores = row_design(verdicts)[0][counted], judge.scores[counted]
    numeric = verdicts.kind != "category"

    def case(end: float) -> float | None:
        filled = np.where(np.isnan(scores), end, scores)
        return float(np.average(filled, weights=weights)) if numeric and len(filled) else None

    kappa, raw = agreement_of(verdicts, judge, asked)
    return JudgeReport(
        judge=name,
        rows=int(asked.sum()),
        ungraded=int((asked & np.isnan(judge.scores)).sum()),
        labelled=raw.n,
        kappa=kappa,
        raw=raw,
        uncorrected=_mean(verdicts, judge.scores, counted),
        corrected=_corrected(verdicts, judge, counted) if numeric else _NO_MEAN,
        human=_by_people(verdicts, counted),
        worst_case=case(outcomes.scale[0]),
        best_case=case(outcomes.scale[1]),
        confusion=_confusion(verdicts, judge),
        candidates=[
            _part(verdicts, judge, "candidate", candidate.name, outcomes.candidate == index)
            for index, candidate in enumerate(outcomes.candidates)
            if len(outcomes.candidates) > 1 and index != verdicts.baseline
        ],
        slices=[_part(verdicts, judge, *where, rows & counted) for where, rows in slices(verdicts)],
        position=position_of(verdicts, judge, asked),
        length=length_of(verdicts, judge),
    )


def _groups(verdicts: Verdicts, rows: Rows) -> list[Rows]:
    candidate = verdicts.outcomes.candidate
    return [rows & (candidate == index) for index in np.unique(candidate[rows])]


def _corrected(verdicts: Verdicts, judge: Opinions, rows: Rows) -> Estimate:
    """Candidate by candidate, since the judge's bias and the share graded differ between them."""
    (weights, clusters), groups = row_design(verdicts), _groups(verdicts, rows)
    predicted, fits = verdicts.predictions(judge), []
    common = Common(graded_first(verdicts.outcomes.items)[verdicts.outcomes.item])
    for group in groups:
        own, human = (np.where(group, column, np.nan) for column in (predicted, verdicts.human))
        fit = Fit.of(own, human, weights, clusters, verdicts.outcomes.scale, common=common)
        if fit is None or fit.graded.n < (FEWEST_LABELS if len(groups) > 1 else 2):
            return Estimate.undefined("uncalibrated: too few answers have a person's grade")
        fits.append(fit)
    return pooled(fits, [weights[group].sum() for group in groups]) if fits else _NO_MEAN


def _by_people(verdicts: Verdicts, rows: Rows) -> Estimate:
    if verdicts.kind == "category":
        return _NO_MEAN
    (weights, clusters), graded = row_design(verdicts), ~np.isnan(verdicts.human)
    # The commonest requests stand for themselves, and the sample for all the others.
    drawn = rows & ~graded_first(verdicts.outcomes.items)[verdicts.outcomes.item]
    for group in (group for group in _groups(verdicts, drawn) if (group & graded).any()):
        weights[group] *= weights[group].sum() / weights[group & graded].sum()
    design: dict[str, Any] = {"weights": weights[rows].round(9), "clusters": clusters[rows]}
    return stats.mean(verdicts.human[rows], bounds=verdicts.outcomes.scale, level=0.95, **design)


def slices(verdicts: Verdicts) -> Iterator[tuple[tuple[str, str], Rows]]:
    for by, groups in slice_members(verdicts.outcomes).items():
        for value in sorted(groups):
            yield (by, value), np.isin(verdicts.outcomes.item, groups[value])


def disagreements_of(verdicts: Verdicts, most: int) -> list[Disagreement]:
    """The widest first; among equals, those on which more people agreed."""
    outcomes, judge = verdicts.outcomes, verdicts.main
    said = _comparable(verdicts, judge.scores)
    given = np.array([said * np.nan, *(_comparable(verdicts, r) for r in verdicts.raters.values())])
    apart = np.abs(given - said)
    apart = np.sign(apart) if verdicts.kind == "category" else apart
    nearest = np.nan_to_num(np.fmin.reduce(apart))
    rows = np.flatnonzero(verdicts.asked & (nearest > 1e-9))
    order = np.lexsort((-np.nansum(apart, axis=0)[rows], -nearest[rows]))
    found = []
    for row in rows[order][:most].tolist():
        item, answer = (
            outcomes.items[outcomes.item[row]],
            outcomes.answers and outcomes.answers[row],
        )
        theirs = (_named(verdicts, value) for value in given[:, row] if not np.isnan(value))
        reason = judge.reasons[row] if judge.reasons else answer and answer.reason
        found.append(
            Disagreement(
                item.id,
                outcomes.candidates[outcomes.candidate[row]].name,
                _named(verdicts, said[row]),
                ", ".join(theirs),
                reason or None,
                shorten(item.input, 500) or None,
                shorten(answer.output, 500) if answer else None,
            )
        )
    return found


def _comparable(verdicts: Verdicts, scores: Floats) -> Floats:
    """People pass or fail what a scorer may give partial credit, so half marks count as a pass."""
    if verdicts.by_scorer:
        return np.floor(scores + 0.5)
    return side(scores) if verdicts.kind == "pairwise" else scores.round(9)


def _ratings(verdicts: Verdicts, rows: Rows) -> list[tuple[int, str, float]]:
    return [
        (row, rater, given[row])
        for rater, scores in verdicts.raters.items()
        for given in [_comparable(verdicts, scores)]
        for row in np.flatnonzero(rows & ~np.isnan(given)).tolist()
    ]


def _mean(verdicts: Verdicts, scores: Floats, rows: Rows) -> Estimate:
    if verdicts.kind == "category":
        return _NO_MEAN
    weights, clusters = (column[rows] for column in row_design(verdicts))
    return stats.mean(
        scores[rows], weights=weights, clusters=clusters, bounds=verdicts.outcomes.scale
    )


def _part(verdicts: Verdicts, judge: Opinions, by: str, value: str, rows: Rows) -> Part:
    bias, asked = _NO_MEAN, rows & verdicts.asked
    if verdicts.kind != "category":
        weights, clusters = (column[asked] for column in row_design(verdicts))
        bias = stats.difference(
            judge.scores[asked],
            people(verdicts)[asked],
            weights=weights,
            clusters=clusters,
            bounds=verdicts.outcomes.scale,
        )
    kappa, raw = agreement_of(verdicts, judge, rows, _PART_RESAMPLES)
    mean = _mean(verdicts, judge.scores, rows)
    return Part(by, value, kappa, raw, mean, bias, position_of(verdicts, judge, asked))


def _named(verdicts: Verdicts, value: float) -> str:
    labels, (low, high) = verdicts.labels, verdicts.outcomes.scale
    if verdicts.kind == "category":
        return labels[int(value)]
    step = (value - low) / (high - low) * (len(labels) - 1)
    return labels[round(step)] if labels and abs(step - round(step)) < 1e-6 else f"{value:.3g}"


def _confusion(verdicts: Verdicts, judge: Opinions) -> Confusion:
    said = _comparable(verdicts, judge.scores)
    rated = _ratings(verdicts, verdicts.asked & ~np.isnan(said))
    pairs = np.array([(given, said[row]) for row, _, given in rated]).reshape(-1, 2)
    if verdicts.kind == "scale" and len(np.unique(pairs)) > _MOST_LEVELS:
        pairs = _rounded(pairs, verdicts.outcomes.scale, verdicts.labels)
    levels, codes = np.unique(pairs.ravel(), return_inverse=True)
    counts = np.zeros((len(levels), len(levels)), dtype=int)
    np.add.at(counts, tuple(codes.reshape(-1, 2).T), 1)
    return Confusion([_named(verdicts, level) for level in levels.tolist()], counts.tolist())


def _rounded(values: Floats, scale: tuple[float, float], labels: Sequence[str]) -> Floats:
    span = scale[1] - scale[0]
    step = span / (len(labels) - 1) if labels else 1.0 if 2 <= span <= 10 else span / 10
    return np.asarray(scale[0] + np.round((values - scale[0]) / step) * step)
