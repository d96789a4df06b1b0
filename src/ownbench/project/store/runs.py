"""Runs: which response and judgment stand for each candidate, item and repeat."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from ownbench.core.types import Candidate, Judgment, Reply, Status
from ownbench.project.store import responses
from ownbench.project.store.database import Database, inserted_id, to_json, transaction
from ownbench.project.store.run_record import RunRecord

# A probe's or an audit's run is never the one that a verdict rests on.
_FOR_A_VERDICT = "json_extract(spec, '$.purpose') IS NULL"


class Other(NamedTuple):
    place: int
    identity: Mapping[str, Any]


@dataclass(frozen=True)
class StoredRun:
    id: int
    benchmark: int
    started: float
    finished: float | None
    record: RunRecord
    other: Other | None = None
    """If its grades are to be those of a scorer after the first, that one."""

    def graded_by(self, other: int) -> "StoredRun":
        """Return the run as if one of its other scorers had been the only one."""
        own = self.record.other_scorers[other]
        record = replace(
            self.record,
            scorer_name=own.name,
            other_scorers=(),
            metric=None,
            inferred=False,
            judges=own.judges,
            baseline=own.baseline,
            judge_usage=own.judge_usage,
        )
        return replace(self, record=record, other=Other(other, own.identity))

    @property
    def candidates(self) -> Sequence[Candidate]:
        return self.record.candidates

    @property
    def judges(self) -> Sequence[Candidate]:
        return self.record.judges


class Link(NamedTuple):
    candidate: int
    position: int
    repeat: int
    response: int
    judgment: int | None
    reused: bool


class StoredOutcome(NamedTuple):
    link: Link
    reply: Reply
    created: float
    asked: bool
    judgment: Judgment | None


def start(db: Database, benchmark: int, record: RunRecord) -> int:
    cursor = db.execute(
        "INSERT INTO runs (benchmark, started, spec) VALUES (?,?,?)",
        (benchmark, time.time(), to_json(record.to_json())),
    )
    return inserted_id(cursor)


def finish(db: Database, run: int, links: Iterable[Link], *others: Iterable[Link]) -> None:
    """Store a run's outcomes. `others` are the same, with the judgments of its other scorers."""
    rows = [(run, *link) for link in links]
    more = [(run, n, *link[:3], link.judgment) for n, own in enumerate(others) for link in own]
    with transaction(db):
        db.executemany("INSERT INTO outcomes VALUES (?,?,?,?,?,?,?)", rows)
        db.executemany("INSERT INTO other_outcomes VALUES (?,?,?,?,?,?)", more)
        db.execute("UPDATE runs SET finished = ? WHERE id = ?", (time.time(), run))


def latest(
    db: Database, name: str | None = None, id_: int | None = None, source: str | None = None
) -> StoredRun | None:
    """The newest run; of that benchmark, with that id and from that file, where they are given."""
    row = db.execute(
        "SELECT runs.id, benchmark, started, finished, spec FROM runs "
        "JOIN benchmarks ON benchmarks.id = benchmark "
        "WHERE (:name IS NULL OR name = :name) "
        f"AND (runs.id = :id OR :id IS NULL AND {_FOR_A_VERDICT}) "
        "AND (:source IS NULL OR json_extract(spec, '$.source') = :source) "
        "ORDER BY runs.id DESC LIMIT 1",
        {"name": name, "id": id_, "source": source},
    ).fetchone()
    return _stored_run(*row) if row else None


def finished(db: Database, name: str) -> list[StoredRun]:
    """A benchmark's finished runs, the newest first."""
    rows = db.execute(
        "SELECT runs.id, benchmark, started, finished, spec FROM runs "
        "JOIN benchmarks ON benchmarks.id = benchmark "
        f"WHERE name = ? AND finished IS NOT NULL AND {_FOR_A_VERDICT} ORDER BY runs.id DESC",
        (name,),
    )
    return [_stored_run(*row) for row in rows]


def _stored_run(id_: int, benchmark: int, start: float, end: float | None, spec: str) -> StoredRun:
    return StoredRun(id_, benchmark, start, end, RunRecord.from_json(json.loads(spec)))


def names_by_id(db: Database, only: int | None = None) -> dict[int, str]:
    """The benchmark of each run and import, the newest first."""
    rows = db.execute(
        "SELECT runs.id, name FROM runs JOIN benchmarks ON benchmarks.id = benchmark "
        f"WHERE (:id IS NULL OR runs.id = :id) AND {_FOR_A_VERDICT} ORDER BY runs.id DESC",
        {"id": only},
    )
    return dict(rows)


def count_finished(db: Database) -> int:
    return int(db.execute("SELECT count(finished) FROM runs").fetchone()[0])


def on_version(db: Database, name: str, version: int) -> StoredRun | None:
    """The newest finished run on one version of an own benchmark."""
    own = finished(db, name)
    return next((r for r in own if r.record.version == version), None)


