"""Judgments, kept apart from the responses that they grade."""

import time

from ownbench.core.text import storable
from ownbench.core.types import Judgment
from ownbench.store.database import Database, inserted_id, to_json


def save(db: Database, item: int, judgment: Judgment) -> int:
    response, other = (*judgment.responses, None, None)[:2]
    cursor = db.execute(
        "INSERT INTO judgments (item, response, other_response, author, author_kind, created, "
        'status, "values", extracted, reason) VALUES (?,?,?,?,?,?,?,?,?,?)',
        (
            item,
            response,
            other,
            judgment.author,
            judgment.author_kind,
            time.time(),
            judgment.status.value,
            to_json(judgment.values),
            judgment.extracted and storable(judgment.extracted),
            judgment.reason and storable(judgment.reason),
        ),
    )
    return inserted_id(cursor)


def find(db: Database, item: int, response: int, author: str) -> int | None:
    """An earlier grade by the same author. One that failed is tried again."""
    row = db.execute(
        "SELECT max(id) FROM judgments WHERE response = ? AND item = ? AND author = ? "
        "AND other_response IS NULL AND status != 'judge_error'",
        (response, item, author),
    ).fetchone()
    return None if row[0] is None else int(row[0])
