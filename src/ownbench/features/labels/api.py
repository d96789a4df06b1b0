"""`ownbench labels define`, `labels export` and `labels import`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.provenance import user
from ownbench.core.sets import PAIR_FIELDS, LabelKind, Member, Scheme
from ownbench.core.text import count, listing, normalise, squeeze, tidy
from ownbench.features.labels import sheets
from ownbench.features.labels.sheets import new_labels, read_entries
from ownbench.features.seal import lifecycle
from ownbench.features.seal.api import Changed, changed
from ownbench.project.folder import Folder
from ownbench.project.own.workbench import workbench
from ownbench.project.privacy import guarded
from ownbench.project.store import events, labels
from ownbench.project.store.database import transaction
from ownbench.tables.records import ReadOptions
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.writer import Guide, check_table_path, writing_table

_KEYS = ("kind", "options", "scale", "rubric")


def make_scheme(
    old: Scheme, asked: Mapping[str, Any], found: Sequence[str], members: Sequence[Member]
) -> Scheme:
    """Return `old` with what was asked for. `found` are labels that the references suggest."""
    for key in (key for key in asked if key not in _KEYS):
        raise InputError(f"'{key}' is not a part of a scheme.", did_you_mean(key, _KEYS))
    implied = (
        "scale" if asked.get("scale") else "category" if asked.get("options") or found else old.kind
    )
    kind = asked.get("kind") or implied
    if kind not in get_args(LabelKind):
        raise InputError(
            f"'{kind}' is not a kind of label.", did_you_mean(kind, get_args(LabelKind))
        )
    options = list(old.options if kind == old.kind else ())
    if kind == "category":
        options = [squeeze(str(option)) for option in asked.get("options") or options or found]
    elif kind == "scale" and (asked.get("scale") or not options):
        low, high = asked.get("scale") or (1, 5)
        options = [str(step) for step in range(int(low), min(int(high), int(low) + 100) + 1)]
    elif kind == "pairwise":
        options = ["a", "b", "tie"]
        if not all(set(PAIR_FIELDS) <= member.item.fields.keys() for member in members):
            raise InputError(
                "the items have no two answers to compare.", "Draw them with --pair FIRST,SECOND."
            )
    distinct = set(map(normalise, options)) - {""}
    if kind != "reference" and (len(distinct) < 2 or len(distinct) < len(options)):
        raise InputError(
            "raters need two or more different labels to pick from.",
            "Pass --options a,b,c or --scale 1:5.",
        )
    rubric = tidy(asked["rubric"]) or None if asked.get("rubric") is not None else old.rubric
    return replace(old, kind=kind, options=tuple(options), rubric=rubric)


@guarded
def define_labels(
    name: str | None,
    scheme: Mapping[str, Any],
    *,
    keep_labels: bool = False,
    project: Folder = None,
) -> Changed:
    """Set `kind`, `options`, `scale` or `rubric`. Once work has begun this makes a new version.

    Labels given under another rubric lapse, unless `keep_labels` says that its meaning is the same.
    """
    with workbench(name, project, changing=True) as bench, transaction(bench.db):
        new = make_scheme(bench.version.scheme, scheme, (), bench.version.members)
        lapsed = lifecycle.redefine(bench, new, keep_labels=keep_labels)
        note = "The labels so far stay with the earlier version; raters start again."
        return changed(bench, notes=[note] if lapsed else [])


@guarded
def export_labels(
    name: str | None,
    output: str | os.PathLike[str],
    *,
    rater: str | None = None,
    disputes: bool = False,
    include_sealed: bool = False,
    project: Folder = None,
) -> Changed:
    """A sheet for one `rater` to fill in, the `disputes` to rule on, or else every label so far."""
    path = Path(output)
    check_table_path(path, NEW_FILE)
    with workbench(name, project) as bench:
        labelling, scheme = bench.labelling, bench.version.scheme
        wanted = list(bench.version.members)
        if rater and not disputes:
            wanted = [m for m in wanted if labelling.sheets[m.item.id].wants_raters]
        shown = [m for m in wanted if include_sealed or m.item.half == "open"]
        if disputes:
            rows = sheets.dispute_sheet(labelling, shown, rater or "adjudicator")
        elif rater:
            rows = sheets.rater_sheet(labelling, shown, rater)
        else:
            rows = sheets.all_labels(labelling, include_sealed)
        withheld, done = len(wanted) - len(shown), len(bench.version.members) - len(wanted)
        notes = []
        if withheld:
            sealed = count(withheld, "sealed item")
            notes.append(f"The text of {sealed} is left out; --include-sealed adds it.")
        if done:
            notes.append(
                f"Left out: {count(done, 'item')} that two raters have labelled. To correct a "
                "label, export without --rater."
            )
        if not rows:
            raise InputError(
                "there is nothing to put on the sheet.",
                " ".join(notes) or "See `ownbench status`.",
            )
        ids = dict.fromkeys(row["item"] for row in rows)
        items = [member.item for member in shown if member.item.id in ids]
        guide = Guide("label", scheme.options, scheme.rubric or "Fill in the column 'label'.")
        with writing_table(path, rows, guide, NEW_FILE), transaction(bench.db):
            events.add(bench.db, bench.name, "label sheet", rater or user(), items, file=str(path))
        return changed(bench, list(ids), notes)


@guarded
def import_labels(
    name: str | None,
    source: Any,
    *,
    rater: str | None = None,
    columns: Mapping[str, str] | None = None,
    read: ReadOptions | None = None,
    project: Folder = None,
) -> Changed:
    """Add the labels of a sheet or a Label Studio export. One bad row refuses the whole file."""
    with (
        workbench(name, project, changing=True) as bench,
    ):
        entries, warnings = read_entries(source, columns or {}, read)
        with transaction(bench.db):
            new, replaced = new_labels(bench.labelling, entries, rater)
            labels.add(bench.db, bench.version, new, "file")
        people = listing(sorted({label.rater for label in new}))
        note = (
            f"Imported {count(len(new), 'label')} by {people}."
            if new
            else "The file holds no new label."
        )
        if replaced:
            note += f" {replaced:,} of them replace that rater's earlier label."
        if new and bench.version.sealed:
            note += (
                " This version is sealed: runs keep its references until `ownbench seal "
                f"{bench.name}` makes the next one."
            )
        return changed(
            bench,
            list(dict.fromkeys(label.item for label in new)),
            [note, *warnings],
        )
