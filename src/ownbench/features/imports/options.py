"""The options of `import`, which `ownbench.import_results` explains."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from ownbench.core.options import Flag, argument
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class ImportOptions:
    """What `import` takes."""

    paths: Annotated[
        o.FilePath | Sequence[o.FilePath],
        argument(
            "paths",
            "Logs of lm-evaluation-harness, Inspect, HELM, promptfoo or the SWE-bench "
            "harness, or folders that hold them.",
            MANY,
            parse=lambda paths: list(map(Path, paths)),
        ),
    ]
    _: KW_ONLY
    into: Annotated[
        str | None, Flag("--into", "NAME", "The benchmark's name. Default: the task's.")
    ] = None
    metric: o.Metric = None
    task: o.Task = None
    scale: o.Scale = None
    mix_protocols: o.MixProtocols = False
    project: o.ProjectFolder = None
