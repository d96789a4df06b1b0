"""The scale that a file's scores are on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ownbench.core.text import listing
from ownbench.files.table import Table

_USUAL_TOPS = (1.0, 5.0, 10.0, 100.0)


def find_scale(
    scores: NDArray[np.float64],
    candidate: NDArray[np.intp],
    source: NDArray[np.intp],
    names: Sequence[str],
    table: Table,
    given: tuple[float, float] | None,
) -> tuple[float, float]:
    """The given scale, checked; or else the smallest usual one that holds every score."""
    measured = scores[~np.isnan(scores)]
    if len(measured) == 0:
        raise table.reading.error("every score is blank.", "Check the score column.")
    low, high = given or _usual(measured)
    outside = np.flatnonzero((scores < low) | (scores > high))
    if len(outside):
        raise table.reading.error(
            f"the score {scores[outside[0]]:g} of '{names[candidate[outside[0]]]}' is outside "
            f"the scale of {low:g} to {high:g}.",
            "Correct it, leave it blank if it marks an error, or state the scale, as in "
            "--scale 0:10. If the column holds no scores, pass --ignore with its name.",
            table.rows[source[outside[0]]],
        )
    if given is None and high > 1:
        _check_one_scale(scores, candidate, names, table)
        table.reading.note(
            f"scores are taken to run from 0 to {high:g}, higher being better. State another "
            "scale with --scale LOW:HIGH."
        )
    return low, high


def _usual(measured: NDArray[np.float64]) -> tuple[float, float]:
    # A stray 11 among zeros and ones is a typing error, not a scale.
    bulk = float(np.quantile(measured, 0.9, method="lower"))
    if bulk <= 1:
        return 0.0, 1.0
    top = float(measured.max())
    fitting = [usual for usual in _USUAL_TOPS if usual >= (bulk if bulk <= 10 < top else top)]
    return 0.0, fitting[0] if fitting else _USUAL_TOPS[-1]


def _check_one_scale(
    scores: NDArray[np.float64], candidate: NDArray[np.intp], names: Sequence[str], table: Table
) -> None:
    above_one = set(candidate[scores > 1].tolist())
    small = sorted(set(candidate[scores > 0].tolist()) - above_one)
    if small:
        raise table.reading.error(
            f"the scores of {listing([names[code] for code in small])} stay within 0 to 1, but "
            f"those of {listing([names[code] for code in sorted(above_one)])} do not.",
            "Put all on one scale and state it with --scale LOW:HIGH, or pass --ignore with the "
            "name of a column that holds no scores.",
        )
