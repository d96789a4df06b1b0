"""`ownbench demo`: a small project that runs with no key."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

from ownbench.comparing.results import Comparison
from ownbench.core.errors import InputError
from ownbench.core.types import Candidate
from ownbench.features.guide.status import status
from ownbench.features.report.api import report
from ownbench.features.run.api import run
from ownbench.features.seal.api import seal
from ownbench.features.traffic.sample import sample
from ownbench.project.config import FILE_NAME
from ownbench.project.folder import Project
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.render.page import check_page_path
from ownbench.running.options import several
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.writer import write_bytes

_FILES = (FILE_NAME, "tickets.csv", "router.py")
_MARK = b"# The ownbench demo"


@guarded
def demo(
    folder: str | os.PathLike[str] = "ownbench-demo",
    models: Sequence[str] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Set up a small project in `folder`, run it, and write its `report.html`.

    `models` take the place of the two local models beside the keyword router. Without them, the
    folder `sealed` inside it also gets the same requests as a half-sealed benchmark.
    """
    root = Path(folder)
    _lay_out(root)
    for project in (root, root / "sealed"):
        check_page_path(project / "report.html", comparison=True)
    progress = Progress() if progress is None else progress
    progress.note(f"The demo project is in {root}. Its requests and labels are model-written.")
    if not models:
        progress.note("The two models, 1 GB together, are downloaded once.")
    entrants = list(dict.fromkeys([*several(models), "keywords"])) if models else []
    result = run("support", entrants, settings=settings, project=root, progress=progress)
    report(result, root / "report.html")
    # What a user's endpoint has just seen is no secret any more.
    if result.complete and not models:
        _sealed_run(root, result.outcomes.candidates, progress)
    return result


def _sealed_run(root: Path, candidates: Sequence[Candidate], progress: Progress) -> None:
    """Seal and run the items in a second project, so that the first report hides none of them."""
    project = root / "sealed"
    if not status(project=project).benchmarks:
        sample(
            root / "tickets.csv",
            "support",
            n=60,
            by=["language"],
            columns={"reference": "reference"},
            project=project,
        )
    seal("support", project=project)
    progress.note(
        f"In {project}, half of the requests are sealed. Only controlled candidates see them."
    )
    # The router lies one folder up.
    models = [
        replace(c, model=f"python:{(root / 'router.py').resolve()}:route")
        if c.name == "keywords"
        else c
        for c in candidates
    ]
    system = Project.find(root).config.benchmarks["support"].system
    result = run(
        "support", models, system=system, half="sealed", project=project, progress=progress
    )
    report(result, project / "report.html")


def _lay_out(root: Path) -> None:
    """Write the demo's files. Those that the user has edited since an earlier demo are kept."""
    config = root / FILE_NAME
    is_demo = config.is_file() and config.read_bytes().startswith(_MARK)
    if not is_demo and any((root / name).exists() for name in (*_FILES, "report.html")):
        raise InputError("it holds files of your own.", "Name a new folder.", where=str(root))
    for name in _FILES:
        if not (root / name).exists():
            content = (
                resources.files("ownbench.features.guide") / "demo_files" / name
            ).read_bytes()
            write_bytes(root / name, content, NEW_FILE)
