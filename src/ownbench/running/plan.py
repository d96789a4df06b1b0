"""What has to be asked, in what order, and what the store has already."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from ownbench.core.errors import InputError
from ownbench.core.keys import continuation_pairs, fingerprint, message_pairs
from ownbench.core.messages import media_in
from ownbench.core.templates import compiled, fill, variables_in
from ownbench.core.text import ARABIC, LATIN, is_arabic, normalise, shorten
from ownbench.core.types import LOGGED, Benchmark, Candidate, Item, Message, Request, Response
from ownbench.models.provider import BaseProvider
from ownbench.models.registry import SERVED, split_model
from ownbench.project.store import responses
from ownbench.project.store.database import Database
from ownbench.project.store.responses import Slot

_FIRST_ROUND = 16
_GROWTH = 0.1
# The census gets up to this many further answers for each item of the run.
_CENSUS_CALLS = 0.5
# So many of its commonest requests are asked at least so often, to show whether answers vary.
_PROBED, _PROBES = 8, 3


class TemplateList(list[str]):
    """A list that a template can loop over, and that reads well when printed whole."""

    def __init__(self, entries: Iterable[str], text: str) -> None:
        super().__init__(entries)
        self._text = text

    def __str__(self) -> str:
        return self._text


ASK_FOR_LETTER = {False: "Answer with the letter.", True: "أجب بحرف الخيار الصحيح."}
_ASK_FOR_LETTERS = {
    False: "Answer with the letters of all that apply.",
    True: "أجب بحروف جميع الخيارات الصحيحة.",
}


def check_prompt(prompt: str | None) -> None:
    if prompt is not None and not variables_in(prompt) - {"labels"}:
        raise InputError(
            f"the prompt '{shorten(prompt)}' is the same for every item.",
            "Put {{ input }} where the request goes. For fixed instructions, use --system.",
        )


def render(
    benchmark: Benchmark, candidate: Candidate, item: Item, seen: dict[int, Message] | None = None
) -> tuple[Message, ...]:
    """Return an item's messages. The template rewrites the last turn, and no earlier one.

    `seen` keeps one candidate's rendered examples, which thousands of items may share.
    """
    if _is_asked_as_it_is(benchmark, candidate, item):
        return item.messages
    messages = list(item.messages)
    messages[item.asked_at] = _question(benchmark, candidate, item)
    first_turn = int(messages[0].role == "system")
    messages[first_turn:first_turn] = [
        *_examples(benchmark, candidate, item),
        *_shots(benchmark, candidate, item, {} if seen is None else seen),
    ]
    if system := benchmark.system if candidate.system is None else candidate.system:
        parts = [_fill(system, benchmark, item, {})]
        # Many chat templates allow one system message only.
        if messages[0].role == "system":
            parts.append(messages.pop(0).content)
        messages.insert(0, Message("system", "\n\n".join(parts)))
    return (_as_one_text(messages),) if benchmark.delivery.plain else tuple(messages)


def _is_asked_as_it_is(benchmark: Benchmark, candidate: Candidate, item: Item) -> bool:
    """Whether nothing is added to an item of text alone."""
    return not (
        benchmark.prompt
        or benchmark.system
        or benchmark.delivery.shots
        or benchmark.delivery.plain
        or candidate.prompt
        or candidate.system
        or candidate.examples
        or item.choices
        or item.messages[item.asked_at].parts
    )


def _shots(
    benchmark: Benchmark, candidate: Candidate, item: Item, seen: dict[int, Message]
) -> Iterator[Message]:
    for shot in benchmark.delivery.shots.get(item.id, ()):
        if id(shot) not in seen:
            seen[id(shot)] = _question(benchmark, candidate, shot.item)
        yield seen[id(shot)]
        yield Message("assistant", shot.answer)


def _as_one_text(messages: Sequence[Message]) -> Message:
    """Join messages in one. An answer goes on from its question, as continuations will."""
    if media_in(messages):
        raise InputError(
            "a prompt of plain text cannot hold images or audio.", "Use --mode generate."
        )
    parts: list[str] = []
    for message in messages:
        content = message.text
        if message.role == "assistant" and parts:
            parts[-1] += content if content[:1].isspace() or not parts[-1] else f" {content}"
        else:
            parts.append(content)
    return Message("user", "\n\n".join(parts))


def _question(benchmark: Benchmark, candidate: Candidate, item: Item) -> Message:
    task = (
        _fill(benchmark.prompt, benchmark, item, {})
        if benchmark.prompt
        else _plain(benchmark, item)
    )
    text = _fill(candidate.prompt, benchmark, item, {"task": task}) if candidate.prompt else task
    return item.messages[item.asked_at].rewritten(text)


def _examples(benchmark: Benchmark, candidate: Candidate, item: Item) -> Iterator[Message]:
    for request, answer in candidate.examples.items():
        # An item among its own examples would be handed its answer.
        if normalise(request) != normalise(item.input):
            yield _question(benchmark, candidate, Item("example", (Message("user", request),)))
            yield Message("assistant", answer)


def _lettered(item: Item, labels: Sequence[str] = ()) -> TemplateList:
    if not labels:
        alphabet = ARABIC if is_arabic(item.input) else LATIN
        labels = [f"{letter}. {{}}" for letter in alphabet]
    lines = (label.format(text) for label, text in zip(labels, item.choices, strict=False))
    return TemplateList(item.choices, "\n".join(lines))


def _plain(benchmark: Benchmark, item: Item) -> str:
    if not item.choices:
        return item.input
    ask = _ASK_FOR_LETTERS if benchmark.scorer.get("several") == "all" else ASK_FOR_LETTER
    return f"{item.input}\n\n{_lettered(item)}\n\n{ask[is_arabic(item.input)]}"


def _fill(source: str, benchmark: Benchmark, item: Item, extra: dict[str, Any]) -> str:
    names = compiled(source).names
    # The reference is left out, so that no prompt can give the answer away.
    known = {**item.fields, "id": item.id, "input": item.input, **extra}
    if "choices" in names and item.choices:
        known["choices"] = _lettered(item, benchmark.delivery.labels)
    if "labels" in names:
        known["labels"] = TemplateList(benchmark.labels, ", ".join(benchmark.labels))
    return fill(source, known, item.id, ["labels"])


class Job(NamedTuple):
    position: int
    slot: Slot
    request: Request


@dataclass(frozen=True)
class Plan:
    """One candidate's share of a run."""

    candidate: Candidate
    provider: BaseProvider
    jobs: list[Job]
    role: str = "candidate"
    is_agent: bool = False
    """Whether each job is a trial, whose steps ownbench runs."""

    @property
    def label(self) -> str:
        """The name, with any other role: one model may be a candidate and a judge."""
        name = self.candidate.name
        return name if self.role == "candidate" else f"{name} ({self.role})"

    def at(self, positions: Sequence[int]) -> Self:
        """Return the part of a whole plan that has these items, in their order."""
        jobs = [job for position in positions for job in self._by_position[position]]
        return replace(self, jobs=sorted(jobs, key=lambda job: job.slot[1]))

    @cached_property
    def _by_position(self) -> dict[int, list[Job]]:
        found = defaultdict(list)
        for job in self.jobs:
            found[job.position].append(job)
        return found


