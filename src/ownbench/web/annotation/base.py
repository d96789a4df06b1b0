"""What labelling, grading and voting share: every action names its object and counts once.

A request may be lost, late or doubled, and a person may have two tabs open. So a click carries
the `revision` of the item that was on the screen, and is stored only while the item still has that
revision. An undo names the click that it takes back. Both rest on the store alone, so they hold
across a restart of the server.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from secrets import compare_digest
from typing import Any, Generic, NamedTuple, TypeVar

from ownbench.core.errors import InputError
from ownbench.core.language import Language, say
from ownbench.core.provenance import user
from ownbench.core.text import normalise, squeeze, storable
from ownbench.features.labels.queue import Person
from ownbench.project.own.labelling import LONGEST_LABEL
from ownbench.project.store import raters
from ownbench.project.store.database import Database, transaction
from ownbench.render.rich_text import rich

_USUAL_NAMES = {"adjudicator": ["adjudicator"], "reviewer": [user()]}
_USUAL_PAIR = ["rater-1", "rater-2"]

Snapshot = TypeVar("Snapshot")
State = dict[str, Any]

_NOT_ANSWERS = ("skip", "defer", "flag")


class Roster:
    """The people of one page, by token. `removed` lists each name and role that lost its link.

    The names given for a role replace those that it had, and a role with none keeps its people.
    With `new_links`, whoever is left out also loses their other roles in this benchmark. `worked`
    are the names in the work so far, whose spelling is kept.
    """

    def __init__(
        self,
        db: Database,
        benchmark: str,
        named: Mapping[str, Sequence[str]],
        worked: Iterable[str],
        *,
        new_links: bool,
    ) -> None:
        self._db = db
        self.people: dict[str, Person] = {}
        with transaction(db):
            before = raters.listed(db, benchmark)
            known = [*(name for name, role in before if role in named), *worked]
            spelling = {normalise(name): name for name in known}
            wanted = {
                role: [_spelled(name, role, spelling) for name in names]
                for role, names in named.items()
            }
            self.removed = _left_out(before, wanted, every_role=new_links)
            for name, role in self.removed:
                raters.remove(db, benchmark, name, role)
            kept = raters.listed(db, benchmark)
            for role, names in wanted.items():
                earlier = [name for name, own_role in kept if own_role == role]
                for name in dict.fromkeys(names or earlier or _USUAL_NAMES.get(role, _USUAL_PAIR)):
                    token = raters.token_for(db, benchmark, name, role, renew=new_links)
                    self.people[token] = Person(name, role == "adjudicator")

    def person(self, token: str) -> Person | None:
        """Find whose link this is."""
        return next((p for known, p in self.people.items() if opens(self._db, known, token)), None)


def opens(db: Database, known: str, given: str) -> bool:
    """Tell whether a request's token is the known one, which another `serve` may have withdrawn."""
    same = compare_digest(known.encode(), given.encode("utf-8", "replace"))
    return same and raters.is_valid(db, known)


def _spelled(name: str, role: str, spelling: dict[str, str]) -> str:
    if not (name := squeeze(name)):
        raise InputError(f"a {role}'s name is blank.", "Give each a name.")
    return spelling.setdefault(normalise(name), name)


def _left_out(
    before: Sequence[tuple[str, str]], wanted: Mapping[str, Sequence[str]], *, every_role: bool
) -> list[tuple[str, str]]:
    """List the names and roles that lose their links."""
    unnamed = [(name, role) for name, role in before if name not in wanted.get(role, ())]
    dropped = [(name, role) for name, role in unnamed if wanted.get(role)]
    if not every_role:
        return dropped
    staying = {normalise(name) for names in wanted.values() for name in names}
    gone = {normalise(name) for name, _ in dropped} - staying
    return [pair for pair in unnamed if pair in dropped or normalise(pair[0]) in gone]


class Click(NamedTuple):
    """What a person said of an item. `id` is its row in the store, or 0 until it has one."""

    item: str
    who: str
    action: str
    value: str
    note: str
    id: int = 0


class Origin(NamedTuple):
    """Where a click was made.

    `revision` is the item's as it was shown. A script that leaves it out can answer an item, but
    replace no answer. `screen` is a random name for one showing of the item, and `attempt` counts
    the clicks made on it: there are several if the page heard no reply.
    """

    revision: int | None = None
    screen: str = ""
    attempt: int = 0


_UNKNOWN_ORIGIN = Origin()


class StaleClickError(InputError):
    """The item is not as the person saw it, so their click was not stored."""

    def __init__(self, item: str) -> None:
        super().__init__(
            say("this item was answered or changed meanwhile."), say("Look at it again.")
        )
        self.item = item


