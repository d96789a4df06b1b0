"""A table of scores in, a Board out."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ownbench.core.score_table import Floats, ScoreTable
from ownbench.core.text import count, listing
from ownbench.decision.board.against import OwnScores, predict
from ownbench.decision.board.grid import Grid
from ownbench.decision.board.published import check_average, with_implied_floors
from ownbench.decision.board.results import METHODS, Board, Health, Method, Row, Variant
from ownbench.decision.board.rows import rows_of
from ownbench.decision.board.saturation import health
from ownbench.decision.board.sensitivity import sensitivity
from ownbench.decision.board.shortlist import contrasts, shortlist
from ownbench.decision.board.standing import Standing, common_core


def build_board(
    table: ScoreTable,
    method: Method = "normalised",
    weights: Mapping[str, float] | None = None,
    own: OwnScores | None = None,
) -> Board:
    """`weights` are by benchmark, and those not named weigh 1."""
    table, checks = with_implied_floors(table)
    grid = Grid(table)
    shares = np.array([(weights or {}).get(name, 1.0) for name in grid.names], dtype=np.float64)
    warnings = list(table.warnings)
    if not weights and not grid.present.all(1).any():
        shares = np.isin(np.arange(len(shares)), common_core(grid.present)).astype(np.float64)
        warnings.append(
            f"No candidate has all {len(shares)} benchmarks, so the order rests on those that "
            f"many share: {listing(_named(grid, shares), 12)}. Choose others with --benchmark."
        )
    standing = Standing(grid, shares, method)
    variants, places = sensitivity(standing)
    marked = {table.candidates[row] for row in table.flagged}
    rows = [
        replace(row, flagged=True) if row.candidate in marked else row
        for row in rows_of(standing, places)
    ]
    if marked:
        warnings.append(
            f"The file flags {listing([row.candidate for row in rows if row.flagged], 3)}, whose "
            "scores may be contaminated. They count all the same."
        )
    ranked = rows[: len(standing.rows)]
    benchmarks = [health(grid, b, float(share)) for b, share in enumerate(shares / shares.sum())]
    counted = [benchmark for benchmark in benchmarks if benchmark.weight]
    models = dict(zip(table.candidates, table.models, strict=True))
    warnings += [*_gaps(rows, standing), *_doubts(ranked, counted), *(own.warnings if own else ())]
    return Board(
        name=table.name,
        method=method,
        reason=_reason(ranked, variants, method) + _unless(rows, len(ranked)),
        scores=rows,
        benchmarks=benchmarks,
        contrasts=contrasts(ranked, counted),
        sensitivity=variants,
        shortlist=shortlist(ranked, counted, models),
        reproduced=[*check_average(grid, method), *checks],
        against=predict(own, rows, models) if own else None,
        cost_unit=table.cost_unit,
        complete=table.complete,
        notes=[*table.notes, *_assumed(benchmarks, standing, weights or {})],
        warnings=warnings,
    )


def _named(grid: Grid, shares: Floats) -> list[str]:
    return [name for name, share in zip(grid.names, shares, strict=True) if share]


def _reason(ranked: Sequence[Row], variants: Sequence[Variant], method: Method) -> str:
    if len(ranked) < 2:
        who = f"Only {ranked[0].candidate} has" if ranked else "Fewer than two candidates have"
        return f"{who} every benchmark that counts, so there is no order."
    first = [row.candidate + " (flagged)" * row.flagged for row in ranked if row.place == 1]
    words = (
        f"{listing(first, 3)} {'has' if len(first) == 1 else 'share'} the highest {METHODS[method]}"
    )
    tied = sum(row.rank is not None and row.rank[0] == 1 for row in ranked)
    if ranked[0].rank is None:
        words += ". Whether any gap is beyond noise is not known."
    elif tied > 1:
        words += f", but {tied:,} candidates could be first."
    elif ranked[0].rank == (1, 1):
        words += ", and is ahead of all others ranked, beyond noise."
    else:
        words += ", but is not shown to be ahead of all others."
    if not variants:
        return words
    lost = sum(variant.leader_place > 1 for variant in variants)
    fate = f"loses first place under {lost} of" if lost else "stays first under all"
    who = "It" if len(first) == 1 else first[0]
    return f"{words} {who} {fate} {len(variants)} other ways to aggregate."


def _unless(rows: Sequence[Row], ranked: int) -> str:
    top = rows[0].score.value or 0
    rivals = [row.candidate for row in rows[ranked:] if (row.best_case or 0) > top]
    if ranked < 2 or not rivals:
        return ""
    return f" With the scores that are missing, {listing(rivals, 2)} could be higher."


def _gaps(rows: Sequence[Row], standing: Standing) -> Iterator[str]:
    grid = standing.grid
    if not (lacking := [row for row in rows if row.missing]):
        return
    examples = [f"{row.candidate} lacks {listing(list(row.missing), 3)}" for row in lacking[:2]]
    unranked = len(rows) - len(standing.rows)
    yield (
        f"Missing: {count(sum(len(row.missing) for row in lacking), 'score')} of "
        f"{count(len(lacking), 'candidate')} ({'; '.join(examples)}). That may be selective "
        "reporting, so nothing is filled in"
        + (f", and it leaves {count(unranked, 'candidate')} unranked." if unranked else ".")
    )
    core = standing.used[common_core(grid.present[:, standing.used])]
    sharing = int(grid.present[:, core].all(1).sum())
    if 2 * unranked >= len(rows) and sharing > max(len(standing.rows), 1):
        flags = shlex.join(word for b in core for word in ("--benchmark", grid.names[b]))
        yield f"To rank {sharing:,} candidates on what they share, pass {flags}."


def _doubts(ranked: Sequence[Row], counted: Sequence[Health]) -> Iterator[str]:
    if ranked and ranked[0].rank is None:
        yield (
            f"There are no intervals or rank ranges: {ranked[0].score.reason}. Pass --items NAME=N."
        )
    if worn := [own.name for own in counted if own.saturated]:
        yield f"Saturated, and so of little use among the best: {listing(worn)}."
    if judged := [own.name for own in counted if own.judge == "uncalibrated"]:
        yield (
            f"The scores on {listing(judged)} are uncalibrated: a judge or a scorer stood in for "
            "people. `ownbench judge` has them check it."
        )


def _assumed(
    benchmarks: Sequence[Health], standing: Standing, weights: Mapping[str, float]
) -> Iterator[str]:
    for fact, what in (("chance", "Chance floors"), ("items", "Item counts")):
        sources = {own.name: getattr(own, f"{fact}_from") or "" for own in benchmarks}
        assumed = [
            name if entry.casefold() == name.casefold() else f"{name} (as {entry})"
            for name, source in sources.items()
            if (entry := source.partition("catalog: ")[2])
        ]
        if assumed:
            yield f"{what} assumed from the catalog: {listing(assumed, 12)}. --{fact} sets them."
    if unknown := [own.name for own in benchmarks if own.chance is None]:
        yield f"No chance floor is known for {listing(unknown, 12)}, so 0 is used."
    if unknown := [own.name for own in benchmarks if own.tied is None]:
        yield f"No item count is known for {listing(unknown, 12)}."
    if weights and (rest := [own.name for own in benchmarks if own.name not in weights]):
        yield f"Not named in --benchmark-weight, and so of weight 1: {listing(rest, 12)}."
    if any(standing.ranks):
        how = "item by item" if standing.paired else "from scores and item counts, unpaired"
        yield f"Rank ranges hold for all ranked candidates at once, at 95%. They are tested {how}."
