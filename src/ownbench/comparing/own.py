"""What can be said of a run on a team's own benchmark: its ceiling, its halves, its versions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.comparing.evidence import Evidence
from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.language import say
from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import Ceiling, Link
from ownbench.core.text import normalise, shorten
from ownbench.stats.intervals import unpaired_difference
from ownbench.stats.raters import kappa_of

# Neither can be a rater's name or a label, since those are stripped of outer spaces.
_MODEL, _OTHER = " model", " other"


def ceiling(
    outcomes: Outcomes, ratings: Sequence[Sequence[str]], options: Sequence[str], scale: bool
) -> Ceiling | None:
    """Return each candidate's kappa with the raters, beside theirs with each other."""
    place = {item.id: position for position, item in enumerate(outcomes.items)}
    people = [(item, rater, label) for item, rater, label in ratings if item in place]
    clusters = outcomes.clusters()
    cluster = None if clusters is None else lambda item: int(clusters[place[item]])
    human = kappa_of(people, scale=scale, cluster=cluster)
    if human.value is None or outcomes.answers is None:
        return None
    raters = Counter(item for item, _, _ in people)
    # A scorer may record a long label shortened.
    spelled = {normalise(shorten(option)): option for option in options}
    spelled |= {normalise(option): option for option in options}
    kappas = {}
    for index, candidate in enumerate(outcomes.candidates):
        rows = np.flatnonzero(
            (outcomes.candidate == index) & (outcomes.repeat == 0) & ~np.isnan(outcomes.score)
        )
        said = {}
        for row in rows.tolist():
            item = outcomes.items[outcomes.item[row]]
            own = (
                item.references[0]
                if outcomes.score[row] == 1 and item.references
                else outcomes.answers[row].extracted
            )
            if raters[item.id] > 1:
                said[item.id] = spelled.get(normalise(own or ""), _OTHER)
        if scale:
            # An answer off the scale is as wrong as an answer can be.
            farthest = {
                i: options[0] if 2 * options.index(k) >= len(options) else options[-1]
                for i, _, k in people
            }
            said = {
                item: farthest[item] if label == _OTHER else label for item, label in said.items()
            }
        own_ratings = [(item, _MODEL, label) for item, label in said.items()]
        kappas[candidate.name] = kappa_of(
            [*people, *own_ratings], against=_MODEL, scale=scale, cluster=cluster
        )
    reached = [
        name
        for name, own in kappas.items()
        if own.value is not None and own.value >= human.value - 1e-9
    ]
    return Ceiling(human, kappas, reached)


def _index(outcomes: Outcomes, name: str) -> int:
    return [candidate.name for candidate in outcomes.candidates].index(name)


def _mean(outcomes: Outcomes, name: str) -> Estimate:
    return Evidence(outcomes).score(_index(outcomes, name))


def _scores(outcomes: Outcomes, name: str) -> NDArray[np.float64]:
    row: NDArray[np.float64] = outcomes.per_item(outcomes.score)[_index(outcomes, name)]
    return row


def overfitted(halves: Mapping[str, tuple[Outcomes, Outcomes]]) -> Iterator[str]:
    """Warn of each candidate that does better on its open run than on its sealed one.

    The test is one-sided and corrected. It leaves out the common requests, which both runs hold.
    """
    level = 1 - 2 * 0.05 / max(len(halves), 2)
    for name, runs in halves.items():
        open_, sealed = ({item.id for item in run.items} for run in runs)
        census = open_ & sealed | {item.id for run in runs for item in run.items if item.certain}
        first, second = (_mean_without(census, run, name, level) for run in runs)
        if (unpaired_difference(first, second).low or 0) > 0:
            higher, lower = (figures.score(half.value or 0, (0, 1)) for half in (first, second))
            aside = say(", leaving out the very common requests") if census else ""
            yield (
                say(
                    "{name} does significantly better on the open half ({higher}) than on the "
                    "sealed one ({lower}){aside}. It may have been tuned on the open items; trust "
                    "the sealed score.",
                    name=name,
                    higher=higher,
                    lower=lower,
                    aside=aside,
                )
            )


def _mean_without(ids: set[str], outcomes: Outcomes, name: str, level: float) -> Estimate:
    scores = np.where([item.id in ids for item in outcomes.items], np.nan, _scores(outcomes, name))
    return stats.mean(scores, weights=outcomes.weights(), clusters=outcomes.clusters(), level=level)


def link(name: str, version: int, old: Outcomes, new: Outcomes) -> Link:
    """Carry a score over to a new version of the benchmark, by its change on the shared items."""
    place = {item.id: position for position, item in enumerate(old.items)}
    old_scores = _scores(old, name)
    before = np.array(
        [old_scores[place[item.id]] if item.id in place else np.nan for item in new.items]
    )
    # The earlier answers are taken to vary as much as today's.
    design = Evidence(new).design_of(*[_index(new, name)] * 2)
    change = stats.difference(_scores(new, name), before, **design)
    equated = unpaired_difference(_mean(new, name), change)
    if equated.value is not None:
        value, low, high = (
            min(max(x or 0.0, 0.0), 1.0) for x in (equated.value, equated.low, equated.high)
        )
        equated = Estimate(value, low, high, change.n, "linked through shared items")
    return Link(name, version, _mean(old, name), change, equated)
