"""The options of `review`, which `ownbench.review` explains."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from ownbench.core.errors import InputError
from ownbench.core.options import Flag, argument, switch
from ownbench.running import shared_options as o
from ownbench.running.listening import Listening
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class ReviewOptions(Listening):
    """What `review` takes."""

    name: Annotated[
        Any, argument("name", "A log or a benchmark that was run. Default: the latest.")
    ] = None
    _: KW_ONLY
    output: Annotated[
        o.FilePath | None,
        Flag("--output -o", "FILE", "Write the next items to a sheet, and open no browser.", Path),
    ] = None
    n: Annotated[int, Flag("-n --items", "N", "How many items the sheet holds.", int, min=1)] = 20
    sheet: Annotated[Any, Flag("--import", "FILE", "Take in a sheet that was filled in.", Path)] = (
        None
    )
    raters: Annotated[
        Sequence[str],
        Flag(
            "--rater",
            "NAME",
            "Who reviews; repeat for a link each. Default: those named last, or you.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    rubric: Annotated[
        str | None,
        Flag(
            "--rubric",
            "FILE",
            "What counts as right: a file, or text. Grades under another are set aside.",
            parse=o.file_or_text,
        ),
    ] = None
    scores: Annotated[
        bool, switch("--scores", "Go on to a few items on which all agree, for each one's score.")
    ] = False
    everything: Annotated[
        bool, switch("--all", "Go on through every item that was drawn, for a benchmark.")
    ] = False
    into: Annotated[
        str | None,
        Flag("--into", "NAME", "Make a benchmark, with the right answers as its references."),
    ] = None
    budget: Annotated[
        float | None,
        Flag(
            "--budget",
            "DOLLARS",
            "The most to spend on further items. Default: what is left of the run's budget.",
            float,
            min=0,
        ),
    ] = None
    run: o.Run = None
    include_sealed: o.IncludeSealed = False
    read: o.Read = None

    def __post_init__(self) -> None:
        if self.n < 1:
            raise InputError("a sheet holds at least one item.", "Raise -n or leave it out.")
        if (self.output or self.sheet is not None) and len(self.people) > 1:
            raise InputError("a sheet is one person's.", "Name one --rater.")

    @property
    def in_browser(self) -> bool:
        return not (self.output or self.into) and self.sheet is None

    @property
    def people(self) -> list[str]:
        return [self.raters] if isinstance(self.raters, str) else list(self.raters)
