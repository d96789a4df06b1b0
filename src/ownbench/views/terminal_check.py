"""A check in the terminal."""

from rich.console import RenderableType

from ownbench.decision.regression.results import Check
from ownbench.views import check_cells as words
from ownbench.views.terminal import spaced, table, text

_COLOURS = {"passed": "green", "failed": "red", "stale": "red"}


def view(check: Check) -> RenderableType:
    headline = text(words.headline(check), f"bold {_COLOURS.get(check.status, 'yellow')}")
    notable = [finding for finding in words.ordered(check) if finding.status != "passed"]
    lines = [f"{words.title(finding)}: {words.explained(finding)}" for finding in notable]
    parts = [table(words.columns(check), left=words.WORDS)] if check.findings else []
    said = map(text, filter(None, [words.summary(check), *lines]))
    return spaced([*parts, text("\n").join([headline, *said])])
