"""Errors that a user can act on. Each carries its cause, its fix and an exit status."""

import difflib
import importlib.util
import re
import shlex
import sys
from collections.abc import Iterable
from typing import Self

from ownbench.core.language import Phrase, joined, say


class OwnbenchError(Exception):
    """Something went wrong that the message explains; the command line shows no traceback."""

    exit_status = 2

    def __init__(self, cause: str, fix: str = "", *, where: str = "") -> None:
        self.cause = cause
        self.fix = fix
        self.where = where
        self.message = joined(filter(None, [where and f"{where}:", cause, fix]))
        super().__init__(str(self.message))


class InputError(OwnbenchError):
    """A file, a flag or a setting cannot be used as it is."""


class NoReferencesError(InputError):
    """The items' right answers are missing, or it is unclear where they are."""


class NoRequestsError(InputError):
    """A log's requests cannot be found until the user points to them."""


class SelectionError(InputError):
    """Other tools' results need a choice: of a task, of a metric, or to mix protocols."""


class IncompleteError(OwnbenchError):
    """The work stopped part-way. What was done is stored, and the same command resumes."""

    exit_status = 3


class GateError(OwnbenchError):
    """The labels are not good enough to go on."""

    exit_status = 1


class SealedError(OwnbenchError):
    """Sealed text would have left the machines that the team controls. Nothing was sent."""

    exit_status = 4


class Cause(str):
    """Why a call failed. `own` is the part in ownbench's own words, which can quote no item."""

    own: str

    def __new__(cls, message: str, own: str | None = None) -> Self:
        cause = super().__new__(cls, message)
        cause.own = str(message if own is None else own)
        return cause


class Caveat(Phrase):
    """A warning with a `topic`, so that code can tell what it is about without reading it."""

    topic: str

    def __new__(cls, message: str, topic: str = "") -> Self:
        caveat = super().__new__(cls, message)
        caveat.topic = topic
        return caveat


def topic_of(warning: str) -> str:
    """Return a warning's topic, or '' if it has none."""
    return warning.topic if isinstance(warning, Caveat) else ""


def nearest_name(word: str, known: Iterable[str]) -> str | None:
    """Return the known name that `word` may be a slip for."""
    by_folded = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return by_folded[near[0]] if near else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a fix for an unknown name: the nearest known one, or else the list."""
    names = list(known)
    if (near := nearest_name(word, names)) is not None:
        return say("Did you mean '{name}'?", name=near)
    if not names:
        return ""
    return say(
        "Choose from: {names}", names=", ".join(names[:30]) + (", ..." if names[30:] else ".")
    )


def installed(*modules: str) -> bool:
    return all(map(importlib.util.find_spec, modules))


def require(extra: str, cause: str, *modules: str) -> None:
    """Raise an InputError that says how to install `extra`, unless all the modules are there."""
    if not installed(*modules):
        raise InputError(cause, how_to_install(extra))


def how_to_install(extra: str) -> str:
    """Return the sentence that says how to install an extra."""
    from importlib import metadata

    # It names the extra's own packages, since ownbench is on no index and its clone may be gone.
    try:
        declared = [line.partition(";") for line in metadata.requires("ownbench") or ()]
    except metadata.PackageNotFoundError:
        return f"Install the extra '{extra}': run `pip install \".[{extra}]\"` in ownbench's clone."
    marker = re.compile(rf"""extra == ['"]{extra}['"]""")
    packages = " ".join(f'"{name.strip()}"' for name, _, when in declared if marker.search(when))
    python = shlex.quote(sys.executable)
    # An environment that uv made has no pip.
    pip = f"{python} -m pip install" if installed("pip") else f"uv pip install --python {python}"
    return f"Install the extra '{extra}' with `{pip} {packages}`."


class ToolError(Exception):
    """Raise it in an agent's tool to tell the model that its call cannot be done, and why."""
