"""The entry point. It imports little, so that help is quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from ownbench.cli.commands import Jobs, Subcommands, group_of
from ownbench.core import layout
from ownbench.core.errors import OwnbenchError
from ownbench.core.version import __version__
from ownbench.features.audit.command import audit
from ownbench.features.board.command import board
from ownbench.features.check.command import check
from ownbench.features.claim.command import claim
from ownbench.features.compare.command import compare, report
from ownbench.features.diff.command import diff
from ownbench.features.guide.command import demo, init, list_, status
from ownbench.features.imports.command import import_
from ownbench.features.judge.command import judge
from ownbench.features.labels import command as labels
from ownbench.features.plan.command import plan
from ownbench.features.probe.command import probe
from ownbench.features.rank.command import rank
from ownbench.features.review.command import review
from ownbench.features.run.command import run
from ownbench.features.scan.command import scan
from ownbench.features.seal.command import backup, export, ledger, release, restore, retire, seal
from ownbench.features.traffic.command import drift, refresh, sample
from ownbench.web.command import serve

_LABELS = Subcommands(
    "labels",
    "Define labels, or exchange them by file.",
    [labels.define, labels.export, labels.import_],
)
JOBS: Jobs = {
    "Start": [demo, init, status, list_],
    "Choose a model": [run, review, compare, report, judge, import_, diff, check],
    "Build your own benchmark": [sample, serve, _LABELS, labels.agreement, seal],
    "Look after it": [drift, refresh, retire, release, export, ledger, backup, restore],
    "Shortlist and plan": [board, rank, claim, plan],
    "Check that scores can be believed": [audit, scan, probe],
}

app = typer.Typer(
    cls=group_of(JOBS),
    help="Which language model should you use for your own work, and how sure can you be?",
    epilog="Start with `ownbench demo`, or `ownbench init FILE`. `ownbench status` always says "
    "what to do next.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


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
    gc.set_threshold(200_000, 50, 1000)
    atexit.register(gc.freeze)
    try:
        # Flags name files too, which are read before the library is called.
        with layout.one_command():
            app(prog_name="ownbench")
    except OwnbenchError as error:
        from ownbench.core.text import inert

        label = {1: "Stopped", 3: "Incomplete", 4: "Refused"}.get(error.exit_status, "Error")
        cause = f"{error.where}: {error.cause}" if error.where else error.cause
        print(inert(f"{label}: {cause}\n{error.fix}".strip()), file=sys.stderr)
        sys.exit(error.exit_status)
