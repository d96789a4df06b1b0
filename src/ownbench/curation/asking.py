"""Filling a field of the drawn items by asking a model."""

from collections.abc import Sequence
from dataclasses import replace

from ownbench.core.errors import IncompleteError
from ownbench.core.loops import run_blocking
from ownbench.core.sets import Member
from ownbench.core.text import count, fold_spelling
from ownbench.core.thinking import visible
from ownbench.core.types import Benchmark, Candidate, Provider
from ownbench.models.gate import Gate
from ownbench.models.registry import check_ready
from ownbench.models.trust import is_trusted
from ownbench.running.collect import Collector
from ownbench.running.plan import plan, stored
from ownbench.running.progress import Progress
from ownbench.scoring.picks import picked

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
    share = plan(
        Benchmark(name, tuple(items), {}, _PROMPT, labels=tuple(values)), candidate, provider, 1
    )
    share = replace(share, role="tagger")
    check_ready(candidate, provider)
    gate.admit(candidate, provider, [job.request for job in share.jobs])
    answers = stored(gate.db, [share])

    collector = Collector(gate, [share], answers, progress)

    async def collect() -> None:
        async with collector:
            await collector.collect([share])

    try:
        run_blocking(collect())
    finally:
        collector.claims.release()
    replies = {job.request.item.id: answers[job.slot].reply for job in share.jobs}
    if errors := [reply.error for reply in replies.values() if not reply.status.measured]:
        raise IncompleteError(
            f"{count(len(errors), 'call')} to {candidate.name} failed ({errors[0]}).",
            "The same command draws the same sample and asks only for those.",
        )

    def tag(member: Member) -> str:
        text = visible(replies[member.item.id].text).text if member.item.id in replies else ""
        found = picked(fold_spelling(text), values, lettered=False)
        return values[found.pop()] if len(found) == 1 else UNTAGGED

    return [m.with_item(slices={**m.item.slices, name: tag(m)}) for m in members]
