"""`ownbench report`, and the table behind it."""

import importlib
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from ownbench.api.compare import compare
from ownbench.api.graders import judged_by
from ownbench.core.errors import InputError
from ownbench.decision.results import Comparison
from ownbench.files.reader import start_reading, stream
from ownbench.files.writer import check_table_path, write_bytes, write_table
from ownbench.views.rows import LEADING_COLUMNS, outcome_rows

# The view of each other kind of result. Each is loaded when used, since charts are slow to import.
_PAGES = {
    "Ranking": "page_rank",
    "Board": "page_board",
    "Planning": "page_plan",
    "Claim": "page_claim",
    "Check": "page_check",
    "Scan": "page_scan",
    "Probe": "page_probe",
    "Audit": "page_audit",
}
_MARKDOWN = (".md", ".markdown")
_MARK = "<!-- Written by ownbench report -->\n\n"


def report(target: Any = None, output: str | os.PathLike[str] = "report.html") -> Path:
    """Write one self-contained page for a command's result, or for what `compare` takes.

    A comparison's page is Markdown if `output` ends in `.md`. All others are HTML.
    """
    path, view = Path(output), _PAGES.get(type(target).__name__)
    markdown = path.suffix.lower() in _MARKDOWN
    check_page_path(path, comparison=not view)
    if view:
        text = importlib.import_module(f"ownbench.views.{view}").render_page(target)
    else:
        text = _decision_page(
            target if isinstance(target, Comparison) else compare(target), markdown
        )
    write_bytes(path, text.encode())
    return path


def _decision_page(result: Comparison, markdown: bool) -> str:
    from ownbench.api.background import background_of
    from ownbench.views.markdown import as_markdown
    from ownbench.views.page import as_page
    from ownbench.views.report.content import document

    content = document(result, background_of(result))
    return _MARK + as_markdown(content) if markdown else as_page(content)


def check_page_path(path: Path, *, comparison: bool) -> None:
    """A Markdown file is replaced only if it is an earlier report: it could be a README."""
    markdown = path.suffix.lower() in _MARKDOWN
    if markdown and not comparison:
        fix = "Name an .html file. `ownbench check` has --markdown."
        raise InputError("only a comparison's report comes as Markdown.", fix, where=str(path))
    if not path.is_file() or path.suffix.lower() in (".html", ".htm"):
        return
    if not markdown:
        raise InputError("it exists and is not a page.", "Name an .html file.", where=str(path))
    with path.open("rb") as file:
        start = file.read(len(_MARK))
    if start and not start.startswith(_MARK.strip().encode()):
        raise InputError("it exists and is not a report.", "Name a new file.", where=str(path))


def write_outcomes(result: Comparison, output: str | os.PathLike[str]) -> Path:
    """Write every outcome, with its answer and the reason for its grade. `compare` reads it."""
    path = Path(output)
    check_outcomes_path(path)
    # With a letter first, no spreadsheet takes it for a number.
    protocol = f"p{result.run.protocol[:12]}" if result.run else None
    write_table(path, outcome_rows(result.outcomes, judged_by(result), protocol))
    return path


def check_outcomes_path(path: Path) -> None:
    """Only an earlier table of outcomes is replaced, never items or recorded outputs."""
    check_table_path(path)
    if path.is_file() and path.stat().st_size:
        with closing(stream(path, start_reading(path, LEADING_COLUMNS, None))) as records:
            try:
                _, first = next(records)
            except (InputError, StopIteration):
                first = {}
        if tuple(first)[: len(LEADING_COLUMNS)] != LEADING_COLUMNS:
            raise InputError("it exists and holds other data.", "Name a new file.", where=str(path))
