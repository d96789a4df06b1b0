"""From what a user asked for to a run that is ready to start. Nothing is bought here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ownbench.comparing.metrics import STEPS, with_metric
from ownbench.comparing.referee import WITHOUT_A_RACE, check_limits
from ownbench.comparing.requirements import check_scale
from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint
from ownbench.core.messages import media_in
from ownbench.core.rules import Rules
from ownbench.core.types import FROM_ITEMS, LOGGED, Benchmark, Candidate, Request, Scorer
from ownbench.models.logged import LoggedProvider, Replies
from ownbench.models.parts import check_parts
from ownbench.models.prices import check_window
from ownbench.models.provider import BaseProvider
from ownbench.models.recorded import RecordedProvider
from ownbench.models.registry import SERVED, make_provider, split_model
from ownbench.project.folder import Project
from ownbench.project.privacy import check_prompts
from ownbench.project.progress import Progress, WarningKeeper
from ownbench.project.store import seals
from ownbench.project.store.database import has_store, open_store, store_or_empty
from ownbench.project.store.earlier_runs import ShownReferences
from ownbench.project.store.run_record import OwnHalf, RunRecord
from ownbench.running import kept_labels, recipe, reuse
from ownbench.running.agents.setup import Agent, agent_of
from ownbench.running.candidates import Models, ResolvedCandidate, advise, check_method, resolve
from ownbench.running.judges.panel import make_panel
from ownbench.running.kept_labels import KeptLabels
from ownbench.running.money import Allowance, check_batch, check_budget
from ownbench.running.options import Options
from ownbench.running.plan import Plan, may_vary, plan, with_census_repeats
from ownbench.running.recipe import recipe_of
from ownbench.running.reuse import Attempt, may_change_unseen
from ownbench.running.runner import RunSpec, Scoring, job_of, juror_plans_of
from ownbench.running.stored.measures import unanswered
from ownbench.running.targets import build_target
from ownbench.running.tasks import BuiltBenchmark
from ownbench.scoring.custom import FunctionScorer
from ownbench.scoring.error_rates import ErrorRate
from ownbench.scoring.judges.base import ModelJudge
from ownbench.scoring.judges.kinds import Pairwise
from ownbench.scoring.overlap import Overlap
from ownbench.scoring.registry import metric_name
from ownbench.scoring.votes import MOST_READ, ByReview, Votes
from ownbench.tables.reader import file_fingerprint
from ownbench.tables.records import ReadOptions


class PreparedRun(NamedTuple):
    """`by` is how to slice an own benchmark, whose items keep all of their slices."""

    home: Project
    spec: RunSpec
    rules: Rules
    by: Sequence[str]
    log: Progress


def prepare(target: Any, models: Models, options: Options, home: Project) -> PreparedRun:
    """Build the benchmark, plan each candidate's requests, and check all that can be checked."""
    home.load_env()
    log = WarningKeeper(options.progress)
    entrants = resolve(models, home, options.settings or {}, options.read or ReadOptions())
    candidates = [entrant.candidate for entrant in entrants]
    _check_racers(options, candidates)
    built, task = build_target(target, options, candidates, home, log)
    _check_reviewable(built, options, candidates)
    kept = options.kept_labels
    built = built.showing(kept)
    benchmark, judge, own, origin, inferred, *_ = built
    if options.alter:
        benchmark = options.alter(benchmark)
    if origin and options.repeats == 1 and benchmark.method["mode"] == "generate":
        entrants = list(map(_greedy, entrants))
    rules = home.rules_for(benchmark.name, options.decision or {})
    for scorer in (judge, *(other.scorer for other in built.others)):
        check_prompts(replace(benchmark, scorer=scorer.identity), candidates, seals.in_force())
    _check_metrics(built, options, rules, log)
    agent = agent_of(options.agent, built.agent, benchmark.items, home)
    plans = _planned(benchmark, entrants, options, home, log, agent, built.logged)
    if agent:
        benchmark = replace(benchmark, agent=agent.identity)
    elif options.attempt is None and (kept := _kept_labels(built, plans, options, home)):
        log.warn(kept.warning())
        built = built.showing(kept)
        benchmark, judge = built.benchmark, built.scorer
        check_prompts(benchmark, candidates, seals.in_force())
        plans = [plan(benchmark, p.candidate, p.provider, options.repeats) for p in plans]
    if not options.purpose:
        paired = any(isinstance(each, Pairwise) for each in (judge, *dict(built.others).values()))
        by_people = isinstance(judge, ByReview) or options.drawn is not None
        plans = _with_census_repeats(plans, paired, MOST_READ if by_people else None, log)
    plans = [_narrowed(each, options) for each in plans]
    advise(benchmark, candidates, log)
    first, *others = _scorings(built, options, plans, home, log)
    if panel := first.panel:
        benchmark = replace(benchmark, scorer=panel.identity)
    panels = [each.panel for each in others if each.panel]
    if options.until_decided:
        _check_race(built, rules)
    jurors = juror_plans_of([panel, *panels] if panel else panels)
    _check_jurors_take_media(jurors, benchmark)
    callers = [*plans, *jurors, *(agent.callers if agent else ())]
    _check_money(callers, options, log)
    record = RunRecord(
        source=file_fingerprint(task.data),
        inferred=inferred,
        data=origin,
        shown={"choices": built.shown.choices, "examples": built.shown.examples},
        decision=dict(options.decision or {}),
        warnings=log.warnings,
        set=_with_protocol(own.record, benchmark) if own else None,
        log=options.drawn.record if options.drawn else None,
        purpose=options.purpose,
        invocation=recipe.record(home.root),
        recipe=None if options.purpose else recipe_of(target, options, built, home),
        scorer_name=first.name or (metric_name(benchmark.scorer) if others else ""),
        metric=built.metric,
    )
    if record.recipe and others and not options.judges:
        record = replace(record, recipe={**record.recipe, "judges": []})
    job = job_of(plans, panel, *panels)
    command = [job, options.purpose, options.member is not None]
    attempt = options.attempt or Attempt.begin(
        home.root, command, fresh=options.fresh, reuse=options.reuse
    )
    # The runs of a suite, an audit or a probe have one budget, as they have one attempt.
    shared = options.purpose or options.member is not None
    allowance = options.allowance or Allowance.of(
        attempt.key if shared else job, options.budget, attempt, callers
    )
    spec = RunSpec(
        benchmark,
        judge,
        plans,
        options.repeats,
        attempt,
        record,
        allowance,
        options.batch,
        rules if options.until_decided else None,
        panel,
        kept,
        others,
        agent,
    )
    return PreparedRun(home, spec, rules, task.by if own or origin else (), log)


