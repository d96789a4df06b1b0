"""Cells that hold lists and objects: as they are, in JSON, or as pandas prints them in a CSV."""

import ast
import re
import warnings
from typing import Any

from ownbench.core.text import name_key
from ownbench.files.json_text import embedded
from ownbench.files.table import Table

_PRINTED = re.compile(r"""\[?\{'|\[['"]""")
# NumPy wraps values in calls, and puts no commas between the items of the outermost array.
_TOKEN = re.compile(
    r"""(?P<value>'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|\}|None)(?P<gap>\s++(?=[{'"N]))?"""
    r"""|\b(?:array|np\.\w++)(?=\()|,\s*+dtype=\w++|(?P<nan>\bnan\b)"""
)


def unpacked(cell: Any) -> Any:
    """The list or object that a cell spells out; any other cell as it is."""
    value = embedded(cell)
    if not (isinstance(value, str) and _PRINTED.match(value)):
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(_TOKEN.sub(_as_literal, value))
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        return cell


def _as_literal(token: re.Match[str]) -> str:
    return "None" if token["nan"] else (token["value"] or "") + "," * bool(token["gap"])


def reach(table: Table, path: str) -> list[Any]:
    """A column, or a path such as `a.b` into one. None for each record that lacks it."""
    if path in table.columns:
        return table.columns[path]
    if (outer := outer_column(list(table.columns), path)) is not None:
        # Kept, since several paths lead into Arena's metadata.
        cells = table.columns[outer] = list(map(unpacked, table.columns[outer]))
        return [_inside(cell, path[len(outer) + 1 :]) for cell in cells]
    alike = [name for name in table.columns if name_key(name) == name_key(path)]
    return table.columns[alike[0]] if len(alike) == 1 else [None] * len(table.rows)


def outer_column(columns: list[str], path: str) -> str | None:
    starts = (name for name in columns if path.lower().startswith(f"{name.lower()}."))
    return max(starts, key=len, default=None)


def _inside(cell: Any, path: str) -> Any:
    """A key may hold dots itself, as Arena's `math_v0.1` does."""
    cell = unpacked(cell)
    if isinstance(cell, list):
        cell = {str(place): part for place, part in enumerate(cell)}
    if not isinstance(cell, dict):
        return None
    if path in cell:
        return cell[path]
    key = next((key for key in cell if path.startswith(f"{key}.")), None)
    return None if key is None else _inside(cell[key], path[len(str(key)) + 1 :])
