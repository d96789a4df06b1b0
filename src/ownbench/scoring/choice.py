"""The `choice` scorer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Literal

from ownbench.core.letters import LATIN
from ownbench.core.text import fold_spelling, listing, shorten
from ownbench.core.types import Item, Judgment
from ownbench.scoring.base import BuiltIn, Context, no_answer, verdict
from ownbench.scoring.matching import Regex, first_match
from ownbench.scoring.picks import LABELLED, by_text, choice_key, letter_position, picked, verbatim

Kind = Literal["text", "letter", "index0", "index1"]


class Choice(BuiltIn):
    """The answer picks the right choice, by its letter or by its text.

    Items with no choices of their own choose among the distinct references of the whole set.
    """

    name: ClassVar[str] = "choice"
    main_option: ClassVar[str] = "reference"

    reference: Kind | None = None
    """How references name a choice. Needed only where they could be read in two ways."""
    labels: tuple[str, ...] = ()
    """The choices of items that have none of their own."""
    letters: bool = True
    """Whether the prompt showed letters. If not, a lone 'B' can only be a choice's text."""
    pattern: str | None = None
    """Read the letter from the first match of this alone, as some benchmarks' authors do."""

    def prepare(self, context: Context) -> "Choice":
        if self.pattern is not None:
            Regex(pattern=self.pattern).prepare(context)
        listed = [item for item in context.items if item.choices]
        references = [r for item in context.items if not item.choices for r in item.references]
        labels = self.labels
        if not labels and not all(letter_position(text) is not None for text in references):
            labels = tuple(sorted({choice_key(text): text for text in sorted(references)}.values()))
        for item in context.items:
            if labels and not item.choices and not _positions(item.references, labels, "text"):
                fix = "Add it to the scorer's labels, or correct it."
                raise context.error(item, "the reference is not one of the labels.", fix)
        kind = _reference_kind(listed, self.reference, context) if listed else None
        return self.model_copy(update={"reference": kind, "labels": labels})

    def judge(self, item: Item, answer: str) -> Judgment:
        choices = item.choices or self.labels
        lettered = (bool(item.choices) and self.letters) or not choices
        kind: Kind = (self.reference or "text") if item.choices else "text" if choices else "letter"
        picks = self._picks(answer, choices, lettered)
        names = [_describe(position, choices, lettered) for position in sorted(picks)]
        # A text that stands twice among the choices is still one answer.
        if len({choices[p] if p < len(choices) else p for p in picks}) != 1:
            return no_answer(f"it names {listing(names)}" if picks else "it names no choice")
        right = _positions(item.references, choices, kind)
        wanted = " or ".join(_describe(position, choices, lettered) for position in sorted(right))
        return verdict(bool(picks & right), names[0], f"expected {wanted}")

    def _picks(self, answer: str, choices: Sequence[str], lettered: bool) -> set[int]:
        if self.pattern is not None:
            position = letter_position(first_match(self.pattern, answer) or "")
            return (
                set()
                if position is None or position >= (len(choices) or len(LATIN))
                else {position}
            )
        quoted = set() if lettered else verbatim(answer, choices)
        return quoted or picked(fold_spelling(answer), choices, lettered)


def with_text_references(item: Item, kind: Kind) -> Item:
    """References that are texts stay right when the choices move."""
    right = sorted(_positions(item.references, item.choices, kind))
    return replace(item, references=tuple(item.choices[position] for position in right))


def _describe(position: int, choices: Sequence[str], lettered: bool) -> str:
    parts = [LATIN[position]] if lettered else []
    return ": ".join(parts + [shorten(text) for text in choices[position : position + 1]])


def _positions(references: Sequence[str], choices: Sequence[str], kind: Kind) -> set[int]:
    """The right choices. Empty if some reference cannot be read as `kind`."""
    found: set[int] = set()
    for text in references:
        own: set[int | None] = {None}
        if kind == "text":
            own = set(by_text(text, choices))
        elif kind == "letter":
            labelled = LABELLED.fullmatch(fold_spelling(text))
            with_text = labelled and by_text(labelled[2], choices)
            own = {letter_position(labelled[1] if labelled and with_text else text)}
        elif text.isdecimal() and len(text) < 3:
            own = {int(text) - (kind == "index1")}
        valid = {p for p in own if p is not None and 0 <= p < (len(choices) or len(LATIN))}
        if not valid:
            return set()
        found |= valid
    return found


def _reference_kind(items: Sequence[Item], declared: Kind | None, context: Context) -> Kind:
    """The one way of reading the references that fits every item."""
    kinds: list[Kind] = [declared] if declared else ["text", "letter", "index0", "index1"]
    readings = {k: [_positions(item.references, item.choices, k) for item in items] for k in kinds}
    fitting = [kind for kind in kinds if all(readings[kind])]
    if not fitting:
        nearest = max(kinds, key=lambda kind: sum(map(bool, readings[kind])))
        item = items[readings[nearest].index(set())]
        raise context.error(
            item,
            f"the reference '{shorten(item.references[0])}' is none of its {len(item.choices)} "
            f"choices (references are read as: {nearest}).",
            "Give every reference as the choice's text, or every one as its letter.",
        )
    for kind in fitting[1:]:
        for item, first, other in zip(items, readings[fitting[0]], readings[kind], strict=True):
            if first != other:
                raise context.error(
                    item,
                    f"the reference '{item.references[0]}' could mean two different choices.",
                    f"Say how to read it: {' or '.join(f'--scorer choice:{k}' for k in fitting)}. "
                    "index0 counts from 0, index1 from 1.",
                )
    return fitting[0]
