"""The options of `judge`, which `ownbench.judge` explains."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from ownbench.core.options import Flag, argument
from ownbench.project.progress import Progress
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

_COLUMNS = o.columns(
    "item",
    "candidate",
    "cluster",
    "weight",
    item=Flag("--item", "COLUMN", "The item that a verdict is on."),
    candidate=Flag("--candidate", "COLUMN", "Whose answer it is."),
)


@dataclass(frozen=True)
class JudgeOptions:
    """What `judge` takes."""

    target: Annotated[
        Any,
        argument(
            "target",
            "A benchmark that was run, or a file with the columns item, judge and human. "
            "Default: the latest run.",
        ),
    ] = None
    _: KW_ONLY
    n: Annotated[
        int | None, Flag("-n --items", "N", "Items for people to grade. Default: 100.", int, min=1)
    ] = None
    export: Annotated[
        o.FilePath | None, Flag("--output -o", "FILE", "Write a sheet to grade.", Path)
    ] = None
    grades: Annotated[Any, Flag("--import", "FILE", "Take in a filled-in sheet.")] = None
    rater: o.Rater = None
    include_sealed: o.IncludeSealed = False
    run: o.Run = None
    metric: o.ToCheck = None
    judges: Annotated[
        Sequence[str],
        Flag(
            "--judge",
            "COLUMN",
            "A judge's verdicts in a file; repeat to compare judges.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    humans: Annotated[
        Sequence[str],
        Flag("--human", "COLUMN", "A person's grades; repeat for each.", MANY, parse=o.listed),
    ] = ()
    columns: Annotated[o.Columns, _COLUMNS] = None
    where: Annotated[
        Mapping[str, str] | None,
        Flag(
            "--where",
            "COLUMN=VALUE",
            "Keep only these rows.",
            MANY,
            parse=lambda entries: o.pairs(entries, "--where"),
        ),
    ] = None
    kind: Annotated[
        str | None,
        Flag(
            "--kind",
            "binary|scale|pairwise|category",
            "What a file's verdicts are. Default: inferred.",
        ),
    ] = None
    scale: o.Scale = None
    by: o.By = ()
    read: o.Read = None
    project: o.ProjectFolder = None
    progress: Progress | None = None
