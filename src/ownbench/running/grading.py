"""Grading a run's answers, apart from those that this scorer has graded before."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ownbench.core.fingerprint import fingerprint
from ownbench.core.thinking import stop_sequences
from ownbench.core.types import Judgment, Response, Scorer
from ownbench.core.version import __version__
from ownbench.running.plan import Job, Plan
from ownbench.scoring.grading import grade
from ownbench.store import judgments
from ownbench.store.database import Database
from ownbench.store.responses import Slot

_AT_A_TIME = 5000
# A user's scorer may be slow or paid for, so its grades are saved at least this often.
_SAVE_SECONDS = 1.0


class Graded(NamedTuple):
    """A failed call has no judgment."""

    job: Job
    response: Response
    judgment_id: int | None
    judgment: Judgment | None


class Grader:
    def __init__(
        self,
        db: Database,
        scorer: Scorer,
        item_ids: Sequence[int],
        answers: Mapping[Slot, Response],
    ) -> None:
        self._db = db
        self._scorer = scorer
        self._author = f"{scorer.identity['name']}@{fingerprint([scorer.identity, __version__])}"
        self._item_ids = item_ids
        self._answers = answers

    def grade(self, plan: Plan) -> Iterator[Graded]:
        stops = stop_sequences(plan.candidate.params)
        for start in range(0, len(plan.jobs), _AT_A_TIME):
            jobs = plan.jobs[start : start + _AT_A_TIME]
            answered = [(job, self._answers[job.slot]) for job in jobs]
            known = self._with_new_grades(answered, stops)
            for job, response in answered:
                found = known.get((self._item_ids[job.position], response.id), (None, None))
                yield Graded(job, response, *found)

    def _with_new_grades(
        self, answered: Sequence[tuple[Job, Response]], stops: Sequence[str]
    ) -> dict[tuple[int, int], tuple[int, Judgment]]:
        known = judgments.find_grades(self._db, self._author, (r.id for _, r in answered))
        made: list[tuple[int, int, Judgment]] = []

        def save() -> None:
            ids = judgments.save_grades(self._db, self._author, made) if made else ()
            for id_, (item, response, judgment) in zip(ids, made, strict=True):
                known[item, response] = id_, judgment
            made.clear()

        saved = time.monotonic()
        for job, response in answered:
            item = self._item_ids[job.position]
            if response.reply.status.measured and (item, response.id) not in known:
                judgment = grade(self._scorer, job.request.item, response.reply, stops)
                made.append((item, response.id, judgment))
                if time.monotonic() - saved > _SAVE_SECONDS:
                    save()
                    saved = time.monotonic()
        save()
        return known
