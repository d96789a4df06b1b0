"""The scorers that leave the answers to people: to their votes, or to their review."""

from typing import ClassVar

from ownbench.core.types import Item, Judgment, Status
from ownbench.scoring.base import BuiltIn

MOST_READ = 5
"""People read at most this many of a candidate's answers to one common request."""

_UNGRADED = Judgment(status=Status.MISSING, reason="they are for people to vote on")


class Votes(BuiltIn):
    """Nothing is graded: people vote on the answers, with `ownbench serve --vote`."""

    name: ClassVar[str] = "votes"

    rubric: str | None = None
    """What counts as good, for the voters."""
    grade_refusals: bool = False
    """Show a refusal to the voters, where it would otherwise lose."""

    @property
    def needs_reference(self) -> bool:
        return False

    def ungradable(self, item: Item) -> Judgment:
        """Leave failures ungraded too. Were only those graded, a candidate would score 0."""
        return _UNGRADED

    def judge(self, item: Item, answer: str) -> Judgment:
        return _UNGRADED


class ByReview(Votes):
    """Nothing is graded yet: people read the answers that differ, with `ownbench review`."""

    name: ClassVar[str] = "review"

    def ungradable(self, item: Item) -> Judgment:
        return Judgment(status=Status.MISSING, reason="it is for people to review")

    def judge(self, item: Item, answer: str) -> Judgment:
        return self.ungradable(item)
