"""A log of real traffic as a stream of requests, whichever tool wrote it."""

import datetime
import pickle
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from ownbench.core.errors import InputError, NoRequestsError
from ownbench.core.text import count
from ownbench.features.traffic.logs import shapes
from ownbench.features.traffic.logs.layout import Layout, vocabulary
from ownbench.features.traffic.logs.payloads import (
    DAMAGED,
    UNKNOWN,
    UnknownShapeError,
    UnusableError,
)
from ownbench.features.traffic.logs.records import flatten
from ownbench.features.traffic.logs.requests import Joiner, Logged, Step
from ownbench.tables.dates import Dates, Days
from ownbench.tables.formats.json_text import LogReading
from ownbench.tables.reader import start_reading, stream
from ownbench.tables.records import ReadOptions, Records
from ownbench.tables.table import as_text

OUTSIDE = "outside the dates"
NO_DATE = "no date"
NOT_A_CALL = "not a model call"
NOT_THE_USER = "not a turn of the user"
NO_REPLY = "no reply"
SAME_REQUEST = "another step of the same request"

# How many records are looked at to recognise the shape and the columns.
_HEAD = 500
_SHOWN = ("input", "reply", "system", "cluster", "time")
_NOT_USERS = {"assistant", "bot", "ai", "model", "system", "tool"}
_ISO = "Write the dates as 2026-01-31, or leave out --since and --until."


