"""The scorers `tool_calls` and `trajectory`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import scipy

from ownbench.core.actions import calls_made
from ownbench.core.calls import ToolCall, calls_in, calls_in_text, tool_named, wire_name
from ownbench.core.json_data import parsed
from ownbench.core.language import say
from ownbench.core.text import count, listing, shorten
from ownbench.core.types import Item, Judgment, Reply
from ownbench.scoring.base import BuiltIn, Context, field_of, verdict
from ownbench.scoring.tools.arguments import faults_by_bfcl, faults_by_value
from ownbench.tables.nested import unpacked
from ownbench.tables.references import NO_CALL
from ownbench.tables.roles import EXPECTED_CALLS

_ANY = ""
"""The arguments of a wanted call of which only the name is given."""


def wanted_in(cell: Any) -> tuple[ToolCall, ...] | None:
    """Read wanted calls, of which some may be only names. None if the cell holds something else."""
    value = unpacked(cell)
    if value is None or (isinstance(value, str) and NO_CALL.fullmatch(value)):
        return ()
    if isinstance(value, str):
        return calls_in(parsed(value), by_key=True) or _named_or_written(value.strip())
    found = [
        _named_or_written(each) if isinstance(each, str) else calls_in(each, by_key=True)
        for each in (value if isinstance(value, list) else [value])
    ]
    return None if None in found else tuple(call for own in found for call in own or ())


def _written(text: str) -> tuple[ToolCall, ...] | None:
    return calls_in_text(text, {"true": True, "false": False, "null": None}) or None


def _named_or_written(text: str) -> tuple[ToolCall, ...] | None:
    return (ToolCall(text, _ANY),) if re.fullmatch(r"[\w.-]+", text) else _written(text)


def name_their_tools(items: Sequence[Item]) -> bool:
    """Whether the references are just the names of tools that their items offer."""
    wanted = [(item, wanted_in(text)) for item in items for text in item.references]
    return any(calls for _, calls in wanted) and all(
        calls is not None and all(_is_offered(call, item) for call in calls)
        for item, calls in wanted
    )


def _is_offered(call: ToolCall, item: Item) -> bool:
    return wire_name(call.name) in (wire_name(tool["name"]) for tool in item.tools)


def have_expected_calls(items: Sequence[Item]) -> bool:
    return any(item.fields and field_of(item.fields, *EXPECTED_CALLS.names) for item in items)


class Calls(BuiltIn):
    """Holds the calls that were made against the wanted ones."""

    grades_empty: ClassVar[bool] = True

    column: str | None = None
    """The column of the wanted calls, if it is not the reference or of a usual name."""
    extra_arguments: bool = False
    """Allow arguments that the tool has and the wanted call leaves out."""
    rules: Literal["values", "bfcl"] = "values"
    """With `bfcl`, each argument lists its accepted values, and that leaderboard's rules apply."""

    @property
    def needs_reference(self) -> bool:
        return False

    def prepare(self, context: Context) -> "Calls":
        items, column = context.items, self.column
        if column is None and have_expected_calls(items):
            column = next(n for item in items for n in item.fields if EXPECTED_CALLS.has(n))
        scorer = self.model_copy(update={"column": column})
        fix = 'Write {"name": ..., "arguments": {...}}, a list of those, or [] for no call.'
        if not any(field_of(item.fields, column) if column else item.references for item in items):
            raise context.error(items[0], "no item says which calls are wanted.", fix)
        for item in items:
            for cell in scorer._cells(item):
                calls = wanted_in(cell)
                if calls is None or any(c.arguments != _ANY and c.given is None for c in calls):
                    raise context.error(item, f"'{shorten(str(cell))}' is no tool call.", fix)
                for call in calls:
                    if call.arguments == _ANY and not scorer._may_be_a_name(call, item, cell):
                        cause = f"'{shorten(call.name)}' is no tool call, nor a tool of this item."
                        raise context.error(item, cause, fix)
        return scorer

    def _may_be_a_name(self, call: ToolCall, item: Item, cell: Any) -> bool:
        """Whether a bare word can be a tool's name. A lone reference may be an answer instead."""
        return _is_offered(call, item) or bool(self.column) or isinstance(unpacked(cell), list)

    def _cells(self, item: Item) -> Sequence[Any]:
        return [field_of(item.fields, self.column)] if self.column else item.references or [None]

    def judge(self, item: Item, answer: str) -> Judgment:
        return self.judge_reply(item, answer, Reply(answer))

    def judge_reply(self, item: Item, answer: str, reply: Reply) -> Judgment:
        made = calls_made(reply)
        said = shorten("; ".join(map(str, made)), 500) or "no call"
        judgments = []
        for cell in self._cells(item):
            wanted = wanted_in(cell) or ()
            faults = [[self._fault(item, own, call) for own in made] for call in wanted]
            why = self._why_not(made, wanted, faults)
            judgments.append(verdict(not why, said, why, **self._values(made, wanted)))
        return max(judgments, key=lambda judgment: judgment.score or 0.0)

    def _fault(self, item: Item, made: ToolCall, wanted: ToolCall) -> str | None:
        """Say what keeps a call from being the wanted one: '' if nothing, None if its name does."""
        if wire_name(made.name) != wire_name(wanted.name):
            return None
        if wanted.arguments == _ANY:
            return ""
        if made.given is None:
            return "its arguments are no JSON object"
        sides = made.given, wanted.given or {}, tool_named(wanted.name, item.tools) or {}
        if self.rules == "bfcl":
            return "; ".join(faults_by_bfcl(*sides))
        return "; ".join(faults_by_value(*sides, extra=self.extra_arguments))

    def _why_not(
        self, made: Sequence[ToolCall], wanted: Sequence[ToolCall], faults: list[list[str | None]]
    ) -> str:
        raise NotImplementedError

    def _values(self, made: Sequence[ToolCall], wanted: Sequence[ToolCall]) -> dict[str, Any]:
        return {}


