"""The options of `serve`, and those that any command takes which starts the web app."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from ownbench.core.options import Flag, argument, switch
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


@dataclass(frozen=True)
class ServeOptions(Listening):
    name: Annotated[
        str | None,
        argument("name", "An own benchmark to label, or a benchmark or file that was run."),
    ] = None
    _: KW_ONLY
    raters: Annotated[
        Sequence[str],
        Flag(
            "--rater",
            "NAME",
            "A person who labels or votes; repeat for each. Anyone left out loses their link. "
            "Default: those named last, or two.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    adjudicators: Annotated[
        Sequence[str],
        Flag("--adjudicator", "NAME", "A person who settles disagreements.", MANY, parse=o.listed),
    ] = ()
    grade: Annotated[
        bool, switch("--grade", "Grade a run's answers, to check its judge or scorer.")
    ] = False
    metric: o.ToCheck = None
    vote: Annotated[
        bool, switch("--vote", "Pick the better of two candidates' answers, blind.")
    ] = False
