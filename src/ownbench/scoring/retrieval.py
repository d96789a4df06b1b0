"""The scorers of what a system retrieved: `recall`, `mrr` and `ndcg`, as trec_eval defines them."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from pydantic import Field

from ownbench.core.passages import Passage, passages_in, retrieved_by
from ownbench.core.text import count, listing, name_key, shorten, words
from ownbench.core.types import MISSED, Item, Judgment, Reply, Status
from ownbench.scoring.base import BuiltIn, Context, field_of, not_applicable, unmeasured
from ownbench.scoring.reading.envelopes import unwrapped
from ownbench.tables.nested import unpacked
from ownbench.tables.references import listed_passages
from ownbench.tables.roles import RELEVANT

_GRADES = ("relevance", "grade", "rel", "score")
# A text of fewer words may stand in a passage by chance, and is likelier a title or an id.
_FEWEST_WORDS = 5
_FULL_STOPS = (".", "!", "。")
NO_PASSAGES = (
    "no passages came with the answer. Have the system return them as `retrieved`, or give "
    "recorded outputs a column 'retrieved'"
)

Relevant = list[tuple[Passage, float]]


class Retrieval(BuiltIn):
    """Holds the retrieved passages against those that the item names as relevant."""

    main_option: ClassVar[str] = "k"
    of_retrieval: ClassVar[bool] = True

    k: int | None = Field(default=None, ge=1)
    """Only the first k passages count. All do, if it is left out."""
    relevant: str | None = None
    """The column of the relevant ids or passages, if its name is not a usual one."""

    @property
    def needs_reference(self) -> bool:
        return self.relevant == "reference"

    def prepare(self, context: Context) -> "Retrieval":
        scorer = self.model_copy(update={"relevant": self._column(context)})
        for item in context.items:
            try:
                scorer._relevant(item)
            except (TypeError, ValueError):
                fix = 'Write a list of ids or passages, or their grades: {"doc-1": 2, "doc-7": 1}.'
                raise context.error(item, "its relevant passages cannot be read.", fix) from None
        if not any(map(scorer._relevant, context.items)):
            cause = f"no item names a relevant passage in '{scorer.relevant}'."
            raise context.error(context.items[0], cause, "Fill that column in.")
        return scorer

    def _column(self, context: Context) -> str:
        if self.needs_reference:
            return "reference"
        columns = {name_key(name): name for item in context.items for name in item.fields}
        for name in [self.relevant] if self.relevant else RELEVANT.names:
            if name_key(name) in columns:
                return columns[name_key(name)]
        raise context.error(
            context.items[0],
            f"{self.name} needs the ids or the texts of each item's relevant passages.",
            "Put them in a column 'relevant', or name theirs: --scorer-option relevant=COLUMN. "
            "If they are the right answers, that is relevant=reference.",
        )

    def _relevant(self, item: Item) -> Relevant:
        if self.needs_reference:
            return [(Passage(None, text), 1.0) for text in item.references]
        cell = listed_passages(item.fields.get(self.relevant or ""))
        if isinstance(cell, Mapping) and all(isinstance(v, int | float) for v in cell.values()):
            cell = [{"id": id_, "relevance": grade} for id_, grade in cell.items()]
        entries = cell if isinstance(cell, list) else [cell]
        entries = _with_texts(entries, item)
        graded = dict(zip(passages_in(entries), map(_grade, entries), strict=True))
        return [(passage, grade) for passage, grade in graded.items() if grade > 0]

    def ungradable(self, item: Item) -> Judgment | None:
        return None if self._relevant(item) else not_applicable("it names no relevant passage")

    def judge(self, item: Item, answer: str) -> Judgment:
        return self.judge_reply(item, answer, Reply())

    def judge_reply(self, item: Item, answer: str, reply: Reply) -> Judgment:
        if not (relevant := self._relevant(item)):
            return not_applicable("it names no relevant passage")
        if (retrieved := retrieved_by(reply)) is None:
            # A retriever alone answers with its ranking.
            if not isinstance(ranking := unpacked(unwrapped(answer)), list):
                return unmeasured(NO_PASSAGES)
            retrieved = passages_in(ranking)
        if why := _unlike(retrieved, [passage for passage, _ in relevant]):
            return unmeasured(why)
        ranks = [_rank(passage, retrieved[: self.k]) for passage, _ in relevant]
        score = self.measure(ranks, [grade for _, grade in relevant])
        missed = [str(p) for (p, _), rank in zip(relevant, ranks, strict=True) if rank is None]
        places = sorted({rank for rank in ranks if rank})
        found = f"relevant at {listing(list(map(str, places)))}" if places else "none relevant"
        found += f", of {count(len(retrieved[: self.k]), 'passage')}"
        reason = f"missed {listing([repr(shorten(t, 60)) for t in missed], 4)}" if missed else None
        reason = reason or (None if score == 1 else "the best passages were not the first")
        return Judgment({"score": score, MISSED: int(bool(missed))}, Status.SCORED, found, reason)

    def measure(self, ranks: Sequence[int | None], grades: Sequence[float]) -> float:
        """Score a ranking, from each relevant passage's rank in it and its grade."""
        raise NotImplementedError


