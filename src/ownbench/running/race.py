"""The course of a race: who is asked which items next, and what they have scored so far."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ownbench.comparing.metrics import decided_if_graded, with_measures
from ownbench.comparing.referee import contenders
from ownbench.core.outcomes import Outcomes
from ownbench.core.rules import Rules
from ownbench.core.types import Candidate, Item, Judgment
from ownbench.project.store.run_record import RunRecord
from ownbench.running import grading
from ownbench.running.plan import rounds
from ownbench.running.stored.history import OutcomesBuilder
from ownbench.running.stored.measures import Graded
from ownbench.running.stored.other_tries import OtherTries

RULE = {"rule": "until-decided", "version": 2}


class Race:
    """Yields each round's items, and the candidates that are to be asked them.

    `baselines` are those that a judge compares the others with, who need their answers.
    """

    def __init__(
        self, items: Sequence[Item], size: int, rules: Rules, baselines: Collection[int] = ()
    ) -> None:
        self._rounds, self._rules, self._baselines = rounds(items), rules, baselines
        self._done = [0] * size
        self._running: Sequence[int] = range(size)

    def __iter__(self) -> Iterator[tuple[list[int], list[int]]]:
        done = self._done
        while behind := [c for c in self._running if done[c] < len(self._rounds)]:
            # One that is back in the race catches up before the others go on.
            turn = min(done[c] for c in behind)
            asked = sorted(c for c in {*behind, *self._baselines} if done[c] == turn)
            for candidate in asked:
                done[candidate] += 1
            yield self._rounds[turn], asked

    def look(self, outcomes: Outcomes, failed: Collection[int] = ()) -> None:
        """Decide who goes on, from the outcomes so far. Those who have `failed` cannot."""
        self._running = contenders(outcomes, failed, self._rules)


class Scoreboard:
    """The outcomes of a race so far, with the metrics that they will have once they are stored.

    `scorers` has each one's identity by its name, and `limited` names the metrics with limits.
    """

    def __init__(
        self,
        items: Sequence[Item],
        candidates: Sequence[Candidate],
        scorers: Mapping[str, Mapping[str, Any]],
        record: RunRecord,
        limited: Collection[str],
        tries: OtherTries,
    ) -> None:
        self._table = OutcomesBuilder(items, candidates, raced=True)
        self._scorers, self._record, self._tries = scorers, record, tries
        self._wanted = [*limited, *filter(None, [record.metric])]
        self._judgments: list[list[Judgment | None]] = [[] for _ in scorers]

    def add(self, candidate: int, grades: Sequence[grading.Graded]) -> None:
        """Add one answer, with each scorer's grade of it."""
        job, response, _, judgment = grades[0]
        self._table.add(candidate, job.position, job.slot[1], response.reply, judgment)
        for own, graded in zip(self._judgments, grades, strict=True):
            own.append(graded.judgment)

    def outcomes(self) -> Outcomes:
        outcomes, measures = self._table.outcomes(), []
        for place, (name, identity) in enumerate(self._scorers.items()):
            graded = Graded(
                name, identity, outcomes.items, outcomes.item, self._judgments[place], []
            )
            inferred = self._record.inferred and not place
            measures.append(graded.measures(self._wanted, inferred=inferred))
        outcomes = decided_if_graded(with_measures(outcomes, measures), self._record.metric)
        return self._tries.with_luck(outcomes)
