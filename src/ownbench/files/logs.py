"""A log of real traffic as a stream of requests, whichever tool wrote it."""

import datetime
import pickle
import re
import tempfile
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.text import count
from ownbench.core.types import Message
from ownbench.files import log_shapes, log_spans
from ownbench.files.json_text import LogReading
from ownbench.files.log_dates import Dates, Days
from ownbench.files.log_layout import Layout, vocabulary
from ownbench.files.log_steps import FINISHED, Steps
from ownbench.files.log_turns import DAMAGED, UnusableError, read_reply, read_request, read_system
from ownbench.files.reader import start_reading, stream
from ownbench.files.records import ReadOptions, Records
from ownbench.files.table import as_label, as_text

OUTSIDE = "outside the dates"
NO_DATE = "no date"
NOT_A_CALL = "not a model call"
NOT_THE_USER = "not a turn of the user"
SAME_REQUEST = "another step of the same request"

# How many records are looked at to recognise the shape and the columns.
_HEAD = 500
# How many requests are held back in case a later step brings the reply.
_HELD = 500
_NOT_USERS = {"assistant", "bot", "ai", "model", "system", "tool"}
_FAILED = re.compile(r"error|failure|[45]\d\d", re.IGNORECASE)
# The reader shows where a row is broken by quoting it, but a log's text may be private or sealed.
_QUOTED = re.compile(
    r", near '.*'(?=\)\.$)| \(it starts '.*'\)|(?<=^it is )'.*', (?=not an object)"
    r"|(?<=columns are named) '.*'",
    re.DOTALL,
)
_ISO = "Write the dates as 2026-01-31, or leave out --since and --until."


class Logged(NamedTuple):
    row: int
    id: str | None
    # Up to and including the last turn of the user.
    messages: tuple[Message, ...]
    reply: str | None
    reference: str | None
    cluster: str | None
    count: float  # type: ignore[assignment]  # It hides tuple.count, which nothing needs.
    fields: dict[str, str]


