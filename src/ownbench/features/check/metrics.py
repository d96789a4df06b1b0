"""The metrics that a check guards: the deciding one, each scorer's, and those with limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ownbench.comparing.requirements import limit_in_words
from ownbench.comparing.results import Comparison, Figure
from ownbench.core.errors import InputError
from ownbench.core.text import listing
from ownbench.features.check.baseline import Baseline
from ownbench.features.check.regression import MOST_WORSE, SAVE_AGAIN
from ownbench.features.check.result import Finding, Standing
from ownbench.running.stored.other_tries import scorer_of

_STANDINGS: dict[str, Standing] = {"met": "passed", "unproven": "inconclusive"}


def guarded_metrics(result: Comparison) -> dict[str, Comparison]:
    """Return the result as if each of them decided, the deciding one first. More is better."""
    found = {result.metric: result}
    for figure in result.measures:
        measure = result.outcomes.measures.get(figure.name)
        if measure and (measure.main or measure.own or figure.limit) and not measure.open_ended:
            found.setdefault(figure.name, _by(result, figure))
    return found


def _by(result: Comparison, figure: Figure) -> Comparison:
    outcomes, run = result.outcomes.by(figure.name), result.run
    if figure.falling and not outcomes.pooled:
        outcomes = replace(outcomes, score=sum(outcomes.scale) - outcomes.score, counts=None)
    return replace(
        result,
        outcomes=outcomes,
        grader=figure.grader,
        judge=figure.judge,
        run=run and replace(run, scorer=scorer_of(run, outcomes, figure.name)),
        decision=replace(result.decision, margin=result.rules.margin * np.ptp(outcomes.scale)),
    )


def matched(
    now: Mapping[str, Baseline], then: Baseline, result: Comparison, warnings: list[str]
) -> dict[str, Baseline]:
    """Return the baseline of each of a result's metrics that has one."""
    deciding, scorers = next(iter(now)), result.scorers
    if then.metric is None:
        # It is of a lone scorer, which need not be the one that decides now.
        own = [name for name in now if name in scorers]
        same = [n for n in own if then.scorer in (now[n].scorer, *now[n].earlier_scorers)]
        found = dict.fromkeys((same or own or [deciding])[:1], then)
    else:
        found = {then.metric: then, **then.others}
        if len(now) == len(found) == 1 and deciding in scorers and not then.formula:
            return {deciding: then}
    for figure in (each for each in result.measures if each.name in found.keys() - now.keys()):
        if not figure.limit:
            cause = f"{figure.name} was from 0 to 1 in the baseline, and now goes beyond that."
            raise InputError(cause, f"If it is a count, limit it: --require '{figure.name}<=1'.")
        del found[figure.name]
    if gone := [name for name in found if name not in now]:
        raise InputError(f"the baseline has {listing(gone)}, which this run lacks.", SAVE_AGAIN)
    if deciding not in found:
        raise InputError(f"the baseline has no {deciding}, which decides.", SAVE_AGAIN)
    if new := [name for name in now if name not in found]:
        warnings.append(f"The baseline has no {listing(new)}, so no drop in it can be seen.")
    return {name: found[name].facing(now[name]) for name in now if name in found}


def unsure_directions(result: Comparison, findings: Sequence[Finding]) -> Iterator[str]:
    """Warn where a value of the user's function failed, though nothing says that more is better."""
    failed = {each.metric for each in findings if each.status == "failed"}
    for figure in (each for each in result.measures if each.name in failed):
        if result.outcomes.measures[figure.name].own and not (figure.limit or figure.falling):
            yield f"More {figure.name} is taken to be better. If less is, give it an upper limit."


def limits(result: Comparison, candidates: Sequence[str]) -> Iterator[Finding]:
    """Hold each candidate to the limits on metrics."""
    for figure in (each for each in result.measures if each.limit):
        yield from (_limit(result, figure, candidate) for candidate in candidates)


def _limit(result: Comparison, figure: Figure, candidate: str) -> Finding:
    assert figure.limit is not None
    status = _STANDINGS.get(figure.meets[candidate], "failed")
    wanted, grader = limit_in_words(figure.limit, figure.scale), figure.grader
    reason = {
        "passed": f"It is {wanted}, as all of its interval is.",
        "inconclusive": f"It must be {wanted}, which these results do not yet show.",
        "failed": f"It must be {wanted}, and is not.",
    }[status]
    return Finding(
        candidate,
        None,
        "limit",
        status,
        reason,
        figure.scores[candidate],
        figure.limit.limit,
        worse=_furthest(result, figure, candidate) if status == "failed" else (),
        doubt=grader.caution if grader.unchecked else None,
        metric=figure.name,
        scale=figure.scale,
    )


def _furthest(result: Comparison, figure: Figure, candidate: str) -> list[str]:
    """Return the ids of the items that are furthest on the wrong side of a limit."""
    assert figure.limit is not None
    outcomes = result.outcomes.by(figure.name)
    place = [each.name for each in outcomes.candidates].index(candidate)
    scores = outcomes.per_item(np.where(outcomes.applies, outcomes.score, np.nan))[place]
    values = 1 - scores if figure.falling and outcomes.pooled else scores
    leads = (values - figure.limit.limit) * (1 if figure.limit.at_least else -1)
    order = np.argsort(leads, kind="stable")[:MOST_WORSE]
    return [outcomes.items[position].id for position in order.tolist() if leads[position] < 0]
