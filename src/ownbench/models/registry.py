"""From `provider:model` to a Provider."""

import importlib
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import cast

from ownbench.core.callables import function_name
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.types import Candidate, Provider

ENTRY_POINTS = "ownbench.providers"

# A factory gets the candidate, the part after the colon, and the folder that paths start from.
Factory = Callable[[Candidate, str, Path], Provider]

_BUILT_IN = {
    "openai": ("openai", "OpenAIProvider"),
    "hf": ("hf", "HuggingFaceProvider"),
    "python": ("python", "PythonProvider"),
    "file": ("recorded", "RecordedProvider"),
}


def split_model(candidate: Candidate) -> tuple[str, str]:
    if callable(candidate.model):
        return "python", function_name(candidate.model)
    provider, _, reference = candidate.model.partition(":")
    return provider, reference


def make_provider(candidate: Candidate, folder: Path) -> Provider:
    """Checks all that can be checked before a call is paid for."""
    name, reference = split_model(candidate)
    if not reference:
        raise InputError(
            f"'{candidate.model}' does not name a provider and a model.",
            "Write openai:MODEL, hf:MODEL, python:FILE.py:FUNCTION or file:PATH.",
        )
    provider = _factory(name)(candidate, reference, folder)
    if name == "hf":
        # One model generates in one thread; it scales by the batch.
        provider.batch_size = candidate.batch_size or provider.batch_size
    else:
        provider.concurrency = candidate.concurrency or provider.concurrency
    return provider


def _factory(name: str) -> Factory:
    if name in _BUILT_IN:
        module, attribute = _BUILT_IN[name]
        return cast(
            Factory, getattr(importlib.import_module(f"ownbench.models.{module}"), attribute)
        )
    installed = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    if name not in installed:
        raise InputError(
            f"there is no provider '{name}'.",
            f"{did_you_mean(name, [*_BUILT_IN, *installed])} Any server that speaks OpenAI's "
            "chat API is openai:MODEL@URL; Ollama's URL is http://localhost:11434/v1.",
        )
    return cast(Factory, installed[name].load())
