"""Raters and what they clicked. Nothing is ever removed; undoing marks a click."""

import secrets
import time
from collections.abc import Iterable

from ownbench.core.sets import Label, Version
from ownbench.core.text import storable
from ownbench.store.database import Database


def add(db: Database, version: Version, labels: Iterable[Label], via: str) -> None:
    db.executemany(
        "INSERT INTO labels (name, round, item, rater, action, value, note, created, via) "
        "VALUES (?,?,?,?,?,?,?,?,?)",
        (
            (
                version.name,
                version.scheme.round,
                k.item,
                k.rater,
                k.action,
                storable(k.value),
                storable(k.note),
                time.time(),
                via,
            )
            for k in labels
        ),
    )


def standing(db: Database, version: Version) -> list[Label]:
    """The clicks of this version's round that were not undone, oldest first.

    An earlier version keeps the labels that it had when the next one was made.
    """
    rows = db.execute(
        "SELECT item, rater, action, value, note, created, id FROM labels "
        "WHERE name = ? AND round = ? AND undone IS NULL AND created <= coalesce("
        "(SELECT json_extract(meta, '$.created') FROM versions WHERE name = ? AND number = ?), "
        "created) ORDER BY id",
        (version.name, version.scheme.round, version.name, version.number + 1),
    )
    return list(map(Label._make, rows))


def undo(db: Database, label: Label) -> None:
    db.execute("UPDATE labels SET undone = ? WHERE id = ?", (time.time(), label.id))


def token_for(db: Database, name: str, rater: str, role: str, *, renew: bool = False) -> str:
    """A person's private link stays the same from one start of the server to the next."""
    db.execute(
        f"INSERT OR {'REPLACE' if renew else 'IGNORE'} INTO raters VALUES (?,?,?,?)",
        (name, rater, role, secrets.token_urlsafe(24)),
    )
    query = "SELECT token FROM raters WHERE name = ? AND rater = ? AND role = ?"
    return str(db.execute(query, (name, rater, role)).fetchone()[0])


def raters(db: Database, name: str, role: str) -> list[str]:
    query = "SELECT rater FROM raters WHERE name = ? AND role = ? ORDER BY rater"
    return [rater for (rater,) in db.execute(query, (name, role))]
