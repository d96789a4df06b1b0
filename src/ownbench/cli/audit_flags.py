"""The flags of `audit` that call models: brittleness and calibration."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from ownbench.cli import options as o
from ownbench.cli.options import Texts, flag


@dataclass(frozen=True, kw_only=True)
class AskingFlags:
    """`arguments` are the fields of `api.audit_asking.Asked`."""

    HEADING = "Brittleness and calibration"

    brittleness: Annotated[
        bool,
        Option(
            "--brittleness",
            help="Ask again in other ways: the grid in ownbench.yaml, or else a default one.",
        ),
    ] = False
    grid: Annotated[
        Texts,
        flag(
            "--grid",
            "KEY=A,B",
            "Ways to ask; repeat for each of wording, shots, seed, cot, answer, order, mode and "
            "noise.",
        ),
    ] = None
    wording: Annotated[
        Texts, flag("--wording", "TEMPLATE", "Another prompt to try: a template, or its file.")
    ] = None
    noise: Annotated[
        bool, Option("--noise", help="Try harmless typos, case, spacing and Arabic spelling.")
    ] = False
    cross: Annotated[
        bool, Option("--cross", help="Try every combination, and not one factor at a time.")
    ] = False
    calibration: Annotated[
        bool,
        Option(
            "--calibration",
            help="Test each candidate's confidence: its log-probabilities, or else what it states.",
        ),
    ] = False
    confidence: Annotated[
        Texts, flag("--confidence", "logprob|stated|agreement", "The same, from this source.")
    ] = None
    risk: Annotated[
        float | None,
        flag("--risk", "SHARE", "The share of wrong answers that you can bear. Default: 0.05."),
    ] = None

    def arguments(self) -> dict[str, Any]:
        grid: dict[str, list[Any]] = {}
        for entry in self.grid or ():
            for key, levels in o.pairs([entry], "--grid").items():
                # A template has commas of its own.
                grid.setdefault(key, []).extend([levels] if "{{" in levels else _split(levels))
        for wording in self.wording or ():
            grid.setdefault("wording", []).append(o.file_or_text(wording))
        return o.given(
            brittleness=self.brittleness,
            grid=grid,
            noise=self.noise,
            cross=self.cross,
            calibration=self.calibration,
            confidence=[name for entry in self.confidence or () for name in _split(entry)],
            risk=self.risk,
        )


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.replace("،", ",").split(",") if part.strip()]
