"""A stored run as a contest: the answers that people vote on, and what their votes come to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from ownbench.core.errors import IncompleteError, InputError
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.passages import retrieved_by
from ownbench.core.thinking import stop_sequences, visible
from ownbench.core.types import Benchmark, Candidate, Item, Judgment, Message, Reply, Status
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredOutcome, StoredRun
from ownbench.project.store.votes import Ballot, Pairing, Side
from ownbench.running.plan import render
from ownbench.running.stored.history import stored_outcomes
from ownbench.scoring.base import answer_of

CHOICES = ("a", "b", "tie", "bothbad")
SKIP = "skip"
# Stands for the vote on a last ballot, all of whose pairings need nobody.
UNSEEN = "unseen"
_MIRRORED = {"a": "b", "b": "a"}

_REFUSAL = "(The assistant declined to answer.)"


class Entry(NamedTuple):
    """One candidate's answer to each turn. Its own failure has no turns."""

    side: Side
    turns: tuple[str, ...]
    retrieved: tuple[str, ...] = ()
    """The texts of the passages that came with the last answer."""


def entry(candidate: str, response: int, turns: Sequence[str]) -> Entry:
    return Entry(Side(candidate, response, fingerprint(turns) if turns else ""), tuple(turns))


@dataclass(frozen=True)
class Bout:
    """One request, with an entry for each candidate whose call did not fail, by its position."""

    item: Item
    asked: Sequence[Message]
    entries: Mapping[int, Entry]

    @cached_property
    def request(self) -> str:
        return fingerprint([message_pairs(self.asked), self.item.follow_ups])

    @cached_property
    def answers(self) -> set[str]:
        return {each.side.answer for each in self.entries.values()} - {""}

    def pairing(self, a: int, b: int) -> Pairing:
        return Pairing(self.item.id, self.request, self.entries[a].side, self.entries[b].side)

    def holder(self, side: Side) -> int | None:
        """Who gives this answer now: the same candidate, or one that was renamed."""
        same = [(c, e.side) for c, e in self.entries.items() if e.side.answer == side.answer]
        named = (c for c, now in same if now.candidate == side.candidate)
        return next(named, next((c for c, now in same if now.response == side.response), None))


class Match(NamedTuple):
    """A pairing, by positions in the run as it is now."""

    bout: int
    a: int
    b: int

    @property
    def unordered(self) -> "Match":
        return Match(self.bout, min(self.a, self.b), max(self.a, self.b))


class Vote(NamedTuple):
    """A vote. It is not `shown` if a rule, or the voter's word on the same texts, settled it."""

    match: Match
    voter: str
    choice: str
    shown: bool


class Contest:
    """A run's candidates and bouts, in which stored pairings are looked up."""

    def __init__(self, candidates: Sequence[str], bouts: Sequence[Bout]) -> None:
        self.candidates, self.bouts = candidates, bouts
        self._by_request: dict[str, list[int]] = defaultdict(list)
        for index, bout in enumerate(bouts):
            self._by_request[bout.request].append(index)
        self._found: dict[Pairing, Match | None] = {}

    def find(self, pairing: Pairing) -> Match | None:
        """Where a pairing is in the run, or None if its request or either answer is gone."""
        if pairing not in self._found:
            self._found[pairing] = next(self._matches(pairing), None)
        return self._found[pairing]

    def _matches(self, pairing: Pairing) -> Iterator[Match]:
        places = self._by_request.get(pairing.request, ())
        for index in sorted(places, key=lambda i: self.bouts[i].item.id != pairing.item):
            a, b = map(self.bouts[index].holder, (pairing.first, pairing.second))
            if a is not None and b is not None and a != b:
                yield Match(index, a, b)

    @cached_property
    def size(self) -> int:
        """How many pairs of different answers there are to read."""
        return sum(
            len({pair for i in places for pair in combinations(sorted(self.bouts[i].answers), 2)})
            for places in self._by_request.values()
        )

    def holds(self, request: str, *answers: str) -> bool:
        places = self._by_request.get(request, ())
        return any(self.bouts[index].answers.issuperset(answers) for index in places)


