"""Reading back a run of a team's own benchmark: which run decides, and what it stood on."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from ownbench.comparing import own
from ownbench.core.language import say
from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import Link, OwnInfo
from ownbench.core.text import count, listing
from ownbench.project.store import benchmarks, events, runs
from ownbench.project.store.database import Database
from ownbench.project.store.run_record import OwnHalf
from ownbench.project.store.runs import StoredRun
from ownbench.running.stored.history import load_run

_SAME_SYSTEM = attrgetter(
    "model", "base_url", "prompt", "system", "examples", "params", "revision", "version", "http"
)


def _systems(run: StoredRun) -> dict[str, Any]:
    return {candidate.name: _SAME_SYSTEM(candidate) for candidate in run.candidates}


def deciding_run(db: Database, name: str, latest: StoredRun) -> StoredRun:
    """The sealed half decides, if every contender of the latest run has been run on it."""
    if latest.record.half != "open" or latest.finished is None:
        return latest
    twins = (
        run
        for run in runs.finished(db, name)
        if _are_opposite_halves(run, latest) and _systems(run) == _systems(latest)
    )
    return next(twins, latest)


def _are_opposite_halves(one: StoredRun, other: StoredRun) -> bool:
    a, b = one.record.set, other.record.set
    if a is None or b is None:
        return False
    return {a.half, b.half} == {"open", "sealed"} and (a.version, a.task) == (b.version, b.task)


def describe(
    db: Database, name: str, run: StoredRun, outcomes: Outcomes
) -> tuple[OwnInfo | None, list[str]]:
    """What the run stood on, and the warnings that follow from that."""
    if not (record := run.record.set):
        return None, []
    # These comparisons assume that no run stopped because of what it saw.
    whole = [] if outcomes.raced else runs.finished(db, name)
    others = [o for o in whole if o.record.set and o.id != run.id and not o.record.stopping]
    loaded: dict[int, Outcomes] = {}

    def load(other: StoredRun) -> Outcomes:
        if other.id not in loaded:
            loaded[other.id] = load_run(db, other, other.candidates)[0]
        return loaded[other.id]

    halves, links = {}, list[Link]()
    for candidate, system in _systems(run).items():
        ran = [other for other in others if candidate in _systems(other)]
        opposite = (other for other in ran if _are_opposite_halves(other, run))
        if twin := next((o for o in opposite if _systems(o)[candidate] == system), None):
            halves[candidate] = (
                (outcomes, load(twin)) if record.half == "open" else (load(twin), outcomes)
            )
        earlier = [
            (o, half.version)
            for o in ran
            if (half := o.record.set)
            and half.version < record.version
            and half.scorer == record.scorer
        ]
        ids = {item.id for item in outcomes.items}
        for old, version in earlier[:6]:
            if ids & {item.id for item in load(old).items}:
                links.append(own.link(candidate, version, load(old), outcomes))
                break
    opened = list(_opened(db, name, outcomes)) if record.half == "sealed" else []
    info = OwnInfo(
        version=record.version,
        fingerprint=record.fingerprint,
        half=record.half,
        standing=_standing(name, record, bool(opened), _undeclared_scorer(db, run)),
        labels=record.labels,
        kappa=record.kappa,
        override=record.override,
        consulted=len(events.listed(db, name, "consulted")),
        ceiling=own.ceiling(outcomes, record.ratings, record.options, record.kind == "scale")
        if record.ratings and not (outcomes.raced or run.judges)
        else None,
        links=links,
    )
    warnings = [*opened, *own.overfitted(halves)]
    if info.override:
        warnings.insert(
            0,
            say(
                "The check on the raters' agreement was overridden: {override}",
                override=info.override,
            ),
        )
    return info, warnings


def _opened(db: Database, name: str, outcomes: Outcomes) -> Iterator[str]:
    """What has become of the items that were sealed when they were run."""
    ids = {item.id for item in outcomes.items if item.half == "sealed"}
    gone: dict[str, set[str]] = {}
    last = {}
    for event in events.listed(db, name, "released"):
        if among := ids.intersection(event.items):
            how = say("published") if "file" in event.detail else say("released")
            gone.setdefault(how, set()).update(among)
            last[how] = event.time[:10]
    for how, among in gone.items():
        yield (
            say(
                "Of the {items} here, {n:,} had been {how} by {last}. Any model may have seen "
                "those since, so they cannot test a later one.",
                items=count(len(ids), "sealed item"),
                n=len(among),
                how=how,
                last=last[how],
            )
        )


def _undeclared_scorer(db: Database, run: StoredRun) -> bool:
    """Whether a scorer's code had the items unrecorded, as it could in a run of version 0.1."""
    if run.record.scorer_controlled is not None:
        return False
    return str(benchmarks.load(db, run.benchmark).scorer["name"]).startswith("python:")


def _standing(name: str, record: OwnHalf, opened: bool, scorer: bool) -> str:
    if record.half == "sealed":
        both = say(
            " It is joined by {requests}.",
            requests=count(record.common, "very common open request"),
        )
        seen = say(
            "This comparison is on the sealed half, which only controlled candidates have seen."
        )
        if scorer:
            seen = say(
                "This comparison is on the sealed half, which a scorer's undeclared code saw."
            )
        if opened:
            seen = say(
                "This comparison is on the sealed half, whose items are no longer all sealed."
            )
        return seen + both if record.common else seen
    if record.half == "unsealed":
        return say("This comparison is on a version that was not sealed.")
    if record.hosted:
        return say(
            "This comparison is on the open half, since {hosted} may not see sealed items.",
            hosted=listing(record.hosted),
        )
    return say(
        "This comparison is on the open half. All may see the sealed one, which decides: "
        "`ownbench run {name} --half sealed`.",
        name=name,
    )
