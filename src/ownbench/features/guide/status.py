"""`ownbench status`: where each benchmark stands, and the one step to take next."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.findings import Step
from ownbench.core.text import count, listing
from ownbench.features.guide.next_steps import RunReview
from ownbench.features.guide.overview import LatestRun, Overview
from ownbench.features.guide.start import Guide
from ownbench.features.seal.standing import Standing, calendar_file, due_step, standing
from ownbench.project.folder import Folder, Project
from ownbench.project.own.workbench import Workbench, split_name
from ownbench.project.privacy import guarded
from ownbench.project.store import runs, sets
from ownbench.project.store.database import Database, store_or_empty
from ownbench.tables.replacing import Kind, opening
from ownbench.tables.writer import write_bytes

# Each verdict is worked out afresh, so of the files and public benchmarks only the latest are.
_MOST_RUNS = 5
_CALENDAR = Kind(
    "calendar",
    "it exists and is not a calendar of ownbench's.",
    lambda path: "\nPRODID:-//ownbench//" in opening(path),
)


class _Entry(NamedTuple):
    """One benchmark. `touched` is when it was last run or changed."""

    touched: float
    step: Step
    also: list[Step]
    own: Standing | None = None
    run: LatestRun | None = None
    settled: bool = False


@guarded
def status(
    name: str | None = None,
    *,
    calendar: str | os.PathLike[str] | None = None,
    project: Folder = None,
) -> Overview:
    """Where the project stands, and what to do next. Makes no calls.

    Args:
        name: Only this benchmark. NAME@N is an earlier version of an own one.
        calendar: An .ics file to write the re-sample dates to.
    """
    guide = Guide(Project.find(project), project)
    with store_or_empty(guide.home.root) as db:
        known = [*sets.names(db), *runs.names_by_id(db).values()]
        entries = list(_entries(db, guide, name))
    waiting = [each for each in guide.home.config.benchmarks if each not in known]
    if name and not entries and name not in waiting:
        fix = did_you_mean(name, dict.fromkeys([*known, *waiting])) or "Leave out the name."
        raise InputError(f"there is no benchmark '{name}'.", fix)
    own = [entry.own for entry in entries if entry.own]
    if calendar is not None:
        _write_calendar(Path(calendar), own)
    starts = [guide.start(each) for each in waiting if name in (None, each)]
    step, *also = _in_order(entries, starts) or guide.from_nothing()
    return Overview(own, [e.run for e in entries if e.run], step.command, step.why, also)


def _in_order(entries: list[_Entry], starts: list[Step]) -> list[Step]:
    """Order the steps: the work in hand first, unless it is settled and an own benchmark is not."""
    if not entries:
        return starts
    latest, *others = sorted(entries, key=lambda entry: -entry.touched)
    due = [entry.step for entry in others if entry.own and not entry.settled]
    steps = [*due, latest.step] if latest.settled else [latest.step, *due]
    return [*steps, *latest.also, *starts]


def _entries(db: Database, guide: Guide, only: str | None) -> Iterator[_Entry]:
    own, wanted = sets.names(db), only and split_name(only)[0]
    for name in (name for name in own if wanted in (None, name)):
        yield _of_own(db, guide, name, only or name)
    in_suites, shown = set[int](), 0
    for name in dict.fromkeys(runs.names_by_id(db).values()):
        if name in own or only not in (None, name) or shown == _MOST_RUNS:
            continue
        stored = runs.latest(db, name)
        assert stored is not None
        in_suites.update(stored.record.members)
        if stored.id not in in_suites:
            review, shown = RunReview(db, guide, name, stored), shown + 1
            step = review.step
            yield _Entry(
                stored.started, step, review.also(), None, review.shown(step), review.settled
            )


def _of_own(db: Database, guide: Guide, name: str, version: str) -> _Entry:
    bench, stored = Workbench(db, name), runs.latest(db, name)
    review = RunReview(db, guide, name, stored, bench) if stored else None
    due = due_step(bench, guide.project)
    # A batch is paid for already, and vendors keep its results only for a while.
    if review and (review.state == "batch pending" or not due):
        step = review.step
    else:
        step = due or guide.first_run(name, f"'{name}' is sealed, and nothing has been run on it.")
    now = standing(bench if version == name else Workbench(db, version))
    also = review.also() if review and not due else []
    unsettled = (sheet for sheet in bench.labelling.sheets.values() if sheet.final is None)
    if notes := [k for sheet in unsettled for k in sheet.notes if k.action in ("skip", "defer")]:
        why = f"People skipped items that are still open, and left {count(len(notes), 'note')}."
        also.insert(0, Step(guide.command("agreement", name), why))
    if now.flagged:
        retire = guide.command("retire", name, "--flagged", "--reason", "flagged by a rater")
        items = f"{count(len(now.flagged), 'item')} ({listing(list(now.flagged), 3)})"
        also.insert(0, Step(retire, f"Raters flagged {items}."))
    return _Entry(
        max(bench.version.created, stored.started if stored else 0),
        step,
        also,
        replace(now, next=step.command, why=step.why),
        review.shown(step, now.version) if review else None,
        bool(review and not due and review.settled),
    )


def _write_calendar(path: Path, standings: list[Standing]) -> None:
    if path.suffix.lower() != ".ics" or not standings:
        raise InputError(
            "a calendar needs a benchmark and a file that ends in .ics.", "Pass --calendar due.ics."
        )
    write_bytes(path, calendar_file(standings), _CALENDAR)
