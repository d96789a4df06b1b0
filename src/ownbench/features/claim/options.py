"""The options of `claim`, which `ownbench.claim` explains."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar

from ownbench.core.options import Flag, argument, switch
from ownbench.running import shared_options as o


@dataclass(frozen=True, kw_only=True)
class StatedOptions:
    """What a vendor states. These fill the blanks of a table of claims."""

    score: Annotated[
        float | str | None, Flag("--score", "SHARE", "The claimed score: 0.82, 82 or 82%.")
    ] = None
    items: Annotated[
        int | None, Flag("--items -n", "N", "The items scored. Default: the benchmark's.", int)
    ] = None
    model: Annotated[str | None, Flag("--model -m", "NAME", "The model that the claim is for.")] = (
        None
    )
    benchmark: Annotated[
        str | None,
        Flag("--benchmark", "NAME", "The benchmark. `ownbench list` shows the known ones."),
    ] = None
    rival: Annotated[str | None, Flag("--rival", "NAME", "The model that it is said to beat.")] = (
        None
    )
    rival_score: Annotated[
        float | str | None, Flag("--rival-score", "SHARE", "The rival's score.")
    ] = None
    rival_items: Annotated[
        int | None, Flag("--rival-items", "N", "The rival's items. Default: the same.", int)
    ] = None
    protocol: Annotated[
        str | None, Flag("--protocol", "TEXT", "How the model was run, such as '5-shot'.")
    ] = None
    rival_protocol: Annotated[
        str | None, Flag("--rival-protocol", "TEXT", "How the rival was run.")
    ] = None
    attempts: Annotated[
        int | None,
        Flag("--attempts", "K", "The tries at each item, of which the best counted.", int),
    ] = None
    rival_attempts: Annotated[
        int | None, Flag("--rival-attempts", "K", "The rival's tries.", int)
    ] = None
    same_protocol: Annotated[
        bool | None,
        switch(
            "--same-protocol/--different-protocol",
            "Whether the rival was run the same way. Default: not disclosed.",
        ),
    ] = None
    run_by: Annotated[str | None, Flag("--run-by", "WHO", "Who ran the benchmark.")] = None
    variants: Annotated[
        int | None,
        Flag("--variants-tried", "N", "The variants scored before the best was published.", int),
    ] = None
    candidate: Annotated[
        str | None, Flag("--own-model", "NAME", "The model's name in your own results.")
    ] = None
    rival_candidate: Annotated[
        str | None, Flag("--own-rival", "NAME", "The rival's name in your own results.")
    ] = None


@dataclass(frozen=True)
class ClaimOptions(StatedOptions):
    """What `claim` takes."""

    IN_HELP: ClassVar = ("--variants-tried --on",)

    claims: Annotated[
        Any, argument("file", "A table with a claim on each row. Flags fill its blanks.")
    ] = None
    _: KW_ONLY
    on: Annotated[
        Any,
        Flag(
            "--on",
            "TARGET",
            "Your own results, as `compare` takes them. Default: the latest run that has the two.",
        ),
    ] = None
    columns: Annotated[o.Columns, o.columns()] = None
    read: o.Read = None
    project: o.ProjectFolder = None
