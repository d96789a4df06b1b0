"""Text as a bare run of letters and digits, a byte each, in which copies are looked for.

With spaces and punctuation gone, line wraps, hyphenation and scripts without spaces need no
special care. Each character is folded on its own, so a table does it at NumPy's speed.
"""

import unicodedata
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ownbench.core.text import fold

BORDER = "\x1e"
"""Stands between records. It is kept, so no match runs across it."""

_SEVERAL, _UNSEEN = 254, 255
_CODES = 0x110000
# Hamza is written or left out at will, and ta marbuta is often typed as ha.
_ARABIC = str.maketrans("ةۀھ", "ههه", "ء")

# Filled in as characters turn up: all of Unicode would take seconds.
_ONE = np.full(_CODES, _UNSEEN, np.uint8)
_FOUR = np.zeros(_CODES, "<u4")
_WIDTH = np.zeros(_CODES, np.uint8)


@lru_cache(maxsize=1 << 16)
def _spelled(code: int) -> bytes:
    if chr(code) == BORDER:
        return BORDER.encode()
    # Folded singly, or accents would be joined to their letters again.
    parts = "".join(map(fold, unicodedata.normalize("NFKD", fold(chr(code))))).translate(_ARABIC)
    kept = (c for c in parts if c.isalnum() or unicodedata.category(c) == "Mc")
    return b"".join(map(_letter, kept))[:4]


def _letter(char: str) -> bytes:
    """Alphabets share the upper bytes: runs of many letters do not collide by chance."""
    code = ord(str(unicodedata.decimal(char, char)))
    if code < 128:
        return bytes([code])
    # An ideograph says about as much as three letters, and a kana as two.
    width = 3 if 0x3400 <= code < 0xA000 or code >= 0x20000 else 1 + (0x3040 <= code < 0x3100)
    mixed = zlib.crc32(char.encode())
    return bytes(128 + part % 126 for part in (code, mixed, mixed >> 12)[:width])


_ASCII = bytes((_spelled(code) or b"\0")[0] for code in range(128)).ljust(256, b"\0")
_DROPPED = bytes(code for code in range(128) if not _ASCII[code])


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _narrow(codes: NDArray[np.uint32]) -> bytes:
    narrow = _ONE.take(codes, mode="wrap")
    if _UNSEEN not in (data := narrow.tobytes()):
        return data
    for code in np.unique(codes[narrow == _UNSEEN]).tolist():
        spelled = _spelled(code)
        _FOUR[code], _WIDTH[code] = int.from_bytes(spelled, "little"), len(spelled)
        _ONE[code] = _SEVERAL if len(spelled) > 1 else _FOUR[code]
    return _ONE.take(codes).tobytes()


def _without_zeros(data: bytes) -> bytes:
    """Twice as quick as `bytes.translate`, which stumbles at each space."""
    values = np.frombuffer(data, np.uint8)
    kept: bytes = values.take((values != 0).nonzero()[0], mode="wrap").tobytes()
    return kept


def letters(text: str) -> bytes:
    if text.isascii():
        return text.encode().translate(_ASCII, _DROPPED)
    codes = _codes(text)
    narrow = _narrow(codes)
    if _SEVERAL not in narrow:
        return _without_zeros(narrow)
    several = codes[np.frombuffer(narrow, np.uint8) == _SEVERAL]
    if 50 * len(several) > len(codes):
        return _without_zeros(_FOUR.take(codes).tobytes())
    parts = _without_zeros(narrow).split(bytes([_SEVERAL]))
    between = [*map(_spelled, several.tolist()), b""]
    return b"".join([each for pair in zip(parts, between, strict=True) for each in pair])


def ends(text: str) -> NDArray[np.int32]:
    """For each character, how many letters there are up to and with it."""
    codes = _codes(text)
    _narrow(codes)
    return np.cumsum(_WIDTH.take(codes), dtype=np.int32)
