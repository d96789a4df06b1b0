"""Outcomes in, Comparison out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules
from ownbench.core.text import count
from ownbench.decision.caveats import caveats, differences
from ownbench.decision.choose import choose
from ownbench.decision.evidence import Evidence
from ownbench.decision.grader import SURE, Doubt, Grader, turned_against
from ownbench.decision.judge_results import JudgeInfo
from ownbench.decision.measures import pairs_of, scores_of, slices_of
from ownbench.decision.pooled import PooledEvidence
from ownbench.decision.raced import RacedEvidence
from ownbench.decision.requirements import close_calls
from ownbench.decision.results import Comparison, Stopping
from ownbench.decision.secondary import figures_of
from ownbench.decision.sentences import Wording
from ownbench.decision.tries import luck_warnings
from ownbench.stats.sample import Floats


def evidence_of(outcomes: Outcomes) -> Evidence:
    """Return the evidence that suits how these outcomes were gathered."""
    if outcomes.raced:
        return RacedEvidence(outcomes)
    return PooledEvidence(outcomes) if outcomes.pooled else Evidence(outcomes)


def compare_outcomes(
    outcomes: Outcomes,
    rules: Rules,
    name: str,
    run: RunInfo | None = None,
    warnings: Sequence[str] = (),
    evidence: Evidence | None = None,
    *,
    grader: Grader = SURE,
    judge: JudgeInfo | None = None,
    doubts: Sequence[Doubt] = (),
    lengths: Floats | None = None,
) -> Comparison:
    """Score the candidates, compare them in pairs and choose, no more firmly than `grader` allows.

    `lengths` has those of each candidate's answers by item, as a model judge saw them.
    """
    evidence = evidence or evidence_of(outcomes)
    standing = evidence.standing()
    if grader.blind:
        standing = replace(standing, wins=frozenset())
    if lengths is None and grader.model and outcomes.answers:
        lengths = outcomes.per_item(np.array([float(len(a.output)) for a in outcomes.answers]))
    if not grader.checked:
        doubts = [*doubts, *_guesses(outcomes, grader)]
    scores = scores_of(outcomes, evidence, standing)
    pairs = pairs_of(outcomes, evidence, standing)
    finding = choose(evidence, outcomes, scores, rules, grader, doubts, lengths)
    margin = rules.margin * (outcomes.scale[1] - outcomes.scale[0])
    order = sorted(range(len(scores)), key=lambda c: (-standing.means[c], scores[c].candidate))
    return Comparison(
        name=name,
        decision=Wording(finding, outcomes, scores, pairs, margin, grader, judge).decision(),
        scores=[scores[index] for index in order],
        pairs=pairs,
        slices=slices_of(outcomes, evidence.uncorrected),
        warnings=[
            *warnings,
            *luck_warnings(outcomes, [scores[index] for index in order]),
            *caveats(outcomes, scores, run),
            *(text for score in scores for text in close_calls(score, rules.require)),
        ],
        differences=list(differences(outcomes, run)),
        rules=rules,
        run=run,
        outcomes=outcomes,
        judge=judge,
        grader=grader,
        measures=list(figures_of(outcomes, run.method if run else {})),
        stopping=_stopping(outcomes, evidence, finding.by_grades == "winner")
        if isinstance(evidence, RacedEvidence)
        else None,
    )


def _guesses(outcomes: Outcomes, grader: Grader) -> Iterator[Doubt]:
    guessed = outcomes.guessed
    if guessed is None or not guessed.any():
        return

    def against(choice: int) -> Evidence:
        score = turned_against(choice, outcomes, outcomes.score, guessed)
        return evidence_of(replace(outcomes, score=score))

    outputs = count(int(guessed.sum()), "output")
    yield Doubt(f"in {outputs} the scorer had to guess what the answer is", grader.next, against)


def _stopping(outcomes: Outcomes, evidence: RacedEvidence, decided: bool) -> Stopping:
    calls = len(outcomes.item)
    further = int((outcomes.repeat >= outcomes.repeats).sum())
    full = len(outcomes.items) * evidence.size * outcomes.repeats + further
    items = {c.name: n for c, n in zip(outcomes.candidates, evidence.asked, strict=True)}
    # A race that faults or a budget ended has not saved the calls that it still needs.
    broke_off = not decided and bool(np.isnan(outcomes.score).any())
    return Stopping("until-decided", calls, full, 0 if broke_off else full - calls, items)
