"""The page on which people grade answers, blind to the candidate and to the judge."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ownbench.core.errors import InputError
from ownbench.core.language import say
from ownbench.core.passages import Passage
from ownbench.core.text import name_key
from ownbench.core.types import transcript
from ownbench.features.labels.queue import LEASE_SECONDS, Person
from ownbench.project.store import events, grades, seals
from ownbench.project.store.grades import Grade
from ownbench.render.rich_text import rich
from ownbench.running.stored.gradebook import (
    Gradebook,
    GradingQuestion,
    SampledAnswer,
    checked_grade,
)
from ownbench.running.stored.judged import JudgedRun, as_seen
from ownbench.scoring.judges.base import Case, ModelJudge, Questionnaire, conversation
from ownbench.scoring.judges.kinds import PASSAGES, Grounded, Pairwise
from ownbench.web.annotation.base import Click, Roster, State
from ownbench.web.annotation.graded import GradesPage
from ownbench.web.conversation import passages_of, request_view, turns_view


class GradingPage(GradesPage[Gradebook]):
    """Collects people's grades. An item here is one question about one answer."""

    def __init__(self, judged: JudgedRun, raters: Sequence[str], *, new_links: bool) -> None:
        db, name = judged.db, judged.name
        worked = judged.gradebook().given
        super().__init__(db, Roster(db, name, {"grader": raters}, worked, new_links=new_links))
        self._name, self._kind = name, judged.kind.name
        self._judged, self._size, self._sealed = judged, judged.sample_size, seals.load(db)
        self._leases: dict[str, tuple[int, float]] = {}
        self._shown: set[tuple[str, str]] = set()

    def _read(self) -> Gradebook:
        if (size := self._judged.sample_size) != self._size:
            # `judge -n` has changed the sample. A copy draws it anew.
            self._judged, self._size = replace(self._judged), size
        return self._judged.gradebook()

    def _show(self, person: Person, item: str | None) -> tuple[Gradebook, State]:
        stored = self._read()
        waiting = list(stored.waiting(person.name))
        next_ = stored.asks.get(item or "") or self._next(waiting, person.name)
        if next_:
            self._leases[person.name] = next_[0].row, time.monotonic()
        return stored, {
            "benchmark": self._name,
            "round": 0,
            "kind": "grade",
            "options": next_[1].question.options if next_ else (),
            "rubric": dict(next_[1].questionnaire.material).get("Rubric") if next_ else None,
            "done": sum(person.name in stored.scores(each) for each in stored.cases),
            "left": len(waiting),
            "item": next_ and self._view(person, *next_),
        }

    def _checked(self, stored: Gradebook, person: Person, round_: int, click: Click) -> Click:
        if click.item not in stored.asks or click.action not in ("label", "skip"):
            raise InputError(say("this link cannot do that."), say("Reload the page."))
        if click.action == "skip":
            return click._replace(value="")
        return click._replace(value=checked_grade(stored.asks[click.item][1].question, click.value))

    def _revision(self, stored: Gradebook, person: Person, item: str) -> int:
        return grades.changes(self._db, self._name, item, person.name)

    def _add(self, stored: Gradebook, person: Person, click: Click) -> None:
        grade = Grade(click.item, click.who, click.value, click.note)
        grades.add(self._db, self._name, [grade], "web")

    def _next(
        self, waiting: Sequence[tuple[SampledAnswer, GradingQuestion, int]], rater: str
    ) -> tuple[SampledAnswer, GradingQuestion] | None:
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
        return each, ask

    def _view(self, person: Person, each: SampledAnswer, ask: GradingQuestion) -> dict[str, Any]:
        if (person.name, each.item.id) not in self._shown:
            self._shown.add((person.name, each.item.id))
            events.add(self._db, self._name, "shown", person.name, [as_seen(each, self._sealed)])
        assert isinstance(each.case, Case)
        return {
            "id": ask.id,
            **_material(each.kind, each.case, ask.questionnaire),
            "question": ask.question.text,
            "topic": f"{self._kind}:{ask.question.key}",
        }


def _material(kind: ModelJudge, case: Case, questionnaire: Questionnaire) -> dict[str, Any]:
    """Lay out what the judge reads as flat texts: in turns, passages and sides."""
    texts = {title: text for title, text in questionnaire.material if title != "Rubric"}
    asked = texts.pop("Request", None) or texts.pop("Conversation", "")
    talks = (conversation(case, case.answers[:turn]) for turn in range(len(case.answers)))
    talk = next((own for own in talks if transcript(own) == asked), case.asked)
    passages = _passages(kind, case) if isinstance(kind, Grounded) else []
    view = request_view(talk, passages)
    if passages:
        del texts["Passages"]
    if texts.pop("Steps taken", None):
        view["steps"] = turns_view(case.steps)
    if isinstance(kind, Pairwise):
        del texts["Answer A"], texts["Answer B"]
        sides = [list(map(rich, side)) for side in (case.answers, case.rival)]
        view["sides"] = sides[::-1] if kind.shown_second(case) else sides
        view["follow_ups"] = list(map(rich, case.item.follow_ups))
    return view | {"material": [(title, rich(text)) for title, text in texts.items()]}


def _passages(kind: Grounded, case: Case) -> list[Passage]:
    if case.retrieved is None or kind.passages:
        return passages_of(case.item, name_key(kind.passages) if kind.passages else PASSAGES)
    # The judge sees no ids, and they could give the candidate away.
    return [Passage(None, passage.text) for passage in case.retrieved]
