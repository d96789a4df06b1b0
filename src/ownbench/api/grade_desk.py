"""The desk at which people grade answers, blind to the candidate and to the judge."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ownbench.api.desk import Links
from ownbench.api.judged import JudgedRun
from ownbench.core.errors import InputError
from ownbench.core.text import normalise, squeeze
from ownbench.core.types import Item
from ownbench.curation.grading import Ask, Drawn, Gradebook, checked_grade
from ownbench.curation.labelling import LONGEST_LABEL
from ownbench.curation.queue import LEASE_SECONDS, Person
from ownbench.store import events, grades, labels, seals
from ownbench.store.database import transaction
from ownbench.store.grades import Grade


class GradeDesk(Links):
    def __init__(self, judged: JudgedRun, raters: Sequence[str], *, new_links: bool) -> None:
        self._db, self._name, self._kind = judged.db, judged.name, judged.kind.name
        self._drawn, self._sealed = judged.drawn, seals.load(judged.db)
        self._leases: dict[str, tuple[int, float]] = {}
        self._shown: set[tuple[str, str]] = set()
        self.people = {}
        spelling = {normalise(rater): rater for rater in self._book().given}
        known = raters or labels.raters(self._db, self._name, "grader") or ["rater-1", "rater-2"]
        for name in map(squeeze, known):
            if not name:
                raise InputError("a rater's name is blank.", "Give each a name.")
            name = spelling.setdefault(normalise(name), name)
            token = labels.token_for(self._db, self._name, name, "grader", renew=new_links)
            self.people[token] = Person(name, False)

    def state(self, person: Person, item: str | None = None) -> dict[str, Any]:
        book = self._book()
        waiting = list(book.waiting(person.name))
        next_ = book.asks[item] if item else self._next(waiting, person.name)
        return {
            "benchmark": self._name,
            "round": 0,
            "kind": "grade",
            "options": next_[1].question.options if next_ else (),
            "rubric": dict(next_[1].sitting.material).get("Rubric") if next_ else None,
            "name": person.name,
            "adjudicates": False,
            "done": sum(person.name in book.scores(each) for each in book.cases),
            "left": len(waiting),
            "can_undo": person.name in book.given,
            "item": next_ and self._view(person, *next_),
        }

    def click(
        self, person: Person, round_: int, item: str, action: str, value: str, note: str
    ) -> dict[str, Any]:
        with transaction(self._db):
            book = self._book()
            if (
                item not in book.asks
                or action not in ("label", "skip")
                or len(note) > LONGEST_LABEL
            ):
                raise InputError("this link cannot do that.", "Reload the page.")
            value = checked_grade(book.asks[item][1].question, value) if action == "label" else ""
            # A click whose reply was lost is sent again.
            if book.given.get(person.name, {}).get(item) != value:
                grades.add(self._db, self._name, [Grade(item, person.name, value, note)], "web")
        return self.state(person)

    def undo(self, person: Person) -> dict[str, Any]:
        with transaction(self._db):
            if not (own := [g for g in self._book().grades if g.rater == person.name]):
                raise InputError("there is nothing to undo.")
            grades.undo(self._db, own[-1])
        return self.state(person, own[-1].question)

    def _book(self) -> Gradebook:
        return Gradebook(self._drawn, grades.standing(self._db, self._name))

    def _next(
        self, waiting: Sequence[tuple[Drawn, Ask, int]], rater: str
    ) -> tuple[Drawn, Ask] | None:
        """What this person has begun; else the first that is not on enough other screens."""
        if not waiting:
            return None
        now, own = time.monotonic(), self._leases.get(rater, (None, 0))[0]
        held = Counter(
            row
            for who, (row, at) in self._leases.items()
            if who != rater and now - at < LEASE_SECONDS
        )
        each, ask, _ = min(waiting, key=lambda w: (w[0].row != own, held[w[0].row] >= w[2]))
        self._leases[rater] = each.row, now
        return each, ask

    def _view(self, person: Person, each: Drawn, ask: Ask) -> dict[str, Any]:
        if (person.name, each.item.id) not in self._shown:
            self._shown.add((person.name, each.item.id))
            events.add(self._db, self._name, "shown", person.name, [as_seen(each, self._sealed)])
        return {
            "id": ask.id,
            "material": [part for part in ask.sitting.material if part[0] != "Rubric"],
            "question": ask.question.text,
            "topic": f"{self._kind}:{ask.question.key}",
        }


def as_seen(each: Drawn, sealed: seals.Sealed) -> Item:
    """For the ledger: the item may have been sealed since it was run."""
    return replace(each.item, half="sealed" if sealed.touching(each.item) else "open")
