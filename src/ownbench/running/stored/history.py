"""A stored run read back as Outcomes. Every aggregate is derived here, on reading."""

import math
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, TypeVar

import numpy as np

from ownbench.comparing.metrics import is_about_classes, with_measures, with_metric
from ownbench.core.actions import shown_text, trajectory_of
from ownbench.core.errors import Cause, InputError
from ownbench.core.figures import iso
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.masking.personal import masked_answer
from ownbench.core.outcomes import STATUS_CODE, Answer, Outcomes
from ownbench.core.passages import retrieved_by
from ownbench.core.provenance import Losses, RunInfo, Usage
from ownbench.core.types import Benchmark, Candidate, Item, Judgment, Reply, Status
from ownbench.models.outdated import old_cap
from ownbench.models.prices import cost_of, paid_for
from ownbench.project.store import benchmarks, runs
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredOutcome, StoredRun
from ownbench.running.stored.measures import Graded, with_steps
from ownbench.scoring.registry import metric_name

Number = TypeVar("Number", int, float)


class OutcomesBuilder:
    def __init__(self, items: Sequence[Item], candidates: Sequence[Candidate], raced: bool) -> None:
        self._items, self._candidates, self._raced = items, candidates, raced
        self._codes, self._figures = array("q"), array("d")

    def add(
        self, candidate: int, position: int, repeat: int, reply: Reply, judgment: Judgment | None
    ) -> None:
        status = judgment.status if judgment else Status.ERROR
        self._codes.extend((position, candidate, repeat, STATUS_CODE[status]))
        score = judgment.score if judgment else None
        cost = cost_of(reply, self._candidates[candidate].price) if judgment else None
        self._figures.extend([math.nan if x is None else x for x in (score, cost, reply.latency)])

    def outcomes(self, answers: Sequence[Answer] | None = None) -> Outcomes:
        item, candidate, repeat, status = np.array(self._codes, np.intp).reshape(-1, 4).T.copy()
        score, cost, latency = np.array(self._figures).reshape(-1, 3).T.copy()
        columns = (item, candidate, repeat, status, score, cost, latency)
        return Outcomes(self._items, self._candidates, *columns, answers, raced=self._raced)


class UsageCounter:
    def __init__(self, candidate: Candidate, destination: str) -> None:
        self._candidate, self._destination = candidate, destination
        self._asked = 0
        self._reused: list[float] = []
        self._counted: set[int] = set()
        self._figures: list[tuple[Any, ...]] = []
        self._spent: list[float | None] = []
        self._last_details: Mapping[str, Any] | None = None
        self._versions: set[str] = set()
        self._params: list[Mapping[str, Any]] = []
        self._dropped: set[str] = set()
        self._batch_size, self._batched = 1, 0

    def add(self, row: StoredOutcome) -> None:
        if row.link.reused:
            self._reused.append(row.created)
        else:
            self._asked += row.asked
        # Equal requests share one response.
        if row.judgment is None or not row.asked or row.link.response in self._counted:
            return
        self._counted.add(row.link.response)
        reply, details = row.reply, row.reply.details
        paid = paid_for(reply, self._candidate.price)
        tokens = (reply.input_tokens, reply.output_tokens, reply.cached_tokens)
        self._figures.append((*tokens, details.get("reasoning_tokens"), paid, reply.latency))
        if not row.link.reused:
            self._spent += [paid, details.get("user_cost", 0.0)]
        self._batched += bool(details.get("batched"))
        if details is not self._last_details:
            self._last_details = details
            self._note(details)

    def _note(self, details: Mapping[str, Any]) -> None:
        if version := _version(details):
            self._versions.add(version)
        if "params" in details and details["params"] not in self._params:
            self._params.append(details["params"])
        self._dropped.update(details.get("dropped", ()))
        self._batch_size = max(self._batch_size, details.get("batch", 1))

    def usage(self, losses: Losses) -> Usage:
        columns = list(zip(*self._figures, strict=True)) or [()] * 6
        prompt, output, cached, reasoning, cost, seconds = columns
        return Usage(
            candidate=self._candidate.name,
            destination=self._destination,
            asked=self._asked,
            reused=len(self._reused),
            oldest=iso(min(self._reused)) if self._reused else None,
            newest=iso(max(self._reused)) if self._reused else None,
            input_tokens=total(prompt),
            output_tokens=total(output),
            versions=sorted(self._versions),
            batch_size=self._batch_size,
            cached_tokens=total_reported(cached),
            reasoning_tokens=total_reported(reasoning),
            cost=total(cost),
            spent=total([*self._spent, losses.wasted]),
            seconds=total(seconds),
            batched=self._batched,
            params=self._params,
            dropped=sorted(self._dropped),
            **asdict(losses),
        )


