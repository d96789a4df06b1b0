"""From what a user typed after -m to Candidates."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.core.callables import function_name
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.language import say
from ownbench.core.text import listing
from ownbench.core.types import LOGGED, Benchmark, Candidate, Price
from ownbench.models.registry import SERVED, split_model
from ownbench.project.config import CandidateConfig
from ownbench.project.folder import Project
from ownbench.project.progress import Progress
from ownbench.running.plan import Plan
from ownbench.scoring.inference import labels_of
from ownbench.tables.records import ReadOptions
from ownbench.tables.validation import validated

Model = str | Candidate | Callable[..., Any]
Models = Model | Sequence[Model] | Mapping[str, Model | Mapping[str, Any]]

# What may be corrected after a run without changing any answer.
_TERMS = ("price", "vendor", "region", "licence", "context_length", "rate_limit", "controlled")
_SETTINGS = (
    "params",
    "base_url",
    "api_key_env",
    "concurrency",
    "batch_size",
    "retries",
    "timeout",
    "rate_limit",
    "token_limit",
)


class ResolvedCandidate(NamedTuple):
    """`folder` is where the candidate's relative paths start."""

    candidate: Candidate
    folder: Path


def resolve(
    models: Models, project: Project, settings: Mapping[str, Any], read: ReadOptions
) -> list[ResolvedCandidate]:
    """Resolve the models to candidates. With none given, take every one in the config."""
    named: list[tuple[str | None, Any]]
    if isinstance(models, Mapping):
        named = list(models.items())
    else:
        listed = [models] if isinstance(models, str | Candidate) or callable(models) else models
        named = [(None, model) for model in listed or project.config.usual_candidates]
    if not named:
        raise InputError(
            "there are no candidates.",
            "Name each with -m, as in -m openai:gpt-5-mini, or list them in ownbench.yaml.",
        )
    entrants = [_entrant(name, model, project) for name, model in named]
    names = [entrant.candidate.name for entrant in entrants]
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"'{name}' is given twice.", "Drop one, or name them: -m NAME=SPEC.")
    for name in (name for name in settings if name not in _SETTINGS):
        raise InputError(f"'{name}' is not a setting.", did_you_mean(name, _SETTINGS))
    validated(CandidateConfig, {"model": "-", **settings}, "the settings")
    _check_shared_settings([entrant.candidate for entrant in entrants], settings)
    return [ResolvedCandidate(_with_settings(c, settings, read), folder) for c, folder in entrants]


def _entrant(name: str | None, model: Any, project: Project) -> ResolvedCandidate:
    configured = project.config.candidates
    if isinstance(model, Candidate):
        return ResolvedCandidate(_placed(replace(model, name=name or model.name)), Path())
    if callable(model):
        return ResolvedCandidate(Candidate(name or function_name(model), model), Path())
    if isinstance(model, Mapping):
        config = validated(CandidateConfig, dict(model), f"the candidate '{name}'")
        return ResolvedCandidate(from_config(str(name), config), Path())
    if model in configured:
        return ResolvedCandidate(from_config(name or model, configured[model]), project.root)
    if name is None and (alias := re.fullmatch(r"([^:=]+)=(.+)", model)):
        return _entrant(alias[1], alias[2], project)
    if ":" not in model and model != LOGGED:
        hint = did_you_mean(model, configured)
        raise InputError(
            f"'{model}' is neither a candidate in ownbench.yaml nor provider:model.",
            hint or f"Write openai:{model}, hf:{model}, python:FILE.py:FUNCTION or file:PATH.",
        )
    candidate = from_config(name or model, CandidateConfig(model=model))
    if function := re.fullmatch(r"python:(.+)(:\w+)", model):
        # A function is known by its path in the project, wherever the command was typed.
        path = os.path.relpath(Path(function[1]).expanduser(), project.root)
        return ResolvedCandidate(
            replace(candidate, model=f"python:{path}{function[2]}"), project.root
        )
    return ResolvedCandidate(candidate, Path())


def from_config(name: str, config: CandidateConfig) -> Candidate:
    values = config.model_dump()
    values["price"] = values["price"] and Price(**values["price"])
    if config.http and not config.model.startswith(("http:", "https:")):
        raise InputError(f"{name} has `http`, but its model is no URL.", "Write `model: URL`.")
    return _placed(Candidate(name, **values))


