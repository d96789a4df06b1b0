"""`ownbench judge`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ownbench.comparing.grader import Grader
from ownbench.comparing.judged.calibration import (
    ceiling_of,
    disagreements_of,
    jury_of,
    report_on,
    self_preference,
)
from ownbench.comparing.judged.compare import cautions, compare_judged
from ownbench.comparing.results import Calibration, Comparison, Disagreement
from ownbench.comparing.scores.reader import check_scale
from ownbench.core.errors import IncompleteError, InputError
from ownbench.core.options import takes
from ownbench.core.rules import Requirements
from ownbench.core.text import count
from ownbench.core.types import HIDDEN
from ownbench.core.verdicts import Verdicts
from ownbench.features.judge.options import JudgeOptions
from ownbench.features.judge.reader import VerdictOptions, read_verdicts
from ownbench.features.judge.sheets import import_sheet, notes_of, write_sheet
from ownbench.project.folder import Folder, Project
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.project.sealing.redaction import redact_labels
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import grades, runs, seals
from ownbench.running.candidates import with_current_terms
from ownbench.running.options import several
from ownbench.running.stored.comparison import compare_stored
from ownbench.running.stored.history import first_name
from ownbench.running.stored.judged import JudgedRun
from ownbench.running.stored.resolve import open_run
from ownbench.tables.reader import file_stem, is_path
from ownbench.tables.records import ReadOptions

USUAL_SAMPLE = 100
_MOST_DISAGREEMENTS = 20


@guarded
@takes(JudgeOptions)
def judge(options: JudgeOptions) -> Calibration:
    """Set a judge or a scorer against people, and correct its scores by theirs. Makes no calls.

    Args:
        target: The name of a benchmark that was run, or a path or data frame of verdicts. The
            latest run if left out.
        n: How many of a run's items people are to grade, for every candidate. At first 100.
        metric: Which of a run's scorers to check. By default the one that decides, or a judge.
        export: Write a sheet for `rater` to grade.
        grades: A filled-in sheet to take in.
        judges: The columns of a table that hold judges' verdicts; `humans`, people's.
        where: Keep the rows of a table that have these values.
        kind: `binary`, `scale`, `pairwise` or `category`, if a table leaves it unclear.
    """
    target, home = options.target, Project.find(options.project)
    log = Progress() if options.progress is None else options.progress
    by, judges, humans = map(several, (options.by, options.judges, options.humans))
    reading = VerdictOptions(
        options.columns or {}, judges, humans, options.where or {}, by, options.kind, options.scale
    )
    # A file that was run may hold a judge's and people's verdicts too.
    names_columns = bool(judges or humans) and is_path(target) and Path(target).is_file()
    if names_columns or not _is_a_run(target, home, options.run):
        if options.metric:
            raise InputError("--metric is for a run.", "Name a file's column with --judge.")
        if options.n or options.export or options.grades is not None:
            fix = "For a file, people fill in its column 'human'."
            raise InputError("-n, --output and --import are for a run.", fix)
        return _of_file(target, reading, options.read, home, log)
    if any([options.columns, judges, humans, options.where, options.kind, options.scale]):
        raise InputError("column and scale options are for a file of verdicts.", "Leave them out.")
    with calibrating(target, options.project, options.run, options.n, options.metric) as judged:
        if options.grades is not None:
            taken = import_sheet(judged, options.grades, options.rater, options.read)
            log.note(f"Took in {count(taken, 'new grade')}.")
        if options.export is not None:
            written = write_sheet(
                judged, Path(options.export), options.rater, options.include_sealed
            )
            log.note(f"Wrote {count(written, 'answer')} to grade to {options.export}.")
        return _of_run(judged, home, by)


@contextmanager
def calibrating(
    target: Any,
    project: Folder,
    run: int | None = None,
    n: int | None = None,
    scorer: str | None = None,
) -> Iterator[JudgedRun]:
    """Open a run and draw its sample. From now on, people's grades count for its grader."""
    if n is not None and n < 1:
        raise InputError("a sample needs at least one item.", "Raise -n.")
    with open_run(Project.find(project).root, target, run) as found:
        if found is None:
            raise InputError(
                "there is no such run here.",
                "Start with `ownbench run FILE -m MODEL -m MODEL`, or name a file of verdicts.",
            )
        db, stored = found
        if stored.finished is None:
            raise IncompleteError(f"run {stored.id} has not finished.", "Run it again to resume.")
        judged = JudgedRun.to_check(db, stored, scorer)
        if refusal := judged.why_uncheckable():
            raise refusal
        earlier = max(grades.calibrations(db, judged.name).values(), default=USUAL_SAMPLE)
        grades.calibrate(db, judged.name, judged.fingerprint, n or judged.sample_size or earlier)
        grades.offer(db, judged.name, judged.gradebook().asks)
        yield judged


