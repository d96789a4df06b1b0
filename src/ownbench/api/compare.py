"""`ownbench compare`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ownbench.api.candidates import with_current_terms
from ownbench.api.own_runs import deciding_run
from ownbench.api.privacy import discreet
from ownbench.api.project import Folder, Project
from ownbench.api.stored import compare_stored
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.types import Item, Message
from ownbench.curation.workbench import split_name
from ownbench.decision.compare import compare_outcomes
from ownbench.decision.results import Comparison
from ownbench.files.reader import file_fingerprint, file_stem, is_path
from ownbench.files.records import ReadOptions
from ownbench.files.scores import ScoreOptions, read_scores
from ownbench.store import runs
from ownbench.store.database import Database, open_store, store_path
from ownbench.store.runs import StoredRun


def compare(
    target: Any = None,
    *,
    run: int | None = None,
    columns: Mapping[str, str] | None = None,
    by: Sequence[str] = (),
    ignore: Sequence[str] = (),
    scale: tuple[float, float] | None = None,
    decision: Mapping[str, Any] | None = None,
    read: ReadOptions | None = None,
    project: Folder = None,
) -> Comparison:
    """Compare the candidates of a stored run, or of a table of per-item scores. Makes no calls.

    Args:
        target: A benchmark's name, or a path or data frame of scores. The latest run if left out.
        run: The number of an earlier run.
        columns: The column for a role, such as `{"cluster": "customer"}`.
        ignore: Columns of the table to leave out.
        scale: The lowest and highest possible score, if not 0 and 1.
        decision: `require`, `prefer` and `margin`, laid over those of the run and the config.
    """
    home = Project.find(project)
    by = [by] if isinstance(by, str) else by
    if (target is None or is_path(target)) and store_path(home.root).exists():
        with open_store(home.root) as db:
            if stored := find_run(db, target, run):
                if columns or ignore or scale:
                    fix = "Give them to `ownbench run`, which reuses the stored answers."
                    raise InputError("column and scale options are for a file of scores.", fix)
                rules = home.rules(stored.spec["decision"], decision or {})
                candidates = [with_current_terms(c, home) for c in stored.candidates]
                return compare_stored(db, stored, candidates, rules, by)
    if run is not None:
        raise InputError(f"there is no such run {run}.", "Leave out --run for the latest one.")
    if target is None:
        raise InputError(
            "nothing has been run here yet.",
            "Start with `ownbench run FILE -m MODEL -m MODEL`, or name a file of scores.",
        )
    check_scale(scale)
    rules = home.rules(decision or {})
    with discreet(home) as sealed:
        outcomes, warnings = read_scores(
            target, ScoreOptions(columns or {}, by, ignore, scale), read
        )
    # A table of scores may name its items by their text.
    named = (
        [sealed.holding(Item("", (Message("user", item.id),))) for item in outcomes.items]
        if sealed
        else []
    )
    if any(named):
        outcomes = replace(
            outcomes,
            items=[
                replace(i, id=seal.item) if seal else i
                for i, seal in zip(outcomes.items, named, strict=True)
            ],
        )
    warnings = [sealed.scrub(warning) for warning in warnings]
    outcomes = replace(
        outcomes, candidates=[with_current_terms(c, home) for c in outcomes.candidates]
    )
    name = file_stem(target) if is_path(target) else "data"
    return compare_outcomes(outcomes, rules, name, warnings=warnings)


def check_scale(scale: tuple[float, float] | None) -> None:
    if scale is not None and not -1e100 < scale[0] < scale[1] < 1e100:
        raise InputError("a scale needs its lowest score first.", "Write it as --scale 1:5.")


def find_run(db: Database, target: Any, id_: int | None) -> StoredRun | None:
    """None if the target is a file of scores."""
    if target is None:
        return runs.latest(db, id_=id_)
    name, path = os.fspath(target), Path(target)
    if name == "-" or (path.exists() and not path.is_dir()):
        # The file of items that was run stands for its run.
        source = file_fingerprint(path)
        return runs.latest(db, id_=id_, source=source) if source else None
    name, version = split_name(name)
    stored = runs.latest(db, name, id_)
    if version is not None:
        on_version = (
            r
            for r in runs.finished(db, name)
            if (r.spec.get("set") or {}).get("version") == version
        )
        stored = next(on_version, None)
    if stored is not None and id_ is None:
        return deciding_run(db, name, stored)
    if stored is None and not path.suffix and id_ is None:
        fix = did_you_mean(name, runs.benchmark_names(db))
        raise InputError(f"'{target}' is neither a file nor a benchmark that was run.", fix)
    return stored
