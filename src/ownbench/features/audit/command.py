"""`audit`."""

from typing import TYPE_CHECKING

import ownbench
from ownbench.console.flags import Json, Page
from ownbench.core.errors import GateError, IncompleteError
from ownbench.core.options import call
from ownbench.features.audit.options import AuditOptions

if TYPE_CHECKING:
    from ownbench.features.audit.result import Audit


def audit(options: AuditOptions, output: Page = None, as_json: Json = False) -> None:
    """Check a benchmark's items, scorer and errors; on request, brittleness and calibration."""
    from ownbench.console.screen import Screen
    from ownbench.features.audit.view import disputed, view
    from ownbench.running.forecast import preview_view

    screen = Screen()
    with screen.working():
        result = call(ownbench.audit, options, progress=screen)
    shown = preview_view(result.preview) if result.preview else view(result)
    screen.present(result, shown, as_json, result.warnings)
    if output:
        screen.note(f"Wrote {ownbench.report(result, output)}.")
    if options.suspects:
        screen.note(
            f"Wrote {options.suspects}." if result.suspects else "There is no suspect to write."
        )
    if options.dispute and not options.dry_run:
        screen.note(disputed(result))
    if not result.passed:
        fix = "Mend the scorer or the items named above, and audit again."
        raise GateError("the harness check failed, so its scores cannot be trusted.", fix)
    if not result.complete and result.budget_reached:
        raise IncompleteError("the budget was reached.", "The same command with more goes on.")
    if not result.complete:
        fix = "The same command with --reuse asks for just those again."
        raise IncompleteError("some answers were not measured.", fix)
    screen.note(f"Next: {_next(result, options)}")


def _next(result: "Audit", options: AuditOptions) -> str:
    from ownbench.core.findings import command

    target, project = options.target, options.project
    if result.preview:
        return "the same without --dry-run."
    if result.suspects and result.own and options.dispute:
        serve, seal = (command(word, result.name, project=project) for word in ("serve", "seal"))
        return f"rule on them at the adjudicator's link from `{serve}`, then `{seal}`."
    if result.suspects and result.own:
        return "the same with --dispute, to send the suspects to the adjudicator."
    if result.suspects and not options.suspects:
        return "the same with --suspects suspects.xlsx, for a person to check their references."
    if not (result.candidates or result.run or result.brittleness or result.confidence):
        return f"`{command('run', target, '-m', 'MODEL', '-m', 'MODEL', project=project)}`."
    return f"`{command('report', target, project=project)}`."
