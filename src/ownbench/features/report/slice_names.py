"""The names and values of the slices that ownbench detects, as phrases that can be translated."""

from ownbench.core.language import Phrase, catalog, joined

_DETECTED = ("language", "script", "code_switched")


def slice_name(by: str) -> str:
    return Phrase(by, by) if by in _DETECTED else by


def slice_value(by: str, value: str) -> str:
    """Return a slice's value. A user's own column of such a name may hold any text."""
    return (
        Phrase(value, value)
        if by in _DETECTED and value.isalpha() and value in catalog()
        else value
    )


def slice_and_value(text: str) -> str:
    """Return a text such as `language=Arabic`."""
    by, sign, value = text.partition("=")
    return joined([slice_name(by), sign, slice_value(by, value)], "") if by in _DETECTED else text
