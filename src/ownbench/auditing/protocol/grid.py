"""Which ways of asking to try, and which two of them tell of one factor."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from ownbench.auditing.protocol.noise import KINDS
from ownbench.auditing.protocol.variants import OPENINGS
from ownbench.core.errors import InputError
from ownbench.core.text import is_arabic
from ownbench.core.types import Benchmark

Grid = Mapping[str, Sequence[Any]]
Settings = dict[str, Any]

BASELINE = "as run"
PROTOCOL = ("shots", "seed", "cot", "answer", "mode")
MOST_CELLS = 500
_SHOTS = 3
_REASONED = ("choice", "label", "fact", "exact", "final", "number", "math")


class Contrast(NamedTuple):
    """Two cells, by their index, that differ in one factor."""

    factor: str
    cell: int
    against: int


def usual(benchmark: Benchmark) -> Settings:
    """The levels that the benchmark is run at. With no choices, `answer` is None."""
    lettered = any(item.choices for item in benchmark.items)
    plain = {"shots": 0, "seed": 0, "cot": False, "mode": "generate"}
    plain["answer"] = "letter" if lettered else None
    return {key: benchmark.method.get(key, level) for key, level in plain.items()}


def default_grid(benchmark: Benchmark, logprobs: bool) -> dict[str, list[Any]]:
    """What suits the benchmark. `logprobs` says whether any candidate has them."""
    own, most = usual(benchmark), max(len(item.choices) for item in benchmark.items)
    grid: dict[str, list[Any]] = {"wording": ["polite", "expert"]}
    if all(item.references for item in benchmark.items):
        grid |= {"shots": [0 if own["shots"] else _SHOTS], "seed": [own["seed"] + 1]}
    if benchmark.scorer["name"] in _REASONED:
        grid["cot"] = [not own["cot"]]
    if most:
        grid |= {"answer": ["letter", "text"], "order": list(range(1, min(most, 4) + 1))}
    elif benchmark.labels:
        grid["order"] = [1, 2]
    if most and logprobs:
        grid["mode"] = ["generate", "logprob"]
    return grid


def default_noise(benchmark: Benchmark) -> list[str]:
    scripts = {is_arabic(item.input) for item in benchmark.items}
    return [k for k in KINDS if {"arabic": True in scripts, "case": False in scripts}.get(k, True)]


def design(grid: Grid, own: Settings, cross: bool) -> list[Settings]:
    """The baseline comes first, and sets nothing.

    A factor of the protocol is also run at its usual level, said aloud. Mostly that is the
    baseline again, but it may bring in the standard instruction, which is a change of wording.
    """
    levels: dict[str, list[Any]] = {
        key: list(dict.fromkeys([own.get(key), *given])) for key, given in grid.items() if given
    }
    if cross:
        if (size := math.prod(map(len, levels.values()))) > MOST_CELLS:
            cause = f"the grid has {size:,} cells, and the limit is {MOST_CELLS}."
            raise InputError(cause, "Name fewer levels, or leave out --cross.")
        cells = [dict(zip(levels, each, strict=True)) for each in product(*levels.values())]
    else:
        # The choice of examples can matter only where there are some.
        shots = {} if own["shots"] else {"shots": max(levels.get("shots", [0])) or _SHOTS}
        cells = [
            {**(shots if key == "seed" else {}), key: level}
            for key, given in levels.items()
            for level in given
        ]
    cells = [{k: v for k, v in cell.items() if v is not None} for cell in [{}, *cells]]
    return list({tuple(cell.items()): cell for cell in cells}.values())


def contrasts(cells: Sequence[Settings], own: Settings) -> list[Contrast]:
    found = []
    for (before, first), (after, second) in combinations(enumerate(cells), 2):
        differing = [key for key in first | second if first.get(key) != second.get(key)]
        moved = [k for k in differing if first.get(k, own.get(k)) != second.get(k, own.get(k))]
        if not moved and not first:
            found.append(Contrast("wording", after, before))
        elif len(differing) == len(moved) == 1:
            key = moved[0]
            if own.get(key) is None or (key in first and key in second):
                found.append(Contrast(key, after, before))
    return found


def name_of(cell: Settings, own: Settings, wordings: Sequence[str]) -> str:
    """A user's template goes by its number, so that no result quotes it."""
    templates = [text for text in wordings if text not in OPENINGS]
    parts = [
        f"{key}={templates.index(level) + 1 if level in templates else str(level).lower()}"
        for key, level in cell.items()
        if level != own.get(key)
    ]
    return ", ".join(parts) or ("standard wording" if cell else BASELINE)
