"""Inspect: one log for each task and model, as JSON or as a ZIP file ending in .eval."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ownbench.core.imported import Log
from ownbench.core.text import count, shorten
from ownbench.files.foreign import documents, inspect_samples
from ownbench.files.foreign.archive import open_archive
from ownbench.files.foreign.inspect_samples import Raw, as_score, values
from ownbench.files.foreign.reading import (
    Read,
    UnusableError,
    Wanted,
    corpus_level,
    number,
    server,
    settings,
    task_name,
    term,
)
from ownbench.files.table import as_label, as_text

TOOL = "Inspect"
# An unfinished log has only the second.
HEADERS = ("header.json", "_journal/start.json")
_LIMITS = "message_limit token_limit turn_limit time_limit working_limit cost_limit".split()


def is_log(start: Any) -> bool:
    spec = start.get("eval") if isinstance(start, dict) else None
    return isinstance(spec, dict) and {"task", "model"} <= spec.keys()


def read_json(path: Path, wanted: Wanted) -> Iterator[Read]:
    header = documents.load(path)
    if _is_wanted(header, wanted):
        raws = list(map(inspect_samples.trimmed, header.pop("samples", None) or ()))
        yield from _read(header, raws, path, wanted)


def read_archive(path: Path, wanted: Wanted) -> Iterator[Read]:
    with open_archive(path) as archive:
        header = archive.json(next(name for name in HEADERS if name in archive.members))
        if not _is_wanted(header, wanted):
            return
        raws = list(inspect_samples.from_archive(archive))
    yield from _read(header, raws, path, wanted)


def _task(header: Raw) -> str:
    return task_name(header["eval"]["task"].rpartition("/")[2])


def _is_wanted(header: Raw, wanted: Wanted) -> bool:
    return wanted.takes(_task(header), header["eval"]["task"])


def _read(header: Raw, raws: list[Raw], path: Path, wanted: Wanted) -> Iterator[Read]:
    spec, status = header["eval"], as_label(header.get("status", "started"))
    raws = list({(str(raw["id"]), raw["epoch"]): raw for raw in raws}.values())
    raws.sort(key=lambda raw: (len(str(raw["id"])), str(raw["id"]), raw["epoch"] or 0))
    if not any(map(values, raws)):
        # Folders of logs hold the remains of false starts, which must not block the others.
        cause = f"it holds no scored sample (its status is '{status}')."
        fix = "Run it again with samples logged, or score it with `inspect score`."
        wanted.unusable[str(path)] = UnusableError(cause, fix, where=str(path))
        return
    try:
        metric, others = _metric(header, raws, wanted, path)
    except UnusableError as error:
        wanted.unusable[_task(header)] = error
        return
    summaries = _summaries(header, metric)
    generation = {**(header.get("plan") or {}).get("config", {})}
    generation |= spec.get("model_generate_config") or {}
    system = as_text(generation.pop("system_message", None)) or None
    limits = {name: (spec.get("config") or {}).get(name) for name in _LIMITS}
    own = {"solver": spec.get("solver"), "solver_args": spec.get("solver_args")}
    model, cluster = as_label(spec["model"]), _cluster(summaries)
    log = Log(
        tool=TOOL,
        version=as_label((spec.get("packages") or {}).get("inspect_ai")),
        source=str(path),
        task=_task(header),
        model=model,
        time=_time(spec) + "+finished" * (status == "success"),
        # A retry keeps the task's id, and copies the samples that were done.
        origin=as_label(spec.get("task_id")),
        metric=metric,
        other_metrics=others,
        judged=metric.startswith("model_graded"),
        samples=[inspect_samples.sample(raw, metric, model, cluster) for raw in raws],
        protocol=_protocol(header, metric),
        params=settings({**(spec.get("model_args") or {}), **generation, **limits, **own}),
        decoding=server(spec.get("model_base_url")),
        system=system,
        warnings=list(_warnings(spec, status, raws, metric, path)),
    )
    yield Read(log, *_published(summaries, raws))


def _time(spec: Raw) -> str:
    created = spec.get("created")
    return datetime.fromisoformat(created).astimezone(UTC).isoformat()[:19] if created else ""


def _is_unscored(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _metric(header: Raw, raws: Sequence[Raw], wanted: Wanted, path: Path) -> tuple[str, list[str]]:
    readable: dict[str, bool] = {}
    for raw in raws:
        for name, (value, _) in values(raw).items():
            if not _is_unscored(value):
                readable[name] = readable.get(name, False) or as_score(value) is not None
    results = header.get("results") or {}
    headline = results.get("headline") or header["eval"].get("headline_metric") or {}
    stated = [(headline.get("scorer"), headline.get("score"))]
    stated += [(s.get("scorer"), s.get("name")) for s in results.get("scores") or ()]
    stated += [(s.get("name"), None) for s in header["eval"].get("scorers") or ()]
    named = (name for scorer, key in stated for name in (f"{scorer},{key}", scorer))
    ordered = list(dict.fromkeys(name for name in (*named, *readable) if name in readable))
    usable = [name for name in ordered if readable[name]]
    metric = wanted.pick(list(dict.fromkeys([*usable, *ordered])), path)
    if metric not in usable:
        raise corpus_level(metric, usable, path)
    return metric, [name for name in usable if name != metric]


def _summaries(header: Raw, metric: str) -> list[Raw]:
    """One for each way of reducing the epochs."""
    scores = (header.get("results") or {}).get("scores") or ()
    return [s for s in scores if metric in (s["name"], f"{s.get('scorer')},{s['name']}")]


def _cluster(summaries: Sequence[Raw]) -> str | None:
    """The metadata by which the task clusters its standard error."""
    metrics = (metric for summary in summaries for metric in summary["metrics"].values())
    options = (metric.get("params") or metric.get("options") or {} for metric in metrics)
    return next((str(each["cluster"]) for each in options if each.get("cluster")), None)


def _published(summaries: Sequence[Raw], raws: Sequence[Raw]) -> tuple[float | None, str]:
    for summary in sorted(summaries, key=lambda s: s.get("reducer") not in (None, "mean")):
        metrics, reducer = summary["metrics"], summary.get("reducer")
        if name := next((name for name in ("accuracy", "mean") if name in metrics), None):
            why = ""
            if reducer not in (None, "mean"):
                why = f"It reduces epochs by '{shorten(reducer)}'; here they are repeats."
            elif any(raw["error"] and raw["scores"] for raw in raws):
                why = "It scores samples that ended in an error; here they are unmeasured."
            return number(metrics[name]["value"]), why
    return None, ""


def _protocol(header: Raw, metric: str) -> dict[str, str]:
    spec = header["eval"]
    scorers = {s["name"]: s.get("options") or {} for s in spec.get("scorers") or ()}
    found: dict[str, Any] = {"metric": metric, "task version": spec.get("task_version", 0)}
    if (scorer := metric.partition(",")[0]) in scorers:
        found["scorer options"] = {k: v for k, v in scorers[scorer].items() if v is not None}
    roles: Mapping[str, Any] = spec.get("model_roles") or {}
    grader = roles.get("grader")
    found["grader"] = grader.get("model") if isinstance(grader, dict) else grader
    arguments = {k: v for k, v in (spec.get("task_args") or {}).items() if v is not None}
    found |= {f"argument {shorten(name)}": value for name, value in arguments.items()}
    # A solver that was swapped in is the candidate's own.
    if not spec.get("solver") and (steps := (header.get("plan") or {}).get("steps")):
        found["solver"] = [
            [step["solver"].rpartition("/")[2], step.get("params_passed", step.get("params"))]
            for step in steps
        ]
    return {key: term(value) for key, value in found.items()}


def _warnings(
    spec: Raw, status: str, raws: Sequence[Raw], metric: str, path: Path
) -> Iterator[str]:
    if status != "success":
        planned = len((spec.get("dataset") or {}).get("sample_ids") or ())
        of = f" of {planned:,}" if planned else ""
        yield (
            f"{path}: the run did not finish (its status is '{status}'). It holds "
            f"{len({str(raw['id']) for raw in raws}):,}{of} items, which may be the quicker ones."
        )
    scorer = next((s for s in spec.get("scorers") or () if s["name"] == metric), None)
    grader = scorer and (scorer.get("options") or {}).get("model")
    if scorer and metric.startswith("model_graded") and not (grader or spec.get("model_roles")):
        yield f"{path}: no grader is named, so {as_label(spec['model'])} graded its own answers."
    given = (values(raw).get(metric, (None,))[0] for raw in raws)
    if odd := sum(not _is_unscored(value) and as_score(value) is None for value in given):
        yield (
            f"{path}: {count(odd, 'score')} cannot be read as a number. Inspect counts such "
            "scores as 0; here they are unmeasured."
        )
