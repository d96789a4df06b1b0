"""The random order in which a log's requests are drawn. A larger draw goes on from a smaller.

A few requests may be so common that nothing can stand in for them. They are all taken, first. The
rest come a conversation at a time. Where the log is large enough, a light conversation is passed
over by chance and a long one gives only some of its turns, so that those drawn weigh about the
same: the heaviest limits how much any one of them can tell.
"""

import math
from collections.abc import Iterator
from hashlib import blake2b

import numpy as np

from ownbench.core.keys import message_pairs
from ownbench.features.traffic.draw import Drawn, chances
from ownbench.features.traffic.survey import Census
from ownbench.stats.sample import Floats

# A request is in the census if it has this many times the usual rows, and this share of the log.
_TIMES_USUAL, _LEAST_SHARE, _MOST_COMMON = 20, 0.002, 60
# Evening out the weights leaves at least this many conversations to draw from.
_POOL = 2000


def common(census: Census) -> list[Drawn]:
    """Return the commonest requests. A weight in a column shows no repeats, and makes none."""
    rows, frequency = np.array(census.rows), np.array(census.frequency)
    often = (rows >= _TIMES_USUAL * np.median(rows)) & (frequency >= _LEAST_SHARE * frequency.sum())
    groups = sorted(np.flatnonzero(often).tolist(), key=lambda group: -frequency[group])
    return [Drawn(group, float(frequency[group]), 1.0, ()) for group in groups[:_MOST_COMMON]]


def _lots(seed: int, text: object) -> tuple[float, float]:
    """Return two numbers from 0 to 1, which depend on the text and not on its place in the log."""
    digest = blake2b(f"{seed} {text}".encode("utf-8", "replace"), digest_size=12).digest()
    return int.from_bytes(digest[:6]) / 2**48, int.from_bytes(digest[6:]) / 2**48


def conversations(census: Census, apart: set[int], seed: int) -> Iterator[list[Drawn]]:
    """Yield the requests that are not set `apart`, a conversation at a time."""
    own, shared = np.zeros((len(census), 2)), np.zeros((len(census), 2))
    for group, row in enumerate(census):
        own[group] = _lots(seed, [message_pairs(row.messages), row.task])
        shared[group] = _lots(seed, row.cluster) if row.cluster else own[group]
    groups = np.array([group for group in range(len(census)) if group not in apart], np.intp)
    groups = groups[np.lexsort((own[groups, 0], shared[groups, 0]))]
    starts = np.flatnonzero(np.diff(shared[groups, 0], prepend=-1.0))
    frequency: Floats = np.array(census.frequency)
    weights = np.add.reduceat(frequency[groups], starts) if len(groups) else frequency[:0]
    kept = np.ones(len(weights))
    if len(weights) > _POOL:
        kept = np.maximum(chances(weights, _POOL), weights / weights.max())
    # What each stands for, unless it is heavier than that itself.
    usual = float((weights / kept).min(initial=math.inf))
    for start, end, weight, chance in zip(starts, [*starts[1:], None], weights, kept, strict=False):
        turns = groups[start:end].tolist()
        if shared[turns[0], 1] < chance:
            taken = turns[: math.ceil(weight / usual - 1e-9)] if len(weights) > _POOL else turns
            share = float(chance) * len(taken) / len(turns)
            yield [Drawn(group, float(frequency[group]), share, ()) for group in taken]
