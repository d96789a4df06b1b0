"""What a reader should know before trusting the scores."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ownbench.core import figures
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.secrets import masked
from ownbench.core.text import count, fold, listing, normalise, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import Status
from ownbench.decision.results import Score

LEFT_TO_VOTES = "The scorer votes grades nothing. `ownbench rank` has the result of people's votes."


def caveats(outcomes: Outcomes, scores: Sequence[Score], run: RunInfo | None) -> Iterator[str]:
    if run and run.scorer["name"] == "votes":
        yield LEFT_TO_VOTES
    elif blank := [score for score in scores if Status.MISSING in score.statuses]:
        blank.sort(key=lambda score: -score.statuses[Status.MISSING])
        counts = [f"{s.statuses[Status.MISSING]:,} for {s.candidate}" for s in blank]
        first = scores.index(blank[0])
        what = "Answers with no grade" if outcomes.answers else "Blank or absent scores"
        why = _commonest_reason(outcomes, first, Status.MISSING)
        yield f"{what} are unmeasured and left out: {listing(counts, 4)}.{why}"
    for index, score in enumerate(scores):
        yield from _failures(outcomes, index, score)
        if run and run.scorer["name"] == "exact":
            yield from _wordy(outcomes, index)
    if outcomes.raced and outcomes.pooled:
        yield (
            f"This race averaged each item's own {outcomes.pooled.name.upper()}. Run it without "
            "--until-decided for the pooled rate."
        )
    if run and (chance := run.method.get("chance")):
        guessing = [
            s.candidate for s in scores if s.score.low is not None and s.score.low <= chance
        ]
        if guessing:
            yield f"These items cannot tell {listing(guessing)} from guessing ({chance:.1%})."
    if run:
        yield from _servers(run)


def _servers(run: RunInfo) -> Iterator[str]:
    for usage in run.usage:
        if len(usage.versions) > 1:
            yield (
                f"{usage.candidate}: its answers come from several model versions "
                f"({listing(list(usage.versions))}). --fresh asks the current one for all."
            )
        if usage.dropped:
            yield (
                f"{usage.candidate}: its server refused {listing(list(usage.dropped))}, so it ran "
                "with the server's own setting."
            )


def _failures(outcomes: Outcomes, index: int, score: Score) -> Iterator[str]:
    total, on = sum(score.statuses.values()), " on those items" * outcomes.raced
    for status in (Status.ERROR, Status.JUDGE_ERROR):
        if n := score.statuses.get(status):
            what = (
                "calls failed or were not made"
                if status is Status.ERROR
                else "answers could not be graded"
            )
            worst, best = (
                figures.score(x, outcomes.scale) for x in (score.worst_case, score.best_case)
            )
            # People's grades of a random sample speak for the answers that a judge failed on.
            open_ = score.worst_case != score.best_case
            so = f", so its score{on} could be from {worst} to {best}" * open_
            reason = _commonest_reason(outcomes, index, status)
            yield f"{score.candidate}: {n:,} of {total:,} {what}{so}.{reason}"
    if n := score.statuses.get(Status.TRUNCATED):
        yield (
            f"{score.candidate}: {n:,} of {total:,} answers were cut off and count as wrong. If "
            "the limit is yours, raise max_tokens; if the model runs on, set `stop`."
        )


def _commonest_reason(outcomes: Outcomes, index: int, status: Status) -> str:
    if outcomes.answers is None:
        return ""
    rows = np.flatnonzero((outcomes.candidate == index) & (outcomes.status == STATUS_CODE[status]))
    reasons = Counter(outcomes.answers[row].reason or "unknown" for row in rows.tolist())
    label = "Cause" if len(reasons) == 1 else "Commonest cause"
    return f" {label}: {shorten(reasons.most_common(1)[0][0], 500)}"


def _wordy(outcomes: Outcomes, index: int) -> Iterator[str]:
    """Right answers in a sentence look like a weak model, when it is the scorer that is strict."""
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
            f"{outcomes.candidates[index].name}: {count(held, 'wrong answer')} hold the reference "
            "among other words. If that is good enough, use --scorer label or "
            "--scorer fact; changing the scorer makes no calls."
        )


def differences(outcomes: Outcomes, run: RunInfo | None) -> Iterator[str]:
    """What is a candidate's own, and so part of what is being compared."""
    if batched := [usage.candidate for usage in (run.usage if run else ()) if usage.batch_size > 1]:
        yield f"The latency of {listing(batched)} is a batch's; --batch-size 1 times one request."
    if later := [usage.candidate for usage in (run.usage if run else ()) if usage.batched]:
        yield (
            f"Answers of {listing(later)} came through a batch API, so they have no latency. "
            "Their cost is shown at the ordinary price, of which half was paid."
        )
    settings = [(c.prompt, c.system, c.examples, c.params) for c in outcomes.candidates]
    if settings.count(settings[0]) == len(settings):
        return
    for candidate in outcomes.candidates:
        parts = [
            candidate.prompt is not None and "its own prompt",
            candidate.system is not None and "its own system message",
            bool(candidate.examples) and count(len(candidate.examples), "example"),
            *(
                f"{k}={shorten(json.dumps(v, ensure_ascii=False))}"
                for k, v in masked(candidate.params).items()
            ),
        ]
        if own := [part for part in parts if isinstance(part, str)]:
            yield f"{candidate.name} ran with {listing(own, 8)}."
