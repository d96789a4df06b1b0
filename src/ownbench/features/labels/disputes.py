"""Doubting an item's reference, so that a person rules on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.language import say
from ownbench.core.provenance import user
from ownbench.core.sets import Label
from ownbench.core.text import normalise, shorten, squeeze, storable, tidy
from ownbench.core.types import HIDDEN, Item
from ownbench.project.folder import Folder
from ownbench.project.own.labelling import LONGEST_LABEL, Labelling
from ownbench.project.own.workbench import Workbench, existing_store, split_name
from ownbench.project.privacy import guarded
from ownbench.project.sealing.redaction import redact
from ownbench.project.store import audits, benchmarks, events, labels, runs, seals, sets
from ownbench.project.store.database import Database, transaction
from ownbench.project.store.runs import StoredRun

_KIND, _UPHELD, _WITHDRAWN = "disputed", "upheld", "withdrawn"


@dataclass(frozen=True)
class Disputed:
    """What `dispute` did. `items` are newly disputed, and `already` were before.

    They are `queued` for the adjudicator if the benchmark is one of the project's own.
    """

    name: str
    items: Sequence[str]
    already: Sequence[str]
    queued: bool


class Recorded(NamedTuple):
    who: str
    reason: str
    corrected: bool
    upheld: bool = False

    @property
    def line(self) -> str:
        return f"Disputed by {self.who}{', and upheld' if self.upheld else ''}: {self.reason}"


@guarded
def dispute(
    name: str,
    item_ids: Sequence[str],
    reason: str | Mapping[str, str],
    who: str | None = None,
    project: Folder = None,
    *,
    reopen: bool = True,
    run: int | None = None,
) -> Disputed:
    """Put items before the adjudicator, in this order. Each reference stands until the ruling.

    A file or a public benchmark has no adjudicator: its disputes are recorded, and `ownbench
    audit NAME --suspects FILE` writes them out.

    Args:
        reason: One for all, or one for each item by its id.
        reopen: Also dispute items whose earlier dispute has been ruled on, and add a new reason
            to a dispute that is still open.
        run: The run whose references are meant, if not the latest.
    """
    ids = [item_ids] if isinstance(item_ids, str) else list(map(str, item_ids))
    reasons = {id_: tidy(reason if isinstance(reason, str) else reason.get(id_, "")) for id_ in ids}
    if not reasons or not all(0 < len(text) <= LONGEST_LABEL for text in reasons.values()):
        raise InputError(
            say("a dispute takes some items and a reason."), say("Say what seems wrong.")
        )
    who, name = squeeze(storable(who or "")) or user(), split_name(name)[0]
    with existing_store(project) as db, transaction(db):
        seen = [each for each in runs.finished(db, name) if run in (None, each.id)]
        if run is not None and not seen:
            raise InputError(
                say("'{name}' has no finished run {run}.", name=name, run=run),
                say("Check the number."),
            )
        # A file may have been run under a name that a benchmark took later.
        if own := name in sets.names(db) and (run is None or seen[0].record.kind == "own"):
            new = _queue(Workbench(db, name), reasons, who, reopen)
        else:
            new = _record(db, name, seen, reasons, who, reopen)
    return Disputed(name, list(new), [id_ for id_ in reasons if id_ not in new], own)


def _queue(bench: Workbench, reasons: Mapping[str, str], who: str, reopen: bool) -> dict[str, Item]:
    sheets = bench.labelling.sheets
    new = {
        item.id: item
        for item in (member.item for member in bench.pick(reasons))
        if not sheets[item.id].contested and (reopen or not sheets[item.id].dispute)
    }
    # A further reason for a dispute that is still open goes to the adjudicator too.
    seconded = [
        id_
        for id_, reason in reasons.items()
        if reopen and id_ not in new and reason not in (k.note for k in sheets[id_].open_disputes)
    ]
    filed = [Label(id_, who, "dispute", note=reasons[id_]) for id_ in [*new, *seconded]]
    labels.add(bench.db, bench.version, filed, "dispute")
    if new:
        # The reasons may quote sealed text, so they stay out of the ledger.
        events.add(bench.db, bench.name, _KIND, who, new.values(), version=bench.version.number)
    return new


def _record(
    db: Database,
    name: str,
    seen: Sequence[StoredRun],
    reasons: Mapping[str, str],
    who: str,
    reopen: bool,
) -> dict[str, Item]:
    known = {i: Item(i) for a in audits.listed(db, name) for f in a.findings for i in f.items}
    ran: dict[str, Item] = {}
    for benchmark in dict.fromkeys(run.benchmark for run in seen):
        ran = {item.id: item for item in benchmarks.load(db, benchmark).items} | ran
        if ran.keys() >= reasons.keys():
            break
    if not (known := known | ran):
        fix = did_you_mean(name, [*sets.names(db), *runs.benchmark_names(db)])
        raise InputError(say("there is no benchmark '{name}'.", name=name), fix)
    sealed, latest = seals.load(db), next(iter(seen), None)
    for id_ in (id_ for id_ in reasons if id_ not in known):
        raise InputError(
            redact(say("'{name}' has no item '{id}'.", name=name, id=shorten(id_)), sealed),
            say("Check the id."),
        )
    before = {id_: own for id_, own in on_record(db, name, latest).items() if not own.corrected}
    said = {}
    for id_, given in reasons.items():
        reason = HIDDEN if sealed.touching(known[id_], given) else given
        if id_ not in before:
            said[id_] = reason
        elif reopen and reason not in before[id_].reason:
            # The latest entry is the one that is shown, so it holds the earlier reasons too.
            earlier = before[id_].reason if before[id_].who == who else before[id_].line
            said[id_] = f"{reason}\n{earlier}"
    if said:
        items = [known[id_] for id_ in said]
        events.add(db, name, _KIND, who, items, reasons=said, run=latest and latest.id)
    return {id_: known[id_] for id_ in reasons if id_ not in before}


def settle(name: str, item_id: str, *, uphold: bool, run: int, project: Folder = None) -> None:
    """Uphold or withdraw a recorded dispute. An upheld one stands until the file is corrected."""
    with existing_store(project) as db, transaction(db):
        stored = runs.latest(db, id_=run)
        assert stored is not None
        found = None if stored.record.kind == "own" else on_record(db, name, stored).get(item_id)
        if found and not (uphold and found.upheld):
            items = [
                each for each in benchmarks.load(db, stored.benchmark).items if each.id == item_id
            ]
            events.add(db, name, _UPHELD if uphold else _WITHDRAWN, user(), items)
        elif not found and (uphold or stored.record.kind == "own"):
            raise InputError(say("this item has no dispute on record."), say("Reload the page."))


def on_record(db: Database, name: str, run: StoredRun | None) -> dict[str, Recorded]:
    """The disputes about a file or a public benchmark, as they stand in one of its runs."""

    @cache
    def keys(benchmark: int) -> dict[str, tuple[str, ...]]:
        return {item.id: item.references for item in benchmarks.load(db, benchmark).items}

    def corrected(id_: str, number: int | None) -> bool:
        then = runs.latest(db, id_=number) if run and number and number < run.id else None
        if not run or not then or then.benchmark == run.benchmark:
            return False
        old, new = keys(then.benchmark).get(id_), keys(run.benchmark).get(id_)
        return old is not None and new is not None and set(old) != set(new)

    found: dict[str, Recorded] = {}
    for event in events.listed(db, name):
        if event.kind == _KIND:
            for id_, reason in event.detail.get("reasons", {}).items():
                found[id_] = Recorded(event.who, reason, corrected(id_, event.detail.get("run")))
        elif event.kind == _UPHELD:
            found |= {i: found[i]._replace(upheld=True) for i in event.items if i in found}
        elif event.kind == _WITHDRAWN:
            found = {id_: own for id_, own in found.items() if id_ not in event.items}
    return found


def recorded(db: Database, name: str) -> dict[str, str]:
    """Who disputed each item whose reference has not been corrected since, and why."""
    latest = next(iter(runs.finished(db, name)), None)
    return {id_: own.line for id_, own in on_record(db, name, latest).items() if not own.corrected}


def unsettled(db: Database, name: str, run: StoredRun | None) -> dict[str, Recorded]:
    """The disputes about references that a run uses. One is `corrected` if a ruling changed it."""
    if not (run and run.record.set and (latest := sets.load(db, name))):
        return {id_: own for id_, own in on_record(db, name, run).items() if not own.corrected}
    labelling = Labelling(latest, labels.standing(db, latest))
    if not (doubted := [m for m in latest.members if labelling.sheets[m.item.id].dispute]):
        return {}
    used = {item.id: item.references for item in benchmarks.load(db, run.benchmark).items}
    found = {}
    for member in (member for member in doubted if member.item.id in used):
        sheet = labelling.sheets[id_ := member.item.id]
        assert sheet.dispute is not None
        ruled = bool(sheet.ruling and not sheet.contested)
        now = labelling.references(member, trust_single=False) if ruled else ()
        if not ruled or set(map(normalise, now)) != set(map(normalise, used[id_])):
            found[id_] = Recorded(sheet.dispute.rater, sheet.dispute.note, ruled)
    return found
