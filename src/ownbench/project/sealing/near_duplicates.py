"""The one index of near-duplicates: which of many passages does a text hold, lightly edited?

Passages and texts are the output of `bare_text.bare`. A passage is found in three ways:

- word for word, by its first words and its length, which never fails;
- with edits, by short runs of letters (seeds) that say where to compare it, letter by letter;
- as an excerpt, if it is long, by the share of its rare seeds that the text has.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Levenshtein, Prefix

Hashes = NDArray[np.uint64]
Places = NDArray[np.intp]

_LONG = 160
"""The letters from which a passage has sparse seeds only."""
_SPARSE_SIZE = 16
_RARE = 5
"""A seed is rare if it stands in at most this many places."""

_BUDGET, _MOST_PER_SEED = 2000, 400
_FEWEST_LEADS, _LEADS, _LETTERS_PER_LEAD = 3, 10, 100
# The share of a passage's seeds from which it is followed up, though better leads were found.
_PROMISING = 0.2
# Seeds belong to one lead if no more than a word was added or dropped between them.
_DRIFT = 20
_BASE = 0x9E3779B97F4A7C15

# 'thanks a lot' inside a longer text gives nothing away; it counts only as a whole request.
_TELLING_WORDS, _TELLING_LETTERS = 4, 20
# The share of a passage's letters that may be edited, if the text is nothing else and if it is.
_EDITS_IF_WHOLE, _EDITS_IF_QUOTED = 0.16, 0.12
_EDITS_OF_FILLING = 0.3
_SHORTEST_EDITED_QUOTE = 16
_NUMBER = re.compile(r"\d+")
# The longest word that may be added, dropped, or left before the first seed.
_LONGEST_WORD = 20
# An excerpt has at least this many rare seeds, about 80 letters, and a third of its passage's.
_EXCERPT_SEEDS = 10


# Short runs of letters (seeds), which say which passages a text may hold, and where.
#
# A search follows the rarest seeds only, up to a budget that grows with the text. So its time does
# not depend on the number of passages, even if they all share a template.


class _Scale(NamedTuple):
    """Passages of `shortest` to `longest` letters have seeds of `size`, one in `thinning`."""

    size: int
    shortest: int
    longest: float
    thinning: int = 1


# Small seeds survive an edit of a short passage. Large ones stay rare among many passages.
_TINY = _Scale(3, 0, 15)
_SPARSE = _Scale(_SPARSE_SIZE, 48, np.inf, 8)
_SCALES = (_TINY, _Scale(5, 12, 47), _Scale(10, 16, _LONG - 1), _SPARSE)


class _Lead(NamedTuple):
    """A passage that is worth comparing.

    Each shift is where in the text the passage would start, going by its first or its last seed.
    `rare` counts the rare seeds that the two share.
    """

    passage: int
    first_shift: int
    last_shift: int
    rare: int


class _SeedTable:
    """The seeds of all passages, sorted by their hash."""

    def __init__(self, passages: Iterable[str]) -> None:
        """Index the passages, each given as its letters without spaces."""
        self._scales: set[_Scale] = set()
        hashes, offsets, sizes = [np.zeros(0, np.uint64)], [np.zeros(0, np.int32)], []
        for letters in passages:
            scales = [s for s in _SCALES if s.shortest <= len(letters) <= s.longest]
            self._scales.update(scales)
            places, own = _seeds(letters, scales)
            hashes.append(own)
            offsets.append(places.astype(np.int32))
            sizes.append((len(own), len(letters)))
        seeds, lengths = np.array(sizes, np.intp).reshape(-1, 2).T
        # The seeds of a whole short passage, or of 100 letters of a long one, are worth 1.
        self._worth = np.maximum(lengths / 100, 1) / np.maximum(seeds, 1)
        every = np.concatenate(hashes)
        hashes.clear()
        order = np.argsort(every, kind="stable")
        self._hashes = every[order]
        self._offsets = np.concatenate(offsets)[order]
        self._owners = np.repeat(np.arange(len(seeds), dtype=np.int32), seeds)[order]

    def of_text(self, letters: str, *, whole: bool) -> tuple[Places, Hashes]:
        """Return the seeds of a text that is to be searched, and where each stands."""
        scales = [
            scale
            for scale in _SCALES
            if scale in self._scales
            and (scale != _TINY or (whole and len(letters) <= _TINY.longest + _DRIFT))
        ]
        return _seeds(letters, scales)

    def counts(self, hashes: Hashes) -> Places:
        """Return in how many places each seed stands."""
        return self._hashes.searchsorted(hashes, "right") - self._hashes.searchsorted(hashes)

    def leads(
        self, places: Places, hashes: Hashes, length: int, known: Collection[int]
    ) -> Iterator[_Lead]:
        """Yield the likeliest passages for a text of `length` letters, apart from the `known`."""
        rows, places, counts = self._rarest(places, hashes, _BUDGET + length)
        if not len(rows):
            return
        owners, offsets = self._owners[rows], self._offsets[rows]
        shifts = places - offsets
        lines = (owners.astype(np.int64) << 32) + shifts
        order = lines.argsort()
        lines, counts = lines[order], counts[order]
        starts = np.flatnonzero(np.concatenate([[True], lines[1:] - lines[:-1] > _DRIFT]))
        # A list that was cut names only the first passages, which must not outvote the others.
        votes = np.add.reduceat(np.where(counts > _MOST_PER_SEED, 1e-4, 1.0), starts)
        passages = owners[order[starts]]
        most = _LEADS + length // _LETTERS_PER_LEAD + len(known)
        scores = votes * self._worth[passages]
        best = np.argsort(-scores, kind="stable")[:most]
        best = best[: max(np.count_nonzero(scores[best] >= _PROMISING), _FEWEST_LEADS + len(known))]
        # Packed, so that one reduction finds the shifts of each lead's first and last seed.
        packed = (offsets[order].astype(np.int64) << 32) + (shifts[order] + 2**31)
        first, last = (
            (pick.reduceat(packed, starts)[best] & 2**32 - 1) - 2**31
            for pick in (np.minimum, np.maximum)
        )
        rare = np.add.reduceat(counts <= _RARE, starts, dtype=np.intp)[best]
        columns = (column.tolist() for column in (passages[best], first, last, rare))
        yield from (lead for lead in map(_Lead, *columns) if lead.passage not in known)

    def _rarest(self, places: Places, hashes: Hashes, budget: int) -> tuple[Places, Places, Places]:
        """Return the table's rows for the rarest seeds, each with its seed's place and count."""
        # In order, each search starts from the one before, and far less of the table is read.
        order = hashes.argsort()
        places, hashes = places[order], hashes[order]
        firsts = self._hashes.searchsorted(hashes)
        held = np.flatnonzero(self._hashes.take(firsts, mode="clip") == hashes)
        if not len(held):
            return held, held, held
        counts = self._hashes.searchsorted(hashes[held], "right") - firsts[held]
        order = counts.argsort(kind="stable")
        taken = np.minimum(counts[order], _MOST_PER_SEED)
        ends = taken.cumsum()
        within = int(ends.searchsorted(budget, "right"))
        order, taken, ends = order[:within], taken[:within], ends[:within]
        rows = np.arange(taken.sum()) + (firsts[held[order]] - ends + taken).repeat(taken)
        return rows, places[held[order]].repeat(taken), counts[order].repeat(taken)


def _sparse_seeds(letters: str) -> Hashes:
    """Return the distinct seeds of a long passage."""
    return np.unique(_seeds(letters, [_SPARSE])[1])


def _seeds(letters: str, scales: Iterable[_Scale]) -> tuple[Places, Hashes]:
    """Hash every run of each scale's size. Sums of powers give each hash by one subtraction."""
    codes = np.frombuffer(letters.encode("utf-32-le", "replace"), np.uint32)
    powers, inverses = _powers(max(len(codes).bit_length(), 12))
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(codes * powers[: len(codes)], out=sums[1:])
    places, hashes = [np.zeros(0, np.intp)], [np.zeros(0, np.uint64)]
    for size, _, _, thinning in scales:
        if size <= len(codes):
            own = (sums[size:] - sums[:-size]) * inverses[: len(sums) - size]
            # Chosen by their hash, so that a text and a passage choose the same ones.
            kept = np.flatnonzero(own < 2**64 // thinning) if thinning > 1 else np.arange(len(own))
            places.append(kept)
            hashes.append(own[kept])
    return np.concatenate(places), np.concatenate(hashes)


@lru_cache(maxsize=4)
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    """Return 2**bits powers of the base, from its square, and as many of its inverse."""
    base, inverse = (np.full(2**bits, n, np.uint64) for n in (_BASE, pow(_BASE, -1, 2**64)))
    return base.cumprod() * np.uint64(_BASE), inverse.cumprod()


class Match(NamedTuple):
    """Passage number `passage` stands from letter `start` to `end` of a text, with some `edits`."""

    passage: int
    start: int
    end: int
    edits: int = 0
    verbatim: bool = False
    excerpt: Hashes | None = None
    """If only a part of it stands there, the seeds of that part."""


def is_telling(form: str) -> bool:
    """Whether a text is long enough to be recognised inside another."""
    return form.count(" ") + 1 >= _TELLING_WORDS or len(form) >= _TELLING_LETTERS


class NearDuplicates:
    def __init__(self, passages: Sequence[str], fillings: Mapping[str, str] | None = None) -> None:
        """Index distinct passages. `fillings` has the own words of those in a template."""
        self._fillings = fillings or {}
        self.passages = passages
        self._numbers = {passage: number for number, passage in enumerate(passages)}
        self._lengths: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for passage in filter(is_telling, passages):
            self._lengths[tuple(passage.split(maxsplit=3)[:3])].add(len(passage))
        self._widths = sorted({len(start) for start in self._lengths})

    def __contains__(self, form: str) -> bool:
        return form in self._numbers

    def letters(self, number: int) -> str:
        return self.passages[number].replace(" ", "")

    def search(self, form: str, *, whole: bool) -> Iterator[Match]:
        """Yield the passages that a text holds: first those that it holds word for word.

        A text that is `whole` is a request and nothing else. It may then be a passage that is too
        short to be recognised inside a longer text.
        """
        found = set()
        for match in self.verbatim(form, whole=whole):
            found.add(match.passage)
            yield match
        yield from self.edited(form, whole=whole, known=found)

    def edited(self, form: str, *, whole: bool, known: Collection[int] = ()) -> Iterator[Match]:
        """Yield the passages that a text holds with edits or in part, apart from the `known`."""
        letters = form.replace(" ", "")
        if not self.passages or not (whole or len(letters) >= _TELLING_LETTERS):
            return
        places, hashes = self._seeds.of_text(letters, whole=whole)
        for lead in self._seeds.leads(places, hashes, len(letters), known):
            match = self._as_whole(lead.passage, form, letters) if whole else None
            match = match or self._as_quote(lead, letters)
            if match and not self._has_filling(match, letters):
                match = None
            if match := match or self._as_excerpt(lead, places, hashes):
                yield match

    def verbatim(self, form: str, *, whole: bool) -> Iterator[Match]:
        """Yield the passages that a text is, or holds word for word."""
        if whole and form in self._numbers:
            yield Match(self._numbers[form], 0, len(form) - form.count(" "), verbatim=True)
        words = form.split()
        starts = [
            (index, lengths)
            for width in self._widths
            for index, key in enumerate(zip(*(words[n:] for n in range(width)), strict=False))
            if (lengths := self._lengths.get(key))
        ]
        if not starts:
            return
        offsets = list(accumulate((len(word) + 1 for word in words), initial=0))
        boundaries = {offset - 1: index for index, offset in enumerate(offsets)}
        for index, lengths in starts:
            start = offsets[index]
            if len(lengths) < len(words):
                ends = [start + n for n in lengths if start + n in boundaries]
            else:
                ends = [end for end in boundaries if end - start in lengths]
            for end in sorted(ends):
                number = self._numbers.get(form[start:end])
                if number is not None and not (whole and end - start == len(form)):
                    yield Match(number, start - index, end - boundaries[end] + 1, verbatim=True)

    def lacks(self, excerpt: Hashes) -> bool:
        """Whether enough of another index's excerpt is in none of these passages to be one."""
        return int(np.count_nonzero(self._seeds.counts(excerpt) == 0)) >= _EXCERPT_SEEDS

    @cached_property
    def _seeds(self) -> _SeedTable:
        return _SeedTable(map(self.letters, range(len(self.passages))))

    def _has_filling(self, match: Match, letters: str) -> bool:
        """Whether the filling matches too. Beside a long template, any would be a light edit."""
        filling = self._fillings.get(self.passages[match.passage], "").replace(" ", "")
        return filling in letters or match.edits <= max(_EDITS_OF_FILLING * len(filling), 2)

    def _as_whole(self, number: int, form: str, letters: str) -> Match | None:
        own = self.letters(number)
        # Every request of four letters is one slip from another.
        allowed = max(int(_EDITS_IF_WHOLE * len(own)), min(2, len(own) // 5))
        if abs(len(own) - len(letters)) > max(allowed, _LONGEST_WORD):
            return None
        edits = _edits(own, letters, max(allowed, 2 * _LONGEST_WORD))
        # In a few words, another number makes another request.
        if len(own) < _SHORTEST_EDITED_QUOTE and _NUMBER.findall(own) != _NUMBER.findall(letters):
            allowed = -1
        if edits <= allowed or (
            len(own) < _LONG and _a_word_apart(self.passages[number].split(), form.split())
        ):
            return Match(number, 0, len(letters), edits)
        return None

    def _as_quote(self, lead: _Lead, letters: str) -> Match | None:
        number, own = lead.passage, self.letters(lead.passage)
        if not is_telling(self.passages[number]):
            return None
        allowed = int(_EDITS_IF_QUOTED * len(own)) if len(own) >= _SHORTEST_EDITED_QUOTE else 0
        start, end = max(lead.first_shift, 0), min(lead.last_shift + len(own), len(letters))
        # Letters that were added or dropped outside the seeds shift an end, and so count twice.
        edits = _edits(own, letters[start:end], 2 * allowed)
        if edits > 2 * allowed:
            return None
        shifts = range(-min(edits, _LONGEST_WORD), min(edits, _LONGEST_WORD) + 1)
        if edits and len(own) < 4 * _LONG:
            starts = [start + n for n in shifts if start + n >= 0]
            start = min(starts, key=lambda at: _edits(own, letters[at:end], edits))
            ends = [end + n for n in shifts if start < end + n <= len(letters)]
            end = min(ends, key=lambda at: _edits(own, letters[start:at], edits))
            edits = _edits(own, letters[start:end], edits)
        return Match(number, start, end, edits) if edits <= allowed else None

    def _as_excerpt(self, lead: _Lead, places: Places, hashes: Hashes) -> Match | None:
        number, own = lead.passage, self.letters(lead.passage)
        if len(own) < _LONG or 2 * lead.rare < _EXCERPT_SEEDS:
            return None
        seeds = _sparse_seeds(own)
        rare = seeds[self._seeds.counts(seeds) <= _RARE]
        held = np.isin(hashes, rare)
        shared = np.unique(hashes[held])
        if len(shared) < max(_EXCERPT_SEEDS, len(rare) / 3):
            return None
        start, end = int(places[held].min()), int(places[held].max()) + _SPARSE_SIZE
        return Match(number, start, end, excerpt=shared)


def _edits(first: str, second: str, most: int) -> int:
    """Count the edits between two texts, up to one more than `most`."""
    # Only Levenshtein has a quick way for long texts. It counts two swapped letters twice.
    metric = OSA if len(first) < _LONG else Levenshtein
    return int(metric.distance(first, second, score_cutoff=most))


def _a_word_apart(first: list[str], second: list[str]) -> bool:
    """Whether one has a word more than the other, or both have the same words in another order.

    A word such as 'top-up' is two bare words, so two side by side count as one if enough is left.
    """
    shorter, longer = sorted((first, second), key=len)
    gap = len(longer) - len(shorter)
    if gap == 0:
        return sorted(first) == sorted(second)
    if gap > 2 or len(shorter) <= gap:
        return False
    at = Prefix.similarity(shorter, longer)
    return shorter[at:] == longer[at + gap :]
