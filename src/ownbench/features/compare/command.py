"""`compare` and `report`: the commands that read what is there."""

import sys
from pathlib import Path
from typing import Annotated

import ownbench
from ownbench.console.flags import DecisionPage, Json, Outcomes
from ownbench.core.errors import IncompleteError
from ownbench.core.options import Flag, call
from ownbench.running.compare_options import CompareOptions


def compare(
    options: CompareOptions,
    as_json: Json = False,
    outcomes: Outcomes = None,
    output: DecisionPage = None,
) -> None:
    """Give the verdict on a run, on files of scores or on other tools' logs. Makes no calls."""
    _compare(options, as_json, outcomes, output, as_page=False)


def report(
    options: CompareOptions,
    as_json: Json = False,
    outcomes: Outcomes = None,
    output: DecisionPage = None,
    language: Annotated[
        str, Flag("--language", "en|ar", "The page's language. The Arabic is model-written.")
    ] = "en",
) -> None:
    """Write the verdict and its evidence as one page, report.html."""
    _compare(options, as_json, outcomes, output, as_page=True, language=language)


def _compare(
    options: CompareOptions,
    as_json: bool,
    outcomes: Path | None,
    output: Path | None,
    *,
    as_page: bool,
    language: str = "en",
) -> None:
    """Compare, and show the tables or write a page in their place."""
    from ownbench.comparing.results import from_logs
    from ownbench.console.screen import Screen, checking_step
    from ownbench.core.findings import command
    from ownbench.running.stored.outcomes_file import check_outcomes_path

    if outcomes:
        check_outcomes_path(outcomes, options.target or ())
    screen = Screen()
    result = call(ownbench.compare, options, progress=screen)
    page = ownbench.report(result, output or "report.html", language) if as_page or output else None
    screen.show(result, as_json, verdict_only=as_page)
    if outcomes:
        screen.write_outcomes(result, outcomes)
    if page:
        screen.note(f"Wrote {page}.")
    if from_logs(result) and not result.complete:
        fix = "Retry them in the tool that wrote the log, and pass its new log."
        raise IncompleteError("some outcomes were not measured.", fix)
    same = [word for word in sys.argv[2:] if word != "--json"]
    next_step = f"`{command('report', *same)}` writes a page to share."
    if page:
        next_step = f"share {page}." if page.suffix == ".md" else f"open {page} in a browser."
    elif checking := checking_step(result, options.project):
        next_step = checking
    screen.finish(result, next_step)
