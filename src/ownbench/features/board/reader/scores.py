"""Reading a leaderboard: a score for each model on each of several benchmarks."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.figures import Scale
from ownbench.core.text import count, fold, fold_digits, listing, name_key
from ownbench.features.board.reader import layouts, names
from ownbench.features.board.reader.layouts import (
    EXPENSES,
    Layout,
    Series,
    benchmark_column,
    beside_models,
    count_correct,
    drop_rows_of_no_model,
    lone_score,
    name_metrics,
    name_subsets,
    strip_marks,
)
from ownbench.features.board.reader.names import stated_items
from ownbench.features.board.reader.scales import (
    is_lower_better,
    may_be_a_count,
    mean_of_others,
    scale_doubts,
    to_shares,
    why_doubted,
    why_no_benchmark,
)
from ownbench.features.board.result import Column, Floats, ScoreTable
from ownbench.tables import roles
from ownbench.tables.dates import Dates
from ownbench.tables.formats.grid import is_unnamed
from ownbench.tables.reader import file_stem, is_path, read_table
from ownbench.tables.records import ReadOptions
from ownbench.tables.table import Table, as_text, vocabulary
from ownbench.tables.values import NumberReader
from ownbench.tables.words import BLANKS, NO, YES

_YES = YES | {"y", "x", "✓", "✔", "🚩", "flagged", "contaminated", "نعم"}
_NO = NO | BLANKS | {"n", "clean", "ok", "لا"}
# Among fewer rows, most may well be flagged.
_ROWS_FOR_DOUBT = 20

_PARTS = ("raw", "normalised", "items", "stderr", "date", "cost", "latency")
_DATE_FORMS = ("%Y", "%Y %m", "%m %Y", "%b %Y", "%B %Y")

MOST_CANDIDATES, MOST_BENCHMARKS, MOST_CELLS = 50_000, 500, 2_000_000
_BITS = {"", "2", "4", "8", "16", "32"}
_WIDE_ROLES = set("candidate items date cost latency source setting average flagged".split())


def flagged(table: Table, column: str, layout: Layout, raw: Floats) -> tuple[set[int], list[str]]:
    """Return the flagged candidates, or why the column cannot be trusted to name them."""
    words = [fold(label) for label in table.labels(column)]
    if odd := sorted(set(words) - _YES - _NO):
        return set(), [f"'{column}' is not used, since '{odd[0][:30]}' is neither yes nor no."]
    yes = np.array([word in _YES for word in words])
    marked = {who for own in layout.series for who in own.who[yes[own.rows]].tolist()}
    if len(yes) < _ROWS_FOR_DOUBT or yes.mean() <= 0.5:
        return marked, []
    totals = np.nansum(raw, 1)
    rest = sorted(set(range(len(raw))) - marked, key=lambda who: -totals[who])
    warning = (
        f"'{column}' is true in {yes.sum():,} of {len(yes):,} rows, so it may be the wrong way "
        "round, and is not used."
    )
    if rest:
        best = listing([layout.candidates[who] for who in rest], 3)
        warning += f" If it is, the flagged are {best}."
    return set(), [warning]


def gather(
    name: str,
    table: Table,
    found: Mapping[str, str],
    layout: Layout,
    average: Floats | None,
    notes: Sequence[str],
) -> ScoreTable:
    shape = len(layout.candidates), len(layout.series)
    matrices = {part: np.full(shape, np.nan) for part in _PARTS}
    by_row = {"date": _days(table, found["date"])} if "date" in found else {}
    for role, kind in EXPENSES.items():
        if role in found:
            others = [
                c for own in layout.series for c in own.columns.values() if c in table.columns
            ]
            by_row[role] = NumberReader(table, [found[role], *others]).read(found[role], kind)
    reported: dict[tuple[int, int], list[float]] = {}
    for b, series in enumerate(layout.series):
        kept, several = _one_each(series)
        reported |= {(who, b): scores for who, scores in several.items()}
        parts = series.parts | {role: values[series.rows] for role, values in by_row.items()}
        for part in parts.keys() & matrices.keys():
            matrices[part][series.who[kept], b] = parts[part][kept]
    units = dict(found)
    for role, listed in layout.expenses.items():
        if role not in found:
            kept, units[role] = _one_each(listed)[0], listed.name
            matrices[role][listed.who[kept]] = listed.parts["raw"][kept, None]
    columns = [_column(series, table) for series in layout.series]
    warnings = [*table.reading.notes, *layout.warnings, *_repeats(reported, layout)]
    if "source" in found:
        warnings += _sources(table, found["source"], layout)
    marked: set[int] = set()
    if "flagged" in found:
        marked, doubts = flagged(table, found["flagged"], layout, matrices["raw"])
        warnings += doubts
    return ScoreTable(
        name,
        layout.candidates,
        layout.models,
        columns,
        days=matrices.pop("date"),
        average=average,
        cost_unit=units.get("cost"),
        flagged=marked,
        reported=reported,
        notes=notes,
        warnings=warnings,
        raw=matrices["raw"],
        items=matrices["items"],
        stderr=matrices["stderr"],
        normalised=matrices["normalised"],
        cost=matrices["cost"],
        latency=matrices["latency"],
    )


def _one_each(series: Series) -> tuple[NDArray[np.intp], dict[int, list[float]]]:
    """Pick the entry that counts for each candidate, and list the scores of any that differ.

    The lower median is a score that was really reported, and trying more often does not raise it.
    """
    scores, entries = series.parts[series.main], defaultdict(list)
    filled = np.flatnonzero(~np.isnan(scores))
    for at in filled[np.argsort(scores[filled], kind="stable")].tolist():
        entries[int(series.who[at])].append(at)
    kept = np.array([own[(len(own) - 1) // 2] for own in entries.values()], dtype=np.intp)
    differing = {who: own for who, own in entries.items() if scores[own[0]] != scores[own[-1]]}
    return kept, {who: scores[own].tolist() for who, own in differing.items()}


def _column(series: Series, table: Table) -> Column:
    facts: dict[str, Any] = {}
    if items := stated_items(series.name):
        facts = {"items": items, "items_from": "file"}
    for part in ("chance", "items"):
        values = series.parts.get(part, np.empty(0))
        if not len(stated := np.unique(values[~np.isnan(values)])):
            continue
        if part == "chance" and len(stated) > 1:
            cause = f"{series.name} has the chance scores {stated[0]:g} and {stated[1]:g}."
            raise table.reading.error(cause, "Give it one.", column=series.columns[part])
        facts |= {part: stated[0].item() if part == "chance" else int(stated[0])}
        facts |= {f"{part}_from": "file"}
    return Column(series.name, **facts)


def _days(table: Table, column: str) -> Floats:
    dates, texts = Dates(), table.texts(column)
    cells = dict(zip(texts, table.columns[column], strict=True))
    read = {text: dates.read(_whole_date(cell)) for text, cell in cells.items() if text}
    if unread := [text for text, days in read.items() if days is None]:
        row = table.rows[texts.index(unread[0])]
        table.reading.note(f"'{unread[0][:40]}' is no date, so it is not on the frontier.", row)
    if dates.order is None and any(days and days[0] != days[1] for days in read.values()):
        table.reading.note(
            f"the dates in '{column}' could have the day or the month first, so there is no "
            "frontier. Write them as 2025-03-31."
        )
        read = {}
    known = {text: days[dates.order or 0].toordinal() for text, days in read.items() if days}
    return np.array([known.get(text, np.nan) for text in texts], dtype=np.float64)


def _whole_date(cell: Any) -> Any:
    """Read dates as tables have them and logs do not. A year or a month means its first day."""
    text = fold_digits(as_text(cell))
    words = " ".join(re.findall(r"\w+", text)) if len(text) < 30 else ""
    for form in _DATE_FORMS if not re.match(r"\d+\D\d+\D\d", text) else ():
        with suppress(ValueError):
            return date(*time.strptime(words, form)[:3])
    return cell


def _repeats(reported: Mapping[tuple[int, int], list[float]], layout: Layout) -> Iterator[str]:
    if reported:
        (who, b), scores = max(reported.items(), key=lambda cell: cell[1][-1] - cell[1][0])
        yield (
            f"The file gives differing scores for {count(len(reported), 'cell')}; the widest is "
            f"{layout.candidates[who]} on {layout.series[b].name}, {scores[0]:.1%} to "
            f"{scores[-1]:.1%}. The lower median counts, and --json lists them all. If a column "
            "tells the entries apart, pass --column setting=NAME."
        )


def _sources(table: Table, column: str, layout: Layout) -> Iterator[str]:
    labels = table.labels(column)
    mixed = [own.name for own in layout.series if len({labels[row] for row in own.rows}) > 1]
    if mixed:
        yield (
            f"The scores on {listing(mixed)} differ in '{column}', so their protocols may differ. "
            "No interval allows for that."
        )


@dataclass(frozen=True)
class BoardOptions:
    """`scales` is by benchmark, with "" for all. `is_known` tells a benchmark by its name.

    `asks` is off where the user has no flags to answer with. Doubts are then warnings.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    benchmarks: Sequence[str] = ()
    ignore: Sequence[str] = ()
    scales: Mapping[str, Scale] = field(default_factory=dict)
    is_known: Callable[[str], bool] = lambda _: False
    asks: bool = True


