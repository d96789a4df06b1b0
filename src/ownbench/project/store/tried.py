"""Everything that a project has run, so that no report can show only the best of it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ownbench.core.background import OtherTry, Tried, TriedBenchmark, TriedModel
from ownbench.core.figures import iso
from ownbench.core.keys import fingerprint
from ownbench.core.types import FROM_ITEMS, Status
from ownbench.project.store import events, runs, sets
from ownbench.project.store.database import Database

_OWN = ("examples", "params", "revision", "version", "http")
# The ways of asking that one could try until a model looks good.
_ASKING = ("shots", "cot", "mode", "answer", "shuffle", "normalise", "chat_template")
_MEASURED = (
    "SELECT EXISTS (SELECT 1 FROM outcomes JOIN judgments ON judgments.id = judgment "
    "WHERE run = ? AND candidate = ? AND status != 'judge_error')"
)
_SCORES = (
    "SELECT json_extract(body, '$.id'), "
    "avg(CASE status WHEN 'scored' THEN json_extract(\"values\", '$.score') ELSE 0 END) "
    "FROM outcomes "
    "JOIN judgments ON judgments.id = judgment JOIN items ON items.id = judgments.item "
    "WHERE run = ? AND candidate = ? AND status IN (SELECT value FROM json_each(?)) "
    "GROUP BY position"
)
_FROM_ITEMS = ", ".join(f"'$.{option}'" for option in FROM_ITEMS)
_SAME_SCORER = (
    "SELECT runs.id FROM runs JOIN benchmarks ON benchmarks.id = benchmark "
    f"WHERE name = ?1 AND json_remove(json_extract(protocol, '$.scorer'), {_FROM_ITEMS}) = ("
    f"SELECT json_remove(json_extract(protocol, '$.scorer'), {_FROM_ITEMS}) "
    "FROM runs JOIN benchmarks ON benchmarks.id = benchmark WHERE runs.id = ?2)"
)
# The luck of the best grows so slowly with the tries that older ones than these add little.
_MOST_TRIES = 100


class _Entry(NamedTuple):
    name: str
    model: str
    variant: str
    measured: bool


class _Run(NamedTuple):
    id: int
    benchmark: str
    protocol: str
    started: float
    finished: bool
    aside: bool
    suite: bool
    entries: Sequence[_Entry]
    part: str
    """The version and the half of an own benchmark."""


def tried(db: Database, names: Sequence[str], run: int | None) -> Tried:
    """Sum up all that was run. `names` are the benchmarks of `run`: its own, then its suite's."""
    every = list(_runs(db))
    counted = [each for each in every if not each.aside]
    # A suite's own run asks nothing: it adds up those of its benchmarks.
    models = {model.model: model for model in _models([r for r in counted if not r.suite])}
    benchmarks = list(_benchmarks(db, every))
    shown = next((each.entries for each in counted if each.id == run), None)
    if shown is None:
        return Tried(benchmarks, list(models.values()))
    here = [each for each in counted if each.benchmark in names]
    compared = {entry.model for entry in shown}
    taken = {entry.name for entry in shown}
    absent = {
        f"{e.name} ({e.model})" if e.name in taken else e.name: None
        for each in here
        for e in each.entries
        if e.measured and e.model not in compared
    }
    variants = {e.name: models[e.model].variants for e in shown if e.model in models}
    return Tried(
        benchmarks,
        list(models.values()),
        {name: max(own.get(n, 0) for n in names) for name, own in variants.items()},
        list(absent),
        [each.id for each in here if each.benchmark == names[0] and each.id > (run or 0)],
    )


def other_tries(db: Database, name: str, run: int) -> dict[str, list[OtherTry]]:
    """For each candidate of a run, the other variants of its model that the same scorer graded.

    On a team's own benchmark, so are the models that were tried and then left out of this run.
    A variant that was run on several sets of items, such as both halves, is there for each.
    """
    comparable = {id_ for (id_,) in db.execute(_SAME_SCORER, (name, run))}
    every = [each for each in _runs(db, name) if each.id in comparable and not each.aside]
    shown = next((each for each in every if each.id == run), None)
    if shown is None:
        return {}

    @cache
    def scores(run: int, candidate: int) -> dict[str, float]:
        measured = json.dumps([status.value for status in Status if status.measured])
        return dict(db.execute(_SCORES, (run, candidate, measured)).fetchall())

    compared, found = {entry.model for entry in shown.entries}, {}
    is_own = name in sets.names(db)

    def is_rival(entry: _Entry, own: _Entry) -> bool:
        if entry.model == own.model:
            return entry.variant != own.variant
        return is_own and entry.model not in compared

    for own in shown.entries:
        latest = {
            (entry.model, entry.variant, each.part): (each.id, place)
            for each in [*every, shown]
            for place, entry in enumerate(each.entries)
            # A race asks before its outcomes are stored.
            if (entry.measured or (each is shown and not shown.finished)) and is_rival(entry, own)
        }
        places = sorted(latest.values())[-_MOST_TRIES:]
        found[own.name] = [OtherTry(scores(*place), place[0] == run, *place) for place in places]
    return found