def repurchases(ready: PreparedRun, others: Sequence[Plan] = ()) -> list[str]:
    """Return notes on what a run, with the `others` of its command, is about to buy again."""
    with store_or_empty(ready.home.root) as db:
        return ready.spec.repurchases(db, others)


def _kept_labels(
    built: BuiltBenchmark, plans: Sequence[Plan], options: Options, home: Project
) -> KeptLabels | None:
    """Return the earlier references to show, if a correction would cost stored answers."""
    reusing = [
        each
        for each in plans
        if split_model(each.candidate)[0] != "file"
        and (options.reuse or not may_change_unseen(each.candidate))
    ]
    if not (built.shown != ShownReferences() and reusing and has_store(home.root)):
        return None
    if options.fresh or options.alter or built.origin:
        return None
    half = built.half.record.half if built.half else None
    fixed = bool(built.half and built.half.scheme.options)
    with open_store(home.root) as db:
        return kept_labels.find(
            db,
            built.shown,
            lambda kept: built.showing(kept).benchmark,
            built.benchmark,
            reusing,
            half,
            fixed=fixed,
        )


def _greedy(entrant: ResolvedCandidate) -> ResolvedCandidate:
    """Give a served model a temperature of 0, unless it has its own."""
    # Published figures are for greedy decoding, and servers sample unless they are told not to.
    candidate = entrant.candidate
    if split_model(candidate)[0] not in SERVED:
        return entrant
    return entrant._replace(
        candidate=replace(candidate, params={"temperature": 0, **candidate.params})
    )


