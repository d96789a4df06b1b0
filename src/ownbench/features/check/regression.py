"""The regression gate: a run held to a baseline and to floors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench import stats
from ownbench.comparing.evidence import ALPHA, Evidence, Fill, part_of
from ownbench.comparing.judged.compare import WEAK_KAPPA
from ownbench.comparing.results import Comparison
from ownbench.comparing.whole_set import tally_of
from ownbench.core import figures
from ownbench.core.errors import InputError
from ownbench.core.estimate import Estimate
from ownbench.core.text import count, listing, name_key
from ownbench.features.check.baseline import Baseline
from ownbench.features.check.result import Finding, Standing
from ownbench.stats.intervals import as_pair, complement, linearised, pooled_rate
from ownbench.stats.sample import ROUNDING, Floats
from ownbench.stats.totals import FORMULAS, Spread, Tally, paired_gap, whole_set

MOST_WORSE = 10
_FILLS: tuple[Fill, ...] = ("seen", "worst", "best")
# The overall score's share of alpha where slices are tested too. Five items that fall and none
# that rises have a p-value of 1/32, which this still lets fail.
_OVERALL_SHARE = 2 / 3
# The upper end of this two-sided interval is a one-sided bound at 1 − alpha.
_LEVEL = 1 - 2 * ALPHA
# However small a slice is, it does not pass while it may have lost this much of the scale.
_MOST_TOLERATED = 0.5

_MOST_SKIPPED = 0.05

SAVE_AGAIN = "If the change is meant, make this run the baseline with --save."
# A refreshed benchmark keeps about half of its items, and can still be checked.
_LEAST_SHARED = 1 / 3


class Scope(NamedTuple):
    """All items, if `label` is None, or a slice."""

    label: str | None
    positions: NDArray[np.intp]
    floor: float | None


@dataclass(frozen=True)
class _Case:
    """One candidate in one scope. `now` has its scores under each way to fill the gaps.

    `sizes` are the items' lengths, where the score is 1 − an error rate that is pooled over them.
    `tallies` are like `now`, where the score is a metric of the whole set.
    """

    candidate: str
    scope: Scope
    now: Mapping[Fill, Floats]
    design: Mapping[str, Any]
    sizes: Floats | None
    tallies: Mapping[Fill, Tally]

    def score(self, fill: Fill, scale: figures.Scale) -> Estimate:
        if self.tallies:
            return whole_set(self.tallies[fill], **self.design)
        return self.mean(self.now[fill], scale)

    def mean(self, values: Floats, scale: figures.Scale) -> Estimate:
        if self.sizes is None:
            return stats.mean(values, bounds=scale, **self.design)
        return complement(pooled_rate(self.pooled(1 - values), 1 - ALPHA, **self.design))

    def pooled(self, rates: Floats) -> Floats:
        assert self.sizes is not None
        return linearised(rates * np.maximum(self.sizes, 1.0), self.sizes, self.design["weights"])


@dataclass(frozen=True)
class _Drop:
    """A case against its scores `before`, with the `design` of the pair."""

    case: _Case
    before: Floats
    design: Mapping[str, Any]
    scale: figures.Scale

    def changed(self, fill: Fill) -> bool:
        return bool((np.abs(self.case.now[fill] - self.before) > ROUNDING).any())

    def scores(self) -> tuple[Estimate, Estimate]:
        """Return the scores now and before, on the items that both have."""
        now = self.case.now["seen"]
        shared = np.where(np.isnan(now + self.before), np.nan, 0.0)
        return self.case.mean(now + shared, self.scale), self.case.mean(
            self.before + shared, self.scale
        )

    def gap(self, fill: Fill) -> Estimate:
        return stats.difference(**self._paired(fill))

    def p(self, fill: Fill) -> float:
        """Return the two-sided p-value."""
        return stats.paired_test(**self._paired(fill))

    def loss_bound(self, fill: Fill) -> float:
        pair = self._paired(fill)
        return stats.loss_bound(pair.pop("a"), pair.pop("b"), level=_LEVEL, **pair)

    def items_needed(self, margin: float) -> int | None:
        return stats.items_needed(margin=margin, level=_LEVEL, **self._paired("seen"))

    def _paired(self, fill: Fill) -> dict[str, Any]:
        """Return the arguments with which a paired method compares now, `a`, with before, `b`."""
        case = self.case
        if case.sizes is None:
            return {"a": case.now[fill], "b": self.before, "bounds": self.scale, **self.design}
        now, then, bounds = as_pair(case.pooled(case.now[fill] - self.before))
        return {"a": now, "b": then, **self.design, "bounds": bounds}


@dataclass(frozen=True)
class _SetDrop(_Drop):
    """The same for a metric of the whole set, whose counts were `earlier`."""

    earlier: Tally

    def changed(self, fill: Fill) -> bool:
        return super().changed(fill) or abs(self.gap(fill).value or 0.0) > 1e-5

    def scores(self) -> tuple[Estimate, Estimate]:
        now, before = self._shared("seen")
        return whole_set(now, **self.case.design), whole_set(before, **self.case.design)

    def gap(self, fill: Fill) -> Estimate:
        spread = self._spread(fill)
        return spread.estimate(lowest=-1.0) if spread else Estimate.undefined("no item is shared")

    def p(self, fill: Fill) -> float:
        return spread.p if (spread := self._spread(fill)) else 1.0

    def loss_bound(self, fill: Fill) -> float:
        spread = self._spread(fill)
        return -(spread.estimate(_LEVEL, lowest=-1.0).low or 0.0) if spread else 1.0

    def items_needed(self, margin: float) -> int | None:
        return None

    def _shared(self, fill: Fill) -> tuple[Tally, Tally]:
        now = self.case.tallies[fill]
        return now.within(self.earlier.measured), self.earlier.within(now.measured)

    def _spread(self, fill: Fill) -> Spread | None:
        gap = paired_gap(self.case.tallies[fill], self.earlier, self.design["weights"])
        return Spread.of(gap, **self.design) if gap else None


def is_upside_down(result: Comparison) -> bool:
    """Whether less of the result's metric is better, so that its scores were turned over."""
    falling = any(each.name == result.metric and each.falling for each in result.measures)
    return falling and not result.outcomes.pooled


