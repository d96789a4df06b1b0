"""The page on which people pick the better of two answers, blind to whose they are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint
from ownbench.core.language import say
from ownbench.core.passages import Passage
from ownbench.features.labels.queue import Person
from ownbench.features.rank.contests import CHOICES, SKIP, UNSEEN, Bout, Poll, contest_of
from ownbench.project.folder import Folder, Project
from ownbench.project.store import benchmarks, events, seals, sets, votes
from ownbench.project.store.database import Database, transaction
from ownbench.project.store.runs import StoredRun
from ownbench.project.store.votes import Ballot, Pairing
from ownbench.render.rich_text import rich
from ownbench.running.stored.resolve import open_run
from ownbench.stats.bradley_terry import Contests, fit
from ownbench.stats.rating_ranks import telling_pairs
from ownbench.web.annotation.base import AnnotationPage, Click, Roster, State
from ownbench.web.conversation import passages_of, passages_view, request_view

# Favouring close pairs leaves a gap that luck has widened uncorrected. So none is favoured until
# every candidate and every pair has been dealt this often, and half the draws stay even.
_EVEN_BY_CANDIDATE, _EVEN_BY_PAIR, _EVEN_SHARE = 60, 3, 0.5
_MOST_FAVOURED = 10
_WON = {"a": 1.0, "b": 0.0}

Pair = tuple[int, int]


# Which pair a voter is shown next.
#
# Pairs and items are drawn without a look at the answers. Equal answers and failures thus come up
# as often as they occur, and are settled by rule on the way to a pair that needs a person.


def _next_ballot(poll: Poll, voter: str) -> list[Pairing]:
    """The pairing to show, then those settled on the way. At the end, all may be settled."""
    settled: list[Pairing] = []
    for pairing in _Dealer(poll, voter).draws():
        if poll.settled(voter, pairing) is None:
            return [_tossed(pairing, voter), *settled]
        settled.append(pairing)
    return settled


def _tossed(pairing: Pairing, voter: str) -> Pairing:
    """Order the two sides by the voter and the texts, never by the candidates' names or order."""
    first, second = sorted(
        (pairing.first, pairing.second),
        key=lambda side: fingerprint([voter, *_texts(pairing), side.answer]),
    )
    return pairing._replace(first=first, second=second)


def _texts(pairing: Pairing) -> list[str]:
    return [pairing.request, *sorted((pairing.first.answer, pairing.second.answer))]


class _Dealer:
    """Draws one voter's next pairings, spreading them evenly over pairs and items."""

    def __init__(self, poll: Poll, voter: str) -> None:
        self._poll, self._bouts = poll, poll.contest.bouts
        size = len(poll.contest.candidates)
        self._answered = np.array([[c in b.entries for b in self._bouts] for c in range(size)])
        self._pairs = list(combinations(range(size), 2))
        self._even_rounds = max(_EVEN_BY_PAIR, _EVEN_BY_CANDIDATE / (size - 1))
        self._by_item = np.zeros(len(self._bouts))
        self._by_pair: dict[Pair, list[int]] = defaultdict(list)
        self._own: dict[Pair, list[int]] = defaultdict(list)
        for who, (bout, a, b) in poll.dealt():
            self._count((a, b), bout, own=who == voter)
        self._rng = np.random.default_rng(int(fingerprint([voter, len(poll.ballots)]), 16))
        self._favoured: set[Pair] = set()

    def draws(self) -> Iterator[Pairing]:
        while self._pairs:
            pair = self._pair()
            if (bout := self._bout(pair)) is None:
                self._pairs.remove(pair)
                continue
            self._count(pair, bout, own=True)
            yield self._bouts[bout].pairing(*pair)

    def _count(self, pair: Pair, bout: int, *, own: bool) -> None:
        self._by_item[bout] += 1
        self._by_pair[pair].append(bout)
        if own:
            self._own[pair].append(bout)

    def _pair(self) -> Pair:
        counts = np.array([len(self._by_pair[pair]) for pair in self._pairs])
        if counts.min() < self._even_rounds:
            # Among pairs that are level, the candidates with the fewest votes go first.
            seen = Counter(c for pair, dealt in self._by_pair.items() for c in pair * len(dealt))
            busy = np.array([seen[a] + seen[b] for a, b in self._pairs])
            order = np.lexsort((self._rng.random(len(counts)), busy, counts))
            return self._pairs[int(order[0])]
        self._favoured = self._favoured or _telling(self._poll)
        favoured = [pair for pair in self._pairs if pair in self._favoured]
        among = favoured if favoured and self._rng.random() > _EVEN_SHARE else self._pairs
        return among[int(self._rng.integers(len(among)))]

    def _bout(self, pair: Pair) -> int | None:
        """Draw an item that this voter has not had: the least dealt for this pair, then in all."""
        free: NDArray[np.bool_] = self._answered[pair[0]] & self._answered[pair[1]]
        free[self._own[pair]] = False
        if not free.any():
            return None
        for counts in (np.bincount(self._by_pair[pair], minlength=len(free)), self._by_item):
            free &= counts == counts[free].min()
        return int(self._rng.choice(np.flatnonzero(free)))


