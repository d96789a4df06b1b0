"""`ownbench audit --brittleness`: the same items, asked in other ways."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint
from ownbench.core.messages import media_in
from ownbench.core.text import count, listing, shorten
from ownbench.core.types import COUNTS, Benchmark, Message, Status
from ownbench.features.audit.answers import item_scores, picked, score_of
from ownbench.features.audit.brittleness import grid as grids
from ownbench.features.audit.brittleness.grid import (
    OPENINGS,
    Contrast,
    Settings,
    movable,
    opened,
    reordered,
    with_noise,
)
from ownbench.features.audit.brittleness.sensitivity import Analysis, Scores, Trial, summarise
from ownbench.features.audit.result import Brittleness
from ownbench.features.audit.runs import Runs
from ownbench.models.caller import cannot_score
from ownbench.models.registry import split_model
from ownbench.project.config import GridConfig
from ownbench.project.store.runs import StoredOutcome
from ownbench.running.plan import Job, Plan, check_prompt, response_key
from ownbench.running.prepare import PreparedRun
from ownbench.scoring.error_rates import ErrorRate
from ownbench.scoring.registry import BUILT_IN, built_in
from ownbench.stats.intervals import linearised
from ownbench.stats.sample import Floats
from ownbench.stats.totals import FORMULAS, Formula, Tally
from ownbench.tables.validation import validated

_RECORDED = "its outputs are recorded, so it cannot be asked again."
_UNCHANGED = "the requests would be the same as in the run."
_FILES_ONLY = "only the audio or image is sent, with no prompt and no worked examples."


@dataclass
class _Cell:
    name: str
    settings: Settings
    ready: PreparedRun | None
    skipped: dict[str, str] = field(default_factory=dict)


class GridRuns:
    """`standing` adds the config's or the default grid to what was named."""

    def __init__(
        self, runs: Runs, grid: Mapping[str, Any], noise: bool, cross: bool, standing: bool
    ) -> None:
        self._runs, self._own = runs, grids.usual(runs.benchmark)
        self._own["seed"] = runs.benchmark.method.get("seed", _seed(runs))
        self._grid = _declared(runs, grid, noise, standing)
        self._cells: list[_Cell] = []
        self._known: dict[str, int] = {}
        designed = grids.design(self._grid, self._own, cross or runs.home.config.audit.cross)
        places = list(map(self._plan, designed))
        paired: dict[frozenset[int], Contrast] = {}
        for factor, cell, against in grids.contrasts(designed, self._own):
            if len(pair := frozenset([places[cell], places[against]])) == 2:
                paired.setdefault(pair, Contrast(factor, places[cell], places[against]))
        self._contrasts = list(paired.values())
        tried = [cell.name for cell in self._cells if cell.ready]
        runs.notes += [f"{count(len(tried), 'way')} of asking: {'; '.join(tried)}."]
        runs.notes += skips([(cell.name, cell.skipped) for cell in self._cells])

    def _plan(self, settings: Settings) -> int:
        """Plan a cell and return its index. One that asks what an earlier does is that one."""
        runs = self._runs
        name = grids.name_of(settings, self._own, self._grid.get("wording", ()))
        ready, skipped = self._prepare(settings) if settings else (runs.base, {})
        restated = all(level == self._own.get(key) for key, level in settings.items())
        if ready and not restated:
            usual = {plan.candidate.name: _requests(plan) for plan in runs.base.spec.plans}
            same = [p for p in ready.spec.plans if _requests(p) == usual[p.candidate.name]]
            skipped |= {
                p.candidate.name: _FILES_ONLY if _gets_only_files(p) else _UNCHANGED for p in same
            }
            plans = [plan for plan in ready.spec.plans if plan.candidate.name not in skipped]
            if same and plans:
                ready, _ = self._prepare(settings, [plan.candidate.name for plan in plans])
            ready = ready if plans else None
        if not ready and restated:
            return 0
        if ready:
            asked = {plan.candidate.name: _requests(plan) for plan in ready.spec.plans}
            key = fingerprint([asked, "order" in settings])
            if key in self._known:
                return self._known[key]
            self._known[key] = len(self._cells)
            if not settings:
                live = {n: asked[n] for n in asked if n not in self._recorded}
                self._known[fingerprint([live, False])] = 0
            runs.add(ready)
        if any(cell.name == name for cell in self._cells):
            name += f" ({', '.join(settings)} set)"
        self._cells.append(_Cell(name, settings, ready, skipped))
        return len(self._cells) - 1

    @property
    def _recorded(self) -> list[str]:
        candidates = [plan.candidate for plan in self._runs.base.spec.plans]
        return [each.name for each in candidates if split_model(each)[0] == "file"]

    def _prepare(
        self, settings: Settings, names: Sequence[str] = ()
    ) -> tuple[PreparedRun | None, dict[str, str]]:
        runs, method = self._runs, self._runs.benchmark.method
        # Defaults that depend on the candidates or on the prompt must not drift between cells.
        arranged = bool(method) or not settings.keys().isdisjoint(grids.PROTOCOL)
        protocol = {k: v for k, v in self._own.items() if arranged and v is not None}
        protocol |= {**(runs.options.protocol or {})}
        protocol |= {key: settings[key] for key in grids.PROTOCOL if key in settings}
        if settings.get("mode") == "generate" or settings.get("answer") == "letter":
            protocol.pop("normalise", None)
        if settings.get("mode") == "generate":
            protocol.pop("chat_template", None)
        changes = {"protocol": protocol, "alter": partial(self._alter, settings)}
        if "seed" in settings:
            # The seed also draws --limit's sample, and every cell needs the same items.
            changes["limit"] = None
        if settings.get("wording", "polite") not in OPENINGS:
            changes["prompt"] = settings["wording"]
        live = [name for name in names or runs.names if name not in self._recorded]
        ready, skipped = runs.prepare_able(live, **changes)
        if settings.get("shots"):
            # Its own refusal speaks of an item with several files, which are the examples'.
            bare = (plan.candidate.name for plan in runs.base.spec.plans if _gets_only_files(plan))
            skipped |= {name: _FILES_ONLY for name in bare if name in skipped}
        return ready, dict.fromkeys(self._recorded, _RECORDED) | skipped

    def _alter(self, settings: Settings, benchmark: Benchmark) -> Benchmark:
        built = {item.id: item for item in benchmark.items}
        items = tuple(built[item.id] for item in self._runs.benchmark.items)
        benchmark, seed = replace(benchmark, items=items), self._own["seed"]
        if settings.get("wording") in OPENINGS:
            benchmark = opened(benchmark, settings["wording"])
        if "order" in settings:
            benchmark = reordered(benchmark, settings["order"], seed)
        if "noise" in settings:
            benchmark = with_noise(benchmark, settings["noise"], seed)
        return benchmark

    def run(self) -> Brittleness:
        runs, trials, notes = self._runs, [], []
        failed: list[StoredOutcome] = []
        items = runs.benchmark.items
        for cell in self._cells:
            found = runs.run(cell.ready, cell.name) if cell.ready else {}
            # Only trying shows whether a server gives log-probabilities.
            if "mode" in cell.settings:
                for name, rows in found.items():
                    if why := cannot_score(row.reply for row in rows):
                        cell.skipped[name] = why
                found = {name: rows for name, rows in found.items() if name not in cell.skipped}
            scores = {name: item_scores(rows, len(items)) for name, rows in found.items()}
            picks = {}
            if cell.ready and "order" in cell.settings and any(item.choices for item in items):
                picks = {n: _picks(rows, cell.ready.spec.benchmark) for n, rows in found.items()}
            trials.append(
                Trial(cell.name, scores, cell.skipped, picks, _pooled(found, runs.benchmark))
            )
            failed += [row for rows in found.values() for row in rows if np.isnan(score_of(row))]
            notes += _cut_off(cell.name, found)
        if failed:
            notes.append(
                f"{count(len(failed), 'answer')} could not be measured, and are left out. The same "
                "command asks for them again."
            )
        analysis = Analysis(runs.names, items, trials, self._contrasts)
        notes += skips([(cell.name, cell.skipped) for cell in analysis.cells])
        return summarise(runs.benchmark.name, len(items), analysis, notes, not failed)


