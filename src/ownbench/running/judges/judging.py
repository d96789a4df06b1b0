"""Having a panel judge a run's answers. Its calls are stored, priced and gated like any other."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.masking.personal import masked_answer
from ownbench.core.provenance import Losses, Usage
from ownbench.core.text import shorten
from ownbench.core.thinking import stop_sequences
from ownbench.core.types import Benchmark, Judgment, Reply, Response, Status
from ownbench.project.store import responses
from ownbench.project.store.database import transaction
from ownbench.project.store.responses import UNASKED, Slot
from ownbench.project.store.runs import Link, StoredOutcome
from ownbench.running.collect import Collector
from ownbench.running.grading import Graded
from ownbench.running.judges.panel import Juror, Panel, answers_in, baseline_judgment, case_of
from ownbench.running.kept_labels import KeptLabels
from ownbench.running.plan import Job, Plan, stored
from ownbench.running.stored.history import UsageCounter
from ownbench.scoring.base import answer_of
from ownbench.scoring.judges.base import Case, Questionnaire
from ownbench.scoring.judges.kinds import Pairwise
from ownbench.scoring.judges.prompt import Read, UnreadableError, read_verdict, reminded


@dataclass
class JudgeRequest:
    """One questionnaire put to one juror. `outcome` is its verdict, or why there is none."""

    juror: Juror
    questionnaire: Questionnaire
    jobs: list[Job]
    outcome: Read | str = ""
    unreadable: bool = False
    """Whether a reply came that holds no verdict."""

    def read(self, answers: Mapping[Slot, Response], *, quote: bool = False) -> None:
        """Take the outcome from the juror's replies. `quote` lets it cite an unreadable one."""
        try:
            self.outcome, self.unreadable = self._verdict(answers), False
        except UnreadableError as error:
            said = f": '{shorten(error.said, 60)}'" if quote and error.said else ""
            self.outcome, self.unreadable = f"its verdict could not be read ({error}){said}", True

    def _verdict(self, answers: Mapping[Slot, Response]) -> Read | str:
        replies = [answers[job.slot].reply for job in self.jobs]
        for reply in (reply for reply in replies if not reply.status.measured):
            return str(reply.error)
        if self.juror.by_logprob:
            keys = [question.key for question in self.questionnaire.questions]
            odds = (f"{r.text}, with a probability of {r.details['chance']:.0%}" for r in replies)
            return Read(dict(zip(keys, (r.text for r in replies), strict=True)), "; ".join(odds))
        text = answer_of(replies[0], ())
        if isinstance(text, Judgment):
            raise UnreadableError(text.reason)
        return read_verdict(text, self.questionnaire)

    def remind(self) -> None:
        """Ask again, with a reminder of the form that a verdict must have."""
        request = self.jobs[0].request
        self.jobs = [self.juror.job(replace(request, messages=reminded(request.messages)))]


@dataclass
class AnswerToJudge:
    """One answer. `case` is its judgment already, where a rule settles it."""

    candidate: int
    job: Job
    case: Case | Judgment | None
    requests: list[JudgeRequest] = field(default_factory=list)


def answers_to_judge(
    panel: Panel,
    benchmark: Benchmark,
    plans: Sequence[Plan],
    replies: Mapping[Slot, Reply],
    only: Sequence[int] | None = None,
) -> Iterator[AnswerToJudge]:
    """Yield each answer, or those of `only` some candidates, with its requests.

    The plans must cover the same items in order.
    """
    kind = panel.kind

    def answers(index: int, place: int) -> list[str] | Judgment:
        job = plans[index].jobs[place]
        reply = replies[job.slot]
        if not reply.status.measured:
            return Judgment(status=Status.ERROR)
        said = answers_in(kind, reply, stop_sequences(plans[index].candidate.params))
        if isinstance(said, Judgment) or not panel.masks_answers:
            return said
        return [masked_answer(text, message_pairs(job.request.item.messages)) for text in said]

    for index in range(len(plans)) if only is None else only:
        for place, job in enumerate(plans[index].jobs):
            own, item = answers(index, place), job.request.item
            if isinstance(own, Judgment) and not own.status.measured:
                yield AnswerToJudge(index, job, None)
            elif index == panel.baseline:
                yield AnswerToJudge(index, job, baseline_judgment(own))
            else:
                rival = None if panel.baseline is None else answers(panel.baseline, place)
                case = case_of(kind, benchmark, item, own, rival, replies[job.slot])
                requests = [
                    JudgeRequest(
                        juror, questionnaire, juror.jobs(item, questionnaire, kind.instructions)
                    )
                    for questionnaire in (
                        kind.with_media(case, kind.questionnaires(case))
                        if isinstance(case, Case)
                        else ()
                    )
                    for juror in panel.jurors
                ]
                yield AnswerToJudge(index, job, case, requests)


def juror_plans(panel: Panel, requests: Sequence[JudgeRequest]) -> list[Plan]:
    """Return a plan for each juror, with its share of the requests."""
    return [
        juror.plan([job for each in requests if each.juror is juror for job in each.jobs])
        for juror in panel.jurors
    ]


