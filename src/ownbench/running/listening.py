"""The options of any command that starts the web app."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from ownbench.core.options import Flag, switch
from ownbench.project.progress import Progress
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class Link:
    """One person's private address."""

    name: str
    role: str
    url: str


@dataclass(frozen=True, kw_only=True)
class Listening:
    host: Annotated[str, Flag("--host", "ADDRESS", "The address to listen on.")] = "127.0.0.1"
    port: Annotated[int, Flag("--port", "N", "0 takes any free port.", int, min=0, max=65535)] = (
        8642
    )
    allow_hosts: Annotated[
        Sequence[str],
        Flag("--allow-host", "NAME", "Another name that raters reach the server by.", MANY),
    ] = ()
    new_links: Annotated[bool, switch("--new-links", "Replace the links printed.")] = False
    project: o.ProjectFolder = None
    ready: Callable[[Sequence[Link]], object] = print
    progress: Progress | None = None
