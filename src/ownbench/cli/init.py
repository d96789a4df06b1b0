"""`init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import ownbench
from ownbench.cli import options as o
from ownbench.cli.groups import grouped


@grouped
def init(
    *,
    file: Annotated[
        Path | None,
        Argument(help="Your requests and right answers, a log of traffic, or a table of scores."),
    ] = None,
    model: o.Models = None,
    base_url: o.BaseUrl = None,
    api_key_env: o.ApiKeyEnv = None,
    by: o.By = None,
    id_: o.Id = None,
    input_: o.Input = None,
    reference: o.Reference = None,
    separator: o.Separator = None,
    cluster: o.Cluster = None,
    weight: o.Weight = None,
    column: o.Column = None,
    read: o.ReadFlags,
    as_json: o.Json = False,
    project: o.ProjectFolder = None,
) -> None:
    """Write a commented ownbench.yaml that fits your file.

    It makes no calls, and never replaces a config that holds anything of yours.
    """
    from ownbench.cli.output import Screen
    from ownbench.views.terminal import text

    result = ownbench.init(
        file,
        model or (),
        settings=o.given(base_url=base_url, api_key_env=api_key_env),
        columns=o.columns(
            column, id=id_, input=input_, reference=reference, cluster=cluster, weight=weight
        ),
        by=o.listed(by),
        separator=separator,
        read=read.options(),
        project=project,
    )
    screen = Screen()
    said = [*result.notes, f"Wrote {result.config}.", result.why]
    screen.present(result, text("\n".join(said)), as_json, result.warnings)
    screen.next(result.next)
