"""Questions about items that are no run: completions, log-probabilities and paraphrases."""

from collections.abc import Iterable
from dataclasses import replace

import regex

from ownbench.core.fingerprint import fingerprint
from ownbench.core.text import UNSPACED
from ownbench.core.types import Continuation, Item, Message, Request

_PIECE = regex.compile(rf"(?V1)\s*(?:{UNSPACED}|[\S--{UNSPACED}]+)")


def pieces(text: str) -> list[str]:
    """Words, each with the space before it. Without spaces, each character is a word."""
    return _PIECE.findall(text)


def sampled(items: Iterable[Item], most: int) -> list[Item]:
    return sorted(items, key=lambda item: fingerprint(item.id))[:most]


def question(item: Item, text: str) -> Request:
    """The gate goes by the item, so a part or a rewording of a sealed one is sealed too."""
    return Request(replace(item, follow_ups=()), (Message("user", text),))


def scoring(item: Item, continuations: Iterable[Continuation]) -> Request:
    return replace(question(item, ""), continuations=tuple(continuations), plain=True)
