"""Projects that releases have stored, and what is read from them."""

import sqlite3
import zipfile
from contextlib import closing

from support.helpers import ROOT

FOLDER = ROOT / "tests/release/projects"
PASSPHRASE = "kept by a release"
READINGS = (
    "compare support",
    "compare tickets",
    "compare replies",
    "compare foreign",
    "agreement support",
    "judge replies",
    "rank replies",
    "ledger",
)
# Counts, point values and choices. Wording and intervals may improve.
_FACTS = {"value", "n", "items", "choice", "status", "candidate", "consulted", "version", "half"}


def unpack(path, to="."):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(to)


def leaves(data, path=()):
    if isinstance(data, dict | list):
        for key, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(inner, (*path, key))
    else:
        yield path, data


def figures(data):
    return {".".join(map(str, path)): value for path, value in leaves(data) if path[-1] in _FACTS}


def stored_rows(store):
    with closing(sqlite3.connect(store)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables
        }
