"""A project's own votes, by people or by a pairwise judge, as the rows that `rank` reads."""

from collections.abc import Iterator, Sequence
from typing import Any

from ownbench.api.compare import find_run
from ownbench.api.contests import contest_of, turns_in
from ownbench.api.project import Folder, Project
from ownbench.api.stored import compare_stored
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.sealed import HIDDEN
from ownbench.core.text import count, listing, name_key
from ownbench.core.types import Benchmark, Item
from ownbench.curation.voting import Poll
from ownbench.files.reader import is_path
from ownbench.scoring.judges.base import references_for
from ownbench.store import benchmarks, runs, seals, votes
from ownbench.store.database import Database, open_store, store_path
from ownbench.store.runs import StoredRun
from ownbench.store.seals import Sealed

VOTERS = ("people", "judge")
_WINNERS = {"a": "model_a", "b": "model_b", "tie": "tie", "bothbad": "tie (bothbad)"}
_BY_SCORE = {1.0: "model_a", 0.0: "model_b", 0.5: "tie"}
_REFERENCE = "(reference)"

Row = dict[str, Any]


class ProjectVotes(list[Row]):
    """The rows, with what must be said beside any rating that is made of them.

    `response_a` and `response_b` may be sealed text: count their style, and never show them.
    `slices` names the columns that hold the items' slices.
    """

    def __init__(self, name: str, voters: str, sealed: Sealed) -> None:
        super().__init__()
        self.name, self.voters, self._sealed = name, voters, sealed
        self.warnings: list[str] = []
        self.slices: list[str] = []

    def add(
        self,
        item: Item,
        names: Sequence[str],
        answers: Sequence[Sequence[str]],
        winner: str | float,
        voter: str,
    ) -> None:
        # A forfeit has no style. With one text, style control would excuse it as a short answer.
        texts = ["\n\n".join(turns) if all(answers) else "" for turns in answers]
        prompt = (
            item.id if item.cluster is None or self._sealed.within(item.cluster) else item.cluster
        )
        row = {"model_a": names[0], "model_b": names[1], "winner": winner, "prompt": prompt}
        row |= {"voter": voter, "response_a": texts[0], "response_b": texts[1]}
        taken = set(map(name_key, row))
        for name, value in item.slices.items():
            column = f"item {name}" if name_key(name) in taken else name
            row[column] = HIDDEN if self._sealed.within(value) else value
            if column not in self.slices:
                self.slices.append(column)
        self.append(row)


def project_votes(target: Any, project: Folder, voters: str | None = None) -> ProjectVotes | None:
    """None if `target` is no run of this project.

    Args:
        target: A benchmark's name, or None for the latest run.
        voters: `people` or `judge`. If left out, people where any have voted, else the judge.
    """
    if voters not in (None, *VOTERS):
        raise InputError(f"there are no voters '{voters}'.", did_you_mean(str(voters), VOTERS))
    home = Project.find(project)
    if not (target is None or is_path(target)) or not store_path(home.root).exists():
        return None
    with open_store(home.root) as db:
        if (run := find_run(db, target, None)) is None:
            return None
        benchmark = benchmarks.load(db, run.benchmark)
        poll = Poll(contest_of(db, run, benchmark), votes.ballots(db, benchmark.name))
        judged = bool(run.judges) and benchmark.scorer["name"] == "pairwise"
        voters = voters or ("judge" if judged and not poll.votes else "people")
        found = ProjectVotes(benchmark.name, voters, seals.load(db))
        if voters == "people":
            _add_people(found, poll, judged)
        elif judged:
            _add_judge(found, db, run, benchmark)
            found.warnings += _about_judge(db, run, home, poll)
    if not found:
        raise _no_votes(benchmark.name, voters, poll)
    return found


def _add_people(found: ProjectVotes, poll: Poll, judged: bool) -> None:
    for (bout, a, b), voter, choice, _ in poll.votes:
        own = poll.contest.bouts[bout]
        sides = own.entries[a], own.entries[b]
        names, answers = [s.side.candidate for s in sides], [s.turns for s in sides]
        found.add(own.item, names, answers, _WINNERS[choice], voter)
    if unseen := sum(not vote.shown for vote in poll.votes):
        found.warnings.append(
            f"Of {count(len(found), 'vote')}, {unseen:,} needed no reading: equal answers tie, an "
            "empty, cut-off or refused answer loses, and nobody reads the same two texts twice."
        )
    met = {side for vote in poll.votes for side in vote.match[1:]}
    if absent := [name for c, name in enumerate(poll.contest.candidates) if c not in met]:
        found.warnings.append(f"There is no vote yet on {listing(absent)}.")
    found.warnings += _lapsed(poll)
    if judged:
        found.warnings.append("These are people's votes alone. --voters judge ranks the judge's.")


def _add_judge(found: ProjectVotes, db: Database, run: StoredRun, benchmark: Benchmark) -> None:
    """The stored score joins both orders, and is a jury's median."""
    candidates, baseline, rows = run.candidates, run.spec["baseline"], runs.outcomes(db, run.id)
    judge = " + ".join(judge.name for judge in run.judges)
    said = {
        row.link[:3]: (turns_in(row.reply, candidates[row.link.candidate], benchmark), row.judgment)
        for row in rows
    }
    unjudged = 0
    for (index, position, repeat), (own, judgment) in said.items():
        if index == baseline:
            continue
        item = benchmark.items[position]
        if baseline is None:
            turns = range(len(item.follow_ups) + 1)
            rival: Sequence[str] = [references_for(item, turn)[0] for turn in turns]
            name, answered = _REFERENCE, True
        else:
            rival, graded = said[baseline, position, repeat]
            name, answered = candidates[baseline].name, graded is not None
        if judgment is None or judgment.score is None or not answered:
            unjudged += 1
            continue
        winner = _BY_SCORE.get(judgment.score, judgment.score) if own or rival else "tie (bothbad)"
        found.add(item, (candidates[index].name, name), (own, rival), winner, judge)
    if unjudged:
        found.warnings.append(
            f"Left out: {count(unjudged, 'pair')} with a failed call or no verdict. The same "
            "`ownbench run` command asks for those again."
        )


def _about_judge(db: Database, run: StoredRun, home: Project, poll: Poll) -> Iterator[str]:
    result = compare_stored(db, run, run.candidates, home.rules(run.spec["decision"]))
    judge, name = result.judge, result.name
    assert judge is not None
    who = f"{'jury' if len(judge.judges) > 1 else 'judge'}, {listing(list(judge.judges))}"
    check = f" `ownbench judge {name}` has people check it." * (not judge.calibrated)
    yield f"These votes are by a {who} ({judge.raw_label}).{check}"
    if poll.votes:
        yield "People's votes are left out. --voters people ranks those."
    else:
        yield from _lapsed(poll)


def _lapsed(poll: Poll) -> list[str]:
    if not (lapsed := poll.lapsed()):
        return []
    return [f"Left out: {count(lapsed, 'vote')} by people on answers that are not in this run."]


def _no_votes(name: str, voters: str, poll: Poll) -> InputError:
    collect = f"with `ownbench serve {name} --vote`"
    if voters == "judge":
        return InputError(
            f"no pairwise judge has voted in the run of '{name}'.",
            f"Run it with --scorer pairwise --judge MODEL, or collect people's votes {collect}.",
        )
    cause = " ".join([f"nobody has voted on the answers of '{name}'.", *_lapsed(poll)])
    return InputError(cause, f"Collect votes {collect}.")
