"""Lets a command take a dataclass of flags as one parameter."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import is_dataclass
from functools import wraps
from typing import Annotated, Any, get_args


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each group's fields as flags; the command gets the group. Groups may nest.

    Help lists a group's flags under its `HEADING`.
    """

    @wraps(command)
    def flat(**flags: Any) -> None:
        _call(command, flags)

    parameters = _flattened(command)
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    return flat


def _flattened(maker: Any) -> list[inspect.Parameter]:
    found, heading = [], getattr(maker, "HEADING", None)
    for each in inspect.signature(maker).parameters.values():
        if is_dataclass(each.annotation):
            found += _flattened(each.annotation)
        else:
            annotation = _under(heading, each.annotation) if heading else each.annotation
            found.append(each.replace(kind=each.KEYWORD_ONLY, annotation=annotation))
    return found


def _under(heading: str, annotation: Any) -> Any:
    """A copy, since other commands may take the same flag by itself."""
    kind, option = get_args(annotation)
    option = copy(option)
    option.rich_help_panel = heading
    return Annotated[kind, option]


def _call(maker: Any, flags: dict[str, Any]) -> Any:
    return maker(
        **{
            name: _call(each.annotation, flags) if is_dataclass(each.annotation) else flags[name]
            for name, each in inspect.signature(maker).parameters.items()
        }
    )