def _unmatched(
    made: Sequence[ToolCall], wanted: Sequence[ToolCall], faults: list[list[str | None]]
) -> tuple[list[str], list[ToolCall]]:
    """Pair the calls in any order. Return what is wrong with the wanted, and the spare ones."""
    pairs: dict[int, int] = {}
    if made and wanted:
        # Any number of near misses is worth less than one right call.
        merit = [
            [0 if f is None else 1 + 1 / len(f) if f else 4 * len(made) for f in row]
            for row in faults
        ]
        rows, columns = scipy.optimize.linear_sum_assignment(np.array(merit), maximize=True)
        pairs = {w: m for w, m in zip(rows.tolist(), columns.tolist(), strict=True) if merit[w][m]}
    found = [
        f"{call.name}: {faults[w][pairs[w]]}" if w in pairs else f"{call.name} was not called"
        for w, call in enumerate(wanted)
        if w not in pairs or faults[w][pairs[w]]
    ]
    return found, [call for m, call in enumerate(made) if m not in pairs.values()]


def _spare(calls: Sequence[ToolCall]) -> Iterator[str]:
    if calls:
        yield f"{count(len(calls), 'call')} too many: {listing([c.name for c in calls], 5)}"


class ToolCalls(Calls):
    """The reply makes the wanted calls, in any order, and no others."""

    name: ClassVar[str] = "tool_calls"
    main_option: ClassVar[str] = "rules"
    measures: ClassVar[Mapping[str, str]] = {
        "functions": say("Called the right functions"),
        "restraint": say("Made no call where none was wanted"),
    }

    @classmethod
    def parts(cls, measure: str, item: Item) -> float:
        cell = field_of(item.fields, *EXPECTED_CALLS.names) or next(iter(item.references), None)
        return float((measure == "functions") == (wanted_in(cell) != ()))

    def _may_be_a_name(self, call: ToolCall, item: Item, cell: Any) -> bool:
        # No candidate could call a tool that it is not offered.
        return _is_offered(call, item) if item.tools else super()._may_be_a_name(call, item, cell)

    def _why_not(
        self, made: Sequence[ToolCall], wanted: Sequence[ToolCall], faults: list[list[str | None]]
    ) -> str:
        if made and not wanted:
            # The leaderboard takes what it cannot decode for no call.
            excused = self.rules == "bfcl" and any(call.given is None for call in made)
            return "" if excused else f"no call was wanted, and it called {made[0].name}"
        wrong, spare = _unmatched(made, wanted, faults)
        return "; ".join([*wrong[:5], *_spare(spare)])

    def _values(self, made: Sequence[ToolCall], wanted: Sequence[ToolCall]) -> dict[str, Any]:
        given, right = (sorted(wire_name(call.name) for call in own) for own in (made, wanted))
        return {"functions": float(given == right), "restraint": float(not made)}


class Trajectory(Calls):
    """An agent's calls, over all its steps, hold the wanted ones."""

    name: ClassVar[str] = "trajectory"
    main_option: ClassVar[str] = "match"

    match: Literal["exact", "in_order", "any_order"] = "in_order"
    """Only `exact` forbids other calls beside the wanted ones."""

    def _why_not(
        self, made: Sequence[ToolCall], wanted: Sequence[ToolCall], faults: list[list[str | None]]
    ) -> str:
        wrong, spare = _unmatched(made, wanted, faults)
        spare = spare if self.match == "exact" or not wanted else []
        if wrong or spare:
            return "; ".join([*wrong[:5], *_spare(spare)])
        place = -1
        for call, row in zip(wanted if self.match != "any_order" else (), faults, strict=False):
            later = (n for n, fault in enumerate(row) if n > place and fault == "")
            if (place := next(later, -1)) < 0:
                return f"{call.name} was called out of order"
        return ""
