"""The options of `sample`, `drift` and `refresh`, which their functions explain."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar

from ownbench.core.errors import InputError
from ownbench.core.options import Flag, argument, switch
from ownbench.features.labels.options import SCHEME
from ownbench.project.progress import Progress
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

Day = date | str | None

Log = Annotated[Any, argument("log", "A table of requests or a log export; - for standard input.")]
Since = Annotated[Day, Flag("--since", "DATE", "The first day to include, as 2026-07-01.")]
Until = Annotated[Day, Flag("--until", "DATE", "The last day to include.")]
Tagger = Annotated[
    o.Model | None, Flag("--tagger", "SPEC", "The model that fills the fields of --ask.")
]
_REFERENCE = Flag(
    "--reference",
    "COLUMN",
    "Right answers that came with the data. 'reply' takes the logged reply, and 'none' takes none.",
)


def _oversampled(entry: str) -> tuple[str, float]:
    if found := re.fullmatch(r"(.+?)[:=](\d+(?:\.\d+)?)x?", entry):
        return found[1], float(found[2])
    raise InputError(
        f"--oversample '{entry}' does not say how many times.", "Write it as intent=fraud:10."
    )


def _asked(entries: Sequence[str]) -> dict[str, list[str]]:
    return {name: o.listed([values]) for name, values in o.pairs(entries, "--ask").items()}


@dataclass(frozen=True)
class SampleOptions:
    """What `sample` takes."""

    IN_HELP: ClassVar = ("--reference --id --input",)

    log: Log
    into: Annotated[str, Flag("--into", "NAME", "The new benchmark's name.")]
    _: KW_ONLY
    n: Annotated[int, Flag("-n --items", "N", "How many items to draw.", int)] = 500
    by: Annotated[
        Sequence[str],
        Flag(
            "--by",
            "FIELD",
            "Stratify by a column, a filled field, language, script or code_switched.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    oversample: Annotated[
        Mapping[str, float] | None,
        Flag(
            "--oversample",
            "FIELD=VALUE:TIMES",
            "Draw a rare stratum more often. Weights undo it in the scores.",
            MANY,
            parse=lambda entries: dict(map(_oversampled, entries)),
        ),
    ] = None
    since: Since = None
    until: Until = None
    seed: o.Seed = 0
    fill: Annotated[
        Sequence[str],
        Flag(
            "--fill",
            "FIELD",
            "Learn this field from the rows that have it, in the log or in --tags.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    tags: Annotated[
        Any, Flag("--tags", "FILE", "A few hundred requests that you have tagged.", Path)
    ] = None
    ask: Annotated[
        Mapping[str, Sequence[str]] | None,
        Flag(
            "--ask",
            "FIELD=A,B,C",
            "Have --tagger fill this field of the drawn items.",
            MANY,
            parse=_asked,
        ),
    ] = None
    tagger: Tagger = None
    keep: Annotated[
        Sequence[str],
        Flag(
            "--keep",
            "COLUMN",
            "Keep this column, for prompts and raters to see.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    pair: Annotated[
        Sequence[str],
        Flag(
            "--pair",
            "FIRST,SECOND",
            "Two columns of answers for raters to compare.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    mask: Annotated[
        bool,
        switch("--mask/--no-mask", "Mask e-mail addresses, personal numbers, passwords and keys."),
    ] = True
    scheme: Annotated[Mapping[str, Any] | None, SCHEME] = None
    columns: Annotated[o.Columns, o.columns(*o.ITEM_ROLES, reference=_REFERENCE)] = None
    read: o.Read = None
    project: o.ProjectFolder = None
    progress: Progress | None = None


@dataclass(frozen=True)
class DriftOptions:
    """What `drift` takes."""

    name: o.OwnBenchmark
    log: Log
    _: KW_ONLY
    since: Since = None
    until: Until = None
    columns: Annotated[o.Columns, o.columns("input")] = None
    read: o.Read = None
    project: o.ProjectFolder = None


@dataclass(frozen=True)
class RefreshOptions:
    """What `refresh` takes."""

    name: o.OwnBenchmark
    log: Log
    _: KW_ONLY
    n: Annotated[
        int | None, Flag("-n --items", "N", "How many items. Default: as before.", int)
    ] = None
    carry: Annotated[
        float, Flag("--carry", "SHARE", "The share of items to keep, with their labels.", float)
    ] = 0.5
    publish: Annotated[
        o.FilePath | None,
        Flag(
            "--publish", "FILE", "Write the outgoing sealed half here and open it for good.", Path
        ),
    ] = None
    seed: Annotated[
        int | None, Flag("--seed", "N", "Default: one more than the last draw's.", int, min=0)
    ] = None
    since: Since = None
    until: Until = None
    tagger: Tagger = None
    columns: Annotated[o.Columns, o.columns("reference", "input", reference=_REFERENCE)] = None
    read: o.Read = None
    project: o.ProjectFolder = None
    progress: Progress | None = None
