"""`ownbench check`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ownbench.comparing.metrics import with_metric
from ownbench.comparing.results import Comparison, with_every_score
from ownbench.core.errors import IncompleteError, InputError, did_you_mean
from ownbench.core.estimate import mapped
from ownbench.core.options import takes
from ownbench.core.rules import Requirements
from ownbench.core.text import file_name, fold, listing, name_key
from ownbench.core.types import Candidate
from ownbench.features.check.baseline import Baseline, read_baseline, write_baseline
from ownbench.features.check.metrics import guarded_metrics, limits, matched, unsure_directions
from ownbench.features.check.options import CheckOptions
from ownbench.features.check.regression import (
    Scope,
    Tests,
    as_graded,
    baseline_of,
    check_slices,
    earlier_of,
    floor_on,
    held_to,
    is_upside_down,
)
from ownbench.features.check.result import WORST_FIRST, Check, Finding, Standing
from ownbench.models.registry import split_model
from ownbench.project.folder import Folder, Project
from ownbench.project.own.workbench import split_name
from ownbench.project.privacy import guarded, redacted_result
from ownbench.project.sealing.redaction import is_hidden
from ownbench.project.store import runs
from ownbench.project.store.database import open_store, store_or_empty
from ownbench.project.store.runs import StoredRun
from ownbench.running import reuse
from ownbench.running.compare import compare
from ownbench.running.options import several
from ownbench.running.reuse import may_change_unseen
from ownbench.tables.reader import is_path
from ownbench.tables.table import is_baseline


class Doubt(NamedTuple):
    """A doubt is `serious` unless it is only that a server may have changed the model it names."""

    reason: str
    serious: bool = True


def doubts(result: Comparison, names: Sequence[str], home: Project) -> list[Doubt]:
    """Return at most one doubt for each named candidate. Scores from a file or a log have none."""
    if result.run is None or result.source is None or result.source.files:
        return []
    parts = result.members or [result.run]
    with open_store(home.root) as db:
        stored = [run for part in parts if (run := runs.latest(db, id_=part.id))]
    found: dict[str, Doubt] = {}
    for run, part in zip(stored, parts, strict=True):
        if run.record.kind == "import":
            continue
        # The first release recorded only how many answers were reused.
        if (reused := run.record.reused) is None:
            reused = [each.candidate for each in part.usage if each.reused]
        for candidate in (each for each in run.candidates if each.name in names):
            if doubt := next(_doubts(run, candidate, candidate.name in reused, home), None):
                found.setdefault(candidate.name, doubt)
    return list(found.values())


def _doubts(run: StoredRun, candidate: Candidate, reused: bool, home: Project) -> Iterator[Doubt]:
    name, entry = candidate.name, home.config.candidates.get(candidate.name)
    if entry and entry.model == candidate.model and entry.version != candidate.version:
        yield Doubt(f"The version of {name} has changed since it answered. Run it again.")
    for source in run.record.sources.values():
        if source["candidate"] == name and reuse.edited_since(home.root, source):
            yield Doubt(
                f"The code of {name} was edited after it answered. Run it again with --fresh."
            )
    # Weights and recorded outputs are known by their content.
    if not reused or candidate.version or split_model(candidate)[0] in ("hf", "file"):
        return
    fix = "Run it again with --fresh, or declare its `version:`."
    if may_change_unseen(candidate):
        yield Doubt(f"{name} may have changed since an earlier run gave its answers. {fix}")
    elif run.record.attempt.get("every") is not None:
        yield Doubt(f"{name} may have changed since an interrupted run gave its answers. {fix}")
    else:
        said = f"The answers of {name} were reused, so a change on its server would not show."
        yield Doubt(f"{said} {fix}", serious=False)


@guarded
@takes(CheckOptions)
def check(options: CheckOptions) -> Check:
    """Hold a run, or a table of scores, to a baseline and to floors. Makes no calls.

    Args:
        target: What `compare` takes, or the result of a run. The latest run if left out.
        baseline: A saved baseline, anything that `compare` takes, an earlier run's number, or
            one of the target's candidates. By default `baselines/NAME.json` in the project.
        save: Write the target's scores as that baseline, and test the floors alone.
        floor: The lowest overall score that passes, on the scores' own scale, or as "85%".
        slices: Those that must not fail, as `COLUMN=VALUE`, or `COLUMN` for each of its values.
            A dict gives each a floor.
        metric: The metric that floors are for, if not the one that decides.
        require: Limits on metrics, such as `{"no_pii": ">=0.99"}`, beside the decision's own.
        margin: The drop that should be ruled out. The decision's margin if left out.
        strict: Do not pass when the items are too few to rule it out, nor on the reused answers
            of a model on a server.

    A failed check raises nothing: its `passed` is False. So it is for a stale one, whose answers
    may be older than the system under test.
    """
    return checked(options)[0]


def checked(options: CheckOptions) -> tuple[Check, Comparison]:
    """Make the check, and return it with what was checked."""
    target, baseline, slices = options.target, options.baseline, options.slices
    floors = dict(slices) if isinstance(slices, Mapping) else dict.fromkeys(several(slices))
    reading = {name: getattr(options, name) for name in ("columns", "scale", "read", "project")}
    if isinstance(target, Comparison) and target.source:
        reading["project"] = options.project or target.source.project
    # A check makes no choice, so it can hold each of a system's metrics to its own baseline.
    reading["each_column"] = True
    by = list(dict.fromkeys(name.partition("=")[0].strip() for name in floors))
    result = _whole(_compared(options, by, reading))
    metrics, warnings = guarded_metrics(result), _caveats(result)
    now, home = _baseline_of(metrics), Project.find(reading["project"])
    has_floor = options.floor is not None or any(value is not None for value in floors.values())
    has_floor |= any(figure.limit for figure in result.measures)
    if baseline is None:
        baseline = _usual_baseline(home, result, warnings, has_floor=has_floor, save=options.save)
    names = _checked(now, several(options.candidates), None if options.save else baseline)
    scopes = list(_scopes(result, options.floor, floors))
    tests = {metric: Tests(own, scopes, names) for metric, own in metrics.items()}
    by_metric: dict[str, list[Finding]] = {result.metric: []}
    vouched = {metric: own.checked for metric, own in _by_metric(now, result).items()}
    if baseline is not None and not options.save:
        then = _earlier(baseline, now, result, reading, options.metric)
        by_metric |= _drops(now, then, result, tests, names, warnings, vouched)
        if then.run and then.run == now.run and not _is_candidate(baseline, list(now.scores)):
            warnings.append(
                "The baseline was saved from this very run, so no drop could show. If you ran "
                "again since, that run did not finish."
            )
        check_slices(now, then, [spec.strip() for spec in floors if "=" not in spec])
    by_metric[result.metric] += tests[result.metric].floors()
    alarm = any(finding.status == "failed" for own in by_metric.values() for finding in own)
    findings = [
        _named(as_graded(each, metrics[m], tests[m].margin, vouched=vouched[m]), metrics[m])
        for m, own in by_metric.items()
        for each in own
    ]
    findings += limits(result, names)
    warnings += unsure_directions(result, findings)
    statuses = {finding.status for finding in findings}
    if not result.is_complete_for(names):
        statuses.add("incomplete")
    if absent_limits := _absent_limits(result):
        statuses.add("inconclusive")
        warnings.append(f"There is a limit on {listing(absent_limits)}, which was not measured.")
    stale = []
    for doubt in doubts(result, names, home):
        # Saving a baseline vouches for nothing, unless it is held to a floor.
        if (doubt.serious or options.strict) and (has_floor or not options.save):
            stale.append(doubt.reason)
            statuses.add("stale")
        else:
            warnings.append(doubt.reason)
    status: Standing = next((each for each in WORST_FIRST if each in statuses), "passed")
    passed = status == "passed" or (status == "inconclusive" and not (options.strict or alarm))
    source = None if baseline is None or options.save else _label(baseline)
    found = Check(
        result.name,
        status,
        passed,
        options.strict,
        source,
        tests[result.metric].margin,
        now.scale,
        findings,
        warnings,
        stale=stale,
    )
    if options.save:
        _check_no_labels(metrics)
    return (_saved(found, baseline, now, names) if options.save else found), result


def _usual_baseline(
    home: Project, result: Comparison, warnings: list[str], *, has_floor: bool, save: bool
) -> Path | None:
    """Return the project's baseline of a benchmark, or None if floors alone can be checked."""
    path = home.root / "baselines" / f"{_file_name(result.name)}.json"
    if save or path.exists():
        return path
    if not has_floor:
        fix = "Save one with `ownbench check --save`, or give --baseline or --floor."
        raise InputError(f"{result.name} has no baseline in {path}.", fix)
    warnings.append(f"There is no baseline in {path}, so only the floors are checked.")
    return None


