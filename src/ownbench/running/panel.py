"""The judges of a run, and the calls that they are asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ownbench.core.fingerprint import fingerprint
from ownbench.core.thinking import visible
from ownbench.core.types import (
    Benchmark,
    Candidate,
    Delivery,
    Item,
    Judgment,
    Message,
    Provider,
    Reply,
    Request,
    Status,
)
from ownbench.running.plan import Job, Plan, response_key
from ownbench.running.prompts import render
from ownbench.scoring.grading import answer_of
from ownbench.scoring.judges import prompt
from ownbench.scoring.judges.base import Case, ModelJudge, Sitting, references_for
from ownbench.scoring.judges.kinds import Pairwise

_NOBODY = Candidate("")
_REFUSAL = "(The assistant declined to answer.)"


@dataclass(frozen=True)
class Juror:
    candidate: Candidate
    provider: Provider
    by_logprob: bool

    @property
    def fingerprint(self) -> str:
        """Of all that shapes its verdicts, apart from the prompt."""
        key = response_key(self.candidate, self.provider, Request(Item(""), (Message("user", ""),)))
        return fingerprint([key, self.by_logprob, self.candidate.system])[:16]

    def plan(self, jobs: Sequence[Job] = ()) -> Plan:
        return Plan(self.candidate, self.provider, list(jobs), "judge")

    def jobs(self, item: Item, sitting: Sitting, instructions: str | None) -> list[Job]:
        """One for the whole sitting, or by log-probability one for each question."""
        notes = "\n\n".join(filter(None, [self.candidate.system, instructions]))
        if not self.by_logprob:
            messages = prompt.prompt(sitting, notes)
            return [self.job(Request(item, messages, schema=prompt.schema(sitting)))]
        return [
            self.job(Request(item, prompt.one_word_prompt(sitting, q, notes), options=q.options))
            for q in sitting.questions
        ]

    def job(self, request: Request) -> Job:
        return Job(0, (response_key(self.candidate, self.provider, request), 0), request)


@dataclass(frozen=True)
class Panel:
    """`baseline` is the position of the candidate that a pairwise judge sets the others against."""

    kind: ModelJudge
    jurors: Sequence[Juror]
    baseline: int | None = None

    @property
    def identity(self) -> Mapping[str, Any]:
        return {**self.kind.identity, "jurors": sorted(j.fingerprint for j in self.jurors)}


def answers_in(kind: ModelJudge, reply: Reply, stops: Sequence[str]) -> list[str] | Judgment:
    """The answer to each turn, or the failure that leaves nothing to judge."""
    answer = answer_of(reply, stops)
    if reply.status is Status.REFUSED and kind.grade_refusals:
        answer = visible(reply.text, stops).text or _REFUSAL
    return answer if isinstance(answer, Judgment) else [*reply.details.get("earlier", ()), answer]


def case_of(
    kind: ModelJudge,
    benchmark: Benchmark,
    item: Item,
    own: Sequence[str] | Judgment,
    rival: Sequence[str] | Judgment | None,
) -> Case | Judgment:
    """What the judges are shown, or the judgment where a rule settles it.

    The task is shown without any candidate's own prompt, which could give it away.
    """
    if isinstance(own, Judgment):
        both = isinstance(rival, Judgment) and rival.status.measured
        return Judgment({"score": 0.5}, reason="neither gave a whole answer") if both else own
    if isinstance(kind, Pairwise) and kind.baseline == "reference":
        rival = [references_for(item, turn)[0] for turn in range(len(own))]
    if isinstance(rival, Judgment):
        if not rival.status.measured:
            return Judgment(status=Status.JUDGE_ERROR, reason="the baseline has no answer to meet")
        return Judgment({"score": 1.0}, reason=f"the baseline's answer is {rival.status}")
    # A judge needs no examples, and a stored benchmark has none to show.
    bare = replace(benchmark, delivery=Delivery())
    return Case(item, render(bare, _NOBODY, item), own, rival or ())


def baseline_judgment(own: Sequence[str] | Judgment) -> Judgment:
    """It ties with itself. Its own failures are its rivals' wins, and must not count twice."""
    if isinstance(own, Judgment):
        return Judgment({"score": 0.5, "failed": own.status.value}, reason=own.reason)
    return Judgment({"score": 0.5}, reason="it is the baseline")
