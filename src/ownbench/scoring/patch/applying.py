"""A commit with a candidate's patch, and with the item's tests whatever that patch did to them."""

import re
from pathlib import PurePosixPath

from ownbench.scoring.patch.tasks import Task
from ownbench.scoring.patch.trees import GitError, Tree, exported
from ownbench.scoring.sandbox.jobs import SandboxError

# These steer the test runner wherever they are.
_RUNNER_FILES = {"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", "sitecustomize.py"}
_RUNNERS = ("pytest", "_pytest", "unittest")
_TEST_FOLDER = re.compile(r"tests?|testing|.*_tests?")


class DoesNotApplyError(Exception):
    """The candidate's fault, unlike a SandboxError."""


def patched_copy(task: Task, diff: str) -> tuple[list[str], bytes]:
    """The test files to run, and the repository as a tar file."""
    with exported(task.clone, task.commit) as tree:
        return _patch(tree, task, diff), tree.archive()


def _patch(tree: Tree, task: Task, diff: str) -> list[str]:
    try:
        gold = _changes(tree, task.gold)
        patched, tests = _changes(tree, task.test_patch), tree.snapshot()
    except GitError as error:
        raise SandboxError(f"the item's patch or test_patch does not apply: {error}") from None
    files = task.test_files(patched)
    try:
        changed = _changes(tree, diff)
        tree.snapshot()
    except GitError as error:
        raise DoesNotApplyError(str(error)) from None
    # What the right patch changes is open to the candidate, whatever it is called.
    suspect = {path for path in changed - gold if _belongs_to_tests(path, {*files, *patched})}
    tree.take(patched | suspect | (set(files) - gold), tests)
    present = tree.paths()
    return [file for file in files if file in present]


def _changes(tree: Tree, diff: str) -> set[str]:
    tree.reset()
    if diff:
        tree.apply(diff)
    return tree.changed()


def _belongs_to_tests(path: str, test_files: set[str]) -> bool:
    """Whether a change to this file could change the tests, rather than what they test."""
    file = PurePosixPath(path)
    if file.name in _RUNNER_FILES:
        return True
    if file.parts[0].removesuffix(".py") in _RUNNERS:
        return True
    folders = {up for test in test_files for up in PurePosixPath(test).parents}
    return any(up in folders and _TEST_FOLDER.fullmatch(up.name) for up in file.parents)
