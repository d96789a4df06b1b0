"""The options of `compare`, which `ownbench.compare` explains."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from ownbench.core.options import argument
from ownbench.project.progress import Progress
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class CompareOptions:
    """What `compare` takes."""

    target: Annotated[
        Any,
        argument(
            "target",
            "A benchmark that was run or imported; files of per-item scores, long or wide (- for "
            "standard input); or other tools' logs and their folders. Default: the latest run.",
            MANY,
        ),
    ] = None
    _: KW_ONLY
    run: o.Run = None
    decision: o.Decision = None
    by: o.By = ()
    columns: Annotated[o.Columns, o.columns("item", "candidate", "score", "cluster", "weight")] = (
        None
    )
    ignore: o.Ignore = ()
    scale: o.Scale = None
    metric: o.Metric = None
    task: o.Task = None
    mix_protocols: o.MixProtocols = False
    read: o.Read = None
    project: o.ProjectFolder = None
    progress: Progress | None = None
    each_column: bool = False
