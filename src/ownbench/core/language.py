"""Sentences that can be shown in another language.

`say` returns English text that remembers its template and arguments. `translated` looks the
template up in `arabic/*.yaml`, so nothing is ever matched against the finished English.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, Literal, Self

Language = Literal["en", "ar"]


class Phrase(str):
    """English text, with the template and the arguments that it was made from.

    `+` and `joined` keep them. An f-string, or a method of `str`, gives plain English.
    """

    template: str
    arguments: Mapping[str, Any]

    def __new__(
        cls, english: str, template: str = "", arguments: Mapping[str, Any] | None = None
    ) -> Self:
        phrase = super().__new__(cls, english)
        phrase.template = template or "{text}"
        phrase.arguments = (arguments or {}) if template else {"text": english}
        return phrase

    def __add__(self, other: str) -> str:
        return joined([self, other], "") if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> str:
        return joined([other, self], "") if isinstance(other, str) else NotImplemented


def say(template: str, /, **arguments: object) -> str:
    """Fill in a template, as `str.format` does. It must be a literal, with an Arabic entry."""
    return Phrase(template.format_map(arguments), template, arguments)


def joined(parts: Iterable[str], separator: str = " ") -> str:
    """Join texts, as `str.join` does. The separator is translated too."""
    arguments = {f"part{at}": part for at, part in enumerate(parts)}
    template = "{separator}".join(f"{{{name}}}" for name in arguments)
    english = separator.join(arguments.values())
    return Phrase(english, template, arguments | {"separator": Phrase(separator, separator)})


def capitalised(text: str) -> str:
    """Return a clause that opens a sentence."""
    return Phrase(text[:1].upper() + text[1:], "{text}", {"text": text})


def edited(text: str, edit: Callable[[str], str]) -> str:
    """Apply an edit, such as a redaction, to a text and to its arguments alike.

    If the edited arguments do not add up to the edited text, they may hold what it has lost, so
    the result is plain English.
    """
    english = edit(text)
    if english == text:
        return text
    if isinstance(text, Phrase):
        arguments = {
            name: edited(value, edit) if isinstance(value, str) else value
            for name, value in text.arguments.items()
        }
        if text.template.format_map(arguments).casefold() == english.casefold():
            return Phrase(english, text.template, arguments)
    return str(english)


def packed(value: Any) -> Any:
    """Return a phrase as JSON data, which `unpacked` reads."""
    if not isinstance(value, Phrase):
        return value
    arguments = {name: packed(own) for name, own in value.arguments.items()}
    return {"english": str(value), "template": value.template, "arguments": arguments}


def unpacked(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    arguments = {name: unpacked(own) for name, own in data["arguments"].items()}
    return Phrase(data["english"], data["template"], arguments)


def translated(text: str) -> Iterator[tuple[str, bool]]:
    """Yield a text in Arabic, in pieces, each with whether it must keep its own direction.

    Names and numbers do, and so does plain text, which has no translation.
    """
    if not isinstance(text, Phrase):
        yield text, any(map(str.isalnum, text))
        return
    entry = catalog().get(text.template, text.template)
    if not isinstance(entry, str):
        entry = entry[plural_form(text.arguments["n"])]
    elif text.template not in catalog() and has_words(entry):
        yield str(text), True
        return
    for words, name, spec, _ in Formatter().parse(entry):
        if words:
            yield words, False
        if name:
            value = text.arguments[name]
            yield from translated(value if isinstance(value, Phrase) else format(value, spec or ""))


def has_words(template: str) -> bool:
    return any(char.isalpha() for words, *_ in Formatter().parse(template) for char in words)


def plural_form(number: int) -> str:
    """Name the form that an Arabic noun takes after a number, as Unicode's CLDR does."""
    if number in (1, 2):
        return "one" if number == 1 else "two"
    return "few" if 3 <= number % 100 <= 10 else "many" if number % 100 > 10 else "other"


@cache
def catalog() -> dict[str, str | dict[str, str]]:
    """Return the Arabic for each template. A counted noun has an entry for each plural form."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    files = sorted(Path(__file__).with_name("arabic").glob("*.yaml"))
    return {key: own for file in files for key, own in yaml.load(file.read_bytes(), loader).items()}
