"""Options that several commands share, and the parsers of their flags."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ForwardRef

from ownbench.core.errors import InputError
from ownbench.core.options import Flag, Flags, argument, switch
from ownbench.tables.records import ReadOptions

if TYPE_CHECKING:
    from ownbench.running.candidates import Model as Model
    from ownbench.running.candidates import Models as Models
    from ownbench.scoring.registry import ScorerSpec as ScorerSpec
else:
    # Their modules are too slow for help. `takes` resolves these once the library is loaded.
    Model = ForwardRef("Model", module="ownbench.running.candidates")
    Models = ForwardRef("Models", module="ownbench.running.candidates")
    ScorerSpec = ForwardRef("ScorerSpec", module="ownbench.scoring.registry")

FilePath = str | os.PathLike[str]
MANY = list[str]


def listed(entries: Iterable[str]) -> list[str]:
    """Split a repeated flag at commas of either script."""
    parts = (part.strip() for entry in entries for part in re.split("[,،]", entry))
    return [part for part in parts if part]


def scale(text: str) -> tuple[float, float]:
    if found := re.fullmatch(r"(?:(-?\d+(?:\.\d+)?)[:-])?(-?\d+(?:\.\d+)?)", text):
        return float(found[1] or 0), float(found[2])
    raise InputError(f"'{text}' is not a scale.", "Write it as --scale 1:5.")


def file_or_text(given: str) -> str:
    from ownbench.project import config

    return given and config.file_or_text(given)


def pairs(entries: Sequence[str], flag: str) -> dict[str, str]:
    """Read the entries of a KEY=VALUE flag."""
    for entry in entries:
        if "=" not in entry:
            raise InputError(f"{flag} '{entry}' has no '='.", f"Write it as {flag} KEY=VALUE.")
    parts = (entry.partition("=") for entry in entries)
    return once_each(((key.strip(), value) for key, _, value in parts), flag)


def typed_pairs(entries: Sequence[str], flag: str) -> dict[str, Any]:
    """Read a KEY=VALUE flag whose values are JSON where they can be, and else text."""
    from ownbench.tables.formats.yaml_text import scalar

    return {key: scalar(value) for key, value in pairs(entries, flag).items()}


def once_each(settings: Iterable[tuple[str, Any]], flag: str) -> dict[str, Any]:
    """Gather the settings of a KEY=VALUE flag, refusing two values for one key."""
    found: dict[str, Any] = {}
    for key, value in settings:
        if found.setdefault(key, value) != value:
            raise InputError(
                f"'{key}' is given two values, and only one could be used.",
                f"Set it once, with {flag} {key}=VALUE.",
            )
    return found


def merged(first: Mapping[str, Any], second: Mapping[str, Any], flag: str) -> dict[str, Any]:
    """Join the settings of a KEY=VALUE flag with those that have flags of their own."""
    return once_each([*first.items(), *second.items()], flag)


# Models

MODELS = Flag(
    "--model -m",
    "SPEC",
    "A candidate; repeat for each. A name from ownbench.yaml; openai:, anthropic:, "
    "ollama:, azure:, gemini:, openrouter:, vllm: or litellm:MODEL[@URL]; your service's URL; "
    "hf:MODEL[@REVISION], python:FILE.py:FUNCTION or file:PATH[#COLUMN]. NAME=SPEC names it.",
    MANY,
    replay=False,
)
BASE_URL = Flag("--base-url", "URL", "The endpoint of served models that have none of their own.")
API_KEY_ENV = Flag("--api-key-env", "NAME", "The variable that holds the endpoint's key.")
DRY_RUN = switch("--dry-run", "Show the calls, tokens and cost, and send nothing.")
Budget = Annotated[
    float | None, Flag("--budget", "DOLLARS", "Make no call that could pass this amount.", float)
]
Scheduler = Annotated[
    str | None,
    Flag(
        "--scheduler",
        "ADDRESS",
        "Scan, or test generated code, on this Dask cluster; or its name in ownbench.yaml.",
        replay=False,
    ),
]

# The decision


def _requirements(entries: Sequence[str]) -> dict[str, str]:
    """Read KEY=VALUE, and NAME>=LIMIT with any sign."""
    for entry in (entry for entry in entries if not re.search("[=<>≥≤]", entry)):
        raise InputError(
            f"--require '{entry}' has no '='.",
            f"Write it as --require KEY=VALUE. Put '{entry}>=0.99' in quotes, or the shell takes "
            "the > for itself.",
        )
    signed = [re.sub(r"^([^=]*?)=?\s*(?=[<>≥≤])", r"\1=", entry, count=1) for entry in entries]
    return pairs(signed, "--require")


DECIDING = Flag(
    "--metric",
    "NAME",
    "The metric that decides: a scorer's name, or one such as macro_f1, f1:CLASS or f1:FIELD. "
    "Default: the first scorer.",
    replay=False,
)
MARGIN = Flag(
    "--margin", "SHARE", "The loss that does not matter. Default: 0.03, or 3 points.", float
)
REQUIRE = Flag(
    "--require",
    "KEY=VALUE",
    "A hard limit: region, licence, p50_latency, p95_latency (seconds), cost (dollars per 1,000), "
    "context_length or rate_limit; or one on a metric, in quotes: 'NAME>=0.99'.",
    MANY,
    parse=_requirements,
)
_PREFER = Flag(
    "--prefer",
    "LIST",
    "What breaks a tie, in order: cost, latency, licence, residency, quality. "
    "Default: cost,latency.",
    MANY,
    parse=",".join,
)
Decision = Annotated[
    Mapping[str, Any] | None, Flags(dict, require=REQUIRE, prefer=_PREFER, margin=MARGIN)
]
By = Annotated[
    Sequence[str],
    Flag(
        "--by",
        "COLUMN",
        "Slice scores by this column. Default: every column with a few distinct values.",
        MANY,
        parse=listed,
    ),
]

# Reading a table

_ROLES = {
    "id": "The items' ids.",
    "input": "The requests.",
    "reference": "The right answers.",
    "cluster": "Groups of items that are not independent, such as conversations.",
    "weight": "How much traffic each item stands for.",
    "item": "The item that a score is for.",
    "candidate": "The candidate that a score is for.",
    "score": "The scores.",
    "label": "The labels.",
}
ITEM_ROLES = ("id", "input", "reference", "cluster", "weight")
Columns = Mapping[str, str] | None


def columns(*roles: str, **reworded: Flag) -> Flags:
    """Declare `--column`, and a flag for each of these roles. `reworded` replaces a role's flag."""

    def build(column: Sequence[str] = (), **named: str) -> dict[str, str]:
        return merged(pairs(column, "--column"), named, "--column")

    flags = {
        role: reworded.get(role) or Flag(f"--{role}", "COLUMN", _ROLES[role]) for role in roles
    }
    help_ = "The column for any role. 'none' leaves a role empty."
    return Flags(build, None, **flags, column=Flag("--column", "ROLE=COLUMN", help_, MANY))


