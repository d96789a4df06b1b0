"""What a run would ask and cost, worked out with no call."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ownbench.comparing import cells
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.text import count
from ownbench.core.types import Message, Reply, Request, Response
from ownbench.models import prices
from ownbench.models.logged import LoggedProvider
from ownbench.models.prices import BATCH_SHARE, Tariff
from ownbench.project.store.responses import Slot
from ownbench.render import document as d
from ownbench.running.plan import Plan

# Fewer stored answers than this say little about the rest.
_ENOUGH = 5
_VERDICT_TOKENS = 150

FROM_STORED = "from stored answers"
"""The method of a forecast that goes by the answers so far."""
FROM_THE_LOG = "as long as the log's replies"


@dataclass(frozen=True)
class Forecast:
    """One candidate's new calls. `low` and `high` are hard bounds here, not an interval."""

    candidate: str
    destination: str
    calls: int
    reused: int
    input_tokens: Estimate
    output_tokens: Estimate
    cost: Estimate


@dataclass(frozen=True)
class Preview:
    """What `--dry-run` shows. `cost` is undefined if any candidate's is."""

    name: str
    items: int
    calls: int
    cost: Estimate
    candidates: Sequence[Forecast]
    notes: Sequence[str]


def forecast(
    plan: Plan,
    answers: Mapping[Slot, Response],
    counted: set[Slot],
    batch: bool,
    log: LoggedProvider | None = None,
) -> Forecast:
    """Forecast one candidate's new calls.

    `counted` holds the requests that will not be asked, and gains this candidate's. The replies of
    a `log` stand in for answers that are yet to come.
    """
    tariff, jobs = Tariff(plan.candidate, plan.provider), {j.slot: j.request for j in plan.jobs}
    new = [request for slot, request in jobs.items() if slot not in counted]
    counted.update(jobs)
    if isinstance(plan.provider, LoggedProvider):
        new = []
    reused = len(jobs) - len(new)
    if plan.role != "judge":
        new = [turn for request in new for turn in _turns(request, tariff)]
    seen = [(request, answers[slot].reply) for slot, request in jobs.items() if slot in answers]
    # A conversation's stored counts are of all its turns, and say little about one call.
    seen = [
        (request, reply)
        for request, reply in seen
        if reply.input_tokens and not reply.details.get("earlier")
    ]
    prompt, output = _input(tariff, new, seen), _output(tariff, new, seen, log)
    share = BATCH_SHARE if batch and plan.provider.batches else 1.0
    cost = _cost(tariff, prompt, output, share)
    return Forecast(plan.label, plan.provider.destination, len(new), reused, prompt, output, cost)


def _turns(request: Request, tariff: Tariff) -> Iterator[Request]:
    """Yield each turn's request, with the earlier answers in it taken at their longest."""
    yield request
    answer = Message("assistant", "word" * (tariff.max_output or _VERDICT_TOKENS))
    for said in request.item.follow_ups:
        request = replace(request, messages=(*request.messages, answer, Message("user", said)))
        yield request


def total_cost(forecasts: Sequence[Forecast]) -> Estimate:
    costs, calls = [each.cost for each in forecasts], sum(each.calls for each in forecasts)
    if any(cost.value is None for cost in costs):
        return Estimate.undefined("a candidate's price is unknown", calls)
    highs = [cost.high for cost in costs]
    high = None if None in highs else sum(filter(None, highs))
    value, low = sum(c.value or 0 for c in costs), sum(c.low or 0 for c in costs)
    return Estimate(value, low, high, calls, "forecast", _why_open(high))


