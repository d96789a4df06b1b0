"""An item in the layout of SWE-bench."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ownbench.core.errors import InputError
from ownbench.core.text import shorten
from ownbench.core.types import Item
from ownbench.files.lists import as_list
from ownbench.scoring.base import Context, field_of
from ownbench.scoring.patch.diffs import whole
from ownbench.scoring.patch.trees import resolve
from ownbench.scoring.sandbox.jobs import SandboxError

_TEST_FILE = re.compile(r"(?:(?:unit)?test.*|.*_tests?)\.py")


@dataclass(frozen=True)
class Task:
    """`commit` is a full hash. `gold` is the patch that is known to be right, if there is one."""

    clone: Path
    commit: str
    test_patch: str
    gold: str
    to_fix: tuple[str, ...]
    to_keep: tuple[str, ...]

    @property
    def tests(self) -> tuple[str, ...]:
        return (*self.to_fix, *self.to_keep)

    def test_files(self, patched: set[str]) -> list[str]:
        """The files to run: those in the tests' names, and for bare names those `patched`."""
        named = [test.partition("::")[0] for test in self.tests if ".py::" in test]
        if len(named) < len(self.tests):
            named += [p for p in sorted(patched) if _TEST_FILE.fullmatch(PurePosixPath(p).name)]
        return list(dict.fromkeys(named))


def read_tasks(
    clones: Mapping[Path, list[Item]], context: Context
) -> tuple[dict[str, Task], dict[str, str]]:
    """By item id: the tasks, and the hashes of the commits that are named in some other way."""
    tasks, moving = {}, {}
    for clone, items in clones.items():
        names = [str(field_of(item.fields, "base_commit") or "") for item in items]
        try:
            commits = resolve(clone, names)
        except SandboxError as error:
            raise InputError(f"{clone} cannot be read ({error}).", "Check it with git.") from None
        for item, name, commit in zip(items, names, commits, strict=True):
            if commit is None:
                cause = f"its base_commit '{shorten(name)}' is not in {clone}."
                raise context.error(item, cause, "Correct it, or fetch the whole history.")
            try:
                tasks[item.id] = _task(item, clone, commit)
            except InputError as error:
                raise context.error(item, error.cause, error.fix) from None
            if not commit.startswith(name):
                moving[item.id] = commit
    return tasks, moving


def _task(item: Item, clone: Path, commit: str) -> Task:
    to_fix, to_keep = (_names(item, name) for name in ("FAIL_TO_PASS", "PASS_TO_PASS"))
    if not to_fix:
        fix = "List there the tests that a right patch makes pass."
        raise InputError("it has no FAIL_TO_PASS, so that any patch would do.", fix)
    test_patch, gold = (_diff(field_of(item.fields, name)) for name in ("test_patch", "patch"))
    return Task(clone, commit, test_patch, gold, to_fix, to_keep)


def find_clone(repo: str, repos: Path | None, folder: Path) -> Path | None:
    name = repo.rpartition("/")[2]
    places = [repos / form for form in (repo, repo.replace("/", "__"), name)] if repos else []
    places.append(folder / Path(repo).expanduser())
    return next((place.resolve() for place in places if repo and _is_clone(place)), None)


def _is_clone(place: Path) -> bool:
    try:
        return (place / ".git").exists() or all((place / n).exists() for n in ("HEAD", "objects"))
    except (OSError, ValueError):
        return False


def _diff(cell: Any) -> str:
    return whole(str(cell)) if cell else ""


def _names(item: Item, column: str) -> tuple[str, ...]:
    cell = field_of(item.fields, column) or []
    if (names := as_list(cell)) is None:
        if not isinstance(cell, str) or cell.startswith("["):
            fix = 'Write it as ["tests/test_x.py::test_y"], or with one test on each line.'
            raise InputError(f"its {column} is no list of tests.", fix)
        names = cell.splitlines()
    return tuple(text for name in names if (text := str(name).strip()))
