"""Benchmarks and their items, stored once for each version."""

import json
from dataclasses import fields
from typing import Any, NamedTuple

from ownbench.core.fingerprint import fingerprint
from ownbench.core.types import Benchmark, Item, Message
from ownbench.store.database import Database, inserted_id, to_json, transaction

_ITEM_FIELDS = [field.name for field in fields(Item)]


class Saved(NamedTuple):
    id: int
    item_ids: list[int]


def save(db: Database, benchmark: Benchmark) -> Saved:
    bodies = [item_data(item) for item in benchmark.items]
    prints = [fingerprint(body) for body in bodies]
    protocol = {
        "scorer": benchmark.scorer,
        "prompt": benchmark.prompt,
        "system": benchmark.system,
        "labels": benchmark.labels,
    }
    key = (benchmark.name, fingerprint([sorted(prints), protocol]))
    with transaction(db):
        item_ids = [_item_id(db, print_, body) for print_, body in zip(prints, bodies, strict=True)]
        for (id_,) in db.execute(
            "SELECT id FROM benchmarks WHERE name = ? AND fingerprint = ?", key
        ).fetchall():
            if _item_ids(db, id_) == item_ids:
                return Saved(id_, item_ids)
        cursor = db.execute(
            "INSERT INTO benchmarks (name, fingerprint, protocol) VALUES (?,?,?)",
            (*key, to_json(protocol)),
        )
        id_ = inserted_id(cursor)
        db.executemany(
            "INSERT INTO benchmark_items VALUES (?,?,?)",
            ((id_, position, item) for position, item in enumerate(item_ids)),
        )
    return Saved(id_, item_ids)


def load(db: Database, id_: int) -> tuple[Benchmark, str]:
    """The benchmark and the fingerprint of its protocol."""
    name, print_, stored = db.execute(
        "SELECT name, fingerprint, protocol FROM benchmarks WHERE id = ?", (id_,)
    ).fetchone()
    bodies = db.execute(
        "SELECT body FROM benchmark_items JOIN items ON items.id = item "
        "WHERE benchmark = ? ORDER BY position",
        (id_,),
    )
    items = tuple(item_from(json.loads(body)) for (body,) in bodies)
    protocol = json.loads(stored)
    return Benchmark(name, items, **protocol | {"labels": tuple(protocol["labels"])}), print_


def _item_id(db: Database, print_: str, body: object) -> int:
    if row := db.execute("SELECT id FROM items WHERE fingerprint = ?", (print_,)).fetchone():
        return int(row[0])
    return inserted_id(
        db.execute("INSERT INTO items (fingerprint, body) VALUES (?,?)", (print_, to_json(body)))
    )


def _item_ids(db: Database, benchmark: int) -> list[int]:
    query = "SELECT item FROM benchmark_items WHERE benchmark = ? ORDER BY position"
    return [item for (item,) in db.execute(query, (benchmark,))]


def item_data(item: Item) -> dict[str, Any]:
    return {name: getattr(item, name) for name in _ITEM_FIELDS}


def item_from(body: dict[str, Any]) -> Item:
    body["messages"] = tuple(Message(*turn) for turn in body["messages"])
    body["references"], body["choices"] = tuple(body["references"]), tuple(body["choices"])
    return Item(**body)
