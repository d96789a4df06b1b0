"""A stored run as people review it: its distinct answers, and the grades that they have.

A grade is keyed by the request and the answer, and is kept for the whole project. So it serves
every candidate that gives that answer, in this run or a later one.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ownbench import stats
from ownbench.comparing.figures import GradingOf
from ownbench.comparing.results import Comparison, Review
from ownbench.comparing.reviewed.compare import Contest, Position
from ownbench.comparing.reviewed.readings import FAILED, UNMEASURED, Lineup, Marks, Two
from ownbench.core.actions import calls_made
from ownbench.core.errors import InputError
from ownbench.core.json_data import parsed
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.masking.personal import masked_answer
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules
from ownbench.core.text import listing, normalise, squeeze, tidy
from ownbench.core.thinking import stop_sequences, visible
from ownbench.core.types import Benchmark, Candidate, Item, Judgment, Message, Reply, Status
from ownbench.project.store import grades
from ownbench.project.store.database import Database
from ownbench.project.store.grades import Grade
from ownbench.project.store.runs import StoredOutcome, StoredRun
from ownbench.running.judges.panel import answers_in
from ownbench.running.plan import render
from ownbench.running.stored.gradebook import RightOrWrong
from ownbench.running.stored.history import Regraded, stored_outcomes
from ownbench.scoring.judges.kinds import PASSAGES
from ownbench.scoring.votes import ByReview
from ownbench.tables import roles
from ownbench.tables.table import column_role

SHARED = ""
"""The name that a review's grades are stored under: that of no one benchmark."""
RIGHT, WRONG, SAME = "right", "wrong", "same"

_FIRST, _SECOND = "first", "second"
_WORTH = {RIGHT: 1.0, WRONG: 0.0, _FIRST: 1.0, _SECOND: -1.0, SAME: 0.0}
_SHORT_WORDS = 6
_PASSAGES = column_role("passages", PASSAGES)


class DistinctAnswer(NamedTuple):
    """`turns` has what was said in each turn, and `reply` is the first reply that said it."""

    key: str
    position: int
    turns: Sequence[str]
    reply: Reply

    @property
    def text(self) -> str:
        """All that it said and did."""
        calls = "\n".join(map(str, calls_made(self.reply)))
        return "\n\n".join(filter(None, [*self.turns, calls]))


def why_not_reviewable(run: StoredRun, benchmark: Benchmark) -> InputError | None:
    record = run.record
    if record.kind == "suite":
        return InputError("a suite has no answers of its own.", "Name one of its benchmarks.")
    if len(run.candidates) < 2:
        fix = "Add one with -m; `-m logged` is a log's own replies."
        return InputError(f"run {run.id} has one candidate, and a review compares two.", fix)
    if record.stopping:
        cause = f"run {run.id} stopped candidates early, so some of their answers are missing."
        return InputError(cause, "Run it without --until-decided, which reuses its answers.")
    if record.imports or benchmark.scorer["name"] == "likelihood":
        cause = f"run {run.id} may not hold the answers as they were written."
        return InputError(cause, "Run the candidates here, or give their outputs as -m file:PATH.")
    return None


def is_under_review(db: Database, run: StoredRun, benchmark: Benchmark) -> bool:
    """Whether people's grades decide. With no right answers, once they have, they go on to."""
    if run.record.purpose or why_not_reviewable(run, benchmark):
        return False
    if benchmark.scorer["name"] == ByReview.name:
        return True
    last = grades.review_of(db, benchmark.name, run.id)
    return bool(last and (last[0] == run.id or not any(i.references for i in benchmark.items)))


def _form(text: str, request: str) -> str:
    """Return what two answers must share to count as the same.

    To merge two that differ would hide a gap, and to keep them apart only costs reading.
    """
    text = tidy(text)
    if text.startswith(("{", "[")) and isinstance(value := parsed(text), dict | list):
        return json.dumps(value, sort_keys=True)
    if "\n" in text:
        return "\n".join(line.rstrip() for line in text.split("\n"))
    # Where an answer repeats the request's words, their spelling or case may be the task.
    if len(text.split()) <= _SHORT_WORDS and f" {normalise(text)} " not in request:
        return normalise(text)
    return squeeze(text)


