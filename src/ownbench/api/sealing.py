"""`ownbench seal`, `release`, `retire`, `export` and `status`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ownbench.api.own_runs import exposure_warning
from ownbench.api.project import Folder, Project
from ownbench.api.workspace import existing_store, workbench
from ownbench.core.errors import InputError
from ownbench.curation import lifecycle
from ownbench.curation.exchange import item_row
from ownbench.curation.halves import weighted
from ownbench.curation.standing import Standing, calendar_file, standing
from ownbench.curation.workbench import Workbench
from ownbench.files.writer import check_table_path, write_bytes, write_table
from ownbench.running.progress import Progress
from ownbench.store import events, sets
from ownbench.store.database import store_path, transaction


@dataclass(frozen=True)
class Changed:
    """A benchmark after a change. `affected` are the ids of the items that it concerned."""

    name: str
    version: int
    fingerprint: str | None
    open: int
    sealed: int
    affected: Sequence[str]
    notes: Sequence[str]
    next: str


def changed(bench: Workbench, affected: Sequence[str] = (), notes: Sequence[str] = ()) -> Changed:
    now = standing(Workbench(bench.db, bench.target))
    return Changed(
        now.name, now.version, now.fingerprint, now.open, now.sealed, affected, notes, now.next
    )


def seal(
    name: str | None = None, *, seed: int = 0, override: str | None = None, project: Folder = None
) -> Changed:
    """Freeze the benchmark and split it in half. `override` is why to go on despite low kappa."""
    with workbench(name, project, changing=True) as bench, transaction(bench.db):
        notes = lifecycle.seal(bench, seed, override)
        return changed(bench, [member.item.id for member in bench.half("sealed")], notes)


def release(
    name: str | None = None,
    ids: Sequence[str] = (),
    *,
    n: int | None = None,
    everything: bool = False,
    seed: int = 0,
    project: Folder = None,
) -> Changed:
    """Move sealed items to the open half for good: those named, `n` at random, or all."""
    if bool(ids) + bool(n) + everything != 1:
        raise InputError(
            "releasing cannot be undone, so say which items.", "Give their ids, or -n N, or --all."
        )
    with workbench(name, project, changing=True) as bench, transaction(bench.db):
        wanted = (
            bench.pick(ids)
            if ids
            else lifecycle.some_sealed(bench, n or len(bench.version.members), seed)
        )
        freed = lifecycle.release(bench, wanted)
        more = len(freed) - sum(member.item.half == "sealed" for member in wanted)
        notes = [f"{more:,} more came along, being in the same conversations or near-duplicates."]
        notes *= more > 0
        others = (
            Workbench(bench.db, other) for other in sets.names(bench.db) if other != bench.name
        )
        prints = {member.item.text_fingerprint for member in freed}
        for other in others:
            if same := [m for m in other.version.members if m.item.text_fingerprint in prints]:
                other.record("released", same, reason=f"by {bench.name}")
                notes.append(
                    f"{len(same):,} of them are in '{other.name}' too, and now open there."
                )
        return changed(bench, [member.item.id for member in freed], notes)


def retire(
    name: str | None,
    ids: Sequence[str] = (),
    *,
    reason: str,
    flagged: bool = False,
    project: Folder = None,
) -> Changed:
    """Remove items in a new version. `flagged` adds those that a rater flagged."""
    with workbench(name, project, changing=True) as bench, transaction(bench.db):
        marked = [item for item, sheet in bench.labelling.sheets.items() if flagged and sheet.flags]
        members = bench.pick([*ids, *marked])
        lifecycle.retire(bench, members, reason)
        return changed(bench, [member.item.id for member in members])


def check_new_file(path: Path, *, overwrite: bool = False) -> None:
    check_table_path(path)
    if path.is_file() and path.stat().st_size and not overwrite:
        raise InputError(
            "it exists, and may hold someone's work.", "Name a new file.", where=str(path)
        )


def export(
    name: str | None,
    output: str | os.PathLike[str],
    *,
    project: Folder = None,
    progress: Progress | None = None,
) -> Changed:
    """Write the open half, with its references and weights, as a file that `run` reads."""
    path = Path(output)
    with workbench(name, project) as bench:
        check_export_path(path, bench)
        members = bench.with_references(bench.half("open"))
        if not members:
            raise InputError(f"'{bench.name}' has no open items.", "`ownbench release` opens some.")
        if not bench.version.sealed and progress is not None:
            progress.warn(exposure_warning(bench.name, "a reader of the file"))
        with transaction(bench.db):
            bench.record("exported", members, file=str(path.resolve()))
            write_table(path, [item_row(item) for item in weighted(bench.version, members)[0]])
        return changed(bench, [member.item.id for member in members])


def check_export_path(path: Path, bench: Workbench) -> None:
    """An earlier export may be replaced, and nothing else."""
    earlier = {event.detail["file"] for event in events.listed(bench.db, kind="exported")}
    check_new_file(path, overwrite=str(path.resolve()) in earlier)


def status(
    name: str | None = None,
    *,
    calendar: str | os.PathLike[str] | None = None,
    project: Folder = None,
) -> list[Standing]:
    """Where each benchmark stands. `calendar` is an .ics file to write the re-sample dates to."""
    root = Project.find(project).root
    found = []
    if name or store_path(root).exists():
        with existing_store(project) as db:
            found = [standing(Workbench(db, each)) for each in ([name] if name else sets.names(db))]
    if calendar is not None:
        if Path(calendar).suffix.lower() != ".ics" or not found:
            raise InputError(
                "a calendar needs a benchmark and a file that ends in .ics.",
                "Pass --calendar due.ics.",
            )
        write_bytes(Path(calendar), calendar_file(found))
    return found