class Judging:
    def __init__(
        self,
        panel: Panel,
        benchmark: Benchmark,
        item_ids: Sequence[int],
        collector: Collector,
        kept_labels: KeptLabels | None,
    ) -> None:
        self._kept = kept_labels
        self._panel, self._benchmark, self._item_ids = panel, benchmark, item_ids
        self._collector, self._db = collector, collector.journal.db
        self._author = f"{panel.kind.name}@{fingerprint(panel.identity)}"
        self._used: dict[str, dict[Slot, bool]] = defaultdict(dict)

    async def judge(
        self, plans: Sequence[Plan], only: Sequence[int] | None = None
    ) -> list[tuple[int, Graded]]:
        """Grade each answer, or those of `only` some candidates, and pair it with its candidate."""
        answers = self._collector.answers
        slots = (job.slot for plan in plans for job in plan.jobs)
        replies = {slot: answers[slot].reply for slot in slots if slot in answers}
        every = list(answers_to_judge(self._panel, self._benchmark, plans, replies, only))
        requests = [request for answer in every for request in answer.requests]
        await self._ask(requests)
        again = [request for request in requests if request.unreadable]
        for request in again:
            request.remind()
        await self._ask(again)
        # So that the next run tries once more, as it does after any other failure.
        responses.supersede(self._db, {r.jobs[0].slot[0] for r in again if r.unreadable})
        return self._saved(every)

    def usage(self, losses: dict[str, Losses]) -> list[Usage]:
        """Return each juror's usage. It takes theirs out of `losses`, so that those count once."""
        result = []
        for juror in self._panel.jurors:
            tally = UsageCounter(juror.candidate, juror.provider.destination)
            for slot, reused in self._used[juror.candidate.name].items():
                response = self._collector.answers[slot]
                graded = Judgment() if response.reply.status.measured else None
                link = Link(0, 0, 0, response.id, None, reused)
                asked = response.key != UNASKED
                tally.add(StoredOutcome(link, response.reply, response.created, asked, graded))
            result.append(tally.usage(losses.pop(juror.plan().label, Losses())))
        return result

    async def _ask(self, requests: Sequence[JudgeRequest]) -> None:
        plans, answers = juror_plans(self._panel, requests), self._collector.answers
        with transaction(self._db):
            self._collector.attempt.set_aside(self._db, plans)
        answers.update({s: r for s, r in stored(self._db, plans).items() if s not in answers})
        for plan in plans:
            for job in plan.jobs:
                self._used[plan.candidate.name].setdefault(job.slot, job.slot in answers)
        await self._collector.collect(plans, more=True)
        for request in requests:
            request.read(answers)
            if request.unreadable and not self._collector.gate.seal_of(request.jobs[0].request):
                request.read(answers, quote=True)

    def _saved(self, every: Sequence[AnswerToJudge]) -> list[tuple[int, Graded]]:
        answers = self._collector.answers
        made = [self._judgment(answer) for answer in every]
        rows = [
            (self._item_ids[answer.job.position], answers[answer.job.slot].id, judgment)
            for answer, judgment in zip(every, made, strict=True)
            if judgment
        ]
        ids = iter(responses.save_grades(self._db, self._author, rows))
        return [
            (
                answer.candidate,
                Graded(answer.job, answers[answer.job.slot], next(ids) if j else None, j),
            )
            for answer, j in zip(every, made, strict=True)
        ]

    def _judgment(self, answer: AnswerToJudge) -> Judgment | None:
        """A jury's score is its jurors' median. It needs them all, or it would be another jury."""
        if (
            answer.case
            and self._kept
            and (lost := self._kept.unanswerable(answer.job.request.item))
        ):
            return lost
        if not isinstance(answer.case, Case):
            return answer.case
        opinions, failures = {}, []
        for juror in self._panel.jurors:
            outcomes = [each.outcome for each in answer.requests if each.juror is juror]
            reads = [outcome for outcome in outcomes if isinstance(outcome, Read)]
            if len(reads) == len(outcomes):
                opinions[juror.candidate.name] = self._opinion(answer.case, reads)
            else:
                why = next(outcome for outcome in outcomes if isinstance(outcome, str))
                failures.append(f"no verdict from {juror.candidate.name}: {why}")
        lengths = [sum(map(len, side)) for side in (answer.case.answers, answer.case.rival)]
        values: dict[str, Any] = {"jurors": opinions, "lengths": lengths}
        if failures:
            return Judgment(values, Status.JUDGE_ERROR, None, failures[0], author_kind="model")
        score = statistics.median(opinion["score"] for opinion in opinions.values())
        nearest = min(opinions.values(), key=lambda opinion: abs(opinion["score"] - score))
        said = "; ".join(", ".join(verdict.values()) for verdict in nearest["verdicts"])
        values["score"] = score
        return Judgment(values, Status.SCORED, said, nearest["reason"], author_kind="model")

    def _opinion(self, case: Case, reads: Sequence[Read]) -> dict[str, Any]:
        kind, verdicts = self._panel.kind, [read.verdict for read in reads]
        return {
            "score": kind.score(case.item, verdicts),
            "verdicts": verdicts,
            "reason": " | ".join(shorten(read.reason, 2000) for read in reads if read.reason),
            **({"orders": kind.orders(verdicts)} if isinstance(kind, Pairwise) else {}),
        }
