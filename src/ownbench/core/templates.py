"""Users' Jinja templates, sandboxed. What a variable holds is never read as a template."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import name_key, shorten, storable

if TYPE_CHECKING:
    import jinja2

_LONE_VARIABLE = re.compile(r"\{\{\s*(\w+)((?:\.\w+)*)\s*\}\}")


class Compiled(NamedTuple):
    template: "jinja2.Template"
    names: frozenset[str]


@cache
def _sandbox() -> "jinja2.Environment":
    # Jinja is loaded on first use, since many runs have no template.
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    sandbox = ImmutableSandboxedEnvironment(undefined=StrictUndefined, autoescape=False)
    sandbox.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return sandbox


@lru_cache(maxsize=256)
def compiled(source: str) -> Compiled:
    """Compile a template, and find the variables that it uses."""
    from jinja2 import TemplateSyntaxError, meta

    try:
        names = meta.find_undeclared_variables(_sandbox().parse(source))
        return Compiled(_sandbox().from_string(source), frozenset(names))
    except TemplateSyntaxError as error:
        raise InputError(
            f"the template '{shorten(source)}' is not valid on line {error.lineno} "
            f"({error.message}).",
            "Write variables as {{ input }}, and literal braces inside {% raw %}...{% endraw %}.",
        ) from None


def strings_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping | list):
        for inner in data.values() if isinstance(data, Mapping) else data:
            yield from strings_in(inner)


def variables_in(data: Any) -> set[str]:
    """Return the `name_key` of each variable in a template, or in all those inside JSON data."""
    return {name_key(name) for source in strings_in(data) for name in compiled(source).names}


def fill(source: str, known: Mapping[str, Any], item: str, others: Sequence[str] = ()) -> str:
    """Render a template for an item. `others` are names to suggest beside the known ones."""
    from jinja2 import TemplateError

    template, names = compiled(source)
    values = {name: _lookup(name, known, item, others) for name in sorted(names)}
    try:
        return storable(template.render(values))
    except (TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"the template fails on item '{item}' ({error}).", "Correct the template."
        ) from None


def fill_data(data: Any, known: Mapping[str, Any], item: str) -> Any:
    """Fill each string of JSON data. One that is a lone variable keeps that variable's type."""
    if isinstance(data, Mapping):
        return {key: fill_data(inner, known, item) for key, inner in data.items()}
    if isinstance(data, list):
        return [fill_data(inner, known, item) for inner in data]
    if not isinstance(data, str):
        return data
    if lone := _LONE_VARIABLE.fullmatch(data):
        value = _lookup(lone[1], known, item, ())
        for key in lone[2].split(".")[1:]:
            if not isinstance(value, Mapping) or key not in value:
                return fill(data, known, item)
            value = value[key]
        if isinstance(value, str | int | float | list | dict | None):
            return value
    return fill(data, known, item)


def _lookup(name: str, known: Mapping[str, Any], item: str, others: Sequence[str]) -> Any:
    if name in known:
        return known[name]
    for key in reversed(list(known)):
        if name_key(key) == name_key(name):
            return known[key]
    raise InputError(
        f"the template uses '{name}', which item '{item}' does not have.",
        "The request is {{ input }}, whatever its column is called. "
        + did_you_mean(name, [*known, *others]),
    )
