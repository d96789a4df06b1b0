"""Which text is sealed, across the whole project."""

from collections.abc import Iterable
from typing import NamedTuple

from ownbench.core.sealed import Passages, passages, small_talk
from ownbench.core.sets import Member, Version
from ownbench.store.database import Database


class Seal(NamedTuple):
    benchmark: str
    item: str


Sealed = Passages[Seal]


def load(db: Database) -> Sealed:
    rows = db.execute("SELECT passage, name, item FROM sealed")
    return Passages({passage: Seal(name, item) for passage, name, item in rows})


def passages_now(db: Database) -> set[str]:
    return {passage for (passage,) in db.execute("SELECT passage FROM sealed")}


def add(db: Database, version: Version, members: Iterable[Member]) -> None:
    shared = small_talk(member.item for member in version.members)
    db.executemany(
        "INSERT OR IGNORE INTO sealed VALUES (?,?,?)",
        (
            (p, version.name, m.item.id)
            for m in members
            for p in (*passages(m.item, shared), *m.twins)
        ),
    )


def remove(db: Database, members: Iterable[Member]) -> None:
    """Text that one benchmark releases is no secret in another."""
    db.executemany(
        "DELETE FROM sealed WHERE passage = ?",
        ((passage,) for m in members for passage in (*passages(m.item), *m.twins)),
    )
