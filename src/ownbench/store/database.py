"""Opening the store: private, in WAL mode, and migrated to this release."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ownbench.core import layout
from ownbench.core.compact import encoded
from ownbench.core.errors import IncompleteError, InputError
from ownbench.store.migrations import MIGRATIONS

FOLDER = layout.STORE_FOLDER
FILE = layout.STORE
_BUSY_SECONDS = 60
_CACHE_KIB = 64 << 10

Database = sqlite3.Connection


def store_path(root: Path) -> Path:
    return root / FOLDER / FILE


def folder_of(db: Database) -> Path:
    return Path(db.execute("PRAGMA database_list").fetchone()[2]).parent


def root_of(db: Database) -> Path:
    """The project's folder, wherever the process goes afterwards."""
    return folder_of(db).parent


@contextmanager
def open_store(root: Path) -> Iterator[Database]:
    path = store_path(root)
    if not path.exists():
        create_folder(path.parent)
        path.touch(mode=0o600)
    try:
        # A notebook's run moves to another thread; two threads never use it at once.
        with closing(
            sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        ) as db:
            _prepare(db, path)
            yield db
    except sqlite3.OperationalError as error:
        raise IncompleteError(
            f"the store cannot be used ({error}).",
            "Check for a full or read-only disk, then run the same command again.",
            where=str(path),
        ) from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise InputError(
            f"the store is damaged ({error}).",
            f"Restore a copy, or move {FOLDER} aside to start afresh.",
            where=str(path),
        ) from None


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def to_json(value: Any) -> str:
    return encoded(value).decode()


def next_id(db: Database, table: str) -> int:
    """Inside a transaction, so that rows written together can be numbered beforehand."""
    return int(db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0])


def inserted_id(cursor: sqlite3.Cursor) -> int:
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def create_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise InputError(
            f"the store cannot be created ({error.strerror}).",
            "Work in a folder that you can write to, or name one with --project.",
            where=str(folder),
        ) from None


def _version(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _prepare(db: Database, path: Path) -> None:
    if _version(db) > len(MIGRATIONS):
        raise InputError(
            "the store was written by a newer ownbench.", "Upgrade ownbench.", where=str(path)
        )
    _use_wal(db)
    # With WAL, NORMAL survives a killed process; a power cut can cost the last commits.
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA foreign_keys = ON")
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    if _version(db) == len(MIGRATIONS):
        return
    with transaction(db):
        # Read again under the lock: another process may have been first.
        for script in MIGRATIONS[_version(db) :]:
            for statement in script.split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _use_wal(db: Database) -> None:
    """Changing the journal mode does not wait for a lock as other statements do."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