def interrupted(db: Database, attempt: str) -> StoredRun | None:
    """The newest run of an attempt that never ended, unless its benchmark has been run since."""
    (id_,) = db.execute(
        "SELECT max(id) FROM runs WHERE json_extract(spec, '$.attempt.key') = ? AND id IN "
        "(SELECT max(runs.id) FROM runs JOIN benchmarks b ON b.id = benchmark GROUP BY name)",
        (attempt,),
    ).fetchone()
    return None if id_ is None else latest(db, id_=id_)


def close_attempt(db: Database, attempt: str) -> None:
    db.execute(
        "UPDATE runs SET spec = json_remove(spec, '$.attempt.key') "
        "WHERE json_extract(spec, '$.attempt.key') = ?",
        (attempt,),
    )


def recorded_source(db: Database, name: str, key: str) -> Mapping[str, Any] | None:
    """What the newest run of a benchmark with this Python candidate kept of its source."""
    row = db.execute(
        "SELECT json_extract(spec, :path) AS source FROM runs "
        "JOIN benchmarks ON benchmarks.id = benchmark "
        f"WHERE name = :name AND source IS NOT NULL AND {_FOR_A_VERDICT} "
        "ORDER BY runs.id DESC LIMIT 1",
        {"name": name, "path": f'$.sources."{key}"'},
    ).fetchone()
    return json.loads(row[0]) if row else None


def has_errors(db: Database, run: int) -> bool:
    query = (
        "SELECT EXISTS (SELECT 1 FROM {} LEFT JOIN judgments ON judgments.id = judgment "
        "WHERE run = ? AND (judgment IS NULL OR status = 'judge_error' AND author_kind = 'model'))"
    )
    tables = ("outcomes", "other_outcomes")
    return any(db.execute(query.format(table), (run,)).fetchone()[0] for table in tables)


def benchmark_names(db: Database) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM benchmarks")]


def annotate(db: Database, run: int, key: str, data: Any) -> None:
    query = "UPDATE runs SET spec = json_set(spec, '$.' || ?, json(?)) WHERE id = ?"
    db.execute(query, (key, to_json(data), run))


def outcomes(db: Database, run: int) -> Iterator[StoredOutcome]:
    rows = db.execute(
        "SELECT o.candidate, o.position, o.repeat, o.response, o.judgment, o.reused, "
        'j.status, j."values", j.extracted, j.reason, r.created, r.key != ?, '
        f"{responses.REPLY_COLUMNS} FROM outcomes o JOIN responses r ON r.id = o.response "
        "LEFT JOIN judgments j ON j.id = o.judgment WHERE o.run = ? ORDER BY 1, 2, 3",
        (responses.UNASKED, run),
    )
    for row in rows:
        reply = responses.reply_from(row[12:])
        yield StoredOutcome(Link(*row[:6]), reply, row[10], row[11], _judgment(row[6:10]))


def other_judgments(db: Database, run: int, scorer: int) -> list[Judgment | None]:
    """Return the judgments of a scorer after the first, in the order of the run's outcomes."""
    rows = db.execute(
        'SELECT status, "values", extracted, reason FROM other_outcomes '
        "LEFT JOIN judgments ON id = judgment WHERE run = ? AND scorer = ? "
        "ORDER BY candidate, position, repeat",
        (run, scorer),
    )
    return [_judgment(row) for row in rows]


@lru_cache(maxsize=4096)
def _judgment(row: tuple[str | None, str, str | None, str | None]) -> Judgment | None:
    status, values, extracted, reason = row
    return Judgment(responses.shared(values), Status(status), extracted, reason) if status else None


def values_at(db: Database, run: int, position: int) -> dict[tuple[int, int], Mapping[str, Any]]:
    """The values of one item's judgments, by candidate and repeat."""
    rows = db.execute(
        'SELECT candidate, repeat, "values" FROM outcomes JOIN judgments ON id = judgment '
        "WHERE run = ? AND position = ?",
        (run, position),
    )
    return {(candidate, repeat): json.loads(values) for candidate, repeat, values in rows}


def recorded_revision(db: Database, source: str) -> str | None:
    """The commit of a data set on the hub that this project last ran."""
    query = (
        "SELECT json_extract(spec, '$.data.revision') FROM runs "
        "WHERE json_extract(spec, '$.data.source') = ? ORDER BY id DESC LIMIT 1"
    )
    row = db.execute(query, (source,)).fetchone()
    return row[0] if row else None


def draw_of(db: Database, run: int) -> str | None:
    """Return what runs on one log share if they differ only in how much of it was drawn."""
    query = (
        "SELECT json_array(json_extract(spec, '$.source'), protocol, "
        "json_remove(json_extract(spec, '$.log.recipe'), '$.n', '$.drawn')) "
        "FROM runs JOIN benchmarks ON benchmarks.id = benchmark WHERE runs.id = ? "
        "AND json_extract(spec, '$.log') IS NOT NULL AND json_extract(spec, '$.source') IS NOT NULL"
    )
    return next((str(draw) for (draw,) in db.execute(query, (run,))), None)
