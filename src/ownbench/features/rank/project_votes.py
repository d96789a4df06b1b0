"""A project's own votes, by people or by a pairwise judge, as the rows that `rank` reads."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import count, listing, name_key
from ownbench.core.types import HIDDEN, Benchmark, Item
from ownbench.features.rank.columns import VOCABULARY
from ownbench.features.rank.contests import Contest, Poll, contest_of, turns_in
from ownbench.features.rank.outcomes import style_of
from ownbench.features.rank.result import STYLES
from ownbench.project.folder import Folder, Project
from ownbench.project.privacy import guarded
from ownbench.project.sealing.redaction import is_hidden, redact
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import benchmarks, seals, votes
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredRun
from ownbench.running.stored.comparison import compare_stored
from ownbench.running.stored.history import stored_outcomes
from ownbench.running.stored.resolve import open_run
from ownbench.scoring.judges.base import references_for
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.table import as_label
from ownbench.tables.writer import check_table_path, write_table

Row = dict[str, Any]

_TEXTS = ("response_a", "response_b")
_COUNTS = [f"{style}_{side}" for side in "ab" for style in STYLES]
_COLUMNS = ("model_a", "model_b", "winner", "prompt", "voter", *_TEXTS, *_COUNTS)

_VOTERS = ("people", "judge")
_WINNERS = {"a": "model_a", "b": "model_b", "tie": "tie", "bothbad": "tie (bothbad)"}
_BY_SCORE = {1.0: "model_a", 0.0: "model_b", 0.5: "tie"}
_REFERENCE = "(reference)"


class ProjectVotes(list[Row]):
    """The rows, with the `warnings` that belong beside any rating that is made of them.

    Style is counted here, so that no row needs to hold sealed text.
    """

    def __init__(self, name: str, items: Sequence[Item], sealed: Sealed, by: Sequence[str]) -> None:
        super().__init__()
        self.name, self._by = name, set(map(name_key, by))
        self.warnings: list[str] = []
        self._items: dict[str, tuple[bool, str, Row]] = {}
        self._shown = dict(zip((item.id for item in items), redact(items, sealed), strict=True))
        self._style = cache(style_of)
        self._quotes = cache(sealed.within)

    def add(
        self,
        item: Item,
        names: Sequence[str],
        answers: Sequence[Sequence[str]],
        winner: str | float,
        voter: str,
    ) -> None:
        """Add one vote. `answers` has each side's turns, and none for a failure."""
        if item.id not in self._items:
            self._items[item.id] = self._about(item)
        secret, prompt, slices = self._items[item.id]
        # A forfeit has no style. With one text, style control would excuse it as a short answer.
        texts = ["\n\n".join(turns) if all(answers) else "" for turns in answers]
        shown = [HIDDEN if secret or self._quotes(text) else text for text in texts]
        counts = [n for text in texts for n in self._style(text)]
        cells = [*names, winner, prompt, voter, *shown, *counts]
        self.append(dict(zip(_COLUMNS, cells, strict=True)) | slices)

    def for_a_file(self) -> list[Row]:
        """The rows without texts, and with slices such as `votes` or `weight` renamed."""
        roles = set(map(name_key, VOCABULARY)) - set(map(name_key, _COLUMNS))
        return [
            {_unless_taken(name, roles): cell for name, cell in row.items() if name not in _TEXTS}
            for row in self
        ]

    def _about(self, item: Item) -> tuple[bool, str, Row]:
        secret, taken = is_hidden(self._shown[item.id]), set(map(name_key, _COLUMNS))
        asked = {n: v for n, v in item.fields.items() if name_key(n) in self._by}
        slices = {n: HIDDEN if secret else as_label(v) for n, v in asked.items()}
        shown = self._shown[item.id]
        slices |= shown.slices
        prompt = shown.cluster or shown.id
        return secret, prompt, {_unless_taken(name, taken): value for name, value in slices.items()}


def _unless_taken(name: str, taken: set[str]) -> str:
    return f"{name} (item)" if name_key(name) in taken else name


@dataclass(frozen=True)
class ExportedVotes:
    name: str
    votes: int
    warnings: Sequence[str]


def project_votes(
    target: Any, project: Folder, voters: str | None = None, by: Sequence[str] = ()
) -> ProjectVotes | None:
    """The votes on a run of this project, or None if `target` is no such run.

    Args:
        target: A benchmark's name, or None for the latest run.
        voters: `people` or `judge`. If left out, people where any have voted, else the judge.
        by: Columns of the items to add to their slices.
    """
    if voters not in (None, *_VOTERS):
        raise InputError(f"there are no voters '{voters}'.", did_you_mean(str(voters), _VOTERS))
    home = Project.find(project)
    with open_run(home.root, target) as opened:
        if opened is None:
            return None
        db, run = opened
        benchmark = benchmarks.load(db, run.benchmark)
        poll = Poll(contest_of(db, run, benchmark), votes.ballots(db, benchmark.name))
        judged = bool(run.judges) and benchmark.scorer["name"] == "pairwise"
        voters = voters or ("judge" if judged and not poll.votes else "people")
        found = ProjectVotes(benchmark.name, benchmark.items, seals.load(db), by)
        if voters == "people":
            _add_people(found, poll, judged)
        elif judged:
            _add_judge(found, db, run, benchmark)
            found.warnings += _about_judge(db, run, home, poll)
    if not found:
        raise _no_votes(benchmark.name, voters, poll)
    return found


@guarded
def export_votes(
    name: str | None, output: str | os.PathLike[str], *, project: Folder = None
) -> ExportedVotes:
    """Write people's votes as a table that `rank` reads. It holds no request and no answer."""
    path = Path(output)
    check_table_path(path, NEW_FILE)
    if (found := project_votes(name, project, "people")) is None:
        fix = "Start with `ownbench run FILE -m MODEL -m MODEL --scorer votes`."
        raise InputError("there is no such run here.", fix)
    write_table(path, found.for_a_file(), kind=NEW_FILE)
    return ExportedVotes(found.name, len(found), found.warnings)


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
    found.warnings += [*_failures(poll.contest), *_lapsed(poll)]
    if judged:
        found.warnings.append("These are people's votes alone. --voters judge ranks the judge's.")


def _failures(contest: Contest) -> Iterator[str]:
    for index, name in enumerate(contest.candidates):
        own = [bout.entries[index] for bout in contest.bouts if index in bout.entries]
        if lost := sum(not each.turns for each in own):
            yield f"{name}: {lost:,} of {len(own):,} answers were empty, cut off or refused."
        if absent := len(contest.bouts) - len(own):
            yield f"{name}: its calls failed or were not made on {count(absent, 'item')}, left out."


def _add_judge(found: ProjectVotes, db: Database, run: StoredRun, benchmark: Benchmark) -> None:
    """Add a judge's votes. The stored score joins both orders, and is a jury's median."""
    candidates, baseline, rows = run.candidates, run.record.baseline, stored_outcomes(db, run)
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
    result = compare_stored(
        db,
        run,
        run.candidates,
        home.rules(run.record.decision),
        metric=run.record.scorer_name or None,
        reviewed=False,
    )
    judge, name = result.judge, result.name
    assert judge is not None
    who = f"{'jury' if len(judge.judges) > 1 else 'judge'}, {listing(list(judge.judges))}"
    check = "" if judge.calibrated else f" `ownbench judge {name}` has people check it."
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
