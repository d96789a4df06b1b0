"""The options of `init`, which `ownbench.init` explains."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from ownbench.core.options import Flags, argument
from ownbench.running import shared_options as o

ENDPOINT = Flags(dict, base_url=o.BASE_URL, api_key_env=o.API_KEY_ENV)


@dataclass(frozen=True)
class InitOptions:
    """What `init` takes."""

    IN_HELP: ClassVar = ("--reference --separator",)

    file: Annotated[
        o.FilePath | None,
        argument(
            "file", "Your requests and right answers, a log of traffic, or a table of scores.", Path
        ),
    ] = None
    models: Annotated[str | Sequence[str], o.MODELS] = ()
    _: KW_ONLY
    settings: Annotated[Mapping[str, str] | None, ENDPOINT] = None
    by: o.By = ()
    columns: Annotated[o.Columns, o.columns(*o.ITEM_ROLES)] = None
    separator: o.Separator = None
    read: o.Read = None
    project: o.ProjectFolder = None
