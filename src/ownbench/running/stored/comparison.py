"""A stored run as a Comparison."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from ownbench.comparing.compare import compare_outcomes, evidence_of
from ownbench.comparing.figures import with_required
from ownbench.comparing.grader import SURE, Grader, Grading
from ownbench.comparing.judged.compare import cautions, compare_judged, judged_grading
from ownbench.comparing.metrics import decided_if_graded
from ownbench.comparing.results import Comparison
from ownbench.comparing.rows import PAIRWISE
from ownbench.comparing.suite import Part, Suite
from ownbench.core.background import Source
from ownbench.core.errors import IncompleteError, InputError, did_you_mean, topic_of
from ownbench.core.keys import fingerprint
from ownbench.core.language import say
from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules
from ownbench.core.text import listing, name_key
from ownbench.core.types import HIDDEN, Benchmark, Candidate, Grounds, Item
from ownbench.project.sealing.redaction import is_hidden, redact, redact_run
from ownbench.project.store import benchmarks, runs, seals
from ownbench.project.store.database import Database, root_of
from ownbench.project.store.runs import StoredRun
from ownbench.running.stored.history import by_scorer, load_run, summed
from ownbench.running.stored.judged import JudgedRun
from ownbench.running.stored.other_tries import OtherTries, scorer_of
from ownbench.running.stored.own_runs import describe
from ownbench.running.stored.reviewed import ReviewedRun, is_under_review
from ownbench.scoring.inference import infer_scorer
from ownbench.scoring.registry import BUILT_IN
from ownbench.tables.table import as_label


def grader_of(run: StoredRun, benchmark: Benchmark, *, in_suite: bool = False) -> Grader:
    """Return the run's grader as it is before people have checked it."""
    name = benchmark.scorer["name"]
    several = run.record.other_scorers or run.other is not None
    which = ["--metric", run.record.scorer_name] if several else []
    target = shlex.join([benchmark.name, *which])
    step = say("`ownbench judge {target}` has people grade a sample", target=target)
    if run.record.log and len(run.candidates) > 1:
        step = say(
            "`ownbench review {target}` has people read a few answers",
            target=shlex.quote(benchmark.name),
        )
    if run.record.stopping:
        step = say("run it without --until-decided, and then {step}", step=step)
    if run.judges:
        return Grader(listing([judge.name for judge in run.judges]), "stand-in", True, next=step)
    if "judged" in map(topic_of, run.record.warnings):
        return Grader(name, "stand-in", True, next=step)
    if not run.record.inferred:
        return Grader(name, next=step)
    grounds = _grounds(benchmark)
    # A suite takes no --scorer.
    if grounds != "shared words" and not in_suite:
        step += say(", or --scorer {name} makes it your own definition of right", name=name)
    return Grader(name, grounds, next=step)


def grader_of_logs(scorer: str, warnings: Sequence[str]) -> Grader:
    """Return the grader of logs that were read but not imported."""
    if "judged" not in map(topic_of, warnings):
        return Grader(scorer)
    step = say("after `ownbench import`, `ownbench judge` has people grade a sample")
    return Grader(scorer, "stand-in", True, next=step)


def stated_grading(outcomes: Outcomes) -> Grading:
    """Return the evidence on a metric whose table or log says who graded it."""
    return Grading(evidence_of(outcomes), as_judged(outcomes)[1])


def as_judged(outcomes: Outcomes) -> tuple[Outcomes, Grader]:
    """Apply what a table's column `judged_by` says. With none, its scores are the user's own."""
    if not outcomes.judged_by:
        return outcomes, SURE
    named = [text.rpartition(" (")[0] or text for text in outcomes.judged_by]
    marks = {mark for text in outcomes.judged_by for mark in re.split(r" \(|, |\)", text)}
    grounds: Grounds = "shared words" if "shared words" in marks else "stand-in"
    step = say("where they were run, `ownbench judge` has people grade a sample")
    grader = Grader(listing(named), grounds, not BUILT_IN.keys() >= set(named), next=step)
    return replace(outcomes, win_rates=PAIRWISE in marks), grader


def grader_of_suite(members: Sequence[Grader]) -> Grader:
    """A suite adds up its members' own scores, so the weakest of their graders is its own."""
    unchecked = [grader for grader in members if grader.unchecked]
    if not unchecked:
        return SURE
    weakest = max(unchecked, key=lambda grader: grader.blind)
    step = say("{next} of that benchmark, for a verdict on it alone", next=weakest.next)
    return Grader(weakest.name, weakest.grounds, weakest.model, next=step)


