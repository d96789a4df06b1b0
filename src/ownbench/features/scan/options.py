"""The options of `scan`, which `ownbench.scan` explains."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from ownbench.core.options import Flag, argument, switch
from ownbench.project.progress import Progress
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY


@dataclass(frozen=True)
class ScanOptions:
    """What `scan` takes."""

    target: Annotated[
        Any, argument("target", "A file of items, or a benchmark: your own or a public one.")
    ]
    corpus: Annotated[
        Any,
        argument(
            "corpus",
            "Files and folders: JSONL, Parquet, CSV, text, HTML, PDF; compressed too.",
            MANY,
        ),
    ]
    _: KW_ONLY
    semantic: Annotated[
        bool, switch("--semantic", "Also look for rewordings and translations. Far slower.")
    ] = False
    embedder: Annotated[
        str | None, Flag("--embedder", "MODEL", "A sentence-transformers model for --semantic.")
    ] = None
    threshold: Annotated[
        float | None, Flag("--threshold", "SHARE", "The least similarity for --semantic.", float)
    ] = None
    confirm: Annotated[
        o.Model | None,
        Flag("--confirm", "SPEC", "A model that checks each match but plain copies."),
    ] = None
    base_url: Annotated[str | None, o.BASE_URL] = None
    api_key_env: Annotated[str | None, o.API_KEY_ENV] = None
    dry_run: Annotated[
        bool, switch("--dry-run", "Scan, show what --confirm would cost, and send it nothing.")
    ] = False
    budget: o.Budget = None
    fields: Annotated[
        Sequence[str],
        Flag(
            "--field",
            "NAME",
            "The corpus's field or column to read; repeat for each. * is all.",
            MANY,
            parse=o.listed,
        ),
    ] = ()
    min_overlap: Annotated[
        float,
        Flag("--min-overlap", "SHARE", "Drop partial copies of less than this of an item.", float),
    ] = 0.0
    keep: Annotated[
        int, Flag("--max-matches", "N", "Matches kept for each item. All are counted.", int, min=1)
    ] = 5
    retire: Annotated[bool, switch("--retire", "Retire the found items of your own benchmark.")] = (
        False
    )
    clean: Annotated[
        o.FilePath | None, Flag("--clean", "FILE", "Write the items that were not found.", Path)
    ] = None
    workers: Annotated[
        int | None, Flag("--workers", "N", "Processes. Default: one for each core.", int, min=1)
    ] = None
    scheduler: o.Scheduler = None
    fresh: Annotated[bool, switch("--fresh", "Read everything again rather than resume.")] = False
    half: Annotated[
        str | None, Flag("--half", "open|sealed", "The half of your own benchmark. Default: both.")
    ] = None
    data: Annotated[Any, o.DATA] = None
    columns: Annotated[o.Columns, o.columns("id", "input", "reference")] = None
    read: o.Read = None
    project: o.ProjectFolder = None
    progress: Progress | None = None
