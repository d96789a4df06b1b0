"""The names of a run's metrics, and finding the one that a user means."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.language import say
from ownbench.core.outcomes import STATUS_CODE, Measure, Outcomes
from ownbench.core.text import fold, listing, name_key, shorten
from ownbench.core.types import Status

LOST_FINDING, LOST_ANSWERING = "lost_finding", "lost_answering"
STEPS = "steps"

_RATIOS = {"f1": "F1", "precision": "precision", "recall": "recall"}
_OF_ONE_GROUP = re.compile(r"(?:([^.:]+)\.)?(f1|precision|recall):(.+)", re.IGNORECASE | re.DOTALL)
_OF_ALL_GROUPS = re.compile(r"m[ai]cro(?:f1|precision|recall)\Z")
_OTHER_NAMES = {"yes_f1": "f1:yes"}


def is_about_classes(name: str) -> bool:
    """Whether a metric's name asks for counts by class or by field."""
    name = _OTHER_NAMES.get(name, name)
    return bool(_OF_ONE_GROUP.fullmatch(name) or _OF_ALL_GROUPS.search(name_key(name)))


def _derived(main: Measure, label: str, **changes: object) -> Measure:
    plain = replace(main, label=label, main=False, own=False, groups=None, missed=None, warnings=())
    return replace(plain, **changes)  # type: ignore[arg-type]


def of_groups(main: Measure, *, listed: bool) -> dict[str, Measure]:
    """Return the means over a scorer's classes or fields, and the ratios of their totals."""
    if main.groups is None:
        return {}
    kind, counts = main.groups
    shown = "micro_f1" if kind == "field" else "macro_f1" if len(counts.names) > 1 else ""
    found = {}
    for ratio, word in _RATIOS.items():
        own = replace(counts, formula=ratio)
        for name, each in ((f"macro_{ratio}", own), (f"micro_{ratio}", own.in_one_group())):
            label = f"{name[:5].capitalize()}-{word}"
            found[name] = _derived(main, label, counts=each, listed=listed and name == shown)
    return found


def with_measures(
    outcomes: Outcomes, by_scorer: Sequence[Mapping[str, Measure]], *, named: bool = False
) -> Outcomes:
    """Name each scorer's measures, and make the first scorer's own the score.

    A scorer's own is under '' in `by_scorer`. A further value is known by its key, or by
    `SCORER.KEY` where that is not its alone. A lone scorer's own is listed only if it is `named`.
    """
    mains = {own[""].scorer: own[""] for own in by_scorer}
    if len(mains) == 1 and not named:
        mains = {name: replace(main, listed=False) for name, main in mains.items()}
    measures = dict(mains)
    uses = Counter(key for own in by_scorer for key in own)
    for own in by_scorer:
        scorer = own[""].scorer
        for key, measure in own.items():
            if key == scorer and measure.pooled:
                measures[key] = replace(measure, main=True)
            elif key and uses[key] == 1 and key not in mains:
                measures[key] = measure
            elif key and key != scorer:
                measures[f"{scorer}.{key}"] = replace(measure, label=measure.label + f" ({scorer})")
    return replace(outcomes, measures=measures).by(next(iter(mains)))


def with_metric(outcomes: Outcomes, wanted: str) -> tuple[Outcomes, str]:
    """Find the metric that a user means, and list it. Return its name among the measures."""
    measures = outcomes.measures
    if (name := _known(outcomes, wanted)) is not None:
        measure = measures[name]
    elif wanted.startswith("1-") and (rising := _known(outcomes, wanted[2:])):
        name, measure = wanted, _turned(wanted, measures[rising])
        measures = {**measures, rising: as_falling(measures[rising])}
    elif parts := _OF_ONE_GROUP.fullmatch(_OTHER_NAMES.get(wanted, wanted)):
        name, measure = wanted, _of_one_group(outcomes, *parts.groups())
    else:
        raise InputError(f"there is no metric '{shorten(wanted)}'.", _fix(outcomes, wanted))
    return replace(outcomes, measures={**measures, name: replace(measure, listed=True)}), name


def _known(outcomes: Outcomes, wanted: str) -> str | None:
    measures, key = outcomes.measures, name_key(wanted)
    if wanted in measures:
        return wanted
    if wanted.startswith("1-") or _OF_ONE_GROUP.fullmatch(wanted):
        return None
    for name, measure in measures.items():
        if key in (name_key(name), name_key(measure.scorer + name)):
            return name
    if key == "score":
        return outcomes.metric
    first = next(iter(measures.values()), None)
    is_right_or_wrong = first and np.isin(first.score[~np.isnan(first.score)], first.scale).all()
    return next(iter(measures)) if key == "accuracy" and is_right_or_wrong else None