def _grounds(benchmark: Benchmark) -> Grounds:
    name = benchmark.scorer["name"]
    # Version 0.1 inferred `exact` for labels and for short free text alike.
    if name == "exact" and infer_scorer(benchmark.items)[0] == "fact":
        return "stand-in"
    return BUILT_IN[name].grounds


def compare_stored(
    db: Database,
    stored: StoredRun,
    candidates: Sequence[Candidate],
    rules: Rules,
    by: Sequence[str] = (),
    benchmark: Benchmark | None = None,
    metric: str | None = None,
    *,
    reviewed: bool = True,
) -> Comparison:
    """Compare a run's candidates, by its own deciding metric or by `metric`.

    People's review decides, if there is one, unless `reviewed` is False.
    """
    if stored.finished is None:
        raise IncompleteError(
            say("run {id} has not finished.", id=stored.id),
            say(
                "If it was stopped, the same `ownbench run` command resumes it. To see an earlier "
                "run, pass a number below {id} to --run.",
                id=stored.id,
            ),
        )
    if stored.record.kind == "suite" and metric:
        raise InputError(
            say("a suite has one score."), say("Use --metric on one of its benchmarks.")
        )
    if stored.record.kind == "suite":
        result = _compare_suite(db, stored, candidates, rules, by)
    else:
        metric = metric or stored.record.metric
        result = _compare_run(db, stored, candidates, rules, by, benchmark, metric, reviewed)
    return redact(replace(result, source=Source(root_of(db))), seals.load(db))


def _compare_run(
    db: Database,
    stored: StoredRun,
    candidates: Sequence[Candidate],
    rules: Rules,
    by: Sequence[str],
    benchmark: Benchmark | None,
    metric: str | None,
    by_review: bool,
) -> Comparison:
    benchmark = benchmark or benchmarks.load(db, stored.benchmark)
    wanted = [*filter(None, [metric]), *rules.require.bounds]
    outcomes, info = load_run(db, stored, candidates, benchmark, wanted)
    own, caveats = describe(db, info.benchmark, stored, outcomes)
    first = outcomes.metric
    scorers = info.scorers or {first: info.scorer}
    # A class may be named here that is hidden once the outcomes are redacted.
    outcomes = with_required(decided_if_graded(outcomes, metric), rules.require)
    info = _deciding(info, outcomes, first)
    if own and (outcomes.metric != first or outcomes.counts):
        own = replace(own, links=[])
    outcomes = OtherTries(db, info.benchmark, stored.id, scorers).with_luck(outcomes)
    outcomes, info = redact_run(outcomes, info, seals.load(db))
    if by:
        outcomes = sliced(outcomes, [name for name in by if name != "none"])
    warnings = [*caveats, *stored.record.warnings]
    grading_of = Gradings(db, stored, benchmark)
    judged = grading_of.scorer(outcomes)
    grader, name = grading_of.grader(outcomes), info.benchmark
    if by_review and is_under_review(db, stored, benchmark):
        reviewed = ReviewedRun(db, stored, benchmark)
        sheet = reviewed.marksheet(reviewed.contest(outcomes, rules, grading_of))
        result = sheet.comparison(info, warnings)
    elif not grading_of.is_judged(outcomes):
        result = compare_outcomes(
            outcomes, rules, name, info, warnings, grader=grader, grading_of=grading_of
        )
    else:
        warnings = [*(text for text in warnings if topic_of(text) != "judged"), *judged.warnings()]
        verdicts, why_not = judged.verdicts(outcomes), judged.why_uncalibrated()
        result = compare_judged(verdicts, rules, name, grader, info, warnings, why_not, grading_of)
        assert result.judge is not None
        result = replace(result, judge=replace(result.judge, usage=judged.usage))
    warnings = [*result.warnings, *grading_of.warnings]
    return replace(
        result, benchmark=own, budget_reached=stored.record.budget_reached, warnings=warnings
    )


def _deciding(info: RunInfo, outcomes: Outcomes, first: str) -> RunInfo:
    """Give a run the scorer and the protocol of the metric that decides."""
    if outcomes.metric == first:
        return info
    scorer = scorer_of(info, outcomes, outcomes.metric)
    protocol = fingerprint([info.protocol, outcomes.metric, scorer])
    return replace(info, scorer=scorer, protocol=protocol)


