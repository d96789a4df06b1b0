"""`ownbench drift` and `refresh`: test a new log against a benchmark, and draw its next version."""

import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import scipy

from ownbench import stats
from ownbench.core.errors import InputError
from ownbench.core.estimate import Estimate
from ownbench.core.keys import message_pairs
from ownbench.core.likeness import request_key
from ownbench.core.options import takes
from ownbench.core.sets import Member, Scheme, Traffic, Version
from ownbench.core.text import normalise
from ownbench.core.types import Item
from ownbench.features.seal import lifecycle
from ownbench.features.traffic.draw import draw_members, with_distinct_ids
from ownbench.features.traffic.options import DriftOptions, RefreshOptions
from ownbench.features.traffic.sample import (
    MOST_ITEMS,
    log_source,
    save_drawn,
    stored_recipe,
    tagged_by_model,
)
from ownbench.features.traffic.summary import Sampled, summarise
from ownbench.features.traffic.survey import Recipe, Survey, surveyed
from ownbench.project.folder import Project
from ownbench.project.own.halves import common, weighted
from ownbench.project.own.workbench import Workbench, item_row, says_what_is_right, workbench
from ownbench.project.privacy import guarded
from ownbench.project.store import events, seals, sets
from ownbench.stats.intervals import proportion, unpaired_difference
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.writer import check_table_path, writing_table

# In a large log every wobble is significant, so a move must also be this large.
_POINTS, _RATIO, _LEAST_POINTS = 0.02, 2.0, 0.005
# A kept request that was frequent counts as at most this many usual ones.
_MOST_SHARES = 3


@dataclass(frozen=True)
class Shift:
    """One stratum's share of traffic when the benchmark was drawn, and now."""

    by: str
    value: str
    before: float
    now: float
    change: Estimate
    p_adjusted: float
    moved: bool


def _shifts_between(old: Traffic, new: Traffic, counted: Sequence[str]) -> list[Shift]:
    """Test each share, the moved first. Fields not `counted` were estimated on a subsample."""
    rows = []
    for name in (name for name in old.shares if name in new.shares):
        sizes = [max(1, round(t.requests if name in counted else t.sampled)) for t in (old, new)]
        for value in dict.fromkeys([*old.shares[name], *new.shares[name]]):
            before, now = (t.shares[name].get(value, 0) / t.requests for t in (old, new))
            change = unpaired_difference(proportion(now, sizes[1]), proportion(before, sizes[0]))
            rows.append(Shift(name, value, before, now, change, _p(before, now, *sizes), False))
    adjusted = stats.holm([row.p_adjusted for row in rows])
    rows = [
        replace(r, p_adjusted=p, moved=p <= 0.05 and _matters(r))
        for r, p in zip(rows, adjusted, strict=True)
    ]
    return sorted(rows, key=lambda row: (not row.moved, -abs(row.now - row.before)))


def _p(before: float, now: float, n_before: int, n_now: int) -> float:
    """The two-sided p-value of two proportions' difference, with Yates's correction."""
    pooled = (before * n_before + now * n_now) / (n_before + n_now)
    scale = 1 / n_before + 1 / n_now
    gap, variance = abs(now - before) - scale / 2, pooled * (1 - pooled) * scale
    return 1.0 if gap <= 0 or variance <= 0 else 2 * float(scipy.special.ndtr(-gap / variance**0.5))


def _matters(row: Shift) -> bool:
    smaller, larger = sorted([row.before, row.now])
    return larger - smaller >= _POINTS or (
        larger - smaller >= _LEAST_POINTS and larger >= _RATIO * smaller
    )


def _carried_over(
    members: Sequence[Member], traffic: Traffic, most: int, seed: int
) -> list[Member]:
    """Pick at most `most` members to keep: an even share of each stratum that still has traffic."""
    rng = random.Random(seed)
    alive = sorted(
        (m for m in members if traffic.strata.get(m.stratum)),
        key=lambda m: (m.stratum, m.item.half, rng.random()),
    )
    if most >= len(alive) or most <= 0:
        return alive[: max(most, 0)]
    start = rng.random()
    return [alive[int((start + step) * len(alive) / most)] for step in range(most)]