def _compared(options: CheckOptions, by: Sequence[str], reading: Mapping[str, Any]) -> Comparison:
    target, metric = options.target, options.metric
    given = {"require": options.require, "margin": options.margin}
    decision: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for name in (name for name in options.require or () if name in Requirements.model_fields):
        raise InputError(
            f"a check does not test {name}.", "Limit a metric: --require 'NAME>=0.99'."
        )
    if not isinstance(target, Comparison):
        run = _latest(target, options.project)
        return compare(target, run=run, by=by, decision=decision, metric=metric, **reading)
    if not (by or decision or metric):
        # Items may have been sealed since it was made.
        return redacted_result(target)
    if target.run is None:
        raise InputError("this result is of no run, and cannot be read again.", "Name its files.")
    own = target.rules.model_dump(exclude_none=True)
    decision = own | decision | {"require": {**own["require"], **(options.require or {})}}
    metric = metric or (target.metric if target.has_several_metrics else None)
    return compare(run=target.run.id, by=by, decision=decision, metric=metric, **reading)


def _baseline_of(metrics: Mapping[str, Comparison]) -> Baseline:
    """Return the baseline of the deciding metric, with those of the others in it."""
    (name, result), *others = metrics.items()
    if not others and name in result.scorers:
        return baseline_of(result)
    named = {metric: replace(baseline_of(own), metric=metric) for metric, own in others}
    return replace(baseline_of(result), metric=name, others=named)


