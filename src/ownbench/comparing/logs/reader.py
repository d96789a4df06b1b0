"""Logs read, checked against their own summaries, and sorted by task."""

import math
import os
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.comparing.logs import reading
from ownbench.comparing.logs.reading import (
    MetricError,
    Read,
    UnusableError,
    Wanted,
    open_archive,
    short_hash,
    term,
)
from ownbench.comparing.logs.tools import helm, inspect_ai, lm_eval, promptfoo, swebench, tau_bench
from ownbench.core.errors import InputError, SelectionError, did_you_mean
from ownbench.core.imported import Log, Sample
from ownbench.core.text import shorten

MOST_FILES = 500_000
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".eval"}

# What reaching into JSON of another shape raises.
_MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, RecursionError)
TOOLS = "lm-evaluation-harness, Inspect, HELM, promptfoo, tau-bench or the SWE-bench harness"


class Source(NamedTuple):
    tool: str
    path: Path
    read: Callable[[Path, Wanted], Iterator[Read]]


def find_logs(targets: Sequence[Any], wanted: Wanted) -> list[Source] | None:
    """Return the logs at these paths, or None if there is no log at any of them."""
    sources, others = _find(list(map(Path, targets)), wanted)
    if len(others) == len(targets):
        return None
    for path in others:
        raise no_log(path, "Logs and tables of scores cannot be compared with each other.")
    return sources


def no_log(path: Path, fix: str) -> InputError:
    """Return the error for a path that holds no log."""
    if not path.exists():
        return InputError("there is no such file or folder.", "Check the path.", where=str(path))
    holds = "this folder holds no" if path.is_dir() else "this is no"
    return InputError(f"{holds} log of {TOOLS}.", fix, where=str(path))


def _find(paths: Sequence[Path], wanted: Wanted) -> tuple[list[Source], list[Path]]:
    """Return the logs at these paths, each once, and the paths that hold none."""
    found: dict[Path, Source] = {}
    others = []
    for path in paths:
        own = list(_in_folder(path, wanted)) if path.is_dir() else _in_file(path, wanted)
        if not own and not any(where.startswith(str(path)) for where in wanted.unusable):
            others.append(path)
        for source in own:
            found.setdefault(source.path.resolve(), source)
    summaries = (s.path for s in found.values() if s.read is swebench.read_summary)
    covered = {folder.resolve() for folder in map(swebench.instances_of, summaries) if folder}
    return [source for path, source in found.items() if path not in covered], others


def _in_folder(folder: Path, wanted: Wanted) -> Iterator[Source]:
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "node_modules")
        if (seen := seen + len(names)) > MOST_FILES:
            cause = f"it holds more than the limit of {MOST_FILES:,} files."
            raise InputError(cause, "Name the folders of the logs.", where=str(folder))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if _SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes[-2:]):
                continue
            sources = _in_file(path, wanted, walking=True)
            if not sources and path.name.startswith("samples_"):
                wanted.warnings.append(f"{path} cannot be read as samples, and was left out.")
            yield from sources
            if any(source.read is helm.read for source in sources):
                break


def _in_file(path: Path, wanted: Wanted, *, walking: bool = False) -> list[Source]:
    # A pipe can be read only once, so it is left to the reader of tables.
    if not path.is_file():
        return []
    if path.suffix == ".eval" or zipfile.is_zipfile(path):
        return _in_archive(path)
    start = reading.opening(path)
    if lm_eval.is_results(start):
        return [Source(lm_eval.TOOL, p, lm_eval.read) for p in lm_eval.samples_of(path, wanted)]
    if helm.is_run_file(start):
        return [Source(helm.TOOL, path.parent, helm.read)]
    if swebench.is_report(start):
        if walking and path.resolve().parent.name in start:
            return [Source(swebench.TOOL, _parent(path.parent), swebench.read_instances)]
        return [Source(swebench.TOOL, path, swebench.read_report)]
    kinds = (
        (lm_eval.is_samples, lm_eval.TOOL, lm_eval.read),
        (inspect_ai.is_log, inspect_ai.TOOL, inspect_ai.read_json),
        (promptfoo.is_output, promptfoo.TOOL, promptfoo.read),
        (tau_bench.is_results, tau_bench.TOOL, tau_bench.read),
        (swebench.is_summary, swebench.TOOL, swebench.read_summary),
    )
    return [Source(tool, path, read) for fits, tool, read in kinds if fits(start)][:1]


def _parent(folder: Path) -> Path:
    return folder.parent if folder.name not in ("", "..") else folder.resolve().parent


def _in_archive(path: Path) -> list[Source]:
    """Return the Inspect log that a ZIP file is, if any. A workbook's faults are its reader's."""
    try:
        with open_archive(path) as archive:
            ours = not archive.members.keys().isdisjoint(inspect_ai.HEADERS)
    except InputError:
        if path.suffix == ".eval":
            raise
        ours = False
    return [Source(inspect_ai.TOOL, path, inspect_ai.read_archive)] if ours else []