def _placed(candidate: Candidate) -> Candidate:
    """Move an address or a revision after `@` out of the name, which may go to a vendor."""
    model = candidate.model
    if not isinstance(model, str):
        return candidate
    if model.partition(":")[0] in SERVED and (at := re.fullmatch(r"(.+?)@(https?://.*)", model)):
        return replace(candidate, model=at[1], base_url=at[2])
    if at := re.fullmatch(r"(hf:[\w./-]+)@([\w./-]+)", model):
        return replace(candidate, model=at[1], revision=at[2])
    return candidate


def _with_settings(
    candidate: Candidate, settings: Mapping[str, Any], read: ReadOptions
) -> Candidate:
    provider, _ = split_model(candidate)
    changes = dict(settings)
    params, url, key = (changes.pop(name, None) for name in ("params", "base_url", "api_key_env"))
    if provider == "file":
        flags = {"encoding": read.encoding, "decimal": read.decimal}
        changes["params"] = {k: v for k, v in flags.items() if v} | dict(candidate.params)
    if params and provider not in ("python", "file"):
        changes["params"] = {**candidate.params, **params}
    if provider not in ("python", "file", "hf", "http", "https"):
        if url and not candidate.base_url:
            # The user pointed this run at the address, as they would the vendor's own client.
            key = key or _usual_key_variable(provider)
            changes["base_url"] = url
        changes["api_key_env"] = candidate.api_key_env or key or None
    return replace(candidate, **changes)


def _usual_key_variable(provider: str) -> str | None:
    from ownbench.models.wire.services import SERVICES

    return SERVICES[provider].set_key_variable() if provider in SERVICES else None


def _check_shared_settings(candidates: Sequence[Candidate], settings: Mapping[str, Any]) -> None:
    """Refuse an --api-key-env that would send one vendor's key to another."""
    unplaced = [c for c in candidates if not c.base_url and split_model(c)[0] in SERVED]
    vendors = {split_model(c)[0].removesuffix("-responses") for c in unplaced if not c.api_key_env}
    if settings.get("api_key_env") and not settings.get("base_url") and len(vendors) > 1:
        raise InputError(
            f"--api-key-env would send one key to {listing(sorted(vendors))}.",
            "Give each candidate its own api_key_env in ownbench.yaml.",
        )


def with_current_terms(candidate: Candidate, project: Project) -> Candidate:
    """Take the price, region and other terms from today's config, if it means the same system."""
    if candidate.name not in project.config.candidates:
        return candidate
    current = from_config(candidate.name, project.config.candidates[candidate.name])
    same_place = current.base_url in (None, candidate.base_url)
    if candidate.model and (candidate.model != current.model or not same_place):
        return candidate
    return replace(candidate, **{name: getattr(current, name) for name in _TERMS})


def check_method(benchmark: Benchmark, plan: Plan, log: Progress) -> None:
    name, method = plan.candidate.name, benchmark.method
    if benchmark.delivery.continuations and not plan.provider.scores_continuations:
        raise InputError(f"{name} gives no log-probabilities of a prompt.", "Use --mode generate.")
    if not method or split_model(plan.candidate)[0] != "file":
        return
    if not method.get("recorded"):
        log.warn(
            say(
                "{name} was recorded elsewhere, perhaps under another protocol than this.",
                name=name,
            )
        )
    if method["shuffle"] and method["answer"] == "letter":
        log.warn(
            say(
                "{name} holds recorded letters, and the choices are shuffled here. Its score "
                "means nothing unless it saw them in this very order; --no-shuffle keeps the "
                "data's.",
                name=name,
            )
        )


def advise(benchmark: Benchmark, candidates: Sequence[Candidate], log: Progress) -> None:
    """Point out, before any call, what would make a good candidate look bad."""
    kinds = {candidate.name: split_model(candidate)[0] for candidate in candidates}
    unprompted = [
        c.name
        for c in candidates
        if kinds[c.name] in (*SERVED, "hf") and not (c.prompt or c.system or c.examples)
    ]
    bare = all(len(item.messages) == 1 and not item.choices for item in benchmark.items)
    bare &= benchmark.scorer["name"] not in ("wer", "cer", "tool_calls", "trajectory")
    instructed = benchmark.prompt or benchmark.system
    if unprompted and bare and not instructed and labels_of(benchmark.items):
        log.note(
            f"{listing(unprompted)} will see each request with no instructions. To ask for a "
            "label, add --prompt 'Reply with one of: {{ labels }}. Request: {{ input }}'."
        )
    functions = [c.name for c in candidates if kinds[c.name] == "python" and not c.prompt]
    if functions and benchmark.prompt and not benchmark.method:
        log.note(
            f"{listing(functions)} will get the whole prompt as its text. For the bare request, "
            'give it `prompt: "{{ input }}"` in ownbench.yaml.'
        )
