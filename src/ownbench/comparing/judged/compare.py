"""Comparing by a judge's scores: how far it is calibrated, and what to beware of in them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ownbench.comparing.compare import compare_outcomes, evidence_of
from ownbench.comparing.evidence import Evidence
from ownbench.comparing.figures import GradingOf
from ownbench.comparing.grader import Doubt, Grader, Grading, turned_against
from ownbench.comparing.judged.calibration import (
    Rows,
    agreement_of,
    jury_of,
    length_of,
    position_of,
    self_preference,
    slices,
)
from ownbench.comparing.judged.evidence import (
    FEWEST_LABELS,
    CorrectedEvidence,
    baseline_score,
    lacking_labels,
)
from ownbench.comparing.results import (
    Comparison,
    Favour,
    JudgeInfo,
    Length,
    Position,
    short_agreement,
)
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules
from ownbench.core.text import count, listing
from ownbench.core.verdicts import Floats, Verdicts, graded_first

WEAK_KAPPA = 0.6
_FALSE_ALARMS = 0.01


def compare_judged(
    verdicts: Verdicts,
    rules: Rules,
    name: str,
    grader: Grader,
    run: RunInfo | None = None,
    warnings: Sequence[str] = (),
    why_not: str = "",
    grading_of: GradingOf | None = None,
) -> Comparison:
    """Compare by a judge's or a scorer's grades, corrected by people's if there are enough.

    Each figure's method says how far the judge behind it can be trusted.
    """
    evidence, grader, judge = judged_grading(verdicts, grader, why_not)
    assert judge is not None
    outcomes = replace(verdicts.outcomes, win_rates=verdicts.kind == "pairwise")
    found = cautions(verdicts, judge.kappa, judge.position, judge.length, judge.self_preference)
    result = compare_outcomes(
        outcomes,
        rules,
        name,
        run,
        [*warnings, *found],
        evidence,
        grader=grader,
        judge=judge,
        doubts=list(_skip_doubts(verdicts)) if judge.corrected else (),
        lengths=_lengths(verdicts) if grader.model else None,
        grading_of=grading_of,
    )
    baseline = None if verdicts.baseline is None else outcomes.candidates[verdicts.baseline].name
    raw = judge.raw_label

    def marked(estimate: Estimate, label: str = judge.label) -> Estimate:
        return replace(estimate, method=f"{estimate.method}; {judge.role}: {label}")

    def own(candidate: str, estimate: Estimate, label: str = judge.label) -> Estimate:
        return (
            baseline_score(estimate.n)
            if candidate == baseline and estimate.n
            else marked(estimate, label)
        )

    return replace(
        result,
        scores=[replace(row, score=own(row.candidate, row.score)) for row in result.scores],
        pairs=[replace(pair, difference=marked(pair.difference)) for pair in result.pairs],
        slices=[
            replace(part, scores={c: own(c, e, raw) for c, e in part.scores.items()})
            for part in result.slices
        ],
    )


def judged_grading(verdicts: Verdicts, grader: Grader, why_not: str = "") -> Grading:
    """Return the evidence of a grader's scores, corrected by people's if there are enough."""
    judge = _judge_info(verdicts, why_not)
    evidence = CorrectedEvidence(verdicts) if judge.corrected else evidence_of(verdicts.outcomes)
    return Grading(evidence, replace(grader, checked=judge.corrected), judge)


def _skip_doubts(verdicts: Verdicts) -> Iterator[Doubt]:
    """Yield a doubt about skipped answers. Skipping just the poor ones leaves a sample too kind."""
    skipped = verdicts.skipped
    if skipped is None or not skipped.any():
        return

    def against(choice: int) -> Evidence:
        human = turned_against(choice, verdicts.outcomes, verdicts.human, skipped)
        return CorrectedEvidence(replace(verdicts, human=human))

    why = say(
        "the {answers} that people skipped could overturn it",
        answers=count(int(skipped.sum()), "answer"),
    )
    yield Doubt(why, say("have another person grade them, with `ownbench serve --grade`"), against)


def _lengths(verdicts: Verdicts) -> Floats | None:
    """Return the length of each candidate's answer to each item."""
    if verdicts.lengths is None:
        return None
    lengths = verdicts.outcomes.per_item(verdicts.lengths)
    if verdicts.baseline is not None and verdicts.rival_lengths is not None:
        met = verdicts.outcomes.per_item(verdicts.rival_lengths)
        lengths[verdicts.baseline] = np.fmax.reduce(met)
    return lengths


