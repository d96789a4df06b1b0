"""`ownbench seal`, `release`, `retire` and `export`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ownbench.core.errors import InputError
from ownbench.core.findings import command
from ownbench.features.seal import lifecycle
from ownbench.features.seal.standing import due_step, first_run
from ownbench.models.gate import Gate
from ownbench.project.folder import Folder, Project
from ownbench.project.own.halves import weighted
from ownbench.project.own.workbench import Workbench, item_row, workbench
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.project.sealing.redaction import redact
from ownbench.project.store import runs, seals, sets
from ownbench.project.store.database import root_of
from ownbench.running.options import several
from ownbench.running.own_halves import exposure_warning
from ownbench.tables.replacing import TABLE
from ownbench.tables.writer import check_table_path, writing_table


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
    """Read the benchmark again after a change, and say where it stands."""
    now = Workbench(bench.db, bench.target)
    if due := due_step(now):
        step = due.command
    elif runs.latest(now.db, now.name):
        step = command("status", now.name)
    else:
        step = first_run(Project.find(root_of(now.db)), now.name, "").command
    halves = len(now.half("open")), len(now.half("sealed"))
    version = now.version
    return Changed(now.name, version.number, version.fingerprint, *halves, affected, notes, step)


@guarded
def seal(
    name: str | None = None, *, seed: int = 0, override: str | None = None, project: Folder = None
) -> Changed:
    """Freeze the benchmark and split it in half. `override` is why to go on despite low kappa."""
    with workbench(name, project, changing=True) as bench:
        notes = lifecycle.seal(bench, seed, override)
        return changed(bench, [member.item.id for member in bench.half("sealed")], notes)


@guarded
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
    with workbench(name, project, changing=True) as bench:
        wanted = (
            bench.pick(several(ids))
            if ids
            else lifecycle.some_sealed(bench, n or len(bench.version.members), seed)
        )
        freed = lifecycle.release(bench, wanted)
        own = freed.pop(bench.name)
        notes = []
        if (more := len(own) - sum(member.item.half == "sealed" for member in wanted)) > 0:
            notes.append(
                f"{more:,} more came along, being in the same conversations or near-duplicates."
            )
        for other, same in freed.items():
            notes.append(f"{len(same):,} like them are in '{other}' too, and now open there.")
        return changed(bench, [member.item.id for member in own], notes)


@guarded
def retire(
    name: str | None,
    ids: Sequence[str] = (),
    *,
    reason: str,
    flagged: bool = False,
    project: Folder = None,
) -> Changed:
    """Remove items in a new version. `flagged` adds those flagged, and not ruled on since."""
    with workbench(name, project, changing=True) as bench:
        marked = [
            item for item, sheet in bench.labelling.sheets.items() if flagged and sheet.open_flags
        ]
        members = bench.pick([*several(ids), *marked])
        with bench.changing():
            lifecycle.retire(bench, members, reason)
        return changed(bench, [member.item.id for member in members])


@guarded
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
        check_table_path(path, TABLE)
        members = bench.with_references(bench.half("open"))
        if not members:
            raise InputError(f"'{bench.name}' has no open items.", "`ownbench release` opens some.")
        Gate(bench.db, bench.name).refuse_unassigned(
            (m.item for m in members), "a reader of the file"
        )
        if not sets.last_sealed(bench.db, bench.name) and progress is not None:
            progress.warn(exposure_warning(bench.name, "a reader of the file"))
        # An open item's tool calls may quote what is sealed, as a search for it does.
        sealed = seals.in_force()
        calls = {member.item.id: redact(member.calls_column(), sealed) for member in members}
        rows = [item_row(item) | calls[item.id] for item in weighted(bench.version, members)[0]]
        with writing_table(path, rows), bench.changing():
            bench.record("exported", members, file=str(path.resolve()))
        return changed(bench, [member.item.id for member in members])
