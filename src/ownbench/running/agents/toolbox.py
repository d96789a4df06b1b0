"""The tools of an agent's loop: the team's Python functions, and an item's canned results."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, PydanticUserError, ValidationError, create_model

from ownbench.core import callables
from ownbench.core.calls import Tool, ToolCall, tool_named, wire_name
from ownbench.core.errors import InputError, ToolError
from ownbench.core.keys import fingerprint
from ownbench.core.types import Item
from ownbench.models.python import in_thread
from ownbench.project.user_code import load_functions
from ownbench.scoring.base import field_of
from ownbench.scoring.tools.arguments import faults_by_value
from ownbench.tables import roles
from ownbench.tables.nested import unpacked
from ownbench.tables.table import Role

Function = Callable[..., Any]


def _structured(item: Item, role: Role) -> Any:
    cell = unpacked(field_of(item.fields, *role.names))
    if isinstance(cell, str) and cell.lstrip().startswith(("{", "[")):
        raise InputError(f"the {role.name} of '{item.id}' cannot be read.", "Write it as JSON.")
    return cell


def first_state(item: Item) -> Any:
    """Return a copy of the state that each trial of an item starts from."""
    return json.loads(json.dumps(_structured(item, roles.STATE) or {}))


def canned(item: Item) -> list[Mapping[str, Any]]:
    """Return an item's canned results, each with its `name` and perhaps its `arguments`."""
    cell = _structured(item, roles.TOOL_RESULTS) or []
    if isinstance(cell, dict):
        return [{"name": name, "result": result} for name, result in cell.items()]
    listed = cell if isinstance(cell, list) else [cell]
    if not all(isinstance(each, dict) and {"name", "result"} <= each.keys() for each in listed):
        fix = 'Write {"TOOL": RESULT}, or a list of {"name", "arguments", "result"}.'
        raise InputError(f"the tool_results of '{item.id}' cannot be read.", fix)
    return listed


class Toolbox:
    """`identity` changes with the code, and `tools` describe the functions to a model."""

    def __init__(self, given: str | Sequence[Function] | None, folder: Path) -> None:
        self._functions: dict[str, Function]
        if isinstance(given, str | Path):
            self._functions, self.identity = load_functions(str(given), folder)
        else:
            self._functions = {own.__name__: own for own in given or ()}
            self.identity = fingerprint(list(map(callables.code_fingerprint, given or ())))
        self._models = {name: _arguments_of(name, own) for name, own in self._functions.items()}
        self.tools = [_described(n, own, self._models[n]) for n, own in self._functions.items()]

    def __bool__(self) -> bool:
        return bool(self._functions)

    def offered(self, item: Item) -> tuple[Tool, ...]:
        """Return an item's own tools, or else all the functions. Each must be able to answer."""
        results = [{"name": own["name"], "parameters": {}} for own in canned(item)]
        for tool in item.tools:
            if not (self or results) or self._function_for(tool["name"]):
                continue
            if not tool_named(tool["name"], results):
                fix = "Add a function of that name to --tools, or its result to 'tool_results'."
                raise InputError(f"the tool '{tool['name']}' of '{item.id}' has no result.", fix)
        if results and not (item.tools or self):
            raise InputError(f"'{item.id}' has results, and no tools.", "Add a column 'tools'.")
        return item.tools or tuple(self.tools)

    def _function_for(self, name: str) -> str | None:
        return next((own for own in (name, wire_name(name)) if own in self._functions), None)

    async def result(self, item: Item, call: ToolCall, state: Any) -> str:
        """Run a call. The model is told of its own mistakes; a tool's failure is raised."""
        try:
            value = await self._value(item, call, state)
        except ToolError as error:
            return f"Error: {error}"
        if isinstance(value, BaseModel):
            value = value.model_dump(mode="json")
        return (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )

    async def _value(self, item: Item, call: ToolCall, state: Any) -> Any:
        if (tool := tool_named(call.name, self.offered(item))) is None:
            raise ToolError(f"there is no tool {call.name}.")
        if (given := call.given) is None:
            raise ToolError("the arguments are no JSON object.")
        for own in (own for own in canned(item) if own["name"] == tool["name"]):
            if not any(faults_by_value(given, own.get("arguments") or {}, {}, extra=True)):
                return own["result"]
        if (name := self._function_for(tool["name"])) is None:
            raise ToolError("nothing was found for these arguments.")
        try:
            checked = self._models[name].model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ToolError("; ".join(faults)) from None
        function = self._functions[name]
        arguments = {key: getattr(checked, key) for key in checked.model_fields_set}
        arguments |= {"state": state} if "state" in callables.parameters(function) else {}
        value = await in_thread(lambda: function(**arguments))
        return await value if inspect.isawaitable(value) else value


def _arguments_of(name: str, function: Function) -> type[BaseModel]:
    try:
        hints = get_type_hints(inspect.unwrap(function), include_extras=True)
        fields: dict[str, Any] = {
            key: (hints.get(key, Any), ... if own.default is own.empty else own.default)
            for key, own in callables.parameters(function).items()
            if key != "state" and own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)
        }
        config = ConfigDict(extra="forbid", protected_namespaces=())
        return create_model(name, __config__=config, **fields)
    except (NameError, PydanticUserError):
        cause = f"the parameters of the tool {name} cannot be described in JSON."
        raise InputError(cause, "Give them plain types, or begin its name with _.") from None


def _described(name: str, function: Function, arguments: type[BaseModel]) -> Tool:
    schema = {key: value for key, value in arguments.model_json_schema().items() if key != "title"}
    for own in schema["properties"].values():
        own.pop("title", None)
    about = inspect.getdoc(function)
    return {"name": name, **({"description": about} if about else {}), "parameters": schema}
