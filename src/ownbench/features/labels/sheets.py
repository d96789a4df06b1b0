"""Labels in a spreadsheet or Label Studio: going out, and coming back under the web app's rules."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.likeness import canonical
from ownbench.core.sets import Label, Member
from ownbench.core.text import count, listing, name_key, normalise, squeeze, tidy
from ownbench.core.types import HIDDEN, transcript
from ownbench.features.labels.queue import rates_replies
from ownbench.project.own.labelling import Labelling, Sheet, checked_value
from ownbench.project.own.workbench import Row
from ownbench.tables import roles
from ownbench.tables.formats.json_text import embedded
from ownbench.tables.reader import read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.table import Table, as_label, as_text, vocabulary
from ownbench.tables.writer import undefused

_REPLY = "reply_to_rate"
_TO_CHECK = "accept or reject?"
# Starts the action of a row that is there for the record, and is not imported.
_EARLIER = "earlier "
_OWN_COLUMNS = set("item id input action label note rater round tocheck opinions".split())

_ROLES = (roles.ID, roles.RATER, roles.LABEL, roles.INPUT)
_NOTE_COLUMNS = ("note", "notes", "comment", "comments")

# A ruling that knowingly replaces another.
_OVERRULE = "overrule"
_SKIPS = ("skip", "defer")
# Each action rests on those of a lower number.
_ORDER = {"skip": 0, "defer": 0, "label": 1, "flag": 1, "accept": 2, "reject": 2, "adjudicate": 3}


def _row(
    labelling: Labelling, member: Member, click: Label, *, shown: bool = True, **more: str
) -> Row:
    item = member.item
    fields = {
        f"{k} (field)" if name_key(k) in _OWN_COLUMNS else k: v for k, v in item.fields.items()
    }
    text = {"input": transcript(item.messages), **fields}
    return {
        "item": item.id,
        **(text if shown else dict.fromkeys(text, HIDDEN)),
        **more,
        "action": click.action,
        "label": click.value,
        "note": click.note if shown else "",
        "rater": click.rater,
        # So that labels given under an older rubric are not imported under this one.
        "round": labelling.version.scheme.round,
    }


def all_labels(labelling: Labelling, include_sealed: bool) -> list[Row]:
    """List every standing click, every note and every ruling, or a blank row for an item."""
    rows = []
    for member in labelling.version.members:
        sheet = labelling.sheets[member.item.id]
        shown = include_sealed or member.item.half == "open"
        # Imported again, a ruling that has since been disputed would close the dispute.
        standing = {*sheet.opinions, *sheet.flags, sheet.ruling_in_force}
        clicks = [k for k in sheet.clicks if k in standing or k.note or k.action == "adjudicate"]
        for click in clicks or [Label("", "", "label")]:
            # A sealed item's label is its reference.
            hide = click.value and not shown
            visible = click._replace(value=HIDDEN) if hide else click
            row = _row(labelling, member, visible, shown=shown)
            if (
                click.id
                and click not in standing
                and click.action not in ("skip", "defer", "dispute")
            ):
                row["action"] = _EARLIER + click.action
            rows.append(row)
    return rows


def rater_sheet(labelling: Labelling, members: Sequence[Member], rater: str) -> list[Row]:
    """A rater's rows: their own labels, and nobody else's unless there is an answer to check."""
    rows, with_replies = [], rates_replies(labelling.version)
    for member in members:
        sheet = labelling.sheets[member.item.id]
        own = next((k for k in sheet.opinions if k.rater == rater), None)
        reply = {_REPLY: member.suggestion or ""} if with_replies else {}
        row = _row(labelling, member, own or Label("", rater, "label"), shown=True, **reply)
        if labelling.version.scheme.kind == "reference":
            other = "" if own else next((k.value for k in sheet.labels if k.rater != rater), "")
            judged = own.value if own and own.action != "label" else other
            row = _row(labelling, member, own or Label("", rater, "label"), to_check=judged)
            row |= {"action": _TO_CHECK} if other else {}
        rows.append(row)
    return rows


def dispute_sheet(labelling: Labelling, members: Sequence[Member], adjudicator: str) -> list[Row]:
    """The adjudicator's rows: each disputed or flagged item, with what was said about it."""
    rows, with_replies = [], rates_replies(labelling.version)
    for member in (m for m in members if labelling.sheets[m.item.id].wants_ruling):
        sheet = labelling.sheets[member.item.id]
        lines = [
            f"{k.rater}: {k.value if k.action == 'label' else k.action} {k.note}".strip()
            for k in sheet.opinions
        ]
        lines += [
            squeeze(f"{k.rater} ({k.action}): {k.value} {k.note}")
            for k in sheet.clicks
            if (k.note or k.action in ("adjudicate", "flag"))
            and k not in (*sheet.opinions, sheet.dispute)
        ]
        if sheet.dispute:
            now = " | ".join(labelling.references(member, trust_single=True))
            lines.append(f"{sheet.dispute.rater} disputes '{now}': {sheet.dispute.note}")
        more = {_REPLY: member.suggestion or ""} if with_replies else {}
        more["opinions"] = "\n".join(lines)
        blank = Label("", adjudicator, "adjudicate")
        rows.append(_row(labelling, member, blank, shown=True, **more))
    return rows


