"""Variants as items of a benchmark, and paraphrases as variants."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ownbench.auditing.probe.asking import question
from ownbench.core.errors import InputError
from ownbench.core.text import fold_digits, is_arabic, normalise, shorten, tidy, words
from ownbench.core.thinking import visible
from ownbench.core.types import Benchmark, Candidate, Item, Message, Reply, Request, Status
from ownbench.files.variant_files import Variant
from ownbench.running.prompts import render

_REWORD = {
    False: "Put the request below in other words. Keep its language, its meaning, every number and "
    "any code or blank, so that its answer stays the same. Do not answer it. Write only the new "
    "wording.\n\n",
    True: "أعد صياغة الطلب التالي بكلمات أخرى. حافظ على لهجته ومعناه وكل أرقامه حتى يبقى جوابه كما "
    "هو. لا تجب عنه، واكتب الصياغة الجديدة فقط.\n\n",
}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


@dataclass(frozen=True)
class Varied:
    """`benchmark` has the originals and their variants. `parents` is by each variant's id."""

    benchmark: Benchmark
    variants: Sequence[Item]
    parents: dict[str, str]


def rewording(items: Sequence[Item]) -> list[Request]:
    return [question(item, _REWORD[is_arabic(item.input)] + item.input) for item in items]


def paraphrases(
    items: Sequence[Item], replies: Sequence[Reply], model: str
) -> tuple[list[Variant], Counter[str]]:
    """The usable ones, and how many were dropped for each reason."""
    kept, dropped = [], Counter[str]()
    for item, reply in zip(items, replies, strict=True):
        text = tidy(visible(reply.text).text)
        if fault := _fault(item.input, text) if reply.status is Status.SCORED else "no whole reply":
            dropped[fault] += 1
        else:
            kept.append(Variant(item.id, text, None, f"model {model}"))
    return kept, dropped


def _fault(original: str, text: str) -> str | None:
    def numbers(said: str) -> set[float]:
        return set(map(float, _NUMBER.findall(_THOUSANDS.sub("", fold_digits(said)))))

    old, new = words(original), words(text)
    if f" {' '.join(old)} " in f" {' '.join(new)} ":
        return "unchanged"
    if numbers(original) - numbers(text):
        return "lost a number"
    # The extra number may be the answer.
    if numbers(text) - numbers(original):
        return "gained a number"
    if not len(old) / 3 <= len(new) <= 3 * len(old) + 10:
        return "far shorter or longer"
    return "another language" if is_arabic(original) != is_arabic(text) else None


def with_variants(benchmark: Benchmark, variants: Sequence[Variant]) -> Varied:
    """Each is asked as its original is: with the same examples, choices and columns."""
    by_id = {item.id: item for item in benchmark.items}
    made, parents, seen = [], {}, Counter[str]()
    for variant in variants:
        parent = by_id[variant.item]
        seen[parent.id] += 1
        while (id_ := f"{parent.id}~{seen[parent.id]}") in by_id:
            seen[parent.id] += 1
        parents[id_] = parent.id
        made.append(
            replace(
                parent,
                id=id_,
                messages=(*parent.messages[:-1], Message("user", variant.input)),
                references=_references(parent, variant),
                original=parent.original or parent.messages,
            )
        )
    old = benchmark.delivery
    shots = {own: old.shots[id_] for own, id_ in parents.items() if id_ in old.shots}
    scored = {own: old.continuations[id_] for own, id_ in parents.items() if old.continuations}
    delivery = replace(
        old, shots={**old.shots, **shots}, continuations={**old.continuations, **scored}
    )
    whole = replace(benchmark, items=(*benchmark.items, *made), delivery=delivery)
    for item in made[:1]:
        _check_shown(whole, item)
    return Varied(whole, made, parents)


def _references(parent: Item, variant: Variant) -> tuple[str, ...]:
    if not variant.reference or normalise(variant.reference) in map(normalise, parent.references):
        return parent.references
    if parent.choices:
        raise InputError(
            f"the variant of item '{shorten(parent.id)}' has its choices but not its answer.",
            "Leave out the variants' right answers: a multiple-choice item is only reworded.",
        )
    return (variant.reference,)


def _check_shown(benchmark: Benchmark, item: Item) -> None:
    """Otherwise every variant would score as its original does, and nothing could be found."""
    unvaried, anyone = replace(item, messages=(Message("user", "?"),)), Candidate("")
    if render(benchmark, anyone, item)[-1] == render(benchmark, anyone, unvaried)[-1]:
        raise InputError("the prompt does not show the variants.", "Put {{ input }} in it.")
