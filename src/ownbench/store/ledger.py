"""The record of which item went where."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ownbench.core.times import iso
from ownbench.core.types import Item
from ownbench.store.database import Database, inserted_id


@dataclass(frozen=True)
class Exposure:
    """All that one candidate at one destination was sent from one benchmark."""

    benchmark: str
    candidate: str
    role: str
    destination: str
    controlled: bool
    items: int
    sends: int
    first: str
    last: str


def add_route(
    db: Database, run: int | None, role: str, candidate: str, destination: str, controlled: bool
) -> int:
    cursor = db.execute(
        "INSERT INTO routes (run, role, candidate, destination, controlled) VALUES (?,?,?,?,?)",
        (run, role, candidate, destination, controlled),
    )
    return inserted_id(cursor)


def record(db: Database, route: int, items: Iterable[Item]) -> None:
    now = time.time()
    db.executemany(
        "INSERT INTO sends (route, sent, item, text_fingerprint) VALUES (?,?,?,?)",
        [(route, now, item.id, item.text_fingerprint) for item in items],
    )


def exposures(db: Database) -> list[Exposure]:
    rows = db.execute(
        "SELECT coalesce(name, ''), candidate, role, destination, controlled, "
        "count(DISTINCT text_fingerprint), count(*), min(sent), max(sent) "
        "FROM sends JOIN routes ON routes.id = route LEFT JOIN runs ON runs.id = run "
        "LEFT JOIN benchmarks ON benchmarks.id = benchmark GROUP BY 1, 2, 3, 4, 5 ORDER BY 8"
    )
    return [
        replace(Exposure(*row), controlled=bool(row[4]), first=iso(row[7]), last=iso(row[8]))
        for row in rows
    ]
