"""What a user's file holds, told from its first rows, and the command that reads it."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from ownbench.comparing.logs.reader import find_logs
from ownbench.comparing.logs.reading import Wanted
from ownbench.comparing.scores.recognise import EITHER_ROLES, HEAD_ROWS, has_sentences, holds_scores
from ownbench.comparing.scores.wide import check_not_totals
from ownbench.core.errors import InputError, NoRequestsError
from ownbench.core.findings import Step, command
from ownbench.core.text import listing, name_key
from ownbench.core.types import LOGGED
from ownbench.features.rank.columns import MODEL_A, MODEL_B, WINNER
from ownbench.features.traffic.logs import layout, shapes
from ownbench.features.traffic.logs.reader import Log, LogOptions
from ownbench.project.folder import Folder
from ownbench.tables import roles
from ownbench.tables.formats.grid import is_unnamed
from ownbench.tables.reader import file_stem, read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.references import assertion_columns
from ownbench.tables.roles import names_scores
from ownbench.tables.table import Role, Table, refuse_baseline, vocabulary
from ownbench.tables.values import SCORES, readable_share

Kind = Literal["items", "log", "scores", "results", "votes", "labels", "verdicts"]

_TOP_SCORE = 100
_MOST_FILES = 5
_TABLE = re.compile(
    r"[^.~].*\.(csv|tsv|xlsx?|ods|jsonl?|ndjson|parquet)(\.gz|\.zst|\.bz2|\.xz)?", re.I
)
_VOTES = (MODEL_A, MODEL_B, WINNER)
_VERDICTS = (Role("judge", "", ("judge",)), Role("human", "", ("human",)))
_TIME = Role("time", "", (shapes.TIMES,))
_READ_BY = {
    "scores": ("compare", "per-item scores, which need no run"),
    "results": ("import", "another tool's results"),
    "votes": ("rank", "pairwise votes"),
    "labels": ("agreement", "raters' labels"),
    "verdicts": ("judge", "a judge's verdicts beside people's"),
}


def data_files(folder: Path) -> list[Path]:
    """Return the newest few tables in a folder."""
    found = [path for path in folder.glob("*") if _TABLE.fullmatch(path.name) and path.is_file()]
    return sorted(found, key=lambda path: -path.stat().st_mtime)[:_MOST_FILES]


def benchmark_name(path: Path) -> str:
    return re.sub(r"[^\w-]+", "-", file_stem(path))[:64].strip("-") or "data"


def kind_of(
    path: Path, columns: Mapping[str, str] | None = None, read: ReadOptions | None = None
) -> Kind:
    """Say what a file holds. `columns` are the roles that the user has settled."""
    columns = columns or {}
    refuse_baseline(path)
    if path.exists() and find_logs([path], Wanted(None, None, None)) is not None:
        return "results"
    known = [*vocabulary(EITHER_ROLES, columns), *(role.name for role in _VOTES)]
    try:
        table = read_table(path, [*known, *layout.vocabulary({}, ())], read, most=HEAD_ROWS)
    except InputError:
        # The reader of logs opens wrappers, and passes over damaged lines.
        if _is_an_export(path, read):
            return "log"
        raise
    if columns.get("reference", "none") != "none" or assertion_columns(table, columns):
        return "items"
    if kind := _of_results(table, columns):
        return kind
    if "reference" not in columns and _has_right_answers(table):
        return "items"
    try:
        next(iter(Log(path, LogOptions(for_a_log(columns)), read)))
    except NoRequestsError as error:
        fix = f"{error.fix} If one holds the right answers, point to it with --reference."
        raise InputError(error.cause, fix, where=error.where) from None
    return "log"


def for_a_log(columns: Mapping[str, str]) -> dict[str, str]:
    return {role: column for role, column in columns.items() if role != "reference"}


def _is_an_export(path: Path, read: ReadOptions | None) -> bool:
    log = Log(path, LogOptions(), read)
    try:
        next(iter(log))
    except InputError:
        return False
    return log.shape != shapes.TABLE.name


def _named(table: Table, role: Role, tiers: slice = slice(None)) -> list[str]:
    called = table.called(role, tiers)
    return [name for name in table.columns if name in called and not table.is_empty(name)]


def _of_results(table: Table, columns: Mapping[str, str]) -> Kind | None:
    if all(_named(table, role, slice(2)) for role in _VOTES):
        return "votes"
    if set(map(name_key, table.columns)) >= {role.name for role in _VERDICTS}:
        return "verdicts"
    rated = _named(table, roles.RATER, slice(2)) and _named(table, roles.LABEL)
    # A file of items may say who labelled each. In a file of labels, items recur.
    for name in _named(table, roles.ITEM)[:1] if rated else ():
        if len(set(table.labels(name))) < 0.75 * len(table.rows):
            return "labels"
    first = {name: cells[0] for name, cells in table.columns.items()}
    timed = _named(table, _TIME) and _named(table, roles.INPUT)
    is_long = _named(table, roles.CANDIDATE) and _named(table, roles.SCORE)
    # Traffic has numbers too, such as whether a request was resolved.
    if shapes.is_record(first) or (timed and not is_long):
        return None
    if not holds_scores(table, columns, highest=_TOP_SCORE):
        return None
    check_not_totals(table)
    if not (columns or is_long):
        _ask_if_labels(table)
    return "scores"


def _ask_if_labels(table: Table) -> None:
    """Ask about marks beside texts: `toxic` and `insult` look just like `small` and `large`."""
    marks = [name for name in table.columns if (readable_share(table, name, SCORES) or 0) > 0.9]
    marks = [name for name in marks if not (roles.ITEM.has(name) or is_unnamed(name))]
    has_requests = table.called(roles.INPUT) or has_sentences(table)
    if has_requests and not any(map(names_scores, marks)):
        raise table.reading.error(
            f"are {listing([repr(name) for name in marks], 10)} labels, or candidates' scores?",
            "Name the right answers with --reference, and the requests with --input. For scores, "
            f"run `{command('compare', table.reading.name)}`.",
        )


def _has_right_answers(table: Table) -> bool:
    """Beside a time or a logged reply, a category or an intent is only a tag on traffic."""
    if _named(table, roles.REFERENCE, slice(-1)):
        return True
    logged = _named(table, _TIME) or _named(table, roles.OUTPUT, slice(-1))
    return bool(_named(table, roles.REFERENCE) or _named(table, roles.CLASS_LABEL)) and not logged


def has_replies(
    path: Path, columns: Mapping[str, str] | None = None, read: ReadOptions | None = None
) -> bool:
    """Whether a log holds what its own system replied."""
    first = islice(Log(path, LogOptions(for_a_log(columns or {})), read), HEAD_ROWS)
    return any(row.reply or row.tool_calls for row in first)


def _as_argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def against_the_log(
    path: Path, candidates: Sequence[str], project: Folder, flags: Sequence[str] = ()
) -> Step:
    """Return the command that sets candidates against a log's own replies."""
    models = [word for name in (LOGGED, *(candidates or ["MODEL"])) for word in ("-m", name)]
    why = (
        f"{path.name} has requests and the replies that they got, which `logged` stands for. You "
        "then read only the answers that differ. `sample` would draw a benchmark to label instead."
    )
    return Step(command("run", _as_argument(path), *models, *flags, project=project), why)


def first_step(kind: Kind, path: Path, project: Folder, flags: Sequence[str] = ()) -> Step:
    """Return the command that reads a file of any kind but items. `flags` say how it is read."""
    file = _as_argument(path)
    if kind == "log":
        flags = flags or ("--by", "language")
        line = command("sample", file, "--into", benchmark_name(path), *flags, project=project)
        why = (
            "has requests, and no column that is named like right answers. If one holds them, "
            "run `ownbench init` on it with your -m flags and `--reference COLUMN`. Otherwise "
            "this draws a sample for people to label."
        )
        return Step(line, f"{path.name} {why}")
    word, what = _READ_BY[kind]
    flags = () if kind == "results" else flags
    return Step(command(word, file, *flags, project=project), f"{path.name} holds {what}.")
