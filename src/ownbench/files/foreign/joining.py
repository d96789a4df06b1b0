"""One task's logs as one table of items and candidates."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ownbench.core.fingerprint import fingerprint
from ownbench.core.imported import Log, Sample
from ownbench.core.text import count, listing, name_key
from ownbench.core.types import Candidate, Item
from ownbench.files import roles
from ownbench.files.design import MOST_SLICES
from ownbench.files.foreign.logs import disagreement, item_means
from ownbench.files.foreign.protocols import Pairing, differences, pairing
from ownbench.files.foreign.systems import System, systems
from ownbench.files.mixing import check_mixing

# MMLU has 57 subjects.
# Imported runs store it, and it is how they say that a model graded them.
JUDGED = "These scores are a model judge's, and it is uncalibrated."
_MOST_GROUPS = 4 * MOST_SLICES
_SLICE_KEYS = set(map(name_key, roles.SLICE_NAMES))


class Row(NamedTuple):
    """`sample` is None where a candidate's logs lack an item."""

    candidate: int
    position: int
    repeat: int
    sample: Sample | None


@dataclass(frozen=True)
class Joined:
    """`sources` name each candidate's tool and logs. `notes` say how the logs were read."""

    items: tuple[Item, ...]
    candidates: Sequence[Candidate]
    sources: Sequence[str]
    rows: Sequence[Row]
    scorer: Mapping[str, Any]
    notes: Sequence[str]
    warnings: Sequence[str]


def join(logs: Sequence[Log], *, mix_protocols: bool, metric_chosen: bool) -> Joined:
    pair = pairing(logs)
    found, notes = systems(logs, pair)
    named = [(system.candidate.name, log) for system in found for log in system.logs]
    warnings = check_mixing(differences(named, pair), mix_protocols)
    weights = _weights(logs)
    items = _items(logs, pair, weights)
    positions = {key: position for position, key in enumerate(items)}
    rows = [row for at, s in enumerate(found) for row in _rows(at, s.logs, positions, pair)]
    warnings += _mismatches(named, pair)
    warnings += (text for system in found for text in _about(system, weights, pair))
    warnings += (text for log in logs for text in log.warnings)
    if any(log.judged for log in logs):
        warnings.insert(0, JUDGED)
    if len(set(weights.values())) > 1:
        notes.append("Subtasks count as they do in the tool's own average, not by their size.")
    metrics, tools = _distinct(log.metric for log in logs), _distinct(map(_tool, logs))
    protocols = sorted({fingerprint([log.part, log.protocol]) for log in logs})
    return Joined(
        items=_sliced(list(items.values())),
        candidates=[system.candidate for system in found],
        sources=list(map(_source, found)),
        rows=rows,
        scorer={
            "name": f"{listing(metrics)} ({listing(tools)})",
            "tool": logs[0].tool,
            "versions": _distinct(log.version for log in logs),
            "protocol": logs[0].protocol if len(protocols) == 1 else fingerprint(protocols),
        },
        notes=[_how_read(logs, metrics, tools, metric_chosen), *notes],
        warnings=_few(_distinct(warnings)),
    )


