"""The options of `probe`, which `ownbench.probe` explains."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar

from ownbench.core.options import Flag, argument
from ownbench.running import shared_options as o
from ownbench.running.options import RunOptions
from ownbench.running.shared_options import MANY

Day = date | str
Cutoffs = Day | Sequence[Day] | Mapping[str, Day] | None

_VARIANTS = "Variants"


@dataclass(frozen=True, kw_only=True)
class ProbingOptions:
    """Which checks are made, on which rows, and where the variants come from."""

    references: Annotated[
        o.Models,
        Flag("--reference-model", "SPEC", "A model that cannot have seen the items.", MANY),
    ] = ()
    variants: Annotated[
        Any,
        Flag(
            "--variants",
            "FILE",
            "Reworded items; beside a file of scores, the scores on them.",
            heading=_VARIANTS,
        ),
    ] = None
    variants_column: Annotated[
        str | None,
        Flag(
            "--variants-column",
            "COLUMN",
            "Holds each rewording, or marks a variant's scores.",
            heading=_VARIANTS,
        ),
    ] = None
    templates: Annotated[
        Any,
        Flag(
            "--templates", "FILE", "YAML templates that give items fresh values.", heading=_VARIANTS
        ),
    ] = None
    per_item: Annotated[
        int,
        Flag(
            "--per-item",
            "N",
            "Variants from an item's template.",
            int,
            min=1,
            max=100,
            heading=_VARIANTS,
        ),
    ] = 1
    paraphraser: Annotated[
        o.Model | None,
        Flag("--paraphraser", "SPEC", "A model that rewords the items.", heading=_VARIANTS),
    ] = None
    write_variants: Annotated[
        o.FilePath | None,
        Flag("--write-variants", "FILE", "Write the variants to a table.", Path, heading=_VARIANTS),
    ] = None
    cutoff: Annotated[
        Cutoffs,
        Flag("--cutoff", "[MODEL=]DATE", "The first day that training cannot have covered.", MANY),
    ] = None
    where: Annotated[
        str | Sequence[str] | Mapping[str, Any],
        Flag("--where", "COLUMN=VALUE", "Use only these rows; != leaves them out.", MANY),
    ] = ()
    checks: Annotated[
        Sequence[str],
        Flag(
            "--check",
            "NAME",
            "Only variants, cutoff, order, completion, difficulty or min_k.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    known_as: Annotated[
        str | None, Flag("--known-as", "NAME", "What the items were published as.")
    ] = None


@dataclass(frozen=True)
class ProbeOptions(ProbingOptions, RunOptions):
    """What `probe` takes."""

    NO_FLAG: ClassVar = ("repeats", "by", "batch", "until_decided", "scheduler", "decision")
    IN_HELP: ClassVar = (*RunOptions.IN_HELP, "--reuse --item --candidate --score --scale --ignore")

    target: Annotated[
        Any,
        argument("target", "Items or a benchmark, as for run; or a file of scores.", optional=True),
    ]
    models: Annotated[o.Models, o.MODELS] = ()
    _: KW_ONLY
    columns: Annotated[o.Columns, o.columns(*o.ITEM_ROLES, "item", "candidate", "score")] = None
    scale: o.Scale = None
    ignore: o.Ignore = ()
    dry_run: Annotated[bool, o.DRY_RUN] = False
