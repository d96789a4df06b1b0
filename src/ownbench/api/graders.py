"""What a stored run's grades rest on, and how people can check them."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from ownbench.core.grounds import Grounds
from ownbench.core.outcomes import Outcomes
from ownbench.core.text import listing
from ownbench.core.types import Benchmark
from ownbench.decision.grader import SURE, Grader
from ownbench.decision.results import Comparison
from ownbench.files.foreign.joining import JUDGED
from ownbench.scoring.inference import infer_scorer
from ownbench.scoring.registry import BUILT_IN
from ownbench.store.runs import StoredRun

_PAIRWISE = "pairwise"


def grader_of(run: StoredRun, benchmark: Benchmark) -> Grader:
    """Return the run's grader as it is before people have checked it."""
    name = benchmark.scorer["name"]
    step = f"`ownbench judge {shlex.quote(benchmark.name)}` has people grade a sample"
    if run.spec.get("stopping"):
        step = f"run it without --until-decided, and then {step}"
    if run.judges:
        return Grader(listing([judge.name for judge in run.judges]), "stand-in", True, next=step)
    if JUDGED in run.spec["warnings"]:
        return Grader(name, "stand-in", True, next=step)
    if not _was_inferred(run):
        return Grader(name, next=step)
    grounds = _grounds(benchmark)
    if grounds != "shared words":
        step += f", or --scorer {name} makes it your own definition of right"
    return Grader(name, grounds, next=step)


def grader_of_logs(scorer: str, warnings: Sequence[str]) -> Grader:
    """Return the grader of logs that were read but not imported."""
    if JUDGED not in warnings:
        return Grader(scorer)
    step = "after `ownbench import`, `ownbench judge` has people grade a sample"
    return Grader(scorer, "stand-in", True, next=step)


def judged_by(result: Comparison) -> str | None:
    """Word a stand-in for a table of its own scores, so that reading it back is no firmer."""
    grader, judge = result.grader, result.judge
    if grader.grounds == "sure" and not result.needs_people:
        return None
    marks = [judge.raw_label if judge else "uncalibrated"]
    if grader.grounds == "shared words":
        marks.append(grader.grounds)
    if result.outcomes.win_rates:
        marks.append(_PAIRWISE)
    return f"{', '.join(judge.judges) if judge else grader.name} ({', '.join(marks)})"


def as_judged(outcomes: Outcomes) -> tuple[Outcomes, Grader]:
    """Apply what a table's column `judged_by` says. With none, its scores are the user's own."""
    if not outcomes.judged_by:
        return outcomes, SURE
    named = [text.rpartition(" (")[0] or text for text in outcomes.judged_by]
    marks = {mark for text in outcomes.judged_by for mark in re.split(r" \(|, |\)", text)}
    grounds: Grounds = "shared words" if "shared words" in marks else "stand-in"
    step = "where they were run, `ownbench judge` has people grade a sample"
    grader = Grader(listing(named), grounds, not BUILT_IN.keys() >= set(named), next=step)
    return replace(outcomes, win_rates=_PAIRWISE in marks), grader


def grader_of_suite(members: Sequence[Grader]) -> Grader:
    """A suite adds up its members' own scores, so the weakest of their graders is its own."""
    unchecked = [grader for grader in members if grader.unchecked]
    if not unchecked:
        return SURE
    weakest = max(unchecked, key=lambda grader: grader.blind)
    step = f"{weakest.next.partition(', or ')[0]} of that benchmark, for a verdict on it alone"
    return Grader(weakest.name, weakest.grounds, weakest.model, next=step)


def _was_inferred(run: StoredRun) -> bool:
    """Say whether ownbench chose the run's scorer. Version 0.1 kept that only in the recipe."""
    if "inferred" in run.spec:
        return bool(run.spec["inferred"])
    recipe = run.spec.get("recipe")
    return bool(recipe and "scorer" not in recipe["benchmark"] and not run.spec.get("data"))


def _grounds(benchmark: Benchmark) -> Grounds:
    name = benchmark.scorer["name"]
    # Version 0.1 inferred `exact` for labels and for short free text alike.
    if name == "exact" and infer_scorer(benchmark.items)[0] == "fact":
        return "stand-in"
    return BUILT_IN[name].grounds
