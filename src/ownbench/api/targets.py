"""From a TARGET (a file, a benchmark of the project's, or a public one) to its items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ownbench.api.options import Options
from ownbench.api.own_halves import Half, is_own, open_half
from ownbench.api.project import Project
from ownbench.api.public import build_public, find_public, in_catalog
from ownbench.api.tasks import Built, Task, build, locate
from ownbench.catalog.index import Catalog
from ownbench.core.errors import InputError
from ownbench.core.types import Candidate
from ownbench.curation.workbench import split_name
from ownbench.files.config import BenchmarkConfig
from ownbench.models.registry import split_model
from ownbench.running.progress import Progress


def build_target(
    target: Any, options: Options, candidates: Sequence[Candidate], home: Project, log: Progress
) -> tuple[Built, Task]:
    in_process = all(split_model(candidate)[0] == "hf" for candidate in candidates)
    task = replace(options.task, in_process=in_process)
    public = in_catalog(target, home) if options.member else find_public(target, home)
    if public and not (options.half or options.override):
        task = replace(task, by=task.by or public.config.by or (), member=options.member)
        return build_public(public, task, candidates, home, log), task
    name, entry, task = _targeted(target, task, home, options.half, options.override, candidates)
    unknown = options.data is not None and name not in home.config.benchmarks
    if unknown and (near := Catalog(home.root).near(name)):
        log.warn(f"'{name}' is not in the catalog, so the file is read as your own. {near}")
    return build(name, entry, task, candidates, home, log), task


def _targeted(
    target: Any,
    task: Task,
    home: Project,
    half: str | None,
    override: str | None,
    candidates: Sequence[Candidate],
) -> tuple[str, BenchmarkConfig, Task]:
    if task.data is None and target is None and len(home.config.benchmarks) == 1:
        target = next(iter(home.config.benchmarks))
    if task.data is None and is_own(target, home):
        name = split_name(target)[0]

        def own(needs_reference: bool | None, other: str | None) -> Half:
            return open_half(
                home,
                target,
                other or half or "open",
                override,
                candidates,
                needs_reference=needs_reference,
            )

        return name, home.config.benchmarks.get(name, BenchmarkConfig()), replace(task, own=own)
    if half or override:
        raise InputError(
            "--half and --override are for a benchmark drawn with `ownbench sample`.",
            "Leave them out.",
        )
    name, entry, source = locate(target, task.data, home)
    return name, entry, replace(task, data=source)
