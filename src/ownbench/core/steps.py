"""What to type next, and why."""

import os
import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """Words in capitals, such as MODEL, are for the user to fill in."""

    command: str
    why: str


def command(*words: object, project: str | os.PathLike[str] | None = None) -> str:
    """Quoted for a shell. Words that are None are left out."""
    parts = [*words, *(["--project", project] if project else [])]
    return shlex.join(["ownbench", *(str(part) for part in parts if part is not None)])