def _by_metric(baseline: Baseline, result: Comparison) -> dict[str, Baseline]:
    return {result.metric: baseline, **baseline.others}


def _drops(
    now: Baseline,
    then: Baseline,
    result: Comparison,
    tests: Mapping[str, Tests],
    names: Sequence[str],
    warnings: list[str],
    vouched: dict[str, bool],
) -> dict[str, list[Finding]]:
    """Test each metric for a drop. A check of the baseline's grader is added to `vouched`."""
    current, pairs = _by_metric(now, result), {}
    for metric, earlier in matched(current, then, result, warnings).items():
        own, said = current[metric], list[str]()
        vouched[metric] |= earlier.checked and earlier.scorer == own.scorer
        pairs[metric] = tests[metric].against(earlier_of(own, earlier, names, said))
        warnings += [text for text in said if text not in warnings]
    moved = max(sum(any(pair.changed("seen") for pair in own) for own in pairs.values()), 1)
    others = {a: b for a, b in held_to(names, list(then.scores)).items() if a != b}
    return {
        metric: [
            replace(each, before_of=others.get(each.candidate))
            for each in tests[metric].drops(own, moved)
        ]
        for metric, own in pairs.items()
    }


def _named(finding: Finding, result: Comparison) -> Finding:
    """Say which metric a finding is about, if there are several."""
    if not result.has_several_metrics:
        return finding
    finding = replace(finding, metric=result.metric, scale=result.outcomes.scale)
    if not is_upside_down(result):
        return finding
    top = sum(result.outcomes.scale)
    return replace(
        finding,
        score=mapped(finding.score, lambda x: top - x, falling=True),
        before=finding.before and mapped(finding.before, lambda x: top - x, falling=True),
        difference=finding.difference
        and mapped(finding.difference, lambda x: 0.0 - x, falling=True),
    )


def _absent_limits(result: Comparison) -> list[str]:
    absent = []
    for name in result.rules.require.bounds:
        try:
            with_metric(result.outcomes, name)
        except InputError:
            absent.append(name)
    return absent


def _check_no_labels(metrics: Mapping[str, Comparison]) -> None:
    for name, result in metrics.items():
        outcomes = result.outcomes
        groups = (
            outcomes.measures[outcomes.measures[name].scorer].groups if outcomes.counts else None
        )
        of_one = outcomes.counts and len(outcomes.counts.names) == 1 and outcomes.counts.names[0]
        if of_one and groups and groups.kind == "class" and any(map(is_hidden, outcomes.items)):
            cause = f"a baseline of {name} would show which sealed items have that label."
            raise InputError(cause, "Save the baseline of a run on the open half.")


def _latest(target: Any, project: Folder) -> int | None:
    """Return the id of the target's latest run, if it names a benchmark."""
    # By name, `compare` prefers a sealed run, which may be from before the change.
    root = Project.find(project).root
    if not is_path(target) or Path(target).is_file():
        return None
    name, version = split_name(os.fspath(target))
    with store_or_empty(root) as db:
        found = runs.latest(db, name) if version is None else runs.on_version(db, name, version)
    return found.id if found else None