def _seed(runs: Runs) -> int:
    entry = runs.home.config.benchmarks.get(runs.benchmark.name)
    return (runs.options.protocol or {}).get("seed") or (entry and entry.protocol.seed) or 0


def _declared(runs: Runs, given: Mapping[str, Any], noise: bool, standing: bool) -> grids.Grid:
    named = validated(GridConfig, dict(given), "the grid").model_dump(exclude_none=True)
    grid = {}
    if standing or not (named or noise):
        logprobs = any(p.provider.scores_continuations for p in runs.base.spec.plans)
        grid = runs.home.config.audit.grid.model_dump(exclude_none=True)
        grid = grid or ({} if named else grids.default_grid(runs.benchmark, logprobs))
    grid |= named
    if noise and "noise" not in named:
        grid["noise"] = grids.default_noise(runs.benchmark)
    for wording in (text for text in grid.get("wording", ()) if text not in OPENINGS):
        if "{{" not in wording:
            raise InputError(
                f"the wording '{shorten(wording)}' is neither a template nor built in.",
                "Put {{ input }} where the request goes, or use " + ", ".join(OPENINGS),
            )
        check_prompt(wording)
    return grid


def _gets_only_files(plan: Plan) -> bool:
    return plan.provider.files_only and any(media_in(job.request.messages) for job in plan.jobs)


