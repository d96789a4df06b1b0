"""A table of answers that some system gave earlier."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ownbench.core.actions import details_from, last_said
from ownbench.core.calls import calls_in
from ownbench.core.errors import InputError
from ownbench.core.masking.personal import PLACEHOLDER, mask, masked_turns
from ownbench.core.messages import as_openai, media_in
from ownbench.core.passages import as_passages
from ownbench.core.text import count, fold, listing, name_key, normalise, shorten
from ownbench.core.types import Item, Message, Reply, Status
from ownbench.tables import roles
from ownbench.tables.conversations import read_messages, without_reply
from ownbench.tables.design import read_statuses
from ownbench.tables.formats.grid import is_blank, is_unnamed
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.items import input_id
from ownbench.tables.nested import unpacked
from ownbench.tables.reader import read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.references import (
    as_records,
    listed_passages,
    number_rows,
    open_requests,
    record_columns,
    wrapped_output,
)
from ownbench.tables.roles import names_a_measure, names_an_output
from ownbench.tables.table import Table, as_text, column_role, refuse_baseline, vocabulary
from ownbench.tables.values import DOLLARS, SECONDS, Kind, NumberReader, as_list

_ROLES = (roles.ID, roles.INPUT, roles.RECORDED_OUTPUT, roles.REPEAT, roles.COST, roles.LATENCY)
_EXTRACTED = column_role(
    "extracted", "pred preds y_pred prediction predictions predicted predicted_answer model_answer"
)
_WORKING = column_role("working", "cot reasoning rationale raw raw_text full_text content")
_NO_OUTPUT = {name_key(name) for name in (*roles.SLICE_NAMES, *roles.CANDIDATE.names)}


@dataclass(frozen=True)
class RecordedOutputs:
    """The replies in `column`, with the positions of their rows by id and by request.

    `rivals` are other columns that may hold outputs, and `inner` has the text that each reply
    wraps, if any. `repeats` is empty if rows are not numbered.
    """

    table: Table
    column: str
    rivals: list[str]
    replies: list[Reply]
    inner: list[str | None]
    requests: list[tuple[Message, ...]]
    repeats: list[str]
    by_id: dict[str, list[int]]
    by_request: dict[str, list[int]]
    fields: Sequence[str] = ()
    """With no column of outputs, those that are taken for the fields of a record."""

    def check_records(self, items: Sequence[Item]) -> None:
        """Refuse rows that were taken for records, unless the references have some such field."""
        references = (embedded(text) for item in items for text in item.references)
        if self.fields and not any(
            isinstance(own, dict) and own.keys() & set(self.fields) for own in references
        ):
            self.table.require({}, roles.RECORDED_OUTPUT, "the recorded outputs")

    @property
    def summary(self) -> str:
        passed_over = f"; not graded: {shorten(', '.join(self.rivals))}" if self.rivals else ""
        return (
            f"Read {count(len(self.replies), 'output')} from {self.table.reading.name} "
            f"(output: {shorten(self.column)}{passed_over})."
        )

    def reply_to(self, item: Item, row: int) -> Reply:
        """Return a row's reply without its wrapper, unless the item's answer has that shape."""
        reply, inner = self.replies[row], self.inner[row]
        if inner is None or not reply.text or item.follow_ups or item.tools:
            return reply
        shapes = {type(unpacked(text)) for text in item.references} - {str}
        if shapes and type(unpacked(inner)) not in shapes:
            return reply
        if not item.references and not self._all_wrapped:
            return reply
        return replace(reply, text=inner)

    @cached_property
    def _all_wrapped(self) -> bool:
        pairs = zip(self.replies, self.inner, strict=True)
        return all(inner is not None for reply, inner in pairs if reply.text)

    def rows_for(self, item: Item) -> list[int]:
        """Return one row for each repeat, found by id or else by the request's text."""
        rows = self.by_id.get(item.id)
        if rows and self.requests:
            self._check_same_request(rows[0], item)
        kept: dict[str, int] = {}
        # The same words may go with many files.
        key = "" if media_in(item.messages) else _request_key(item.messages)
        rows = rows or self.by_request.get(key)
        if not rows and key and any(PLACEHOLDER.search(turn.content) for turn in item.messages):
            rows = self._by_masked_request.get(key)
        for row in rows or self._by_last_question.get(key, []):
            first = kept.setdefault(self.repeats[row] if self.repeats else "", row)
            if self.replies[first].text != self.replies[row].text:
                raise self.table.reading.error(
                    f"the same item has another output on {self.table.reading.unit} "
                    f"{self.table.rows[first]}.",
                    "Keep one candidate in a file, and number repeats in a column 'repeat'.",
                    self.table.rows[row],
                )
        return [kept[label] for label in sorted(kept, key=lambda label: (len(label), label))]

    @cached_property
    def _by_masked_request(self) -> dict[str, list[int]]:
        """Index the requests as they are once they have been drawn from a log."""

        def key(request: Sequence[Message]) -> str:
            texts = masked_turns([turn[:2] for turn in request])
            turns = (turn for turn in request if turn.role != "system")
            return _request_key(
                [Message(t.role, mask(x)) for t, x in zip(turns, texts, strict=True)]
            )

        return _positions(list(map(key, self.requests)))

    @cached_property
    def _by_last_question(self) -> dict[str, list[int]]:
        """Index few-shot prompts by the request between their last 'Q: ' and the cue 'A:'."""
        prompts = [request[-1].content if request else "" for request in self.requests]
        asked = [text.rpartition("\nQ: ")[2].rpartition("\nA:")[0] for text in prompts]
        return _positions([_request_key([Message("user", text)]) for text in asked])

    def _check_same_request(self, row: int, item: Item) -> None:
        recorded = self.requests[row][-1].content if self.requests[row] else ""
        if recorded in (item.input, item.messages[-1].content):
            return
        # A log may hold the request inside its prompt, or cut short.
        if PLACEHOLDER.search(item.input):
            parts = PLACEHOLDER.sub("\0", item.input).split("\0")
            if all(fold(part) in fold(recorded) for part in parts):
                return
        shorter, longer = sorted(map(normalise, (recorded, item.input)), key=len)
        if shorter not in longer:
            raise self.table.reading.error(
                f"the id '{item.id}' is for '{shorten(recorded, 40)}' here, but for "
                f"'{shorten(item.input, 40)}' in the benchmark.",
                "Correct the ids, or remove the id column to join by the text.",
                self.table.rows[row],
            )


