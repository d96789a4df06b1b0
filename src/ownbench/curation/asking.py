"""Filling a field of the drawn items by asking a model."""

from collections.abc import Sequence
from dataclasses import replace

from ownbench.core.errors import IncompleteError
from ownbench.core.sets import Member
from ownbench.core.text import count
from ownbench.core.thinking import visible
from ownbench.core.types import Benchmark, Candidate, Provider
from ownbench.models.gate import Gate
from ownbench.models.trust import is_trusted
from ownbench.running.asker import Asker
from ownbench.running.plan import plan
from ownbench.running.progress import Progress
from ownbench.scoring.picks import Picker

UNTAGGED = "(not tagged)"
_PROMPT = (
    "Classify the request below by its {{ field }}. Reply with exactly one of: {{ labels }}.\n\n"
    "Request:\n{{ input }}"
)


def ask(
    gate: Gate,
    members: Sequence[Member],
    name: str,
    values: Sequence[str],
    tagger: tuple[Candidate, Provider],
    progress: Progress,
) -> list[Member]:
    candidate, provider = tagger
    items = [
        replace(member.item, fields={"field": name})
        for member in members
        if is_trusted(candidate) or member.item.half == "open"
    ]
    questions = Benchmark(name, tuple(items), {}, _PROMPT, labels=tuple(values))
    share = replace(plan(questions, candidate, provider, 1), role="tagger")
    said = Asker(gate, None, progress).ask([share])[share.label]
    replies = {job.request.item.id: reply for job, reply in zip(share.jobs, said, strict=True)}
    if errors := [reply.error for reply in replies.values() if not reply.status.measured]:
        raise IncompleteError(
            f"{count(len(errors), 'call')} to {candidate.name} failed ({errors[0]}).",
            "The same command draws the same sample and asks only for those.",
        )

    def tag(member: Member) -> str:
        text = visible(replies[member.item.id].text).text if member.item.id in replies else ""
        found = Picker(values, lettered=False, sought="label").one(text).positions
        return values[min(found)] if len(found) == 1 else UNTAGGED

    return [m.with_item(slices={**m.item.slices, name: tag(m)}) for m in members]
