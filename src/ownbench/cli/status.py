"""`status`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import ownbench
from ownbench.cli import options as o
from ownbench.cli.options import flag


def status(
    name: Annotated[
        str | None,
        Argument(help="A benchmark, or NAME@N for an earlier version. Default: all."),
    ] = None,
    calendar: Annotated[
        Path | None, flag("--calendar", "FILE", "Write the quarterly re-sample to an .ics file.")
    ] = None,
    as_json: o.Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Show where the project stands, and what to do next. Makes no calls."""
    from ownbench.cli.output import Screen
    from ownbench.views import terminal_status

    found = ownbench.status(name, calendar=calendar, project=project)
    screen = Screen()
    screen.present(found, terminal_status.status(found), as_json)
    if calendar:
        screen.note(f"Wrote {calendar}.")
    screen.next(found.next)
    for line in terminal_status.also(found):
        screen.note(line)
