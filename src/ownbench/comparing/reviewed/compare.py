"""From people's marks to a verdict, and to what they should read next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from ownbench import stats
from ownbench.comparing.choose import Finding, choose
from ownbench.comparing.compare import caveats, differences
from ownbench.comparing.evidence import SEEN, Evidence, Scenario, Standing
from ownbench.comparing.figures import GradingOf, Metrics
from ownbench.comparing.grader import Grader
from ownbench.comparing.measures import expense_of, pairs_of
from ownbench.comparing.preferences import close_calls
from ownbench.comparing.results import Comparison, Review, Score
from ownbench.comparing.reviewed.evidence import ReviewedEvidence
from ownbench.comparing.reviewed.readings import UNMEASURED, Lineup, Marks, Readings, Two, Wanted
from ownbench.comparing.reviewed.sentences import ReviewWording, review_caveats
from ownbench.core.estimate import Estimate
from ownbench.core.outcomes import Outcomes
from ownbench.core.provenance import RunInfo
from ownbench.core.rules import Rules

PEOPLE = Grader("people", checked=True)
# A lead of so many margins is shown to be real by at most about half as much reading again.
_WIDE_LEAD = 6


class Contest:
    """All of a review that no grade changes. `statuses` counts each candidate's kinds of reply."""

    def __init__(
        self,
        outcomes: Outcomes,
        lineup: Lineup,
        statuses: Sequence[Mapping[str, int]],
        rules: Rules,
        grading_of: GradingOf,
    ) -> None:
        # A gap is in answers that are right, or in wins minus losses, whatever a judge's scale.
        self.outcomes = replace(outcomes, scale=(0.0, 1.0), win_rates=False, pooled=None, luck={})
        self.lineup, self.rules = lineup, rules
        self.metrics = Metrics(outcomes, rules.require, grading_of)
        self.plain = Evidence(outcomes)
        # `choose` goes by the gaps, and needs of a score only that there is one.
        some = Estimate(0.5, 0.0, 1.0, 0, "")
        self.scores = [
            Score(c.name, some, (1, 1), own, 0.0, 1.0, *expense_of(outcomes, self.plain, index))
            for index, (c, own) in enumerate(zip(outcomes.candidates, statuses, strict=True))
        ]

    @cached_property
    def differ(self) -> Estimate:
        lineup = self.lineup
        every = range(len(self.scores))
        known = ((lineup.codes != UNMEASURED).sum(axis=0) > 1) & lineup.asked_of(every)
        marked = lineup.differ(every) & known
        size = len(lineup.items)
        tries = np.bincount(lineup.item, known, size)
        shares = np.bincount(lineup.item, marked, size) / np.where(tries > 0, tries, np.nan)
        return stats.mean(shares, bounds=(0.0, 1.0), **self.plain.design)

    def given(self, marks: Marks) -> "Position":
        return Position(self, Readings(self.lineup, marks))