def _version(details: Mapping[str, Any]) -> str:
    """Not `system_fingerprint`, which differs between a vendor's machines from call to call."""
    parts = [
        details.get("model") or details.get("revision"),
        details.get("digest") and f"({details['digest']})",
        details.get("via") and f"via {details['via']}",
    ]
    return " ".join(str(part) for part in parts if part)


def total(values: Sequence[Number | None]) -> Number | None:
    """Unknown if any part is."""
    return None if not values or None in values else sum(v for v in values if v is not None)


def total_reported(counts: Sequence[int | None]) -> int | None:
    """For cached and reasoning tokens, which servers leave out where there are none."""
    return total([count for count in counts if count is not None])


def summed(parts: Sequence[Usage]) -> Usage:
    """One candidate's usage over several runs."""

    def column(name: str) -> list[Any]:
        return [getattr(part, name) for part in parts]

    def distinct(name: str) -> list[Any]:
        every = [value for part in parts for value in getattr(part, name)]
        return [value for place, value in enumerate(every) if value not in every[:place]]

    totals = "asked reused cost spent seconds batched input_tokens output_tokens".split()
    totals += ["wasted", "unknown_bills", "cut"]
    changes: dict[str, Any] = {name: total(column(name)) for name in totals}
    changes |= {n: total_reported(column(n)) for n in ("cached_tokens", "reasoning_tokens")}
    changes |= {name: distinct(name) for name in ("versions", "params", "dropped")}
    times = sorted(time for part in parts for time in (part.oldest, part.newest) if time)
    return replace(
        parts[0], oldest=min(times, default=None), newest=max(times, default=None), **changes
    )


def by_scorer(run: StoredRun, benchmark: Benchmark) -> dict[str, tuple[StoredRun, Benchmark]]:
    """Return the run as each of its scorers alone would have made it, by the scorer's name."""
    others = enumerate(run.record.other_scorers)
    return {
        first_name(run, benchmark): (run, benchmark),
        **{
            own.name: (run.graded_by(n), replace(benchmark, scorer=own.identity))
            for n, own in others
        },
    }


def first_name(run: StoredRun, benchmark: Benchmark) -> str:
    """Return the name of the metric that is the run's first scorer's score."""
    return run.record.scorer_name or metric_name(benchmark.scorer)


class Regraded(Sequence[Answer]):
    """Answers with what another scorer made of them."""

    def __init__(self, answers: Sequence[Answer], judgments: Sequence[Judgment | None]) -> None:
        self._answers, self._judgments = answers, judgments

    def __len__(self) -> int:
        return len(self._answers)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        answer, own = self._answers[row], self._judgments[row]
        return answer._replace(extracted=own.extracted, reason=own.reason) if own else answer


