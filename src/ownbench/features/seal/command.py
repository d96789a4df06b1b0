"""`seal`, `release`, `retire`, `export`, `ledger`, `backup` and `restore`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import ownbench
from ownbench.console.flags import Benchmark, Json, Output
from ownbench.core.options import Flag, argument, switch
from ownbench.running import shared_options as o
from ownbench.running.shared_options import MANY

Ids = Annotated[Sequence[str], argument("ids", "Items, by id.", MANY, metavar="ID")]


def seal(
    name: Benchmark = None,
    seed: o.Seed = 0,
    override: Annotated[str | None, o.OVERRIDE] = None,
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Freeze a benchmark and seal half of it."""
    from ownbench.features.seal.view import show_change

    result = ownbench.seal(name, seed=seed, override=override, project=project)
    show_change(result, f"Sealed as {(result.fingerprint or '')[:12]}.", as_json, project)


def release(
    name: Benchmark = None,
    ids: Ids = (),
    n: Annotated[int | None, Flag("-n --items", "N", "This many, at random.", int, min=1)] = None,
    everything: Annotated[bool, switch("--all", "The whole sealed half.")] = False,
    seed: o.Seed = 0,
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Move sealed items to the open half, for good."""
    from ownbench.features.seal.view import show_change

    result = ownbench.release(name, ids, n=n, everything=everything, seed=seed, project=project)
    show_change(result, f"Released {len(result.affected):,}.", as_json, project)


def retire(
    reason: Annotated[str, Flag("--reason", "TEXT", "Why; it is kept with the version.")],
    name: Benchmark = None,
    ids: Ids = (),
    flagged: Annotated[bool, switch("--flagged", "Flagged items with no ruling.")] = False,
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Remove items, in a new version."""
    from ownbench.features.seal.view import show_change

    result = ownbench.retire(name, ids, reason=reason, flagged=flagged, project=project)
    show_change(result, f"Retired {len(result.affected):,}.", as_json, project)


def export(
    output: Output, name: Benchmark = None, as_json: Json = False, project: o.ProjectFolder = None
) -> None:
    """Write a benchmark's open half to a file."""
    from ownbench.console.screen import Screen
    from ownbench.features.seal.view import show_change

    screen = Screen()
    result = ownbench.export(name, output, project=project, progress=screen)
    show_change(result, f"Wrote {len(result.affected):,} open items to {output}.", as_json, project)


def ledger(
    name: Annotated[str | None, argument("name", "A benchmark. Default: all.")] = None,
    item: Annotated[str | None, Flag("--item-id", "ID", "Only this item.")] = None,
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Show who and what saw which items. Also counts the looks at sealed scores."""
    from ownbench.console.screen import Screen
    from ownbench.features.seal.ledger import ledger_view

    book = ownbench.ledger(name, item=item, project=project)
    screen = Screen()
    screen.present(
        book,
        ledger_view(book.exposures, book.people, book.events, book.consulted),
        as_json,
    )
    screen.next("ownbench status", project)


def _passphrase(*, wanted: bool, confirm: bool) -> str | None:
    """Never a flag, which would stay in the shell's history."""
    if not wanted or os.environ.get("OWNBENCH_PASSPHRASE") or not sys.stdin.isatty():
        return None
    return str(typer.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True))


def backup(
    file: Annotated[
        Path, argument("file", "Where to write it. Default: ownbench-backup.age.", Path)
    ] = Path("ownbench-backup.age"),
    recipients: Annotated[
        Sequence[str],
        Flag("--recipient", "KEY", "Encrypt to this age public key, not to a passphrase.", MANY),
    ] = (),
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Write an encrypted copy of the project. The passphrase is OWNBENCH_PASSPHRASE, or asked."""
    from ownbench.console.screen import Screen, print_json
    from ownbench.core.findings import command

    secret = _passphrase(wanted=not recipients, confirm=True)
    path = ownbench.backup(file, passphrase=secret, recipients=recipients, project=project)
    screen = Screen()
    if as_json:
        print_json({"file": str(path)})
    screen.note(f"Wrote {path}. Without its passphrase or key it cannot be opened.")
    screen.next(command("restore", path, "--project", "DIR"))


def restore(
    file: Annotated[Path, argument("file", "A backup.", Path)],
    identity: Annotated[
        Path | None, Flag("--identity", "FILE", "The age key that it was encrypted to.", Path)
    ] = None,
    as_json: Json = False,
    project: Annotated[
        Path | None, Flag("--project", "DIR", "A folder with no store. Default: this one.", Path)
    ] = None,
) -> None:
    """Restore a project from a backup."""
    from ownbench.console.screen import Screen, print_json

    secret = _passphrase(wanted=not identity, confirm=False)
    screen = Screen()
    root = ownbench.restore(
        file, passphrase=secret, identity=identity, project=project, progress=screen
    )
    if as_json:
        print_json({"project": str(root.resolve())})
    screen.note(f"Restored into {root.resolve()}.")
    screen.next("ownbench status", project)