Separator = Annotated[
    str | None,
    Flag("--separator", "TEXT", "What separates several right answers in one cell.", replay=False),
]
Read = Annotated[
    ReadOptions | None,
    Flags(
        ReadOptions,
        media_from=Flag(
            "--media-from",
            "DIR",
            "A folder, beside the file's own, whose images and audio may be read.",
        ),
        sheet=Flag("--sheet", "NAME", "The sheet of a workbook."),
        encoding=Flag("--encoding", "NAME", "The file's encoding, if it is not recognised."),
        delimiter=Flag("--delimiter", "CHAR", "What separates cells, if it is not recognised."),
        header_row=Flag(
            "--header-row",
            "N",
            "The row of the column names, if it is not recognised.",
            int,
            min=1,
            max=100_000,
        ),
        decimal=Flag("--decimal", "MARK", "The decimal mark of the file's numbers: . or ,"),
    ),
]
DATA = Flag("--data", "PATH", "The items of the benchmark that TARGET names.", replay=False)

# Scores

_LAST_RUN = 10**12


def run_number(given: Any) -> int:
    """Return the number of a run that is given as that, or as a result's `run`."""
    from ownbench.core.provenance import RunInfo

    number = str(given.id if isinstance(given, RunInfo) else given)
    if not re.fullmatch(r"[0-9]{1,13}", number) or not 1 <= int(number) <= _LAST_RUN:
        raise InputError(
            "`run` is no run's number.", "Give a number from 1 up, or a result's `run`."
        )
    return int(number)


Run = Annotated[
    int | None,
    Flag(
        "--run", "N", "The number of an earlier run.", int, accept=run_number, min=1, max=_LAST_RUN
    ),
]
Scale = Annotated[
    tuple[float, float] | None,
    Flag("--scale", "LOW:HIGH", "The lowest and highest possible score.", parse=scale),
]
Ignore = Annotated[Sequence[str], Flag("--ignore", "COLUMN", "Leave this column out.", MANY)]
Metric = Annotated[
    str | None,
    Flag(
        "--metric",
        "NAME",
        "The metric that decides; in logs also a scorer or a filter. Default: the run's own, or "
        "the headline one.",
    ),
]
ToCheck = Annotated[
    str | None,
    Flag(
        "--metric",
        "NAME",
        "Which of a run's scorers to check. Default: the deciding one, or a judge.",
    ),
]
Task = Annotated[str | None, Flag("--task", "NAME", "In logs: the one task or subtask to read.")]
MixProtocols = Annotated[
    bool, switch("--mix-protocols", "Rank scores of different protocols together, with a warning.")
]

# The project and its own benchmarks

ProjectFolder = Annotated[
    FilePath | None,
    Flag(
        "--project",
        "DIR",
        "The project's folder. Default: this one, or the nearest project above it.",
        Path,
        replay=False,
    ),
]
OwnBenchmark = Annotated[str, argument("name", "One of the project's own benchmarks.")]
Seed = Annotated[int, Flag("--seed", "N", "The same seed gives the same draw.", int, min=0)]
OVERRIDE = Flag(
    "--override", "REASON", "Go on although the raters' kappa is too low. Every report shows why."
)
Rater = Annotated[str | None, Flag("--rater", "NAME", "Whose sheet it is.")]
IncludeSealed = Annotated[
    bool, switch("--include-sealed", "Include sealed text. The ledger records it.")
]
