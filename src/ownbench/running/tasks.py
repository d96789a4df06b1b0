"""From a file, a frame or a name in the config to a Benchmark with its scorer."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from ownbench.catalog.arrange import Material, arrange
from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Catalog
from ownbench.catalog.rows import Problem
from ownbench.core.errors import InputError, NoReferencesError, did_you_mean, nearest_name
from ownbench.core.keys import fingerprint
from ownbench.core.messages import media_in
from ownbench.core.provenance import Origin
from ownbench.core.templates import variables_in
from ownbench.core.text import count, is_arabic, name_key, normalise
from ownbench.core.types import LOGGED, Benchmark, Candidate, Item, Scorer
from ownbench.models.logged import Replies
from ownbench.models.registry import SERVED, split_model
from ownbench.project.config import AgentConfig, BenchmarkConfig, ProtocolConfig
from ownbench.project.folder import Project
from ownbench.project.own.halves import thinned
from ownbench.project.own.workbench import says_what_is_right
from ownbench.project.progress import Progress
from ownbench.project.store.earlier_runs import ShownReferences
from ownbench.project.store.run_record import LogDraw
from ownbench.running.kept_labels import KeptLabels
from ownbench.running.options import Options, several
from ownbench.running.own_halves import Half
from ownbench.running.plan import check_prompt
from ownbench.running.scorers import Made, Named, Wanted, have_checks, prepared, wanted_scorers
from ownbench.scoring.assertions import Assertions, Checks, parse
from ownbench.scoring.base import BuiltIn, Context
from ownbench.scoring.choice import Choice, Label, with_text_references
from ownbench.scoring.custom import FunctionScorer
from ownbench.scoring.error_rates import ErrorRate
from ownbench.scoring.extraction.scorer import Json
from ownbench.scoring.facts import Fact
from ownbench.scoring.final import Final
from ownbench.scoring.inference import distinct_references, labels_of, scorer_for, scorer_of_calls
from ownbench.scoring.judges.base import ModelJudge
from ownbench.scoring.judges.kinds import JUDGES, infer_kind
from ownbench.scoring.matching import Exact
from ownbench.scoring.maths.scorer import Math
from ownbench.scoring.number import Number
from ownbench.scoring.registry import make_scorer
from ownbench.scoring.tools.scorers import Calls, Trajectory, have_expected_calls
from ownbench.scoring.votes import ByReview, Votes
from ownbench.tables import roles
from ownbench.tables.items import ItemFile, ItemOptions, read_items
from ownbench.tables.reader import file_stem, is_path
from ownbench.tables.records import ReadOptions
from ownbench.tables.references import with_affixes
from ownbench.tables.validation import validated


class UnderProtocol(NamedTuple):
    benchmark: Benchmark
    scorer: Scorer
    shown: ShownReferences


def under_protocol(
    benchmark: Benchmark,
    scorer: Scorer,
    asked: ProtocolConfig,
    context: Context,
    examples: Sequence[Item],
    kept: KeptLabels | None = None,
) -> UnderProtocol:
    """Put a benchmark under the protocol that was asked for, with the `kept` references shown.

    `context` has all of the file's items, of which `benchmark` may be a sample.
    """
    if kept and benchmark.labels and kept.shown.labels:
        benchmark = replace(benchmark, labels=kept.shown.labels)
    if asked.split or asked.revision:
        raise InputError("--split and --revision are for public benchmarks.", "Leave them out.")
    if not asked.model_dump(exclude_none=True, exclude={"seed"}):
        return UnderProtocol(benchmark, scorer, ShownReferences(benchmark.labels))
    if isinstance(scorer, Choice) and scorer.several == "all":
        cause = "a protocol asks for one choice, and these items need several."
        raise InputError(cause, "Leave out its options, and say what you want in --prompt.")
    labels = _labels(context.items, scorer) if _needs_choices(asked) else ()
    if kept and labels:
        labels = kept.shown.choices or labels
    respelt, earlier = (kept.respelt, kept.shown.examples) if kept else ({}, {})

    def problem(item: Item, respelt: Mapping[str, str]) -> Problem:
        return Problem(_with_choices(item, scorer, labels, respelt), place=context.where(item))

    def example(item: Item) -> Problem:
        references = earlier.get(_example_key(item), item.references)
        return problem(replace(item, references=references), {})

    material = Material(
        _entry(benchmark, scorer, asked),
        [problem(item, respelt) for item in benchmark.items],
        [problem(item, respelt) for item in context.items],
        lambda: list(map(example, examples)),
    )
    arranged = arrange(material, asked, benchmark.prompt, in_process=False)
    context.warnings += arranged.warnings
    if arranged.scorer:
        made = make_scorer(arranged.scorer, Path())
        assert isinstance(made, BuiltIn)
        scorer = made.prepare(replace(context, items=arranged.benchmark.items))
    elif asked.cot and isinstance(scorer, Exact):
        scorer = Final()
    used = {shot.item.id for shots in arranged.benchmark.delivery.shots.values() for shot in shots}
    given = {_example_key(item): item.references for item in examples if item.id in used}
    shown = ShownReferences(
        benchmark.labels, labels, {key: earlier.get(key, given[key]) for key in given}
    )
    benchmark = replace(
        arranged.benchmark,
        name=benchmark.name,
        scorer=scorer.identity,
        system=benchmark.system,
        labels=benchmark.labels,
        method={**arranged.benchmark.method, "departs": []},
    )
    return UnderProtocol(benchmark, scorer, shown)


def _example_key(item: Item) -> str:
    return fingerprint([item.input, item.choices])


def _needs_choices(asked: ProtocolConfig) -> bool:
    return bool(asked.mode == "logprob" or asked.implies_logprob or asked.answer or asked.shuffle)


def _labels(items: Sequence[Item], scorer: Scorer) -> tuple[str, ...]:
    """Return a routing task's labels, which serve as its choices."""
    if isinstance(scorer, Choice) and scorer.labels:
        return scorer.labels
    return labels_of(items) if isinstance(scorer, Exact | Fact) else ()