def named(name: str, known: Sequence[str], flag: str) -> str:
    """Return the benchmark that a user means by `name`."""
    keys = [name_key(name), name_key(names.split_part(name)[0])]
    matches = [own for key in keys for own in known if name_key(own) == key]
    if not matches:
        raise InputError(f"{flag}: there is no benchmark '{name}'.", did_you_mean(name, known))
    return name if name in known else matches[0]


def read_board(source: Any, options: BoardOptions, read: ReadOptions | None = None) -> ScoreTable:
    chosen = {"candidate" if role == "model" else role: c for role, c in options.columns.items()}
    table = read_table(source, vocabulary(names.ROLES, chosen), read)
    by_key = {name_key(column): column for column in table.columns}
    dropped = [name for name in options.ignore if name_key(name) in by_key]
    table.taken |= {by_key[name_key(name)]: "ignored" for name in dropped}
    if not chosen.keys() & {"score", "items"}:
        count_correct(table)
    found = _roles(table, chosen, options.is_known)
    name_metrics(table, found)
    name_subsets(table, found, chosen)
    layout = _layout(table, found, options)
    size = len(layout.candidates), len(layout.series)
    if size[0] > MOST_CANDIDATES or size[1] > MOST_BENCHMARKS or size[0] * size[1] > MOST_CELLS:
        raise table.reading.error(
            f"it has {size[0]:,} models and {size[1]:,} benchmarks. The limits are "
            f"{MOST_CANDIDATES:,} models, {MOST_BENCHMARKS} benchmarks and {MOST_CELLS:,} cells.",
            "For scores of single items, use `ownbench compare`.",
        )
    known = [own.name for own in layout.series]
    ignored = {named(n, known, "--ignore") for n in options.ignore if n not in dropped}
    scales = {n and named(n, known, "--scale"): scale for n, scale in options.scales.items()}
    layout.series = [own for own in layout.series if own.name not in ignored and len(own.scores)]
    average = _take_average(layout, found, options)
    _choose(table, layout, options, scales)
    if not layout.series:
        raise table.reading.error(
            " ".join(["no column holds scores.", *layout.warnings]),
            "Give it a column for each benchmark, or the columns benchmark, model and score.",
        )
    if "" in scales:
        # A % sign says more of a column than a scale for all does, but not which way is up.
        signed = (0.0, 1.0) if scales[""][0] < scales[""][1] else (1.0, 0.0)
        every = {s.name: signed if s.main in s.percent else scales[""] for s in layout.series}
        scales = every | scales
    _settle_doubts(table, layout, options, scales)
    layout.warnings += to_shares(layout.series, scales, table)
    name = file_stem(source) if is_path(source) else "data"
    notes = list(_described(layout, found, average))
    return gather(name, table, found, layout, _published(average, layout, scales.get("")), notes)


