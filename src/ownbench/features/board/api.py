"""`ownbench board`."""

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Catalog
from ownbench.comparing.results import Comparison, Score, with_every_score
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.estimate import Estimate
from ownbench.core.figures import Scale
from ownbench.core.options import takes
from ownbench.core.text import count, fold, listing, name_key
from ownbench.core.types import chance_of
from ownbench.features.board.build import build_board
from ownbench.features.board.options import BoardArguments
from ownbench.features.board.reader.scores import BoardOptions, named, read_board
from ownbench.features.board.result import (
    FROM_CATALOG,
    METHODS,
    STATED,
    Board,
    Column,
    Method,
    ScoreTable,
)
from ownbench.features.board.trust import PROVIDERS, OwnScores
from ownbench.project.folder import Folder, Project
from ownbench.project.privacy import guarded
from ownbench.project.store import runs, seals
from ownbench.project.store.database import has_store, open_store
from ownbench.running.candidates import with_current_terms
from ownbench.running.compare import compare
from ownbench.running.options import several
from ownbench.running.stored.comparison import compare_stored
from ownbench.running.stored.own_runs import deciding_run

# What a column adds to a benchmark's name without making it another benchmark.
_TRIMMINGS = re.compile(
    r"(?<![^\W_])(?:(?:\d+|zero|few)[-_ ]?shots?|cot|acc(?:uracy)?(?:_norm)?|score|em|exact_match"
    r"|pass@1)(?![^\W_])|[%,↑]"
)

# With more of its outcomes unmeasured, a score may leave out just the hard items.
_MOST_UNMEASURED = 0.1

_LIMITS: Mapping[str, tuple[Callable[[Any], bool], str]] = {
    "--benchmark-weight": (lambda v: 0 <= v < 1e12, "a weight is 0 or more"),
    "--chance": (lambda v: 0 <= v < 1, "a chance floor is a share below 1, such as 0.25"),
    "--items": (lambda v: 1 <= v < 1e12 and v % 1 == 0, "a count is a whole number from 1"),
}


def _bare(name: str) -> str:
    text = _TRIMMINGS.sub(" ", fold(name)).replace("lvl", "level")
    return "-".join(re.findall(r"[^\W_]+|[+@]", text))


def entries_for(name: str, catalog: Catalog) -> list[Entry]:
    """Return the entry of that name, or else those that it may be short for, as 'arc' is."""
    if not (bare := _bare(name)):
        return []
    if found := catalog.find(bare):
        return [found.entry]
    return [catalog.get(own).entry for own in catalog.names() if own.startswith(f"{bare}-")]


def _suite_members(names: Sequence[str], catalog: Catalog) -> dict[str, Entry]:
    """Match the names to one suite's members, which says which 'math' or 'arc' is meant."""
    for suite in (e for e in catalog.entries() if len(e.members) == len(names)):
        members = [member.run.partition(":")[0] for member in suite.members]
        fitting = {
            name: [m for m in members if name_key(m) == name_key(bare) or m.startswith(f"{bare}-")]
            for name in names
            if (bare := _bare(name))
        }
        if sorted(own[0] for own in fitting.values() if len(own) == 1) == sorted(members):
            return {name: catalog.get(own[0]).entry for name, own in fitting.items()}
    return {}


def _from_catalog(entries: Sequence[Entry]) -> dict[str, Any]:
    """Return the floor of the entries that a name may mean, if they agree, and the least count."""
    facts: dict[str, Any] = {}
    if len({entry.card.chance for entry in entries}) == 1 and entries[0].card.chance is not None:
        facts |= {"chance": entries[0].card.chance, "chance_from": FROM_CATALOG + entries[0].name}
    if entries and all(entry.data.items for entry in entries):
        least = min(entries, key=lambda entry: entry.data.items or 0)
        facts |= {"items": least.data.items, "items_from": FROM_CATALOG + least.name}
    return facts


