"""The options of `audit`, which `ownbench.audit` explains."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from ownbench.core.errors import InputError
from ownbench.core.options import Flag, Flags, argument, switch
from ownbench.running import shared_options as o
from ownbench.running.options import RunOptions
from ownbench.running.shared_options import MANY

RISK = 0.05

_ASKING = "Brittleness and calibration"


def _severity(entries: list[str]) -> str | Mapping[str, Any]:
    if len(entries) == 1 and "=" not in entries[0]:
        return entries[0]
    weights: dict[str, dict[str, str]] = {}
    for entry in entries:
        column, _, rest = entry.partition("=")
        value, _, weight = rest.rpartition(":")
        if not (column and value and weight):
            fix = "Write it as --severity topic=fraud:10, or name one column."
            raise InputError(f"'{entry}' gives no weight to a value.", fix)
        if weights.setdefault(column.strip(), {}).setdefault(value, weight) != weight:
            raise InputError(f"'{column}={value}' is given two weights.", "Give it one.")
    return weights


def _grid(entries: Sequence[str] = (), wordings: Sequence[str] = ()) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for entry in entries:
        for key, levels in o.pairs([entry], "--grid").items():
            # A template has commas of its own.
            grid.setdefault(key, []).extend([levels] if "{{" in levels else o.listed([levels]))
    for wording in wordings:
        grid.setdefault("wording", []).append(o.file_or_text(wording))
    return grid


GRID = Flags(
    _grid,
    _ASKING,
    entries=Flag(
        "--grid",
        "KEY=A,B",
        "Ways to ask; repeat for each of wording, shots, seed, cot, answer, order, mode and noise.",
        MANY,
    ),
    wordings=Flag("--wording", "TEMPLATE", "Another prompt to try: a template, or its file.", MANY),
)


@dataclass(frozen=True, kw_only=True)
class AskingOptions:
    """The checks that call models."""

    brittleness: Annotated[
        bool,
        switch(
            "--brittleness",
            "Ask again in other ways: the grid in ownbench.yaml, or else a default one.",
            heading=_ASKING,
        ),
    ] = False
    grid: Annotated[Mapping[str, Any] | None, GRID] = None
    noise: Annotated[
        bool,
        switch(
            "--noise", "Try harmless typos, case, spacing and Arabic spelling.", heading=_ASKING
        ),
    ] = False
    cross: Annotated[
        bool,
        switch("--cross", "Try every combination, and not one factor at a time.", heading=_ASKING),
    ] = False
    calibration: Annotated[
        bool,
        switch(
            "--calibration",
            "Test each candidate's confidence: its log-probabilities, or else what it states.",
            heading=_ASKING,
        ),
    ] = False
    confidence: Annotated[
        Sequence[str],
        Flag(
            "--confidence",
            "logprob|stated|agreement",
            "The same, from this source.",
            MANY,
            parse=o.listed,
            heading=_ASKING,
        ),
    ] = ()
    risk: Annotated[
        float,
        Flag(
            "--risk",
            "SHARE",
            "The share of wrong answers that you can bear. Default: 0.05.",
            float,
            heading=_ASKING,
        ),
    ] = RISK


@dataclass(frozen=True)
class AuditOptions(AskingOptions, RunOptions):
    """What `audit` takes."""

    NO_FLAG: ClassVar = ("batch", "until_decided", "scheduler", "decision")
    IN_HELP: ClassVar = (*RunOptions.IN_HELP, "--suspects --by --model --fresh --reuse --repeats")

    target: Annotated[
        Any,
        argument(
            "target", "A file of items or of scores, or a benchmark. Default: the latest run."
        ),
    ] = None
    models: Annotated[o.Models, o.MODELS] = ()
    _: KW_ONLY
    run: o.Run = None
    severity: Annotated[
        str | Mapping[str, Mapping[str, float]] | None,
        Flag(
            "--severity",
            "COLUMN[=VALUE:WEIGHT]",
            "How much each error matters: a column, or a weight for one value; repeat for each. "
            "Default: a column named severity.",
            MANY,
            parse=_severity,
        ),
    ] = None
    dispute: Annotated[
        bool, switch("--dispute", "Send the likely wrong references to the adjudicator.")
    ] = False
    suspects: Annotated[
        o.FilePath | None,
        Flag("--suspects", "FILE", "Write them to a new sheet, without sealed text.", Path),
    ] = None
    repeats: Annotated[
        int, Flag("--repeats", "N", "Ask each item this many times, in each way.", int, min=1)
    ] = 1
    scale: o.Scale = None
    dry_run: Annotated[bool, o.DRY_RUN] = False
