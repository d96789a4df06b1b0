"""The draw: in proportion to traffic, stratified, with each request's chance known exactly."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.likeness import request_form, request_key
from ownbench.core.masking.masker import Masker
from ownbench.core.masking.personal import mask
from ownbench.core.sets import Member
from ownbench.core.text import fold, normalise
from ownbench.core.types import Item, Message
from ownbench.features.traffic.logs.requests import Logged
from ownbench.features.traffic.survey import DETECTED, Survey, scene_of, stratum_name
from ownbench.project.sealing.near_duplicates import NearDuplicates
from ownbench.project.sealing.sealed import Sealed
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.items import input_id
from ownbench.tables.table import as_text
from ownbench.tables.values import as_list

_REDRAWS = 5
# Longer requests are not typed twice. Those that are alike still share a half.
_LONGEST_TWIN = 400


@dataclass(frozen=True)
class Drawn:
    """A drawn request: its `group` in the census, and the groups that were merged into it."""

    group: int
    frequency: float
    chance: float
    twins: Sequence[int]


def chances(sizes: NDArray[np.float64], n: int) -> NDArray[np.float64]:
    """Chances of being drawn, in proportion to size and summing to n. The largest may be 1."""
    if n >= np.count_nonzero(sizes):
        return np.asarray(sizes > 0, dtype=np.float64)
    largest = np.sort(sizes)[::-1]
    rest = np.cumsum(largest[::-1])[::-1][:n]
    places = n - np.arange(n)
    certain = int(np.argmax(largest[:n] * places <= rest * (1 + 1e-12)))
    return np.asarray(np.minimum(sizes * places[certain] / rest[certain], 1.0))


def systematic(
    chance: NDArray[np.float64], order: NDArray[np.intp], start: float
) -> NDArray[np.intp]:
    """Step once through the chances laid end to end. Each stratum gets its share to within one."""
    certain = chance[order] >= 1 - 1e-9
    rest = order[~certain & (chance[order] > 0)]
    ends = np.cumsum(chance[rest])
    steps = start + np.arange(round(float(ends[-1])) if len(rest) else 0)
    picked = rest[np.minimum(np.searchsorted(ends, steps, side="right"), len(rest) - 1)]
    return np.concatenate([order[certain], picked])


def draw(
    frequency: NDArray[np.float64],
    stratum: NDArray[np.intp],
    boost: NDArray[np.float64],
    n: int,
    seed: int,
    describe: Callable[[int], tuple[str, object]],
) -> list[Drawn]:
    """Draw `n` requests, and merge those that are the same but for a slip of the finger.

    `boost` is each stratum's oversampling. `describe` gives a request's key, and whatever else two
    requests must share to be merged.
    """
    rng = np.random.default_rng(seed)
    order = np.lexsort((rng.random(len(stratum)), rng.permutation(len(boost))[stratum]))
    start = float(rng.random())
    frequency = frequency.copy()
    twins: dict[int, list[int]] = {}
    describe = cache(describe)
    # Comparing a million requests with each other is out of reach, and only near-duplicates that
    # meet in the sample do harm. Those are merged and the draw is made again.
    for attempt in range(_REDRAWS + 1):
        chance = chances(frequency * boost[stratum], n)
        picked = sorted(systematic(chance, order, start).tolist(), key=lambda g: (-frequency[g], g))
        forms, kinds = zip(*map(describe, picked), strict=True)
        merges = (
            []
            if attempt == _REDRAWS
            else _typo_twins(forms, list(zip(kinds, stratum[picked].tolist(), strict=True)))
        )
        if not merges:
            break
        for kept, merged in ((picked[a], picked[b]) for a, b in merges):
            frequency[kept] += frequency[merged]
            frequency[merged] = 0
            twins.setdefault(kept, []).extend([merged, *twins.pop(merged, [])])
    rng.shuffle(picked)
    return [Drawn(g, float(frequency[g]), float(chance[g]), twins.get(g, ())) for g in picked]


def _typo_twins(keys: Sequence[str], kinds: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return (kept, merged) pairs of one kind that differ by one slip. The earlier is kept."""
    counts = Counter(word for key in keys for word in set(key.split()))
    positions: dict[str, list[int]] = {}
    for position, key in enumerate(keys):
        if len(key) <= _LONGEST_TWIN:
            positions.setdefault(key, []).append(position)
    index = NearDuplicates(list(positions))

    def twins_of(key: str) -> Iterator[str]:
        # A spelling that another request has too may well be meant.
        odd = {word for word in key.split() if counts[word] == 1 and _may_slip(word)}
        for match in index.edited(key, whole=True) if odd and key in positions else ():
            other = index.passages[match.passage]
            if match.edits in (1, 2) and _is_slip_of(key.split(), other.split(), odd):
                yield other

    kept_for: dict[int, int] = {}
    for position, key in enumerate(keys):
        others = (each for twin in twins_of(key) for each in positions[twin])
        if same := [other for other in others if kinds[other] == kinds[position]]:
            kept_for.setdefault(max(position, same[0]), min(position, same[0]))
    return [(kept, merged) for merged, kept in kept_for.items() if kept not in kept_for]


