"""Stable hashes. Stores hold these, so what they cover must never change."""

import hashlib
import json

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def fingerprint(value: object) -> str:
    """A 128-bit hash of JSON-like data that ignores the order of keys."""
    return fingerprint_bytes(_ENCODER.encode(value).encode())


def fingerprint_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