def samples_in(reply: Reply) -> list[str]:
    """Return the answers of a cell that lists several, or nothing for any other."""
    listed = embedded(reply.text) if reply.text.startswith('["') else None
    return listed if isinstance(listed, list) and all(type(x) is str for x in listed) else []


def read_outputs(path: Path, column: str | None, read: ReadOptions) -> RecordedOutputs:
    refuse_baseline(path)
    chosen = {"output": column} if column else {}
    table = read_table(path, vocabulary(_ROLES, chosen), read, as_shown=True)
    found = table.assign(_ROLES, chosen)
    statuses = read_statuses(table)
    retrieved, fields = _retrieved(table, found.get("output")), []
    acted = table.assign([roles.TOOL_CALLS, roles.TRAJECTORY], {})
    states = [name for name in table.free() if name_key(name) in ("state", "finalstate")]
    if acted and states:
        acted["state"], table.taken[states[0]] = states[0], "state"
    if (
        "output" not in found
        and not acted
        and "result" in table.free()
        and any(calls_in(unpacked(cell), by_key=True) for cell in table.columns["result"])
    ):
        # As the Berkeley Function Calling Leaderboard records them.
        found["output"], table.taken["result"] = "result", "output"
    as_written = found.get("input")
    open_requests(table, found, chosen)
    chats = _chats(table, found.get("input"))
    outputs: Sequence[Any]
    rivals: Sequence[str]
    if "output" not in found and acted:
        name, rivals, outputs = next(iter(acted.values())), [], [""] * len(table.rows)
    elif "output" not in found and any(chat != without_reply(chat) for chat in chats):
        outputs = [as_openai(chat[-1]) if chat != without_reply(chat) else None for chat in chats]
        name, rivals = found["input"], []
    elif "output" not in found and retrieved:
        name, rivals, outputs = "retrieved", [], [""] * len(table.rows)
    elif "output" not in found and "id" in found and (fields := record_columns(table)):
        name, rivals, outputs = ", ".join(fields), [], as_records(table, fields)
    else:
        name = table.require(found, roles.RECORDED_OUTPUT, "the recorded outputs")
        rivals = [] if column else _rivals(table, name)
        outputs = table.columns[name]
    if "input" not in found:
        number_rows(table, found)
        table.require(found, roles.ID, "an id or an input to join the outputs by")
    requests = [without_reply(chat) for chat in chats]
    by_request = _positions([_request_key(request) for request in requests])
    if as_written != found.get("input"):
        by_request |= _positions([_request_key(chat) for chat in _chats(table, as_written)])
    actions = [_actions(table, acted, place, cell) for place, cell in enumerate(outputs)]
    # A reply that only calls has no text, which is no failure.
    pairs = zip(outputs, actions, strict=True)
    outputs = [
        last_said(own) if any(own.values()) and is_blank(cell) else cell for cell, own in pairs
    ]
    replies = _replies(table, found, outputs, statuses)
    replies = [
        replace(r, details=own) if own else r for r, own in zip(replies, actions, strict=True)
    ]
    if retrieved:
        both = zip(replies, retrieved, strict=True)
        replies = [replace(r, details={**r.details, "retrieved": own}) for r, own in both]
    return RecordedOutputs(
        table,
        name,
        rivals,
        replies,
        _inner_texts(outputs, name),
        requests,
        table.labels(found["repeat"]) if "repeat" in found else [],
        _positions(table.labels(found["id"]) if "id" in found else []),
        by_request,
        fields,
    )