@dataclass(frozen=True, eq=False)
class ReviewedRun:
    db: Database
    run: StoredRun
    benchmark: Benchmark

    @cached_property
    def rubric(self) -> str | None:
        last = grades.review_of(self.db, self.benchmark.name, self.run.id)
        return last[1] if last else None

    def asked(self, item: Item) -> Sequence[Message]:
        """Return the request as people see it. A log's own replies were to no prompt of ours."""
        log, benchmark = self.run.record.log, self.benchmark
        if log and log.has_replies:
            benchmark = replace(benchmark, prompt=None, system=None)
        return render(benchmark, Candidate(""), item)

    def beside(self, item: Item) -> dict[str, Any]:
        """Return what else people need in order to grade it: its passages, tools and so on.

        A log keeps only such columns. A table's others may hold candidates' answers, by name.
        """
        needed = (*roles.OF_THE_SCENE, _PASSAGES)
        found = {
            name: value
            for name, value in item.fields.items()
            if value and (self.run.record.log or any(role.has(name) for role in needed))
        }
        others = {"follow-ups": list(item.follow_ups), "rubric": item.rubric}
        return found | {name: value for name, value in others.items() if value}

    def _request_key(self, item: Item) -> str:
        return fingerprint([message_pairs(self.asked(item)), self.beside(item), self.rubric])

    @cached_property
    def _said(self) -> list[list[str] | Judgment]:
        """What each row's reply says in each turn, or why it says nothing."""
        kind, failed = RightOrWrong(), Judgment(status=Status.ERROR)
        return [
            answers_in(kind, row.reply, self._stops[row.link.candidate]) if row.judgment else failed
            for row in self._rows
        ]

    @cached_property
    def _stops(self) -> list[Sequence[str]]:
        return [stop_sequences(candidate.params) for candidate in self.run.candidates]

    @property
    def statuses(self) -> list[Status]:
        return [own.status if isinstance(own, Judgment) else Status.SCORED for own in self._said]

    @cached_property
    def _coded(self) -> tuple[list[DistinctAnswer], list[int]]:
        items = self.benchmark.items
        keys = list(map(self._request_key, items))
        words = [f" {' '.join(map(normalise, item.input.split()))} " for item in items]
        answers: list[DistinctAnswer] = []
        known: dict[str, int] = {}
        codes = []
        for (link, reply, *_), said in zip(self._rows, self._said, strict=True):
            if isinstance(said, Judgment):
                codes.append(FAILED if said.status.measured else UNMEASURED)
                continue
            last = visible(reply.text, self._stops[link.candidate]).text
            turns = self._masked([*said[:-1], last], items[link.position])
            forms = [_form(text, words[link.position]) for text in turns]
            calls = sorted([call.name, _form(call.arguments, "")] for call in calls_made(reply))
            did = [keys[link.position], forms, calls, reply.details.get("state")]
            # The letter keeps a spreadsheet from reading the key as a number.
            key = f"a{fingerprint(did)[:16]}"
            if key not in known:
                known[key] = len(answers)
                answers.append(DistinctAnswer(key, link.position, turns, reply))
            codes.append(known[key])
        return answers, codes

    def _masked(self, turns: list[str], item: Item) -> list[str]:
        """Mask what the log's replies had masked, or those would differ from all and be known."""
        if not ((log := self.run.record.log) and log.is_masked):
            return turns
        return [masked_answer(text, message_pairs(item.messages)) for text in turns]

    @cached_property
    def _rows(self) -> list[StoredOutcome]:
        return list(stored_outcomes(self.db, self.run))

    @property
    def answers(self) -> list[DistinctAnswer]:
        """The distinct answers, by their codes."""
        return self._coded[0]

    @property
    def codes(self) -> list[int]:
        """The code of each row's answer."""
        return self._coded[1]

    def items_asked(self, candidate: int) -> set[str]:
        """Return the ids of the items that a candidate has an answer to."""
        links = (row.link for row in self._rows if row.asked and row.link.candidate == candidate)
        return {self.benchmark.items[link.position].id for link in links}

    def _clusters(self) -> list[list[int]]:
        """Return the sampled items, a conversation at a time, in a random order."""
        groups = defaultdict(list)
        for position, item in enumerate(self.benchmark.items):
            if not item.certain:
                groups[(item.cluster, None) if item.cluster else (None, item.id)].append(position)
        names = list(groups)
        if not self.run.record.log:
            names.sort(key=lambda name: fingerprint(["review", name]))
        # What a budget left unasked is missing by chance, and so is no part of the sample.
        unasked = {row.link.position for row in self._rows if not row.asked}
        asked = [groups[name] for name in names if unasked.isdisjoint(groups[name])]
        return asked or [groups[name] for name in names]

    def contest(self, outcomes: Outcomes, rules: Rules, grading_of: GradingOf) -> Contest:
        """Line the answers up. `outcomes` are the run's, with a judge's scores if it had one."""
        items, clusters = self.benchmark.items, self._clusters()
        tries: list[dict[int, list[int]]] = [defaultdict(list) for _ in self.run.candidates]
        statuses: list[Counter[str]] = [Counter() for _ in tries]
        for number, (row, status) in enumerate(zip(self._rows, self.statuses, strict=True)):
            tries[row.link.candidate][row.link.position].append(number)
            statuses[row.link.candidate][status.value] += 1
        census = [position for position, item in enumerate(items) if item.certain]
        slots = [
            (position, repeat)
            for position in [*census, *(position for each in clusters for position in each)]
            for repeat in range(max(len(own[position]) for own in tries))
        ]
        # A candidate that was asked less often would have given the same answers again.
        rows = np.array(
            [[own[p][r % len(own[p])] if own[p] else -1 for p, r in slots] for own in tries]
        )
        unasked = rows < 0
        low, high = outcomes.scale
        scores = np.where(unasked, np.nan, outcomes.score[rows])
        forecasts = np.clip((scores - low) / (high - low), 0, 1)
        lineup = Lineup(
            items,
            clusters,
            np.array([position for position, _ in slots]),
            np.where(unasked, UNMEASURED, np.array(self.codes)[rows]),
            None if np.isnan(forecasts).all() else forecasts,
            has_more=bool(self.run.record.log and self.run.record.log.has_more),
            unasked=unasked,
        )
        return Contest(outcomes, lineup, list(map(dict, statuses)), rules, grading_of)

    @cached_property
    def code_of(self) -> dict[str, int]:
        return {answer.key: code for code, answer in enumerate(self.answers)}

    def marksheet(self, contest: Contest) -> "Marksheet":
        used = {self.answers[c].key for c in np.unique(contest.lineup.codes).tolist() if c >= 0}
        every = grades.standing(self.db, SHARED)
        own = [grade for grade in every if not used.isdisjoint(grade.question.split())]
        return Marksheet(self, contest, used, own)


