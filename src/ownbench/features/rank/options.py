"""The options of `rank`, which `ownbench.rank` explains."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from ownbench.core.errors import InputError
from ownbench.core.options import Flag, argument, switch
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

Names = str | Sequence[str]


def _listed_or_none(entries: Sequence[str]) -> list[str] | None:
    return o.listed(entries) or None


def _meaning(entry: str) -> tuple[str, str]:
    # An outcome such as A=B holds '=' itself.
    value, _, meaning = (part.strip() for part in entry.rpartition("="))
    if not value:
        raise InputError(f"--means '{entry}' is not VALUE=MEANING.", "Write it as --means 0=tie.")
    return value, meaning


def _tried(entry: str) -> tuple[str, int]:
    # A model's name may hold '=' itself.
    name, _, number = (part.strip() for part in entry.rpartition("="))
    if not (name and number.isdecimal() and len(number) < 10):
        raise InputError(
            f"--variants-tried '{entry}' is not NAME=N.", "Write it as --variants-tried NAME=27."
        )
    return name, int(number)


@dataclass(frozen=True)
class RankOptions:
    """What `rank` takes."""

    target: Annotated[
        Any,
        argument(
            "target",
            "A file with the columns model_a, model_b and winner, or a benchmark that has "
            "votes. Default: the latest run.",
        ),
    ] = None
    _: KW_ONLY
    responses: Annotated[
        Any,
        Flag("--responses", "FILE", "Each candidate's response to each prompt, for style control."),
    ] = None
    style: Annotated[
        Names | None,
        Flag(
            "--style",
            "LIST",
            "Control for length, headers, bold, lists, or none. Default: all that are known.",
            MANY,
            parse=_listed_or_none,
        ),
    ] = None
    by: Annotated[
        Names,
        Flag("--by", "COLUMN", "A board for each value of this column.", MANY, parse=o.listed),
    ] = ()
    cluster: Annotated[
        Names | None,
        Flag(
            "--cluster",
            "COLUMN",
            "One or two columns whose votes are not independent, or none. "
            "Default: the prompt and the voter.",
            MANY,
            parse=_listed_or_none,
        ),
    ] = None
    reweight: Annotated[
        bool, switch("--reweight", "Give every pair of candidates the same weight.")
    ] = False
    variants: Annotated[
        Mapping[str, int] | None,
        Flag(
            "--variants-tried",
            "NAME=N",
            "How many private variants its provider tried.",
            MANY,
            parse=lambda entries: o.once_each(map(_tried, entries), "--variants-tried"),
        ),
    ] = None
    voters: Annotated[
        str | None,
        Flag(
            "--voters",
            "people|judge",
            "Whose votes count, in a project. Default: people, if any voted.",
        ),
    ] = None
    means: Annotated[
        Mapping[str, str] | None,
        Flag(
            "--means",
            "VALUE=a|b|tie|skip",
            "What an outcome in the file means; repeat for each.",
            MANY,
            parse=lambda entries: o.once_each(map(_meaning, entries), "--means"),
        ),
    ] = None
    columns: Annotated[o.Columns, o.columns()] = None
    read: o.Read = None
    project: o.ProjectFolder = None
