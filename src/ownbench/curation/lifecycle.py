"""Sealing a version, and the changes that make the next one. Call these in a transaction."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace

from ownbench.core.errors import InputError
from ownbench.core.fingerprint import fingerprint
from ownbench.core.sets import Member, Scheme, Version
from ownbench.core.text import count
from ownbench.curation.halves import common, split
from ownbench.curation.similar import families
from ownbench.curation.workbench import Workbench
from ownbench.store import events, labels, runs, seals, sets
from ownbench.store.benchmarks import item_data


def frozen(version: Version) -> Version:
    """With the fingerprint of its items, references, halves, weights and rubric."""
    items = sorted((item_data(member.item) for member in version.members), key=lambda d: d["id"])
    scheme = version.scheme
    digest = fingerprint(
        [items, scheme.kind, scheme.options, scheme.rubric, version.traffic.strata]
    )
    return replace(version, sealed=time.time(), fingerprint=digest)


def seal(bench: Workbench, seed: int, override: str | None) -> list[str]:
    """Returns what the user should know about the split."""
    bench.pass_gate(override)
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
        changed = sum(
            a.item.references != b.item.references
            for a, b in zip(members, bench.version.members, strict=True)
        )
        if not changed and not bench.half("sealed"):
            raise InputError(
                "every item has been released.",
                f"Draw new ones with `ownbench refresh {bench.name} LOG`.",
            )
        if not changed:
            return ["It was sealed already, and no reference has changed since."]
        bench.save(
            frozen(
                bench.successor(f"{count(changed, 'reference')} corrected", members=tuple(members))
            )
        )
        bench.record("sealed", bench.half("sealed"))
        return [f"{count(changed, 'reference')} changed. The halves are as they were."]
    exposed = events.exposed(bench.db)
    already = {i for i, member in enumerate(members) if member.item.half == "sealed"}
    seen = {
        i
        for i, member in enumerate(members)
        if i not in already
        and exposed & {member.item.text_fingerprint, *map(fingerprint, member.twins)}
    }
    frequent = common(members)
    both = {i for i, member in enumerate(members) if member.item.id in frequent} - already
    talks = _sealed_conversations(bench)
    already |= {i for i, member in enumerate(members) if member.item.cluster in talks} - seen - both
    chosen = split(members, families(members), seen | both, already, seed)
    if not chosen:
        raise InputError(
            "nothing can be sealed: every item has been outside your machines, or is in one "
            "conversation with an item that has.",
            f"Draw new items with `ownbench refresh {bench.name} LOG`.",
        )
    bench.save(
        frozen(
            replace(
                bench.version,
                members=tuple(m.in_half(sealed=i in chosen) for i, m in enumerate(members)),
            )
        )
    )
    seals.add(bench.db, bench.version, bench.half("sealed"))
    bench.record("sealed", bench.half("sealed"))
    bench.record("opened", bench.half("open"))
    note = f"{count(len(seen), 'item')} stayed open, having been open before or seen outside."
    shared = (
        f"{count(len(both), 'very common request')} stayed open, to be scored with both halves."
    )
    return [note] * bool(seen) + [shared] * bool(both)


def _sealed_conversations(bench: Workbench) -> set[str]:
    """A conversation may go on in the next quarter's log."""
    earlier = (sets.load(bench.db, bench.name, n) for n in range(1, bench.version.number))
    items = (member.item for version in earlier if version for member in version.members)
    return {item.cluster for item in items if item.cluster and bench.sealed.holding(item)}


def release(bench: Workbench, wanted: Sequence[Member]) -> list[Member]:
    """Open these items for good, each with its conversation and its near-duplicates."""
    members = bench.version.members
    family = dict(zip((member.item.id for member in members), families(members), strict=True))
    chosen = {family[member.item.id] for member in wanted}
    freed = [member for member in bench.half("sealed") if family[member.item.id] in chosen]
    if not freed:
        raise InputError("none of those items is sealed.", "`ownbench status` shows the halves.")
    open_for_good(bench, freed)
    ids = {member.item.id for member in freed}
    now = tuple(m.in_half(sealed=False) if m.item.id in ids else m for m in members)
    _amend(bench, f"{count(len(freed), 'item')} released", now)
    return freed


def open_for_good(bench: Workbench, members: Sequence[Member], **detail: str) -> None:
    seals.remove(bench.db, members)
    bench.record("released", members, **detail)


def some_sealed(bench: Workbench, n: int, seed: int) -> list[Member]:
    sealed = bench.half("sealed")
    return random.Random(seed).sample(sealed, min(n, len(sealed)))


def retire(bench: Workbench, members: Sequence[Member], reason: str) -> None:
    """A retired item that was sealed stays sealed."""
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