def plan(benchmark: Benchmark, candidate: Candidate, provider: BaseProvider, repeats: int) -> Plan:
    seen: dict[int, Message] = {}
    rendered = [render(benchmark, candidate, item, seen) for item in benchmark.items]
    delivery, jobs = benchmark.delivery, []
    # Repeat by repeat, so that a run cut short has seen as many items as it could.
    for repeat in range(repeats):
        for position, item in enumerate(benchmark.items):
            request = Request(
                item,
                rendered[position],
                repeat,
                continuations=delivery.continuations.get(item.id, ()),
                plain=delivery.plain,
                repeats=repeats,
                tools=item.tools,
            )
            key = response_key(candidate, provider, request)
            jobs.append(Job(position, (key, repeat), request))
    return Plan(candidate, provider, jobs)


def may_vary(candidate: Candidate) -> bool:
    """Whether asking again could give another answer. Servers sample unless told not to."""
    kind, temperature = split_model(candidate)[0], candidate.params.get("temperature")
    if kind == "hf":
        return bool(temperature)
    if candidate.model == LOGGED:
        return True
    return kind != "file" and (temperature != 0 or kind not in SERVED)


def with_census_repeats(whole: Plan, most: int | None = None) -> Plan:
    """Ask the commonest requests again, in proportion to their traffic, up to `most` times.

    One lucky answer to a request that is a fifth of the traffic would move a score by 20 points.
    """
    first = [job for job in whole.jobs if job.slot[1] == 0]
    total = sum(job.request.item.weight for job in first)
    census = [job for job in first if job.request.item.certain and not job.request.continuations]
    more = []
    for rank, job in enumerate(sorted(census, key=lambda job: -job.request.item.weight)):
        request = job.request
        wanted = round(_CENSUS_CALLS * len(first) * request.item.weight / total)
        wanted = min(wanted, most or wanted)
        for repeat in range(request.repeats, max(wanted, _PROBES if rank < _PROBED else 0)):
            # A recording has no further answers, and gives those that it has again.
            own = repeat if may_vary(whole.candidate) else repeat % request.repeats
            more.append(Job(job.position, (job.slot[0], repeat), replace(request, repeat=own)))
    return replace(whole, jobs=[*whole.jobs, *more])


def response_key(candidate: Candidate, provider: BaseProvider, request: Request) -> str:
    """Fingerprint all that shapes a reply, and nothing else: a new name or price buys no calls."""
    parts = [provider.identity(request), dict(candidate.params), candidate.version]
    if request.continuations:
        parts += [continuation_pairs(request.continuations), request.plain]
    if request.tools:
        parts.append({"tools": request.tools})
    return fingerprint([*parts, message_pairs(request.messages), *request.item.follow_ups])


def stored(db: Database, plans: Sequence[Plan]) -> dict[Slot, Response]:
    found: dict[Slot, Response] = {}
    for each in plans:
        found |= responses.find_all(db, {job.slot for job in each.jobs})
    return found


def rounds(items: Sequence[Item]) -> list[list[int]]:
    """Return positions in a seeded random order, whole clusters at a time, in growing rounds.

    Files are often sorted, so only this makes the items asked so far a sample of them all. A census
    is no part of that sample, and joins the first round.
    """
    clusters, census = defaultdict(list), []
    for position, item in enumerate(items):
        if item.certain:
            census.append(position)
        else:
            clusters[("item", item.id) if item.cluster is None else item.cluster].append(position)
    order = [clusters[name] for name in sorted(clusters, key=fingerprint)]
    result, done = [], 0
    while done < len(order):
        size = max(_FIRST_ROUND, int(done * _GROWTH))
        result.append([position for cluster in order[done : done + size] for position in cluster])
        done += size
    if census:
        result[:1] = [[*census, *(result[0] if result else ())]]
    return result


def plan_requests(
    candidate: Candidate, provider: BaseProvider, role: str, requests: Sequence[Request]
) -> Plan:
    """Plan requests that are no part of a run, such as a probe's."""
    jobs = [
        Job(position, (response_key(candidate, provider, request), 0), request)
        for position, request in enumerate(requests)
    ]
    return Plan(candidate, provider, jobs, role)
