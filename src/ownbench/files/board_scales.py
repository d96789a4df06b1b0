"""Which of a leaderboard's series are benchmarks, and the scale of each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ownbench.core.errors import InputError
from ownbench.core.figures import Scale
from ownbench.core.score_table import Floats
from ownbench.core.text import listing
from ownbench.files import board_names as names
from ownbench.files.board_layouts import Layout, Series
from ownbench.files.table import Table

# With fewer rows, a column of scores may well hold only whole numbers.
_ROWS_FOR_WHOLE = 8
_MOST_ITEMS = 500_000


def why_no_benchmark(series: Series, layout: Layout, is_known: Callable[[str], bool]) -> str | None:
    """What speaks against a series whose name does not mark it as metadata."""
    scores, name = series.scores, series.name
    if names.is_lower_better(name):
        return f"lower seems to be better. If so, count it with --scale '{name}=100:0' or '=1:0'"
    if np.mean((scores < 0) | (scores > 100)) > 0.25:
        return f"its numbers lie outside 0 to 100. To count it, pass --scale '{name}=LOW:HIGH'"
    others = [own for own in layout.series if own is not series]
    if parts := _averaged(series, layout):
        return f"it is the mean of {listing(parts)}, which would count twice"
    if layout.kind != "wide" or series.percent or not _whole(scores):
        return None
    if set(scores.tolist()) <= {0, 1} and scores.any() and _are_ticks(scores, others):
        return f"it holds only 0 and 1, like a yes or no. To count it, pass --scale '{name}=0:1'"
    odd = len(scores) >= _ROWS_FOR_WHOLE or (scores.max() > 1 and _mostly_shares(others))
    odd = odd and not is_known(name)
    if odd and scores.any() and 2 * sum(not _whole(own.scores) for own in others) > len(others):
        return (
            "it holds only whole numbers, unlike the scores. To count it, pass "
            f"--scale '{name}=0:100'"
        )
    return None


def _are_ticks(scores: Floats, others: Sequence[Series]) -> bool:
    if any(own.scores.max() > 1 for own in others):
        return True
    return not scores.all() and any(not _whole(own.scores) for own in others)


def _averaged(series: Series, layout: Layout) -> list[str]:
    """The neighbours of which a series such as 'Knowledge avg' is the mean."""
    if not names.has_average(series.name):
        return []

    def spread(own: Series) -> Floats:
        values = np.full(len(layout.candidates), np.nan)
        values[own.who] = own.parts[own.main]
        return values

    at, target = layout.series.index(series), spread(series)
    allowed = 0.001 * _top([series.scores])
    for side in (layout.series[:at][::-1], layout.series[at + 1 :]):
        total = np.zeros(len(target))
        for k, own in enumerate(side, 1):
            total += spread(own)
            gaps = np.abs(total / k - target)
            gaps = gaps[~np.isnan(gaps)]
            if k > 1 and len(gaps) > 1 and gaps.max() <= allowed:
                return [own.name for own in layout.series if own in side[:k]]
    return []


def mean_of_others(series: Sequence[Series]) -> Series | None:
    """A column of a wide table that is the published average under some other name."""
    matrix = np.column_stack([own.parts[own.main] for own in series])
    matrix = matrix[~np.isnan(matrix).any(1)]
    if len(series) < 3 or len(matrix) < 4:
        return None
    gaps = np.abs(matrix - matrix.mean(1, keepdims=True)).max(0)
    close = np.flatnonzero(gaps <= 0.0006 * (100 if matrix.max() > 1 else 1))
    return series[close[0]] if len(close) == 1 and close[0] in (0, len(series) - 1) else None


def _whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def _mostly_shares(series: Sequence[Series]) -> bool:
    tops = [own.scores.max() for own in series if own.scores.any()]
    return 2 * sum(top <= 1 for top in tops) > len(tops)


def to_shares(series: Sequence[Series], given: Mapping[str, Scale], table: Table) -> list[str]:
    """Put every part on the scale of 0 to 1, in place. Returns the doubts about that."""
    stated = _by_heading([own for own in series if own.name not in given], series)
    given = {**stated, **given}
    guessed = [own for own in series if own.name not in given and own.main not in own.percent]
    in_percent = any(own.scores.max() > 1 for own in guessed) or any(
        own.main in own.percent for own in series
    )
    normalised_top = _top([own.parts["normalised"] for own in series if "normalised" in own.parts])
    with_strays = [own for own in guessed if _has_strays(own, guessed)]
    warnings = [
        f"{name} is read on a scale of {low:g} to {high:g}, going by its name. --scale changes it."
        for name, (low, high) in stated.items()
        if high != 100
    ]
    for own in series:
        if own.main in own.percent:
            low, high = given.get(own.name, (0.0, 1.0))
            low, high = (low / 100, high / 100) if max(low, high) > 1 else (low, high)
        elif own.name in given:
            low, high = given[own.name]
        else:
            low, high = 0.0, 1.0 if own in with_strays else _top([own.scores])
            if own.main == "normalised":
                high = normalised_top
            elif doubt := _doubt(own, high, in_percent):
                warnings.append(f"{own.name} {doubt} --scale '{own.name}=0:TOP' settles it.")
        if low < high and names.is_lower_better(own.name):
            warnings.append(
                f"Higher counts as better on {own.name}. If it is not, pass "
                f"--scale '{own.name}={high:g}:{low:g}'."
            )
        _rescale(own, own.main, (low, high), table)
        if own.main == "raw" and "normalised" in own.parts:
            top = 1.0 if "normalised" in own.percent else normalised_top
            _rescale(own, "normalised", (0.0, top), table)
        _rescale_facts(own, abs(high - low), table)
        warnings += _too_precise(own)
    return warnings


def _by_heading(series: Sequence[Series], every: Sequence[Series]) -> dict[str, Scale]:
    """Spreadsheets store 80% as 0.8, so '(%)' alone does not say that 0.8 is under one percent."""
    hundreds = any(own.scores.max() > 1 for own in every)
    scales: dict[str, Scale] = {}
    for own in (own for own in series if own.main == "raw" and not own.percent):
        scale, scores = names.stated_scale(own.name), own.scores
        if scale and scale[0] <= scores.min() and 1 < scores.max() <= scale[1]:
            scales[own.name] = scale
        elif hundreds and scores.max() <= 10 and set(own.name + own.columns["raw"]) & set("%٪"):
            scales[own.name] = (0.0, 100.0)
    return scales


def _has_strays(series: Series, every: Sequence[Series]) -> bool:
    """A lone 7.5 in a table of shares is a typing error, not a sign of percent."""
    scores = series.scores
    if scores.max() <= 1 or np.mean(scores <= 1) < 0.75:
        return False
    return _mostly_shares([own for own in every if own is not series])


def _top(parts: Sequence[Floats]) -> float:
    return 100.0 if any((values > 1).any() for values in parts) else 1.0


def _doubt(series: Series, top: float, others_in_percent: bool) -> str | None:
    scores = series.scores
    if top == 1:
        unlike = others_in_percent and scores.any()
        return "is read as 0 to 1, though other benchmarks are in percent." if unlike else None
    if scores.max() <= 10:
        return "is read as percent, though no score is above 10."
    small = scores[(scores > 0) & (scores <= 1)]
    if len(small) and scores[scores > 1].min() > 10:
        return f"is read as percent, so its score of {small[0]:g} counts as {small[0]:g}%."
    return None


def _rescale(series: Series, part: str, scale: Scale, table: Table) -> None:
    values = series.parts[part]
    shares = (values - scale[0]) / (scale[1] - scale[0])
    for at in np.flatnonzero((shares < 0) | (shares > 1))[:1]:
        raise _error(
            series,
            part,
            at,
            table,
            f"the score {values[at]:g} on {series.name} is outside {min(scale):g} to "
            f"{max(scale):g}.",
            f"Correct it, leave it blank, or state the scale: --scale '{series.name}=LOW:HIGH'.",
        )
    series.parts[part] = np.round(shares, 15) + 0.0


def _rescale_facts(series: Series, span: float, table: Table) -> None:
    parts = series.parts
    if "stderr" in parts and "stderr" not in series.percent:
        parts["stderr"] = parts["stderr"] / (100 if series.main in series.percent else span)
    if "chance" in parts:
        parts["chance"] = parts["chance"] / _top([parts["chance"]])
    wrong: dict[str, tuple[Callable[[Floats], Any], str]] = {
        "stderr": (lambda v: v > 0.5, "no standard error on the scale of the scores"),
        "chance": (lambda v: v >= 1, "no chance score, which lies below full marks"),
        "items": (lambda v: (v < 1) | (v % 1 > 0) | (v > 1e12), "no number of items"),
    }
    for part, (test, what) in wrong.items():
        for at in np.flatnonzero(test(parts[part]))[:1] if part in parts else ():
            fix = f"Correct it, or pass --ignore '{series.columns[part]}'."
            raise _error(series, part, at, table, f"it is {what}.", fix)


def _too_precise(series: Series) -> list[str]:
    """An error of 0.01 beside a score of 80 is likelier one point than a hundredth of one."""
    errors, scores = series.parts.get("stderr"), series.parts[series.main]
    if (
        errors is None
        or not ((errors > 0) & (scores * (1 - scores) > _MOST_ITEMS * errors**2)).any()
    ):
        return []
    return [
        f"The standard errors on {series.name} would take over {_MOST_ITEMS:,} items, so its "
        "intervals may be far too narrow. Write them on the scale of the scores."
    ]


def _error(series: Series, part: str, at: int, table: Table, cause: str, fix: str) -> InputError:
    return table.reading.error(cause, fix, table.rows[series.rows[at]], series.columns[part])
