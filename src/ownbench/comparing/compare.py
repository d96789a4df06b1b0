"""Comparing candidates: from their outcomes to scores, pairs, a decision and its warnings."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ownbench import stats
from ownbench.comparing.choose import Finding, choose
from ownbench.comparing.evidence import Evidence, PooledEvidence
from ownbench.comparing.figures import GradingOf, Metrics, with_required
from ownbench.comparing.grader import SURE, Doubt, Grader, Grading, turned_against
from ownbench.comparing.groups import breakdowns
from ownbench.comparing.measures import pairs_of, published_figures, scores_of, slices_of
from ownbench.comparing.preferences import close_calls
from ownbench.comparing.raced import RacedEvidence
from ownbench.comparing.results import Comparison, JudgeInfo, Score, Stopping
from ownbench.comparing.sentences import Wording
from ownbench.comparing.tries import luck_warnings
from ownbench.comparing.whole_set import SetEvidence
from ownbench.core import figures
from ownbench.core.errors import Caveat
from ownbench.core.json_data import Lazy
from ownbench.core.language import say
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules
from ownbench.core.secrets import masked
from ownbench.core.text import count, fold, listing, normalise, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import Status
from ownbench.stats.sample import Floats
from ownbench.stats.totals import FORMULAS


def evidence_of(outcomes: Outcomes) -> Evidence:
    """Return the evidence that suits how these outcomes were gathered."""
    if outcomes.raced:
        return RacedEvidence(outcomes)
    if outcomes.counts:
        return SetEvidence(outcomes)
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
    grading_of: GradingOf | None = None,
) -> Comparison:
    """Score the candidates, compare them in pairs and choose, no more firmly than `grader` allows.

    `lengths` has those of each candidate's answers by item, as a model judge saw them.
    `grading_of` is for the other metrics, which otherwise share the `grader`.
    """
    evidence = evidence or evidence_of(outcomes)
    if not outcomes.measures:
        own = outcomes.as_measure("score", "score", main=True, listed=False)
        outcomes = replace(outcomes, measures={"score": own}, metric="score")
    outcomes = with_required(outcomes, rules.require)
    deciding = Grading(evidence, grader, judge)

    def grading(view: Outcomes) -> Grading:
        if view.metric == outcomes.metric:
            return deciding
        return grading_of(view) if grading_of else Grading(evidence_of(view), grader)

    metrics = Metrics(outcomes, rules.require, grading)
    standing = evidence.standing()
    if grader.blind:
        standing = replace(standing, wins=frozenset())
    if lengths is None and grader.model and outcomes.answers:
        lengths = outcomes.per_item(np.array([float(len(a.output)) for a in outcomes.answers]))
    if not grader.checked:
        doubts = [*doubts, *guess_doubts(outcomes, grader)]
    scores = scores_of(outcomes, evidence, standing)
    finding = choose(evidence, outcomes, scores, rules, grader, doubts, lengths, metrics.held)
    if isinstance(evidence, RacedEvidence) and finding.tie_break and finding.by_grades == "winner":
        winner = finding.tie_break.choice
        standing = evidence.with_winner(standing, winner, set(finding.eligible) - {winner})
        ranks = stats.rank_ranges(evidence.size, standing.wins)
        scores = [replace(score, rank=rank) for score, rank in zip(scores, ranks, strict=True)]
    pairs = pairs_of(outcomes, evidence, standing)
    margin = rules.margin * (outcomes.scale[1] - outcomes.scale[0])
    order = sorted(range(len(scores)), key=lambda c: (-standing.means[c], scores[c].candidate))
    decision = Wording(finding, outcomes, scores, pairs, margin, grader, judge).decision()
    return Comparison(
        name=name,
        decision=decision,
        scores=[scores[index] for index in order],
        pairs=pairs,
        slices=slices_of(outcomes, evidence.uncorrected),
        warnings=[
            *warnings,
            *luck_warnings(outcomes, [scores[index] for index in order]),
            *caveats(outcomes, scores, run),
            *(text for score in scores for text in close_calls(score, rules.require)),
            *metrics.warnings(decision.choice),
        ],
        differences=list(differences(outcomes, run)),
        rules=rules,
        run=run,
        outcomes=outcomes,
        judge=judge,
        grader=grader,
        measures=[*metrics.figures(), *published_figures(outcomes, run.method if run else {})],
        breakdowns=Lazy(lambda: breakdowns(outcomes)),
        stopping=_stopping(outcomes, evidence, finding)
        if isinstance(evidence, RacedEvidence)
        else None,
    )


def guess_doubts(outcomes: Outcomes, grader: Grader) -> Iterator[Doubt]:
    """Yield a doubt about the grades for which the scorer had to guess the answer."""
    guessed = outcomes.guessed
    if guessed is None or not guessed.any():
        return

    def against(choice: int) -> Evidence:
        score = turned_against(choice, outcomes, outcomes.score, guessed)
        counts = outcomes.counts
        if counts:
            formula, rows = FORMULAS[counts.formula], counts.row[:, None]
            ends = formula.worst(counts.amounts), formula.best(counts.amounts)
            turned = np.where(outcomes.candidate[rows] == choice, *ends)
            counts = replace(counts, amounts=np.where(guessed[rows], turned, counts.amounts))
        return evidence_of(replace(outcomes, score=score, counts=counts))

    outputs = count(int(guessed.sum()), "output")
    yield Doubt(
        say("in {outputs} the scorer had to guess what the answer is", outputs=outputs),
        grader.next,
        against,
    )


def _stopping(outcomes: Outcomes, evidence: RacedEvidence, finding: Finding) -> Stopping:
    calls = len(outcomes.item)
    further = int((outcomes.repeat >= outcomes.repeats).sum())
    full = len(outcomes.items) * evidence.size * outcomes.repeats + further
    items = {c.name: n for c, n in zip(outcomes.candidates, evidence.asked, strict=True)}
    # A race that faults or a budget ended has not saved the calls that it still needs.
    decided = finding.by_grades in ("winner", "equivalent") and not finding.unproven
    graded = (outcomes.by(name) for name, measure in outcomes.measures.items() if measure.main)
    broke_off = not decided and any((np.isnan(o.score) & o.applies).any() for o in graded)
    choice = finding.tie_break.choice if finding.tie_break else None
    beaten = [
        candidate.name
        for rival, candidate in enumerate(outcomes.candidates)
        if choice not in (None, rival) and evidence.beats(choice or 0, rival)
    ]
    return Stopping("until-decided", calls, full, 0 if broke_off else full - calls, items, beaten)


def caveats(outcomes: Outcomes, scores: Sequence[Score], run: RunInfo | None) -> Iterator[str]:
    """Yield warnings about what was not measured, failed or may mislead."""
    if run and run.scorer["name"] == "votes":
        said = say(
            "The scorer votes grades nothing. `ownbench rank` has the result of people's votes."
        )
        yield Caveat(said, "votes")
    elif blank := [score for score in scores if Status.MISSING in score.statuses]:
        blank.sort(key=lambda score: -score.statuses[Status.MISSING])
        counts = [
            say(
                "{n:,} for {candidate}",
                n=s.statuses[Status.MISSING],
                candidate=s.candidate,
            )
            for s in blank
        ]
        first = scores.index(blank[0])
        what = say("Answers with no grade") if outcomes.answers else say("Blank or absent scores")
        why = _commonest_reason(outcomes, first, Status.MISSING)
        yield say(
            "{what} are unmeasured and left out: {counts}.{why}",
            what=what,
            counts=listing(counts, 4),
            why=why,
        )
    for index, score in enumerate(scores):
        yield from _failure_warnings(outcomes, index, score)
        if run and run.scorer["name"] == "exact" and outcomes.answers:
            yield from _wordy_answer_warnings(outcomes, index)
    if outcomes.raced and outcomes.pooled:
        yield (
            say(
                "This race averaged each item's own {rate}. Run it without --until-decided for "
                "the pooled rate.",
                rate=outcomes.pooled.name.upper(),
            )
        )
    if run and (chance := run.method.get("chance")):
        guessing = [
            s.candidate for s in scores if s.score.low is not None and s.score.low <= chance
        ]
        if guessing:
            yield say(
                "These items cannot tell {guessing} from guessing ({chance:.1%}).",
                guessing=listing(guessing),
                chance=chance,
            )
    if run:
        yield from _server_warnings(run)


def _server_warnings(run: RunInfo) -> Iterator[str]:
    for usage in run.usage:
        if len(usage.versions) > 1:
            yield (
                say(
                    "{candidate}: its answers come from several model versions ({names}). --fresh "
                    "asks the current one for all.",
                    candidate=usage.candidate,
                    names=listing(list(usage.versions)),
                )
            )
        if usage.dropped:
            yield (
                say(
                    "{candidate}: its server refused {names}, so it ran with the server's own "
                    "setting.",
                    candidate=usage.candidate,
                    names=listing(list(usage.dropped)),
                )
            )


def _failure_warnings(outcomes: Outcomes, index: int, score: Score) -> Iterator[str]:
    total = sum(score.statuses.values())
    on = say(" on those items") if outcomes.raced else ""
    for status in (Status.ERROR, Status.JUDGE_ERROR):
        if n := score.statuses.get(status):
            what = (
                say("calls failed or were not made")
                if status is Status.ERROR
                else say("answers could not be graded")
            )
            worst, best = (
                figures.score(x, outcomes.scale) for x in (score.worst_case, score.best_case)
            )
            # People's grades of a random sample speak for the answers that a judge failed on.
            open_ = score.worst_case != score.best_case
            so = (
                say(
                    ", so its score{on} could be from {worst} to {best}",
                    on=on,
                    worst=worst,
                    best=best,
                )
                if open_
                else ""
            )
            reason = _commonest_reason(outcomes, index, status)
            yield say(
                "{candidate}: {n:,} of {total:,} {what}{so}.{reason}",
                candidate=score.candidate,
                n=n,
                total=total,
                what=what,
                so=so,
                reason=reason,
            )
    if n := score.statuses.get(Status.TRUNCATED):
        yield (
            say(
                "{candidate}: {n:,} of {total:,} answers were cut off and count as wrong. If the "
                "limit is yours, raise max_tokens; if the model runs on, set `stop`.",
                candidate=score.candidate,
                n=n,
                total=total,
            )
        )


def _commonest_reason(outcomes: Outcomes, index: int, status: Status) -> str:
    if outcomes.answers is None:
        return ""
    rows = np.flatnonzero((outcomes.candidate == index) & (outcomes.status == STATUS_CODE[status]))
    rows = rows[outcomes.applies[rows]]
    reasons = Counter(outcomes.answers[row].reason or "unknown" for row in rows.tolist())
    cause = shorten(reasons.most_common(1)[0][0], 500)
    label = say("Cause") if len(reasons) == 1 else say("Commonest cause")
    return say(" {label}: {cause}", label=label, cause=cause)


def _wordy_answer_warnings(outcomes: Outcomes, index: int) -> Iterator[str]:
    """Warn if `exact` fails answers that hold the reference, which looks like a weak model."""
    assert outcomes.answers is not None
    own = outcomes.candidate == index
    wrong = own & (outcomes.score == 0) & (outcomes.status == STATUS_CODE[Status.SCORED])
    held = sum(
        any(
            f" {normalise(reference)}" in f" {fold(visible(outcomes.answers[row].output).text)}"
            for reference in outcomes.items[outcomes.item[row]].references
        )
        for row in np.flatnonzero(wrong).tolist()
    )
    if held >= max(3, 0.1 * own.sum()):
        yield (
            say(
                "{name}: {answers} hold the reference among other words. If that is good enough, "
                "use --scorer label or --scorer fact; changing the scorer makes no calls.",
                name=outcomes.candidates[index].name,
                answers=count(held, "wrong answer"),
            )
        )


def differences(outcomes: Outcomes, run: RunInfo | None) -> Iterator[str]:
    """Say which settings are a candidate's own, and so part of what is being compared."""
    if batched := [usage.candidate for usage in (run.usage if run else ()) if usage.batch_size > 1]:
        yield say(
            "The latency of {batched} is a batch's; --batch-size 1 times one request.",
            batched=listing(batched),
        )
    if later := [usage.candidate for usage in (run.usage if run else ()) if usage.batched]:
        yield (
            say(
                "Answers of {later} came through a batch API, so they have no latency. Their cost "
                "is shown at the ordinary price, of which half was paid.",
                later=listing(later),
            )
        )
    settings = [(c.prompt, c.system, c.examples, c.params) for c in outcomes.candidates]
    if settings.count(settings[0]) == len(settings):
        return
    for candidate in outcomes.candidates:
        parts = [
            candidate.prompt is not None and say("its own prompt"),
            candidate.system is not None and say("its own system message"),
            bool(candidate.examples) and count(len(candidate.examples), "example"),
            *(
                f"{k}={shorten(json.dumps(v, ensure_ascii=False))}"
                for k, v in masked(candidate.params).items()
            ),
        ]
        if own := [part for part in parts if isinstance(part, str)]:
            yield say("{name} ran with {own}.", name=candidate.name, own=listing(own, 8))
