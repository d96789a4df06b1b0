"""Which of a leaderboard's series are benchmarks, and the scale of each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ownbench.core.errors import InputError
from ownbench.core.figures import Scale
from ownbench.core.text import listing
from ownbench.features.board.reader import names
from ownbench.features.board.reader.layouts import Layout, Series
from ownbench.features.board.result import Floats
from ownbench.tables.table import Table

# With fewer rows, a column of scores may well hold only whole numbers.
_ROWS_FOR_WHOLE = 8
# A name that is not known, beside benchmarks that are, needs less to be doubted.
_ROWS_BESIDE_KNOWN = 3
_MOST_ITEMS = 500_000


def is_lower_better(series: Series) -> bool:
    """Go by its name, or in a long table by the heading of the scores too."""
    return any(map(names.is_lower_better, (series.name, series.columns[series.main])))


def why_no_benchmark(
    series: Series, layout: Layout, is_known: Callable[[str], bool], scale: Scale | None = None
) -> str | None:
    """Return what shows that a series is no score. `scale` is the one given for all."""
    scores, name = series.scores, series.name
    if scale is None and is_lower_better(series):
        return f"lower seems to be better. If so, count it with --scale '{name}=100:0' or '=1:0'"
    ends = (0, 100, *(scale or ()))
    if np.mean((scores < min(ends)) | (scores > max(ends))) > 0.25:
        return f"its numbers lie outside 0 to 100. To count it, pass --scale '{name}=LOW:HIGH'"
    if parts := _averaged(series, layout):
        return f"it is the mean of {listing(parts)}, which would count twice"
    if scale or layout.kind != "wide" or series.percent:
        return None
    others = [own for own in layout.series if own is not series]
    if not _whole(scores):
        return _why_off_scale(series, others, is_known)
    if set(scores.tolist()) <= {0, 1} and scores.any() and _are_ticks(scores, others):
        return f"it holds only 0 and 1, like a yes or no. To count it, pass --scale '{name}=0:1'"
    beside_shares = scores.max() > 1 and _mostly_shares(others) and not is_known(name)
    if beside_shares or names.is_skill_or_fact(name):
        return (
            "it holds only whole numbers, unlike the scores. To count it, pass "
            f"--scale '{name}=0:100'"
        )
    return None


def _why_off_scale(
    series: Series, others: Sequence[Series], is_known: Callable[[str], bool]
) -> str | None:
    """Return why an unknown column, such as a sparsity of 0.5 beside percentages, is no score."""
    name, known = series.name, [own for own in others if is_known(own.name)]
    if is_known(name) or names.stated_scale(name) or set(name) & set("%٪") or series.main != "raw":
        return None
    beside = [
        own for own in known or others if not own.percent and set(own.scores.tolist()) - {0, 1}
    ]
    # Two columns of unknown names say nothing of which is the odd one.
    if len(beside) < (1 if known else 2):
        return None
    if series.scores.max() <= 1 and all(own.scores.max() > 10 for own in beside):
        return (
            f"it has no number above 1, unlike the scores. To count it, pass --scale '{name}=0:1'"
        )
    if np.median(series.scores) > 1 and all(own.scores.max() <= 1 for own in beside):
        return (
            f"it has numbers above 1, unlike the scores. To count it, pass --scale '{name}=0:100'"
        )
    return None


def why_doubted(series: Series, layout: Layout, is_known: Callable[[str], bool]) -> str | None:
    """Return why a series could as well be a benchmark as not."""
    others = [own for own in layout.series if own is not series]
    if not others or is_known(series.name):
        return None
    group = names.summed_up(series.name, [own.name for own in others])
    if names.is_headline(series.name) or (group is not None and not is_known(group)):
        return "may sum up other scores, which would then count twice"
    if layout.kind != "wide" or series.percent:
        return None
    if names.is_skill_or_fact(series.name):
        return "may describe the model rather than score it"
    scores, known = series.scores, [own for own in others if is_known(own.name)]
    for beside, rows in ((others, _ROWS_FOR_WHOLE), (known, _ROWS_BESIDE_KNOWN)):
        only_whole = len(scores) >= rows and _whole(scores) and scores.any()
        if only_whole and 2 * sum(not _whole(own.scores) for own in beside) > len(beside):
            return "may be counts, being whole numbers beside fractional scores"
    return None


def may_be_a_count(series: Series, layout: Layout, is_known: Callable[[str], bool]) -> bool:
    """Whether a column of whole numbers has an unknown name, beside benchmarks that are known."""
    if layout.kind != "wide" or series.percent or is_known(series.name):
        return False
    whole = _whole(series.scores) and bool(series.scores.any())
    return whole and any(is_known(own.name) for own in layout.series)


def _are_ticks(scores: Floats, others: Sequence[Series]) -> bool:
    if any(own.scores.max() > 1 for own in others):
        return True
    return not scores.all() and any(not _whole(own.scores) for own in others)


def _averaged(series: Series, layout: Layout) -> list[str]:
    """Return the neighbours of which a series such as 'Knowledge avg' is the mean."""
    if names.summed_up(series.name, ()) is None:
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
    """Find a column of a wide table that is the published average under some other name."""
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


def scale_doubts(
    series: Sequence[Series], given: Mapping[str, Scale], is_known: Callable[[str], bool]
) -> dict[str, tuple[str, bool]]:
    """Return, by name, why a scale is in doubt, and whether it takes the user to settle it.

    It does where the whole table, or the whole of one model's scores, may be on another scale.
    """
    stated = {**_by_heading(series, series), **given}
    bare = [own for own in series if own.name not in stated and own.main not in own.percent]
    bare = [own for own in bare if own.main == "raw" and not _has_strays(own, bare)]
    in_percent = {who for own in bare for who in own.who[own.parts["raw"] > 1].tolist()}
    ratings = len(series) > 1 and all(
        own in bare and 1 < own.scores.max() <= 10 and not is_known(own.name) for own in series
    )
    doubts = {}
    for own in bare:
        scores = own.scores
        small = (own.parts["raw"] > 0) & (own.parts["raw"] <= 1)
        if scores.max() <= 1:
            if in_percent and scores.any():
                doubts[own.name] = "could be shares or percent, with no score above 1", False
        elif scores.max() <= 10:
            doubts[own.name] = "could be percent or a rating, with no score above 10", ratings
        elif small.any() and scores[scores > 1].min() > 10:
            # A model with no score above 1 may have been copied from a table of shares.
            copied = not in_percent.issuperset(own.who[small].tolist())
            first = own.parts["raw"][small][0]
            doubts[own.name] = f"has {first:g} among percentages, perhaps for {first:.0%}", copied
    return doubts


def to_shares(series: Sequence[Series], given: Mapping[str, Scale], table: Table) -> list[str]:
    """Put every part on the scale of 0 to 1, in place. Returns warnings."""
    stated = _by_heading([own for own in series if own.name not in given], series)
    given = {**stated, **given}
    guessed = [own for own in series if own.name not in given and own.main not in own.percent]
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
        elif own.main == "normalised":
            low, high = 0.0, normalised_top
        else:
            low, high = 0.0, 1.0 if own in with_strays else _top([own.scores])
        if low < high and is_lower_better(own):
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
    """Return the scales that headings state, where the scores bear them out."""
    # Spreadsheets store 80% as 0.8, so '(%)' alone does not say that 0.8 is under one percent.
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
    """Whether a few scores are above 1 in a table of shares."""
    # A lone 7.5 in a table of shares is a typing error, not a sign of percent.
    scores = series.scores
    if scores.max() <= 1 or np.mean(scores <= 1) < 0.75:
        return False
    return _mostly_shares([own for own in every if own is not series])


def _top(parts: Sequence[Floats]) -> float:
    return 100.0 if any((values > 1).any() for values in parts) else 1.0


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
    """Warn of standard errors that would take implausibly many items."""
    # An error of 0.01 beside a score of 80 is likelier one point than a hundredth of one.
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
