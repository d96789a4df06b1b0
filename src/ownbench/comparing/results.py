"""What a comparison found. The field names are the keys of `--json`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ownbench.comparing.grader import SURE, Grader
from ownbench.core.background import Source
from ownbench.core.errors import InputError
from ownbench.core.estimate import Estimate
from ownbench.core.json_data import plain
from ownbench.core.language import say
from ownbench.core.outcomes import STATUS_CODE, Outcomes
from ownbench.core.provenance import OwnInfo, RunInfo
from ownbench.core.rules import Bound, Rules
from ownbench.core.types import Status
from ownbench.core.verdicts import Note
from ownbench.render.document import Document
from ownbench.render.notebook import Result

DecisionStatus = Literal["winner", "equivalent", "provisional", "none"]

_FAILED = [STATUS_CODE[Status.ERROR], STATUS_CODE[Status.JUDGE_ERROR]]


@dataclass(frozen=True)
class Position:
    """How a pairwise judge's verdicts depend on the order of the answers.

    `right` counts the verdicts that agree with people's, in the first order and the swapped.
    """

    pairs: int
    consistent_pairs: int
    consistent: Estimate
    first_position: Estimate
    labelled: int
    right: Sequence[int]


@dataclass(frozen=True)
class Length:
    """How a judge's scores go with the length of the answers.

    `effect` is what doubling an answer's length adds: to its chance of winning, or else to the
    judge's score beyond people's. `controlled` are win rates at equal length.
    """

    effect: Estimate
    controlled: Mapping[str, Estimate]


@dataclass(frozen=True)
class Part:
    """The judge on one slice or one candidate. `bias` is its score less the people's."""

    by: str
    value: str
    kappa: Estimate
    raw: Estimate
    uncorrected: Estimate
    bias: Estimate
    position: Position | None


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix. In `counts[i][j]`, people said `labels[i]` and the judge `labels[j]`."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True)
class JudgeReport:
    """One judge against people. The cases count what it left ungraded as worst or best."""

    judge: str
    rows: int
    ungraded: int
    labelled: int
    kappa: Estimate
    raw: Estimate
    uncorrected: Estimate
    corrected: Estimate
    human: Estimate
    worst_case: float | None
    best_case: float | None
    confusion: Confusion
    candidates: Sequence[Part]
    slices: Sequence[Part]
    position: Position | None
    length: Length | None


@dataclass(frozen=True)
class Disagreement:
    item: str
    candidate: str
    judge: str
    human: str
    reason: str | None
    input: str | None
    output: str | None


@dataclass(frozen=True)
class Favour:
    """How much more a judge gives its own family, against the rest, than the other judges do."""

    judge: str
    candidates: Sequence[str]
    excess: Estimate


@dataclass(frozen=True)
class Jury:
    """The ranking of a jury, and its jurors' own. Each lists groups of equals, from the best."""

    ranking: Sequence[Sequence[str]]
    rankings: Mapping[str, Sequence[Sequence[str]]]
    changed: bool


@dataclass(frozen=True)
class JudgeInfo:
    """What stands beside every judged score. `label` is its short form, `summary` a sentence."""

    judges: Sequence[str]
    calibrated: bool
    corrected: bool
    label: str
    summary: str
    kappa: Estimate
    raw: Estimate
    uncorrected: Mapping[str, Estimate]
    position: Position | None
    length: Length | None
    jury: Jury | None
    self_preference: Sequence[Favour]
    usage: Sequence[Mapping[str, Any]] = ()
    role: str = "judge"
    """`scorer`, where people have checked a scorer in code."""
    skipped: Mapping[str, float] = field(default_factory=dict)
    """For each candidate, the share of its sample that people came to and did not grade."""

    @property
    def raw_label(self) -> str:
        """The label for figures that people's grades do not correct."""
        if not self.calibrated:
            return self.label
        return say("{agreed}, uncorrected", agreed=short_agreement(self.kappa, self.raw))


