"""What one person is shown next, and what they may do with it."""

import re
import time
from collections import Counter
from dataclasses import dataclass, field

from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.core.sets import Action, Label, Version
from ownbench.core.text import fold_digits
from ownbench.project.own.halves import common
from ownbench.project.own.labelling import Labelling, Sheet, checked_value

# An item on someone's screen is kept from a third rater for this long.
LEASE_SECONDS = 600
_OUT_OF = r"(?:/|out of|من) ?\d+"


@dataclass(frozen=True)
class Person:
    name: str
    adjudicates: bool

    def made(self, rater: str, action: str) -> bool:
        """Tell whether a click came by this link. One person may rate and adjudicate, by two."""
        if rater != self.name or action == "dispute":
            return False
        return (action in ("adjudicate", "defer")) == self.adjudicates


@dataclass
class Queue:
    """Hands out items. It remembers only who is looking at what; all else is in the labels."""

    leases: dict[Person, tuple[str, float]] = field(default_factory=dict)

    def waiting(self, labelling: Labelling, person: Person) -> list[str]:
        """A rater's items that lack two opinions; the adjudicator's disputed or flagged ones."""
        if person.adjudicates:
            skipped = {k.item: k.id for k in labelling.clicks if k.action == "defer"}
            # An audit files its likeliest suspects first.
            filed = {k.item: k.id for k in labelling.clicks if k.action == "dispute"}
            return sorted(
                labelling.awaiting_ruling(),
                key=lambda item: (skipped.get(item, 0), filed.get(item, 0)),
            )
        waiting = (
            item
            for item, sheet in labelling.sheets.items()
            if sheet.wants_raters and not _has_dealt_with(sheet, person.name)
        )
        return sorted(waiting, key=_can_wait(labelling).__contains__)

    def next_item(
        self, labelling: Labelling, person: Person, wanted: str | None = None
    ) -> str | None:
        """Pick the person's next item, or the wanted one if they may see it, and hold it."""
        sheet = labelling.sheets.get(wanted or "")
        if wanted and sheet and (not person.adjudicates or _can_be_ruled_on(sheet)):
            item = wanted
        elif not (waiting := self.waiting(labelling, person)):
            return None
        elif person.adjudicates:
            item = self._next_to_rule_on(labelling, person, waiting)
        else:
            item = self._next_to_label(labelling, person, waiting)
        self.leases[person] = item, time.monotonic()
        return item

    def _held(self, person: Person) -> Counter[str]:
        """Count the other people of this role who have each item on their screen."""
        now = time.monotonic()
        return Counter(
            item
            for other, (item, since) in self.leases.items()
            if other != person
            and other.adjudicates == person.adjudicates
            and now - since < LEASE_SECONDS
        )

    def _next_to_rule_on(self, labelling: Labelling, person: Person, waiting: list[str]) -> str:
        held = self._held(person)
        deferred = {k.item for k in own_clicks(labelling, person) if k.action == "defer"}
        return min(waiting, key=lambda item: (item in deferred, held[item]))

    def _next_to_label(self, labelling: Labelling, person: Person, waiting: list[str]) -> str:
        held, current = self._held(person), self.leases.get(person, ("", 0))[0]
        # A reference is written by one person and then checked by another, never side by side.
        room = 1 if labelling.version.scheme.kind == "reference" else 2
        # No other item can make up for a wrong label on a very common request, so those go first.
        members = labelling.version.members
        first = common(members)
        traffic = {m.item.id: m.item.frequency for m in members if m.item.id in first}

        later = _can_wait(labelling)

        def priority(item: str) -> tuple[int, bool, bool, bool, float, int]:
            sheet = labelling.sheets[item]
            own, opinions = sheet.votes.get(person.name), len(sheet.opinions)
            # What was skipped comes round again, after all the rest.
            skipped = own.id if own and own.action == "skip" else 0
            taken = held[item] >= min(room, 2 - opinions)
            begun = opinions + held[item]
            return skipped, item != current, item in later, taken, -traffic.get(item, 0), -begun

        return min(waiting, key=priority)


def _can_wait(labelling: Labelling) -> set[str]:
    """Return the items that came with a reference. Only the others hold up the seal."""
    return {member.item.id for member in labelling.version.members if member.given}


def _can_be_ruled_on(sheet: Sheet) -> bool:
    return sheet.wants_ruling or sheet.ruling is not None


def _has_dealt_with(sheet: Sheet, rater: str) -> bool:
    vote = sheet.votes.get(rater)
    return vote is not None and (
        vote in sheet.opinions or any(flag.rater == rater for flag in sheet.flags)
    )


def own_clicks(labelling: Labelling, person: Person) -> list[Label]:
    return [click for click in labelling.clicks if person.made(click.rater, click.action)]


def rates_replies(version: Version) -> bool:
    """Tell whether the raters of a scale are to rate the logged replies.

    Not if most replies are steps of it: those are a model's own ratings, and would sway raters.
    """
    if version.scheme.kind != "scale":
        return False
    replies = [fold_digits(m.suggestion) for m in version.members if m.suggestion]
    numbers = (re.findall(r"\d+", re.sub(_OUT_OF, "", reply)) for reply in replies)
    steps = sum(len(found) == 1 and found[0] in version.scheme.options for found in numbers)
    return 2 * steps < len(replies)


def checked_click(labelling: Labelling, person: Person, item: str, action: str, value: str) -> str:
    """Return a click's value as it is stored, or raise if the person may not make it."""
    if item not in labelling.sheets:
        raise InputError(say("this item is no longer in the benchmark."), say("Reload the page."))
    scheme, sheet = labelling.version.scheme, labelling.sheets[item]
    allowed: list[Action] = (
        ["adjudicate", "defer"] if person.adjudicates else ["label", "skip", "flag"]
    )
    if scheme.kind == "reference" and not person.adjudicates:
        allowed += ["accept", "reject"]
    if action not in allowed:
        raise InputError(say("this link cannot do that."), say("Reload the page."))
    if action in ("label", "adjudicate"):
        value = checked_value(scheme, value)
    elif action in ("accept", "reject"):
        if not any(k.value == value and k.rater != person.name for k in sheet.labels):
            raise InputError(
                say("the answer was changed while you read it."), say("Reload the page.")
            )
    else:
        value = ""
    if person.adjudicates and not _can_be_ruled_on(sheet):
        raise InputError(say("this item is no longer disputed."), say("Reload the page."))
    return value
