"""A log as the target of `run`: telling that it is one, and drawing its first requests."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ownbench.core import layout
from ownbench.core.errors import InputError, NoReferencesError
from ownbench.core.masking.hints import KINDS
from ownbench.core.numbers import plain_number
from ownbench.core.secrets import masked, scrub
from ownbench.core.sets import Member
from ownbench.core.text import count, listing, name_key
from ownbench.core.types import LOGGED, Candidate, Item, Reply
from ownbench.features.review import order
from ownbench.features.review.latency import Latencies, latency_columns
from ownbench.features.traffic.draw import Draw, members_of
from ownbench.features.traffic.draw import Drawn as Request
from ownbench.features.traffic.logs import shapes
from ownbench.features.traffic.logs.layout import vocabulary
from ownbench.features.traffic.logs.reader import NO_REPLY, Log, LogOptions
from ownbench.features.traffic.logs.requests import Logged
from ownbench.features.traffic.sample import MOST_ITEMS
from ownbench.features.traffic.survey import LogSource, Recipe, Survey, surveyed
from ownbench.models.logged import logged_replies
from ownbench.models.registry import SERVED, split_model
from ownbench.project.folder import Project
from ownbench.project.progress import Progress
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import runs, seals
from ownbench.project.store.database import store_or_empty
from ownbench.project.store.run_record import LogDraw
from ownbench.running.options import Options, RunArguments
from ownbench.running.tasks import Drawn, Task, locate, recorded_columns, templates_of
from ownbench.scoring.judges.kinds import PASSAGES
from ownbench.scoring.votes import MOST_READ
from ownbench.tables import roles
from ownbench.tables.items import ItemFile, read_choices
from ownbench.tables.reader import file_fingerprint, read_table
from ownbench.tables.table import Table

FIRST_DRAW = 500

_HEAD = 200
# What Langfuse, LangSmith and LiteLLM call a request's cost, besides the usual names.
_COSTS = (*roles.COST.names, "calculatedTotalCost", "totalCost", "response_cost", "spend")
# A shorter text under a name such as `context` says where the request came from.
_SHORTEST_PASSAGE = 80
_NEVER_ANSWERS = (roles.ID, roles.INPUT, roles.CLUSTER, roles.WEIGHT, roles.SYSTEM, roles.CHOICES)


class LogTarget:
    """The file that `run` was given, read as a log."""

    def __init__(
        self,
        arguments: RunArguments,
        options: Options,
        candidates: Sequence[Candidate],
        home: Project,
    ) -> None:
        self._arguments, self._options, self._home = arguments, options, home
        self._candidates, self._task = candidates, Task.of(options)
        _, self._entry, self._source = locate(arguments.target, options.data, home)
        self._read = self._task.read_options(self._entry)
        self._chosen = self._task.columns(self._entry)
        self._latency = self._chosen.pop("latency", None)
        self._templates = templates_of(self._entry, self._task, candidates)

    @cached_property
    def _head(self) -> Table | None:
        """The first rows, unless the log is no plain table, or can be read only once."""
        if self._is_piped:
            return None
        known = [*vocabulary(self._chosen, ()), *roles.REFERENCE.names]
        try:
            return read_table(self._source, known, self._read, as_shown=True, most=_HEAD)
        except InputError:
            return None

    def _filled(self, names: Sequence[str]) -> str | None:
        """Return the column that has the first of these names and is not empty."""
        head = self._head
        columns = {name_key(c): c for c in head.columns if not head.is_empty(c)} if head else {}
        return next((columns[key] for key in map(name_key, names) if key in columns), None)

    def _reference(self) -> str | None:
        """Name the column of right answers. In a log, `answer` or `category` is none."""
        if (chosen := self._chosen.get("reference")) is not None:
            return None if chosen == "none" else chosen
        return self._filled(" ".join(roles.REFERENCE.tiers[:-2]).split())

    def explains(self, fault: InputError) -> bool:
        """Whether it could not be read as items because it is a log.

        A table with a column that might hold right answers is none, unless it shows that it is.
        """
        if self._reference() or self._is_piped:
            return False
        columns = {role: name for role, name in self._chosen.items() if role != "reference"}
        log = Log(self._source, LogOptions(columns | {"choices": "none"}), self._read)
        try:
            first = next(iter(log))
        except InputError:
            return False
        if log.shape != shapes.TABLE.name:
            return True
        named = self._task.scorers_in(self._entry, self._home)
        if named or self._head is None or not isinstance(fault, NoReferencesError):
            return False
        if self._chosen.get("reference") == "none":
            return True
        shows_it = first.reply or self._filled(shapes.TIMES.split())
        return not self._filled(roles.REFERENCE.names) and bool(shows_it or not self._spare())

    @property
    def _is_piped(self) -> bool:
        return isinstance(self._source, str) and self._source == "-"

    def _spare(self) -> list[str]:
        assert self._head is not None
        used = [*self._chosen.values(), *recorded_columns(self._candidates), *roles.SLICE_NAMES]
        used += [*self._templates.shown, *self._task.by, *PASSAGES.split()]
        used += [name for role in (*_NEVER_ANSWERS, *roles.OF_THE_SCENE) for name in role.names]
        keys = set(map(name_key, used))
        columns = (name for name in self._head.columns if not self._head.is_empty(name))
        return [n for n in columns if name_key(n) not in keys and not name_key(n).endswith("id")]

    def _passages(self) -> str | None:
        if (name := self._filled(PASSAGES.split())) is None or self._head is None:
            return None
        return name if max(map(len, self._head.texts(name))) >= _SHORTEST_PASSAGE else None

    def _recipe(self) -> Recipe:
        columns = {role: name for role, name in self._chosen.items() if role != "reference"}
        if reference := self._reference():
            columns["reference"] = reference
        if weight := self._filled(roles.WEIGHT.names):
            columns.setdefault("weight", weight)
        shown = self._templates.shown - {"input", "id", "task", "labels", "choices"}
        kept = [self._passages(), self._filled(roles.CHOICES.names)]
        kept += [self._filled([name]) or name for name in sorted(shown)]
        return Recipe(
            self._size(),
            self._task.protocol.over(self._entry.protocol).seed or 0,
            list(self._task.by or self._entry.by or ()),
            columns=columns,
            keep={name: name for name in kept if name},
            mask=self._arguments.mask,
        )

    def _size(self) -> int:
        """Return how many to draw: by default as many as before, or grades would go unused."""
        if self._options.limit:
            return min(self._options.limit, MOST_ITEMS)
        source = file_fingerprint(self._source)
        with store_or_empty(self._home.root) as db:
            last = runs.latest(db, source=source) if source else None
        return max(FIRST_DRAW, last.record.log.size if last and last.record.log else 0)

    def drawn(self, progress: Progress) -> Options:
        """Return the run's options, with the items that are drawn for it."""
        layout.note_sampling()
        recipe, is_a_candidate = self._recipe(), any(c.model == LOGGED for c in self._candidates)
        copies = MOST_READ if is_a_candidate else 0
        extra = (*_COSTS, *latency_columns(self._latency))
        source = LogSource(self._source, read=self._read, extra=extra, copies=copies)
        with surveyed(source, recipe) as survey:
            if not len(survey.census):
                if fix := survey.log.how_to_read_replies:
                    cause = "its replies are of no shape that is known."
                    raise InputError(cause, fix, where=survey.log.name)
                cause = "it holds no replies, which `logged` stands for."
                fix = "Point to them with --column reply=NAME, or name another candidate."
                raise InputError(cause, fix, where=survey.log.name)
            first, rest, has_more = _first_requests(survey, recipe.n, recipe.seed)
            requests = [*first, *rest]
            draw = members_of(survey, requests, seals.in_force())
            every = _weighted(draw.members, float(survey.frequency.sum()), len(first))
            if not (items := [item for item in every if item.half == "open"]):
                raise InputError("every request that was drawn is sealed.", "Name a newer log.")
            rows = [row for each in requests for row in _rows_of(survey, each)]
            times = Latencies(rows if is_a_candidate else [], self._latency, survey.log.reading)
            pairs = zip(requests, draw.members, strict=True)
            replies = {m.item.id: own for r, m in pairs if (own := _replies(survey, r, m, times))}
            warnings = [*_warnings(survey, len(every) - len(items)), *times.warnings]
            summary = _summary(survey, draw, len(items), times, has_more=has_more)
            record = LogDraw(
                recipe.n,
                has_more and recipe.n < MOST_ITEMS,
                bool(replies),
                asdict(survey.traffic()),
                asdict(recipe) | {"drawn": time.time()},
                _as_data(self._arguments),
                os.path.relpath(Path.cwd(), self._home.root.resolve()),
            )
        file = ItemFile(tuple(map(self._with_choices, items)), {}, summary, warnings)
        drawn = Drawn(file, replies, record, self._prompt(progress))
        return replace(self._options, drawn=drawn, limit=recipe.n if has_more else None)

    def _with_choices(self, item: Item) -> Item:
        if not (name := self._filled(roles.CHOICES.names)) or self._head is None:
            return item
        cell = Table(self._head.reading, [1], {name: [item.fields[name]]})
        others = {key: value for key, value in item.fields.items() if key != name}
        return replace(item, choices=read_choices(cell, name)[0], fields=others)

    def _prompt(self, progress: Progress) -> str | None:
        """Give models the passages that the logged system had. Own code may find its own."""
        name, kinds = self._passages(), {split_model(c)[0] for c in self._candidates} - {"file"}
        if not name or any(self._templates.prompts) or not kinds or kinds - {*SERVED, "hf"}:
            return None
        progress.note(f"Each request is asked after its '{name}'. --prompt words it otherwise.")
        return f"{{{{ {name_key(name)} }}}}\n\n{{{{ input }}}}"


