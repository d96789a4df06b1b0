"""The options of `serve`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from ownbench.core.options import Flag, argument, switch
from ownbench.running import shared_options as o
from ownbench.running.listening import Listening
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class ServeOptions(Listening):
    """What `serve` takes."""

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