class Tests:
    """The gate's tests, of floors and of drops, for each candidate in each scope."""

    def __init__(
        self, result: Comparison, scopes: Sequence[Scope], candidates: Sequence[str]
    ) -> None:
        self._result, self._scale = result, result.outcomes.scale
        self._noun, self._verb = ("rise", "rose") if is_upside_down(result) else ("drop", "dropped")
        outcomes = replace(result.outcomes, score=result.outcomes.uncapped())
        self.margin = result.decision.margin / outcomes.points_per_score
        evidence, names = Evidence(outcomes), [c.name for c in outcomes.candidates]
        self._single_noise = {name: evidence.noise(c, single=True) for c, name in enumerate(names)}
        weights, counts = outcomes.weights(), outcomes.counts
        self._weights = np.ones(len(outcomes.items)) if weights is None else weights
        self._cases = [
            _Case(
                name,
                scope,
                {fill: evidence.scores(c, {c: fill})[scope.positions] for fill in _FILLS},
                part_of(evidence.design_of(c), scope.positions),
                outcomes.pooled.sizes[scope.positions] if outcomes.pooled else None,
                {
                    fill: tally_of(outcomes, counts, c, fill).at(scope.positions)
                    for fill in _FILLS
                    if counts
                },
            )
            for c, name in enumerate(names)
            if name in candidates
            for scope in scopes
            # A metric may apply to no item of a slice.
            if self._weights[scope.positions].any()
        ]

    def floors(self) -> list[Finding]:
        return [self._floor(c, c.scope.floor) for c in self._cases if c.scope.floor is not None]

    def _floor(self, case: _Case, floor: float) -> Finding:
        score, *ends = (case.score(fill, self._scale) for fill in _FILLS)
        worst, best = (end.value or 0.0 for end in ends)
        if case.scope.label is None:
            # As it is shown, so corrected by people's grades or measured from chance.
            row = next(row for row in self._result.scores if row.candidate == case.candidate)
            score, worst, best = row.score, row.worst_case, row.best_case
        limit, slack = figures.score(floor, self._scale), 10 * ROUNDING
        close = score.low is not None and score.high is not None and score.low < floor < score.high
        noise = (
            " Its interval holds the floor, so other items could fall on the other side."
            if close
            else ""
        )
        status: Standing
        if best < floor - slack:
            status, reason = "failed", f"It is under the floor of {limit}.{noise}"
        elif worst < floor - slack:
            status, reason = "incomplete", f"What was not measured decides if it reaches {limit}."
        else:
            status, reason = "passed", f"It reaches the floor of {limit}.{noise}"
        return Finding(case.candidate, case.scope.label, "floor", status, reason, score, floor)

    def against(self, earlier: "Earlier") -> list[_Drop]:
        """Set each case against its earlier scores."""
        found: list[_Drop] = []
        for case in (case for case in self._cases if case.candidate in earlier.scores):
            positions, design = case.scope.positions, dict(case.design)
            if census := design["census"]:
                # A baseline of unknown variance counts as one answer each.
                then = earlier.noise.get(case.candidate, self._single_noise[case.candidate])
                design["census"] = replace(census, noise=census.noise + then[positions])
            pair = case, earlier.scores[case.candidate][positions], design, self._scale
            tally = earlier.tallies.get(case.candidate) if case.tallies else None
            found.append(_SetDrop(*pair, tally.at(positions)) if tally else _Drop(*pair))
        return found

    def drops(self, drops: Sequence[_Drop], metrics: int) -> list[Finding]:
        """Test for each drop, as one of so many `metrics` in which something changed.

        The tests are one-sided, and corrected together so that many slices raise no false alarm.
        """
        adjusted = {fill: _adjusted(drops, fill) for fill in _FILLS}
        return [
            self._drop(drop, {fill: min(adjusted[fill][k] * metrics, 1.0) for fill in _FILLS})
            for k, drop in enumerate(drops)
        ]

    def _tolerated(self, scope: Scope) -> float:
        """The drop to rule out. On a slice it is the one that would cost the whole its margin."""
        share = float(self._weights[scope.positions].sum() / self._weights.sum())
        most = _MOST_TOLERATED * (self._scale[1] - self._scale[0])
        return (
            self.margin if scope.label is None else max(min(self.margin / share, most), self.margin)
        )

    def _drop(self, drop: _Drop, p: Mapping[Fill, float]) -> Finding:
        case, before = drop.case, drop.before
        gap, tolerated = drop.gap("seen"), self._tolerated(case.scope)
        fell = {fill: p[fill] <= ALPHA for fill in _FILLS}
        bound, more = max(drop.loss_bound("seen"), 0.0), None
        status: Standing
        if fell["best"]:
            loss = figures.points(-(gap.value or 0), self._scale)
            status, reason = "failed", f"It {self._verb} by {loss}, which is more than chance."
        elif fell["worst"] or fell["seen"] or not gap.n:
            status, reason = "incomplete", f"What was not measured decides whether it {self._verb}."
        elif bound > tolerated and _held_its_own(case, before):
            # Or one tiny slice would keep an unchanged system from ever passing.
            status, reason = "passed", "None of its items got worse."
        elif bound > tolerated:
            needed = drop.items_needed(tolerated)
            more = needed - gap.n if needed and needed > gap.n else None
            status, reason = "inconclusive", self._too_few(tolerated, bound, gap.n, more)
        elif drop.loss_bound("worst") > tolerated:
            status, reason = "incomplete", f"What was not measured could hide a {self._noun}."
        else:
            most = figures.points(max(bound, self.margin), self._scale)
            status, reason = "passed", f"A {self._noun} of more than {most} is ruled out."
        score, earlier = drop.scores()
        return Finding(
            case.candidate,
            case.scope.label,
            "drop",
            status,
            reason,
            score,
            before=earlier,
            difference=gap,
            p_adjusted=p["seen"] if gap.n else None,
            loss_bound=bound,
            more_items=more,
            worse=self._worse(case, case.now["seen"] - before),
        )

    def _too_few(self, tolerated: float, bound: float, items: int, more: int | None) -> str:
        could, margin = (figures.points(x, self._scale) for x in (bound, tolerated))
        text = f"{items:,} items are too few to rule out a {self._noun} of {margin}: "
        text += f"it could be {could}."
        return f"{text} About {more:,} more would, if they are like these." if more else text

    def _worse(self, case: _Case, gaps: Floats) -> list[str]:
        order = np.argsort(gaps, kind="stable")[:MOST_WORSE]
        items = self._result.outcomes.items
        return [items[case.scope.positions[k]].id for k in order if gaps[k] < -ROUNDING]


