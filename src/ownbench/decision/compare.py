"""Outcomes in, Comparison out."""

from collections.abc import Sequence

import numpy as np

from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules
from ownbench.decision.caveats import caveats, differences
from ownbench.decision.choose import choose
from ownbench.decision.evidence import Evidence
from ownbench.decision.judge_results import JudgeInfo
from ownbench.decision.measures import pairs_of, scores_of, slices_of
from ownbench.decision.raced import RacedEvidence
from ownbench.decision.requirements import close_calls
from ownbench.decision.results import Comparison, Stopping
from ownbench.decision.secondary import figures_of
from ownbench.decision.sentences import Wording


def compare_outcomes(
    outcomes: Outcomes,
    rules: Rules,
    name: str,
    run: RunInfo | None = None,
    warnings: Sequence[str] = (),
    evidence: Evidence | None = None,
    judge: JudgeInfo | None = None,
) -> Comparison:
    evidence = evidence or (RacedEvidence if outcomes.raced else Evidence)(outcomes)
    standing = evidence.standing()
    scores = scores_of(outcomes, evidence, standing)
    pairs = pairs_of(outcomes, evidence, standing)
    finding = choose(evidence, outcomes.candidates, scores, rules)
    margin = rules.margin * (outcomes.scale[1] - outcomes.scale[0])
    order = sorted(range(len(scores)), key=lambda c: (-standing.means[c], scores[c].candidate))
    return Comparison(
        name=name,
        decision=Wording(finding, outcomes, scores, pairs, margin, judge).decision(),
        scores=[scores[index] for index in order],
        pairs=pairs,
        slices=slices_of(outcomes, evidence.uncorrected),
        warnings=[
            *warnings,
            *caveats(outcomes, scores, run),
            *(text for score in scores for text in close_calls(score, rules.require)),
        ],
        differences=list(differences(outcomes, run)),
        rules=rules,
        run=run,
        outcomes=outcomes,
        judge=judge,
        measures=list(figures_of(outcomes, run.method if run else {})),
        stopping=_stopping(outcomes, evidence, finding.status == "winner")
        if isinstance(evidence, RacedEvidence)
        else None,
    )


def _stopping(outcomes: Outcomes, evidence: RacedEvidence, decided: bool) -> Stopping:
    calls = len(outcomes.item)
    full = len(outcomes.items) * evidence.size * (int(outcomes.repeat.max()) + 1)
    items = {c.name: n for c, n in zip(outcomes.candidates, evidence.asked, strict=True)}
    # A race that faults or a budget ended has not saved the calls that it still needs.
    broke_off = not decided and bool(np.isnan(outcomes.score).any())
    return Stopping("until-decided", calls, full, 0 if broke_off else full - calls, items)
