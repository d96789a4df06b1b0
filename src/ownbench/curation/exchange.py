"""Labels and items as rows, going out and coming back."""

from collections.abc import Sequence
from typing import Any, cast, get_args

from ownbench.core.errors import InputError
from ownbench.core.likeness import canonical
from ownbench.core.sealed import HIDDEN
from ownbench.core.sets import Action, Label, Member
from ownbench.core.types import Item, transcript
from ownbench.curation.labelling import Labelling, checked_value
from ownbench.files.label_sheets import Entry

Row = dict[str, Any]


def item_row(item: Item) -> Row:
    """In the columns that `run` reads."""
    turns = [message._asdict() for message in item.messages]
    references = list(item.references)
    own: Row = {"id": item.id, "input": item.input if len(turns) == 1 else turns}
    own |= {"reference": references if len(references) > 1 else next(iter(references), None)}
    design = {"weight": item.weight, "cluster": item.cluster}
    others = {**item.fields, **item.slices}
    return (
        own
        | design
        | {f"{k} (slice)" if k in own or k in design else k: v for k, v in others.items()}
    )


def _row(
    member: Member, shown: bool, rater: str, action: str, value: str = "", note: str = ""
) -> Row:
    item = member.item
    text = {"input": transcript(item.messages), **item.fields}
    text = text if shown else dict.fromkeys(text, HIDDEN)
    own = {"rater": rater, "action": action, "label": value, "note": note}
    return {
        "item": item.id,
        **{f"{k} (field)" if k in own else k: v for k, v in text.items()},
        **own,
    }


def all_labels(labelling: Labelling, include_sealed: bool) -> list[Row]:
    """Every standing click, and a blank row for each item that has none."""
    free_text = labelling.version.scheme.kind == "reference"
    rows = []
    for member in labelling.version.members:
        sheet = labelling.sheets[member.item.id]
        shown = include_sealed or member.item.half == "open"
        clicks = sorted(
            {*sheet.opinions, *sheet.flags, *filter(None, [sheet.ruling])}, key=lambda k: k.id
        )
        for click in clicks:
            value = HIDDEN if free_text and click.value and not shown else click.value
            rows.append(
                _row(member, shown, click.rater, click.action, value, click.note if shown else "")
            )
        rows += [] if clicks else [_row(member, shown, "", "label")]
    return rows


def rater_sheet(labelling: Labelling, members: Sequence[Member], rater: str) -> list[Row]:
    """With that rater's own labels, and nobody else's unless there is an answer to check."""
    rows = []
    for member in members:
        sheet = labelling.sheets[member.item.id]
        own = next((k for k in sheet.opinions if k.rater == rater), None)
        others = [k.value for k in sheet.labels if k.rater != rater]
        if own:
            rows.append(_row(member, True, rater, own.action, own.value, own.note))
        elif others and labelling.version.scheme.kind == "reference":
            rows.append(_row(member, True, rater, "accept or reject?", others[0]))
        else:
            rows.append(_row(member, True, rater, "label"))
    return rows


def dispute_sheet(labelling: Labelling, members: Sequence[Member], adjudicator: str) -> list[Row]:
    rows = []
    for member in (m for m in members if labelling.sheets[m.item.id].state == "disputed"):
        opinions = labelling.sheets[member.item.id].opinions
        said = "\n".join(
            f"{k.rater}: {k.value if k.action == 'label' else k.action} {k.note}".strip()
            for k in opinions
        )
        rows.append(_row(member, True, adjudicator, "adjudicate") | {"opinions": said})
    return rows


def new_labels(labelling: Labelling, entries: Sequence[Entry], rater: str | None) -> list[Label]:
    """What the entries add or change. Any fault refuses them all."""
    by_text = {canonical(transcript(m.item.messages)): m.item.id for m in labelling.version.members}
    seen: dict[tuple[str, str, str], Label] = {}
    for entry in entries:
        action = entry.action or "label"
        if (not entry.value and action != "flag") or entry.value == HIDDEN or action.endswith("?"):
            continue
        if action not in get_args(Action):
            raise InputError(
                f"'{action[:40]}' is no action.",
                "Write label, accept, reject, flag or adjudicate.",
                where=entry.where,
            )
        item = _item_of(entry, labelling, by_text)
        if not (name := entry.rater or rater):
            raise InputError(
                "it names no rater.",
                "Add a column 'rater', or pass --rater NAME.",
                where=entry.where,
            )
        value = (
            ""
            if action in ("flag", "skip", "defer")
            else checked_value(labelling.version.scheme, entry.value, entry.where)
        )
        label = Label(item, name, cast(Action, action), value, entry.note)
        slot = action if action in ("flag", "adjudicate") else "vote"
        if seen.setdefault((item, name, slot), label)[:4] != label[:4]:
            raise InputError(
                f"{name} has two labels for item '{item}'.", "Keep one.", where=entry.where
            )
    return [label for label in seen.values() if not _is_standing(label, labelling)]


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


def _is_standing(label: Label, labelling: Labelling) -> bool:
    sheet = labelling.sheets[label.item]
    standing = [*sheet.votes.values(), *sheet.flags, *filter(None, [sheet.ruling])]
    return any(k[:3] == label[:3] and k.value == label.value for k in standing)