def _roles(
    table: Table, chosen: Mapping[str, str], is_known: Callable[[str], bool]
) -> dict[str, str]:
    before = dict(table.taken)
    found = table.assign(names.ROLES, chosen)
    if "benchmark" not in found and "benchmark" not in chosen:
        column = benchmark_column(table, found, is_known)
        if column is None and "candidate" not in chosen:
            column = beside_models(table, found)
        if column is not None and column != (found["candidate"] if "candidate" in chosen else None):
            found = {r: c for r, c in found.items() if c != column} | {"benchmark": column}
    if "score" not in chosen and (lone := lone_score(table, found)):
        found["score"] = lone
    if "benchmark" not in found or ("candidate" in found and "score" not in found):
        if "benchmark" in found and not names.BENCHMARK.is_last_resort(found["benchmark"]):
            table.require(found, names.SCORE, "the scores")
        found = {role: column for role, column in found.items() if role in _WIDE_ROLES}
    found = _without_scores(table, found, chosen)
    table.taken = before | {c: role for role, c in found.items() if role != "average"}
    strip_marks(table)
    if "benchmark" not in found or "score" in found:
        _add_loose_roles(table, found, chosen)
    return found


def _without_scores(
    table: Table, found: dict[str, str], chosen: Mapping[str, str]
) -> dict[str, str]:
    """Return the roles, less those that went to a column of scores for its name alone."""
    if "average" in found and "average" not in chosen:
        del found["average"]
    flags = [found["flagged"]] if "flagged" in found and "flagged" not in chosen else []
    if any(set(table.labels(c)) - {"", "0", "1"} for c in layouts.numeric(table, flags)):
        del found["flagged"]
    # In a table of metrics, precision is a score.
    precision = "setting" not in chosen and name_key(found.get("setting", "")) == "precision"
    if precision and not set(table.labels(found["setting"])) <= _BITS:
        found = {
            r: c for r, c in found.items() if r != "setting" or not layouts.numeric(table, [c])
        }
    return found


