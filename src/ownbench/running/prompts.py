"""From an item and a template to the messages that a candidate is sent."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ownbench.core import letters
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import is_arabic, name_key, normalise, shorten, storable
from ownbench.core.types import Benchmark, Candidate, Item, Message


class Listed(list[str]):
    """A list that a template can loop over, and that reads well when printed whole."""

    def __init__(self, entries: Iterable[str], text: str) -> None:
        super().__init__(entries)
        self._text = text

    def __str__(self) -> str:
        return self._text


_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, autoescape=False)
_JINJA.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
_ASK_FOR_LETTER = {False: "Answer with the letter.", True: "أجب بحرف الخيار الصحيح."}


@lru_cache(maxsize=256)
def _compile(source: str) -> tuple[jinja2.Template, frozenset[str]]:
    try:
        return _JINJA.from_string(source), frozenset(
            meta.find_undeclared_variables(_JINJA.parse(source))
        )
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"the template '{shorten(source)}' is not valid on line {error.lineno} "
            f"({error.message}).",
            "Write variables as {{ input }}, and literal braces inside {% raw %}...{% endraw %}.",
        ) from None


def variables_of(templates: Iterable[str | None]) -> set[str]:
    return {name_key(name) for source in templates if source for name in _compile(source)[1]}


def check_prompt(prompt: str | None) -> None:
    if prompt is not None and not _compile(prompt)[1] - {"labels"}:
        raise InputError(
            f"the prompt '{shorten(prompt)}' is the same for every item.",
            "Put {{ input }} where the request goes. For fixed instructions, use --system.",
        )


def render(benchmark: Benchmark, candidate: Candidate, item: Item) -> tuple[Message, ...]:
    """The template rewrites the last turn. Earlier turns are sent as they are."""
    messages = [*item.messages[:-1], _question(benchmark, candidate, item)]
    first_turn = int(messages[0].role == "system")
    messages[first_turn:first_turn] = _examples(benchmark, candidate, item)
    if system := benchmark.system if candidate.system is None else candidate.system:
        parts = [_fill(system, benchmark, item, {})]
        # Many chat templates allow one system message only.
        if messages[0].role == "system":
            parts.append(messages.pop(0).content)
        messages.insert(0, Message("system", "\n\n".join(parts)))
    return tuple(messages)


def _question(benchmark: Benchmark, candidate: Candidate, item: Item) -> Message:
    task = _fill(benchmark.prompt, benchmark, item, {}) if benchmark.prompt else _plain(item)
    text = _fill(candidate.prompt, benchmark, item, {"task": task}) if candidate.prompt else task
    return Message("user", text)


def _examples(benchmark: Benchmark, candidate: Candidate, item: Item) -> Iterator[Message]:
    for request, answer in candidate.examples.items():
        # An item among its own examples would be handed its answer.
        if normalise(request) != normalise(item.input):
            yield _question(benchmark, candidate, Item("example", (Message("user", request),)))
            yield Message("assistant", answer)


def _lettered(item: Item) -> Listed:
    alphabet = letters.ARABIC if is_arabic(item.input) else letters.LATIN
    lines = (f"{letter}. {text}" for letter, text in zip(alphabet, item.choices, strict=False))
    return Listed(item.choices, "\n".join(lines))


def _plain(item: Item) -> str:
    if not item.choices:
        return item.input
    return f"{item.input}\n\n{_lettered(item)}\n\n{_ASK_FOR_LETTER[is_arabic(item.input)]}"


def _fill(source: str, benchmark: Benchmark, item: Item, extra: dict[str, Any]) -> str:
    template, names = _compile(source)
    # The reference is left out, so that no prompt can give the answer away.
    known = {**item.fields, "id": item.id, "input": item.input, **extra}
    if "choices" in names and item.choices:
        known["choices"] = _lettered(item)
    if "labels" in names:
        known["labels"] = Listed(benchmark.labels, ", ".join(benchmark.labels))
    keyed = {name_key(name): value for name, value in known.items()}
    for name in sorted(names):
        if name_key(name) not in keyed:
            raise InputError(
                f"the template uses '{name}', which item '{item.id}' does not have.",
                "The request is {{ input }}, whatever its column is called. "
                + did_you_mean(name, [*known, "labels"]),
            )
    try:
        return storable(template.render({name: keyed[name_key(name)] for name in names}))
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"the template fails on item '{item.id}' ({error}).", "Correct the template."
        ) from None
