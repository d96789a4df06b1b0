"""From `provider:model` to a Provider."""

import importlib
import re
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import cast

from ownbench.core.callables import function_name
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.secrets import describe
from ownbench.core.types import LOGGED, Candidate, Provider
from ownbench.models.provider import BaseProvider, PlugIn

ENTRY_POINTS = "ownbench.providers"

# A factory gets the candidate, the part after the colon, and the folder that paths start from.
Factory = Callable[[Candidate, str, Path], Provider]

# Providers that take a model's name and, after an @, a base URL.
SERVED = (
    "openai",
    "openai-responses",
    "anthropic",
    "azure",
    "gemini",
    "openrouter",
    "vllm",
    "ollama",
    "litellm",
    "transcribe",
)

ABOUT = {
    "openai": "OpenAI's chat API, or any server that speaks it: openai:MODEL@URL.",
    "openai-responses": "OpenAI's Responses API.",
    "anthropic": "Anthropic's Messages API.",
    "azure": "A deployment on Azure OpenAI.",
    "gemini": "Google's Gemini API.",
    "openrouter": "OpenRouter.",
    "vllm": "A vLLM server.",
    "ollama": "An Ollama server.",
    "litellm": "Any provider of LiteLLM, such as Bedrock or Vertex.",
    "transcribe": "OpenAI's API for transcription, or any server that speaks it.",
    "http": "Your own service, given as its URL.",
    "https": "The same, over TLS.",
    "hf": "A Hugging Face model, run in this process.",
    "python": "Your own function: python:FILE.py:FUNCTION.",
    "file": "Outputs that were recorded earlier: file:PATH.",
}

_BUILT_IN = {
    **dict.fromkeys(SERVED, ("wire.provider", "WireProvider")),
    "ollama": ("wire.provider", "OllamaProvider"),
    "transcribe": ("wire.transcription", "TranscriptionProvider"),
    "litellm": ("wire.litellm", "LiteLLMProvider"),
    **dict.fromkeys(["http", "https"], ("wire.template", "TemplateProvider")),
    "hf": ("hf.provider", "HuggingFaceProvider"),
    "python": ("python", "PythonProvider"),
    "file": ("recorded", "RecordedProvider"),
}


def split_model(candidate: Candidate) -> tuple[str, str]:
    if callable(candidate.model):
        return "python", function_name(candidate.model)
    if candidate.model == LOGGED:
        return "file", LOGGED
    provider, _, reference = candidate.model.partition(":")
    return provider, reference


def factory_for(candidate: Candidate) -> Factory:
    name, reference = split_model(candidate)
    if candidate.model == LOGGED:
        cause = "`logged` stands for the replies in a log, and these items are from none."
        raise InputError(cause, "Name the log, or give recorded answers as -m file:PATH.")
    if not reference:
        raise InputError(
            f"'{candidate.model}' does not name a provider and a model.",
            "Write it as openai:MODEL, ollama:MODEL, python:FILE.py:FUNCTION or file:PATH.",
        )
    # These have no chat API, whereas gpt-4o-audio and its like have.
    if name in ("openai", "vllm") and re.search("whisper|transcribe", reference, re.IGNORECASE):
        name = "transcribe"
    return _factory(name)


def make_provider(candidate: Candidate, folder: Path) -> BaseProvider:
    """Make a candidate's provider, checking all that can be before a call is paid for."""
    name, reference = split_model(candidate)
    provider = factory_for(candidate)(candidate, reference, folder)
    if name == "hf":
        # One model generates in one thread; it scales by the batch.
        provider.batch_size = candidate.batch_size or provider.batch_size
    else:
        provider.concurrency = candidate.concurrency or provider.concurrency
    return provider if isinstance(provider, BaseProvider) else PlugIn(provider)


def check_ready(candidate: Candidate, provider: BaseProvider) -> None:
    """Raise if a key is missing. Call it only before calls are made: a preview needs none."""
    if missing := provider.unready:
        raise InputError(missing.cause, missing.fix, where=candidate.name)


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
            "chat API is openai:MODEL@URL.",
        )
    try:
        return cast(Factory, installed[name].load())
    except Exception as error:
        raise InputError(
            f"the provider '{name}' cannot be loaded ({describe(error)}).",
            f"Repair or remove the package that holds {installed[name].module}.",
        ) from None
