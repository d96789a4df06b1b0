"""The page on which people read the answers that differ, blind to whose each is and to who leads.

A screen's id lists the keys of the answers on it. The first is the one that is asked about.
"""

import contextvars
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

from ownbench.comparing import cells
from ownbench.comparing.reviewed.readings import Wanted
from ownbench.core.actions import trajectory_of
from ownbench.core.errors import InputError
from ownbench.core.language import Language, say
from ownbench.features.labels.queue import LEASE_SECONDS, Person
from ownbench.features.report.api import decision_page
from ownbench.features.review.progress import shown_progress
from ownbench.features.review.queue import NextDraw, NoMoreError, ReviewQueue
from ownbench.project.progress import Progress, WithoutRepeats
from ownbench.project.store import events, grades, seals
from ownbench.project.store.grades import Grade
from ownbench.render.page import as_page
from ownbench.render.rich_text import rich
from ownbench.render.translation import shown_in, shown_text
from ownbench.running.stored.reviewed import RIGHT, SAME, SHARED, WRONG, DistinctAnswer, Marksheet
from ownbench.tables.table import as_text
from ownbench.web.annotation.base import Click, Roster, State
from ownbench.web.annotation.graded import GradesPage
from ownbench.web.conversation import passages_column, passages_of, request_view, turns_view


class _Drawing:
    """More of the log being asked, in a thread. It ends with a new `run`, or a `fault`."""

    def __init__(self, queue: ReviewQueue, draw: NextDraw, progress: Progress) -> None:
        self.run: int | None = None
        self.fault: str | None = None
        work = contextvars.copy_context().run
        threading.Thread(target=work, args=[self._draw, queue, draw, progress], daemon=True).start()

    def _draw(self, queue: ReviewQueue, draw: NextDraw, progress: Progress) -> None:
        try:
            self.run = queue.draw_more(draw, progress)
        except Exception as error:
            progress.warn(f"No more can be drawn: {error}")
            # An error may quote an item, and the terminal's is redacted.
            self.fault = (
                error.message if isinstance(error, NoMoreError) else say("The terminal says why.")
            )


