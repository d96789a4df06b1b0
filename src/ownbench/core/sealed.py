"""Recognising sealed text wherever it turns up."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Generic, TypeVar

from ownbench.core.likeness import canonical, request_form
from ownbench.core.types import Item, Message

HIDDEN = "[sealed]"
# 'thanks a lot' inside a longer text gives nothing away; it counts only as a whole request.
_TELLING_WORDS, _TELLING_LETTERS = 4, 20
# A turn that this many conversations share is small talk, and no secret of any one of them.
_SMALL_TALK = 3
_QUOTED = re.compile(r"(?<!\w)'(.+?)'(?!\w)")

Owner = TypeVar("Owner")


def _is_telling(form: str) -> bool:
    return form.count(" ") + 1 >= _TELLING_WORDS or len(form) >= _TELLING_LETTERS


def _turns(item: Item) -> set[str]:
    forms = (canonical(content) for role, content in item.messages if role == "user")
    return set(filter(_is_telling, forms))


def small_talk(items: Iterable[Item]) -> set[str]:
    seen = {(turn, item.cluster or item.id) for item in items for turn in _turns(item)}
    return {turn for turn, n in Counter(turn for turn, _ in seen).items() if n >= _SMALL_TALK}


def passages(item: Item, shared: Collection[str] = ()) -> set[str]:
    """The canonical texts by which an item is known: the whole, and each turn that is its own."""
    return {request_form(item.messages), *_turns(item).difference(shared)}


class Passages(Generic[Owner]):
    """An index of canonical texts, each with whatever it belongs to."""

    def __init__(self, owners: Mapping[str, Owner]) -> None:
        self._owners = owners
        self._by_start: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for passage in owners:
            if _is_telling(passage):
                self._by_start[tuple(passage.split()[:3])].append(passage)
        self._widths = {len(start) for start in self._by_start}
        # Most of a prompt is the same for every item.
        self.within = lru_cache(maxsize=1024)(self._within)

    def __bool__(self) -> bool:
        return bool(self._owners)

    def __iter__(self) -> Iterator[str]:
        return iter(self._owners)

    def matches(self, form: str) -> Iterator[Owner]:
        """The owners of the passages that a canonical text is or holds."""
        if form in self._owners:
            yield self._owners[form]
        words, padded = form.split(), f" {form} "
        starts = {tuple(words[i : i + n]) for n in self._widths for i in range(len(words))}
        for start in sorted(starts & self._by_start.keys()):
            yield from (
                self._owners[p] for p in self._by_start[start] if p != form and f" {p} " in padded
            )

    def holding(self, item: Item) -> Owner | None:
        if not self:
            return None
        own = next(self.matches(request_form(item.messages)), None)
        if own is None and item.original:
            return next(self.matches(request_form(item.original)), None)
        return own

    def touching(self, item: Item, *more: str) -> Owner | None:
        """Also where the text stands in a system message, another column or a reference."""
        if not self:
            return None
        texts = [content for role, content in item.messages if role == "system"]
        texts += filter(None, [item.rubric])
        texts += map(str, (*item.fields.values(), *item.slices.values(), *item.choices))
        return self.holding(item) or self.in_any(
            [*texts, *item.references, *item.follow_ups, *item.earlier_references, *more]
        )

    def _within(self, text: str) -> Owner | None:
        # The extra word keeps a short label from counting as a whole request.
        return next(self.matches(canonical(text) + " ."), None) if self else None

    def in_any(self, texts: Iterable[str]) -> Owner | None:
        return next(filter(None, map(self.within, texts)), None)

    def scrub(self, message: str) -> str:
        """Hide the excerpts that a message quotes from sealed text."""

        def hide(quoted: re.Match[str]) -> str:
            # An excerpt may end in the middle of a word, and start with another cell.
            form = canonical(quoted[1].rstrip("…"))
            parts = [form[at : at + 16] for at in range(0, max(len(form) - 15, 1), 4)]
            telling = len(form) >= 16 or " " in form or any(map(str.isdigit, form))
            sealed = form in self._owners or (
                telling and len(form) > 5 and any(part in p for p in self._owners for part in parts)
            )
            return HIDDEN if sealed else quoted[0]

        return _QUOTED.sub(hide, message) if self else message


def hidden(item: Item, sealed: Passages[Owner]) -> Item:
    """All that may be shown of a sealed item: its id, slices and weight."""
    blank = (Message("user", HIDDEN),)
    slices = {name: HIDDEN if sealed.within(v) else v for name, v in item.slices.items()}
    return replace(
        item,
        slices=slices,
        messages=blank,
        references=(),
        rubric=None,
        choices=(),
        fields={},
        follow_ups=(),
        earlier_references=(),
        original=(),
        half="sealed",
    )
