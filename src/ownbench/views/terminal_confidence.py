"""Calibration's figures. The page shows the same table."""

from collections.abc import Sequence

from rich.console import RenderableType

from ownbench.auditing.phrases import gap, share
from ownbench.auditing.protocol.calibration import SOURCES
from ownbench.auditing.protocol.results import Confidence
from ownbench.core.estimate import Estimate
from ownbench.views.terminal import spaced, table, text, with_notes

KEY = (
    "With 95% intervals. For ECE, the Brier score and the mean risk, lower is better. The mean "
    "risk is the area under the risk-coverage curve."
)
_SIDE_BY_SIDE = 2


def measured(results: Sequence[Confidence]) -> list[Confidence]:
    return [each for each in results if each.bins]


def title(result: Confidence) -> str:
    return result.candidate if result.source == "column" else f"{result.candidate}, {result.source}"


def source(result: Confidence) -> str:
    return SOURCES[result.source]


def _decimal(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f} to {estimate.high:.3f})"


def _figures(result: Confidence) -> dict[str, str]:
    at_risk = result.at_risk
    return {
        "Answers": f"{result.accuracy.n:,}",
        "No confidence": f"{result.missing:,}",
        "Right": share(result.accuracy),
        "Sure": share(result.confidence),
        "Too sure by, in points": gap(result.overconfidence, unit=""),
        "ECE": _decimal(result.ece),
        "ECE from noise alone": f"{result.ece_if_calibrated:.3f}",
        "Brier score": _decimal(result.brier),
        "Mean risk": share(result.aurc),
        f"Answerable at {at_risk.risk * 100:g}% risk": share(at_risk.coverage),
    }


def columns(results: Sequence[Confidence]) -> dict[str, list[str]]:
    """Of results that were `measured`."""
    return {"Figure": list(_figures(results[0]))} | {
        f"{title(each)} ": list(_figures(each).values()) for each in results
    }


def view(results: Sequence[Confidence]) -> RenderableType:
    """Without the findings, which carry the caveats."""
    shown = measured(results)
    parts: list[RenderableType] = [text("Calibration", "bold")] * bool(shown)
    for start in range(0, len(shown), _SIDE_BY_SIDE):
        grid = table(columns(shown[start : start + _SIDE_BY_SIDE]), left=["Figure"])
        parts.append(with_notes(grid, [KEY] * (start + _SIDE_BY_SIDE >= len(shown))))
    return spaced(parts)
