"""From a stored reply to a judgment, with the rules that hold for every scorer."""

from collections.abc import Sequence

from ownbench.core.secrets import describe
from ownbench.core.thinking import visible
from ownbench.core.types import Item, Judgment, Reply, Scorer, Status
from ownbench.scoring.base import no_answer, unmeasured
from ownbench.scoring.turns import over_turns, turns_of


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
    answer = answer_of(reply, stops, keep_indent=getattr(scorer, "keeps_indent", False))
    empty = isinstance(answer, Judgment) and answer.status is Status.NO_ANSWER
    if empty and getattr(scorer, "grades_empty", False):
        answer = ""
    if isinstance(answer, Judgment):
        # Were only its failures counted, an item that cannot be graded would always score 0.
        ungradable = getattr(scorer, "ungradable", None)
        return (ungradable and ungradable(item)) or answer
    try:
        earlier = reply.details.get("earlier", ())
        if earlier and any(item.earlier_references) and _compares(scorer):
            answers = [*earlier, answer]
            turns = turns_of(item, answers).items()
            return over_turns({n: _judged(scorer, turn, answers[n]) for n, turn in turns})
        return _judged(scorer, item, answer)
    except (Exception, SystemExit) as error:
        return unmeasured(f"the scorer failed ({describe(error)})")


def _compares(scorer: Scorer) -> bool:
    """Tests and checkable instructions describe the final answer, whatever the references."""
    return bool(getattr(scorer, "needs_reference", True) or getattr(scorer, "pattern", None))


def _judged(scorer: Scorer, item: Item, answer: str) -> Judgment:
    judgment = scorer.judge(item, answer)
    if judgment.score is not None and not 0 <= judgment.score <= 1:
        raise ValueError(f"the score {judgment.score} is not from 0 to 1")
    return judgment
