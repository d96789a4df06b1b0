"""The options of `plan`, which `ownbench.plan` explains."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from ownbench.core.options import Flag, argument
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

Share = float | str


@dataclass(frozen=True)
class PlanOptions:
    """What `plan` takes."""

    pilot: Annotated[
        Any,
        argument(
            "pilot",
            "A pilot: a benchmark that was run, files of per-item scores, or other tools' "
            "logs. Default: none.",
            MANY,
        ),
    ] = None
    _: KW_ONLY
    items: Annotated[
        int | None, Flag("--items -n", "N", "The set's size. Default: the pilot's, or 500.", int)
    ] = None
    score: Annotated[
        Share | None, Flag("--score", "SHARE", "The worse candidate's score. Default: 80%.")
    ] = None
    gap: Annotated[
        Share | None,
        Flag("--gap", "SHARE", "The gap worth seeing. Default: the decision's margin, 3 points."),
    ] = None
    discordance: Annotated[
        Share | None,
        Flag("--discordance", "SHARE", "The share of items that just one of the two gets right."),
    ] = None
    power: Annotated[
        Share, Flag("--power", "SHARE", "The chance of seeing the gap to aim for. Default: 80%.")
    ] = 0.8
    candidates: Annotated[
        int | None,
        Flag("--candidates", "N", "How many are compared. Default: the pilot's, or 2.", int),
    ] = None
    pair: Annotated[
        Sequence[str],
        Flag(
            "--model -m",
            "NAME",
            "One of the pilot's two candidates to plan for. Default: its top two.",
            MANY,
        ),
    ] = ()
    run: o.Run = None
    columns: Annotated[o.Columns, o.columns("item", "candidate", "cluster", "weight")] = None
    ignore: o.Ignore = ()
    scale: o.Scale = None
    metric: o.Metric = None
    task: o.Task = None
    read: o.Read = None
    project: o.ProjectFolder = None