def _distinct(texts: Iterator[str] | Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _few(warnings: list[str], most: int = 20) -> list[str]:
    if len(warnings) <= most:
        return warnings
    rest = count(len(warnings) - most, "more warning")
    return [*warnings[:most], f"... and {rest} about these logs. --task shows those of a subtask."]


def _tool(log: Log) -> str:
    return f"{log.tool} {log.version}".strip()


def _source(system: System) -> str:
    tools, paths = _distinct(map(_tool, system.logs)), _distinct([g.source for g in system.logs])
    return f"{listing(tools)}: {listing(paths, 2)}"


def _how_read(logs: Sequence[Log], metrics: list[str], tools: list[str], chosen: bool) -> str:
    others = [name for name in logs[0].other_metrics if name not in metrics]
    note = f"Read from logs of {listing(tools)}. The metric is {listing(metrics)}"
    if (scale := logs[0].protocol["scale"]) != "0:1":
        note += f", as a share of the scale {scale}"
    if not others:
        return f"{note}."
    listed = "; ".join(others[:6]) + "; ..." * (len(others) > 6)
    return f"{note}{'' if chosen else ', the headline one'}. --metric picks another: {listed}"


def _weights(logs: Sequence[Log]) -> dict[str, float]:
    """By part, with a mean of about 1."""
    given: dict[str, float] = {}
    for log in logs:
        if log.weight is not None:
            given.setdefault(log.part, log.weight)
    weights = {log.part: given.get(log.part, 1.0) for log in logs}
    if len(set(weights.values())) == 1:
        return dict.fromkeys(weights, 1.0)
    sizes = {log.part: len({sample.item.id for sample in log.samples}) for log in reversed(logs)}
    mean = sum(weights[part] * size for part, size in sizes.items()) / sum(sizes.values())
    return {part: weight / mean for part, weight in weights.items()}


def _items(
    logs: Sequence[Log], pair: Pairing, weights: Mapping[str, float]
) -> dict[Hashable, Item]:
    items: dict[Hashable, Item] = {}
    taken = Counter[str]()
    for log in logs:
        subtask = {"subtask": log.part} if len(weights) > 1 else {}
        for sample in (s for s in log.samples if pair(log, s) not in items):
            id_ = "/".join(filter(None, [log.part, sample.item.id]))
            taken[id_] += 1
            items[pair(log, sample)] = replace(
                sample.item,
                id=id_ if taken[id_] == 1 else f"{id_}~{taken[id_]}",
                slices=subtask or sample.item.slices,
                frequency=weights[log.part],
            )
    return items


def _sliced(items: Sequence[Item]) -> tuple[Item, ...]:
    """Without subtasks, by the fields that are named like slices and form a few groups."""
    if any(item.slices for item in items):
        return tuple(items)
    fields = {name: None for item in items for name in item.fields}
    most = min(_MOST_GROUPS, len(items) / 2)
    names = [
        name
        for name in fields
        if name_key(name) in _SLICE_KEYS and 2 <= len({i.fields.get(name) for i in items}) <= most
    ]
    return tuple(replace(i, slices={n: i.fields.get(n) or "(blank)" for n in names}) for i in items)


def _rows(
    candidate: int, logs: Sequence[Log], positions: Mapping[Hashable, int], pair: Pairing
) -> Iterator[Row]:
    own = defaultdict(list)
    for log in logs:
        for sample in log.samples:
            own[positions[pair(log, sample)]].append(sample)
    for position in range(len(positions)):
        samples: Sequence[Sample | None] = own.get(position) or [None]
        yield from (Row(candidate, position, n, sample) for n, sample in enumerate(samples))


def _mismatches(named: Sequence[tuple[str, Log]], pair: Pairing) -> Iterator[str]:
    """Ids that merely moved, as in a shuffled run, are no mismatch."""
    held: dict[Log, set[Hashable]] = {g: {pair(g, s) for s in g.samples} for _, g in named}
    first: dict[tuple[str, str], tuple[str, Log, Hashable]] = {}
    clashes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, log in named:
        for sample in log.samples:
            own = pair(log, sample)
            other, theirs, key = first.setdefault((log.part, sample.item.id), (name, log, own))
            if own not in held[theirs] or key not in held[log]:
                clashes[other, name]["/".join(filter(None, [log.part, sample.item.id]))] = None
    for (a, b), ids in clashes.items():
        who = f"the logs of {listing(_distinct([a, b]))}"
        yield (
            f"In {who}, different items stand under {count(len(ids), 'id')} "
            f"({listing(list(ids), 4)}). They are kept apart, and paired only by their content."
        )


def _about(system: System, weights: Mapping[str, float], pair: Pairing) -> Iterator[str]:
    name, logs = system.candidate.name, system.logs
    keys = [{pair(log, sample) for sample in log.samples} for log in logs]
    if sum(map(len, keys)) > len(set().union(*keys)):
        yield (
            f"{name}: {count(len(logs), 'log')} of this model have the same settings, so answers "
            "to the same item count as repeats."
        )
    parts, first = {log.part for log in logs}, logs[0]
    if first.parts and len(parts) < first.parts:
        yield (
            f"{name}: its logs cover {len(parts)} of the {first.parts} subtasks of {first.task} "
            f"({listing(sorted(parts), 3)})."
        )
    elif first.overall is not None and len(logs) == first.parts:
        means = [(weights[log.part], mean) for log in logs for mean in item_means(log.samples)]
        if means and len({log.time for log in logs}) == 1:
            ours = sum(w * mean for w, mean in means) / sum(w for w, _ in means)
            yield disagreement(f"{name} on {first.task}", first.tool, ours, first.overall)
