"""The state of each item's labels, as the raters' clicks and the rulings so far leave it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ownbench import stats
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.language import say
from ownbench.core.sets import Label, Member, Scheme, Version
from ownbench.core.text import fold_digits, normalise, tidy
from ownbench.stats.raters import Agreement

KAPPA_GATE = 0.6
LONGEST_LABEL = 100_000

State = Literal["unlabelled", "single", "agreed", "disputed", "adjudicated"]


@dataclass
class Sheet:
    """One item's labels. `votes` holds each rater's latest label, verdict or skip.

    `dispute` is the latest doubt about the reference from outside the raters, such as an audit's.
    It is no rating, and the reference stands while it is `contested`: until the next ruling.
    `open_flags` are the flags since the last ruling, which call for another as a dispute does.
    `clicks` is all that was said of the item and not undone, oldest first.
    """

    votes: dict[str, Label] = field(default_factory=dict)
    flags: list[Label] = field(default_factory=list)
    open_flags: list[Label] = field(default_factory=list)
    ruling: Label | None = None
    dispute: Label | None = None
    contested: bool = False
    clicks: list[Label] = field(default_factory=list)

    @property
    def ruling_in_force(self) -> Label | None:
        return None if self.contested or self.open_flags else self.ruling

    @property
    def wants_ruling(self) -> bool:
        return self.state == "disputed" or bool(self.open_flags)

    @property
    def doubted(self) -> bool:
        """Whether a dispute or a flag sent it to the adjudicator, whatever its labels."""
        return bool(self.dispute or self.flags)

    @property
    def earlier_rulings(self) -> list[Label]:
        """The rulings that a later one has replaced."""
        return [click for click in self.clicks if click.action == "adjudicate"][:-1]

    @property
    def open_disputes(self) -> list[Label]:
        """The disputes since the last ruling."""
        ruled = self.ruling.id if self.ruling else 0
        return [click for click in self.clicks if click.action == "dispute" and click.id > ruled]

    @property
    def notes(self) -> list[Label]:
        """The clicks that came with a note, skips and replaced ones included."""
        return [click for click in self.clicks if click.note.strip()]

    @property
    def labels(self) -> list[Label]:
        return [vote for vote in self.votes.values() if vote.action == "label"]

    @property
    def reviews(self) -> list[Label]:
        """The verdicts on others' texts. One lapses when the text that it judged is changed."""
        texts = {label.value for label in self.labels}
        return [
            v for v in self.votes.values() if v.action in ("accept", "reject") and v.value in texts
        ]

    @property
    def opinions(self) -> list[Label]:
        return [*self.labels, *self.reviews]

    @property
    def state(self) -> State:
        if self.contested:
            return "disputed"
        return "adjudicated" if self.ruling else self.rated

    @property
    def rated(self) -> State:
        """What the raters alone make of it."""
        if len(self.opinions) < 2:
            return "single" if self.opinions else "unlabelled"
        return "agreed" if self.unanimous else "disputed"

    @property
    def wants_raters(self) -> bool:
        """Whether it still needs an opinion: it has under two, and no ruling or else a doubt."""
        # Doubted items are the hard ones. Were raters spared them, kappa would rise.
        return len(self.opinions) < 2 and (self.doubted or not self.ruling)

    @property
    def unanimous(self) -> bool:
        rejected = any(review.action == "reject" for review in self.reviews)
        return not rejected and len({normalise(label.value) for label in self.labels}) == 1

    @property
    def final(self) -> str | None:
        if self.ruling:
            return self.ruling.value
        return self.labels[0].value if self.rated == "agreed" else None

    def add(self, label: Label) -> None:
        self.clicks.append(label)
        if label.action == "adjudicate":
            self.ruling, self.contested, self.open_flags = label, False, []
        elif label.action == "dispute":
            self.dispute, self.contested = label, True
        elif label.action == "flag":
            self.flags.append(label)
            self.open_flags.append(label)
            # A flag moves the rater on, but takes back no label.
            self.votes.setdefault(label.rater, label)
        elif label.action == "skip":
            # Nor does a skip: only Undo takes back an opinion.
            if not any(opinion.rater == label.rater for opinion in self.opinions):
                self.votes[label.rater] = label
        elif label.action != "defer":
            self.votes[label.rater] = label


