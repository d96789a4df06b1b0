"""`ownbench run`, and its preview."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ownbench.comparing.results import Comparison
from ownbench.core.errors import InputError
from ownbench.core.options import names_of, recast, takes
from ownbench.core.types import LOGGED
from ownbench.project.folder import Project
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.running.candidates import resolve
from ownbench.running.forecast import Preview
from ownbench.running.options import Options, RunArguments, RunOptions
from ownbench.running.own_halves import is_own
from ownbench.running.prepare import PreparedRun, prepare
from ownbench.running.preview import forecast_run, preview_suite
from ownbench.running.suites import find_suite, run_suite
from ownbench.running.targets import find_public
from ownbench.running.work import Work
from ownbench.tables.records import ReadOptions


@guarded
@takes(RunArguments)
def run(arguments: RunArguments) -> Comparison:
    """Ask each model about each item, grade the answers, and compare the models.

    Args:
        target: A path, a data frame, a list of dicts, or a benchmark's name, such as `mmlu`. A
            log with no right answers is sampled and masked, and its answers wait for `review`.
        models: Specs, names from the config, functions or Candidates; a dict also names them.
            `logged` is a log's own replies.
        data: The items, if `target` is only a name.
        scorer: A name, a dict of `name` and options, or a function. Inferred if left out.
        scorers: Several of those, in a dict by the name of each one's metric, or in a list.
        metric: The one that decides, if not the first. It may be such as `macro_f1`.
        judges: Models that grade the answers, given as `models` are. Several form a jury.
        columns: The column for a role, such as `{"reference": "team"}`.
        settings: Applied to every model: `base_url`, `api_key_env`, `params`, `concurrency`,
            `batch_size`, `retries`, `timeout`, `rate_limit` and `token_limit`.
        protocol: `shots`, `cot`, `mode`, `answer`, `shuffle`, `normalise`, `chat_template` and
            `seed`; for a public benchmark also `split` and `revision`.
        fresh: Ask the models again too, rather than reuse their stored answers.
        reuse: Reuse the stored answers and grades of your own code, which is otherwise asked
            again unless it declares a `version`.
        budget: US dollars. No call is made that could pass it.
        batch: Use vendors' batch APIs, at half the price, and wait for them.
        until_decided: Ask only until the choice is firm.
        scheduler: Test generated code on this Dask cluster: an address, or a name from the config.
        half: Of an own benchmark: `open`, the default, or `sealed`.
        override: Why to run although the raters' kappa is too low. Every report shows it.
        decision: `require`, `prefer` and `margin`, laid over those in the config.

    Failed calls raise nothing: the result's `complete` is False, and calling again with
    `reuse=True` asks only for what is missing.
    """
    target, models, options = arguments.target, arguments.models, recast(arguments, Options)
    home = Project.find(options.project)
    if suite := find_suite(target, home):
        return run_suite(suite, models, options, home)
    ready = _prepared(arguments, options, home)
    return Work.starting_with(ready).run(ready, options.scheduler, only=True)


@guarded
def run_further(only_items: Mapping[str, Collection[str]], **call: Any) -> Comparison:
    """Run more of a log for a review. The candidates in `only_items` are asked just those ids."""

    @takes(RunArguments)
    def run(arguments: RunArguments) -> Comparison:
        options = replace(recast(arguments, Options), only_items=only_items)
        ready = _prepared(arguments, options, Project.find(options.project))
        return Work.starting_with(ready).run(ready, options.scheduler, only=True)

    return run(**call)


@guarded
@takes(RunArguments, rest=names_of(RunOptions))
def preview(arguments: RunArguments) -> Preview:
    """The calls, tokens and cost of `run` with the same arguments. Needs no key, makes no call."""
    options = recast(arguments, Options)
    home = Project.find(options.project)
    if suite := find_suite(arguments.target, home):
        return preview_suite(suite, arguments.models, options, home)
    ready = _prepared(arguments, options, home)
    benchmark, forecast = ready.spec.benchmark, forecast_run(ready, options.scheduler)
    return Work.starting_with(ready).preview(benchmark.name, len(benchmark.items), *forecast)


def _prepared(arguments: RunArguments, options: Options, home: Project) -> PreparedRun:
    """Prepare a run. A file is a log if `logged` is a candidate, or it has no right answers."""
    target, models = arguments.target, arguments.models
    only = next(iter(home.config.benchmarks)) if len(home.config.benchmarks) == 1 else None
    if find_public(target, home) or is_own(only if target is None else target, home):
        return prepare(target, models, options, home)
    entrants = resolve(models, home, options.settings or {}, options.read or ReadOptions())
    candidates, fault = [each.candidate for each in entrants], None
    if not any(candidate.model == LOGGED for candidate in candidates):
        try:
            return prepare(target, models, options, home)
        except InputError as error:
            if len(candidates) < 2:
                raise
            fault = error
    from ownbench.features.review.logs import LogTarget

    log = LogTarget(arguments, options, candidates, home)
    if fault and not log.explains(fault):
        raise fault
    return prepare(target, models, log.drawn(options.progress or Progress()), home)