def _may_slip(word: str) -> bool:
    return len(word) >= 5 and word.isalpha()


def _is_slip_of(words: list[str], others: list[str], odd: set[str]) -> bool:
    """Whether one odd word has a letter doubled, dropped or swapped with the next.

    Any other change may be meant: Iceland and Ireland, typical and atypical, desert and deserts.
    """
    if len(words) != len(others) or len(words) < 4:
        return False
    differing = [(a, b) for a, b in zip(words, others, strict=True) if a != b]
    if len(differing) != 1:
        return False
    word, other = differing[0]
    inside = word[0] == other[0] and (word[-1] == other[-1] or sorted(word) == sorted(other))
    replaced = len(word) == len(other) and sorted(word) != sorted(other)
    return (
        word in odd
        and _may_slip(other)
        and inside
        and not replaced
        and OSA.distance(word, other) == 1
    )


@dataclass(frozen=True)
class Draw:
    members: list[Member]
    masked: Counter[str]


def draw_members(survey: Survey, n: int, seed: int, sealed: Sealed, *, strict: bool = True) -> Draw:
    """Draw `n` members. `strict` refuses to oversample a stratum that the log does not have."""
    census, recipe = survey.census, survey.recipe

    def describe(group: int) -> tuple[str, object]:
        row = census[group]
        shown = (*(row.fields[column] for column in recipe.keep.values()), scene_of(row))
        return request_key(message_pairs(row.messages)), (normalise(row.reference or ""), shown)

    drawn = draw(survey.frequency, survey.stratum, _boosts(survey, strict), n, seed, describe)
    return members_of(survey, drawn, sealed)


def members_of(
    survey: Survey, drawn: Sequence[Drawn], sealed: Sealed, rows: Sequence[Logged] = ()
) -> Draw:
    """Mask the drawn requests, and make them members. `rows` may stand for the census's own."""
    recipe, rows = survey.recipe, rows or [survey.census[each.group] for each in drawn]
    slices = survey.values(rows, list(dict.fromkeys([*recipe.by, *recipe.tagged, *DETECTED])))
    masked: Counter[str] = Counter()
    members = [_member(survey, *parts, masked) for parts in zip(drawn, rows, slices, strict=True)]
    return Draw(marked_if_sealed(with_distinct_ids(members), sealed), masked)


def _boosts(survey: Survey, strict: bool) -> NDArray[np.float64]:
    """Each stratum's oversampling. A key is FIELD=VALUE, or a value of any field in --by."""
    by, boosts = survey.recipe.by, np.ones(len(survey.strata))
    names = [
        [f"{name}={value}" for name, value in zip(by, values, strict=True)]
        for values in survey.strata
    ]
    for wanted, factor in survey.recipe.oversample.items():
        hit = [
            fold(wanted) in map(fold, [*named, *values])
            for named, values in zip(names, survey.strata, strict=True)
        ]
        if strict and not any(hit):
            fix = did_you_mean(wanted, sorted({name for named in names for name in named}))
            raise InputError(
                f"no request is in the stratum '{wanted}'.", fix or "Name its field with --by."
            )
        boosts[hit] = np.maximum(boosts[hit], factor) if factor >= 1 else factor
    return boosts