def _pooled(
    found: Mapping[str, Sequence[StoredOutcome]], benchmark: Benchmark
) -> dict[str, Scores]:
    """Return what each candidate's score follows from, if that is a metric of the whole set."""
    kind = BUILT_IN.get(benchmark.scorer["name"])
    if kind and kind.formula:
        return _tallies(found, benchmark, FORMULAS[kind.formula])
    if kind and issubclass(kind, ErrorRate):
        return _rates(found, benchmark, kind)
    return {}


def _tallies(
    found: Mapping[str, Sequence[StoredOutcome]], benchmark: Benchmark, formula: Formula
) -> dict[str, Scores]:
    """Return each candidate's counts, averaged over its repeats."""
    scorer, items = built_in(benchmark.scorer), benchmark.items
    tallies: dict[str, Scores] = {}
    for name, rows in found.items():
        graded = [
            (row.link.position, row.judgment.values.get(COUNTS))
            for row in rows
            if row.judgment and row.judgment.status.measured
        ]
        if not graded:
            continue
        item = np.array([at for at, _ in graded])
        counts = np.array([own or scorer.blank_counts(items[at]) for at, own in graded], float)
        repeats = np.bincount(item, minlength=len(items))
        counts /= repeats[item, None]
        tallies[name] = Tally.merged(formula, item, np.zeros_like(item), counts, repeats > 0)
    return tallies


def _rates(
    found: Mapping[str, Sequence[StoredOutcome]], benchmark: Benchmark, rate: type[ErrorRate]
) -> dict[str, Scores]:
    """Return each candidate's values whose mean is 1 − its error rate."""
    sizes = np.array(list(map(rate.size, benchmark.items)))
    weights = np.array([item.weight for item in benchmark.items])

    def errors(row: StoredOutcome) -> float:
        if not (row.judgment and row.judgment.status.measured):
            return np.nan
        return rate.errors(row.judgment, sizes[row.link.position])

    return {
        name: 1 - linearised(item_scores(rows, len(sizes), errors), sizes, weights)
        for name, rows in found.items()
    }


def _requests(plan: Plan) -> str:
    """Fingerprint what a candidate is really sent."""
    return fingerprint([_sent(plan, job) for job in plan.jobs])


def _sent(plan: Plan, job: Job) -> object:
    files = media_in(job.request.messages)
    if not (plan.provider.files_only and files):
        return job.slot
    # The key of a stored answer covers the text too, though such a candidate never gets it.
    bare = replace(job.request, messages=(Message("user", "", tuple(files)),))
    return response_key(plan.candidate, plan.provider, bare), job.slot[1]


def _picks(rows: Sequence[StoredOutcome], benchmark: Benchmark) -> Floats:
    items = benchmark.items
    counts = np.zeros((len(items), max(len(item.choices) for item in items)))
    for row in rows:
        item = items[row.link.position]
        if movable(item) and (place := picked(row, item, benchmark)) is not None:
            counts[row.link.position, place] += 1
    return counts


def _cut_off(cell: str, found: Mapping[str, Sequence[StoredOutcome]]) -> list[str]:
    """Warn of many answers cut off: such a drop tells of the token limit, not of the model."""
    cut = [
        name
        for name, rows in found.items()
        if 10 * sum(bool(r.judgment and r.judgment.status is Status.TRUNCATED) for r in rows)
        > len(rows)
    ]
    if not cut:
        return []
    advice = "and count as wrong. Raise --max-tokens."
    return [f"Under '{cell}', many answers of {listing(cut)} were cut off, {advice}"]


def skips(cells: Sequence[tuple[str, Mapping[str, str]]]) -> list[str]:
    """Say what was skipped, in one sentence for each reason."""
    groups: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for name, skipped in cells:
        for why in dict.fromkeys(skipped.values()):
            who = tuple(candidate for candidate, own in skipped.items() if own == why)
            groups.setdefault((why, who), []).append(f"'{name}'")
    return [
        f"Skipped {listing(names)} for {listing(list(who))}: {why}"
        for (why, who), names in groups.items()
    ]
