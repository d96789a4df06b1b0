"""Finding the few places in a run of letters that are worth a closer look.

The items are indexed at every offset, so the corpus need only be looked up at every eighth: a
shared run of `width + stride - 1` letters is always hit.
"""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Places = NDArray[np.int64]

WIDTH, STRIDE = 32, 8
RUN = WIDTH + STRIDE - 1
_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F), np.uint64(0xD6E8FEB86659FD93)


def hashes(data: bytes, width: int, stride: int = 1) -> Hashes:
    """Of the windows that start at 0, stride, ... A window is 4, 8, 16 or 32 bytes."""
    word = min(width, 8)
    if len(data) < width:
        return np.zeros(0, np.uint64)
    count = (len(data) - word) // stride + 1
    mixed: Hashes = np.ndarray(count, f"<u{word}", data, strides=(stride,)) * _ODD[0]
    if width > word:
        step = word // stride
        # Without this, the last letters of each word would reach only the top bits.
        mixed ^= mixed >> np.uint64(32)
        mixed = mixed[:-step] * _ODD[1] + mixed[step:]
        if width == WIDTH:
            mixed = mixed[: -2 * step] * _ODD[2] + mixed[2 * step :]
    return mixed


class Seeds:
    """Windows of the needles: the hash of each, its needle, and its offset in that."""

    def __init__(
        self, width: int, stride: int, keys: Hashes, needles: Places, offsets: Places
    ) -> None:
        order = np.argsort(keys, kind="stable")
        self._width, self._stride, self._keys = width, stride, keys[order]
        self._needles = needles[order].astype(np.int32)
        self._offsets = offsets[order].astype(np.int32)
        bits = min(max(len(keys).bit_length() + 5, 14), 27)
        self._shift = np.uint64(64 - bits)
        self._sieve = np.zeros(1 << bits, bool)
        self._sieve[keys >> self._shift] = True

    def find(self, data: bytes) -> tuple[Places, Places, Places]:
        """For each hit: its needle, where that would start, and where the hit is."""
        found = hashes(data, self._width, self._stride)
        at = np.flatnonzero(self._sieve.take((found >> self._shift).view(np.int64), mode="wrap"))
        first = np.searchsorted(self._keys, found[at])
        real = self._keys.take(first, mode="clip") == found[at]
        at, first = at[real], first[real]
        many = np.searchsorted(self._keys, found[at], "right") - first
        rows = np.repeat(first - np.cumsum(many) + many, many) + np.arange(many.sum())
        hits = np.repeat(at * self._stride, many)
        return self._needles[rows].astype(np.int64), hits - self._offsets[rows], hits