def _whole(result: Comparison) -> Comparison:
    if result.stopping:
        cause = "this run stopped early, so its scores are of different items."
        raise InputError(cause, "Run it without --until-decided.")
    return with_every_score(result)


def _caveats(result: Comparison) -> list[str]:
    warnings = list(result.warnings)
    if result.judge:
        warnings.append(
            f"Drops are of the {result.judge.role}'s own scores. {result.judge.summary}"
        )
    if result.members:
        warnings.append("Drops are of the suite's raw scores, with no chance floors.")
    return warnings


def _file_name(name: str) -> str:
    return file_name(name) or "baseline"


def _label(baseline: Any) -> str:
    if isinstance(baseline, Comparison) and baseline.run:
        baseline = baseline.run.id
    if isinstance(baseline, int):
        return f"run {baseline}"
    return os.fspath(baseline) if is_path(baseline) else "the data given"


def _checked(now: Baseline, asked: Sequence[str], baseline: Any) -> list[str]:
    for name in (name for name in asked if name not in now.scores):
        raise InputError(f"there is no candidate '{name}'.", did_you_mean(name, now.scores))
    names = [name for name in asked or now.scores if not _is_candidate(baseline, [name])]
    if not names:
        raise InputError("the baseline is the only candidate.", "Name an earlier run or a file.")
    return names


def _is_candidate(baseline: Any, names: Sequence[str]) -> bool:
    return isinstance(baseline, str) and baseline in names


def _earlier(
    baseline: Any, now: Baseline, result: Comparison, reading: Mapping[str, Any], asked: str | None
) -> Baseline:
    if _is_candidate(baseline, list(now.scores)):
        return now.of_candidates([baseline])
    if is_path(baseline) and is_baseline(Path(baseline)):
        return read_baseline(Path(baseline))
    metric = None if result.metric in result.scorers[:1] else result.metric
    if isinstance(baseline, Comparison):
        then = baseline
    elif isinstance(baseline, int):
        then = _with_limits(result, run=baseline, metric=metric, project=reading["project"])
    elif is_path(baseline) and not Path(baseline).exists():
        fix = (
            f"Name a file, a run's number or a candidate. {did_you_mean(str(baseline), now.scores)}"
        )
        raise InputError(f"there is no baseline '{baseline}'.", fix)
    else:
        then = _with_limits(result, target=baseline, metric=metric or asked, **reading)
    if then.run and result.run and then.run.id == result.run.id:
        raise InputError("the baseline is the very run that is checked.", "Name an earlier one.")
    return _baseline_of(guarded_metrics(_whole(then)))


def _with_limits(result: Comparison, **arguments: Any) -> Comparison:
    """Read earlier scores with the metrics that the result has limits on, if they have them all."""
    if limits := result.rules.require.model_extra:
        with suppress(InputError):
            return compare(decision={"require": limits}, **arguments)
    return compare(**arguments)


def _scopes(
    result: Comparison, floor: float | str | None, slices: Mapping[str, float | str | None]
) -> Iterator[Scope]:
    items, scale = result.outcomes.items, result.outcomes.scale
    yield Scope(None, np.arange(len(items)), floor_on(floor, scale))
    for spec, given in slices.items():
        own = floor_on(given, scale)
        column, named, value = map(str.strip, spec.partition("="))
        by = next((by for by in items[0].slices if name_key(by) == name_key(column)), column)
        labels = np.array([item.slices.get(by, "") for item in items])
        known = sorted(set(labels.tolist()) - {""})
        # A slice that has vanished must not pass for want of items.
        if not (wanted := [x for x in known if not named or fold(x) == fold(value)]):
            raise InputError(f"no item has {column} = '{value}'.", did_you_mean(value, known))
        yield from (Scope(f"{by}={x}", np.flatnonzero(labels == x), own) for x in wanted)


def _saved(found: Check, path: Any, now: Baseline, names: Sequence[str]) -> Check:
    if not is_path(path) or Path(path).suffix.lower() != ".json":
        raise InputError("a baseline is saved as a .json file.", "Give --baseline such a name.")
    if found.status == "incomplete":
        fix = "Run the same `ownbench run` command again first."
        raise IncompleteError("some outcomes were not measured, so no baseline is saved.", fix)
    if not found.passed:
        return found
    write_baseline(Path(path), now.of_candidates(names))
    return replace(found, saved=os.fspath(path))
