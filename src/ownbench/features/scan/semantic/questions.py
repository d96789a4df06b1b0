"""The short question of an item that is mostly a passage, which may leak without the passage."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import regex

from ownbench.core.text import fold
from ownbench.features.scan.semantic.embedding import Vectors
from ownbench.features.scan.semantic.sentences import (
    EmbeddedItems,
    embed_items,
    is_program,
    length,
    numbers,
    sentences,
)

# Lengths are in characters of English.
_SHORTEST, _LONGEST = 15, 300
# Where no line break sets the question apart, shorter text before it is as likely its premises.
_PASSAGE_APART, _PASSAGE_INLINE = 200, 350
_MOST_AFTER = 500

CONTEXT = 4
"""So many sentences before a run show what it asks about."""
_OTHER_NAMES = 0.2
# A few words change much of a short text's vector, so a question's rewording starts with this.
_ALLOWANCE = 0.03
# A run that is near the sentences beside it asks about them, unless they are the item's own.
_FOREIGN, _UNRELATED, _SAME_SENTENCE = 2, 0.35, 0.8
# A word problem has sentences with amounts, and its question asks for one or is so near them.
_PREMISE = 0.2
_YEARS = frozenset(range(1000, 2100))
_LIKE_STOCK = 0.75
# A stem names its subject and leaves what is asked to the choices, so two on one subject are near.
_BOTH_STEMS = 0.1
# The cosine that a question's worst matched tokens must reach. Words kept as they are lift every
# token's cosine, so the bar rises with their share.
_COVERED, _FOR_SAME_WORDS = 0.35, 0.3

_CHOICE = regex.compile(r"\s*(?:[(\[]?(?:[A-Ja-j\d]|[أابجد]|هـ)[.)\]:、]|[-*•])\s")
_LABEL = regex.compile(r"^\W*(?:q|question|query|سؤال|السؤال|س|问题|问)\s*\d*\W*?[:：]\W*", regex.I)
_MARK = regex.compile(r"[?؟？][\"'”’)*]*$")
_STEM = regex.compile(r"(?:[:：…]|\.\.\.)$|___")
_COMMAND = regex.compile(
    r"(?:explain|describe|name|list|state|find|give|identify|calculate|compute|determine|compare"
    r"|define|tell|say|show|اذكر|اشرح|وضح|بين|علل|حدد|احسب|قارن|صف|عرف)\b|请",
    regex.I,
)
_STOP = regex.compile(r"[.!?؟。！？:：][\"'”’)*]*$")
_AMOUNT = regex.compile(r"\bhow (?:many|much)\b|\b[فو]?كم\b|多少", regex.I)
_WORD = regex.compile(r"\p{L}+")
_NAME = regex.compile(r"(?<=[\p{L},] [\"'“‘]?)\p{Lu}\p{L}+")

_STOCK = (
    "What is the main idea of the {text}?",
    "What is the best title for the {text}?",
    "What is the author's purpose in writing this?",
    "What is the author's attitude?",
    "What is the tone of the {text}?",
    "Which of the following is true according to the {text}?",
    "Which of the following is not mentioned?",
    "What can be inferred from the {text}?",
    "Which statement, if true, most weakens the argument?",
    "What does the underlined word mean?",
    "Where is this {text} most likely taken from?",
    "Summarize the {text} above.",
    "Translate the {text} above.",
    "Is the sentiment of this review positive or negative?",
    "What happens next?",
    "What should I do?",
    "Can you help me with this?",
    "What do you think?",
    "What is the most likely diagnosis?",
    "What is the most appropriate next step?",
    "What is the correct answer?",
    "How many are there in total?",
    "How many are left?",
    "How much does it cost in total?",
)
"""Questions that could follow any passage. To find one of them says nothing about an item."""
_WORDS_FOR_TEXT = ("passage", "text", "article", "story")


class Question(NamedTuple):
    """The sentences of an item's question and of its passage."""

    asked: list[str]
    passage: list[str]


class Passage(NamedTuple):
    """A vector for each sentence of a passage, and whether it is a word problem.

    Many word problems end with the same question, so only one with no story beside it is a sign.
    """

    vectors: Vectors
    is_problem: bool
    texts: list[str]
    numbers: frozenset[float]
    """These and the texts are of the passage and its question."""


class EmbeddedQuestions(NamedTuple):
    """The questions that are sought, and the passage of each."""

    asked: EmbeddedItems
    passages: list[Passage]