def _with_choices(
    item: Item, scorer: Scorer, labels: tuple[str, ...], respelt: Mapping[str, str]
) -> Item:
    if item.choices and not isinstance(scorer, Choice):
        raise InputError("a protocol scores items with choices itself.", "Leave out --scorer.")
    if item.choices and isinstance(scorer, Choice):
        return with_text_references(item, scorer.reference or "text")
    accepted = set(map(normalise, item.references))
    right = tuple(x for x in labels if normalise(respelt.get(x, x)) in accepted)
    return replace(item, choices=labels, references=right) if right else item


def _entry(benchmark: Benchmark, scorer: Scorer, asked: ProtocolConfig) -> Entry:
    arabic = 2 * sum(is_arabic(item.input) for item in benchmark.items) > len(benchmark.items)
    entry = Entry(name="own", language="ar" if arabic else "en", form="open")
    if asked.cot and isinstance(scorer, Exact | Label | Fact | Final | Number | Math):
        entry = entry.model_copy(update={"form": "boxed" if isinstance(scorer, Math) else "final"})
    return entry.model_copy(update={"name": benchmark.name})


@dataclass(frozen=True)
class Task:
    """A run's options, and what is learnt of its benchmark while the target is looked up.

    What the options leave out comes from the config.
    """

    options: Options
    data: Any
    by: Sequence[str]
    protocol: ProtocolConfig
    # Whether every candidate runs in this process, and so has log-probabilities.
    in_process: bool = False
    # Opens an own benchmark, given whether the scorer needs references, and which half. None
    # says that it needs no rubric either.
    own: Callable[[bool | None, str | None], Half] | None = None

    @classmethod
    def of(cls, options: Options) -> Self:
        protocol = validated(ProtocolConfig, dict(options.protocol or {}), "the protocol")
        return cls(options, options.data, several(options.by), protocol)

    @property
    def scorer_options(self) -> Mapping[str, Any]:
        return self.options.scorer_options or {}

    @property
    def judged(self) -> bool:
        named = self.options.scorer or self.options.scorers
        by_rubric = not named and "rubric" in self.scorer_options
        return bool(self.options.judges) or by_rubric

    @property
    def elsewhere(self) -> bool:
        """Whether answers are graded on a cluster."""
        return self.options.scheduler is not None

    def scorers_in(self, entry: BenchmarkConfig, home: Project) -> list[Wanted]:
        """Return the scorers that were named. An audit or a probe goes by the first alone."""
        wanted = wanted_scorers(self.options, entry, home.root)
        return wanted[:1] if self.options.purpose or self.options.keep_faults else wanted

    def metric_in(self, entry: BenchmarkConfig) -> str | None:
        """Return the metric that decides. The config's goes with the config's scorers."""
        options = self.options
        if options.purpose or options.keep_faults:
            return None
        replaced = options.scorer is not None or options.scorers is not None
        return options.metric or (None if replaced else entry.metric)

    def acts(self, entry: BenchmarkConfig) -> bool:
        """Whether tools are given as functions, which ownbench then runs."""
        return bool((self.options.agent or {}).get("tools") or entry.agent.tools)

    def columns(self, entry: BenchmarkConfig) -> dict[str, str]:
        return {**entry.columns, **(self.options.columns or {})}

    def read_options(self, entry: BenchmarkConfig) -> ReadOptions:
        given = asdict(self.options.read or ReadOptions())
        flags = {name: value for name, value in given.items() if value}
        return ReadOptions(**entry.read.model_dump() | flags)