def _judge_info(verdicts: Verdicts, why_not: str = "") -> JudgeInfo:
    """Sum up the judge. `why_not` explains a lack of labels, as when a calibration has lapsed."""
    outcomes, judge = verdicts.outcomes, verdicts.main
    kappa, raw = agreement_of(verdicts, judge, verdicts.asked)
    lacking = lacking_labels(verdicts)
    calibrated = bool(raw.n) and not lacking
    names = list(verdicts.jurors or list(verdicts.judges)[:1])
    who = say("The {role}", role=say("jury") if len(names) > 1 else verdicts.role)
    if names != ["judge"]:
        who += say(", {names},", names=listing(names))
    agreed = short_agreement(kappa, raw)
    ends = (
        ""
        if kappa.value is None
        else say(" ({low:z.2f} to {high:z.2f})", low=kappa.low, high=kappa.high)
    )
    measured = say(
        "{agreed}{ends} with people on {answers}",
        agreed=agreed,
        ends=ends,
        answers=count(raw.n, "answer"),
    )
    label = say("{agreed}, corrected", agreed=agreed) if calibrated else say("uncalibrated")
    if calibrated and verdicts.by_scorer:
        summary = say(
            "{who} has {measured}. Scores and gaps are corrected by their grades, to the share of "
            "answers that they would pass.",
            who=who,
            measured=measured,
        )
    elif calibrated:
        summary = say(
            "{who} has {measured}. Scores and gaps are corrected for its bias by their grades.",
            who=who,
            measured=measured,
        )
    elif raw.n:
        summary = say(
            "{who} is uncalibrated for {lacking}, with too few human grades, so no score is "
            "corrected for its bias. So far it has {measured}.",
            who=who,
            lacking=listing(lacking),
            measured=measured,
        )
    else:
        summary = say(
            "{who} is uncalibrated: {why_not}.",
            who=who,
            why_not=why_not or say("no person has checked its grades"),
        )
    plain = evidence_of(outcomes)
    return JudgeInfo(
        judges=names,
        calibrated=calibrated,
        corrected=calibrated,
        label=label,
        summary=summary,
        kappa=kappa,
        raw=raw,
        uncorrected={
            c.name: plain.score(index)
            for index, c in enumerate(outcomes.candidates)
            if index != verdicts.baseline
        },
        position=position_of(verdicts, judge, verdicts.asked),
        length=length_of(verdicts, judge),
        jury=jury_of(verdicts),
        self_preference=list(self_preference(verdicts)),
        role=verdicts.role,
        skipped=_skipped_shares(verdicts),
    )


def _skipped_shares(verdicts: Verdicts) -> dict[str, float]:
    if verdicts.skipped is None:
        return {}
    outcomes, reached = verdicts.outcomes, verdicts.skipped | ~np.isnan(verdicts.human)
    return {
        candidate.name: float(verdicts.skipped[own].mean())
        for index, candidate in enumerate(outcomes.candidates)
        if (own := reached & (outcomes.candidate == index)).any()
    }


