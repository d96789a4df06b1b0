"""A review in progress: what each person reads next, and drawing more when that runs out."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.comparing.results import Comparison
from ownbench.comparing.reviewed.readings import Wanted
from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.core.text import tidy
from ownbench.core.types import LOGGED
from ownbench.features.review.options import ReviewOptions
from ownbench.features.run.api import run_further
from ownbench.project.folder import Project
from ownbench.project.progress import Progress, WarningKeeper
from ownbench.project.store import benchmarks, grades, runs
from ownbench.project.store.database import Database, transaction
from ownbench.project.store.runs import StoredRun
from ownbench.running.candidates import resolve, with_current_terms
from ownbench.running.reuse import edited_since
from ownbench.running.stored.comparison import Gradings, compare_stored
from ownbench.running.stored.reviewed import Marksheet, ReviewedRun, why_not_reviewable
from ownbench.running.tasks import locate
from ownbench.tables.reader import file_fingerprint
from ownbench.tables.records import ReadOptions

# Of the items that one person has read, one in so many goes to a second, up to so many.
_TWICE_ONE_IN, _MOST_TWICE = 4, 20
_SYSTEM = attrgetter("name", "model", "base_url", "prompt", "system", "examples", "version")


class NoMoreError(InputError):
    """More of the log is needed, and it cannot be drawn as things stand."""


class NextDraw(NamedTuple):
    """How many items to run. Candidates that need no more keep `only_items`, by their names."""

    size: int
    only_items: dict[str, set[str]]


class ReviewQueue:
    """Follows a benchmark from one run to the next, as more of its log is drawn."""

    def __init__(self, db: Database, home: Project, run: StoredRun, options: ReviewOptions) -> None:
        self.db, self._options = db, options
        # Drawing more changes the working folder for a while.
        self.home = replace(home, root=home.root.resolve())
        self._budget = options.budget
        self._open(run)
        if self._budget is None and run.record.budget is not None:
            self._budget = run.record.budget - self._spent()

    def _open(self, run: StoredRun) -> None:
        benchmark = benchmarks.load(self.db, run.benchmark)
        if fault := why_not_reviewable(run, benchmark):
            raise fault
        self.name, rubric = benchmark.name, self._options.rubric
        if run.finished:
            with transaction(self.db):
                earlier = ReviewedRun(self.db, run, benchmark).rubric
                rubric = earlier if rubric is None else tidy(rubric) or None
                grades.begin_review(self.db, run.id, self.name, rubric)
        self.reviewed = ReviewedRun(self.db, run, benchmark)
        self._first = result = self.result(reviewed=False)
        gradings = Gradings(self.db, run, benchmark)
        self._contest = self.reviewed.contest(result.outcomes, result.rules, gradings)

    def result(self, *, reviewed: bool = True) -> Comparison:
        run = self.reviewed.run
        candidates = [with_current_terms(each, self.home) for each in run.candidates]
        rules = self.home.rules_for(self.name, run.record.decision)
        benchmark = self.reviewed.benchmark
        return compare_stored(self.db, run, candidates, rules, (), benchmark, reviewed=reviewed)

    def marksheet(self) -> Marksheet:
        return self.reviewed.marksheet(self._contest)

    def waiting(self, sheet: Marksheet, second: str | None = None) -> Iterator[Wanted]:
        """Yield the items to read, in order. A `second` person also gets some that one has read."""
        position, options = sheet.position, self._options
        readings = position.readings
        lists = [position.for_the_verdict()]
        if second and not position.settled:
            lists.insert(0, _to_read_again(sheet, second))
        if options.everything:
            lists.append(readings.without_a_grade(readings.lineup.reading_order))
        elif options.scores:
            lists.append(readings.without_a_grade(position.evidence.for_scores()))
        seen = set()
        for wanted in chain(*lists):
            if wanted.position not in seen:
                seen.add(wanted.position)
                yield wanted

    @property
    def takes_comparisons(self) -> bool:
        """Scores and references need right or wrong. An item that was compared would come again."""
        return not (self._options.scores or self._options.everything)

    def needs_more(self, sheet: Marksheet) -> bool:
        """Whether more of the log could settle the verdict."""
        position = sheet.position
        return position.has_more and not position.settled and bool(position.open_pairs)

    def next_draw(self, sheet: Marksheet) -> NextDraw:
        """Plan to double the draw, for the candidates that still matter."""
        record, position = self.reviewed.run.record, sheet.position
        assert record.log is not None
        size = record.log.size if position.lacks_answers else 2 * record.log.size
        # Other metrics and a pairwise judge need every candidate's answer to every item.
        if (
            record.other_scorers
            or record.baseline is not None
            or sheet.contest.rules.require.bounds
        ):
            return NextDraw(size, {})
        only_items = {
            candidate.name: self.reviewed.items_asked(place)
            for place, candidate in enumerate(record.candidates)
            if place not in position.contenders and candidate.model != LOGGED
        }
        return NextDraw(size, only_items)

    def draw_more(self, draw: NextDraw, progress: Progress) -> int:
        """Run the same contest on more of the log, and return the new run's number.

        It may be called from another thread, and is followed by `go_on_with`.
        """
        log = self.reviewed.run.record.log
        assert log is not None
        with contextlib.chdir(self.home.root / log.folder):
            call = self._call(draw.size)
            progress.note(f"The review needs more of the log. Drawing up to {draw.size:,} items.")
            result = run_further(draw.only_items, **call, progress=_WithoutOpening(progress))
        assert result.run is not None
        return result.run.id

    def go_on_with(self, id_: int) -> None:
        run = runs.latest(self.db, id_=id_)
        assert run is not None
        self._open(run)
        if self._budget is not None:
            self._budget = 0 if run.record.budget_reached else self._budget - self._spent()

    def _spent(self) -> float:
        record, info = self.reviewed.run.record, self._first.run
        judges = chain(record.judge_usage, *(each.judge_usage for each in record.other_scorers))
        spent = [each.spent for each in info.usage] if info else []
        return sum(filter(None, [*spent, *(each["spent"] for each in judges)]))

    def _call(self, size: int) -> dict[str, Any]:
        """Return the arguments of `run`, or say why they would not go on with the same contest."""
        record, home = self.reviewed.run.record, self.home
        again = say(
            "Run the same candidates with `--limit {size}`, and then review again.", size=size
        )
        if not (record.log and record.log.call):
            raise NoMoreError(say("the run cannot be repeated from what was stored."), again)
        call = dict(record.log.call)
        call["read"] = read = ReadOptions(**call.get("read", {}))
        source = locate(call.get("target"), call.get("data"), home)[2] if self._is_there() else None
        if file_fingerprint(source) != record.source:
            raise NoMoreError(say("the log has changed or moved since it was run."), again)
        now = resolve(call.get("models", ()), home, call.get("settings", {}), read)
        edited = any(edited_since(home.root, each) for each in record.sources.values())
        if edited or [_SYSTEM(c) for c, _ in now] != list(map(_SYSTEM, record.candidates)):
            raise NoMoreError(say("a candidate has changed since it was run."), again)
        if self._budget is not None and (self._budget <= 0 or self._ran_out()):
            fix = say("Pass `--budget` to `ownbench review`, with what it may spend.")
            raise NoMoreError(say("the review needs more items, and its budget is spent."), fix)
        changes = {"limit": size, "reuse": True, "fresh": False, "budget": self._budget}
        return call | changes | {"project": home.root}

    def _is_there(self) -> bool:
        log = self.reviewed.run.record.log
        named = log and log.call and (log.call.get("data") or log.call.get("target"))
        return not named or named in self.home.config.benchmarks or Path(named).exists()

    def _ran_out(self) -> bool:
        return self._options.budget is None and self.reviewed.run.record.budget_reached


class _WithoutOpening(WarningKeeper):
    """Drops the notes before a further run's first call, which the first run has given."""

    _has_started = False

    def start(self, task: str, total: int) -> None:
        self._has_started = True
        super().start(task, total)

    def note(self, message: str) -> None:
        if self._has_started:
            super().note(message)


def _to_read_again(sheet: Marksheet, person: str) -> Iterator[Wanted]:
    """Yield a few of the items that just one other person has read, to show how well they agree."""
    read: dict[int, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for codes, said in sheet.given.items():
        for rater, value in said.items():
            if value or rater == person:
                read[sheet.reviewed.answers[codes[0]].position][rater].update(codes)
    lineup = sheet.contest.lineup
    differing = lineup.differ(range(len(lineup.codes)))[lineup.reading_order]
    order = list(dict.fromkeys(lineup.item[lineup.reading_order[differing]].tolist()))
    for position in order[::_TWICE_ONE_IN][:_MOST_TWICE]:
        own = read[position].pop(person, set())
        if len(read[position]) == 1:
            (theirs,) = read[position].values()
            if theirs - own:
                yield Wanted(position, sorted(theirs), sorted(theirs - own))
