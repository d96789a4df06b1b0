"""Checks on --budget and --batch, made before anything is bought."""

from collections.abc import Collection, Sequence

from ownbench.core import figures
from ownbench.core.errors import IncompleteError, InputError
from ownbench.core.text import listing
from ownbench.models.prices import BATCH_SHARE
from ownbench.models.registry import split_model
from ownbench.models.tariff import Tariff
from ownbench.running.batching import Batcher
from ownbench.running.plan import Plan
from ownbench.running.progress import Progress
from ownbench.store.database import Database
from ownbench.store.responses import Slot


def check_batch(plans: Sequence[Plan], progress: Progress) -> None:
    live = [plan.candidate.name for plan in plans if not getattr(plan.provider, "batches", None)]
    if len(live) == len(plans):
        raise InputError(
            "no candidate has a batch API.",
            "--batch is for openai:, openai-responses: and anthropic: models. Leave it out.",
        )
    if live:
        progress.note(f"No batch API, so asked in the usual way: {listing(live)}.")


def check_budget(plans: Sequence[Plan], batch: bool, progress: Progress) -> None:
    for plan in plans:
        name, tariff = plan.candidate.name, Tariff(plan.candidate, plan.provider)
        http = plan.candidate.http or {}
        if not tariff.known and (split_model(plan.candidate)[0] == "python" or http.get("cost")):
            progress.note(
                f"{name} has no price, so --budget counts the cost that it reports, if any."
            )
        elif not tariff.known:
            raise InputError(
                f"the price of {name} is unknown, so a budget cannot be kept.",
                "Give it a price in ownbench.yaml, such as `price: {input: 0.2, output: 0.6}` per "
                "million tokens, or `price: 0`.",
            )
        elif not tariff.bounded and batch and getattr(plan.provider, "batches", None):
            raise InputError(
                f"nothing limits the answers of {name}, and a batch cannot be stopped part-way.",
                "Add --max-tokens.",
            )
        elif not tariff.bounded:
            progress.note(
                f"Nothing limits the answers of {name}, so one that is over twice as dear as any "
                "before it could pass the budget. --max-tokens makes the budget certain."
            )


def check_batch_budget(
    db: Database, plans: Sequence[Plan], answered: Collection[Slot], left: float
) -> None:
    """Before any is ordered, or the first candidate could get the money that all of them need."""
    needed = 0.0
    for plan in (plan for plan in plans if getattr(plan.provider, "batches", None)):
        tariff, ordered = Tariff(plan.candidate, plan.provider), Batcher.ordered(db, plan.provider)
        new = {
            j.slot: j.request for j in plan.jobs if not (j.slot in answered or j.slot in ordered)
        }
        needed += BATCH_SHARE * sum(map(tariff.ceiling, new.values()))
    if needed > max(left, 0):
        raise IncompleteError(
            f"these batches could cost {figures.dollars(needed)}, and cannot be stopped part-way, "
            f"but {figures.dollars(max(left, 0))} of the budget is left. Nothing was ordered.",
            "Raise --budget, or lower --max-tokens or --limit.",
        )
