"""What one person is shown next, and what they may do with it."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ownbench.core.errors import InputError
from ownbench.core.sets import PAIR_FIELDS, Action, Label, Member
from ownbench.curation.halves import common
from ownbench.curation.labelling import LONGEST_LABEL, Labelling, Sheet, checked_value

# An item on someone's screen is kept from a third rater for this long.
LEASE_SECONDS = 600


@dataclass(frozen=True)
class Person:
    name: str
    adjudicates: bool


@dataclass
class Queue:
    """Remembers only who is looking at what; all else is in the labels."""

    leases: dict[str, tuple[str, float]] = field(default_factory=dict)

    def waiting(self, labelling: Labelling, person: Person) -> list[str]:
        """A rater's items that lack two opinions; the adjudicator's disputed ones."""
        if person.adjudicates:
            skipped = {k.item: k.id for k in labelling.clicks if k.action == "defer"}
            # An audit files its likeliest suspects first.
            filed = {k.item: k.id for k in labelling.clicks if k.action == "dispute"}
            return sorted(
                labelling.in_state("disputed"),
                key=lambda item: (skipped.get(item, 0), filed.get(item, 0)),
            )
        return [
            item
            for item, sheet in labelling.sheets.items()
            if sheet.wants_raters and not _has_dealt_with(sheet, person.name)
        ]

    def next_item(self, labelling: Labelling, person: Person) -> str | None:
        waiting = self.waiting(labelling, person)
        if person.adjudicates or not waiting:
            return next(iter(waiting), None)
        now = time.monotonic()
        held = Counter(
            i
            for name, (i, at) in self.leases.items()
            if name != person.name and now - at < LEASE_SECONDS
        )
        current = self.leases.get(person.name, ("", 0))[0]
        # A reference is written by one person and then checked by another, never side by side.
        room = 1 if labelling.version.scheme.kind == "reference" else 2
        # No other item can make up for a wrong label on a very common request, so those go first.
        members = labelling.version.members
        first = common(members)
        traffic = {m.item.id: m.item.frequency for m in members if m.item.id in first}

        def priority(item: str) -> tuple[int, bool, bool, float, int]:
            sheet = labelling.sheets[item]
            own, opinions = sheet.votes.get(person.name), len(sheet.opinions)
            # What was skipped comes round again, after all the rest.
            skipped = own.id if own and own.action == "skip" else 0
            taken = held[item] >= min(room, 2 - opinions)
            return skipped, item != current, taken, -traffic.get(item, 0), -opinions - held[item]

        item = min(waiting, key=priority)
        self.leases[person.name] = item, now
        return item


def _has_dealt_with(sheet: Sheet, rater: str) -> bool:
    vote = sheet.votes.get(rater)
    return vote is not None and (
        vote in sheet.opinions or any(flag.rater == rater for flag in sheet.flags)
    )


def own_clicks(labelling: Labelling, person: Person) -> list[Label]:
    """The same person may rate and adjudicate, through two links."""
    return [
        click
        for click in labelling.clicks
        if click.rater == person.name
        and click.action != "dispute"
        and (click.action in ("adjudicate", "defer")) == person.adjudicates
    ]


def item_view(labelling: Labelling, member: Member, person: Person) -> dict[str, Any]:
    """All that goes to the browser. A rater gets no one else's label, and no given reference."""
    item, kind = member.item, labelling.version.scheme.kind
    sheet = labelling.sheets[item.id]
    view: dict[str, Any] = {
        "id": item.id,
        "messages": [message._asdict() for message in item.messages],
        "fields": {k: str(v) for k, v in item.fields.items() if v and k not in PAIR_FIELDS},
        "pair": [str(item.fields.get(name, "")) for name in PAIR_FIELDS]
        if kind == "pairwise"
        else None,
        # Beside fixed options, a suggestion would pull both raters the same way and inflate kappa.
        "suggestion": member.suggestion if kind == "reference" else None,
    }
    if person.adjudicates:
        view["opinions"] = [
            {"rater": o.rater, "action": o.action, "value": o.value, "note": o.note}
            for o in sheet.opinions
        ]
        if sheet.dispute:
            view["dispute"] = {
                "who": sheet.dispute.rater,
                "reason": sheet.dispute.note,
                "references": labelling.references(member, trust_single=True),
            }
    elif kind == "reference":
        view["review"] = next((k.value for k in sheet.labels if k.rater != person.name), None)
    return view


def click(
    labelling: Labelling, person: Person, item: str, action: str, value: str, note: str
) -> Label:
    """The label for a click, if the person may make it."""
    if item not in labelling.sheets:
        raise InputError("this item is no longer in the benchmark.", "Reload the page.")
    scheme, sheet = labelling.version.scheme, labelling.sheets[item]
    allowed: list[Action] = (
        ["adjudicate", "defer"] if person.adjudicates else ["label", "skip", "flag"]
    )
    if scheme.kind == "reference" and not person.adjudicates:
        allowed += ["accept", "reject"]
    chosen = next((known for known in allowed if known == action), None)
    if chosen is None or len(note) > LONGEST_LABEL:
        raise InputError("this link cannot do that.", "Reload the page.")
    if chosen in ("label", "adjudicate"):
        value = checked_value(scheme, value)
    elif chosen in ("accept", "reject"):
        if not any(k.value == value and k.rater != person.name for k in sheet.labels):
            raise InputError("the answer was changed while you read it.", "Reload the page.")
    else:
        value = ""
    if person.adjudicates and sheet.state not in ("disputed", "adjudicated"):
        raise InputError("this item is no longer disputed.", "Reload the page.")
    return Label(item, person.name, chosen, value, note)
