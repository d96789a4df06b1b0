"""`ownbench demo`: a small project that runs with no key."""

import os
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from ownbench.comparing.results import Comparison
from ownbench.comparing.reviewed.readings import Marks
from ownbench.core.errors import InputError
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import count
from ownbench.features.report.api import report
from ownbench.features.review.api import open_review
from ownbench.features.review.options import ReviewOptions
from ownbench.features.run.api import run
from ownbench.project.config import FILE_NAME
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.render.page import check_page_path
from ownbench.running.options import several
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.writer import write_bytes, write_table

_FILES = (FILE_NAME, "feedback.csv", "keywords.py")
_LOG = "traffic.jsonl"
_MARK = b"# The ownbench demo: a shop"
_RUBRIC = "An answer is right if it says how the customer feels: positive or negative."


@guarded
def demo(
    folder: str | os.PathLike[str] = "ownbench-demo",
    models: Sequence[str] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Set up a small project in `folder`, run it, and write its `report.html`.

    `models` take the place of the two local models beside the list of keywords. The first is also
    run on a raw log of the keywords' replies, which is left ready for `ownbench review`.
    """
    root = Path(folder)
    _lay_out(root)
    check_page_path(root / "report.html", comparison=True)
    progress = Progress() if progress is None else progress
    progress.note(
        f"The demo project is in {root}. A shop tags its customers' feedback with a list of "
        "keywords. Should it use a model, and which? The feedback and its labels are model-written."
    )
    if not models:
        progress.note("The prices are made up. The two models, 1.3 GB, are downloaded once.")
    entrants = list(dict.fromkeys([*several(models), "keywords"])) if models else []
    result = run("feedback", entrants, settings=settings, project=root, progress=progress)
    report(result, root / "report.html")
    if result.complete:
        _write_log(root / _LOG, result.outcomes)
        # The answers are stored, so this makes no calls.
        first = entrants[0] if entrants else result.outcomes.candidates[0].name
        run("traffic", ["logged", first], settings=settings, project=root)
        progress.note(_rehearsed_review(root, result.outcomes))
    return result


def _write_log(path: Path, outcomes: Outcomes) -> None:
    """Write the keywords' replies as the shop's own system would have logged them."""
    if path.exists() or outcomes.answers is None:
        return
    today = [candidate.name for candidate in outcomes.candidates].index("keywords")
    rows = [
        {"request": outcomes.items[item].input, "response": answer.output}
        for item, by, answer in zip(
            outcomes.item, outcomes.candidate, outcomes.answers, strict=True
        )
        if by == today
    ]
    write_table(path, rows, kind=NEW_FILE)


def _rehearsed_review(root: Path, labelled: Outcomes) -> str:
    """Say how the log's review goes if the labels stand in for a person. No grade is stored."""
    names = [candidate.name for candidate in labelled.candidates]
    scores = {
        (names[by], labelled.items[item].input): score
        for item, by, score in zip(labelled.item, labelled.candidate, labelled.score, strict=True)
    }
    with open_review(ReviewOptions("traffic", project=root, rubric=_RUBRIC)) as queue:
        contest = queue.marksheet().contest
    lineup = contest.lineup
    truth = {
        code: float(scores.get((name, lineup.items[item].input), 0))
        for name, codes in zip(("keywords", names[0]), lineup.codes.tolist(), strict=True)
        for item, code in zip(lineup.item, codes, strict=True)
    }
    right: dict[int, float] = {}
    position = contest.given(Marks())
    while wanted := next(position.for_the_verdict(), None):
        right = right | {code: truth[code] for code in wanted.unread}
        position = contest.given(Marks(right))
    review = position.summary()
    decision = position.comparison(review, "traffic").decision
    found = f"{decision.status}: {decision.choice}" if review.settled else "no firm choice"
    return (
        f"\nFrom the raw log alone: {names[0]} differs from the logged replies on "
        f"{review.differ.value or 0:.0%} of {count(len(lineup.items), 'request')}. A review, "
        f"rehearsed with the labels in place of a person, stops after "
        f"{count(review.read, 'item')} ({found}).\nFrom all of the labels:"
    )


def _lay_out(root: Path) -> None:
    """Write the demo's files. Those that the user has edited since an earlier demo are kept."""
    config = root / FILE_NAME
    is_demo = config.is_file() and config.read_bytes().startswith(_MARK)
    if not is_demo and any((root / name).exists() for name in (*_FILES, _LOG, "report.html")):
        cause = "it holds files of your own, or an earlier release's demo."
        raise InputError(cause, "Name a new folder.", where=str(root))
    for name in _FILES:
        if not (root / name).exists():
            content = (
                resources.files("ownbench.features.guide") / "demo_files" / name
            ).read_bytes()
            write_bytes(root / name, content, NEW_FILE)
