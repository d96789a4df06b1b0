"""What was changed between two runs: the prompt, the model, the settings, the data."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ownbench.comparing.results import Comparison
from ownbench.core.language import say
from ownbench.core.secrets import masked, scrub
from ownbench.core.text import listing
from ownbench.core.types import FROM_ITEMS, Candidate
from ownbench.features.diff.result import Edit
from ownbench.project.store.runs import StoredRun
from ownbench.running.stored.other_tries import scorer_of

# These follow from the items, which are told of apart.
_OF_THE_ITEMS = (
    "delivery",
    "chance",
    "departs",
    "sampled_from",
    "measures",
    "protocols",
    "members",
)

CODE = say("code")

Settings = dict[str, Any]


def between(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Edit]:
    """Return an edit for each setting that differs."""
    names = dict.fromkeys([*after, *before])
    return [
        Edit(name, _text(before.get(name)), _text(after.get(name)))
        for name in names
        if before.get(name) != after.get(name)
    ]


def _text(value: Any) -> str | None:
    if value is None:
        return None
    return scrub(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def of_run(result: Comparison) -> Settings:
    """Return what a run asks of every candidate, and how it grades them."""
    run = result.run
    assert run is not None
    settings: Settings = {say("prompt"): run.prompt, say("system message"): run.system}
    settings |= {name: value for name, value in run.method.items() if name not in _OF_THE_ITEMS}
    settings |= {f"agent {name}": value for name, value in run.agent.items()}
    settings[say("repeats")] = run.repeats
    for name in result.scorers:
        scorer = scorer_of(run, result.outcomes, name)
        own = {key: value for key, value in scorer.items() if key not in FROM_ITEMS}
        settings[say("scorer {name}", name=name) if run.scorers else say("scorer")] = _described(
            own
        )
    return settings


def _described(scorer: Mapping[str, Any]) -> str:
    options = (f"{key}: {_text(value)}" for key, value in scorer.items() if key != "name")
    return "\n".join([scorer["name"], *options])


def of_candidate(result: Comparison, run: StoredRun, place: int) -> Settings:
    """Return all that is known to shape a candidate's answers."""
    assert result.run is not None
    candidate, usage = result.outcomes.candidates[place], result.run.usage[place]
    sources = (own for own in run.record.sources.values() if own["candidate"] == candidate.name)
    return {
        say("model"): candidate.model,
        say("address"): candidate.base_url,
        say("revision"): candidate.revision,
        say("version"): candidate.version,
        say("model that answered"): listing(list(usage.versions)) or None,
        CODE: next((f"fingerprint {own['state'][:12]}" for own in sources), None),
        say("own prompt"): candidate.prompt,
        say("own system message"): candidate.system,
        say("examples"): dict(candidate.examples) or None,
        **dict(_parameters(candidate)),
    }


def _parameters(candidate: Candidate) -> Iterator[tuple[str, Any]]:
    yield from (
        (say("parameter {name}", name=name), value)
        for name, value in masked(candidate.params).items()
    )
    yield from ((f"http {name}", value) for name, value in masked(candidate.http or {}).items())
