"""The entry point. It imports little, so that help is quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from ownbench.cli import (
    audit,
    board,
    catalog,
    check,
    claim,
    compare,
    imports,
    judge,
    labels,
    plan,
    probe,
    rank,
    run,
    sample,
    scan,
    sealing,
)
from ownbench.core.errors import OwnbenchError
from ownbench.core.version import __version__

app = typer.Typer(
    help="Which language model should you use for your own work, and how sure can you be?",
    epilog="Start with `ownbench demo`, or `ownbench run tickets.csv -m MODEL -m MODEL`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(run.demo)
app.command()(run.run)
app.command()(compare.compare)
app.command("report", help="Write the verdict and its evidence as one HTML page.")(compare.compare)
app.command("import")(imports.import_)
app.command("list")(catalog.list_)
app.command()(check.check)
app.command()(rank.rank)
app.command()(board.board)
app.command()(plan.plan)
app.command()(claim.claim)
app.command()(judge.judge)
app.command()(scan.scan)
app.command()(probe.probe)
app.command()(audit.audit)
app.command()(sample.sample)
app.command()(labels.serve)
_labels = typer.Typer(
    help="Define labels, or exchange them by file.", no_args_is_help=True, rich_markup_mode=None
)
_labels.command()(labels.define)
_labels.command()(labels.export)
_labels.command("import")(labels.import_)
app.add_typer(_labels, name="labels")
for _command in (
    labels.agreement,
    sealing.seal,
    sealing.release,
    sealing.export,
    sealing.ledger,
    sample.drift,
    sample.refresh,
    sealing.retire,
    sealing.status,
    sealing.backup,
    sealing.restore,
):
    app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ownbench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Arabic must survive a pipe on Windows and a C locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Otherwise NumPy's idle threads spin for a while, on every core.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Items and answers are many, live long and hold no cycles, so looking for cycles is wasted.
    gc.set_threshold(20_000, 50, 1000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="ownbench")
    except OwnbenchError as error:
        from ownbench.core.text import inert

        label = {1: "Stopped", 3: "Incomplete", 4: "Refused"}.get(error.exit_status, "Error")
        cause = f"{error.where}: {error.cause}" if error.where else error.cause
        print(inert(f"{label}: {cause}\n{error.fix}".strip()), file=sys.stderr)
        sys.exit(error.exit_status)