class Poll:
    """A contest with the ballots so far."""

    def __init__(self, contest: Contest, ballots: Sequence[Ballot]) -> None:
        self.contest, self.ballots = contest, ballots
        self._said: dict[str, dict[tuple[str, str, str], str]] = defaultdict(dict)
        for ballot in ballots:
            if ballot.choice not in (None, UNSEEN):
                _, request, a, b = ballot.pairings[0]
                said, choice = self._said[ballot.voter], str(ballot.choice)
                said[request, a.answer, b.answer] = choice
                said[request, b.answer, a.answer] = _MIRRORED.get(choice, choice)

    def settled(self, voter: str, pairing: Pairing) -> str | None:
        """The outcome, if this person need not read the pair."""
        a, b = pairing.first.answer, pairing.second.answer
        if not (a and b):
            return "a" if a else "b" if b else "bothbad"
        return "tie" if a == b else self._said[voter].get((pairing.request, a, b))

    def is_open(self, ballot: Ballot) -> bool:
        shown = ballot.pairings[0]
        waits = ballot.choice is None and self.settled(ballot.voter, shown) is None
        return waits and self.contest.find(shown) is not None

    def dealt(self) -> Iterator[tuple[str, Match]]:
        """Yield each voter's matches that are voted on, skipped or on their screen now."""
        for ballot in (b for b in self.ballots if b.choice or self.is_open(b)):
            for match in filter(None, map(self.contest.find, ballot.pairings)):
                yield ballot.voter, match.unordered

    def cast_by(self, voter: str) -> list[Ballot]:
        """List the ballots of this run that a person voted on or skipped, oldest vote first."""
        own = (b for b in self.ballots if b.voter == voter and b.choice not in (None, UNSEEN))
        current = (b for b in own if self.contest.find(b.pairings[0]))
        return sorted(current, key=lambda ballot: ballot.vote or 0)

    def progress(self, voter: str) -> tuple[int, int]:
        """How many pairs this person has voted on, and how many they have not seen."""
        said = self._said[voter].items()
        own = [choice for key, choice in said if key[1] < key[2] and self.contest.holds(*key)]
        return len(own) - own.count(SKIP), self.contest.size - len(own)

    def lapsed(self) -> int:
        """Count the votes on answers that are no longer in the run."""
        cast = (ballot for ballot in self.ballots if ballot.choice in CHOICES)
        return sum(self.contest.find(ballot.pairings[0]) is None for ballot in cast)

    @cached_property
    def votes(self) -> list[Vote]:
        """The votes that count. A pairing that needs nobody counts with the vote it was dealt with.

        Counting them all at once would drown a few people's votes in ties and forfeits.
        """
        voted = {ballot.voter for ballot in self.ballots if ballot.choice in CHOICES}
        found: dict[tuple[str, Match], Vote] = {}
        for ballot in (
            b for b in self.ballots if b.voter in voted and b.choice not in (None, SKIP)
        ):
            for place, pairing in enumerate(ballot.pairings):
                match, choice = self.contest.find(pairing), self.settled(ballot.voter, pairing)
                if match and choice in CHOICES:
                    shown = place == 0 and ballot.choice != UNSEEN
                    vote = Vote(match, ballot.voter, choice, shown)
                    found.setdefault((ballot.voter, match.unordered), vote)
        return list(found.values())


def contest_of(db: Database, run: StoredRun, benchmark: Benchmark) -> Contest:
    """Build a contest from each candidate's first answer to each item whose call did not fail."""
    _check(run, benchmark)
    candidates = run.candidates
    entries: dict[int, dict[int, Entry]] = defaultdict(dict)
    for row in stored_outcomes(db, run):
        index, position = row.link[:2]
        if index not in entries[position] and row.reply.status.measured:
            turns = turns_in(row.reply, candidates[index], benchmark)
            if turns or not run.record.imports or _logged_as_failed(row):
                made = entry(candidates[index].name, row.link.response, turns)
                found = tuple(own.text for own in retrieved_by(row.reply) or () if own.text)
                entries[position][index] = made._replace(retrieved=found)
    bouts: dict[object, Bout] = {}
    for position, own in sorted(entries.items()):
        item = benchmark.items[position]
        # Without any candidate's own prompt, which could give it away.
        bout = Bout(item, render(benchmark, Candidate(""), item), own)
        # Equal requests were asked once, and are voted on once.
        answers = tuple((index, each.side.answer) for index, each in own.items())
        bouts.setdefault((bout.request, answers), bout)
    return Contest([candidate.name for candidate in candidates], list(bouts.values()))


def turns_in(reply: Reply, candidate: Candidate, benchmark: Benchmark) -> Sequence[str]:
    """The visible answer to each turn; none for a failure."""
    stops = stop_sequences(candidate.params)
    answer = answer_of(reply, stops, keep_indent=True)
    if reply.status is Status.REFUSED and benchmark.scorer.get("grade_refusals"):
        answer = visible(reply.text, stops).text or _REFUSAL
    return () if isinstance(answer, Judgment) else (*reply.details.get("earlier", ()), answer)


def _logged_as_failed(row: StoredOutcome) -> bool:
    """Whether another tool logged a failure. A score with no text is no empty answer."""
    status = row.judgment.status if row.judgment else Status.MISSING
    return status.measured and status is not Status.SCORED


def _check(run: StoredRun, benchmark: Benchmark) -> None:
    if run.finished is None:
        raise IncompleteError(f"run {run.id} has not finished.", "Run it again to resume.")
    if run.record.kind == "suite":
        raise InputError(
            f"'{benchmark.name}' is a suite, and votes are on one benchmark's answers.",
            "Name one of its benchmarks.",
        )
    if benchmark.scorer.get("name") == "likelihood":
        raise InputError(
            f"'{benchmark.name}' was scored by log-probabilities, so it has no answers to vote on.",
            "Run it with --mode generate.",
        )
