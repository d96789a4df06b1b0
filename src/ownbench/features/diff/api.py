"""`ownbench diff`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from ownbench.comparing.results import Comparison
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.language import say
from ownbench.core.options import takes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Requirements, Rules
from ownbench.features.diff.analysis import Differ, Run
from ownbench.features.diff.options import DiffOptions
from ownbench.features.diff.result import Diff
from ownbench.project.folder import Project
from ownbench.project.privacy import guarded
from ownbench.project.store import benchmarks, runs
from ownbench.project.store.database import Database, store_or_empty
from ownbench.project.store.runs import StoredRun
from ownbench.running.options import several
from ownbench.running.stored.comparison import compare_stored
from ownbench.scoring.votes import ByReview

_START = "Run a benchmark, change something, and run it again."


@guarded
@takes(DiffOptions)
def diff(options: DiffOptions) -> Diff:
    """Compare two runs item by item: what was changed, the gaps, and what was fixed and broken.

    Makes no calls.

    Args:
        old: The earlier run's number or result; or a benchmark's name, for its last two runs.
        new: The later run's. By default the latest of the same benchmark.
        candidates: Names in the later run, each perhaps as `OLD=NEW`; or a dict from old to new.
        metric: The metric whose fixed and broken items are shown, if not the deciding one.
    """
    results = [run for run in (options.new, options.old) if isinstance(run, Comparison)]
    own = next((each.source.project for each in results if each.source), None)
    home = Project.find(options.project or own)
    with store_or_empty(home.root) as db:
        old, new = _find(db, options.old, options.new)
        return differ(db, home, old, new, options.candidates, options.metric).result()


def differ(
    db: Database,
    home: Project,
    old: StoredRun,
    new: StoredRun,
    candidates: Sequence[str] | Mapping[str, str] = (),
    metric: str | None = None,
) -> Differ:
    """Read two runs, the earlier by the metric that decides the later."""
    rules = home.rules_for(runs.names_by_id(db, new.id).get(new.id, ""), new.record.decision)
    later = _read(db, new, rules, metric)
    asked = _asked(candidates, later.names)
    with suppress(InputError):
        return Differ(_read(db, old, rules, later.result.metric), later, asked)
    unlimited = rules.model_copy(update={"require": Requirements()})
    return Differ(_read(db, old, unlimited, None), later, asked)


def _read(db: Database, run: StoredRun, rules: Rules, metric: str | None) -> Run:
    if run.record.stopping:
        cause = say(
            "run {id} stopped candidates early, so their scores are of different items.", id=run.id
        )
        raise InputError(cause, say("Run it without --until-decided, which reuses its answers."))
    benchmark = benchmarks.load(db, run.benchmark)
    if benchmark.scorer["name"] == ByReview.name:
        cause = say("run {id} is for review, and has no score for each item.", id=run.id)
        raise InputError(cause, say("To compare two systems, run them together and review that."))
    result = compare_stored(db, run, run.candidates, rules, (), benchmark, metric, reviewed=False)
    return Run(run, result, result.outcomes.items if result.members else benchmark.items)


def _asked(given: Sequence[str] | Mapping[str, str], names: Sequence[str]) -> dict[str, str | None]:
    """Return the later candidates that were asked for, each with the earlier one if it is named."""
    if isinstance(given, Mapping):
        return {new: old for old, new in given.items()}
    parts = (("", "", each) if each in names else each.rpartition("=") for each in several(given))
    return {new: old or None for old, _, new in parts}


def _find(db: Database, old: Any, new: Any) -> tuple[StoredRun, StoredRun]:
    names = runs.names_by_id(db)
    if not names:
        raise InputError("nothing has been run here yet.", _START)
    is_a_name = isinstance(old, str) and new is None and not old.isdecimal()
    if is_a_name and old not in names.values():
        cause = f"'{old}' is neither a run's number nor a benchmark that was run."
        raise InputError(cause, did_you_mean(old, dict.fromkeys(names.values())))
    first = None if old is None or is_a_name else _numbered(db, old, names)
    second = None if new is None else _numbered(db, new, names)
    given = first or second
    name = old if is_a_name else names[given.id] if given else next(iter(names.values()))
    if second is None:
        second = runs.latest(db, name)
        assert second is not None
    first = first or before(db, name, second)
    if first is None:
        raise InputError(f"run {second.id} is the first of {name} on these items.", _START)
    return first, second


def before(db: Database, name: str, run: StoredRun) -> StoredRun | None:
    """Return the last whole run of a benchmark before this one, on the same half."""
    earlier = (each for each in runs.finished(db, name) if each.id < run.id)
    same = (each for each in earlier if each.record.half == run.record.half)
    return next((each for each in same if not each.record.stopping), None)


def _numbered(db: Database, given: Any, names: Mapping[int, str]) -> StoredRun:
    run = given.run if isinstance(given, Comparison) and given.run else given
    number = run.id if isinstance(run, RunInfo) else run
    if isinstance(number, Comparison) or not str(number).isdecimal():
        fix = (
            "Name two runs by their numbers. For files of scores, use `ownbench check --baseline`."
        )
        raise InputError("that is no run of this project.", fix)
    if len(str(number)) > 12 or int(number) not in names:
        raise InputError(f"there is no run {number}.", f"The latest is run {max(names)}.")
    found = runs.latest(db, id_=int(number))
    assert found is not None
    return found
