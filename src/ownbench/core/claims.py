"""What a vendor says of a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stated:
    """None is for what was not disclosed. Scores run from 0 to 1.

    `candidate` and `rival_candidate` are not the vendor's: they name the two in the team's run.
    """

    score: float
    model: str | None = None
    items: int | None = None
    benchmark: str | None = None
    rival: str | None = None
    rival_score: float | None = None
    rival_items: int | None = None
    protocol: str | None = None
    rival_protocol: str | None = None
    attempts: int | None = None
    rival_attempts: int | None = None
    same_protocol: bool | None = None
    run_by: str | None = None
    variants: int | None = None
    candidate: str | None = None
    rival_candidate: str | None = None
