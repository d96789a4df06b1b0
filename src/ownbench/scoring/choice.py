"""The `choice` and `label` scorers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, Literal

from ownbench.core.language import say
from ownbench.core.text import LATIN, fold_spelling, listing, shorten
from ownbench.core.types import GUESSED, STRAY, Item, Judgment, Status
from ownbench.scoring.base import BuiltIn, Context, expected, no_answer, verdict
from ownbench.scoring.matching import Regex, first_match
from ownbench.scoring.reading.envelopes import unwrapped
from ownbench.scoring.reading.mentions import YES_AND_NO, choice_key
from ownbench.scoring.reading.picks import (
    LABELLED,
    Picked,
    Picker,
    by_text,
    entries_of,
    letter_position,
    listed_choices,
)
from ownbench.scoring.reading.reply import Sought

Kind = Literal["text", "letter", "index0", "index1"]

_LABEL_WORDS = 3


class Choice(BuiltIn):
    """The answer picks the right choice, by its letter or by its text.

    Items with no choices of their own choose among the distinct references of the whole set.
    """

    name: ClassVar[str] = "choice"
    version: ClassVar[int] = 2
    main_option: ClassVar[str | None] = "reference"

    reference: Kind | None = None
    """How references name a choice. Needed only where they could be read in two ways."""
    labels: tuple[str, ...] = ()
    """The choices of items that have none of their own."""
    letters: bool = True
    """Whether the prompt showed letters. If not, a lone 'B' can only be a choice's text."""
    pattern: str | None = None
    """Read the letter from the first match of this alone, as some benchmarks' authors do."""
    several: Literal["any", "all"] | None = None
    """Whether any one of an item's references is right, or all of them are needed together."""

    def prepare(self, context: Context) -> "Choice":
        if self.pattern is not None:
            Regex(pattern=self.pattern).prepare(context)
        listed = [item for item in context.items if item.choices]
        references = [r for item in context.items if not item.choices for r in item.references]
        labels = self.labels or (() if _are_letters(references) else _labels(references))
        for item in context.items:
            if labels and not item.choices and not _positions(item.references, labels, "text"):
                fix = "Add it to the scorer's labels, or correct it."
                raise context.error(item, "the reference is not one of the labels.", fix)
        kind = _reference_kind(listed, self.reference, context) if listed else None
        scorer = self.model_copy(update={"reference": kind, "labels": labels})
        sets = any(len(answer) > 1 for item in context.items for answer in scorer._answers(item))
        if sets and self.several is None and not scorer.with_a_list(context.items):
            return scorer.model_copy(update={"several": "all"})
        return scorer

    def with_a_list(self, items: Sequence[Item]) -> Item | None:
        """Return the first item whose references are different choices, as a set's would be."""
        firsts = {choice_key(item.references[0]) for item in items if item.references}
        for item in (item for item in items if len(item.references) > 1):
            # A label that is never an item's first is another name for one that is.
            own = [r for r in item.references if item.choices or choice_key(r) in firsts]
            if len(set(self._answers(replace(item, references=tuple(own))))) > 1:
                return item
        return None

    def judge(self, item: Item, answer: str) -> Judgment:
        return self._read(item, answer)[1]

    def classes(self, item: Item, extracted: str) -> tuple[list[frozenset[str]], frozenset[str]]:
        """Return each right answer, and what a judgment says was picked, by the choices' texts."""
        choices = item.choices or self.labels
        lettered, names = (bool(item.choices) and self.letters) or not choices, choices or LATIN
        described = {_describe(p, choices, lettered): names[p] for p in range(len(names))}
        picked = [described[extracted]] if extracted in described else []
        if not picked and self.several == "all":
            picked = [own for text, own in described.items() if f", {text}, " in f", {extracted}, "]
        right = [frozenset(names[p] for p in answer) for answer in self._answers(item)]
        return right, frozenset(picked)

    def _read(self, item: Item, answer: str) -> tuple[Picked, Judgment]:
        """Return what the answer picks, and the judgment of that."""
        choices = item.choices or self.labels
        lettered = (bool(item.choices) and self.letters) or not choices
        answers = self._answers(item)
        as_a_set = self.several == "all" or any(len(each) > 1 for each in answers)
        sought: Sought = "option" if item.choices or lettered else "label"
        picker = Picker(choices, lettered=lettered, sought=sought)
        if self.pattern is not None:
            picked = _by_pattern(self.pattern, answer, len(choices) or len(LATIN))
        else:
            picked = picker.several(answer) if as_a_set else picker.one(answer)
        picks = _distinct(picked.positions, choices)

        def named(positions: Iterable[int]) -> list[str]:
            return [_describe(position, choices, lettered) for position in sorted(positions)]

        if not picks:
            return picked, no_answer(picked.why or "it names no choice", guessed=picked.guessed)
        if len(picks) > 1 and not as_a_set:
            why = f"it names {listing(named(picked.positions))}"
            return picked, no_answer(why, guessed=picked.guessed)
        wanted = [" and ".join(named(each)) for each in answers]
        reason = f"expected {' or '.join(wanted)}" if item.choices else expected(wanted)
        extracted = ", ".join(named(picks if as_a_set else picked.positions)[: len(picks)])
        return picked, verdict(picks in answers, extracted, reason, guessed=picked.guessed)

    def _answers(self, item: Item) -> list[frozenset[int]]:
        """Each right answer, as the choices that it needs."""
        choices = item.choices or self.labels
        kind: Kind = (self.reference or "text") if item.choices else "text" if choices else "letter"
        answers: list[frozenset[int]] = []
        for text in item.references:
            if single := _position(text, choices, kind):
                answers += [_distinct({position}, choices) for position in sorted(single)]
            else:
                answers.append(_distinct(_set(text, choices, kind), choices))
        return [frozenset().union(*answers)] if self.several == "all" else answers


