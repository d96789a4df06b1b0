"""What the grades rest on. A verdict is no firmer than its grader."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.comparing.evidence import Evidence
from ownbench.core.language import capitalised, say
from ownbench.core.outcomes import Outcomes
from ownbench.core.types import Grounds
from ownbench.stats.sample import Floats

if TYPE_CHECKING:
    from ownbench.comparing.results import JudgeInfo

_GRADE_A_SAMPLE = say("have people grade a sample of the answers, for `ownbench judge`")


@dataclass(frozen=True)
class Grader:
    """Who graded the answers. The field names are the keys of `--json`.

    `checked` says that people's grades correct its scores, and `next` how to get there.
    """

    name: str | None = None
    grounds: Grounds = "sure"
    model: bool = False
    checked: bool = False
    next: str = _GRADE_A_SAMPLE

    @property
    def role(self) -> str:
        return say("judge") if self.model else say("scorer")

    @property
    def unchecked(self) -> bool:
        """Whether it stands in for people who have not checked it."""
        return self.grounds != "sure" and not self.checked

    @property
    def blind(self) -> bool:
        """Whether its scores say nothing of who is right."""
        return self.grounds == "shared words" and not self.checked

    @property
    def doubt(self) -> str:
        """Say, as a clause, why an unchecked grader's scores cannot be relied on."""
        if self.blind:
            return say("shared words with a reference cannot tell a true answer from a false one")
        if self.model:
            return say("a model graded the answers, and people have not checked it")
        return say(
            "on free text the scorer '{name}' only stands in for people, who have not checked it",
            name=self.name,
        )

    @property
    def caution(self) -> str:
        """Put the doubt and the next step in a sentence, for results other than a choice."""
        return say("{doubt}: {next}.", doubt=capitalised(self.doubt), next=self.next)


SURE = Grader()


class Grading(NamedTuple):
    """The evidence on one metric, with its grader. `judge` says how far people have checked it."""

    evidence: Evidence
    grader: Grader = SURE
    judge: "JudgeInfo | None" = None


class Doubt(NamedTuple):
    """Single grades that may be wrong.

    `against` gives the evidence with each of them turned against one candidate. `why` is a clause,
    and `next` the step that removes the doubt.
    """

    why: str
    next: str
    against: Callable[[int], Evidence]


def turned_against(
    choice: int, outcomes: Outcomes, grades: Floats, doubtful: NDArray[np.bool_]
) -> Floats:
    """Replace the doubtful grades by the lowest for `choice`, and the highest for its rivals."""
    low, high = outcomes.scale
    return np.where(doubtful, np.where(outcomes.candidate == choice, low, high), grades)
