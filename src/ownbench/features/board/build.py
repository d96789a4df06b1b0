"""Build a Board from a table of scores: its rows, its checks of the file, and its caveats."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.text import count, listing
from ownbench.features.board.grid import Grid, Standing, common_core, totals
from ownbench.features.board.result import (
    FROM_CATALOG,
    IMPLIED,
    METHODS,
    ROUGHLY_IMPLIED,
    STATED,
    Board,
    Floats,
    Health,
    Method,
    Reproduction,
    Row,
    ScoreTable,
    Variant,
)
from ownbench.features.board.trust import (
    OwnScores,
    contrasts,
    health,
    predict,
    sensitivity,
    shortlist,
)
from ownbench.stats.aggregate import above_chance

_MOST_DIGITS = 8


def rows_of(standing: Standing, places: Sequence[tuple[int, int]]) -> list[Row]:
    """A row for each candidate: the ranked in order, and then those that lack a benchmark."""
    grid, table = standing.grid, standing.grid.table
    used = standing.used.tolist()
    position = {row: at for at, row in enumerate(standing.rows.tolist())}
    values = grid.values(standing.method)[:, used]
    worst, best = ((np.nan_to_num(values, nan=end) @ standing.weights).tolist() for end in (0, 1))
    counted = grid.present[:, used].sum(1).tolist()
    others = sorted(
        set(range(len(table.candidates))) - position.keys(),
        key=lambda row: (-counted[row], -worst[row], table.candidates[row]),
    )
    costs, latencies = (_expenses(table, standing, which) for which in (0, 1))
    rows = []
    for row in [*position, *others]:
        at, cells = position.get(row), grid.cells[row]
        bounded = at is None and standing.method != "win-rate"
        lacking = [grid.names[b] for b in used if grid.names[b] not in cells]
        why = f"it has no score on {listing(lacking)}" if lacking else "it has no rival to beat"
        rows.append(
            Row(
                candidate=table.candidates[row],
                score=Estimate.undefined(why) if at is None else standing.estimates[at],
                rank=None if at is None else standing.ranks[at],
                place=None if at is None else int(standing.places[at]),
                places=None if at is None else places[at],
                cells=cells,
                missing=[name for name in grid.names if name not in cells],
                worst_case=worst[row] if bounded else None,
                best_case=best[row] if bounded else None,
                cost=costs[row],
                latency=latencies[row],
            )
        )
    return rows


def _expenses(table: ScoreTable, standing: Standing, which: int) -> list[Estimate]:
    """Each mean cost (`which` is 0) or latency (1), if known on all the benchmarks that count."""
    what, used = ("cost", "latency")[which], standing.used
    matrix: Floats = (table.cost, table.latency)[which][:, used]
    unknown, partly = (
        Estimate.undefined(f"no {what} is known"),
        Estimate.undefined(f"the {what} is not known on every benchmark"),
    )
    means = (matrix @ standing.weights).tolist()
    found = []
    for row, mean in enumerate(means):
        if np.isnan(mean):
            found.append(unknown if np.isnan(matrix[row]).all() else partly)
        elif table.expenses:
            parts = [table.expenses[row, b][which] for b in used.tolist()]
            found.append(_combined(parts, standing.weights, mean))
        else:
            reason = "the file gives no interval"
            found.append(Estimate(float(f"{mean:.12g}"), None, None, 0, "as reported", reason))
    return found


def _combined(parts: Sequence[Estimate], weights: Floats, mean: float) -> Estimate:
    n, method = sum(part.n for part in parts), "mean over benchmarks, mover"
    ends = np.array([[p.value, p.low, p.high] for p in parts], dtype=np.float64)
    if np.isnan(ends).any():
        return Estimate(mean, None, None, n, method, "too few values to bound it")
    down, up = (float(np.linalg.norm((ends[:, k] - ends[:, 0]) * weights)) for k in (1, 2))
    return Estimate(mean, max(mean - down, 0.0), mean + up, n, method)


def _rounding(values: Floats) -> float:
    """The most by which a figure is off for having been rounded. At most that of whole percents."""
    for digits in range(2, _MOST_DIGITS):
        if np.allclose(values, np.round(values, digits), rtol=0, atol=1e-12):
            return 0.5 * 10.0**-digits + 1e-12
    return 10.0**-_MOST_DIGITS


def _with_implied_floors(table: ScoreTable) -> tuple[ScoreTable, list[Reproduction]]:
    """Work out, and check, the chance floor of each benchmark with raw and normalised scores."""
    columns, checks = list(table.columns), []
    for b, column in enumerate(table.columns):
        both = ~np.isnan(table.raw[:, b] + table.normalised[:, b])
        raw, given = table.raw[both, b], table.normalised[both, b]
        if not (telling := (given > 0) & (given < 1)).any():
            continue
        middle = float(np.clip(np.median((raw - given)[telling] / (1 - given[telling])), 0, 0.99))
        allowed = _rounding(raw) / (1 - middle) + _rounding(given)
        # The plainest floor that fits is the one that was meant.
        floors = [round(middle, digits) for digits in (1, 2, 3, 12)]
        gaps = {
            f: np.abs(np.maximum(above_chance(raw, np.array(f)), 0) - given)
            for f in floors
            if f < 1
        }
        floor = next((f for f, own in gaps.items() if own.max() <= allowed), floors[-1])
        matched, gap = int((gaps[floor] <= allowed).sum()), float(gaps[floor].max())
        exact = matched == len(raw)
        reason = (
            f"The normalised {column.name} follows from the raw score and a chance floor of "
            f"{floor:.4g} in all {len(raw):,} rows."
            if exact
            else f"No one chance floor gives the normalised {column.name}: {floor:.2f} is off by "
            f"up to {gap * 100:.2g} points, as when subtasks are normalised apart."
        )
        if column.chance_from != STATED:
            source = IMPLIED if exact else ROUGHLY_IMPLIED
            chance = floor if exact else round(floor, 3)
            columns[b] = replace(column, chance=chance, chance_from=source)
            reason += "" if exact else " The file's own figures are used."
        method = "normalised" if exact else None
        checks.append(Reproduction(column.name, method, len(raw), matched, gap, reason))
    return replace(table, columns=columns), checks


def _check_average(grid: Grid, method: Method) -> Iterator[Reproduction]:
    """Which method, with equal weights, gives the average that the file publishes."""
    if (average := grid.table.average) is None:
        return
    whole = grid.present.all(1)
    known = ~np.isnan(average[whole])
    if not known.any():
        return
    given, even = average[whole][known], np.full(len(grid.names), 1 / len(grid.names))
    allowed = _rounding(given) + _rounding(grid.raw[whole])
    ways = [way for way in dict.fromkeys([method, *METHODS]) if way != "win-rate" or len(known) > 1]
    gaps = {way: np.abs(totals(grid.values(way)[whole], even, way)[known] - given) for way in ways}
    best = max(gaps, key=lambda way: ((gaps[way] <= allowed).sum(), -gaps[way].max().round(9)))
    matched, gap = int((gaps[best] <= allowed).sum()), float(gaps[best].max())
    words = f"the {METHODS[best]} (--method {best})"
    if matched == len(given):
        within = f"within {gap * 100:.2g} points" if gap > 1e-9 else "exactly"
        reason = f"The file's average is {words}: all {matched:,} rows are reproduced {within}."
    else:
        reason = (
            f"The file's average is not reproduced. The nearest is {words}, which gives "
            f"{matched:,} of {len(given):,} rows and is off by up to {gap * 100:.3g} points."
        )
    found = best if matched == len(given) else None
    yield Reproduction("average", found, len(given), matched, gap, reason)


def build_board(
    table: ScoreTable,
    method: Method = "normalised",
    weights: Mapping[str, float] | None = None,
    own: OwnScores | None = None,
) -> Board:
    """Rank the candidates of a table. `weights` are by benchmark, and those not named weigh 1."""
    table, checks = _with_implied_floors(table)
    grid = Grid(table)
    shares = np.array([(weights or {}).get(name, 1.0) for name in grid.names], dtype=np.float64)
    warnings = list(table.warnings)
    if not weights and not grid.present.all(1).any():
        shares = np.isin(np.arange(len(shares)), common_core(grid.present)).astype(np.float64)
        warnings.append(
            f"No candidate has all {len(shares)} benchmarks, so the order rests on those that "
            f"many share: {listing(_counted(grid, shares), 12)}. Choose others with --benchmark."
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
    warnings += [
        *_missing_scores(rows, standing),
        *_doubts(ranked, counted),
        *(own.warnings if own else ()),
    ]
    return Board(
        name=table.name,
        method=method,
        reason=_reason(ranked, variants, method) + _could_be_higher(rows, len(ranked)),
        scores=rows,
        benchmarks=benchmarks,
        contrasts=contrasts(ranked, counted),
        sensitivity=variants,
        shortlist=shortlist(ranked, counted, models),
        reproduced=[*_check_average(grid, method), *checks],
        against=predict(own, rows, models) if own else None,
        cost_unit=table.cost_unit,
        complete=table.complete,
        notes=[*table.notes, *_assumed(benchmarks, standing, weights or {})],
        warnings=warnings,
    )


def _counted(grid: Grid, shares: Floats) -> list[str]:
    return [name for name, share in zip(grid.names, shares, strict=True) if share]


def _reason(ranked: Sequence[Row], variants: Sequence[Variant], method: Method) -> str:
    if len(ranked) < 2:
        who = f"Only {ranked[0].candidate} has" if ranked else "Fewer than two candidates have"
        return f"{who} every benchmark that counts, so there is no order."
    first = [
        f"{row.candidate} (flagged)" if row.flagged else row.candidate
        for row in ranked
        if row.place == 1
    ]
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


def _could_be_higher(rows: Sequence[Row], ranked: int) -> str:
    top = rows[0].score.value or 0
    rivals = [row.candidate for row in rows[ranked:] if (row.best_case or 0) > top]
    if ranked < 2 or not rivals:
        return ""
    return f" With the scores that are missing, {listing(rivals, 2)} could be higher."


def _missing_scores(rows: Sequence[Row], standing: Standing) -> Iterator[str]:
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
            if (entry := source.partition(FROM_CATALOG)[2])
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
