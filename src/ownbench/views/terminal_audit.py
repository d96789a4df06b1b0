"""An audit in the terminal."""

from rich.console import Group, RenderableType

from ownbench.auditing.results import Audit
from ownbench.core.text import count
from ownbench.views import audit_cells as words
from ownbench.views import findings, terminal_brittleness, terminal_confidence, terminal_preview
from ownbench.views.terminal import spaced, table, text, with_notes

_MOST_ROWS, _WIDTH = 10, 48


def view(audit: Audit) -> RenderableType:
    if audit.preview:
        return terminal_preview.preview(audit.preview)
    parts = [findings.view(words.merged(audit.findings))]
    for title, columns, note in words.grids(audit, _MOST_ROWS, _WIDTH):
        grid = with_notes(table(columns, left=words.WORDS), [note] * bool(note))
        parts.append(Group(text(title, "bold"), grid))
    if audit.brittleness:
        parts.append(terminal_brittleness.view(audit.brittleness))
    if audit.confidence:
        parts.append(terminal_confidence.view(audit.confidence))
    flagged = any(finding.status == "flagged" for finding in audit.findings)
    colour = "red" if not audit.passed else "yellow" if flagged else "green"
    return spaced(
        [*parts, Group(text(words.headline(audit), f"bold {colour}"), text(words.summary(audit)))]
    )


def disputed(audit: Audit) -> str:
    if not audit.suspects:
        return "There is no suspect to dispute."
    where = "sent to the adjudicator" if audit.own else "recorded as disputed"
    earlier = len(audit.suspects) - len(audit.disputed)
    rest = f" The other {earlier:,} were disputed before, or have been retired." * bool(earlier)
    return f"{count(len(audit.disputed), 'item')} {where}.{rest}"
