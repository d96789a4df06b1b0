"""A run's candidates set against the other variants that were tried, by the deciding metric."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ownbench.comparing.compare import evidence_of
from ownbench.comparing.metrics import decided_by
from ownbench.comparing.pairing import by_id, paired
from ownbench.comparing.tries import CLEARLY, SHARED, Gap, gaps_by_score, with_luck
from ownbench.core.errors import InputError
from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.types import FROM_ITEMS
from ownbench.project.store import runs
from ownbench.project.store.database import Database
from ownbench.project.store.tried import other_tries
from ownbench.running.stored.history import load_run

_MOST_RUNS_READ = 20


def scorer_of(info: RunInfo, outcomes: Outcomes, metric: str) -> Mapping[str, Any]:
    """Return the identity of the scorer that a metric comes from."""
    return info.scorers.get(outcomes.measures[metric].scorer, info.scorer)


def grade_alike(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Whether two scorers are the same, but for what follows from their items."""
    return all(first.get(k) == second.get(k) for k in {*first, *second}.difference(FROM_ITEMS))


class OtherTries:
    """The tries beside one run. `scorers` has the identity of each of its scorers, by name."""

    def __init__(
        self, db: Database, benchmark: str, run: int, scorers: Mapping[str, Mapping[str, Any]]
    ) -> None:
        self._db, self._scorers = db, scorers
        self._tries = other_tries(db, benchmark, run)
        every = {each.run for own in self._tries.values() for each in own}
        self._latest = sorted(every)[-_MOST_RUNS_READ:]
        self._earlier = cache(self._read)

    def with_luck(self, outcomes: Outcomes) -> Outcomes:
        """Mark the run's candidates that did better than their other tries."""
        if outcomes.metric == next(iter(self._scorers)) and not outcomes.counts:
            return with_luck(outcomes, gaps_by_score(outcomes, self._tries))
        # The store can add up only the first scorer's scores, so these runs must be read.
        gaps = {c.name: self._gaps(outcomes, n) for n, c in enumerate(outcomes.candidates)}
        return with_luck(outcomes, gaps)

    def _read(self, id_: int, metric: str, scorer: str) -> Outcomes | None:
        """Return a run's outcomes by a metric, if it has that from the same scorer."""
        run = runs.latest(self._db, id_=id_)
        assert run is not None
        loaded, info = load_run(self._db, run, run.candidates, wanted=[metric])
        try:
            loaded = decided_by(loaded, metric)
        except InputError:
            return None
        own = self._scorers.get(scorer) or next(iter(self._scorers.values()))
        return loaded if grade_alike(scorer_of(info, loaded, loaded.metric), own) else None

    def _gaps(self, outcomes: Outcomes, index: int) -> Iterator[Gap]:
        metric, tries = outcomes.metric, self._tries.get(outcomes.candidates[index].name, ())
        scorer = outcomes.measures[metric].scorer
        for other in (each for each in tries if each.run in self._latest):
            theirs = outcomes if other.in_this_run else self._earlier(other.run, metric, scorer)
            if theirs is None:
                continue
            own, rival = by_id(outcomes, index, theirs, other.candidate)
            if len(own.positions) > SHARED * len(outcomes.items):
                evidence = evidence_of(paired(own, rival))
                evidence.level = CLEARLY
                yield evidence.difference(0, 1), other.in_this_run
