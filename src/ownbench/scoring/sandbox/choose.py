"""Finding a sandbox that works on this machine."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ownbench.core.errors import InputError
from ownbench.scoring.sandbox.base import Sandbox, Unconfined
from ownbench.scoring.sandbox.bubblewrap import Bubblewrap
from ownbench.scoring.sandbox.containers import DEFAULT_IMAGE, Container
from ownbench.scoring.sandbox.jobs import Job, SandboxError

Kind = Literal["auto", "bubblewrap", "docker", "podman", "none"]
_ENGINES = ("docker", "podman")


def choose(kind: Kind, python: str | None, image: str | None, folder: Path) -> Sandbox:
    """The first that runs a program. `python` is relative to `folder`, or is in the image."""
    if image and kind not in ("auto", *_ENGINES):
        raise InputError(f"the sandbox {kind} takes no image.", "Use sandbox=docker or podman.")
    faults = {}
    for name in _names(kind, python, image):
        try:
            for sandbox in _variants(name, python, image, folder):
                if (fault := _fault(sandbox)) is None:
                    return sandbox
                faults[name] = fault
        except SandboxError as error:
            faults[name] = str(error)
    why = "; ".join(f"{name}: {fault.rstrip('.')}" for name, fault in faults.items())
    if kind == "none":
        raise InputError(f"generated code cannot be run ({why}).", "Check the option python.")
    raise InputError(
        f"no sandbox can run generated code here ({why}).",
        "Install bubblewrap and allow user namespaces, or start Docker or Podman and pull the "
        f"image {image or DEFAULT_IMAGE}. To run the code unconfined, with your files and network "
        "open to it, pass --scorer-option sandbox=none.",
    )


def _names(kind: Kind, python: str | None, image: str | None) -> Sequence[str]:
    if kind != "auto":
        return [kind]
    if image:
        return _ENGINES
    # A container would not have the Python that was named on this machine.
    return ["bubblewrap"] if python else ["bubblewrap", *_ENGINES]


def _variants(name: str, python: str | None, image: str | None, folder: Path) -> Iterator[Sandbox]:
    if name == "none":
        yield Unconfined(_interpreter(python, folder))
    elif not (program := shutil.which(name if name in _ENGINES else "bwrap")):
        raise SandboxError("not installed")
    elif name in _ENGINES:
        yield Container(name, program, image or DEFAULT_IMAGE, python or "python3")
    else:
        interpreter = _interpreter(python, folder)
        private = [Path(os.path.expanduser("~")), Path.cwd(), folder]  # noqa: PTH111
        if os.geteuid() == 0:
            yield Bubblewrap(program, interpreter, private, privileged=True)
        yield Bubblewrap(program, interpreter, private)


def _interpreter(python: str | None, folder: Path) -> str:
    if python is None:
        return sys.executable
    path = folder / Path(python).expanduser()
    if not (found := shutil.which(path.absolute()) or shutil.which(python)):
        raise InputError(
            f"there is no Python at '{python}'.", "Give an interpreter, such as .venv/bin/python."
        )
    # Not resolved: a virtual environment's Python is a link out of it.
    return os.path.abspath(found)  # noqa: PTH100


def _fault(sandbox: Sandbox) -> str | None:
    try:
        outcome = sandbox.run(Job(["python", "-c", "print(6 * 7)"]))
    except SandboxError as error:
        return str(error)
    return None if "42" in outcome.output.split() else f"Python said '{outcome.output[-200:]}'"
