"""What `scan`, `probe` and `audit` say."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from ownbench.core.estimate import Estimate

FindingStatus = Literal["flagged", "clear", "skipped"]
Strength = Literal["strong", "moderate", "weak"]
# The checks of `audit` that make calls of their own, and so do not rest on a run's outcomes.
ASKED_AFRESH = ("brittleness", "position_bias", "calibration")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One check on one candidate, or on the benchmark if `candidate` is None.

    `clear` says that the check ran and found nothing, which is no proof. A check that could not
    run is `skipped`, and its `evidence` says why. Findings are stored and printed in reports, so
    they name items by id and never quote them.
    """

    check: str
    status: FindingStatus
    evidence: str
    next: str | None = None
    candidate: str | None = None
    strength: Strength | None = None
    estimate: Estimate | None = None
    p: float | None = None
    p_adjusted: float | None = None
    items: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        estimate = data["estimate"] and Estimate(**data["estimate"])
        return cls(**{**data, "estimate": estimate, "items": tuple(data["items"])})
