"""Lets a command take a dataclass of flags as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each group's fields as flags; the command gets the group. Groups may nest."""

    @wraps(command)
    def flat(**flags: Any) -> None:
        _call(command, flags)

    parameters = _flattened(command)
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    return flat


def _flattened(maker: Any) -> list[inspect.Parameter]:
    found = []
    for each in inspect.signature(maker).parameters.values():
        if is_dataclass(each.annotation):
            found += _flattened(each.annotation)
        else:
            found.append(each.replace(kind=each.KEYWORD_ONLY))
    return found


def _call(maker: Any, flags: dict[str, Any]) -> Any:
    return maker(
        **{
            name: _call(each.annotation, flags) if is_dataclass(each.annotation) else flags[name]
            for name, each in inspect.signature(maker).parameters.items()
        }
    )