def _first_requests(
    survey: Survey, size: int, seed: int
) -> tuple[list[Request], list[Request], bool]:
    """Return the census, the first whole conversations, and whether there are more."""
    first, rest = order.common(survey.census), list[Request]()
    for conversation in order.conversations(survey.census, {each.group for each in first}, seed):
        if rest and len(first) + len(rest) >= size:
            return first, rest, True
        rest += conversation
    return first, rest, False


def _weighted(members: Sequence[Member], traffic: float, census: int) -> list[Item]:
    """Return the items. Those after the first `census` stand for all of the other traffic."""
    items = [replace(member.item, references=member.given) for member in members]
    common, rest = items[:census], items[census:]
    drawn = sum(item.weight for item in rest) / (traffic - sum(item.weight for item in common))
    return [
        *(replace(item, cluster=None, variance_factor=0.0) for item in common),
        *(replace(item, chance=item.chance * drawn) for item in rest),
    ]


def _rows_of(survey: Survey, request: Request) -> list[Logged]:
    return survey.census.copies.get(request.group) or [survey.census[request.group]]


def _replies(survey: Survey, request: Request, member: Member, times: Latencies) -> list[Reply]:
    rows, same = _rows_of(survey, request), [member]
    if survey.census.copies.get(request.group):
        same = members_of(survey, [request] * len(rows), Sealed(), rows).members
    return [
        reply
        for row, each in zip(rows, same, strict=True)
        for reply in logged_replies(
            each.item, each.suggestion, each.tool_calls, _cost(row), times.of(row)
        )
    ]