def read_logs(
    sources: Sequence[Source], wanted: Wanted, known: Sequence[Log] = ()
) -> dict[str, list[Log]]:
    """Read the logs, by task. `known` are earlier logs, whose tasks the new ones may belong to."""
    tasks: dict[str, list[Log]] = defaultdict(list)
    for source in (source for source in sources if source.tool == lm_eval.TOOL):
        with _explaining_errors(source):
            wanted.pools |= lm_eval.pool(source.path)
    loose = [log for log in known if log.tool == promptfoo.TOOL]
    for read in (read for source in sources for read in _read(source, wanted)):
        log = read.log
        if log.tool == promptfoo.TOOL:
            loose.append(log := replace(log, task=_task_by_items(log, loose)))
            if not wanted.takes(log.task):
                continue
        try:
            tasks[log.task].append(_scaled(_checked(read._replace(log=log)), wanted.scale))
        except UnusableError as error:
            wanted.unusable[log.task] = error
    return _usable({task: logs for task, logs in tasks.items() if logs}, wanted)


def _read(source: Source, wanted: Wanted) -> list[Read]:
    with _explaining_errors(source):
        return list(source.read(source.path, wanted))


@contextmanager
def _explaining_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except _MISSHAPEN as fault:
        what = f"{fault} is absent" if isinstance(fault, KeyError) else shorten(str(fault), 100)
        raise InputError(
            f"it looks like a log of {source.tool}, but is not laid out as one ({what}).",
            "Pass the log as the tool wrote it. docs/files.md lists the versions that are known.",
            where=str(source.path),
        ) from None
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})."
        raise InputError(cause, "Check the path.", where=str(source.path)) from None


def _usable(tasks: dict[str, list[Log]], wanted: Wanted) -> dict[str, list[Log]]:
    """Keep only the tasks that could be read whole, lest a candidate drop out unseen."""
    kept = {task: logs for task, logs in tasks.items() if task not in wanted.unusable}
    if kept:
        wanted.warnings += [f"Left out: {error}" for error in wanted.unusable.values()]
        return kept
    for _, error in sorted(wanted.unusable.items(), key=lambda e: e[0] not in wanted.tasks):
        kind = SelectionError if isinstance(error, SelectionError) else InputError
        raise kind(error.cause, error.fix, where=error.where)
    fix = did_you_mean(wanted.task or "", wanted.tasks)
    raise InputError(f"these logs have no task '{wanted.task}'.", fix)


def _task_by_items(log: Log, earlier: Sequence[Log]) -> str:
    """Name a promptfoo log's task by its items: it has no name, and its description changes."""
    keys = {sample.key for sample in log.samples}
    for other in earlier:
        theirs = {sample.key for sample in other.samples}
        if 2 * len(keys & theirs) > min(len(keys), len(theirs)):
            return other.task
    taken = any(other.task == log.task for other in earlier)
    return f"{log.task}-{short_hash(sorted(keys))[:6]}" if taken else log.task


def item_means(samples: Iterable[Sample]) -> list[float]:
    scores = defaultdict(list)
    for sample in samples:
        if (score := sample.score) is not None:
            scores[sample.item.id].append(score)
    return [math.fsum(own) / len(own) for own in scores.values()]


def disagreement(who: str, tool: str, ours: float, theirs: float) -> str:
    """Return the warning that our mean is not the tool's, or nothing if the two are the same."""
    if math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6):
        return ""
    return f"{who}: the mean here is {ours:.6g}, but the summary of {tool} says {theirs:.6g}."


def _checked(read: Read) -> Log:
    log, means = read.log, item_means(read.log.samples)
    if read.published is None or not means:
        return log
    who = f"{log.model} on {log.part or log.task}"
    found = disagreement(who, log.tool, math.fsum(means) / len(means), read.published)
    if not found:
        return log
    why = read.why or f"Check that {log.source} is whole, and that its metric is a plain mean."
    return replace(log, warnings=[*log.warnings, f"{found} {why}"])


def _scaled(log: Log, scale: tuple[float, float] | None) -> Log:
    low, high = scale or (0.0, 1.0)
    scores = [s.judgment.values.get("score") if s.judgment else None for s in log.samples]
    for score in (s for s in scores if s is not None and not low - 1e-9 <= s <= high + 1e-9):
        raise MetricError(
            f"the score {score:g} on '{log.metric}' is outside the scale of {low:g} to {high:g}.",
            "State the scale, as in --scale 0:10, or pick another metric with --metric.",
            where=log.source,
        )

    def rescaled(sample: Sample, score: float | None) -> Sample:
        if score is None or sample.judgment is None:
            return sample
        share = min(1.0, max(0.0, (score - low) / (high - low)))
        if share == score:
            return sample
        values = {**sample.judgment.values, "score": share}
        return replace(sample, judgment=replace(sample.judgment, values=values))

    return replace(
        log,
        samples=list(map(rescaled, log.samples, scores)),
        protocol={**log.protocol, "scale": term(f"{low:g}:{high:g}")},
        overall=None if log.overall is None else (log.overall - low) / (high - low),
    )
