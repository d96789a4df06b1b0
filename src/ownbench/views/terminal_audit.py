"""An audit in the terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType

from ownbench.auditing.results import Audit
from ownbench.core.findings import Finding
from ownbench.core.text import count
from ownbench.views import audit_cells as words
from ownbench.views import findings, terminal_brittleness, terminal_confidence, terminal_preview
from ownbench.views.terminal import spaced, table, text, with_notes

_MOST_ROWS, _FEW_ROWS, _WIDTH = 10, 3, 48
_DETAILS = "-o audit.html or --json has the evidence, and what the other checks need."


def view(audit: Audit) -> RenderableType:
    if audit.preview:
        return terminal_preview.preview(audit.preview)
    paid = [finding for own in words.requested(audit).values() for finding in own]
    flagged = [finding for finding in audit.findings if finding.status == "flagged"]
    full = [*flagged, *(finding for finding in paid if finding.status != "flagged")]
    parts = [findings.view(words.merged(full))] * bool(full)
    keys = any(finding.check in ("wrong_keys", "conflicting_references") for finding in flagged)
    grids = words.grids(audit, _MOST_ROWS, _WIDTH, None if keys else _FEW_ROWS)
    for title, columns, note in grids:
        grid = with_notes(table(columns, left=words.WORDS), [note] * bool(note))
        parts.append(Group(text(title, "bold"), grid))
    if audit.brittleness:
        parts.append(terminal_brittleness.view(audit.brittleness))
    if terminal_confidence.measured(audit.confidence):
        parts.append(terminal_confidence.view(audit.confidence))
    rest = [finding for finding in audit.findings if finding not in full]
    # Its suspects stand above, which is more than nothing.
    parts.append(_in_brief([f for f in rest if not (f.check == "wrong_keys" and f.items)]))
    colour = "red" if not audit.passed else "green" if words.all_clear(audit) else "yellow"
    return spaced(
        [*parts, Group(text(words.headline(audit), f"bold {colour}"), text(words.summary(audit)))]
    )


def _in_brief(rest: Sequence[Finding]) -> RenderableType:
    lines = [
        text(f"{findings.label(own[0])}: ", style) + text(", ".join(map(findings.subject, own)))
        for status, style in (("clear", "green"), ("skipped", "dim"))
        if (own := [finding for finding in rest if finding.status == status])
    ]
    return Group(*lines, text(_DETAILS, "dim"))


def disputed(audit: Audit) -> str:
    if not audit.suspects:
        return "There is no suspect to dispute."
    where = "sent to the adjudicator" if audit.own else "recorded as disputed"
    earlier = len(audit.suspects) - len(audit.disputed)
    rest = f" The other {earlier:,} were disputed before, or have been retired." * bool(earlier)
    return f"{count(len(audit.disputed), 'item')} {where}.{rest}"
