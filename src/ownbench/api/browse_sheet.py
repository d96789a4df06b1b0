"""One run's outcomes, arranged to be filtered and searched, with sealed text hidden."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ownbench.api.privacy import named_by_text, safe_id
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
    """`stored` reads the items as they were run. `ids` and `keys` are theirs, and never shown."""

    def __init__(
        self, result: Comparison, stored: Callable[[], Sequence[Item]], sealed: Sealed
    ) -> None:
        self.outcomes = outcomes = result.outcomes
        self.judge = result.judge.raw_label if result.judge and result.grader.model else None
        self.sealed: Mask = np.array([_is_secret(item, sealed) for item in outcomes.items])
        whole = stored() if self.sealed.any() else outcomes.items
        self.ids, self.keys = [item.id for item in whole], [item.references for item in whole]
        telling = _telling_columns(whole) if self.sealed.any() else set()
        self.items = [
            _bare(item, telling, sealed) if secret else _opened(item)
            for item, secret in zip(outcomes.items, self.sealed, strict=True)
        ]
        self._texts: list[str] = []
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
            self.index(len(self.items))
            texts, kept = self._texts, list(range(len(self.items)))
            for term in terms:
                kept = [position for position in kept if term in texts[position]]
            self._found = terms, np.isin(np.arange(len(self.items)), kept)
        return self._found[1]

    def index(self, most: int) -> bool:
        """Make some more items searchable. False if none were left."""
        todo = range(len(self._texts), len(self.items))[:most]
        # Folding leaves no line break, so a phrase cannot run from one text into the next.
        self._texts += ["\n".join(map(searchable, set(self._parts(p)))) for p in todo]
        return bool(todo)

    def _parts(self, position: int) -> Iterator[str]:
        item = self.items[position]
        yield item.id
        if item.half != "sealed":
            yield from (content for role, content in item.messages if role != "system")
            yield from (*item.follow_ups, *item.choices, *item.references)
            yield from (
                answer.output for row in self.rows(position) if (answer := self.answer(row))
            )


def _is_secret(redacted: Item, sealed: Sealed) -> bool:
    return bool(sealed) and bool(redacted.messages == _BLANK or named_by_text(redacted.id, sealed))


def _bare(item: Item, telling: set[str], sealed: Sealed) -> Item:
    slices = hidden(item, sealed).slices
    slices = {by: HIDDEN if by in telling else value for by, value in slices.items()}
    return Item(safe_id(item.id, sealed), _BLANK, slices=slices, half="sealed")


def _opened(item: Item) -> Item:
    """It may have been released since the run."""
    return item if item.half == "open" else replace(item, half="open")


def _telling_columns(items: Sequence[Item]) -> set[str]:
    """Slices that repeat the request or the reference, as when a sample is drawn by its label."""
    sliced = [item for item in items if item.slices]
    same: Counter[str] = Counter()
    for item in sliced:
        secrets = set(map(normalise, (item.input, *item.references)))
        same.update(by for by, value in item.slices.items() if normalise(value) in secrets)
    return {by for by, n in same.items() if 2 * n > len(sliced)}