def _add_loose_roles(table: Table, found: dict[str, str], chosen: Mapping[str, str]) -> None:
    for role in (r for r in ("cost", "latency", "date") if r not in found and r not in chosen):
        loose = names.loosely(role, table.free())
        loose = loose if role == "date" else layouts.numeric(table, loose)
        if len(loose) == 1 or (loose and role == "date"):
            found[role], table.taken[loose[0]] = loose[0], role
        elif loose:
            table.reading.note(f"{listing(loose)} could each be the {role}. Pass --column {role}=.")


def _layout(table: Table, found: dict[str, str], options: BoardOptions) -> Layout:
    asked = {name_key(name) for name in (*options.benchmarks, *options.scales, *options.ignore)}

    def is_score(name: str) -> bool:
        return name_key(name) in asked or options.is_known(name)

    if "benchmark" in found and "score" not in found:
        return layouts.transposed_layout(table, found, is_score)
    if "candidate" not in found and "benchmark" not in found:
        first = next(iter(table.columns))
        texts = layouts.textual(table)
        if first in texts and (is_unnamed(first) or len(texts) == 1):
            found["candidate"], table.taken[first] = first, "candidate"
    item_names = {name_key(name) for name in roles.ITEM.names} - {"id", "idx"}
    for column in (name for name in table.free() if name_key(name) in item_names):
        raise table.reading.error(
            f"its column '{column}' suggests scores of single items, not of whole benchmarks.",
            f"Pass the file to `ownbench compare`, or else add --ignore '{column}'.",
        )
    table.require(found, names.CANDIDATE, "the models' names")
    drop_rows_of_no_model(table, found)
    return (layouts.long_layout if "benchmark" in found else layouts.wide_layout)(
        table, found, is_score
    )


def _take_average(layout: Layout, found: Mapping[str, str], options: BoardOptions) -> Series | None:
    """Take the file's own averages out of the benchmarks, and return the first."""
    asked = {name_key(name) for name in options.benchmarks}
    free = [own for own in layout.series if name_key(own.name) not in asked]
    averages = [own for own in free if found.get("average") in own.columns.values()]
    averages += [own for own in free if names.is_average(own.name) and own not in averages]
    headlines = [own for own in free if names.is_headline(own.name) and own not in averages]
    rest = [
        own
        for own in layout.series
        if own not in (*averages, *headlines)
        and not why_no_benchmark(own, layout, options.is_known, options.scales.get(""))
    ]
    # It takes two benchmarks for 'score' to be their average.
    if len(rest) > 1:
        averages += headlines
    elif not (rest or headlines or asked or options.scales):
        return None
    if len(averages) == len(layout.series):
        return None
    if not averages and free and layout.kind == "wide":
        unnamed = mean_of_others(free)
        averages = [unnamed] if unnamed and not options.is_known(unnamed.name) else []
    layout.series = [own for own in layout.series if own not in averages]
    layout.left_out += [own.name for own in averages[1:]]
    return averages[0] if averages else None