def short_agreement(kappa: Estimate, raw: Estimate) -> str:
    """Say how well a judge agrees with people: by kappa, or plainly where that is undefined."""
    if kappa.value is None:
        return say("agreement {share:.0%}", share=raw.value or 0)
    return say("kappa {kappa:z.2f}", kappa=kappa.value)


class Expense(NamedTuple):
    cost_per_1000: Estimate
    latency_p50: Estimate
    latency_p95: Estimate


@dataclass(frozen=True)
class Reliability:
    """How a candidate's repeats of one item agree.

    `flakiness` is the share of items whose repeats scored differently. The others are, for each k,
    the chance that some, or all, of k tries at an item get full marks.
    """

    repeats: int
    flakiness: Estimate
    pass_at_k: Mapping[str, Estimate]
    pass_all_k: Mapping[str, Estimate]


@dataclass(frozen=True)
class Stopping:
    """A race used `calls` answers where a full run needs `full`. `items` is by candidate.

    `beaten` has the rivals that the race showed to be worse than its choice.
    """

    rule: str
    calls: int
    full: int
    saved: int
    items: Mapping[str, int]
    beaten: Sequence[str]


@dataclass(frozen=True)
class Review:
    """How far people's review of a run has come.

    `read` counts the items that they have read, and `answers` the distinct answers among those.
    It is `settled` once the grades show a winner, or a loss within the margin, and `progress` is a
    guess at how much of that reading is done. `differ` is the share of traffic on which the
    candidates do not all give the same answer. `left` counts the drawn items that wait to be read,
    and the log `has_more` if others can be drawn. `kappa` is of the grades that were given twice.
    """

    read: int
    settled: bool
    progress: float
    differ: Estimate
    left: int
    has_more: bool
    answers: int = 0
    skipped: int = 0
    preferred: int = 0
    """How many pairs of answers were compared, and not marked right or wrong."""
    people: Sequence[str] = ()
    kappa: Estimate | None = None
    rubric: str | None = None
    helped_by: str | None = None
    """The judge or scorer that went first."""

    @property
    def is_over(self) -> bool:
        """Whether the verdict needs no more reading, or no more can be had."""
        return self.settled or not (self.left or self.has_more)


@dataclass(frozen=True)
class Score:
    """One candidate. `worst_case` and `best_case` count what was not measured as wrong or right."""

    candidate: str
    score: Estimate
    rank: tuple[int, int]
    statuses: Mapping[str, int]
    worst_case: float
    best_case: float
    cost_per_1000: Estimate
    latency_p50: Estimate
    latency_p95: Estimate
    reliability: Reliability | None = None
    expected: float | None = None
    """The score less its luck, if the candidate did better than other variants of its model."""
    cost_per_solved: Estimate | None = None
    """Of an agent, all that its trials cost over the number of those that had full marks."""

    @property
    def unmeasured(self) -> int:
        return sum(n for status, n in self.statuses.items() if not Status(status).measured)


@dataclass(frozen=True)
class Pair:
    """a against b. `difference` is a − b; `winner` is None for a tie, `p` if they share no item."""

    a: str
    b: str
    difference: Estimate
    p: float | None
    p_adjusted: float | None
    winner: str | None


@dataclass(frozen=True)
class Decision:
    """Which candidate to choose, and how firmly.

    `loss_bound` is the most by which the choice could be worse than an eligible rival, and
    `more_items` is about how many more would settle a provisional choice. `by_grades` is the status
    if every grade is taken at its word, and every figure that is held to a limit. `unproven` names
    the limits of which the items leave open whether the choice, or a rival, meets them.
    """

    status: DecisionStatus
    choice: str | None
    tied_with: Sequence[str]
    reason: str
    leader: str | None
    margin: float
    loss_bound: float | None = None
    more_items: int | None = None
    ineligible: Mapping[str, Sequence[str]] = field(default_factory=dict)
    by_grades: DecisionStatus = "none"
    beaten_by: str | None = None
    unproven: Sequence[str] = ()