class Entry(NamedTuple):
    """A row as read. `action` is blank for a plain label; `text` finds the item if `item` can't."""

    where: str
    item: str
    text: str
    rater: str
    action: str
    value: str
    note: str = ""
    to_check: str = ""
    round: str = ""


def read_entries(
    source: Any, columns: Mapping[str, str], read: ReadOptions | None
) -> tuple[list[Entry], list[str]]:
    table = read_table(
        source, [*vocabulary(_ROLES, columns), "annotations", "data"], read, as_shown=True
    )
    if {"annotations", "data"} <= table.columns.keys():
        return list(_label_studio(table)), table.reading.notes
    found = table.assign(_ROLES, columns)
    label = table.require(found, roles.LABEL, "the labels")
    if "input" not in found:
        table.require(found, roles.ID, "the items' ids")
    named = {name_key(name): name for name in table.free()}

    def column(name: str | None) -> list[str]:
        return [undefused(text) for text in table.texts(name)] if name else [""] * len(table.rows)

    # Label Studio's flat export numbers its own tasks in `id`; ours then stands in `item`.
    ids = column(named.get("item") or (None if "annotationid" in named else found.get("id")))
    cells = zip(
        table.rows,
        map(as_label, ids),
        column(found.get("input")),
        map(as_label, column(found.get("rater"))),
        map(str.lower, column(named.get("action"))),
        column(label),
        column(next((named[key] for key in _NOTE_COLUMNS if key in named), None)),
        column(named.get("tocheck")),
        map(as_label, column(named.get("round"))),
        strict=True,
    )
    return [Entry(table.reading.where(row), *rest) for row, *rest in cells], table.reading.notes


def _label_studio(table: Table) -> Iterator[Entry]:
    """Read a Label Studio export. Models' predictions and cancelled annotations are no labels."""
    texts = {name_key(name) for name in roles.INPUT.names}
    for row, cell, annotations in zip(
        table.rows, table.columns["data"], table.columns["annotations"], strict=True
    ):
        data, listed = embedded(cell), embedded(annotations) or []
        if (
            not isinstance(data, dict)
            or not isinstance(listed, list)
            or not all(isinstance(a, dict) for a in listed)
        ):
            raise table.reading.error(
                "it is not a Label Studio task.", "Export the project as JSON.", row
            )
        item = as_label(data.get("item") or data.get("id") or data.get("item_id"))
        text = next((as_text(value) for key, value in data.items() if name_key(key) in texts), "")
        for annotation in (a for a in listed if not a.get("was_cancelled")):
            values = [v for result in annotation.get("result") or [] for v in _values(result)]
            note = ""
            if chosen := [v for v in values if v[0] != "text"]:
                # A comment box beside the choice is no second label.
                note = "\n".join(said for kind, said in values if kind == "text")
                values = chosen
            if annotation.get("result") and not values:
                fix = "Label with Choices, Rating, Number, Pairwise, Taxonomy or TextArea."
                raise table.reading.error("an annotation is of an unknown kind.", fix, row)
            if len(values) > 1:
                raise table.reading.error(
                    "an annotation has several labels.", "Ask for one label per item.", row
                )
            person = annotation.get("completed_by")
            rater = person.get("email") or person.get("id") if isinstance(person, dict) else person
            yield from (
                Entry(table.reading.where(row), item, text, as_label(rater), "", v, note)
                for _, v in values
            )


def _values(result: Any) -> Iterator[tuple[str, str]]:
    value = result.get("value") if isinstance(result, dict) else None
    for key in (
        ("choices", "rating", "number", "selected", "taxonomy", "text")
        if isinstance(value, dict)
        else ()
    ):
        given = value.get(key, []) if value else []
        for entry in given if isinstance(given, list) else [given]:
            text = as_text(entry[-1] if key == "taxonomy" and entry else entry)
            yield key, {"left": "a", "right": "b"}.get(text, text) if key == "selected" else text


class Imported(NamedTuple):
    """The new labels. `replaced` counts those that replace a rater's earlier, different one."""

    labels: list[Label]
    replaced: int


class _Row(NamedTuple):
    label: Label
    where: str
    overrules: bool


