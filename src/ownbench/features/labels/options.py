"""The options of `agreement`, and the flags that say what raters are asked."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from ownbench.core.options import Flag, Flags, argument
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY


def _labels(entries: Sequence[str]) -> list[str]:
    """Read the categories, which are listed or are the lines of a file."""
    from ownbench.project.config import names_file
    from ownbench.tables.decoding import read_text

    labels: list[str] = []
    for entry in entries:
        if names_file(entry):
            labels += filter(str.strip, read_text(Path(entry)).splitlines())
        else:
            labels += o.listed([entry])
    return labels


def _scheme(**given: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value != []}


SCHEME = Flags(
    _scheme,
    kind=Flag("--kind", "category|scale|reference|pairwise", "What raters give."),
    options=Flag(
        "--options",
        "A,B,C",
        "The categories to pick from, or a file with one on each line.",
        MANY,
        parse=_labels,
    ),
    scale=Flag("--scale", "LOW:HIGH", "The steps of a scale.", parse=o.scale),
    rubric=Flag(
        "--rubric",
        "FILE",
        "What raters go by: a text file, or the text itself.",
        parse=o.file_or_text,
    ),
)
_COLUMNS = o.columns(
    "item",
    "rater",
    "label",
    "cluster",
    item=Flag("--item", "COLUMN", "The item that a label is for."),
    rater=Flag("--rater-column", "COLUMN", "Who gave a label."),
)


@dataclass(frozen=True)
class AgreementOptions:
    """What `agreement` takes."""

    target: Annotated[
        Any,
        argument(
            "target",
            "A benchmark, or a file of labels: item, rater and label, or a column for each rater.",
        ),
    ] = None
    _: KW_ONLY
    kind: Annotated[
        str | None,
        Flag("--kind", "category|scale", "For a file: a scale weights labels by distance."),
    ] = None
    by: o.By = ()
    columns: Annotated[o.Columns, _COLUMNS] = None
    raters: Annotated[
        Sequence[str],
        Flag("--raters", "A,B", "The raters' columns in a wide file.", MANY, parse=o.listed),
    ] = ()
    read: o.Read = None
    project: o.ProjectFolder = None