def embed_questions(
    found: Sequence[Question | None], embed: Callable[[list[str]], Vectors]
) -> EmbeddedQuestions | None:
    """Embed the items' questions, but for stock ones. Return None if none is left."""
    present = {owner: each for owner, each in enumerate(found) if each}
    if not present:
        return None
    wholes = embed([" ".join(each.asked) for each in present.values()])
    usual = embed([each.format(text=word) for each in _STOCK for word in _WORDS_FOR_TEXT])
    stock = (wholes @ usual.T).max(axis=1) >= _LIKE_STOCK
    kept = {owner: present[owner] for owner, like in zip(present, stock, strict=True) if not like}
    if not kept:
        return None
    asked = [kept[owner].asked if owner in kept else [] for owner in range(len(found))]
    passages = [_passage(q, embed([" ".join(q.asked)])[0], embed(q.passage)) for q in kept.values()]
    return EmbeddedQuestions(embed_items(asked, embed), passages)


def _passage(question: Question, whole: Vectors, vectors: Vectors) -> Passage:
    stated = list(map(numbers, question.passage))
    premises = int(
        (vectors[[bool(each.written - _YEARS) for each in stated]] @ whole >= _PREMISE).sum()
    )
    if _AMOUNT.search(" ".join(question.asked)):
        premises = sum(bool(each.mentioned - _YEARS) for each in stated)
    texts = question.passage + question.asked
    return Passage(vectors, premises >= 2, texts, numbers("\n".join(texts)).mentioned)


def doubt(
    asked: Sequence[str], passage: Passage, texts: Sequence[str], vectors: Vectors, run: slice
) -> float:
    """Return what a run of a document's sentences loses as a match for a question alone."""
    ended = [text for text in texts[run][:-1] if _STOP.search(text)]
    if len(ended) >= len(asked):
        # The run has taken in the statements that it asks about.
        return 1.0
    last = texts[run.stop - 1]
    is_asked = _MARK.search(last) or _asks(last)
    # A question follows what it is about, and a statement may also precede it.
    sides = [range(run.start - 1, max(run.start - CONTEXT, 0) - 1, -1)]
    if not is_asked:
        sides.append(range(run.stop, min(run.stop + CONTEXT, len(texts))))
    # A list of questions on one subject is no passage.
    beside = [
        at
        for side in sides
        for at in takewhile(lambda at: not (is_asked and _MARK.search(texts[at])), side)
        if (passage.vectors @ vectors[at]).max() < _SAME_SENTENCE
    ]
    if passage.is_problem and (beside or numbers("\n".join(texts[run])).written - passage.numbers):
        return 1.0
    meaning = vectors[run].sum(axis=0)
    nearest = float((vectors[beside] @ meaning).max(initial=0) / np.linalg.norm(meaning))
    renamed = _has_other_name(asked, texts[run]) and _has_other_name(texts[run], passage.texts)
    lost = _FOREIGN * max(nearest - _UNRELATED, 0) - _ALLOWANCE
    if renamed:
        lost += _OTHER_NAMES
    if _STEM.search(asked[-1]) and _STEM.search(last):
        lost += _BOTH_STEMS
    return lost