def merged(
    old: Sequence[Member], kept: Sequence[Member], drawn: Sequence[Member], taken: Sequence[str]
) -> list[Member]:
    """Kept and newly drawn items as one sample of the new traffic.

    A request that is drawn again is the old item, labels and all, with today's count and
    reference. Requests that were certain to be drawn stand for themselves. The rest of a stratum's
    traffic is shared by its other items, kept or new.
    """
    known = {_identity(member): member for member in old}
    again = {
        key: replace(member, given=member.given or known[key].given).with_item(
            id=known[key].item.id, messages=known[key].item.messages
        )
        for member in drawn
        if (key := _identity(member)) in known
    }
    new = with_distinct_ids([m for m in drawn if _identity(m) not in known], taken)
    fresh = [*again.values(), *new]
    carried = [member for member in kept if _identity(member) not in again]
    by_chance = [member for member in fresh if member.item.chance < 1]
    traffic: dict[str, float] = defaultdict(float)
    for member in by_chance:
        traffic[member.stratum] += member.item.weight
    weights, frequent = defaultdict(list), common(old)
    for member in old:
        weights[member.stratum].append(member.item.weight)
    usual = {stratum: statistics.median(own) for stratum, own in weights.items()}
    # A request that is both kept and drawn again has a share for each.
    shares = Counter(map(_identity, by_chance))
    for member in kept:
        # One that was very common would have been drawn again if it still were.
        once = member.item.id in frequent and not member.common
        times = 1 if once else round(member.item.weight / usual[member.stratum])
        shares[_identity(member)] += max(1, min(times, _MOST_SHARES))
    sharers: Counter[str] = Counter()
    for member in (*by_chance, *carried):
        sharers[member.stratum] += shares[_identity(member)]
    least = min(member.item.weight for member in fresh)

    def sharing(member: Member, frequency: float) -> Member:
        weight = traffic[member.stratum] / sharers[member.stratum] or least
        weight *= shares[_identity(member)]
        return member.with_item(frequency=frequency, chance=frequency / weight)

    # How often a kept request came in the old log says little about the new one.
    return [
        *(sharing(member, 1.0) for member in carried),
        *(sharing(m, m.item.frequency) if m.item.chance < 1 else m for m in fresh),
    ]


def _identity(member: Member) -> tuple[str, str]:
    return request_key(message_pairs(member.item.messages)), str(member.item.fields)


@dataclass(frozen=True)
class Drift:
    name: str
    requests: float
    drifted: bool
    strata: Sequence[Shift]
    warnings: Sequence[str]


def _recipe(version: Version, columns: Mapping[str, str] | None) -> Recipe:
    stored = {
        key: value for key, value in version.recipe.items() if key not in ("drawn", "carried")
    }
    recipe = Recipe(**stored)
    return replace(recipe, columns={**recipe.columns, **(columns or {})})


@guarded
@takes(DriftOptions)
def drift(options: DriftOptions) -> Drift:
    """Test a new log against the traffic that a benchmark was drawn from."""
    with workbench(options.name, options.project) as bench:
        old, recipe = bench.version.traffic, _recipe(bench.version, options.columns)
        # New traffic need not have references.
        recipe = replace(
            recipe, columns={k: v for k, v in recipe.columns.items() if k != "reference"}
        )
        source = log_source(options.log, options.since, options.until, options.read)
        with surveyed(source, recipe, old) as survey:
            new = survey.traffic()
        shifts = list(_shifts_between(old, new, recipe.by))
        moved = [f"{shift.by}={shift.value}" for shift in shifts if shift.moved]
        bench.record("drift", moved=moved, source=new.source)
        warnings = list(survey.log.warnings)
        if not recipe.by:
            warnings.append(
                "The benchmark was drawn with no --by, so only its languages are tested."
            )
        return Drift(bench.name, new.requests, bool(moved), shifts, warnings)