def _adjusted(drops: Sequence[_Drop], fill: Fill) -> list[float]:
    """Return each case's one-sided p-value for a drop, after Holm's weighted correction.

    The overall scores have their own share of alpha, however many slices there are. A case in
    which no score changed cannot fail, and so takes none.
    """
    p = np.array([own.p(fill) / 2 if (own.gap(fill).value or 0) < 0 else 1.0 for own in drops])
    changed = np.array([drop.changed(fill) for drop in drops], dtype=bool)
    overall = np.array([drop.case.scope.label is None for drop in drops], dtype=bool)
    shares = np.zeros(len(drops))
    for group, share in ((overall, _OVERALL_SHARE), (~overall, 1 - _OVERALL_SHARE)):
        shares[group & changed] = share / max((group & changed).sum(), 1)
    p[changed] = stats.holm(p[changed], shares[changed])
    return [float(each) for each in p]


def _held_its_own(case: _Case, before: Floats) -> bool:
    """Whether this is a slice in which no item got worse, or could have unmeasured."""
    return case.scope.label is not None and not (case.now["worst"] < before - ROUNDING).any()


def _is_vouched_for(result: Comparison) -> bool:
    """Say whether people checked the grader, and agree with it enough to go by its own scores."""
    judge = result.judge
    if judge is None or not judge.corrected:
        return False
    if max(judge.skipped.values(), default=0.0) > _MOST_SKIPPED:
        return False
    # Kappa is undefined where people and the grader all gave one and the same grade.
    agreement = judge.raw.value if judge.kappa.value is None else judge.kappa.value
    return (agreement or 0.0) >= WEAK_KAPPA


