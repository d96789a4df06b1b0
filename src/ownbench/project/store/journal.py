"""Writing what leaves and what arrives, many rows to a transaction.

No request leaves until its ledger row, and every reply that came before it, is committed. So a
killed process loses no more than the calls that it had in flight. While another process holds
the write lock, requests wait and replies are kept in a file beside the store.
"""

import asyncio
import json
import secrets
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from ownbench.core.text import storable
from ownbench.core.types import Item, Reply, Response
from ownbench.project.store import ledger, responses, spending
from ownbench.project.store.database import Database, LockWait, is_read_only, transaction
from ownbench.project.store.responses import UNASKED, Slot

# A reply waits this long for the next request, so that one commit serves both.
_LINGER_SECONDS = 0.005
_GATHER_SECONDS = 0.001
_RETRY_SECONDS = 0.2


class Journal:
    """Commits ledger rows, replies and spending together, and puts saved responses in `answers`."""

    def __init__(self, db: Database, answers: dict[Slot, Response]) -> None:
        self.db = db
        self.answers = answers
        self.commits = 0
        self.spending_row: int | None = None
        self._replies: list[tuple[Slot, Reply]] = []
        self._sends: list[ledger.Send] = []
        self._waiting: list[asyncio.Future[None]] = []
        self._spent = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._unsaved = Unsaved(db.folder)
        self._wait: LockWait | None = None

    async def record(self, route: int, items: Sequence[tuple[Item, bool]]) -> None:
        """Commit a ledger row for each item and whether it is sealed. Raises if it cannot be."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._gather)
        self._sends.append((route, items))
        self._waiting.append(committed := loop.create_future())
        await committed

    def save(self, slot: Slot, reply: Reply) -> None:
        """Queue a reply for the next commit."""
        self._replies.append((slot, reply))
        if self.locked_out:
            self._unsaved.keep(self._replies)
        if self._timer is None:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(_LINGER_SECONDS, self._gather)

    def spend(self, amount: float) -> None:
        """Add to the `spending_row` with the next commit, and so before any request leaves."""
        self._spent += amount

    def leave_unasked(self, slots: Sequence[Slot], reply: Reply) -> None:
        """Store one error for all these requests, which will never be made."""
        with transaction(self.db):
            (response,) = responses.save_all(self.db, [((UNASKED, 0), reply)])
        self.answers.update(dict.fromkeys(slots, response))

    def flush(self) -> None:
        """Commit all. This blocks while the store is locked, so `await ready()` comes first."""
        if self._replies or self._sends or self._spent:
            while not self.try_flush():
                time.sleep(_RETRY_SECONDS)

    async def ready(self) -> None:
        """Commit all, and return when the store is free. Replies go on arriving meanwhile."""
        while not self.try_flush():
            await asyncio.sleep(_RETRY_SECONDS)

    def try_flush(self) -> bool:
        """Commit all, or else put the replies beside the store. Returns whether it was free."""
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        if not self.db.try_to_begin():
            self._unsaved.keep(self._replies)
            self._wait = self._wait or LockWait()
            self._wait.goes_on()
            return False
        self._wait = None
        with self.db:
            saved = self.write()
        self.committed(saved)
        waiting, self._waiting = self._waiting, []
        for future in waiting:
            if not future.done():
                future.set_result(None)
        return True

    @property
    def locked_out(self) -> bool:
        return self._wait is not None

    def close(self) -> None:
        """Commit what is left, without waiting. What cannot be, the next run takes in."""
        try:
            if self._replies or self._sends or self._spent:
                self.try_flush()
        finally:
            if self._timer is not None:
                self._timer.cancel()
            self._unsaved.keep(self._replies)
            self._unsaved.leave()
            self._replies, self._sends, self._spent = [], [], 0.0

    def write(self) -> list[Response]:
        """Write what is queued in the caller's own transaction. `committed` must be called next."""
        if self._sends:
            ledger.record(self.db, self._sends)
        if self._spent and self.spending_row is not None:
            spending.add(self.db, self.spending_row, self._spent)
        return responses.save_all(self.db, self._replies) if self._replies else []

    def committed(self, saved: Sequence[Response]) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        for (slot, _), response in zip(self._replies, saved, strict=True):
            self.answers[slot] = response
        self._replies, self._sends, self._spent = [], [], 0.0
        self._unsaved.discard()
        self.commits += 1

    def _gather(self, seen: int = 1) -> None:
        """Commit once requests stop coming, so that many share a commit. A lone one goes at once.

        They do stop, since each that waits here holds a permit.
        """
        if len(self._sends) > seen:
            asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._gather, len(self._sends))
        else:
            self._flush_for_others()

    def _flush_for_others(self) -> None:
        """Commit from a timer, and try again later if the store is locked."""
        # On a full disk the waiting requests fail. Replies stay, for the last flush to try.
        try:
            if (self._replies or self._sends or self._spent) and not self.try_flush():
                loop = asyncio.get_running_loop()
                self._timer = loop.call_later(_RETRY_SECONDS, self._flush_for_others)
        except Exception as error:
            waiting, self._waiting, self._sends = self._waiting, [], []
            for future in waiting:
                if not future.done():
                    future.set_exception(error)