def _telling(poll: Poll) -> set[Pair]:
    """The first third of the pairs in the order in which `rank` suggests them."""
    size = len(poll.contest.candidates)
    sides = np.array([vote.match[1:] for vote in poll.votes], dtype=np.intp).reshape(-1, 2)
    won = np.array([_WON.get(vote.choice, 0.5) for vote in poll.votes])
    most = min(_MOST_FAVOURED, max(1, size * (size - 1) // 6))
    found = telling_pairs(fit(Contests(size, sides[:, 0], sides[:, 1], won)), most)
    return {(min(pair), max(pair)) for pair in found}


@contextmanager
def voting_page(
    target: str | None, project: Folder, voters: Sequence[str], *, new_links: bool
) -> Iterator["VotingPage"]:
    """Open the store, and yield the page for voting on a run's answers."""
    with open_run(Project.find(project).root, target) as found:
        if found is None:
            raise InputError(
                "there is no such run here, and votes are on a run's answers.",
                "Start with `ownbench run FILE -m MODEL -m MODEL --scorer votes`.",
            )
        yield VotingPage(*found, voters, new_links=new_links)


class VotingPage(AnnotationPage[Poll]):
    """Collects votes. An item is a ballot, of which the browser gets only texts and a random id."""

    def __init__(
        self, db: Database, run: StoredRun, voters: Sequence[str], *, new_links: bool
    ) -> None:
        benchmark = benchmarks.load(db, run.benchmark)
        self._name = benchmark.name
        self._contest = contest_of(db, run, benchmark)
        own = sets.load(db, self._name) if run.record.set else None
        self._rubric = benchmark.scorer.get("rubric") or (own and own.scheme.rubric)
        self._shown: set[tuple[str, str]] = set()
        self._check()
        worked = [ballot.voter for ballot in votes.ballots(db, self._name)]
        super().__init__(db, Roster(db, self._name, {"voter": voters}, worked, new_links=new_links))

    def _read(self) -> Poll:
        return Poll(self._contest, votes.ballots(self._db, self._name))

    def _show(self, person: Person, item: str | None) -> tuple[Poll, State]:
        with transaction(self._db):
            poll = self._read()
            if not self._open(poll, person) and self._deal(poll, person):
                poll = self._read()
        waiting = self._open(poll, person)
        wanted = [each for each in [*waiting, *poll.cast_by(person.name)] if each.id == item]
        ballot = next(iter(wanted or waiting), None)
        done, left = poll.progress(person.name)
        return poll, {
            "benchmark": self._name,
            "round": 0,
            "kind": "vote",
            "options": CHOICES,
            "rubric": self._rubric,
            "done": done,
            "left": left,
            "item": ballot and self._view(person, ballot),
        }

    def _checked(self, stored: Poll, person: Person, round_: int, click: Click) -> Click:
        own = (b.id for b in stored.ballots if b.voter == person.name and b.choice != UNSEEN)
        is_vote = click.action == "label" and click.value in CHOICES
        # A vote has no place for a note, which must not be dropped unsaid.
        if click.item not in own or click.note or not (is_vote or click.action == "skip"):
            raise InputError(say("this link cannot do that."), say("Reload the page."))
        return click if is_vote else click._replace(value="")

    def _clicks(self, stored: Poll, person: Person) -> list[Click]:
        clicks = []
        for ballot in stored.cast_by(person.name):
            action, value = ("skip", "") if ballot.choice == SKIP else ("label", str(ballot.choice))
            clicks.append(Click(ballot.id, person.name, action, value, "", ballot.vote or 0))
        return clicks

    def _answer(self, stored: Poll, person: Person, item: str) -> Click | None:
        return next((k for k in self._clicks(stored, person) if k.item == item and k.value), None)

    def _revision(self, stored: Poll, person: Person, item: str) -> int:
        return votes.changes(self._db, item)

    def _add(self, stored: Poll, person: Person, click: Click) -> None:
        votes.cast(self._db, click.item, click.value or SKIP)

    def _take_back(self, stored: Poll, person: Person, click: Click) -> None:
        votes.undo(self._db, click.item)

    def _check(self) -> None:
        if len(self._contest.candidates) < 2:
            fix = "Run it with another -m MODEL; stored answers are reused."
            raise InputError(f"the run of '{self._name}' has one candidate only.", fix)
        if not self._contest.size:
            raise InputError(
                f"no item of '{self._name}' has two whole answers that differ.",
                f"`ownbench compare {self._name}` shows what failed, if anything did.",
            )

    def _open(self, poll: Poll, person: Person) -> list[Ballot]:
        return [b for b in poll.ballots if b.voter == person.name and poll.is_open(b)]

    def _deal(self, poll: Poll, person: Person) -> bool:
        if pairings := _next_ballot(poll, person.name):
            ballot = votes.deal(self._db, self._name, person.name, pairings)
            if poll.settled(person.name, pairings[0]):
                votes.cast(self._db, ballot, UNSEEN)
        return bool(pairings)

    def _view(self, person: Person, ballot: Ballot) -> dict[str, Any]:
        match = self._contest.find(ballot.pairings[0])
        assert match is not None
        bout = self._contest.bouts[match.bout]
        self._record(person, bout)
        a, b = bout.entries[match.a], bout.entries[match.b]
        given = passages_of(bout.item)
        found = [[Passage(None, text) for text in side.retrieved] for side in (a, b)]
        if found[0] == found[1] and not given:
            given, found = found[0], []
        return {
            "id": ballot.id,
            **request_view(bout.asked, given),
            "follow_ups": list(map(rich, bout.item.follow_ups)),
            "sides": [list(map(rich, side.turns)) for side in (a, b)],
            "retrieved": list(map(passages_view, found)),
        }

    def _record(self, person: Person, bout: Bout) -> None:
        """Note in the ledger that a person saw an item. It may have been sealed since its run."""
        if (person.name, bout.item.id) not in self._shown:
            sealed = seals.load(self._db).touching(bout.item)
            seen = replace(bout.item, half="sealed" if sealed else "open")
            events.add(self._db, self._name, "shown", person.name, [seen])
            self._shown.add((person.name, bout.item.id))
