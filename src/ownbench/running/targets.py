"""From a TARGET (a file, a benchmark of the project's, or a public one) to its items."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.catalog.arrange import Material, arrange, stratified
from ownbench.catalog.entry import Entry
from ownbench.catalog.index import Catalog, Selection
from ownbench.catalog.load import Loaded, load
from ownbench.catalog.method import in_suite
from ownbench.catalog.rows import Problem
from ownbench.core.errors import InputError
from ownbench.core.text import count
from ownbench.core.types import Candidate
from ownbench.models.registry import split_model
from ownbench.project.config import BenchmarkConfig, ProtocolConfig
from ownbench.project.folder import Project
from ownbench.project.own.workbench import split_name
from ownbench.project.progress import Progress
from ownbench.project.store import runs
from ownbench.project.store.database import store_or_empty
from ownbench.running.options import Options
from ownbench.running.own_halves import Half, is_own, open_half
from ownbench.running.scorers import Wanted
from ownbench.running.tasks import (
    BuiltBenchmark,
    Task,
    Templates,
    build,
    locate,
    may_retrieve,
    other_scorers,
    templates_of,
    with_twins_clustered,
)
from ownbench.scoring.base import BuiltIn, Context
from ownbench.scoring.custom import FunctionScorer
from ownbench.scoring.inference import distinct_references, infer_scorer
from ownbench.scoring.judges.base import ModelJudge
from ownbench.scoring.likelihood import Likelihood
from ownbench.scoring.registry import ScorerSpec, make_scorer
from ownbench.tables.reader import is_path
from ownbench.tables.records import ReadOptions

# Names in the catalog that a team may well give to a benchmark of its own.
_EVERYDAY_NAMES = ("math", "exams", "record", "cb")


class PublicBenchmark(NamedTuple):
    """`config` is what ownbench.yaml says about it, under `name`."""

    name: str
    selection: Selection
    config: BenchmarkConfig


def find_public(target: Any, home: Project) -> PublicBenchmark | None:
    """Find the target in the catalog, unless it is a file or the project's own benchmark."""
    configured = home.config.benchmarks
    if target is None and len(configured) == 1:
        target = next(iter(configured))
    if not is_path(target):
        return None
    name, path = str(target), Path(target)
    if name in configured and not path.is_file():
        config = configured[name]
        if config.catalog:
            return PublicBenchmark(name, Catalog(home.root).get(config.catalog), config)
        return _public_copy(name, config, home)
    if (path.is_file() and path.suffix.lower() not in (".yaml", ".yml")) or is_own(target, home):
        return None
    return in_catalog(name, home)


def _public_copy(name: str, config: BenchmarkConfig, home: Project) -> PublicBenchmark | None:
    """Return the public benchmark of this name, if the config only says where its rows are."""
    given = config.model_dump(exclude_defaults=True).keys()
    if config.data is None or given - {"data", "protocol", "by", "read"}:
        return None
    found = None if name.lower() in _EVERYDAY_NAMES else Catalog(home.root).find(name)
    if found is None or is_own(name, home):
        return None
    try:
        load(
            found, home.root / config.data, config.protocol, ReadOptions(**config.read.model_dump())
        )
    except InputError:
        # The team's own columns, under a borrowed name.
        return None
    return PublicBenchmark(name, found, config.model_copy(update={"catalog": name}))


def in_catalog(name: str, home: Project) -> PublicBenchmark | None:
    found = Catalog(home.root).find(name)
    return found and PublicBenchmark(found.name, found, BenchmarkConfig(catalog=name))


