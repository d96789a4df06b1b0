"""All of `ownbench review` but its page: sheets in and out, and a benchmark at the end."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ownbench.core.errors import InputError
from ownbench.core.provenance import user
from ownbench.core.text import squeeze
from ownbench.features.review.benchmark import save_benchmark
from ownbench.features.review.options import ReviewOptions
from ownbench.features.review.queue import ReviewQueue
from ownbench.features.review.result import Reviewed
from ownbench.features.review.sheets import import_sheet, sheet_kind, write_sheet
from ownbench.project.folder import Project
from ownbench.project.progress import Progress
from ownbench.running.stored.resolve import open_run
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
        yield ReviewQueue(found[0], home, found[1], options)


def standing(queue: ReviewQueue) -> Reviewed:
    result = queue.result()
    assert result.review is not None
    decision = result.decision if result.review.is_over else None
    return Reviewed(queue.name, queue.reviewed.run.id, result.review, decision)


def by_files(queue: ReviewQueue, options: ReviewOptions) -> Reviewed:
    """Take in a sheet, write the next, and make a benchmark, as far as each is asked for."""
    rater = squeeze(next(iter(options.people), ""))
    imported = written = None
    if options.sheet is not None:
        imported = import_sheet(queue.marksheet(), options.sheet, rater or user(), options.read)
    if options.output:
        written = _write_next(queue, Path(options.output), rater, options)
    found = replace(standing(queue), imported=imported, written=written)
    if options.into:
        members = save_benchmark(queue.marksheet(), options.into, queue.home).members
        to_label = sum(not member.given for member in members)
        found = replace(found, benchmark=options.into, items=len(members), to_label=to_label)
    return found


def _write_next(queue: ReviewQueue, path: Path, rater: str, options: ReviewOptions) -> int:
    progress, sheet = options.progress or Progress(), queue.marksheet()
    check_table_path(path, sheet_kind(sheet))
    wanted = list(islice(queue.waiting(sheet, rater), options.n))
    while len(wanted) < min(options.n, _ENOUGH) and queue.needs_more(sheet):
        try:
            queue.go_on_with(queue.draw_more(progress))
        except InputError as error:
            if not wanted:
                raise
            progress.warn(f"No more can be drawn: {error}")
            break
        sheet = queue.marksheet()
        wanted = list(islice(queue.waiting(sheet, rater), options.n))
    if wanted:
        write_sheet(sheet, wanted, path, rater, include_sealed=options.include_sealed)
    return len(wanted)
