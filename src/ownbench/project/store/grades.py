"""People's grades of answers, and which judges have been set against them."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from ownbench.core.text import storable
from ownbench.project.store.database import Database, transaction


class Grade(NamedTuple):
    """One person's answer to one question. An empty value is a skip."""

    question: str
    rater: str
    value: str
    note: str = ""
    id: int = 0
    created: float = 0.0


def add(db: Database, name: str, grades: Iterable[Grade], via: str) -> None:
    db.executemany(
        "INSERT INTO grades (name, question, rater, value, note, created, via) "
        "VALUES (?,?,?,?,?,?,?)",
        ((name, *grade[:3], storable(grade.note), time.time(), via) for grade in grades),
    )


def standing(db: Database, name: str) -> list[Grade]:
    """Return a benchmark's grades that were not undone, oldest first."""
    query = "SELECT question, rater, value, note, id, created FROM grades WHERE name = ?"
    return list(map(Grade._make, db.execute(f"{query} AND undone IS NULL ORDER BY id", (name,))))


def offer(db: Database, name: str, questions: Iterable[str]) -> None:
    """Record that these questions are put to people, unless they were before."""
    now = time.time()
    rows = ((name, question, now) for question in questions)
    with transaction(db):
        db.executemany("INSERT OR IGNORE INTO offers VALUES (?,?,?)", rows)


def offers(db: Database, name: str) -> dict[str, float]:
    """Return when each question was first put to people."""
    return dict(db.execute("SELECT question, created FROM offers WHERE name = ?", (name,)))


def undo(db: Database, id_: int) -> None:
    db.execute("UPDATE grades SET undone = ? WHERE id = ?", (time.time(), id_))


def changes(db: Database, name: str, question: str, rater: str) -> int:
    """Count one person's grades and undos of a question."""
    query = (
        "SELECT count(*) + count(undone) FROM grades WHERE name = ? AND question = ? AND rater = ?"
    )
    return int(db.execute(query, (name, question, rater)).fetchone()[0])


def calibrate(db: Database, name: str, judge: str, items: int) -> None:
    db.execute(
        "INSERT OR REPLACE INTO calibrations VALUES (?,?,?,?)", (name, judge, items, time.time())
    )


def calibrations(db: Database, name: str) -> dict[str, int]:
    """For each judge's fingerprint, how many items its sample has."""
    return dict(db.execute("SELECT judge, items FROM calibrations WHERE name = ?", (name,)))


def begin_review(db: Database, run: int, name: str, rubric: str | None) -> None:
    db.execute("INSERT OR REPLACE INTO reviews VALUES (?,?,?)", (run, name, rubric))


def review_of(db: Database, name: str, run: int) -> tuple[int, str | None] | None:
    """Return the run that was last reviewed, up to this one, with its rubric."""
    query = "SELECT run, rubric FROM reviews WHERE name = ? AND run <= ? ORDER BY run DESC LIMIT 1"
    found: tuple[int, str | None] | None = db.execute(query, (name, run)).fetchone()
    return found


def stamp(db: Database) -> tuple[int, ...]:
    """Return a value that changes whenever a grade is given or undone, or a sample is drawn."""
    query = (
        "SELECT count(*), count(undone), (SELECT count(*) FROM offers), "
        "(SELECT count(*) + coalesce(sum(items), 0) FROM calibrations), "
        "(SELECT count(*) + coalesce(sum(length(rubric)), 0) FROM reviews) FROM grades"
    )
    return tuple(db.execute(query).fetchone())
