"""Which text is sealed, across the whole project."""

from collections.abc import Iterable
from typing import NamedTuple

from ownbench.core.sealed import Passages, passages
from ownbench.core.sets import Member
from ownbench.store.database import Database


class Seal(NamedTuple):
    benchmark: str
    item: str


Sealed = Passages[Seal]


def load(db: Database) -> Sealed:
    rows = db.execute("SELECT passage, name, item FROM sealed")
    return Passages({passage: Seal(name, item) for passage, name, item in rows})


def add(db: Database, name: str, members: Iterable[Member]) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO sealed VALUES (?,?,?)",
        ((p, name, m.item.id) for m in members for p in (*passages(m.item), *m.twins)),
    )


def remove(db: Database, members: Iterable[Member]) -> None:
    """Text that one benchmark releases is no secret in another."""
    db.executemany(
        "DELETE FROM sealed WHERE passage = ?",
        ((passage,) for m in members for passage in (*passages(m.item), *m.twins)),
    )