class Templates(NamedTuple):
    """`shown` are the variables that any template uses, the candidates' own included."""

    prompt: str | None
    system: str | None
    shown: set[str]
    prompts: Sequence[str | None]

    def check(self, items: Sequence[Item]) -> None:
        """Refuse a prompt that is the same for every item, unless they have files and no text."""
        if not all(media_in(item.messages) and not item.input for item in items):
            for template in self.prompts:
                check_prompt(template)


class Drawn(NamedTuple):
    """A log's first requests in a random order, with its replies. `prompt` shows their passages."""

    file: ItemFile
    logged: Replies
    record: LogDraw
    prompt: str | None = None


class BuiltBenchmark(NamedTuple):
    benchmark: Benchmark
    scorer: Scorer
    half: Half | None = None
    origin: Origin | None = None
    inferred: bool = False
    """Whether ownbench chose the scorer."""
    shown: ShownReferences = ShownReferences()
    rebuild: "Callable[[KeptLabels], BuiltBenchmark] | None" = None
    blank: Sequence[Item] = ()
    """With `keep_faults`, the items that were left out for want of a reference."""
    scorer_name: str = ""
    """The name of the first scorer's metric, if it has been given one."""
    others: Sequence[Named] = ()
    metric: str | None = None
    agent: AgentConfig = AgentConfig()
    logged: Replies | None = None

    def showing(self, kept: KeptLabels | None) -> "BuiltBenchmark":
        """Return the same with prompts that show the references of an earlier run."""
        return self.rebuild(kept) if kept and self.rebuild else self


def locate(target: Any, data: Any, project: Project) -> tuple[str, BenchmarkConfig, Any]:
    """Return the benchmark's name, its entry in the config, and its data."""
    configured = project.config.benchmarks
    if target is None and data is None:
        if len(configured) != 1:
            fix = did_you_mean("", configured) or "Run `ownbench run FILE -m MODEL -m MODEL`."
            raise InputError("no file or benchmark is named.", fix)
        target = next(iter(configured))
    if isinstance(target, str) and target in configured and not Path(target).is_file():
        entry = configured[target]
        if data is None and entry.data is None:
            fix = "Add `data: FILE` to it in ownbench.yaml, or pass --data FILE."
            raise InputError(f"the benchmark '{target}' has no data.", fix)
        return target, entry, project.root / str(entry.data) if data is None else data
    if is_path(data) and Path(data).is_dir():
        raise InputError(f"the catalog has no '{target}'.", Catalog(project.root).hint(str(target)))
    if data is not None:
        return str(target or "data"), BenchmarkConfig(), data
    if not is_path(target):
        return "data", BenchmarkConfig(), target
    return _locate_file(target, project)


def _locate_file(target: Any, project: Project) -> tuple[str, BenchmarkConfig, Any]:
    configured, path = project.config.benchmarks, Path(target)
    if not path.exists() and not path.suffix and str(target) != "-":
        fix = did_you_mean(str(target), configured)
        if nearest_name(str(target), configured) is None:
            fix = f"{fix} {Catalog(project.root).hint(str(target).partition(':')[0])}".strip()
        raise InputError(f"'{target}' is neither a file nor a benchmark.", fix)
    stem = file_stem(target)
    matches = [
        name
        for name, entry in configured.items()
        if ((project.root / entry.data).resolve() == path.resolve() if entry.data else name == stem)
    ]
    if len(matches) > 1:
        raise InputError(f"several benchmarks use {target}.", f"Name one: {', '.join(matches)}.")
    return (
        (matches[0], configured[matches[0]], target)
        if matches
        else (stem, BenchmarkConfig(), target)
    )