def load_run(
    db: Database,
    run: StoredRun,
    candidates: Sequence[Candidate],
    benchmark: Benchmark | None = None,
    wanted: Collection[str] = (),
) -> tuple[Outcomes, RunInfo]:
    """Read a run, with its first scorer's grades as the score and every metric as a measure.

    `candidates` are the run's own, perhaps with newer prices and terms. A caller that has the run's
    `benchmark` at hand saves reading it again. `wanted` names metrics that are only worked out on
    request.
    """
    benchmark = benchmark or benchmarks.load(db, run.benchmark)
    protocol, stopping = benchmarks.protocol_of(db, run.benchmark), run.record.stopping
    table, answers = OutcomesBuilder(benchmark.items, candidates, raced=bool(stopping)), []
    tallies, judgments = list(map(UsageCounter, candidates, run.record.destinations)), []
    is_masked = bool(run.record.log and run.record.log.is_masked)
    for row in runs.outcomes(db, run.id):
        candidate, position, repeat = row.link[:3]
        tallies[candidate].add(row)
        graded = _unmeasured_if_cut(row, run.candidates[candidate])
        table.add(candidate, position, repeat, graded.reply, graded.judgment)
        answer = _answer(graded, own_words=run.record.own_words)
        answers.append(_masked(answer, benchmark.items[position]) if is_masked else answer)
        judgments.append(graded.judgment)
    outcomes, first = table.outcomes(answers), first_name(run, benchmark)
    scorers = [Graded(first, benchmark.scorer, outcomes.items, outcomes.item, judgments, answers)]
    for place, other in enumerate(run.record.other_scorers):
        own = runs.other_judgments(db, run.id, place)
        regraded = Regraded(answers, own)
        scorers.append(
            Graded(other.name, other.identity, outcomes.items, outcomes.item, own, regraded)
        )
    published = list(filter(is_about_classes, benchmark.method.get("measures", ())))
    wanted = [*wanted, *filter(None, [run.record.metric]), *published]
    outcomes = with_measures(
        outcomes,
        [
            each.measures(wanted, inferred=run.record.inferred and not place)
            for place, each in enumerate(scorers)
        ],
        named=bool(run.record.scorer_name),
    )
    outcomes = with_steps(outcomes)
    for name in published:
        # A scorer that the user put in the benchmark's place may have no classes.
        with suppress(InputError):
            outcomes, _ = with_metric(outcomes, name)
    others = {other.name: other.identity for other in run.record.other_scorers}
    return outcomes, RunInfo(
        id=run.id,
        benchmark=benchmark.name,
        protocol=fingerprint([protocol, stopping]) if stopping else protocol,
        scorer=benchmark.scorer,
        prompt=benchmark.prompt,
        system=benchmark.system,
        repeats=run.record.repeats,
        started=iso(run.started),
        ownbench=run.record.ownbench,
        usage=[
            tally.usage(run.record.losses.get(candidate.name, Losses()))
            for tally, candidate in zip(tallies, run.candidates, strict=True)
        ],
        method=benchmark.method,
        agent=benchmark.agent,
        from_log=run.record.log is not None,
        data=run.record.data,
        finished=iso(run.finished) if run.finished else None,
        operator=run.record.operator,
        scorers={first: benchmark.scorer, **others} if others or run.record.scorer_name else {},
    )


def stored_outcomes(db: Database, run: StoredRun) -> Iterator[StoredOutcome]:
    """Yield a run's rows as they count today."""
    others = iter(runs.other_judgments(db, run.id, run.other.place)) if run.other else None
    for row in runs.outcomes(db, run.id):
        graded = row if others is None else row._replace(judgment=next(others))
        yield _unmeasured_if_cut(graded, run.candidates[row.link.candidate])


def _unmeasured_if_cut(row: StoredOutcome, candidate: Candidate) -> StoredOutcome:
    """An earlier release counted an answer as wrong when its own cap had cut it."""
    if (cap := old_cap(candidate, row.reply)) is None:
        return row
    why = Cause(f"ownbench 0.1.0 cut the answer at its own cap of {cap:,} tokens. Run again.")
    return row._replace(reply=replace(row.reply, status=Status.ERROR, error=why), judgment=None)


def _answer(row: StoredOutcome, *, own_words: bool) -> Answer:
    """`own_words` is whether the gate stored the run's failures without what servers said."""
    if row.judgment is None:
        error = row.reply.error
        return Answer("", None, Cause(error) if error and own_words else error)
    judgment = row.judgment
    reply = row.reply
    return Answer(
        shown_text(reply),
        judgment.extracted,
        judgment.reason,
        retrieved_by(reply),
        trajectory_of(reply),
    )


def _masked(answer: Answer, item: Item) -> Answer:
    """Mask what a log's own reply had masked. A live service may look up the real details."""
    messages = message_pairs(item.messages)
    texts = {"output": answer.output, "extracted": answer.extracted, "reason": answer.reason}
    changes: dict[str, Any] = {}
    for name, text in texts.items():
        # A text that has nothing to mask keeps its type, which may say that it is our own.
        if text and (masked := masked_answer(text, messages)) != text:
            changes[name] = masked
    return answer._replace(**changes)
