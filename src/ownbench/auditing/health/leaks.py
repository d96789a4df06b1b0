"""Answers that the prompt gives away.

A right answer often stands in a sound prompt: among the choices, in a list of labels, or in the
passage that it is to be found in. None of those counts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from ownbench.auditing.health.answers import right_places
from ownbench.auditing.health.duplicates import request_text
from ownbench.auditing.health.verdicts import clear, named, skipped
from ownbench.core import letters
from ownbench.core.findings import Finding
from ownbench.core.text import count, fold, name_key, normalise
from ownbench.core.types import Item
from ownbench.scoring.inference import labels_of
from ownbench.stats.intervals import proportion

_CUE = re.compile(
    r"\b(?:(?:answer|solution|label|category|intent|الاجابة|الجواب|التصنيف|الحل)"
    r"(?: الصحيحة?)? ?(?:[:=]|(?<=answer )is\b:?|هو\b:?|هي\b:?))[ *\"'(\[]*"
)
# What follows makes it one of several, as in 'answer: yes or no'.
_ALTERNATIVE = re.compile(r"[\"')\]*]* ?(?:[/|]|,? ?(?:or|او|ام)\b|[,،] ?[^\s,،]+(?: ?[,،]| or\b))")
_OFFERS = re.compile(r"\b(?:or|او|ام|options|choices|which of)\b|(?:^|\s)\(?[a-d1-4][.)] |[/|]")
_WORDY = re.compile(r"[^\\]*[^\W\d]{3}[^\\]*\Z")
_PASSAGE_WORDS, _SHORTEST, _RECURRING = 40, 4, 5
# Where more of the prompts hold their answer, finding it there is the task.
_EXTRACTIVE = 0.3


def _ends_word(text: str, end: int) -> bool:
    return not re.match(r"\w|[.,:/-]\d", text[end : end + 2])


def _holds(text: str, phrase: str) -> bool:
    start = text.find(phrase)
    while start >= 0:
        if not (start and text[start - 1].isalnum()) and _ends_word(text, start + len(phrase)):
            return True
        start = text.find(phrase, start + 1)
    return False


def _own_lines(texts: Sequence[str], items: Sequence[Item]) -> list[list[str]]:
    """Without the lines, such as instructions and examples, that are there whatever the answer."""
    lines = [list(map(fold, text.splitlines())) for text in texts]
    answers = defaultdict(set)
    for own, item in zip(lines, items, strict=True):
        for line in own:
            answers[line].add(item.references)
    return [[line for line in own if len(answers[line]) == 1] for own in lines]


def _announced(lines: Sequence[str], item: Item) -> bool:
    """'Answer: X', where X is right. After worked examples, only the last such cue counts."""
    cues = [line[found.end() :] for line in lines for found in _CUE.finditer(line)]
    if not cues:
        return False
    said = cues[-1]
    names = [
        fold(alphabet[place])
        for place in right_places(item)
        for alphabet in (letters.LATIN, letters.ARABIC)
        if place < len(alphabet)
    ]
    return any(
        said.startswith(key)
        and _ends_word(said, len(key))
        # 'The answer is a number' names no choice A.
        and not (key.isalpha() and len(key) == 1 and re.match(r" \w", said[1:]))
        and not _ALTERNATIVE.match(said, len(key))
        for key in (*map(normalise, item.references), *names)
    )


def _is_question(text: str) -> bool:
    """Short, and with no list to pick from."""
    return text.count(" ") < _PASSAGE_WORDS and len(text) < 400 and not _OFFERS.search(text)


def _quoted(texts: Sequence[str], items: Sequence[Item]) -> Iterator[int]:
    """Short questions that hold their own answer, where that is rare."""
    labels = [normalise(label) for label in labels_of(items)]
    uses = Counter(normalise(text) for item in items for text in item.references)
    holding = []
    for position, (text, item) in enumerate(zip(texts, items, strict=True)):
        keys = [key for key in map(normalise, item.references) if _holds(text, key)]
        # 'A billing question' is how people write; 'card_arrival' is not.
        keys = [k for k in keys if "_" in k or not (labels or uses[k] >= _RECURRING)]
        # A number or a formula may well be a part of its own problem.
        telling = any(len(k) >= _SHORTEST and _WORDY.match(k) for k in keys)
        if telling and not item.choices and sum(_holds(text, label) for label in labels) < 2:
            holding.append(position)
    if labels or len(holding) <= max(_EXTRACTIVE * len(items), 1):
        yield from (position for position in holding if _is_question(texts[position]))


def _in_a_column(items: Sequence[Item], shown: Collection[str]) -> Iterator[int]:
    """A column that the prompt shows, and that nearly always is the answer."""
    for name in {name for item in items for name in item.fields if name_key(name) in shown}:
        same = [
            position
            for position, item in enumerate(items)
            if normalise(str(item.fields.get(name, ""))) in map(normalise, item.references)
        ]
        yield from same if len(same) > 0.95 * len(items) else ()


def _as_an_example(items: Sequence[Item], template: str) -> Iterator[int]:
    for position, item in enumerate(items if template else ()):
        request = normalise(item.input)
        answered = any(_holds(template, normalise(key)) for key in item.references)
        if len(request) >= 20 and answered and request in template:
            yield position


def leaked_answers(items: Sequence[Item], shown: Collection[str], template: str) -> Finding:
    """`template` is the text that all items' prompts share, and `shown` the columns it uses."""
    items = [item for item in items if item.references]
    if not items:
        return skipped("leaked_answers", "The items have no references.", "Pass --reference.")
    lines = _own_lines([request_text(item, shown) for item in items], items)
    ways = {
        "announced, as in 'Answer: ...'": [
            position for position, item in enumerate(items) if _announced(lines[position], item)
        ],
        "in a column that the prompt shows": list(_in_a_column(items, shown)),
        "among the prompt's examples": list(_as_an_example(items, fold(template))),
    }
    sure = {position for found in ways.values() for position in found}
    quoted = _quoted([" ".join(own) for own in lines], items)
    ways["word for word in a short question"] = [p for p in quoted if p not in sure]
    ids = tuple(dict.fromkeys(items[p].id for found in ways.values() for p in found))
    if not ids:
        return clear("leaked_answers", "No prompt gives its answer away word for word.")
    how = "; ".join(f"{len(found):,} {way}" for way, found in ways.items() if found)
    return Finding(
        check="leaked_answers",
        status="flagged",
        evidence=f"The prompt holds the answer of {count(len(ids), 'item')} ({how}): {named(ids)}.",
        next="Read them, and take the answer out of the request or the template.",
        strength="strong" if sure else "weak",
        estimate=proportion(len(ids) / len(items), len(items)),
        items=ids,
    )
