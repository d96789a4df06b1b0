"""Labels that were asked for because other raters disagreed.

Such a label is no independent opinion. Counted as one, it makes the disputed items weigh three
times as much in kappa, and turns a third of their disagreement into agreement in alpha. So both
are computed without it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import scipy

Sheets = Mapping[Hashable, Mapping[Hashable, Any]]
"""Each item's labels by rater, in the order in which they were given."""

_FALSE_ALARMS = 0.01
_LEAST_ODDS = 5


def tie_breaks(sheets: Sheets) -> set[tuple[Hashable, Hashable]]:
    """The (item, rater) of each label that settled a dispute. Every item keeps two labels."""
    shared = {item: given for item, given in sheets.items() if len(given) > 1}
    if len({len(given) for given in shared.values()}) < 2:
        return set()
    settlers = _settlers(shared)
    found = set()
    for item, given in shared.items():
        extra = [rater for rater in reversed(list(given)) if rater in settlers]
        found |= {(item, rater) for rater in extra[: len(given) - 2]}
    return found or _taken_in_turn(shared)


def _discord(labels: Iterable[Any]) -> float:
    """The share of pairs of these labels that differ."""
    counts = Counter(labels).values()
    pairs = sum(counts) * (sum(counts) - 1)
    return 1 - sum(count * (count - 1) for count in counts) / pairs if pairs else 0.0


def _settlers(sheets: Sheets) -> set[Hashable]:
    """The raters who add a label mostly where the others disagree.

    Their own labels play no part in this, so a rater who is merely bad is never taken for one.
    """
    discord = {item: _discord(given.values()) for item, given in sheets.items()}
    all_discord, all_labels = sum(discord.values()), sum(map(len, sheets.values()))
    labelled = defaultdict(list)
    for item, given in sheets.items():
        for rater in given:
            labelled[rater].append(item)
    found = set()
    for rater, items in labelled.items():
        labels, rest = sum(len(sheets[item]) for item in items), len(sheets) - len(items)
        if not rest or labels / len(items) < (all_labels - labels) / rest + 0.5:
            continue
        here = sum(_discord(v for k, v in sheets[item].items() if k != rater) for item in items)
        elsewhere = all_discord - sum(discord[item] for item in items)
        if _drawn_to_disputes(here, len(items), elsewhere, rest, len(labelled)):
            found.add(rater)
    return found


def _taken_in_turn(sheets: Sheets) -> set[tuple[Hashable, Hashable]]:
    """The further labels of a team that labels in pairs, and whose members settle each other's."""
    pairs = [given for given in sheets.values() if len(given) == 2]
    more = {item: given for item, given in sheets.items() if len(given) > 2}
    team = {rater for given in pairs for rater in given}
    if not pairs or 2 * sum(given.keys() <= team for given in more.values()) <= len(more):
        return set()
    here = sum(len(set(given.values())) > 1 for given in more.values())
    # More labels have more chances to differ, even if the items were picked at random.
    chances = sum(len(given) - 1 for given in more.values()) / len(more)
    elsewhere = min(chances * sum(_discord(given.values()) for given in pairs), len(pairs))
    if not _drawn_to_disputes(here, len(more), elsewhere, len(pairs), 1):
        return set()
    found = set()
    for item, given in more.items():
        # A file may have lost the order, but it was a pair that disagreed who came first.
        first, *others = given
        second = next((rater for rater in others if given[rater] != given[first]), others[0])
        found |= {(item, rater) for rater in others if rater != second}
    return found


def _drawn_to_disputes(here: float, n: int, elsewhere: float, rest: int, tests: int) -> bool:
    """Whether `here` disputes in `n` items are far more than `elsewhere` in the `rest`."""
    if here == n and elsewhere < 1e-9:
        return True
    if here * (rest - elsewhere) <= _LEAST_ODDS * elsewhere * (n - here) or not here:
        return False
    # The binomial chance that so many of all disputes fall on these items.
    chance = scipy.special.betainc(here, max(elsewhere, 0) + 1, n / (n + rest))
    return bool(chance < _FALSE_ALARMS / tests)
