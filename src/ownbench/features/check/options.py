"""The options of `check`, which `ownbench.check` explains."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from ownbench.core.options import Flag, argument, switch
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

Slices = Sequence[str] | Mapping[str, float | str | None]

_SCORE = r"-?\d*\.?\d+%?"


def _baseline(text: str) -> str | int:
    """Take digits for a run's number, unless a file has that name."""
    return int(text) if text.isdecimal() and not Path(text).exists() else text


def _slice(text: str) -> tuple[str, str | None]:
    name, _, floor = text.rpartition(":")
    return (name, floor) if name and re.fullmatch(_SCORE, floor) else (text, None)


@dataclass(frozen=True)
class CheckOptions:
    """What `check` takes."""

    target: Annotated[
        Any,
        argument(
            "target", "A benchmark that was run, or a file of scores. Default: the latest run."
        ),
    ] = None
    _: KW_ONLY
    baseline: Annotated[
        Any,
        Flag(
            "--baseline",
            "FILE|N|NAME",
            "A saved baseline, a file of scores, a run's number or a candidate. "
            "Default: baselines/NAME.json.",
            parse=_baseline,
        ),
    ] = None
    save: Annotated[bool, switch("--save", "Make these scores the baseline.")] = False
    floor: Annotated[
        float | str | None, Flag("--floor", "SCORE", "The lowest score that passes, such as 0.85.")
    ] = None
    slices: Annotated[
        Slices,
        Flag(
            "--slice",
            "COLUMN[=VALUE][:FLOOR]",
            "A slice that must not drop, nor fall under its floor; repeat for each.",
            MANY,
            parse=lambda entries: dict(map(_slice, entries)),
        ),
    ] = ()
    metric: Annotated[
        str | None,
        o.DECIDING.but(help="The metric that floors are for. Default: the one that decides."),
    ] = None
    require: Annotated[
        Mapping[str, str] | None,
        o.REQUIRE.but(metavar="'NAME>=LIMIT'", help="A limit on a metric, beside the decision's."),
    ] = None
    margin: Annotated[float | None, o.MARGIN] = None
    strict: Annotated[
        bool,
        switch(
            "--strict",
            "Fail on too few items to rule out the margin, and on any reuse of a "
            "served model's answers.",
        ),
    ] = False
    candidates: Annotated[
        Sequence[str],
        Flag("--model -m", "NAME", "Check only this candidate; repeat for each.", MANY),
    ] = ()
    columns: Annotated[o.Columns, o.columns()] = None
    scale: o.Scale = None
    read: o.Read = None
    project: o.ProjectFolder = None