class Gradings:
    """Gives the evidence on each metric of a run, and gathers the `warnings` about its judges."""

    def __init__(self, db: Database, run: StoredRun, benchmark: Benchmark) -> None:
        views = by_scorer(run, benchmark)
        self._scorers = {name: JudgedRun(db, *view) for name, view in views.items()}
        self.warnings: list[str] = []

    def scorer(self, outcomes: Outcomes) -> JudgedRun:
        """Return the run as the scorer of this metric graded it."""
        return self._scorers[outcomes.measures[outcomes.metric].scorer]

    def is_judged(self, outcomes: Outcomes) -> bool:
        """Whether the score is one that a model gave, or that people have checked."""
        judged = self._scorers.get(outcomes.metric)
        return judged is not None and bool(judged.run.judges or judged.has_grades)

    def grader(self, outcomes: Outcomes) -> Grader:
        """Return a metric's grader, as it is before people have checked it."""
        if outcomes.judged_by:
            return as_judged(outcomes)[1]
        if outcomes.measures[outcomes.metric].scorer not in self._scorers:
            # A count, such as of steps, which nobody graded.
            return Grader()
        judged = self.scorer(outcomes)
        return grader_of(judged.run, judged.benchmark)

    def unchecked(self, outcomes: Outcomes) -> Grading:
        return Grading(evidence_of(outcomes), self.grader(outcomes))

    def __call__(self, outcomes: Outcomes) -> Grading:
        if not self.is_judged(outcomes):
            return self.unchecked(outcomes)
        judged, grader = self._scorers[outcomes.metric], self.grader(outcomes)
        verdicts = judged.verdicts(outcomes)
        evidence, grader, judge = judged_grading(verdicts, grader, judged.why_uncalibrated())
        assert judge is not None
        found = cautions(verdicts, judge.kappa, judge.position, judge.length, judge.self_preference)
        self.warnings += [
            say("{metric}: {text}", metric=outcomes.metric, text=text)
            for text in (*judged.warnings(), *found)
        ]
        return Grading(evidence, grader, replace(judge, usage=judged.usage))


def _compare_suite(
    db: Database,
    stored: StoredRun,
    candidates: Sequence[Candidate],
    rules: Rules,
    by: Sequence[str],
) -> Comparison:
    if by:
        raise InputError(
            say("a suite is sliced by benchmark."), say("Use --by on one of its benchmarks.")
        )
    sealed, parts, members, warnings = seals.load(db), [], [], []
    _, info = load_run(db, stored, candidates)
    reached, graders = False, []
    for id_, counting in zip(stored.record.members, info.method["members"], strict=True):
        run = runs.latest(db, id_=id_)
        assert run is not None
        benchmark = benchmarks.load(db, run.benchmark)
        outcomes, own = redact_run(*load_run(db, run, candidates, benchmark), sealed)
        graders.append(grader_of(run, benchmark, in_suite=True))
        how = {name: value for name, value in counting.items() if name != "run"}
        parts.append(Part(own.benchmark, outcomes, method=own.method, **how))
        members.append(own)
        reached |= run.record.budget_reached
        warnings += [
            say("{benchmark}: {text}", benchmark=own.benchmark, text=text)
            for text in run.record.warnings
        ]
        if run.judges:
            warnings.append(
                say(
                    "{benchmark} counts as its judge scored it, uncalibrated. `ownbench judge "
                    "{benchmark}` has people check the judge.",
                    benchmark=own.benchmark,
                )
            )
    suite = Suite(parts)
    info = replace(
        info, usage=[summed(own) for own in zip(*(m.usage for m in members), strict=True)]
    )
    grader = grader_of_suite(graders)
    result = compare_outcomes(
        suite.outcomes, rules, info.benchmark, info, warnings, suite.evidence, grader=grader
    )
    # With no chance floors, the raw scores are the parts of the mean over again.
    raw = result.slices if any(part.chance for part in parts) else []
    measures = list(suite.figures())
    return replace(result, measures=measures, members=members, slices=raw, budget_reached=reached)


def sliced(outcomes: Outcomes, by: Sequence[str]) -> Outcomes:
    names = {name: None for item in outcomes.items for name in (*item.fields, *item.slices)}
    known = {name_key(name): name for name in names}
    for name in (name for name in by if name_key(name) not in known):
        raise InputError(
            say("the items have no column '{name}'.", name=name), did_you_mean(name, known.values())
        )

    def label(item: Item, name: str) -> str:
        # A sealed item's other columns are gone by now, which is not the same as blank.
        absent = HIDDEN if is_hidden(item) and name not in item.slices else "(blank)"
        return item.slices.get(name) or as_label(item.fields.get(name)) or absent

    chosen = [known[name_key(name)] for name in by]
    items = [replace(item, slices={n: label(item, n) for n in chosen}) for item in outcomes.items]
    return replace(outcomes, items=items)