def as_graded(finding: Finding, result: Comparison, margin: float, *, vouched: bool) -> Finding:
    """Lower a finding to what its grader can bear. `vouched` may come from the baseline's run."""
    grader = result.grader
    if finding.status == "incomplete":
        return finding
    if result.judge and grader.checked and finding.floor is not None and finding.slice is None:
        # This is the corrected score, which is too kind if people skipped the poor answers.
        skipped, lowest = result.judge.skipped.get(finding.candidate, 0.0), result.outcomes.scale[0]
        worst = (1 - skipped) * (finding.score.value or 0.0) + skipped * lowest
        if finding.status != "passed" or not skipped or worst >= finding.floor:
            return finding
        doubt = "The answers that people skipped could put it under its floor: have them graded."
    elif vouched:
        return finding
    elif grader.grounds == "sure":
        if finding.status != "passed" or not _guesses_could_undo(finding, result, margin):
            return finding
        doubt = f"The scorer had to guess what some answers are: {grader.next}."
    elif grader.checked:
        doubt = (
            f"People agree too little with the {grader.role}, or skipped too many answers, to go "
            "by its own scores."
        )
    else:
        doubt = grader.caution
    # A stand-in's alarm is worth a look, so a failure stays one, unless it can tell no truth.
    failed = finding.status == "failed" and not grader.blind
    reason = f"As graded, {finding.reason[0].lower()}{finding.reason[1:]}"
    if finding.status == "passed":
        reason += " It is inconclusive only because the grades are in doubt."
    return replace(
        finding, status="failed" if failed else "inconclusive", reason=reason, doubt=doubt
    )


