"""`ownbench audit`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from ownbench.comparing.scores.reader import check_scale
from ownbench.core.errors import InputError
from ownbench.core.options import names_of, recast, takes
from ownbench.core.provenance import user
from ownbench.core.text import shorten
from ownbench.core.types import HIDDEN, transcript
from ownbench.features.audit.asking import Asked, ask
from ownbench.features.audit.confidence.run import table_confidence
from ownbench.features.audit.health.checks import Subject, examine
from ownbench.features.audit.health.verdicts import skipped
from ownbench.features.audit.options import AuditOptions
from ownbench.features.audit.result import Audit, Example, Suspect
from ownbench.features.audit.subject import Finder, Found, as_it_ran, models_of
from ownbench.features.labels.disputes import dispute, recorded, unsettled
from ownbench.models.gate import gate_of
from ownbench.project.folder import Project
from ownbench.project.own.workbench import Workbench
from ownbench.project.privacy import guarded, redacted
from ownbench.project.progress import Progress, WithoutRepeats
from ownbench.project.sealing.redaction import redact_labels
from ownbench.project.sealing.sealed import Sealed
from ownbench.project.store import audits, events, runs, seals
from ownbench.project.store.database import Database, has_store, open_store
from ownbench.running.candidates import Models
from ownbench.running.options import Options, RunOptions, several
from ownbench.running.runner import recipient_of
from ownbench.tables.reader import file_fingerprint, is_path
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.writer import check_table_path, write_table

_EXAMPLES = 5
_WITH_TEXT = (
    "harness_references",
    "harness_empty",
    "duplicates",
    "blank_references",
    "leaked_answers",
    "shared_failures",
)

_CALLS = "It calls models, so it runs only on request."


def without_sealed_names(subject: Subject, sealed: Sealed) -> Subject:
    benchmark, outcomes = subject.benchmark, subject.outcomes
    items = tuple(redact_labels(benchmark.items, sealed))
    blank = set(subject.blank)
    renamed = zip(benchmark.items, items, strict=True)
    return replace(
        subject,
        blank=[new.id for old, new in renamed if old.id in blank],
        benchmark=replace(benchmark, items=items),
        outcomes=outcomes and replace(outcomes, items=redact_labels(outcomes.items, sealed)),
    )


def with_recorded(audit: Audit, subject: Subject, db: Database) -> Audit:
    """Add what people disputed to what the audit suspects."""
    said = recorded(db, audit.name)
    if audit.own and subject.run:
        waiting = unsettled(db, audit.name, runs.latest(db, id_=subject.run)).items()
        said = {id_: each.line for id_, each in waiting if not each.corrected}
    ids, suspects = (
        {item.id for item in subject.benchmark.items},
        {s.item: s for s in audit.suspects},
    )
    for id_, why in said.items():
        if (known := suspects.get(id_)) and known.reason not in why:
            suspects[id_] = replace(known, reason=f"{known.reason} {why}")
        elif not known and id_ in ids:
            suspects[id_] = Suspect(id_, why)
    return replace(audit, suspects=list(suspects.values()))


def with_texts(audit: Audit, subject: Subject, sealed: Sealed, disputed: Collection[str]) -> Audit:
    """Add the items' texts to an audit, hiding those of sealed items.

    The reasons of the `disputed` are free text, which may give a sealed item's answer.
    """
    items = {item.id: item for item in subject.keyed}

    def shown(suspect: Suspect) -> Suspect:
        item = items[suspect.item]
        if item.half == "sealed" or sealed.touching(item, suspect.proposed or ""):
            reason = HIDDEN if item.id in disputed else suspect.reason
            return Suspect(
                item.id, reason, suspect.odds, HIDDEN, HIDDEN, suspect.proposed and HIDDEN
            )
        request = "\n".join([transcript(item.messages), *(f"- {c}" for c in item.choices)])
        reference = " | ".join(item.references)
        return replace(suspect, input=request or None, reference=reference or None)

    examples = [
        Example(finding.check, id_, text.input, text.reference or "")
        for finding in audit.findings
        if finding.status == "flagged" and finding.check in _WITH_TEXT
        for id_ in finding.items[:_EXAMPLES]
        if (text := shown(Suspect(id_, ""))).input
    ]
    return replace(audit, suspects=list(map(shown, audit.suspects)), examples=examples)


def send(audit: Audit, home: Project) -> Sequence[str]:
    """Dispute the suspects, and return their ids.

    It takes them before they are redacted, since the adjudicator sees sealed items.
    """
    suspects = list(audit.suspects)
    if audit.own:
        with open_store(home.root) as db:
            current = Workbench(db, audit.name).labelling.sheets
        suspects = [suspect for suspect in suspects if suspect.item in current]
    reasons = {
        each.item: shorten(each.reason, 1000)
        + (f" They say: {shorten(each.proposed, 300)}" if each.proposed else "")
        for each in suspects
    }
    if not reasons:
        return []
    # An older run would otherwise bring back what has been ruled on.
    return dispute(audit.name, list(reasons), reasons, "audit", home.root, reopen=False).items


def write_sheet(audit: Audit, subject: Subject, path: Path, home: Project) -> None:
    rows = [
        {
            "item": each.item,
            "input": each.input,
            "reference": each.reference,
            "proposed": each.proposed,
            "reason": each.reason,
            "odds": each.odds,
            "corrected": "",
        }
        for each in audit.suspects
    ]
    if audit.own:
        ids = {each.item for each in audit.suspects if each.input != HIDDEN}
        shown = [item for item in subject.benchmark.items if item.id in ids]
        with open_store(home.root) as db:
            events.add(db, audit.name, "label sheet", user(), shown, file=str(path))
    write_table(path, redacted(rows), kind=NEW_FILE)


@guarded
@takes(AuditOptions, rest=names_of(RunOptions) - {"project", "progress"})
def audit(options: AuditOptions) -> Audit:
    """Check a benchmark's items, its scorer and its latest outcomes.

    No model is called unless brittleness or calibration is asked for. A failed harness raises
    nothing: the result's `passed` is False.

    Args:
        target: A path or data frame of items or of scores, or a benchmark's name. The latest run
            if left out.
        models: For brittleness and calibration. The run's own candidates if left out.
        run: The number of an earlier run.
        severity: The column that says how much each error matters, or weights by column and
            value, such as `{"topic": {"fraud": 10}}`. By default, a column named `severity`.
        scale: The lowest and highest score of a table, if not 0 and 1.
        dispute: Send the suspects to the adjudicator.
        suspects: A new file to write the suspects to.
        grid: Ways of asking, by factor. It implies `brittleness`, as `noise` and `cross` do.
        confidence: Any of `logprob`, `stated` and `agreement`. It implies `calibration`.
        dry_run: Put the cost of the calls in `preview`, and send nothing.
        options: As for `ownbench.run`: `data`, `scorer`, `prompt`, `columns`, `by` and so on.
    """
    if options.until_decided or options.decision:
        raise InputError("audit has no option 'until_decided' or 'decision'.", "Leave it out.")
    check_scale(options.scale)
    if options.suspects is not None:
        check_table_path(Path(options.suspects), NEW_FILE)
    asked = recast(options, Asked)
    home = Project.find(options.project)
    with _readable_twice(options.target) as source:
        log = WithoutRepeats(options.progress)
        given = recast(options, Options, by=several(options.by), progress=log)
        named = [] if options.severity is None else several(options.severity)
        found = Finder(given, home, log, named, options.scale).find(source, options.run)
        subject = without_sealed_names(found.subject, seals.in_force())
        _hand_to_scorer(found.subject, home)
        result = replace(examine(subject, options.severity, log), own=found.own)
        result = _with_calls(result, found, source, options.models, given, asked, options.dry_run)
        read = audits.Read(
            audits.references_key(found.subject.benchmark.items),
            subject.run,
            file_fingerprint(source) if found.table else None,
        )
    suspected = {suspect.item: suspect.reason for suspect in result.suspects}
    if has_store(home.root) or (options.dispute and result.suspects and not options.dry_run):
        with open_store(home.root) as db:
            if not options.dry_run:
                audits.add(db, result.name, "audit", subject.benchmark.items, result.findings, read)
            result = with_recorded(result, subject, db)
    if options.dispute and not options.dry_run:
        result = replace(result, disputed=send(result, home))
    disputed = {each.item for each in result.suspects if each.reason != suspected.get(each.item)}
    result = with_texts(result, subject, seals.in_force(), disputed)
    if options.suspects is not None and result.suspects:
        write_sheet(result, subject, Path(options.suspects), home)
    return replace(result, warnings=list(log.warnings))


def _hand_to_scorer(subject: Subject, home: Project) -> None:
    """Pass the items through the gate if the scorer under test is the team's own code."""
    if recipient := recipient_of(subject.scorer):
        with gate_of(home.root, subject.benchmark.name) as gate:
            gate.hand_over(recipient, subject.benchmark.items)