@guarded
@takes(RefreshOptions)
def refresh(options: RefreshOptions) -> Sampled:
    """Make the next version from a new log. A share `carry` of the items stays, with its labels.

    `publish` writes the outgoing sealed half to a file and opens it, so that new items replace it.
    """
    home = Project.find(options.project)
    with workbench(options.name, options.project, changing=True) as bench:
        old, recipe = bench.version, _recipe(bench.version, options.columns)
        recipe = replace(
            recipe,
            n=options.n or recipe.n,
            seed=recipe.seed + 1 if options.seed is None else options.seed,
            ask=recipe.ask if options.tagger else {},
        )
        if not 0 <= options.carry < 1 or not 2 <= recipe.n <= MOST_ITEMS:
            raise InputError(
                f"--carry is from 0 to under 1, and -n from 2 to {MOST_ITEMS:,}.", "Correct it."
            )
        outgoing = bench.half("sealed") if options.publish else []
        if options.publish:
            check_table_path(Path(options.publish), NEW_FILE)
            if not outgoing:
                raise InputError("there is no sealed half to publish.", "Leave out --publish.")
        source = log_source(options.log, options.since, options.until, options.read)
        with surveyed(source, recipe, old.traffic) as survey:
            traffic = survey.traffic()
            members, masked = _renewed(bench, survey, traffic, options.carry)
        members = tagged_by_model(
            bench.db, bench.name, members, recipe, options.tagger, home, options.progress
        )
        freed = lifecycle.with_near_duplicates(bench, outgoing) if options.publish else {}
        members = _without_seals(members, freed, bench)
        version = bench.successor(
            f"refreshed from {traffic.source}",
            scheme=_with_new_labels(old, members),
            traffic=traffic,
            recipe=stored_recipe(survey) | {"ask": old.recipe["ask"], "carried": options.carry},
            members=tuple(members),
            sealed=None,
            fingerprint=None,
            override=None,
        )
        publishing: AbstractContextManager[None] = nullcontext()
        if options.publish:
            rows = [item_row(item) for item in weighted(old, bench.with_references(outgoing))[0]]
            publishing = writing_table(Path(options.publish), rows, kind=NEW_FILE)
        # The file appears only once the store knows its items to be open.
        with publishing, bench.changing():
            if options.publish:
                lifecycle.open_for_good(bench, freed, file=str(options.publish))
            save_drawn(bench.db, version)
        known, sheets = {member.item.id for member in old.members}, bench.labelling.sheets
        settled = {item for item, sheet in sheets.items() if sheet.final is not None}
        return replace(
            summarise(version, survey, masked),
            kept=sum(member.item.id in known for member in members),
            to_label=sum(
                not (m.given or m.item.id in settled or says_what_is_right(m.item)) for m in members
            ),
            published=len(outgoing),
        )


def _renewed(
    bench: Workbench, survey: Survey, traffic: Traffic, carry: float
) -> tuple[list[Member], Counter[str]]:
    old, n, seed = bench.version.members, survey.recipe.n, survey.recipe.seed
    retired, taken = _retired(bench), list(_items_ever(bench))
    kept = _carried_over(old, traffic, int(carry * min(n, len(old))), seed)
    wanted = n - len(kept)
    # A drawn request may be one that is kept or retired, so draw on until the count is made.
    for _ in range(12):
        drawn = draw_members(survey, wanted, seed, seals.load(bench.db), strict=False)
        fresh = [
            m for m in drawn.members if request_key(message_pairs(m.item.messages)) not in retired
        ]
        if not fresh:
            raise InputError("the log holds only retired requests.", "Pass a newer log.")
        members = merged(old, kept, fresh, taken)
        if len(members) >= n or len(drawn.members) < wanted:
            break
        wanted += n - len(members)
    # The merged list starts with the kept items.
    surplus = {member.item.id for member in members[: max(len(members) - n, 0)]}
    kept = [member for member in kept if member.item.id not in surplus]
    return merged(old, kept, fresh, taken), drawn.masked


def _without_seals(
    members: list[Member], freed: Mapping[str, Sequence[Member]], bench: Workbench
) -> list[Member]:
    """Open the members that are being published, or are sealed only for being like those."""
    gone = {(name, member.item.id) for name, own in freed.items() for member in own}
    return [
        m.in_half(sealed=False) if gone and bench.sealed.touching(m.item, *m.given) in gone else m
        for m in members
    ]


def _items_ever(bench: Workbench) -> dict[str, Item]:
    """Every version's items by id. Labels go by id, so a new item must not take an old one's."""
    versions = sets.every(bench.db, bench.name)
    return {member.item.id: member.item for version in versions for member in version.members}


def _retired(bench: Workbench) -> set[str]:
    """Return the keys of the requests that were retired."""
    items, retirements = _items_ever(bench), events.listed(bench.db, bench.name, "retired")
    return {
        request_key(message_pairs(items[id_].messages))
        for event in retirements
        for id_ in event.items
    }


def _with_new_labels(old: Version, members: Sequence[Member]) -> Scheme:
    if old.scheme.kind != "category":
        return old.scheme
    known = set(map(normalise, old.scheme.options))
    new = {normalise(t): t for member in members for t in member.given if normalise(t) not in known}
    return replace(old.scheme, options=(*old.scheme.options, *sorted(new.values())))
