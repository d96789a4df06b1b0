"""Whether a run's answers may be older than the system that a gate is to vouch for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ownbench.api.project import Project
from ownbench.core.types import Candidate
from ownbench.decision.results import Comparison
from ownbench.models.registry import split_model
from ownbench.running import sources
from ownbench.running.reuse import may_change_unseen
from ownbench.store import runs
from ownbench.store.database import open_store
from ownbench.store.runs import StoredRun


class Doubt(NamedTuple):
    """A doubt is `serious` unless it is only that a server may have changed the model it names."""

    reason: str
    serious: bool = True


def doubts(result: Comparison, names: Sequence[str], home: Project) -> list[Doubt]:
    """At most one for each of the named candidates. Scores from a file or a log have none."""
    if result.run is None or result.source is None or result.source.files:
        return []
    parts = result.members or [result.run]
    with open_store(home.root) as db:
        stored = [run for part in parts if (run := runs.latest(db, id_=part.id))]
    found: dict[str, Doubt] = {}
    for run, part in zip(stored, parts, strict=True):
        if "imports" in run.spec:
            continue
        # The first release recorded only how many answers were reused.
        reused = run.spec.get("reused", [each.candidate for each in part.usage if each.reused])
        for candidate in (each for each in run.candidates if each.name in names):
            if doubt := next(_doubts(run, candidate, candidate.name in reused, home), None):
                found.setdefault(candidate.name, doubt)
    return list(found.values())


def _doubts(run: StoredRun, candidate: Candidate, reused: bool, home: Project) -> Iterator[Doubt]:
    name, entry = candidate.name, home.config.candidates.get(candidate.name)
    if entry and entry.model == candidate.model and entry.version != candidate.version:
        yield Doubt(f"The version of {name} has changed since it answered. Run it again.")
    for source in run.spec.get("sources", {}).values():
        if source["candidate"] == name and sources.edited_since(home.root, source):
            yield Doubt(
                f"The code of {name} was edited after it answered. Run it again with --fresh."
            )
    # Weights and recorded outputs are known by their content.
    if not reused or candidate.version or split_model(candidate)[0] in ("hf", "file"):
        return
    fix = "Run it again with --fresh, or declare its `version:`."
    if may_change_unseen(candidate):
        yield Doubt(f"{name} may have changed since an earlier run gave its answers. {fix}")
    elif run.spec.get("attempt", {}).get("every") is not None:
        yield Doubt(f"{name} may have changed since an interrupted run gave its answers. {fix}")
    else:
        said = f"The answers of {name} were reused, so a change on its server would not show."
        yield Doubt(f"{said} {fix}", serious=False)
