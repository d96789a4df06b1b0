"""An entry's items and examples, from the hub or from the user's copy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ownbench.catalog import hub
from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Selection
from ownbench.catalog.layout import Layout, Part, has_tables, own_folder, subset_of
from ownbench.catalog.problems import Problem, with_unique_ids
from ownbench.catalog.reading import Reader
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.provenance import Origin
from ownbench.core.text import count, listing, name_key
from ownbench.files.config import ProtocolConfig
from ownbench.files.reader import is_path
from ownbench.files.records import ReadOptions

# A copy that lacks the usual split is scored on the first of these that it has.
_LABELLED_SPLITS = ("validation", "dev", "train")
# Beyond this share of unusable rows, the data is not what the entry was written for.
_MOST_SKIPPED = 0.02


@dataclass
class Loaded:
    """`examples` reads the split that they come from, which may be large, only when called."""

    problems: list[Problem]
    examples: Callable[[], list[Problem]]
    origin: Origin
    warnings: list[str] = field(default_factory=list)


def load(selection: Selection, data: Any, asked: ProtocolConfig, read: ReadOptions) -> Loaded:
    entry = selection.entry
    if data is None and entry.data.path:
        data = (entry.folder or Path()) / Path(entry.data.path).expanduser()
    # Nobody can mend a row on the hub.
    reader = Reader(entry, read, lenient=data is None)
    if data is None or (is_path(data) and Path(data).is_dir()):
        loaded = _from_shelf(_shelf(selection, data, asked), selection, asked.split, reader)
    else:
        subset = subset_of(Path(data), entry.data) if is_path(data) else ""
        origin = Origin(str(data) if is_path(data) else "the data")
        loaded = Loaded(list(reader.problems(data, subset)), list, origin)
    loaded.warnings += [*reader.notes, *_skipped(reader.skipped, len(loaded.problems))]
    marked, read_examples = [p for p in loaded.problems if p.example], loaded.examples
    loaded.examples = lambda: marked or read_examples()
    scored = [problem for problem in loaded.problems if not problem.example]
    if not scored:
        fix = f"`ownbench list {entry.name}` says what the data should be."
        raise InputError(f"it holds no item of {entry.name}.", fix, where=loaded.origin.source)
    loaded.problems = with_unique_ids(_selected(scored, selection))
    loaded.warnings += [
        *_repeated_choices(loaded.problems, entry),
        *_rival_keys(loaded.problems),
        *_short(loaded, selection, asked),
    ]
    return loaded


def _shelf(selection: Selection, folder: Any, asked: ProtocolConfig) -> hub.Shelf:
    entry = selection.entry
    if folder is not None:
        return hub.in_folder(own_folder(Path(folder), entry))
    if entry.data.hub is None:
        raise InputError(f"{entry.name} has no data on the hub.", "Pass it with --data PATH.")
    if entry.data.needs_subset and not selection.subsets:
        raise InputError(f"{entry.name} has many tasks.", f"Name one, as in {entry.name}:TASK.")
    revision = asked.revision or entry.data.revision
    shelf = hub.on_hub(entry.data.hub, revision)
    scripted = any("/" not in path and path.endswith(".py") for path in shelf.paths)
    if not has_tables(shelf) or (
        scripted and not Layout(shelf, entry.data).parts(entry.data.split[0])
    ):
        return hub.on_hub(entry.data.hub, hub.CONVERTED)
    return shelf


def _from_shelf(
    shelf: hub.Shelf, selection: Selection, split: str | None, reader: Reader
) -> Loaded:
    data, layout = selection.entry.data, Layout(shelf, selection.entry.data)
    splits, warnings = [split] if split else data.split, []
    parts = [
        Part(path, own if len(data.split) > 1 and not data.pooled else subset)
        for own in splits
        for path, subset in layout.parts(own)
    ]
    for other in () if parts or split or shelf.revision else _LABELLED_SPLITS:
        if parts := layout.parts(other):
            warnings.append(
                f"{shelf.name} has no {splits[0]} split, so its {other} split is scored. "
                f"Published figures are for {splits[0]}."
            )
            splits = [other]
            break
    if not parts:
        names = listing([pattern for own in splits for pattern in data.files.get(own, ())], 3)
        raise InputError(
            f"no file in it is the {listing(splits)} split of {selection.entry.name}.",
            "Pass --data the file itself, or a folder in the hub's layout"
            + (f" or with {names}." if names else "."),
            where=shelf.name,
        )

    def read(wanted: Iterable[Part]) -> list[Problem]:
        return [
            problem
            for path, subset in _narrowed(list(wanted), selection)
            for problem in reader.problems(shelf.fetch(path), subset, f"{shelf.name}/{path}")
        ]

    def examples() -> list[Problem]:
        return (
            read(p for p in layout.parts(data.examples) if p not in parts) if data.examples else []
        )

    origin = Origin(shelf.name, shelf.revision, ", ".join(splits))
    return Loaded(read(parts), examples, origin, warnings)


def _wanted(selection: Selection) -> Sequence[str]:
    return selection.subsets or selection.entry.data.only or selection.entry.data.usual


def _narrowed(parts: list[Part], selection: Selection) -> list[Part]:
    """Where the subsets that are asked for have files of their own, no others are fetched."""
    keys = set(map(name_key, _wanted(selection)))
    if keys and keys <= {name_key(part.subset) for part in parts}:
        return [part for part in parts if name_key(part.subset) in keys]
    return parts


def _selected(problems: list[Problem], selection: Selection) -> list[Problem]:
    data = selection.entry.data
    if data.only and any(problem.item.slices for problem in problems):
        problems = _having(problems, data.only, selection)
    if selection.subsets:
        return _having(problems, selection.subsets, selection)
    usual = set(map(name_key, data.usual))
    return [problem for problem in problems if name_key(problem.subset) in usual] or problems


def _having(problems: list[Problem], names: Sequence[str], selection: Selection) -> list[Problem]:
    labels = {value: name_key(value) for p in problems for value in p.item.slices.values()}
    for name in (name for name in names if name_key(name) not in labels.values()):
        fix = did_you_mean(name, labels) or "It has none; leave out the colon and what follows."
        raise InputError(f"this data of {selection.entry.name} has no subset '{name}'.", fix)
    keys = set(map(name_key, names))
    return [p for p in problems if any(labels[v] in keys for v in p.item.slices.values())]


def _skipped(errors: Sequence[InputError], kept: int) -> list[str]:
    if len(errors) > _MOST_SKIPPED * kept:
        raise errors[0]
    return [
        f"{first.where}: {first.cause} It is left out ({count(len(errors), 'such row')})."
        for first in errors[:1]
    ]


def _repeated_choices(problems: Sequence[Problem], entry: Entry) -> list[str]:
    """Published figures count such rows, so they are faults only in a user's own data."""
    found = [p for p in problems if len(set(p.item.choices)) < len(p.item.choices)]
    if entry.folder is not None and not entry.like:
        for problem in (*found, *(p for p in problems if len(p.item.choices) == 1)):
            cause = "two choices are the same, or there is only one."
            raise InputError(cause, "Correct the row.", where=problem.place)
    return [
        f"{first.place}: two choices are the same, as published. Where that is the right one, "
        f"either counts ({count(len(found), 'such item')})."
        for first in found[:1]
    ]


def _rival_keys(problems: Sequence[Problem]) -> list[str]:
    keys: dict[object, Problem] = {}
    found = []
    for problem in (problem for problem in problems if problem.item.references):
        item = problem.item
        first = keys.setdefault((item.messages, frozenset(item.choices)), problem)
        if not set(first.item.references) & set(item.references):
            found.append(problem)
    return [
        f"{first.place}: an earlier row asks the same and has another answer, so no model can "
        f"get both ({count(len(found), 'such item')})."
        for first in found[:1]
    ]


def _short(loaded: Loaded, selection: Selection, asked: ProtocolConfig) -> list[str]:
    whole, found = selection.entry.data.items, len(loaded.problems)
    if whole in (None, found) or selection.subsets or asked.split:
        return []
    return [
        f"This data has {count(found, 'item')} where {selection.entry.name} has {whole:,}, so the "
        "scores are not comparable with published ones."
    ]
