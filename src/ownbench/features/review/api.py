"""All of `ownbench review` but its page: sheets in and out, and a benchmark at the end."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ownbench.comparing.reviewed.readings import Wanted
from ownbench.core.errors import InputError
from ownbench.core.provenance import user
from ownbench.core.text import count, listing, squeeze
from ownbench.features.review.benchmark import save_benchmark
from ownbench.features.review.options import ReviewOptions
from ownbench.features.review.progress import shown_progress
from ownbench.features.review.queue import ReviewQueue
from ownbench.features.review.result import Reviewed
from ownbench.features.review.sheets import import_sheet, sheet_kind, sheets_out, write_sheet
from ownbench.project.folder import Project
from ownbench.project.progress import Progress
from ownbench.project.store import runs
from ownbench.project.store.database import Database
from ownbench.project.store.runs import StoredRun
from ownbench.running.stored.resolve import open_run
from ownbench.running.stored.reviewed import Marksheet
from ownbench.tables.writer import check_table_path

# Answers cost money, and so many items may settle it. No more are drawn just to fill a long sheet.
_ENOUGH = 20


@contextmanager
def open_review(options: ReviewOptions) -> Iterator[ReviewQueue]:
    home = Project.find(options.project)
    with open_run(home.root.resolve(), options.name, options.run) as found:
        if found is None:
            what = f"'{options.name}' has not been run" if options.name else "nothing has been run"
            fix = "Start with `ownbench run LOG -m logged -m MODEL`."
            raise InputError(f"{what} here, so there are no answers to review.", fix)
        db, run = found
        if not run.finished and options.run is None:
            run = _before_the_draw(db, run)
        yield ReviewQueue(db, home, run, options)


def _before_the_draw(db: Database, stopped: StoredRun) -> StoredRun:
    """Return the run that a stopped one was drawing more for, if any. The review draws again."""
    last = next(iter(runs.finished(db, runs.names_by_id(db)[stopped.id])), None)
    if last is None or last.candidates != stopped.candidates:
        return stopped
    draw = runs.draw_of(db, stopped.id)
    return last if draw and draw == runs.draw_of(db, last.id) else stopped


def standing(queue: ReviewQueue) -> Reviewed:
    result = queue.result()
    assert result.review is not None
    decision = result.decision if result.review.is_over else None
    review = replace(result.review, progress=shown_progress(queue.marksheet(), result.review))
    return Reviewed(queue.name, queue.reviewed.run.id, review, decision)


def by_files(queue: ReviewQueue, options: ReviewOptions) -> Reviewed:
    """Take in a sheet, write the next, and make a benchmark, as far as each is asked for."""
    rater = squeeze(next(iter(options.people), ""))
    imported = written = None
    if options.sheet is not None:
        imported = import_sheet(queue.marksheet(), options.sheet, rater or user(), options.read)
    if options.output:
        written = _write_next(queue, Path(options.output), rater, options)
    elif imported is not None:
        _note_sheets_out(queue, options.progress or Progress())
    found = replace(standing(queue), imported=imported, written=written)
    if options.into:
        members = save_benchmark(queue.marksheet(), options.into, queue.home).members
        to_label = sum(not member.given for member in members)
        found = replace(found, benchmark=options.into, items=len(members), to_label=to_label)
    return found


def _write_next(queue: ReviewQueue, path: Path, rater: str, options: ReviewOptions) -> int:
    progress, sheet = options.progress or Progress(), queue.marksheet()
    check_table_path(path, sheet_kind(sheet))
    wanted, held = _next_items(queue, sheet, path, rater, options.n)
    while len(wanted) + len(held) < min(options.n, _ENOUGH) and queue.needs_more(sheet):
        try:
            queue.go_on_with(queue.draw_more(queue.next_draw(sheet), progress))
        except InputError as error:
            if not (wanted or held):
                raise
            progress.warn(f"No more can be drawn: {error}")
            break
        sheet = queue.marksheet()
        wanted, held = _next_items(queue, sheet, path, rater, options.n)
    if held:
        files = listing(list(dict.fromkeys(held)), last="and")
        fix = "Import what has come back. If a sheet is lost, write it again with the same options."
        if not wanted:
            raise InputError(f"all that needs reading now is out in {files}.", fix)
        progress.note(f"Left out the {count(len(held), 'item')} in {files}. {fix}")
    if wanted:
        write_sheet(sheet, wanted, path, rater, include_sealed=options.include_sealed)
    return len(wanted)


def _next_items(
    queue: ReviewQueue, sheet: Marksheet, path: Path, rater: str, most: int
) -> tuple[list[Wanted], list[str]]:
    """Return the next items that no other sheet holds, and the sheet of each that was left out."""
    out, answers = sheets_out(sheet, but=(path, rater)), sheet.reviewed.answers
    wanted, held = [], []
    for each in queue.waiting(sheet, rater):
        if files := [out[key] for code in each.unread if (key := answers[code].key) in out]:
            held.append(files[0])
        else:
            wanted.append(each)
        if len(wanted) == most:
            break
    return wanted, held


def _note_sheets_out(queue: ReviewQueue, progress: Progress) -> None:
    """Say so if the next item to count is in a sheet that has not come back."""
    sheet = queue.marksheet()
    out, first = sheets_out(sheet), next(queue.waiting(sheet), None)
    keys = [sheet.reviewed.answers[code].key for code in first.unread] if first else []
    if file := next((out[key] for key in keys if key in out), None):
        progress.note(f"{file} has not come back. Grades of later items count once it is imported.")