def _choose(
    table: Table, layout: Layout, options: BoardOptions, scales: Mapping[str, Scale]
) -> None:
    """Keep the series that the user named, or else those that can be scores."""
    if options.benchmarks:
        known = [own.name for own in layout.series]
        asked = {named(name, known, "--benchmark") for name in options.benchmarks}
        layout.series = [own for own in layout.series if own.name in asked]
        return
    reasons = {
        own: why
        for own in layout.series
        if own.name not in scales
        if (why := why_no_benchmark(own, layout, options.is_known, scales.get("")))
    }
    layout.series = [own for own in layout.series if own not in reasons]
    lower = [own.name for own in reasons if is_lower_better(own)]
    if len(lower) > len(layout.series) and "" not in scales:
        raise table.reading.error(
            f"lower seems to be better on most of its scores: {listing(lower)}.",
            "If it is on all, pass --scale 100:0, or 1:0 for shares. Otherwise pass "
            "--scale NAME=100:0 or --ignore NAME for each.",
        )
    layout.warnings += [f"{own.name} is left out: {why}." for own, why in reasons.items()]


def _settle_doubts(
    table: Table, layout: Layout, options: BoardOptions, scales: Mapping[str, Scale]
) -> None:
    """Ask once about every series that could be read in two ways. A scale is the answer."""
    about = defaultdict(list)
    on_scale = scale_doubts(layout.series, scales, options.is_known)
    for own in (own for own in layout.series if own.name not in scales):
        why, to_ask = on_scale.get(own.name, ("", False))
        if not options.benchmarks and (doubt := why_doubted(own, layout, options.is_known)):
            why, to_ask = doubt, True
        if not (why or options.benchmarks) and may_be_a_count(own, layout, options.is_known):
            layout.warnings.append(
                f"{own.name} is no known benchmark and has only whole numbers, but counts as one. "
                f"If it describes the model, pass --ignore '{own.name}'."
            )
        if to_ask and options.asks:
            about[why].append(own.name)
        elif why:
            taken = "percent" if own.scores.max() > 1 else "shares"
            layout.warnings.append(
                f"{own.name} {why}. It is read as {taken}; --scale '{own.name}=0:TOP' settles it."
            )
    if about:
        parts = (f"{listing([repr(n) for n in own], 20)} {why}" for why, own in about.items())
        raise table.reading.error(
            f"{'; '.join(parts)}.",
            "For each, pass --ignore NAME, or count it with --scale NAME=WORST:BEST, such as "
            "0:100, 0:1 or 1:5. --scale WORST:BEST counts them all, on one scale.",
        )


def _published(average: Series | None, layout: Layout, scale: Scale | None) -> Floats | None:
    if average is None:
        return None
    values: Floats = np.full(len(layout.candidates), np.nan)
    values[average.who] = average.parts[average.main]
    if scale and not average.percent:
        return (values - scale[0]) / (scale[1] - scale[0])
    shares = values / 100 if average.scores.max() > 1 else values
    return 1 - shares if scale and scale[0] > scale[1] else shares


def _described(layout: Layout, found: Mapping[str, str], average: Series | None) -> Iterator[str]:
    used = {role: column for role, column in found.items() if role != "average"}
    used = {role: own.name for role, own in layout.expenses.items()} | used
    used |= {"published average": average.name} if average else {}
    roles_ = ", ".join(f"{role} from '{column}'" for role, column in used.items())
    yield f"Read as a {layout.kind} table: {roles_}."
    if layout.kind == "wide":
        columns = dict.fromkeys(c for own in layout.series for c in own.columns.values())
        yield f"Scores are from the columns {listing(list(columns), 30)}."
    if layout.left_out:
        yield f"Left out as metadata: {listing(layout.left_out, 20)}. --benchmark overrules that."
