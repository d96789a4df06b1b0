"""The optional extras, and how to install one that is missing."""

import importlib.util
import re
import shlex
import sys

from ownbench.core.errors import InputError


def installed(*modules: str) -> bool:
    return all(map(importlib.util.find_spec, modules))


def require(extra: str, cause: str, *modules: str) -> None:
    if not installed(*modules):
        raise InputError(cause, how_to_install(extra))


def how_to_install(extra: str) -> str:
    """It names the extra's own packages. ownbench is on no index, and its clone may be gone."""
    from importlib import metadata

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