def _scorings(
    built: BuiltBenchmark, options: Options, plans: Sequence[Plan], home: Project, log: Progress
) -> Iterator[Scoring]:
    """Yield each scorer with its judges. A judge that serves several has one provider for all."""
    providers: dict[str, BaseProvider] = {}
    for name, scorer in [(built.scorer_name, built.scorer), *built.others]:
        panel = None
        if isinstance(scorer, ModelJudge):
            panel = make_panel(scorer, options.judges, plans, home, options.settings or {}, log)
            if options.drawn and options.drawn.record.is_masked:
                panel = replace(panel, masks_answers=True)
            jurors = [
                replace(each, provider=providers.setdefault(each.candidate.name, each.provider))
                for each in panel.jurors
            ]
            panel = replace(panel, jurors=jurors)
        yield Scoring(name, scorer, panel)


def _check_metrics(built: BuiltBenchmark, options: Options, rules: Rules, log: Progress) -> None:
    """Refuse a metric that the run will not have, before any answer is paid for."""
    if options.purpose:
        return
    scorers = _scorers(built)
    if built.others and built.benchmark.delivery.continuations:
        cause = "answers that are picked by log-probability have no text for other scorers."
        raise InputError(cause, "Keep one scorer, or use --mode generate.")
    if built.others and any(isinstance(each, Votes) for each in scorers.values()):
        cause = "the scorers votes and review grade nothing, and are no metric."
        raise InputError(cause, "Run one of them alone.")
    given = Rules.model_validate(options.decision or {}).require.bounds
    if not (wanted := [*filter(None, [built.metric]), *rules.require.bounds]):
        return
    # What a function returns is not known until it is called.
    if any(isinstance(each, FunctionScorer) for each in scorers.values()):
        return
    blank = unanswered(built.benchmark, {n: own.identity for n, own in scorers.items()}, wanted)
    for name in (name for name in wanted if name != STEPS):
        try:
            found, known_as = with_metric(blank, name)
        except InputError as error:
            if name == built.metric or name in given:
                raise
            log.warn(f"The config requires '{name}', but {error.cause} {error.fix}")
            continue
        if bound := rules.require.bounds.get(name):
            check_scale(name, bound, found.measures[known_as])


def _check_race(built: BuiltBenchmark, rules: Rules) -> None:
    if built.inferred and isinstance(built.scorer, Overlap):
        cause = "a race would drop candidates by shared words, which show no truth."
        raise InputError(cause, WITHOUT_A_RACE)
    scorers = _scorers(built)
    if any(isinstance(each, ErrorRate) for each in scorers.values()):
        cause = "a race needs bounded scores, and one clip can have any WER or CER."
        raise InputError(cause, WITHOUT_A_RACE)
    wanted = [*filter(None, [built.metric]), *rules.require.bounds]
    if STEPS in wanted:
        cause = "a race needs bounded scores, and a trial can take any number of steps."
        raise InputError(cause, WITHOUT_A_RACE)
    blank = unanswered(built.benchmark, {n: own.identity for n, own in scorers.items()}, wanted)
    names = list(scorers)
    for name in wanted:
        # What a function returns is not known until it is called.
        with suppress(InputError):
            blank, known_as = with_metric(blank, name)
            names.append(known_as)
    check_limits(blank, names)


def _scorers(built: BuiltBenchmark) -> dict[str, Scorer]:
    first = built.scorer_name or metric_name(built.benchmark.scorer)
    return {first: built.scorer, **dict(built.others)}


def _check_racers(options: Options, candidates: Sequence[Candidate]) -> None:
    if options.until_decided and len(candidates) < 2:
        raise InputError("a race needs two candidates.", "Add one, or drop --until-decided.")