@dataclass(frozen=True, eq=False)
class Position:
    """Where a contest stands, by the marks so far."""

    contest: Contest
    readings: Readings

    @cached_property
    def evidence(self) -> ReviewedEvidence:
        return ReviewedEvidence(self.contest.plain, self.readings)

    @cached_property
    def finding(self) -> Finding:
        contest = self.contest
        outcomes, held = contest.outcomes, contest.metrics.held
        return choose(self.evidence, outcomes, contest.scores, contest.rules, PEOPLE, held=held)

    @property
    def settled(self) -> bool:
        status = self.finding.by_grades
        return status == "winner" or (status == "equivalent" and not self._has_nearly_won)

    @cached_property
    def _has_nearly_won(self) -> bool:
        """Whether the choice leads so widely that to stop at 'no worse' would mislead."""
        assert self.finding.tie_break is not None
        choice, contest = self.finding.tie_break.choice, self.contest
        rivals = (rival for rival in self.finding.eligible if rival != choice)
        lead = min((self.evidence.gap(choice, rival, SEEN) for rival in rivals), default=0)
        # With no pair open, nothing more would be read or drawn, and the review would never end.
        if lead <= _WIDE_LEAD * contest.rules.margin or not self.open_pairs:
            return False
        is_waiting = next(self.readings.wanted(self.open_pairs), None) is not None
        return is_waiting or self.has_more

    @cached_property
    def _standing(self) -> Standing:
        return self.evidence.standing()

    @cached_property
    def _losses(self) -> dict[int, float]:
        """Bound the choice's loss against each rival that still keeps the verdict open."""
        if (tie_break := self.finding.tie_break) is None:
            return {}
        choice, eligible = tie_break.choice, self.finding.eligible
        against: Scenario = {c: "worst" if c == choice else "best" for c in eligible}
        wins = self.evidence.standing(against).wins
        bounds = {
            rival: self.evidence.loss_bound(choice, rival, against, len(eligible) - 1)
            for rival in eligible
            if rival != choice and (choice, rival) not in wins
        }
        return {r: bound for r, bound in bounds.items() if bound > self.contest.rules.margin}

    @property
    def open_pairs(self) -> list[Two]:
        """The pairs that could yet matter. A beaten candidate's answers need no more reading."""
        eligible, wins = self.finding.eligible, self._standing.wins
        unbeaten = [c for c in eligible if not any((rival, c) in wins for rival in eligible)]
        pairs = set(combinations(unbeaten, 2))
        if tie_break := self.finding.tie_break:
            pairs |= {(min(tie_break.choice, r), max(tie_break.choice, r)) for r in self._losses}
        return sorted(pairs)

    @property
    def contenders(self) -> set[int]:
        """The choice, and the candidates of the pairs that could yet matter."""
        choice = [self.finding.tie_break.choice] if self.finding.tie_break else []
        return {*choice, *(candidate for pair in self.open_pairs for candidate in pair)}

    @property
    def lacks_answers(self) -> bool:
        """Whether a candidate that was left out of a draw matters again, as after an undo."""
        return not self.contest.lineup.asked_of(self.contenders).all()

    @property
    def has_more(self) -> bool:
        return self.contest.lineup.has_more or self.lacks_answers

    @property
    def progress(self) -> float:
        """Guess the share of the reading that is done. An interval narrows with its root."""
        if self.settled or self.finding.tie_break is None:
            return float(self.settled)
        choice, margin = self.finding.tie_break.choice, self.contest.rules.margin
        leads = ((self.evidence.gap(choice, r, SEEN), loss) for r, loss in self._losses.items())
        nearness = min((max(lead + margin, 0) / (lead + loss) for lead, loss in leads), default=1)
        return round(min(nearness**2, 0.99), 2)

    def for_the_verdict(self) -> Iterator[Wanted]:
        return self.readings.wanted([] if self.settled else self.open_pairs)

    def summary(self) -> Review:
        """Return the figures that follow from the marks, without who gave them."""
        lineup, marks = self.readings.lineup, self.readings.marks
        read = {*marks.right, *marks.skipped, *(code for pair in marks.better for code in pair)}
        # Items that ask the same share their answers, and are read once.
        positions = np.tile(lineup.item, len(lineup.codes)).tolist()
        where = dict(zip(lineup.codes.ravel().tolist(), positions, strict=True))
        return Review(
            read=len({where[code] for code in read}),
            settled=self.settled,
            progress=self.progress,
            differ=self.contest.differ,
            left=sum(1 for _ in self.for_the_verdict()),
            has_more=self.has_more,
            answers=len(read),
            skipped=len(set(marks.skipped).difference(marks.right)),
            preferred=len(marks.better),
        )

    def comparison(
        self, review: Review, name: str, run: RunInfo | None = None, warnings: Sequence[str] = ()
    ) -> Comparison:
        contest, standing, finding = self.contest, self._standing, self.finding
        outcomes, rules = contest.outcomes, contest.rules
        # That two seldom differ may settle it unread. Otherwise such a gap is unknown, and not 0.
        every = [] if review.settled else contest.lineup.pairs
        unread = [pair for pair in every if self.readings.is_unread(*pair)]
        choice = finding.tie_break.choice if finding.tie_break else None
        is_untried = any(choice in pair and set(pair) <= set(finding.eligible) for pair in unread)
        if is_untried or not (review.read or review.settled or finding.obstacle):
            finding = Finding("none", finding.eligible, finding.ineligible, None)
        ranks = stats.rank_ranges(len(contest.scores), standing.wins)
        scores = [replace(self._scored(c), rank=rank) for c, rank in enumerate(ranks)]
        pairs = pairs_of(outcomes, self.evidence, standing)
        for place in map(contest.lineup.pairs.index, unread):
            gap = Estimate.undefined("nothing has been read yet")
            pairs[place] = replace(pairs[place], difference=gap, p=None, p_adjusted=None)
        order = sorted(range(len(scores)), key=lambda c: (-standing.means[c], scores[c].candidate))
        wording = ReviewWording(finding, outcomes, scores, pairs, rules.margin, PEOPLE)
        return Comparison(
            name=name,
            decision=wording.of_review(review, name),
            scores=[scores[index] for index in order],
            pairs=pairs,
            slices=[],
            warnings=[
                *warnings,
                *review_caveats(review),
                *caveats(
                    outcomes, [replace(each, best_case=each.worst_case) for each in scores], run
                ),
                *(text for score in scores for text in close_calls(score, rules.require)),
                *contest.metrics.warnings(None),
            ],
            differences=list(differences(outcomes, run)),
            rules=rules,
            run=run,
            outcomes=outcomes,
            grader=PEOPLE,
            measures=list(contest.metrics.figures()),
            review=review,
        )

    def _scored(self, candidate: int) -> Score:
        evidence = self.evidence
        score = replace(self.contest.scores[candidate], score=evidence.score(candidate))
        if score.score.value is None:
            return score
        worst, best = (evidence.score(candidate, fill).value for fill in ("worst", "best"))
        return replace(score, worst_case=worst or 0.0, best_case=best or 0.0)