def templates_of(entry: BenchmarkConfig, task: Task, candidates: Sequence[Candidate]) -> Templates:
    prompt = entry.prompt if task.options.prompt is None else task.options.prompt
    if prompt is None and task.options.drawn:
        prompt = task.options.drawn.prompt
    system = entry.system if task.options.system is None else task.options.system
    prompts = [prompt, *(candidate.prompt for candidate in candidates)]
    own = [[candidate.system, (candidate.http or {}).get("body")] for candidate in candidates]
    return Templates(prompt, system, variables_in([prompts, system, own]), prompts)


def build(
    name: str,
    entry: BenchmarkConfig,
    task: Task,
    candidates: Sequence[Candidate],
    project: Project,
    progress: Progress,
) -> BuiltBenchmark:
    prompt, system, shown, _ = templates = templates_of(entry, task, candidates)
    wanted = task.scorers_in(entry, project)
    made = _named_scorers(wanted, task)
    chosen, folder = (made[0], wanted[0].folder) if made else (None, Path())
    options = ItemOptions(
        columns=task.columns(entry),
        by=task.by or entry.by or (),
        separator=task.options.separator or entry.separator,
        shown=shown,
        needs_reference=any(each.needs_reference for each in made) if made else not task.judged,
        checks_suffice=not made,
        calls=any(isinstance(each, Calls) for each in made) or task.acts(entry),
        lists_are_answers=any(isinstance(each, Json) for each in made),
        transcripts=any(isinstance(each, ErrorRate) for each in made),
        keep_faults=task.options.keep_faults,
        as_written=isinstance(chosen, FunctionScorer)
        and not any(isinstance(each, BuiltIn) and each.needs_reference for each in made),
        outputs=recorded_columns(candidates),
        recorded_only={split_model(c)[0] for c in candidates} == {"file"}
        and not (task.judged or any(isinstance(each, ModelJudge | Votes) for each in made)),
    )
    against_log = not (made or task.judged) and any(c.model == LOGGED for c in candidates)
    needs = None if isinstance(chosen, Votes) or against_log else options.needs_reference
    half, drawn = _own_half(task, needs, named=bool(made)), task.options.drawn
    source = half or drawn
    file = source.file if source else read_items(task.data, options, task.read_options(entry))
    if drawn and made and options.needs_reference and not all(i.references for i in file.items):
        cause = "this scorer needs right answers, and the log lacks them."
        raise InputError(cause, "Name their column with --reference, or leave out --scorer.")
    templates.check(file.items)
    blank = []
    if options.keep_faults and options.needs_reference and not (half or options.transcripts):
        blank = [item for item in file.items if not item.references]
        file = replace(file, items=tuple(item for item in file.items if item.references))
    # An own benchmark's options are the same for both halves, and hold no sealed reference.
    fixed = half.scheme.options if half else ()
    progress.note(file.summary)
    inferred = chosen is None
    if chosen is None:
        kind, why = _inferred(file, half, task, candidates, acts=task.acts(entry))
        progress.note(f"Scorer: {kind}, because {why}. Change it with --scorer.")
        chosen = make_scorer(kind, folder, task.scorer_options)
    chosen = _for_own(chosen, half)
    context = Context(file.items, folder, file.places, list(file.warnings), task.elsewhere)
    context.may_retrieve = may_retrieve(candidates)
    asked = task.protocol.over(entry.protocol)
    if file.assertions:
        _check_assertions(chosen, context, as_answers=bool(asked.shots or "labels" in shown))
    prompt = with_affixes(prompt, file.items)
    shown |= variables_in(prompt)
    scorer = prepared(chosen, context)
    others = other_scorers(wanted[1:], [_for_own(each, half) for each in made[1:]], context)
    if _adds_checks(task, [chosen, *made], wanted, file.items):
        progress.note("Each item's own checks are graded too, as the metric 'checks'.")
        others.append(Named("checks", Checks().prepare(context)))
    if _adds_trajectory(task, [chosen, *made], wanted, file.items):
        progress.note("The calls are graded too, as the metric 'trajectory'.")
        others.append(Named("trajectory", Trajectory().prepare(context)))
    if isinstance(scorer, Choice) and scorer.several is None and not half:
        _ask_about_lists(scorer, context)
    limit = None if drawn else task.options.limit
    items = with_twins_clustered(_sample(file.items, limit, asked.seed), shown, context)
    labels = (fixed or distinct_references(file.items)) if "labels" in shown else ()
    benchmark = Benchmark(name, items, scorer.identity, prompt, system, labels)
    # A sealed item is never shown with its answer.
    shown_half = task.own(True, "open").file if task.own and asked.shots else file

    def arranged(kept: KeptLabels | None) -> BuiltBenchmark:
        own = under_protocol(benchmark, scorer, asked, context, shown_half.items, kept)
        found = BuiltBenchmark(own.benchmark, own.scorer, half, None, inferred, own.shown, arranged)
        first, metric = wanted[0].name if made else "", task.metric_in(entry)
        return found._replace(
            logged=source.logged if source else None,
            blank=blank,
            scorer_name=first,
            others=others,
            metric=metric,
            agent=entry.agent,
        )

    built = arranged(None)
    for warning in context.warnings:
        progress.warn(warning)
    return built