def _check_reviewable(
    built: BuiltBenchmark, options: Options, candidates: Sequence[Candidate]
) -> None:
    if options.purpose or not isinstance(built.scorer, ByReview):
        return
    if len(candidates) < 2:
        fix = "Add one with -m; `-m logged` is the log's own replies."
        raise InputError("with no right answers, it takes two candidates to compare.", fix)
    if options.until_decided:
        fix = "Leave it out: `ownbench review` stops once the choice is settled."
        raise InputError("--until-decided needs right answers to go by.", fix)


def _check_jurors_take_media(jurors: Sequence[Plan], benchmark: Benchmark) -> None:
    shown = [Request(item, item.messages) for item in benchmark.items if media_in(item.messages)]
    for juror in jurors if shown else ():
        check_parts(juror.label, juror.provider, shown)
        juror.provider.check(shown)


def _check_money(callers: Sequence[Plan], options: Options, log: Progress) -> None:
    if options.batch:
        check_batch(callers, log)
    if options.budget is not None:
        check_budget(callers, log)


def _plan(
    benchmark: Benchmark,
    entrant: ResolvedCandidate,
    options: Options,
    home: Project,
    logged: Replies | None,
) -> Plan:
    candidate, folder = entrant
    if candidate.model == LOGGED and logged:
        return plan(benchmark, candidate, LoggedProvider(logged), options.repeats)
    make = partial(plan, benchmark, candidate, make_provider(candidate, folder), options.repeats)
    if options.reuse or (candidate.version and not options.fresh):
        return reuse.as_last_run(home.root, benchmark.name, make(), make)
    return make()


def _planned(
    benchmark: Benchmark,
    entrants: Sequence[ResolvedCandidate],
    options: Options,
    home: Project,
    log: Progress,
    agent: Agent | None,
    logged: Replies | None,
) -> list[Plan]:
    plans = [_plan(benchmark, entrant, options, home, logged) for entrant in entrants]
    plans = list(map(agent.applied, plans)) if agent else plans
    for each in plans:
        if reuse.is_edited(each):
            why = "--reuse is given" if options.reuse else "its version is the same"
            log.warn(
                f"The code of {each.candidate.name} was edited, but {why}, so its earlier answers "
                "are reused. --fresh asks again."
            )
        if isinstance(each.provider, RecordedProvider):
            log.note(each.provider.summary)
        check_parts(each.candidate.name, each.provider, (job.request for job in each.jobs))
        check_method(benchmark, each, log)
        check_window(each.candidate, each.provider)
        for warning in each.provider.check([job.request for job in each.jobs]):
            log.warn(warning)
    return plans


def _narrowed(whole: Plan, options: Options) -> Plan:
    if (ids := (options.only_items or {}).get(whole.candidate.name)) is None:
        return whole
    return replace(whole, jobs=[job for job in whole.jobs if job.request.item.id in ids])


def _with_census_repeats(
    plans: list[Plan], paired: bool, most: int | None, log: Progress
) -> list[Plan]:
    """Repeat the commonest requests for candidates that may vary, or for all if `paired`.

    Where answers are judged in pairs, all candidates need as many as any does.
    """
    varying = [may_vary(each.candidate) for each in plans]
    result = [
        with_census_repeats(each, most) if own or (paired and any(varying)) else each
        for each, own in zip(plans, varying, strict=True)
    ]
    if more := max(len(new.jobs) - len(old.jobs) for new, old in zip(result, plans, strict=True)):
        log.note(
            f"The commonest requests are asked several times, since answers may vary: {more:,} "
            "more calls for each candidate that could sample."
        )
    return result


def _with_protocol(half: OwnHalf, benchmark: Benchmark) -> OwnHalf:
    """Add what two runs must share for their halves, or their versions, to be compared."""
    scorer = {name: value for name, value in benchmark.scorer.items() if name not in FROM_ITEMS}
    # The examples and the chance floor follow from the items, which differ between halves.
    method = [v for k, v in benchmark.method.items() if k not in ("delivery", "chance")]
    task = fingerprint([scorer, benchmark.prompt, benchmark.system, *method])
    return replace(half, scorer=fingerprint(scorer), task=task)
