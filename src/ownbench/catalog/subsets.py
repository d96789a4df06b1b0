"""Keeping the subsets that were asked for."""

from collections import defaultdict
from collections.abc import Sequence

from ownbench.catalog.index import Selection
from ownbench.catalog.layout import Part
from ownbench.catalog.problems import Problem
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import listing, name_key


def _key(name: str) -> str:
    return name_key(name.replace("&", "and"))


def narrowed(parts: list[Part], selection: Selection) -> list[Part]:
    """Where the subsets that are asked for have files of their own, no others are fetched."""
    data = selection.entry.data
    keys = set(map(_key, selection.subsets or data.only or data.usual))
    if keys and keys <= {_key(part.subset) for part in parts}:
        return [part for part in parts if _key(part.subset) in keys]
    return parts


def selected(problems: list[Problem], selection: Selection, warnings: list[str]) -> list[Problem]:
    entry = selection.entry
    subsets = sorted({problem.subset for problem in problems} - {""})
    # A lone file may not say which subset it is.
    if entry.data.only and subsets:
        problems = _having(problems, entry.data.only, entry.name)
    if selection.subsets:
        named = [name for name in selection.subsets if _key(name) != "all"]
        return _having(problems, named, entry.name)
    if not (entry.data.usual and subsets) or entry.data.only:
        return problems
    keys = set(map(_key, entry.data.usual))
    if usual := [problem for problem in problems if _key(problem.subset) in keys]:
        return usual
    warnings.append(
        f"The usual subset of {entry.name} is {entry.data.usual[0]}, which this data lacks. "
        f"These scores are for {listing(subsets)}."
    )
    return problems


def _having(problems: list[Problem], names: Sequence[str], entry: str) -> list[Problem]:
    """Two subjects mean either; a subject and a level mean both."""
    labels = {label for problem in problems for label in problem.item.slices.items()}
    wanted: dict[str, set[str]] = defaultdict(set)
    for name in names:
        if not (found := sorted(label for label in labels if _key(label[1]) == _key(name))):
            fix = did_you_mean(name, sorted({value for _, value in labels}))
            cause = f"this data of {entry} has no subset '{name}'."
            raise InputError(cause, fix or "It has none; leave out the colon and what follows.")
        by = found[0][0]
        wanted[by] |= {value for own, value in found if own == by}
    kept = [p for p in problems if all(p.item.slices.get(by) in wanted[by] for by in wanted)]
    if not kept:
        raise InputError(f"no item of {entry} is in all of {listing(list(names))}.", "Drop one.")
    return kept