def _meanings(grade: Grade) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield what a grade says of single answers, or of pairs in the order of their keys.

    Its `question` lists the keys of the answers that were shown. RIGHT, WRONG and a skip are of
    the first. Otherwise its value is the key of the best, or SAME.
    """
    keys = grade.question.split()
    if grade.value in (RIGHT, WRONG, ""):
        yield (keys[0],), grade.value
        return
    for pair in combinations(sorted(keys), 2):
        if grade.value in (SAME, *pair):
            yield pair, {pair[0]: _FIRST, pair[1]: _SECOND, SAME: SAME}[grade.value]


@dataclass(frozen=True, eq=False)
class Marksheet:
    """The grades of the answers in `used` at one moment, oldest first."""

    reviewed: ReviewedRun
    contest: Contest
    used: set[str]
    grades: Sequence[Grade]

    @cached_property
    def given(self) -> dict[tuple[int, ...], dict[str, str]]:
        """Each person's last word on an answer, or on two, by their codes. A skip is empty."""
        found: dict[tuple[int, ...], dict[str, str]] = defaultdict(dict)
        for grade in self.grades:
            for keys, value in _meanings(grade):
                if self.used.issuperset(keys):
                    found[tuple(map(self.reviewed.code_of.__getitem__, keys))][grade.rater] = value
        return dict(found)

    def holds(self, grade: Grade) -> bool:
        """Whether this person has said this already."""
        codes = self.reviewed.code_of.__getitem__
        said = ((self.given.get(tuple(map(codes, k)), {}), value) for k, value in _meanings(grade))
        return all(own.get(grade.rater) == value for own, value in said)

    @cached_property
    def position(self) -> Position:
        right, better, skipped = dict[int, float](), dict[Two, float](), set[int]()
        for (first, *second), said in self.given.items():
            if not (values := [_WORTH[value] for value in said.values() if value]):
                skipped.add(first)
            elif second:
                pair, sign = (min(first, *second), max(first, *second)), np.sign(second[0] - first)
                better[pair] = float(sign * np.mean(values))
            else:
                right[first] = sum(values) / len(values)
        return self.contest.given(Marks(right, better, skipped))

    def comparison(self, run: RunInfo, warnings: Sequence[str]) -> Comparison:
        result = self.position.comparison(self._summary(), run.benchmark, run, warnings)
        return replace(result, outcomes=self._as_marked(result.outcomes))

    def _as_marked(self, outcomes: Outcomes) -> Outcomes:
        """Put people's grades in the place of any scorer's, for whoever looks at single answers."""
        right = {**self.position.readings.marks.right, FAILED: 0.0}
        codes, statuses = self.reviewed.codes, self.reviewed.statuses
        score = np.array([right.get(code, np.nan) for code in codes])
        unread = (np.array(codes) >= 0) & np.isnan(score)
        status = np.array([STATUS_CODE[each] for each in statuses])
        status[unread] = STATUS_CODE[Status.MISSING]
        reasons = [None if code == UNMEASURED else Judgment() for code in codes]
        answers = Regraded(outcomes.answers or (), reasons)
        marked = replace(
            outcomes, score=score, status=status, answers=answers, counts=None, guessed=None
        )
        own = outcomes.measures[outcomes.metric]
        measure = marked.as_measure(own.label, own.scorer, main=own.main, listed=own.listed)
        return replace(marked, measures={**outcomes.measures, outcomes.metric: measure})

    def _summary(self) -> Review:
        reviewed, run = self.reviewed, self.reviewed.run
        twice = {k: {p: v for p, v in said.items() if v} for k, said in self.given.items()}
        ratings = [
            (k, *each) for k, said in twice.items() if len(said) > 1 for each in said.items()
        ]
        items = {codes: reviewed.answers[codes[0]].position for codes in twice}
        first = listing([judge.name for judge in run.judges]) or reviewed.benchmark.scorer["name"]
        return replace(
            self.position.summary(),
            people=sorted({person for said in self.given.values() for person in said}),
            kappa=stats.agreement(ratings, clusters=items).kappa if ratings else None,
            rubric=reviewed.rubric,
            helped_by=None if self.contest.lineup.forecasts is None else first,
        )