def _guesses_could_undo(finding: Finding, result: Comparison, margin: float) -> bool:
    """Say whether a pass would be lost if every answer that was guessed to be right were wrong."""
    outcomes = result.outcomes
    if outcomes.guessed is None:
        return False
    names = [candidate.name for candidate in outcomes.candidates]
    at_stake = np.where(outcomes.guessed, outcomes.score, 0.0)
    by_item = np.nan_to_num(outcomes.per_item(at_stake)[names.index(finding.candidate)])
    by, _, value = (finding.slice or "").partition("=")
    weights = [item.weight if item.slices.get(by, "") == value else 0.0 for item in outcomes.items]
    if not (lost := float(np.average(by_item, weights=weights))):
        return False
    if finding.floor is not None:
        return (finding.score.value or 0.0) - lost < finding.floor
    return (finding.loss_bound or 0.0) + lost > margin


class Earlier(NamedTuple):
    """A baseline in the order of today's items, by today's candidate."""

    scores: Mapping[str, Floats]
    noise: Mapping[str, Floats]
    tallies: Mapping[str, Tally]


def earlier_of(now: Baseline, then: Baseline, names: Sequence[str], warnings: list[str]) -> Earlier:
    scores = _earlier_scores(now, then, names, warnings)
    rivals = held_to(names, list(then.scores)) if then.formula else {}
    tallies = {name: _earlier_tally(now, then, own, scores[name]) for name, own in rivals.items()}
    return Earlier(scores, _earlier_noise(now, then, names), tallies)


def _earlier_tally(now: Baseline, then: Baseline, rival: str, scores: Floats) -> Tally:
    by_id, groups = dict(zip(then.items, then.counts[rival], strict=True)), dict[str, int]()
    entries = [
        (position, groups.setdefault(group, len(groups)), *amounts)
        for position, id_ in enumerate(now.items)
        for group, amounts in by_id.get(id_, {}).items()
    ]
    table = np.array(entries, float) if entries else np.zeros((0, 5))
    item, group = table[:, :2].astype(np.intp).T
    return Tally(FORMULAS[then.formula or ""], item, group, table[:, 2:], ~np.isnan(scores))


def _earlier_scores(
    now: Baseline, then: Baseline, candidates: Sequence[str], warnings: list[str]
) -> dict[str, Floats]:
    """Each candidate's baseline scores in the order of today's items; NaN where it has none."""
    if now.scorer and then.scorer and then.scorer not in (now.scorer, *now.earlier_scorers):
        raise InputError("the baseline was graded by another scorer or judge.", SAVE_AGAIN)
    if now.scale != then.scale:
        cause = f"the baseline's scores run over {then.scale}, and these over {now.scale}."
        raise InputError(cause, "State the scale of both with --scale.")
    places = {id_: place for place, id_ in enumerate(then.items)}
    changed = {
        id_
        for id_, content in now.items.items()
        if content and then.items.get(id_) not in (None, content)
    }
    if not (shared := places.keys() & now.items.keys() - changed):
        raise InputError(f"no item of {now.benchmark} is in the baseline as it is now.", SAVE_AGAIN)
    if len(shared) < _LEAST_SHARED * len(then.items):
        raise InputError(
            f"this run has only {len(shared):,} of the baseline's {len(then.items):,} items as "
            "they were, so it cannot show that nothing dropped.",
            f"Run the same items, on the same half and with the same --limit. {SAVE_AGAIN}",
        )
    rivals = held_to(candidates, list(then.scores))
    unheld = [name for name in candidates if name not in rivals]
    if unheld and (absent := [name for name in then.scores if name not in now.scores]):
        # Most likely renamed, and the others would pass in its place.
        raise InputError(
            f"the baseline has {listing(absent)}, and this run has {listing(unheld)} instead.",
            f"Keep the names (-m NAME=SPEC), or pick some with -m NAME. {SAVE_AGAIN}",
        )
    warnings += _differences(now, then, len(changed), rivals, candidates)
    return {
        name: np.array(
            [then.scores[rival][places[id_]] if id_ in shared else None for id_ in now.items],
            dtype=np.float64,
        )
        for name, rival in rivals.items()
    }


