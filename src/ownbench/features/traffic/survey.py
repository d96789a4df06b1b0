"""A log counted and stratified, with the fields that it lacks filled in."""

import json
import marshal
import random
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ownbench.core.concurrency import cores
from ownbench.core.errors import InputError
from ownbench.core.keys import message_pairs
from ownbench.core.likeness import request_keys
from ownbench.core.masking.personal import mask
from ownbench.core.messages import as_stored, from_stored
from ownbench.core.processes import alongside
from ownbench.core.sets import Traffic
from ownbench.core.text import fold, normalise, squeeze
from ownbench.features.traffic.language import Detected, detect
from ownbench.features.traffic.logs.reader import Log, LogOptions
from ownbench.features.traffic.logs.requests import Logged
from ownbench.features.traffic.tagger import Tagger
from ownbench.tables import roles
from ownbench.tables.records import ReadOptions

BLANK = "(blank)"
_BATCH = 20_000
_BATCH_ROWS, _BATCH_CHARACTERS = 500, 500_000
# A shorter log is done about as soon as a worker has started.
_BATCHES_BEFORE_WORKERS = 40
# One reader keeps no more of them busy.
_MOST_WORKERS = 4
_MANY_ROWS = 10
_MESSAGES = Logged._fields.index("messages")

Deriver = Callable[[Sequence[Logged]], Sequence[Mapping[str, str]]]
"""Fills in fields that the log lacks, for a batch of requests."""

DETECTED = Detected._fields
_MOST_STRATA = 10_000
_MOST_TAGGED, _MOST_UNTAGGED, _LANGUAGE_SAMPLE = 5000, 20_000, 2000