def uncovered(asked: str, run: str, tokens: Mapping[str, Vectors]) -> float:
    """Return what a run loses if nothing in it stands for some part of the question.

    Two questions on one subject are near as wholes, even if one asks why and the other how tall.
    `tokens` has the vectors of each text's tokens.
    """
    partners = np.sort((tokens[asked] @ tokens[run].T).max(axis=1))
    worst = float(partners[: max(len(partners) // 4, 1)].mean())
    words, there = _WORD.findall(fold(asked)), set(_WORD.findall(fold(run)))
    same = sum(len(word) for word in words if word in there) / max(sum(map(len, words)), 1)
    return max(_COVERED + _FOR_SAME_WORDS * same - worst, 0)


def _has_other_name(texts: Sequence[str], others: Sequence[str]) -> bool:
    """Whether the texts have a name that the others lack.

    Names are alike if they begin alike, as 'Egypt' and 'Egyptian' do. A plain word must be the
    same throughout, or 'that' would stand for 'Thatcher'.
    """
    words = [word for text in others for word in _WORD.findall(text)]
    whole, stems = set(map(fold, words)), {fold(word)[:4] for word in words if word[0].isupper()}
    names = [fold(name) for text in texts for name in _NAME.findall(text)]
    return any(name not in whole and name[:4] not in stems for name in names)


def questions(texts: Sequence[str], own: Sequence[Sequence[str]]) -> list[Question | None]:
    """Find each item's question, given its text and its own sentences.

    An item has none if it is not mostly a passage, or if its question is also put to another one.
    """
    found = [_question(text, sought) for text, sought in zip(texts, own, strict=True)]
    distinct = {(_form(each.asked), _form(each.passage)) for each in found if each}
    uses = Counter(asked for asked, _ in distinct)
    return [each if each and uses[_form(each.asked)] == 1 else None for each in found]


def _question(text: str, own: Sequence[str]) -> Question | None:
    if _size(own) < _PASSAGE_APART or is_program(own):
        return None
    lines = _lines(text, set(own))
    if not lines or not (place := _place(lines)):
        return None
    number, part = place
    line = lines[number]
    asked = [bare for sentence in line[part] if (bare := _LABEL.sub("", sentence))]
    lines[number] = line[: part.start] + line[part.stop :]
    passage = [sentence for each in lines for sentence in each]
    least = _PASSAGE_INLINE if lines[number] else _PASSAGE_APART
    if _size(asked) < _SHORTEST or _size(passage) < max(least, _size(asked)):
        return None
    return Question(asked, passage)


def _lines(text: str, own: set[str]) -> list[list[str]]:
    """Return the own sentences of each line, without closing choices or a cue like 'Answer:'."""
    lines: list[list[str]] = []
    for line in text.split("\n"):
        if not (found := [line[a:b] for a, b in sentences(line) if line[a:b] in own]):
            continue
        if lines and found[0][0].islower() and not _STOP.search(lines[-1][-1]):
            # A wrapped line goes on with the sentence before it.
            lines[-1][-1:] = [f"{lines[-1][-1]} {found[0]}", *found[1:]]
        else:
            lines.append(found)
    while lines and _is_trailer(" ".join(lines[-1])):
        lines.pop()
    return lines


def _is_trailer(line: str) -> bool:
    return length(line) < _SHORTEST or bool(_CHOICE.match(line) and not _MARK.search(line))


def _place(lines: list[list[str]]) -> tuple[int, slice] | None:
    """Return the line that holds the question, and its sentences there, by the surest sign."""
    flat = [(number, at) for number, line in enumerate(lines) for at in range(len(line))]
    texts = [sentence for line in lines for sentence in line]
    # A question in the midst of a passage is the passage's own, as in a dialogue.
    ends, after = [], 0
    for index in reversed(range(len(texts))):
        if after > min(_MOST_AFTER, _size(texts) / 2):
            break
        ends.append(index)
        after += length(texts[index])
    last, starts = [len(texts) - 1], range(min(2, len(texts)))
    heading = [len(lines[0]) - 1] if _size(lines[0]) <= _LONGEST else []
    # An instruction may follow a question that has a line of its own.
    apart = len(lines) > 1 and max(map(len, lines[-2:])) < 3
    signs: list[tuple[Callable[[str], object], Sequence[int]]] = [
        (_LABEL.match, range(len(texts))[::-1]),
        (_MARK.search, last),
        (_MARK.search, ends[1:2] if apart else []),
        (_STEM.search, last),
        (_COMMAND.match, last),
        (_MARK.search, [*heading, 0]),
        (_STEM.search, heading),
        (_asks, last),
        (_COMMAND.match, [0]),
        (_MARK.search, [*starts, *ends]),
    ]
    for sign, places in signs:
        for index in places:
            if sign(texts[index]):
                # A label on a line of its own stands before its question.
                bare = not _LABEL.sub("", texts[index]) and index + 1 < len(texts)
                number, at = flat[index + 1 if bare else index]
                return number, _extent(lines[number], at)
    for number in (len(lines) - 1, 0):
        is_asked = number > 0 or not lines[0][-1][-1].isalnum()
        if is_asked and _size(lines[number]) <= _LONGEST:
            return number, slice(0, len(lines[number]))
    return None


def _asks(sentence: str) -> bool:
    """Whether a sentence with no question mark is a command, or a stem that the answer ends."""
    return bool(_STEM.search(sentence) or _COMMAND.match(sentence) or not _STOP.search(sentence))


def _extent(line: list[str], at: int) -> slice:
    """A question is its whole line if that is short, or else all from its label on, or itself."""
    if _size(line) <= _LONGEST:
        return slice(0, len(line))
    if _LABEL.match(line[at]) and _size(line[at:]) <= _LONGEST:
        return slice(at, len(line))
    return slice(at, at + 1)


def _size(texts: Sequence[str]) -> int:
    return sum(map(length, texts))


def _form(texts: Sequence[str]) -> str:
    return fold(" ".join(texts))
