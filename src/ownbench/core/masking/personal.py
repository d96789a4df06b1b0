"""Masking secrets, e-mail addresses and personal numbers. Names are not found."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ownbench.core.masking.hints import KINDS, PLACEHOLDER, is_worth_a_look

if TYPE_CHECKING:
    from ownbench.core.masking.masker import Masker

__all__ = ["KINDS", "PLACEHOLDER", "anonymous", "mask", "masked_answer", "masked_turns"]

# Which of these a value is called depends on the words near it, so a request's form does not say.
_SAME_IN_A_FORM = {"NUMBER": "PHONE", "PIN": "KEY"}
_PASSWORD_AND_HOST = re.compile(r"\[KEY_[0-9a-f]{4}\]@(?:[A-Za-z0-9-]{1,63}\.)+[A-Za-z]{2,}")
_KEY_AND_REST = re.compile(r"\[KEY_[0-9a-f]{4}\](?=[;&:?)}])[^\s\"',\[]*[^\s\"',.\[]")


def mask(text: str, found: Counter[str] | None = None) -> str:
    """Replace secrets and personal details with placeholders. Equal values get the same one."""
    return _masker(found).text(text) if is_worth_a_look(text) else text


def anonymous(text: str) -> str:
    """Return a text that a request has before masking, after it, and from another customer."""
    if not is_worth_a_look(text):
        return text
    # Stores know sealed text by forms in which an order number that looks like a phone number is
    # one, a password with its host is an address, and a key runs on to the next space.
    text = _masker().with_lookalikes(text)
    if "[" not in text:
        return text
    if "[KEY" in text:
        text = _KEY_AND_REST.sub(" KEY ", _PASSWORD_AND_HOST.sub(" EMAIL ", text))
    return PLACEHOLDER.sub(lambda held: f" {_SAME_IN_A_FORM.get(held[1], held[1])} ", text)


def masked_turns(messages: Sequence[tuple[str, str]]) -> list[str]:
    """Return all turns but the system's, rid of what only another turn shows to be secret."""
    turns = [content for role, content in messages if role != "system"]
    if len(turns) < 2 or not any(map(is_worth_a_look, turns)):
        return turns
    return _masker().conversation([message for message in messages if message[0] != "system"])


def masked_answer(text: str, messages: Sequence[tuple[str, str]]) -> str:
    """Mask an answer as a log's own reply to these messages would be."""
    return _masked_answer(text, tuple(messages)) if is_worth_a_look(text) else text


# A run's answers are masked for its outcomes and again for its review, and many are the same.
@lru_cache(maxsize=2**16)
def _masked_answer(text: str, messages: tuple[tuple[str, str], ...]) -> str:
    masker = _masker()
    masker.conversation(messages)
    return masker.answer(text)


def _masker(found: Counter[str] | None = None) -> "Masker":
    return _masker_class()(found)


@cache
def _masker_class() -> type["Masker"]:
    # Its patterns take a twentieth of a second to compile, which most commands need not spend.
    from ownbench.core.masking.masker import Masker

    return Masker
