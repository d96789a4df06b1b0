"""One request out of the records that a log has of it: an agent's steps and their root."""

import re
from collections import Counter, OrderedDict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.types import Message
from ownbench.features.traffic.logs.layout import Layout
from ownbench.features.traffic.logs.payloads import (
    Request,
    UnknownShapeError,
    UnusableError,
    read_reply,
    read_request,
    read_system,
)
from ownbench.features.traffic.logs.turns import ToolCall, read_calls
from ownbench.tables.table import as_label, as_text

# The stage of a record that ends an agent's work with a reply.
_FINISHED = -1
_REMEMBERED = 100_000

# How many requests are held back in case a later step brings the reply.
_HELD = 500
_FAILED = re.compile(r"error|failure|[45]\d\d", re.IGNORECASE)


class Steps:
    """Remembers the latest requests by their hashes, so memory does not grow with the log."""

    def __init__(self) -> None:
        self._stages: OrderedDict[int, tuple[int, ...] | Counter[int]] = OrderedDict()

    @staticmethod
    def key(messages: tuple[Message, ...], trace: str | None, cluster: str | None) -> int:
        if trace:
            # Wrappers and retries may change the system prompt, but not what the user said.
            return hash((trace, *(turn.content for turn in messages if turn.role == "user")))
        return hash((cluster, messages))

    def is_new(self, key: int, stage: int | None) -> bool:
        """Whether a record starts a new request. A trace, whose `stage` is None, holds each once.

        With no trace, each request passes each stage at most once, in whichever order the log
        lists them. So there are as many requests as the commonest stage has records.
        """
        seen = self._stages.get(key)
        if seen is None:
            self._stages[key] = () if stage is None else (stage,)
            if len(self._stages) > _REMEMBERED:
                self._stages.popitem(last=False)
            return True
        if stage is None:
            return False
        if isinstance(seen, tuple):
            # Most requests are seen once, and a tuple is far cheaper.
            seen = self._stages[key] = Counter(seen)
        most = max(seen.values(), default=0)
        seen[stage] += 1
        return seen[stage] > most


class Logged(NamedTuple):
    """One request of a log, with its reply and its fields."""

    row: int
    id: str | None
    # Up to and including the last turn of the user.
    messages: tuple[Message, ...]
    reply: str | None
    reference: str | None
    cluster: str | None
    count: float  # type: ignore[assignment]  # It hides tuple.count, which nothing needs.
    fields: dict[str, str]
    # Those that were made to answer the request.
    tool_calls: tuple[ToolCall, ...] = ()
    # Its tools, an agent's scene and what scorers check, by role.
    task: dict[str, Any] = {}  # noqa: RUF012  # It is never changed in place.


class Step(NamedTuple):
    """One record of a request. `stage` is set if it may be one of an agent's several steps."""

    logged: Logged
    stage: int | None
    # Its tool results and its time, by which the steps of one request sort.
    order: tuple[int, str]
    # The reply's cell, if its shape is unknown.
    unknown_reply: Any


@dataclass(slots=True)
class _Held:
    key: int | None
    trace: str
    step: Step


class Joiner:
    """Holds requests back for a while, and joins the later records of each to it."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._steps = Steps()
        self._held: deque[_Held] = deque()
        # For each key, the held request that a later step belongs to.
        self._latest: dict[int, _Held] = {}
        # By trace: the cells of its root, and of its model calls whose request cannot be read.
        self._roots: dict[str, dict[str, Any]] = {}
        self._unread: dict[str, list[dict[str, Any]]] = {}

    def add_root(self, cells: dict[str, Any]) -> None:
        _remember(self._roots, as_text(cells["trace"]), cells)

    def add(self, number: int, cells: dict[str, Any]) -> bool:
        """Take a model call, and return whether it is a new request. Raises `UnusableError`."""
        trace = as_text(cells["trace"]) if "trace" in cells else ""
        try:
            step = _step(number, cells, self._layout)
        except UnusableError:
            if trace:
                _remember(self._unread, trace, [*self._unread.get(trace, [])[-_HELD:], cells])
            raise
        if not trace and step.stage is None:
            self._held.append(_Held(None, trace, step))
            return True
        key = Steps.key(step.logged.messages, trace, step.logged.cluster)
        if self._steps.is_new(key, None if trace else step.stage):
            self._latest[key] = _Held(key, trace, step)
            self._held.append(self._latest[key])
            return True
        if key in self._latest:
            self._latest[key].step = _joined(self._latest[key].step, step)
        return False

    def ready(self, *, at_end: bool = False) -> Iterator[Step]:
        """Yield, in the log's order, the requests that need wait no longer."""
        held = self._held
        while held and (at_end or held[0].key is None or len(held) > _HELD):
            request = held.popleft()
            if request.key is not None and self._latest.get(request.key) is request:
                del self._latest[request.key]
            yield self._with_root(request) if request.trace else request.step

    def _with_root(self, request: _Held) -> Step:
        """Fill in what the model calls lack from their trace's root, if it has the same request."""
        step, logged, layout = request.step, request.step.logged, self._layout
        unread = self._unread.get(request.trace, [])
        is_whole = logged.reply and logged.messages[0].role == "system" and not unread
        if is_whole or request.trace not in self._roots:
            return step
        try:
            root = _step(logged.row, self._roots[request.trace], layout).logged
        except (UnusableError, InputError):
            return step
        if Steps.key(root.messages, request.trace, None) != request.key:
            return step
        calls = logged.tool_calls
        for cells in sorted(unread, key=lambda cells: str(cells.get("time"))):
            with suppress(UnknownShapeError):
                calls = _all_calls(calls, read_reply(cells.get("reply"), layout.reply_cells).calls)
        logged = logged._replace(
            messages=_with_system(logged.messages, root.messages),
            # Where a later call cannot be read, the reply in hand may be only "Let me check".
            reply=root.reply if unread and root.reply else logged.reply or root.reply,
            cluster=logged.cluster or root.cluster,
            tool_calls=_all_calls(calls, root.tool_calls) if layout.keeps_replies else (),
        )
        return step._replace(logged=logged)