@dataclass(frozen=True)
class Slice:
    """The items whose column `by` holds `value`. A thin slice has too few to go by."""

    by: str
    value: str
    n: int
    thin: bool
    scores: Mapping[str, Estimate]


@dataclass(frozen=True)
class Figure:
    """One metric. `scores`, `unmeasured` and `meets` are by candidate.

    It is `falling` if less is better, and a pair's winner is then the lower one. `meets` says how
    each stands to the `limit`: met, unproven, probably failed or failed.
    """

    name: str
    label: str
    scores: Mapping[str, Estimate]
    pairs: Sequence[Pair] = field(default=(), repr=False)
    slices: Sequence[Slice] = field(default=(), repr=False)
    scale: tuple[float, float] = (0.0, 1.0)
    falling: bool = False
    unmeasured: Mapping[str, int] = field(default_factory=dict)
    limit: Bound | None = None
    meets: Mapping[str, str] = field(default_factory=dict)
    grader: Grader = field(default=SURE, repr=False)
    judge: JudgeInfo | None = field(default=None, repr=False)

    @property
    def grader_label(self) -> str | None:
        """Say in a few words how far people have checked the grader. None for one that is sure."""
        if self.judge:
            return self.judge.label
        return say("uncalibrated") if self.grader.unchecked else None


@dataclass(frozen=True)
class Group:
    """A class or a field, which `n` items have. Each figure is by candidate."""

    name: str
    n: int
    precision: Mapping[str, Estimate]
    recall: Mapping[str, Estimate]
    f1: Mapping[str, Estimate]


@dataclass(frozen=True)
class Cell:
    """How many answers to items of the class `expected` named `given`, which is None for none."""

    expected: str
    given: str | None
    n: int


@dataclass(frozen=True)
class Breakdown:
    """A scorer's figures `by` class or by field. `confusion` is by candidate, of open items."""

    scorer: str
    by: Literal["class", "field"]
    groups: Sequence[Group]
    confusion: Mapping[str, Sequence[Cell]]


