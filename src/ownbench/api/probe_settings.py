"""What a probe is asked to do, beyond the options of a run."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from ownbench.api.candidates import Model, Models
from ownbench.auditing.probe import cutoff_check, difficulty_check, variant_check
from ownbench.auditing.probe.results import CHECKS, Trial
from ownbench.auditing.probe.scores import Scores
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.text import fold_digits, listing, shorten

Day = date | str
Cutoffs = Day | Sequence[Day] | Mapping[str, Day] | None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Keyword arguments of `ownbench.probe`, which explains them."""

    references: Models
    variants: Any
    variants_column: str | None
    templates: Any
    paraphraser: Model | None
    per_item: int
    write_variants: str | os.PathLike[str] | None
    cutoff: Cutoffs
    where: Sequence[str]
    checks: Sequence[str]
    known_as: str | None

    def __post_init__(self) -> None:
        for check in (check for check in self.checks if check not in CHECKS):
            raise InputError(f"'{shorten(check)}' is not a check.", did_you_mean(check, CHECKS))
        if len(self.sources) > 1:
            raise InputError(f"{listing(self.sources)} each give variants.", "Keep one.")
        if not 1 <= self.per_item <= 100:
            raise InputError("--per-item runs from 1 to 100.", "Change it or leave it out.")
        if self.per_item > 1 and self.templates is None:
            raise InputError("--per-item is for --templates.", "Leave it out.")
        if self.write_variants and not self.sources:
            raise InputError("there are no variants to write.", "Add --templates or --paraphraser.")

    @property
    def sources(self) -> list[str]:
        given = {
            "--variants": self.variants,
            "--variants-column": self.variants_column,
            "--templates": self.templates,
            "--paraphraser": self.paraphraser,
        }
        return [flag for flag, value in given.items() if value is not None]

    def wants(self, check: str) -> bool:
        return not self.checks or check in self.checks

    def cutoffs(self, names: Sequence[str]) -> dict[str, date]:
        """By model. A date with no name stands for every model that has none of its own."""
        given: Any = self.cutoff or ()
        if isinstance(given, Mapping):
            given = [f"{name}={day}" for name, day in given.items()]
        days: dict[str, date] = {}
        for entry in [given] if isinstance(given, date | str) else given:
            name, _, text = str(entry).rpartition("=")
            if name and name not in names:
                raise InputError(f"--cutoff names no model '{name}'.", did_you_mean(name, names))
            if days.setdefault(name, _day(text)) != _day(text):
                raise InputError("one model has two cut-offs.", "Write --cutoff MODEL=DATE.")
        return {name: day for name in names if (day := days.get(name) or days.get(""))}

    def on_scores(self, scores: Scores, name: str, made_by: str = "user") -> Iterator[Trial]:
        if self.wants("variants"):
            yield variant_check.check(scores, name, made_by)
        if self.wants("cutoff"):
            yield cutoff_check.check(scores, name, self.cutoffs(list(scores.original)).get(name))
        if self.wants("difficulty"):
            yield difficulty_check.check(scores, name)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(fold_digits(text).strip().split(" ")[0])
    except ValueError:
        cause = f"the cut-off '{shorten(text)}' is not a date."
        raise InputError(cause, "Write it as 2023-09-01, or as MODEL=2023-09-01.") from None
