"""Two runs item by item: the gap in each metric, and the items that were fixed and broken."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ownbench import stats
from ownbench.comparing import pairing
from ownbench.comparing.compare import evidence_of
from ownbench.comparing.evidence import ALPHA, SEEN, Evidence, Scenario
from ownbench.comparing.results import Comparison
from ownbench.core.errors import InputError, did_you_mean
from ownbench.core.estimate import Estimate, mapped
from ownbench.core.language import capitalised, joined, say
from ownbench.core.text import count, listing
from ownbench.core.thinking import visible
from ownbench.core.types import Item, transcript
from ownbench.features.diff import edits
from ownbench.features.diff.result import Change, Diff, Direction, Edit, Example, MetricChange, Side
from ownbench.project.store.runs import StoredRun
from ownbench.render.page import excerpt
from ownbench.running.stored.other_tries import grade_alike, scorer_of
from ownbench.stats.intervals import complement
from ownbench.stats.sample import ROUNDING

MOST_EXAMPLES = 100
_EXTREMES: tuple[Scenario, ...] = ({0: "worst", 1: "best"}, {0: "best", 1: "worst"})


class Run(NamedTuple):
    """A run, its comparison, and its `items` as they were asked, which are never shown."""

    stored: StoredRun
    result: Comparison
    items: Sequence[Item]

    @property
    def names(self) -> list[str]:
        return [candidate.name for candidate in self.result.outcomes.candidates]


class Contrast:
    """One candidate of each run, by one metric. The later run is candidate 0 of `outcomes`."""

    def __init__(self, metric: str, new: pairing.Side, old: pairing.Side, *, falling: bool) -> None:
        self.metric, self._sides = metric, (new, old)
        self.outcomes = outcomes = pairing.paired(new, old)
        self._is_rate = falling and outcomes.pooled is not None
        self._sign = -1 if falling and not self._is_rate else 1
        after, before = outcomes.per_item(outcomes.uncapped())
        self._gains = np.nan_to_num(self._sign * (after - before))
        if outcomes.parts is not None:
            self._gains[outcomes.parts == 0] = 0.0

    @cached_property
    def _evidence(self) -> Evidence:
        return evidence_of(self.outcomes)

    @cached_property
    def p(self) -> float | None:
        measured = self._evidence.gap(0, 1, SEEN) is not None
        return self._evidence.p_value(0, 1, SEEN) if measured else None

    def places(self, change: Literal["fixed", "broken"]) -> list[int]:
        """Return the places of the items that did better, or worse, the largest change first."""
        sizes = self._gains if change == "fixed" else -self._gains
        order = np.argsort(-sizes.round(9), kind="stable")
        return [int(place) for place in order[sizes[order] > ROUNDING]]

    def change(self, p_adjusted: float | None, doubt: str | None, *, blind: bool) -> MetricChange:
        """Sum up the change. `blind` says that the gap shows nothing of the candidate."""
        evidence, items = self._evidence, self.outcomes.items
        both = np.flatnonzero(~np.isnan(evidence.scores(0) + evidence.scores(1)))
        after, before = (self._shown(evidence.score_on(side, both)) for side in (0, 1))
        gap = evidence.difference(0, 1)
        fixed, broken = self.places("fixed"), self.places("broken")
        direction: Direction = "unclear"
        if not (fixed or broken or gap.value or evidence.with_gaps):
            direction = "same"
        elif p_adjusted is not None and p_adjusted <= ALPHA and not blind:
            direction = "better" if self._sign * (gap.value or 0) > 0 else "worse"
        if direction in ("better", "worse") and not self._holds_in_any_case(gap.value or 0):
            direction, doubt = "unclear", doubt or say("What was not measured could undo the gap.")
        return MetricChange(
            self.metric,
            direction,
            before,
            after,
            mapped(gap, lambda x: 0.0 - x, falling=True) if self._is_rate else gap,
            self.p,
            p_adjusted,
            [items[place].id for place in fixed],
            [items[place].id for place in broken],
            self.outcomes.scale,
            doubt,
        )

    def _shown(self, score: Estimate) -> Estimate:
        return complement(score) if self._is_rate else score

    def _holds_in_any_case(self, gap: float) -> bool:
        evidence, against = self._evidence, _EXTREMES[gap < 0]
        if not evidence.with_gaps:
            return True
        left = evidence.gap(0, 1, against) or 0.0
        return left * gap > 0 and evidence.p_value(0, 1, against) <= ALPHA

    def position(self, place: int) -> int:
        """Return where an item stands in the later run."""
        return self._sides[0].positions[place]

    def example(self, place: int) -> Example:
        item, rose = self.outcomes.items[place], self._sign * self._gains[place] > 0
        new, old = self._sides
        return Example(
            item.id,
            self.metric,
            "fixed" if self._gains[place] > 0 else "broken",
            excerpt(transcript(item.messages)),
            list(map(excerpt, item.references[:5])),
            _side(old, place, highest=not rose),
            _side(new, place, highest=rose),
        )


def _side(side: pairing.Side, place: int, *, highest: bool) -> Side:
    outcomes = side.outcomes
    own = (outcomes.item == side.positions[place]) & (outcomes.candidate == side.candidate)
    rows = np.flatnonzero(own & ~np.isnan(outcomes.score))
    scores = outcomes.score[rows]
    row = int(rows[scores.argmax() if highest else scores.argmin()])
    answer = outcomes.answers[row] if outcomes.answers else None
    output = "" if answer is None else visible(answer.output).text or answer.output
    reason = answer and answer.reason and excerpt(answer.reason)
    return Side(float(scores.mean()), excerpt(output), reason or None)


class Differ:
    """Sets each candidate of the later run against its earlier self, or one that is `asked`."""

    def __init__(self, old: Run, new: Run, asked: Mapping[str, str | None]) -> None:
        self._old, self._new = old, new
        self.warnings: list[str] = []
        self._shared, self._data = _shared_items(old, new)
        self.pairs = _pairs(old, new, asked, self.warnings)
        self.metrics = _metrics(old.result, new.result, self.warnings)
        limited = {each.name for each in new.result.measures if each.limit}
        deciding = new.result.outcomes.measures.get(new.result.metric)
        # The deciding metric's own scorer would only show the same items again.
        limited |= {name for name, each in new.result.outcomes.measures.items() if each.own}
        self._guarded = {*new.result.scorers, *limited} - {deciding and deciding.scorer}

    def contrast(self, candidate: str, metric: str) -> Contrast:
        old, new = self._old, self._new
        before, after = zip(*self._shared, strict=True)
        earlier = old.result.outcomes.by(self.metrics[metric])
        return Contrast(
            metric,
            pairing.Side(new.result.outcomes.by(metric), new.names.index(candidate), after),
            pairing.Side(earlier, old.names.index(self.pairs[candidate]), before),
            falling=any(each.name == metric and each.falling for each in new.result.measures),
        )

    def result(self) -> Diff:
        old, new = self._old, self._new
        deciding, *others = self.metrics
        contrasts = {(c, m): self.contrast(c, m) for c in self.pairs for m in self.metrics}
        # The deciding metric keeps its own error rate, however many others there are.
        adjusted: dict[tuple[str, str], float] = {}
        for family in ([deciding], others):
            tests = {
                k: own.p for k, own in contrasts.items() if k[1] in family and own.p is not None
            }
            adjusted |= dict(zip(tests, stats.holm(list(tests.values())), strict=True))
        changes = []
        for candidate, earlier in self.pairs.items():
            measures = [
                self._change(contrasts[candidate, metric], adjusted.get((candidate, metric)))
                for metric in self.metrics
            ]
            main = contrasts[candidate, deciding]
            places = [*main.places("broken")[:MOST_EXAMPLES], *main.places("fixed")[:MOST_EXAMPLES]]
            examples = list(map(main.example, places))
            for each in measures[1:]:
                if each.direction == "worse" and each.metric in self._guarded:
                    other = contrasts[candidate, each.metric]
                    examples += map(other.example, other.places("broken")[:MOST_EXAMPLES])
            changes.append(
                Change(
                    **vars(measures[0]),
                    candidate=candidate,
                    before_of=earlier,
                    edits=edits.between(
                        edits.of_candidate(old.result, old.stored, old.names.index(earlier)),
                        edits.of_candidate(new.result, new.stored, new.names.index(candidate)),
                    ),
                    measures=measures,
                    examples=examples,
                )
            )
        shared = [*edits.between(edits.of_run(old.result), edits.of_run(new.result)), *self._data]
        return Diff(
            new.result.name,
            old.stored.id,
            new.stored.id,
            deciding,
            len(self._shared),
            changes,
            shared,
            [*self.warnings, *_unmeasured(old, new, self.pairs)],
        )

    def _change(self, contrast: Contrast, p_adjusted: float | None) -> MetricChange:
        old, new, metric = self._old.result, self._new.result, contrast.metric
        assert old.run is not None
        assert new.run is not None
        earlier = scorer_of(old.run, old.outcomes, self.metrics[metric])
        if not grade_alike(earlier, scorer_of(new.run, new.outcomes, metric)):
            doubt = say(
                "The scorer of {metric} changed, so its gap may not be the answers' doing.",
                metric=metric,
            )
            return contrast.change(p_adjusted, doubt, blind=True)
        figure = next((each for each in new.measures if each.name == metric), None)
        if (
            figure
            and new.outcomes.measures[metric].open_ended
            and not (figure.limit or figure.falling)
        ):
            change = contrast.change(p_adjusted, None, blind=False)
            # Nothing says whether more of it is better.
            moved = change.direction in ("better", "worse")
            return replace(
                change, direction="changed" if moved else change.direction, fixed=[], broken=[]
            )
        graders = {each.name: each.grader for each in new.measures} | {new.metric: new.grader}
        grader = graders[metric]
        if grader.checked and grader.grounds != "sure":
            doubt = say(
                "The gap is in the {role}'s own scores, which people's do not correct.",
                role=grader.role,
            )
            return contrast.change(p_adjusted, doubt, blind=False)
        return contrast.change(
            p_adjusted, grader.caution if grader.unchecked else None, blind=grader.blind
        )


def _content(item: Item) -> object:
    # Choices may be shuffled anew, and stay the same question.
    return item.messages, item.follow_ups, sorted(item.references), sorted(item.choices)


def _shared_items(old: Run, new: Run) -> tuple[list[tuple[int, int]], list[Edit]]:
    """Pair the positions of the items that are in both runs unchanged, and tell of the others."""
    earlier = {item.id: place for place, item in enumerate(old.items)}
    both = [(earlier[item.id], p) for p, item in enumerate(new.items) if item.id in earlier]
    shared = [(a, b) for a, b in both if _content(old.items[a]) == _content(new.items[b])]
    if not shared:
        raise InputError(
            say("runs {id} and {other} share no item.", id=old.stored.id, other=new.stored.id),
            say("Name two runs of one benchmark, on the same half."),
        )
    counts = {
        say("new"): len(new.items) - len(both),
        say("gone"): len(old.items) - len(both),
        say("with another request or reference"): len(both) - len(shared),
    }
    found = []
    if others := [say("{n:,} {what}", n=n, what=what) for what, n in counts.items() if n]:
        after = say(
            "{items}; left out here: {others}",
            items=count(len(new.items), "item"),
            others=listing(others),
        )
        found.append(Edit(say("data"), count(len(old.items), "item"), after))
    # A prompt or a scorer may read these, so they are a part of the change.
    if edited := sum(old.items[a].fields != new.items[b].fields for a, b in shared):
        found.append(
            Edit(say("other columns"), None, say("changed in {items}", items=count(edited, "item")))
        )
    return shared, found


def _pairs(
    old: Run, new: Run, asked: Mapping[str, str | None], warnings: list[str]
) -> dict[str, str]:
    """Match each later candidate with an earlier one: by name, by model, or as the last left."""
    for name, run in [(n, new) for n in asked] + [(n, old) for n in asked.values() if n]:
        if name not in run.names:
            cause = say("run {id} has no candidate '{name}'.", id=run.stored.id, name=name)
            raise InputError(cause, did_you_mean(name, run.names))
    models = {c.name: c.model for c in old.result.outcomes.candidates if c.name not in new.names}
    added = [name for name in new.names if name not in old.names]
    pairs = {}
    for candidate in (c for c in new.result.outcomes.candidates if c.name in (asked or new.names)):
        same = [name for name, model in models.items() if model and model == candidate.model]
        if not same and (len(old.names) == 1 or len(models) == len(added) == 1):
            same = list(models) or old.names
        if candidate.name in old.names:
            same = [candidate.name]
        if earlier := asked.get(candidate.name) or (same[0] if len(same) == 1 else None):
            pairs[candidate.name] = earlier
    fix = say("Pair them with -m OLD=NEW.")
    unpaired = [name for name in asked or new.names if name not in pairs]
    said = say(
        "run {id} has {names}, and no {unpaired}.",
        id=old.stored.id,
        names=listing(old.names),
        unpaired=listing(unpaired, last="or"),
    )
    if not pairs or (asked and unpaired):
        raise InputError(said, fix)
    if unpaired:
        warnings.append(joined([capitalised(said), fix]))
    if old.stored.id == new.stored.id and any(a == b for a, b in pairs.items()):
        raise InputError(
            say("a run does not differ from itself."), say("Name two runs, or pass -m OLD=NEW.")
        )
    return pairs


def _metrics(old: Comparison, new: Comparison, warnings: list[str]) -> dict[str, str]:
    """Match the later run's metrics with the earlier one's. The deciding one comes first."""
    assert old.run is not None
    assert new.run is not None
    listed = [each.name for each in new.measures if each.name in new.outcomes.measures]
    found, absent = {}, []
    for name in dict.fromkeys([new.metric, *listed]):
        same = [name] if name in old.outcomes.measures else []
        if not same and name in new.scorers:
            # It may have been given a name since, or be the one scorer that replaced another.
            own, others = (
                scorer_of(new.run, new.outcomes, name),
                set(old.scorers) - set(new.scorers),
            )
            same = [n for n in others if grade_alike(own, scorer_of(old.run, old.outcomes, n))]
            same = same or (old.scorers if len(old.scorers) == len(new.scorers) == 1 else [])
        if same:
            found[name] = min(same)
        else:
            absent.append(name)
    if not found:
        fix = say(
            "Run the earlier candidates again with these scorers, which reuses their answers."
        )
        raise InputError(
            say("run {id} has no {absent}.", id=old.run.id, absent=listing(absent, last="or")), fix
        )
    if absent:
        warnings.append(
            say(
                "Run {id} has no {absent}, so it is left out.",
                id=old.run.id,
                absent=listing(absent, last="or"),
            )
        )
    return found


def _unmeasured(old: Run, new: Run, pairs: Mapping[str, str]) -> Iterator[str]:
    for run, names in ((old, set(pairs.values())), (new, set(pairs))):
        if gaps := sum(row.unmeasured for row in run.result.scores if row.candidate in names):
            yield say(
                "Run {id} has {outcomes}, left out here.",
                id=run.stored.id,
                outcomes=count(gaps, "unmeasured outcome"),
            )
    if new.result.members:
        yield say("The gaps are in the suite's raw scores, with no chance floors.")
