"""Families of members that must share a half: conversations, near-duplicates and quotations."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

import scipy

from ownbench.core.sets import Member
from ownbench.core.types import Item
from ownbench.project.sealing.bare_text import bare_readings
from ownbench.project.sealing.near_duplicates import NearDuplicates
from ownbench.project.sealing.sealed import SHARED_BY, Known, known_by, other_texts, readings

# A half that lacked a larger family would no longer stand for the traffic.
_LARGE_SHARE, _LARGE = 0.05, 10
# Form letters share this much of their words, and may be this share of the items in all.
_FORM_LETTER, _MOST_FORM_LETTERS = 0.8, 0.25
_NAME = 28
# Within a template, two requests are near-duplicates if this much of what fills it is the same.
_SAME_FILLING = 0.5

Link = tuple[int, int]


class Families:
    """Members, by position, sorted into families. `number` has the family of each.

    A large family is dealt with alone, and never affects the others:

    - Form letters, which many people send, are no secret. They are `common`, to be kept open and
      scored with both halves.
    - Otherwise the family is taken for a template, and falls apart by what fills it.

    A request that other families hold word for word, as in their rubric, is `quoted`. It cannot be
    sealed.
    """

    def __init__(self, members: Sequence[Member]) -> None:
        self._known = known_by(members)
        self._owners: dict[str, list[int]] = defaultdict(list)
        for position, own in enumerate(self._known):
            for passage in own.passages:
                self._owners[passage].append(position)
        # A filling as short as a name does not set form letters apart.
        fillings = {
            k.whole: k.filling for k in self._known if k.filling and len(k.filling) >= _NAME
        }
        self._index = NearDuplicates(list(self._owners), fillings)
        self._in_text = cache(self._found_in_text)
        self._templates: dict[int, _Template] = {}
        self._large = max(_LARGE_SHARE * len(members), _LARGE)
        self.common: set[int] = set()

        links: dict[Link, bool] = {}
        texts = [{*other_texts(member.item), *member.given} for member in members]
        # A rubric or a system prompt is no one item's, and makes no family of those that have it.
        shared = {text for text, n in Counter(chain(*texts)).items() if n >= SHARED_BY}
        for position, member in enumerate(members):
            filling = fillings.get(self._known[position].whole)
            for other, verbatim in self._found_in(member.item, texts[position] - shared, filling):
                links[position, other] = verbatim or links.get((position, other), False)
        bound = list(self._bound(members))
        self.number = self._divided(_numbered(len(members), bound), bound, list(links))
        self.quoted = {
            b for (a, b), verbatim in links.items() if verbatim and self.number[a] != self.number[b]
        }
        self.quoted.update(p for text in shared for p, verbatim in self._in_text(text) if verbatim)

    def given_away_by(self, items: Iterable[Item], texts: Iterable[str] = ()) -> set[int]:
        """Return the members that a reader of these items and texts has as good as seen."""
        found = {position for text in texts for position, _ in self._in_text(text)}
        for item in items:
            for position, verbatim in self._found_in(item, other_texts(item)):
                template = self._templates.get(position)
                if verbatim or template is None:
                    found.add(position)
                    continue
                fillings = map(
                    template.filling, (readings(item.messages)[0], self._known[position].whole)
                )
                if template.likeness(*fillings) >= _SAME_FILLING:
                    found.add(position)
        return found

    def with_kin(self, positions: Iterable[int]) -> set[int]:
        """Return these members and the rest of their families."""
        numbers = {self.number[position] for position in positions}
        return {position for position, number in enumerate(self.number) if number in numbers}

    def _bound(self, members: Sequence[Member]) -> Iterator[Link]:
        """Yield the links that are never cut: one conversation, or the very same passage."""
        talks = defaultdict(list)
        for position, member in enumerate(members):
            if member.item.cluster is not None:
                talks[member.item.cluster].append(position)
        for first, *rest in (*talks.values(), *self._owners.values()):
            yield from ((first, other) for other in rest)

    def _found_in(
        self, item: Item, texts: Iterable[str], filling: str | None = None
    ) -> Iterator[tuple[int, bool]]:
        """Yield each member that the gate would find in a request or `texts`, and if verbatim."""
        forms = readings(item.messages)
        if filling is not None:
            # The template is the same each time, so edits are looked for only in what fills it.
            for match in self._index.verbatim(forms[0], whole=True):
                yield self._owners[self._index.passages[match.passage]][0], True
            forms = [filling]
        yield from self._search(forms, whole=True)
        for text in texts:
            yield from self._in_text(text)

    def _found_in_text(self, text: str) -> list[tuple[int, bool]]:
        return list(self._search(bare_readings(text), whole=False))

    def _search(self, forms: Sequence[str], *, whole: bool) -> Iterator[tuple[int, bool]]:
        for form in forms:
            for match in self._index.search(form, whole=whole):
                # The passage's other owners are bound to its first.
                yield self._owners[self._index.passages[match.passage]][0], match.verbatim

    def _divided(self, units: list[int], bound: list[Link], links: list[Link]) -> list[int]:
        """Number the families, given the `units` that bound links alone make."""
        size = len(units)
        groups = defaultdict(list)
        for position, number in enumerate(_numbered(size, [*bound, *links])):
            groups[number].append(position)
        unit_sizes = Counter(units)
        large = [
            (group, _Template([self._known[position] for position in group]))
            for group in groups.values()
            if len(group) > max(self._large, 2 * max(unit_sizes[units[p]] for p in group))
        ]
        letters = {p for group, template in large if template.is_form_letter for p in group}
        if len(letters) <= _MOST_FORM_LETTERS * size:
            self.common = letters
        for group, template in large:
            if group[0] not in self.common:
                self._templates |= dict.fromkeys(group, template)

        joined = scipy.cluster.hierarchy.DisjointSet(range(size))
        for a, b in (*bound, *(link for link in links if link[0] not in self._templates)):
            joined.merge(a, b)
        filling = {
            p: template.filling(self._known[p].whole) for p, template in self._templates.items()
        }
        weighed = (
            (self._templates[a].likeness(filling[a], filling[b]), a, b)
            for a, b in links
            if a in filling and a != b
        )
        # The closest pairs are joined first, so that a limit on size cuts the weakest links.
        for _, a, b in sorted((each for each in weighed if each[0] >= _SAME_FILLING), reverse=True):
            if joined.subset_size(a) + joined.subset_size(b) <= self._large:
                joined.merge(a, b)
        return [joined[position] for position in range(size)]


class _Template:
    """The words of one large family, each weighed by how few of its members have it."""

    def __init__(self, known: Sequence[Known]) -> None:
        forms = [each.whole for each in known]
        self._size = len(forms)
        self._counts = Counter(word for form in forms for word in set(form.split()))
        usual = {word for word, n in self._counts.items() if n >= _FORM_LETTER * self._size}
        shares = (
            statistics.fmean(w in usual for w in form.split() or [""]) for form in forms[:200]
        )
        filled = statistics.median(len(each.filling or "") for each in known) >= _NAME
        self.is_form_letter = statistics.median(shares) >= _FORM_LETTER and not filled

    def filling(self, form: str) -> frozenset[str]:
        """Return the words of a text that are not the template's."""
        return frozenset(word for word in form.split() if 2 * self._counts[word] < self._size)

    def likeness(self, first: frozenset[str], second: frozenset[str]) -> float:
        """Return how much of the lesser filling the other has too, from 0 to 1."""
        # Two fillings that share no rare word are not alike, even if that is all that one has.
        least = math.log(max(self._size / 4, 2))
        return self._weight(first & second) / max(least, min(map(self._weight, (first, second))))

    def _weight(self, words: frozenset[str]) -> float:
        return sum(math.log(self._size / max(self._counts[word], 1)) for word in words)


def _numbered(size: int, links: Iterable[Link]) -> list[int]:
    joined = scipy.cluster.hierarchy.DisjointSet(range(size))
    for a, b in links:
        joined.merge(a, b)
    return [joined[position] for position in range(size)]
