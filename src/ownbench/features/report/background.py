"""What the decision page adds to a comparison, read from the project when the page is written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ownbench.catalog.index import Catalog
from ownbench.comparing.results import Comparison
from ownbench.core.background import (
    Absentee,
    Audited,
    Background,
    Dispute,
    DriftCheck,
    Sampling,
    Share,
)
from ownbench.core.findings import ASKED_AFRESH, Finding
from ownbench.core.language import say
from ownbench.core.sets import Member, Scheme, Traffic, Version
from ownbench.core.types import HIDDEN, Item
from ownbench.features.labels.disputes import unsettled
from ownbench.features.report import rerun
from ownbench.features.seal.standing import due_date
from ownbench.models.trust import is_trusted
from ownbench.project.folder import Project
from ownbench.project.sealing.redaction import redact_labels
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import audits, benchmarks, events, runs, seals, sets
from ownbench.project.store.audits import StoredAudit
from ownbench.project.store.database import Database, has_store, open_store
from ownbench.project.store.runs import StoredRun
from ownbench.project.store.tried import tried
from ownbench.running.candidates import with_current_terms
from ownbench.running.stored.comparison import compare_stored
from ownbench.tables.reader import file_fingerprint

_OTHER_ITEMS = say("another set of items")

_OWN_ENTRY = say("your own catalog entry, with all that it refers to")


def of_run(
    db: Database,
    name: str,
    run: StoredRun,
    items: Sequence[Item],
    version: Version | None,
) -> Iterator[Audited]:
    """Yield a run's stored audits. `items` are as the page has them, without sealed text."""
    if not (stored := audits.listed(db, name)):
        return
    whole = [[member.item for member in version.members]] if version else []
    ids = set(map(audits.items_key, [items, *whole]))
    keys = set(map(audits.references_key, [benchmarks.load(db, run.benchmark).items, *whole]))
    current = [each for each in stored if audits.is_of_run(db, each, run)]
    for each in stored:
        findings = _shown(each, items)
        elsewhere = None if each.items in ids else _OTHER_ITEMS
        if each.command != "audit" or each in current:
            yield Audited(name, each.command, each.time, elsewhere, findings)
            continue
        asked = [finding for finding in findings if finding.check in ASKED_AFRESH]
        keyed = None if each.read.references in keys else say("other references")
        yield Audited(name, "audit", each.time, elsewhere or keyed, asked)
        if elsewhere or not current:
            other = (
                say("run {run}", run=each.read.run)
                if each.read.run
                else say("the items without this run")
            )
            yield Audited(name, "audit", each.time, other, [f for f in findings if f not in asked])


def of_files(db: Database, result: Comparison) -> Iterator[Audited]:
    if not (stored := audits.listed(db, result.name)):
        return
    items, files = result.outcomes.items, result.source.files if result.source else ()
    key, tables = audits.items_key(items), set(map(file_fingerprint, files)) or {None}
    for each in stored:
        elsewhere = None if each.items == key else _OTHER_ITEMS
        if each.command == "audit" and (each.read.run or each.read.table not in tables):
            elsewhere = elsewhere or say("other scores")
        yield Audited(result.name, each.command, each.time, elsewhere, _shown(each, items))


def _shown(audit: StoredAudit, items: Sequence[Item]) -> list[Finding]:
    ids = {item.id for item in items}

    def shown(finding: Finding) -> Finding:
        # A scan names every item that it found. They may be retired, or in the other half.
        if audit.command != "scan" or not finding.items or ids.intersection(finding.items):
            return finding
        evidence = say("{evidence} None of them is among these items.", evidence=finding.evidence)
        return replace(finding, status="clear", evidence=evidence, next=None, strength=None)

    return list(map(shown, audit.findings))


def disputes(
    db: Database, name: str, run: StoredRun | None, items: Sequence[Item], sealed: Sealed
) -> Iterator[Dispute]:
    found = unsettled(db, name, run)
    for item in items:
        if each := found.get(item.id):
            secret = item.half == "sealed" or sealed.touching(item, each.reason)
            yield Dispute(
                item.id, each.who, None if secret else each.reason, each.corrected, each.upheld
            )


def background_of(result: Comparison) -> Background:
    if (source := result.source) is None:
        return Background()
    found = Background(rerun=rerun.of_files(result, source), target=source.files[:1])
    if not has_store(source.project):
        return found
    with open_store(source.project) as db:
        sealed = seals.load(db)
        found = replace(found, has_store=True)
        if result.run and (stored := runs.latest(db, id_=result.run.id)):
            flaws = _flaws(result.run.method.get("catalog"), source.project)
            return _of_run(db, result, stored, replace(found, flaws=flaws), sealed)
        return replace(
            found,
            tried=tried(db, [result.name], None),
            audits=list(of_files(db, result)),
            disputes=list(disputes(db, result.name, None, result.outcomes.items, sealed)),
        )


def _flaws(name: str | None, project: Path) -> Sequence[str] | None:
    found = Catalog(project).find(name) if name else None
    # A project's own entry may hold anything, its traffic included.
    return found.entry.card.flaws if found and found.entry.folder is None else None


