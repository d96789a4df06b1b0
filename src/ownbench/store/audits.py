"""The findings of scans, probes and audits, for the decision page."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ownbench.core.findings import Finding
from ownbench.core.fingerprint import fingerprint
from ownbench.core.plain import plain
from ownbench.core.times import iso
from ownbench.core.types import Item
from ownbench.store.database import Database, to_json


@dataclass(frozen=True)
class StoredAudit:
    """`items` is from `items_key`, and tells whether it was about the items of a given run."""

    command: str
    time: str
    items: str
    findings: list[Finding]


def items_key(items: Sequence[Item]) -> str:
    return fingerprint(sorted(item.id for item in items))


def add(
    db: Database, name: str, command: str, items: Sequence[Item], findings: Sequence[Finding]
) -> None:
    db.execute(
        "INSERT INTO audits (name, command, created, items, findings) VALUES (?,?,?,?,?)",
        (name, command, time.time(), items_key(items), to_json(plain(findings))),
    )


def listed(db: Database, name: str) -> list[StoredAudit]:
    """The oldest first."""
    query = "SELECT command, created, items, findings FROM audits WHERE name = ? ORDER BY id"
    return [
        StoredAudit(command, iso(at), items, list(map(Finding.from_dict, json.loads(findings))))
        for command, at, items, findings in db.execute(query, (name,))
    ]
