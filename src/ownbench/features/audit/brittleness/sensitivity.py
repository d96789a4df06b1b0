"""How far each candidate's score moves over a grid, and whether the order of candidates holds.

One correction covers every candidate's contrasts and places, so that robust candidates are
flagged for either in at most 5% of audits.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal

import numpy as np

from ownbench.core import figures
from ownbench.core.estimate import Estimate
from ownbench.core.findings import ALPHA, Finding, gap, share, strength
from ownbench.core.outcomes import clusters_of
from ownbench.core.text import count, listing
from ownbench.core.types import Item
from ownbench.features.audit.brittleness.grid import Contrast
from ownbench.features.audit.result import Brittleness, Cell, Effect, Place, Reversal, Sensitivity
from ownbench.stats.intervals import as_pair, complement, mean, pooled_rate
from ownbench.stats.leakage import place_test
from ownbench.stats.paired import difference, holm, paired_test
from ownbench.stats.sample import ROUNDING, Floats, Mask
from ownbench.stats.totals import Spread, Tally, paired_gap, whole_set

# All the scores of one audit are of one of these kinds.
Scores = Floats | Tally

_ADVICE = {
    "wording": "Compare candidates under the prompt that you will ship.",
    "shots": "Compare candidates with the examples that you will ship.",
    "seed": "Its score rests on which examples are drawn: fix them, or use more.",
    "cot": "Compare candidates with reasoning on or off, as you will run them.",
    "answer": "Part of its score is the answer's form: read its unreadable answers.",
    "order": "Do not trust one order of the choices: run with --shuffle.",
    "mode": "Score it in the mode that you will use it in.",
    "noise": "Expect less on hastily typed requests, and keep some in the benchmark.",
}


@dataclass(frozen=True)
class Trial:
    """A cell's outcome by candidate: a score for each item, and items × places counts of picks.

    Under a metric of the whole set, `pooled` has the counts of BLEU or chrF, or the values whose
    mean is 1 − an error rate.
    """

    name: str
    scores: Mapping[str, Floats]
    skipped: Mapping[str, str] = field(default_factory=dict)
    picks: Mapping[str, Floats] = field(default_factory=dict)
    pooled: Mapping[str, Scores] = field(default_factory=dict)

    @cached_property
    def measured(self) -> dict[str, Scores]:
        """What the score follows from, for each candidate that has one."""
        return {k: v for k, v in (self.pooled or self.scores).items() if _known(v).any()}


def _known(scores: Scores) -> Mask:
    return scores.measured if isinstance(scores, Tally) else ~np.isnan(scores)


class Analysis:
    """The tests of a grid's trials: each candidate's sensitivity, and who leads in each cell."""

    def __init__(
        self,
        names: Sequence[str],
        items: Sequence[Item],
        trials: Sequence[Trial],
        contrasts: Sequence[Contrast],
    ) -> None:
        self.names, self._items, self._contrasts = names, items, contrasts
        self._is_pooled = any(trial.pooled for trial in trials)
        self._trials = trials
        self._weights = np.array([item.weight for item in items])
        self._clusters = clusters_of(items)

    def _mean(self, values: Floats) -> Estimate:
        return mean(values, weights=self._weights, clusters=self._clusters)

    def _score(self, values: Scores) -> Estimate:
        if isinstance(values, Tally):
            return whole_set(values, self._weights, self._clusters)
        if not self._is_pooled:
            return self._mean(values)
        return complement(pooled_rate(1 - values, 1 - ALPHA, self._weights, self._clusters))

    def _bounded(self, a: Floats, b: Floats) -> tuple[Floats, Floats, dict[str, Any]]:
        design: dict[str, Any] = {"weights": self._weights, "clusters": self._clusters}
        if self._is_pooled:
            a, b, design["bounds"] = as_pair(a - b)
        return a, b, design

    def _spread(self, a: Tally, b: Tally) -> Spread | None:
        found = paired_gap(a, b, self._weights)
        return Spread.of(found, self._weights, self._clusters) if found else None

    def _test(self, a: Scores, b: Any) -> float:
        if isinstance(a, Tally):
            return spread.p if (spread := self._spread(a, b)) else 1.0
        a, b, design = self._bounded(a, b)
        return paired_test(a, b, **design)

    def _gap(self, a: Scores, b: Any, level: float = 0.95) -> Estimate:
        if isinstance(a, Tally):
            if spread := self._spread(a, b):
                return spread.estimate(level, lowest=-1.0)
            return Estimate.undefined("no item was measured for both")
        a, b, design = self._bounded(a, b)
        return difference(a, b, level=level, **design)

    def _lead(self, a: Scores, b: Any) -> float:
        """The score of a less that of b, on the items that both have."""
        if isinstance(a, Tally):
            return found.value if (found := paired_gap(a, b, self._weights)) else 0.0
        both = ~np.isnan(a + b)
        return float(np.average((a - b)[both], weights=self._weights[both])) if both.any() else 0.0

    @cached_property
    def candidates(self) -> list[Sensitivity]:
        tested = [
            (name, contrast, self._test(*pair))
            for name in self.names
            for contrast in self._contrasts
            if (pair := self._pair(name, contrast))
        ]
        places = [(name, place) for name in self.names for place in self._places(name)]
        adjusted = holm([p for *_, p in tested] + [place.p for _, place in places])
        found: dict[tuple[str, str], list[tuple[float, float, Contrast]]] = defaultdict(list)
        for (name, contrast, p), corrected in zip(tested, adjusted, strict=False):
            found[name, contrast.factor].append((p, corrected, contrast))
        places = [
            (name, replace(place, p_adjusted=corrected))
            for (name, place), corrected in zip(places, adjusted[len(tested) :], strict=True)
        ]
        return [
            self._sensitivity(
                name,
                [self._effect(name, *min(own)) for (who, _), own in found.items() if who == name],
                [place for who, place in places if who == name],
            )
            for name in self.names
        ]

    def _pair(self, name: str, contrast: Contrast) -> tuple[Scores, Scores] | None:
        a, b = (self._trials[at].measured.get(name) for at in (contrast.cell, contrast.against))
        return None if a is None or b is None or not (_known(a) & _known(b)).any() else (a, b)

    def _effect(self, name: str, p: float, adjusted: float, contrast: Contrast) -> Effect:
        cell, against = self._trials[contrast.cell], self._trials[contrast.against]
        a, b = cell.measured[name], against.measured[name]
        moved = cell.scores[name] - against.scores[name]
        flipped = self._mean(np.where(np.isnan(moved), np.nan, np.abs(moved) > ROUNDING))
        return Effect(
            contrast.factor, cell.name, against.name, self._gap(a, b), p, adjusted, flipped
        )

    def _places(self, name: str) -> Iterator[Place]:
        counts = [trial.picks[name] for trial in self._trials if name in trial.picks]
        if not counts or not (totals := (picks := np.sum(counts, axis=0)).sum(axis=1)).any():
            return
        sizes = np.array([max(len(item.choices), 1) for item in self._items])
        shares = picks / np.where(totals > 0, totals, np.nan)[:, None]
        for at in range(int(sizes[totals > 0].max())):
            own = np.where(sizes > at, shares[:, at], np.nan)
            fair = np.where(np.isnan(own), np.nan, 1 / sizes)
            p = place_test(own, fair, weights=self._weights, clusters=self._clusters)
            yield Place(at + 1, self._mean(own), self._mean(fair).value or 0.0, p, p)

    def _sensitivity(self, name: str, effects: list[Effect], places: list[Place]) -> Sensitivity:
        effects.sort(key=lambda e: (e.p_adjusted > ALPHA, -abs(e.difference.value or 0)))
        brittle = any(effect.p_adjusted <= ALPHA for effect in effects)
        own = {t.name: t.measured[name] for t in self._trials if name in t.measured}
        if len(own) < 2:
            none = Estimate.undefined("it was measured in fewer than two cells")
            return Sensitivity(name, none, None, None, False, effects, places)
        # Paired, so that a cell that was cut short is not set against other items.
        leads = {(a, b): self._lead(own[a], own[b]) for a, b in combinations(own, 2)}
        pair = max(leads, key=lambda pair: abs(leads[pair]))
        best, worst = pair if leads[pair] >= 0 else pair[::-1]
        # The extremes were picked from all pairs, so the interval holds for all of them at once.
        spread = self._gap(own[best], own[worst], 1 - ALPHA / len(leads))
        if spread.value is not None:
            low, method = max(spread.low or 0.0, 0.0), f"{spread.method}, simultaneous"
            spread = replace(spread, low=low, method=method)
        return Sensitivity(name, spread, best, worst, brittle, effects, places)

    @cached_property
    def _head_to_head(self) -> dict[tuple[int, str, str], tuple[float, float]]:
        """By cell and ordered pair: the lead of the first, and its corrected p."""
        pairs = [
            (at, a, b)
            for at, trial in enumerate(self._trials)
            for a, b in combinations(trial.measured, 2)
        ]
        scores = [
            (self._trials[at].measured[a], self._trials[at].measured[b]) for at, a, b in pairs
        ]
        duels = {}
        adjusted = holm([self._test(*pair) for pair in scores])
        for (at, a, b), pair, p in zip(pairs, scores, adjusted, strict=True):
            lead = self._lead(*pair)
            duels[at, a, b], duels[at, b, a] = (lead, p), (-lead, p)
        return duels

    def _beats(self, at: int, a: str, b: str) -> bool:
        lead, p = self._head_to_head.get((at, a, b), (0.0, 1.0))
        return lead > 0 and p <= ALPHA

    @cached_property
    def cells(self) -> list[Cell]:
        return [self._cell(at, trial) for at, trial in enumerate(self._trials)]

    def _cell(self, at: int, trial: Trial) -> Cell:
        """A cell's scores and leaders. Nobody leads one that some candidate could not enter."""
        scores = {name: self._score(values) for name, values in trial.measured.items()}
        unmeasured = "no call or grade succeeded; run it again."
        skipped = {n: trial.skipped.get(n, unmeasured) for n in self.names if n not in scores}
        entrants = [n for n in self.names if sum(n in t.measured for t in self._trials) > 1]
        if len(entrants) < 2 or not set(entrants) <= set(scores):
            return Cell(trial.name, scores, skipped)
        rivals = {a: [b for b in entrants if b != a] for a in entrants}
        leaders = [
            a
            for a in entrants
            if all(self._head_to_head[at, a, b][0] >= -ROUNDING for b in rivals[a])
        ]
        winner = next((a for a in leaders if all(self._beats(at, a, b) for b in rivals[a])), None)
        return Cell(trial.name, scores, skipped, leaders, winner)

    @cached_property
    def reversals(self) -> list[Reversal]:
        found = []
        for a, b in combinations(self.names, 2):
            won, lost = (
                [at for at in range(len(self._trials)) if self._beats(at, *pair)]
                for pair in ((a, b), (b, a))
            )
            if won and lost:
                up, down = (
                    min(own, key=lambda at: self._head_to_head[at, a, b][1]) for own in (won, lost)
                )
                first, second = self._trials[up], self._trials[down]
                ahead = self._gap(first.measured[a], first.measured[b])
                behind = self._gap(second.measured[b], second.measured[a])
                p = max(self._head_to_head[up, a, b][1], self._head_to_head[down, a, b][1])
                found.append(Reversal(a, b, first.name, ahead, second.name, behind, p))
        return sorted(found, key=lambda reversal: reversal.p_adjusted)