class ReviewPage(GradesPage[Marksheet]):
    def __init__(
        self, queue: ReviewQueue, people: Sequence[str], progress: Progress, *, new_links: bool
    ) -> None:
        worked = (grade.rater for grade in queue.marksheet().grades)
        roster = Roster(queue.db, queue.name, {"reviewer": people}, worked, new_links=new_links)
        super().__init__(queue.db, roster)
        self._queue, self._progress = queue, progress
        self._once = WithoutRepeats(progress)
        self._drawing: _Drawing | None = None
        self._leases: dict[str, tuple[int, float]] = {}
        self._shown: set[tuple[str, str]] = set()

    def _read(self) -> Marksheet:
        return self._queue.marksheet()

    def _show(self, person: Person, item: str | None) -> tuple[Marksheet, State]:
        if self._drawing and self._drawing.run:
            self._queue.go_on_with(self._drawing.run)
            self._drawing, self._leases = None, {}
        sheet = self._read()
        shown = self._named(sheet, item or "") or self._next(sheet, person.name)
        review = sheet.position.summary()
        state = {
            "benchmark": self._queue.name,
            "round": 0,
            "kind": "review",
            "options": (),
            "rubric": sheet.reviewed.rubric,
            "read": review.read,
            "progress": shown_progress(sheet, review),
            "item": shown and self._view(sheet, person, shown),
        }
        return sheet, state if shown else state | self._ending(sheet)

    def _named(self, sheet: Marksheet, screen: str) -> list[DistinctAnswer] | None:
        keys, reviewed = screen.split(), sheet.reviewed
        if not keys or not sheet.used.issuperset(keys) or len(set(keys)) < len(keys):
            return None
        answers = [reviewed.answers[reviewed.code_of[key]] for key in keys]
        return answers if len({each.position for each in answers}) == 1 else None

    def _waiting(self, sheet: Marksheet, name: str) -> Iterator[Wanted]:
        return self._queue.waiting(sheet, name if len(self.people) > 1 else None)

    def _next(self, sheet: Marksheet, name: str) -> list[DistinctAnswer] | None:
        """Pick the item that this person has begun; else the first that is on nobody's screen."""
        now, own = time.monotonic(), self._leases.get(name, (None, 0))[0]
        held = {at for at, since in self._leases.values() if now - since < LEASE_SECONDS} - {own}
        first: list[Wanted] = []
        for wanted in self._waiting(sheet, name):
            first.append(wanted)
            if wanted.position == own or len(first) > len(self.people) + 2:
                break
        if not first:
            return None
        wanted = min(first, key=lambda each: (each.position != own, each.position in held))
        # The keys are hashes, so their order says nothing of the candidates.
        shown, unread = (
            sorted(sheet.reviewed.answers[code] for code in codes) for codes in wanted[1:]
        )
        return [unread[0], *(each for each in shown if each is not unread[0])]

    def _view(
        self, sheet: Marksheet, person: Person, shown: Sequence[DistinctAnswer]
    ) -> dict[str, Any]:
        reviewed, position = sheet.reviewed, shown[0].position
        item = reviewed.benchmark.items[position]
        self._leases[person.name] = position, time.monotonic()
        if (person.name, item.id) not in self._shown:
            self._shown.add((person.name, item.id))
            seen = replace(item, half="sealed" if seals.load(self._db).touching(item) else "open")
            events.add(self._db, self._queue.name, "shown", person.name, [seen])

        def answer(own: DistinctAnswer) -> dict[str, Any]:
            said = sheet.given.get((reviewed.code_of[own.key],), {})
            steps = [step for step in trajectory_of(own.reply) or () if step.role != "system"]
            return {
                "key": own.key,
                "turns": [rich(text) for text in own.turns if text],
                "steps": turns_view(steps),
                "mark": said.get(person.name),
            }

        beside = reviewed.beside(item).items()
        return request_view(reviewed.asked(item), passages_of(item)) | {
            "id": " ".join(each.key for each in shown),
            "fields": [(k, rich(as_text(v))) for k, v in beside if k != passages_column(item)],
            "compares": len(shown) > 1 and self._queue.takes_comparisons,
            "answers": list(map(answer, sorted(shown))),
        }

    def _ending(self, sheet: Marksheet) -> State:
        """Say why nothing is waiting: more is being drawn, it cannot be, or the reading is over."""
        if self._queue.needs_more(sheet):
            if self._drawing is None:
                self._drawing = _Drawing(self._queue, self._queue.next_draw(sheet), self._progress)
            fault = self._drawing.fault
            return {"stuck": _in_each_language(fault)} if fault else {"drawing": True}
        self._once.note("Nothing more needs reading. Ctrl-C stops, and shows the verdict.")
        decision = self._queue.result().decision
        verdict = {"headline": cells.headline(decision), "reason": decision.reason}
        return {"verdict": {name: _in_each_language(text) for name, text in verdict.items()}}

    def report(self, language: Language) -> str:
        """Return the decision page, once it can no longer sway anyone's grades."""
        sheet = self._read()
        if not sheet.position.settled and (
            self._queue.needs_more(sheet) or next(self._queue.waiting(sheet), None)
        ):
            raise InputError(say("the report would show who leads."), say("Read on."))
        with shown_in(language):
            return as_page(decision_page(self._queue.result()))

    def _checked(self, stored: Marksheet, person: Person, round_: int, click: Click) -> Click:
        keys = [each.key for each in self._named(stored, click.item) or ()]
        allowed = [RIGHT, WRONG, *([SAME, *keys] if len(keys) > 1 else [])]
        if not keys or (
            click.action != "skip" and (click.action != "label" or click.value not in allowed)
        ):
            raise InputError(say("this link cannot do that."), say("Reload the page."))
        return click._replace(value="") if click.action == "skip" else click

    def _revision(self, stored: Marksheet, person: Person, item: str) -> int:
        return grades.changes(self._db, SHARED, item, person.name)

    def _add(self, stored: Marksheet, person: Person, click: Click) -> None:
        grades.add(self._db, SHARED, [Grade(click.item, click.who, click.value, click.note)], "web")


def _in_each_language(text: str) -> dict[str, str]:
    found = {}
    for language in get_args(Language):
        with shown_in(language):
            found[language] = shown_text(text)
    return found
