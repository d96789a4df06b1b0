"""Opening a half of a team's own benchmark for a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ownbench.core.errors import Caveat, InputError
from ownbench.core.language import say
from ownbench.core.sets import Scheme
from ownbench.core.text import count, listing
from ownbench.core.types import Candidate, Item
from ownbench.models.logged import Replies, logged_replies
from ownbench.models.trust import is_trusted
from ownbench.project.folder import Project
from ownbench.project.own.halves import common, weighted
from ownbench.project.own.workbench import Workbench, split_name
from ownbench.project.store import ledger, seals, sets
from ownbench.project.store.database import Database, open_store, store_or_empty
from ownbench.project.store.run_record import OwnHalf
from ownbench.tables.items import ItemFile


@dataclass(frozen=True)
class Half:
    """One half, ready to run. `record` is stored with the run."""

    name: str
    file: ItemFile
    scheme: Scheme
    record: OwnHalf
    logged: Replies


def is_own(target: Any, project: Project) -> bool:
    if not isinstance(target, str):
        return False
    with store_or_empty(project.root) as db:
        return split_name(target)[0] in sets.names(db)


def open_half(
    project: Project,
    target: str,
    half: str,
    override: str | None,
    candidates: Sequence[Candidate],
    *,
    needs_reference: bool | None,
) -> Half:
    if half not in ("open", "sealed"):
        raise InputError(f"'{half}' is not a half.", "Pass --half open or --half sealed.")
    with open_store(project.root) as db:
        bench = Workbench(db, target)
        version = bench.version
        if not bench.half(half) or (half == "sealed" and not version.sealed):
            step = f"refresh {bench.name} LOG" if version.sealed else f"seal {bench.name}"
            fix = f"Run `ownbench {step}` first." if half == "sealed" else "Pass --half sealed."
            raise InputError(f"version {version.number} of '{bench.name}' has no {half} half.", fix)
        bench.pass_gate(override)
        frequent = common(version.members) if half == "sealed" else ()
        both = [member for member in bench.half("open") if member.item.id in frequent]
        members = bench.with_references([*bench.half(half), *both])
        if needs_reference is not None:
            bench.require_references(members, rubric_will_do=not needs_reference)
        items, uncovered = weighted(version, members)
        ids = {item.id for item in items}
        hosted = [candidate.name for candidate in candidates if not is_trusted(candidate)]
        agreement = bench.agreement
        record = OwnHalf(
            version=version.number,
            fingerprint=version.fingerprint,
            half=half if version.sealed else "unsealed",
            labels=_provenance(bench),
            kappa=agreement.kappa if agreement and agreement.raw.n else None,
            override=bench.version.override,
            hosted=hosted,
            common=len(both),
            kind=version.scheme.kind,
            options=version.scheme.options,
            ratings=[r for r in bench.labelling.ratings() if r[0] in ids] if agreement else [],
        )
        warnings = list(_warnings(bench, uncovered))
    part = f"its {half} half" if version.sealed else "not yet sealed"
    summary = f"{bench.name}, version {version.number}, {part}: {count(len(items), 'item')}."
    replies = {m.item.id: logged_replies(m.item, m.suggestion, m.tool_calls) for m in members}
    logged = {id_: own for id_, own in replies.items() if own}
    file = ItemFile(tuple(items), {}, summary, warnings)
    return Half(bench.name, file, version.scheme, record, logged)


def _provenance(bench: Workbench) -> str:
    total = len(bench.version.members)
    doubled = sum(len(sheet.opinions) > 1 for sheet in bench.labelling.sheets.values())
    given = sum(bool(member.given) for member in bench.version.members)
    if not doubled:
        source = say("came with the data") if given else say("are one person's, if there are any,")
        return say("The references {source} and were never double-labelled.", source=source)
    ruled = len(bench.labelling.in_state("adjudicated"))
    rest = say("; the other references were never double-labelled") if doubled < total else ""
    return say(
        "Two people labelled {doubled:,} of the {items}, and {ruled:,} went to adjudication{rest}.",
        doubled=doubled,
        items=count(total, "item"),
        ruled=ruled,
        rest=rest,
    )


def exposure_warning(name: str, who: str, instead: str | None = None) -> str:
    return Caveat(
        f"'{name}' is not sealed yet, and what {who} sees now can never be sealed. To keep a "
        f"sealed half, stop and {instead or f'run `ownbench seal {name}` first'}.",
        "before a run",
    )


def exposure_warnings(db: Database, items: Sequence[Item], hosted: list[str]) -> Iterator[str]:
    """Warn of each sample that was never sealed and would be spent, also through its log."""
    for store in seals.stores_in_force(db) if hosted else ():
        yield from _spent_samples(store, items, hosted)


def _spent_samples(db: Database, items: Sequence[Item], hosted: list[str]) -> Iterator[str]:
    versions = (sets.load(db, name) for name in sets.names(db))
    # Once a benchmark has been sealed, the gate refuses instead.
    unsealed = [v for v in versions if v and not sets.last_sealed(db, v.name)]
    newly_seen = (
        {item.text_fingerprint for item in items} - ledger.exposed_fingerprints(db)
        if unsealed
        else set()
    )
    for version in unsealed:
        if any(member.item.text_fingerprint in newly_seen for member in version.members):
            yield exposure_warning(version.name, listing(hosted))


def _warnings(bench: Workbench, uncovered: float) -> Iterator[str]:
    if uncovered >= 0.005:
        yield say(
            "These items leave out strata that make up {uncovered:.1%} of the traffic.",
            uncovered=uncovered,
        )
    if changed := len(bench.changed_since_sealing()):
        yield (
            say(
                "The labels of {items} changed after sealing and are not used. `ownbench seal "
                "{name}` makes a version with them.",
                items=count(changed, "item"),
                name=bench.name,
            )
        )
