"""The share of a review that is shown as done. It never falls, though the guess behind it may."""

from ownbench.comparing.results import Review
from ownbench.core.keys import fingerprint
from ownbench.project.store import events
from ownbench.running.stored.reviewed import Marksheet

_MOST_UNSETTLED = 0.99


def shown_progress(sheet: Marksheet, review: Review) -> float:
    """Move the bar on by what was read since it last moved, and store where it is.

    The rest of the bar is spread over the reading that now seems to be left. So it slows down when
    the verdict recedes, and catches up when it nears.
    """
    if review.settled:
        return 1.0
    db, name = sheet.reviewed.db, sheet.reviewed.benchmark.name
    # Other candidates, another rubric or another margin make it a new review.
    names = sorted(candidate.name for candidate in sheet.reviewed.run.candidates)
    source = sheet.reviewed.run.record.source
    contest = fingerprint([source, names, review.rubric, sheet.contest.rules.margin])
    steps = (event.detail for event in reversed(events.listed(db, name, events.PROGRESS)))
    last = next((step for step in steps if step["contest"] == contest), {"read": 0, "share": 0.0})
    share: float = last["share"]
    if (since := review.read - last["read"]) <= 0 or not review.progress:
        return share
    left = review.read * (1 - review.progress) / review.progress
    moved = min(round(share + (1 - share) * since / (since + left), 2), _MOST_UNSETTLED)
    if moved > share:
        events.add(db, name, events.PROGRESS, "", contest=contest, read=review.read, share=moved)
    return moved
