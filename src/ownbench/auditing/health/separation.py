"""Items that tell the candidates apart in no way: all fail them, or all score the same."""

from dataclasses import replace

import numpy as np

from ownbench.auditing.health.scored import Scored
from ownbench.auditing.health.verdicts import clear, named, skipped
from ownbench.auditing.phrases import share
from ownbench.core.findings import Finding
from ownbench.core.text import count

PASS = 0.5
# Every set has some hard items and many easy ones. A flag needs the whole interval above these.
_MOST_SHARED, _MOST_IDLE = 0.75, 0.9


def _complete(scored: Scored, check: str) -> Finding | None:
    if len(scored.names) > 1 and not np.isnan(scored.pooled).all():
        return None
    why = "It takes two candidates that were measured on the same items."
    return skipped(check, why, "Run another with `ownbench run`.")


def shared_failures(scored: Scored) -> Finding:
    if lacking := _complete(scored, "shared_failures"):
        return lacking
    known, failed = ~np.isnan(scored.pooled), scored.scores < PASS
    by_all = failed.all(axis=0)
    if not by_all.any():
        return clear("shared_failures", "Every item is passed by some candidate.")
    ids = tuple(scored.outcomes.items[i].id for i in np.flatnonzero(by_all).tolist())
    weights = known * (1 if scored.weights is None else scored.weights)
    best = int(np.argmin(failed @ weights))
    of_all = scored.share(np.where(known, by_all, np.nan))
    of_best = scored.share(np.where(known & failed[best], by_all, np.nan))
    evidence = (
        f"Every candidate fails {count(len(ids), 'item')}, {share(of_all)}: "
        f"{named(ids)}. They make up {share(of_best)} of the errors of {scored.names[best]}, which "
        "makes the fewest."
    )
    finding = replace(clear("shared_failures", evidence, of_all), items=ids)
    if (of_best.low or 0) <= _MOST_SHARED:
        return replace(finding, evidence=f"{evidence} A flag takes over {_MOST_SHARED:.0%}.")
    step = "Another of these models will not help: check these items' references and the prompt."
    return replace(finding, status="flagged", strength="moderate", next=step)


def idle_items(scored: Scored) -> Finding:
    if lacking := _complete(scored, "separate_nobody"):
        return lacking
    known = ~np.isnan(scored.pooled)
    same = known & (np.ptp(np.nan_to_num(scored.scores), axis=0) < 1e-9)
    ids = tuple(scored.outcomes.items[i].id for i in np.flatnonzero(same).tolist())
    estimate = scored.share(np.where(known, same, np.nan))
    evidence = (
        f"All candidates score the same on {count(len(ids), 'item')}, {share(estimate)}, so "
        f"the comparison rests on the other {int(known.sum()) - len(ids):,}."
    )
    finding = replace(clear("separate_nobody", evidence, estimate), items=ids)
    if (estimate.low or 0) <= _MOST_IDLE:
        return replace(finding, evidence=f"{evidence} A flag takes over {_MOST_IDLE:.0%}.")
    step = "Add harder items, or decide on cost. Dropping these would inflate the differences."
    return replace(finding, status="flagged", strength="moderate", next=step)
