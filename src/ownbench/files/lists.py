"""Cells that hold a list."""

import ast
import re
from typing import Any

from ownbench.files.json_text import embedded

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED}),?\s*)+\]")


def as_list(cell: Any) -> list[Any] | None:
    """The entries of a list cell, also when saved as JSON or as pandas writes lists to CSV."""
    value = embedded(cell)
    if isinstance(value, dict) and "answer_start" in value:
        # The layout of SQuAD and of the many sets that copy it.
        value = value.get("text")
    if isinstance(value, str) and _PRINTED_LIST.fullmatch(value):
        try:
            value = [ast.literal_eval(entry) for entry in re.findall(_QUOTED, value)]
        except (ValueError, SyntaxError):
            return None
    if not isinstance(value, list) or any(isinstance(entry, list | dict) for entry in value):
        return None
    return value
