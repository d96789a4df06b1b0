"""What the decision page adds to a comparison, read from the project when the page is written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ownbench.api import rerun
from ownbench.catalog.index import Catalog
from ownbench.core.background import Audited, Background, DriftCheck, Sampling, Share
from ownbench.core.findings import Finding
from ownbench.core.sets import Version
from ownbench.core.types import Item
from ownbench.curation.standing import due_date
from ownbench.decision.results import Comparison
from ownbench.store import audits, benchmarks, events, runs, seals, sets
from ownbench.store.database import Database, open_store, store_path
from ownbench.store.seals import Sealed
from ownbench.store.tried import tried

_OWN_ENTRY = "your own catalog entry, with all that it refers to"


def background_of(result: Comparison) -> Background:
    if (source := result.source) is None:
        return Background()
    found = Background(rerun=rerun.of_files(result, source), target=source.files[:1])
    if not store_path(source.project).exists():
        return found
    with open_store(source.project) as db:
        sealed = seals.load(db)
        found = replace(found, has_store=True)
        if result.run and (stored := runs.latest(db, id_=result.run.id)):
            flaws = _flaws(result.run.method.get("catalog"), source.project)
            return _of_run(db, result, stored, replace(found, flaws=flaws), sealed)
        done = list(_audits(db, result.name, result.outcomes.items, None, sealed))
        return replace(found, tried=tried(db, [result.name], None), audits=done)


def _flaws(name: str | None, project: Path) -> Sequence[str] | None:
    found = Catalog(project).find(name) if name else None
    # A project's own entry may hold anything, its traffic included.
    return found.entry.card.flaws if found and found.entry.folder is None else None


def _of_run(
    db: Database, result: Comparison, stored: runs.StoredRun, found: Background, sealed: Sealed
) -> Background:
    version = sets.load(db, result.name, result.benchmark.version) if result.benchmark else None
    done = list(_audits(db, result.name, result.outcomes.items, version, sealed))
    judges = {judge.name: judge for judge in stored.judges}
    for member in result.members:
        part = runs.latest(db, id_=member.id)
        assert part is not None
        judges |= {judge.name: judge for judge in part.judges}
        items = benchmarks.load(db, part.benchmark).items
        done += _audits(db, member.benchmark, items, None, sealed)
    recipe = stored.spec.get("recipe") or {"benchmark": {}, "flags": {}}
    entry = recipe["benchmark"]
    target = [entry.get("catalog") or entry.get("data") or result.name]
    target += ["--data", entry["data"]] if {"catalog", "data"} <= entry.keys() else []
    again = rerun.of_run(result, stored, list(judges.values()), sealed)
    if again and "catalog" in entry and found.flaws is None:
        again = replace(again, needs=[*again.needs, _OWN_ENTRY])
    return replace(
        found,
        tried=tried(db, [result.name, *(m.benchmark for m in result.members)], stored.id),
        audits=done,
        sampling=_sampling(db, version, result.outcomes.items, sealed) if version else None,
        rerun=again,
        target=target,
        limit=recipe["flags"].get("limit"),
    )


def _audits(
    db: Database, name: str, items: Sequence[Item], version: Version | None, sealed: Sealed
) -> Iterator[Audited]:
    if not (stored := audits.listed(db, name)):
        return
    keys = {audits.items_key(items)}
    keys |= {audits.items_key([member.item for member in version.members])} if version else set()
    ids = {item.id for item in items}

    def shown(finding: Finding, command: str) -> Finding:
        next_ = finding.next and sealed.scrub(finding.next)
        finding = replace(finding, evidence=sealed.scrub(finding.evidence), next=next_)
        # A scan names every item that it found. They may be retired, or in the other half.
        if command != "scan" or not finding.items or ids.intersection(finding.items):
            return finding
        evidence = f"{finding.evidence} None of them is among these items."
        return replace(finding, status="clear", evidence=evidence, next=None, strength=None)

    for each in stored:
        findings = [shown(finding, each.command) for finding in each.findings]
        yield Audited(name, each.command, each.time, each.items in keys, findings)


def _sampling(db: Database, version: Version, items: Sequence[Item], sealed: Sealed) -> Sampling:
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
        shares=[share for share in _shares(version, items) if not sealed.within(share.value)],
        drift=_drift(db, version, sealed),
        latest=latest.number,
    )


def _shares(version: Version, items: Sequence[Item]) -> Iterator[Share]:
    # The run's items may have been sliced in another way since.
    slices = {member.item.id: member.item.slices for member in version.members}
    total = sum(item.weight for item in items)
    for by, requests in version.traffic.shares.items():
        values = [slices.get(item.id, {}).get(by) for item in items]
        if not any(values):
            continue
        counts, weights = Counter(values), dict.fromkeys(values, 0.0)
        for value, item in zip(values, items, strict=True):
            weights[value] += item.weight
        whole = sum(requests.values())
        for value, n in requests.items():
            yield Share(
                by, value, n / whole, counts[value] / len(items), weights.get(value, 0) / total
            )


def _drift(db: Database, version: Version, sealed: Sealed) -> DriftCheck | None:
    """The last check against this very draw. Sealing or retiring makes a version, but no draw."""
    for event in reversed(events.listed(db, version.name, "drift")):
        checked = sets.load(db, version.name, event.detail["version"])
        if checked and checked.recipe["drawn"] == version.recipe["drawn"]:
            moved = [text for text in event.detail["moved"] if not sealed.within(text)]
            return DriftCheck(event.time, event.detail["source"], moved)
    return None
