"""Which pair a voter is shown next.

Pairs and items are drawn without a look at the answers. Equal answers and failures thus come up
as often as they occur, and are settled by rule on the way to a pair that needs a person.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ownbench.core.fingerprint import fingerprint
from ownbench.curation.voting import Poll
from ownbench.stats.bradley_terry import fit
from ownbench.stats.contests import Contests
from ownbench.stats.rating_ranks import telling_pairs
from ownbench.store.votes import Pairing

# Favouring close pairs leaves a gap that luck has widened uncorrected. So none is favoured until
# every candidate and every pair has been dealt this often, and half the draws stay even.
_EVEN_BY_CANDIDATE, _EVEN_BY_PAIR, _EVEN_SHARE = 60, 3, 0.5
_MOST_FAVOURED = 10
_WON = {"a": 1.0, "b": 0.0}

Pair = tuple[int, int]


def next_ballot(poll: Poll, voter: str) -> list[Pairing]:
    """The pairing to show, then those settled on the way. At the end, all may be settled."""
    settled: list[Pairing] = []
    for pairing in _Dealer(poll, voter).draws():
        if poll.settled(voter, pairing) is None:
            return [_tossed(pairing, voter), *settled]
        settled.append(pairing)
    return settled


def _tossed(pairing: Pairing, voter: str) -> Pairing:
    """The sides follow from the voter and the texts, never from the candidates' names or order."""
    first, second = sorted(
        (pairing.first, pairing.second),
        key=lambda side: fingerprint([voter, *_texts(pairing), side.answer]),
    )
    return pairing._replace(first=first, second=second)


def _texts(pairing: Pairing) -> list[str]:
    return [pairing.request, *sorted((pairing.first.answer, pairing.second.answer))]


class _Dealer:
    def __init__(self, poll: Poll, voter: str) -> None:
        self._poll, self._bouts = poll, poll.contest.bouts
        size = len(poll.contest.candidates)
        self._answered = np.array([[c in b.entries for b in self._bouts] for c in range(size)])
        self._pairs = list(combinations(range(size), 2))
        self._even_rounds = max(_EVEN_BY_PAIR, _EVEN_BY_CANDIDATE / (size - 1))
        self._by_item = np.zeros(len(self._bouts))
        self._by_pair: dict[Pair, list[int]] = defaultdict(list)
        self._own: dict[Pair, list[int]] = defaultdict(list)
        for who, (bout, a, b) in poll.dealt():
            self._count((a, b), bout, own=who == voter)
        self._rng = np.random.default_rng(int(fingerprint([voter, len(poll.ballots)]), 16))
        self._favoured: set[Pair] = set()

    def draws(self) -> Iterator[Pairing]:
        while self._pairs:
            pair = self._pair()
            if (bout := self._bout(pair)) is None:
                self._pairs.remove(pair)
                continue
            self._count(pair, bout, own=True)
            yield self._bouts[bout].pairing(*pair)

    def _count(self, pair: Pair, bout: int, *, own: bool) -> None:
        self._by_item[bout] += 1
        self._by_pair[pair].append(bout)
        if own:
            self._own[pair].append(bout)

    def _pair(self) -> Pair:
        counts = np.array([len(self._by_pair[pair]) for pair in self._pairs])
        if counts.min() < self._even_rounds:
            # Among pairs that are level, the candidates with the fewest votes go first.
            seen = Counter(c for pair, dealt in self._by_pair.items() for c in pair * len(dealt))
            busy = np.array([seen[a] + seen[b] for a, b in self._pairs])
            order = np.lexsort((self._rng.random(len(counts)), busy, counts))
            return self._pairs[int(order[0])]
        self._favoured = self._favoured or _telling(self._poll)
        favoured = [pair for pair in self._pairs if pair in self._favoured]
        among = favoured if favoured and self._rng.random() > _EVEN_SHARE else self._pairs
        return among[int(self._rng.integers(len(among)))]

    def _bout(self, pair: Pair) -> int | None:
        """Of the items that this voter has not had: the least dealt for this pair, then in all."""
        free: NDArray[np.bool_] = self._answered[pair[0]] & self._answered[pair[1]]
        free[self._own[pair]] = False
        if not free.any():
            return None
        for counts in (np.bincount(self._by_pair[pair], minlength=len(free)), self._by_item):
            free &= counts == counts[free].min()
        return int(self._rng.choice(np.flatnonzero(free)))


def _telling(poll: Poll) -> set[Pair]:
    """The first third of the pairs in the order in which `rank` suggests them."""
    size = len(poll.contest.candidates)
    sides = np.array([vote.match[1:] for vote in poll.votes], dtype=np.intp).reshape(-1, 2)
    won = np.array([_WON.get(vote.choice, 0.5) for vote in poll.votes])
    most = min(_MOST_FAVOURED, max(1, size * (size - 1) // 6))
    found = telling_pairs(fit(Contests(size, sides[:, 0], sides[:, 1], won)), most)
    return {(min(pair), max(pair)) for pair in found}