@dataclass(frozen=True)
class LogOptions:
    """`columns` maps a role to a column. Of `fields`, the log may lack those in `optional`.

    `since` and `until` are days in UTC, both included. With `answered`, a request that has no
    reply is left out.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    fields: Sequence[str] = ()
    optional: Collection[str] = ()
    since: datetime.date | None = None
    until: datetime.date | None = None
    answered: bool = False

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
            plain.name,
            plain.options,
            plain.is_known,
            as_shown=True,
            is_record=shapes.is_record,
            is_a_file=plain.is_a_file,
        )
        self._dates = Dates()
        self._days: set[Days | None] = set()
        self._outside: set[datetime.date] = set()
        # For the input and the reply, the first row of unknown shape and what to do about it.
        self._unknown: dict[str, tuple[int, str]] = {}
        self._has_replies = False
        self.unknown_replies = 0
        self.columns: dict[str, str] = {}
        self.name = plain.name
        self.shape = shapes.TABLE.name
        self.rows = 0
        self.skipped: Counter[str] = Counter()
        self.present: set[str] = set()
        self.first: datetime.date | None = None
        self.last: datetime.date | None = None
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[Logged]:
        self._start()
        with closing(stream(self._source, self._reading)) as records:
            yield from self._pass(shapes.unnest(records))

    def _pass(self, records: Records) -> Iterator[Logged]:
        options = self._options
        head = list(islice(records, _HEAD))
        if not head:
            raise self._reading.error("it has no rows of data.", "Export the log again.")
        shape = shapes.recognise([record for _, record in head])
        self.shape = shape.name
        if shape is shapes.OPENTELEMETRY:
            head = [(number, flatten(span)) for number, span in head]
            records = ((number, flatten(span)) for number, span in records)
        needed = [name for name in options.fields if name not in options.optional]
        layout = Layout(shape, head, options.columns, options.fields, self._reading)
        if self._reading.delimiter:
            # The header is all that there is, so a slip need not wait for the end of the file.
            layout.check_header(needed)
        joiner = Joiner(layout)
        calls = self._calls(chain(head, records), layout, joiner)
        if options.since or options.until:
            calls = self._in_range(self._settled(calls))
        for step in self._requests(calls, layout, joiner):
            logged = self._finished(step, layout)
            if options.answered and not (logged.reply or logged.tool_calls):
                self.skipped[NO_REPLY] += 1
            else:
                yield logged
        layout.check(needed)
        self._finish(layout)

    def _calls(self, records: Records, layout: Layout, joiner: Joiner) -> Iterator[_Dated]:
        pick, read_days = layout.picker.pick, self._dates.read
        is_table = layout.shape is shapes.TABLE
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
                if layout.is_enclosing(cells):
                    joiner.add_root(cells)

    def _settled(self, calls: Iterator[_Dated]) -> Iterator[_Dated]:
        """Yield the same calls, none before it is known whether 01/02 is in January."""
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

    def _requests(self, calls: Iterator[_Dated], layout: Layout, joiner: Joiner) -> Iterator[Step]:
        for number, cells, days in calls:
            try:
                is_new = joiner.add(number, cells)
            except UnusableError as reason:
                self.skipped[str(reason)] += 1
                if isinstance(reason, UnknownShapeError) and "input" not in self._unknown:
                    self._unknown["input"] = number, layout.unknown_fix("input", cells["input"])
                continue
            if is_new:
                self._days.add(days)
                yield from joiner.ready()
            else:
                self.skipped[SAME_REQUEST] += 1
        yield from joiner.ready(at_end=True)

    def _finished(self, step: Step, layout: Layout) -> Logged:
        logged = step.logged
        if logged.reply:
            self._has_replies = True
        elif step.unknown_reply is not None:
            self.unknown_replies += 1
            if "reply" not in self._unknown:
                self._unknown["reply"] = logged.row, layout.unknown_fix("reply", step.unknown_reply)
        return logged._replace(reference=logged.reply) if layout.reply_is_reference else logged

    def _finish(self, layout: Layout) -> None:
        reading = self._reading
        if reading.damaged:
            self.rows += reading.damaged
            self.skipped[DAMAGED] += reading.damaged
            lines = count(reading.damaged, "such line")
            reading.note(f"it is not a whole JSON object; {lines} skipped.", reading.first_damaged)
        if not self._days:
            raise self._nothing(layout)
        notes = list(self._unknown_notes(layout))
        self.present = layout.present()
        self.columns = {role: layout.sources[role] for role in _SHOWN if role in layout.sources}
        self.warnings = [*notes, *reading.notes[:10]]
        known = [days for days in self._days if days]
        order = self._dates.order
        if known and (order is not None or all(one == other for one, other in known)):
            self.first = min(days[order or 0] for days in known)
            self.last = max(days[order or 0] for days in known)

    @property
    def reading(self) -> LogReading:
        return self._reading

    @property
    def how_to_read_replies(self) -> str | None:
        """The fix for replies of unknown shape, if there were any."""
        return self._unknown["reply"][1] if "reply" in self._unknown else None

    def _unknown_notes(self, layout: Layout) -> Iterator[str]:
        """Say what was left out for its shape. With no reference left at all, that is an error."""
        unit = self._reading.unit
        if "input" in self._unknown:
            row, fix = self._unknown["input"]
            requests = count(self.skipped[UNKNOWN], "request")
            yield f"Left out {requests} of unknown shape, the first in {unit} {row}. {fix}"
        if "reply" in self._unknown:
            row, fix = self._unknown["reply"]
            if layout.reply_is_reference and not self._has_replies:
                raise self._reading.error("its replies are of no shape that is known.", fix)
            requests = count(self.unknown_replies, "request")
            yield (
                f"Left out the reply to {requests}, the first in {unit} {row}: its shape is "
                f"unknown. {fix}"
            )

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
        cause = f"none of its {count(self.rows, 'row')} gives a request ({reasons})."
        if self.skipped[OUTSIDE]:
            span = f"{min(self._outside)} to {max(self._outside)}"
            fix = f"Change --since or --until: the rows outside them run from {span}."
            return error(cause, fix)
        if "input" in self._unknown:
            return error(cause, self._unknown["input"][1], kind=NoRequestsError)
        kind = NoRequestsError if layout.shape is shapes.TABLE else InputError
        return error(cause, layout.shape.empty, kind=kind)