def _with_calls(
    result: Audit,
    found: Found,
    target: Any,
    models: Models,
    options: Options,
    asked: Asked,
    dry_run: bool,
) -> Audit:
    home, log = Project.find(options.project), options.progress or Progress()
    if found.table:
        if asked.varies or asked.confidence or models:
            raise InputError("a table of scores has no items to ask.", "Name the file of items.")
        if asked and found.file is None:
            fix = "Pass one table with the columns item, candidate, score and confidence."
            raise InputError("only a table can hold the confidence of each answer.", fix)
        if found.file and (asked or "confidence" in found.file.columns):
            sure = table_confidence(found.file, asked.risk, log)
            more = [finding for each in sure for finding in each.findings]
            result = replace(result, confidence=sure, findings=[*result.findings, *more])
    elif asked:
        if found.subject.benchmark.scorer["name"] == "review":
            fix = "Make a benchmark with `ownbench review --into NAME`, and audit that."
            raise InputError("these checks need right answers, and a log has none.", fix)
        if found.stored and not found.rebuilt:
            target, options = as_it_ran(found.stored, found.subject.benchmark, options, home, log)
        models = models or (models_of(found.stored, home) if found.stored else ())
        answers = ask(target, models, options, asked, dry_run=dry_run)
        result = replace(
            result,
            findings=[*result.findings, *answers.findings],
            brittleness=answers.brittleness,
            confidence=answers.confidence,
            preview=answers.preview if dry_run else None,
            complete=answers.complete,
            budget_reached=answers.budget_reached,
        )
    elif models:
        log.warn("No model was called. Add --brittleness or --calibration.")
    imported = found.stored and found.stored.record.kind == "import"
    where = " on the file of items, with -m" if found.table or imported else ""
    lacking = [
        skipped(check, _CALLS, f"Pass --{check}{where}. --dry-run shows the cost first.")
        for check, done in (("brittleness", result.brittleness), ("calibration", result.confidence))
        if not done
    ]
    return replace(result, findings=[*result.findings, *lacking])


@contextmanager
def _readable_twice(target: Any) -> Iterator[Any]:
    """Give the target in a form that can be read twice."""
    # A table is read once to see what it holds, and a pipe or an iterator would be used up.
    if isinstance(target, Iterator):
        yield list(target)
    elif is_path(target) and _is_pipe(str(target)):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as nameless:
            path = Path(folder, "stdin")
            # Where a file can be opened by its descriptor, a kill leaves only this link.
            if (by_descriptor := Path(f"/proc/{os.getpid()}/fd/{nameless.fileno()}")).exists():
                path.symlink_to(by_descriptor)
            with path.open("wb") as copy, _opened(str(target)) as stream:
                shutil.copyfileobj(stream, copy)
            yield path
    else:
        yield target


def _is_pipe(name: str) -> bool:
    return not sys.stdin.isatty() if name == "-" else Path(name).is_fifo()


def _opened(name: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")