@dataclass(frozen=True)
class LogOptions:
    """`columns` maps a role to a column. Of `fields`, the log may lack those in `optional`.

    `since` and `until` are days in UTC, both included.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    fields: Sequence[str] = ()
    optional: Collection[str] = ()
    since: datetime.date | None = None
    until: datetime.date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InputError(f"--since {self.since} is after --until {self.until}.", "Swap them.")


# A record's number, its cells by slot, and its day.
_Dated = tuple[int, dict[str, Any], Days | None]


class Log:
    """Iterate over it once; its attributes then describe what was read."""

    def __init__(self, source: Any, options: LogOptions, read: ReadOptions | None = None) -> None:
        self._source, self._options, self._read = source, options, read
        self._start()

    def _start(self) -> None:
        known = vocabulary(self._options.columns, self._options.fields)
        plain = start_reading(self._source, known, self._read)
        self._reading = LogReading(
            plain.name, plain.options, plain.is_known, is_record=log_shapes.is_record
        )
        self._dates = Dates()
        self._days: set[Days | None] = set()
        self._outside: set[datetime.date] = set()
        self.name = plain.name
        self.shape = log_shapes.TABLE.name
        self.rows = 0
        self.skipped: Counter[str] = Counter()
        self.present: set[str] = set()
        self.first: datetime.date | None = None
        self.last: datetime.date | None = None
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[Logged]:
        self._start()
        try:
            with closing(stream(self._source, self._reading)) as records:
                yield from self._pass(log_shapes.unnest(records))
        except InputError as error:
            if not _QUOTED.search(error.cause):
                raise
            cause = _QUOTED.sub("", error.cause).replace("are named.", "have the same name.")
            raise InputError(cause, error.fix, where=error.where) from None

    def _pass(self, records: Records) -> Iterator[Logged]:
        options = self._options
        head = list(islice(records, _HEAD))
        if not head:
            raise self._reading.error("it has no rows of data.", "Export the log again.")
        shape = log_shapes.recognise([record for _, record in head])
        self.shape = shape.name
        if shape is log_shapes.OPENTELEMETRY:
            head = [(number, log_spans.flatten(span)) for number, span in head]
            records = ((number, log_spans.flatten(span)) for number, span in records)
        needed = [name for name in options.fields if name not in options.optional]
        layout = Layout(shape, head, options.columns, options.fields, self._reading)
        if self._reading.delimiter:
            # The header is all that there is, so a slip need not wait for the end of the file.
            layout.check_header(needed)
        calls = self._calls(chain(head, records), layout)
        if options.since or options.until:
            calls = self._in_range(self._settled(calls))
        yield from self._requests(calls, layout)
        layout.check(needed)
        self._finish(layout)

    def _calls(self, records: Records, layout: Layout) -> Iterator[_Dated]:
        pick, read_days = layout.picker.pick, self._dates.read
        is_table = layout.shape is log_shapes.TABLE
        for number, record in records:
            self.rows += 1
            cells = pick(record)
            if "speaker" in cells and as_text(cells["speaker"]).lower() in _NOT_USERS:
                # A table with a row for each turn.
                self.skipped[NOT_THE_USER] += 1
            elif is_table or layout.is_request(cells):
                yield number, cells, read_days(cells["time"]) if "time" in cells else None
            else:
                self.skipped[NOT_A_CALL] += 1

    def _settled(self, calls: Iterator[_Dated]) -> Iterator[_Dated]:
        """The same calls, none before it is known whether 01/02 is in January."""
        unsure = None
        for call in calls:
            if (days := call[2]) and days[0] != days[1]:
                unsure = call[0]
                if self._dates.order is None:
                    yield from self._held_until_settled(chain([call], calls), unsure)
                    continue
            yield call
        if unsure and self._dates.order is None:
            raise self._ambiguous(unsure)

    def _held_until_settled(self, calls: Iterable[_Dated], row: int) -> Iterator[_Dated]:
        # On disk, since a log in time order has twelve days of rows before the first that tells.
        with tempfile.TemporaryFile() as held:
            size = 0
            for call in calls:
                pickle.dump(call, held)
                size += 1
                if self._dates.order is not None:
                    break
            else:
                raise self._ambiguous(row)
            held.seek(0)
            for _ in range(size):
                yield pickle.load(held)

    def _ambiguous(self, row: int) -> InputError:
        cause = "its date could have the day or the month first, and no other rows settle which."
        return self._reading.error(cause, _ISO, row)

    def _in_range(self, calls: Iterator[_Dated]) -> Iterator[_Dated]:
        since = self._options.since or datetime.date.min
        until = self._options.until or datetime.date.max
        for call in calls:
            if (days := call[2]) is None:
                self.skipped[NO_DATE] += 1
            elif since <= (day := days[self._dates.order or 0]) <= until:
                yield call
            else:
                self.skipped[OUTSIDE] += 1
                self._outside.add(day)

    def _requests(self, calls: Iterator[_Dated], layout: Layout) -> Iterator[Logged]:
        steps = Steps()
        held: deque[tuple[int | None, Logged]] = deque()
        # The replies that later steps brought, for the held requests that have none.
        replies: dict[int | None, str | None] = {}
        for number, cells, days in calls:
            try:
                logged, stage = _logged(number, cells, layout)
            except UnusableError as reason:
                self.skipped[str(reason)] += 1
                continue
            key = None
            if (trace := as_text(cells["trace"]) if "trace" in cells else "") or stage is not None:
                key = steps.key(logged.messages, trace, logged.cluster)
                if not steps.is_new(key, None if trace else stage):
                    self.skipped[SAME_REQUEST] += 1
                    if logged.reply and key in replies:
                        replies[key] = logged.reply
                    continue
                if logged.reply is None:
                    replies.setdefault(key, None)
            self._days.add(days)
            if not held and key not in replies:
                yield logged
                continue
            held.append((key, logged))
            if len(held) > _HELD:
                yield _answered(*held.popleft(), replies, layout)
        yield from (_answered(key, logged, replies, layout) for key, logged in held)

    def _finish(self, layout: Layout) -> None:
        reading = self._reading
        if reading.damaged:
            self.rows += reading.damaged
            self.skipped[DAMAGED] += reading.damaged
            lines = count(reading.damaged, "such line")
            reading.note(f"it is not a whole JSON object; {lines} skipped.", reading.first_damaged)
        if not self._days:
            raise self._nothing(layout)
        self.present = layout.present()
        self.warnings = reading.notes[:10]
        known = [days for days in self._days if days]
        order = self._dates.order
        if known and (order is not None or all(one == other for one, other in known)):
            self.first = min(days[order or 0] for days in known)
            self.last = max(days[order or 0] for days in known)

    def _nothing(self, layout: Layout) -> InputError:
        error = self._reading.error
        if self.skipped[NO_DATE] and not self.skipped[OUTSIDE]:
            if "time" not in layout.picker.found:
                fix = "Point to it with --column time=NAME, or leave out --since and --until."
                return error("no column holds the time of each request.", fix)
            if self.skipped.keys() <= {NO_DATE, NOT_A_CALL, NOT_THE_USER, DAMAGED}:
                fix = f"{_ISO} To use another column, pass --column time=NAME."
                return error("none of its dates can be read.", fix)
        reasons = "; ".join(f"{why}: {rows:,}" for why, rows in self.skipped.most_common())
        fix = layout.shape.empty
        if self.skipped[OUTSIDE]:
            span = f"{min(self._outside)} to {max(self._outside)}"
            fix = f"Change --since or --until: the rows outside them run from {span}."
        return error(f"none of its {count(self.rows, 'row')} gives a request ({reasons}).", fix)


def _logged(number: int, cells: dict[str, Any], layout: Layout) -> tuple[Logged, int | None]:
    """A record's request, and its stage if it may be one of an agent's several steps."""
    messages, reply, stage = read_request(cells.get("input"), is_payload=layout.has_payloads)
    if "system" in cells and messages[0].role != "system":
        system = read_system(cells["system"])
        messages = (Message("system", system), *messages) if system else messages
    if "reply" in cells:
        reply = read_reply(cells["reply"], is_payload=layout.has_payloads) or reply
    if not layout.keeps_replies or ("status" in cells and _FAILED.match(str(cells["status"]))):
        reply = None
    if reply:
        stage = FINISHED if stage else None
    reference = as_text(cells["reference"]) or None if "reference" in cells else None
    logged = Logged(
        number,
        as_label(cells["id"]) or None if "id" in cells else None,
        messages,
        reply,
        reply if layout.reply_is_reference else reference,
        as_label(cells["cluster"]) or None if "cluster" in cells else None,
        layout.weight(cells.get("weight"), number) if layout.is_weighted else 1.0,
        {name: as_text(cells.get(slot)) for name, slot in layout.fields},
    )
    return logged, stage


def _answered(
    key: int | None, logged: Logged, replies: dict[int | None, str | None], layout: Layout
) -> Logged:
    if logged.reply or not (reply := replies.pop(key, None)):
        return logged
    reference = reply if layout.reply_is_reference else logged.reference
    return logged._replace(reply=reply, reference=reference)
