"""Keeping each item's best few matches, and counting the rest."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ownbench.auditing.scan.results import Match

_KINDS = ("verbatim", "partial", "semantic")
_Entry = tuple[int, float, int, int, Match]


class Tally:
    """What is kept does not depend on the order in which pieces are added."""

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._best: dict[str, list[_Entry]] = defaultdict(list)
        self._added = 0
        self.counts: Counter[str] = Counter()

    def add(
        self, matches: list[Match], piece: int = 0, counts: Mapping[str, int] | None = None
    ) -> None:
        self.counts.update(counts or [match.item for match in matches])
        for match in matches:
            self._added += 1
            best = self._best[match.item]
            entry = _KINDS.index(match.kind), -match.similarity, piece, self._added, match
            bisect.insort(best, entry)
            del best[self._keep :]

    def kept(self, order: Iterable[str] | None = None) -> list[tuple[int, Match]]:
        """Each with its piece, item by item, the best first."""
        return [(e[2], e[4]) for item in order or self._best for e in self._best.get(item, ())]
