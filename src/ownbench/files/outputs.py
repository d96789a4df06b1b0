"""A table of answers that some system gave earlier."""

import math
from dataclasses import dataclass
from pathlib import Path

from ownbench.core.text import normalise, shorten
from ownbench.core.types import Item, Reply, Status
from ownbench.files import roles
from ownbench.files.conversations import read_messages
from ownbench.files.items import input_id
from ownbench.files.reader import read_table
from ownbench.files.table import Table, as_text, vocabulary
from ownbench.files.values import DOLLARS, SECONDS, Kind, NumberReader

_ROLES = (roles.ID, roles.INPUT, roles.OUTPUT, roles.REPEAT, roles.COST, roles.LATENCY)
_STATUS_COLUMNS = ("status", "finish_reason")
_FAILURES = {
    **dict.fromkeys(["length", "max_tokens", "truncated"], Status.TRUNCATED),
    **dict.fromkeys(["content_filter", "refusal", "refused"], Status.REFUSED),
    "error": Status.ERROR,
}


@dataclass(frozen=True)
class RecordedOutputs:
    """Positions of the rows by id and by input; several rows are repeats."""

    table: Table
    replies: list[Reply]
    inputs: list[str]
    input_ids: list[str]
    by_id: dict[str, list[int]]
    by_input: dict[str, list[int]]
    numbered: bool

    def rows_for(self, item: Item) -> list[int]:
        """By id, or else by input text."""
        own_id = input_id(item.messages)
        rows = self.by_id.get(item.id)
        if rows and self.inputs and not self._same_request(rows[0], item, own_id):
            raise self.table.reading.error(
                f"the id '{item.id}' is for '{shorten(self.inputs[rows[0]], 40)}' here, but for "
                f"'{shorten(item.input, 40)}' in the benchmark.",
                "Correct the ids, or remove the id column to join by the text.",
                self.table.rows[rows[0]],
            )
        rows = rows or self.by_input.get(own_id, [])
        if len(rows) > 1 and not self.numbered:
            if len({self.replies[row].text for row in rows}) == 1:
                return rows[:1]
            raise self.table.reading.error(
                f"the same item has another output on {self.table.reading.unit} "
                f"{self.table.rows[rows[0]]}.",
                "Remove one, or number them in a column named 'repeat'.",
                self.table.rows[rows[1]],
            )
        return rows

    def _same_request(self, row: int, item: Item, own_id: str) -> bool:
        if self.input_ids[row] == own_id or not self.inputs[row]:
            return True
        # A log may hold the request inside its prompt, or cut short.
        recorded, asked = normalise(self.inputs[row]), normalise(item.input)
        return asked in recorded or recorded in asked


def read_outputs(path: Path, column: str | None) -> RecordedOutputs:
    chosen = {"output": column} if column else {}
    table = read_table(path, vocabulary(_ROLES, chosen))
    found = table.assign(_ROLES, chosen)
    table.require(found, roles.OUTPUT, "the recorded outputs")
    if "input" not in found:
        table.require(found, roles.ID, "an id or an input to join the outputs by")
    order = list(range(len(table.rows)))
    if "repeat" in found:
        repeats = table.labels(found["repeat"])
        order.sort(key=lambda row: (len(repeats[row]), repeats[row]))
    turns = [
        read_messages(cell, table.reading.where(row))
        for row, cell in zip(
            table.rows, table.columns.get(found.get("input", ""), []), strict=False
        )
    ]
    input_ids = [input_id(messages) for messages in turns]
    return RecordedOutputs(
        table,
        _replies(table, found),
        [messages[-1].content if messages else "" for messages in turns],
        input_ids,
        _positions(table.labels(found["id"]) if "id" in found else [], order),
        _positions(input_ids, order),
        "repeat" in found,
    )


def _positions(keys: list[str], order: list[int]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for row in order if keys else []:
        positions.setdefault(keys[row], []).append(row)
    return positions


def _replies(table: Table, found: dict[str, str]) -> list[Reply]:
    numbers = NumberReader(table, [found[role] for role in ("cost", "latency") if role in found])

    def optional(role: str, kind: Kind) -> list[float | None]:
        if role not in found:
            return [None] * len(table.rows)
        return [None if math.isnan(n) else n for n in numbers.read(found[role], kind).tolist()]

    marks = [table.labels(name) for name in table.free() if name.lower() in _STATUS_COLUMNS]
    replies = []
    measures = zip(optional("cost", DOLLARS), optional("latency", SECONDS), strict=True)
    for row, (cost, latency) in enumerate(measures):
        cell = table.columns[found["output"]][row]
        failures = [_FAILURES.get(labels[row].lower()) for labels in marks]
        status = next(filter(None, failures), Status.ERROR if cell is None else Status.SCORED)
        error = f"{table.reading.where(table.rows[row])} records no answer"
        replies.append(
            Reply(as_text(cell), status, None if status.measured else error, latency, cost=cost)
        )
    return replies
