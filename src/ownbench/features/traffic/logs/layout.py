"""Where one log keeps each role and field: the user's choices, then its shape, then synonyms."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ownbench.core.calls import tools_in
from ownbench.core.errors import InputError, NoRequestsError, did_you_mean
from ownbench.core.media import Media
from ownbench.core.text import listing
from ownbench.features.traffic.logs import shapes
from ownbench.features.traffic.logs.paths import Picker, names_in
from ownbench.features.traffic.logs.payloads import Cells, UnusableError, holds_object, is_envelope
from ownbench.features.traffic.logs.shapes import Shape
from ownbench.tables import roles
from ownbench.tables.attachments import Attachments, are_clips, media_columns
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.formats.workbook import stored
from ownbench.tables.items import CHOICE_COLUMN
from ownbench.tables.nested import name_key, routes, unpacked
from ownbench.tables.records import Reading, Record
from ownbench.tables.table import Role, Table, as_text
from ownbench.tables.values import WEIGHTS, NumberReader, as_list

_OF_THE_TASK = (*roles.OF_THE_SCENE, *roles.FOR_SCORERS, roles.FOLLOW_UP)
_ROLE_NAMES_OF_THE_TASK = tuple(role.name for role in _OF_THE_TASK)
_ROLE_NAMES = (
    *("id", "input", "reply", "reference", "cluster", "time", "weight", "system", "choices"),
    *_ROLE_NAMES_OF_THE_TASK,
)
_FLAG = re.compile(r"[01]|yes|no|true|false|passed|failed|ok", re.IGNORECASE)
_INPUT = Role(
    "input",
    "--input",
    (*roles.INPUT.tiers, "user_message user_query user_prompt"),
    error=NoRequestsError,
)
_REPLY = Role(
    "reply", "--column reply=NAME", (*roles.OUTPUT.tiers, "assistant_message bot_response")
)
_TABLE_ROLES = (roles.ID, _INPUT, _REPLY)
_TOOLS_COLUMNS = "trace_id span_id context.span_id run_type call_type request_body custom_id"
# A key with digits or an @ in it may be a customer's number or address.
_PATH = re.compile(r"(?:[^\W\d]|[. -])+")
_COMMON_FIELDS = ("model", "user")
_NEVER_ASKED = ("embedding", "embeddings", "retriever", "reranker", "tool", "execute_tool", "event")


def vocabulary(columns: Mapping[str, str], fields: Sequence[str]) -> list[str]:
    """The names by which the reader finds the header of a log."""
    own = f"{shapes.TIMES} {_TOOLS_COLUMNS}".split()
    return [
        *(name for role in _TABLE_ROLES for name in role.names),
        *own,
        *columns.values(),
        *fields,
    ]


def _field_slot(name: str) -> str:
    """A field's slot, apart from the roles', since a field may be called 'status' or 'time'."""
    return f"field {name}"


def _are_choices(cell: Any) -> bool:
    """Whether it is a list of texts, and not a request's settings or a provider's replies."""
    value = embedded(cell)
    if isinstance(value, dict):
        return isinstance(value.get("text"), list) or {"A", "B"} <= value.keys()
    return len(as_list(cell) or ()) > 1 or (isinstance(value, str) and "|" in value)


class Layout:
    """How to read a log, decided from its first records. Keys of later ones are still found."""

    def __init__(
        self,
        shape: Shape,
        head: Sequence[Record],
        columns: Mapping[str, str],
        fields: Sequence[str],
        reading: Reading,
    ) -> None:
        self.shape, self._reading = shape, reading
        self._calls_need_no_kind = bool(shape.calls.match(""))
        self._head = [record for _, record in head]
        self._keys = tuple(dict.fromkeys(key for record in self._head for key in record))
        self.keeps_replies = columns.get("reply") != "none"
        self.reply_is_reference = columns.get("reference") == "reply" and not routes(
            self._keys, "reply"
        )
        self.files, self.media = Attachments(reading), list[str]()
        self._chosen = self._choices(columns)
        if shape is shapes.TABLE and columns.get("choices") != "none":
            self._refuse_lost_choices({*fields, *self._chosen.values()})
        self.is_weighted = "weight" in self._chosen
        self.fields = [(name, _field_slot(name)) for name in fields]
        self._paths = self._role_paths(columns) | {
            slot: self._field_paths(name) for name, slot in self.fields
        }
        self.picker = Picker(self._paths)
        self._number = lru_cache(maxsize=4096)(self._written_number)
        first = list(map(self.picker.pick, self._head))
        # An export of whole traces has the requests but none of the model calls inside them.
        self._takes_roots = (
            "parent" in shape.paths
            and not any(map(self._is_call, first))
            and any("input" in cells and self._is_root(cells) for cells in first)
        )

        requests = [at for at, cells in enumerate(first) if self.is_request(cells)]
        self._first = [first[at] for at in requests]
        self.input_cells = self._cells("input")._replace(files=self.files)
        self.reply_cells = self._cells("reply")
        # Where the first requests have each role.
        self.sources: dict[str, str] = {}
        for at in requests:
            self.sources = self.picker.sources(self._head[at]) | self.sources

    def _refuse_lost_choices(self, used: Collection[str]) -> None:
        """Refuse questions with choices. A sample would drop them, and so ask something else."""
        keys = [key for key in self._keys if key not in used]
        lists = [
            key
            for key in keys
            if roles.CHOICES.has(key) and any(_are_choices(row.get(key)) for row in self._head)
        ]
        # Two columns A and B are as likely to be two systems' answers.
        columns = [key for key in keys if CHOICE_COLUMN.fullmatch(name_key(key))]
        if found := lists or (columns if len(columns) > 2 else []):
            raise self._reading.error(
                f"its questions would lose their choices ({listing(found, 4, 'and')}).",
                "Write the choices into each request, or give the file to `ownbench run` with its "
                "right answers. If the requests stand alone, pass --column choices=none.",
            )

    def _cells(self, role: str) -> Cells:
        """Decide for a whole column whether JSON of no known shape is text."""
        are_payloads = self.shape is not shapes.TABLE
        if role in self._chosen:
            # Naming a column of JSON says that it is the text, unless it holds known envelopes.
            is_text = not self._has_envelopes(role)
            return Cells(are_payloads, keep_json=is_text, keep_objects=is_text)
        if are_payloads:
            return Cells(True)
        # Among rows of prose, JSON in a text is something that a user pasted.
        objects = [holds_object(cells[role]) for cells in self._first if role in cells]
        return Cells(False, keep_json=2 * sum(objects) <= len(objects))

    def _has_envelopes(self, role: str) -> bool:
        is_payload = self.shape is not shapes.TABLE
        return any(is_envelope(cells.get(role), role, is_payload) for cells in self._first)

    def unknown_fix(self, role: str, cell: Any) -> str:
        """Say how to point into a value of unknown shape. It shows keys, and none of the text."""
        flag = "--input " if role == "input" else f"--column {role}="
        path = self.sources.get(role, role)
        inside = [f"'{name}'" for name in names_in([{path: cell}])[1:] if _PATH.fullmatch(name)]
        fix = f"Point to the text with {flag}PATH"
        if inside:
            fix += f" (there are {listing(inside, 12)})"
        if not self._has_envelopes(role):
            fix += f", or pass {flag}{path} if the whole value is the text"
        return f"{fix}."

    def is_enclosing(self, cells: dict[str, Any]) -> bool:
        """Whether a record that is no request is the root of its trace, with a request in it."""
        has_roots = "parent" in self.shape.paths
        return has_roots and "input" in cells and "trace" in cells and self._is_root(cells)

    def is_request(self, cells: dict[str, Any]) -> bool:
        return self._is_root(cells) if self._takes_roots else self._is_call(cells)

    def _is_call(self, cells: dict[str, Any]) -> bool:
        if "kind" not in cells:
            return "call" in cells or self._calls_need_no_kind
        return bool(self.shape.calls.match(str(cells["kind"]).strip().lower()))

    @staticmethod
    def _is_root(cells: dict[str, Any]) -> bool:
        return "parent" not in cells and str(cells.get("kind")).lower() not in _NEVER_ASKED

    def _choices(self, columns: Mapping[str, str]) -> dict[str, str]:
        for role in columns:
            if role not in _ROLE_NAMES:
                raise self._reading.error(f"'{role}' is no role.", did_you_mean(role, _ROLE_NAMES))
        if columns.get("input") == "none":
            fix = "Name it with --input."
            raise self._reading.error("the input cannot be left out.", fix, kind=NoRequestsError)
        chosen = {role: column for role, column in columns.items() if column != "none"}
        if self.reply_is_reference:
            del chosen["reference"]
        return chosen

    def _role_paths(self, columns: Mapping[str, str]) -> dict[str, list[str]]:
        paths = {slot: names.split() for slot, names in self.shape.paths.items()}
        if self.shape is shapes.TABLE:
            paths |= self._table_paths(columns)
        paths |= {role.name: role.names for role in _OF_THE_TASK}
        paths["tools"] = [*paths["tools"], *self.shape.tools.split()]
        unused = {*columns, *_COMMON_FIELDS}
        paths = {slot: names for slot, names in paths.items() if slot not in unused}
        return paths | {role: self._named(column) for role, column in self._chosen.items()}

    def _table_paths(self, columns: Mapping[str, str]) -> dict[str, list[str]]:
        cells = {key: [record.get(key) for record in self._head] for key in self._keys}
        table = Table(self._reading, [], cells)
        for role, column in self._chosen.items():
            # The column of references may well be the replies too.
            if role != "reference" or name_key(column) != "reply":
                table.taken |= {key: role for key, rest in routes(self._keys, column) if not rest}
        self.media = media_columns(table, self.files)
        table.taken |= dict.fromkeys(self.media, "media")
        if are_clips(table, self.media) and "input" not in columns:
            # Sent as the request, a clip's transcript would give the answer away.
            table.assign([roles.TRANSCRIPT], {})
        cluster = roles.SPEECH_CLUSTER if are_clips(table, self.media) else roles.CLUSTER
        wanted = [role for role in (*_TABLE_ROLES, cluster) if role.name not in columns]
        found = table.assign(wanted, {})
        if "input" not in found and "input" not in columns and not self.media:
            names = listing([f"'{name}'" for name in names_in(self._head[:20])], 15)
            raise self._reading.error(
                "no column holds the requests." + (f" The columns are: {names}." if names else ""),
                "Name one 'input' in a header row, or point to it with --input.",
                kind=NoRequestsError,
            )
        taken = set(map(name_key, table.taken))
        return {f"media {name}": [name] for name in self.media} | {
            role.name: [found[role.name]]
            if role.name in found
            else [name for name in role.names if name_key(name) not in taken]
            for role in wanted
        }

    def _named(self, name: str) -> list[str]:
        return [name, *(f"{prefix}.{name}" for prefix in self.shape.metadata.split())]

    def _field_paths(self, name: str) -> list[str]:
        common = (
            self.shape.paths.get(name_key(name), "") if name_key(name) in _COMMON_FIELDS else ""
        )
        return [*common.split(), *self._named(name)]

    def _asked(self, needed: Collection[str]) -> dict[str, str]:
        return self._chosen | {_field_slot(name): name for name in needed}

    def check_header(self, needed: Collection[str]) -> None:
        """For a file whose columns are fixed: refuse a name that none of them can hold."""
        for slot, name in self._asked(needed).items():
            fits = any(routes(self._keys, path) for path in self._paths[slot])
            if not fits and self.shape is not shapes.OPENTELEMETRY:
                raise self._absent(name)

    def check(self, needed: Collection[str]) -> None:
        """After the last record: refuse a name that none of them had."""
        for slot, name in self._asked(needed).items():
            if slot not in self.picker.found:
                raise self._absent(name)

    def _absent(self, name: str) -> InputError:
        hint = did_you_mean(name, names_in(self._head[:50]))
        return self._reading.error(f"there is no column '{name}'.", hint)

    def present(self) -> set[str]:
        return {name for name, slot in self.fields if slot in self.picker.found}

    def task(self, cells: dict[str, Any]) -> dict[str, Any]:
        """Return a record's tools, an agent's scene, its later turns and what scorers check."""
        if cells.keys().isdisjoint(_ROLE_NAMES_OF_THE_TASK):
            return {}
        found = {name: unpacked(cells[name]) for name in _ROLE_NAMES_OF_THE_TASK if name in cells}
        # In an ordinary log these names mean a ticket's state, a system prompt or a yes or no.
        if "tools" in found and not tools_in(found["tools"]):
            del found["tools"]
        later = found.pop("follow_up", None)
        for name in found.keys() - self._chosen.keys() - {"instructions", "expected_calls"}:
            if type(found[name]) not in (dict, list) and not self._is_written_out(name, found):
                del found[name]
        if not found.keys() - {"instructions", "tools"} and "instructions" not in self._chosen:
            found.pop("instructions", None)
        if self._are_later_turns(later, cells, is_a_task=bool(found.keys() - {"tools"})):
            found["follow_up"] = list(filter(None, map(as_text, as_list(later) or [later])))
        return {name: embedded(as_text(value)) for name, value in found.items()}

    def _are_later_turns(self, cell: Any, cells: Mapping[str, Any], *, is_a_task: bool) -> bool:
        """Whether a follow-up is to be asked. In a log of answered requests, it is a note."""
        if not cell or _FLAG.fullmatch(as_text(cell)):
            return False
        is_listed = type(cell) is list and "reply" not in cells
        return "follow_up" in self._chosen or is_a_task or is_listed or "reference" in cells

    @staticmethod
    def _is_written_out(name: str, found: Mapping[str, Any]) -> bool:
        """Whether text under this name is a list of checks or of passages, and no flag or count."""
        return name in ("checks", "relevant") and not _FLAG.fullmatch(as_text(found[name]))

    def attached(self, cells: dict[str, Any], row: int) -> tuple[Media, ...]:
        """Return the media in a record's columns of files."""
        where = self._reading.where(row)
        return tuple(
            m for name in self.media for m in self.files.in_cell(cells.get(f"media {name}"), where)
        )

    def weight(self, cell: Any, row: int) -> float:
        column = self._chosen["weight"]
        if "weight" not in self.picker.found:
            raise self._absent(column)
        cell = stored(cell)
        text = as_text(cell)
        is_plain = text.isdecimal() or (type(cell) is float and text != "")
        number = float(cell if type(cell) is float else text) if is_plain else self._number(text)
        if number == 0:
            raise UnusableError("a weight of 0")
        if not 0 < number < 1e100:
            fix = "Correct it, pass --decimal if its mark is unclear, or pass --weight none."
            raise self._reading.error("a weight must be a number above 0.", fix, row, column)
        return number

    def _written_number(self, text: str) -> float:
        table = Table(self._reading, [1], {"weight": [text]})
        try:
            return float(NumberReader(table, ["weight"]).read("weight", WEIGHTS)[0])
        except InputError:
            # Its message would quote the cell, which in a shifted row is a request.
            return -1.0