class Unsaved:
    """One process's file of the answers that arrived while another held the store's write lock.

    Each is written at once, so that a kill during the wait loses none. The file's owner keeps it
    locked. Whoever finds it unlocked takes its answers into the store.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: tuple[Path, sqlite3.Connection] | None = None
        self._kept = 0

    def keep(self, replies: Sequence[tuple[Slot, Reply]]) -> None:
        """Write what is new in `replies`, all since `discard`. A full disk leaves it in memory."""
        if len(replies) == self._kept:
            return
        rows = [
            (*slot, time.time(), json.dumps(responses.reply_row(reply)))
            for slot, reply in replies[self._kept :]
        ]
        with suppress(sqlite3.OperationalError):
            if self._file is None:
                path = self._folder / f"unsaved-{secrets.token_hex(8)}.sqlite"
                self._file = path, _locked(path, "rwc")
            with self._file[1] as file:
                file.execute("CREATE TABLE IF NOT EXISTS replies (key, repeat, created, reply)")
                file.executemany("INSERT INTO replies VALUES (?,?,?,?)", rows)
            self._kept = len(replies)

    def discard(self) -> None:
        """Remove the file. Call it once the answers are in the store."""
        if self._file is not None:
            path = self._file[0]
            self.leave()
            _remove(path)

    def leave(self) -> None:
        """Leave the answers for the next process."""
        if self._file is not None:
            self._file[1].close()
        self._file, self._kept = None, 0


def recover_unsaved(db: Database) -> None:
    """Store the answers that stopped processes left. Call it outside a transaction."""
    for path in db.folder.glob("unsaved-*.sqlite"):
        if (rows := _abandoned(path)) and not is_read_only(db):
            with transaction(db):
                for key, repeat, created, row in rows:
                    _save_once(db, (key, repeat), created, responses.reply_from(json.loads(row)))
            _remove(path)


def _remove(path: Path) -> None:
    for each in (path, path.with_name(f"{path.name}-journal")):
        each.unlink(missing_ok=True)


def _abandoned(path: Path) -> list[tuple[str, int, float, str]]:
    """Return the file's rows; none while its owner lives, or if it has only just been made."""
    try:
        with closing(_locked(path, "rw")) as file:
            return file.execute("SELECT * FROM replies ORDER BY rowid").fetchall()
    except sqlite3.DatabaseError:
        return []


def _save_once(db: Database, slot: Slot, created: float, reply: Reply) -> None:
    # Its owner, or another finder, may have stored it and not yet removed the file.
    query = "SELECT 1 FROM responses WHERE key = ? AND repeat = ? AND created >= ? AND text = ?"
    if not db.execute(query, (*slot, created, storable(reply.text))).fetchone():
        (saved,) = responses.save_all(db, [(slot, reply)])
        db.execute("UPDATE responses SET created = ? WHERE id = ?", (created, saved.id))


def _locked(path: Path, mode: str) -> sqlite3.Connection:
    # An owner waits out a finder's glance. A finder does not wait for an owner.
    seconds = 5 if mode == "rwc" else 0
    uri = f"{path.as_uri()}?mode={mode}"
    file = sqlite3.connect(uri, seconds, uri=True, check_same_thread=False)
    try:
        file.execute("PRAGMA locking_mode = EXCLUSIVE")
    except sqlite3.Error:
        file.close()
        raise
    return file


class Claims:
    """One process's claims on requests, so that no two processes buy the same answer.

    They hold while it holds a lock, which its death frees. The lock is SQLite's, on an empty
    file: that works on every system, and between threads.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal, self._db = journal, journal.db
        self._folder = self._db.folder
        self._owner = secrets.token_hex(8)
        self._lock: sqlite3.Connection | None = None
        self._open: list[Slot] = []
        self.borrowed: set[Slot] = set()
        """Answers that another process bought while this one ran."""

    def take(self, slots: Sequence[Slot]) -> set[Slot]:
        """Claim requests, and return those now ours to ask. The rest are answered, or another's."""
        self._journal.flush()
        recover_unsaved(self._db)
        answers = self._journal.answers
        with transaction(self._db):
            self._lock = self._lock or _claim_lock(self._path(self._owner), "rwc")
            wanted = set(slots)
            found = responses.find_all(self._db, wanted)
            ours = wanted.difference(found, self._held_by_others())
            self._open = list(ours.union(slot for slot in self._open if slot not in answers))
            row = (self._owner, json.dumps(self._open))
            self._db.execute("INSERT OR REPLACE INTO claims VALUES (?,?)", row)
        self.borrowed.update(slot for slot in found if slot not in answers)
        answers.update(found)
        return ours

    def release(self) -> None:
        """Give up the claims by unlocking."""
        # Writes nothing, as the disk may be full. Whoever comes next clears the row away.
        if self._lock is not None:
            self._lock.close()
            self._path(self._owner).unlink(missing_ok=True)

    def _held_by_others(self) -> set[Slot]:
        held: set[Slot] = set()
        query = "SELECT owner, slots FROM claims WHERE owner != ?"
        for owner, slots in self._db.execute(query, (self._owner,)).fetchall():
            if self._is_alive(owner):
                held.update((key, repeat) for key, repeat in json.loads(slots))
            else:
                self._db.execute("DELETE FROM claims WHERE owner = ?", (owner,))
                self._path(owner).unlink(missing_ok=True)
        return held

    def _is_alive(self, owner: str) -> bool:
        try:
            with closing(_claim_lock(self._path(owner), "rw")):
                return False
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY

    def _path(self, owner: str) -> Path:
        return self._folder / f"claim-{Path(owner).name}.lock"


def _claim_lock(path: Path, mode: str) -> sqlite3.Connection:
    lock = sqlite3.connect(
        f"{path.as_uri()}?mode={mode}", 0, isolation_level=None, uri=True, check_same_thread=False
    )
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        lock.close()
        raise
    return lock
