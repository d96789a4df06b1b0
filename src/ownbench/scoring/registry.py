"""From a scorer's name and options to a Scorer."""

import re
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from ownbench.core import callables
from ownbench.core.errors import InputError, did_you_mean
from ownbench.project.user_code import load_function
from ownbench.scoring.assertions import Assertions, Checks
from ownbench.scoring.base import BuiltIn
from ownbench.scoring.choice import Choice, Label
from ownbench.scoring.code.scorer import Code
from ownbench.scoring.custom import FunctionScorer
from ownbench.scoring.error_rates import Cer, Wer
from ownbench.scoring.extraction.scorer import Json
from ownbench.scoring.facts import Fact
from ownbench.scoring.final import Final
from ownbench.scoring.ifeval.scorer import IFEval
from ownbench.scoring.judges.kinds import JUDGES
from ownbench.scoring.likelihood import Likelihood
from ownbench.scoring.matching import Contains, Exact, Regex
from ownbench.scoring.maths.scorer import Math
from ownbench.scoring.number import Number
from ownbench.scoring.overlap import Bleu, Chrf, Rouge, TokenF1
from ownbench.scoring.patch.scorer import Patch
from ownbench.scoring.retrieval import Mrr, Ndcg, Recall
from ownbench.scoring.tools.scorers import ToolCalls, Trajectory
from ownbench.scoring.votes import ByReview, Votes
from ownbench.tables.validation import validated

ENTRY_POINTS = "ownbench.scorers"

ScorerSpec = str | Mapping[str, Any] | Callable[..., Any]

_KINDS: list[type[BuiltIn]] = [Exact, Label, Fact, Final, Number, Choice, Contains, Regex, Json]
_KINDS += [TokenF1, Rouge, Chrf, Wer, Cer, Math, Code, Patch, IFEval, Likelihood, Votes]
_KINDS += [Assertions, Checks, Bleu, Recall, Mrr, Ndcg, ToolCalls, Trajectory, ByReview]
BUILT_IN = {kind.name: kind for kind in _KINDS}
RANKED = (Recall.name, Mrr.name, Ndcg.name)
_OTHER_NAMES = {
    "exact_match": "exact",
    "tool_call": "tool_calls",
    "numeric": "number",
    "groundedness": "grounded",
    "token_f1": "f1",
    **{f"rouge{dash}{n}": f"rouge:{n}" for n in "12l" for dash in ("", "_")},
}


def make_scorer(
    spec: ScorerSpec, folder: Path, options: Mapping[str, Any] | None = None
) -> BuiltIn | FunctionScorer:
    """Make one from NAME, NAME:VALUE, python:FILE:FUNCTION, a dict with `name`, or a function."""
    options = dict(options or {})
    if callable(spec):
        digest = callables.function_fingerprint(spec)
        return FunctionScorer(spec, callables.function_name(spec), digest, options)
    if not isinstance(spec, str):
        options = {**spec, **options}
        if "name" not in options:
            raise InputError("the scorer has no name.", "Write it as {name: exact, ...}.")
        return make_scorer(
            name if callable(name := options.pop("name")) else str(name), folder, options
        )
    spec = re.sub(r"(?i)\A(recall|mrr|ndcg)@", r"\1:", spec)
    given, _, value = _OTHER_NAMES.get(spec.lower().replace("-", "_"), spec).partition(":")
    name = given.lower()
    if name == "python":
        function, digest = load_function(value, folder)
        return FunctionScorer(function, value, digest, options)
    if (kind := BUILT_IN.get(name) or JUDGES.get(name)) is None:
        return _installed(given, options)
    if value:
        if kind.main_option is None:
            raise InputError(f"the scorer {name} takes no ':{value}'.", "Use --scorer-option.")
        options[kind.main_option] = value
    return validated(kind, options, f"the scorer {name}")


def metric_name(spec: ScorerSpec) -> str:
    """Name a scorer's metric, where the user has not: `exact`, `recall@5`, or its function's."""
    if isinstance(spec, Mapping) and "tool" in spec:
        return str(spec["name"]).rpartition(" (")[0].removesuffix(",none")
    if isinstance(spec, Mapping):
        name = metric_name(spec.get("name", "scorer"))
        return f"{name}@{spec['k']}" if name in RANKED and spec.get("k") else name
    if callable(spec):
        spec = f"python:{callables.function_name(spec)}"
    kind, _, value = spec.partition(":")
    if kind.lower() == "python":
        return re.sub(r"\W", "", re.split("[:.]", value)[-1]) or "scorer"
    return f"{kind}@{value}" if kind in RANKED and value else kind


def built_in(identity: Mapping[str, Any]) -> BuiltIn:
    """Make a built-in scorer again from the identity that a run stored."""
    kind = BUILT_IN.get(identity["name"]) or JUDGES[identity["name"]]
    known = {field.alias or name for name, field in kind.model_fields.items()}
    return kind.model_validate({key: identity[key] for key in known & identity.keys()})


def _installed(name: str, options: Mapping[str, Any]) -> FunctionScorer:
    points = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    if name not in points:
        known = [*BUILT_IN, *JUDGES, *points, "python:FILE.py:FUNCTION"]
        raise InputError(f"there is no scorer '{name}'.", did_you_mean(name, known))
    function = points[name].load()
    return FunctionScorer(function, name, callables.function_fingerprint(function), options)
