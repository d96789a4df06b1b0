"""Which text is sealed, across the whole project."""

from collections.abc import Iterable
from typing import NamedTuple

from ownbench.core.fingerprint import fingerprint
from ownbench.core.sealed import Passages, passages, small_talk
from ownbench.core.sets import Member, Version
from ownbench.store import events, sets
from ownbench.store.database import Database


class Seal(NamedTuple):
    benchmark: str
    item: str


Sealed = Passages[Seal]


def load(db: Database) -> Sealed:
    rows = db.execute("SELECT passage, name, item FROM sealed")
    return Passages({passage: Seal(name, item) for passage, name, item in rows})


class Undealt(NamedTuple):
    """An item that the next seal will put in one half. `last` is the last sealed version."""

    benchmark: str
    item: str
    last: int


def undealt(db: Database, sealed: Sealed) -> dict[str, Undealt]:
    """By text fingerprint, the new items of benchmarks that have been sealed before."""
    found: dict[str, Undealt] = {}
    for name in sets.names(db):
        last = sets.last_sealed(db, name)
        if not (last and sets.load(db, name, last + 1) and (version := sets.load(db, name))):
            continue
        exposed = events.exposed(db)
        for member in version.members:
            prints = {member.item.text_fingerprint, *map(fingerprint, member.twins)}
            if not (prints & exposed or sealed.touching(member.item, *member.given)):
                found |= dict.fromkeys(prints, Undealt(name, member.item.id, last))
    return found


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
