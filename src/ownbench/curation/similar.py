"""Near-duplicates: those that are one request, and those that must share a half."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ownbench.core.likeness import request_form
from ownbench.core.sealed import Passages, passages, small_talk
from ownbench.core.sets import Member

_ALIKE = 90
_ROWS_AT_ONCE = 500
_LONGEST = 2000
# Templated traffic is all alike. A family may not take more than this share of the items.
_LARGEST_FAMILY = 0.1


def typo_twins(forms: Sequence[str], kinds: Sequence[Hashable]) -> list[tuple[int, int]]:
    """(kept, merged) pairs that differ by one slip in one long word. The earlier is kept."""
    blanked: dict[Hashable, list[tuple[int, str]]] = defaultdict(list)
    merges = []
    for index, (form, kind) in enumerate(zip(forms, kinds, strict=True)):
        words = form.split()
        # A slip cannot turn 'can' into 'cant' or order 17 into order 18 and stay one request.
        places = [i for i, word in enumerate(words[:60]) if len(word) >= 5 and word.isalpha()]
        keys = (
            [((kind, hash((*words[:i], "", *words[i + 1 :]))), words[i]) for i in places]
            if len(words) >= 4
            else []
        )
        near = (
            k
            for key, word in keys
            for k, other in blanked[key][:50]
            if OSA.distance(word, other, score_cutoff=1) <= 1
        )
        if (kept := next(near, None)) is not None:
            merges.append((kept, index))
        else:
            for key, word in keys:
                blanked[key].append((index, word))
    return merges


def alike(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of canonical texts that are at least 90% the same."""
    others = [text[-_LONGEST:] for text in second]
    for start in range(0, len(first), _ROWS_AT_ONCE):
        rows = [text[-_LONGEST:] for text in first[start : start + _ROWS_AT_ONCE]]
        scores = process.cdist(
            rows, others, scorer=fuzz.ratio, score_cutoff=_ALIKE, dtype=np.uint8, workers=-1
        )
        yield from ((start + int(a), int(b)) for a, b in zip(*np.nonzero(scores), strict=True))


def same_numbers(first: str, second: str) -> bool:
    return re.findall(r"\d+", first) == re.findall(r"\d+", second)


def families(members: Sequence[Member]) -> list[int]:
    """A number for each member. Conversations, near-duplicates and quotations share one."""
    forms = [request_form(member.item.messages) for member in members]
    shared = small_talk(member.item for member in members)
    first_with: dict[str, int] = {}
    links = []
    for index, member in enumerate(members):
        cluster = [] if member.item.cluster is None else [f"\0{member.item.cluster}"]
        links += [
            (first_with.setdefault(key, index), index)
            for key in (*passages(member.item, shared), *member.twins, *cluster)
        ]
    quoted = Passages({text: index for text, index in first_with.items() if text[:1] != "\0"})
    links += [(other, index) for index, form in enumerate(forms) for other in quoted.matches(form)]
    close = [(a, b) for a, b in alike(forms, forms) if a < b]
    limit = max(_LARGEST_FAMILY * len(members), 4, _largest(_components(len(members), links)))
    for extra in (close, [(a, b) for a, b in close if same_numbers(forms[a], forms[b])]):
        if _largest(found := _components(len(members), links + extra)) <= limit:
            return found
    return _components(len(members), links)


def _components(size: int, links: Sequence[tuple[int, int]]) -> list[int]:
    ends = np.array(links, dtype=np.intp).reshape(-1, 2)
    graph = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(size, size))
    return [int(label) for label in connected_components(graph, directed=False)[1]]


def _largest(labels: Sequence[int]) -> int:
    return int(np.bincount(labels).max())
