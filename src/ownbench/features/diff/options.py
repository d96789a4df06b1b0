"""The options of `diff`, which `ownbench.diff` explains."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from ownbench.core.options import Flag, argument
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class DiffOptions:
    """What `diff` takes."""

    old: Annotated[
        Any,
        argument(
            "old",
            "The earlier run's number, or a benchmark for its last two runs. Default: the run "
            "before the latest, of the same benchmark.",
        ),
    ] = None
    new: Annotated[Any, argument("new", "The later run's number. Default: the latest.")] = None
    _: KW_ONLY
    candidates: Annotated[
        Sequence[str] | Mapping[str, str],
        Flag(
            "--model -m",
            "[OLD=]NEW",
            "Only this candidate, or set it against one of another name; repeat for each.",
            MANY,
        ),
    ] = ()
    metric: Annotated[
        str | None,
        o.DECIDING.but(help="The metric to go by. Default: the one that decides the later run."),
    ] = None
    project: o.ProjectFolder = None