def summarise(
    name: str, items: int, analysis: Analysis, notes: Sequence[str], complete: bool
) -> Brittleness:
    cells, reversals = analysis.cells, analysis.reversals
    ranking = _ranking(cells, reversals)
    findings = [f for own in analysis.candidates for f in _findings_of(own, cells)]
    if len(analysis.names) > 1:
        findings.append(_winner_finding(ranking, cells, reversals))
    return Brittleness(
        name, items, cells, analysis.candidates, ranking, reversals, findings, notes, complete
    )


def _findings_of(own: Sensitivity, cells: Sequence[Cell]) -> Iterator[Finding]:
    yield _spread_finding(own, cells)
    if own.positions:
        yield _position_finding(own)


def _spread_finding(own: Sensitivity, cells: Sequence[Cell]) -> Finding:
    name = own.candidate
    if not own.effects:
        reasons = [cell.skipped[name] for cell in cells if name in cell.skipped]
        why = reasons[0] if reasons else "no cell of the grid changes its requests."
        evidence = f"There is no second way to ask it: {why}"
        return Finding(check="brittleness", status="skipped", candidate=name, evidence=evidence)
    ways = count(sum(name in cell.scores for cell in cells), "way")
    evidence = f"Over {ways} of asking, its score spreads by {gap(own.spread, signed=False)}"
    moving = [effect for effect in own.effects if effect.p_adjusted <= ALPHA]
    clearest = min(own.effects, key=lambda effect: effect.p)
    if moving:
        top = moving[0]
        evidence += (
            f". It moves most with {top.factor}: '{top.cell}' against '{top.against}' is "
            f"{gap(top.difference)}, corrected p {figures.p_value(top.p_adjusted)}."
        )
        if others := [effect.factor for effect in moving[1:]]:
            evidence += f" It also moves with {listing(others, 8)}."
    elif own.spread.low:
        evidence += ". No one factor is shown to move it, though more items may well show one."
    else:
        evidence += ". No factor moves it beyond sampling noise."
    return Finding(
        check="brittleness",
        status="flagged" if moving else "clear",
        candidate=name,
        evidence=evidence,
        next=_ADVICE[moving[0].factor] if moving else None,
        strength=strength(clearest.p_adjusted) if moving else None,
        estimate=own.spread,
        p=clearest.p,
        p_adjusted=clearest.p_adjusted,
    )