def _own_half(task: Task, needs_reference: bool | None, *, named: bool) -> Half | None:
    """Open the team's own benchmark. Unless a scorer is `named`, wanted calls or checks will do."""
    if task.own is None:
        return None
    try:
        return task.own(needs_reference, None)
    except NoReferencesError:
        if named:
            raise
        half = task.own(None, None)
        if not all(says_what_is_right(item) and not item.references for item in half.file.items):
            raise
        return half


def recorded_columns(candidates: Sequence[Candidate]) -> list[str]:
    """Return the columns that `file:PATH#COLUMN` candidates name."""
    files = [model for provider, model in map(split_model, candidates) if provider == "file"]
    return [model.rpartition("#")[2] for model in files if "#" in model]


def _check_assertions(
    chosen: BuiltIn | FunctionScorer, context: Context, *, as_answers: bool
) -> None:
    """Refuse to take an assertion for a right answer, to grade by or to show in a prompt."""
    if as_answers:
        fix = "Leave out --shots and {{ labels }}, or name the right answers with --reference."
    elif isinstance(chosen, Assertions | FunctionScorer | Votes):
        return
    else:
        fix = "Leave out --scorer and --judge, or name another column or none with --reference."
    for item in context.items:
        if len(item.references) > 1 or any(parse(text).value != text for text in item.references):
            raise context.error(item, "this holds promptfoo's assertions, and no answer.", fix)


def may_retrieve(candidates: Sequence[Candidate]) -> bool:
    return any(split_model(each)[0] not in (*SERVED, "hf") for each in candidates)


def other_scorers(wanted: Sequence[Wanted], made: Sequence[Made], context: Context) -> list[Named]:
    """Prepare the scorers after the first, which all grade on this machine."""
    others = []
    for each, scorer in zip(wanted, made, strict=True):
        ready = prepared(scorer, replace(context, folder=each.folder, elsewhere=False))
        if isinstance(ready, Choice) and ready.several is None:
            _ask_about_lists(ready, context)
        others.append(Named(each.name, ready))
    return others


def _adds_checks(
    task: Task, made: Sequence[Made], wanted: Sequence[Wanted], items: Sequence[Item]
) -> bool:
    """Whether the items have checks of their own that no scorer yet grades."""
    if task.options.purpose or task.options.keep_faults:
        return False
    taken = any(each.name == "checks" for each in wanted)
    return not (taken or any(isinstance(s, Checks | Votes) for s in made)) and have_checks(items)


def _adds_trajectory(
    task: Task, made: Sequence[Made], wanted: Sequence[Wanted], items: Sequence[Item]
) -> bool:
    """Whether the items name the calls that are wanted, and the user has named no scorer."""
    if task.options.purpose or task.options.keep_faults or wanted:
        return False
    return not any(isinstance(each, Calls) for each in made) and have_expected_calls(items)


