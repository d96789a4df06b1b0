"""What a run was asked for, with the config folded in. It is stored for the report."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ownbench.api.options import Options
from ownbench.api.project import Project
from ownbench.api.public import Public, find_public, in_catalog
from ownbench.api.tasks import Built, locate
from ownbench.core.callables import function_name
from ownbench.core.secrets import scrub
from ownbench.files.config import BenchmarkConfig
from ownbench.files.reader import is_path


def recipe_of(target: Any, options: Options, built: Built, home: Project) -> dict[str, Any]:
    name = built.benchmark.name
    if built.half:
        entry = home.config.benchmarks.get(name, BenchmarkConfig())
        return _recipe(entry, options, {"data": None})
    if built.origin is None:
        _, entry, source = locate(target, options.data, home)
        return _recipe(entry, options, _data(source, name, home))
    public = in_catalog(target, home) if options.member else find_public(target, home)
    assert public is not None
    recipe = public_recipe(public, options, home)
    if built.origin.revision and options.data is None and public.config.data is None:
        recipe["benchmark"].setdefault("protocol", {})["revision"] = built.origin.revision
    return recipe


def public_recipe(public: Public, options: Options, home: Project) -> dict[str, Any]:
    data = {} if options.data is None else _data(options.data, public.name, home)
    return _recipe(public.config, options, data)


def _data(source: Any, name: str, home: Project) -> dict[str, Any]:
    if not is_path(source) or str(source) == "-":
        return {"data": f"{name}.jsonl", "unsaved": True}
    path, root = Path(source).absolute(), home.root.absolute()
    return {"data": (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()}


def _recipe(entry: BenchmarkConfig, options: Options, where: Mapping[str, Any]) -> dict[str, Any]:
    task, scorer = options.task, options.scorer
    given = {
        "prompt": task.prompt,
        "system": task.system,
        "scorer": f"python:FILE.py:{function_name(scorer)}" if callable(scorer) else scorer,
        "separator": task.separator,
        "columns": {**entry.columns, **task.columns},
        "protocol": task.protocol.over(entry.protocol).model_dump(exclude_none=True),
        "read": _set(asdict(task.read_options(entry))),
    }
    benchmark = _set(entry.model_dump(exclude_defaults=True) | _set(given) | dict(where))
    flags = {
        "limit": options.limit,
        "repeats": options.repeats if options.repeats > 1 else None,
        "by": list(task.by) or None,
        "half": options.half,
        "override": options.override,
        "until-decided": options.until_decided or None,
        "batch": options.batch or None,
        "budget": options.budget,
    }
    recipe = {
        "unsaved": benchmark.pop("unsaved", False),
        "benchmark": benchmark,
        "flags": _set(flags),
        "scorer_options": dict(task.scorer_options),
    }
    stored: dict[str, Any] = _without_keys(json.loads(json.dumps(recipe, default=str)))
    return stored


def _set(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None and value != {}}


def _without_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_keys(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_keys, value))
    return scrub(value) if isinstance(value, str) else value