def _request(number: int, cells: dict[str, Any], layout: Layout) -> Request:
    media = layout.attached(cells, number) if layout.media else ()
    if media and not as_text(cells.get("input")):
        return Request((Message("user", "", media),))
    request = read_request(cells.get("input"), layout.input_cells)
    if not media:
        return request
    *earlier, last = request.messages
    return request._replace(messages=(*earlier, last._replace(parts=(*media, *last.parts))))


def _step(number: int, cells: dict[str, Any], layout: Layout) -> Step:
    messages, reply, depth = _request(number, cells, layout)
    text, calls, system, unknown = reply.text, reply.calls, "", None
    has_failed = "status" in cells and _FAILED.match(str(cells["status"]))
    if "reply" in cells and not has_failed:
        try:
            reply = read_reply(cells["reply"], layout.reply_cells)
        except UnknownShapeError:
            unknown = cells["reply"]
        else:
            text = reply.text if reply.text or reply.calls else text
            calls, system = _all_calls(calls, reply.calls), reply.system
    if "tool_calls" in cells:
        calls = _all_calls(calls, read_calls(cells["tool_calls"]))
    if has_failed or not layout.keeps_replies:
        text = None
    if messages[0].role != "system":
        system = read_system(cells["system"]) if "system" in cells else system
        messages = (Message("system", system), *messages) if system else messages
    logged = Logged(
        number,
        as_label(cells["id"]) or None if "id" in cells else None,
        messages,
        text,
        as_text(cells["reference"]) or None if "reference" in cells else None,
        as_label(cells["cluster"]) or None if "cluster" in cells else None,
        layout.weight(cells.get("weight"), number) if layout.is_weighted else 1.0,
        {name: as_text(cells.get(slot)) for name, slot in layout.fields},
        calls if layout.keeps_replies else (),
        layout.task(cells),
    )
    stage = depth
    if text:
        stage = _FINISHED if depth else None
    return Step(logged, stage, (depth or 0, str(cells.get("time", ""))), unknown)


def _joined(held: Step, other: Step) -> Step:
    """Join two records of one request. The later step's reply is the one that the user was told."""
    earlier, later = (held, other) if other.order > held.order else (other, held)
    is_answered = later.logged.reply or later.unknown_reply is not None
    main, rest = (later, earlier) if is_answered or not earlier.logged.reply else (earlier, later)
    logged = main.logged._replace(
        row=held.logged.row,
        id=held.logged.id,
        messages=_with_system(main.logged.messages, rest.logged.messages),
        reference=main.logged.reference or rest.logged.reference,
        cluster=main.logged.cluster or rest.logged.cluster,
        tool_calls=_all_calls(earlier.logged.tool_calls, later.logged.tool_calls),
        task=later.logged.task | earlier.logged.task,
    )
    unknown = rest.unknown_reply if main.unknown_reply is None else main.unknown_reply
    return main._replace(logged=logged, unknown_reply=unknown)


def _with_system(messages: tuple[Message, ...], other: tuple[Message, ...]) -> tuple[Message, ...]:
    """Return the messages, with the other's system prompt if they have none."""
    if messages[0].role != "system" and other[0].role == "system":
        return (other[0], *messages)
    return messages


def _remember(by_trace: dict[str, Any], trace: str, value: Any) -> None:
    """Keep a value for as long as its trace's requests may be held."""
    by_trace[trace] = value
    if len(by_trace) > 2 * _HELD:
        del by_trace[next(iter(by_trace))]


def _all_calls(earlier: tuple[ToolCall, ...], later: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
    """Return the calls of two steps. The later one may repeat the earlier's as its history."""
    if not earlier:
        return later
    return (*(Counter(earlier) - Counter(later)).elements(), *later)
