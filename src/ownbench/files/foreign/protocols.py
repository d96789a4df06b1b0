"""How the protocols of logs differ."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from ownbench.core.imported import Log, Sample
from ownbench.core.text import count, listing

Pairing = Callable[[Log, Sample], Hashable]


def pairing(logs: Iterable[Log]) -> Pairing:
    """Items are paired by content. Where one log holds some content twice, its id counts too."""
    twice = set()
    for log in logs:
        first: dict[str, str] = {}
        twice |= {
            (log.part, s.key)
            for s in log.samples
            if first.setdefault(s.key, s.item.id) != s.item.id
        }
    return lambda log, s: (log.part, s.key, s.item.id if (log.part, s.key) in twice else None)


def stated(log: Log, key: str) -> str | None:
    """None if it is unknown. A task's argument that is absent was not given."""
    own = {"tool": log.tool, "task": log.task, **log.protocol}
    return own.get(key, "none" if key.startswith("argument ") else None)


def differing(logs: Sequence[Log]) -> list[str]:
    keys = dict.fromkeys(["tool", "task", *(key for log in logs for key in log.protocol)])
    return [key for key in keys if len({stated(log, key) for log in logs} - {None}) > 1]


def differences(named: Sequence[tuple[str, Log]], pair: Pairing) -> list[str]:
    """A phrase for each difference between logs of the same part. Each comes with its name."""
    parts = defaultdict(list)
    for name, log in named:
        parts[log.part].append((name, log))
    found: dict[str, str] = {}
    unlike: dict[str, set[Hashable]] = defaultdict(set)
    for own in (own for own in parts.values() if len(own) > 1):
        for key in differing([log for _, log in own]):
            found.setdefault(key, _sides(key, own))
        first: dict[Hashable, str] = {}
        for item, sample in ((pair(log, s), s) for _, log in own for s in log.samples):
            for key, value in sample.terms.items():
                if first.setdefault((item, key), value) != value:
                    unlike[key].add(item)
    if len(parts) > 1:
        # These hold for a whole run, so they show even where no part is shared.
        for key in {"tool", "task"}.intersection(differing([log for _, log in named])):
            found.setdefault(key, _sides(key, named))
    return [*found.values(), *(f"{k} on {count(len(v), 'item')}" for k, v in unlike.items())]


def _sides(key: str, named: Sequence[tuple[str, Log]]) -> str:
    holders: dict[str, dict[str, None]] = defaultdict(dict)
    for name, log in named:
        if (value := stated(log, key)) is not None:
            holders[value][name] = None
    groups = {value: listing(list(names), 3) for value, names in list(holders.items())[:4]}
    if any(value.startswith("#") for value in groups):
        return f"{key} ({' against '.join(groups.values())})"
    return f"{key} ({', '.join(f'{value} for {names}' for value, names in groups.items())})"