def _input(
    tariff: Tariff, new: Sequence[Request], seen: Sequence[tuple[Request, Reply]]
) -> Estimate:
    likely, method = sum(map(tariff.likely_input, new)), "four bytes to a token"
    if len(seen) >= _ENOUGH:
        guessed = sum(tariff.likely_input(request) for request, _ in seen)
        likely = round(likely * sum(reply.input_tokens or 0 for _, reply in seen) / guessed)
        method = FROM_STORED
    low = sum(prices.fewest_tokens(tariff.read(request)) for request in new)
    high = sum(map(tariff.most_input, new))
    return Estimate(likely, min(low, likely), max(high, likely), len(new), method)


def _output(
    tariff: Tariff,
    new: Sequence[Request],
    seen: Sequence[tuple[Request, Reply]],
    log: LoggedProvider | None,
) -> Estimate:
    if new and all(request.continuations for request in new):
        written = sum(map(tariff.written_in_scoring, new))
        return Estimate(written, 0, written, len(new), "choices are scored, not written")
    if len(seen) >= _ENOUGH:
        likely = round(len(new) * statistics.fmean(reply.output_tokens or 0 for _, reply in seen))
        method = FROM_STORED
    elif new and (new[0].schema or new[0].options):
        likely, method = len(new) * (_VERDICT_TOKENS if new[0].schema else 1), "a usual verdict"
    else:
        items = (request.item for request in new)
        texts = (log.text_for(item) if log else next(iter(item.references), "") for item in items)
        likely = sum(prices.likely_tokens([Message("assistant", said)]) for said in texts)
        method = FROM_THE_LOG if log else "as long as the references"
    high = len(new) * (tariff.max_output or 0) if tariff.max_output or not new else None
    likely = likely if high is None else min(likely, high)
    return Estimate(likely, 0, high, len(new), method, _why_open(high))


def _cost(tariff: Tariff, prompt: Estimate, output: Estimate, share: float) -> Estimate:
    if not (calls := prompt.n):
        return Estimate(0.0, 0.0, 0.0, 0, "forecast")
    if not tariff.known:
        return Estimate.undefined("its price is unknown", calls)

    def total(read: float | None, written: float | None) -> float:
        """Price the tokens by the call, since some prices step up for long prompts."""
        return share * calls * (tariff.of((read or 0) / calls, (written or 0) / calls) or 0)

    high = total(prompt.high, output.high) if tariff.bounded else None
    value, low = total(prompt.value, output.value), total(prompt.low, 0)
    return Estimate(value, low, high, calls, "forecast", _why_open(high))


def _why_open(high: float | None) -> str | None:
    return "nothing limits the answers; set max_tokens" if high is None else None


def price_in_words(cost: Estimate) -> str:
    if cost.value is None:
        return "at an unknown cost"
    ceiling = f" and at most {figures.dollars(cost.high)}" if cost.high else ""
    return f"for about {figures.dollars(cost.value)}{ceiling}"


def preview_view(result: Preview) -> d.Document:
    rows = result.candidates
    table = d.table(
        {
            "Candidate": [row.candidate for row in rows],
            "Calls": [f"{row.calls:,}" for row in rows],
            "Reused": [f"{row.reused:,}" for row in rows],
            "Tokens in": [f"{row.input_tokens.value:,.0f}" for row in rows],
            "Tokens out": [f"{row.output_tokens.value:,.0f}" for row in rows],
            "Likely cost": [cells.measure(row.cost, figures.dollars) for row in rows],
            "At most": [_ceiling(row.cost) for row in rows],
        },
        ["Candidate"],
    )
    total = f"{count(result.calls, 'call')} on {count(result.items, 'item')}"
    if result.cost.value is not None:
        total += f", for about {figures.dollars(result.cost.value)}"
    if result.cost.high:
        total += f" and at most {figures.dollars(result.cost.high)}"
    closing = d.Heading(f"A dry run: nothing was sent. It would make {total}.")
    return d.Document(conclusion=[closing], sections=[d.part(table, *d.notes(*result.notes))])


def _ceiling(cost: Estimate) -> str:
    if cost.value is None:
        return d.UNKNOWN
    return "no limit" if cost.high is None else figures.dollars(cost.high)
