"""Settling a protocol: what was asked for, over an entry's standard, given items and models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ownbench.catalog.entry import Entry
from ownbench.catalog.wording import WORDINGS
from ownbench.core import letters
from ownbench.core.errors import InputError
from ownbench.core.types import Item
from ownbench.files.config import ProtocolConfig


@dataclass(frozen=True)
class Method:
    """`answer` is None for items with no choices."""

    mode: str
    shots: int
    cot: bool
    answer: str | None
    shuffle: bool
    normalise: str | None
    chat_template: bool
    seed: int

    @property
    def logprob(self) -> bool:
        return self.mode == "logprob"

    @property
    def plain(self) -> bool:
        return self.logprob and not self.chat_template


def settle(entry: Entry, asked: ProtocolConfig, items: Sequence[Item], in_process: bool) -> Method:
    """Log-probabilities are the default only where they are standard and every model has them."""
    given = asked.over(entry.protocol)
    sizes = {len(item.choices) for item in items}
    if len(sizes) > 1 and 0 in sizes:
        raise InputError("some items have choices and some have none.", "Run the two kinds apart.")
    has_choices = sizes != {0}
    usual = entry.protocol.mode == "logprob" and in_process and has_choices and not asked.cot
    mode = asked.mode or ("logprob" if asked.implies_logprob or usual else "generate")
    _check(entry, asked, mode, has_choices)
    answer: str | None = None
    if has_choices:
        # A chat model names a letter more surely than it copies a long text.
        answer = (
            given.answer if mode == "logprob" or entry.protocol.mode != "logprob" else asked.answer
        )
        answer = _nameable(answer or _by_generation(items), asked, max(sizes))
    by_text = mode == "logprob" and answer == "text" and not entry.cloze.lead
    if asked.normalise not in (None, "sum") and not by_text:
        fix = "Add --answer text, or leave it out." if answer == "letter" else "Leave it out."
        raise InputError("--normalise is for choices whose scored texts differ in length.", fix)
    return Method(
        mode=mode,
        shots=given.shots or 0,
        cot=bool(given.cot) and mode == "generate",
        answer=answer,
        shuffle=bool(given.shuffle) and has_choices,
        normalise=(given.normalise or "sum") if by_text else None,
        chat_template=bool(given.chat_template) and mode == "logprob",
        seed=given.seed or 0,
    )


def _by_generation(items: Sequence[Item]) -> str:
    """Letters, unless all items share their choices, as yes and no: those are letters enough."""
    return (
        "text" if len(items) > 1 and len({frozenset(i.choices) for i in items}) == 1 else "letter"
    )


def _nameable(answer: str, asked: ProtocolConfig, most: int) -> str:
    if answer == "text" or most <= len(letters.LATIN):
        return answer
    if asked.answer:
        raise InputError(f"an item has {most} choices, too many for letters.", "Use --answer text.")
    return "text"


def _check(entry: Entry, asked: ProtocolConfig, mode: str, has_choices: bool) -> None:
    if not has_choices and (mode == "logprob" or asked.answer or asked.shuffle):
        other = " bbh-choice has the tasks that have choices." * (entry.name == "bbh")
        raise InputError(
            f"the items of {entry.name} have no choices to score, name or shuffle.",
            f"Leave out --mode logprob, --normalise, --answer and --shuffle.{other}",
        )
    if asked.cot and mode == "logprob":
        raise InputError("log-probabilities leave no room for reasoning.", "Use --mode generate.")
    if mode == "generate" and asked.implies_logprob:
        cause = "--normalise and --chat-template are for --mode logprob."
        raise InputError(cause, "Leave them out.")
    if asked.cot and not has_choices and entry.form not in WORDINGS[entry.language].reasoned:
        cause = f"{entry.name} grades the whole answer, and would grade the reasoning too."
        raise InputError(cause, "Leave out --cot.")


def departures(entry: Entry, method: Method) -> list[str]:
    """The settings in which a method is not the entry's standard one."""
    usual = entry.protocol
    standard: dict[str, Any] = {
        "mode": usual.mode or "generate",
        "shots": usual.shots or 0,
        "cot": bool(usual.cot),
        "shuffle": bool(usual.shuffle) and bool(method.answer),
        "answer": method.answer and (usual.answer or method.answer),
        "normalise": method.normalise and (usual.normalise or "sum"),
        "chat_template": bool(usual.chat_template) and method.logprob,
    }
    if not method.answer:
        standard["mode"] = "generate"
    return [name for name, value in standard.items() if getattr(method, name) != value]


def in_suite(
    entry: Entry, member: ProtocolConfig, asked: ProtocolConfig, item: Item
) -> tuple[Entry, ProtocolConfig]:
    """A suite sets the standard, and a flag reaches those of its benchmarks that it suits."""
    entry = entry.model_copy(update={"protocol": member.over(entry.protocol)})
    unsuited = [] if item.choices else ["mode", "answer", "shuffle", "normalise", "chat_template"]
    if not item.choices and entry.form == "open":
        unsuited += ["cot", "shots"]
    if asked.over(entry.protocol).answer != "text" or entry.cloze.lead:
        unsuited.append("normalise")
    return entry, asked.model_copy(update=dict.fromkeys(unsuited))