def _position_finding(own: Sensitivity) -> Finding:
    clearest = min(own.positions, key=lambda place: place.p)
    flagged = clearest.p_adjusted <= ALPHA
    # A liking for one place shows as a dislike of the others too; the liking is the cause.
    proved = [place for place in own.positions if place.p_adjusted <= ALPHA] or own.positions
    top = max(proved, key=lambda place: (place.picked.value or 0) - place.expected)
    return Finding(
        check="position_bias",
        status="flagged" if flagged else "clear",
        candidate=own.candidate,
        evidence=f"With the choices in random order, it picks place {top.position} in "
        f"{share(top.picked)} of answers, where {top.expected:.1%} is due; corrected p "
        f"{figures.p_value(top.p_adjusted)}.",
        next="Where the right answers stand moves its score: run with --shuffle."
        if flagged
        else None,
        strength=strength(clearest.p_adjusted) if flagged else None,
        estimate=top.picked,
        p=top.p,
        p_adjusted=top.p_adjusted,
    )


def _at_the_top(cells: Sequence[Cell], reversals: Sequence[Reversal]) -> list[Reversal]:
    """The reversals between candidates that each lead somewhere, unless one leads everywhere."""
    led = [set(cell.leaders) for cell in cells if cell.leaders]
    if led and set.intersection(*led):
        return []
    leaders = set().union(*led)
    return [each for each in reversals if {each.a, each.b} <= leaders]


