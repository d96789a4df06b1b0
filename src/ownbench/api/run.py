"""`ownbench run`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ownbench.api.candidates import Entrant, Models, resolve
from ownbench.api.compare import compare_stored
from ownbench.api.own_runs import Half, exposure_warnings, is_own, open_half
from ownbench.api.privacy import check_prompts, discreet
from ownbench.api.project import Folder, Project
from ownbench.api.tasks import Task, build, locate
from ownbench.core.errors import InputError
from ownbench.core.fingerprint import fingerprint
from ownbench.core.text import listing
from ownbench.core.types import Benchmark, Candidate
from ownbench.curation.workbench import split_name
from ownbench.decision.results import Comparison
from ownbench.files.config import BenchmarkConfig
from ownbench.files.reader import file_fingerprint
from ownbench.files.records import ReadOptions
from ownbench.models.registry import make_provider, split_model
from ownbench.running.plan import Plan, plan
from ownbench.running.progress import Progress
from ownbench.running.runner import RunSpec, execute
from ownbench.scoring.inference import labels_of
from ownbench.scoring.registry import ScorerSpec
from ownbench.store import runs
from ownbench.store.database import open_store
from ownbench.store.seals import Sealed


def run(
    target: Any = None,
    models: Models = (),
    *,
    data: Any = None,
    scorer: ScorerSpec | None = None,
    scorer_options: Mapping[str, Any] | None = None,
    prompt: str | None = None,
    system: str | None = None,
    columns: Mapping[str, str] | None = None,
    by: Sequence[str] = (),
    separator: str | None = None,
    settings: Mapping[str, Any] | None = None,
    repeats: int = 1,
    limit: int | None = None,
    fresh: bool = False,
    half: str | None = None,
    override: str | None = None,
    decision: Mapping[str, Any] | None = None,
    read: ReadOptions | None = None,
    project: Folder = None,
    progress: Progress | None = None,
) -> Comparison:
    """Ask each model about each item, grade the answers, and compare the models.

    Args:
        target: A path, a data frame, a list of dicts, or a benchmark's name.
        models: Specs, names from the config, functions or Candidates; a dict also names them.
        data: The items, if `target` is only a name.
        scorer: A name, a dict of `name` and options, or a function. Inferred if left out.
        columns: The column for a role, such as `{"reference": "team"}`.
        settings: Applied to every model: `base_url`, `api_key_env`, `params`, `concurrency`,
            `batch_size`, `retries` and `timeout`.
        half: Of an own benchmark: `open`, the default, or `sealed`.
        override: Why to run although the raters' kappa is too low. Every report shows it.
        decision: `require`, `prefer` and `margin`, laid over those in the config.

    Failed calls raise nothing: the result's `complete` is False, and calling again resumes.
    """
    if repeats < 1 or (limit is not None and limit < 1):
        raise InputError("repeats and limit must be at least 1.", "Raise it or leave it out.")
    home = Project.find(project)
    home.load_env()
    rules = home.rules(decision or {})
    task = Task(
        data,
        scorer,
        scorer_options or {},
        prompt,
        system,
        columns or {},
        [by] if isinstance(by, str) else by,
        separator,
        limit,
        read,
    )
    with discreet(home) as sealed:
        log = _Recorder(Progress() if progress is None else progress, sealed)
        entrants = resolve(models, home, settings or {}, read or ReadOptions())
        candidates = [entrant.candidate for entrant in entrants]
        name, entry, task = _targeted(target, task, home, half, override, candidates)
        benchmark, judge, own = build(name, entry, task, candidates, home, log)
        check_prompts(benchmark, candidates, sealed)
        plans = _planned(benchmark, entrants, repeats, log)
        _advise(benchmark, candidates, log)
        context = {
            "source": file_fingerprint(task.data),
            "decision": dict(decision or {}),
            "warnings": log.warnings,
            "set": own and own.record | _protocol(benchmark),
        }
        with open_store(home.root) as db:
            for warning in exposure_warnings(db, benchmark.items, candidates):
                log.warn(warning)
            id_ = execute(db, RunSpec(benchmark, judge, plans, repeats, fresh, context), log)
            stored = runs.latest(db, id_=id_)
            assert stored is not None
            return compare_stored(db, stored, stored.candidates, rules, task.by if own else ())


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

        def own(needs_reference: bool) -> Half:
            return open_half(
                home, target, half or "open", override, candidates, needs_reference=needs_reference
            )

        return name, home.config.benchmarks.get(name, BenchmarkConfig()), replace(task, own=own)
    name, entry, source = locate(target, task.data, home)
    if half or override:
        raise InputError(
            "--half and --override are for a benchmark drawn with `ownbench sample`.",
            "Leave them out.",
        )
    return name, entry, replace(task, data=source)


def _planned(
    benchmark: Benchmark, entrants: Sequence[Entrant], repeats: int, log: Progress
) -> list[Plan]:
    plans = [plan(benchmark, c, make_provider(c, folder), repeats) for c, folder in entrants]
    for each in plans:
        check = getattr(each.provider, "check", lambda _: ())
        for warning in check([job.request for job in each.jobs]):
            log.warn(warning)
    return plans


def _protocol(benchmark: Benchmark) -> dict[str, str]:
    """What two runs must share for their halves, or their versions, to be compared."""
    scorer = {name: value for name, value in benchmark.scorer.items() if name != "labels"}
    return {
        "scorer": fingerprint(scorer),
        "task": fingerprint([scorer, benchmark.prompt, benchmark.system]),
    }


def _advise(benchmark: Benchmark, candidates: Sequence[Candidate], log: Progress) -> None:
    """Point out, before any call, what would make a good candidate look bad."""
    kinds = {candidate.name: split_model(candidate)[0] for candidate in candidates}
    unprompted = [
        c.name
        for c in candidates
        if kinds[c.name] in ("openai", "hf") and not (c.prompt or c.system or c.examples)
    ]
    bare = all(len(item.messages) == 1 and not item.choices for item in benchmark.items)
    instructed = benchmark.prompt or benchmark.system
    if unprompted and bare and not instructed and labels_of(benchmark.items):
        log.note(
            f"{listing(unprompted)} will see each request with no instructions. To ask for a "
            "label, add --prompt 'Reply with one of: {{ labels }}. Request: {{ input }}'."
        )
    functions = [c.name for c in candidates if kinds[c.name] == "python" and not c.prompt]
    if functions and benchmark.prompt:
        log.note(
            f"{listing(functions)} will get the whole prompt as its text. For the bare request, "
            'give it `prompt: "{{ input }}"` in ownbench.yaml.'
        )


class _Recorder(Progress):
    """Passes everything on, and keeps the warnings to be stored with the run."""

    def __init__(self, inner: Progress, sealed: Sealed) -> None:
        self._sealed = sealed
        self._inner = inner
        self.warnings: list[str] = []

    def note(self, message: str) -> None:
        self._inner.note(message)

    def warn(self, message: str) -> None:
        message = self._sealed.scrub(message)
        self.warnings.append(message)
        self._inner.warn(message)

    def start(self, task: str, total: int) -> None:
        self._inner.start(task, total)

    def advance(self, task: str, steps: int) -> None:
        self._inner.advance(task, steps)
