"""Putting a file in place whole: a kill, a full disk or a power cut leaves the old one."""

import errno
import glob
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_OPEN_FILES = Path("/proc/self/fd")
_DRAFT = re.compile(r"\.(\d{1,9})-[0-9a-f]{8}\.part$")


@contextmanager
def drafted(path: Path, *, mode: int = 0o666, replace: bool = True) -> Iterator[IO[bytes]]:
    """Yield a new file that becomes `path` if the block ends without an error.

    Where the system allows, the draft has no name, so a kill leaves no copy of it. A file that is
    replaced hands on its permissions. Without `replace`, one that exists raises FileExistsError.
    """
    path = Path(os.path.realpath(path))
    _remove_abandoned(path)
    draft = path.with_name(f"{_stem(path)}.{os.getpid()}-{os.urandom(4).hex()}.part")
    flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    nameless = _open_nameless(path.parent, mode)
    try:
        descriptor = os.open(draft, flags, mode) if nameless is None else nameless
        with os.fdopen(descriptor, "w+b") as file:
            if replace and path.exists():
                permissions = stat.S_IMODE(path.stat().st_mode)
                # Some file systems have no permissions.
                with suppress(OSError):
                    (draft if nameless is None else _OPEN_FILES / str(nameless)).chmod(permissions)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                _give_name(nameless, draft)
        if replace:
            draft.replace(path)
        else:
            _move_unless_taken(draft, path)
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _stem(path: Path) -> str:
    # Short enough for a draft of a file whose own name is as long as a name can be.
    return f".{path.name[:50]}"


def _open_nameless(folder: Path, mode: int) -> int | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
    return None


def _give_name(descriptor: int, path: Path) -> None:
    # Python follows the link to the open file only when it is given a folder's descriptor.
    folder = os.open(_OPEN_FILES, os.O_RDONLY)
    try:
        os.link(str(descriptor), path, src_dir_fd=folder, follow_symlinks=True)
    finally:
        os.close(folder)


def _move_unless_taken(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except OSError:
        if path.exists():
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path)) from None
        # The file system has no hard links.
        draft.rename(path)


def _sync_folder(folder: Path) -> None:
    # Not every system can open a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_abandoned(path: Path) -> None:
    """Remove the named drafts of this file that killed processes left."""
    for draft in path.parent.glob(f"{glob.escape(_stem(path))}.*.part"):
        if found := _DRAFT.search(draft.name):
            with suppress(OSError):
                if not _is_running(int(found[1])):
                    draft.unlink()


def _is_running(process: int) -> bool:
    # Windows has no such signal, and refuses to remove a file that is open.
    if os.name == "nt":
        return False
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True