class AnnotationPage(ABC, Generic[Snapshot]):
    """Shows people items and stores their clicks. Each request reads a `Snapshot` of the store."""

    def __init__(self, db: Database, roster: Roster) -> None:
        self._db, self.roster = db, roster
        self.people = roster.people
        # Each person's last stored click: its item, and its origin with the revision that it made.
        self._last_saved: dict[Person, tuple[str, Origin]] = {}

    def state(self, person: Person, item: str | None = None) -> State:
        """Return the person's next item, or the given one, with their progress."""
        stored, state = self._show(person, item)
        own = self._clicks(stored, person)
        if view := state["item"]:
            answer = self._answer(stored, person, view["id"])
            view["revision"] = self._revision(stored, person, view["id"])
            view["answer"] = answer._asdict() if answer else None
        return state | {
            "rubric": state["rubric"] and rich(state["rubric"]),
            "name": person.name,
            "adjudicates": person.adjudicates,
            "clicks": len(own),
            "last": own[-1]._asdict() if own and self._can_undo(stored, own[-1]) else None,
        }

    def click(
        self,
        person: Person,
        round_: int,
        item: str,
        action: str,
        value: str,
        note: str,
        origin: Origin = _UNKNOWN_ORIGIN,
    ) -> State:
        """Store a click once, and return what follows it."""
        if len(note) > LONGEST_LABEL:
            raise InputError(
                say("a note holds {most:,} characters at most.", most=LONGEST_LABEL),
                say("Shorten it."),
            )
        asked = Click(item, person.name, action, storable(value), storable(note))
        with transaction(self._db):
            stored = self._read()
            revision = self._save(
                stored, person, self._checked(stored, person, round_, asked), origin
            )
        if revision is not None:
            self._last_saved[person] = item, origin._replace(revision=revision)
        return self.state(person)

    def undo(self, person: Person, item: str, click_id: int) -> State:
        """Take back the click that the state named as `last`, and show its item again."""
        with transaction(self._db):
            stored = self._read()
            for own in self._clicks(stored, person):
                if (own.item, own.id) == (item, click_id):
                    self._take_back(stored, person, own)
        return self.state(person, item)

    def report(self, language: Language) -> str | None:
        """Return the decision page, where people's work ends in one."""
        return None

    def _save(self, stored: Snapshot, person: Person, new: Click, origin: Origin) -> int | None:
        """Store the click and return the item's new revision, or None if it is stored already."""
        revision = self._revision(stored, person, new.item)
        answer = self._answer(stored, person, new.item)
        own = next((k for k in reversed(self._clicks(stored, person)) if k.item == new.item), None)
        is_answer = new.action not in _NOT_ANSWERS
        # A ruling that was disputed again no longer stands, and may be given anew.
        is_repeat = own is not None and own._replace(id=0) == new and bool(answer or not is_answer)

        if own and self._follows_own_try(person, new.item, origin, revision):
            # The person was told that the earlier try was not saved, so their last word counts.
            if is_repeat:
                return None
            if answer and not is_answer:
                raise StaleClickError(new.item)
            self._take_back(stored, person, own)
        elif is_repeat and origin.revision != revision:
            return None
        elif origin.revision not in (None, revision) or (
            answer and (origin.revision is None or new.action == "skip")
        ):
            raise StaleClickError(new.item)
        self._add(stored, person, new)
        return self._revision(stored, person, new.item)

    def _follows_own_try(self, person: Person, item: str, origin: Origin, revision: int) -> bool:
        """Tell whether the item last changed by an earlier attempt from the same screen.

        This is kept in memory only. After a restart the click is stale, and the person is asked.
        """
        last_item, last = self._last_saved.get(person, ("", _UNKNOWN_ORIGIN))
        same_screen = origin.screen and (last_item, last.screen) == (item, origin.screen)
        if not same_screen or last.revision != revision or origin.attempt < last.attempt:
            return False
        # Whatever comes of this attempt, those before it are void if they turn up now.
        self._last_saved[person] = item, last._replace(attempt=origin.attempt)
        return True

    def _can_undo(self, stored: Snapshot, click: Click) -> bool:
        return True

    @abstractmethod
    def _read(self) -> Snapshot: ...

    @abstractmethod
    def _show(self, person: Person, item: str | None) -> tuple[Snapshot, State]:
        """Describe the screen: with the given item if the person may see it, else their next."""

    @abstractmethod
    def _checked(self, stored: Snapshot, person: Person, round_: int, click: Click) -> Click:
        """Return the click as it would be stored, or raise InputError if it is not allowed."""

    @abstractmethod
    def _clicks(self, stored: Snapshot, person: Person) -> list[Click]:
        """List the person's clicks that were not undone, oldest first."""

    @abstractmethod
    def _answer(self, stored: Snapshot, person: Person, item: str) -> Click | None:
        """Return the answer that a new one by this person would replace."""

    @abstractmethod
    def _revision(self, stored: Snapshot, person: Person, item: str) -> int:
        """Count, in the store as it is now, the clicks and undos that bear on this person's."""

    @abstractmethod
    def _add(self, stored: Snapshot, person: Person, click: Click) -> None: ...

    @abstractmethod
    def _take_back(self, stored: Snapshot, person: Person, click: Click) -> None: ...