def _cost(row: Logged) -> float | None:
    texts = (row.fields[name].strip("$ ") for name in _COSTS if row.fields.get(name))
    text = next(texts, "")
    # No request costs a thousand dollars, so a comma can only be the decimal mark.
    cost = plain_number(text, "," if "," in text else ".")
    return None if cost is None or float(cost) < 0 else float(cost)


def _summary(survey: Survey, draw: Draw, items: int, times: Latencies, *, has_more: bool) -> str:
    log, total = survey.log, sum(survey.census.rows)
    columns = log.columns | ({"latency": times.column} if times.column else {})
    taken = "; ".join(f"{role}: {column}" for role, column in columns.items())
    said = [f"Read {count(total, 'request')} from {log.name} ({taken})."]
    if has_more:
        said.append(f"Drew {items:,} at random; the review draws more if it needs them.")
    elif items < total:
        said.append(f"They come to {count(items, 'item')}, weighted by how often each was asked.")
    if found := listing([f"{n:,} × {KINDS[kind]}" for kind, n in draw.masked.items()]):
        said.append(f"Masked {found}. Names and street addresses are not masked.")
    return " ".join(said)


def _warnings(survey: Survey, sealed: int) -> Iterator[str]:
    yield from survey.log.warnings
    if unanswered := survey.log.skipped[NO_REPLY]:
        yield (
            f"Left out {count(unanswered, 'request')} with no reply in the log. If the logged "
            "system failed on those, it looks better here than it is."
        )
    if sealed:
        yield f"Left out {count(sealed, 'request')} that a benchmark has sealed."


def _as_data(arguments: RunArguments) -> dict[str, Any] | None:
    """Return the arguments as JSON data, unless they hold a function, a table or a key."""
    given = {each.name: getattr(arguments, each.name) for each in fields(arguments)}
    given |= {"progress": None, "project": None, "read": arguments.read and asdict(arguments.read)}
    try:
        text = json.dumps({k: v for k, v in given.items() if v is not None}, default=os.fspath)
    except TypeError:
        return None
    call: dict[str, Any] = json.loads(text)
    params: Mapping[str, Any] = call.get("settings", {}).get("params", {})
    is_named = isinstance(call.get("data") or call.get("target", ""), str)
    safe = scrub(text) == text and masked(params) == params
    return call if safe and is_named and "-" not in (call.get("data"), call.get("target")) else None
