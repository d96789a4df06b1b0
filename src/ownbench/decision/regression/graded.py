"""The gate is no firmer than its grader."""

from dataclasses import replace

import numpy as np

from ownbench.decision.judged import WEAK_KAPPA
from ownbench.decision.regression.results import Finding
from ownbench.decision.results import Comparison

_MOST_SKIPPED = 0.05


def is_vouched_for(result: Comparison) -> bool:
    """Say whether people checked the grader, and agree with it enough to go by its own scores."""
    judge = result.judge
    if judge is None or not judge.corrected:
        return False
    if max(judge.skipped.values(), default=0.0) > _MOST_SKIPPED:
        return False
    # Kappa is undefined where people and the grader all gave one and the same grade.
    agreement = judge.raw.value if judge.kappa.value is None else judge.kappa.value
    return (agreement or 0.0) >= WEAK_KAPPA


def as_graded(finding: Finding, result: Comparison, margin: float, *, vouched: bool) -> Finding:
    """Lower a finding to what its grader can bear. `vouched` may come from the baseline's run."""
    grader = result.grader
    if finding.status == "incomplete":
        return finding
    if result.judge and grader.checked and finding.floor is not None and finding.slice is None:
        # This is the corrected score, which is too kind if people skipped the poor answers.
        skipped, lowest = result.judge.skipped.get(finding.candidate, 0.0), result.outcomes.scale[0]
        worst = (1 - skipped) * (finding.score.value or 0.0) + skipped * lowest
        if finding.status != "passed" or not skipped or worst >= finding.floor:
            return finding
        doubt = "The answers that people skipped could put it under its floor: have them graded."
    elif vouched:
        return finding
    elif grader.grounds == "sure":
        if finding.status != "passed" or not _guesses_could_undo(finding, result, margin):
            return finding
        doubt = f"The scorer had to guess what some answers are: {grader.next}."
    elif grader.checked:
        doubt = (
            f"People agree too little with the {grader.role}, or skipped too many answers, to go "
            "by its own scores."
        )
    else:
        doubt = grader.caution
    # A stand-in's alarm is worth a look, so a failure stays one, unless it can tell no truth.
    failed = finding.status == "failed" and not grader.blind
    reason = f"As graded, {finding.reason[0].lower()}{finding.reason[1:]}"
    return replace(
        finding, status="failed" if failed else "inconclusive", reason=reason, doubt=doubt
    )


def _guesses_could_undo(finding: Finding, result: Comparison, margin: float) -> bool:
    """Say whether a pass would be lost if every answer that was guessed to be right were wrong."""
    outcomes = result.outcomes
    if outcomes.guessed is None:
        return False
    names = [candidate.name for candidate in outcomes.candidates]
    at_stake = np.where(outcomes.guessed, outcomes.score, 0.0)
    by_item = np.nan_to_num(outcomes.per_item(at_stake)[names.index(finding.candidate)])
    by, _, value = (finding.slice or "").partition("=")
    weights = [item.weight if item.slices.get(by, "") == value else 0.0 for item in outcomes.items]
    if not (lost := float(np.average(by_item, weights=weights))):
        return False
    if finding.floor is not None:
        return (finding.score.value or 0.0) - lost < finding.floor
    return (finding.loss_bound or 0.0) + lost > margin
