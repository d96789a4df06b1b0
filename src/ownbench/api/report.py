"""`ownbench report`, and the table behind it."""

import importlib
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from ownbench.api.compare import compare
from ownbench.core.errors import InputError
from ownbench.decision.results import Comparison
from ownbench.files.reader import start_reading, stream
from ownbench.files.writer import check_table_path, write_bytes, write_table
from ownbench.views.rows import LEADING_COLUMNS, outcome_rows

# The view of each kind of result. Each is loaded when used, since charts are slow to import.
_PAGES = {
    "Comparison": "page",
    "Ranking": "page_rank",
    "Board": "page_board",
    "Planning": "page_plan",
    "Claim": "page_claim",
    "Check": "page_check",
    "Scan": "page_scan",
    "Probe": "page_probe",
    "Audit": "page_audit",
}


def report(target: Any = None, output: str | os.PathLike[str] = "report.html") -> Path:
    """Write one self-contained HTML page for a command's result, or for what `compare` takes."""
    result = target if type(target).__name__ in _PAGES else compare(target)
    page = importlib.import_module(f"ownbench.views.{_PAGES[type(result).__name__]}")
    path = Path(output)
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise InputError("it exists and is not a page.", "Name an .html file.", where=str(path))
    write_bytes(path, page.render_page(result).encode())
    return path


def write_outcomes(result: Comparison, output: str | os.PathLike[str]) -> Path:
    """Write every outcome, with its answer and the reason for its grade. `compare` reads it."""
    path = Path(output)
    check_outcomes_path(path)
    judge = result.judge
    judged_by = f"{', '.join(judge.judges)} ({judge.raw_label})" if judge else None
    # With a letter first, no spreadsheet takes it for a number.
    protocol = f"p{result.run.protocol[:12]}" if result.run else None
    write_table(path, outcome_rows(result.outcomes, judged_by, protocol))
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
