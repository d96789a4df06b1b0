"""Checks on --budget and --batch, made before anything is bought."""

from collections.abc import Sequence

from ownbench.core.errors import InputError
from ownbench.core.text import listing
from ownbench.models.registry import split_model
from ownbench.models.tariff import Tariff
from ownbench.running.plan import Plan
from ownbench.running.progress import Progress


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
            progress.note(f"{name} has no price, so --budget counts the cost that it reports.")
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