def _for_own(scorer: Made, half: Half | None) -> Made:
    """Give a scorer the labels or the rubric of the team's own benchmark."""
    if half and isinstance(scorer, Choice) and half.scheme.options and not scorer.labels:
        return scorer.model_copy(update={"labels": half.scheme.options})
    if half and isinstance(scorer, ModelJudge) and not scorer.rubric:
        return scorer.model_copy(update={"rubric": half.scheme.rubric})
    return scorer


def _ask_about_lists(scorer: Choice, context: Context) -> None:
    if item := scorer.with_a_list(context.items):
        raise context.error(
            item,
            "the reference lists several choices. Are all of them needed, or is any one right?",
            "Pass --scorer-option several=all, or --scorer-option several=any.",
        )


def _named_scorers(wanted: Sequence[Wanted], task: Task) -> list[Made]:
    """Make the named scorers. With --judge, a lone one in the config that asks none gives way."""
    if task.judged and not any(
        isinstance(make_scorer(w.spec, w.folder), ModelJudge) for w in wanted
    ):
        if task.options.scorer or task.options.scorers or any(each.name for each in wanted):
            cause = "none of these scorers asks a" if len(wanted) > 1 else "this scorer asks no"
            raise InputError(f"{cause} judge.", f"Use one of: {', '.join(JUDGES)}.")
        return []
    return [each.make() for each in wanted]


def _inferred(
    file: ItemFile, half: Half | None, task: Task, candidates: Sequence[Candidate], *, acts: bool
) -> tuple[str, str]:
    if task.judged:
        return infer_kind(file.items, task.scorer_options)
    only_models = bool(candidates) and not may_retrieve(candidates)
    if kind := scorer_of_calls(file.items, acts=acts, only_models=only_models):
        return kind, "the items say which tools should be called"
    unlabelled = not all(item.references or have_checks([item]) for item in file.items)
    if unlabelled and (half or task.options.drawn):
        return ByReview.name, "there are no right answers to score against"
    if not any(item.references for item in file.items):
        return "checks", "the items have checks and no right answers"
    if half and half.scheme.options:
        steps = half.scheme.kind == "scale"
        why = f"the labels are {'steps of a scale' if steps else 'a fixed set'}"
        return "number" if steps else "label", why
    return scorer_for(file)


def _sample(items: Sequence[Item], limit: int | None, seed: int | None) -> Sequence[Item]:
    """Draw `limit` items at random. A higher limit keeps these."""
    # Files are often sorted, so the first rows are no sample. A higher limit keeps these.
    if limit is None or limit >= len(items):
        return items
    # The commonest requests get up to half of the places, since no others can stand in for them.
    census = sorted((item for item in items if item.certain), key=lambda item: -item.weight)
    first = {item.id for item in census[: limit // 2]}
    ids = [item.id for item in items if item.id not in first]
    order = sorted(ids, key=lambda id_: fingerprint([seed, id_] if seed else id_))
    return thinned(items, first, set(order[: limit - len(first)]))


def with_twins_clustered(
    items: Sequence[Item], shown: set[str], context: Context
) -> tuple[Item, ...]:
    """Cluster items that ask the same: they share one answer, so are not independent."""
    groups = defaultdict(list)
    telling = {
        name
        for name in {name for item in items for name in item.fields}
        if name_key(name) in shown or any(role.has(name) for role in roles.OF_THE_SCENE)
    }
    for item in items:
        used = {name: value for name, value in item.fields.items() if name in telling}
        groups[
            item.messages, item.choices, item.follow_ups, fingerprint(used) if used else None
        ].append(item)
    twins = [group for group in groups.values() if len(group) > 1]
    if not twins:
        return tuple(items)
    context.warnings.append(
        f"{context.where(twins[0][1])}: the same request as item '{twins[0][0].id}'. Equal "
        f"requests are asked once and count as one cluster ({count(sum(map(len, twins)), 'item')} "
        "in all)."
    )
    cluster = {
        item.id: next(filter(None, (twin.cluster for twin in group)), f"like {group[0].id}")
        for group in twins
        for item in group
    }
    return tuple(replace(item, cluster=item.cluster or cluster.get(item.id)) for item in items)
