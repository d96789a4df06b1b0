"""`ownbench run --dry-run`."""

from collections.abc import Iterator, Sequence
from typing import Any

from ownbench.api.candidates import Models
from ownbench.api.own_runs import exposure_warnings
from ownbench.api.prepare import Options, Prepared, prepared
from ownbench.core import figures
from ownbench.core.text import listing
from ownbench.core.types import Response
from ownbench.models.gate import Gate
from ownbench.running.batching import Batcher
from ownbench.running.forecast import Forecast, Preview, forecast, total_cost
from ownbench.running.plan import stored
from ownbench.running.runner import RunSpec
from ownbench.store.database import open_store, store_path
from ownbench.store.responses import Slot


def preview(target: Any = None, models: Models = (), **options: Any) -> Preview:
    """The calls, tokens and cost of `run` with the same arguments. Needs no key, makes no call."""
    with prepared(target, models, Options(**options)) as ready:
        spec = ready.spec
        answers, ordered = _in_store(ready)
        counted = ordered if spec.fresh else ordered | answers.keys()
        forecasts = [forecast(plan, answers, counted, spec.batch) for plan in spec.plans]
        return Preview(
            name=spec.benchmark.name,
            items=len(spec.benchmark.items),
            calls=sum(each.calls for each in forecasts),
            cost=total_cost(forecasts),
            candidates=forecasts,
            notes=list(_notes(spec, forecasts)),
        )


def _in_store(ready: Prepared) -> tuple[dict[Slot, Response], set[Slot]]:
    """The answers, and what batches hold. A run that the gate would refuse is refused here."""
    spec = ready.spec
    if not store_path(ready.home.root).exists():
        return {}, set()
    with open_store(ready.home.root) as db:
        gate = Gate(db, spec.benchmark.name)
        for plan in spec.plans:
            gate.check(plan.candidate, plan.provider, [job.request for job in plan.jobs])
        candidates = [plan.candidate for plan in spec.plans]
        for warning in exposure_warnings(db, spec.benchmark.items, candidates):
            ready.log.warn(warning)
        ordered = {slot for plan in spec.plans for slot in Batcher.ordered(db, plan.provider)}
        return stored(db, spec.plans), ordered


def _notes(spec: RunSpec, forecasts: Sequence[Forecast]) -> Iterator[str]:
    paid = [each for each in forecasts if each.calls and each.cost.high != 0]
    if unknown := [each.candidate for each in paid if each.cost.value is None]:
        yield f"The price of {listing(unknown)} is unknown; give it in ownbench.yaml."
    if any(each.output_tokens.method != "from stored answers" for each in paid):
        yield (
            "Answers are taken to be as short as the references. A model that reasons or explains "
            "costs far more: run with --limit 20 first, and the preview will go by those answers."
        )
    if any(each.cost.value is not None and each.cost.high is None for each in paid):
        yield "--max-tokens would put a ceiling on the cost."
    if spec.referee:
        yield "These are the calls of a full run. --until-decided makes as many or fewer."
    known = sum(each.cost.value or 0 for each in forecasts)
    if spec.budget is not None and known > spec.budget:
        yield f"The budget of {figures.dollars(spec.budget)} is likely to stop the run part-way."
    for plan, each in zip(spec.plans, forecasts, strict=True):
        if each.calls and (missing := getattr(plan.provider, "unready", None)):
            yield f"{each.candidate}: {missing}"