def build_public(
    public: PublicBenchmark,
    task: Task,
    candidates: Sequence[Candidate],
    home: Project,
    log: Progress,
) -> BuiltBenchmark:
    entry, config = public.selection.entry, public.config
    if task.options.columns or task.options.separator or config.columns or config.separator:
        raise InputError(
            f"{entry.name} is a public benchmark, whose columns are known.",
            "Leave out the column options. To run a file of your own, give it as the target.",
        )
    asked, templates = task.protocol.over(config.protocol), templates_of(config, task, candidates)
    loaded = load_public(public, task, asked, home)
    templates.check([problem.item for problem in loaded.problems])
    log.note(_summary(public.name, loaded))
    limit, member = task.options.limit, task.options.member
    drawn = stratified([problem.item for problem in loaded.problems], limit, asked.seed or 0)
    kept = {item.id for item in drawn}
    scored = [problem for problem in loaded.problems if problem.item.id in kept]
    if member is not None:
        entry, asked = in_suite(entry, member, asked, scored[0].item)
    recorded = all(split_model(candidate)[0] == "file" for candidate in candidates)
    if recorded:
        asked = asked.model_copy(update={"shots": 0})
    material = Material(entry, scored, loaded.problems, loaded.examples, member is not None)
    arranged = arrange(material, asked, templates.prompt, task.in_process)
    wanted = task.scorers_in(config, home)
    made = [each.make() for each in wanted[1:]]
    chosen, folder, inferred = _scorer(public, task, wanted[:1], arranged.scorer, scored)
    if task.judged and not any(isinstance(each, ModelJudge) for each in (chosen, *made)):
        raise InputError(
            f"{entry.name} asks no judge.", "Leave out --judge, or add --scorer judge."
        )
    places = {problem.item.id: problem.place for problem in scored}
    context = Context(
        arranged.benchmark.items, folder, places, [*loaded.warnings, *arranged.warnings]
    )
    context.elsewhere, context.may_retrieve = task.elsewhere, may_retrieve(candidates)
    scorer = chosen.prepare(context) if isinstance(chosen, BuiltIn) else chosen
    others = other_scorers(wanted[1:], made, context)
    # Published data asks some questions twice, and that is nothing for a user to mend.
    items = with_twins_clustered(context.items, templates.shown, replace(context, warnings=[]))
    for warning in context.warnings:
        log.warn(warning)
    benchmark = replace(
        arranged.benchmark,
        name=public.name,
        items=items,
        scorer=scorer.identity,
        system=arranged.benchmark.system if templates.system is None else templates.system,
        labels=distinct_references(items) if "labels" in templates.shown else (),
        method=_method(entry, arranged.benchmark.method, templates, loaded, len(items))
        | {"recorded": recorded},
    )
    return BuiltBenchmark(
        benchmark,
        scorer,
        origin=loaded.origin,
        inferred=inferred,
        scorer_name=wanted[0].name if wanted else "",
        others=others,
        metric=task.metric_in(config),
        agent=config.agent,
    )


def load_public(
    public: PublicBenchmark, task: Task, asked: ProtocolConfig, home: Project
) -> Loaded:
    data, entry = task.data, public.selection.entry
    if data is None and public.config.data is not None:
        data = home.root / public.config.data
    if data is not None and asked.revision:
        raise InputError("--revision is for data from the hub.", "Leave out it or --data.")
    if data is None and not (asked.revision or entry.data.revision):
        with store_or_empty(home.root) as db:
            # A project stays on the commit that it first got, so that its runs can be compared.
            recorded = runs.recorded_revision(db, entry.data.hub or "")
        asked = asked.model_copy(update={"revision": recorded})
    return load(public.selection, data, asked, task.read_options(public.config))


def _summary(name: str, loaded: Loaded) -> str:
    origin = loaded.origin
    at = f" on the hub, at commit {origin.revision[:12]}" if origin.revision else ""
    return f"Read {count(len(loaded.problems), 'item')} of {name} from {origin.source}{at}."