def _actions(table: Table, columns: Mapping[str, str], place: int, output: Any) -> dict[str, Any]:
    """Return a row's calls, trajectory and state: from their columns, or inside its output."""
    fields = {role: unpacked(table.columns[name][place]) or None for role, name in columns.items()}
    match embedded(output):
        case {"choices": [{"message": {"tool_calls": calls}}, *_]} | {
            "role": _,
            "tool_calls": calls,
        }:
            fields["tool_calls"] = calls
    if fields.get("trajectory"):
        fields.pop("tool_calls", None)
    try:
        return details_from(fields)
    except TypeError as fault:
        raise table.reading.error(f"{fault}.", "Correct it.", table.rows[place]) from None


def _retrieved(table: Table, output: str | None) -> list[list[Any]]:
    """Return each row's passages, from a column of texts, one of ids, or both. Empty if neither.

    Beside several systems' outputs, `NAME_retrieved` holds those that go with `NAME`.
    """
    own = [name for name in table.free() if name_key(name) == name_key(f"{output}_retrieved")]
    found = (
        {"retrieved": own[0]} if own else table.assign([roles.RETRIEVED, roles.RETRIEVED_IDS], {})
    )
    columns = [found[role] for role in ("retrieved", "retrieved_ids") if role in found]
    lists = [
        [_passages(table, name, place) for place in range(len(table.rows))]
        for name in columns
        if not table.is_empty(name)
    ]
    if len(lists) < 2:
        return next(iter(lists), [])
    for row, texts, ids in zip(table.rows, *lists, strict=True):
        if len(texts) != len(ids):
            cause = f"it has {count(len(texts), 'retrieved passage')}, and {count(len(ids), 'id')}."
            raise table.reading.error(cause, "Give one id for each passage.", row)
    return [
        [{"id": str(id_), "text": text} if isinstance(text, str) else text for text, id_ in pairs]
        for pairs in map(zip, *lists)
    ]


