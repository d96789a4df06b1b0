"""The labelling desk behind `ownbench serve`: private links, the next item, and saving clicks."""

from collections.abc import Sequence
from dataclasses import dataclass
from secrets import compare_digest
from typing import Any

from ownbench.core.errors import InputError
from ownbench.core.text import normalise, squeeze
from ownbench.curation import queue
from ownbench.curation.labelling import Labelling
from ownbench.curation.queue import Person, Queue
from ownbench.curation.workbench import Workbench
from ownbench.store import events, labels, sets
from ownbench.store.database import Database, transaction


@dataclass(frozen=True)
class Link:
    name: str
    role: str
    url: str


class Links:
    people: dict[str, Person]

    def person(self, token: str) -> Person | None:
        given = token.encode("utf-8", "replace")
        return next(
            (p for known, p in self.people.items() if compare_digest(known.encode(), given)), None
        )


class Desk(Links):
    """Reads the store on every request, so that imports and new versions show at once."""

    def __init__(
        self,
        bench: Workbench,
        raters: Sequence[str],
        adjudicators: Sequence[str],
        *,
        new_links: bool,
    ) -> None:
        self._db: Database = bench.db
        self._bench, self._stamp = bench, sets.stamp(bench.db, bench.name)
        self._queue = Queue()
        self._shown: set[tuple[str, str]] = set()
        self.people = {}
        spelling = {normalise(click.rater): click.rater for click in bench.labelling.clicks}
        for role, named, usual in (
            ("rater", raters, ["rater-1", "rater-2"]),
            ("adjudicator", adjudicators, ["adjudicator"]),
        ):
            for name in map(squeeze, named or labels.raters(bench.db, bench.name, role) or usual):
                if not name:
                    raise InputError(f"a {role}'s name is blank.", "Give each a name.")
                name = spelling.setdefault(normalise(name), name)
                token = labels.token_for(bench.db, bench.name, name, role, renew=new_links)
                self.people[token] = Person(name, role == "adjudicator")

    def _labelling(self) -> Labelling:
        if (stamp := sets.stamp(self._db, self._bench.name)) != self._stamp:
            self._bench, self._stamp = Workbench(self._db, self._bench.name), stamp
        version = self._bench.version
        return Labelling(version, labels.standing(self._db, version))

    def state(self, person: Person, item: str | None = None) -> dict[str, Any]:
        """The person's next item, or the given one, with the rubric and their progress."""
        labelling = self._labelling()
        version, own = labelling.version, queue.own_clicks(labelling, person)
        item = item or self._queue.next_item(labelling, person)
        member = self._bench.pick([item])[0] if item else None
        if member and (person.name, member.item.id) not in self._shown:
            events.add(self._db, version.name, "shown", person.name, [member.item])
            self._shown.add((person.name, member.item.id))
        return {
            "benchmark": version.name,
            "round": version.scheme.round,
            "kind": version.scheme.kind,
            "options": version.scheme.options,
            "rubric": version.scheme.rubric,
            "name": person.name,
            "adjudicates": person.adjudicates,
            "done": len({k.item for k in own if k.action not in ("skip", "defer")}),
            "left": len(self._queue.waiting(labelling, person)),
            "can_undo": bool(own),
            "item": member and queue.item_view(labelling, member, person),
        }

    def click(
        self, person: Person, round_: int, item: str, action: str, value: str, note: str
    ) -> dict[str, Any]:
        with transaction(self._db):
            labelling = self._labelling()
            if round_ != labelling.version.scheme.round:
                raise InputError("the rubric has changed.", "Reload the page and read it.")
            label = queue.click(labelling, person, item, action, value, note)
            own = queue.own_clicks(labelling, person)
            # A click whose reply was lost is sent again.
            reopened = action == "adjudicate" and labelling.sheets[item].contested
            if not own or own[-1][:5] != label[:5] or reopened:
                labels.add(self._db, labelling.version, [label], "web")
        return self.state(person)

    def undo(self, person: Person) -> dict[str, Any]:
        with transaction(self._db):
            labelling = self._labelling()
            if not (own := queue.own_clicks(labelling, person)):
                raise InputError("there is nothing to undo.")
            if labelling.sheets[own[-1].item].ruling and not person.adjudicates:
                raise InputError("your last item has been adjudicated, so it cannot be changed.")
            labels.undo(self._db, own[-1])
        return self.state(person, own[-1].item)