def _with_texts(entries: list[Any], item: Item) -> list[Any]:
    """Give bare ids their texts, where another column lists those, as Ragas's does."""
    texts = listed_passages(field_of(item.fields, *RELEVANT.tiers[1].split()))
    if texts == entries or len(texts) != len(entries) or not isinstance(texts, list):
        return entries
    pairs = zip(entries, texts, strict=True)
    return [
        {"id": id_, "text": text} if isinstance(id_, str | int) and isinstance(text, str) else id_
        for id_, text in pairs
    ]


def _grade(entry: Any) -> float:
    given = (entry[key] for key in _GRADES if key in entry) if isinstance(entry, Mapping) else ()
    return float(next(iter(given), 1.0))


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " ".join(words(text))


def _is_passage(text: str) -> bool:
    return _words(text).count(" ") + 1 >= _FEWEST_WORDS


def _is_text(passage: Passage) -> bool:
    """Whether its text is surely no title or id. A short one is beside its id, or as a sentence."""
    text = passage.text.strip()
    if passage.id is not None:
        return bool(_words(text))
    return _is_passage(text) or (text.endswith(_FULL_STOPS) and " " in _words(text))


def _is_found_in(wanted: Passage, given: Passage) -> bool:
    """Match by id where both have one. A text may lie in a larger chunk, or be cut in two."""
    if wanted.id is not None and given.id is not None:
        return wanted.id == given.id
    if (wanted.id or wanted.text.strip()) == (given.id or given.text.strip()):
        return True
    if not (_is_text(wanted) and _is_text(given)):
        return bool(wanted.text) and wanted.text.strip() == given.text.strip()
    whole, part = _words(wanted.text), _words(given.text)
    # A chunk may begin or end inside the passage, and run on beyond it.
    own = whole.split()
    size = max(-(-len(own) // 2), _FEWEST_WORDS)
    halves = (" ".join(half) for half in (own[:size], own[-size:]))
    if any(f" {half} " in f" {part} " for half in halves):
        return True
    return f" {part} " in f" {whole} " and 2 * len(part) >= len(whole)


def _rank(wanted: Passage, retrieved: Sequence[Passage]) -> int | None:
    return next((n for n, given in enumerate(retrieved, 1) if _is_found_in(wanted, given)), None)


def _unlike(retrieved: Sequence[Passage], relevant: Sequence[Passage]) -> str | None:
    """Say so if one side has only ids and the other only texts, where all would seem missed."""

    def kinds(passages: Sequence[Passage]) -> set[str]:
        found = {"texts" if _is_text(each) else "ids" for each in passages}
        return found | {"ids" for each in passages if each.id is not None}

    given, wanted = kinds(retrieved), kinds(relevant)
    if not given or given & wanted or (_has_phrase(retrieved) and _has_phrase(relevant)):
        return None
    return (
        f"the item names its relevant passages by their {wanted.pop()}, and the system gave only "
        f"{given.pop()}. A few words with no full stop count as an id. Have it return each as "
        "{'id': ..., 'text': ...}"
    )


def _has_phrase(passages: Sequence[Passage]) -> bool:
    """Whether one is of a few words. Two of those are alike, with a full stop or without."""
    return any(" " in each.text.strip() and not _is_passage(each.text) for each in passages)


class Recall(Retrieval):
    """The share of the relevant passages that are among the first k retrieved."""

    name: ClassVar[str] = "recall"

    def measure(self, ranks: Sequence[int | None], grades: Sequence[float]) -> float:
        return sum(rank is not None for rank in ranks) / len(ranks)


class Mrr(Retrieval):
    """One over the rank of the first relevant passage that was retrieved."""

    name: ClassVar[str] = "mrr"

    def measure(self, ranks: Sequence[int | None], grades: Sequence[float]) -> float:
        return 1 / min(filter(None, ranks), default=math.inf)


class Ndcg(Retrieval):
    """The grades of the retrieved passages, discounted by rank, over those of the best order."""

    name: ClassVar[str] = "ndcg"

    def measure(self, ranks: Sequence[int | None], grades: Sequence[float]) -> float:
        def gain(rank: int, grade: float) -> float:
            return grade / math.log2(rank + 1)

        best = sum(gain(*each) for each in enumerate(sorted(grades, reverse=True)[: self.k], 1))
        own = sum(gain(rank, grade) for rank, grade in zip(ranks, grades, strict=True) if rank)
        # One chunk may hold several relevant passages.
        return min(own / best, 1.0)
