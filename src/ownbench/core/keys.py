"""The frozen forms in which the core's types enter a key or a stored value.

A key that moves makes users buy their answers again. So no tuple or dataclass is hashed whole:
each form names its fields, and a new field changes no key until it is added here. Add it only
where it differs from its default. tests/release/test_keys.py pins every key.
"""

import hashlib
import json
from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ownbench.core.types import Continuation, Message


_TAG = attrgetter("tag")
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def message_pairs(messages: Iterable["Message"]) -> tuple[tuple[str, str], ...]:
    """Return the role and the text of each message, in which its other parts are written out."""
    return tuple(
        [(turn.role, turn.written(_TAG) if turn.parts else turn.content) for turn in messages]
    )


def continuation_pairs(continuations: Iterable["Continuation"]) -> list[tuple[str, str]]:
    """Return the text and the lead of each continuation."""
    return [(each.text, each.lead) for each in continuations]


def fingerprint(value: object) -> str:
    """Return a 128-bit hash of JSON-like data that ignores the order of keys."""
    return fingerprint_bytes(_ENCODER.encode(value).encode())


def fingerprint_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