def baseline_of(result: Comparison) -> Baseline:
    """Return what later runs are held to: the scores, and how much those of a census vary."""
    outcomes = result.outcomes
    found = Baseline.of(result.name, outcomes, result.run, result.members)
    found = replace(found, checked=_is_vouched_for(result), turned=is_upside_down(result))
    if (factors := outcomes.variance_factors()) is None:
        return found
    evidence = Evidence(outcomes)
    noise = {
        candidate.name: np.where(factors < 1, evidence.noise(index), 0.0).tolist()
        for index, candidate in enumerate(outcomes.candidates)
    }
    return replace(found, noise=noise)


def _earlier_noise(now: Baseline, then: Baseline, candidates: Sequence[str]) -> dict[str, Floats]:
    """The run-to-run variance of the earlier scores, where the baseline says."""
    found = {}
    for name, rival in held_to(candidates, list(then.scores)).items():
        if rival in then.noise:
            by_id = dict(zip(then.items, then.noise[rival], strict=True))
            found[name] = np.array([by_id.get(id_, 0.0) for id_ in now.items])
    return found


def check_slices(now: Baseline, then: Baseline, columns: Sequence[str]) -> None:
    """Refuse a run that lacks a slice of the baseline's, which would pass by vanishing."""
    for column in columns:
        key = name_key(column)
        if gone := set(then.slices.get(key, ())) - set(now.slices.get(key, ())):
            raise InputError(
                f"this run has no items for {count(len(gone), 'value')} of '{column}' that the "
                "baseline has.",
                f"Bring them back, or name the values: --slice {column}=VALUE. {SAVE_AGAIN}",
            )


def held_to(candidates: Sequence[str], earlier: Sequence[str]) -> dict[str, str]:
    """Whose earlier scores each candidate is compared with."""
    if len(earlier) == 1 and earlier[0] not in candidates:
        return dict.fromkeys(candidates, earlier[0])
    if not (same := {name: name for name in candidates if name in earlier}):
        raise InputError(
            f"the baseline has {listing(list(earlier))}, and none of {listing(list(candidates))}.",
            "Keep their names (-m NAME=SPEC), or save a baseline of one with -m NAME.",
        )
    return same


def _differences(
    now: Baseline, then: Baseline, changed: int, rivals: Mapping[str, str], asked: Sequence[str]
) -> Iterator[str]:
    # A table has no scorer, and names its protocol in another way than a run does.
    alike = (now.scorer is None) == (then.scorer is None)
    if alike and now.task and then.task and now.task != then.task:
        yield "The prompt or the protocol is not the baseline's, and is a part of any change."
    if then.scorer in now.earlier_scorers:
        yield (
            "An earlier version of the scorer graded the baseline, and that is a part of any "
            "change. Save it again with --save."
        )
    if changed:
        yield f"{count(changed, 'item')} changed since the baseline and cannot be compared with it."
    if new := len(now.items.keys() - then.items.keys()):
        yield f"The baseline lacks {count(new, 'item')} of these, where no drop can be seen."
    if gone := len(then.items.keys() - now.items.keys()):
        yield f"This run lacks {gone:,} of the baseline's {count(len(then.items), 'item')}."
    if unheld := [name for name in asked if name not in rivals]:
        yield f"The baseline has no scores of {listing(unheld)}."
    if absent := [name for name in then.scores if name not in (*rivals.values(), *now.scores)]:
        yield f"This run has no scores of {listing(absent)}, which the baseline has."


def floor_on(given: float | str | None, scale: tuple[float, float]) -> float | None:
    """Read a floor on `scale`. Refuse one that may be meant as a share: nearly all would pass."""
    if given is None:
        return None
    (low, high), text = scale, str(given).strip()
    try:
        floor = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"'{text}' is no score.", "Write it as 0.85 or 85%.") from None
    fix = f"Scores run from {low:g} to {high:g}. Write the floor on that scale."
    if scale == (0, 1):
        floor, fix = floor / (100 if text.endswith("%") else 1), "Write 85% as 0.85."
    elif (scale != (0, 100)) if text.endswith("%") else (high >= 10 and 0 < floor < 1):
        raise InputError(f"the floor {text} reads as a share, and the scores are not.", fix)
    if not low <= floor <= high:
        raise InputError(f"the floor {text} is no possible score.", fix)
    return floor