def _passages(table: Table, column: str, place: int) -> list[Any]:
    try:
        return as_passages(listed_passages(table.columns[column][place]))
    except TypeError as error:
        fix = 'Write a list of texts, of ids, or of {"id": ..., "text": ...}.'
        raise table.reading.error(f"{error}.", fix, table.rows[place], column) from None


def _chats(table: Table, column: str | None) -> list[tuple[Message, ...]]:
    cells = zip(table.rows, table.columns[column] if column else [], strict=False)
    return [read_messages(cell, table.reading.where(row)) for row, cell in cells]


def _rivals(table: Table, column: str) -> list[str]:
    """Return the other columns that may hold outputs. Ask if `column` has no better claim."""
    spare = [
        name
        for name in table.free()
        if not (is_unnamed(name) or table.is_empty(name) or name_key(name) in _NO_OUTPUT)
        and table.columns[name] != table.columns[column]
    ]
    rivals = [name for name in spare if names_an_output(name) and not names_a_measure(name)]
    if roles.RECORDED_OUTPUT.is_last_resort(column):
        # 'answer' is as often the right answer as the model's, and would score 100%.
        others = rivals if any(map(roles.REFERENCE.has, table.free())) else spare
        if others:
            raise which_column(table, column, others)
        table.reading.note_layout(f"the column '{column}' is taken as the model's output.")
    # Another tool's reading of the reply, perhaps wrong, often stands beside the reply.
    replies = [name for name in spare if name in rivals or _WORKING.has(name)]
    if replies and _EXTRACTED.has(column):
        raise which_column(table, column, replies)
    return rivals


def which_column(table: Table, column: str, others: Sequence[str]) -> InputError:
    return table.reading.error(
        f"the outputs could be in '{column}' or in {listing([repr(name) for name in others])}.",
        "Say which, as in file:PATH#COLUMN.",
    )


def _inner_texts(outputs: Sequence[Any], column: str) -> list[str | None]:
    """Return what each cell wraps. Among plain texts, `["a"]` is what a model wrote."""
    filled = [cell for cell in outputs if not is_blank(cell)]
    exported = all(as_list(cell) or not isinstance(unpacked(cell), str) for cell in filled)
    return [
        wrapped_output(cell, column) if exported or not isinstance(cell, str) else None
        for cell in outputs
    ]


def _request_key(messages: Sequence[Message]) -> str:
    """Key a request without its system message, which is the candidate's and may differ."""
    return input_id([Message(*turn[:2]) for turn in messages if turn.role != "system"])


def _positions(keys: list[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        positions.setdefault(key, []).append(row)
    return positions


def _output_text(cell: Any) -> str:
    """Return the text of a cell, also where it holds a whole chat completion or message."""
    match embedded(cell):
        case {"choices": [{"message": {"content": content}}, *_]}:
            return as_text(content)
        case {"role": "assistant", "content": str() | None as content}:
            return as_text(content)
    return as_text(cell)


def _replies(
    table: Table, found: dict[str, str], outputs: Sequence[Any], statuses: Sequence[Status]
) -> list[Reply]:
    numbers = NumberReader(table, [found[role] for role in ("cost", "latency") if role in found])

    def optional(role: str, kind: Kind) -> list[float | None]:
        if role not in found:
            return [None] * len(table.rows)
        return [None if math.isnan(n) else n for n in numbers.read(found[role], kind).tolist()]

    costs, latencies = optional("cost", DOLLARS), optional("latency", SECONDS)
    replies = []
    for row, (cell, status) in enumerate(zip(outputs, statuses, strict=True)):
        # Here a timeout is the request's, which measured nothing.
        if (
            not status.measured
            or status is Status.TIMEOUT
            or (cell is None and status is Status.SCORED)
        ):
            error = f"{table.reading.where(table.rows[row])} records no answer"
            replies.append(Reply(status=Status.ERROR, error=error, latency=latencies[row]))
        else:
            replies.append(
                Reply(_output_text(cell), status, latency=latencies[row], cost=costs[row])
            )
    return replies