def with_facts(
    columns: Sequence[Column],
    catalog: Catalog,
    chance: Mapping[str, float],
    items: Mapping[str, int],
    private: Collection[str] = (),
) -> list[Column]:
    """Fill in each column's chance and item count, from the flags, the file or the catalog.

    `private` benchmarks are the team's own, whatever public one has the same name.
    """
    known = {c.name: [] if c.name in private else entries_for(c.name, catalog) for c in columns}
    members = _suite_members(list(known), catalog) if all(known.values()) else {}
    filled = []
    for column in columns:
        name = column.name
        facts = _from_catalog(known[name]) | _from_catalog([members[name]] if members else [])
        for fact, flagged in (("chance", chance), ("items", items)):
            if name in flagged:
                facts |= {fact: flagged[name], f"{fact}_from": STATED}
            elif getattr(column, fact) is not None:
                facts = {key: value for key, value in facts.items() if not key.startswith(fact)}
        filled.append(replace(column, **facts))
    return filled


def latest_results(
    home: Project, benchmarks: Sequence[str], ignore: Sequence[str], but: str | None
) -> list[Comparison]:
    """Compare each benchmark's deciding run, except `but`'s.

    A suite is left out, since its members are runs of their own.
    """
    results = []
    if has_store(home.root):
        with open_store(home.root) as db:
            latest = {n: own[0] for n in runs.benchmark_names(db) if (own := runs.finished(db, n))}
            names = sorted(name for name, run in latest.items() if run.record.kind != "suite")
            wanted = {named(name, names, "--benchmark") for name in benchmarks} or set(names)
            wanted -= {but, *(named(name, names, "--ignore") for name in ignore)}
            for name in (name for name in names if name in wanted):
                run = deciding_run(db, name, latest[name])
                candidates = [with_current_terms(own, home) for own in run.candidates]
                results.append(compare_stored(db, run, candidates, home.rules(), reviewed=False))
    if not any(map(_can_rank, results)):
        for result in (result for result in results if result.grader.blind):
            raise InputError(f"{result.name} cannot rank anyone.", result.grader.caution)
        raise InputError(
            "there are no results here to put on a board.",
            "Name a file of scores, or start with `ownbench run BENCHMARK -m MODEL -m MODEL`.",
        )
    return results


def is_public(result: Comparison) -> bool:
    """Whether it was run from the catalog or by another tool."""
    return result.run is not None and (result.run.data is not None or "tool" in result.run.scorer)


def _can_rank(result: Comparison) -> bool:
    return not result.grader.blind and any(map(_counts, result.scores))


def _counts(score: Score) -> bool:
    allowed = _MOST_UNMEASURED * sum(score.statuses.values())
    return score.score.value is not None and score.unmeasured <= allowed


def as_share(estimate: Estimate, scale: Scale) -> Estimate:
    value, low, high = (
        None if x is None else min(max((x - scale[0]) / (scale[1] - scale[0]), 0.0), 1.0)
        for x in (estimate.value, estimate.low, estimate.high)
    )
    return replace(estimate, value=value, low=low, high=high)


def _column(result: Comparison, names: Sequence[str]) -> Column:
    outcomes, scores = result.outcomes, list(filter(_counts, result.scores))
    beaten = {
        pair.b if pair.winner == pair.a else pair.a
        for pair in result.pairs
        if pair.winner == scores[0].candidate
    }
    chance = chance_of(outcomes.items) if all(item.choices for item in outcomes.items) else None
    chance = chance if chance and chance < 1 else None
    plain = not (outcomes.raced or outcomes.pooled or outcomes.counts or result.grader.checked)
    return Column(
        result.name,
        chance=chance,
        chance_from="choices" if chance else None,
        items=len(outcomes.items),
        items_from="run",
        judge=result.grader_label,
        run=result.run.id if result.run else None,
        estimates={names.index(s.candidate): as_share(s.score, outcomes.scale) for s in scores},
        tied=[names.index(s.candidate) for s in scores if s.candidate not in beaten],
        outcomes=outcomes if plain else None,
    )


def table_of(every: Sequence[Comparison]) -> ScoreTable:
    results = list(filter(_can_rank, every))
    names = list(dict.fromkeys(s.candidate for result in results for s in result.scores))
    columns = [_column(result, names) for result in results]
    raw, items, cost, latency, blank = np.full((5, len(names), len(results)), np.nan)
    expenses = {}
    for b, result in enumerate(results):
        for score in filter(_counts, result.scores):
            cell = names.index(score.candidate), b
            raw[cell], items[cell] = columns[b].estimates[cell[0]].value, score.score.n
            cost[cell], latency[cell] = score.cost_per_1000.value, score.latency_p50.value
            expenses[cell] = score.cost_per_1000, score.latency_p50
    used = listing([f"{column.name} (run {column.run})" for column in columns], 30)
    return ScoreTable(
        "this project",
        names,
        names,
        columns,
        raw=raw,
        items=items,
        stderr=blank,
        normalised=blank,
        days=blank,
        cost=cost,
        latency=latency,
        cost_unit="US dollars per 1,000 requests",
        expenses=expenses,
        complete=all(result.complete for result in every),
        notes=[f"From the latest finished run of each benchmark: {used}. Latency is the median."],
        warnings=list(_caveats(every)),
    )


