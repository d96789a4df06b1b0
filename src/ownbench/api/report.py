"""`ownbench report`, and the table behind it."""

import os
from pathlib import Path
from typing import Any

from ownbench.api.compare import compare
from ownbench.core.errors import InputError
from ownbench.decision.results import Comparison
from ownbench.files.writer import write_bytes, write_table
from ownbench.views.rows import outcome_rows


def report(target: Any = None, output: str | os.PathLike[str] = "report.html") -> Path:
    """Write one self-contained HTML page for a Comparison, or for anything `compare` takes."""
    from ownbench.views.page import render_page

    result = target if isinstance(target, Comparison) else compare(target)
    path = Path(output)
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise InputError("it exists and is not a page.", "Name an .html file.", where=str(path))
    write_bytes(path, render_page(result).encode())
    return path


def write_outcomes(result: Comparison, output: str | os.PathLike[str]) -> Path:
    """Write every outcome, with its answer and the reason for its grade. `compare` reads it."""
    write_table(Path(output), outcome_rows(result.outcomes))
    return Path(output)
