"""The seeded draws of a protocol: which items, which examples, and the order of choices."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from ownbench.catalog.problems import Problem
from ownbench.core.fingerprint import fingerprint
from ownbench.core.text import fold, normalise
from ownbench.core.types import Item

# On text whose Arabic spelling is folded.
_POINTS_AT_OTHERS = re.compile(
    r"\b(?:all|none|both|neither|any|two) (?:of )?(?:the )?(?:\w+ )?(?:above|preceding|previous)\b"
    r"|(?:جميع|كل|كلا|شيء|غير|ليس|مما)\b.{0,20}(?:سبق|سابق|ذكر|اعلاه)|الاجابت[اي]ن|الخيار[اي]ن"
)
_LETTER_NAMES = set("abcdeابجده")
_LINKING_WORDS = set(
    "both neither either only and or nor not but all of are is correct true right together option "
    "options choice choices answer answers و او كل كلا من معا فقط صحيح صحيحة صحيحان صحيحتان".split()
)


def stratified(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """Each value of the first slice gets its share. A higher limit keeps a lower one's items."""
    if limit is None:
        return list(items)
    strata = defaultdict(list)
    for item in items:
        strata[next(iter(item.slices.values()), "")].append(item.id)
    turn: dict[str, float] = {}
    for name, ids in strata.items():
        # A random start gives the items of a small stratum their fair chance.
        start = int(fingerprint([seed, "stratum", name])[:8], 16) / 16**8
        ids.sort(key=lambda id_: fingerprint([seed, "limit", id_]))
        turn |= {id_: (rank + start) / len(ids) for rank, id_ in enumerate(ids)}
    kept = set(sorted(turn, key=turn.__getitem__)[:limit])
    return [item for item in items if item.id in kept]


def depends_on_order(item: Item) -> bool:
    """'All of the above' means something else in another place."""
    return any(_POINTS_AT_OTHERS.search(t) or _lists_letters(t) for t in map(fold, item.choices))


def _lists_letters(text: str) -> bool:
    """As 'Options A and B' does."""
    rest = [word for word in re.findall(r"[^\W_]+", text) if word not in _LINKING_WORDS]
    return len(rest) > 1 and all(word.removeprefix("و") in _LETTER_NAMES for word in rest)


def shuffled(item: Item, seed: int) -> Item:
    """The order follows from the texts, so shuffling twice is shuffling once.

    References are texts and not positions, so they need no change.
    """
    salt = fingerprint([seed, item.input, sorted(item.choices)])
    order = sorted(enumerate(sorted(item.choices)), key=lambda c: fingerprint([salt, c[0]]))
    return replace(item, choices=tuple(choice for _, choice in order))


class Examples:
    """Items of one subset get the same examples, so their prompts share a prefix."""

    def __init__(self, pool: Sequence[Problem], shots: int, seed: int) -> None:
        self._shots = shots
        groups = defaultdict(list)
        for problem in pool:
            groups[problem.subset].append(problem)
        self._groups = {name: self._drawn(group, seed) for name, group in groups.items()}
        self._all = self._drawn(pool, seed)

    def _drawn(self, pool: Sequence[Problem], seed: int) -> list[Problem]:
        # Where the authors chose just so many examples, they chose their order too.
        if len(pool) <= self._shots:
            return list(pool)
        return sorted(
            pool, key=lambda p: fingerprint([seed, "shots", p.item.input, p.item.choices])
        )

    def before(self, problem: Problem) -> list[Problem]:
        """Fewer than were asked for, if there are not enough."""
        return list(islice(self._others(problem), self._shots))

    def _others(self, problem: Problem) -> Iterator[Problem]:
        item, asked = problem.item, normalise(problem.item.input)
        for other in self._groups.get(problem.subset, self._all):
            related = item.cluster is not None and other.item.cluster == item.cluster
            if not related and not self._same(other.item, item, asked):
                yield other

    def _same(self, example: Item, item: Item, asked: str) -> bool:
        """Many questions are just 'Which is true?', and differ in their choices alone."""
        if _normalised(example.input) != asked:
            return False
        shared = set(map(normalise, example.choices)) & set(map(normalise, item.choices))
        return not item.choices or bool(shared)


_normalised = lru_cache(maxsize=4096)(normalise)