def _caveats(results: Sequence[Comparison]) -> Iterator[str]:
    models: dict[str, set[str]] = defaultdict(set)
    for result in results:
        if result.grader.blind:
            yield f"{result.name} is left out. {result.grader.caution}"
        for own in result.outcomes.candidates:
            # Recorded outputs are in another file for each benchmark.
            if isinstance(own.model, str) and own.model and not own.model.startswith("file:"):
                models[own.name].add(own.model)
        for score in (score for score in result.scores if score.unmeasured):
            fate = (
                "They stay out of its score."
                if _counts(score)
                else "That is too many to count its score."
            )
            yield (
                f"{score.candidate} has {count(score.unmeasured, 'outcome')} on {result.name} "
                f"that could not be measured. {fate}"
            )
        if result.run and (whole := result.run.method.get("sampled_from")):
            yield f"{result.name} was run on a sample, {len(result.outcomes.items):,} of {whole:,}."
    for name, own_models in models.items():
        if len(own_models) > 1:
            yield f"{name} is not one model on every benchmark: {listing(sorted(own_models))}."
    if warned := [result.name for result in results if result.warnings]:
        yield f"The runs of {listing(warned)} have warnings, which `ownbench compare NAME` shows."


@guarded
@takes(BoardArguments)
def board(options: BoardArguments) -> Board:
    """Aggregate several benchmarks, and say how far the order can be trusted. Makes no calls.

    Args:
        source: A path or data frame of scores, long or wide. The project's runs if left out.
        method: `normalised`, `mean` or `win-rate`.
        weights: By benchmark. Those not named weigh 1.
        chance: By benchmark, the share that guessing scores.
        items: By benchmark, how many items it has.
        benchmarks: The only benchmarks to use.
        ignore: Benchmarks or columns to leave out.
        against: The team's own results, as `compare` takes them or as a table of models' scores.
        columns: The column for a role, such as `{"date": "submitted"}`.
        scale: The worst and the best possible score, for all benchmarks or by benchmark.
    """
    home, way = Project.find(options.project), _method(options.method)
    benchmarks, ignore = several(options.benchmarks), several(options.ignore)
    catalog, scales = Catalog(home.root), _scales(options.scale)
    results: list[Comparison] = []
    own = None if options.against is None else _own_scores(options.against, options.project)
    if options.source is None:
        if options.columns or scales or options.items:
            fix = "A run knows its own columns, scale and items."
            raise InputError("--column, --scale and --items are for a file of scores.", fix)
        results = latest_results(home, benchmarks, ignore, own.name if own else None)
        table = table_of(results)
    else:
        reading = BoardOptions(
            options.columns or {},
            benchmarks,
            ignore,
            scales,
            lambda n: bool(entries_for(n, catalog)),
        )
        table = read_board(options.source, reading, options.read)
    _check_unsealed(table)
    names = [column.name for column in table.columns]
    shares = _by_benchmark(options.weights, names, "--benchmark-weight")
    if not any(shares.get(name, 1) for name in names):
        raise InputError("every weight is 0.", "Give at least one benchmark a weight.")
    floors = _by_benchmark(options.chance, names, "--chance")
    counts = {name: int(n) for name, n in _by_benchmark(options.items, names, "--items").items()}
    private = {result.name for result in results if not is_public(result)}
    table = replace(table, columns=with_facts(table.columns, catalog, floors, counts, private))
    result = build_board(table, way, shares, own)
    return replace(
        result,
        next=_run_command(result, table, results, own.specs if own else {}, home),
    )


def _method(name: str) -> Method:
    key = name.lower().replace("_", "-").replace("normalized", "normalised")
    for method in METHODS:
        if method == key:
            return method
    raise InputError(f"'{name}' is no method.", did_you_mean(name, METHODS))