def _method(
    entry: Entry, method: Mapping[str, Any], templates: Templates, loaded: Loaded, asked: int
) -> dict[str, Any]:
    split, whole = loaded.origin.split, len(loaded.problems)
    other_split = split is not None and not set(split.split(", ")) <= set(entry.data.split)
    subsets = {problem.subset for problem in loaded.problems}
    own_prompt = [] if templates.prompt is None else ["prompt"]
    return {
        "catalog": entry.name,
        "version": entry.version,
        **method,
        "split": split if other_split else None,
        "by": entry.data.by,
        "subset": subsets.pop() or None if len(subsets) == 1 else None,
        "sampled_from": whole if asked < whole else None,
        "departs": [*method["departs"], *own_prompt],
        "chance": entry.card.chance if method["chance"] is None else method["chance"],
    }


def _scorer(
    public: PublicBenchmark,
    task: Task,
    wanted: Sequence[Wanted],
    by_method: Mapping[str, Any] | None,
    problems: Sequence[Problem],
) -> tuple[BuiltIn | FunctionScorer, Path, bool]:
    """Return the first scorer, the folder that its paths start at, and whether it was inferred."""
    entry = public.selection.entry
    named: ScorerSpec | None = None
    folder, options = Path(), task.scorer_options
    if wanted:
        _, named, folder, options = wanted[0]
    if isinstance(named, str) and named in entry.other_scorers:
        named = entry.other_scorers[named]
    elif by_method and named == by_method["name"]:
        named = None
    inferred = not (named or by_method or entry.scorer or any(p.scorer for p in problems))
    if named is None:
        named, folder = by_method or entry.scorer or _implied(problems), entry.folder or Path()
    chosen = make_scorer(named, folder, options)
    if isinstance(chosen, Likelihood) != (
        by_method is not None and by_method["name"] == "likelihood"
    ):
        cause = "the scorer likelihood and --mode logprob go together."
        raise InputError(cause, "Leave out --scorer, or set --mode.")
    return chosen, folder, inferred


def _implied(problems: Sequence[Problem]) -> str:
    if len(named := {problem.scorer for problem in problems}) > 1:
        raise InputError("these tasks are scored in different ways.", "Run them one at a time.")
    if lacking := next((p for p in problems if not p.item.references), None):
        fix = "Name its column under `columns`, or give the entry a scorer that needs none."
        raise InputError("there is no right answer.", fix, where=lacking.place)
    return named.pop() or infer_scorer([problem.item for problem in problems])[0]


def build_target(
    target: Any, options: Options, candidates: Sequence[Candidate], home: Project, log: Progress
) -> tuple[BuiltBenchmark, Task]:
    in_process = all(split_model(candidate)[0] == "hf" for candidate in candidates)
    task = replace(Task.of(options), in_process=in_process)
    public = in_catalog(target, home) if options.member else find_public(target, home)
    if public and not (options.half or options.override):
        task = replace(task, by=task.by or public.config.by or ())
        return build_public(public, task, candidates, home, log), task
    name, entry, task = _targeted(target, task, home, options.half, options.override, candidates)
    unknown = options.data is not None and name not in home.config.benchmarks
    if unknown and (near := Catalog(home.root).near(name)):
        log.warn(f"'{name}' is not in the catalog, so the file is read as your own. {near}")
    return build(name, entry, task, candidates, home, log), task


def _targeted(
    target: Any,
    task: Task,
    home: Project,
    half: str | None,
    override: str | None,
    candidates: Sequence[Candidate],
) -> tuple[str, BenchmarkConfig, Task]:
    if task.data is None and target is None and len(home.config.benchmarks) == 1:
        target = next(iter(home.config.benchmarks))
    if task.data is None and is_own(target, home):
        name = split_name(target)[0]

        def own(needs_reference: bool | None, other: str | None) -> Half:
            return open_half(
                home,
                target,
                other or half or "open",
                override,
                candidates,
                needs_reference=needs_reference,
            )

        return name, home.config.benchmarks.get(name, BenchmarkConfig()), replace(task, own=own)
    if half or override:
        raise InputError(
            "--half and --override are for a benchmark drawn with `ownbench sample`.",
            "Leave them out.",
        )
    name, entry, source = locate(target, task.data, home)
    return name, entry, replace(task, data=source)
