"""JSON for the wire and the store, several times as quick as the standard library's."""

import json
from typing import Any

import pydantic_core


def encoded(value: Any) -> bytes:
    try:
        return pydantic_core.to_json(value, serialize_unknown=True)
    except ValueError:
        # Half of a surrogate pair, which only an escape can carry, or very deep nesting.
        return json.dumps(value, separators=(",", ":"), default=str).encode()


def parsed(text: str) -> Any:
    """None if it is not JSON."""
    try:
        return pydantic_core.from_json(text)
    except (ValueError, TypeError):
        pass
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
