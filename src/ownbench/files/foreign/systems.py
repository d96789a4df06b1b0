"""Which logs are of one candidate, and what to call it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ownbench.core.errors import InputError
from ownbench.core.imported import Log
from ownbench.core.text import shorten
from ownbench.core.types import Candidate
from ownbench.files.foreign.protocols import Pairing, differences, differing, stated
from ownbench.files.table import as_text


class System(NamedTuple):
    candidate: Candidate
    logs: list[Log]


def in_force(earlier: Sequence[Log], new: Sequence[Log]) -> tuple[list[Log], list[str]]:
    """Each log once, and of one run's logs only the last; with a warning for each one dropped."""
    kept = {log.fingerprint: log for log in earlier}
    runs = {(log.origin, log.part, log.identity): key for key, log in kept.items()}
    warnings = []
    for log in new:
        if (key := log.fingerprint) in kept:
            continue
        run = (log.origin, log.part, log.identity)
        if log.origin and run in runs:
            other = kept[runs[run]]
            if other.time == log.time and other not in earlier:
                raise InputError(
                    f"{other.source} and {log.source} are of one run, but differ.",
                    "Pass only the one that counts, or rename one if they are two runs' reports.",
                )
            old, last = (log, other) if log.time < other.time else (other, log)
            warnings.append(
                f"{last.source} replaces an earlier state or reading of the same run: {old.source}."
            )
            if last is other:
                continue
            del kept[runs[run]]
        kept[key], runs[run] = log, key
    return list(kept.values()), warnings


def systems(logs: Sequence[Log], pair: Pairing) -> tuple[list[System], list[str]]:
    """The candidates, and notes on their names."""
    groups: list[list[Log]] = []
    by_identity: dict[str, list[list[Log]]] = defaultdict(list)
    for log in logs:
        fitting = [group for group in by_identity[log.identity] if _fits(log, group, pair)]
        if fitting:
            max(fitting, key=lambda group: _likeness(log, group)).append(log)
        else:
            groups.append([log])
            by_identity[log.identity].append(groups[-1])
    prompts = _prompt_names(groups)
    names = [
        _name(group, [other for other in groups if other[0].model == group[0].model], prompts)
        for group in groups
    ]
    found = [
        System(Candidate(name, prompt=g[0].prompt, system=g[0].system, params=_params(g)), g)
        for name, g in zip(_unique(names), groups, strict=True)
    ]
    used = (p for p, name in prompts.items() if any(name in taken for taken in names))
    return found, [f"{prompts[p]} is '{_quotable(p)}'." for p in used]


def _quotable(text: str) -> str:
    """Sealed text is looked for between a message's straight quotes."""
    return shorten(text, 100).replace("'", "’")


def _fits(log: Log, group: Sequence[Log], pair: Pairing) -> bool:
    twin = next((other for other in group if other.part == log.part), None)
    if twin is None:
        return True
    return twin.decoding == log.decoding and not differences([("", twin), ("", log)], pair)


def _likeness(log: Log, group: Sequence[Log]) -> tuple[bool, bool, int]:
    """A part belongs with the parts that were run with it, or else most like it."""
    together = any(log.time == other.time for other in group)
    return together, log.decoding == group[0].decoding, -len(differing([log, group[0]]))


def _params(group: Sequence[Log]) -> dict[str, object]:
    first = group[0]
    shared = {k: v for k, v in first.decoding.items() if all(g.decoding.get(k) == v for g in group)}
    return {**first.params, **shared}


def _prompt_names(groups: Sequence[Sequence[Log]]) -> dict[str, str]:
    labels = {g[0].prompt: g[0].prompt_label for g in groups if g[0].prompt is not None}
    return {text: labels[text] or f"prompt {n}" for n, text in enumerate(labels, 1)}


def _name(group: Sequence[Log], namesakes: Sequence[Sequence[Log]], prompts: dict[str, str]) -> str:
    """The model, with what sets this candidate apart from others of that model."""
    log, own, all_params = group[0], _params(group), list(map(_params, namesakes))
    tags = []
    if log.prompt is not None and any(other[0].prompt != log.prompt for other in namesakes):
        tags.append(prompts[log.prompt])
    tags += [f"{k}={as_text(v)}" for k, v in own.items() if any(p.get(k) != v for p in all_params)]
    twins = [o for other in namesakes for o in other if o.part == log.part]
    terms = ((key, stated(log, key)) for key in differing(twins))
    tags += [f"{key}={value}" for key, value in terms if value and not value.startswith("#")]
    return f"{log.model} ({shorten(', '.join(tags[:3]))})" if tags else log.model


def _unique(names: Sequence[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield f"{name} #{seen[name]}" if names.count(name) > 1 else name
