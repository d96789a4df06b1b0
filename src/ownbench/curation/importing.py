"""Rows of a sheet as clicks, held to the same rules as clicks in the web app."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.likeness import canonical
from ownbench.core.sealed import HIDDEN
from ownbench.core.sets import Label
from ownbench.core.text import listing, normalise
from ownbench.core.types import transcript
from ownbench.curation.exchange import TO_CHECK
from ownbench.curation.labelling import Labelling, Sheet, checked_value
from ownbench.files.label_sheets import Entry

_ORDER = {"label": 0, "flag": 0, "accept": 1, "reject": 1, "adjudicate": 2}


class Imported(NamedTuple):
    """`replaced` counts the labels that take the place of a rater's earlier, different one."""

    labels: list[Label]
    replaced: int


def new_labels(labelling: Labelling, entries: Sequence[Entry], rater: str | None) -> Imported:
    """What the entries add or change. Any fault refuses them all."""
    version = labelling.version
    if rater and len(named := {entry.rater for entry in entries} - {""}) > 1:
        cause = f"the file holds the labels of {listing(sorted(named))}."
        raise InputError(cause, "Leave out --rater.")
    spelling = {normalise(click.rater): click.rater for click in labelling.clicks}
    by_text = {canonical(transcript(m.item.messages)): m.item.id for m in version.members}
    found: dict[tuple[str, str, int, bool], tuple[Label, str]] = {}
    for entry in filter(_says_something, entries):
        if entry.round and entry.round != str(version.scheme.round):
            cause = "the sheet was made under another rubric."
            raise InputError(cause, "Export a new sheet and label it again.", where=entry.where)
        if not (name := rater or entry.rater):
            fix = "Add a column 'rater', or pass --rater NAME."
            raise InputError("it names no rater.", fix, where=entry.where)
        who = Label(
            _item_of(entry, labelling, by_text),
            spelling.setdefault(normalise(name), name),
            "label",
            note=entry.note,
        )
        for label in _clicks(entry, who, labelling):
            slot = (label.item, label.rater, label.action == "adjudicate", label.action == "flag")
            if found.setdefault(slot, (label, entry.where))[0][:4] != label[:4]:
                cause = f"{label.rater} has two labels for item '{label.item}'."
                raise InputError(cause, "Keep one.", where=entry.where)
    after = Labelling(version, labelling.clicks)
    new, replaced = [], 0
    for label, where in sorted(found.values(), key=lambda pair: _ORDER[pair[0].action]):
        sheet = after.sheets[label.item]
        if not _stands(label, sheet):
            _check(label, sheet, where)
            replaced += label.action == "label" and any(
                k.rater == label.rater and k.value != label.value for k in sheet.labels
            )
            sheet.add(label)
            new.append(label)
    return Imported(new, replaced)


def _says_something(entry: Entry) -> bool:
    return entry.value != HIDDEN and bool(
        entry.value or entry.note or entry.action in ("accept", "reject", "flag")
    )


def _clicks(entry: Entry, who: Label, labelling: Labelling) -> Iterator[Label]:
    action = "label" if entry.action in ("", TO_CHECK) else entry.action
    if action not in _ORDER:
        fix = "Write label, accept, reject, flag or adjudicate."
        raise InputError(f"'{action[:40]}' is no action.", fix, where=entry.where)
    value = entry.value and checked_value(labelling.version.scheme, entry.value, entry.where)
    corrected = action == "reject" and entry.to_check and value
    if action in ("accept", "reject") and not corrected:
        yield who._replace(
            action="accept" if action == "accept" else "reject", value=entry.to_check or value
        )
    elif value:
        yield who._replace(action="adjudicate" if action == "adjudicate" else "label", value=value)
    # A note beside no label asks for someone's attention.
    if action == "flag" or (action in ("label", "adjudicate") and not value):
        yield who._replace(action="flag")


def _check(label: Label, sheet: Sheet, where: str) -> None:
    judged = any(k.value == label.value and k.rater != label.rater for k in sheet.labels)
    if label.action in ("accept", "reject") and not judged:
        cause = "it judges an answer that no other rater gives now."
        raise InputError(cause, "Export the sheet again.", where=where)
    if label.action == "adjudicate" and len(sheet.opinions) < 2 and not sheet.dispute:
        cause = "it rules on an item that two raters have not labelled."
        raise InputError(cause, "Write 'label' in the column 'action'.", where=where)


def _stands(label: Label, sheet: Sheet) -> bool:
    ruling = None if sheet.contested else sheet.ruling
    standing = [*sheet.votes.values(), *sheet.flags, *filter(None, [ruling])]
    return any(k[:4] == label[:4] and label.note in ("", k.note) for k in standing)


def _item_of(entry: Entry, labelling: Labelling, by_text: dict[str, str]) -> str:
    by_its_text = by_text.get(canonical(entry.text)) if entry.text else None
    # A spreadsheet reads an id such as 12e4 or 007 as a number.
    if entry.item not in labelling.sheets and by_its_text:
        return by_its_text
    if entry.item not in labelling.sheets:
        fix = "Remove the row if the item was retired, or check the benchmark's name."
        raise InputError(f"the benchmark has no item '{entry.item[:40]}'.", fix, where=entry.where)
    if by_its_text not in (None, entry.item) and len(by_text) == len(labelling.sheets):
        fix = "A column may have been sorted on its own. Export the sheet again."
        raise InputError(
            f"the id is '{entry.item}' but the text is another item's.", fix, where=entry.where
        )
    return entry.item
