"""`demo`, `init`, `status` and `list`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import ownbench
from ownbench.console.flags import Json
from ownbench.core.options import Flag, argument, call
from ownbench.features.guide.options import ENDPOINT, InitOptions
from ownbench.running import shared_options as o


def demo(
    folder: Annotated[
        Path,
        argument(
            "folder", "Where to put the demo project. Default: ownbench-demo.", Path, metavar="DIR"
        ),
    ] = Path("ownbench-demo"),
    models: Annotated[Sequence[str], o.MODELS] = (),
    settings: Annotated[Mapping[str, str] | None, ENDPOINT] = None,
    as_json: Json = False,
) -> None:
    """See it all work, with no key.

    Tags 346 model-written reviews with two small local models and a list of keywords, writes the
    page for whoever decides, and leaves a review of a raw log for you to try.
    With -m, your own models take the place of the local ones, and torch is not needed.
    """
    from ownbench.console.screen import Screen
    from ownbench.core.findings import command

    screen = Screen()
    with screen.working():
        result = ownbench.demo(folder, models, settings=settings, progress=screen)
    screen.show(result, as_json)
    review = command("review", "traffic", project=folder)
    screen.finish(
        result,
        f"open {folder / 'report.html'}, and do the review yourself with `{review}`. For your own "
        "log: `ownbench run LOG -m logged -m MODEL`.",
    )


def init(options: InitOptions, as_json: Json = False) -> None:
    """Write a commented ownbench.yaml that fits your file.

    It makes no calls, and never replaces a config that holds anything of yours.
    """
    from ownbench.console.screen import Screen

    result = call(ownbench.init, options)
    screen = Screen()
    said = [*result.notes, f"Wrote {result.config}.", result.why]
    screen.present(result, "\n".join(said), as_json, result.warnings)
    screen.next(result.next)


def status(
    name: Annotated[
        str | None, argument("name", "A benchmark, or NAME@N for an earlier version. Default: all.")
    ] = None,
    calendar: Annotated[
        Path | None,
        Flag("--calendar", "FILE", "Write the quarterly re-sample to an .ics file.", Path),
    ] = None,
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Show where the project stands, and what to do next. Makes no calls."""
    from ownbench.console.screen import Screen
    from ownbench.features.guide import overview

    found = ownbench.status(name, calendar=calendar, project=project)
    screen = Screen()
    screen.present(found, overview.overview_view(found), as_json)
    if calendar:
        screen.note(f"Wrote {calendar}.")
    screen.next(found.next)
    for line in overview.also(found):
        screen.note(line)


def list_(
    what: Annotated[
        str | None,
        argument("what", "catalog, scorers, providers, or a benchmark's name for its card."),
    ] = None,
    as_json: Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Show the public benchmarks, the scorers and the providers."""
    from ownbench.console.screen import Screen
    from ownbench.features.guide import listing as view
    from ownbench.features.guide.listing import KINDS

    screen, found = Screen(), ownbench.available(what, project=project)
    if what in (None, *KINDS):
        screen.present(found, view.overview(found.catalog, found.scorers, found.providers), as_json)
        screen.next(
            "ownbench list mmlu" if found.catalog else "ownbench run FILE -m MODEL", project
        )
    else:
        screen.present(found, view.card(found.catalog[0]), as_json)
        screen.next(
            f"ownbench run {found.catalog[0]['name']} -m MODEL -m MODEL --limit 200", project
        )
