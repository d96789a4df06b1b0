"""Declare an option once, and derive its flag, its keyword in Python and its place in a rerun.

An option is a field of a dataclass, annotated with the `Flag` that sets it:

    limit: Annotated[int | None, Flag("--limit", "N", "Use a sample.", int, min=1)] = None

`takes` gives a library function those fields as its signature, and `cli/binding.py` gives a
command their flags. Help and completion import every such class, so it must import nothing heavy.
"""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar, get_type_hints

from ownbench.core.errors import InputError, did_you_mean

Fields = ParamSpec("Fields")
Declared = TypeVar("Declared")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Flag:
    """How an option is typed on the command line."""

    names: str
    """Such as "--model -m" or "--cot/--no-cot". A name with no dash is a positional argument."""
    metavar: str | None
    help: str
    kind: Any = str
    """What is typed: str, int, float, Path or bool; or list[str], for a flag that may repeat."""
    _: KW_ONLY
    parse: Callable[[Any], Any] | None = None
    """Turns what was typed into the option's value. A flag that is left out is not parsed."""
    accept: Callable[[Any], Any] | None = None
    """Turns what a Python caller gave by keyword into the option's value, or refuses it."""
    min: float | None = None
    max: float | None = None
    heading: str | None = None
    """Its section in help."""
    optional: bool = False
    """May be left out, although a Python caller must give it. Its value is then None."""
    replay: bool = True
    """Whether a report's rerun repeats it as a flag. Its value must then read as it was typed."""

    @property
    def name(self) -> str:
        """The longest name, without its negation."""
        return max(self.names.split(), key=len).partition("/")[0]

    @property
    def is_argument(self) -> bool:
        return not self.names.startswith("-")

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)


def switch(names: str, help_: str, **more: Any) -> Flag:
    """Declare a flag that takes no value."""
    return Flag(names, None, help_, bool, **more)


def argument(name: str, help_: str, kind: Any = str, **more: Any) -> Flag:
    """Declare a positional argument."""
    return Flag(name, more.pop("metavar", None), help_, kind, **more)


class Flags:
    """Several flags that make one option. `build` gets the values of those that were typed."""

    def __init__(self, build: Callable[..., Any], heading: str | None = None, **flags: Flag):
        self.build = build
        self.flags = {key: flag.but(heading=heading) for key, flag in flags.items()}


def flag_in(annotation: Any) -> Flag | Flags | None:
    """Return what an annotation declares. An option with no flag is for Python callers only."""
    found: Flag | Flags | None = getattr(annotation, "__metadata__", [None])[-1]
    return found


def takes(
    declared: Callable[Fields, Declared], *, rest: Collection[str] = ()
) -> Callable[[Callable[[Declared], Result]], Callable[Fields, Result]]:
    """Let a function of one dataclass be called with that class's fields as its arguments.

    The fields in `rest` are another function's, and the signature shows them as `**options`.
    """
    hints = get_type_hints(declared)
    every = inspect.signature(declared).parameters
    shown = [
        each.replace(annotation=hints[name]) for name, each in every.items() if name not in rest
    ]
    if rest:
        shown.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD, annotation=Any))
    flags = {field.name: flag_in(field.type) for field in fields(declared)}  # type: ignore[arg-type]
    accepts = {name: f.accept for name, f in flags.items() if isinstance(f, Flag) and f.accept}

    def decorate(function: Callable[[Declared], Result]) -> Callable[Fields, Result]:
        @wraps(function)
        def public(*args: Fields.args, **kwargs: Fields.kwargs) -> Result:
            for name in (name for name in kwargs if name not in every):
                cause = f"{function.__name__} has no option '{name}'."
                raise InputError(cause, did_you_mean(name, list(every)))
            for name, accept in accepts.items():
                if kwargs.get(name) is not None:
                    kwargs[name] = accept(kwargs[name])
            return function(declared(*args, **kwargs))

        returns = function.__annotations__["return"]
        signature = inspect.Signature(shown, return_annotation=returns)
        public.__signature__ = signature  # type: ignore[attr-defined]
        public.__annotations__ = {each.name: each.annotation for each in shown} | {
            "return": returns
        }
        return public

    return decorate


def names_of(declared: Any) -> set[str]:
    return {field.name for field in fields(declared)}


def call(function: Callable[..., Result], options: Any, **changes: Any) -> Result:
    """Call a function that `takes` these options."""
    return function(**vars(options) | changes)


def recast(options: Any, other: type[Declared], **changes: Any) -> Declared:
    """Make another dataclass from the options that it shares with these."""
    shared = names_of(other) & names_of(options)
    return other(**{name: getattr(options, name) for name in shared} | changes)


def replayed(options: Any) -> Iterator[tuple[str, Any]]:
    """Yield the flags that a rerun repeats, without their dashes, and their values.

    Options made of several flags are left to the caller, as are those that are at their default.
    """
    for field in fields(options):
        flag, value = flag_in(field.type), getattr(options, field.name)
        if not (isinstance(flag, Flag) and flag.replay) or flag.is_argument:
            continue
        if flag.kind is bool and value is not None:
            value = bool(value)
        elif flag.kind == list[str] and not isinstance(value, Mapping):
            value = ([value] if isinstance(value, str) else list(value or ())) or None
        if value is None or value == field.default:
            continue
        if value is False:
            yield flag.names.partition("/--")[2], True
        else:
            yield flag.name.removeprefix("--"), value