def new_labels(labelling: Labelling, entries: Sequence[Entry], rater: str | None) -> Imported:
    """What the entries add or change. Any fault refuses them all."""
    version = labelling.version
    if rater and len(named := {entry.rater for entry in entries} - {""}) > 1:
        cause = f"the file holds the labels of {listing(sorted(named))}."
        raise InputError(cause, "Leave out --rater.")
    spelling = {normalise(click.rater): click.rater for click in labelling.clicks}
    by_text = {canonical(transcript(m.item.messages)): m.item.id for m in version.members}
    found: dict[tuple[str, ...], _Row] = {}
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
            _put(found, _Row(label, entry.where, entry.action == _OVERRULE))
    rows = sorted(found.values(), key=lambda row: (_ORDER[row.label.action], row.overrules))
    return _applied(rows, Labelling(version, labelling.clicks))


def _applied(rows: Sequence[_Row], after: Labelling) -> Imported:
    """Add the rows to `after` in turn, and return those that are new."""
    new, replaced, clashes = [], 0, []
    for row in rows:
        label, sheet = row.label, after.sheets[row.label.item]
        if _is_stored(row, sheet):
            continue
        _check(label, sheet, row.where)
        ruling = sheet.ruling_in_force if label.action == "adjudicate" else None
        if ruling and ruling.value != label.value and not row.overrules:
            clashes.append((row.where, ruling))
        replaced += label.action == "label" and any(
            k.rater == label.rater and k.value != label.value for k in sheet.labels
        )
        sheet.add(label)
        new.append(label)
    if clashes:
        rulings = listing([f"{ruling.item} by {ruling.rater}" for _, ruling in clashes], 10)
        raise InputError(
            f"{count(len(clashes), 'row')} would replace a different ruling: on {rulings}.",
            "`ownbench agreement --json` lists the rulings. Remove each such row, or write "
            f"'{_OVERRULE}' in its column 'action'.",
            where=clashes[0][0],
        )
    return Imported(new, replaced)


def _put(found: dict[tuple[str, ...], _Row], row: _Row) -> None:
    """Keep one opinion and one ruling for each person and item, and every note."""
    label = row.label
    if label.action in (*_SKIPS, "flag"):
        slot: tuple[str, ...] = (label.item, label.rater, label.action, label.note)
    else:
        slot = (label.item, label.rater, "ruling" if label.action == "adjudicate" else "opinion")
    first = found.setdefault(slot, row).label
    if first[:4] != label[:4]:
        cause = f"{label.rater} has two labels for item '{label.item}'."
        raise InputError(cause, "Keep one.", where=row.where)
    if label.note not in first.note:
        found[slot] = row._replace(label=label._replace(note=f"{first.note}\n{label.note}".strip()))


def _says_something(entry: Entry) -> bool:
    if entry.value == HIDDEN or entry.action == "dispute" or entry.action.startswith(_EARLIER):
        return False
    return bool(entry.value or entry.note or entry.action in ("accept", "reject", "flag"))


def _clicks(entry: Entry, who: Label, labelling: Labelling) -> Iterator[Label]:
    action = {"": "label", _TO_CHECK: "label", _OVERRULE: "adjudicate"}.get(
        entry.action, entry.action
    )
    if action not in _ORDER:
        fix = f"Write label, accept, reject, skip, flag, adjudicate or {_OVERRULE}."
        raise InputError(f"'{action[:40]}' is no action.", fix, where=entry.where)
    if action in _SKIPS:
        if entry.value:
            cause = f"it has a label, and '{action}' as its action."
            raise InputError(cause, "Clear one of the two.", where=entry.where)
        yield who._replace(action="skip" if action == "skip" else "defer")
        return
    value = entry.value and checked_value(labelling.version.scheme, entry.value, entry.where)
    # Whatever the verdict beside it, another text is this person's own answer.
    corrected = entry.to_check and value and value != tidy(entry.to_check)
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
    if label.action == "adjudicate" and len(sheet.opinions) < 2 and not sheet.doubted:
        cause = "it rules on an item that two raters have not labelled."
        raise InputError(cause, "Write 'label' in the column 'action'.", where=where)


def _is_stored(row: _Row, sheet: Sheet) -> bool:
    """Tell whether the store holds this click already."""
    label = row.label
    known = [*sheet.votes.values(), *sheet.flags, *filter(None, [sheet.ruling_in_force])]
    known += [click for click in sheet.clicks if click.action in _SKIPS]
    if sheet.ruling_in_force and not row.overrules:
        # An old sheet that is imported again does not bring its ruling back.
        known += sheet.earlier_rulings
    return any(k[:4] == label[:4] and label.note.strip() in ("", k.note.strip()) for k in known)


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