def _scales(scale: Scale | Mapping[str, Scale] | None) -> Mapping[str, Scale]:
    scales = {} if scale is None else scale if isinstance(scale, Mapping) else {"": scale}
    if any(low == high or not math.isfinite(high - low) for low, high in scales.values()):
        raise InputError("a scale needs two different ends.", "Write it as --scale NAME=0:10.")
    return scales


def _by_benchmark(
    given: Mapping[str, float] | None, names: Sequence[str], flag: str
) -> dict[str, float]:
    allowed, rule = _LIMITS[flag]
    for name, value in (given or {}).items():
        if not isinstance(value, int | float | np.number) or not allowed(value):
            raise InputError(f"{flag} {name}={value}: {rule}.", "Correct it.")
    return {named(name, names, flag): float(value) for name, value in (given or {}).items()}


def _check_unsealed(table: ScoreTable) -> None:
    """Refuse a table whose names hold sealed text."""
    # A log that is passed by mistake would have its requests shown as names.
    names = [*table.candidates, *(column.name for column in table.columns)]
    if seals.in_force().in_any(names):
        fix = "Pass a table of models' scores on benchmarks."
        raise InputError("its names hold the text of a sealed item.", fix, where=table.name)


def _own_scores(against: Any, project: Folder) -> OwnScores:
    try:
        result = against if isinstance(against, Comparison) else compare(against, project=project)
        result = with_every_score(result)
    except InputError as error:
        try:
            table = read_board(against, BoardOptions(asks=False))
        except InputError:
            raise error from None
        return _summary_scores(table)
    wins = [(p.a, p.b) if p.winner == p.a else (p.b, p.a) for p in result.pairs if p.winner]
    specs = {c.name: c.model for c in result.outcomes.candidates if isinstance(c.model, str)}
    doubts = []
    if result.grader.unchecked:
        doubts.append(f"The scores on {result.name} are a {result.grader.role}'s, uncalibrated.")
    if not result.complete:
        doubts.append(f"Some outcomes on {result.name} were not measured.")
    scores = {s.candidate: as_share(s.score, result.outcomes.scale) for s in result.scores}
    return OwnScores(result.name, scores, specs, wins, doubts)


def _summary_scores(table: ScoreTable) -> OwnScores:
    """Read one score for each model. A pair is separated only if its rank ranges are."""
    _check_unsealed(table)
    summary = build_board(table, "mean")
    ranks = {row.candidate: row.rank for row in summary.scores if row.rank}
    wins = [(a, b) for a, b in permutations(list(ranks)[:500], 2) if ranks[a][1] < ranks[b][0]]
    scores = {row.candidate: row.score for row in summary.scores}
    doubts = [f"In {table.name}: {warning}" for warning in table.warnings]
    return OwnScores(table.name, scores, {}, wins if 0 < len(ranks) <= 500 else None, doubts)


def _run_command(
    result: Board,
    table: ScoreTable,
    runs: Sequence[Comparison],
    own_specs: Mapping[str, str],
    home: Project,
) -> str:
    """Return the command that runs the shortlist, with capitals for what the user fills in."""
    models = dict(zip(table.candidates, table.models, strict=True))
    specs = {c.name: c.model for run in runs for c in run.outcomes.candidates}
    own = {m.listed_as: m.candidate for m in result.against.shared} if result.against else {}
    specs |= {listed: own_specs[name] for listed, name in own.items() if name in own_specs}
    chosen = [
        _spec(own.get(pick.candidate, models[pick.candidate]), specs.get(pick.candidate), home)
        for pick in result.shortlist
    ]
    sets = [run.name for run in runs if run.benchmark] or list(home.config.benchmarks)
    flags = [word for spec in chosen or ["MODEL", "MODEL"] for word in ("-m", spec)]
    return shlex.join(["ownbench", "run", sets[0] if len(sets) == 1 else "YOUR_SET", *flags])


def _spec(name: str, ran_as: object, home: Project) -> str:
    if name in home.config.candidates:
        return name
    if isinstance(ran_as, str) and re.match(rf"(?:{PROVIDERS}):|python:.+:|https?:", ran_as):
        return ran_as
    # A stranger's file may not choose a program to run or an address to call.
    if re.search("[=@]", name):
        return "MODEL"
    return name if re.match(f"(?:{PROVIDERS}):", name) else f"PROVIDER:{name}"
