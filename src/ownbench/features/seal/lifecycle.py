"""Sealing a version, and the changes that make the next one.

`seal` and `release` do their slow work first, and then take the store's lock. Call the others in a
transaction.
"""

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint
from ownbench.core.provenance import user
from ownbench.core.sets import Member, Scheme, Version
from ownbench.core.text import count
from ownbench.features.seal.families import Families
from ownbench.project.own.halves import common, split
from ownbench.project.own.workbench import Workbench
from ownbench.project.sealing.sealed import Seal
from ownbench.project.store import events, labels, ledger, runs, seals
from ownbench.project.store.benchmarks import item_data
from ownbench.project.store.ledger import Exposed


def frozen(version: Version) -> Version:
    """The version as sealed: fingerprinted by its items, references, halves, weights and rubric."""
    items = sorted((item_data(member.item) for member in version.members), key=lambda d: d["id"])
    scheme = version.scheme
    digest = fingerprint(
        [items, scheme.kind, scheme.options, scheme.rubric, version.traffic.strata]
    )
    return replace(version, sealed=time.time(), fingerprint=digest)


def seal(bench: Workbench, seed: int, override: str | None) -> list[str]:
    """Freeze and split a version. Returns what the user should know about the split."""
    overridden = bench.check_gate(override)
    # A disputed reference stands until it is ruled on, so it holds up no other correction.
    sheets = bench.labelling.sheets.values()
    if disputed := [s for s in sheets if s.rated == "disputed" and not s.ruling]:
        raise InputError(
            f"the raters disagree on {count(len(disputed), 'item')} that nobody has adjudicated.",
            f"Open the adjudicator's link from `ownbench serve {bench.name}`, or use `ownbench "
            "labels export --disputes`.",
        )
    members = bench.with_references(bench.version.members, frozen=False)
    bench.require_references(members, rubric_will_do=not bench.labelling.ratings())
    if bench.version.sealed:
        with bench.changing():
            bench.record_override(overridden)
            return _correct(bench, members)

    families, exposed = Families(members), ledger.exposed_since(bench.db)
    seen = _seen(members, families, exposed)
    talks = _sealed_conversations(bench)
    with bench.changing():
        bench.record_override(overridden)
        # A run may have gone on meanwhile. From here on it waits, and then finds the new seals.
        seen |= _seen(members, families, ledger.exposed_since(bench.db, exposed.mark))
        return _split(bench, members, families, seen, talks, seed)


def _correct(bench: Workbench, members: Sequence[Member]) -> list[str]:
    """Seal a version that is split already again, with its corrected references."""
    changed = len(bench.changed_since_sealing())
    if not changed and not bench.half("sealed"):
        raise InputError(
            "every item has been released.",
            f"Draw new ones with `ownbench refresh {bench.name} LOG`.",
        )
    if not changed:
        return ["It was sealed already, and no reference has changed since."]
    change = f"{count(changed, 'reference')} corrected"
    bench.save(frozen(bench.successor(change, members=tuple(members))))
    bench.record("sealed", bench.half("sealed"))
    return [f"{count(changed, 'reference')} changed. The halves are as they were."]


def _seen(members: Sequence[Member], families: Families, exposed: Exposed) -> set[int]:
    """Return the positions of the members that were exposed, or whose near-duplicates were."""
    same = {i for i, m in enumerate(members) if exposed.fingerprints & seals.fingerprints(m)}
    return same | families.given_away_by(exposed.items, exposed.prompts)


def _split(
    bench: Workbench,
    members: Sequence[Member],
    families: Families,
    seen: set[int],
    talks: set[str],
    seed: int,
) -> list[str]:
    already = {i for i, member in enumerate(members) if member.item.half == "sealed"}
    seen = seen - already
    letters = families.common - families.with_kin(already)
    members = [replace(member, common=i in letters) for i, member in enumerate(members)]
    frequent = common(members)
    both = {i for i, member in enumerate(members) if member.item.id in frequent} - already
    already |= {i for i, member in enumerate(members) if member.item.cluster in talks} - seen - both
    chosen = split(members, families.number, seen | both | families.quoted, already, seed)
    if not chosen:
        raise InputError(
            "nothing can be sealed: every item has been outside your machines, or is in one "
            "conversation with an item that has.",
            f"Draw new items with `ownbench refresh {bench.name} LOG`.",
        )
    halves = tuple(member.in_half(sealed=i in chosen) for i, member in enumerate(members))
    bench.save(frozen(replace(bench.version, members=halves)))
    seals.add(bench.db, bench.name, bench.half("sealed"))
    bench.record("sealed", bench.half("sealed"))
    bench.record("opened", bench.half("open"))
    notes = []
    if seen:
        notes.append(
            f"{count(len(seen), 'item')} stayed open, having been open before or seen outside."
        )
    for positions, noun in ((both - letters, "very common request"), (letters, "form letter")):
        if positions:
            notes.append(
                f"{count(len(positions), noun)} stayed open, to be scored with both halves."
            )
    return notes


