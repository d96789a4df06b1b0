"""A user's Python function, and a fingerprint that changes when its code does."""

import ast
import importlib
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.fingerprint import fingerprint, fingerprint_bytes
from ownbench.core.secrets import describe

# Modules that were loaded from beside some user's file. Another folder may use the same names.
_local_modules: set[str] = set()


def load_function(reference: str, folder: Path) -> tuple[Callable[..., Any], str]:
    """Run `file.py` of `file.py:function`. The fingerprint covers the files beside it that it
    imports, too."""
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise InputError(f"'{reference}' names no function.", "Write python:FILE.py:FUNCTION.")
    path = (folder / Path(file).expanduser()).resolve()
    if not path.is_file():
        raise InputError("there is no such file.", "Check the path.", where=str(path))
    sources = _local_sources(path)
    module = _execute(path, sources)
    function = getattr(module, name, None)
    if not callable(function):
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__]
        raise InputError(f"it has no function '{name}'.", did_you_mean(name, own), where=file)
    # Line ends change with a checkout on another system; the code does not.
    digests = [fingerprint_bytes(text.replace(b"\r\n", b"\n")) for text in sources.values()]
    return function, fingerprint([name, digests])


def _local_sources(path: Path) -> dict[Path, bytes]:
    sources: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if file not in sources and file.is_file():
            sources[file] = file.read_bytes()
            waiting.extend(_imported(sources[file], file, path.parent))
    return sources


def _imported(source: bytes, file: Path, root: Path) -> Iterator[Path]:
    """Every file that an import statement could mean."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return
    for node in (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)):
        level = getattr(node, "level", 0)
        for alias in node.names:
            place = file.parents[min(level, len(file.parents)) - 1] if level else root
            for part in f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split("."):
                yield place / f"{part}.py"
                place = place / part
                yield place / "__init__.py"


def _execute(path: Path, sources: dict[Path, bytes]) -> types.ModuleType:
    # In a notebook the helpers may have been imported before they were edited.
    for name, loaded in list(sys.modules.items()):
        file = getattr(loaded, "__dict__", {}).get("__file__")
        if name in _local_modules or (name != "__main__" and file and Path(file) in sources):
            del sys.modules[name]
    importlib.invalidate_caches()
    sys.path[:] = [str(path.parent), *(entry for entry in sys.path if entry != str(path.parent))]
    module = types.ModuleType(f"_ownbench_{fingerprint(str(path))[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    before = set(sys.modules)
    try:
        exec(compile(sources[path], path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        raise InputError(
            f"it failed while loading ({describe(error)}).",
            "Mend it, or install what it imports beside ownbench.",
            where=f"{path}, line {line}" if line else str(path),
        ) from None
    for name in set(sys.modules) - before:
        if Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "") in sources:
            _local_modules.add(name)
    return module
