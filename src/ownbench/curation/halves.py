"""Splitting a version in half, and the weights with which any part of it stands for traffic."""

import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from ownbench.core.sets import Member, Version
from ownbench.core.types import Item

# A stratum with fewer items could vanish from a half, so those are weighted as one.
_SMALLEST_STRATUM = 4
_SMALL = ""
_COMMON = 5


def common(members: Sequence[Member]) -> set[str]:
    """The ids of requests so frequent that no other items can stand in for them.

    They are no secret, and whichever half lacked one would be far off. So they stay open and are
    scored with both halves.
    """
    usual = statistics.median(member.item.weight for member in members)
    return {
        m.item.id for m in members if m.item.chance >= 1 and m.item.frequency >= _COMMON * usual
    }


def split(
    members: Sequence[Member],
    family: Sequence[int],
    stay_open: Collection[int],
    stay_sealed: Collection[int],
    seed: int,
) -> set[int]:
    """The positions to seal: half of each stratum, as nearly as whole families allow."""
    groups = defaultdict(list)
    for index, number in enumerate(family):
        groups[number].append(index)
    sealed = set(stay_sealed)
    free = []
    for group in groups.values():
        if any(index in stay_open for index in group):
            continue
        if sealed.intersection(group):
            sealed.update(group)
        else:
            free.append(group)
    undecided = {index for group in free for index in group}
    lead: Counter[str] = Counter()
    for index in set(range(len(members))) - undecided:
        lead[members[index].stratum] += 1 if index in sealed else -1
    rng = random.Random(seed)
    rng.shuffle(free)
    total = lead.total()
    for group in sorted(free, key=len, reverse=True):
        strata = [members[index].stratum for index in group]
        pull = (sum(lead[stratum] for stratum in strata), total, rng.choice([-1, 1]))
        side = -1 if pull > (0, 0, 0) else 1
        sealed.update(group if side == 1 else ())
        total += side * len(group)
        for stratum in strata:
            lead[stratum] += side
    return sealed


def weighted(version: Version, part: Sequence[Member]) -> tuple[list[Item], float]:
    """The items, weighted so that each stratum has its share of traffic in this part alone.

    Also returns the share of traffic that the part has no item for.
    """
    sizes = Counter(member.stratum for member in version.members)

    def pool(stratum: str) -> str:
        return stratum if sizes[stratum] >= _SMALLEST_STRATUM else _SMALL

    wanted: dict[str, float] = defaultdict(float)
    for stratum, requests in version.traffic.strata.items():
        wanted[pool(stratum)] += requests
    total = sum(wanted.values())
    have: dict[str, float] = defaultdict(float)
    exact = common(version.members)
    for member in part:
        if member.item.id in exact:
            wanted[pool(member.stratum)] -= member.item.frequency
        else:
            have[pool(member.stratum)] += member.item.weight

    def rescaled(member: Member) -> Item:
        own = pool(member.stratum)
        weight = member.item.weight
        if member.item.id not in exact and wanted[own] > 0:
            weight *= wanted[own] / have[own]
        # Rounded, so that weights which are equal on paper are equal.
        return replace(member.item, frequency=float(f"{weight:.10g}"), chance=1.0)

    items = [rescaled(member) for member in part]
    return items, sum(n for name, n in wanted.items() if n > 0 and not have.get(name)) / total