def _of_run(
    db: Database, result: Comparison, stored: runs.StoredRun, found: Background, sealed: Sealed
) -> Background:
    version = sets.load(db, result.name, result.benchmark.version) if result.benchmark else None
    done = list(of_run(db, result.name, stored, result.outcomes.items, version))
    doubts = list(disputes(db, result.name, stored, result.outcomes.items, sealed))
    judges = {judge.name: judge for judge in stored.record.all_judges}
    for member in result.members:
        part = runs.latest(db, id_=member.id)
        assert part is not None
        judges |= {judge.name: judge for judge in part.judges}
        items = benchmarks.load(db, part.benchmark).items
        done += of_run(db, member.benchmark, part, items, None)
        doubts += disputes(db, member.benchmark, part, redact_labels(items, sealed), sealed)
    recipe = stored.record.recipe or {"benchmark": {}, "flags": {}}
    entry = recipe["benchmark"]
    target = [entry.get("catalog") or entry.get("data") or result.name]
    target += ["--data", entry["data"]] if {"catalog", "data"} <= entry.keys() else []
    again = rerun.of_run(result, stored, list(judges.values()), sealed)
    if again and "catalog" in entry and found.flaws is None:
        again = replace(again, needs=[*again.needs, _OWN_ENTRY])
    drawn = version or _as_drawn(result, stored)
    tries = tried(db, [result.name, *(m.benchmark for m in result.members)], stored.id)
    return replace(
        found,
        tried=tries,
        audits=done,
        disputes=doubts,
        absentees=list(_absentees(db, result, stored, tries.absent)),
        sampling=_sampling(db, drawn, result.outcomes.items) if drawn else None,
        rerun=again,
        target=target,
        limit=recipe["flags"].get("limit"),
    )


def _absentees(
    db: Database, result: Comparison, stored: runs.StoredRun, absent: Sequence[str]
) -> Iterator[Absentee]:
    """Yield each absent candidate from its latest run on the open half of the same version."""
    if not (result.source and result.benchmark and result.benchmark.half == "sealed"):
        return
    home, waiting = Project.find(result.source.project), set(absent)
    for run in runs.finished(db, result.name):
        if (run.record.half, run.record.version) != ("open", stored.record.version):
            continue
        if not waiting.intersection(c.name for c in run.candidates):
            continue
        candidates = [with_current_terms(c, home) for c in run.candidates]
        other = compare_stored(db, run, candidates, result.rules)
        scores = {s.candidate: s.score for s in other.scores if s.score.value is not None}
        for each in [c for c in candidates if c.name in waiting and c.name in scores]:
            waiting.remove(each.name)
            yield Absentee(
                name=each.name,
                run=run.id,
                score=scores[each.name],
                beside=scores.get(result.decision.choice or ""),
                judged=other.grader_label,
                trusted=is_trusted(each),
                unmet=other.decision.ineligible.get(each.name, ()),
            )


def _as_drawn(result: Comparison, stored: StoredRun) -> Version | None:
    """Return a run's draw from a log in the form of a benchmark's, under no name."""
    if (log := stored.record.log) is None:
        return None
    members = tuple(Member(item, "") for item in result.outcomes.items)
    return Version("", 1, stored.started, "", Scheme(), Traffic(**log.traffic), log.recipe, members)


def _sampling(db: Database, version: Version, items: Sequence[Item]) -> Sampling:
    traffic, today = version.traffic, datetime.now(UTC).date()
    drawn = datetime.fromtimestamp(version.recipe["drawn"], UTC).date()
    latest = sets.load(db, version.name) or version
    return Sampling(
        source=traffic.source,
        requests=traffic.requests,
        first=traffic.first,
        last=traffic.last,
        drawn=drawn.isoformat(),
        age=(today - drawn).days,
        due=due_date(version).isoformat(),
        overdue=today >= due_date(version),
        by=version.recipe["by"],
        oversampled={
            name: rate for name, rate in version.recipe["oversample"].items() if rate != 1
        },
        shares=list(_shares(version, items)),
        drift=_drift(db, version),
        latest=latest.number,
    )


def _shares(version: Version, items: Sequence[Item]) -> Iterator[Share]:
    # The run's items may have been sliced in another way since.
    slices = {member.item.id: member.item.slices for member in version.members}
    total = sum(item.weight for item in items)
    for by, requests in version.traffic.shares.items():
        values = [slices.get(item.id, {}).get(by) for item in items]
        # Where the redaction has hidden a slice, its counts would tell of the references too.
        if not any(values) or any(item.slices.get(by) == HIDDEN for item in items):
            continue
        counts, weights = Counter(values), dict.fromkeys(values, 0.0)
        for value, item in zip(values, items, strict=True):
            weights[value] += item.weight
        whole = sum(requests.values())
        for value, n in requests.items():
            yield Share(
                by, value, n / whole, counts[value] / len(items), weights.get(value, 0) / total
            )


def _drift(db: Database, version: Version) -> DriftCheck | None:
    """Return the last check against this very draw. Sealing or retiring makes no new draw."""
    for event in reversed(events.listed(db, version.name, "drift")):
        checked = sets.load(db, version.name, event.detail["version"])
        if checked and checked.recipe["drawn"] == version.recipe["drawn"]:
            moved = event.detail["moved"]
            return DriftCheck(event.time, event.detail["source"], moved)
    return None
