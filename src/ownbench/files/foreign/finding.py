"""Which tool wrote a file, going by its content, and the logs in a folder."""

import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ownbench.core.errors import InputError
from ownbench.files.foreign import documents, helm, inspect_logs, lm_eval, promptfoo, swebench
from ownbench.files.foreign.archive import open_archive
from ownbench.files.foreign.reading import Read, Wanted

MOST_FILES = 500_000
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".eval"}


class Source(NamedTuple):
    tool: str
    path: Path
    read: Callable[[Path, Wanted], Iterator[Read]]


def find(paths: Sequence[Path], wanted: Wanted) -> tuple[list[Source], list[Path]]:
    """The logs at these paths, each once, and the paths that hold none."""
    found: dict[Path, Source] = {}
    others = []
    for path in paths:
        own = list(_in_folder(path, wanted)) if path.is_dir() else _in_file(path, wanted)
        if not own and not any(where.startswith(str(path)) for where in wanted.unusable):
            others.append(path)
        for source in own:
            found.setdefault(source.path.resolve(), source)
    summaries = (s.path for s in found.values() if s.read is swebench.read_summary)
    covered = {folder.resolve() for folder in map(swebench.instances_of, summaries) if folder}
    return [source for path, source in found.items() if path not in covered], others


def _in_folder(folder: Path, wanted: Wanted) -> Iterator[Source]:
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "node_modules")
        if (seen := seen + len(names)) > MOST_FILES:
            cause = f"it holds more than the limit of {MOST_FILES:,} files."
            raise InputError(cause, "Name the folders of the logs.", where=str(folder))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if _SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes[-2:]):
                continue
            sources = _in_file(path, wanted, walking=True)
            if not sources and path.name.startswith("samples_"):
                wanted.warnings.append(f"{path} cannot be read as samples, and was left out.")
            yield from sources
            if any(source.read is helm.read for source in sources):
                break


def _in_file(path: Path, wanted: Wanted, *, walking: bool = False) -> list[Source]:
    # A pipe can be read only once, so it is left to the reader of tables.
    if not path.is_file():
        return []
    if path.suffix == ".eval" or zipfile.is_zipfile(path):
        return _in_archive(path)
    start = documents.opening(path)
    if lm_eval.is_results(start):
        return [Source(lm_eval.TOOL, p, lm_eval.read) for p in lm_eval.samples_of(path, wanted)]
    if helm.is_run_file(start):
        return [Source(helm.TOOL, path.parent, helm.read)]
    if swebench.is_report(start):
        if walking and path.resolve().parent.name in start:
            return [Source(swebench.TOOL, _parent(path.parent), swebench.read_instances)]
        return [Source(swebench.TOOL, path, swebench.read_report)]
    kinds = (
        (lm_eval.is_samples, lm_eval.TOOL, lm_eval.read),
        (inspect_logs.is_log, inspect_logs.TOOL, inspect_logs.read_json),
        (promptfoo.is_output, promptfoo.TOOL, promptfoo.read),
        (swebench.is_summary, swebench.TOOL, swebench.read_summary),
    )
    return [Source(tool, path, read) for fits, tool, read in kinds if fits(start)][:1]


def _parent(folder: Path) -> Path:
    return folder.parent if folder.name not in ("", "..") else folder.resolve().parent


def _in_archive(path: Path) -> list[Source]:
    """A workbook is a ZIP file too, and its reader says best what is wrong with it."""
    try:
        with open_archive(path) as archive:
            ours = not archive.members.keys().isdisjoint(inspect_logs.HEADERS)
    except InputError:
        if path.suffix == ".eval":
            raise
        ours = False
    return [Source(inspect_logs.TOOL, path, inspect_logs.read_archive)] * ours
