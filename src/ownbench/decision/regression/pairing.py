"""Which of a baseline's scores a run's are compared with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ownbench.core.baseline import Baseline
from ownbench.core.errors import InputError
from ownbench.core.text import count, listing, name_key
from ownbench.decision.evidence import Evidence
from ownbench.decision.regression.graded import is_vouched_for
from ownbench.decision.results import Comparison
from ownbench.stats.sample import Floats

_SAVE_AGAIN = "If the change is meant, make this run the baseline with --save."
# A refreshed benchmark keeps about half of its items, and can still be checked.
_LEAST_SHARED = 1 / 3


def earlier_scores(
    now: Baseline, then: Baseline, candidates: Sequence[str], warnings: list[str]
) -> dict[str, Floats]:
    """By candidate, in the order of today's items. NaN where the baseline has no such item."""
    if now.scorer and then.scorer and then.scorer not in (now.scorer, *now.earlier_scorers):
        raise InputError("the baseline was graded by another scorer or judge.", _SAVE_AGAIN)
    if now.scale != then.scale:
        cause = f"the baseline's scores run over {then.scale}, and these over {now.scale}."
        raise InputError(cause, "State the scale of both with --scale.")
    places = {id_: place for place, id_ in enumerate(then.items)}
    changed = {
        id_
        for id_, content in now.items.items()
        if content and then.items.get(id_) not in (None, content)
    }
    if not (shared := places.keys() & now.items.keys() - changed):
        raise InputError(
            f"no item of {now.benchmark} is in the baseline as it is now.", _SAVE_AGAIN
        )
    if len(shared) < _LEAST_SHARED * len(then.items):
        raise InputError(
            f"this run has only {len(shared):,} of the baseline's {len(then.items):,} items as "
            "they were, so it cannot show that nothing dropped.",
            f"Run the same items, on the same half and with the same --limit. {_SAVE_AGAIN}",
        )
    rivals = held_to(candidates, list(then.scores))
    unheld = [name for name in candidates if name not in rivals]
    if unheld and (absent := [name for name in then.scores if name not in now.scores]):
        # Most likely renamed, and the others would pass in its place.
        raise InputError(
            f"the baseline has {listing(absent)}, and this run has {listing(unheld)} instead.",
            f"Keep the names (-m NAME=SPEC), or pick some with -m NAME. {_SAVE_AGAIN}",
        )
    warnings += _differences(now, then, len(changed), rivals, candidates)
    return {
        name: np.array(
            [then.scores[rival][places[id_]] if id_ in shared else None for id_ in now.items],
            dtype=np.float64,
        )
        for name, rival in rivals.items()
    }


def baseline_of(result: Comparison) -> Baseline:
    """Return what later runs are held to: the scores, and how much those of a census vary."""
    outcomes = result.outcomes
    found = Baseline.of(result.name, outcomes, result.run, result.members)
    found = replace(found, checked=is_vouched_for(result))
    if (factors := outcomes.variance_factors()) is None:
        return found
    evidence = Evidence(outcomes)
    noise = {
        candidate.name: np.where(factors < 1, evidence.noise(index), 0.0).tolist()
        for index, candidate in enumerate(outcomes.candidates)
    }
    return replace(found, noise=noise)


def earlier_noise(now: Baseline, then: Baseline, candidates: Sequence[str]) -> dict[str, Floats]:
    """As `earlier_scores`, their variance from run to run, where the baseline says."""
    found = {}
    for name, rival in held_to(candidates, list(then.scores)).items():
        if rival in then.noise:
            by_id = dict(zip(then.items, then.noise[rival], strict=True))
            found[name] = np.array([by_id.get(id_, 0.0) for id_ in now.items])
    return found


def check_slices(now: Baseline, then: Baseline, columns: Sequence[str]) -> None:
    """A slice that must not fail must not pass by vanishing either."""
    for column in columns:
        key = name_key(column)
        if gone := set(then.slices.get(key, ())) - set(now.slices.get(key, ())):
            raise InputError(
                f"this run has no items for {count(len(gone), 'value')} of '{column}' that the "
                "baseline has.",
                f"Bring them back, or name the values: --slice {column}=VALUE. {_SAVE_AGAIN}",
            )


def held_to(candidates: Sequence[str], earlier: Sequence[str]) -> dict[str, str]:
    """Whose earlier scores each candidate is compared with."""
    if len(earlier) == 1 and earlier[0] not in candidates:
        return dict.fromkeys(candidates, earlier[0])
    if not (same := {name: name for name in candidates if name in earlier}):
        raise InputError(
            f"the baseline has {listing(list(earlier))}, and none of {listing(list(candidates))}.",
            "Keep their names (-m NAME=SPEC), or save a baseline of one with -m NAME.",
        )
    return same


def _differences(
    now: Baseline, then: Baseline, changed: int, rivals: Mapping[str, str], asked: Sequence[str]
) -> Iterator[str]:
    # A table has no scorer, and names its protocol in another way than a run does.
    alike = (now.scorer is None) == (then.scorer is None)
    if alike and now.task and then.task and now.task != then.task:
        yield "The prompt or the protocol is not the baseline's, and is a part of any change."
    if then.scorer in now.earlier_scorers:
        yield (
            "An earlier version of the scorer graded the baseline, and that is a part of any "
            "change. Save it again with --save."
        )
    if changed:
        yield f"{count(changed, 'item')} changed since the baseline and cannot be compared with it."
    if new := len(now.items.keys() - then.items.keys()):
        yield f"The baseline lacks {count(new, 'item')} of these, where no drop can be seen."
    if gone := len(then.items.keys() - now.items.keys()):
        yield f"This run lacks {gone:,} of the baseline's {count(len(then.items), 'item')}."
    if unheld := [name for name in asked if name not in rivals]:
        yield f"The baseline has no scores of {listing(unheld)}."
    if absent := [name for name in then.scores if name not in (*rivals.values(), *now.scores)]:
        yield f"This run has no scores of {listing(absent)}, which the baseline has."
