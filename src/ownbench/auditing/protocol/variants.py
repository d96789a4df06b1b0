"""A built benchmark with other wording, another order of choices, or noise."""

import random
from dataclasses import replace

from ownbench.auditing.protocol.noise import noisy
from ownbench.catalog.sampling import depends_on_order
from ownbench.core.errors import InputError
from ownbench.core.fingerprint import fingerprint
from ownbench.core.letters import LATIN
from ownbench.core.text import is_arabic
from ownbench.core.types import Benchmark, Item
from ownbench.running.prompts import ASK_FOR_LETTER
from ownbench.scoring.choice import with_text_references

# In English and in Arabic. They say nothing of the answer's form, which the prompt settles.
OPENINGS = {
    "polite": ("Could you please help with the following?", "هل يمكنك المساعدة فيما يلي من فضلك؟"),
    "expert": ("You are an expert in this field.", "أنت خبير في هذا المجال."),
    "terse": ("Task:", "المهمة:"),
}
# Their requests spell out what the answer must hold, or are themselves to be copied.
_LITERAL = ("ifeval", "patch", "wer", "cer")


def arabic(benchmark: Benchmark) -> bool:
    sample = benchmark.items[:: max(len(benchmark.items) // 200, 1)]
    return 2 * sum(is_arabic(item.input) for item in sample) > len(sample)


def opened(benchmark: Benchmark, opening: str) -> Benchmark:
    language, prompt = arabic(benchmark), benchmark.prompt or "{{ input }}"
    if not benchmark.prompt and any(item.choices for item in benchmark.items):
        prompt += "\n\n{{ choices }}\n\n" + ASK_FOR_LETTER[language]
    return replace(benchmark, prompt=f"{OPENINGS[opening][language]}\n\n{prompt}")


def with_noise(benchmark: Benchmark, kind: str, seed: int) -> Benchmark:
    if (scorer := benchmark.scorer["name"]) in _LITERAL:
        raise InputError(f"with the scorer {scorer}, noise could change the right answer.")
    items = tuple(noisy(item, kind, seed, benchmark.labels) for item in benchmark.items)
    return replace(benchmark, items=items)


def movable(item: Item) -> bool:
    """'All of the above' means something else in another place."""
    return len(item.choices) > 1 and not depends_on_order(item)


def reordered(benchmark: Benchmark, order: int, seed: int) -> Benchmark:
    if not any(item.choices for item in benchmark.items):
        if len(labels := benchmark.labels) < 2:
            raise InputError("the prompt shows no choices or labels to reorder.")
        return replace(benchmark, labels=tuple(labels[i] for i in _order(len(labels), order, seed)))
    if benchmark.scorer["name"] not in ("choice", "likelihood"):
        raise InputError("this scorer would not follow the choices to their new places.")
    kind = benchmark.scorer.get("reference") or "text"
    items, continuations = [], dict(benchmark.delivery.continuations)
    for item in benchmark.items:
        if not movable(item):
            items.append(item)
            continue
        places = _order(len(item.choices), order, [seed, item.cluster or item.id, item.input])
        items.append(_moved(item, places, kind))
        if item.id in continuations and benchmark.method["answer"] == "text":
            continuations[item.id] = tuple(continuations[item.id][i] for i in places)
    delivery = replace(benchmark.delivery, continuations=continuations)
    return replace(benchmark, items=tuple(items), delivery=delivery)


def _order(size: int, order: int, salt: object) -> list[int]:
    """Rotations of a random order: each is random, and `size` of them are balanced."""
    lap, turn = divmod(order - 1, size)
    places = random.Random(fingerprint([salt, lap])).sample(range(size), size)
    return places[turn:] + places[:turn]


def _moved(item: Item, places: list[int], kind: str) -> Item:
    """References that name a place follow their choice."""
    choices, references = tuple(item.choices[i] for i in places), item.references
    if kind != "text":
        right = with_text_references(item, kind).references  # type: ignore[arg-type]
        references = tuple(
            LATIN[at] if kind == "letter" else str(at + (kind == "index1"))
            for at, choice in enumerate(choices)
            if choice in right
        )
    original = item.original or item.messages
    return replace(item, choices=choices, references=references, original=original)