def cautions(
    verdicts: Verdicts,
    kappa: Estimate,
    position: Position | None,
    length: Length | None,
    favours: Sequence[Favour],
) -> Iterator[str]:
    """Yield warnings of weak agreement, of biases, and of a sample that does not look random."""
    scale, role = verdicts.outcomes.scale, verdicts.role
    other = say("a judge") if verdicts.by_scorer else say("another judge or prompt")
    if kappa.value is not None and kappa.n >= FEWEST_LABELS and kappa.value < WEAK_KAPPA:
        yield (
            say(
                "The {role}'s kappa with people is {kappa:z.2f}, under {least}. Rely on its "
                "scores only where people's grades correct them, or try {other}.",
                role=role,
                kappa=kappa.value,
                least=WEAK_KAPPA,
                other=other,
            )
        )
    if position and (share := position.first_position).low is not None and _excludes(share, 0.5):
        yield say(
            "The judge picks the first answer {share:.1%} of the time; a flip is a tie.",
            share=share.value,
        )
    if length and _excludes(length.effect, 0):
        size = abs(length.effect.value or 0)
        # Where lengths hardly vary, the line through them can run off the scale.
        effect = (
            figures.points(size, scale) if size < scale[1] - scale[0] else say("the whole scale")
        )
        way = say("adds") if (length.effect.value or 0) > 0 else say("costs")
        what = say("of win rate") if length.controlled else say("beyond what people give")
        yield say(
            "With this {role}, doubling an answer's length {way} {effect} {what}.",
            role=role,
            way=way,
            effect=effect,
            what=what,
        )
    for favour in (favour for favour in favours if (favour.excess.low or 0) > 0):
        yield (
            say(
                "{judge} favours its own family, {names}, by {points} more than the other judges "
                "do.",
                judge=favour.judge,
                names=listing(list(favour.candidates)),
                points=figures.points(favour.excess.value or 0, scale),
            )
        )
    if signs := _signs_of_selection(verdicts):
        yield (
            say(
                "The rows that people graded do not look like a random sample: they differ from "
                "the rest in {signs}. Kappa and corrected scores may be off.",
                signs=listing(signs, 4),
            )
        )


def _excludes(estimate: Estimate, value: float) -> bool:
    known = estimate.low is not None and estimate.high is not None
    return known and not (estimate.low or 0) <= value <= (estimate.high or 0)


def _signs_of_selection(verdicts: Verdicts) -> list[str]:
    """Name the traits in which the rows that people graded differ from the rest.

    Each is tested within a candidate, since the same items may have been graded for all.
    """
    outcomes, graded = verdicts.outcomes, ~np.isnan(verdicts.human)
    traits: dict[str, list[Floats]] = {
        say("the {role}'s scores", role=verdicts.role): [verdicts.main.scores],
        say("their place in the file"): [outcomes.item.astype(np.float64)],
        say("length"): [] if verdicts.lengths is None else [np.log1p(verdicts.lengths)],
    }
    for (by, _), rows in slices(verdicts):
        traits.setdefault(by, []).append(rows.astype(np.float64))
    first = ~np.isnan(outcomes.score) & (outcomes.repeat == 0)
    first &= ~graded_first(outcomes.items)[outcomes.item]
    groups = [first & (outcomes.candidate == c) for c in range(len(outcomes.candidates))]
    chances = {
        name: [_chance(column[rows], graded[rows]) for column in columns for rows in groups]
        for name, columns in traits.items()
    }
    tests = sum(map(len, chances.values()))
    return [name for name, own in chances.items() if min(own, default=1) < _FALSE_ALARMS / tests]


def _chance(values: Floats, drawn: Rows) -> float:
    """Return the chance that a random sample's mean lies so far from the whole's."""
    known = ~np.isnan(values)
    values, drawn = values[known], drawn[known]
    n, size = int(drawn.sum()), len(values)
    if min(n, size - n) < 5 or not np.ptp(values):
        return 1.0
    # Half a step off the gap, or a rare value seen twice would look like a pattern.
    gap = abs(values[drawn].mean() - values.mean()) - np.ptp(values) / min(n, size - n)
    spread = math.sqrt(float(values.var(ddof=1)) * (1 / n - 1 / size))
    return math.erfc(max(float(gap), 0.0) / spread / math.sqrt(2))
