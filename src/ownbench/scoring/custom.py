"""A user's own function as a scorer."""

import copy
import inspect
import math
import numbers
from collections.abc import Awaitable, Callable, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from ownbench.core import callables
from ownbench.core.actions import calls_made, trajectory_of
from ownbench.core.concurrency import run_blocking
from ownbench.core.errors import InputError
from ownbench.core.messages import as_openai
from ownbench.core.text import shorten
from ownbench.core.types import Item, Judgment, Reply, Status
from ownbench.scoring.base import not_applicable
from ownbench.scoring.retrieval import NO_PASSAGES

_NAMES = {
    **dict.fromkeys(["output", "response", "prediction", "completion", "actual"], "output"),
    **dict.fromkeys(["reference", "expected", "target", "gold"], "reference"),
    **{name: name for name in ("references", "input", "item", "fields")},
}
# These mean what came with the answer only beside a parameter that is named for the answer.
_BESIDE = {name: name for name in ("retrieved", "extra")}
_OF_AN_AGENT = {name: name for name in ("tool_calls", "trajectory", "state")}
_SWITCHES = ("controlled", "grade_failures")
FIRST_VALUE = "first_value"
"""The key by which a judgment names the value that is its score, if none was called `score`."""


class FunctionScorer:
    """Calls `function(output, reference)`. A parameter named in `_NAMES` gets that value."""

    def __init__(
        self, function: Callable[..., Any], name: str, digest: str, options: Mapping[str, Any]
    ) -> None:
        self._function = function
        for switch in (key for key in _SWITCHES if not isinstance(options.get(key, False), bool)):
            raise InputError(f"a scorer's `{switch}` is true or false.", "Write it unquoted.")
        self.controlled, self.grade_failures = (options.get(key, False) for key in _SWITCHES)
        # The declaration is the gate's business, and changes no grade.
        settings = {k: v for k, v in options.items() if k != "controlled"}
        self.identity = {"name": f"python:{name}", "version": digest, **settings}
        self._options = options = {k: v for k, v in options.items() if k not in _SWITCHES}
        accepted = callables.parameters(function)
        open_ = [
            p
            for p in accepted.values()
            if p.name not in options and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        ]
        named = {(_NAMES | _OF_AN_AGENT).get(p.name) for p in open_}
        self.grades_empty = not named.isdisjoint(_OF_AN_AGENT)
        by_place = iter(role for role in ("output", "reference") if role not in named)
        known = _NAMES | _OF_AN_AGENT | (_BESIDE if "output" in named else {})
        roles = [
            (p, known.get(p.name) or (p.default is p.empty and next(by_place, "?"))) for p in open_
        ]
        self._roles = [(parameter, role) for parameter, role in roles if role]
        given = [role for _, role in self._roles]
        takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
        if (
            not ("output" in given or self.grades_empty)
            or "?" in given
            or not (takes_any or set(options) <= set(accepted))
        ):
            raise InputError(
                f"the scorer {name} cannot be called with these parameters and options.",
                "Write it as f(output, reference). It may also name references, input, item, "
                "fields, retrieved, extra, tool_calls, trajectory, state and the scorer's options.",
            )
        self.needs_reference = "reference" in given or "references" in given
        self._per_reference = "reference" in given and "references" not in given
        self._by_place = [role for p, role in self._roles if p.kind is p.POSITIONAL_ONLY]
        self._by_name = {p.name: role for p, role in self._roles if p.kind is not p.POSITIONAL_ONLY}

    def judge(self, item: Item, answer: str) -> Judgment:
        return self.judge_reply(item, answer, Reply())

    def judge_reply(self, item: Item, answer: str, reply: Reply) -> Judgment:
        if not self._per_reference:
            return self._call(_Call(item, answer, next(iter(item.references), ""), reply))
        judgments = (self._call(_Call(item, answer, text, reply)) for text in item.references)
        return max(judgments, key=lambda judgment: judgment.score or 0.0)

    def _call(self, call: "_Call") -> Judgment:
        first = [getattr(call, role) for role in self._by_place]
        named = {name: getattr(call, role) for name, role in self._by_name.items()}
        result = self._function(*first, **named, **self._options)
        if not isinstance(result, int | float) and inspect.isawaitable(result):
            result = run_blocking(_awaited(result))
        return _as_judgment(result, call.output)


class _Call(NamedTuple):
    """What a function may ask for. It gets its own copy of all that it could change."""

    item: Item
    output: str
    reference: str
    reply: Reply

    @property
    def references(self) -> list[str]:
        return list(self.item.references)

    @property
    def input(self) -> str:
        return self.item.input

    @property
    def fields(self) -> dict[str, Any]:
        return deepcopy(dict(self.item.fields))

    @property
    def retrieved(self) -> Any:
        if (found := self.reply.details.get("retrieved")) is None:
            raise LookupError(NO_PASSAGES)
        return copy.deepcopy(found)

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        return [{"name": call.name, "arguments": call.given} for call in calls_made(self.reply)]

    @property
    def trajectory(self) -> list[dict[str, Any]]:
        return list(map(as_openai, trajectory_of(self.reply) or ()))

    @property
    def state(self) -> Any:
        if "state" not in self.reply.details:
            raise LookupError("no state came with the answer. Return it beside the `trajectory`")
        return copy.deepcopy(self.reply.details["state"])

    @property
    def extra(self) -> Any:
        return copy.deepcopy(self.reply.details.get("extra", {}))


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


def _as_judgment(result: Any, answer: str) -> Judgment:
    if isinstance(result, Judgment):
        return result
    given = result
    if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], str | None):
        given = {"score": result[0], "reason": result[1]}
    values = given if isinstance(given, Mapping) else {"score": given}
    values = {str(name): _plain(value) for name, value in values.items()}
    extracted, reason = values.pop("extracted", shorten(answer, 200)), values.pop("reason", None)
    if "score" not in values:
        first = next((name for name, value in values.items() if _is_a_value(value)), None)
        values |= {"score": values[first], FIRST_VALUE: first} if first else {"score": ""}
    if values["score"] is None and isinstance(result, Mapping):
        return not_applicable(str(reason or "the scorer gave it no score"))
    if not isinstance(score := values["score"], int | float):
        raise TypeError(f"it returned {shorten(repr(result))}, not True, False or a number")
    if reason is None and score < 1:
        reason = f"the scorer returned {score}"
    values["score"] = float(score)
    return Judgment(
        values,
        Status.SCORED,
        None if extracted is None else str(extracted),
        None if reason is None else str(reason),
    )


def _is_a_value(value: Any) -> bool:
    return value is None or isinstance(value, int | float)


def _plain(value: Any) -> Any:
    """Return a number of any library's as Python's. One that is not finite becomes text."""
    if type(value) in (bool, str, int):
        return value
    if hasattr(value, "item") and getattr(value, "ndim", 0) == 0:
        value = value.item()
    if isinstance(value, numbers.Real) and not isinstance(value, int):
        return float(value) if math.isfinite(value) else str(value)
    return value