def _fix(outcomes: Outcomes, wanted: str) -> str:
    measures = outcomes.measures
    if several := [
        name for name in measures if name_key(name.partition(".")[2]) == name_key(wanted)
    ]:
        return f"Say which: {listing(several, last='or')}."
    if is_about_classes(wanted):
        return "It needs a scorer of labels or of JSON, such as --scorer label."
    return f"{did_you_mean(wanted, measures)} Another comes from a scorer: --scorer NAME=SPEC."


def as_falling(measure: Measure) -> Measure:
    """Say that less of a measure is better. A candidate's own failure then has the most."""
    if measure.falling or measure.pooled:
        return measure
    failed = (measure.status != STATUS_CODE[Status.SCORED]) & ~np.isnan(measure.score)
    return replace(measure, falling=True, score=np.where(failed, measure.scale[1], measure.score))


def _turned(name: str, measure: Measure) -> Measure:
    """Return 1 − a measure. A candidate's own failure stays the worst there is."""
    if measure.counts or measure.pooled or measure.open_ended:
        raise InputError(f"'{name}' cannot be worked out.", "Name the metric without '1-'.")
    scored = measure.status == STATUS_CODE[Status.SCORED]
    lowest = np.where(np.isnan(measure.score), np.nan, measure.scale[0])
    score = np.where(scored, sum(measure.scale) - measure.score, lowest)
    return _derived(measure, f"1 − {measure.label}", score=score, falling=False)


def _of_one_group(outcomes: Outcomes, scorer: str | None, ratio: str, group: str) -> Measure:
    owners = [m for m in outcomes.measures.values() if m.groups and scorer in (None, m.scorer)]
    offered: list[str] = []
    for main in owners:
        assert main.groups is not None
        counts = main.groups.counts
        same = [code for code, name in enumerate(counts.names) if name == group]
        same = same or [code for code, name in enumerate(counts.names) if fold(name) == fold(group)]
        if same:
            own = replace(counts.of_group(same[0]), formula=ratio.lower())
            word = _RATIOS[ratio.lower()]
            return _derived(main, f"{word[0].upper()}{word[1:]} of {group}", counts=own)
        is_open = np.array([item.half == "open" for item in outcomes.items])[outcomes.item]
        offered += [counts.names[code] for code in np.unique(counts.group[is_open[counts.row]])]
    fix = did_you_mean(group, offered) if owners else _fix(outcomes, f"{ratio}:{group}")
    raise InputError(f"there is no class or field '{shorten(group)}'.", fix)


def decided_by(outcomes: Outcomes, wanted: str | None) -> Outcomes:
    """Make the metric that a user named the score. The scorers' own are then listed beside it."""
    if not wanted:
        return outcomes
    outcomes, name = with_metric(outcomes, wanted)
    measure = outcomes.measures[name]
    if measure.open_ended:
        fix = f"Have it run from 0 to 1, or limit it: --require '{name}<=LIMIT'."
        raise InputError(f"'{name}' has no scale, so it cannot decide.", fix)
    if outcomes.raced and name != outcomes.metric and not measure.bounded_by_item:
        cause = f"a race needs a bounded score for each item, and {name} has none."
        raise InputError(cause, "Run it without --until-decided, which reuses its answers.")
    measures = {n: replace(m, listed=m.listed or m.main) for n, m in outcomes.measures.items()}
    return replace(outcomes, measures=measures).by(name)


def decided_if_graded(outcomes: Outcomes, wanted: str | None) -> Outcomes:
    """Make a run's metric the score, unless it is unknown because no answer has been graded."""
    # A function has then not shown its values, and the cause matters more.
    if wanted and wanted not in outcomes.measures and np.isnan(outcomes.score).all():
        return outcomes
    return decided_by(outcomes, wanted)


def with_losses(outcomes: Outcomes) -> Outcomes:
    """Split what the answers lost by whether a relevant passage was missed, if that is known."""
    mains = [measure for measure in outcomes.measures.values() if measure.main]
    found = next((measure for measure in mains if measure.missed is not None), None)
    of_answers = [measure for measure in mains if measure.missed is None and not measure.counts]
    deciding = outcomes.measures.get(outcomes.metric)
    answer = next((m for m in of_answers if m is deciding), next(iter(of_answers), None))
    if found is None or answer is None or answer.win_rates or answer.pooled:
        return outcomes
    assert found.missed is not None
    # An item with nothing to find, or a reply that failed as a whole, is no failure to find.
    unknown = np.isnan(found.score) & outcomes.by(found.scorer).applies
    missed = np.where(unknown, np.nan, np.nan_to_num(found.missed))
    parts = {
        LOST_FINDING: (
            say("{metric} lost where a passage was missed", metric=answer.scorer),
            missed,
        ),
        LOST_ANSWERING: (
            say("{metric} lost though none was missed", metric=answer.scorer),
            1 - missed,
        ),
    }
    losses = {
        name: _derived(answer, label, score=(1 - answer.score) * share, falling=True, guessed=None)
        for name, (label, share) in parts.items()
    }
    return replace(outcomes, measures={**outcomes.measures, **losses})
