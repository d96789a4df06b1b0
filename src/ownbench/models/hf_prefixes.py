"""The keys and values of prompts' shared starts, such as few-shot examples, kept for reuse."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from ownbench.models.continuations import shared_length
from ownbench.models.hf_prompts import Tokens

MOST_BYTES = 1 << 30
_MOST_KEPT, _MOST_REMEMBERED = 256, 256


@dataclass(frozen=True, eq=False)
class Prefix:
    """Any start of it serves too, since no token depends on those after it."""

    tokens: Tokens
    layers: list[tuple[Any, Any]]
    size: int


class Prefixes:
    """Holds the latest used, up to `MOST_BYTES`, and always the very last."""

    def __init__(self) -> None:
        self._kept: list[Prefix] = []
        self._seen: deque[Tokens] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def size(self) -> int:
        return sum(prefix.size for prefix in self._kept)

    def longest(self, tokens: Tokens, least: int) -> tuple[Prefix | None, int]:
        """The prefix that covers most of these tokens, and how many, if that is `least` or more."""
        found = ((kept, shared_length(kept.tokens, tokens)) for kept in reversed(self._kept))
        prefix, length = max(found, key=lambda pair: pair[1], default=(None, 0))
        if prefix is None or length < least:
            return None, 0
        self._kept.remove(prefix)
        self._kept.append(prefix)
        return prefix, length

    def recurring(self, tokens: Tokens, least: int) -> int:
        """How many of these tokens an earlier prompt began with, or 0 if under `least`."""
        start = tokens[:least]
        alike = (seen for seen in self._seen if len(start) == least and seen[:least] == start)
        length = max((shared_length(seen, tokens) for seen in alike), default=0)
        self._seen.append(tokens)
        return length

    def keep(self, prefix: Prefix) -> None:
        # One that this mostly repeats would only crowd out other subjects' examples.
        self._kept = [
            kept
            for kept in self._kept
            if 2 * shared_length(kept.tokens, prefix.tokens) < len(kept.tokens)
        ]
        self._kept.append(prefix)
        while len(self._kept) > _MOST_KEPT or (len(self._kept) > 1 and self.size > MOST_BYTES):
            del self._kept[0]