def _member(
    survey: Survey, drawn: Drawn, row: Logged, slices: Mapping[str, str], masked: Counter[str]
) -> Member:
    if survey.recipe.mask:
        row = _masked(row, survey.recipe.keep.values(), masked)
    messages = tuple(row.messages)
    fields = {name: row.fields[column] for name, column in survey.recipe.keep.items()}
    fields |= row.task
    follow_ups = tuple(row.task.get("follow_up", ()))
    for_each_turn = as_list(row.reference) or []
    if follow_ups and len(for_each_turn) == len(follow_ups) + 1:
        *earlier, reference = map(as_text, for_each_turn)
    else:
        earlier, reference = [], row.reference or ""
    # An id may be a customer's address or number, and ids are shown even for sealed items.
    # Called a UUID, a random one is not taken for a key.
    named = f"uuid {row.id}"
    own_id = row.id if mask(named) == named else None
    item = Item(
        id=own_id or input_id(messages, *fields.values()),
        messages=messages,
        fields=fields,
        slices=slices,
        cluster=row.cluster and fingerprint(row.cluster)[:12],
        frequency=drawn.frequency,
        chance=drawn.chance,
        follow_ups=follow_ups,
        earlier_references=tuple(earlier),
    )
    return Member(
        item,
        stratum_name(survey.strata[survey.stratum[drawn.group]]),
        given=(reference,) if reference else (),
        suggestion=row.reply or None,
        twins=tuple(
            request_form(message_pairs(survey.census[twin].messages)) for twin in drawn.twins
        ),
        tool_calls=tuple(
            {"type": "function", "function": {"name": name, "arguments": arguments}}
            for name, arguments in row.tool_calls
        ),
    )


def _masked(row: Logged, kept: Iterable[str], found: Counter[str]) -> Logged:
    """Return the row with every text masked that an item keeps of it."""
    masker = Masker(found)
    texts = masker.conversation([turn[:2] for turn in row.messages])
    task = {role: _masked_value(masker, "", value) for role, value in row.task.items()}
    if task != row.task:
        # A value that only its key gives away must read the same in the request, or no call fits.
        texts = list(map(masker.text, texts))
    return row._replace(
        messages=tuple(map(Message.rewritten, row.messages, texts)),
        task=task,
        fields={column: masker.column(column, row.fields[column]) for column in kept},
        # Before the reply, which may repeat a value that only an argument's name gives away.
        tool_calls=tuple(
            (masker.text(name), as_text(_masked_value(masker, "", embedded(arguments))))
            for name, arguments in row.tool_calls
        ),
        reference=row.reference and masker.answer(row.reference),
        reply=row.reply and masker.answer(row.reply),
    )


def _masked_value(masker: Masker, name: str, value: Any) -> Any:
    """Mask each value of some JSON under its key's name, so that the whole stays JSON."""
    if isinstance(value, dict):
        return {masker.text(key): _masked_value(masker, key, cell) for key, cell in value.items()}
    if isinstance(value, list):
        return [_masked_value(masker, name, entry) for entry in value]
    if value is None or isinstance(value, bool):
        return value
    masked = masker.column(name, str(value)) if name else masker.text(str(value))
    return value if masked == str(value) else masked


def with_distinct_ids(members: Sequence[Member], taken: Sequence[str] = ()) -> list[Member]:
    """Make ids distinct: logs reuse them, within a conversation and between exports."""
    seen, result = set(taken), []
    for member in members:
        id_ = member.item.id
        while id_ in seen:
            id_ = f"{member.item.id}-{fingerprint([id_, member.item.text_fingerprint])[:6]}"
        seen.add(id_)
        result.append(member.with_item(id=id_))
    return result


def marked_if_sealed(members: list[Member], sealed: Sealed) -> list[Member]:
    """Seal the members whose text is sealed elsewhere in the project, or nearly so."""
    return [m.in_half(sealed=True) if sealed.touching(m.item, *m.given) else m for m in members]