def _is_a_run(target: Any, home: Project, run: int | None) -> bool:
    if target is None:
        return True
    with open_run(home.root, target, run) as found:
        return found is not None


def _of_run(judged: JudgedRun, home: Project, by: Sequence[str]) -> Calibration:
    stored, book = runs.latest(judged.db, id_=judged.run.id), judged.gradebook()
    assert stored is not None
    candidates = [with_current_terms(c, home) for c in stored.candidates]
    rules = home.rules_for(judged.name, stored.record.decision)
    # Among several metrics, the one that is being checked decides here.
    metric = None
    if stored.record.metric or stored.record.other_scorers:
        metric = first_name(judged.run, judged.benchmark)
        rules = rules.model_copy(update={"require": Requirements()})
    result = compare_stored(judged.db, stored, candidates, rules, by, metric=metric, reviewed=False)
    verdicts = judged.verdicts(result.outcomes, with_earlier=True)
    shown = result if result.judge and result.judge.raw.n else None
    sample = {"items": min(judged.sample_size, len(result.outcomes.items))}
    sample |= {"answers": len(book.cases), "graded": book.graded()}
    found = _found(judged.name, verdicts, shown)
    return replace(found, warnings=result.warnings, sample=sample, notes=notes_of(judged))


def _of_file(
    target: Any, options: VerdictOptions, read: ReadOptions | None, home: Project, log: Progress
) -> Calibration:
    check_scale(options.scale)
    verdicts, summary, notes = read_verdicts(target, options, read)
    log.note(summary)
    candidates = [with_current_terms(c, home) for c in verdicts.outcomes.candidates]
    sealed = seals.in_force()
    items = redact_labels(verdicts.outcomes.items, sealed)
    outcomes = replace(verdicts.outcomes, items=items, candidates=candidates)
    # The disagreements go by the file's own names, which tell what is sealed.
    worst = disagreements_of(verdicts, _MOST_DISAGREEMENTS)
    verdicts = replace(verdicts, outcomes=outcomes)
    name, result = file_stem(target) if is_path(target) else "data", None
    graded = not np.isnan(verdicts.human).all()
    shared = np.bincount(verdicts.outcomes.item[verdicts.asked]).max() > 1
    if len(candidates) > 1 and shared and graded and verdicts.kind != "category":
        step = "have people grade at least 10 random rows of each candidate"
        grader = Grader(next(iter(verdicts.judges)), "stand-in", True, next=step)
        result = compare_judged(verdicts, home.rules(), name, grader)
    found = _found(name, verdicts, result)
    doubts = cautions(verdicts, found.kappa, found.position, found.length, found.self_preference)
    return replace(
        found,
        warnings=[*notes, *doubts],
        disagreements=[_without_sealed(each, sealed) for each in worst],
    )


def _found(name: str, verdicts: Verdicts, result: Comparison | None) -> Calibration:
    reports = [report_on(verdicts, judge) for judge in verdicts.judges]
    return Calibration(
        **vars(reports[0]),
        name=name,
        kind=verdicts.kind,
        scale=verdicts.outcomes.scale,
        ceiling=ceiling_of(verdicts),
        judges=reports,
        disagreements=disagreements_of(verdicts, _MOST_DISAGREEMENTS),
        self_preference=list(self_preference(verdicts)),
        jury=jury_of(verdicts),
        warnings=[],
        comparison=result,
        role=verdicts.role,
    )


def _without_sealed(each: Disagreement, sealed: Sealed) -> Disagreement:
    """Hide a disagreement's texts if they quote a sealed item, or it is keyed by one's text."""
    texts = [text for text in (each.item, each.input, each.output, each.reason) if text]
    if (seal := next(filter(None, map(sealed.named_by, texts)), None)) is None:
        return each
    return replace(each, item=seal.item, input=HIDDEN, output=HIDDEN, reason=HIDDEN)