def _sealed_conversations(bench: Workbench) -> set[str]:
    """The conversations with a sealed item. One may go on in the next quarter's log."""
    own = (member for seal, member in bench.sealed.members.items() if seal.benchmark == bench.name)
    return {member.item.cluster for member in own if member.item.cluster}


def with_near_duplicates(bench: Workbench, wanted: Sequence[Member]) -> dict[str, list[Member]]:
    """Return, by benchmark, all that is no secret once these members are open.

    That is the sealed part of their families, in every version of every benchmark of the project.
    """
    pool = {Seal(bench.name, member.item.id): member for member in bench.version.members}
    for seal in sorted(seals.own_ids(bench.db) - pool.keys()):
        pool[seal] = bench.sealed.members[seal].in_half(sealed=True)
    names, members = [seal.benchmark for seal in pool], list(pool.values())
    # Two logs may number their conversations alike.
    apart = [
        m.with_item(cluster=m.item.cluster and f"{name} {m.item.cluster}")
        for name, m in zip(names, members, strict=True)
    ]
    ids = {member.item.id for member in wanted}
    first = [i for i, member in enumerate(bench.version.members) if member.item.id in ids]
    families = Families(apart)
    shown = families.given_away_by(members[i].item for i in families.with_kin(first))
    freed: dict[str, list[Member]] = {}
    for position in sorted(families.with_kin({*first, *shown})):
        if members[position].item.half == "sealed":
            freed.setdefault(names[position], []).append(members[position])
    return freed


def release(bench: Workbench, wanted: Sequence[Member]) -> dict[str, list[Member]]:
    """Open these items for good, each with its conversation and its near-duplicates."""
    freed = with_near_duplicates(bench, wanted)
    if bench.name not in freed:
        raise InputError("none of those items is sealed.", "`ownbench status` shows the halves.")
    ids = {member.item.id for member in freed[bench.name]}
    now = tuple(m.in_half(sealed=False) if m.item.id in ids else m for m in bench.version.members)
    with bench.changing():
        open_for_good(bench, freed)
        _amend(bench, f"{count(len(ids), 'item')} released", now)
    return freed


def open_for_good(bench: Workbench, freed: Mapping[str, Sequence[Member]], **detail: str) -> None:
    """Take what `with_near_duplicates` returned out of the seals. Call it in a transaction."""
    for name, members in freed.items():
        seals.remove(bench.db, name, members)
        if name == bench.name:
            bench.record("released", members, **detail)
        else:
            items = (member.item for member in members)
            events.add(bench.db, name, "released", user(), items, reason=f"by {bench.name}")


def some_sealed(bench: Workbench, n: int, seed: int) -> list[Member]:
    sealed = bench.half("sealed")
    return random.Random(seed).sample(sealed, min(n, len(sealed)))


def retire(bench: Workbench, members: Sequence[Member], reason: str) -> None:
    """Make a version without these members. One that was sealed stays sealed."""
    ids = {member.item.id for member in members}
    rest = tuple(member for member in bench.version.members if member.item.id not in ids)
    if not ids or not rest or not reason.strip():
        raise InputError(
            "retiring takes some items, but not all, and a reason.",
            "Name the items by id, or pass --flagged if raters flagged some.",
        )
    _amend(bench, f"{count(len(ids), 'item')} retired: {reason}", rest)
    bench.record("retired", members, reason=reason)


def _amend(bench: Workbench, change: str, members: tuple[Member, ...]) -> None:
    version = bench.successor(change, members=members)
    bench.save(frozen(version) if version.sealed else version)


def redefine(bench: Workbench, scheme: Scheme, *, keep_labels: bool) -> bool:
    """Change what raters are asked. Returns whether the labels so far were set aside."""
    old = bench.version.scheme
    if scheme == old:
        return False
    clicks = labels.standing(bench.db, bench.version)
    fits = scheme.kind == old.kind and all(
        click.value in scheme.options for click in clicks if click.value and scheme.options
    )
    if keep_labels and not fits:
        raise InputError(
            "the labels so far do not fit the new options.", "Leave out --keep-labels."
        )
    # More options to pick from leave earlier labels true. Another rubric or kind does not.
    lapse = bool(clicks) and not keep_labels and not (fits and scheme.rubric == old.rubric)
    scheme = replace(scheme, round=old.round + lapse)
    if clicks or bench.version.sealed or runs.latest(bench.db, bench.name):
        bench.save(
            bench.successor(
                "the rubric or the labels changed",
                scheme=scheme,
                sealed=None,
                fingerprint=None,
                override=None,
            )
        )
    else:
        bench.save(replace(bench.version, scheme=scheme))
    bench.record("defined", round=scheme.round)
    return lapse
