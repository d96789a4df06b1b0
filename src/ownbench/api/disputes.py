"""Doubting an item's reference, so that a person rules on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ownbench.api.project import Folder
from ownbench.api.workspace import existing_store
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.sealed import HIDDEN
from ownbench.core.sets import Label
from ownbench.core.text import shorten, squeeze, storable, tidy
from ownbench.core.types import Item
from ownbench.curation.labelling import LONGEST_LABEL
from ownbench.curation.workbench import Workbench, split_name, user
from ownbench.store import audits, benchmarks, events, labels, runs, seals, sets
from ownbench.store.database import Database, transaction

_KIND = "disputed"


@dataclass(frozen=True)
class Disputed:
    """`items` are newly disputed, and `already` were before.

    They are `queued` for the adjudicator if the benchmark is one of the project's own.
    """

    name: str
    items: Sequence[str]
    already: Sequence[str]
    queued: bool


def dispute(
    name: str,
    item_ids: Sequence[str],
    reason: str | Mapping[str, str],
    who: str | None = None,
    project: Folder = None,
    *,
    reopen: bool = True,
) -> Disputed:
    """Put items before the adjudicator, in this order. Each reference stands until the ruling.

    A file or a public benchmark has no adjudicator: its disputes are recorded, and `ownbench
    audit NAME --suspects FILE` writes them out.

    Args:
        reason: One for all, or one for each item by its id.
        reopen: Also dispute items whose earlier dispute has been ruled on.
    """
    ids = [item_ids] if isinstance(item_ids, str) else list(map(str, item_ids))
    reasons = {id_: tidy(reason if isinstance(reason, str) else reason.get(id_, "")) for id_ in ids}
    if not reasons or not all(0 < len(text) <= LONGEST_LABEL for text in reasons.values()):
        raise InputError("a dispute takes some items and a reason.", "Say what seems wrong.")
    who, name = squeeze(storable(who or "")) or user(), split_name(name)[0]
    with existing_store(project) as db, transaction(db):
        if own := name in sets.names(db):
            new = _queue(Workbench(db, name), reasons, who, reopen)
        else:
            new = _record(db, name, reasons, who)
    return Disputed(name, list(new), [id_ for id_ in reasons if id_ not in new], own)


def _queue(bench: Workbench, reasons: Mapping[str, str], who: str, reopen: bool) -> dict[str, Item]:
    sheets = bench.labelling.sheets
    new = {
        item.id: item
        for item in (member.item for member in bench.pick(reasons))
        if not sheets[item.id].contested and (reopen or not sheets[item.id].dispute)
    }
    if new:
        filed = [Label(id_, who, "dispute", note=reasons[id_]) for id_ in new]
        labels.add(bench.db, bench.version, filed, "dispute")
        # The reasons may quote sealed text, so they stay out of the ledger.
        events.add(bench.db, bench.name, _KIND, who, new.values(), version=bench.version.number)
    return new


def _record(db: Database, name: str, reasons: Mapping[str, str], who: str) -> dict[str, Item]:
    known = {i: Item(i) for a in audits.listed(db, name) for f in a.findings for i in f.items}
    for benchmark in dict.fromkeys(run.benchmark for run in runs.finished(db, name)):
        known |= {item.id: item for item in benchmarks.load(db, benchmark).items}
        if known.keys() >= reasons.keys():
            break
    if not known:
        fix = did_you_mean(name, [*sets.names(db), *runs.benchmark_names(db)])
        raise InputError(f"there is no benchmark '{name}'.", fix)
    sealed, before = seals.load(db), recorded(db, name)
    for id_ in (id_ for id_ in reasons if id_ not in known):
        raise InputError(sealed.scrub(f"'{name}' has no item '{shorten(id_)}'."), "Check the id.")
    new = {id_: known[id_] for id_ in reasons if id_ not in before}
    said = {
        id_: HIDDEN if sealed.touching(item, reasons[id_]) else reasons[id_]
        for id_, item in new.items()
    }
    if new:
        events.add(db, name, _KIND, who, new.values(), reasons=said)
    return new


def recorded(db: Database, name: str) -> dict[str, str]:
    """Who disputed each item of a file or a public benchmark, and why."""
    return {
        id_: f"Disputed by {event.who}: {reason}"
        for event in events.listed(db, name, _KIND)
        for id_, reason in event.detail.get("reasons", {}).items()
    }