def _ranking(
    cells: Sequence[Cell], reversals: Sequence[Reversal]
) -> Literal["stable", "swapped", "reversed"] | None:
    led = [set(cell.leaders) for cell in cells if cell.leaders]
    if len(led) < 2:
        return None
    if set.intersection(*led):
        return "stable"
    return "reversed" if _at_the_top(cells, reversals) else "swapped"


def _winner_finding(
    ranking: str | None, cells: Sequence[Cell], reversals: Sequence[Reversal]
) -> Finding:
    check, led = "winner_change", [cell for cell in cells if cell.leaders]
    if ranking is None:
        evidence = "Fewer than two ways of asking were open to all the candidates."
        return Finding(check=check, status="skipped", evidence=evidence)
    if ranking == "reversed":
        top = _at_the_top(cells, reversals)[0]
        return Finding(
            check=check,
            status="flagged",
            evidence=f"The winner changes: {top.a} beats {top.b} by {gap(top.ahead, signed=False)} "
            f"under '{top.ahead_in}', and loses by {gap(top.behind, signed=False)} under "
            f"'{top.behind_in}'. Both are beyond noise.",
            next="Choose under the protocol that you will ship, and name it with the result.",
            strength=strength(top.p_adjusted),
            estimate=top.behind,
            p_adjusted=top.p_adjusted,
        )
    ways = f"the {count(len(led), 'way')} of asking that all could do"
    if ranking == "stable":
        always = [name for name in led[0].leaders if all(name in c.leaders for c in led)]
        won = sum(cell.winner in always for cell in led)
        evidence = f"Nobody passes {listing(always)} in {ways}; the lead is beyond noise in {won}."
        return Finding(check=check, status="clear", evidence=evidence)
    leaders = listing(list(dict.fromkeys(name for cell in led for name in cell.leaders)))
    evidence = f"First place passes between {leaders} over {ways}, but "
    if winners := [cell for cell in led if cell.winner]:
        evidence += (
            f"no reversal is shown: {winners[0].winner} wins beyond noise under "
            f"'{winners[0].name}', and where it is passed, that is a swap among ties."
        )
    else:
        evidence += "that is a swap among ties, and no reversal."
    advice = "Do not read a winner from one protocol; more items would tell them apart."
    return Finding(check=check, status="clear", evidence=evidence, next=advice)
