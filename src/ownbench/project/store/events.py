"""What people did with a benchmark, and which items they saw."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ownbench.core.figures import iso
from ownbench.core.types import Item
from ownbench.project.store.database import Database, inserted_id, to_json

# After these, text may have been shared or tuned on, and can never be sealed.
PUBLIC = ("opened", "exported", "released", "sent")
# How far a review's bar has come, which is no part of the ledger.
PROGRESS = "progress"


@dataclass(frozen=True)
class Event:
    benchmark: str
    time: str
    kind: str
    who: str
    detail: Mapping[str, Any]
    items: list[str]
    sealed: list[str]


@dataclass(frozen=True)
class Viewer:
    """The items that one person was shown in the web app."""

    benchmark: str
    who: str
    items: Sequence[str]
    sealed: Sequence[str]
    last: str


def add(
    db: Database, name: str, kind: str, who: str, items: Iterable[Item] = (), **detail: Any
) -> None:
    cursor = db.execute(
        "INSERT INTO events (name, time, kind, who, detail) VALUES (?,?,?,?,?)",
        (name, time.time(), kind, who, to_json(detail)),
    )
    event = inserted_id(cursor)
    db.executemany(
        "INSERT INTO event_items VALUES (?,?,?,?)",
        ((event, item.id, item.text_fingerprint, item.half == "sealed") for item in items),
    )


def listed(db: Database, name: str | None = None, kind: str | None = None) -> list[Event]:
    rows = db.execute(
        "SELECT name, time, kind, who, detail, "
        "json_group_array(item) FILTER (WHERE item IS NOT NULL), "
        "json_group_array(item) FILTER (WHERE sealed) "
        "FROM events LEFT JOIN event_items ON event = id "
        "WHERE (:name IS NULL OR name = :name) AND (:kind IS NULL OR kind = :kind) "
        "GROUP BY id ORDER BY id",
        {"name": name, "kind": kind},
    )
    return [
        Event(
            benchmark, iso(at), what, who, json.loads(detail), json.loads(items), json.loads(sealed)
        )
        for benchmark, at, what, who, detail, items, sealed in rows
    ]
