"""`list`."""

from typing import Annotated

from typer import Argument

import ownbench
from ownbench.cli import options as o


def list_(
    what: Annotated[
        str | None,
        Argument(help="catalog, scorers, providers, or a benchmark's name for its card."),
    ] = None,
    as_json: o.Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Show the public benchmarks, the scorers and the providers."""
    from ownbench.api.listing import KINDS
    from ownbench.cli.output import Screen
    from ownbench.views import terminal_catalog as view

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