def _runs(db: Database, only: str | None = None) -> Iterator[_Run]:
    rows = db.execute(
        "SELECT runs.id, name, fingerprint, started, finished, "
        "json_extract(spec, '$.purpose', '$.stopping', '$.candidates', '$.code', '$.members', "
        "'$.sources'), "
        "json_extract(protocol, '$.prompt', '$.system', '$.method'), "
        "json_extract(spec, '$.set.version', '$.set.half') "
        "FROM runs JOIN benchmarks ON benchmarks.id = benchmark "
        "WHERE ?1 IS NULL OR name = ?1 ORDER BY runs.id",
        (only,),
    )
    for id_, name, protocol, started, finished, spec, task, part in rows:
        purpose, stopping, candidates, code, members, sources = json.loads(spec)
        measured = (db.execute(_MEASURED, (id_, at)).fetchone()[0] for at in range(len(candidates)))
        models = _models_of(candidates, sources or {})
        entries = [
            _Entry(
                each["name"], model, _variant(each, code or {}, *json.loads(task)), bool(answered)
            )
            for each, model, answered in zip(candidates, models, measured, strict=True)
        ]
        protocol = fingerprint([runs.draw_of(db, id_) or protocol, stopping])
        kind = finished is not None, bool(purpose), bool(members)
        yield _Run(id_, name, protocol, started, *kind, entries, part)


def _models_of(
    candidates: Sequence[Mapping[str, Any]], sources: Mapping[str, Any]
) -> Iterator[str]:
    """Name each candidate's model.

    Functions that were handed over have no file, and any number of them may be called lambda. So
    one goes by the name of the first candidate that has the same code and data.
    """
    states = {source["candidate"]: source["state"] for source in sources.values()}
    first: dict[tuple[str, str], str] = {}
    for candidate in candidates:
        name, model, url = candidate["name"], candidate["model"], candidate["base_url"]
        if re.fullmatch(r"(?:python:[^:]*)?", model):
            yield first.setdefault((model, states.get(name, name)), name)
        else:
            yield f"{model}@{url}" if url else model


def _variant(
    candidate: Mapping[str, Any],
    code: Mapping[str, str],
    prompt: str | None,
    system: str | None,
    method: Mapping[str, Any] | None,
) -> str:
    variant = [
        prompt if candidate["prompt"] is None else candidate["prompt"],
        system if candidate["system"] is None else candidate["system"],
        code.get(candidate["name"]),
        *(candidate[key] for key in _OWN),
        *((method or {}).get(key) for key in _ASKING),
    ]
    return fingerprint(variant)


def _benchmarks(db: Database, every: Sequence[_Run]) -> Iterator[TriedBenchmark]:
    own = sets.names(db)
    for name in dict.fromkeys(run.benchmark for run in every):
        all_runs = [run for run in every if run.benchmark == name]
        counted = [run for run in all_runs if not run.aside]
        yield TriedBenchmark(
            name=name,
            runs=len(counted),
            unfinished=sum(not run.finished for run in counted),
            aside=len(all_runs) - len(counted),
            protocols=len({run.protocol for run in counted}),
            sealed_looks=len(events.listed(db, name, "consulted")) if name in own else None,
            candidates=list({entry.name: None for run in all_runs for entry in run.entries}),
            first=iso(all_runs[0].started),
            last=iso(all_runs[-1].started),
        )


def _models(counted: Sequence[_Run]) -> Iterator[TriedModel]:
    seen: dict[str, list[tuple[_Run, _Entry]]] = defaultdict(list)
    for run in counted:
        for entry in (entry for entry in run.entries if entry.measured):
            seen[entry.model].append((run, entry))
    for model, uses in seen.items():
        variants = defaultdict(set)
        for run, entry in uses:
            variants[run.benchmark].add(entry.variant)
        yield TriedModel(
            model,
            list({entry.name: None for _, entry in uses}),
            len({run.id for run, _ in uses}),
            {name: len(distinct) for name, distinct in variants.items()},
        )


def stamp(db: Database, name: str) -> tuple[int, ...]:
    """Return a value that changes when a benchmark is run, audited, disputed or ruled on."""
    query = (
        "SELECT (SELECT count(finished) FROM runs JOIN benchmarks ON benchmarks.id = benchmark "
        "WHERE name = :name), (SELECT count(*) FROM audits WHERE name = :name), "
        "(SELECT count(*) FROM events WHERE name = :name AND kind != 'shown'), "
        "count(*), count(undone) FROM labels WHERE name = :name AND item IN "
        "(SELECT item FROM labels WHERE name = :name AND action = 'dispute')"
    )
    return tuple(db.execute(query, {"name": name}).fetchone())