class Label(Choice):
    """The answer gives the right label, alone or in a sentence."""

    name: ClassVar[str] = "label"
    version: ClassVar[int] = 1
    main_option: ClassVar[str | None] = None
    measures: ClassVar[Mapping[str, str]] = {"format": say("Gave the bare label")}

    def judge(self, item: Item, answer: str) -> Judgment:
        picked, judgment = self._read(item, answer)
        choices, text = item.choices or self.labels, unwrapped(answer)
        if judgment.status is not Status.SCORED:
            # A word that is no label is a wrong answer, and not a missing one.
            names_none = not picked.positions and picked.why is None
            stray = names_none and 0 < len(text.split()) <= _LABEL_WORDS
            reason, guessed = expected(item.references), GUESSED in judgment.values
            wrong = verdict(
                False, shorten(text), reason, guessed=guessed, **{"format": 0.0, STRAY: 1}
            )
            return wrong if stray else judgment
        size = 0 if self.labels else len(LATIN)
        bare = by_text(text, choices) or listed_choices(text.strip("[]."), choices, size)
        return replace(judgment, values={**judgment.values, "format": float(bool(bare))})


def _are_letters(references: Sequence[str]) -> bool:
    """Whether each is a letter, or a set of letters such as 'A,C'."""
    entries = (entry for text in references for entry in entries_of(text))
    return all(letter_position(entry) is not None for entry in entries)


def with_text_references(item: Item, kind: Kind) -> Item:
    """Return the item with its references as texts, which stay right when the choices move."""
    right = sorted(_positions(item.references, item.choices, kind))
    earlier = [_position(text, item.choices, kind) for text in item.earlier_references]
    return replace(
        item,
        references=tuple(item.choices[position] for position in right),
        earlier_references=tuple(
            item.choices[min(positions)] if positions else text
            for text, positions in zip(item.earlier_references, earlier, strict=True)
        ),
    )


def _labels(references: Sequence[str]) -> tuple[str, ...]:
    """The distinct labels. 'billing, shipping' is none of its own where each of the two is one."""
    texts = {choice_key(text): text for text in sorted(set(references))}

    for pair in YES_AND_NO:
        if len(texts) == 1 and texts.keys() <= set(pair):
            texts = dict(zip(pair, pair, strict=True)) | texts

    def is_a_set(text: str) -> bool:
        entries = re.split(r"[,;،؛|]", text)
        return len(entries) > 1 and all(choice_key(entry) in texts for entry in entries)

    return tuple(sorted(text for text in texts.values() if not is_a_set(text)))


def _by_pattern(pattern: str, answer: str, size: int) -> Picked:
    position = letter_position(first_match(pattern, answer) or "")
    return Picked() if position is None or position >= size else Picked(frozenset({position}))


def _distinct(positions: Iterable[int], choices: Sequence[str]) -> frozenset[int]:
    """Map each position to the first with the same text: a repeated choice is one answer."""
    return frozenset(choices.index(choices[p]) if choices else p for p in positions)


def _describe(position: int, choices: Sequence[str], lettered: bool) -> str:
    parts = [LATIN[position]] if lettered else []
    return ": ".join(parts + [shorten(text) for text in choices[position : position + 1]])


def _positions(references: Sequence[str], choices: Sequence[str], kind: Kind) -> set[int]:
    """The right choices. Empty if some reference cannot be read as `kind`."""
    found = [_position(text, choices, kind) or _set(text, choices, kind) for text in references]
    return set().union(*found) if all(found) else set()


def _position(text: str, choices: Sequence[str], kind: Kind) -> set[int]:
    """The choice that a reference names, in every place where it stands."""
    own: set[int | None] = {None}
    if kind == "text":
        own = set(by_text(text, choices))
    elif kind == "letter":
        labelled = LABELLED.fullmatch(fold_spelling(text))
        with_text = labelled and by_text(labelled[2], choices)
        own = {letter_position(labelled[1] if labelled and with_text else text)}
    elif text.isdecimal() and len(text) < 3:
        own = {int(text) - (kind == "index1")}
    return {p for p in own if p is not None and 0 <= p < (len(choices) or len(LATIN))}


def _set(text: str, choices: Sequence[str], kind: Kind) -> set[int]:
    """The choices of a reference such as 'A,C', all of which are needed."""
    if kind == "letter":
        return listed_choices(text.strip("[]"), (), len(choices) or len(LATIN))
    found = [_position(entry, choices, kind) for entry in entries_of(text.strip("[]"))]
    return set().union(*found) if all(found) else set()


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
