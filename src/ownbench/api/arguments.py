"""Arguments that several of the library's functions take."""

from collections.abc import Iterable


def several(names: str | Iterable[str]) -> list[str]:
    """One name may stand for a list of one. It must not be taken letter by letter."""
    return [names] if isinstance(names, str) else list(names)