def stratum_name(values: Sequence[str]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


def _with_keys(log: Log) -> Generator[tuple[Logged, str], None, None]:
    """Yield each row with its request's key. In a long log, other cores work the keys out."""
    batches = _batches(log)
    for rows, requests in islice(batches, _BATCHES_BEFORE_WORKERS):
        yield from zip(rows, request_keys(requests), strict=True)
    with closing(alongside(request_keys, batches, min(cores() - 1, _MOST_WORKERS))) as keyed:
        for rows, keys in keyed:
            yield from zip(rows, keys, strict=True)


def _batches(log: Log) -> Iterator[tuple[list[Logged], list[Sequence[tuple[str, str]]]]]:
    """Yield a few rows at a time with their requests, and fewer if those are long."""
    rows: list[Logged] = []
    requests: list[Sequence[tuple[str, str]]] = []
    size = 0
    for row in log:
        rows.append(row)
        requests.append(request := message_pairs(row.messages))
        for _, text in request:
            size += len(text)
        if len(rows) == _BATCH_ROWS or size >= _BATCH_CHARACTERS:
            yield rows, requests
            rows, requests, size = [], [], 0
    if rows:
        yield rows, requests


def scene_of(row: Logged) -> str:
    """Return what, beside its words, makes a request another one: its tools, state and so on."""
    if not row.task:
        return ""
    telling = (*roles.OF_THE_SCENE, roles.FOLLOW_UP)
    return json.dumps([row.task.get(role.name) for role in telling], sort_keys=True)


class Spelling:
    """Gives values that differ only in case or Arabic spelling the first spelling seen."""

    def __init__(self, known: Mapping[str, Sequence[str]]) -> None:
        self._exact: dict[tuple[str, str], str] = {}
        self._folded = {(name, fold(value)): value for name in known for value in known[name]}

    def __call__(self, name: str, value: str) -> str:
        if (spelled := self._exact.get((name, value))) is None:
            spelled = self._folded.setdefault(
                (name, fold(mask(value))), mask(squeeze(value))[:200] or BLANK
            )
            if len(self._exact) < 100_000:
                self._exact[name, value] = spelled
        return spelled


@dataclass
class Census:
    """A log's distinct requests. They wait in the file `spool`, with a few numbers in memory."""

    spool: IO[bytes]
    spelling: Spelling
    most_copies: int = 0
    copies: dict[int, list[Logged]] = field(default_factory=dict)
    """A random few of the rows of each request that has many."""
    rows: "array[int]" = field(default_factory=lambda: array("q"))
    frequency: "array[float]" = field(default_factory=lambda: array("d"))
    _offsets: "array[int]" = field(default_factory=lambda: array("q"))
    counts: dict[str, dict[str, float]] = field(default_factory=dict)
    conflicts: int = 0
    # Each request's place among the combinations of the counted fields.
    _combinations: dict[tuple[str, ...], int] = field(default_factory=dict)
    _places: "array[int]" = field(default_factory=lambda: array("q"))

    def read(self, log: Log, counted: Sequence[str], shown: Sequence[str], seed: int) -> None:
        """Count a log's requests. `counted` fields are tallied; `shown` ones are part of one."""
        groups: dict[int, int] = {}
        answers = array("q")
        rng, end = random.Random(seed), 0
        totals: dict[int, float] = defaultdict(float)

        @lru_cache(maxsize=_MOST_STRATA)
        def place_of(*cells: str) -> int:
            values = tuple(map(self.spelling, counted, cells))
            return self._combinations.setdefault(values, len(self._combinations))

        for row, form in _with_keys(log):
            cell = row.fields.__getitem__
            place = place_of(*map(cell, counted))
            totals[place] += row.count
            # Among ten million requests, two share these 64 bits in one log of 300,000.
            key = hash((form, *map(cell, shown), scene_of(row)))
            group = groups.setdefault(key, len(groups))
            answer = hash(normalise(row.reference)) if row.reference else 0
            if group == len(self.frequency):
                self.frequency.append(row.count)
                self.rows.append(1)
                self._offsets.append(end)
                self._places.append(place)
                answers.append(answer)
            else:
                self.frequency[group] += row.count
                self.rows[group] += 1
                if self.most_copies and self.rows[group] > _MANY_ROWS:
                    self._keep_copy(group, row, rng)
                self.conflicts += bool(answer and answers[group] and answer != answers[group])
                # Any copy may stand for the request, so that no stratum owns the common ones.
                # But one with a reference is never given up for one without.
                lucky = rng.random() * self.frequency[group] < row.count
                if not (lucky if bool(answer) == bool(answers[group]) else answer):
                    continue
                self._places[group] = place
                self._offsets[group], answers[group] = end, answers[group] or answer
            cells: list[Any] = list(row)
            cells[_MESSAGES] = list(map(as_stored, row.messages))
            end += self.spool.write(marshal.dumps(cells))
        self.counts = {name: defaultdict(float) for name in counted}
        for values, place in self._combinations.items():
            for name, value in zip(counted, values, strict=True):
                self.counts[name][value] += totals[place]

    def _keep_copy(self, group: int, row: Logged, rng: random.Random) -> None:
        kept = self.copies.setdefault(group, [])
        if len(kept) < self.most_copies:
            kept.append(row)
        elif (place := rng.randrange(self.rows[group] - _MANY_ROWS)) < len(kept):
            kept[place] = row

    def __len__(self) -> int:
        return len(self.frequency)

    def __getitem__(self, group: int) -> Logged:
        self.spool.seek(self._offsets[group])
        row, id_, turns, *rest = marshal.load(self.spool)
        return Logged(row, id_, tuple(map(from_stored, turns)), *rest)

    def __iter__(self) -> Iterator[Logged]:
        return map(self.__getitem__, range(len(self)))

    def values(
        self, rows: Sequence[Logged], names: Sequence[str], derive: Deriver
    ) -> list[dict[str, str]]:
        """Each row's value for each name: the log's own, or else the derived one."""
        return [
            {n: self.spelling(n, row.fields.get(n) or derived.get(n, "")) for n in names}
            for row, derived in zip(rows, derive(rows), strict=True)
        ]

    def stratify(
        self, by: Sequence[str], derive: Deriver
    ) -> tuple[list[tuple[str, ...]], "array[int]"]:
        """The strata, and each request's place among them."""
        if list(by) == list(self.counts):
            return list(self._combinations), self._places
        strata: dict[tuple[str, ...], int] = {}
        codes = array("q")
        rows = iter(self)
        while batch := list(islice(rows, _BATCH)):
            for values in self.values(batch, by, derive):
                codes.append(strata.setdefault(tuple(values.values()), len(strata)))
        return list(strata), codes


@dataclass(frozen=True)
class Recipe:
    """How a log is read and drawn from. It is stored, so that a refresh draws the same way.

    `keep` maps an item's field to the log's column. `tagged` holds, for each field to be filled,
    the [text, value] rows to learn it from, and `ask` the values that a model picks from.
    """

    n: int = 500
    seed: int = 0
    by: Sequence[str] = ()
    oversample: Mapping[str, float] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    keep: Mapping[str, str] = field(default_factory=dict)
    tagged: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    ask: Mapping[str, Sequence[str]] = field(default_factory=dict)
    mask: bool = True


@dataclass(frozen=True)
class LogSource:
    data: Any
    since: date | None = None
    until: date | None = None
    read: ReadOptions | None = None
    extra: Sequence[str] = ()
    """Columns to read if they are there, which are no part of a request."""
    copies: int = 0
    """How many of a common request's rows to keep. With any, one with no reply is left out."""


class Survey:
    """A log that has been counted and stratified, ready to be drawn from."""

    def __init__(self, source: LogSource, recipe: Recipe, census: Census) -> None:
        kept = recipe.keep.values()
        optional = {*DETECTED, *recipe.tagged, *source.extra} - set(kept)
        wanted = list(dict.fromkeys([*recipe.by, *recipe.tagged, *kept, *source.extra]))
        options = LogOptions(
            recipe.columns, wanted, optional, source.since, source.until, bool(source.copies)
        )
        self.log = Log(source.data, options, source.read)
        self.census = census
        census.read(
            self.log,
            [n for n in recipe.by if n not in optional],
            list(recipe.keep.values()),
            recipe.seed,
        )
        self.frequency: NDArray[np.float64] = np.array(census.frequency)
        self.recipe = replace(
            recipe, tagged={n: self._training(n, rows) for n, rows in recipe.tagged.items()}
        )
        self.taggers = {name: self._learn(rows) for name, rows in self.recipe.tagged.items()}
        self.strata, codes = census.stratify(recipe.by, lambda rows: self._derive(rows, recipe.by))
        self.stratum: NDArray[np.intp] = np.array(codes, dtype=np.intp)
        if len(self.strata) > _MOST_STRATA:
            raise InputError(
                f"--by makes {len(self.strata):,} strata, more than the limit of {_MOST_STRATA:,}.",
                "Stratify by columns that sort requests into kinds.",
            )

    def values(self, rows: Sequence[Logged], names: Sequence[str]) -> list[dict[str, str]]:
        return self.census.values(rows, names, lambda batch: self._derive(batch, names))

    def traffic(self) -> Traffic:
        by, census, log = self.recipe.by, self.census, self.log
        totals = np.bincount(self.stratum, self.frequency, len(self.strata)).tolist()
        shares: dict[str, dict[str, float]] = {name: defaultdict(float) for name in by}
        for values, requests in zip(self.strata, totals, strict=True):
            for name, value in zip(by, values, strict=True):
                shares[name][value] += requests
        shares |= census.counts
        rng = random.Random(self.recipe.seed)
        size = min(_LANGUAGE_SAMPLE, round(sum(totals)))
        if "language" not in shares:
            groups = range(len(census))
            exact = len(census) <= _LANGUAGE_SAMPLE
            picked = groups if exact else rng.choices(groups, census.frequency, k=size)
            shares["language"] = defaultdict(float)
            for group, found in zip(
                picked, self.values([census[g] for g in picked], ["language"]), strict=True
            ):
                shares["language"][found["language"]] += (
                    census.frequency[group] if exact else sum(totals) / size
                )
        return Traffic(
            source=log.name,
            requests=sum(totals),
            strata=dict(zip(map(stratum_name, self.strata), totals, strict=True)),
            shares={
                name: dict(sorted(counts.items(), key=lambda c: -c[1]))
                for name, counts in shares.items()
            },
            sampled=size,
            first=log.first.isoformat() if log.first else None,
            last=log.last.isoformat() if log.last else None,
        )

    def _training(self, name: str, given: Sequence[Sequence[str]]) -> list[Sequence[str]]:
        """The rows that the user tagged, in the log itself or beside it."""
        rows = [*given]
        if name in self.log.present:
            rows += [
                [r.messages[-1].content, r.fields[name]] for r in self.census if r.fields[name]
            ]
        rows = random.Random(0).sample(rows, _MOST_TAGGED) if len(rows) > _MOST_TAGGED else rows
        if not rows:
            raise InputError(
                f"no row is tagged with '{name}'.",
                f"Fill a column '{name}' for a few hundred rows, in the log or in a --tags file.",
            )
        return [[mask(text), self.census.spelling(name, value)] for text, value in rows]

    def _learn(self, rows: Sequence[Sequence[str]]) -> Tagger:
        size = len(self.census)
        others = random.Random(0).sample(range(size), min(size, _MOST_UNTAGGED))
        untagged = [mask(self.census[group].messages[-1].content) for group in others]
        return Tagger([row[0] for row in rows], [row[1] for row in rows], untagged)

    def _derive(self, rows: Sequence[Logged], names: Sequence[str]) -> list[dict[str, str]]:
        texts = [row.messages[-1].content for row in rows]
        found: list[dict[str, str]] = [{} for _ in rows]
        if set(names) & set(DETECTED) - self.log.present:
            found = [detect(text)._asdict() for text in texts]
        for name in set(names) & self.taggers.keys():
            known = {row[0]: row[1] for row in self.recipe.tagged[name]}
            masked = list(map(mask, texts))
            for values, text, tag in zip(
                found, masked, self.taggers[name].tag(masked), strict=True
            ):
                values[name] = known.get(text, tag)
        return found


@contextmanager
def surveyed(source: LogSource, recipe: Recipe, known: Traffic | None = None) -> Iterator[Survey]:
    """Survey a log. `known` traffic lends its spellings, so that strata line up between logs."""
    spelling = Spelling(
        {name: list(counts) for name, counts in (known.shares if known else {}).items()}
    )
    with tempfile.TemporaryFile() as spool:
        yield Survey(source, recipe, Census(spool, spelling, source.copies))
