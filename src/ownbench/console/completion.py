"""The values that the shell offers. This runs on each press of Tab, and only reads.

What a parameter takes is told by its metavar. Where nothing is offered, the shell offers files.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.core import layout
from ownbench.core.errors import OwnbenchError

# The registry takes half a second to import. A test keeps these in step with it.
SCORERS = (
    "exact label fact final number choice contains regex json f1 rouge chrf wer cer math code "
    "patch ifeval likelihood votes assertions checks bleu recall mrr ndcg tool_calls "
    "trajectory review judge rubric scale pairwise grounded 3c3h"
)
_WORDS = {
    "--scorer": SCORERS,
    "--prefer": "cost latency licence residency quality",
    "--style": "length headers bold lists none",
    "--check": "variants cutoff order completion difficulty min_k",
    "WHAT": "catalog scorers providers",
}
_ENTRIES = Path(__file__).parents[1] / "catalog" / "entries"
# Typer hands these to the shell with next to no quoting, and zsh evaluates them.
_PLAIN = re.compile(r"\w[\w.@+-]*/?")


def long_name(param: Any) -> str:
    return str(max(param.opts, key=len))


def argument_name(param: Any) -> str:
    return str(param.metavar or param.name.upper())


class Offer(NamedTuple):
    value: str
    help: str | None = None
    type: str = "plain"


def _configured(root: Path, section: str) -> list[str]:
    if not (root / layout.CONFIG).is_file():
        return []
    from ownbench.tables.formats.yaml_text import read_yaml

    with suppress(OwnbenchError):
        data, _ = read_yaml(root / layout.CONFIG)
        if isinstance(data, dict) and isinstance(data.get(section), dict):
            return list(data[section])
    return []


def _stored(root: Path, table: str) -> list[str]:
    import sqlite3

    path = (root / layout.STORE_FOLDER / layout.STORE).absolute()
    # Opened in any other way, SQLite would put its journal files beside it.
    uri = f"{path.as_uri()}?mode=ro&immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
        return [name for (name,) in db.execute(f"SELECT DISTINCT name FROM {table}")]
    return []


def _catalog(root: Path) -> list[str]:
    return [path.stem for folder in (_ENTRIES, root / "catalog") for path in folder.glob("*.y*ml")]


Names = Callable[[Path], list[str]]
_candidates: Names = partial(_configured, section="candidates")
_judges: Names = partial(_configured, section="judges")
_entries: Names = partial(_configured, section="benchmarks")
_own: Names = partial(_stored, table="versions")
_ran: Names = partial(_stored, table="benchmarks")
_TO_ASK = ("run", "scan", "probe", "audit")


def _sources(command: str, name: str, metavar: str) -> list[Names]:
    if metavar == "SPEC" or name == "--model":
        return [_candidates] if name != "--judge" else [_judges, _candidates]
    if metavar in ("TARGET", "PILOT"):
        return [_own, _entries, _catalog] if command in _TO_ASK else [_own, _ran]
    if name in ("WHAT", "--benchmark"):
        return [_catalog]
    if name == "--scheduler":
        return [partial(_configured, section="clusters")]
    if name != "NAME":
        return []
    return [_own, _ran] if command in ("serve", "status") else [_own]


def _files(start: str) -> Iterator[str]:
    for path in Path().iterdir():
        if path.name.startswith(start) and not path.name.startswith("."):
            yield f"{path.name}/" if path.is_dir() else path.name


def _offers(command: str, param: Any, ctx: Any, start: str) -> list[Offer]:
    is_argument = param.param_type_name == "argument"
    name = argument_name(param) if is_argument else long_name(param)
    metavar = name if is_argument else param.metavar or ""
    choices = metavar.split("|") if re.fullmatch(r"[a-z-]+(\|[a-z-]+)+", metavar) else []
    project = ctx.params.get("project")
    root = Path(project).expanduser() if isinstance(project, str) else layout.nearest_root()
    known = [*choices, *_WORDS.get(name, "").split()]
    known += [each for source in _sources(command, name, metavar) for each in source(root)]
    found = {each for each in known if each.startswith(start) and _PLAIN.fullmatch(each)}
    if found and metavar in ("TARGET", "PILOT"):
        files = set(_files(start))
        # Only the shell can quote an awkward name, and a name offered alone would be typed in.
        if start and not all(map(_PLAIN.fullmatch, files)):
            return []
        found |= set(filter(_PLAIN.fullmatch, files))
    return [Offer(each) for each in sorted(found)]


def mend_zsh() -> None:
    """Make the installed zsh script call its function."""
    # Typer's script only defines its function when zsh loads it, so a first Tab does nothing.
    script, call = Path.home() / ".zfunc" / "_ownbench", '\n_ownbench_completion "$@"\n'
    if script.is_file() and not (text := script.read_text()).endswith(call):
        script.write_text(text + call)


def attach(command: Any, ctx: Any) -> None:
    for param in command.get_params(ctx):
        param.shell_complete = partial(_offers, command.name, param)
        # Checking the values so far would double the wait.
        param.process_value = lambda _, value: value
