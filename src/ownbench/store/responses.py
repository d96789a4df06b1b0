"""Responses, saved one by one as they arrive."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any

from ownbench.core.text import storable
from ownbench.core.types import Reply, Response, Status
from ownbench.store.database import Database, inserted_id, to_json

COLUMNS = (
    "key, repeat, created, status, text, error, latency, input_tokens, output_tokens, "
    "cached_tokens, cost, details"
)


def save(db: Database, key: str, repeat: int, reply: Reply) -> Response:
    created = time.time()
    row = (
        key,
        repeat,
        created,
        reply.status.value,
        storable(reply.text),
        reply.error and storable(reply.error),
        reply.latency,
        reply.input_tokens,
        reply.output_tokens,
        reply.cached_tokens,
        reply.cost,
        to_json(reply.details),
    )
    cursor = db.execute(f"INSERT INTO responses ({COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", row)
    return from_row((inserted_id(cursor), *row))


def find(db: Database, key: str, repeat: int) -> Response | None:
    """The newest answer to a request. An error is kept as history but is no answer."""
    row = db.execute(
        f"SELECT id, {COLUMNS} FROM responses "
        "WHERE key = ? AND repeat = ? AND status != 'error' AND NOT superseded "
        "ORDER BY id DESC LIMIT 1",
        (key, repeat),
    ).fetchone()
    return from_row(row) if row else None


def supersede(db: Database, keys: Iterable[str]) -> None:
    """Keep the answers to these requests for the runs that used them, but reuse them no more."""
    db.executemany("UPDATE responses SET superseded = 1 WHERE key = ?", ((key,) for key in keys))


def from_row(row: Sequence[Any]) -> Response:
    id_, key, repeat, created, status, text, error, latency, tokens_in, tokens_out = row[:10]
    cached, cost, details = row[10:13]
    reply = Reply(
        text,
        Status(status),
        error,
        latency,
        tokens_in,
        tokens_out,
        cached,
        cost,
        json.loads(details),
    )
    return Response(id_, key, repeat, created, reply)
