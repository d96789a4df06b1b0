"""What the built-in scorers share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ownbench.core.errors import InputError
from ownbench.core.secrets import describe
from ownbench.core.strict import Strict
from ownbench.core.text import name_key, shorten
from ownbench.core.thinking import visible
from ownbench.core.types import (
    COUNTS,
    GUESSED,
    NOT_APPLICABLE,
    Grounds,
    Item,
    Judgment,
    Reply,
    Scorer,
    Status,
)
from ownbench.scoring.turns import over_turns, turns_of


@dataclass
class Context:
    """What a scorer may look at before any call is made."""

    items: Sequence[Item]
    folder: Path = Path()
    places: Mapping[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    elsewhere: bool = False
    """The answers will be graded on other machines, which check their own sandboxes."""
    may_retrieve: bool = False
    """Whether some candidate is of a kind that can return passages with its answers."""

    def where(self, item: Item) -> str:
        return self.places.get(item.id, f"item '{item.id}'")

    def error(self, item: Item, cause: str, fix: str) -> InputError:
        return InputError(cause, fix, where=self.where(item))


class BuiltIn(Strict):
    """A scorer whose fields are its options."""

    name: ClassVar[str]
    # Raise it with any change that could change a grade, or stored grades would be reused.
    version: ClassVar[int] = 1
    grounds: ClassVar[Grounds] = "sure"
    """What it is when ownbench infers it. One that the user names is their definition of right."""
    main_option: ClassVar[str | None] = None
    """The option that `--scorer NAME:VALUE` sets."""
    measures: ClassVar[Mapping[str, str]] = {}
    """Values from 0 to 1 that each judgment holds beside its score, with a label for each."""
    formula: ClassVar[str | None] = None
    """If its score is a metric of the whole set, which. Each judgment then holds its `COUNTS`."""
    keeps_indent: ClassVar[bool] = False
    """Whether it is given the indentation of an answer's first line, as code needs."""

    @classmethod
    def parts(cls, measure: str, item: Item) -> float:
        """Where a measure is a share of an item's parts, how many there are."""
        return 1.0

    def further(self) -> Mapping[str, str]:
        """Return those of its `measures` that say more than its score, under these options."""
        return self.measures

    @property
    def identity(self) -> Mapping[str, Any]:
        options = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        return {"name": self.name, "version": self.version, **options}

    @property
    def needs_reference(self) -> bool:
        return True

    def prepare(self, context: Context) -> "BuiltIn":
        """Check the items, and settle the options that depend on them."""
        return self

    def judge(self, item: Item, answer: str) -> Judgment:
        raise NotImplementedError

    def blank_counts(self, item: Item) -> Any:
        """Return the `COUNTS` of an answer that says nothing."""
        return self.judge(item, "").values[COUNTS]


def verdict(
    right: bool, extracted: str | None, reason: str, *, guessed: bool = False, **values: Any
) -> Judgment:
    """Return a judgment of right or wrong. `reason` is kept only for a wrong answer."""
    if guessed:
        values[GUESSED] = 1
    return Judgment(
        {"score": float(right), **values}, Status.SCORED, extracted, None if right else reason
    )


def no_answer(reason: str, extracted: str | None = None, *, guessed: bool = False) -> Judgment:
    """Judge that there is no answer. It is `guessed` if one may be there, but was not made out."""
    return Judgment({GUESSED: 1} if guessed else {}, Status.NO_ANSWER, extracted, reason)


def unmeasured(reason: str) -> Judgment:
    """Return the judgment for a scorer's own failure, which is never a score."""
    return Judgment(status=Status.JUDGE_ERROR, reason=reason)


def not_applicable(reason: str) -> Judgment:
    """Return the judgment for an item that this metric says nothing about, and leaves out."""
    return Judgment({NOT_APPLICABLE: 1}, Status.MISSING, reason=reason)


def expected(references: Sequence[str]) -> str:
    """Word the reason for a wrong answer, with the first five references."""
    return "expected " + " or ".join(f"'{shorten(text)}'" for text in references[:5])


def field_of(fields: Mapping[str, Any], *names: str) -> Any:
    """The first of these fields that is filled in, however its column is spelled."""
    by_key = {name_key(name): value for name, value in fields.items() if value}
    return next((by_key[key] for key in map(name_key, names) if key in by_key), None)


def answer_of(reply: Reply, stops: Sequence[str], *, keep_indent: bool = False) -> str | Judgment:
    """The text to grade, or the failure that leaves none.

    `reply` must be a measured one: an error's text is never graded.
    """
    answer = visible(reply.text, stops, keep_indent=keep_indent)
    if answer.still_thinking:
        return Judgment(status=Status.TRUNCATED, reason="the output ends inside its thinking")
    # What came after a stop sequence is no part of the answer, so neither is its being cut off.
    if reply.status is Status.TRUNCATED and not answer.stopped:
        return Judgment(status=reply.status, reason="it reached the token limit; raise max_tokens")
    if reply.status not in (Status.SCORED, Status.TRUNCATED):
        return Judgment(status=reply.status, reason=reply.error or f"the reply is {reply.status}")
    if not answer.text:
        tools = reply.details.get("tool_calls")
        return no_answer("it called a tool and gave no text" if tools else "the answer is empty")
    return answer.text


def grade(scorer: Scorer, item: Item, reply: Reply, stops: Sequence[str] = ()) -> Judgment:
    """Judge a reply with any scorer. An error in the scorer leaves the item unmeasured."""
    answer = answer_of(reply, stops, keep_indent=getattr(scorer, "keeps_indent", False))
    empty = isinstance(answer, Judgment) and answer.status is Status.NO_ANSWER and not reply.error
    if empty and getattr(scorer, "grades_empty", False):
        answer = ""
    if isinstance(answer, Judgment) and _grades_anyway(scorer, reply):
        answer = visible(reply.text, stops).text
    if isinstance(answer, Judgment):
        # Were only its failures counted, an item that cannot be graded would always score 0.
        ungradable = getattr(scorer, "ungradable", None)
        return (ungradable and ungradable(item)) or answer
    try:
        earlier = reply.details.get("earlier", ())
        if earlier and any(item.earlier_references) and _compares(scorer):
            answers = [*earlier, answer]
            turns = turns_of(item, answers).items()
            return over_turns({n: _judged(scorer, turn, answers[n], reply) for n, turn in turns})
        return _judged(scorer, item, answer, reply)
    except (Exception, SystemExit) as error:
        return unmeasured(f"the scorer failed ({describe(error)})")


def _grades_anyway(scorer: Scorer, reply: Reply) -> bool:
    """Whether the scorer has something to grade in a reply that is no whole answer."""
    if getattr(scorer, "of_retrieval", False):
        return "retrieved" in reply.details
    return getattr(scorer, "grade_failures", False)


def _compares(scorer: Scorer) -> bool:
    """Whether the scorer reads references. Tests and instructions are for the final answer."""
    return bool(getattr(scorer, "needs_reference", True) or getattr(scorer, "pattern", None))


def _judged(scorer: Scorer, item: Item, answer: str, reply: Reply) -> Judgment:
    # A scorer that has `judge_reply` also reads what came with the text.
    if with_reply := getattr(type(scorer), "judge_reply", None):
        judgment: Judgment = with_reply(scorer, item, answer, reply)
    else:
        judgment = scorer.judge(item, answer)
    if (score := judgment.score) is not None and not 0 <= score <= 1:
        raise ValueError(f"the score {score} is not from 0 to 1")
    return judgment