@dataclass(frozen=True)
class Comparison(Result):
    """The candidates' scores, their pairs, and the decision.

    Scores are sorted from the highest; pairs are in the order that candidates were given.
    """

    name: str
    decision: Decision
    scores: Sequence[Score]
    pairs: Sequence[Pair] = field(repr=False)
    slices: Sequence[Slice] = field(repr=False)
    warnings: Sequence[str] = field(repr=False)
    differences: Sequence[str] = field(repr=False)
    rules: Rules = field(repr=False)
    run: RunInfo | None = field(repr=False)
    outcomes: Outcomes = field(repr=False)
    benchmark: OwnInfo | None = field(default=None, repr=False)
    stopping: Stopping | None = field(default=None, repr=False)
    judge: JudgeInfo | None = field(default=None, repr=False)
    measures: Sequence[Figure] = field(default=(), repr=False)
    members: Sequence[RunInfo] = field(default=(), repr=False)
    """Of a suite, the run of each benchmark."""
    source: Source | None = field(default=None, repr=False, compare=False)
    budget_reached: bool = field(default=False, repr=False)
    grader: Grader = field(default=SURE, repr=False)
    breakdowns: Sequence[Breakdown] = field(default=(), repr=False)
    review: Review | None = field(default=None, repr=False)

    @property
    def metric(self) -> str:
        """The name of the metric that decides."""
        return self.outcomes.metric or "score"

    @property
    def has_several_metrics(self) -> bool:
        """Whether the user named a metric, a limit on one, or more than one scorer."""
        deciding = self.outcomes.measures.get(self.outcomes.metric)
        named = deciding is not None and deciding.listed and not deciding.pooled
        return named or any(figure.limit for figure in self.measures) or len(self.scorers) > 1

    @property
    def scorers(self) -> list[str]:
        """The names of the metrics that are a scorer's own score."""
        return [name for name, measure in self.outcomes.measures.items() if measure.main]

    @property
    def complete(self) -> bool:
        """False if calls or grades failed, so that running again could add to the result."""
        return self.is_complete_for([score.candidate for score in self.scores])

    def is_complete_for(self, names: Collection[str]) -> bool:
        outcomes = self.outcomes
        rows = np.array([each.name in names for each in outcomes.candidates])[outcomes.candidate]
        columns = [outcomes.status, *(outcomes.measures[name].status for name in self.scorers)]
        return not any(np.isin(status[rows], _FAILED).any() for status in columns)

    @property
    def gaps_only(self) -> bool:
        """Whether a review has shown how the candidates differ, but not yet their own scores."""
        return self.review is not None and all(row.score.value is None for row in self.scores)

    @property
    def needs_people(self) -> bool:
        """Whether it is the grading that keeps the verdict from being firm."""
        decision = self.decision
        in_doubt = decision.status != decision.by_grades and not decision.unproven
        return self.grader.unchecked or in_doubt

    @property
    def to_check(self) -> str | None:
        """Name the scorer that people must check before the verdict can be firm, if any."""
        measures = self.outcomes.measures
        limited = [each.name for each in self.measures if each.limit and each.grader.unchecked]
        name = self.outcomes.metric if self.needs_people else next(iter(limited), None)
        return measures[name].scorer if name and name in measures else name

    @property
    def grader_label(self) -> str | None:
        """Say in a few words how far people have checked the grader. None for one that is sure."""
        if self.judge:
            return self.judge.label
        return say("uncalibrated") if self.grader.unchecked else None

    def _tables(self) -> Mapping[str, Iterable[Any]]:
        from ownbench.comparing.frames import tables

        return tables(self)

    def _document(self) -> Document:
        return replace(super()._document(), caveats=self.warnings)

    def to_dict(self) -> dict[str, Any]:
        names = (f.name for f in fields(self) if f.name not in ("outcomes", "source"))
        shown = {name: plain(getattr(self, name)) for name in names}
        extra = {"items": len(self.outcomes.items), "scale": list(self.outcomes.scale)}
        return shown | extra | {"complete": self.complete, "metric": self.metric}


@dataclass(frozen=True)
class Calibration(JudgeReport):
    """What `ownbench judge` found. Its own figures are those of the first of `judges`.

    `sample` counts the answers that were drawn from a run for people to grade, and `notes` are
    what they wrote beside their grades and skips.
    """

    name: str
    kind: str
    scale: tuple[float, float]
    ceiling: Estimate
    judges: Sequence[JudgeReport] = field(repr=False)
    disagreements: Sequence[Disagreement] = field(repr=False)
    self_preference: Sequence[Favour] = field(repr=False)
    jury: Jury | None = field(repr=False)
    warnings: Sequence[str] = field(repr=False)
    comparison: Comparison | None = field(repr=False)
    sample: Mapping[str, int] | None = None
    role: str = "judge"
    notes: Sequence[Note] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        shown = {f.name: plain(getattr(self, f.name)) for f in fields(self)}
        compared = shown.pop("comparison") or {}
        return shown | {key: compared.get(key) for key in ("scores", "pairs", "decision")}


def from_logs(result: Comparison) -> bool:
    """Whether the answers come from another tool's logs, imported or compared directly."""
    return "tool" in result.run.scorer if result.run else result.outcomes.answers is not None


def with_every_score(result: Comparison) -> Comparison:
    """Return the result, unless only some of its answers were graded, which are no fair sample."""
    if result.review:
        raise InputError(
            f"'{result.name}' was decided by a review, which has no score for each item.",
            "`ownbench review --into NAME` makes a benchmark of it, which can be run and checked.",
        )
    return result
