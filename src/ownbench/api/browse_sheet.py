"""One run's outcomes, arranged to be filtered and searched, with sealed text hidden."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ownbench.core.outcomes import Answer
from ownbench.core.sealed import HIDDEN, hidden
from ownbench.core.text import fold, normalise
from ownbench.core.types import Item, Message
from ownbench.decision.results import Comparison
from ownbench.store.seals import Sealed

Mask = NDArray[np.bool_]
_BLANK = (Message("user", HIDDEN),)


def searchable(text: str) -> str:
    folded = fold(text)
    return folded if folded.isascii() else folded.replace("ة", "ه")


class Sheet:
    """`stored` are the items as they were run. Their `ids` and `keys` are never to be shown."""

    def __init__(self, result: Comparison, stored: Sequence[Item], sealed: Sealed) -> None:
        self.outcomes = outcomes = result.outcomes
        self.judge = result.judge and result.judge.raw_label
        self.ids = [item.id for item in stored]
        self.keys = [item.references for item in stored]
        self.items = list(_as_shown(outcomes.items, stored, sealed))
        self.sealed: Mask = np.array([item.half == "sealed" for item in self.items])
        self.names = [candidate.name for candidate in outcomes.candidates]
        self.ranked = [self.names.index(row.candidate) for row in result.scores]
        self.scores = outcomes.per_item(outcomes.score)
        self._order = np.lexsort((outcomes.repeat, outcomes.candidate, outcomes.item))
        self._starts = np.searchsorted(outcomes.item[self._order], np.arange(len(self.items) + 1))
        self._found: tuple[tuple[str, ...], Mask] = (), np.ones(len(self.items), bool)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {id_: position for position, id_ in enumerate(self.ids)}

    def rows(self, position: int) -> list[int]:
        """An item's outcomes, by candidate and then by repeat."""
        rows: list[int] = self._order[self._starts[position] : self._starts[position + 1]].tolist()
        return rows

    def answer(self, row: int) -> Answer | None:
        """None if it is to a sealed item, or quotes one."""
        assert self.outcomes.answers is not None
        answer = self.outcomes.answers[row]
        return None if answer.output == HIDDEN or self.sealed[self.outcomes.item[row]] else answer

    @cached_property
    def slices(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for (by, value), n in Counter(
            p for item in self.items for p in item.slices.items()
        ).items():
            found.setdefault(by, Counter())[value] = n
        return found

    def in_slice(self, by: str, value: str) -> Mask:
        return np.array([item.slices.get(by) == value for item in self.items])

    def holding(self, terms: tuple[str, ...]) -> Mask:
        """The items in whose id, request, references or answers every term stands."""
        if not terms:
            return np.ones(len(self.items), bool)
        if terms != self._found[0]:
            texts, kept = self._texts, list(range(len(self.items)))
            for term in terms:
                kept = [position for position in kept if term in texts[position]]
            self._found = terms, np.isin(np.arange(len(self.items)), kept)
        return self._found[1]

    @cached_property
    def _texts(self) -> list[str]:
        """Folding leaves no line break, so a phrase cannot run from one text into the next."""
        return ["\n".join(map(searchable, set(self._parts(p)))) for p in range(len(self.items))]

    def _parts(self, position: int) -> Iterator[str]:
        item = self.items[position]
        yield item.id
        if item.half != "sealed":
            yield from (content for role, content in item.messages if role != "system")
            yield from (*item.follow_ups, *item.choices, *item.references)
            yield from (
                answer.output for row in self.rows(position) if (answer := self.answer(row))
            )


def _as_shown(redacted: Sequence[Item], stored: Sequence[Item], sealed: Sealed) -> Iterator[Item]:
    """`half` says whether an item is sealed now: it may have been released since the run."""
    telling = _telling_columns(stored) if sealed else set()
    for item in redacted:
        named = sealed.holding(Item("", (Message("user", item.id),))) if sealed else None
        if sealed and (named or item.messages == _BLANK or sealed.within(item.rubric or "")):
            bare = hidden(item, sealed)
            slices = {by: HIDDEN if by in telling else value for by, value in bare.slices.items()}
            yield Item(named.item if named else item.id, _BLANK, slices=slices, half="sealed")
        else:
            yield item if item.half == "open" else replace(item, half="open")


def _telling_columns(items: Sequence[Item]) -> set[str]:
    """Slices that repeat the request or the reference, as when a sample is drawn by its label."""
    sliced = [item for item in items if item.slices]
    same: Counter[str] = Counter()
    for item in sliced:
        secrets = set(map(normalise, (item.input, *item.references)))
        same.update(by for by, value in item.slices.items() if normalise(value) in secrets)
    return {by for by, n in same.items() if 2 * n > len(sliced)}
