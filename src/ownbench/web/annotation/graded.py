"""What grading and reviewing share: each click is stored as a grade."""

from typing import TypeVar

from ownbench.features.labels.queue import Person
from ownbench.project.store import grades
from ownbench.running.stored.gradebook import Gradebook
from ownbench.running.stored.reviewed import Marksheet
from ownbench.web.annotation.base import AnnotationPage, Click

Grades = TypeVar("Grades", bound=Gradebook | Marksheet)


class GradesPage(AnnotationPage[Grades]):
    def _clicks(self, stored: Grades, person: Person) -> list[Click]:
        return [
            Click(g.question, g.rater, "label" if g.value else "skip", g.value, g.note, g.id)
            for g in stored.grades
            if g.rater == person.name
        ]

    def _answer(self, stored: Grades, person: Person, item: str) -> Click | None:
        own = [click for click in self._clicks(stored, person) if click.item == item]
        return own[-1] if own and own[-1].value else None

    def _take_back(self, stored: Grades, person: Person, click: Click) -> None:
        grades.undo(self._db, click.id)
