"""Where a project keeps what, and which projects a command has touched.

Shell completion reads this, so it imports nothing slow.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ownbench.core.drafts import drafted

CONFIG = "ownbench.yaml"
STORE_FOLDER = ".ownbench"
STORE = "store.sqlite"


@dataclass
class _Command:
    """The projects that a command has touched, and the files that it has read.

    Each project comes with whether it is the nearest to a file that was read.
    """

    projects: dict[Path, bool] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    samplers: dict[Path, Path] = field(default_factory=dict)
    """The projects that have sampled a file which lies outside them, each with that file."""
    is_sampling: bool = False


_command: ContextVar[_Command | None] = ContextVar("command", default=None)


def nearest_root() -> Path:
    """Return the root of the project that this folder lies in, or else this folder."""
    folders = (Path(), *Path.cwd().parents)
    return next(
        (f for f in folders if (f / CONFIG).exists() or (f / STORE_FOLDER).is_dir()), Path()
    )


@contextmanager
def one_command() -> Iterator[None]:
    """Mark a command, in which `note_read` gathers projects. One that it calls shares them."""
    token = _command.set(_command.get() or _Command())
    try:
        yield
    finally:
        _command.reset(token)


def note_read(path: Path) -> None:
    """Note the projects that hold a file or have sampled it, whose seals then guard the command."""
    if (command := _command.get()) is None:
        return
    command.files.append(path.resolve())
    known = command.projects
    # A link in one project may lead to a file in another.
    for folder in dict.fromkeys([path.parent.resolve(), path.resolve().parent]):
        roots = [root for root in (folder, *folder.parents) if (root / STORE_FOLDER).is_dir()]
        for root in roots:
            known[root] = known.get(root, False) or root == roots[0]
    samplers = list(map(Path, read_notes("sampled", path)))
    # A project that draws a sample of its own has halves of its own.
    if not command.is_sampling and known.keys().isdisjoint(samplers):
        command.samplers |= {root: path for root in samplers if (root / STORE_FOLDER).is_dir()}


def note_project(root: Path) -> None:
    """Note the project that a command works in, which may have no store yet."""
    if (command := _command.get()) is not None:
        command.projects.setdefault(root.resolve(), False)


def note_sampling() -> None:
    """Note that the command is about to read a log to draw a sample from it."""
    if (command := _command.get()) is not None:
        command.is_sampling = True


def claim_files_read(root: Path) -> None:
    """Put the files read so far that lie outside a project under its seals, in later commands."""
    root = root.resolve()
    for file in (_command.get() or _Command()).files:
        if file.is_file() and not file.is_relative_to(root):
            others = [each for each in read_notes("sampled", file) if Path(each).is_dir()]
            write_notes("sampled", file, list(dict.fromkeys([str(root), *others])))


def projects_read(*, nearest_only: bool = False) -> list[Path]:
    """Return the projects noted so far. `nearest_only` leaves out those that lie around them."""
    command = _command.get() or _Command()
    known = command.projects | dict.fromkeys(command.samplers, True)
    return [root for root, nearest in known.items() if nearest or not nearest_only]


def samplers() -> dict[Path, Path]:
    """Return the projects that guard a file which they have sampled, each with that file."""
    return dict((_command.get() or _Command()).samplers)


# Notes about single files are kept in the user's own folder, since the files lie anywhere.
Topic = Literal["written", "sampled"]


def read_notes(topic: Topic, file: Path) -> list[str]:
    """Return the notes on a file, or none if they cannot be read."""
    try:
        return list(json.loads(_place(topic, file).read_bytes()))
    except (OSError, RuntimeError, ValueError):
        return []


def write_notes(topic: Topic, file: Path, notes: Sequence[str]) -> None:
    """Replace the notes on a file. With no home to write to, nothing is noted."""
    with suppress(OSError, RuntimeError):
        place = _place(topic, file)
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with drafted(place, mode=0o600) as draft:
            draft.write(json.dumps(list(notes)).encode())


def _place(topic: Topic, file: Path) -> Path:
    import hashlib

    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    name = hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()[:32]
    return Path(state, "ownbench", topic, name)