class Labelling:
    """The sheets of a version's items, with what follows from them all."""

    def __init__(self, version: Version, labels: Sequence[Label]) -> None:
        self.version = version
        self.sheets = {member.item.id: Sheet() for member in version.members}
        self.clicks = [label for label in labels if label.item in self.sheets]
        for label in self.clicks:
            self.sheets[label.item].add(label)

    def in_state(self, *states: State) -> list[str]:
        return [item for item, sheet in self.sheets.items() if sheet.state in states]

    def awaiting_ruling(self) -> list[str]:
        return [item for item, sheet in self.sheets.items() if sheet.wants_ruling]

    def ratings(self) -> list[tuple[str, str, str]]:
        """Return the independent labels as (item, rater, label), before any adjudication."""
        return [
            (item, k.rater, k.value) for item, sheet in self.sheets.items() for k in sheet.labels
        ]

    def clusters(self) -> dict[str, str | None]:
        return {member.item.id: member.item.cluster for member in self.version.members}

    def agreement(self) -> Agreement | None:
        """Measure the raters' agreement. None for free text, where kappa does not apply."""
        kind = self.version.scheme.kind
        if kind == "reference":
            return None
        return stats.agreement(self.ratings(), scale=kind == "scale", clusters=self.clusters())

    def references(self, member: Member, *, trust_single: bool) -> tuple[str, ...]:
        """Return people's label if it is settled, or else what came with the data."""
        sheet = self.sheets[member.item.id]
        if sheet.final is not None:
            # An agreed label that is among the data's answers leaves the others right too.
            # So does a ruling that only rejects a doubt.
            upheld = not sheet.ruling or (sheet.doubted and sheet.rated != "disputed")
            confirmed = upheld and normalise(sheet.final) in map(normalise, member.given)
            return member.given if confirmed else (sheet.final,)
        if not member.given and trust_single and sheet.rated == "single":
            return (sheet.labels[0].value,)
        return member.given

    def log(self) -> Iterator[tuple[str, list[Label], Label | None]]:
        """Yield each disagreement of raters or adjudicators: the item, opinions and last ruling."""
        for item, sheet in self.sheets.items():
            ruled = sheet.earlier_rulings or (sheet.ruling and not sheet.doubted)
            if sheet.rated == "disputed" or ruled:
                yield item, sheet.opinions, sheet.ruling


def reaches_gate(kappa: float | None) -> bool:
    # A kappa of exactly 0.6 can come out a last bit short.
    return kappa is not None and round(kappa, 12) >= KAPPA_GATE


def passes(found: Agreement) -> bool:
    """Whether the raters' kappa reaches the gate."""
    return reaches_gate(found.kappa.value)


def checked_value(scheme: Scheme, text: str, where: str = "") -> str:
    """Return a label as the scheme spells it, or raise an InputError if it is not allowed."""
    text = tidy(text)
    if scheme.kind == "reference":
        if not text or len(text) > LONGEST_LABEL:
            cause = say("an answer needs from 1 to {most:,} characters.", most=LONGEST_LABEL)
            raise InputError(cause, say("Write the right answer."), where=where)
        return text
    if text in scheme.options:
        return text
    key = normalise(fold_digits(text).removesuffix(".0"))
    if match := [option for option in scheme.options if normalise(option) == key]:
        return match[0]
    fix = did_you_mean(text, scheme.options) + say(" `ownbench labels define` changes the options.")
    raise InputError(say("'{text}' is not one of the labels.", text=text[:60]), fix, where=where)
